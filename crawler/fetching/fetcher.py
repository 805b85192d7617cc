"""Gets a page for a site: the origin rule, robots.txt, the pace, redirects and retries."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING, Any, TypeVar

import ada_url
import scrapy

from crawler.config import clock
from crawler.config.normalise import is_normal
from crawler.config.request import Request
from crawler.config.site import Site
from crawler.config.urls import MAX_URL_LENGTH, host_of, origin_of
from crawler.extraction.records import Page
from crawler.fetching import robots
from crawler.fetching.gate import Gate, Hosts, Load
from crawler.fetching.results import (
    CONDITIONS,
    GRACE_S,
    REDIRECTS,
    USUAL,
    Fetched,
    FetchFailed,
    Manner,
    Postponed,
    SpiderRequest,
    is_trouble,
    redirect_target,
)
from crawler.fetching.sessions import Session
from crawler.fetching.user_scrapy.middlewares import Middlewares

if TYPE_CHECKING:
    from scrapy.core.engine import ExecutionEngine

    from crawler.fetching.browser import Browser
    from crawler.fetching.sharing import SharedPages

T = TypeVar("T")
Fetch = Callable[["Fetcher", Request, float], Coroutine[Any, Any, Page]]

MAX_REDIRECTS = 10
MAX_ROBOTS_REDIRECTS = 5
MAX_THREADS = 500
"""A Web-Harvest run holds one while it waits for its host, so there must be enough for all hosts."""
RETRY_WAITS_S = (0.5, 1.0)
RETRIED = frozenset({408, 429, 500, 502, 503, 504, 522, 524})
_CREDENTIALS = ("authorization", "cookie")
_ROBOTS = Manner(max_size=robots.MAX_BYTES, cut=True)


def _moment(value: str | None) -> datetime | None:
    try:
        moment = parsedate_to_datetime(value or "")
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC)


def retry_after_s(page: Page) -> float | None:
    """A date counts from the response's own, since the server's clock may differ from ours."""
    value = (page.header("Retry-After") or "").strip()
    if value.replace(".", "", 1).isdecimal():
        return float(value)
    until = _moment(value)
    return max((until - (_moment(page.header("Date")) or clock.now())).total_seconds(), 0) if until else None


def _redirected(request: Request, status: int, url: str) -> Request:
    same_host = host_of(url).removeprefix("www.") == host_of(request.url).removeprefix("www.")
    dropped = CONDITIONS if same_host else CONDITIONS + _CREDENTIALS
    headers = tuple(pair for pair in request.headers if pair[0].lower() not in dropped)
    if status in (307, 308):
        return replace(request, url=url, headers=headers)
    return Request(url, headers=tuple(pair for pair in headers if pair[0].lower() != "content-type"))


def _for_scrapy(request: Request, meta: dict[str, Any]) -> scrapy.Request:
    try:
        return scrapy.Request(request.url, method=request.method, headers=request.headers, body=request.body, meta=meta)
    except UnicodeError:
        raise FetchFailed("refused", "the request cannot be sent: a header is not valid text") from None


class Fetcher:
    """Deadlines are in time.monotonic(). Every method that takes one may raise FetchFailed or Postponed."""

    def __init__(self, engine: "ExecutionEngine", hosts: Hosts) -> None:
        self.counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """Per site: requests, and those that failed, by status."""
        self.outside: defaultdict[str, set[str]] = defaultdict(set)
        """Per site: the `hosts` lines that its rendered pages would need for all their scripts and data."""
        self.shared: SharedPages | None = None
        self.notes: dict[str, str] = {}
        """Per site: what its spider's run has to report, though it did not fail."""
        self._sessions: dict[str, Session] = {}
        self._middlewares = Middlewares()
        self._at_exit: list[Callable[[], None]] = []
        self._engine = engine
        self._hosts = hosts
        self._robots = robots.Robots(hosts)
        self._gates: dict[str, Gate] = {}
        self._load = Load()
        self._threads = ThreadPoolExecutor(MAX_THREADS)
        self._browser: Browser | None = None

    async def __aenter__(self) -> "Fetcher":
        self._watcher = asyncio.create_task(self._hand_over_hosts())
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(self._middlewares.close(), *map(self.in_thread, self._at_exit))
        self._watcher.cancel()
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._browser:
            await self._browser.close()
        for gate in self._gates.values():
            gate.release()

    def at_exit(self, work: Callable[[], None]) -> None:
        """It runs in a thread, once the step's requests are done."""
        self._at_exit.append(work)

    async def _hand_over_hosts(self) -> None:
        while True:
            await asyncio.sleep(0.5)
            for host in self._hosts.asked_for() & self._gates.keys():
                self._gates[host].hand_over_if_due()

    def gate(self, host: str) -> Gate:
        if host not in self._gates:
            self._gates[host] = Gate(host, self._hosts, self._load)
        return self._gates[host]

    def blocked(self, site: Site, url: str) -> None:
        """The page at this URL was a block page, though its status was good."""
        self.gate(host_of(url)).blocked(site)

    async def get(self, site: Site, request: Request, deadline: float, manner: Manner = USUAL) -> Fetched:
        """The page as a visitor sees it: rendered, if the site says so."""
        if site.shared and self.shared and manner.purpose != "own":
            return await self.shared.get(site, request, manner, partial(self._get, site, request, deadline))
        return await self._get(site, request, deadline, manner)

    async def _get(self, site: Site, request: Request, deadline: float, manner: Manner) -> Fetched:
        fetched = await self.download(site, request, deadline, manner)
        if site.render and fetched.page.status == 200 and "html" in (fetched.page.header("Content-Type") or "html"):
            from crawler.fetching.browser import Browser

            self._browser = self._browser or Browser(self)
            return await self._browser.render(site, fetched, deadline)
        return fetched

    async def in_thread(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)

    async def blocking(
        self, site: Site, deadline: float, work: Callable[[Callable[[Request], Page]], T], fetch: Fetch | None = None
    ) -> T:
        """Runs `work` in a thread, and gives it a plain function that gets a page, through `fetch` if there is one."""
        loop = asyncio.get_running_loop()

        def get(request: Request) -> Page:
            if fetch:
                return asyncio.run_coroutine_threadsafe(fetch(self, request, deadline), loop).result()
            return asyncio.run_coroutine_threadsafe(self.get(site, request, deadline), loop).result().page

        return await self.in_thread(partial(work, get))

    async def download(self, site: Site, request: Request, deadline: float, manner: Manner = USUAL) -> Fetched:
        if isinstance(request, SpiderRequest):
            site, manner = request.site_for(site), replace(manner, follow=False)
        if not site.session:
            return await self._follow(site, request, deadline, manner)
        if site.name not in self._sessions:
            self._sessions[site.name] = Session(site, self._hosts, self._follow)
        return await self._sessions[site.name].download(site, request, deadline, manner)

    async def _follow(self, site: Site, request: Request, deadline: float, manner: Manner) -> Fetched:
        redirects: list[Page] = []
        has_middlewares = site.scrapy and site.scrapy.shape_requests and not isinstance(request, SpiderRequest)
        while True:
            # A redirect may use the grace, so that the request before it was not in vain.
            turn_by = deadline + GRACE_S / 2 if redirects else deadline
            try:
                request = self._permitted(site, request, redirected=bool(redirects))
                if has_middlewares:
                    page = await self._middlewares.send(
                        site, request, turn_by, partial(self._for_middleware, manner, request.url)
                    )
                else:
                    await self._obey_robots(site, request.url, deadline)
                    page = await self._with_retries(site, request, turn_by, deadline, manner)
            except FetchFailed as failure:
                failure.redirected_to = request.url if redirects else None
                raise
            target = redirect_target(page) if manner.follow else None
            if target is None:
                return Fetched(page, tuple(redirects))
            redirects.append(page)
            if len(redirects) > MAX_REDIRECTS:
                raise FetchFailed("refused", f"more than {MAX_REDIRECTS} redirects")
            request = _redirected(request, page.status, target)

    async def _for_middleware(self, manner: Manner, url: str, site: Site, request: Request, deadline: float) -> Page:
        if manner.spool and request.url.partition("?")[0] != url.partition("?")[0]:
            manner = replace(manner, spool=None, max_size=None, cut=False)  # its own request, whose answer it will read
        request = self._permitted(site, request, redirected=False)
        await self._obey_robots(site, request.url, deadline)
        return await self._with_retries(site, request, deadline, deadline, manner)

    @staticmethod
    def _permitted(site: Site, request: Request, *, redirected: bool) -> Request:
        """The request with its URL as a browser would send it."""
        if len(request.url) > MAX_URL_LENGTH:
            raise FetchFailed("refused", f"the URL is longer than {MAX_URL_LENGTH} characters")
        try:
            url = request.url if is_normal(request.url) else ada_url.normalize_url(request.url).partition("#")[0]
        except ValueError:
            url = ""
        is_http = url.startswith(("http://", "https://"))
        if is_http and site.origins.allows(url):
            return request if url == request.url else replace(request, url=url)
        shown = ("redirects to " if redirected else "") + site.secrets.hide(url or request.url)[:300]
        if not is_http:
            raise FetchFailed("refused", f"{shown}: not an http or https URL")
        hint = site.origins.hint(url)
        raise FetchFailed("origin", f"{shown}: outside the site's origins. To allow it, add `{hint}`")

    async def _obey_robots(self, site: Site, url: str, deadline: float) -> None:
        origin = origin_of(url)
        rules = self._robots.known(origin) or await self._robots.load(
            site, origin, partial(self._download_robots, site, deadline)
        )
        self.gate(origin.partition("://")[2]).obey(site, origin, rules.crawl_delay(site))
        if not rules.allow(site, url):
            self.counts[site.name]["barred_by_robots"] += 1
            raise FetchFailed("robots", f"barred by {origin}/robots.txt")

    async def _download_robots(self, site: Site, deadline: float, url: str) -> Page:
        asking = site
        for _ in range(MAX_ROBOTS_REDIRECTS):
            page = await self._with_retries(asking, Request(url), deadline, deadline, _ROBOTS, is_robots=True)
            target = redirect_target(page)
            if target is None:
                return page
            asking = robots.as_visitor(site, target)
            url = self._permitted(asking, Request(target), redirected=True).url
        return await self._with_retries(asking, Request(url), deadline, deadline, _ROBOTS, is_robots=True)

    async def _with_retries(
        self, site: Site, request: Request, turn_by: float, deadline: float, manner: Manner, *, is_robots: bool = False
    ) -> Page:
        gate = self.gate(host_of(request.url))
        attempt = partial(self._attempt, site, gate, request, deadline, manner, is_robots=is_robots)
        await gate.enter(site, turn_by)
        try:
            if manner.on_turn:
                manner.on_turn()
        except BaseException:
            gate.leave(was_sent=False)
            raise
        result = await attempt()
        if isinstance(result, Page) and manner.is_answer and manner.is_answer(result):
            return result
        for wait in RETRY_WAITS_S if manner.retry else ():
            passing = result.status in RETRIED if isinstance(result, Page) else result.kind == "network"
            if not passing or monotonic() + wait >= deadline or not gate.may_retry(site):
                break
            await asyncio.sleep(wait)
            try:
                await gate.enter(site, deadline)
            except Postponed:
                break
            result = await attempt()
        if isinstance(result, FetchFailed):
            if result.kind == "network":
                gate.failed(site, str(result), "host" if is_robots else "network")
            raise result
        # Object stores answer 403 for a robots.txt that they lack, and a dead board's front server still redirects.
        if is_trouble(result.status) and not (is_robots and result.status == 403):
            is_hosts = is_robots or result.status == 429 or retry_after_s(result) is not None
            gate.failed(site, f"HTTP {result.status}", "host" if is_hosts else "site")
        elif not is_robots and result.status not in REDIRECTS:
            gate.answered(site)
        return result

    async def _attempt(
        self, site: Site, gate: Gate, request: Request, deadline: float, manner: Manner, *, is_robots: bool
    ) -> Page | FetchFailed:
        """One request. The caller has entered the gate."""
        was_sent = False
        headers: tuple[tuple[str, str], ...] = ()
        counts = self.counts[site.name]
        counts["requests"] += 1

        def on_sent() -> None:
            nonlocal was_sent
            was_sent = True
            gate.sent()

        def on_head(status: int, found: tuple[tuple[str, str], ...]) -> None:
            """A 429 closes the gate at once, however slow or large its body."""
            nonlocal headers
            headers = found
            if status >= 400 and not (is_robots and status < 500 and status != 429):
                counts[f"http_{status}"] += 1
            if is_trouble(status):
                asked = retry_after_s(Page(request.url, b"", status, found))
                if asked is not None or status == 429:
                    gate.pause(2.0 ** min(gate.failures, 9) if asked is None else asked)

        left = deadline + GRACE_S - monotonic()
        meta = {
            "site": site,
            "on_sent": on_sent,
            "on_head": on_head,
            "verbatim_url": True,
            "download_slot": gate.host,
            "download_timeout": max(left if manner.spool else min(site.timeout.total_seconds(), left), 0.01),
            "download_maxsize": manner.max_size or site.max_size,
            "cut_at_maxsize": manner.cut,
            "spool": manner.spool,
        }
        try:
            response = await self._engine.download_async(_for_scrapy(request, meta))
            return Page(request.url, response.body, response.status, headers)
        except FetchFailed as error:
            counts["network_errors" if error.kind == "network" else "refused"] += 1
            return error
        finally:
            gate.leave(was_sent=was_sent)
