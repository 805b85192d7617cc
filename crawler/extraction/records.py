"""What goes into extraction, and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from crawler.config.request import Request
from crawler.config.site import Layout


@dataclass(frozen=True)
class Page:
    """A response, with any Content-Encoding undone."""

    url: str
    body: bytes
    status: int = 200
    headers: tuple[tuple[str, str], ...] = ()

    def header(self, name: str) -> str | None:
        wanted = name.lower()
        return next((value for key, value in self.headers if key.lower() == wanted), None)


@dataclass(frozen=True)
class Cursor:
    """A place in a list. It is stored between cycles."""

    request: Request
    queued: tuple[str, ...] = ()
    """The sitemaps of an index that are still to be read."""


@dataclass(frozen=True)
class Entry:
    """One ad on a list page."""

    link: str
    """Absolute, and otherwise as listed: tokens included."""
    fields: Mapping[str, str] = field(default_factory=dict)
    id: str | None = None
    fetch: str | None = None
    revision: str | None = None
    """A sitemap's lastmod."""
    unchanged: bool = False
    """From a source that reads the ads' pages itself: the ad is still offered, and its fields are as they were."""
    gone: str | None = None
    """Likewise: why the ad is closed."""


@dataclass(frozen=True)
class ListPage:
    outcome: Literal["ok", "empty", "blocked", "broken"]
    """`empty` means that the page says so; no items without saying so is `broken`. A sitemap index is `ok`."""
    entries: tuple[Entry, ...] = ()
    """In page order, repeats included."""
    next: Cursor | None = None
    total: int | None = None
    problem: str | None = None
    rowless: bool = False
    """It is `broken` only in having no rows, which is how many lists answer past their last page."""
    rows: int = 0
    """Received, which includes those that are no entry."""
    dead_end: str | None = None
    """A `next` that offers more, and leads to no address."""
    notice: str | None = None
    """The words, if they alone make it `empty`."""


@dataclass(frozen=True)
class AdPage:
    """A detail page, or a page of a link crawl."""

    outcome: Literal["ok", "expired", "blocked", "login", "broken"]
    fields: Mapping[str, str] = field(default_factory=dict)
    """Raw fields as clean text, with the list entry's filled in."""
    problem: str | None = None
    stands_alone: bool = False
    """The page is one ad even without the list entry's fields. This judges the target of a redirect."""
    links: tuple[tuple[str, str], ...] = ()
    """(absolute http(s) URL, anchor text), without those marked nofollow."""
    noindex: bool = False
    canonical: str | None = None
    refresh: str | None = None
    """The target of a meta refresh."""
    list_only: bool = False
    """The page itself gave no field, so this should not replace a version that a page did give."""
    doubtful: bool = False
    """It is `expired` on evidence that is enough only for an ad that has left its list. Otherwise it is `broken`."""
    sources: Mapping[str, str] = field(default_factory=dict, compare=False)
    """For each field that the page gave: `selector`, `JobPosting`, or in words where it was found."""
    layout: Layout | None = field(default=None, compare=False)
    """The site's, if this page added to it."""
