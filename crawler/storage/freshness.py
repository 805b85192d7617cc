"""The measures of freshness, and the facts from which findings are made."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from crawler.storage.db import Database, as_ids
from crawler.storage.segments import Role
from crawler.storage.sites import Kind, Note

Health = Literal["ok", "at_risk", "breached", "disabled"]
Runs = list[Mapping[str, int]]
"""The counts of some of a site's step runs, newest first."""


@dataclass(frozen=True)
class Measures:
    """Of a region."""

    region: str
    state: Health
    target_s: float
    staleness_s: float | None
    lag_p50_s: float | None
    lag_p99_s: float | None
    new_ads: int
    late_ads: int
    live_ads: int
    waiting_since: datetime | None
    file_problem: str | None


@dataclass(frozen=True)
class SiteMeasures(Measures):
    site: str
    site_id: int
    kind: Kind
    recent_ads: int
    recent_set_aside: int


@dataclass(frozen=True)
class Closing:
    """How long a board's closed ads can stay in search."""

    region: str
    site: str
    site_id: int
    closing_s: float
    """Infinite if nothing bounds it."""
    by_sweeps_s: float
    """What it would be if each sweep were complete, and each closed ad's page said so."""
    cut: str | None
    cut_url: str | None
    lingering: int
    """Absent ads whose pages still show them."""
    held: int
    has_pages: bool
    learned_params: list[str]


@dataclass(frozen=True)
class StepRun:
    region: str
    step: str
    started_at: datetime
    seconds: float | None
    error: str | None
    cycle_started_at: datetime


@dataclass(frozen=True)
class ListTrouble:
    """The stalest of a site's lists with one kind of trouble."""

    site_id: int
    trouble: str
    id: int
    url: str
    problem: str | None
    scanned_at: datetime | None
    lists: int


@dataclass(frozen=True)
class Waiting:
    ads: int
    downloads: int
    reason: str | None


@dataclass(frozen=True)
class SetAside:
    id: int
    reason: str | None


def measures(db: Database, now: datetime) -> tuple[list[Measures], list[SiteMeasures]]:
    rows = db.rows(SiteMeasures, "freshness.measures", now=now)
    return [row for row in rows if not row.site], [row for row in rows if row.site]


def closing(db: Database, now: datetime) -> dict[int, Closing]:
    return {row.site_id: row for row in db.rows(Closing, "freshness.closing", now=now)}


def heartbeat(db: Database) -> datetime | None:
    at: datetime | None = db.value("freshness.heartbeat")
    return at


def latest_steps(db: Database) -> list[StepRun]:
    return db.rows(StepRun, "freshness.latest_steps")


def list_troubles(db: Database) -> list[ListTrouble]:
    return db.rows(ListTrouble, "freshness.lists")


def notes(db: Database, since: datetime) -> list[Note]:
    """Newest first."""
    return db.rows(Note, "freshness.notes", since=since)


def held(db: Database, up_to: int) -> dict[int, int]:
    return db.pairs("freshness.held", cap=up_to)


def overdue(db: Database, site_id: int, before: datetime, up_to: int) -> int:
    return int(db.value("freshness.overdue", site_id=site_id, before=before, cap=up_to))


def waiting(db: Database, site_id: int, up_to: int) -> Waiting:
    return db.one(Waiting, "freshness.waiting", site_id=site_id, cap=up_to)


def last_set_aside(db: Database, site_id: int) -> SetAside | None:
    return db.row(SetAside, "freshness.last_set_aside", site_id=site_id)


def last_without(db: Database, site_id: int, field: str) -> int | None:
    ad_id: int | None = db.value("freshness.last_without", site_id=site_id, field=field)
    return ad_id


def stored_role(db: Database, owner: int, roles: Sequence[Role]) -> Role | None:
    """The first of these in which the owner has a capture."""
    role: Role | None = db.value("freshness.stored_role", owner=owner, roles=list(roles))
    return role


def extractions(db: Database, site_ids: Iterable[int], now: datetime) -> dict[int, Runs]:
    return db.pairs("freshness.extractions", site_ids=as_ids(site_ids), now=now)


def fetches(db: Database, site_ids: Iterable[int], now: datetime) -> dict[int, Runs]:
    return db.pairs("freshness.visits", site_ids=as_ids(site_ids), now=now)
