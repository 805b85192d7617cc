"""A search that gives only so many ads, and is read in parts: one for each value of a facet.

The search is first read as it stands, so a quick scan sees the newest ads, and a list under the cap costs nothing more.
"""

import json
from dataclasses import asdict, dataclass, field, replace
from math import inf
from typing import TYPE_CHECKING

from crawler.config.request import Request
from crawler.config.site import Split
from crawler.extraction import facets
from crawler.extraction.hooks import open_page
from crawler.extraction.records import Cursor, Page
from crawler.sources.paged_list import PagedList
from crawler.sources.source import End, ScannedPage
from crawler.storage.keys import request_key
from crawler.storage.lists import Scan

if TYPE_CHECKING:
    from crawler.fetching.fetcher import Fetcher

Choices = list[list[str]]
"""Pairs of a facet's name and one of its values."""


@dataclass
class _Place:
    """How far the parts have been read. It is stored in the cursor."""

    start: int = 0
    """The key of the search as it stands."""
    part: Choices = field(default_factory=list)
    waiting: list[Choices] = field(default_factory=list)
    cap: int | None = None
    """Once a search has stopped at it."""
    cut: End | None = None
    """Why the parts will not add up to the whole."""

    # These are about the current part.
    pages: int = 0
    rows: int = 0
    total: int | None = None
    size: int = 0
    """By its facets."""
    least: int = 0
    """By the facet that counts fewest."""
    parts: list[Choices] = field(default_factory=list)
    """Into which it can be divided."""
    first: int | None = None
    last: int | None = None


class SplitList(PagedList):
    @property
    def _split(self) -> Split:
        assert self._front.split
        return self._front.split

    async def read(self, fetcher: "Fetcher", scan: Scan, depth: int, deadline: float) -> ScannedPage:
        request = scan.cursor.request
        if scan.pages and not scan.cursor.queued:
            return await super().read(fetcher, scan, depth, deadline)
        place = _Place(**json.loads(scan.cursor.queued[0])) if scan.cursor.queued else _Place()
        if scan.cursor.queued:
            self.last_version = None  # the way on depends on more than the page
        within = Scan(Cursor(request), scan.since, pages=place.pages, total=place.total)
        page = await super().read(fetcher, within, depth, deadline)
        if page.trouble or page.unchanged:
            return page
        if not place.pages:
            place.start = place.start or request_key(self.site, request)
            self._measure(place, request, page, page.captures[-1].page)
            if not place.part and not self._may_be_capped(place):
                return page
        return replace(self._go_on(place, page), may_repeat=True, version=None)

    def _measure(self, place: _Place, request: Request, page: ScannedPage, reply: Page) -> None:
        split = self._split
        found = facets.read_facets(split, open_page(self.site, self._front, reply), [name for name, _ in place.part])
        # A facet that is applied goes on counting the values that were not chosen.
        for name, values in facets.already_chosen(request, split).items():
            found = [
                facets.Facet(name, {value: count for value, count in one.counts.items() if value in values})
                if one.name == name
                else one
                for one in found
            ]
        place.total, place.first = page.total, page.signature
        place.size, place.least = facets.true_size(found), min((one.size for one in found), default=0)
        cap = place.cap or split.cap or page.total or place.size
        chosen = facets.choose(found, max(place.size, page.total or 0), cap)
        place.parts = [[*place.part, [chosen.name, value]] for value in chosen.counts] if chosen else []

    def _may_be_capped(self, place: _Place) -> bool:
        """The first page decides. With no `cap`, only the end of the list can tell."""
        cap, total = self._split.cap, place.total
        return cap is None or total is None or total >= cap or place.least > total

    def _is_capped(self, place: _Place, rows: int) -> bool:
        """Whether a part that gives so many rows holds more."""
        if rows == (place.cap or self._split.cap):
            return place.size != rows or (place.total or 0) > rows
        return rows < min(self._split.cap or inf, max(place.total or 0, place.least))

    def _go_on(self, place: _Place, page: ScannedPage) -> ScannedPage:
        repeats = bool(place.pages and page.signature is not None and page.signature in (place.first, place.last))
        place.rows += 0 if repeats else page.rows
        place.pages, place.last = place.pages + 1, page.signature
        stated = place.total or place.size
        known_to_be = place.cap is not None and stated >= place.cap and self._is_capped(place, place.cap)
        if page.next and not repeats and not (known_to_be and place.parts):
            return replace(page, next=Cursor(page.next.request, (json.dumps(asdict(place)),)))
        if known_to_be or self._is_capped(place, place.rows):
            place.waiting[:0] = place.parts
            place.cap = place.cap or (place.rows if place.rows > page.rows else None)
            # A part that merely fell short of its total has changed while it was read.
            if not place.parts and (known_to_be or not place.part):
                place.cut = "capped"
        elif page.end and page.end != "end":
            place.cut = place.cut or page.end
        page = replace(page, rows=0) if repeats else page
        if not place.waiting:
            return replace(page, next=None, end=place.cut or "end")
        following = _Place(place.start, place.waiting[0], place.waiting[1:], place.cap, place.cut)
        return replace(page, next=Cursor(self._request(following), (json.dumps(asdict(following)),)), end=None)

    def _request(self, place: _Place) -> Request:
        start = next(one for one in self.site.starts if request_key(self.site, one) == place.start)
        return facets.narrowed(start, self._split, place.part)
