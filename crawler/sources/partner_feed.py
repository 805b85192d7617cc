"""A partner's feed: job XML, CSV or JSON Lines, with all its open ads in one file."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from io import BytesIO
from typing import TYPE_CHECKING

from crawler.config.request import Request
from crawler.extraction.limits import Unreadable, cause
from crawler.extraction.partner_feeds import SAMPLE_BYTES, FeedReader, read_feed
from crawler.extraction.records import Cursor, Entry, ListPage, Page
from crawler.fetching.feed_files import get_feed
from crawler.fetching.results import FetchFailed
from crawler.sources.paged_list import PagedList
from crawler.sources.pages import Get
from crawler.storage.keys import digest
from crawler.storage.warc import Capture

if TYPE_CHECKING:
    from crawler.fetching.fetcher import Fetcher


def set_apart(entry: Entry) -> Entry:
    """With an id of its own, for a row that shares its id or link with another."""
    parts = (entry.link, entry.fields.get("title"), entry.fields.get("location"))
    return replace(entry, id=f"{entry.id or ''}#{abs(digest(ascii(parts).encode())):x}")


class PartnerFeed(PagedList):
    """A cycle streams it, in scans/feed_scanner.py. What is stored of it are small feeds of the rows that changed."""

    async def fetch_for_preview(self, fetcher: "Fetcher", request: Request, deadline: float) -> Page:
        """Of a feed, only its first rows."""
        if request not in self.site.starts:
            return (await fetcher.get(self.site, request, deadline)).page
        feed = await get_feed(fetcher, self.site, request, deadline, first=8 * SAMPLE_BYTES)
        with feed.file:
            try:
                return FeedReader(self.site, feed.page, feed.file).sample() if feed.page.status == 200 else feed.page
            except Unreadable as error:
                raise FetchFailed("refused", cause(error)) from None

    def read_with(self, get: Get, cursor: Cursor) -> ListPage:
        return read_feed(self.site, get(cursor.request))

    def without(self, captures: Sequence[Capture], is_erased: Callable[[Entry], bool]) -> Sequence[Capture]:
        return [self._without(capture, is_erased) for capture in captures]

    def _without(self, capture: Capture, is_erased: Callable[[Entry], bool]) -> Capture:
        reader = FeedReader(self.site, capture.page, BytesIO(capture.page.body))
        rows = dict(enumerate(reader.format.rows()))
        for number, entry in reader.read(rows.items()).entries.items():
            if is_erased(set_apart(entry) if capture.note.get("apart") else entry):
                del rows[number]
        return replace(capture, page=reader.as_page(list(rows.values())))

    def replay(self, captures: Sequence[Capture]) -> Iterator[Entry]:
        for capture in captures:
            entries = read_feed(self.site, capture.page).entries
            yield from map(set_apart, entries) if capture.note.get("apart") else entries
