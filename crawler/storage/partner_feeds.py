"""Which row of a partner's feed each ad was read from, so that an unchanged row is never read again."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from crawler.storage.db import Database, as_ids


@dataclass(frozen=True)
class Holder:
    """The ad that has a key."""

    key: int
    row_hash: int | None
    """Of its row in this list."""
    listed_hash: int | None
    is_listed: bool


@dataclass(frozen=True)
class RowRead:
    ad_id: int
    list_id: int
    first_seen: datetime
    sweep_no: int
    row_hash: int | None


def unchanged(db: Database, list_id: int, hashes: Iterable[int], *, closed_too: bool) -> dict[int, int]:
    """By the hash of its row, each ad for which seeing that row again changes nothing."""
    return db.pairs("partner_feeds.unchanged", list_id=list_id, hashes=as_ids(hashes), closed_too=closed_too)


def holders(db: Database, list_id: int, keys: Iterable[int]) -> dict[int, Holder]:
    return {row.key: row for row in db.rows(Holder, "partner_feeds.holders", list_id=list_id, keys=as_ids(keys))}


def save_rows(tx: Database, rows: Sequence[RowRead]) -> None:
    tx.write("partner_feeds.save_rows", {(row.ad_id, row.list_id): row for row in rows}.values())


def show_again(list_id: int, sweep_no: int, ad_ids: Iterable[int], tx: Database) -> None:
    tx.run("partner_feeds.show_again", list_id=list_id, sweep_no=sweep_no, ids=as_ids(ad_ids))


def repeat_sweep(list_id: int, sweep_no: int, earlier: int, tx: Database) -> None:
    """The list shows what it did in the earlier sweep."""
    tx.run("partner_feeds.repeat_sweep", list_id=list_id, sweep_no=sweep_no, earlier=earlier)
