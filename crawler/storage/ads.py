"""An ad's row, and the queues that it passes through."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum
from typing import Literal

from crawler.storage.db import Database, as_ids

State = Literal["new", "live", "closed", "filtered", "set_aside"]
Queue = Literal["classify", "write_urls", "index", "anchors"]

CHUNK = 1000
"""How many ads one transaction handles."""
MAX_FAILURES = 3


class Priority(IntEnum):
    NEW = 0
    FIRST_SCAN = 1
    BACKLOG = 2
    BACKFILL = 3


@dataclass(slots=True)
class Ad:
    """The columns of the table `ads`, which explains them. Change one only through a Changes."""

    id: int
    site_id: int
    state: State
    url: str
    link: str
    first_seen: datetime
    backlog: bool
    reason: str | None = None
    fetch_url: str | None = None
    board_id: str | None = None
    backfill_id: int | None = None
    listed: dict[str, str] = field(default_factory=dict)
    listed_hash: int | None = None
    listed_at: datetime | None = None
    hurried_at: datetime | None = None
    absent: bool = False
    entry_id: int | None = None
    fetched_at: datetime | None = None
    http_status: int | None = None
    content_hash: int | None = None
    classified_at: datetime | None = None
    valid_through: datetime | None = None
    closed_at: datetime | None = None
    failures: int = 0
    copy_of: int | None = None
    revision: int = 0
    sent_revision: int | None = None
    merged_at: datetime | None = None

    @property
    def request_url(self) -> str:
        return self.fetch_url or self.link


def drain(db: Database, region: str, queue: Queue) -> Iterator[list[int]]:
    """Takes a queue's ads in chunks. Each chunk is yielded inside the transaction that removes it.

    An ad that is queued again meanwhile waits for the next cycle, so that a failing one cannot keep the step going.
    """
    after = 0
    while db.value("ads.is_queued", region=region, queue=queue, after=after):
        with db.writing(region):
            ids = sorted(db.values("ads.take", region=region, queue=queue, after=after, limit=CHUNK))
            if not ids:
                return
            after = ids[-1]
            yield ids


def enqueue(tx: Database, region: str, queue: Queue, ids: list[int] | set[int]) -> None:
    if ids:
        tx.run("ads.enqueue", region=region, queue=queue, ids=as_ids(ids))
