"""Brings seeds into the crawldb: the files in urls/, the starts of link crawls, and Nutch's dumps."""

import io
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from xxhash import xxh3_64

from crawler.config.errors import Problem
from crawler.config.home import Home
from crawler.config.region import Region
from crawler.config.seeds import Seed, read_seeds, seed_files, with_variables
from crawler.config.site import Site
from crawler.config.urls import host_of, origin_of
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.linkcrawl.frontier import shorten_paths
from crawler.storage.crawldb import AT_ONCE, CrawlEntry, Datum, Status
from crawler.storage.db import as_json
from crawler.storage.hosts import use_hosts
from crawler.storage.keys import address, url_key

SEEDS_AT_A_TIME = 100_000
_COPY_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})
_PLAIN_SEED = "1\t\\N\tf\t\\N\n"


def inject_region(context: StepContext, counts: Counts) -> None:
    """A seed list is read again only when it, or a site's definition, has changed."""
    for site_id, site in context.sites.items():
        if site.frontpage is None and site.starts and not site.urls.broken:
            _Injector(context, counts, only=site_id).inject(Seed(start.url) for start in site.starts)
    folder = context.region.folder / "urls"
    if not folder.is_dir() or any(site.urls.broken for site in context.sites.values()):
        return
    known = dict(context.db.rows("crawldb.seed_digests", region=context.code))
    definitions = as_json([row.definition for row in context.db.rows("sites.of_region", region=context.code)])
    for file in seed_files(folder):
        name, digest = file.relative_to(folder).as_posix(), _digest(file, definitions)
        if known.get(name) != digest and inject_file(context, file, counts):
            context.db.run("crawldb.save_seed_digest", region=context.code, name=name, digest=digest)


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
    held = dict(context.db.rows("crawldb.hosts_of_broken_sites", region=context.code, names=broken)) if broken else {}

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
        owners = [key for key, site in sites.items() if key != seeds_id and site.linkpage and site.origins.allows(url)]
        site_id = self._only or next(iter(owners), seeds_id)
        if not origin or site_id not in sites:
            return None
        if site_id == seeds_id:
            self._new_origins.add(origin)
        return site_id, sites[site_id]

    def save(self) -> None:
        if self._new_origins:
            origins = sorted(self._new_origins)
            self._context.db.run("crawldb.add_seed_origins", site_id=self._context.site_ids["seeds"], origins=origins)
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
        lanes: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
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
                plain = seed.score is None and seed.interval is None and not seed.metadata
                text = url.translate(_COPY_ESCAPES) if "\\" in url else url
                line = f"{url_key(region, owner[1], url)}\t{text}\t{_PLAIN_SEED if plain else _settings(seed)}"
                lanes[owner[0], url[: url.find("/", 8)]].append(line)
                waiting += 1
                if waiting == SEEDS_AT_A_TIME:
                    self._store(lanes)
                    lanes, waiting = defaultdict(list), 0
        if lanes:
            self._store(lanes)

    def _store(self, lanes: dict[tuple[int, str], list[str]]) -> None:
        context = self._context
        with context.db.writing(context.code) as tx:
            self._owners.save()
            hosts = use_hosts(tx, ((site_id, host_of(origin)) for site_id, origin in lanes))
            data = io.BytesIO()
            for (site_id, origin), lines in lanes.items():
                start = f"{site_id}\t{hosts[host_of(origin)]}\t"
                data.write((start + start.join(lines)).encode())
            data.seek(0)
            tx.run("crawldb.start_seeds")
            tx.copy("crawldb.copy_seeds", data)
            if self._overwrite:
                self._counts.add("", "overwritten", tx.run("crawldb.overwrite_seeds"))
            added = Counter(dict(tx.rows("crawldb.inject_seeds")))
            for site_id, count in added.items():
                self._counts.add(context.site_names[site_id], "seeds", count)
            if added.total() < sum(map(len, lanes.values())):
                closer = defaultdict(set)
                for row in tx.rows("crawldb.promote_seeds"):
                    closer[row.site_id].add(row.id)
                for site_id, ids in closer.items():
                    shorten_paths(tx, site_id, context.sites[site_id].depth, ids)


def _settings(seed: Seed) -> str:
    metadata = {key.replace("\0", ""): value.replace("\0", "") for key, value in seed.metadata.items()}
    cells = (
        1 if seed.score is None else round(seed.score, 30),
        "\\N" if seed.interval is None else seed.interval.total_seconds(),
        "t" if seed.fixed else "f",
        as_json(metadata).translate(_COPY_ESCAPES) if metadata else "\\N",
    )
    return "\t".join(map(str, cells)) + "\n"


def load_data(home: Home, region: Region, data: Iterable[Datum]) -> Counts:
    """Loads a Nutch crawldb, so that nothing is fetched before it is due. A known entry is left as it is."""
    from crawler.steps.runner import open_context

    counts, remaining = Counts(), iter(data)
    with open_context(home, region, "import") as context:
        owners = Owners(context)
        while chunk := list(islice(remaining, 5000)):
            _load_chunk(context, owners, chunk, counts)
    return counts


def _load_chunk(context: StepContext, owners: Owners, chunk: list[Datum], counts: Counts) -> None:
    wanted = []
    for datum in chunk:
        owner = owners.of(datum.url)
        url = owner and address(owner[1], datum.url)
        if owner and url:
            wanted.append((url_key(context.code, owner[1], url), owner[0], url, datum))
        else:
            counts.add("", "invalid_urls")
    with context.editing() as changes:
        owners.save()
        hosts = use_hosts(changes.tx, ((site_id, host_of(url)) for _, site_id, url, _ in wanted))
        changes.entries.load(key for key, *_ in wanted)
        for key, site_id, url, datum in wanted:
            known = changes.entries.get(key)
            if known and (known.fetched_at or known.status != Status.db_unfetched):
                counts.add(context.site_names[site_id], "already_known")
                continue
            entry = known or changes.entries.add(CrawlEntry(key, site_id, hosts[host_of(url)], url))
            entry.status, entry.due = Status[datum.status], max(datum.due, AT_ONCE)
            entry.modified_at, entry.retries, entry.score = datum.modified_at, min(datum.retries, 1000), datum.score
            entry.interval_s = None if datum.interval is None else datum.interval.total_seconds()
            entry.signature, entry.metadata = datum.signature, dict(datum.metadata) or None
            entry.fixed_interval = "fixedInterval" in datum.metadata
            counts.add(context.site_names[site_id], "imported")
