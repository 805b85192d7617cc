"""Step 1: read each site's list pages."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING

from crawler.config import clock
from crawler.config.site import Site
from crawler.config.urls import host_of
from crawler.cycle import child as network
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.cycle.recorder import Recorder
from crawler.lifecycle.on_list import record_sightings
from crawler.lifecycle.on_site_change import describe
from crawler.scans.scanner import Scanner
from crawler.scans.windows import Window
from crawler.sources.host_queues import HOSTS_AT_ONCE
from crawler.storage.ads import CHUNK
from crawler.storage.db import Row, as_ids
from crawler.storage.keys import request_key

if TYPE_CHECKING:
    from crawler.fetching.fetcher import Fetcher

GRACE_S = 10.0
"""How far past the budget a host's background time may begin."""
LISTS_AT_ONCE = 4
"""Per host. With more, a short budget would give every list its first page and none its second."""


def frontpage(context: StepContext) -> Counts:
    """Scan the head of every list, then spend the background time on sweeps and backfills."""
    counts = _report_files(context)
    boards = _boards(context)
    if boards:
        with context.db.writing(context.code) as tx:
            due = ({"id": site_id, "sweep_s": site.sweep.total_seconds()} for site_id, site in boards.items())
            tx.write("lists.open_sweeps", due, now=clock.now())
        counts.update(network.in_child(context, _scan))
        for sweep in context.db.rows("lists.ended_sweeps", site_ids=as_ids(boards)):
            _finish_sweep(context, boards[sweep.id], sweep, counts)
    with context.editing() as changes:
        for (site, kind), message in counts.problems.items():
            if kind in ("depth", "total", "hosts"):
                changes.later("sites.note", site_id=context.site_ids[site], kind=kind, message=message, ad_id=None)
    return counts


def _boards(context: StepContext) -> dict[int, Site]:
    """This worker's. A site's lists are swept together, so it goes whole to the worker of its first host."""
    share, first_site, mine = context.worker, dict[str, int](), {}
    for key, site in sorted(context.fetchable.items()):
        if site.frontpage and first_site.setdefault(host_of(site.starts[0].url), key) % share.count == share.index:
            mine[key] = site
    return mine


def _report_files(context: StepContext) -> Counts:
    counts = Counts()
    if faults := describe(context.region.problems):
        counts.report("", "file", faults)
    for row in context.db.rows("sites.of_region", region=context.code):
        if row.file_problem:
            counts.report(row.name, "file", row.file_problem)
    return counts


async def _scan(context: StepContext, fetcher: "Fetcher") -> Counts:
    counts, boards = Counts(), _boards(context)
    recorder = Recorder(context, "frontpage", record_sightings)
    starts = {(key, request_key(site, start)): start for key, site in boards.items() for start in site.starts}
    by_host = defaultdict(list)
    for row in context.db.rows("lists.of_sites", site_ids=as_ids(boards)):
        if start := starts.get((row.site_id, row.key)):
            by_host[host_of(start.url)].append(
                Scanner(context, fetcher, recorder, counts, boards[row.site_id], start, row)
            )
    windows, hosts, started = _windows(context), iter(by_host.items()), monotonic()

    async def take_hosts() -> None:
        for host, scanners in hosts:
            await _scan_host(context, scanners, windows, started)
            fetcher.gate(host).release()

    counts.update(await recorder.run(take_hosts() for _ in range(min(HOSTS_AT_ONCE, len(by_host)))))
    return counts


def _windows(context: StepContext) -> list[Window]:
    rows = context.db.rows("backfills.unfinished", region=context.code, mode="crawl")
    if not rows:
        return []
    from crawler.classifier import load_classifier

    classifier = load_classifier(context.region)
    return [Window(row.id, row.site_id, row.starts, row.ends, classifier) for row in rows]


async def _scan_host(context: StepContext, scanners: list[Scanner], windows: list[Window], started: float) -> None:
    for scanner in scanners:
        scanner.keep_backfills(windows)
    deadline = started + context.region.budget.total_seconds()
    await _each(scanners, partial(Scanner.scan_head, deadline=deadline))
    await _each(scanners, partial(Scanner.close_gaps, deadline=deadline))
    deadline = min(monotonic(), deadline + GRACE_S) + context.region.background.total_seconds()
    await _each(scanners, partial(Scanner.close_gaps, deadline=deadline))
    # A backfill gets half the time if sweeps never end, and all that they leave otherwise.
    half = deadline - context.region.background.total_seconds() / 2 if windows else deadline
    await _each(scanners, partial(Scanner.sweep, deadline=half))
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


def _finish_sweep(context: StepContext, site: Site, sweep: Row, counts: Counts) -> None:
    complete = sweep.reached_ends and sweep.short is None
    if sweep.short:
        counts.report(site.name, "total", f"{sweep.short}: the sweep ended short of the list's `total`")
    if sweep.shrunk:
        advice = f"If it really is that short now, run `freshcrawl release {context.code} {site.name}`"
        message = f"{sweep.shrunk}: the list ends after less than a quarter of its pages. Check `next`. {advice}"
        counts.report(site.name, "total", message)
    while complete and _mark_absent(context, site, sweep, counts):
        pass
    with context.db.writing(context.code) as tx:
        tx.run("lists.close_sweep", id=sweep.id, complete=complete, now=clock.now())
    counts.add(site.name, "complete_sweeps" if complete else "incomplete_sweeps")


def _mark_absent(context: StepContext, site: Site, sweep: Row, counts: Counts) -> bool:
    """Handles a chunk of the ads that this complete sweep and the one before both missed. False once none is left."""
    with context.editing() as changes:
        missed = set(changes.tx.values("lists.drop_missed", site_id=sweep.id, before=sweep.complete_no, limit=CHUNK))
        for ad in changes.ads.load(missed - set(changes.tx.values("lists.still_listed", ids=as_ids(missed)))):
            ad.absent = True
            if ad.state == "closed":
                ad.closed_at = ad.closed_at or changes.now
            elif site.linkpage is None or ad.state in ("filtered", "set_aside"):
                counts.add(site.name, "closed", ad.state == "live")
                changes.end(ad, "closed", "two complete sweeps of its list missed it")
            elif ad.entry_id is not None:
                changes.note(ad, "unlisted", "two complete sweeps of its list missed it")
                changes.hurry(ad.entry_id)
                counts.add(site.name, "made_due")
    return bool(missed)
