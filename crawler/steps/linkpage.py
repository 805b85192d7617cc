"""Step 1: download the detail page of each new ad."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from crawler.cycle.child import in_child
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.cycle.recorder import Recorder
from crawler.lifecycle.on_fetch import AdUpdater
from crawler.repair.attempts import attempt_repairs
from crawler.sources.host_queues import HostWork, Phase
from crawler.sources.verdicts import FetchItem, FetchResult
from crawler.storage import downloads
from crawler.storage.changes import Changes
from crawler.storage.downloads import Priority
from crawler.storage.hosts import HostQueue

if TYPE_CHECKING:
    from crawler.fetching.fetcher import Fetcher


def linkpage(context: StepContext) -> Counts:
    """New ads get the budget; backlog and backfills get the background time."""
    counts = in_child(context, _download) if _queues(context) else Counts()
    attempt_repairs(context, counts)
    return counts


def _queues(context: StepContext) -> list[HostQueue]:
    return downloads.host_queues(context.db, context.fetchable, context.worker)


class _TriedRecorder(Recorder[FetchResult]):
    """Remembers what was tried, so that an ad that failed in this step does not come up again behind the others."""

    def __init__(self, context: StepContext) -> None:
        super().__init__(context, "linkpage", _record)
        self.ads: set[int | None] = set()
        self.sites: set[int] = set()

    async def add(self, item: FetchResult, weight: int = 1) -> None:
        self.ads.add(item.item.ad_id)
        self.sites.add(item.item.site_id)
        await super().add(item, weight)


async def _download(context: StepContext, fetcher: "Fetcher") -> Counts:
    tried, region = _TriedRecorder(context), context.region

    def items(highest: Priority, lowest: Priority, queue: HostQueue) -> Iterator[FetchItem]:
        site = context.sites[queue.site_id]
        for row in downloads.waiting(context.db, queue, highest, lowest):
            if row.ad_id not in tried.ads:
                item = FetchItem(site, queue.site_id, row.url, row.shown_url, row.ad_id, listed=row.listed)
                yield replace(item, failures=row.attempts, priority=row.priority)

    def background(queue: HostQueue) -> Iterator[FetchItem]:
        # A budget shorter than the host's delay may hold no turn at all. Backlog must not overtake new ads then.
        starved = region.budget and queue.site_id not in tried.sites
        return items(Priority.NEW if starved else Priority.BACKLOG, Priority.BACKFILL, queue)

    queues = _queues(context)
    urgent = [queue for queue in queues if queue.priority <= Priority.FIRST_SCAN]
    phases = [
        Phase(region.budget.total_seconds(), urgent, partial(items, Priority.NEW, Priority.FIRST_SCAN)),
        Phase(region.background.total_seconds(), queues, background),
    ]
    return await tried.run([HostWork(context, fetcher, tried).run("linkpage", phases)])


def _record(changes: Changes, results: list[FetchResult], counts: Counts) -> None:
    AdUpdater(changes, results, counts).record()
