"""A site definition, checked and with every default filled in."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from crawler.config.fields import STANDARD
from crawler.config.request import Request
from crawler.config.secrets import Secrets
from crawler.config.urls import Origins, UrlRules

WAITING = "no-vacancies-yet"
"""The `items` of a site that has had no ad to learn from. It matches nothing, and a repair replaces it."""


@dataclass(frozen=True)
class Rule:
    """One way to get a value: select, flatten HTML, cut, join, then format."""

    select: tuple[str, ...] = ()
    """Several selectors are parts of one value: `join` merges them, or `format` has a {} for each."""
    re: str | None = None
    format: str | None = None
    join: str | None = None
    html: bool = False
    const: str | None = None
    status: tuple[int, ...] = ()
    """In `expired`: the rule is about responses with one of these."""


Chain = tuple[Rule, ...]
"""Fallbacks: the first rule that gives a value wins."""


@dataclass(frozen=True)
class Paging:
    """A `next` that changes one parameter of the request, or sends the page's form."""

    kind: Literal["page", "offset", "cursor", "submit"]
    param: str
    source: Chain = ()
    """Where a cursor's value is read: the key `from`. For `submit`, the element to click."""
    around: tuple[str, str] | None = None
    """The text before and after the number, where the start URL marks its place with {param}."""


@dataclass(frozen=True)
class RowValue:
    """What fills one blank of a RowRequest: the row's link, id or field of this name, or else what `rules` give."""

    name: str | None = None
    rules: Chain = ()
    typed: bool = False
    """Written without quotes, so in JSON a number stays a number."""


@dataclass(frozen=True)
class RowRequest:
    """A `fetch` that is a whole request. With no URL, it goes where the entry would otherwise be fetched."""

    template: Request
    values: Mapping[str, RowValue]


@dataclass(frozen=True)
class Split:
    """How a reply offers to narrow its search."""

    facets: tuple[str, ...]
    name: Chain
    values: tuple[str, ...]
    value: Chain
    count: Chain
    into: str | None = None
    cap: int | None = None


@dataclass(frozen=True)
class Take:
    """Where a reply has a value for later requests."""

    rules: Chain = ()
    header: str | None = None
    cookie: str | None = None


@dataclass(frozen=True)
class SessionStep:
    request: Request
    take: Mapping[str, Take]


@dataclass(frozen=True)
class ScrapySettings:
    text: str = field(repr=False)
    """As JSON, so that sites with equal settings can share a process."""
    secrets: Secrets
    file: Path

    @property
    def values(self) -> dict[str, Any]:
        return dict(json.loads(self.text))

    @cached_property
    def shape_requests(self) -> bool:
        """Otherwise they matter only to spiders."""
        names = ("DOWNLOADER_MIDDLEWARES", "ADDONS", "SETTINGS_MODULE", "USER_AGENT", "DEFAULT_REQUEST", "HTTPAUTH")
        return any(value and name.startswith(names) for name, value in self.values.items())


@dataclass(frozen=True)
class Spider:
    path: str
    arguments: Mapping[str, str | list[str]] = field(repr=False)
    start_urls: tuple[str, ...]
    """From `start`. They replace the spider's own."""


@dataclass(frozen=True)
class Harvest:
    """A Web-Harvest config whose output the selectors read."""

    config: Path
    result: str | None = None


Kind = Literal["list", "sitemap", "feed", "jobfeed", "csv", "jsonl"]
"""sources/kinds.py has a class for each."""
PARTNER_FEEDS = ("jobfeed", "csv", "jsonl")


@dataclass(frozen=True)
class Frontpage:
    kind: Kind = "list"
    items: tuple[str, ...] = ()
    """Fallback selectors, each with one match per ad."""
    link: Chain = ()
    fetch: Chain = ()
    id: Chain = ()
    next: Chain | Paging = ()
    total: Chain = ()
    fields: Mapping[str, Chain] = field(default_factory=dict)
    empty: Chain = ()
    blocked: Chain = ()
    script: tuple[str, ...] = ()
    match: str | None = None
    inside: Chain = ()
    request: RowRequest | None = None
    split: Split | None = None
    spider: Spider | None = None
    harvest: Harvest | None = None


@dataclass(frozen=True)
class Linkpage:
    fields: Mapping[str, Chain] = field(default_factory=dict)
    expired: Chain = ()
    inside: Chain = ()
    blocked: Chain = ()
    script: tuple[str, ...] = ()
    harvest: Harvest | None = None


@dataclass(frozen=True)
class Layout:
    """What a site's ads have taught about its pages."""

    selectors: tuple[str, ...] = ()
    """Of the description, newest first."""
    common: tuple[int, ...] = ()
    """Hashes of the lines that stood around it."""


@dataclass
class Learned:
    """The one part of a site that no file gives, and that changes as its pages are read."""

    layout: Layout = Layout()


@dataclass(frozen=True)
class Site:
    name: str
    file: Path | None = None
    """None for the implicit site `seeds`."""
    starts: tuple[Request, ...] = ()
    """With `vars` expanded, and the site's `headers` merged in."""
    depth: int = 50
    frontpage: Frontpage | None = None
    """None for a link crawl."""
    linkpage: Linkpage | None = field(default_factory=Linkpage)
    """None where the list holds everything."""
    origins: Origins = field(default_factory=Origins)
    urls: UrlRules = field(default_factory=UrlRules)
    secrets: Secrets = field(default_factory=Secrets)
    vars: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    enabled: bool = True
    delay: timedelta = timedelta(seconds=1)
    connections: int = 2
    recheck: timedelta = timedelta(days=1)
    scan: timedelta | None = timedelta(0)
    """None is `auto`."""
    sweep: timedelta = timedelta(hours=2)
    unlisted: timedelta | None = None
    max_age: timedelta | None = None
    elsewhere: Literal["keep", "drop"] = "keep"
    country: str | None = None
    """Its region's."""
    shared: bool = False
    """It is defined in regions/_shared, and gives this region only the ads that are known to be in its country."""
    timeout: timedelta = timedelta(seconds=30)
    max_size: int = 10 * 2**20
    max_list_size: int | None = None
    """In its place, for a sitemap or a partner's feed."""
    user_agent: str = "freshcrawl/0.1 (job ad crawler)"
    priority: int = 0
    """Among copies of one job, the site with the highest wins."""
    encoding: str | None = None
    headers: tuple[tuple[str, str], ...] = ()
    cookies: tuple[tuple[str, str], ...] = ()
    proxy: str | None = None
    session: tuple[SessionStep, ...] = ()
    scrapy: ScrapySettings | None = None
    render: bool = False
    hook: str | None = None
    allow_private: bool = False
    learned: Learned = field(default_factory=Learned, compare=False, repr=False)
    company: str | None = None
    repair: Literal["propose", "auto"] = "propose"
    as_written: "Site | None" = field(default=None, compare=False, repr=False)
    """What its file says, while a repair from Postgres stands in for some of its selectors."""
    preset: str | None = None
    was: str | None = None
    key_name: str | None = None
    """The name that its keys are made with, once it has been renamed. This comes from Postgres."""

    @property
    def is_link_crawl(self) -> bool:
        """Otherwise it is a board, whose lists lead to its ads."""
        return self.frontpage is None

    @property
    def is_waiting(self) -> bool:
        return bool(self.frontpage and WAITING in self.frontpage.items)

    @property
    def only_in(self) -> str | None:
        """The country outside which its ads are kept out."""
        return self.country if self.shared or self.elsewhere == "drop" else None

    @property
    def is_partner_feed(self) -> bool:
        return self.frontpage is not None and self.frontpage.kind in PARTNER_FEEDS

    @property
    def has_detail_pages(self) -> bool:
        return self.linkpage is not None

    @property
    def spider(self) -> Spider | None:
        return self.frontpage.spider if self.frontpage else None

    @property
    def list_fields(self) -> Mapping[str, Chain]:
        if self.frontpage and self.frontpage.spider:
            return {name: (Rule((f"json:{name}",)),) for name in STANDARD} | dict(self.frontpage.fields)
        return self.frontpage.fields if self.frontpage else {}

    @property
    def detail_fields(self) -> Mapping[str, Chain]:
        return self.linkpage.fields if self.linkpage else {}

    @property
    def harvest_configs(self) -> list[Path]:
        return [block.harvest.config for block in (self.frontpage, self.linkpage) if block and block.harvest]
