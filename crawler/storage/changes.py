"""A unit of work: changes to ads and crawldb entries, made in Python and written in bulk.

It lives inside one `Database.writing` transaction, so the rows that it loaded cannot change under it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from datetime import datetime
from operator import attrgetter
from typing import Any, Generic, TypeVar

from crawler.config.urls import host_of
from crawler.storage import ads, crawldb, downloads, segments
from crawler.storage.ads import Ad, Content, Event, Happening, Queue
from crawler.storage.crawldb import CrawlEntry
from crawler.storage.db import Database
from crawler.storage.downloads import Priority
from crawler.storage.hosts import use_hosts

R = TypeVar("R", Ad, CrawlEntry)
T = TypeVar("T")

_IDS_AT_A_TIME = 100


class Rows(Generic[R]):
    """The loaded rows of one table."""

    def __init__(self, kind: type[R], load: Callable[[set[int]], list[R]]) -> None:
        self._load: Callable[[set[int]], list[R]] = load
        self._values = attrgetter(*(column.name for column in fields(kind)))
        self._rows: dict[int, R] = {}
        self._as_loaded: dict[int, tuple[Any, ...]] = {}

    def load(self, ids: Iterable[int | None]) -> list[R]:
        """Those that exist."""
        wanted = [row_id for row_id in ids if row_id is not None]
        if missing := {row_id for row_id in wanted if row_id not in self._rows}:
            for row in self._load(missing):
                self._rows[row.id], self._as_loaded[row.id] = row, self._values(row)
        return [self._rows[row_id] for row_id in wanted if row_id in self._rows]

    def get(self, row_id: int | None) -> R | None:
        """Only looks among the loaded ones."""
        return None if row_id is None else self._rows.get(row_id)

    def add(self, row: R) -> R:
        self._rows[row.id] = row
        return row

    def added(self) -> list[R]:
        return [row for row_id, row in self._rows.items() if row_id not in self._as_loaded]

    def changed(self) -> list[R]:
        return [self._rows[key] for key, old in self._as_loaded.items() if self._values(self._rows[key]) != old]


class Changes:
    def __init__(self, tx: Database, region: str, now: datetime) -> None:
        self.tx = tx
        self.region = region
        self.now = now
        self.ads = Rows(Ad, lambda ids: ads.load(tx, ids))
        self.entries = Rows(CrawlEntry, lambda ids: crawldb.load(tx, ids))
        self._free_ids: list[int] = []
        self._keys: dict[int, int | None] = {}
        self._new_keys: dict[int, int] = {}
        self._contents: dict[int, Content] = {}
        self._queues: defaultdict[Queue, set[int]] = defaultdict(set)
        self._downloads: dict[int, tuple[Ad, Priority]] = {}
        self._due: dict[int, datetime] = {}
        self._retired: set[int] = set()
        self._withdrawn: set[int] = set()
        self._events: list[Happening] = []
        self._pointers: dict[tuple[segments.Role, int], tuple[segments.Pointer, ...]] = {}
        self._rows: defaultdict[Callable[[Database, Any], object], list[object]] = defaultdict(list)
        self._actions: list[Callable[[], object]] = []

    def __enter__(self) -> "Changes":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            self._save()

    def load_keys(self, keys: Iterable[int]) -> None:
        """Loads the ads that these keys lead to, for `by_key`."""
        if missing := {key for key in keys if key not in self._keys}:
            found = ads.by_keys(self.tx, missing)
            self._keys |= dict.fromkeys(missing) | found
            self.ads.load(found.values())

    def by_key(self, key: int) -> Ad | None:
        if key not in self._keys:
            self.load_keys([key])
        return self.ads.get(self._keys[key])

    def add_key(self, key: int, ad: Ad) -> None:
        self._keys[key] = self._new_keys[key] = ad.id

    def new_id(self) -> int:
        if not self._free_ids:
            self._free_ids = sorted(ads.reserve_ids(self.tx, _IDS_AT_A_TIME), reverse=True)
        return self._free_ids.pop()

    def save_content(self, content: Content) -> None:
        self._contents[content.ad_id] = content

    def enqueue(self, queue: Queue, ad: Ad) -> None:
        self._queues[queue].add(ad.id)

    def queue_download(self, ad: Ad, priority: Priority) -> None:
        self._downloads[ad.id] = (ad, priority)

    def withdraw(self, ad: Ad) -> None:
        """Drops the work that waits for the ad, but for the index's."""
        self._withdrawn.add(ad.id)
        self._downloads.pop(ad.id, None)
        self._queues["classify"].discard(ad.id)

    def restore(self, ad: Ad) -> None:
        """Takes back a `withdraw` or a `retire` of this unit of work."""
        self._withdrawn.discard(ad.id)
        self._retired.discard(ad.entry_id or 0)

    def make_due(self, entry_id: int, due: datetime) -> None:
        """For a request without conditions. The entry need not be loaded."""
        self._due[entry_id] = due

    def retire(self, entry_id: int) -> None:
        """It is never due again. This wins over any other due time."""
        self._retired.add(entry_id)

    def add_event(self, ad: Ad, what: Event, detail: str | None = None) -> None:
        """Adds to the story that `why` tells."""
        self._events.append(Happening(ad.id, what, detail))

    def point(self, role: segments.Role, owner: int, pointers: tuple[segments.Pointer, ...]) -> None:
        self._pointers[role, owner] = pointers

    def queue_row(self, write: Callable[[Database, Sequence[T]], object], row: T) -> None:
        """`write` is called once, with all its rows, after the ads are written."""
        self._rows[write].append(row)

    def after_save(self, action: Callable[[], object]) -> None:
        """Runs in the same transaction, once everything is written."""
        self._actions.append(action)

    def _save(self) -> None:
        tx = self.tx
        ads.save(tx, self.ads.added(), self.ads.changed())
        crawldb.save(tx, self.entries.added(), self.entries.changed())
        ads.save_keys(tx, self._new_keys)
        ads.save_contents(tx, self._contents.values())
        ads.add_events(tx, self._events, self.now)
        segments.point(tx, self._pointers)
        for write, rows in self._rows.items():
            write(tx, rows)
        if self._withdrawn:
            ads.settle(tx, self.region, self._withdrawn, self.now)
        for queue, ids in self._queues.items():
            ads.enqueue(tx, self.region, queue, ids)
        self._save_downloads()
        if self._due:
            crawldb.make_due(tx, self._due)
        if self._retired:
            crawldb.retire(tx, self._retired)
        for action in self._actions:
            action()

    def _save_downloads(self) -> None:
        wanted = [(ad, priority, host_of(ad.request_url)) for ad, priority in self._downloads.values()]
        hosts = use_hosts(self.tx, ((ad.site_id, host) for ad, _, host in wanted))
        rows = (downloads.Wanted(ad.id, ad.site_id, hosts[host], priority) for ad, priority, host in wanted)
        downloads.add(self.tx, rows)
