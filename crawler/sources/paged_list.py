"""A list in HTML or JSON, with one request for each page."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from crawler.config import clock
from crawler.config.request import Request
from crawler.config.site import Frontpage, Paging
from crawler.extraction.lists import links_on, read_list
from crawler.extraction.records import Cursor, Entry, ListPage, Page
from crawler.fetching.results import GONE, FetchFailed, Manner
from crawler.sources.pages import Get, read_aside
from crawler.sources.source import End, ScannedPage, Source, Trouble
from crawler.sources.versions import Version
from crawler.storage.lists import Scan
from crawler.storage.warc import Capture

if TYPE_CHECKING:
    from crawler.fetching.fetcher import Fetcher

_OUT_OF_RANGE = (400, 416, 422)
"""Past a list's end, but also past the most that an API will give of a longer one."""


class PagedList(Source):
    @property
    def _front(self) -> Frontpage:
        assert self.site.frontpage
        return self.site.frontpage

    async def read(self, fetcher: "Fetcher", scan: Scan, depth: int, deadline: float) -> ScannedPage:
        last, request = self.last_version, scan.cursor.request
        request = last.ask(request) if last and self.may_ask else request
        try:
            page = (await fetcher.get(self.site, request, deadline, Manner(max_size=self.site.max_list_size))).page
        except FetchFailed as failure:
            return ScannedPage(trouble=Trouble(failure.kind, str(failure)))
        version = Version.of(page, last)
        if last and version.body == last.body:
            return ScannedPage(version=version, unchanged=True, not_modified=page.status == 304)
        captures = (Capture(page, clock.now(), self.site.name, {"kind": "list"}),)
        judged = await read_aside(fetcher, self.site, page, partial(self._judge, scan, page))
        return replace(judged, captures=captures, version=version)

    def _judge(self, scan: Scan, page: Page) -> ScannedPage:
        paging = self._front.next.kind if scan.pages and isinstance(self._front.next, Paging) else None
        paging = None if paging == "submit" else paging  # a button offers another page as a link does
        if paging in ("page", "offset") and page.status in GONE + _OUT_OF_RANGE:
            return ScannedPage(end="end" if page.status in GONE or scan.total is not None else "unproven")
        if page.status >= 300:
            return ScannedPage(trouble=Trouble.of_status(page.status))
        found = read_list(self.site, scan.cursor, page)
        if (found.rowless or found.notice) and scan.pages:
            return ScannedPage(end="end" if paging else "unproven")
        scanned = self.scanned(replace(found, problem=found.problem and self.site.secrets.hide(found.problem)))
        if scanned.trouble or scanned.next:
            return scanned
        links = self.keyed(map(Entry, links_on(self.site, page))) if found.notice and not scan.pages else ()
        end: End = "feed" if not self.proves_absence else "script" if found.dead_end else "end"
        return replace(scanned, end=end, linked=frozenset(link.key for link in links))

    def read_with(self, get: Get, cursor: Cursor) -> ListPage:
        return read_list(self.site, cursor, get(cursor.request))

    def replay(self, captures: Sequence[Capture]) -> Iterator[Entry]:
        site = replace(self.site, frontpage=replace(self._front, next=()))  # paging needs the request, not stored
        for capture in captures:
            yield from read_list(site, Cursor(Request(capture.page.url)), capture.page).entries

    def check_first_page(self, page: ScannedPage, page_two: str | None) -> ScannedPage:
        """A `next` selector that broke makes page 1 look like the whole list, which would close all other ads."""
        site, by_link = self.site, self._front.next and not isinstance(self._front.next, Paging)
        if (
            by_link
            and page_two
            and page.end
            and site.secrets.reveal(page_two) in links_on(site, page.captures[-1].page)
        ):
            message = "the `next` selector matches nothing, though the page still links to page 2"
            return replace(page, end=None, trouble=Trouble("broken", message))
        return page
