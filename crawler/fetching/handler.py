"""Scrapy's download handler for http and https: one request, one response, no redirect and no retry.

Scrapy's own handlers share one resolver and one pool among all requests. We need both per site, for `allow_private`
and the proxy, and we need to know the moments at which a request leaves and its status arrives.
"""

import asyncio
import os
import socket
import ssl
import string
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property, partial
from http.cookies import CookieError
from types import SimpleNamespace
from typing import BinaryIO
from urllib.parse import quote, urlsplit

import aiohttp
from aiohttp.client_proto import ResponseHandler
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from yarl import URL

from crawler.config.site import Site
from crawler.config.urls import origin_of
from crawler.fetching.addresses import PrivateAddress, PublicResolver, Resolver
from crawler.fetching.compression import decompress
from crawler.fetching.heads import ForgivingProtocol
from crawler.fetching.proxies import as_address, environment_proxy
from crawler.fetching.results import FetchFailed

LONGEST_HEADER = 2**16
_LOOK_UPS_AT_ONCE = 200
_LOOK_UP_BEFORE_PROXY_S = 2
# Python's own list, and after it the older suites that browsers still offer.
_CIPHERS = "@SECLEVEL=2:ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES:DHE+AES:kRSA+AESGCM:kRSA+AES:!aNULL:!aDSS:!PSK:!AESCCM"


async def _on_sent(_session: aiohttp.ClientSession, context: SimpleNamespace, _params: object) -> None:
    context.trace_request_ctx["on_sent"]()


class _Pool:
    """Sites share their connections, or a host of many sites would keep an idle socket for each."""

    def __init__(self, resolver: Resolver) -> None:
        self.resolver = resolver
        self.connector = aiohttp.TCPConnector(limit=0, resolver=resolver, ttl_dns_cache=300)
        protocol: type[ResponseHandler] = ForgivingProtocol
        self.connector._factory = partial(protocol, loop=asyncio.get_running_loop())


def _open_session(pool: _Pool, cookies: aiohttp.CookieJar, proxy: str | None) -> aiohttp.ClientSession:
    trace = aiohttp.TraceConfig()
    trace.on_request_headers_sent.append(_on_sent)
    session = aiohttp.ClientSession(
        connector=pool.connector,
        connector_owner=False,
        cookie_jar=cookies,
        proxy=proxy,
        trace_configs=[trace],
        auto_decompress=False,
        skip_auto_headers=("Content-Type",),
        max_line_size=LONGEST_HEADER,
        max_field_size=LONGEST_HEADER,
    )
    # aiohttp would repeat a request on a dropped connection at once, which is past the gate and off the pace.
    session._retry_connection = False
    return session


class _FixedCookies(aiohttp.CookieJar):
    """Only the site's `cookies`. A spider keeps those that the board sets in jars of its own."""

    def update_cookies_from_headers(self, headers: object, response_url: URL) -> None:
        pass


class _Client:
    """One site's cookies."""

    def __init__(self, site: Site, plain: _Pool, guarded: _Pool) -> None:
        self._site = site
        self._plain = plain
        self._guarded = plain if site.allow_private else guarded
        jar = _FixedCookies if site.spider and not site.session else aiohttp.CookieJar
        self._cookies = jar(unsafe=True, quote_cookie=False)  # unsafe: also on IP addresses
        self._cookies.update_cookies(site.cookies)
        self._by_proxy: dict[str | None, aiohttp.ClientSession] = {}
        self.by_origin: dict[tuple[str, str | None], aiohttp.ClientSession] = {}

    async def open(self, origin: str, own_proxy: str | None) -> aiohttp.ClientSession:
        """`own_proxy` is the site's, or one that its middleware chose for this request."""
        proxy = own_proxy or environment_proxy(origin)
        name = urlsplit(origin).hostname or ""
        if proxy and not (own_proxy or self._site.allow_private or as_address(name)):
            # A variable that was set for other programs must not switch the guard off. But behind a proxy there may
            # be no public DNS at all.
            with suppress(OSError):
                async with asyncio.timeout(_LOOK_UP_BEFORE_PROXY_S):
                    await self._guarded.resolver.resolve(name, 0, socket.AF_UNSPEC)
        if proxy not in self._by_proxy:
            self._by_proxy[proxy] = _open_session(self._plain if proxy else self._guarded, self._cookies, proxy)
        return self.by_origin.setdefault((origin, own_proxy), self._by_proxy[proxy])

    async def close(self) -> None:
        for session in self._by_proxy.values():
            await session.close()


def _too_large(limit: int) -> FetchFailed:
    return FetchFailed("refused", f"the page is larger than max_size ({limit:,} bytes)")


def _describe(error: Exception) -> str:
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return f"the certificate of {error.host} is not trusted: {error.certificate_error}"
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return f"cannot resolve {error.host}"
    if isinstance(error, aiohttp.ClientSSLError):
        cause = getattr(error.os_error, "reason", None) or error.os_error
        return f"no secure connection to {error.host}:{error.port} can be agreed: {cause}"
    if isinstance(error, aiohttp.ClientConnectorError):
        proxy = "the proxy " if isinstance(error, aiohttp.ClientProxyConnectionError) else ""
        cause = os.strerror(error.errno) if error.errno else error.os_error
        return f"cannot connect to {proxy}{error.host}:{error.port}: {cause}"
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return f"the proxy answered HTTP {error.status}"
    if isinstance(error, aiohttp.ClientResponseError):
        return f"not a valid HTTP response: {error.message}"
    return f"{type(error).__name__}: {error}"


def _failure(site: Site, error: Exception) -> FetchFailed:
    # A ValueError of our own making, such as a line break in a header, says nothing about the host.
    ours = isinstance(error, aiohttp.InvalidURL) or not isinstance(error, aiohttp.ClientError | OSError)
    cause = f"the request cannot be sent: {error}" if ours else _describe(error)
    return FetchFailed("refused" if ours else "network", " ".join(site.secrets.hide(cause).split())[:300])


def _header(name: bytes, value: bytes) -> tuple[str, str]:
    try:
        return name.decode(), value.decode()
    except UnicodeDecodeError:
        # A browser asks for the very bytes that a redirect names, be they GBK or Big5.
        is_url = name.lower() == b"location"
        return name.decode("latin-1"), quote(value, string.punctuation) if is_url else value.decode("latin-1")


class Handler(BaseDownloadHandler):
    """Reads `site`, `download_timeout` and `download_maxsize` from a request's meta.

    Calls its `on_sent()`, and `on_head(status, headers)` with the headers as text, in the server's order and case.
    With a `spool`, the body of a 200 goes there as it came, and the site's `timeout` is for each silence.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._clients: dict[tuple[str, bool], _Client] = {}
        self._threads = ThreadPoolExecutor(_LOOK_UPS_AT_ONCE)

    @cached_property
    def _pools(self) -> tuple[_Pool, _Pool]:
        return _Pool(Resolver(self._threads)), _Pool(PublicResolver(self._threads))

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        context.set_ciphers(_CIPHERS)
        return context

    async def download_request(self, request: Request) -> Response:
        meta = request.meta
        site: Site = meta["site"]
        timeout, spool = meta["download_timeout"], meta.get("spool")
        silence = site.timeout.total_seconds() if spool else None
        try:
            key = site.name, bool(site.cookies)  # a robots.txt on another host is asked for without them
            if key not in self._clients:
                self._clients[key] = _Client(site, *self._pools)
            client, origin = self._clients[key], origin_of(request.url)
            session = client.by_origin.get((origin, site.proxy)) or await client.open(origin, site.proxy)
            async with session.request(
                request.method,
                URL(request.url, encoded=True),
                headers=[(name.decode(), values[-1].decode()) for name, values in request.headers.items()],
                data=request.body or None,
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=timeout, sock_connect=silence, sock_read=silence),
                trace_request_ctx=meta,
                ssl=self._tls if origin.startswith("https:") else True,
            ) as response:
                meta["on_head"](response.status, tuple([_header(*pair) for pair in response.raw_headers]))
                limit, cut = meta["download_maxsize"], meta["cut_at_maxsize"]
                if spool and response.status == 200:
                    body = await self._spool(response, spool, limit, cut=cut)
                else:
                    body = await self._read(response, min(limit, site.max_size) if spool else limit, cut=cut)
        except aiohttp.ServerTimeoutError:
            raise FetchFailed("network", f"the server was silent for {silence:.3g} s") from None
        except TimeoutError:
            raise FetchFailed("network", f"no complete answer within {timeout:.3g} s") from None
        except PrivateAddress as error:
            raise FetchFailed("refused", str(error)) from None
        except (aiohttp.ClientError, OSError, ValueError, CookieError) as error:
            raise _failure(site, error) from None
        return Response(request.url, status=response.status, body=body)

    @staticmethod
    async def _read(response: aiohttp.ClientResponse, limit: int, *, cut: bool) -> bytes:
        if not cut and (response.content_length or 0) > limit:
            raise _too_large(limit)
        parts, size = [], 0
        async for part in response.content.iter_any():
            parts.append(part)
            size += len(part)
            if size > limit:
                if cut:
                    break
                raise _too_large(limit)
        body = b"".join(parts)
        if encoding := response.headers.get("Content-Encoding"):
            body = decompress(body, encoding, limit)
        if len(body) > limit and not cut:
            raise _too_large(limit)
        return body

    @staticmethod
    async def _spool(response: aiohttp.ClientResponse, file: BinaryIO, limit: int, *, cut: bool) -> bytes:
        if not cut and (response.content_length or 0) > limit:
            raise _too_large(limit)
        file.seek(0)
        file.truncate()
        async for part in response.content.iter_any():
            try:
                file.write(part)
                file.flush()
            except OSError as error:
                raise FetchFailed("refused", f"cannot write a temporary file: {error.strerror}. See TMPDIR") from None
            if file.tell() > limit:
                if cut:
                    break
                raise _too_large(limit)
        return b""

    async def close(self) -> None:
        for client in self._clients.values():
            await client.close()
        for pool in self._pools:
            await pool.connector.close()
        self._threads.shutdown(wait=False, cancel_futures=True)
