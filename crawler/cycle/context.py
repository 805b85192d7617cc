"""What a step is given."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from crawler.config import clock
from crawler.config.home import Home
from crawler.config.region import Region
from crawler.config.site import Site
from crawler.config.urls import Origins
from crawler.cycle.definitions import register, remembered
from crawler.storage import crawldb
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
    def sites(self) -> dict[int, Site]:
        """The sites whose files are sound, by id. `seeds` has the origins of what was injected into it."""
        sites = {self.site_ids[name]: site for name, site in self.region.sites.items()}
        if (seeds_id := self.site_ids.get("seeds")) is not None and seeds_id in sites:
            injected = Origins.of(crawldb.seed_origins(self.db, seeds_id))
            sites[seeds_id] = replace(sites[seeds_id], origins=sites[seeds_id].origins | injected)
        return sites

    @cached_property
    def fetchable(self) -> dict[int, Site]:
        """A link crawl stands still while its URL filter is broken, since the filter is what bounds it."""
        return {
            site_id: site
            for site_id, site in self.sites.items()
            if site.enabled and not (site.is_link_crawl and site.urls.broken)
        }

    @contextmanager
    def changes(self) -> Iterator[Changes]:
        """A unit of work, in a transaction that is the region's only writer."""
        with self.db.writing(self.code) as tx, Changes(tx, self.code, clock.now()) as changes:
            yield changes


@contextmanager
def open_context(home: Home, region: Region, purpose: str) -> Iterator[StepContext]:
    with open_database(home.db_url, f"freshcrawl {purpose}") as db:
        rows = register(db, region, clock.now())
        yield StepContext(home, remembered(region, rows), db, {name: row.id for name, row in rows.items()})
