"""The crawldb, the linkdb and the segments, as Nutch's readers list them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from crawler.storage.crawldb import CrawlEntry
from crawler.storage.db import Database, as_ids
from crawler.storage.segments import Place

T = TypeVar("T")


@dataclass(frozen=True)
class Found:
    """One of the two may be None."""

    entry_id: int | None = None
    ad_id: int | None = None


@dataclass(slots=True)
class ListedEntry(CrawlEntry):
    is_copy: bool = False


@dataclass(frozen=True)
class StatusGroup:
    status: int
    retries: int
    is_copy: bool
    host: str
    urls: int
    least: float
    """Like `most` and `summed`, a score in thousandths."""
    most: float
    summed: float


@dataclass(frozen=True)
class Inlink:
    source: str
    anchors: list[str]


@dataclass(frozen=True)
class InlinkTo(Inlink):
    url: str


@dataclass(frozen=True)
class SegmentFile:
    id: int
    name: str
    step: str
    bytes: int


@dataclass(frozen=True)
class ListedPlace(Place):
    listed: Mapping[str, str] | None


def find(db: Database, keys: Iterable[int], site_ids: Iterable[int], urls: Sequence[str]) -> Found:
    by_key = db.row(Found, "readers.by_keys", keys=as_ids(keys))
    return by_key or db.row(Found, "readers.by_urls", site_ids=as_ids(site_ids), urls=list(urls)) or Found()


def entry(db: Database, entry_id: int | None) -> ListedEntry | None:
    return db.row(ListedEntry, "readers.entry", id=entry_id)


def entries(db: Database, site_ids: Iterable[int]) -> Iterator[ListedEntry]:
    """Sorted by URL."""
    return _stream(db, ListedEntry, "readers.declare_entries", site_ids=as_ids(site_ids))


def stats(db: Database, site_ids: Iterable[int], *, by_host: bool) -> list[StatusGroup]:
    return db.rows(StatusGroup, "readers.stats", site_ids=as_ids(site_ids), by_host=by_host)


def inlinks(db: Database, keys: Iterable[int], ad_id: int | None) -> list[Inlink]:
    return db.rows(Inlink, "readers.inlinks", keys=as_ids(keys), ad_id=ad_id)


def links(db: Database, region: str) -> Iterator[InlinkTo]:
    """Sorted by their target."""
    return _stream(db, InlinkTo, "readers.declare_links", region=region)


def segments(db: Database, region: str) -> list[SegmentFile]:
    return db.rows(SegmentFile, "readers.segments", region=region)


def listed_fields(db: Database, segment_id: int) -> dict[int, Mapping[str, str]]:
    """Each ad's list entry, by the start of its capture."""
    return db.pairs("readers.listed", id=segment_id)


def captures(db: Database, found: Found, site_ids: Iterable[int], urls: Sequence[str]) -> list[ListedPlace]:
    return db.rows(ListedPlace, "readers.captures", **vars(found), site_ids=as_ids(site_ids), urls=list(urls))


def _stream(db: Database, kind: type[T], declaration: str, **params: object) -> Iterator[T]:
    with db.transaction():
        db.run(declaration, **params)
        while rows := db.rows(kind, "readers.more"):
            yield from rows
