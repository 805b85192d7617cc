"""Users' downloader middlewares, on sites that have no spider."""

import asyncio
from base64 import b64encode
from textwrap import dedent
from time import monotonic

import pytest

from crawler.config.regions import site_from_mapping
from crawler.demo.server import Reply
from crawler.fetching.spider import run_spider
from crawler.fetching.standalone import PrivateHosts
from tests.support.web import fetch, fetch_all, outcome, redirect

CODE = """
import asyncio, os, time
from scrapy import Request
from scrapy.exceptions import IgnoreRequest

class Edits:
    def process_request(self, request):
        request.headers["X-Signed"] = request.headers["X-Site"] + b"+" + request.method.encode()
        request.headers.setdefault("User-Agent", "rotated")
        request.cookies["from"] = "middleware"

    def process_response(self, request, response, spider):
        return response.replace(body=response.css("p::text").get("").upper()) if response.status == 200 else response

class Proxy:
    @classmethod
    def from_crawler(cls, crawler):
        self = cls()
        self.proxy = crawler.settings["MY_PROXY"]
        return self

    def process_request(self, request):
        request.meta["proxy"] = self.proxy

class Token:
    @classmethod
    def from_crawler(cls, crawler):
        self = cls()
        self.crawler = crawler
        return self

    async def process_request(self, request):
        if "/page" in request.url:
            reply = await self.crawler.engine.download_async(Request(request.url.replace("/page", "/token")))
            request.headers["X-Token"] = reply.text

class Wild:
    async def process_request(self, request):
        what = request.url.rpartition("/")[2]
        if "to=" in request.url:
            return Request(request.url.partition("to=")[2], meta={"dont_obey_robotstxt": True, "allow_offsite": True})
        if what == "sleep":
            time.sleep(600)
        if what == "wait":
            await asyncio.sleep(600)
        if what == "again":
            return request.copy()
        if what == "raise":
            raise KeyError("oops")
        if what == "drop":
            raise IgnoreRequest("not today")
        if what == "exit":
            os._exit(3)

    def process_response(self, request, response):
        return request.copy() if request.url.endswith("forever") else response

    def process_exception(self, request, exception):
        return Request(request.url.replace("/private/first", "/second")) if "first" in request.url else None
"""


@pytest.fixture(autouse=True)
def _code(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(dedent(CODE))
    monkeypatch.syspath_prepend(tmp_path)


def using(name, **settings):
    return {"DOWNLOADER_MIDDLEWARES": {f"mine.{name}": 400}, **settings}


def test_a_middleware_sees_real_requests_and_responses_and_its_edits_count(web):
    web.routes |= {"/old": redirect("/new"), "/new": "<p>café</p>"}
    page = fetch(web.site(scrapy=using("Edits"), headers={"X-Site": "ours"}), f"{web.origin}/old")
    assert (page.url, page.body.decode()) == (f"{web.origin}/new", "CAFÉ")
    sent = web.hits[-1].headers
    assert (sent["X-Signed"], sent["User-Agent"], sent["Cookie"]) == ("ours+GET", "rotated", "from=middleware")


def test_its_proxy_carries_the_request_and_the_robots_txt(web, make_web):
    proxy = make_web({f"{web.origin}/robots.txt": Reply(status=404), "*": "by proxy"})
    site = web.site(scrapy=using("Proxy", MY_PROXY=f"http://me:p%40ss@{proxy.host}"))
    assert fetch(site, f"{web.origin}/page").body == b"by proxy"
    assert (web.paths, proxy.paths) == ([], [f"{web.origin}/robots.txt", f"{web.origin}/page"])
    assert proxy.hits[-1].headers["Proxy-Authorization"] == f"Basic {b64encode(b'me:p@ss').decode()}"


def test_a_middleware_of_a_public_package_works(web, make_web):
    proxy = make_web({f"{web.origin}/robots.txt": Reply(status=404), "*": "by proxy"})
    settings = {
        "DOWNLOADER_MIDDLEWARES": {"scrapy_zyte_smartproxy.ZyteSmartProxyMiddleware": 610},
        "ZYTE_SMARTPROXY_ENABLED": True,
        "ZYTE_SMARTPROXY_URL": proxy.origin,
        "ZYTE_SMARTPROXY_APIKEY": "${PROXY_KEY}",
    }
    site = site_from_mapping("board", {"start": web.origin, "delay": 0, "scrapy": settings}, None, {"PROXY_KEY": "k3y"})
    assert fetch(site, f"{web.origin}/page").body == b"by proxy" and not web.hits
    assert proxy.hits[-1].headers["Proxy-Authorization"] == f"Basic {b64encode(b'k3y:').decode()}"
    assert proxy.hits[-1].headers["X-Crawlera-Client"].startswith("scrapy-zyte-smartproxy")


def test_the_requests_that_it_makes_keep_the_pace(web):
    web.routes |= {"/token0": "t0", "/token1": "t1"}
    fetch_all(web.site(scrapy=using("Token"), delay="250ms"), web.urls(2))
    assert {hit.path: hit.headers["X-Token"] for hit in web.hits if "page" in hit.path} == {
        "/page0": "t0",
        "/page1": "t1",
    }
    web.assert_pace(0.25)


def test_the_requests_that_it_makes_obey_robots_txt_and_the_origins(web, make_web, tmp_path):
    other = make_web()
    web.routes["/robots.txt"] = "User-agent: *\nDisallow: /private"
    targets = [f"{web.origin}/private/x", f"{other.origin}/x", (tmp_path / "mine.py").as_uri()]
    urls = [*(f"{web.origin}/?to={target}" for target in targets), f"{web.origin}/private/first"]
    *failures, mended = fetch_all(web.site(scrapy=using("Wild")), urls)
    assert [failure.kind for failure in failures] == ["robots", "origin", "refused"] and mended.status == 200
    assert (web.paths, other.paths) == (["/robots.txt", "/second"], [])


def test_one_that_fails_loops_or_hangs_fails_that_page_alone(web):
    said = {
        "raise": "KeyError: 'oops' (mine.py:",
        "drop": "drops the request",
        "again": "a middleware loops",
        "forever": "a middleware loops",
        "sleep": "held up the process for 5 s",
        "wait": "a middleware hangs",
        "fine": "Page(",
    }

    async def work(fetcher):
        deadline = monotonic() + 60
        sites = {what: web.site(what, scrapy=using("Wild"), timeout="2s") for what in [*said, "exit"]}
        found = await asyncio.gather(
            *(outcome(fetcher, sites[what], f"{web.origin}/{what}", deadline) for what in said)
        )
        return found + [
            await outcome(fetcher, sites[what], f"{web.origin}/{what}", deadline) for what in ("exit", "fine")
        ]

    found = run_spider(PrivateHosts(), work)
    for result, words in zip(found, [*said.values(), "its process died", "Page("], strict=True):
        assert words in str(result)
    assert web.paths.count("/forever") == 20


def test_one_that_cannot_be_imported_lets_no_request_past_it(web):
    failure = fetch(web.site(scrapy=using("Missing")), f"{web.origin}/page")
    assert failure.kind == "middleware" and "Missing" in str(failure) and not web.hits
