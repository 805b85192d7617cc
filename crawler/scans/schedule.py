"""The order in which a step reads the lists: every head first, then gaps, then sweeps and backfills."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Iterator
from functools import cache, partial
from operator import length_hint, methodcaller
from time import monotonic
from typing import TYPE_CHECKING

from crawler.config import clock
from crawler.config.request import Request
from crawler.config.urls import host_of
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.cycle.recorder import Recorder
from crawler.lifecycle.elsewhere import CountryFilter
from crawler.lifecycle.on_list import record_scans
from crawler.scans.feed_scanner import FeedScanner
from crawler.scans.list_scanner import ListScanner, Scanning
from crawler.scans.memory import PageMemory, reader_of
from crawler.scans.scanner import Scanner
from crawler.scans.windows import open_windows
from crawler.sources.source import KNOWN_PAGES
from crawler.sources.turns import SHORTEST_TURN_S, visit_hosts
from crawler.storage import hosts, list_pages, lists, scans
from crawler.storage.keys import request_key
from crawler.storage.lists import ListRow

if TYPE_CHECKING:
    from crawler.fetching.fetcher import Fetcher

LISTS_AT_ONCE = 4
"""Per host. With more, a short budget would give every list its first page and none its second."""


def due_boards(context: StepContext) -> list[int]:
    """This worker's. A site's lists are swept together, so it goes whole to the worker of its first host."""
    due = [key for key in scans.due(context.db, context.code, clock.now()) if key in context.fetchable]
    if (share := context.worker).count == 1:
        return due
    firsts = {key: host_of(url) for key, url in scans.first_urls(context.db, context.code).items()}
    ids = hosts.ids(context.db, firsts.values())
    return [key for key in due if ids.get(firsts.get(key, ""), key) % share.count == share.index]


async def scan_lists(site_ids: list[int], context: StepContext, fetcher: "Fetcher") -> Counts:
    step = _Step(context, fetcher, lists.of_sites(context.db, site_ids))
    step.counts.update(await step.recorder.run([step.run()]))
    return step.counts


class _Step:
    def __init__(self, context: StepContext, fetcher: "Fetcher", rows: list[ListRow]) -> None:
        self.counts = Counts()
        self.recorder = Recorder(context, "frontpage", partial(record_scans, CountryFilter(context.region)))
        self._context = context
        self._fetcher = fetcher
        self._windows = open_windows(context)
        budget_ends = monotonic() + context.region.budget.total_seconds()
        self._scanning = Scanning(context, fetcher, self.recorder, self.counts, self._windows, budget_ends)
        self._first_pages = list_pages.first_of_lists(context.db, (row.id for row in rows), KNOWN_PAGES)
        self._reader = cache(partial(reader_of, context))
        self._starts: dict[int, dict[int, Request]] = {}
        self._scanners: dict[int, ListScanner] = {}
        self._by_host: defaultdict[str, list[ListRow]] = defaultdict(list)
        for row in rows:
            self._by_host[host_of(row.url) or row.url].append(row)  # only its run tells a spider's hosts

    async def run(self) -> None:
        region = self._context.region
        await visit_hosts(self._by_host, region.budget.total_seconds(), self._scan_heads)
        for rows in self._by_host.values():
            for row in rows:
                if not (row.id in self._scanners and self._scanners[row.id].has_turned):
                    self.counts.add(self._context.site_names[row.site_id], "lists_postponed")
        busy = [host for host in self._by_host if self._unfinished(host)]
        await visit_hosts(busy, region.background.total_seconds(), self._scan_further)

    def _scanner(self, row: ListRow) -> ListScanner | None:
        """It is made, and its site's file is read, only once the list has a turn."""
        context = self._context
        if row.id not in self._scanners and (site := context.sites.get(row.site_id)):
            if row.site_id not in self._starts:
                self._starts[row.site_id] = {request_key(site, start): start for start in site.starts}
            if start := self._starts[row.site_id].get(row.key):
                if site.is_partner_feed:
                    self._scanners[row.id] = FeedScanner(self._scanning, site, start, row)
                else:
                    memory = PageMemory(context.db, site, self._reader(row.site_id), start, row, self._first_pages)
                    self._scanners[row.id] = Scanner(self._scanning, site, start, row, memory)
        return self._scanners.get(row.id)

    def _unfinished(self, host: str) -> list[ListScanner]:
        def may_be(row: ListRow) -> bool:
            return row.id in self._scanners or any(map(row.progress.get, ("gaps", "sweep")))

        scanners = filter(None, map(self._scanner, filter(may_be, self._by_host[host])))
        return [scanner for scanner in scanners if self._windows or scanner.can_go_on]

    async def _scan_heads(self, host: str, deadline: float) -> bool:
        def waiting() -> Iterator[ListScanner]:
            for row in self._by_host[host]:
                if monotonic() < deadline and (scanner := self._scanner(row)) and not scanner.has_turned:
                    yield scanner

        await _each(waiting(), methodcaller("scan_head", deadline=deadline), len(self._by_host[host]))
        scanners = [self._scanners[row.id] for row in self._by_host[host] if row.id in self._scanners]
        await _each([one for one in scanners if one.can_go_on], methodcaller("close_gaps", deadline=deadline))
        self._fetcher.gate(host).release()
        return len(scanners) < len(self._by_host[host]) or not all(one.has_turned for one in scanners)

    async def _scan_further(self, host: str, deadline: float) -> bool:
        scanners, windows, site_ids = self._unfinished(host), self._windows, self._context.site_ids
        await _each(scanners, methodcaller("close_gaps", deadline=deadline))
        scanners.sort(key=lambda scanner: scanner.sweep_since)
        # A backfill gets half the time if sweeps never end, and all that they leave otherwise.
        await _each(scanners, methodcaller("sweep", deadline=(monotonic() + deadline) / 2 if windows else deadline))
        for window in windows:
            wanted = [scanner for scanner in scanners if window.site_id in (None, site_ids[scanner.site.name])]
            await _each(wanted, methodcaller("backfill", window=window, deadline=deadline))
        if windows:
            await _each(scanners, methodcaller("sweep", deadline=deadline))
        self._fetcher.gate(host).release()
        return monotonic() >= deadline - SHORTEST_TURN_S and any(scanner.can_go_on for scanner in scanners)


async def _each(scanners: Iterable[ListScanner], scan: Callable[[ListScanner], Awaitable[None]], most: int = 0) -> None:
    """`most` is how many there may be, where that is not known beforehand."""
    waiting = iter(scanners)

    async def take_turns() -> None:
        for scanner in waiting:
            await scan(scanner)

    async with asyncio.TaskGroup() as group:
        for _ in range(min(LISTS_AT_ONCE, most or length_hint(scanners))):
            group.create_task(take_turns())
