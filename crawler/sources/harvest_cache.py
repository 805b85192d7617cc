"""The pages that a list's Web-Harvest runs have read.

A config always starts at page 1. Answering its earlier requests from these is what lets a run go deeper, or go on
in the next cycle, without downloading them again.
"""

from collections.abc import Iterable
from datetime import datetime
from functools import cached_property

from crawler.fetching.results import is_trouble
from crawler.sources.source import Checkpoint
from crawler.storage.warc import Capture


def _identity(capture: Capture) -> tuple[datetime, int]:
    return capture.at, capture.note["request"]


class HarvestCache:
    def __init__(self, stored: Checkpoint) -> None:
        self.has_unsaved = False
        self._stored = stored

    @cached_property
    def _pages(self) -> dict[tuple[datetime, int], Capture]:
        return {_identity(capture): capture for capture in self._stored()}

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
        """What the scans that began at these moments need in the next cycle."""
        needed = {_identity(capture): capture for moment in moments for capture in self.since(moment)}
        self.has_unsaved = self.has_unsaved and not needed
        return tuple(needed.values())
