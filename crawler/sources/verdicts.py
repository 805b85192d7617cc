"""What is asked for an ad, and what the answer means."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from hashlib import md5
from typing import Any, Literal
from urllib.parse import urlsplit

import ada_url

from crawler.config import clock
from crawler.config.site import Site
from crawler.extraction import ads
from crawler.extraction.records import AdPage, Page
from crawler.extraction.signs import SHELL
from crawler.fetching.results import BLOCKED, GONE, Fetched, FetchFailed, is_trouble, redirect_target
from crawler.storage.keys import address
from crawler.storage.segments import Pointer

Verdict = Literal[
    "ok", "unchanged", "gone", "redirect", "filtered", "robots", "origin", "refused", "unreadable", "blocked", "trouble"
]
"""`redirect` is for link crawls, which record the target and do not follow. From `robots` on, nothing is learnt."""

_LOGIN_WORDS = ("login", "log-in", "logon", "signin", "sign-in", "sign_in", "authwall", "captcha", "passport")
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
    unlisted: bool = False
    """The last sweep that went well did not show it, so weaker evidence closes it."""
    by_hand: bool = False
    priority: int = 0
    """Among the work of one step. The lowest goes first."""


@dataclass(frozen=True)
class FetchResult:
    item: FetchItem
    at: datetime
    verdict: Verdict
    reason: str | None = None
    status: int | None = None
    found: AdPage | None = None
    moved_to: str | None = None
    """Where a link crawl is redirected to; for an ad, the URL that answered, if that is not the one shown."""
    redirected: bool = False
    closing_words: frozenset[str] = frozenset()
    """On a rechecked page that reads as an ad. lifecycle/evidence.py weighs them."""
    etag: str | None = None
    last_modified: str | None = None
    signature: str | None = None
    pointers: tuple[Pointer, ...] = ()

    @property
    def answered(self) -> bool:
        return self.verdict in ("ok", "unchanged")

    @property
    def may_pass(self) -> bool:
        """Whether it is a failure that another try soon may not meet."""
        return self.verdict in ("trouble", "blocked")


def failed(item: FetchItem, failure: FetchFailed) -> FetchResult:
    reason = " ".join([str(failure), *getattr(failure, "__notes__", ())])
    target = failure.redirected_to
    if target and failure.kind in ("origin", "robots") and _is_sent_away(item, target):
        return FetchResult(item, clock.now(), "gone", f"redirects to {item.site.secrets.hide(target)[:300]}")
    verdicts: dict[str, Verdict] = {"robots": "robots", "origin": "origin", "refused": "refused"}
    return FetchResult(item, clock.now(), verdicts.get(failure.kind, "trouble"), reason)


def _is_sent_away(item: FetchItem, url: str) -> bool:
    """For a target that cannot be read. An ad that has moved keeps its number."""
    return item.unlisted and not _is_login(url) and not _numbers(url) & _numbers(item.url)


def _numbers(url: str) -> set[str]:
    return set(re.findall(r"\d{3,}", urlsplit(url).path))


def is_gone_reply(item: FetchItem, page: Page) -> bool:
    """Bot protection and outages use these statuses too, so they count only for an ad that has left its list."""
    may_be_trouble = is_trouble(page.status) or page.status == 401
    return page.status >= 204 and (item.unlisted or not may_be_trouble) and ads.is_gone_reply(item.site, page)


def judge(item: FetchItem, fetched: Fetched) -> FetchResult:
    site, page, redirected = item.site, fetched.page, bool(fetched.redirects)
    is_board = not site.is_link_crawl
    result = FetchResult(item, clock.now(), "trouble", f"HTTP {page.status}", page.status, redirected=redirected)
    landed = address(site, page.url) if redirected or is_board else None
    moved = landed if landed and site.urls.key(landed) != site.urls.key(item.shown_url) else None
    if page.status == 304 and (item.etag or item.last_modified):
        return replace(result, verdict="unchanged", reason=None, moved_to=None if redirected else moved)
    if onward := redirect_target(page):
        return replace(result, verdict="redirect", moved_to=onward)
    if is_gone_reply(item, page):
        return replace(result, verdict="gone", reason=f"HTTP {page.status}, which `expired` names")
    if verdict := by_status(page.status):
        return replace(result, verdict=verdict)
    found = _weighed(item, ads.read_ad(site, page, item.listed, site.secrets.reveal(item.url)))
    refresh = address(site, found.refresh) if found.refresh else None
    if site.is_link_crawl and found.refresh and refresh != item.shown_url:
        return replace(result, verdict="redirect", reason="meta refresh", moved_to=found.refresh)
    is_bare = is_board and (found.outcome == "broken" or found.list_only)
    if refresh and is_bare and (is_start(site, refresh) or (refresh != landed and _is_sent_away(item, refresh))):
        return replace(result, verdict="gone", reason=f"a meta refresh leads to {refresh}, which is not an ad")
    if redirected and moved and _is_no_ad(item, moved, found):
        if _is_login(page.url):
            return replace(result, verdict="blocked", reason=f"redirects to a login page, {moved}")
        if not _is_alias(item, page):
            return replace(result, verdict="gone", reason=f"redirects to {moved}, which is not an ad")
    is_recheck = is_board and item.ad_id and item.entry_id and found.outcome == "ok"
    return replace(
        by_content(result, found),
        moved_to=moved,
        closing_words=ads.closing_words(site, page) if is_recheck else frozenset(),
        etag=plain_validator(page.header("ETag")),
        last_modified=plain_validator(page.header("Last-Modified")),
        signature=None if is_board else md5(page.body, usedforsecurity=False).hexdigest(),
    )


def _weighed(item: FetchItem, found: AdPage) -> AdPage:
    return replace(found, outcome="broken") if found.doubtful and not item.unlisted else found


def _is_no_ad(item: FetchItem, url: str, found: AdPage) -> bool:
    """Nor a block or login page.

    An empty shell could be anything, and loose selectors match any page of a board, so the address decides for those.
    """
    parts = ada_url.parse_url(url, ("pathname", "search"))
    known = is_start(item.site, url) or parts["pathname"] + parts["search"] == "/"
    if found.problem == SHELL:
        return known or parts["pathname"] == "/"
    says_gone = bool(_SAYS_GONE.search(url)) and not _SAYS_GONE.search(item.url)
    return found.outcome in ("ok", "broken") and (not found.stands_alone or known or says_gone)


def by_status(status: int) -> Verdict | None:
    if status in GONE:
        return "gone"
    if status in BLOCKED:
        return "blocked"
    return None if status in (200, 203) else "trouble"


def by_content(result: FetchResult, found: AdPage) -> FetchResult:
    found = _weighed(result.item, found)
    verdicts: dict[str, Verdict] = {"ok": "ok", "expired": "gone", "broken": "unreadable"}
    return replace(result, verdict=verdicts.get(found.outcome, "blocked"), reason=found.problem, found=found)


def plain_validator(value: str | None) -> str | None:
    """A validator that is safe to store and to send back."""
    return value if value and len(value) < 500 and value.isascii() and value.isprintable() else None


def is_start(site: Site, url: str) -> bool:
    return any(url == address(site, start.url) for start in site.starts)


def _is_login(url: str) -> bool:
    parts = ada_url.parse_url(url, ("hostname", "pathname"))
    return any(word in f"{parts['hostname']}{parts['pathname']}".lower() for word in _LOGIN_WORDS)


def _is_alias(item: FetchItem, page: Page) -> bool:
    """Whether a page that does not read as an ad is still this ad's page, so that our selectors are at fault.

    Boards send /job/42 on to https, to /job/42/ or to /job/42-welder. A redesign must not close all of those.
    """
    asked, landed = (ada_url.parse_url(url, ("pathname", "search")) for url in (item.url, page.url))
    path = asked["pathname"].rstrip("/")
    rest = landed["pathname"].removeprefix(path)
    extended = landed["pathname"].startswith(path) and not rest[:1].isalnum() and bool(path)
    same_ad = extended and landed["search"].startswith(asked["search"])
    return same_ad and not _SAYS_GONE.search(rest + landed["search"].removeprefix(asked["search"]))
