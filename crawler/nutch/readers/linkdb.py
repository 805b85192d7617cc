"""readlinkdb"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from crawler.nutch.readers.layout import one_line
from crawler.nutch.readers.source import Source
from crawler.steps.linkdb import ELSEWHERE
from crawler.storage.db import Row, as_ids
from crawler.storage.keys import url_key


@dataclass(frozen=True)
class Inlink:
    from_url: str
    anchor: str

    def __str__(self) -> str:
        return one_line(f"fromUrl: {self.from_url} anchor: {self.anchor}")


@dataclass(frozen=True)
class Inlinks:
    url: str
    inlinks: list[Inlink]


def inlinks(source: Source, url: str) -> Inlinks:
    addresses, found = source.addresses(url, ELSEWHERE), source.find(url)
    keys = as_ids(url_key(source.region, site, stored) for site, stored in addresses)
    rows = source.db.rows("readers.inlinks", keys=keys, ad_id=found.ad_id if found else None)
    return _inlinks(addresses[0][1] if addresses else ascii(url)[1:-1], rows)


def all_inlinks(source: Source) -> Iterator[Inlinks]:
    """Sorted by URL."""
    return (_inlinks(url, rows) for url, rows in groupby(source.stream("readers.declare_links"), attrgetter("url")))


def _inlinks(url: str, rows: Iterable[Row]) -> Inlinks:
    found = dict.fromkeys(Inlink(row.source, anchor) for row in rows for anchor in row.anchors or [""])
    return Inlinks(url, list(found))


def dump_lines(targets: Iterable[Inlinks]) -> Iterator[str]:
    for target in targets:
        yield f"{target.url}\tInlinks:"
        yield from (f" {inlink}" for inlink in target.inlinks)
        yield ""
