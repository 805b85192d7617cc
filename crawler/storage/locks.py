"""The advisory locks by which processes take turns. The death of a holder frees its locks.

Running processes share these names, so a name never changes.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from crawler.storage.db import Busy, Database, DatabaseUnavailable

log = logging.getLogger(__name__)

MIGRATIONS = "migrations"
ALIASES = "the Solr aliases"
ALERTS = "alerts"


@dataclass(frozen=True)
class Worker:
    """This process's share of a network step."""

    index: int = 0
    count: int = 1


def step_lock(region: str, step: str, worker: Worker | None = None) -> str:
    share = f" {worker.index + 1}/{worker.count}" if worker and worker.count > 1 else ""
    return f"step {step}{share} of region {region}"


def index_lock(region: str) -> str:
    return f"the index of region {region}"


def reindex_lock(region: str) -> str:
    return f"the reindex of region {region}"


def backfills_lock(region: str) -> str:
    return f"the backfills of region {region}"


def backfill_lock(backfill_id: int) -> str:
    """Whoever holds it moves the backfill's cursor."""
    return f"backfill {backfill_id}"


def channel_lock(channel: str) -> str:
    return f"alerts to the {channel}"


@contextmanager
def holding(db: Database, name: str, *, wait: bool = True) -> Iterator[None]:
    """Without `wait`, raises Busy if another process has the lock."""
    if not db.value("session.try_lock", name=name):
        if not wait:
            raise Busy(f"{name} is held by {_holder(db, name)}.")
        log.info("Waiting for %s, held by %s.", name, _holder(db, name))
        db.run("session.lock", name=name)
    try:
        yield
    finally:
        if not db.is_closed:
            db.run("session.unlock", name=name)


@contextmanager
def sharing(db: Database, name: str) -> Iterator[None]:
    """Many may share a lock, but not while one holds it."""
    if not db.value("session.try_share_lock", name=name):
        log.info("Waiting for %s, held by %s.", name, _holder(db, name))
        db.run("session.share_lock", name=name)
    try:
        yield
    finally:
        with suppress(DatabaseUnavailable):
            db.run("session.unshare_lock", name=name)


def _holder(db: Database, name: str) -> str:
    return db.value("session.lock_holder", name=name) or "another process"
