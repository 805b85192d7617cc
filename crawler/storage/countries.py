"""How many of a site's ads are in other countries, or in none that is known."""

from collections.abc import Iterable
from dataclasses import dataclass

from crawler.storage.db import Database, as_ids


@dataclass(frozen=True)
class Foreign:
    site_id: int
    country: str
    """The region's."""
    ads: int
    strays: int
    """Those of the ads that are only in other countries."""
    example: str | None


@dataclass(frozen=True)
class Unplaced:
    site_id: int
    ads: int
    reason: str


def foreign(db: Database, site_ids: Iterable[int], latest: int) -> list[Foreign]:
    return db.rows(Foreign, "countries.foreign", site_ids=as_ids(site_ids), latest=latest)


def unplaced(db: Database, site_ids: Iterable[int], latest: int) -> list[Unplaced]:
    return db.rows(Unplaced, "countries.unplaced", site_ids=as_ids(site_ids), latest=latest)
