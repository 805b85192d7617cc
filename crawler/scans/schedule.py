"""The order in which a step reads the lists: every head first, then gaps, then sweeps and backfills."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING

from crawler.config.site import Site
from crawler.config.urls import host_of
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.cycle.recorder import Recorder
from crawler.lifecycle.elsewhere import CountryFilter
from crawler.lifecycle.on_list import record_scans
from crawler.scans.scanner import Scanner
from crawler.scans.windows import Window, open_windows
from crawler.sources.host_queues import HOSTS_AT_ONCE
from crawler.storage import lists
from crawler.storage.keys import request_key

if TYPE_CHECKING:
    from crawler.fetching.fetcher import Fetcher

GRACE_S = 10.0
"""How far past the budget a host's background time may begin."""
LISTS_AT_ONCE = 4
"""Per host. With more, a short budget would give every list its first page and none its second."""


def own_boards(context: StepContext) -> dict[int, Site]:
    """This worker's. A site's lists are swept together, so it goes whole to the worker of its first host."""
    share, first_site, mine = context.worker, dict[str, int](), {}
    for key, site in sorted(context.fetchable.items()):
        if not site.is_link_crawl:
            first = first_site.setdefault(host_of(site.starts[0].url), key)
            if first % share.count == share.index:
                mine[key] = site
    return mine


async def scan_lists(context: StepContext, fetcher: "Fetcher") -> Counts:
    counts, boards = Counts(), own_boards(context)
    recorder = Recorder(context, "frontpage", partial(record_scans, CountryFilter(context.region)))
    starts = {(key, request_key(site, start)): start for key, site in boards.items() for start in site.starts}
    by_host = defaultdict(list)
    for row in lists.of_sites(context.db, boards):
        if start := starts.get((row.site_id, row.key)):
            scanner = Scanner(context, fetcher, recorder, counts, boards[row.site_id], start, row)
            by_host[host_of(start.url)].append(scanner)
    windows, hosts, started = open_windows(context), iter(by_host.items()), monotonic()

    async def take_hosts() -> None:
        for host, scanners in hosts:
            await _scan_host(context, scanners, windows, started)
            fetcher.gate(host).release()

    counts.update(await recorder.run(take_hosts() for _ in range(min(HOSTS_AT_ONCE, len(by_host)))))
    return counts


async def _scan_host(context: StepContext, scanners: list[Scanner], windows: list[Window], started: float) -> None:
    for scanner in scanners:
        scanner.keep_backfills(windows)
    background_s = context.region.background.total_seconds()
    deadline = started + context.region.budget.total_seconds()
    await _each(scanners, partial(Scanner.scan_head, deadline=deadline))
    await _each(scanners, partial(Scanner.close_gaps, deadline=deadline))
    deadline = min(monotonic(), deadline + GRACE_S) + background_s
    await _each(scanners, partial(Scanner.close_gaps, deadline=deadline))
    # A backfill gets half the time if sweeps never end, and all that they leave otherwise.
    await _each(scanners, partial(Scanner.sweep, deadline=deadline - background_s / 2 if windows else deadline))
    for window in windows:
        wanted = [scanner for scanner in scanners if window.site_id in (None, context.site_ids[scanner.site.name])]
        await _each(wanted, partial(Scanner.backfill, window=window, deadline=deadline))
    if windows:
        await _each(scanners, partial(Scanner.sweep, deadline=deadline))


async def _each(scanners: list[Scanner], scan: Callable[[Scanner], Awaitable[None]]) -> None:
    waiting = iter(scanners)

    async def take_turns() -> None:
        for scanner in waiting:
            await scan(scanner)

    async with asyncio.TaskGroup() as group:
        for _ in range(min(LISTS_AT_ONCE, len(scanners))):
            group.create_task(take_turns())
