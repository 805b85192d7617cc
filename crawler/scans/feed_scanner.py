"""The scans of a partner's feed. It has no order, so each is a pass over all its rows.

A pass is the list's sweep, or else its only gap, and counts rows as pages. One that the time box cuts goes on in the
next cycle if the feed is still the same, and otherwise begins again, which is quick for the rows that it has stored.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from functools import partial
from time import monotonic

from crawler.config import clock
from crawler.config.request import Request
from crawler.config.site import Site
from crawler.extraction.limits import Unreadable, cause
from crawler.extraction.partner_feeds import NO_LINKS, cut_short
from crawler.extraction.records import Cursor, Page
from crawler.fetching.feed_files import FeedFile, get_feed
from crawler.fetching.results import FetchFailed, Postponed
from crawler.lifecycle.on_list import FoundAd
from crawler.scans.feed_diff import Changed, FeedDiff
from crawler.scans.list_scanner import ListScanner, Scanning
from crawler.scans.memory import TRUSTED_FOR
from crawler.scans.rules import MAX_FAILURES
from crawler.scans.windows import Window
from crawler.sources.feed_rows import FeedRows, reader_digest
from crawler.sources.kinds import source_of
from crawler.sources.pages import log_crash
from crawler.sources.source import Trouble
from crawler.storage import partner_feeds, segments
from crawler.storage.db import Database, DatabaseUnavailable
from crawler.storage.downloads import Priority
from crawler.storage.lists import ListRow, Scan
from crawler.storage.warc import Capture

_CHARACTERS_PER_WEIGHT = 2000
_KEPT_OF_A_BAD_FEED = 2**16


@dataclass
class _Version:
    """The one that was read last. Its fields are the keys of stored JSON."""

    digest: int | None = None
    reader: int | None = None
    conditions: list[list[str]] = field(default_factory=list)
    read_at: float | None = None
    """When a pass over it ended."""
    begun_in: int | None = None
    """The sweep in whose time that pass began."""
    mixed: bool = False
    """Another pass has marked listings with the same sweep."""
    listed_in: int | None = None
    """The sweep whose listings are exactly its ads."""
    problem: str | None = None
    linkless: int = 0
    first_linkless: str | None = None
    whole_rows: int = 0
    """Of the last version that was whole, if that ended with a line break."""


class FeedScanner(ListScanner):
    def __init__(self, step: Scanning, site: Site, start: Request, row: ListRow) -> None:
        super().__init__(step, site, start, row)
        self._start = start
        self._state.short, self._state.changed_no = False, 0  # in case it was read as another kind before
        self._last = _Version(**self._state.feed or {})
        self._diff: FeedDiff | None = None

    @property
    def can_go_on(self) -> bool:
        return self._diff is not None

    @property
    def sweep_since(self) -> datetime:
        return self._state.sweep.since if self._state.sweep else clock.now()

    async def scan_head(self, deadline: float) -> None:
        """Gets the feed, and reads one batch. A first load leaves the rest to the background."""
        state, row, now = self._state, self._row, clock.now()
        if state.sweep_no != row.site_sweep_no and (row.sweep_open or not state.swept_at):
            state.sweep, state.gaps = Scan(Cursor(self._start), now, state.scanned_at), []
            state.sweep_no, state.sweep_end = row.site_sweep_no, None
        try:
            # Half a download is no use, so it may go past its host's turn.
            await self._guarded(partial(self._open, now, max(deadline, self._step.budget_ends)))
        except Postponed as postponed:
            await self._note_pause(postponed)
        else:
            self.has_turned = True

    async def close_gaps(self, deadline: float) -> None:
        if self._state.scanned_at:
            await self.sweep(deadline)

    async def sweep(self, deadline: float) -> None:
        while self._diff and monotonic() < deadline:
            await self._guarded(self._read_on)

    async def backfill(self, window: Window, deadline: float) -> None:
        """A pass has loaded all that the feed holds, so there is no further back to go."""
        if self._last.read_at and not self._state.problem and str(window.id) not in self._state.backfills:
            self._state.backfills[str(window.id)] = None
            await self._record()

    async def _guarded(self, work: Callable[[], Awaitable[None]]) -> None:
        try:
            await work()
        except (Postponed, DatabaseUnavailable):
            raise
        except FetchFailed as failure:
            await self._fail(Trouble(failure.kind, str(failure)))
        except Exception as error:
            said = cause(error) if isinstance(error, Unreadable) else log_crash(self.site, error)
            await self._fail(Trouble("broken", said))

    async def _open(self, now: datetime, deadline: float) -> None:
        state, last = self._state, self._last
        is_fresh = last.read_at is not None and now.timestamp() - last.read_at < TRUSTED_FOR.total_seconds()
        will_do = is_fresh and last.reader == reader_digest(self.site)
        will_do = will_do and bool(not state.sweep or last.listed_in or last.problem)
        conditions = tuple((name, value) for name, value in last.conditions) if will_do else ()
        try:
            feed = await get_feed(self._step.fetcher, self.site, self._start, deadline, conditions)
        except FetchFailed:
            state.tried_at = now
            raise
        state.tried_at, state.problem_kind, state.problem = now, None, None
        with ExitStack() as opened:
            opened.enter_context(feed.file)
            if feed.page.status == 304 and conditions:
                return await self._finish_unchanged(now)
            if feed.page.status != 200:
                return await self._fail(Trouble.of_status(feed.page.status), feed.page)
            try:
                rows = await asyncio.to_thread(FeedRows, self.site, feed)
            except Unreadable as error:
                return await self._fail(Trouble("broken", self.site.secrets.hide(cause(error))), _beginning(feed))
            if rows.version == last.digest and will_do:
                last.conditions = list(map(list, feed.conditions))
                return await self._finish_unchanged(now)
            opened.pop_all()
        self._count("list_pages")
        self._begin(rows, now)
        await self._read_on()

    def _begin(self, rows: FeedRows, now: datetime) -> None:
        state, last, sweep_no = self._state, self._last, self._row.site_sweep_no
        if not state.sweep and not state.gaps:
            state.gaps = [Scan(Cursor(self._start), now, state.scanned_at)]
        scan, state.head_at = self._pass, now
        if rows.version != last.digest or not scan.pages:
            scan.since, scan.pages = now, 0
            mixed = last.begun_in == sweep_no
            self._last = _Version(rows.version, reader_digest(self.site), [], None, sweep_no, mixed)
            self._last.whole_rows = last.whole_rows
        self._last.conditions = list(map(list, rows.feed.conditions))
        self._diff = FeedDiff(self._step.context.db, source_of(self.site, self._step.context.code), self._row.id, rows)

    @property
    def _pass(self) -> Scan:
        return self._state.sweep or self._state.gaps[0]

    async def _read_on(self) -> None:
        assert self._diff
        scan, last, rows = self._pass, self._last, self._diff.rows
        cut = rows.cut or self._lost_its_end(rows)
        # With no other sign of a cut, the last row looks whole and may not be.
        end = len(rows.hashes) - bool(cut and not rows.cut)
        if scan.pages < end:
            found = await self._diff.next(scan.pages, end)
            for changed in found.changed:
                await self._record(changed, weight=len(changed.ads) + found.size // _CHARACTERS_PER_WEIGHT)
            batch, scan.pages = found.batch, found.end
            last.linkless += len(batch.linkless)
            last.first_linkless = last.first_linkless or next(iter(batch.linkless), None)
            last.problem = last.problem or next(iter(batch.damaged), None)
            self._count("rows_unchanged", len(found.unchanged))
            self._count("unreadable", len(batch.damaged))
            stamps = partial(partner_feeds.show_again, self._row.id, self._row.site_sweep_no, found.unchanged)
            await self._record(also=stamps if self._state.sweep else None, weight=1 + len(found.unchanged) // 20)
        if scan.pages >= end:
            last.read_at = clock.now().timestamp()
            if cut or last.linkless == end > 0:
                last.problem = cut_short(cut) if cut else NO_LINKS
            if not cut:
                last.whole_rows = len(rows.hashes) if rows.ends_line else 0
            await self._finish(scan.since)

    def _lost_its_end(self, rows: FeedRows) -> str | None:
        """All that shows a table to be cut within a last cell."""
        if rows.ends_line or not rows.reader.format.may_end_anywhere or len(rows.hashes) >= self._last.whole_rows:
            return None
        if partner_feeds.unchanged(self._step.context.db, self._row.id, rows.hashes[-1:], closed_too=True):
            return None
        return "it has lost rows, and no longer ends with a line break"

    async def _finish_unchanged(self, now: datetime) -> None:
        state, earlier = self._state, self._last.listed_in
        state.head_at = now
        self._count("list_pages")
        self._count("pages_unchanged")
        if state.sweep and earlier:
            await self._record(also=partial(partner_feeds.repeat_sweep, self._row.id, self._row.site_sweep_no, earlier))
        await self._finish(now)

    async def _finish(self, since: datetime) -> None:
        state, last = self._state, self._last
        if last.linkless and not last.problem:
            rows = f"rows with no link are left out: {last.linkless:,}, from {last.first_linkless} on"
            self._report("rows", self._about(self._start.url, rows))
        if last.problem:
            return await self._fail(Trouble("broken", f"{last.problem}. No ad closes until it is whole"))
        self._close()
        state.scanned_at, state.gaps = since, []
        if state.sweep:
            last.listed_in = None if last.mixed else self._row.site_sweep_no
            state.sweep, state.sweep_end, state.sweep_cut, state.sweep_total = None, "complete", None, None
            state.swept_at, state.swept_pages, state.reached_end = since, 1, True
        await self._record()

    async def _fail(self, trouble: Trouble, evidence: Page | None = None) -> None:
        state = self._state
        self._close()
        self._note_trouble(self._start.url, trouble.kind, trouble.message)
        if self._last.read_at:  # no pass is under way
            state.gaps = []
            state.sweep = state.sweep and replace(state.sweep, pages=0)
        if state.sweep:
            state.sweep.failures += 1
            if state.sweep.failures >= MAX_FAILURES:
                state.sweep, state.sweep_end, state.sweep_cut = None, "failed", None
        await self._record(evidence=evidence)

    def _close(self) -> None:
        if self._diff:
            self._diff.rows.feed.file.close()
        self._diff = None

    async def _record(
        self,
        changed: Changed | None = None,
        also: Callable[[Database], None] | None = None,
        evidence: Page | None = None,
        weight: int = 1,
    ) -> None:
        site, state, now = self.site, self._state, clock.now()
        priority = Priority.NEW if state.scanned_at else Priority.BACKLOG
        found = [FoundAd(ad, priority, state.scanned_at, row_hash=value) for ad, value in (changed or Changed()).ads]
        page = self._step.recorder.keep(site, [changed.capture] if changed and changed.capture else [])
        kept: dict[segments.Role, tuple[segments.Pointer, ...]] = {"scan": page} if page else {}
        if evidence:
            kept["trouble"] = self._step.recorder.keep(site, [Capture(evidence, now, site.name, {"kind": "list"})])
        state.feed = asdict(self._last)
        result = replace(self._result(found, page, kept), also=also, is_excerpt=bool(changed and changed.is_excerpt))
        await self._step.recorder.add(result, weight)


def _beginning(feed: FeedFile) -> Page:
    feed.file.seek(0)
    return replace(feed.page, body=feed.file.read(_KEPT_OF_A_BAD_FEED))
