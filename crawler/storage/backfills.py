"""The rows of backfills, and their progress."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from crawler.storage.ads import Event
from crawler.storage.db import Database, as_ids

Mode = Literal["replay", "crawl"]


@dataclass(frozen=True)
class BackfillScope:
    mode: Mode
    starts: datetime
    ends: datetime
    """Not included."""
    site_id: int | None = None


@dataclass(frozen=True)
class Backfill:
    id: int
    mode: Mode
    starts: datetime
    ends: datetime
    site_id: int | None
    created_at: datetime
    cursor: int
    last_ad_id: int
    total: int | None
    done: int
    changed: int
    failed: int
    finished_at: datetime | None


@dataclass(frozen=True)
class BackfillProblem:
    site: str
    message: str
    url: str
    """An example."""
    ads: int = 0


@dataclass(frozen=True)
class ListProgress:
    id: int
    site_id: int
    url: str
    problem: str | None
    done: bool
    pages: int | None


@dataclass(frozen=True)
class Downloads:
    site_id: int
    ads: int
    attempts: int


@dataclass(frozen=True)
class HostWaits:
    pause: timedelta
    delay: timedelta


def get(db: Database, backfill_id: int) -> Backfill | None:
    return db.row(Backfill, "backfills.get", id=backfill_id)


def unfinished(db: Database, region: str, mode: Mode) -> list[Backfill]:
    return db.rows(Backfill, "backfills.unfinished", region=region, mode=mode)


def find_or_add(db: Database, region: str, scope: BackfillScope, now: datetime) -> Backfill:
    given = {"region": region, "now": now, **vars(scope)}
    return db.row(Backfill, "backfills.same", **given) or db.one(Backfill, "backfills.add", **given)


def merge(db: Database, region: str, scope: BackfillScope, now: datetime) -> Backfill:
    """Adds a replay, as one with those that it touches and that have not begun."""
    return db.one(Backfill, "backfills.merge", region=region, now=now, **vars(scope))


def start_over(db: Database, backfill_id: int, now: datetime) -> None:
    db.run("backfills.start_over", id=backfill_id, now=now)


def measure(db: Database, region: str, site_ids: Iterable[int]) -> None:
    db.run("backfills.measure", region=region, site_ids=as_ids(site_ids))


def covers(db: Database, backfill_id: int, moment: str | None) -> bool:
    return bool(db.value("backfills.covers", id=backfill_id, at=moment))


def count_found(tx: Database, ids: Sequence[int]) -> None:
    """Each mention of a backfill counts one ad."""
    tx.run("backfills.count_found", ids=as_ids(ids))


def next_ads(
    db: Database, site_ids: Iterable[int], window: BackfillScope | Backfill, after: int, last: int | None, limit: int
) -> list[int]:
    where = {"site_ids": as_ids(site_ids), "starts": window.starts, "ends": window.ends}
    return db.values("backfills.next_ads", **where, after=after, last=last, limit=limit)


def keys_of_ads(db: Database, ids: Iterable[int]) -> dict[int, list[int]]:
    return db.pairs("backfills.keys", ids=as_ids(ids))


def promote_captures(tx: Database, ids: Sequence[int]) -> None:
    tx.run("backfills.promote_captures", ids=as_ids(ids))


def advance(tx: Database, backfill_id: int, cursor: int, *, done: int, changed: int, failed: int) -> None:
    tx.run("backfills.advance", id=backfill_id, cursor=cursor, done=done, changed=changed, failed=failed)


def finish_replay(tx: Database, backfill_id: int, now: datetime) -> None:
    tx.run("backfills.finish_replay", id=backfill_id, now=now)


def replay_failures(db: Database, replay: Backfill, site_ids: Iterable[int], limit: int) -> list[BackfillProblem]:
    where = {"site_ids": as_ids(site_ids), "starts": replay.starts, "ends": replay.ends, "since": replay.created_at}
    return db.rows(BackfillProblem, "backfills.replay_failures", **where, event=Event.REPLAY_FAILED, limit=limit)


def lists(db: Database, crawl: Backfill, site_ids: Iterable[int]) -> list[ListProgress]:
    return db.rows(ListProgress, "backfills.lists", key=str(crawl.id), site_ids=as_ids(site_ids))


def end_scans(db: Database, backfill_id: int) -> Backfill | None:
    return db.row(Backfill, "backfills.end_scans", id=backfill_id)


def downloads(db: Database, site_ids: Iterable[int], last_ad_id: int | None) -> list[Downloads]:
    return db.rows(Downloads, "backfills.downloads", site_ids=as_ids(site_ids), last=last_ad_id)


def finish_crawl(db: Database, backfill_id: int, site_ids: Iterable[int], now: datetime) -> None:
    db.run("backfills.finish_crawl", id=backfill_id, site_ids=as_ids(site_ids), now=now)


def crawl_failures(db: Database, crawl: Backfill, site_ids: Iterable[int], limit: int) -> list[BackfillProblem]:
    where = {"site_ids": as_ids(site_ids), "after": crawl.cursor}
    return db.rows(BackfillProblem, "backfills.crawl_failures", **where, limit=limit)


def host_waits(db: Database, site_ids: Iterable[int], now: datetime) -> HostWaits:
    return db.one(HostWaits, "backfills.host_waits", site_ids=as_ids(site_ids), now=now)


def add_error(db: Database, region: str, message: str, now: datetime) -> None:
    db.run("backfills.add_error", region=region, message=message, now=now)
