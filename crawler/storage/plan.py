"""What the crawl has seen of each site's size, for `plan`."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from crawler.storage.db import Database


@dataclass(frozen=True)
class Observed:
    id: int
    region: str
    name: str
    first_seen: datetime
    live: int | None
    unsorted: bool | None
    stated: int | None
    arrived: int
    pages: int
    """Of its last sweep."""
    scan_wait: timedelta | None
    detail_host: str | None


def sites(db: Database, since: datetime) -> list[Observed]:
    return db.rows(Observed, "plan.sites", since=since)


def crawl_delays(db: Database) -> dict[str, float]:
    return db.pairs("plan.crawl_delays")
