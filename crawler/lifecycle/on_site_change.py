"""Keeps the rows of regions, sites and lists in step with the files."""

from datetime import datetime

from crawler.config.errors import Problem
from crawler.config.region import Region
from crawler.config.site import Site
from crawler.config.urls import host_of
from crawler.storage.ads import CHUNK, Ad, Priority
from crawler.storage.changes import Changes
from crawler.storage.db import Database, Row, as_json
from crawler.storage.hosts import use_hosts
from crawler.storage.identity import absorb, is_absorbed
from crawler.storage.keys import address, digest, request_key, url_key

MISSING = "its file is missing. Restore it, or remove the ads with `freshcrawl forget`"


def describe(problems: tuple[Problem, ...]) -> str:
    return "\n".join(str(problem) for problem in problems if not problem.warning)


def sync(db: Database, region: Region, now: datetime) -> dict[str, int]:
    """Returns the id of each site that has a row, by name. Writes nothing while the files are unchanged."""
    stored = db.row("sites.region", region=region.code)
    if not stored or (stored.freshness, stored.every, stored.file_problem) != (region.freshness, region.every, None):
        db.run("sites.save_region", region=region.code, freshness=region.freshness, every=region.every, now=now)
    rows = {row.name: row for row in db.rows("sites.of_region", region=region.code)}
    problems = dict.fromkeys(rows.keys() - region.sites.keys(), MISSING)
    problems |= {name: describe(found) for name, found in region.broken_sites.items() if name not in region.sites}
    for name, problem in problems.items():
        if name not in rows or rows[name].file_problem != problem:
            missing = name not in region.broken_sites
            with db.writing(region.code):
                db.run("sites.broken", region=region.code, name=name, problem=problem, missing=missing, now=now)
                if name in rows and rows[name].missing != missing:
                    db.run("sites.regroup", region=region.code, id=rows[name].id)
    for site in region.sites.values():
        row = rows.get(site.name)
        if row is None or row.file_problem or row.definition != _definition(site):
            _redefine(db, region.code, site, row, now)
    return {row.name: row.id for row in db.rows("sites.of_region", region=region.code)}


def mark_broken(db: Database, region: Region, problem: str, now: datetime) -> None:
    """`region` holds the defaults, for a region that never had a good file."""
    db.run(
        "sites.region_broken",
        region=region.code,
        freshness=region.freshness,
        every=region.every,
        problem=problem,
        now=now,
    )


def _definition(site: Site) -> str:
    facts = (
        [request_key(site, start) for start in site.starts],
        [sorted(site.origins.exact), sorted(site.origins.domains), site.urls.fingerprint, site.urls.broken],
        [site.frontpage is None, site.linkpage is None, site.depth, site.enabled, site.priority, site.connections],
        [site.delay.total_seconds(), site.recheck.total_seconds(), site.max_size, site.allow_private],
    )
    return f"{digest(as_json(facts).encode()):x}"


def _redefine(db: Database, region: str, site: Site, old: Row, now: datetime) -> None:
    """The definition's digest is written last, so that a kill midway leads to another try."""
    with db.writing(region) as tx:
        site_id = tx.value(
            "sites.save",
            region=region,
            name=site.name,
            kind="board" if site.frontpage else "links",
            enabled=site.enabled,
            priority=site.priority,
            delay=site.delay,
            connections=site.connections,
            now=now,
        )
        tx.run("sites.unpace", id=site_id)
        use_hosts(tx, ((site_id, host_of(start.url)) for start in site.starts))
        lists = [{"key": request_key(site, start), "url": site.secrets.hide(start.url)} for start in site.starts]
        tx.run("sites.save_lists", id=site_id, rows=as_json(lists if site.frontpage else []))
        if old and (old.priority, old.enabled, old.missing) != (site.priority, site.enabled, False):
            tx.run("sites.regroup", region=region, id=site_id)
        if old:
            tx.run("crawldb.apply_recheck", site_id=site_id, recheck=site.recheck)
        if old and site.frontpage and site.linkpage:
            tx.run("sites.start_rechecks", site_id=site_id, recheck=site.recheck, now=now)
        if old and site.frontpage is None:
            tx.run("crawldb.apply_depth", site_id=site_id, depth=site.depth)
    if old and old.definition != _definition(site) and not site.urls.broken:
        _reconsider_ads(db, region, site, site_id, now, rekey=old.url_rules != site.urls.fingerprint)
    url_rules = old.url_rules if old and site.urls.broken else site.urls.fingerprint
    with db.writing(region) as tx:
        tx.run("sites.defined", id=site_id, definition=_definition(site), url_rules=url_rules)


def _reconsider_ads(db: Database, region: str, site: Site, site_id: int, now: datetime, *, rekey: bool) -> None:
    """Applies new URL rules to the ads, and gives another chance to those that the old settings kept out."""
    after = 0
    query = "ads.of_site" if rekey else "ads.kept_out"
    while ids := db.values(query, site_id=site_id, after=after, limit=CHUNK):
        after = ids[-1]
        with db.writing(region) as tx, Changes(tx, region, now) as changes:
            ads = [ad for ad in changes.ads.load(ids) if not is_absorbed(ad)]
            if rekey:
                _apply_url_rules(changes, site, ads)
            for ad in ads:
                if ad.state in ("filtered", "set_aside") and not ad.backfill_id and not site.urls.rejects(ad.url):
                    _readmit(changes, site, ad)


def _apply_url_rules(changes: Changes, site: Site, ads: list[Ad]) -> None:
    """Ads come oldest first, so the oldest gets a key that several now share."""
    spelt = [[address(site, site.secrets.reveal(url)) or url for url in (ad.url, ad.link)] for ad in ads]
    changes.load_keys(url_key(changes.region, site, url) for urls in spelt for url in urls)
    for ad, urls in zip(ads, spelt, strict=True):
        keys = {url_key(changes.region, site, url) for url in urls}
        for key in keys:
            if changes.by_key(key) is None:
                changes.add_key(key, ad)
        others = [other for other in map(changes.by_key, keys) if other and other is not ad and not is_absorbed(other)]
        if is_absorbed(ad):
            continue
        # Only equal content proves one page: a rule that strips too much must not merge different ads for good.
        if twin := next((other for other in others if _same_content(ad, other)), None):
            absorb(changes, *sorted((ad, twin), key=lambda one: one.id))
            others = []
        if not others and ad.url != urls[0] and not is_absorbed(ad):
            ad.url = urls[0]
            if ad.state == "live":
                changes.enqueue("index", ad)
        if ad.state in ("new", "live") and (rule := site.urls.rules_out(urls[0])):
            changes.end(ad, "filtered", f"rejected by the URL filter: {rule}")


def _same_content(ad: Ad, other: Ad) -> bool:
    return ad.content_hash is not None and (ad.content_hash, ad.board_id) == (other.content_hash, other.board_id)


def _readmit(changes: Changes, site: Site, ad: Ad) -> None:
    if site.linkpage is None:
        ad.listed_hash = None  # its list entry is read anew
    elif ad.entry_id is None and (ad.state == "filtered" or ad.http_status is None):
        if site.origins.allows(ad.request_url):
            changes.download(ad, Priority.BACKLOG)
    elif ad.entry_id is not None and (ad.http_status is None or ad.state == "filtered"):
        changes.hurry(ad.entry_id)
