"""A site's sweeps, the ads that they miss, and the site's time: real time less what it has spent in trouble."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from crawler.storage.ads import CHUNK, State
from crawler.storage.db import Database, as_ids


@dataclass(frozen=True)
class EndedSweep:
    """All lists of the site have ended it."""

    site_id: int
    sweep_no: int
    complete_no: int
    marked_no: int
    swept_no: int
    repeat: bool
    """Each page was as in the last sweep that went well, so it misses the same ads."""
    extra: bool
    waive_hold: bool
    shown_at: datetime
    """In the site's time: the last good scan before it."""
    lost: timedelta
    """Real time less the site's."""
    started_at: datetime
    pages: int
    went_well: bool
    """Each list was read as far as it may be, with no error."""
    cut: list[str] | None
    """Why one list was not read to its end, and its URL."""
    shrunk: str | None
    """The URL of a list that ended much too soon."""
    short: str | None
    """That of one which ended short of its `total`."""
    misses_any: bool

    @property
    def complete(self) -> bool:
        return self.went_well and not self.cut and not self.short


@dataclass(frozen=True)
class FinishedSweep:
    site_id: int
    went_well: bool
    complete: bool
    repeat: bool
    started_at: datetime
    cut: str | None
    cut_url: str | None
    again_at: datetime | None


@dataclass(frozen=True)
class Overdue:
    """Which of a site's missed ads are meant."""

    states: Sequence[State]
    before: datetime
    """In the site's time."""
    absent: bool
    """Only those that a complete sweep missed."""
    dated: datetime | None = None
    """Not those whose valid_through is later than this."""


def begin(tx: Database, site_ids: Iterable[int], now: datetime) -> None:
    """Of each site that is due for one."""
    tx.run("sweeps.begin", site_ids=as_ids(site_ids), now=now)


def keep_time(tx: Database, region: str, now: datetime) -> None:
    tx.run("sweeps.keep_time", region=region, now=now)


def ended(db: Database, site_ids: Iterable[int], now: datetime) -> list[EndedSweep]:
    return db.rows(EndedSweep, "sweeps.ended", site_ids=as_ids(site_ids), now=now)


def finish(tx: Database, rows: Sequence[FinishedSweep], now: datetime) -> None:
    tx.write("sweeps.finish", rows, now=now)


def missed(db: Database, sweep: EndedSweep, since: int) -> list[int]:
    return db.values("sweeps.missed", site_id=sweep.site_id, sweep_no=sweep.sweep_no, since=since)


def count_vanished(db: Database, sweep: EndedSweep, ids: Iterable[int]) -> int:
    return int(db.value("sweeps.count_vanished", ids=as_ids(ids), started_at=sweep.started_at - sweep.lost))


def count_shown(db: Database, sweep: EndedSweep, up_to: int) -> int:
    return int(db.value("sweeps.count_shown", site_id=sweep.site_id, sweep_no=sweep.sweep_no, limit=up_to))


def drop_listings(tx: Database, sweep: EndedSweep) -> None:
    tx.run("sweeps.drop_listings", site_id=sweep.site_id, before=sweep.complete_no)


def overdue(db: Database, site_id: int, which: Overdue, site_now: datetime) -> list[int]:
    """A chunk of them, but none that is held."""
    which_ones = vars(which) | {"states": list(which.states)}
    return db.values("sweeps.overdue", site_id=site_id, site_now=site_now, limit=CHUNK, **which_ones)


def next_overdue(db: Database, site_id: int, wait: timedelta, after: datetime) -> datetime | None:
    """When the next live ad will have been absent for so long, in the site's time."""
    at: datetime | None = db.value("sweeps.next_overdue", site_id=site_id, wait=wait, after=after)
    return at


def held(db: Database, site_id: int, now: datetime) -> list[int]:
    return db.values("sweeps.held", site_id=site_id, now=now, limit=CHUNK)


def bring_forward(tx: Database, site_id: int, now: datetime) -> None:
    tx.run("sweeps.bring_forward", site_id=site_id, now=now)


def forget_cut_lengths(tx: Database, site_id: int) -> None:
    """A list that seemed endless may, under new URL rules, turn out to repeat its first page. It has not shrunk."""
    tx.run("sweeps.forget_cut_lengths", site_id=site_id)


def again_if_cut(tx: Database, site_id: int, now: datetime) -> None:
    tx.run("sweeps.again_if_cut", site_id=site_id, now=now)


def any_shrunk(db: Database, site_id: int) -> bool:
    return bool(db.value("sweeps.any_shrunk", site_id=site_id))


def accept_shrinking(db: Database, site_id: int) -> bool:
    return bool(db.run("sweeps.accept_shrinking", site_id=site_id))
