"""A region's stored data, opened for reading."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from crawler.config.home import Home
from crawler.config.region import Region
from crawler.config.regions import load_region
from crawler.config.site import Site
from crawler.config.urls import Origins
from crawler.cycle.definitions import remembered
from crawler.storage import crawldb, readers, sites
from crawler.storage.db import Database
from crawler.storage.keys import address, url_key
from crawler.storage.migrations import open_database
from crawler.storage.readers import Found


@dataclass(frozen=True)
class Store:
    home: Home
    region: str
    db: Database
    sites: dict[int, Site]
    """By id. One whose file is broken or missing has the default settings."""

    def addresses(self, url: str, *others: Site) -> list[tuple[Site, str]]:
        """The URL as each site would store it, the sites that own its origin first."""
        url = url.strip().encode(errors="replace").decode().replace("\0", "")
        spellings = [url] if "://" in url else [f"https://{url}", f"http://{url}"]
        known = (*self.sites.values(), *others)
        found = [(site, stored) for site in known for one in spellings if (stored := address(site, one))]
        return sorted(found, key=lambda pair: not pair[0].origins.allows(pair[1]))

    def find(self, url: str) -> Found:
        addresses = self.addresses(url)
        keys = [url_key(self.region, site, stored) for site, stored in addresses]
        return readers.find(self.db, keys, self.sites, [stored for _, stored in addresses])


@contextmanager
def open_store(home: Home, code: str) -> Iterator[Store]:
    region = load_region(home, code)
    with open_database(home.db_url, "freshcrawl reader") as db:
        rows = sites.of_region(db, code)
        region = remembered(region, rows)
        yield Store(home, code, db, {row.id: _site(db, region, row) for row in rows.values()})


def _site(db: Database, region: Region, row: sites.SiteRow) -> Site:
    site = region.sites.get(row.name) or Site(row.name, key_name=row.key_name)
    return replace(site, origins=site.origins | Origins.of(crawldb.seed_origins(db, row.id)))
