"""Changes to ads and crawldb entries, made in Python and written in bulk.

A changes lives inside one `Database.writing` transaction, so the rows that it loaded cannot change under it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from datetime import datetime
from operator import attrgetter
from typing import Any, Generic, TypeVar

from crawler.config.urls import host_of
from crawler.storage import segments
from crawler.storage.ads import Ad, Priority, Queue, State, enqueue
from crawler.storage.crawldb import CrawlEntry
from crawler.storage.db import Database, as_ids
from crawler.storage.hosts import use_hosts
from crawler.storage.keys import fields_hash

R = TypeVar("R", Ad, CrawlEntry)

_IDS_AT_A_TIME = 100


class Rows(Generic[R]):
    """The loaded rows of one table. Those that differ at the end are written back."""

    def __init__(self, tx: Database, topic: str, kind: type[R]) -> None:
        self._tx = tx
        self._topic = topic
        self._kind: type[R] = kind
        self._values = attrgetter(*(column.name for column in fields(kind)))
        self._rows: dict[int, R] = {}
        self._as_loaded: dict[int, tuple[Any, ...]] = {}

    def load(self, ids: Iterable[int | None]) -> list[R]:
        """Those that exist."""
        wanted = [row_id for row_id in ids if row_id is not None]
        if missing := {row_id for row_id in wanted if row_id not in self._rows}:
            for row in self._tx.rows(f"{self._topic}.load", ids=as_ids(missing)):
                self._rows[row.id], self._as_loaded[row.id] = self._kind(*row), row
        return [self._rows[row_id] for row_id in wanted if row_id in self._rows]

    def get(self, row_id: int | None) -> R | None:
        """Only looks among the loaded ones."""
        return None if row_id is None else self._rows.get(row_id)

    def add(self, row: R) -> R:
        self._rows[row.id] = row
        return row

    def save(self) -> list[R]:
        """Returns the rows that were written."""
        new = [row for row_id, row in self._rows.items() if row_id not in self._as_loaded]
        changed = [self._rows[key] for key, old in self._as_loaded.items() if self._values(self._rows[key]) != old]
        self._tx.write(f"{self._topic}.insert", new)
        self._tx.write(f"{self._topic}.update", changed)
        return new + changed


class Changes:
    def __init__(self, tx: Database, region: str, now: datetime) -> None:
        self.tx = tx
        self.region = region
        self.now = now
        self.ads = Rows(tx, "ads", Ad)
        self.entries = Rows(tx, "crawldb", CrawlEntry)
        self._free_ids: list[int] = []
        self._keys: dict[int, int | None] = {}
        self._new_keys: dict[int, int] = {}
        self._contents: dict[int, dict[str, object]] = {}
        self._queues: defaultdict[Queue, set[int]] = defaultdict(set)
        self._downloads: dict[int, tuple[Ad, Priority]] = {}
        self._hurried: set[int] = set()
        self._ended: set[int] = set()
        self._events: list[dict[str, object]] = []
        self._pointers: dict[tuple[segments.Role, int], tuple[segments.Pointer, ...]] = {}
        self._later: defaultdict[str, list[object]] = defaultdict(list)
        self._afterwards: list[Callable[[], None]] = []

    def __enter__(self) -> "Changes":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            self._save()

    def load_keys(self, keys: Iterable[int]) -> None:
        """Loads the ads that these keys lead to, for `by_key`."""
        if missing := {key for key in keys if key not in self._keys}:
            found = dict(self.tx.rows("ads.by_keys", keys=as_ids(missing)))
            self._keys |= dict.fromkeys(missing) | found
            self.ads.load(found.values())

    def by_key(self, key: int) -> Ad | None:
        if key not in self._keys:
            self.load_keys([key])
        return self.ads.get(self._keys[key])

    def add_key(self, key: int, ad: Ad) -> None:
        self._keys[key] = self._new_keys[key] = ad.id

    def create(self, site_id: int, key: int, url: str, link: str, at: datetime, *, backlog: bool) -> Ad:
        if not self._free_ids:
            self._free_ids = sorted(self.tx.values("ads.reserve_ids", count=_IDS_AT_A_TIME), reverse=True)
        ad = self.ads.add(Ad(self._free_ids.pop(), site_id, "new", url, link, at, backlog))
        self.add_key(key, ad)
        return ad

    def store_fields(self, ad: Ad, raw: Mapping[str, str], at: datetime, read_at: datetime | None = None) -> None:
        """Makes these the ad's fields, and sends it to be classified."""
        if ad.state != "live":
            ad.state, ad.reason, ad.closed_at = "new", None, None
            self._ended.discard(ad.id)
        ad.content_hash, ad.fetched_at, ad.failures = fields_hash(raw), at, 0
        short = {name: value for name, value in raw.items() if name != "description"}
        self._contents[ad.id] = {
            "ad_id": ad.id,
            "fields": short,
            "description": raw.get("description"),
            "read_at": read_at or at,
        }
        self.enqueue("classify", ad)

    def end(self, ad: Ad, state: State, reason: str) -> bool:
        """Takes the ad out of the flow, and out of the index. Returns whether its state changed."""
        changed, was_indexed = ad.state != state, ad.state == "live" or ad.sent_revision is not None
        if changed:
            self.note(ad, state.replace("_", " "), reason)
            ad.closed_at = self.now if state == "closed" else None
        ad.state, ad.reason, ad.valid_through = state, reason, None
        self._ended.add(ad.id)
        self._downloads.pop(ad.id, None)
        self._queues["classify"].discard(ad.id)
        if was_indexed:
            self.enqueue("index", ad)
        return changed

    def enqueue(self, queue: Queue, ad: Ad) -> None:
        self._queues[queue].add(ad.id)

    def download(self, ad: Ad, priority: Priority) -> None:
        ad.state, ad.reason, ad.closed_at = "new", None, None
        self._ended.discard(ad.id)
        self._downloads[ad.id] = (ad, priority)

    def hurry(self, entry_id: int) -> None:
        """Makes an entry due at once, for a request without conditions."""
        self._hurried.add(entry_id)

    def note(self, ad: Ad, what: str, detail: str | None = None) -> None:
        """Adds to the story that `why` tells."""
        self._events.append({"ad_id": ad.id, "what": what, "detail": detail})

    def point(self, role: segments.Role, owner: int, pointers: tuple[segments.Pointer, ...]) -> None:
        self._pointers[role, owner] = pointers

    def later(self, query: str, **row: object) -> None:
        """Adds a row for a query that reads %(rows)s. It runs after the ads are written, and gets region and now."""
        self._later[query].append(row)

    def afterwards(self, action: Callable[[], None]) -> None:
        """Runs in the same transaction, once everything is written."""
        self._afterwards.append(action)

    def _save(self) -> None:
        tx = self.tx
        ads = self.ads.save()
        self.entries.save()
        tx.write("ads.save_keys", ({"key": key, "ad_id": ad_id} for key, ad_id in self._new_keys.items()))
        tx.write("ads.save_contents", self._contents.values())
        tx.write("ads.add_events", self._events, now=self.now)
        segments.point(tx, self._pointers)
        for query, rows in self._later.items():
            tx.write(query, rows, region=self.region, now=self.now)
        if self._ended:
            tx.run("ads.settle", region=self.region, ids=as_ids(self._ended), now=self.now)
        for queue, ids in self._queues.items():
            enqueue(tx, self.region, queue, ids)
        self._save_downloads()
        if self._hurried:
            tx.run("crawldb.hurry", ids=as_ids(self._hurried))
        if dead := [ad.entry_id for ad in ads if ad.state == "closed" and ad.absent and ad.entry_id is not None]:
            tx.run("crawldb.retire", ids=as_ids(dead))
        for action in self._afterwards:
            action()

    def _save_downloads(self) -> None:
        wanted = [(ad, priority, host_of(ad.request_url)) for ad, priority in self._downloads.values()]
        hosts = use_hosts(self.tx, ((ad.site_id, host) for ad, _, host in wanted))
        self.tx.write(
            "downloads.add",
            (
                {"ad_id": ad.id, "site_id": ad.site_id, "host_id": hosts[host], "priority": priority}
                for ad, priority, host in wanted
            ),
        )
