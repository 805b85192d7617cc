"""The change feed: each change to what Solr holds, with its document."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

import orjson

from crawler.storage.db import Database, as_ids
from crawler.storage.keys import digest

_EXPIRED_AT_A_TIME = 2000


@dataclass(frozen=True)
class Version:
    """A document as its readers see it."""

    ad_id: int
    digest: int
    doc: Mapping[str, Any]

    @classmethod
    def of(cls, doc: Mapping[str, Any]) -> "Version":
        return cls(int(doc["id"]), digest(orjson.dumps(doc, option=orjson.OPT_SORT_KEYS)), doc)


@dataclass(frozen=True)
class Change:
    seq: int
    op: Literal["new", "updated", "closed"]
    ad_id: int
    region: str
    at: datetime
    cause: str | None
    replaced_by: int | None
    digest: int | None
    doc: dict[str, Any] | None
    """None if it is closed or erased, or was published before the feed began."""


@dataclass(frozen=True)
class Standing:
    is_expired: bool
    is_known: bool


@dataclass(frozen=True)
class CycleChanges:
    new: int
    updated: int
    closed: int
    cursor: str | None
    """Of the region's newest change."""


def digests(db: Database, ids: Iterable[int]) -> dict[int, int | None]:
    """Of those that the feed has as searchable. None for an ad that was published before the feed began."""
    return db.pairs("feed.digests", ids=as_ids(ids))


def stage(db: Database, region: str, versions: Sequence[Version]) -> None:
    """No reader sees them until `append`. The caller holds the region's index lock from here to there."""
    with db.writing(region) as tx:
        staged = tx.pairs("feed.staged", ids=as_ids(one.ad_id for one in versions))
        new = (one for one in versions if one.digest not in staged.get(one.ad_id, ()))
        tx.copy_rows("feed.stage", ((one.ad_id, one.digest, one.doc) for one in new))


def complete(tx: Database, versions: Iterable[Version]) -> None:
    """Gives their documents to ads that were published before the feed began. It makes no change."""
    tx.write("feed.complete", versions)


def append(
    tx: Database, region: str, published: Mapping[int, int | None], now: datetime, cause: str | None = None
) -> None:
    """Takes the digest of each ad, or None for a delete, and keeps what is news.

    All regions take turns from here to their commit, so a reader never sees a row before an earlier one.
    """
    if published:
        tx.run("feed.lock")
        rows = ({"id": ad_id, "digest": value} for ad_id, value in published.items())
        tx.write("feed.append", rows, region=region, now=now, cause=cause)
        tx.run("feed.drop_unused", ids=as_ids(published))


def drop_documents(tx: Database, ids: Iterable[int]) -> None:
    """Readers then pass over the lines that had them."""
    tx.run("feed.drop_documents", ids=as_ids(ids))


def has_expired(db: Database, region: str, before: datetime) -> bool:
    oldest = db.value("feed.oldest", region=region)
    return oldest is not None and oldest <= before


def expire(tx: Database, region: str, before: datetime) -> None:
    """A chunk of the oldest. The caller holds the region's index lock, so no document is staged."""
    ids = tx.values("feed.expire", region=region, before=before, limit=_EXPIRED_AT_A_TIME)
    tx.run("feed.drop_unused", ids=as_ids(ids))


def head(db: Database) -> int | None:
    return db.value("feed.head")  # type: ignore[no-any-return]


def standing(db: Database, seq: int, region: str | None) -> Standing:
    return db.one(Standing, "feed.standing", seq=seq, region=region)


def page(db: Database, after: int, region: str | None, limit: int, as_of: int | None = None) -> list[Change]:
    return db.rows(Change, "feed.page", after=after, region=region, limit=limit, as_of=as_of)


def of_cycle(db: Database, region: str, cycle: str) -> CycleChanges:
    """What was published since the cycle of this name began."""
    return db.one(CycleChanges, "feed.of_cycle", region=region, cycle=cycle)
