"""What `doctor` compares."""

from dataclasses import dataclass
from datetime import datetime

from crawler.storage.db import Database
from crawler.storage.documents import Tally
from crawler.storage.segments import Stored


@dataclass(frozen=True)
class Server:
    version: str
    bytes: int
    connections: int
    max_connections: int


@dataclass(frozen=True)
class SegmentUse(Stored):
    state: str
    needed: bool


def server(db: Database) -> Server:
    return db.one(Server, "doctor.server")


def segments(db: Database, region: str) -> list[SegmentUse]:
    """Newest first."""
    return db.rows(SegmentUse, "doctor.segments", region=region)


def count_documents(db: Database, region: str) -> Tally:
    """From the ads themselves."""
    return db.one(Tally, "doctor.ads", region=region)


def oldest_batch(db: Database, region: str) -> datetime | None:
    at: datetime | None = db.value("doctor.oldest_batch", region=region)
    return at
