"""How a request can end."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import BinaryIO, Literal

import ada_url

from crawler.config.errors import FreshcrawlError
from crawler.config.request import Request
from crawler.config.site import Site
from crawler.config.urls import Origins
from crawler.extraction.records import Page

FailureKind = Literal["network", "robots", "origin", "refused", "session", "middleware"]

GRACE_S = 10.0
"""What a request in flight still gets after the deadline."""

REDIRECTS = frozenset({301, 302, 303, 307, 308})
GONE = (404, 410)
BLOCKED = (401, 403, 429)
CONDITIONS = ("if-none-match", "if-modified-since")


def is_outage(status: int) -> bool:
    return status >= 500 or status in (408, 429)


def is_trouble(status: int) -> bool:
    return is_outage(status) or status == 403


def redirect_target(page: Page) -> str | None:
    location = page.header("Location") if page.status in REDIRECTS else None
    try:
        return ada_url.join_url(page.url, location.strip()) if location else None
    except ValueError:
        return None


@dataclass(frozen=True)
class Manner:
    """How a request is made."""

    retry: bool = True
    follow: bool = True
    is_answer: Callable[[Page], bool] | None = None
    """Tells a board's way of answering from trouble, whatever the status. It causes no retry and no back-off."""
    purpose: Literal["list", "new", "recheck", "own"] = "list"
    """Decides how old another region's reply may be, on a shared board. With `own`, none will do."""
    on_turn: Callable[[], None] | None = None
    """Called when the host is free for the request. It may raise, to call the request off."""
    max_size: int | None = None
    """In place of the site's."""
    cut: bool = False
    """A larger body is cut there, and not refused."""
    spool: BinaryIO | None = None
    """Takes the body of a 200, still compressed, in place of the Page. It may take until the deadline."""


USUAL = Manner()


@dataclass(frozen=True)
class SpiderRequest(Request):
    """With what only the spider's code can say. Its redirects go back to the spider."""

    origins: Origins = field(default_factory=Origins)
    delay_s: float = 0
    proxy: str | None = field(default=None, repr=False)

    def site_for(self, site: Site) -> Site:
        delay = max(site.delay, timedelta(seconds=min(self.delay_s, 86400)))
        return replace(site, origins=site.origins | self.origins, delay=delay, proxy=self.proxy or site.proxy)


@dataclass(frozen=True)
class Fetched:
    page: Page
    """The last response, whatever its status."""
    redirects: tuple[Page, ...] = ()


class FetchFailed(FreshcrawlError):
    """No response. `refused` is a limit or a guard of ours, which another try would meet again."""

    def __init__(self, kind: FailureKind, message: str) -> None:
        super().__init__(message)
        self.kind = kind
        self.redirected_to: str | None = None
        """Set if it is the target of a redirect that was not requested."""


class Postponed(Exception):
    """The request was not made, and is nobody's failure: it waits for the next cycle."""

    def __init__(self, reason: str | None = None, host: str | None = None, *, site_only: bool = False) -> None:
        super().__init__(reason or "the time budget is spent")
        self.reason = reason
        """Set when the host, and not the budget, is the cause."""
        self.host = host
        self.site_only = site_only
        """The host still takes the requests of its other sites."""
