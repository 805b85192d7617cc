"""Rechecks that said "gone", until the guard has decided; and what each site's latest rechecks said."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime

from crawler.storage.db import Database, as_ids
from crawler.storage.locks import Worker


@dataclass(frozen=True)
class Removal:
    ad_id: int
    reason: str
    held: bool


def mark_answered(tx: Database, site_ids: Iterable[int], now: datetime) -> None:
    tx.run("removals.answered", site_ids=as_ids(site_ids), now=now)


def answered_since(db: Database, site_id: int, since: datetime) -> bool:
    return bool(db.value("removals.answered_since", site_id=site_id, since=since))


def still_listed(db: Database, site_id: int, ids: Iterable[int], swept_since: datetime) -> set[int]:
    """All of them, if the site has had no complete sweep since then."""
    return set(db.values("removals.counted", site_id=site_id, ids=as_ids(ids), since=swept_since))


def window(db: Database, site_id: int) -> list[bool]:
    """Oldest first; True for "gone"."""
    return list(db.value("removals.window", site_id=site_id))


def save_window(tx: Database, site_id: int, said: list[bool]) -> None:
    tx.run("removals.save_window", site_id=site_id, window=said)


def add(tx: Database, site_id: int, reasons: Mapping[int, str], now: datetime) -> None:
    rows = ({"ad_id": ad_id, "reason": reason} for ad_id, reason in reasons.items())
    tx.write("removals.add", rows, site_id=site_id, now=now)


def drop(tx: Database, ids: Iterable[int]) -> bool:
    """Returns whether any was held."""
    return any(tx.values("removals.drop", ids=as_ids(ids)))


def count(db: Database, site_id: int, up_to: int) -> int:
    return int(db.value("removals.count", site_id=site_id, limit=up_to))


def count_held(db: Database, site_id: int) -> int:
    return int(db.value("removals.held", site_id=site_id))


def hold(tx: Database, site_id: int, ask_again_by: datetime) -> None:
    tx.run("removals.hold", site_id=site_id, due=ask_again_by)


def pending(db: Database, site_ids: Iterable[int], worker: Worker) -> dict[int, int]:
    """Their number, for each site that this worker decides on."""
    return db.pairs("removals.pending", site_ids=as_ids(site_ids), workers=worker.count, worker=worker.index)


def of_site(db: Database, site_id: int, after: int, limit: int) -> list[Removal]:
    return db.rows(Removal, "removals.of_site", site_id=site_id, after=after, limit=limit)
