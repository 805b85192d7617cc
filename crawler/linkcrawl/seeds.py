"""Brings seeds into the crawldb: the files in urls/, and the starts of link crawls."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from xxhash import xxh3_64

from crawler.config.errors import Problem
from crawler.config.seeds import Seed, read_seeds, seed_files, with_variables
from crawler.config.site import Site
from crawler.config.urls import host_of, origin_of
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.lifecycle.schedule import shorten_paths
from crawler.storage import crawldb
from crawler.storage.db import as_json
from crawler.storage.hosts import use_hosts
from crawler.storage.keys import address, url_key

SEEDS_AT_A_TIME = 100_000


def inject_seeds(context: StepContext, counts: Counts) -> None:
    """A seed list is read again only when it, or a site's definition, has changed."""
    for site_id, site in context.link_crawls.items():
        if site.starts and not site.urls.broken:
            _Injector(context, counts, only=site_id).inject(Seed(start.url) for start in site.starts)
    folder = context.region.folder / "urls"
    if not folder.is_dir() or any(site.urls.broken for site in context.link_crawls.values()):
        return
    known = crawldb.seed_digests(context.db, context.code)
    definitions = as_json([row.definition for row in context.rows.values()])
    for file in seed_files(folder):
        name, digest = file.relative_to(folder).as_posix(), _digest(file, definitions)
        if known.get(name) != digest and inject_file(context, file, counts):
            crawldb.save_seed_digest(context.db, context.code, name, digest)


def _digest(file: Path, salt: str) -> str:
    digest = xxh3_64(salt.encode())
    with file.open("rb") as opened:
        while block := opened.read(2**20):
            digest.update(block)
    return digest.hexdigest()


def inject_file(context: StepContext, file: Path, counts: Counts, *, overwrite: bool = False) -> bool:
    """Injects the good lines, and returns whether all were good."""
    variables, faults = context.home.variables(), 0
    broken = sorted(context.region.broken_sites.keys() - {"seeds"})
    held = crawldb.hosts_of_sites(context.db, context.code, broken)

    def report(problem: Problem) -> None:
        nonlocal faults
        faults += not problem.warning
        if faults <= 20:
            counts.report("", f"seeds {file} {problem.line if not problem.warning else 0}", str(problem))

    def seeds() -> Iterator[Seed]:
        for seed in read_seeds(file):
            if isinstance(seed, Seed) and "${" in seed.url:
                seed = with_variables(file, seed, variables)
            if isinstance(seed, Problem):
                report(seed)
            else:
                yield seed

    def not_held() -> Iterator[Seed]:
        """With its own site out of sight, such a seed would start a link crawl of the whole board."""
        for seed in seeds():
            if site := held.get(host_of(seed.url)):
                report(
                    Problem(file, seed.line, f"this seed is of the site {site}, whose file is broken. Mend that first.")
                )
            else:
                yield seed

    _Injector(context, counts, overwrite=overwrite).inject(not_held() if held else seeds())
    counts.add("", "bad_seed_lines", faults)
    return not faults


class Owners:
    """A seed belongs to the site that owns its origin, else to the site `seeds`."""

    def __init__(self, context: StepContext, only: int | None = None) -> None:
        self._context = context
        self._only = only
        self._known: dict[str, tuple[int, Site] | None] = {}
        self._new_origins: set[str] = set()

    def of(self, url: str) -> tuple[int, Site] | None:
        """None where the site `seeds` is broken, or the URL is none."""
        end = url.find("/", 8)
        prefix = url if end < 0 else url[:end]
        if prefix not in self._known:
            self._known[prefix] = self._find(url)
        return self._known[prefix]

    def _find(self, url: str) -> tuple[int, Site] | None:
        sites, seeds_id = self._context.sites, self._context.site_ids["seeds"]
        origin = origin_of(url)
        owners = (key for key, site in self._context.owners(url) if key != seeds_id and site.has_detail_pages)
        site_id = self._only or next(owners, seeds_id)
        if not origin or site_id not in sites:
            return None
        if site_id == seeds_id:
            self._new_origins.add(origin)
        return site_id, sites[site_id]

    def save(self) -> None:
        if self._new_origins:
            crawldb.add_seed_origins(self._context.db, self._context.site_ids["seeds"], self._new_origins)
            self._new_origins.clear()


class _Injector:
    def __init__(
        self, context: StepContext, counts: Counts, *, only: int | None = None, overwrite: bool = False
    ) -> None:
        self._context = context
        self._counts = counts
        self._overwrite = overwrite
        self._owners = Owners(context, only)

    def inject(self, seeds: Iterable[Seed]) -> None:
        region, counts = self._context.code, self._counts
        groups: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
        waiting = 0
        for seed in seeds:
            owner = self._owners.of(seed.url)
            url = owner and address(owner[1], seed.url)
            if not owner or not url:
                counts.add("", "invalid_seeds")
                counts.report("", "invalid seed", f"line {seed.line}: {seed.url[:200]} is not a usable URL")
            elif rule := owner[1].urls.rejects(url):
                counts.add(owner[1].name, "filtered_seeds")
                counts.report(owner[1].name, "filtered seed", f"{url} is rejected by the URL filter: {rule}")
            else:
                line = crawldb.seed_line(url_key(region, owner[1], url), url, seed)
                groups[owner[0], url[: url.find("/", 8)]].append(line)
                waiting += 1
                if waiting == SEEDS_AT_A_TIME:
                    self._store(groups)
                    groups, waiting = defaultdict(list), 0
        if groups:
            self._store(groups)

    def _store(self, groups: dict[tuple[int, str], list[str]]) -> None:
        context = self._context
        with context.db.writing(context.code) as tx:
            self._owners.save()
            hosts = use_hosts(tx, ((site_id, host_of(origin)) for site_id, origin in groups))
            crawldb.stage_seeds(tx, ((key, hosts[host_of(origin)], lines) for (key, origin), lines in groups.items()))
            if self._overwrite:
                self._counts.add("", "overwritten", crawldb.overwrite_seeds(tx))
            added = crawldb.inject_seeds(tx)
            for site_id, count in added.items():
                self._counts.add(context.site_names[site_id], "seeds", count)
            if sum(added.values()) < sum(map(len, groups.values())):
                closer = defaultdict(set)
                for entry_id, site_id in crawldb.promote_seeds(tx).items():
                    closer[site_id].add(entry_id)
                for site_id, ids in closer.items():
                    shorten_paths(tx, site_id, context.sites[site_id].depth, ids)
