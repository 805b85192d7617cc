"""Downloads and reads an ad's own page, or a page of a link crawl."""

import logging
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from crawler.config import clock
from crawler.config.request import Request
from crawler.config.site import Site
from crawler.config.urls import Undecided, filter_reason
from crawler.extraction.ads import read_ad
from crawler.extraction.containment import may_hang
from crawler.extraction.limits import cause
from crawler.extraction.records import AdPage, Page
from crawler.extraction.row_requests import request_for
from crawler.fetching.results import FetchFailed, Manner, Postponed, redirect_target
from crawler.sources import verdicts
from crawler.sources.verdicts import FetchItem, FetchResult, Verdict
from crawler.storage.db import DatabaseUnavailable
from crawler.storage.keys import address
from crawler.storage.warc import Capture

if TYPE_CHECKING:
    from crawler.fetching.fetcher import Fetcher

log = logging.getLogger(__name__)

Get = Callable[[Request], Page]
T = TypeVar("T")

LARGE_PAGE = 2**20


def log_crash(site: Site, error: Exception) -> str:
    """Logs a fault of ours that one page brought out, and says why that page failed. It must stop no other."""
    log.error("%s", site.secrets.hide("".join(traceback.format_exception(error))))
    return site.secrets.hide(cause(error))


async def read_aside(fetcher: "Fetcher", site: Site, page: Page, read: Callable[[], T]) -> T:
    """Keeps what may take long off the event loop, where it would hold up all other sites."""
    return await fetcher.in_thread(read) if len(page.body) > LARGE_PAGE or may_hang(site) else read()


class AdPages:
    """One request for each ad."""

    def __init__(self, site: Site) -> None:
        self.site = site

    async def fetch(
        self, fetcher: "Fetcher", item: FetchItem, deadline: float
    ) -> tuple[FetchResult, tuple[Capture, ...]]:
        """Raises Postponed if the request has to wait for another cycle. Any other failure is a result."""
        if rule := self.site.urls.rejects(item.shown_url):
            verdict: Verdict = "refused" if isinstance(rule, Undecided) else "filtered"
            return FetchResult(item, clock.now(), verdict, filter_reason(rule)), ()
        try:
            result, captures = await self.download(fetcher, item, deadline)
        except FetchFailed as failure:
            if failure.kind == "session":  # no fault of this ad's, which must not use up its tries
                raise Postponed(f"{self.site.name}: {failure}", "", site_only=True) from None
            return verdicts.failed(item, failure), ()
        except (Postponed, DatabaseUnavailable):
            raise
        except Exception as error:
            return FetchResult(item, clock.now(), "trouble", log_crash(self.site, error)), ()
        if result.verdict == "blocked" and captures and captures[-1].page.status < 400:
            fetcher.blocked(self.site, captures[-1].page.url)
        return result, captures

    async def download(
        self, fetcher: "Fetcher", item: FetchItem, deadline: float
    ) -> tuple[FetchResult, tuple[Capture, ...]]:
        site = self.site
        conditions = (("If-None-Match", item.etag), ("If-Modified-Since", item.last_modified))
        request = request_for(site, site.secrets.reveal(item.url))
        if request.method == "GET":
            request = replace(request, headers=(*request.headers, *((name, tag) for name, tag in conditions if tag)))
        manner = Manner(not item.failures, not site.is_link_crawl, partial(verdicts.is_gone_reply, item))
        if site.shared:
            is_urgent = item.unlisted or item.by_hand
            manner = replace(manner, purpose="new" if item.entry_id is None else "own" if is_urgent else "recheck")
        fetched = await fetcher.get(site, request, deadline, manner)
        onward = redirect_target(fetched.page)
        if onward and address(site, onward) == item.shown_url:  # it only gained a session id or a cookie
            fetched = await fetcher.get(site, Request(onward), deadline, replace(manner, follow=True))
        result = await read_aside(fetcher, site, fetched.page, partial(verdicts.judge, item, fetched))
        note = {"kind": "page" if site.is_link_crawl else "ad", **item.datum}
        return result, () if result.verdict == "unchanged" else (Capture(fetched.page, result.at, site.name, note),)

    def read_with(self, get: Get, url: str, listed: Mapping[str, str]) -> AdPage:
        """Through a plain function, for previews and saved pages."""
        return read_ad(self.site, get(request_for(self.site, url)) if self.site.has_detail_pages else None, listed, url)

    def replay(self, captures: Sequence[Capture], url: str, listed: Mapping[str, str]) -> AdPage:
        """What `fetch` stored, under today's definition. Raises FetchFailed if that needs a page that is not there."""
        return read_ad(self.site, captures[0].page, listed, url)

    def was_redirected(self, captures: Sequence[Capture], urls: Sequence[str]) -> bool:
        """Whether the stored page came from none of the ad's own addresses."""
        site = self.site
        return address(site, captures[0].page.url) not in [address(site, site.secrets.reveal(url)) for url in urls]
