"""Runs a user's spider one request at a time, as the fetcher's side says, and reports what each request led to."""

import asyncio
import inspect
import logging
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from contextvars import ContextVar
from itertools import count
from typing import Any
from weakref import WeakKeyDictionary

import scrapy
from scrapy import signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, DontCloseSpider, IgnoreRequest
from scrapy.http import Response
from scrapy.spiders import SitemapSpider
from scrapy.utils.misc import build_from_crawler, load_object
from xxhash import xxh3_64_intdigest

from crawler.config.request import Request
from crawler.fetching.user_scrapy.inner import saving
from crawler.fetching.user_scrapy.inner.downloader import PASSAGE, Downloader, Passage, page_of, response_to
from crawler.fetching.user_scrapy.inner.line import Line, describe, spawn
from crawler.fetching.user_scrapy.inner.settings import Asked
from crawler.fetching.user_scrapy.messages import MAIN, Close, Done, Job, Opened, Received, Scheduled, Turn

STARTS_AT_ONCE = 1000
"""`start` may be endless, so it is paused until these are dealt with."""
MAX_WAITING = 200_000
MAX_ITEMS = 100_000
"""Of one response."""
MAX_HOPS = 30
"""Redirects, retries and the like, of one request."""

_IN_MIDDLEWARE: ContextVar[bool] = ContextVar("in_middleware", default=False)


class Turns(BaseScheduler):
    """It is the crawler's scheduler too."""

    def __init__(self, crawler: Crawler, line: Line, job: Job, asked: Asked) -> None:
        assert job.spider
        self._crawler = crawler
        self._line = line
        self._job = job
        self._spider = job.spider
        self._asked = asked
        self._ids = count()
        self._waiting: dict[int, scrapy.Request] = {}
        self._latest: dict[str, scrapy.Request] = {}
        """For each callback."""
        self._released: deque[scrapy.Request] = deque()
        self._chains: WeakKeyDictionary[scrapy.Request, tuple[int, int]] = WeakKeyDictionary()
        """For a request that a turn or a middleware made: the key of its response, and its hops so far."""
        self._turn: Turn | None = Turn()
        self._done = Done()
        self._starting = True
        self._start_goes_on: asyncio.Event | None = None
        self._idling = False

    async def run(self) -> None:
        crawler, this = self._crawler, self

        class Scheduler(BaseScheduler):
            @classmethod
            def from_crawler(cls, crawler: Crawler) -> Any:
                return this._take_over()

        self._passage = Passage(None, await self._line.receive())
        Downloader.line, Downloader.observer = self._line, self
        crawler.settings.set("SCHEDULER", Scheduler, crawler.settings.getpriority("SCHEDULER") or 0)
        crawler.signals.connect(self._scraped, signals.item_scraped)
        crawler.signals.connect(self._dropped, signals.item_dropped)
        crawler.signals.connect(self._failed, signals.item_error)
        crawler.signals.connect(self._failed, signals.spider_error)
        for name in ("scrapy.core.engine", "scrapy.utils.signal"):
            logging.getLogger(name).addFilter(self._logged)
        spawn(self._line.listen(self._handle))
        await crawler.crawl_async(**self._spider.arguments)
        self._line.send(self._done)

    def _take_over(self) -> "Turns":
        """Once the spider exists, and before it starts."""
        crawler = self._crawler
        spider: Any = crawler.spider
        names = "sitemap_urls" if isinstance(spider, SitemapSpider) else "start_urls"
        if self._spider.start_urls:
            setattr(spider, names, list(self._spider.start_urls))
        self._dupes = build_from_crawler(load_object(crawler.settings["DUPEFILTER_CLASS"]), crawler)
        self._dupes.open()
        self._own_start, spider.start = spider.start, self._start
        # A spider that asks to be closed makes no more requests, but stays to read the pages of its ads.
        self._close = crawler.engine.close_spider_async
        crawler.engine.close_spider_async = self._stop  # type: ignore[method-assign]
        urls = _strings([*getattr(spider, "start_urls", ()), *getattr(spider, "sitemap_urls", ())])
        domains = getattr(spider, "allowed_domains", None) or ()
        domains = _strings([domains] if isinstance(domains, str) else domains)
        self._line.send(Opened(urls, domains, self._asked.delay_s, self._version(type(spider))))
        return self

    def _version(self, kind: type) -> int:
        source = ""
        with suppress(OSError, TypeError):
            source = inspect.getsource(inspect.getmodule(kind) or kind)
        given = self._job.secrets.hide(repr((self._job.settings, self._spider.arguments)))
        return xxh3_64_intdigest((source + given).encode(errors="replace")) >> 1

    async def _start(self) -> AsyncIterator[Any]:
        spider: Any = self._crawler.spider
        try:
            if self._job.mode == "replay":
                return
            is_old = hasattr(spider, "start_requests") and self._own_start.__module__.startswith("scrapy.")
            numbers = count(1)
            async for one in _each(spider.start_requests()) if is_old else self._own_start():
                yield one
                if next(numbers) % STARTS_AT_ONCE == 0:
                    self._starting, self._start_goes_on = False, asyncio.Event()
                    self._wake()
                    await self._start_goes_on.wait()
        finally:
            self._starting = False
            self._wake()

    async def _stop(self, *, reason: str = "cancelled") -> None:
        self._done.stopped = self._done.stopped or reason

    def _handle(self, message: Turn | Close) -> None:
        if isinstance(message, Close):
            self._turn = None
            self._released.clear()
            self._line.abandon_downloads()
            self._crawler.engine.close_spider_async = self._close  # type: ignore[method-assign]
            spawn(self._close(reason=message.reason))
            return
        self._turn = message
        if message.scheduled is not None:
            self._release(self._waiting.pop(message.scheduled))
        elif message.saved:
            if self._job.mode == "replay":
                self._waiting.clear()
            try:
                assert self._crawler.spider
                like = self._latest.get(message.saved["like"])
                self._release(saving.restore(message.saved, self._crawler.spider, like))
            except Exception as error:
                self._done.errors.append(describe(error))
        elif self._start_goes_on:
            self._start_goes_on.set()
            self._starting, self._start_goes_on = True, None
        else:
            self._idling = True
            spawn(self._be_idle())
        self._wake()

    def _release(self, request: scrapy.Request) -> None:
        self._chains[request] = MAIN, 0
        self._released.append(request)

    async def _be_idle(self) -> None:
        while True:
            answers = self._crawler.signals.send_catch_log(
                signals.spider_idle, spider=self._crawler.spider, dont_log=(DontCloseSpider, CloseSpider)
            )
            stays = any(isinstance(getattr(answer, "value", None), DontCloseSpider) for _, answer in answers)
            if self._done.requests or not stays:
                break
            await asyncio.sleep(0.2)
        self._idling = False
        self._wake()

    def _wake(self) -> None:
        if slot := self._crawler.engine._slot:
            slot.nextcall.schedule()

    # The scheduler.

    def has_pending_requests(self) -> bool:
        return True

    def enqueue_request(self, request: scrapy.Request) -> bool:
        if not request.dont_filter and self._dupes.request_seen(request):
            return False
        if request in self._chains:
            self._released.append(request)
            return True
        if len(self._waiting) >= MAX_WAITING:
            self._line.crash(f"it loops: it has more than {MAX_WAITING:,} requests waiting")
        assert self._crawler.spider
        self._waiting[number := next(self._ids)] = self._latest[saving.callback_name(request)] = request
        given = (*saving.texts_given(request.cb_kwargs), *saving.texts_given(request.meta))
        self._done.requests.append(
            Scheduled(
                number,
                Request(request.url, request.method, body=request.body),
                saving.callback_name(request),
                request.priority,
                request.dont_filter,
                saving.save(request, self._crawler.spider),
                given,
            )
        )
        return True

    def next_request(self) -> scrapy.Request | None:
        if self._released:
            return self._released.popleft()
        engine: Any = self._crawler.engine
        is_busy = self._starting or self._idling or engine._slot.inprogress or not engine.scraper.slot.is_idle()
        if self._turn and not is_busy:
            self._line.send(self._done)
            self._turn, self._done = None, Done()
        return None

    async def around(
        self, request: scrapy.Request, fetch: Callable[[], Awaitable[Response | scrapy.Request]]
    ) -> Response | scrapy.Request:
        """Around the downloader's middlewares."""
        PASSAGE.set(self._passage)
        if _IN_MIDDLEWARE.get():
            return await fetch()
        digest = xxh3_64_intdigest(f"{request.method} {request.url} ".encode() + request.body) >> 1
        key, hops = self._chains.pop(request, (digest, 0))
        if self._turn is None:
            raise IgnoreRequest("the spider is paused")
        if page := self._turn.answers.get(key):
            self._line.send(Received(key, page))
            return response_to(request, page, page.url)
        if self._job.mode == "replay":
            raise IgnoreRequest("this page was not stored")
        entered = _IN_MIDDLEWARE.set(True)
        try:
            if hops > MAX_HOPS:
                raise RuntimeError(f"a middleware loops: it gave {MAX_HOPS} requests for one page")
            result = await fetch()
        except Exception as error:
            if not hasattr(error, "download_id") and not isinstance(error, IgnoreRequest):
                self._done.errors.append(describe(error))
            raise
        finally:
            _IN_MIDDLEWARE.reset(entered)
        if isinstance(result, Response):
            self._line.send(Received(key, page_of(result)))
        else:
            self._chains[result] = key, hops + 1
        return result

    # Scrapy's signals.

    def _scraped(self, item: Any) -> None:
        if len(self._done.items) >= MAX_ITEMS:
            self._line.crash(f"it loops: it gave more than {MAX_ITEMS:,} items for one page")
        try:
            self._done.items.append(saving.item_json(item))
        except (TypeError, ValueError, RecursionError):
            hint = " A pipeline's process_item must return the item." if item is None else ""
            self._done.errors.append(f"it gave a {type(item).__name__}, which cannot be read as an item.{hint}")
        asyncio.get_running_loop().call_soon(self._wake)

    def _dropped(self) -> None:
        self._done.dropped += 1
        asyncio.get_running_loop().call_soon(self._wake)

    def _failed(self, failure: Any) -> None:
        if not hasattr(failure.value, "download_id") and len(self._done.errors) < 10:
            self._done.errors.append(describe(failure.value))
        asyncio.get_running_loop().call_soon(self._wake)

    def _logged(self, record: logging.LogRecord) -> bool:
        """For an error in a signal's handler or at the close, Scrapy has no signal."""
        if record.exc_info and record.exc_info[1] and record.levelno >= logging.ERROR:
            self._done.errors.append(describe(record.exc_info[1]))
        return True


async def _each(values: Any) -> AsyncIterator[Any]:
    for value in values or ():
        yield value


def _strings(values: Any) -> list[str]:
    return [value for value in values if isinstance(value, str)]
