"""Scrapy's downloader with its middlewares, and the fetcher in place of its download handlers."""

from base64 import b64decode
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Protocol
from urllib.parse import quote, urlsplit

import scrapy
from scrapy.core import downloader
from scrapy.core.downloader.handlers.datauri import DataURIDownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadFailedError, DownloadTimeoutError, IgnoreRequest
from scrapy.http import Response, TextResponse
from scrapy.responsetypes import responsetypes
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future

from crawler.config.request import Request
from crawler.extraction.records import Page
from crawler.fetching.user_scrapy.inner.line import Line
from crawler.fetching.user_scrapy.messages import Defaults

_UNDONE = ("content-encoding", "transfer-encoding")


@dataclass(frozen=True)
class Passage:
    """On whose behalf a request is made."""

    id: int | None
    defaults: Defaults | None


PASSAGE: ContextVar[Passage] = ContextVar("passage", default=Passage(None, None))  # noqa: B039


class Observer(Protocol):
    async def around(self, request: scrapy.Request, fetch: Any) -> Response | scrapy.Request: ...


class Downloader(downloader.Downloader):
    line: Line
    observer: Observer | None = None

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._data = DataURIDownloadHandler(crawler)

    def fetch(self, request: scrapy.Request, spider: None = None) -> Any:  # type: ignore[override]
        if self.observer is None:
            return super().fetch(request)
        fetch = super().fetch
        return deferred_from_coro(self.observer.around(request, lambda: maybe_deferred_to_future(fetch(request))))

    async def _enqueue_request(self, request: scrapy.Request) -> Response:
        """Scrapy's slots hold nothing back, since the fetcher keeps the pace. Middlewares expect to find them."""
        request.meta[self.DOWNLOAD_SLOT], _ = self._get_slot(request)
        if request.url.startswith("data:"):
            return await self._data.download_request(request)
        passage = PASSAGE.get()
        answer = await self.line.download(passage.id, _ours(request, cookies=self.observer is None), _proxy(request))
        if answer.page:
            return response_to(request, answer.page)
        kind, message = answer.failure
        error: Any = IgnoreRequest(message)
        if kind == "network":
            error = (DownloadTimeoutError if "no complete answer" in message else DownloadFailedError)(message)
        error.download_id = answer.id
        raise error


class SiteHeaders:
    def process_request(self, request: scrapy.Request) -> None:
        if defaults := PASSAGE.get().defaults:
            for name, value in defaults.headers:
                request.headers.setdefault(name, value)


class SiteUserAgent:
    def process_request(self, request: scrapy.Request) -> None:
        if defaults := PASSAGE.get().defaults:
            request.headers.setdefault("User-Agent", defaults.user_agent)


def _pairs(headers: Any) -> list[tuple[str, str]]:
    return [(name.decode("latin-1"), _text(value)) for name, values in headers.items() for value in values]


def _text(value: bytes) -> str:
    return value.decode(errors="replace")


def _ours(request: scrapy.Request, *, cookies: bool) -> Request:
    """With `cookies`, no middleware of Scrapy's has turned the request's into a header."""
    joined: dict[str, str] = {}
    pairs = _pairs(request.headers)
    if cookies and (given := request.cookies):
        named = given.items() if isinstance(given, dict) else ((one["name"], one["value"]) for one in given)
        pairs += [("Cookie", f"{name!s}={value!s}") for name, value in named]
    for name, value in pairs:
        joined[name] = f"{joined[name]}{'; ' if name == 'Cookie' else ', '}{value}" if name in joined else value
    # This one is for the proxy, and over https the board would get it.
    joined.pop("Proxy-Authorization", None)
    return Request(request.url, request.method, tuple(joined.items()), request.body)


def _proxy(request: scrapy.Request) -> str | None:
    if not (proxy := request.meta.get("proxy")):
        return None
    parts = urlsplit(proxy if "://" in proxy else f"http://{proxy}")
    scheme, _, login = (request.headers.get("Proxy-Authorization") or b"").partition(b" ")
    if scheme.lower() == b"basic" and "@" not in parts.netloc:
        user, _, password = b64decode(login).partition(b":")
        parts = parts._replace(netloc=f"{quote(user, safe='')}:{quote(password, safe='')}@{parts.netloc}")
    return parts.geturl()


def response_to(request: scrapy.Request, page: Page, url: str | None = None) -> Response:
    headers = scrapy.http.Headers()
    for name, value in page.headers:
        if name.lower() not in _UNDONE:
            headers.appendlist(name, value)
    url = url or request.url
    kind = responsetypes.from_args(headers=headers, url=url, body=page.body)
    defaults = PASSAGE.get().defaults
    encoding: dict[str, Any] = {"encoding": defaults.encoding} if defaults and issubclass(kind, TextResponse) else {}
    return kind(url, status=page.status, headers=headers, body=page.body, request=request, **encoding)


def page_of(response: Response) -> Page:
    return Page(response.url, response.body, response.status, tuple(_pairs(response.headers)))
