"""The scans of one start URL: the quick scan at its head, the gaps that it left, the sweep, and backfills.

This reads pages and records them. rules.py decides what each page means.
"""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from crawler.config import clock
from crawler.config.request import Request
from crawler.config.site import Site
from crawler.extraction.records import Cursor
from crawler.fetching.results import Postponed
from crawler.lifecycle.on_list import FoundAd
from crawler.scans import rules
from crawler.scans.list_scanner import ListScanner, Scanning
from crawler.scans.memory import PageMemory
from crawler.scans.windows import Window
from crawler.sources.kinds import source_of
from crawler.sources.pages import log_crash
from crawler.sources.source import ScannedPage, Trouble
from crawler.storage import lists, segments
from crawler.storage.blobs import Damaged
from crawler.storage.db import DatabaseUnavailable
from crawler.storage.list_pages import PageSeen
from crawler.storage.lists import ListRow, Scan
from crawler.storage.warc import Capture

MAX_BACKFILL_PAGES = 100_000
"""A backfill goes past `depth`, so this is what ends endless paging."""
_KEYS_AT_A_TIME = 2000

Judge = Callable[[Scan, ScannedPage], tuple[list[FoundAd], bool]]
"""Takes a scan and the page that it has just read. Returns the ads found, and whether to read on."""


class Scanner(ListScanner):
    def __init__(self, step: Scanning, site: Site, start: Request, row: ListRow, memory: PageMemory) -> None:
        super().__init__(step, site, start, row)
        self._start = Cursor(start)
        self._memory = memory
        self._source = source_of(site, step.context.code, self._load_checkpoint)
        self._head = Scan(self._start, clock.now())
        self._page_one: int | None = None
        self._scanned: set[int] = set()
        """The keys that this step's quick scans met."""
        self._known_keys: set[int] = set()
        """Those on the latest page that the list had shown before."""
        self._failed: dict[Cursor, Trouble] = {}

    @property
    def can_go_on(self) -> bool:
        return any(not scan.stuck and self._may_resume(scan) for scan in self._state.open_scans)

    @property
    def sweep_since(self) -> datetime:
        return (self._state.sweep or self._head).since

    async def scan_head(self, deadline: float) -> None:
        state, row = self._state, self._row
        since = state.unfinished_head or clock.now()
        head = self._head = Scan(self._start, since, state.scanned_at, state.head_at, state.frontier)
        rules.begin_sweep(state, head, row.site_sweep_no, due=row.sweep_open and state.sweep_no != row.site_sweep_no)
        state.merge_gaps()
        self.has_turned = True
        try:
            await self._scan(head, deadline, self._judge_head, "list_pages")
        except Postponed as postponed:
            self.has_turned = bool(head.pages)
            if not head.pages:
                await self._note_pause(postponed)

    async def close_gaps(self, deadline: float) -> None:
        self._state.merge_gaps()
        with suppress(Postponed):
            for gap in list(filter(self._may_resume, self._state.gaps)):
                await self._scan(gap, deadline, self._judge_gap, "gap_pages")

    async def sweep(self, deadline: float) -> None:
        with suppress(Postponed):
            if self._state.sweep and self._may_resume(self._state.sweep):
                await self._scan(self._state.sweep, deadline, self._judge_sweep, "sweep_pages")

    async def backfill(self, window: Window, deadline: float) -> None:
        state, key = self._state, str(window.id)
        if not self._head.pages and not self._head.stuck:
            return

        def judge(scan: Scan, page: ScannedPage) -> tuple[list[FoundAd], bool]:
            found, go_on = rules.backfill(window, scan, page)
            state.backfills[key] = scan if go_on else None
            return found, go_on

        with suppress(Postponed):
            if scan := state.backfills.setdefault(key, Scan(self._start, self._head.since)):
                await self._scan(scan, deadline, judge, "backfill_pages", depth=MAX_BACKFILL_PAGES)

    def _may_resume(self, scan: Scan) -> bool:
        """Not while page 1 fails. If only the budget kept page 1 from being read, a scan that is past it goes on."""
        return bool(self._head.pages or (scan.pages and not self._head.stuck))

    async def _scan(self, scan: Scan, deadline: float, judge: Judge, counted_as: str, depth: int | None = None) -> None:
        depth = depth or self.site.depth
        if scan.pages:
            # A page is compared only with those of this step: between cycles a list may move by exactly one page.
            scan.signatures.add(scan.last_page if self._source.cumulative else self._page_one)
        go_on = True
        while go_on and not scan.stuck:
            state = self._state
            # A gap looks for what earlier scans missed, and a backfill at the ads' dates, so they read every page.
            remembers = scan is self._head or scan is state.sweep
            self._memory.prepare(self._source, scan, usable=remembers and state.swept_at is not None)
            page = await self._read(scan, depth, deadline)
            seen = self._memory.seen(scan, page) if remembers else None
            page = rules.bounded(scan, page, depth)
            rider = self._sweep_beside(scan, page)
            if not page.unchanged:
                is_in_sweep = rider is not None or scan is state.sweep
                state.changed_no = max(state.changed_no, self._row.site_sweep_no + (0 if is_in_sweep else 1))
            if scan is self._head and not page.trouble:
                state.short = bool(page.end)
            self._known_keys = await self._look_up(page, scan)
            rules.advance(scan, page)
            found, go_on = judge(scan, page)
            if rider:
                rules.advance(rider, page)
                rules.end_sweep_if_over(self._state, rider, page, self.site.sweep)
            self._count(counted_as, not page.trouble)
            self._count("pages_unchanged", page.unchanged)
            await self._record(page, found, seen=seen)

    def _sweep_beside(self, scan: Scan, page: ScannedPage) -> Scan | None:
        """The sweep, if this page of a quick scan is its next one too, or if the whole list is down."""
        sweep = self._state.sweep
        if sweep is None or sweep.stuck or not (scan is self._head or scan in self._state.gaps):
            return None
        is_down = page.trouble and not scan.pages
        return sweep if is_down or (sweep.cursor, sweep.pages) == (scan.cursor, scan.pages) else None

    async def _read(self, scan: Scan, depth: int, deadline: float) -> ScannedPage:
        """A request that has failed in this step is not made again."""
        site, state = self.site, self._state
        if trouble := self._failed.get(scan.cursor):
            return ScannedPage(trouble=trouble)
        try:
            page = await self._source.read(self._step.fetcher, scan, depth, deadline)
        except Postponed:
            await self._keep_partial_page(scan)
            raise
        except DatabaseUnavailable:
            raise
        except Exception as error:
            page = ScannedPage(trouble=Trouble("broken", log_crash(site, error)))
        if page.unchanged:
            page = self._source.resume(self._memory.recall(page), scan)
        if scan is self._head and not scan.pages:
            state.tried_at, state.unfinished_head, state.problem_kind, state.problem = scan.since, None, None, None
            page = page if page.unchanged else self._source.check_first_page(page, state.page_two)
            if page.linked and lists.known(self._step.context.db, state.id, page.linked, clock.now()):
                message = "the `items` selector matches nothing, though the page still links to its ads"
                page = replace(page, end=None, trouble=Trouble("broken", message))
            if not page.trouble:
                state.head_at, self._page_one = scan.since, page.signature
                state.page_two = site.secrets.hide(page.next.request.url) if page.next else None
        if trouble := page.trouble or page.skipped:
            self._fail(scan.cursor, trouble, page)
        elif page.end and page.caught_up:
            state.problem_kind = state.problem = None
        if page.trouble:
            self._failed[scan.cursor] = page.trouble
        return page

    async def _keep_partial_page(self, scan: Scan) -> None:
        if scan is self._head and not scan.pages and self._source.has_begun(scan.since):
            self._state.unfinished_head = scan.since
        if (checkpoint := self._source.checkpoint(self._open_since(), postponed=True)) is not None:
            await self._record(checkpoint=checkpoint)

    def _open_since(self) -> list[datetime]:
        return [scan.since for scan in self._state.open_scans] + list(filter(None, [self._state.unfinished_head]))

    def _load_checkpoint(self) -> Iterator[Capture]:
        for place in segments.places(self._step.context.db, "walk", [self._row.id]).get(self._row.id, ()):
            with suppress(Damaged):
                yield place.read(self._step.context.blobs).revealed(self.site.secrets)

    def _judge_head(self, scan: Scan, page: ScannedPage) -> tuple[list[FoundAd], bool]:
        if scan.unseen_at is not None:
            return self._judge_gap(scan, page)
        self._scanned |= page.keys
        return rules.first_scan(self._state, scan, page, cumulative=self._source.cumulative)

    def _judge_gap(self, scan: Scan, page: ScannedPage) -> tuple[list[FoundAd], bool]:
        state = self._state
        found, new = rules.quick_scan(state, scan, page, self._known_keys, cumulative=self._source.cumulative)
        if page.end == "depth" and new and (page.ads[-1].key in new or 2 * len(new) > len(page.ads)):
            message = f"ads were still new on page {self.site.depth}, so some were missed. Raise `depth`"
            self._report("depth", f"{self._row.url}: {message}")
        rules.start_over_if_lost(scan, self._start)
        state.found_by_scans += len(new - self._scanned)
        found = self._not_stale(found)
        self._scanned |= page.keys
        return found, scan in state.gaps

    def _judge_sweep(self, scan: Scan, page: ScannedPage) -> tuple[list[FoundAd], bool]:
        state = self._state
        seen = (page.keys & self._scanned) | self._known_keys
        found = rules.sweep(state, scan, page, set(seen), cumulative=self._source.cumulative)
        rules.end_sweep_if_over(state, scan, page, self.site.sweep)
        return self._not_stale(found), state.sweep is not None

    def _not_stale(self, found: list[FoundAd]) -> list[FoundAd]:
        """A cumulative page holds old entries too, which must not replace those that this step has seen."""
        return [one for one in found if one.listed.key not in self._scanned] if self._source.cumulative else found

    async def _look_up(self, page: ScannedPage, scan: Scan) -> set[int]:
        """A few at a time, since a query holds up the event loop."""
        keys, known = list(page.keys) if scan.unseen_at else [], set()
        before = clock.now() if scan is self._state.sweep else scan.since
        for start in range(0, len(keys), _KEYS_AT_A_TIME):
            known |= lists.known(self._step.context.db, self._state.id, keys[start : start + _KEYS_AT_A_TIME], before)
            await asyncio.sleep(0)
        return known

    def _fail(self, cursor: Cursor, trouble: Trouble, page: ScannedPage) -> None:
        self._note_trouble(cursor.request.url, trouble.kind, trouble.message)
        if trouble.kind == "blocked" and page.captures and page.captures[-1].page.status < 400:
            self._step.fetcher.blocked(self.site, page.captures[-1].page.url)

    async def _record(
        self,
        page: ScannedPage | None = None,
        found: Sequence[FoundAd] = (),
        checkpoint: tuple[Capture, ...] | None = None,
        seen: PageSeen | None = None,
    ) -> None:
        site = self.site
        pointers = self._step.recorder.keep(site, page.captures) if page else ()
        kept: dict[segments.Role, tuple[segments.Pointer, ...]] = {}
        if page and pointers:
            kept["trouble" if page.trouble or page.skipped else "scan"] = pointers
        if checkpoint is None:
            checkpoint = self._source.checkpoint(self._open_since(), postponed=False)
        if checkpoint is not None:
            kept["walk"] = self._step.recorder.keep(site, checkpoint)
        result = replace(self._result(found, pointers, kept), seen=seen)
        await self._step.recorder.add(result, weight=max(len(found) // 2, 1))
