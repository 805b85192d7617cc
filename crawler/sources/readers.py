"""Reads a list page or an ad through a plain `get` function, running the site's Web-Harvest config if it has one."""

import logging
import traceback
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from crawler.config import clock
from crawler.config.errors import FreshcrawlError
from crawler.config.request import Request
from crawler.config.site import Harvest, Site
from crawler.extraction.ads import read_ad
from crawler.extraction.limits import cause
from crawler.extraction.lists import read_list
from crawler.extraction.records import AdPage, Cursor, ListPage, Page
from crawler.fetching.results import FetchFailed, Postponed, is_trouble
from crawler.storage.db import DatabaseUnavailable
from crawler.storage.keys import request_key
from crawler.storage.warc import Capture

log = logging.getLogger(__name__)

Get = Callable[[Request], Page]

FIRST_DEPTH = 2


def harvest_depth(site: Site, runs_before: int) -> int:
    """A config does its own paging, so the way to read further is to run it again with twice the depth."""
    return min(FIRST_DEPTH << min(runs_before, 30), site.depth)


def log_crash(site: Site, error: Exception) -> str:
    """Logs a fault of ours that one page brought out, and says why that page failed. It must stop no other."""
    log.error("%s", site.secrets.hide("".join(traceback.format_exception(error))))
    return site.secrets.hide(cause(error))


def list_page(site: Site, cursor: Cursor, get: Get, depth: int = FIRST_DEPTH) -> ListPage:
    assert site.frontpage
    if site.frontpage.harvest is None:
        return read_list(site, cursor, get(cursor.request))
    result = _harvest(site, site.frontpage.harvest, cursor.request.url, min(depth, site.depth), get)
    return read_list(site, cursor, result) if isinstance(result, Page) else ListPage("broken", problem=result)


def ad_page(site: Site, url: str, listed: Mapping[str, str], get: Get) -> AdPage:
    if site.linkpage is None:
        return read_ad(site, None, listed, url)
    if site.linkpage.harvest is None:
        return read_ad(site, get(Request(url)), listed, url)
    result = _harvest(site, site.linkpage.harvest, url, 1, get)
    return read_ad(site, result, listed, url) if isinstance(result, Page) else AdPage("broken", problem=result)


def _harvest(site: Site, harvest: Harvest, url: str, depth: int, get: Get) -> Page | str:
    """The XML that the config gave, or why it gave none."""
    from crawler.webharvest import run_config

    given = {name: values[0] if len(values) == 1 else values for name, values in site.vars.items()}
    with TemporaryDirectory(prefix="freshcrawl-") as folder:
        try:
            run = run_config(harvest.config, {**given, "url": url, "depth": str(depth)}, Path(folder), get)
            if harvest.result:
                body = run.variable(harvest.result).encode(errors="replace")
                return Page(url, body, headers=(("Content-Type", "application/xml; charset=utf-8"),))
        except (FetchFailed, Postponed, DatabaseUnavailable):
            raise
        except FreshcrawlError as error:
            return site.secrets.hide(str(error))
        except Exception as error:  # one config must not stop the other sites of its step
            return site.secrets.hide(f"{harvest.config.name} failed: {type(error).__name__}: {error}")
        written = [file for file in run.written if file.suffix.lower() == ".xml"] or run.written
        if not written:
            return f"{harvest.config.name} wrote no file. Name the variable that holds its XML with `result`"
        return Page(url, written[-1].read_bytes(), headers=(("Content-Type", "application/xml"),))


class Memo:
    """A `get` that keeps the pages of one run, and answers a request that it knows from its capture."""

    def __init__(self, site: Site, note: Mapping[str, object], known: Iterable[Capture] = ()) -> None:
        self.used: dict[int, Capture] = {}
        """In the order of the run's requests."""
        self.failure: FetchFailed | None = None
        """The first failed request, even if the config caught it: then its result may lack ads."""
        self._site = site
        self._note = note
        self._known = {capture.note["request"]: capture for capture in known if not is_trouble(capture.page.status)}

    def over(self, get: Get | None) -> Get:
        """With None, nothing is requested."""

        def answer(request: Request) -> Page:
            key = request_key(self._site, request)
            known = self.used.get(key) or self._known.get(key)
            if known is None:
                try:
                    if get is None:
                        raise FetchFailed("refused", "the config asks for a page that was never stored")
                    known = Capture(get(request), clock.now(), self._site.name)
                except FetchFailed as failure:
                    self.failure = self.failure or failure
                    raise
            self.used[key] = Capture(known.page, known.at, known.site, {**self._note, "request": key})
            return known.page

        return answer
