"""Reads the rows of a partner's feed into entries."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from io import BytesIO
from typing import BinaryIO

from crawler.config.site import Site
from crawler.extraction.feed_columns import Columns
from crawler.extraction.feed_formats import FORMATS
from crawler.extraction.feed_text import FeedText
from crawler.extraction.limits import Unreadable, cause
from crawler.extraction.matching import search
from crawler.extraction.records import Entry, ListPage, Page
from crawler.extraction.text import line

SAMPLE_BYTES = 2**19
"""What a preview reads of a feed."""
NO_LINKS = "no row of the feed has an http(s) link. Name their column as `link`"


@dataclass
class Batch:
    """What some rows gave. Each goes by its number in the feed, from 0."""

    entries: dict[int, Entry] = field(default_factory=dict)
    damaged: list[str] = field(default_factory=list)
    linkless: list[str] = field(default_factory=list)


class FeedReader:
    def __init__(self, site: Site, page: Page, file: BinaryIO) -> None:
        assert site.frontpage
        self.text = FeedText(file, page, site.encoding, site.max_list_size or site.max_size)
        self.format = FORMATS[site.frontpage.kind](site.frontpage, self.text)
        self._columns = Columns(site.frontpage)
        self._secrets = site.secrets
        self._match = site.frontpage.match

    def read(self, rows: Iterable[tuple[int, str]]) -> Batch:
        batch = Batch()
        for number, row in rows:
            try:
                entry = self._columns.entry(self.format.parse(row))
            except Exception as error:
                batch.damaged.append(f"{self._named(number, row)} cannot be read: {cause(error)}")
                continue
            if entry is None:
                batch.linkless.append(self._named(number, row))
            elif not self._match or search(self._match, entry.link):
                batch.entries[number] = entry
        return batch

    def sample(self) -> Page:
        """Its first rows, as a whole feed. Raises Unreadable."""
        rows, size = [], 0
        for row in self.format.rows():
            rows.append(row)
            if (size := size + len(row)) > SAMPLE_BYTES:
                break
        else:
            if self.format.cut:
                raise Unreadable(cut_short(self.format.cut))
        return self.as_page(rows)

    def as_page(self, rows: list[str]) -> Page:
        """The byte order mark outranks the site's `encoding` when it is read again."""
        body = self.format.as_feed(rows).encode("utf-8-sig")
        return Page(self.text.url, body, headers=(("Content-Type", "text/plain; charset=utf-8"),))

    def _named(self, number: int, row: str) -> str:
        return f'row {number + 1:,} ("{line(self._secrets.hide(row)[:300])[:80]}")'


def cut_short(sign: str) -> str:
    return f"the feed is cut short: {sign}"


def read_feed(site: Site, page: Page) -> ListPage:
    """A feed that is in memory: stored rows, a preview's sample or a saved file."""
    reader = FeedReader(site, page, BytesIO(page.body))
    try:
        rows = list(reader.format.rows())
    except Unreadable as error:
        return ListPage("broken", problem=cause(error))
    batch = reader.read(enumerate(rows))
    problems = [*filter(None, [reader.format.cut and cut_short(reader.format.cut)]), *batch.damaged]
    if rows and len(batch.linkless) == len(rows):
        problems.append(NO_LINKS)
    if problems:
        return ListPage("broken", tuple(batch.entries.values()), problem=problems[0])
    return ListPage("ok" if rows else "empty", tuple(batch.entries.values()), rows=len(rows))
