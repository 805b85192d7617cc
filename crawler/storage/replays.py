"""What replays have reached, so that a finding goes once its ads are mended."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from crawler.storage.backfills import Backfill
from crawler.storage.db import Database, as_ids, as_json
from crawler.storage.sites import Unmatched


@dataclass(frozen=True)
class Reached:
    site_id: int
    marks: str
    ad_id: int


@dataclass(frozen=True)
class StoredFill:
    ads: int
    without: int
    replayed_with: str | None
    newest_still_lack: bool
    """The latest replay reached the newest of these ads, and did not fill them."""


def note(tx: Database, rows: Iterable[Reached]) -> None:
    tx.write("replays.note", rows)


def replayed_with(db: Database, site_id: int) -> str | None:
    marks: str | None = db.value("replays.replayed_with", site_id=site_id)
    return marks


def stored_fill(db: Database, site_id: int, field: str, read_by: float, limit: int) -> StoredFill:
    """Of the live ads that were last read before that Unix time."""
    return db.one(StoredFill, "replays.stored_fill", site_id=site_id, field=field, read_by=read_by, limit=limit)


def unmatched(db: Database, site_ids: Iterable[int]) -> list[Unmatched]:
    return db.rows(Unmatched, "replays.unmatched", site_ids=as_ids(site_ids))


def drop_unmatched(tx: Database, rows: Sequence[Unmatched]) -> None:
    tx.write("replays.drop_unmatched", rows)


def outside(db: Database, rows: Sequence[Unmatched], replay: Backfill) -> list[Unmatched]:
    return db.rows(Unmatched, "replays.outside", rows=as_json(rows), starts=replay.starts, ends=replay.ends)
