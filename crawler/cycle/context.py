"""What a step is given."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from crawler.config import clock
from crawler.config.deferred import Deferred
from crawler.config.home import Home
from crawler.config.region import Region
from crawler.config.site import Site
from crawler.config.urls import Origins, origin_of
from crawler.cycle.definitions import register, remembered
from crawler.storage import crawldb, sites
from crawler.storage.blobs import Blobs, open_blobs
from crawler.storage.changes import Changes
from crawler.storage.db import Database
from crawler.storage.locks import Worker
from crawler.storage.migrations import open_database


@dataclass(frozen=True)
class StepContext:
    home: Home
    region: Region
    db: Database
    site_ids: dict[str, int]
    """Every site that has a row, broken and deleted ones too."""
    started_at: datetime = field(default_factory=clock.now)
    """When the cycle began."""
    worker: Worker = field(default_factory=Worker)
    top_n: int | None = None
    """Nutch's -topN: the fetch list is the best so many URLs, whatever their hosts."""
    rows: Mapping[int, sites.SiteRow] = field(default_factory=dict)
    """By id, as they were when the context was opened. They spare a step the files of sites that have no work."""
    only_site: int | None = None
    """No other is fetched."""

    @property
    def code(self) -> str:
        return self.region.code

    @cached_property
    def blobs(self) -> Blobs:
        return open_blobs(self.home.segments)

    @cached_property
    def site_names(self) -> dict[int, str]:
        return {site_id: name for name, site_id in self.site_ids.items()}

    @cached_property
    def all_site_ids(self) -> list[int]:
        return list(self.site_ids.values())

    @cached_property
    def sites(self) -> Mapping[int, Site]:
        """The sites whose files are sound, by id. Ask only for those that have work: each one may cost a file."""
        return Deferred(map(self.site_ids.__getitem__, self.region.sites), self._site)

    def _site(self, site_id: int) -> Site | None:
        """`seeds` has the origins of what was injected into it."""
        site = self.region.sites.get(self.site_names[site_id])
        if site and site.name == "seeds":
            return replace(site, origins=site.origins | Origins.of(crawldb.seed_origins(self.db, site_id)))
        return site

    @cached_property
    def link_crawls(self) -> dict[int, Site]:
        ids = (key for key, row in self.rows.items() if row.kind == "links")
        return {key: site for key in ids if (site := self.sites.get(key)) and site.is_link_crawl}

    @cached_property
    def fetchable(self) -> Mapping[int, Site]:
        """A link crawl stands still while its URL filter is broken, since the filter is what bounds it."""
        still = {key for key, site in self.link_crawls.items() if site.urls.broken or not site.enabled}
        wanted = (key for key in self.sites if self.only_site in (None, key))
        return Deferred((key for key in wanted if self.rows[key].enabled and key not in still), self.sites.get)

    def owners(self, url: str) -> Iterator[tuple[int, Site]]:
        """The sites that may fetch from this URL's origin, by name, with `seeds` last."""
        for key in self._owners_of(origin_of(url)):
            if (site := self.sites.get(key)) and site.origins.allows(url):
                yield key, site

    @cached_property
    def _owners_of(self) -> Callable[[str], list[int]]:
        exact, others = defaultdict(list), []
        for key, origins in sites.origins(self.db, self.code).items():
            if origins.domains or self.site_names.get(key) == "seeds":
                others.append(key)
            else:
                for origin in origins.exact:
                    exact[origin].append(key)
        return lambda origin: [*exact.get(origin, ()), *others]

    @contextmanager
    def changes(self) -> Iterator[Changes]:
        """A unit of work, in a transaction that is the region's only writer."""
        with self.db.writing(self.code) as tx, Changes(tx, self.code, clock.now()) as changes:
            yield changes


def reopened(context: StepContext) -> StepContext:
    """With the repairs that have been made since."""
    rows = register(context.db, context.region, clock.now())
    return replace(context, region=remembered(context.region, rows), rows={row.id: row for row in rows.values()})


@contextmanager
def open_context(home: Home, region: Region, purpose: str) -> Iterator[StepContext]:
    with open_database(home.db_url, f"freshcrawl {purpose}") as db:
        rows = register(db, region, clock.now())
        ids, by_id = {name: row.id for name, row in rows.items()}, {row.id: row for row in rows.values()}
        yield StepContext(home, remembered(region, rows), db, ids, rows=by_id)
