"""Records in Postgres what a region's files say. It changes no ad: see lifecycle/on_site_change.py."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from crawler.config import clock
from crawler.config.deferred import Deferred
from crawler.config.errors import BrokenFile, FreshcrawlError, Problem, describe_faults
from crawler.config.home import Home
from crawler.config.patches import patched, selectors_digest
from crawler.config.region import Region
from crawler.config.regions import REGION_CODE, load_region
from crawler.config.site import Site
from crawler.config.urls import host_of
from crawler.storage import sites
from crawler.storage.db import Database, as_json
from crawler.storage.hosts import use_hosts
from crawler.storage.keys import digest, request_key
from crawler.storage.migrations import open_database
from crawler.storage.sites import Definition, Fault, SiteRow, Start

_SETTINGS = ("freshness", "every", "tolerate")
MISSING = (
    "its file is missing. Restore it, or remove the ads with `freshcrawl forget`. "
    "If it was renamed, name it under `was` in the new file"
)
_TOO_LATE = (
    "its file is missing, and {0} has ads of its own, so `was` is ignored. Run `freshcrawl forget` on one of them"
)


def read_region(home: Home, code: str) -> Region:
    """Reads only the site files that have changed. A broken region.yaml is recorded before it is raised."""
    known = None
    with suppress(FreshcrawlError), open_database(home.db_url) as db:
        known = sites.stamps(db, code) if REGION_CODE.fullmatch(code) else None
    try:
        return load_region(home, code, known)
    except BrokenFile as broken:
        with suppress(FreshcrawlError), open_database(home.db_url) as db:
            register_fault(db, Region(code, home.regions / code), str(broken), clock.now())
        raise


def register_fault(db: Database, region: Region, problem: str, now: datetime) -> None:
    """For a region that cannot run."""
    stored = sites.region(db, region.code)
    if stored is None or stored.file_problem != problem:
        with db.writing(region.code) as tx:
            sites.save_broken_region(tx, region, problem, now)


def register_missing(db: Database, region: Region, now: datetime) -> None:
    """For a region whose folder is gone. One that only a report ever saw leaves no trace."""
    if not sites.drop_undefined_region(db, region.code):
        register_fault(db, region, f"the folder {region.folder} is missing", now)


def notice(db: Database, region: Region, now: datetime) -> None:
    """Starts the staleness clock of each site that has no row, and leaves the others as they are."""
    rows = sites.of_region(db, region.code)
    if new := [_definition(region, site) for name, site in _read(region, rows).items() if name not in rows]:
        with db.writing(region.code) as tx:
            sites.notice(tx, region, new, now)


def _read(region: Region, rows: Mapping[str, SiteRow]) -> dict[str, Site]:
    """The sites whose rows may be out of step with their files."""

    def is_stale(name: str) -> bool:
        row = rows.get(name)
        return row is None or bool(row.file_problem) or not row.recorded

    names = dict.fromkeys([*region.read, *filter(is_stale, region.sites)])
    return {name: site for name in names if (site := region.sites.get(name))}


def remembered(region: Region, rows: Mapping[str, SiteRow]) -> Region:
    """The region, with what Postgres knows of its sites' keys and repairs."""
    broken = dict(region.broken_sites)
    for name in region.read:
        site = region.sites.get(name)
        is_new = site and site.was not in (None, name) and not _defined(rows, name)
        if site and site.file and is_new and (site.was in region.sites or site.was in region.broken_sites):
            message = f'"was" names {site.was}, which still has a file. Remove that file, or this key.'
            broken[name] = (Problem(site.file, 1, message),)

    def with_keys(name: str) -> Site | None:
        site, row = region.sites.get(name), _defined(rows, name)
        site = site and _repaired(site, row)
        if site and row and (row.key_name or row.learned_params):
            urls = replace(site.urls, learned=tuple(row.learned_params or ()))
            return replace(site, key_name=row.key_name, urls=urls)
        return site

    refused = broken.keys() - region.broken_sites.keys()
    sound = Deferred((name for name in region.sites if name not in refused), with_keys)
    return replace(region, sites=sound, broken_sites=broken)


def _repaired(site: Site, row: SiteRow | None) -> Site:
    site = site.as_written or site
    if row and row.repair and site.repair == "auto" and row.repair[0] == selectors_digest(site):
        with suppress(BrokenFile):
            return patched(site, row.repair[1])
    return site


def _defined(rows: Mapping[str, SiteRow], name: str | None) -> SiteRow | None:
    row = rows.get(name or "")
    return row if row and row.definition else None


def _follow_renames(db: Database, region: Region) -> dict[str, SiteRow]:
    def renames(rows: Mapping[str, SiteRow]) -> dict[int, str]:
        return {
            old.id: name
            for name, site in _read(region, rows).items()
            if (old := _defined(rows, site.was)) and not _defined(rows, name)
            if old.name not in region.sites and old.name not in region.broken_sites
        }

    if not renames(rows := sites.of_region(db, region.code)):
        return rows
    with db.writing(region.code) as tx:
        for site_id, name in renames(sites.of_region(tx, region.code)).items():
            sites.rename(tx, region.code, site_id, name)
        return sites.of_region(tx, region.code)


def register(db: Database, region: Region, now: datetime, *, pace: bool = True) -> dict[str, SiteRow]:
    """Returns the row of each site that has one, by name. Writes nothing while the files are unchanged.

    Without `pace`, the hosts are left as they are.
    """
    stored, rows = sites.region(db, region.code), _follow_renames(db, region)
    region = remembered(region, rows)
    same = stored and not stored.file_problem and all(getattr(stored, key) == getattr(region, key) for key in _SETTINGS)
    definitions = (_definition(region, site) for site in _read(region, rows).values())
    changed = [one for one in definitions if _differs(rows.get(one.name), one)]
    just_read = set(region.read)
    touched = {name: stamp.times for name, stamp in region.stamps.items() if name not in just_read}
    faults = _faults(region, rows)
    if same and not changed and not faults and not touched:
        return rows
    with db.writing(region.code) as tx:
        sites.save_region(tx, region, now)
        sites.save_times(tx, region.code, touched)
        sites.save_faults(tx, region.code, faults, now)
        sites.drop_undefined(tx, (rows[fault.name].id for fault in faults if fault.missing))
        saved = {key: region.sites[name] for name, key in sites.save(tx, region.code, changed, now).items()}
        taken = {row.key_name for row in rows.values()}
        sites.separate_keys(tx, (key for key, site in saved.items() if site.name in taken and not site.key_name))
        sites.save_lists(tx, saved, [start for key, site in saved.items() for start in _lists(key, site)])
        if pace:
            sites.unpace(tx, saved)
            hosts = ((key, host_of(start.url)) for key, site in saved.items() for start in site.starts)
            use_hosts(tx, (pair for pair in hosts if pair[1]))  # a feed in a file or a bucket has none
        return sites.of_region(tx, region.code)


def _differs(row: SiteRow | None, definition: Definition) -> bool:
    return row is None or bool(row.file_problem) or row.recorded != definition.recorded


def _faults(region: Region, rows: Mapping[str, SiteRow]) -> list[Fault]:
    """Those that are not on record."""
    problems = dict.fromkeys(rows.keys() - region.sites.keys(), MISSING)
    problems |= {site.was: _TOO_LATE.format(name) for name, site in _read(region, rows).items() if site.was in problems}
    problems |= {name: describe_faults(its) for name, its in region.broken_sites.items() if name not in region.sites}
    return [
        Fault(name, problem, missing=name not in region.broken_sites)
        for name, problem in sorted(problems.items())
        if name not in rows or rows[name].file_problem != problem
    ]


def _lists(site_id: int, site: Site) -> list[Start]:
    starts = () if site.is_link_crawl else site.starts
    return [Start(site_id, request_key(site, start), site.secrets.hide(start.url)) for start in starts]


def definition_digest(site: Site) -> str:
    """Of the settings that decide what is requested."""
    facts = (
        [request_key(site, start) for start in site.starts],
        [sorted(site.origins.exact), sorted(site.origins.domains), site.urls.fingerprint, site.urls.broken],
        [site.is_link_crawl, not site.has_detail_pages, site.depth, site.enabled, site.priority, site.connections],
        [site.delay.total_seconds(), site.recheck.total_seconds(), site.max_size, site.allow_private],
        *([[site.only_in, site.shared]] if site.only_in else []),
    )
    return f"{digest(as_json(facts).encode()):x}"


def _definition(region: Region, site: Site) -> Definition:
    stamp = region.stamps.get(site.name)
    facts = Definition(
        site.name,
        "links" if site.is_link_crawl else "board",
        site.enabled,
        site.priority,
        site.delay.total_seconds(),
        site.connections,
        definition_digest(site),
        site.urls.fingerprint,
        site.has_detail_pages,
        site.sweep.total_seconds(),
        site.recheck.total_seconds(),
        None if site.unlisted is None else site.unlisted.total_seconds(),
        None if site.max_age is None else site.max_age.total_seconds(),
        None if site.scan is None else site.scan.total_seconds(),
        sorted(site.origins.exact),
        sorted(site.origins.domains),
        site.preset,
        stamp and [stamp.content, stamp.variables],
    )
    recorded = f"{digest(as_json(facts).encode()):x}"
    # A file with `was` is always read, since what that key means depends on the other sites.
    return replace(facts, recorded=recorded, stamp=list(stamp) if stamp and not site.was else None)
