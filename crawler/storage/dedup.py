"""The bands by which similar ads are found, and what is needed to compare them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from crawler.storage.ads import State
from crawler.storage.db import Database, as_ids
from crawler.storage.sites import Kind


@dataclass(frozen=True)
class Text:
    ad_id: int
    fields: Mapping[str, str]
    description: str | None
    classified: Mapping[str, Any]


@dataclass(frozen=True)
class Sketch:
    """A live ad's bands."""

    ad_id: int
    bands: list[int]


@dataclass(frozen=True)
class Member:
    """An ad, and its site's settings."""

    id: int
    site_id: int
    state: State
    cause: str | None
    copy_of: int | None
    url: str
    link: str
    board_id: str | None
    first_seen: datetime
    absent: bool
    content_hash: int | None
    kind: Kind
    priority: int
    enabled: bool
    missing: bool
    bands: list[int] | None
    """None if it has no sketch."""


def texts(db: Database, ids: Collection[int]) -> dict[int, Text]:
    return {row.ad_id: row for row in db.rows(Text, "dedup.texts", ids=as_ids(ids))} if ids else {}


def drop_sketches(tx: Database, ids: Collection[int]) -> None:
    if ids:
        tx.run("dedup.drop_sketches", ids=as_ids(ids))


def add_sketches(tx: Database, rows: Iterable[Sketch]) -> None:
    tx.write("dedup.add_sketches", rows)


def oldest(db: Database, bands: Collection[int], limit: int) -> dict[int, list[int]]:
    """The first ads of each band that has any."""
    return db.pairs("dedup.oldest", bands=as_ids(bands), limit=limit) if bands else {}


def newest(db: Database, bands: Collection[int], limit: int) -> list[int]:
    """The last ads of each band."""
    return db.values("dedup.newest", bands=as_ids(bands), limit=limit) if bands else []


def members(db: Database, ids: Collection[int]) -> dict[int, Member]:
    """These ads, and every ad in a group with one of them."""
    return {row.id: row for row in db.rows(Member, "dedup.members", ids=as_ids(ids))} if ids else {}


def regroup_after(db: Database, region: str) -> int | None:
    """The last ad that was judged again since the rules changed. None once all are."""
    after: int | None = db.value("dedup.regroup_after", region=region)
    return after


def set_regroup_after(tx: Database, region: str, after: int | None) -> None:
    tx.run("dedup.set_regroup_after", region=region, after=after)


def sketched(db: Database, site_ids: Iterable[int], after: int, limit: int) -> list[int]:
    """The next ads of these sites that have a sketch."""
    return db.values("dedup.sketched", site_ids=as_ids(site_ids), after=after, limit=limit)
