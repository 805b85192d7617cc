"""The sketches of live ads, and the bands by which similar ones are found."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from crawler.storage.ads import State
from crawler.storage.db import Database, as_ids
from crawler.storage.sites import Kind


@dataclass(frozen=True)
class Text:
    id: int
    kind: Kind
    fields: Mapping[str, str]
    description: str | None
    classified: Mapping[str, Any]


@dataclass(frozen=True)
class Sketch:
    ad_id: int
    bands: list[int]
    sketch: str
    """In hexadecimal."""


@dataclass(frozen=True)
class Member:
    id: int
    state: State
    copy_of: int | None
    url: str
    first_seen: datetime
    priority: int
    unwatched: bool
    """Its site is missing or disabled."""
    bands: list[int]
    sketch: str | None


def live_texts(db: Database, ids: Iterable[int]) -> list[Text]:
    return db.rows(Text, "dedup.texts", ids=as_ids(ids))


def sketches(db: Database, ids: Iterable[int]) -> dict[int, Sketch]:
    return {row.ad_id: row for row in db.rows(Sketch, "dedup.sketches", ids=as_ids(ids))}


def drop_sketches(tx: Database, ids: Iterable[int]) -> None:
    tx.run("dedup.drop_sketches", ids=as_ids(ids))


def add_sketches(tx: Database, rows: Iterable[Sketch]) -> None:
    tx.write("dedup.add_sketches", rows)


def neighbours(db: Database, bands: Iterable[int], per_band: int) -> set[int]:
    return set(db.values("dedup.neighbours", bands=as_ids(bands), limit=per_band))


def members(db: Database, ids: Iterable[int]) -> dict[int, Member]:
    """These ads, and every ad in a group with one of them."""
    return {row.id: row for row in db.rows(Member, "dedup.members", ids=as_ids(ids))}
