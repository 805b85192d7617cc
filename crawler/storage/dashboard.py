"""The figures that only the dashboard shows."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from crawler.storage.backfills import Backfill
from crawler.storage.db import Database, as_ids


@dataclass(frozen=True)
class LagSlice:
    region: str
    starts: datetime
    ads: int
    p50: float
    p99: float


@dataclass(frozen=True)
class StepTime:
    id: int
    """Like `started_at`, its cycle's."""
    started_at: datetime
    step: str
    seconds: float | None
    error: str | None


@dataclass(frozen=True)
class DayCount:
    site_id: int
    name: str
    total: int


@dataclass(frozen=True)
class SiteQueue:
    site_id: int
    downloads: int
    held: int
    per_cycle: float | None
    loading: bool


@dataclass(frozen=True)
class UnmatchedValue:
    site_id: int
    field: str
    value: str
    ads: int


@dataclass(frozen=True)
class ShownBackfill(Backfill):
    site: str | None


def first_arrival(db: Database) -> datetime | None:
    at: datetime | None = db.value("dashboard.first_arrival")
    return at


def lags(db: Database, now: datetime, span: timedelta, each: timedelta) -> list[LagSlice]:
    return db.rows(LagSlice, "dashboard.lags", now=now, span=span, slice=each)


def step_times(db: Database, region: str, cycles: int) -> list[StepTime]:
    return db.rows(StepTime, "dashboard.step_times", region=region, limit=cycles)


def day_counts(db: Database, site_ids: Iterable[int], now: datetime) -> list[DayCount]:
    return db.rows(DayCount, "dashboard.day_counts", site_ids=as_ids(site_ids), now=now)


def queues(db: Database, site_ids: Iterable[int]) -> dict[int, SiteQueue]:
    return {row.site_id: row for row in db.rows(SiteQueue, "dashboard.queues", site_ids=as_ids(site_ids))}


def unindexed(db: Database, region: str) -> int:
    return int(db.value("dashboard.unindexed", region=region))


def unmatched(db: Database, site_ids: Iterable[int], per_site: int) -> list[UnmatchedValue]:
    return db.rows(UnmatchedValue, "dashboard.unmatched", site_ids=as_ids(site_ids), limit=per_site)


def backfills(db: Database, region: str, now: datetime) -> list[ShownBackfill]:
    return db.rows(ShownBackfill, "dashboard.backfills", region=region, now=now)
