"""One version of a partner's feed: a hash of each row, and the text of those that are asked for."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from functools import cached_property
from itertools import islice

from xxhash import xxh3_64_intdigest

from crawler.config.site import Site
from crawler.extraction.limits import MAX_FEED_ROWS, Unreadable
from crawler.extraction.partner_feeds import FeedReader
from crawler.fetching.feed_files import FeedFile
from crawler.storage.keys import digest

_CHANGED = "the file changed while it was read"


def reader_digest(site: Site) -> int:
    """Of all that decides what a row gives. With another, every row counts as changed."""
    return digest(ascii((site.frontpage, site.has_detail_pages, site.encoding, site.urls.fingerprint)).encode())


class FeedRows:
    """It holds 16 bytes a row. Making one reads the whole feed, and may raise Unreadable."""

    def __init__(self, site: Site, feed: FeedFile) -> None:
        self.reader = FeedReader(site, feed.page, feed.file)
        self.feed = feed
        self.hashes = array("q")
        self._salt = reader_digest(site)
        self._sorted: defaultdict[int, array[int]] = defaultdict(lambda: array("q"))
        for row in self.reader.format.rows():
            self.hashes.append(value := self._hash(row))
            self._sorted[value & 255].append(value)
            if len(self.hashes) > MAX_FEED_ROWS:
                raise Unreadable(f"the feed has more than the limit of {MAX_FEED_ROWS:,} rows. Split it up")
        if feed.has_changed:
            raise Unreadable(_CHANGED)
        for key, part in self._sorted.items():
            self._sorted[key] = array("q", sorted(part))
        self.cut, self.ends_line = self.reader.format.cut, self.reader.text.ends_line
        self.version = digest(self.hashes.tobytes() + ascii((self.cut, self.ends_line, self._salt)).encode())
        self._rows, self._at = self.reader.format.rows(), 0

    @cached_property
    def _seed(self) -> int:
        return xxh3_64_intdigest(f"{self._salt}\n{self.reader.format.header}".encode())

    def _hash(self, row: str) -> int:
        return xxh3_64_intdigest(row.encode(errors="replace"), self._seed) - 2**63

    def has(self, value: int) -> bool:
        part = self._sorted[value & 255]
        place = bisect_left(part, value)
        return place < len(part) and part[place] == value

    def text(self, number: int) -> str:
        """Ask in rising order."""
        row = next(islice(self._rows, number - self._at, None), None)
        self._at = number + 1
        if row is None or self._hash(row) != self.hashes[number]:
            raise Unreadable(_CHANGED)
        return row
