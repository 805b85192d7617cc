"""The ids of ads whose documents must change, on their way from index through dedup to merge_index."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Literal

from crawler.storage.ads import Queue
from crawler.storage.db import Database, as_ids, as_json

Stage = Literal["built", "finished"]


def take(tx: Database, region: str, queue: Queue, limit: int) -> dict[int, int]:
    """Takes ads off a queue, new ones first, and gives each a new revision. Returns the site of each."""
    return tx.pairs("batches.take", region=region, queue=queue, limit=limit)


def add(tx: Database, region: str, stage: Stage, ids: Iterable[int], now: datetime) -> int:
    return int(tx.value("batches.add", region=region, state=stage, ids=as_ids(ids), now=now))


def at_stage(db: Database, region: str, stage: Stage, limit: int | None = None) -> list[int]:
    return db.values("batches.in_state", region=region, state=stage, limit=limit)


def ad_ids(db: Database, batch_id: int) -> set[int]:
    return set(db.value("batches.ad_ids", id=batch_id) or ())


def extend(tx: Database, batch_id: int, ids: Iterable[int]) -> None:
    tx.run("batches.extend", id=batch_id, ids=as_ids(ids))


def finish(db: Database, batch_id: int) -> None:
    db.run("batches.finish", id=batch_id)


def unready(db: Database, region: str, ids: Iterable[int]) -> set[int]:
    """Those that changed again since their batch."""
    return set(db.values("batches.unready", region=region, ids=as_ids(ids)))


def delete(tx: Database, batch_ids: Iterable[int]) -> None:
    tx.run("batches.delete", ids=as_ids(batch_ids))


def record_sent(tx: Database, revisions: Mapping[int, int | None], now: datetime) -> list[int]:
    """None is a delete. Returns the live ads that Solr took, and that have a failure on record."""
    rows = [{"id": ad_id, "revision": revision} for ad_id, revision in revisions.items()]
    return tx.values("batches.record_sent", rows=as_json(rows), now=now) if rows else []


def record_arrivals(tx: Database, ids: Iterable[int], site_ids: Iterable[int], now: datetime) -> None:
    tx.run("batches.record_arrivals", ids=as_ids(ids), site_ids=as_ids(site_ids), now=now)
