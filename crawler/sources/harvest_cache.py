"""The pages that a list's Web-Harvest runs have read.

A config always starts at page 1. Answering its earlier requests from these is what lets a run go deeper, or go on
in the next cycle, without downloading them again.
"""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from functools import cached_property

from crawler.config.site import Site
from crawler.cycle.context import StepContext
from crawler.fetching.results import is_trouble
from crawler.storage import segments
from crawler.storage.blobs import Damaged
from crawler.storage.warc import Capture


def _identity(capture: Capture) -> tuple[datetime, int]:
    return capture.at, capture.note["request"]


class RunPages:
    def __init__(self, context: StepContext, site: Site, list_id: int) -> None:
        self.has_unsaved = False
        self._context = context
        self._site = site
        self._list_id = list_id

    @cached_property
    def _pages(self) -> dict[tuple[datetime, int], Capture]:
        pages = {}
        for place in segments.places(self._context.db, "walk", [self._list_id]).get(self._list_id, ()):
            with suppress(Damaged):
                capture = place.read(self._context.blobs).revealed(self._site.secrets)
                pages[_identity(capture)] = capture
        return pages

    def add(self, captures: Iterable[Capture]) -> None:
        for capture in captures:
            if not is_trouble(capture.page.status) and _identity(capture) not in self._pages:
                self._pages[_identity(capture)], self.has_unsaved = capture, True

    def since(self, moment: datetime) -> tuple[Capture, ...]:
        """The first answer to each request from then on.

        A later one will not do. If the list has grown since, the ads that left that page would be on no page.
        """
        first: dict[int, Capture] = {}
        for at, request in sorted(self._pages):
            if at >= moment:
                first.setdefault(request, self._pages[at, request])
        return tuple(first.values())

    def save_for(self, moments: Iterable[datetime]) -> tuple[Capture, ...]:
        """What the walks that began at these moments need in the next cycle."""
        needed = {_identity(capture): capture for moment in moments for capture in self.since(moment)}
        self.has_unsaved = self.has_unsaved and not needed
        return tuple(needed.values())
