"""`Source`: the one interface through which a step reads a site's ads."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Literal

from crawler.config.request import Request
from crawler.config.site import Site
from crawler.extraction.records import Cursor, Entry, ListPage, Page
from crawler.fetching.results import BLOCKED, Manner
from crawler.sources.pages import AdPages, Get
from crawler.sources.versions import Version
from crawler.storage.db import as_ids
from crawler.storage.keys import address, digest, fields_hash, id_key, url_key
from crawler.storage.lists import Scan
from crawler.storage.warc import Capture

if TYPE_CHECKING:
    from crawler.fetching.fetcher import Fetcher

KNOWN_PAGES = 2
"""A quick scan stops after this many pages with nothing new. One would not do: it may hold only pinned ads."""

End = Literal["end", "depth", "feed", "script", "unproven", "capped", "stopped"]
"""Only `end` proves that the list ends here. `script`: its `next` needs a script. `unproven`: there is no way on.

`capped`: the board holds more than its search gives, and `split` cannot reach the rest.
`stopped`: a spider closed itself.
"""
Checkpoint = Callable[[], Iterable[Capture]]
"""Loads what `Source.checkpoint` last gave for a list."""


@dataclass(frozen=True, slots=True)
class KeyedEntry:
    key: int
    url_key: int
    url: str
    entry: Entry


@dataclass(frozen=True)
class Trouble:
    kind: str
    """blocked, broken, http, or the kind of a FetchFailed."""
    message: str

    @classmethod
    def of_status(cls, status: int) -> "Trouble":
        return cls("blocked" if status in BLOCKED else "http", f"HTTP {status}")


@dataclass(frozen=True)
class ScannedPage:
    """As much of a list as is stored in one go. With trouble it may still hold ads, and with an end it has no next."""

    ads: tuple[KeyedEntry, ...] = ()
    next: Cursor | None = None
    end: End | None = None
    total: int | None = None
    trouble: Trouble | None = None
    captures: tuple[Capture, ...] = ()
    """What `Source.replay` needs to give these ads again."""
    skipped: Trouble | None = None
    """Trouble that the scan can pass: one sitemap of an index."""
    may_repeat: bool = False
    caught_up: bool | None = None
    """Set by a source that does its own paging and keeps to `depth` itself: whether a quick scan is done.

    Its last page has `skipped` for all the trouble that still holds.
    """
    rows: int = 0
    linked: frozenset[int] = frozenset()
    """For a page that only its words make empty: the keys that its links would have as ads."""
    version: Version | None = None
    """A source that gives one is told it the next time, and may then answer `unchanged`."""
    unchanged: bool = False
    """It was not read. The scan fills in the rest from last time, but for the ads."""
    not_modified: bool = False
    """Nor was it downloaded."""
    known_ads: int = 0
    """Of an unchanged page: how many ads it has, and its signature."""
    known_signature: int | None = None

    @cached_property
    def keys(self) -> set[int]:
        return {ad.key for ad in self.ads}

    @cached_property
    def signature(self) -> int | None:
        """Equal for a page that the board repeats past the list's end."""
        if self.unchanged:
            return self.known_signature
        return digest(as_ids(sorted(self.keys)).encode()) if self.ads and not self.may_repeat else None


def _alike(one: Entry, other: Entry) -> bool:
    return one.link == other.link or (bool(one.fields) and fields_hash(one.fields) == fields_hash(other.fields))


class Source(ABC):
    """One kind of list. kinds.py picks the class for a site.

    A scan makes an instance for each start URL and step, and calls `read` until a page has an end. The cursor of each
    page is stored with its ads, so a kill or the end of the time box loses nothing. A source decides what a page is:
    a response, a run of a program, or so many rows of a stream that it keeps open.
    """

    proves_absence: ClassVar[bool] = True
    """Whether an ad that is not listed by the list's end is no longer offered."""
    cumulative: ClassVar[bool] = False
    """Whether each page holds the ads of the pages before it as well."""

    def __init__(self, site: Site, pages: AdPages, region: str = "", checkpoint: Checkpoint = tuple) -> None:
        self.site = site
        self.pages = pages
        """How an ad's own page is read."""
        self._region = region
        self._checkpoint = checkpoint
        self.last_version: Version | None = None
        """Set before each `read`: that of the same page last time."""
        self.may_ask = False
        """Likewise: whether the request may be conditional."""

    @abstractmethod
    async def read(self, fetcher: "Fetcher", scan: Scan, depth: int, deadline: float) -> ScannedPage:
        """The page at the scan's cursor. It leaves the scan as it is, and raises Postponed if the page has to wait."""

    @abstractmethod
    def read_with(self, get: Get, cursor: Cursor) -> ListPage:
        """The same page through a plain function, for previews and saved pages."""

    @abstractmethod
    def replay(self, captures: Sequence[Capture]) -> Iterator[Entry]:
        """The entries of a stored page under today's definition, with no request."""

    async def fetch_for_preview(self, fetcher: "Fetcher", request: Request, deadline: float) -> Page:
        """What `get` gives for a list page, or for an ad's."""
        return (await fetcher.get(self.site, request, deadline, Manner(max_size=self.site.max_list_size))).page

    def without(self, captures: Sequence[Capture], is_erased: Callable[[Entry], bool]) -> Sequence[Capture]:
        """A stored page less some of its ads, for a source that can cut them out. Otherwise they are masked."""
        return captures

    def check_first_page(self, page: ScannedPage, page_two: str | None) -> ScannedPage:
        """A chance to doubt a first page that ends the list, given where it led last time."""
        return page

    def resume(self, page: ScannedPage, scan: Scan) -> ScannedPage:
        """A chance to mend the way on from an unchanged page, which is as it was last time."""
        return page

    def has_begun(self, since: datetime) -> bool:
        """Whether a scan that began then is part of the way through a page that was postponed."""
        return False

    def checkpoint(self, scans: Sequence[datetime], *, postponed: bool) -> tuple[Capture, ...] | None:
        """What the scans that began at these moments need besides their cursors. None leaves what is stored."""
        return None

    def keyed(self, entries: Iterable[Entry]) -> tuple[KeyedEntry, ...]:
        """Each ad once, in page order."""
        found: dict[int, KeyedEntry] = {}
        for entry in entries:
            if url := address(self.site, entry.link):
                by_url = url_key(self._region, self.site, url)
                key = id_key(self._region, self.site, entry.id) if entry.id else by_url
                if self.site.urls.learned and not entry.id and key in found and not _alike(found[key].entry, entry):
                    key = by_url = url_key(self._region, self._unlearned, url)  # what was learnt must hide no ad
                found.setdefault(key, KeyedEntry(key, by_url, url, entry))
        return tuple(found.values())

    @cached_property
    def _unlearned(self) -> Site:
        return replace(self.site, urls=replace(self.site.urls, learned=()))

    def scanned(self, found: ListPage) -> ScannedPage:
        if found.outcome in ("blocked", "broken"):
            return ScannedPage(trouble=Trouble(found.outcome, found.problem or found.outcome))
        return ScannedPage(self.keyed(found.entries), found.next, total=found.total, rows=found.rows)
