"""Lists and detail pages that a Web-Harvest config reads."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property, partial
from time import monotonic
from typing import TYPE_CHECKING

from crawler.config import clock
from crawler.config.request import Request
from crawler.config.site import Site
from crawler.extraction.ads import read_ad
from crawler.extraction.lists import links_on, read_list, why_withheld
from crawler.extraction.records import AdPage, Cursor, Entry, ListPage, Page
from crawler.fetching.results import FetchFailed, Postponed, is_trouble
from crawler.sources import verdicts
from crawler.sources.harvest_cache import HarvestCache
from crawler.sources.harvest_run import RunPages, run_config
from crawler.sources.pages import AdPages, Get
from crawler.sources.source import ScannedPage, Source, Trouble
from crawler.sources.verdicts import FetchItem, FetchResult
from crawler.storage.keys import address, request_key
from crawler.storage.lists import Scan
from crawler.storage.warc import Capture

if TYPE_CHECKING:
    from crawler.fetching.fetcher import Fetcher

FIRST_DEPTH = 2
_TO_FINISH_S = 5.0
"""A run for an ad that the deadline cuts gets this long for its other requests, or it might never finish."""


class HarvestList(Source):
    """A config does its own paging, so the way to read further is to run it again with twice the depth."""

    cumulative = True

    @cached_property
    def _cache(self) -> HarvestCache:
        return HarvestCache(self._checkpoint)

    async def read(self, fetcher: "Fetcher", scan: Scan, depth: int, deadline: float) -> ScannedPage:
        if monotonic() >= deadline:
            raise Postponed
        site, pages = self.site, min(FIRST_DEPTH << min(scan.pages, 30), depth)
        note = {"kind": "list", "start": scan.cursor.request.url, "depth": pages}
        run = RunPages(site, note, self._cache.since(scan.since))
        get = run.over(_HarvestGet(fetcher, site, deadline - monotonic()))
        try:
            found = await fetcher.in_thread(partial(self.run, get, scan.cursor, pages))
        except FetchFailed as failure:
            found = ListPage("broken", problem=str(failure))
            run.failure = run.failure or failure
        except Postponed:
            self._cache.add(run.captures)
            raise
        page = replace(self.scanned(found), next=None, captures=run.captures)
        if trouble := self._trouble(run, page):
            return replace(page, trouble=trouble)
        self._cache.add(page.captures)
        # A page short may be the config's way of counting; more than that is the list's end.
        if not page.ads or (pages >= depth and len(page.captures) < pages - 1):
            return replace(page, end="end")
        return replace(page, end="depth") if pages >= depth else replace(page, next=scan.cursor)

    def _trouble(self, run: RunPages, page: ScannedPage) -> Trouble | None:
        """A config takes any page with no next link for the last, so its result alone does not show a block."""
        site = self.site
        if run.failure:
            places = "".join(f" ({site.secrets.hide(note)})" for note in getattr(run.failure, "__notes__", ()))
            return Trouble(run.failure.kind, f"{run.failure}{places}")
        for status in (capture.page.status for capture in page.captures):
            if is_trouble(status) or status == 401 or (status >= 400 and not page.ads):
                return Trouble.of_status(status)
        if page.captures and (page.ads or page.trouble):
            last = page.captures[-1].page
            withheld = why_withheld(site, last)
            if withheld and not any(ad.entry.link in links_on(site, last) for ad in page.ads[-1:]):
                return Trouble(withheld.outcome, withheld.problem or "")
        return page.trouble

    def run(self, get: Get, cursor: Cursor, depth: int) -> ListPage:
        site = self.site
        assert site.frontpage and site.frontpage.harvest
        result = run_config(site, site.frontpage.harvest, cursor.request.url, depth, get)
        return read_list(site, cursor, result) if isinstance(result, Page) else ListPage("broken", problem=result)

    def read_with(self, get: Get, cursor: Cursor) -> ListPage:
        return self.run(get, cursor, min(FIRST_DEPTH, self.site.depth))

    def replay(self, captures: Sequence[Capture]) -> Iterator[Entry]:
        site, note = self.site, captures[-1].note
        assert site.frontpage
        start = site.secrets.reveal(note["start"]) if "start" in note else captures[0].page.url
        get = RunPages(site, {}, _with_requests(site, captures)).over(None)
        unpaged = HarvestList(replace(site, frontpage=replace(site.frontpage, next=())), self.pages)
        yield from unpaged.run(get, Cursor(Request(start)), note.get("depth", 1)).entries

    def has_begun(self, since: datetime) -> bool:
        return bool(self._cache.since(since))

    def checkpoint(self, scans: Sequence[datetime], *, postponed: bool) -> tuple[Capture, ...] | None:
        due = self._cache.has_unsaved if postponed else not scans
        return self._cache.save_for(scans) if due else None


class _HarvestGet:
    """A `get` for a config's thread. Its time runs from its first request, since replaying captures takes no turn."""

    def __init__(self, fetcher: "Fetcher", site: Site, seconds: float) -> None:
        self._fetcher = fetcher
        self._site = site
        self._seconds = seconds
        self._deadline: float | None = None
        self._loop = asyncio.get_running_loop()

    def __call__(self, request: Request) -> Page:
        self._deadline = self._deadline or monotonic() + self._seconds
        download = self._fetcher.get(self._site, request, self._deadline)
        return asyncio.run_coroutine_threadsafe(download, self._loop).result().page


class HarvestPages(AdPages):
    async def download(
        self, fetcher: "Fetcher", item: FetchItem, deadline: float, known: tuple[Capture, ...] = ()
    ) -> tuple[FetchResult, tuple[Capture, ...]]:
        site, url = self.site, self.site.secrets.reveal(item.url)
        run = RunPages(site, {"kind": "ad", **item.datum}, known)
        try:
            found = await fetcher.blocking(site, deadline, lambda get: self.read_with(run.over(get), url, item.listed))
        except Postponed:
            if known or not run.captures:
                raise
            return await self.download(fetcher, item, deadline + _TO_FINISH_S, run.captures)
        captures = run.captures
        if run.failure and (run.failure.kind == "network" or found.outcome != "ok"):
            return verdicts.failed(item, run.failure), captures
        statuses = [capture.page.status for capture in captures] or [200]
        status = next(filter(is_trouble, statuses), statuses[0])
        result = FetchResult(item, clock.now(), "trouble", f"HTTP {status}", status)
        if verdict := verdicts.by_status(status):
            return replace(result, verdict=verdict), captures
        landed = captures and address(site, captures[0].page.url)
        if landed and verdicts.is_start(site, landed) and landed != item.shown_url:
            return replace(result, verdict="gone", reason=f"redirects to {landed}, which is not an ad"), captures
        return verdicts.by_content(result, found), captures

    def read_with(self, get: Get, url: str, listed: Mapping[str, str]) -> AdPage:
        site = self.site
        assert site.linkpage and site.linkpage.harvest
        result = run_config(site, site.linkpage.harvest, url, 1, get)
        return read_ad(site, result, listed, url) if isinstance(result, Page) else AdPage("broken", problem=result)

    def replay(self, captures: Sequence[Capture], url: str, listed: Mapping[str, str]) -> AdPage:
        site = self.site
        known = _with_requests(site, captures)
        if all(capture.note["request"] != request_key(site, Request(url)) for capture in known):
            url = captures[0].page.url  # its link has gained a new token since, or the config asks for another
            known += _with_requests(site, [replace(captures[0], note={})])
        return self.read_with(RunPages(site, {}, known).over(None), url, listed)

    def was_redirected(self, captures: Sequence[Capture], urls: Sequence[str]) -> bool:
        """A config asks for whichever pages it likes, so their addresses tell nothing."""
        return False


def _with_requests(site: Site, captures: Sequence[Capture]) -> list[Capture]:
    """A page that was stored before the site had a Web-Harvest config answers a plain request for its URL."""
    return [
        replace(capture, note={"request": request_key(site, Request(capture.page.url)), **capture.note})
        for capture in captures
    ]
