"""What the step linkpage has yet to download."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

from crawler.storage.db import Database, as_ids
from crawler.storage.hosts import HostQueue
from crawler.storage.locks import Worker

_AT_A_TIME = 200


class Priority(IntEnum):
    NEW = 0
    FIRST_SCAN = 1
    BACKLOG = 2
    BACKFILL = 3


@dataclass(frozen=True)
class Wanted:
    ad_id: int
    site_id: int
    host_id: int
    priority: Priority


@dataclass(frozen=True)
class Download:
    ad_id: int
    priority: int
    attempts: int
    url: str
    shown_url: str
    listed: Mapping[str, str]


@dataclass(frozen=True)
class Validators:
    ad_id: int
    etag: str | None
    last_modified: str | None


def add(tx: Database, rows: Iterable[Wanted]) -> None:
    tx.write("downloads.add", rows)


def host_queues(db: Database, site_ids: Iterable[int], worker: Worker) -> list[HostQueue]:
    share = {"workers": worker.count, "worker": worker.index}
    return db.rows(HostQueue, "downloads.host_queues", site_ids=as_ids(site_ids), **share)


def waiting(db: Database, queue: HostQueue, highest: Priority, lowest: Priority) -> Iterator[Download]:
    """Most urgent first. They are read a few at a time."""
    where = {"site_id": queue.site_id, "host_id": queue.host_id, "lowest": lowest, "limit": _AT_A_TIME}
    after = {"priority": int(highest), "attempts": 0, "ad_id": 0}
    while rows := db.rows(Download, "downloads.next", **where, **after):
        after = {name: getattr(rows[-1], name) for name in after}
        yield from rows


def count_failure(tx: Database, ids: Sequence[int]) -> None:
    tx.run("downloads.failed", ids=as_ids(ids))


def finish(tx: Database, ids: Sequence[int]) -> None:
    tx.run("downloads.done", ids=as_ids(ids))


def keep_validators(tx: Database, rows: Sequence[Validators]) -> None:
    tx.write("downloads.keep_validators", rows)
