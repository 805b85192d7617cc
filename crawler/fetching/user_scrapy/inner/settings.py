"""The settings of a user's Scrapy: theirs, under the few that are ours."""

from dataclasses import dataclass
from typing import Any

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.dupefilters import BaseDupeFilter
from scrapy.settings import BaseSettings, Settings, default_settings
from scrapy.utils.misc import load_object

from crawler.config.scrapy_settings import refusal
from crawler.fetching.user_scrapy.inner.downloader import Downloader, SiteHeaders, SiteUserAgent
from crawler.fetching.user_scrapy.messages import Job

_ABOVE_ALL = 1000
_COMPONENTS = ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "ITEM_PIPELINES", "EXTENSIONS", "ADDONS")
_THE_FETCHERS = ("offsite", "robotstxt", "retry", "httpcompression", "httpproxy", "httpcache")
"""Scrapy's middlewares whose work the fetcher does."""
_THE_FETCHERS_WITH_NO_SPIDER = ("redirect", "cookies")
_OURS = {
    "DOWNLOADER": Downloader,
    "DOWNLOAD_HANDLERS": {},
    "DOWNLOAD_HANDLERS_BASE": {},
    "SCHEDULER": "scrapy.core.scheduler.Scheduler",
    "JOBDIR": None,
    "ROBOTSTXT_OBEY": False,
    "DOWNLOAD_DELAY": 0,
    "DOWNLOAD_SLOTS": {},
    "CONCURRENT_REQUESTS": 0,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 10_000,
    "CONCURRENT_REQUESTS_PER_IP": 0,
    "AUTOTHROTTLE_ENABLED": False,
    "HTTPCACHE_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "TWISTED_REACTOR_ENABLED": True,
    "TWISTED_REACTOR": default_settings.TWISTED_REACTOR,
    "ASYNCIO_EVENT_LOOP": None,
    "FEEDS": {},
    "FEED_URI": None,
    "STATS_DUMP": False,
}


@dataclass(frozen=True)
class Asked:
    """What the user's code asked for, and does not simply get."""

    delay_s: float
    warnings: list[str]


def make_crawler(job: Job, spider: type[Spider]) -> tuple[Crawler, Asked]:
    given = Settings()
    given.set("USER_AGENT", None, "default")
    if not job.spider:
        given.set("DEFAULT_REQUEST_HEADERS", {}, "default")
    if module := job.settings.get("SETTINGS_MODULE"):
        given.setmodule(module)
    for name, value in job.settings.items():
        given.set(name, given.getdict(name) | value if name in _COMPONENTS else value)
    crawler = Crawler(spider, given)
    settings = crawler.settings
    for name in _COMPONENTS:  # a spider's own add to the region's, which may hold its proxy
        off = {path: None for path, order in job.settings.get(name, {}).items() if order is None}
        settings.set(name, given.getdict(name) | settings.getdict(name) | off, settings.getpriority(name) or 0)
    delay_s = float(getattr(spider, "download_delay", None) or settings.getfloat("DOWNLOAD_DELAY"))
    asked = Asked(delay_s, _warnings(settings))
    left_out = _THE_FETCHERS + (() if job.spider else _THE_FETCHERS_WITH_NO_SPIDER)
    base: dict[Any, int] = {
        path: order
        for path, order in default_settings.DOWNLOADER_MIDDLEWARES_BASE.items()
        if path.split(".")[2] not in left_out
    }
    ours = _OURS | {"DOWNLOADER_MIDDLEWARES_BASE": base | {SiteHeaders: 399, SiteUserAgent: 501}}
    if job.mode == "replay":  # what is stored has been through the downloader's middlewares
        ours |= {"DOWNLOADER_MIDDLEWARES": {}, "DOWNLOADER_MIDDLEWARES_BASE": {}, "DUPEFILTER_CLASS": BaseDupeFilter}
    if job.mode == "middlewares":
        ours |= {"ITEM_PIPELINES": {}, "SPIDER_MIDDLEWARES": {}, "EXTENSIONS_BASE": {}}
    settings.setdict(ours, _ABOVE_ALL)
    return crawler, asked


def _warnings(settings: Settings) -> list[str]:
    changed = {name: settings[name] for name in settings if settings.getpriority(name) and name != "DOWNLOAD_DELAY"}
    plain = {name: dict(value) if isinstance(value, BaseSettings) else value for name, value in changed.items()}
    return [f"{name} is ignored: {why}" for name, value in plain.items() if (why := refusal(str(name), value))]


def import_components(crawler: Crawler) -> None:
    for name in _COMPONENTS:
        for path, order in crawler.settings.getdict(name).items():
            if order is not None:
                load_object(path)
