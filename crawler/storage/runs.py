"""The history of cycles and steps, and what is left to do."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from crawler.storage.db import Database, as_ids, as_json


@dataclass(frozen=True)
class CycleRow:
    id: int
    started_at: datetime


@dataclass(frozen=True)
class Horizon:
    """Which work counts as backlog."""

    since: datetime
    """Rechecks that were due by then."""
    first_cycle_end: datetime
    """Sweeps that began by then."""
    arrived_by: datetime
    """New ads that were seen by then."""


@dataclass(frozen=True)
class Backlog:
    """For each kind of work: None if there is none, else a number that changes as it gets done."""

    queued: int | None
    written: int | None
    batches: int | None
    regrouping: int | None
    backfills: int | None
    backfill_pages: int | None
    unread: int | None
    gaps: int | None
    sweeps: int | None
    heads: int | None
    downloads: int | None
    due: int | None


def join_cycle(db: Database, region: str, name: str, now: datetime) -> CycleRow:
    return db.one(CycleRow, "runs.join_cycle", region=region, name=name, now=now)


def end_run(db: Database, region: str, name: str, took: timedelta, now: datetime) -> None:
    db.run("runs.end_run", region=region, name=name, took=took, now=now)


def start_step(db: Database, cycle_id: int, step: str, now: datetime) -> int:
    return int(db.value("runs.start_step", cycle_id=cycle_id, step=step, now=now))


def finish_step(db: Database, run_id: int, seconds: float, counts: Mapping[str, int], error: str | None) -> None:
    db.run("runs.finish_step", id=run_id, seconds=seconds, counts=as_json(counts), error=error)


def add_site_counts(db: Database, step: str, by_site: Mapping[int, Mapping[str, int]], now: datetime) -> None:
    rows = ({"site_id": site_id, "counts": counts} for site_id, counts in by_site.items())
    db.write("runs.add_site_counts", rows, step=step, now=now)


def prune(
    db: Database,
    region: str,
    site_ids: Iterable[int],
    steps: Sequence[str],
    runs_before: datetime,
    lags_before: datetime,
) -> None:
    limits = {"runs_before": runs_before, "lags_before": lags_before}
    db.run("runs.prune", region=region, site_ids=as_ids(site_ids), steps=list(steps), **limits)


def backlog(
    db: Database, region: str, site_ids: Iterable[int], horizon: Horizon, now: datetime, wait: timedelta, failures: int
) -> Backlog:
    """Leaves out hosts that are paused for longer than `wait`, or have had so many failures."""
    hosts = {"now": now, "longest_wait": wait, "failures": failures}
    return db.one(Backlog, "runs.backlog", region=region, site_ids=as_ids(site_ids), **hosts, **vars(horizon))


def count_checkpoints(db: Database, site_ids: Iterable[int]) -> int:
    return int(db.value("runs.checkpoints", site_ids=as_ids(site_ids)))


def longest_wait(db: Database, site_ids: Iterable[int], now: datetime, at_most: timedelta) -> timedelta:
    """Until the slowest host may be asked again."""
    wait: timedelta = db.value("runs.longest_wait", site_ids=as_ids(site_ids), now=now, longest_wait=at_most)
    return min(wait, at_most)
