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
class StepTry:
    cycle_id: int
    run_began: datetime | None
    run_ended: datetime | None
    step: str
    started_at: datetime
    seconds: float | None
    error: str | None


@dataclass(frozen=True)
class DayCount:
    site_id: int
    name: str
    total: int


@dataclass(frozen=True)
class SliceCount:
    starts: datetime
    name: str
    total: int


@dataclass(frozen=True)
class SiteQueue:
    site: str
    downloads: int
    per_cycle: float | None
    loading: bool
    """Its first sweep goes on, so more downloads will come."""
    sites: int
    """Like `all_downloads`, of the whole region."""
    all_downloads: int


@dataclass(frozen=True)
class UnmatchedValue:
    field: str
    value: str
    ads: int
    last_at: datetime


@dataclass(frozen=True)
class LatestAd:
    url: str
    title: str | None
    state: str
    reason: str | None
    first_seen: datetime
    is_copy: bool
    is_searchable: bool


@dataclass(frozen=True)
class SiteName:
    region: str
    name: str


@dataclass(frozen=True)
class BackfillError:
    at: datetime
    message: str


@dataclass(frozen=True)
class ShownBackfill(Backfill):
    site: str | None


def first_arrival(db: Database) -> datetime | None:
    at: datetime | None = db.value("dashboard.first_arrival")
    return at


def first_ad(db: Database, region: str, site_id: int | None) -> datetime | None:
    at: datetime | None = db.value("dashboard.first_ad", region=region, site_id=site_id)
    return at


def systems(db: Database) -> dict[int, str]:
    return db.pairs("dashboard.systems")


def site_of(db: Database, owner: int, *, is_list: bool) -> SiteName | None:
    return db.row(SiteName, "dashboard.site_of", owner=owner, is_list=is_list)


def lags(db: Database, now: datetime, span: timedelta, each: timedelta, site_id: int | None = None) -> list[LagSlice]:
    return db.rows(LagSlice, "dashboard.lags", now=now, span=span, slice=each, site_id=site_id)


def step_tries(db: Database, region: str, cycles: int) -> list[StepTry]:
    return db.rows(StepTry, "dashboard.step_tries", region=region, limit=cycles)


def site_history(db: Database, site_id: int, now: datetime, span: timedelta, each: timedelta) -> list[SliceCount]:
    return db.rows(SliceCount, "dashboard.site_history", site_id=site_id, now=now, span=span, slice=each)


def latest_ads(db: Database, site_id: int, limit: int) -> list[LatestAd]:
    return db.rows(LatestAd, "dashboard.latest_ads", site_id=site_id, limit=limit)


def day_counts(db: Database, site_ids: Iterable[int], now: datetime) -> list[DayCount]:
    return db.rows(DayCount, "dashboard.day_counts", site_ids=as_ids(site_ids), now=now)


def queues(db: Database, region: str, limit: int) -> list[SiteQueue]:
    return db.rows(SiteQueue, "dashboard.queues", region=region, limit=limit)


def unindexed(db: Database, region: str) -> int:
    return int(db.value("dashboard.unindexed", region=region))


def unmatched(db: Database, site_id: int, limit: int, offset: int) -> list[UnmatchedValue]:
    return db.rows(UnmatchedValue, "dashboard.unmatched", site_id=site_id, limit=limit, offset=offset)


def count_unmatched(db: Database, site_id: int) -> int:
    return int(db.value("dashboard.count_unmatched", site_id=site_id))


def unmatched_in_region(db: Database, region: str, limit: int) -> list[UnmatchedValue]:
    return db.rows(UnmatchedValue, "dashboard.unmatched_in_region", region=region, limit=limit)


def backfill_errors(db: Database, region: str, now: datetime) -> list[BackfillError]:
    return db.rows(BackfillError, "dashboard.backfill_errors", region=region, now=now)


def backfills(db: Database, region: str, now: datetime) -> list[ShownBackfill]:
    return db.rows(ShownBackfill, "dashboard.backfills", region=region, now=now)
