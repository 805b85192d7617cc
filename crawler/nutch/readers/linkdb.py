"""readlinkdb"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from crawler.linkcrawl.inversion import ELSEWHERE
from crawler.nutch.readers.layout import one_line
from crawler.nutch.readers.store import Store
from crawler.storage import readers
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


def inlinks(store: Store, url: str) -> Inlinks:
    addresses, found = store.addresses(url, ELSEWHERE), store.find(url)
    keys = [url_key(store.region, site, stored) for site, stored in addresses]
    rows = readers.inlinks(store.db, keys, found.ad_id)
    return _inlinks(addresses[0][1] if addresses else ascii(url)[1:-1], rows)


def all_inlinks(store: Store) -> Iterator[Inlinks]:
    """Sorted by URL."""
    return (_inlinks(url, rows) for url, rows in groupby(readers.links(store.db, store.region), attrgetter("url")))


def _inlinks(url: str, rows: Iterable[readers.Inlink]) -> Inlinks:
    found = dict.fromkeys(Inlink(row.source, anchor) for row in rows for anchor in row.anchors or [""])
    return Inlinks(url, list(found))


def dump_lines(targets: Iterable[Inlinks]) -> Iterator[str]:
    for target in targets:
        yield f"{target.url}\tInlinks:"
        yield from (f" {inlink}" for inlink in target.inlinks)
        yield ""
