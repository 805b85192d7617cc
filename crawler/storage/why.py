"""What `why` looks up about a URL or an ad."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from crawler.storage.db import Database, as_ids
from crawler.storage.removals import Removal


@dataclass(frozen=True)
class KnownList:
    site_id: int
    url: str
    tried_at: datetime | None
    scanned_at: datetime | None
    swept_at: datetime | None
    problem: str | None
    reached_end: bool


@dataclass(frozen=True)
class Event:
    at: datetime
    what: str
    detail: str | None = None


@dataclass(frozen=True)
class AdProgress:
    download: int | None
    """Its priority, while it waits for one."""
    searchable_at: datetime | None
    title: str | None
    list_url: str | None
    copies: list[str]
    step: str | None
    """The one that it waits for, after linkpage."""


def entries(db: Database, keys: Iterable[int]) -> set[int]:
    return set(db.values("why.entries", keys=as_ids(keys)))


def known_keys(db: Database, keys: Iterable[int]) -> list[int]:
    return db.values("why.known_keys", keys=as_ids(keys))


def lists(db: Database, region: str) -> list[KnownList]:
    return db.rows(KnownList, "why.lists", region=region)


def linking_pages(db: Database, key: int) -> list[str]:
    return db.values("why.linking_pages", key=key)


def events(db: Database, ad_id: int) -> list[Event]:
    return db.rows(Event, "why.events", id=ad_id)


def progress(db: Database, region: str, ad_id: int) -> AdProgress:
    return db.one(AdProgress, "why.progress", region=region, id=ad_id)


def removal(db: Database, ad_id: int) -> Removal | None:
    return db.row(Removal, "why.removal", id=ad_id)


def site_name(db: Database, site_id: int) -> str:
    return str(db.value("why.site_name", id=site_id))


def paused_until(db: Database, host: str, now: datetime) -> datetime | None:
    until: datetime | None = db.value("why.paused_until", host=host, now=now)
    return until
