"""A sitemap, or an index of them, with each file as a page."""

from dataclasses import replace
from typing import TYPE_CHECKING

from crawler.extraction.lists import next_in_queue
from crawler.fetching.results import is_trouble
from crawler.sources.paged_list import PagedList
from crawler.sources.source import End, ScannedPage
from crawler.storage.lists import Scan

if TYPE_CHECKING:
    from crawler.fetching.fetcher import Fetcher


class Sitemap(PagedList):
    async def read(self, fetcher: "Fetcher", scan: Scan, depth: int, deadline: float) -> ScannedPage:
        """One bad sitemap must not hide the others of its index. An outage gets a second try first."""
        page = await super().read(fetcher, scan, depth, deadline)
        if page.trouble and page.trouble.kind != "blocked" and scan.pages and (scan.failures or not _is_outage(page)):
            following = next_in_queue(scan.cursor.request, scan.cursor.queued)
            end: End | None = None if following else "unproven"
            return ScannedPage(next=following, end=end, captures=page.captures, skipped=page.trouble)
        # The way on from an index within an index is only right for today's outer one.
        nested = scan.pages and not page.ads and not page.unchanged
        return replace(page, may_repeat=True, version=None if nested else page.version)

    def resume(self, page: ScannedPage, scan: Scan) -> ScannedPage:
        if not scan.pages:
            return page
        following = next_in_queue(scan.cursor.request, scan.cursor.queued)
        return replace(page, next=following, end=None if following else "end")


def _is_outage(page: ScannedPage) -> bool:
    assert page.trouble
    return page.trouble.kind == "network" or any(is_trouble(capture.page.status) for capture in page.captures)
