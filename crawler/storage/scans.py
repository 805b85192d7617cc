"""When each site's lists are next read."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from crawler.storage.db import Database, as_ids


@dataclass(frozen=True)
class Outcome:
    """Of a scan of all the site's lists. Up to `failures`, the fields are as they were before it."""

    site_id: int
    scan: timedelta | None
    """The site's setting. None is `auto`."""
    due: datetime | None
    wait: timedelta | None
    failures: int
    trouble_since: datetime | None
    failed: bool
    """No list gave its first page."""
    unfinished: bool
    short: bool


@dataclass(frozen=True)
class NextScan:
    site_id: int
    due: datetime | None
    """None is the next cycle."""
    wait_s: float | None
    failures: int
    short: bool


def due(db: Database, region: str, now: datetime) -> list[int]:
    return db.values("scans.due", region=region, now=now)


def first_urls(db: Database, region: str) -> dict[int, str]:
    return db.pairs("scans.first_urls", region=region)


def outcomes(db: Database, site_ids: Iterable[int], since: datetime) -> list[Outcome]:
    return db.rows(Outcome, "scans.outcomes", site_ids=as_ids(site_ids), since=since)


def plan(tx: Database, rows: Iterable[NextScan]) -> None:
    tx.write("scans.plan", rows)


def make_all_due(tx: Database, region: str) -> None:
    tx.run("scans.make_all_due", region=region)
