"""What the scans of any start URL share: its stored state, and the way in which that is recorded."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from crawler.config import clock
from crawler.config.request import Request
from crawler.config.site import Site
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.cycle.recorder import Recorder
from crawler.fetching.results import Postponed
from crawler.lifecycle.on_list import FoundAd, ScanResult
from crawler.scans.windows import Window
from crawler.storage.lists import ListRow, ListState
from crawler.storage.segments import Pointer, Role

if TYPE_CHECKING:
    from crawler.fetching.fetcher import Fetcher


@dataclass(frozen=True)
class Scanning:
    """One step's, for all its lists."""

    context: StepContext
    fetcher: "Fetcher"
    recorder: Recorder[ScanResult]
    counts: Counts
    windows: Sequence[Window]
    budget_ends: float


class ListScanner(ABC):
    def __init__(self, step: Scanning, site: Site, start: Request, row: ListRow) -> None:
        self.site = site
        self.has_turned = False
        """Whether its first page was asked for in this step."""
        self._step = step
        self._row = row
        self._state = ListState.load(row, start, site.secrets)
        unfinished = {str(window.id) for window in step.windows}
        self._state.backfills = {key: scan for key, scan in self._state.backfills.items() if key in unfinished}

    @property
    @abstractmethod
    def can_go_on(self) -> bool: ...

    @property
    @abstractmethod
    def sweep_since(self) -> datetime: ...

    @abstractmethod
    async def scan_head(self, deadline: float) -> None: ...

    @abstractmethod
    async def close_gaps(self, deadline: float) -> None: ...

    @abstractmethod
    async def sweep(self, deadline: float) -> None: ...

    @abstractmethod
    async def backfill(self, window: Window, deadline: float) -> None: ...

    @abstractmethod
    async def _record(self) -> None:
        """Stores the list's state."""

    def _count(self, name: str, count: int = 1) -> None:
        self._step.counts.add(self.site.name, name, count)

    def _report(self, kind: str, message: str) -> None:
        self._step.counts.report(self.site.name, kind, message)

    def _about(self, url: str, message: str) -> str:
        return f"{self.site.secrets.hide(url)}: {message}".replace("\0", "")

    def _note_trouble(self, url: str, kind: str, message: str) -> None:
        self._state.problem_kind, self._state.problem = kind, (problem := self._about(url, message))
        self._count("lists_failed")
        self._report(kind, f"blocked: {problem}" if kind == "blocked" else problem)

    async def _note_pause(self, postponed: Postponed) -> None:
        """For a list whose first page could not be asked for."""
        if postponed.reason:
            self._report("paused", f"not scanned: {postponed.reason}")
            if not self._state.problem:
                self._state.problem_kind, self._state.problem = "paused", postponed.reason
                await self._record()

    def _result(
        self, found: Sequence[FoundAd], page: tuple[Pointer, ...], kept: Mapping[Role, tuple[Pointer, ...]]
    ) -> ScanResult:
        row, state = self._row, self._state.dump(self.site.secrets)
        return ScanResult(self.site, row.site_id, row.id, row.site_sweep_no, clock.now(), found, page, kept, state)
