"""An ad's row, its text, and the queues that it passes through."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, Literal

from crawler.storage.db import Database, as_ids

Queue = Literal["classify", "write_urls", "index", "anchors", "resend"]

CHUNK = 1000
"""How many ads one transaction handles."""
_EVENTS_KEPT = 30


class State(StrEnum):
    """lifecycle/transitions.py says how an ad gets from one to another."""

    NEW = "new"
    LIVE = "live"
    CLOSED = "closed"
    PURGED = "purged"
    """Closed for longer than `retention`. Only its row is left, so that a list that shows it causes no download."""
    MERGED = "merged"
    """It was the same page as an older ad, which has its keys now."""
    FILTERED = "filtered"
    SET_ASIDE = "set_aside"


class Event(StrEnum):
    """What happened to an ad, as `why` prints it."""

    CLOSED = "closed"
    FILTERED = "filtered"
    SET_ASIDE = "set aside"
    EDITED = "edited"
    REOPENED = "reopened"
    RECOVERED = "recovered"
    MOVED = "moved"
    UNLISTED = "unlisted"
    DOWNLOAD_FAILED = "download failed"
    RECHECK_FAILED = "recheck failed"
    REJECTED = "rejected"
    COPY = "copy"
    NO_LONGER_A_COPY = "no longer a copy"
    BLOCKED = "blocked"
    UNBLOCKED = "unblocked"
    REPLAYED = "replayed"
    REPLAY_FAILED = "replay failed"


@dataclass(slots=True)
class Ad:
    """The columns of the table `ads`, which explains them. An edit is stored only if `Changes` loaded the ad."""

    id: int
    site_id: int
    state: State
    url: str
    link: str
    first_seen: datetime
    backlog: bool
    cause: str | None = None
    """A value of lifecycle.transitions.Cause."""
    reason: str | None = None
    """The cause in words. It is only shown."""
    fetch_url: str | None = None
    board_id: str | None = None
    backfill_id: int | None = None
    listed: dict[str, str] = field(default_factory=dict)
    listed_hash: int | None = None
    listed_at: datetime | None = None
    hurried_at: datetime | None = None
    absent: bool = False
    missed_at: datetime | None = None
    held_until: datetime | None = None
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

    @property
    def is_live(self) -> bool:
        return self.state is State.LIVE

    @property
    def is_open(self) -> bool:
        """Live, or on its way there."""
        return self.state in (State.NEW, State.LIVE)

    @property
    def is_closed(self) -> bool:
        return self.state in (State.CLOSED, State.PURGED, State.MERGED)


def with_description(fields: Mapping[str, str], description: str | None) -> dict[str, str]:
    return {**fields, "description": description} if description else dict(fields)


@dataclass(frozen=True)
class Content:
    """An ad's text. The description has a column of its own, which is compressed."""

    ad_id: int
    fields: Mapping[str, str]
    description: str | None
    read_at: datetime
    """The moment that a relative `posted` counts from."""
    classified: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, ad_id: int, raw: Mapping[str, str], read_at: datetime) -> "Content":
        short = {name: value for name, value in raw.items() if name != "description"}
        return cls(ad_id, short, raw.get("description"), read_at)

    @property
    def raw(self) -> dict[str, str]:
        return with_description(self.fields, self.description)


@dataclass(frozen=True)
class Classified:
    ad_id: int
    classified: Mapping[str, Any]


@dataclass(frozen=True)
class Happening:
    ad_id: int
    what: Event
    detail: str | None


@dataclass(frozen=True)
class Arrival:
    ad_id: int
    site_id: int
    unseen_at: datetime


def load(db: Database, ids: Iterable[int]) -> list[Ad]:
    return db.rows(Ad, "ads.load", ids=as_ids(ids))


def get(db: Database, ad_id: int | None) -> Ad | None:
    return None if ad_id is None else db.row(Ad, "ads.load", ids=as_ids([ad_id]))


def save(tx: Database, new: Sequence[Ad], changed: Sequence[Ad]) -> None:
    tx.write("ads.insert", new)
    tx.write("ads.update", changed)


def reserve_ids(tx: Database, count: int) -> list[int]:
    return tx.values("ads.reserve_ids", count=count)


def by_keys(db: Database, keys: Iterable[int]) -> dict[int, int]:
    """The id of the ad that each known key leads to."""
    return db.pairs("ads.by_keys", keys=as_ids(keys))


def save_keys(tx: Database, ad_ids: Mapping[int, int]) -> None:
    tx.write("ads.save_keys", ({"key": key, "ad_id": ad_id} for key, ad_id in ad_ids.items()))


def contents(db: Database, ids: Iterable[int]) -> dict[int, Content]:
    return {content.ad_id: content for content in db.rows(Content, "ads.contents", ids=as_ids(ids))}


def save_contents(tx: Database, rows: Collection[Content]) -> None:
    """Leaves `classified` as it is."""
    if rows:
        old = tx.pairs("ads.take_classified", ids=as_ids(row.ad_id for row in rows))
        cells = (
            (row.ad_id, row.fields, row.description, row.read_at.isoformat(), old.get(row.ad_id, {})) for row in rows
        )
        tx.copy_rows("ads.copy_contents", cells)


def save_classified(tx: Database, rows: Sequence[Classified]) -> None:
    tx.write("ads.save_classified", rows)


def add_events(tx: Database, rows: Sequence[Happening], now: datetime) -> None:
    tx.write("ads.add_events", rows, now=now, kept=_EVENTS_KEPT)


def add_arrivals(tx: Database, rows: Sequence[Arrival]) -> None:
    tx.write("ads.add_arrivals", rows)


def settle(tx: Database, region: str, ids: Iterable[int], now: datetime) -> None:
    """Nothing waits for these ads any more."""
    tx.run("ads.settle", region=region, ids=as_ids(ids), now=now)


def enqueue(tx: Database, region: str, queue: Queue, ids: list[int] | set[int]) -> None:
    if ids:
        tx.run("ads.enqueue", region=region, queue=queue, ids=as_ids(ids))


def queue_if_grouped(tx: Database, ids: Sequence[int]) -> None:
    """For the index, if they have copies or are copies."""
    tx.run("ads.queue_if_grouped", ids=as_ids(ids))


def drain(db: Database, region: str, queue: Queue, handle: Callable[[list[int]], None]) -> None:
    """Hands a queue's ads over in chunks, each inside the transaction that takes it off the queue.

    An ad that is queued again meanwhile waits for the next cycle, so that a failing one cannot keep the step going.
    """
    after = 0
    while db.value("ads.is_queued", region=region, queue=queue, after=after):
        with db.writing(region):
            ids = sorted(db.values("ads.take", region=region, queue=queue, after=after, limit=CHUNK))
            after = max(ids, default=after)
            handle(ids)


def hand_over(tx: Database, dropped: int, kept: int) -> None:
    """Gives one ad's keys and listings to another."""
    tx.write("ads.hand_over", [{"kept": kept, "dropped": dropped}])


def of_site(db: Database, site_id: int, after: int, limit: int, states: Sequence[State] = ()) -> list[int]:
    return db.values("ads.of_site", site_id=site_id, after=after, limit=limit, states=list(states) or None)


def chunks(ids: Sequence[int]) -> Iterator[list[int]]:
    return (list(ids[start : start + CHUNK]) for start in range(0, len(ids), CHUNK))


def chunks_of_site(db: Database, site_id: int, states: Sequence[State] = ()) -> Iterator[list[int]]:
    """Oldest first."""
    after = 0
    while ids := of_site(db, site_id, after, CHUNK, states):
        after = ids[-1]
        yield ids


def expired(db: Database, region: str, site_ids: Iterable[int], now: datetime) -> list[int]:
    return db.values("ads.expired", region=region, site_ids=as_ids(site_ids), now=now, limit=CHUNK)


def closed_before(db: Database, site_ids: Iterable[int], before: datetime) -> dict[int, bool]:
    """A chunk of those that have left the index, and for each whether its lists have dropped it."""
    return db.pairs("ads.past_retention", site_ids=as_ids(site_ids), before=before, limit=CHUNK)


def drop_pages(tx: Database, region: str, ids: Iterable[int]) -> None:
    """Their captures and their text."""
    tx.run("ads.drop_pages", region=region, ids=as_ids(ids))


def delete_entries(tx: Database, ids: Iterable[int]) -> None:
    tx.run("ads.delete_entries", ids=as_ids(ids))


def delete(tx: Database, region: str, ids: Iterable[int]) -> None:
    tx.run("ads.delete", region=region, ids=as_ids(ids))


def any_unchallenged(db: Database, site_id: int) -> bool:
    """Whether the site has a live ad that no recheck has called gone."""
    return bool(db.value("ads.any_unchallenged", site_id=site_id))
