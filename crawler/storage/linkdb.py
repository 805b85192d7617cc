"""Each page's outlinks, and their inversion."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from crawler.storage.db import Database, as_ids
from crawler.storage.sites import Kind


@dataclass(frozen=True)
class Outlinks:
    region: str
    ad_id: int
    links: str
    """A JSON array of [URL, anchor]."""


@dataclass(frozen=True)
class LinkingPage:
    ad_id: int
    site_id: int
    url: str
    links: str


@dataclass(frozen=True)
class Link:
    source: int
    """An ad's id."""
    target: int
    """A URL's key."""
    anchors: list[str]


@dataclass(frozen=True)
class LinkTarget:
    key: int
    inlinks: int
    url: str


@dataclass(frozen=True)
class IndexedTarget:
    key: int
    id: int
    kind: Kind


def add_outlinks(tx: Database, rows: Sequence[Outlinks]) -> None:
    tx.write("linkdb.add_outlinks", rows)


def has_outlinks(db: Database, region: str, after: int) -> bool:
    return bool(db.value("linkdb.has_outlinks", region=region, after=after))


def take_outlinks(tx: Database, region: str, after: int, limit: int) -> list[LinkingPage]:
    return tx.rows(LinkingPage, "linkdb.take_outlinks", region=region, after=after, limit=limit)


def of_sources(db: Database, ids: Iterable[int]) -> list[Link]:
    return db.rows(Link, "linkdb.of_sources", ids=as_ids(ids))


def drop_sources(tx: Database, ids: Iterable[int]) -> None:
    tx.run("linkdb.drop_sources", ids=as_ids(ids))


def inlink_counts(db: Database, keys: Iterable[int]) -> dict[int, int]:
    return db.pairs("linkdb.inlink_counts", keys=as_ids(keys))


def add(tx: Database, region: str, targets: Iterable[LinkTarget], links: Iterable[Link]) -> int:
    tx.write("linkdb.save_targets", targets, region=region)
    return tx.write("linkdb.add_links", links)


def indexed_targets(db: Database, keys: Iterable[int]) -> list[IndexedTarget]:
    return db.rows(IndexedTarget, "linkdb.indexed_targets", keys=as_ids(keys))


def anchors(db: Database, keys: Iterable[int]) -> dict[int, list[str]]:
    return db.pairs("linkdb.anchors", keys=as_ids(keys))
