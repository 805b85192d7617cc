"""The scans of one start URL: the quick scan at its head, the gaps that it left, the sweep, and backfills.

This reads pages and records them. walks.py decides what each page means.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from time import monotonic
from typing import TYPE_CHECKING

from crawler.config import clock
from crawler.config.request import Request
from crawler.config.site import Site
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.cycle.recorder import Recorder
from crawler.extraction.records import Cursor
from crawler.fetching.results import Postponed
from crawler.lifecycle.on_list import FoundAd, ScanResult
from crawler.scans import rules as walks
from crawler.scans.windows import Window
from crawler.sources.harvest_cache import RunPages
from crawler.sources.lists import ScannedPage, Trouble, check_next, read_leaf, run_config
from crawler.sources.readers import log_crash
from crawler.storage import segments
from crawler.storage.db import DatabaseUnavailable, Row, as_ids
from crawler.storage.lists import Progress, Scan

if TYPE_CHECKING:
    from crawler.fetching.fetcher import Fetcher

MAX_BACKFILL_PAGES = 100_000
"""A backfill goes past `depth`, so this is what ends endless paging."""

Judge = Callable[[Scan, ScannedPage], tuple[list[FoundAd], bool]]
"""Takes a walk and the page that it has just read. Returns the finds, and whether to read on."""


class Scanner:
    def __init__(
        self,
        context: StepContext,
        fetcher: "Fetcher",
        recorder: Recorder[ScanResult],
        counts: Counts,
        site: Site,
        start: Request,
        row: Row,
    ) -> None:
        self.site = site
        self._start = Cursor(start)
        self._context = context
        self._fetcher = fetcher
        self._recorder = recorder
        self._counts = counts
        self._row = row
        self._state = Progress.load(row, start, site.secrets)
        self._by_runs = bool(site.frontpage and site.frontpage.harvest)
        self._run_pages = RunPages(context, site, row.id)
        self._head = Scan(self._start, clock.now())
        self._page_one: int | None = None
        self._scanned: set[int] = set()
        """The keys that this step's quick scans met."""
        self._failed: dict[Cursor, Trouble] = {}

    async def scan_head(self, deadline: float) -> None:
        state, row = self._state, self._row
        since = state.unfinished_head or clock.now()
        head = self._head = Scan(self._start, since, state.scanned_at, state.head_at, state.frontier)
        walks.begin_sweep(state, head, row.site_sweep_no, due=row.sweep_open and state.sweep_no != row.site_sweep_no)
        state.merge_gaps()
        try:
            await self._walk(head, deadline, self._judge_head, "list_pages")
        except Postponed as postponed:
            if head.pages:
                return
            self._counts.add(self.site.name, "lists_postponed")
            if postponed.reason:
                self._counts.report(self.site.name, "paused", f"not scanned: {postponed.reason}")
                if not state.problem:
                    state.problem_kind, state.problem = "paused", postponed.reason
                    await self._record()

    async def close_gaps(self, deadline: float) -> None:
        self._state.merge_gaps()
        with suppress(Postponed):
            for gap in list(filter(self._may_resume, self._state.gaps)):
                await self._walk(gap, deadline, self._judge_gap, "gap_pages")

    async def sweep(self, deadline: float) -> None:
        with suppress(Postponed):
            if self._state.sweep and self._may_resume(self._state.sweep):
                await self._walk(self._state.sweep, deadline, self._judge_sweep, "sweep_pages")

    async def backfill(self, window: Window, deadline: float) -> None:
        state, key = self._state, str(window.id)
        if not self._head.pages and not self._head.stuck:
            return

        def judge(walk: Scan, leaf: ScannedPage) -> tuple[list[FoundAd], bool]:
            finds, go_on = walks.backfill(window, walk, leaf)
            state.backfills[key] = walk if go_on else None
            return finds, go_on

        with suppress(Postponed):
            if walk := state.backfills.setdefault(key, Scan(self._start, self._head.since)):
                await self._walk(walk, deadline, judge, "backfill_pages", depth=MAX_BACKFILL_PAGES)

    def keep_backfills(self, windows: list[Window]) -> None:
        """Drops the walks of backfills that have finished or were deleted."""
        wanted = {str(window.id) for window in windows}
        self._state.backfills = {key: walk for key, walk in self._state.backfills.items() if key in wanted}

    def _may_resume(self, walk: Scan) -> bool:
        """Not while page 1 fails. If only the budget kept page 1 from being read, a walk that is past it goes on."""
        return bool(self._head.pages or (walk.pages and not self._head.stuck))

    async def _walk(self, walk: Scan, deadline: float, judge: Judge, counted_as: str, depth: int | None = None) -> None:
        site = replace(self.site, depth=depth) if depth else self.site
        if walk.pages:
            # A page is compared only with those of this step: between cycles a list may move by exactly one page.
            walk.signatures.add(walk.last_page if self._by_runs else self._page_one)
        go_on = True
        while go_on and not walk.stuck:
            leaf = walks.bounded(walk, await self._read(site, walk, deadline), site.depth)
            rider = self._sweep_beside(walk, leaf)
            walks.advance(walk, leaf)
            finds, go_on = judge(walk, leaf)
            if rider:
                walks.advance(rider, leaf)
                walks.end_sweep_if_over(self._state, rider, leaf, self.site.sweep)
            self._counts.add(self.site.name, counted_as, not leaf.trouble)
            await self._record(leaf, finds)

    def _sweep_beside(self, walk: Scan, leaf: ScannedPage) -> Scan | None:
        """The sweep, if this page of a quick scan is its next one too, or if the whole list is down."""
        sweep = self._state.sweep
        if sweep is None or sweep.stuck or not (walk is self._head or walk in self._state.gaps):
            return None
        is_down = leaf.trouble and not walk.pages
        return sweep if is_down or (sweep.cursor, sweep.pages) == (walk.cursor, walk.pages) else None

    async def _read(self, site: Site, walk: Scan, deadline: float) -> ScannedPage:
        """A request that has failed in this step is not made again."""
        state = self._state
        if trouble := self._failed.get(walk.cursor):
            return ScannedPage(trouble=trouble)
        try:
            if self._by_runs:
                leaf = await self._run(site, walk, deadline)
            else:
                leaf = await read_leaf(self._fetcher, self._context.code, site, walk, deadline)
        except (Postponed, DatabaseUnavailable):
            raise
        except Exception as error:
            leaf = ScannedPage(trouble=Trouble("broken", log_crash(site, error)))
        if walk is self._head and not walk.pages:
            state.tried_at, state.unfinished_head, state.problem_kind, state.problem = walk.since, None, None, None
            leaf = check_next(site, leaf, state.page_two)
            if not leaf.trouble:
                state.head_at, self._page_one = walk.since, leaf.signature
                state.page_two = site.secrets.hide(leaf.next.request.url) if leaf.next else None
        if trouble := leaf.trouble or leaf.skipped:
            self._report(walk.cursor, trouble, leaf)
        if leaf.trouble:
            self._failed[walk.cursor] = leaf.trouble
        return leaf

    async def _run(self, site: Site, walk: Scan, deadline: float) -> ScannedPage:
        try:
            if monotonic() >= deadline:
                raise Postponed
            return await run_config(self._fetcher, self._context.code, site, walk, deadline, self._run_pages)
        except Postponed:
            if walk is self._head and not walk.pages and self._run_pages.since(walk.since):
                self._state.unfinished_head = walk.since
            if self._run_pages.has_unsaved:
                await self._record(keep_run_pages=True)
            raise

    def _judge_head(self, walk: Scan, leaf: ScannedPage) -> tuple[list[FoundAd], bool]:
        if walk.unseen_at is not None:
            return self._judge_gap(walk, leaf)
        self._scanned |= leaf.keys
        return walks.first_scan(self._state, walk, leaf, by_runs=self._by_runs)

    def _judge_gap(self, walk: Scan, leaf: ScannedPage) -> tuple[list[FoundAd], bool]:
        state = self._state
        finds, new = walks.quick_scan(state, walk, leaf, self._known(leaf, walk.since), by_runs=self._by_runs)
        if leaf.end == "depth" and new and (leaf.ads[-1].key in new or 2 * len(new) > len(leaf.ads)):
            message = f"ads were still new on page {self.site.depth}, so some were missed. Raise `depth`"
            self._counts.report(self.site.name, "depth", f"{self._row.url}: {message}")
        walks.start_over_if_lost(walk, self._start)
        state.found_by_scans += len(new - self._scanned)
        finds = self._not_stale(finds)
        self._scanned |= leaf.keys
        return finds, walk in state.gaps

    def _judge_sweep(self, walk: Scan, leaf: ScannedPage) -> tuple[list[FoundAd], bool]:
        state = self._state
        seen = (leaf.keys & self._scanned) | (self._known(leaf, clock.now()) if walk.unseen_at else set())
        finds = walks.sweep(state, walk, leaf, set(seen), by_runs=self._by_runs)
        walks.end_sweep_if_over(state, walk, leaf, self.site.sweep)
        return self._not_stale(finds), state.sweep is not None

    def _not_stale(self, finds: list[FoundAd]) -> list[FoundAd]:
        """A run that resumes reads old captures, whose entries must not replace those that this step has seen."""
        return [find for find in finds if find.listed.key not in self._scanned] if self._by_runs else finds

    def _known(self, leaf: ScannedPage, before: datetime) -> set[int]:
        if not leaf.ads:
            return set()
        return set(self._context.db.values("lists.known", list_id=self._state.id, since=before, keys=as_ids(leaf.keys)))

    def _report(self, cursor: Cursor, trouble: Trouble, leaf: ScannedPage) -> None:
        message = f"{self.site.secrets.hide(cursor.request.url)}: {trouble.message}".replace("\0", "")
        self._state.problem_kind, self._state.problem = trouble.kind, message
        self._counts.add(self.site.name, "lists_failed")
        self._counts.report(
            self.site.name, trouble.kind, f"blocked: {message}" if trouble.kind == "blocked" else message
        )
        if trouble.kind == "blocked" and leaf.captures and leaf.captures[-1].page.status < 400:
            self._fetcher.blocked(leaf.captures[-1].page.url)

    async def _record(
        self, leaf: ScannedPage | None = None, finds: list[FoundAd] | None = None, *, keep_run_pages: bool = False
    ) -> None:
        state = self._state
        pointers = self._recorder.keep(self.site, leaf.captures) if leaf else ()
        kept: dict[tuple[segments.Role, int], tuple[segments.Pointer, ...]] = {}
        if leaf and pointers:
            kept["trouble" if leaf.trouble or leaf.skipped else "scan", state.id] = pointers
        if self._by_runs:
            starts = [walk.since for walk in state.open_walks] + list(filter(None, [state.unfinished_head]))
            if keep_run_pages or not starts:
                kept["walk", state.id] = self._recorder.keep(self.site, self._run_pages.save_for(starts))
        sighting = ScanResult(
            self.site,
            self._row.site_id,
            state.id,
            self._row.site_sweep_no,
            clock.now(),
            finds or [],
            pointers,
            kept,
            state.dump(self.site.secrets),
        )
        await self._recorder.add(sighting, weight=max(len(sighting.finds) // 2, 1))
