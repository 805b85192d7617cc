"""A region's stored data, opened for reading."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from crawler.config.home import Home
from crawler.config.region import Region
from crawler.config.regions import load_region
from crawler.config.site import Site
from crawler.config.urls import Origins
from crawler.storage.db import Database, Row, as_ids
from crawler.storage.keys import address, url_key
from crawler.storage.migrations import open_database


@dataclass(frozen=True)
class Source:
    home: Home
    region: str
    db: Database
    sites: dict[int, Site]
    """By id. One whose file is broken or missing has the default settings."""

    @property
    def site_ids(self) -> str:
        return as_ids(self.sites)

    def addresses(self, url: str, *others: Site) -> list[tuple[Site, str]]:
        """The URL as each site would store it, the sites that own its origin first."""
        url = url.strip().encode(errors="replace").decode().replace("\0", "")
        spellings = [url] if "://" in url else [f"https://{url}", f"http://{url}"]
        sites = (*self.sites.values(), *others)
        found = [(site, stored) for site in sites for one in spellings if (stored := address(site, one))]
        return sorted(found, key=lambda pair: not pair[0].origins.allows(pair[1]))

    def find(self, url: str) -> Row:
        """The `entry_id` and `ad_id` that a URL leads to. One of them may be None; so is the result if both are."""
        addresses = self.addresses(url)
        keys = as_ids(url_key(self.region, site, stored) for site, stored in addresses)
        return self.db.row("readers.by_keys", keys=keys) or self.db.row(
            "readers.by_urls", site_ids=self.site_ids, urls=[stored for _, stored in addresses]
        )

    def stream(self, declaration: str) -> Iterator[Row]:
        """The rows of a query that declares the cursor `dump`, a few at a time."""
        with self.db.transaction():
            self.db.run(declaration, region=self.region, site_ids=self.site_ids)
            while rows := self.db.rows("readers.more"):
                yield from rows


@contextmanager
def open_source(home: Home, code: str) -> Iterator[Source]:
    region = load_region(home, code)
    with open_database(home.db_url, "freshcrawl reader") as db:
        rows = db.rows("sites.of_region", region=code)
        yield Source(home, code, db, {row.id: _site(db, region, row) for row in rows})


def _site(db: Database, region: Region, row: Row) -> Site:
    site = region.sites.get(row.name) or Site(row.name)
    return replace(site, origins=site.origins | Origins.of(db.values("crawldb.seed_origins", site_id=row.id)))
