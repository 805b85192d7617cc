"""Gets one page of a list and says what it means for the walk: its ads, and whether there is more."""

import asyncio
from dataclasses import dataclass, replace
from functools import cached_property
from time import monotonic
from typing import TYPE_CHECKING, Literal, NamedTuple

from crawler.config import clock
from crawler.config.request import Request
from crawler.config.site import Paging, Site
from crawler.extraction.lists import links_to, next_in_queue, read_list, why_withheld
from crawler.extraction.records import Cursor, Entry, ListPage, Page
from crawler.fetching.results import FetchFailed, Postponed, is_trouble
from crawler.sources import readers as reading
from crawler.sources.harvest_cache import RunPages
from crawler.storage.db import as_ids
from crawler.storage.keys import address, digest, id_key, url_key
from crawler.storage.lists import Scan
from crawler.storage.warc import Capture

if TYPE_CHECKING:
    from crawler.fetching.fetcher import Fetcher

End = Literal["end", "unproven", "depth"]
"""`unproven`: there is no way on, but nothing shows that the list really ends here."""

_NO_SUCH_PAGE = (404, 410)
_OUT_OF_RANGE = (400, 416, 422)
"""Past a list's end, but also past the most that an API will give of a longer one."""


class KeyedEntry(NamedTuple):
    key: int
    url_key: int
    url: str
    entry: Entry


class Trouble(NamedTuple):
    kind: str
    """blocked, broken, http, or the kind of a FetchFailed."""
    message: str


@dataclass(frozen=True)
class ScannedPage:
    """One page. With trouble it may still hold ads, and with an end it has no next."""

    ads: tuple[KeyedEntry, ...] = ()
    next: Cursor | None = None
    end: End | None = None
    total: int | None = None
    trouble: Trouble | None = None
    captures: tuple[Capture, ...] = ()
    skipped: Trouble | None = None
    """Trouble that the walk can pass: one sitemap of an index."""
    may_repeat: bool = False

    @cached_property
    def keys(self) -> set[int]:
        return {ad.key for ad in self.ads}

    @cached_property
    def signature(self) -> int | None:
        """Equal for a page that the board repeats past the list's end."""
        return digest(as_ids(sorted(self.keys)).encode()) if self.ads and not self.may_repeat else None


def listed_ads(region: str, site: Site, entries: tuple[Entry, ...]) -> tuple[KeyedEntry, ...]:
    """Each ad once, in page order."""
    found: dict[int, KeyedEntry] = {}
    for entry in entries:
        if url := address(site, entry.link):
            by_url = url_key(region, site, url)
            key = id_key(region, site, entry.id) if entry.id else by_url
            found.setdefault(key, KeyedEntry(key, by_url, url, entry))
    return tuple(found.values())


async def read_leaf(fetcher: "Fetcher", region: str, site: Site, walk: Scan, deadline: float) -> ScannedPage:
    assert site.frontpage
    try:
        page = (await fetcher.get(site, walk.cursor.request, deadline)).page
    except FetchFailed as failure:
        leaf, may_pass = ScannedPage(trouble=Trouble(failure.kind, str(failure))), failure.kind == "network"
    else:
        captures = (Capture(page, clock.now(), site.name, {"kind": "list"}),)
        leaf, may_pass = replace(_read_page(region, site, walk, page), captures=captures), is_trouble(page.status)
    if site.frontpage.kind != "sitemap":
        return leaf
    # One bad sitemap must not hide the others of its index. An outage gets a second try first.
    if leaf.trouble and leaf.trouble.kind != "blocked" and walk.pages and (walk.failures or not may_pass):
        following = next_in_queue(walk.cursor.request, walk.cursor.queued)
        return ScannedPage(
            next=following, end=None if following else "unproven", captures=leaf.captures, skipped=leaf.trouble
        )
    return replace(leaf, may_repeat=True)


def _read_page(region: str, site: Site, walk: Scan, page: Page) -> ScannedPage:
    front = site.frontpage
    assert front
    paging = front.next.kind if walk.pages and isinstance(front.next, Paging) else None
    if paging in ("page", "offset") and page.status in _NO_SUCH_PAGE + _OUT_OF_RANGE:
        return ScannedPage(end="end" if page.status in _NO_SUCH_PAGE or walk.total is not None else "unproven")
    if page.status >= 300:
        return ScannedPage(trouble=_status_trouble(page.status))
    found = read_list(site, walk.cursor, page)
    if found.rowless and walk.pages:
        return ScannedPage(end="end" if paging else "unproven")
    leaf = _leaf(region, site, replace(found, problem=found.problem and site.secrets.hide(found.problem)))
    if leaf.trouble or leaf.next:
        return leaf
    return replace(leaf, end="unproven" if front.kind == "feed" else "end")


def check_next(site: Site, first: ScannedPage, page_two: str | None) -> ScannedPage:
    """A `next` selector that broke makes page 1 look like the whole list, which would close all other ads."""
    front = site.frontpage
    by_link = front and front.next and not isinstance(front.next, Paging) and not front.harvest
    if by_link and page_two and first.end and links_to(site, first.captures[-1].page, site.secrets.reveal(page_two)):
        message = "the `next` selector matches nothing, though the page still links to page 2"
        return replace(first, end=None, trouble=Trouble("broken", message))
    return first


def _status_trouble(status: int) -> Trouble:
    return Trouble("blocked" if status in (401, 403, 429) else "http", f"HTTP {status}")


def _leaf(region: str, site: Site, found: ListPage) -> ScannedPage:
    if found.outcome in ("blocked", "broken"):
        return ScannedPage(trouble=Trouble(found.outcome, found.problem or found.outcome))
    return ScannedPage(listed_ads(region, site, found.entries), found.next, total=found.total)


async def run_config(
    fetcher: "Fetcher", region: str, site: Site, walk: Scan, deadline: float, pages: RunPages
) -> ScannedPage:
    """The walk's next Web-Harvest run, as one page. `pages` gains what it downloads, even if it is postponed."""
    depth = reading.harvest_depth(site, walk.pages)
    memo = reading.Memo(
        site, {"kind": "list", "start": walk.cursor.request.url, "depth": depth}, pages.since(walk.since)
    )
    get = memo.over(_Downloads(fetcher, site, deadline - monotonic()))
    try:
        found = await asyncio.to_thread(reading.list_page, site, walk.cursor, get, depth)
    except FetchFailed as failure:
        found = ListPage("broken", problem=str(failure))
        memo.failure = memo.failure or failure
    except Postponed:
        pages.add(memo.used.values())
        raise
    leaf = replace(_leaf(region, site, found), next=None, captures=tuple(memo.used.values()))
    if trouble := _run_trouble(site, memo, leaf):
        return replace(leaf, trouble=trouble)
    pages.add(leaf.captures)
    # A page short may be the config's way of counting; more than that is the list's end.
    if not leaf.ads or (depth >= site.depth and len(leaf.captures) < depth - 1):
        return replace(leaf, end="end")
    return replace(leaf, end="depth") if depth >= site.depth else replace(leaf, next=walk.cursor)


def _run_trouble(site: Site, memo: reading.Memo, leaf: ScannedPage) -> Trouble | None:
    """A config takes any page with no next link for the last, so its result alone does not show a block."""
    if memo.failure:
        places = "".join(f" ({site.secrets.hide(note)})" for note in getattr(memo.failure, "__notes__", ()))
        return Trouble(memo.failure.kind, f"{memo.failure}{places}")
    for status in (capture.page.status for capture in leaf.captures):
        if is_trouble(status) or status == 401 or (status >= 400 and not leaf.ads):
            return _status_trouble(status)
    if leaf.captures and (leaf.ads or leaf.trouble):
        last = leaf.captures[-1].page
        withheld = why_withheld(site, last)
        if withheld and not any(links_to(site, last, ad.entry.link) for ad in leaf.ads[-1:]):
            return Trouble(withheld.outcome, withheld.problem or "")
    return leaf.trouble


class _Downloads:
    """A `get` for a config's thread. Its time runs from its first request, since replaying captures takes no turn."""

    def __init__(self, fetcher: "Fetcher", site: Site, seconds: float) -> None:
        self._fetcher = fetcher
        self._site = site
        self._seconds = seconds
        self._deadline: float | None = None
        self._loop = asyncio.get_running_loop()

    def __call__(self, request: Request) -> Page:
        self._deadline = self._deadline or monotonic() + self._seconds
        download = self._fetcher.get(self._site, request, self._deadline)
        return asyncio.run_coroutine_threadsafe(download, self._loop).result().page
