"""Downloads one ad, or one page of a link crawl, and says what the answer means."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from hashlib import md5
from typing import TYPE_CHECKING, Any, Literal

import ada_url

from crawler.config import clock
from crawler.config.request import Request
from crawler.config.site import Site
from crawler.config.urls import Undecided
from crawler.extraction.ads import read_ad
from crawler.extraction.notices import closing_notice
from crawler.extraction.records import AdPage, Page
from crawler.extraction.signs import SHELL
from crawler.fetching.results import Fetched, FetchFailed, Postponed, is_trouble, redirect_target
from crawler.sources import readers as reading
from crawler.storage.db import DatabaseUnavailable
from crawler.storage.keys import address
from crawler.storage.segments import Pointer
from crawler.storage.warc import Capture

if TYPE_CHECKING:
    from crawler.fetching.fetcher import Fetcher

Verdict = Literal[
    "ok", "unchanged", "gone", "redirect", "filtered", "robots", "origin", "refused", "unreadable", "blocked", "trouble"
]
"""`redirect` is for link crawls, which record the target and do not follow. From `robots` on, nothing is learnt."""

_LOGIN_WORDS = ("login", "log-in", "logon", "signin", "sign-in", "sign_in", "authwall", "captcha", "passport")
_TO_FINISH_S = 5.0
"""A Web-Harvest run that the deadline cuts gets this long for its other requests, or it might never finish."""
_SAYS_GONE = re.compile(r"[/?&=](?:job[_-]?)?(?:expired|closed|error|filled|gone|not[_-]?found)(?=$|[/?&=.])", re.I)


@dataclass(frozen=True)
class FetchItem:
    site: Site
    site_id: int
    url: str
    """To be requested, with its secrets hidden."""
    shown_url: str
    ad_id: int | None = None
    entry_id: int | None = None
    listed: Mapping[str, str] = field(default_factory=dict)
    etag: str | None = None
    last_modified: str | None = None
    failures: int = 0
    datum: Mapping[str, Any] = field(default_factory=dict)
    """The crawldb entry as generate saw it, for readseg."""


@dataclass(frozen=True)
class FetchResult:
    target: FetchItem
    at: datetime
    verdict: Verdict
    reason: str | None = None
    status: int | None = None
    found: AdPage | None = None
    moved_to: str | None = None
    """Where a link crawl is redirected to; for an ad, the URL that answered, if that is not the one shown."""
    redirected: bool = False
    notice: str | None = None
    """What a rechecked page that is no whole ad says about its job being gone."""
    etag: str | None = None
    last_modified: str | None = None
    signature: str | None = None
    pointers: tuple[Pointer, ...] = ()


async def visit(fetcher: "Fetcher", target: FetchItem, deadline: float) -> tuple[FetchResult, tuple[Capture, ...]]:
    """Raises Postponed if the request has to wait for another cycle."""
    site = target.site
    if rule := site.urls.rejects(target.shown_url):
        verdict: Verdict = "refused" if isinstance(rule, Undecided) else "filtered"
        return FetchResult(target, clock.now(), verdict, f"rejected by the URL filter: {rule}"), ()
    try:
        if site.linkpage and site.linkpage.harvest:
            result, captures = await _run_config(fetcher, target, deadline)
        else:
            fetched = await _download(fetcher, target, deadline)
            result = _judge(target, fetched)
            note = {"kind": "ad" if site.frontpage else "page", **target.datum}
            stored = () if result.verdict == "unchanged" else (fetched.page,)
            captures = tuple(Capture(page, result.at, site.name, note) for page in stored)
    except FetchFailed as failure:
        return _failed(target, failure), ()
    except (Postponed, DatabaseUnavailable):
        raise
    except Exception as error:
        return FetchResult(target, clock.now(), "trouble", reading.log_crash(site, error)), ()
    if result.verdict == "blocked" and captures and captures[-1].page.status < 400:
        fetcher.blocked(captures[-1].page.url)
    return result, captures


def _failed(target: FetchItem, failure: FetchFailed) -> FetchResult:
    reason = " ".join([str(failure), *getattr(failure, "__notes__", ())])
    return FetchResult(target, clock.now(), "trouble" if failure.kind == "network" else failure.kind, reason)


async def _download(fetcher: "Fetcher", target: FetchItem, deadline: float) -> Fetched:
    site = target.site
    conditions = (("If-None-Match", target.etag), ("If-Modified-Since", target.last_modified))
    request = Request(
        site.secrets.reveal(target.url), headers=tuple((name, value) for name, value in conditions if value)
    )
    get = partial(fetcher.get, site, deadline=deadline, retry=not target.failures)
    fetched = await get(request, follow=site.frontpage is not None)
    onward = redirect_target(fetched.page)
    if onward and address(site, onward) == target.shown_url:  # it only gained a session id or a cookie
        return await get(Request(onward))
    return fetched


def _judge(target: FetchItem, fetched: Fetched) -> FetchResult:
    site, page, redirected = target.site, fetched.page, bool(fetched.redirects)
    result = FetchResult(target, clock.now(), "trouble", f"HTTP {page.status}", page.status, redirected=redirected)
    landed = address(site, page.url) if redirected or site.frontpage else None
    moved = landed if landed and site.urls.key(landed) != site.urls.key(target.shown_url) else None
    if page.status == 304 and (target.etag or target.last_modified):
        return replace(result, verdict="unchanged", reason=None, moved_to=None if redirected else moved)
    if onward := redirect_target(page):
        return replace(result, verdict="redirect", moved_to=onward)
    if verdict := _by_status(page.status):
        return replace(result, verdict=verdict)
    found = read_ad(site, page, target.listed, site.secrets.reveal(target.url))
    refresh = address(site, found.refresh) if found.refresh else None
    if site.frontpage is None and found.refresh and refresh != target.shown_url:
        return replace(result, verdict="redirect", reason="meta refresh", moved_to=found.refresh)
    if refresh and site.frontpage and (found.outcome == "broken" or found.list_only) and _is_start(site, refresh):
        return replace(result, verdict="gone", reason=f"a meta refresh leads to {refresh}, which is not an ad")
    if redirected and moved and _is_no_ad(target, moved, found):
        if _is_login(page):
            return replace(result, verdict="blocked", reason=f"redirects to a login page, {moved}")
        if not _is_alias(target, page):
            return replace(result, verdict="gone", reason=f"redirects to {moved}, which is not an ad")
    doubtful = site.frontpage and target.entry_id and found.outcome in ("ok", "broken") and not found.stands_alone
    return replace(
        _by_content(result, found),
        moved_to=moved,
        notice=closing_notice(page, site.encoding, target.listed.get("title", "")) if doubtful else None,
        etag=_plain(page.header("ETag")),
        last_modified=_plain(page.header("Last-Modified")),
        signature=None if site.frontpage else md5(page.body, usedforsecurity=False).hexdigest(),
    )


def _is_no_ad(target: FetchItem, url: str, found: AdPage) -> bool:
    """Nor a block or login page.

    An empty shell could be anything, and loose selectors match any page of a board, so the address decides for those.
    """
    parts = ada_url.parse_url(url, ("pathname", "search"))
    known = _is_start(target.site, url) or parts["pathname"] + parts["search"] == "/"
    if found.problem == SHELL:
        return known or parts["pathname"] == "/"
    says_gone = bool(_SAYS_GONE.search(url)) and not _SAYS_GONE.search(target.url)
    return found.outcome in ("ok", "broken") and (not found.stands_alone or known or says_gone)


def _by_status(status: int) -> Verdict | None:
    if status in (404, 410):
        return "gone"
    if status in (401, 403, 429):
        return "blocked"
    return None if status in (200, 203) else "trouble"


def _by_content(result: FetchResult, found: AdPage) -> FetchResult:
    verdicts: dict[str, Verdict] = {"ok": "ok", "expired": "gone", "broken": "unreadable"}
    return replace(result, verdict=verdicts.get(found.outcome, "blocked"), reason=found.problem, found=found)


def _plain(value: str | None) -> str | None:
    """A validator that is safe to store and to send back."""
    return value if value and len(value) < 500 and value.isascii() and value.isprintable() else None


def _is_start(site: Site, url: str) -> bool:
    return any(url == address(site, start.url) for start in site.starts)


def _is_login(page: Page) -> bool:
    parts = ada_url.parse_url(page.url, ("hostname", "pathname"))
    return any(word in f"{parts['hostname']}{parts['pathname']}".lower() for word in _LOGIN_WORDS)


def _is_alias(target: FetchItem, page: Page) -> bool:
    """Whether a page that does not read as an ad is still this ad's page, so that our selectors are at fault.

    Boards send /job/42 on to https, to /job/42/ or to /job/42-welder. A redesign must not close all of those.
    """
    asked, landed = (ada_url.parse_url(url, ("pathname", "search")) for url in (target.url, page.url))
    path = asked["pathname"].rstrip("/")
    rest = landed["pathname"].removeprefix(path)
    extended = landed["pathname"].startswith(path) and not rest[:1].isalnum() and bool(path)
    same_ad = extended and landed["search"].startswith(asked["search"])
    return same_ad and not _SAYS_GONE.search(rest + landed["search"].removeprefix(asked["search"]))


async def _run_config(
    fetcher: "Fetcher", target: FetchItem, deadline: float, known: tuple[Capture, ...] = ()
) -> tuple[FetchResult, tuple[Capture, ...]]:
    site, url = target.site, target.site.secrets.reveal(target.url)
    memo = reading.Memo(site, {"kind": "ad", **target.datum}, known)
    try:
        found = await fetcher.blocking(
            site, deadline, lambda get: reading.ad_page(site, url, target.listed, memo.over(get))
        )
    except Postponed:
        if known or not memo.used:
            raise
        return await _run_config(fetcher, target, deadline + _TO_FINISH_S, tuple(memo.used.values()))
    captures = tuple(memo.used.values())
    if memo.failure and (memo.failure.kind == "network" or found.outcome != "ok"):
        return _failed(target, memo.failure), captures
    statuses = [capture.page.status for capture in captures] or [200]
    status = next(filter(is_trouble, statuses), statuses[0])
    result = FetchResult(target, clock.now(), "trouble", f"HTTP {status}", status)
    if verdict := _by_status(status):
        return replace(result, verdict=verdict), captures
    landed = captures and address(site, captures[0].page.url)
    if landed and _is_start(site, landed) and landed != target.shown_url:
        return replace(result, verdict="gone", reason=f"redirects to {landed}, which is not an ad"), captures
    return _by_content(result, found), captures
