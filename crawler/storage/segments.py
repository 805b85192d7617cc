"""Segments: immutable WARC files, each with a row, and the pointers into them."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from io import BytesIO
from typing import Literal

from crawler.storage import warc
from crawler.storage.blobs import Blobs
from crawler.storage.db import Database, as_ids

Role = Literal["good", "failed", "list", "entry", "scan", "trouble", "walk"]
"""The table `captures` explains them. `walk` holds a source's checkpoint."""

MAX_BYTES = 64 * 2**20


class Segment:
    """A segment that is being filled. Its `id` is set once it is stored."""

    def __init__(self) -> None:
        self.id: int | None = None
        self.size = 0
        self._records = 0
        self._data = BytesIO()  # joining a list would hold it all twice

    def add(self, member: bytes) -> "Pointer":
        self._data.write(member)
        self._records += 1
        self.size += len(member)
        return Pointer(self, self.size - len(member), len(member))

    def store(self, db: Database, blobs: Blobs, region: str, step: str, now: datetime) -> None:
        """Makes the file durable. Its row comes first, so that a crash leaves no file that nobody knows of."""
        if not self._records:
            return
        data, records = self._data.getvalue(), self._records
        self._data, self._records = BytesIO(), 0
        name = f"{region}/{now:%Y%m%d%H%M%S}-{secrets.token_hex(4)}.warc.gz"
        checksum = sha256(data).hexdigest()
        self.id = db.value(
            "segments.open",
            region=region,
            name=name,
            step=step,
            bytes=len(data),
            records=records,
            sha=checksum,
            now=now,
        )
        blobs.put(name, data)

    def seal(self, tx: Database, now: datetime) -> None:
        """Call in the transaction that first points into it."""
        if self.id is not None:
            tx.run("segments.seal", id=self.id, now=now)


@dataclass(frozen=True, slots=True)
class Pointer:
    segment: Segment
    start: int
    length: int


def point(tx: Database, pointers: dict[tuple[Role, int], tuple[Pointer, ...]]) -> None:
    """Replaces what each (role, owner) points to. An empty tuple lets its captures go."""
    tx.write(
        "segments.unpoint",
        ({"role": role, "owner": owner, "kept": len(found)} for (role, owner), found in pointers.items()),
    )
    tx.write(
        "segments.point",
        (
            {"role": role, "owner": owner, "seq": seq, "segment_id": p.segment.id, "start": p.start, "length": p.length}
            for (role, owner), found in pointers.items()
            for seq, p in enumerate(found)
        ),
    )


@dataclass(frozen=True)
class Place:
    """Where a stored capture is."""

    name: str
    start: int
    length: int

    def read(self, blobs: Blobs) -> warc.Capture:
        return warc.decode(blobs.get(self.name, self.start, self.length))


@dataclass(frozen=True)
class _OwnedPlace(Place):
    owner: int


def places(db: Database, role: Role, owners: Iterable[int]) -> dict[int, tuple[Place, ...]]:
    found = defaultdict(list)
    for row in db.rows(_OwnedPlace, "segments.places", role=role, owners=as_ids(owners)):
        found[row.owner].append(Place(row.name, row.start, row.length))
    return {owner: tuple(listed) for owner, listed in found.items()}


@dataclass(frozen=True)
class Stored:
    """A segment's row."""

    id: int
    name: str
    bytes: int
    sha256: str


@dataclass(frozen=True)
class Measured(Stored):
    needed: int
    """The bytes that rows point to."""


@dataclass(frozen=True)
class Span:
    start: int
    length: int


@dataclass(frozen=True)
class Move:
    old_id: int
    old_start: int
    new_start: int


def smaller_than(db: Database, region: str, size: int) -> list[Stored]:
    return db.rows(Stored, "segments.small", region=region, below=size)


def unchecked_since(db: Database, region: str, moment: datetime, limit: int) -> list[Measured]:
    return db.rows(Measured, "segments.unchecked", region=region, before=moment, limit=limit)


def with_waste(db: Database, region: str, below: int) -> list[Stored]:
    return db.rows(Stored, "segments.with_waste", region=region, below=below)


def needed(db: Database, segment_id: int) -> list[Span]:
    return db.rows(Span, "segments.needed", id=segment_id)


def mark_checked(db: Database, ids: Iterable[int], now: datetime) -> None:
    db.run("segments.mark_checked", ids=as_ids(ids), now=now)


def mark_damaged(db: Database, segment_id: int, problem: str) -> None:
    db.run("segments.mark_damaged", id=segment_id, problem=problem)


def repoint(tx: Database, merged: Segment, moves: Sequence[Move]) -> None:
    tx.write("segments.repoint", moves, id=merged.id, old_ids=as_ids({move.old_id for move in moves}))


def retire_unneeded(tx: Database, ids: Iterable[int], now: datetime) -> int:
    return tx.run("segments.retire_unneeded", ids=as_ids(ids), now=now)


def retire_region(db: Database, region: str, now: datetime) -> None:
    db.run("segments.retire_region", region=region, now=now)


def deletable(db: Database, region: str, before: datetime) -> dict[int, str]:
    """The names, by id, of up to a thousand files that were replaced, or that a crash left unsealed."""
    return db.pairs("segments.deletable", region=region, before=before)


def delete(db: Database, segment_id: int) -> None:
    db.run("segments.delete", id=segment_id)
