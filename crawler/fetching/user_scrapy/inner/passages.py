"""Passes the fetcher's requests through the user's downloader middlewares."""

import asyncio
import signal
from collections.abc import AsyncIterator
from typing import Any

import scrapy
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.utils.defer import maybe_deferred_to_future

from crawler.fetching.user_scrapy.inner.downloader import PASSAGE, Downloader, Passage, page_of
from crawler.fetching.user_scrapy.inner.line import Line, describe, spawn
from crawler.fetching.user_scrapy.messages import Close, Loaded, Pass, Passed

BLOCKS_FOR_S = 5
"""A middleware that holds the process for longer is interrupted, since other sites wait for it."""
_MAX_REQUESTS = 20


class Hung(Exception):
    pass


class Passages:
    def __init__(self, crawler: Crawler, line: Line) -> None:
        self._crawler = crawler
        self._line = line
        self._open = asyncio.Event()
        self._closing = asyncio.Event()

    async def run(self) -> None:
        Downloader.line = self._line
        self._crawler.spidercls.start = self._start  # type: ignore[method-assign,assignment]
        self._crawler.signals.connect(self._opened, signals.engine_started)
        spawn(self._line.listen(self._handle))
        await self._crawler.crawl_async()

    async def _start(self) -> AsyncIterator[Any]:
        """Keeps the spider open."""
        await self._closing.wait()
        return
        yield

    def _opened(self) -> None:
        self._line.send(Loaded([]))
        self._open.set()
        signal.signal(signal.SIGALRM, _interrupt)
        spawn(_put_off_the_alarm())

    def _handle(self, message: Pass | Close) -> None:
        if isinstance(message, Pass):
            spawn(self._answer(message))
        else:
            self._line.abandon_downloads()
            self._closing.set()
            spawn(self._crawler.engine.close_spider_async(reason=message.reason))

    async def _answer(self, asked: Pass) -> None:
        await self._open.wait()
        PASSAGE.set(Passage(asked.id, asked.defaults))
        try:
            passed = await self._pass(asked)
        except (Exception, SystemExit) as error:
            what = "drops the request" if isinstance(error, IgnoreRequest) else "fails"
            problem = f"a middleware {what}: {describe(error)}"
            passed = Passed(asked.id, None, getattr(error, "download_id", None), problem, isinstance(error, Hung))
        self._line.send(passed)

    async def _pass(self, asked: Pass) -> Passed:
        ours = asked.request
        meta = {"site": asked.defaults.site, "verbatim_url": True}
        result: Any = scrapy.Request(ours.url, None, ours.method, ours.headers, ours.body, meta=meta, dont_filter=True)
        for _ in range(_MAX_REQUESTS):
            result = await maybe_deferred_to_future(self._crawler.engine.downloader.fetch(result))
            if not isinstance(result, scrapy.Request):
                return Passed(asked.id, page_of(result))
        return Passed(asked.id, problem=f"a middleware loops: it gave {_MAX_REQUESTS} requests for one page", hung=True)


def _interrupt(*_: object) -> None:
    raise Hung(f"it held up the process for {BLOCKS_FOR_S} s")


async def _put_off_the_alarm() -> None:
    while True:
        signal.setitimer(signal.ITIMER_REAL, BLOCKS_FOR_S + 0.5, BLOCKS_FOR_S)
        await asyncio.sleep(0.5)
