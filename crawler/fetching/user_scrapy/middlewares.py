"""Sends the requests of sites that have no spider through the user's downloader middlewares.

Sites with equal settings share one process, and so one instance of each middleware.
"""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from itertools import count
from time import monotonic

from crawler.config.request import Request
from crawler.config.site import Site
from crawler.extraction.records import Page
from crawler.fetching.results import GRACE_S, FetchFailed, Postponed
from crawler.fetching.user_scrapy import messages
from crawler.fetching.user_scrapy.launcher import DIED, START_S, Process, defaults_of, import_folders
from crawler.fetching.user_scrapy.messages import Close, Crashed, Download, Downloaded, Loaded, Pass, Passed

Send = Callable[[Site, Request, float], Awaitable[Page]]
"""Makes one request under the origin rule, robots.txt and the pace, by a deadline."""

MAX_DOWNLOADS = 20
"""For one request of ours."""
MAX_HANGS = 2
"""Of one site in one step."""
_CLOSE_S = 3.0
_AT_LEAST_S = 8.0
"""Longer than a middleware may block for."""


class Middlewares:
    def __init__(self) -> None:
        self._hosts: dict[object, _Host] = {}
        self._hangs: Counter[str] = Counter()

    async def send(self, site: Site, request: Request, deadline: float, send: Send) -> Page:
        assert site.scrapy
        if monotonic() >= deadline:
            raise Postponed
        if self._hangs[site.name] >= MAX_HANGS:
            raise Postponed(f"the middlewares of {site.name} hang", "", site_only=True)
        key = site.scrapy.text, import_folders(site)
        if key not in self._hosts or self._hosts[key].was_lost:
            self._hosts[key] = _Host(site)
        passed = await self._hosts[key].pass_through(site, request, deadline, send)
        self._hangs[site.name] += passed.hung
        if passed.page is None:
            raise FetchFailed("middleware", site.secrets.hide(passed.problem))
        return replace(passed.page, url=request.url)

    async def close(self) -> None:
        await asyncio.gather(*(host.close() for host in self._hosts.values()))


class _Host:
    def __init__(self, site: Site) -> None:
        self.was_lost = False
        """It had started well, so another may."""
        self._process = Process(site, "middlewares")
        self._problem: str | None = None
        self._loaded_at = 0.0
        self._ids = count()
        self._inboxes: dict[int, asyncio.Queue[Download | Passed]] = {}
        self._opening = asyncio.ensure_future(asyncio.open_connection(sock=self._process.connection.dup()))
        self._reader = asyncio.create_task(self._read())
        self._last_heard = monotonic()

    async def _read(self) -> None:
        reader, writer = await self._opening
        writer.write(self._process.job)
        problem = DIED
        with suppress(EOFError, OSError):
            while not isinstance(message := await messages.read(reader), Crashed):
                self._last_heard = monotonic()
                if isinstance(message, Loaded):
                    self._loaded_at = self._last_heard
                elif isinstance(message, Passed) and message.id in self._inboxes:
                    self._inboxes[message.id].put_nowait(message)
                elif isinstance(message, Download):
                    self._route(message, writer)
            problem = message.problem
        writer.close()
        self._end(f"the middlewares cannot run: {problem}")

    def _route(self, download: Download, writer: asyncio.StreamWriter) -> None:
        """One that a middleware makes as it opens counts as the first site's."""
        passage = next(iter(self._inboxes), -1) if download.passage is None else download.passage
        if passage in self._inboxes:
            self._inboxes[passage].put_nowait(download)
        else:
            writer.write(messages.framed(Downloaded(download.id, None, ("refused", "the step is out of time"))))

    def _end(self, problem: str) -> None:
        self._problem, self.was_lost = self._problem or problem, bool(self._loaded_at)
        self._process.kill()
        for passage, inbox in self._inboxes.items():
            inbox.put_nowait(Passed(passage, problem=self._problem, hung=self.was_lost))

    async def pass_through(self, site: Site, request: Request, deadline: float, send: Send) -> Passed:
        passage = next(self._ids)
        if self._problem:
            return Passed(passage, problem=self._problem)
        self._inboxes[passage] = asyncio.Queue()
        try:
            return await self._pass(Pass(passage, request, defaults_of(site)), site, deadline, send)
        finally:
            del self._inboxes[passage]

    async def _pass(self, asked: Pass, site: Site, deadline: float, send: Send) -> Passed:
        _, writer = await self._opening
        await asyncio.sleep(0)  # the job goes first
        writer.write(messages.framed(asked))
        latest, failures = deadline + GRACE_S, dict[int | None, FetchFailed]()
        for _ in range(MAX_DOWNLOADS + 1):
            waited_from = monotonic()
            message = await self._next(asked.id, site, latest)
            if isinstance(message, Passed):
                if message.failed in failures:
                    raise failures[message.failed]
                return message
            # Time that the process took to start, or spent on another site, must not cost this one its turn.
            deadline = min(deadline + monotonic() - waited_from, latest)
            try:
                own = replace(site, proxy=message.proxy or site.proxy, headers=())
                answer = Downloaded(message.id, await send(own, message.request, deadline))
            except FetchFailed as failure:
                failures[message.id] = failure
                answer = Downloaded(message.id, None, (failure.kind, str(failure)))
            if not writer.is_closing():
                writer.write(messages.framed(answer))
        return Passed(
            asked.id, problem=f"a middleware makes more than {MAX_DOWNLOADS} requests for one page", hung=True
        )

    async def _next(self, passage: int, site: Site, latest: float) -> Download | Passed:
        started = monotonic()
        patience = max(min(site.timeout.total_seconds(), latest - started), _AT_LEAST_S)
        loaded_by = max(min(started + START_S, latest), started + START_S / 3)
        while monotonic() < (max(started, self._loaded_at) + patience if self._loaded_at else loaded_by):
            with suppress(TimeoutError):
                async with asyncio.timeout(0.5):
                    return await self._inboxes[passage].get()
        problem = f"a middleware hangs: it gave no answer within {monotonic() - started:.0f} s"
        if self._last_heard <= max(started, self._loaded_at):
            self._end(problem)
        return Passed(passage, problem=problem, hung=True)

    async def close(self) -> None:
        if self._loaded_at and not self._problem:
            (await self._opening)[1].write(messages.framed(Close("finished")))
            await asyncio.wait([self._reader], timeout=_CLOSE_S)
        self._process.kill()
        self._reader.cancel()
