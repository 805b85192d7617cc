"""Each alert and its delivery, and what each channel was last told."""

from dataclasses import dataclass
from datetime import datetime

from crawler.storage.db import Database, as_json

Told = dict[tuple[str, str], str]
"""The state of (region, site) that a channel last heard. The site "" is the region's own file."""


@dataclass(frozen=True)
class Alert:
    region: str
    sites: list[str]
    state: str
    problem: str | None
    text: str


@dataclass(frozen=True)
class RaisedAlert(Alert):
    id: int
    at: datetime


@dataclass(frozen=True)
class Undelivered:
    channel: str
    alerts: int
    error: str | None


@dataclass(frozen=True)
class _State:
    region: str
    site: str
    state: str


def beat(db: Database, now: datetime, forget_before: datetime) -> None:
    db.run("alerts.beat", now=now, forget_before=forget_before)


def told(db: Database, channel: str) -> Told:
    return {(row.region, row.site): row.state for row in db.rows(_State, "alerts.told", channel=channel)}


def tell(tx: Database, channel: str, states: Told) -> None:
    tx.run("alerts.tell", channel=channel, rows=as_json([_State(*key, state) for key, state in states.items()]))


def add(tx: Database, channel: str, alert: Alert, now: datetime) -> None:
    tx.run("alerts.add", channel=channel, now=now, **vars(alert))


def unsent(db: Database, channel: str, since: datetime) -> list[RaisedAlert]:
    """Oldest first."""
    return db.rows(RaisedAlert, "alerts.unsent", channel=channel, since=since)


def mark(db: Database, alert_id: int, sent_at: datetime | None, error: str | None = None) -> None:
    db.run("alerts.mark", id=alert_id, sent_at=sent_at, error=error)


def undelivered(db: Database, since: datetime) -> list[Undelivered]:
    return db.rows(Undelivered, "alerts.undelivered", since=since)


def latest(db: Database, limit: int) -> list[RaisedAlert]:
    return db.rows(RaisedAlert, "alerts.latest", limit=limit)


def regions_since(db: Database, channel: str, since: datetime) -> set[str]:
    """Those that have had an alert."""
    return set(db.values("alerts.regions_since", channel=channel, since=since))
