"""Step 1: download the detail page of each new ad."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from crawler.cycle import child as network
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.cycle.recorder import Recorder
from crawler.lifecycle.on_fetch import AdUpdater
from crawler.sources import host_queues as lanes
from crawler.sources.pages import FetchItem, FetchResult
from crawler.storage.ads import Priority
from crawler.storage.changes import Changes
from crawler.storage.db import Row

if TYPE_CHECKING:
    from crawler.fetching.fetcher import Fetcher


def linkpage(context: StepContext) -> Counts:
    """New ads get the budget; backlog and backfills get the background time."""
    return network.in_child(context, _download) if lanes.find_lanes(context, "downloads.lanes") else Counts()


class _Downloads(Recorder[FetchResult]):
    """Remembers what was tried, so that an ad that failed in this step does not come up again behind the others."""

    def __init__(self, context: StepContext) -> None:
        super().__init__(context, "linkpage", _record)
        self.ads: set[int | None] = set()
        self.sites: set[int] = set()

    async def add(self, item: FetchResult, weight: int = 1) -> None:
        self.ads.add(item.target.ad_id)
        self.sites.add(item.target.site_id)
        await super().add(item, weight)


async def _download(context: StepContext, fetcher: "Fetcher") -> Counts:
    tried, region = _Downloads(context), context.region

    def background(lane: Row) -> Iterator[FetchItem]:
        # A budget shorter than the host's delay may hold no turn at all. Backlog must not overtake new ads then.
        starved = region.budget and lane.site_id not in tried.sites
        return _targets(context, Priority.NEW if starved else Priority.BACKLOG, Priority.BACKFILL, tried, lane)

    phases: list[lanes.Phase] = [
        (region.budget.total_seconds(), partial(_targets, context, Priority.NEW, Priority.FIRST_SCAN, tried)),
        (region.background.total_seconds(), background),
    ]
    found = lanes.find_lanes(context, "downloads.lanes")
    return await tried.run(lanes.host_workers(context, fetcher, tried, found, phases))


def _targets(
    context: StepContext, highest: Priority, lowest: Priority, tried: _Downloads, lane: Row
) -> Iterator[FetchItem]:
    site, after = context.sites[lane.site_id], {"priority": int(highest), "attempts": 0, "ad_id": 0}
    where = {"site_id": lane.site_id, "host_id": lane.host_id, "lowest": int(lowest), "limit": lanes.TARGETS_AT_A_TIME}
    while rows := context.db.rows("downloads.next", **where, **after):
        after = {name: getattr(rows[-1], name) for name in after}
        for row in rows:
            if row.ad_id not in tried.ads:
                yield FetchItem(
                    site, lane.site_id, row.url, row.shown_url, row.ad_id, listed=row.listed, failures=row.attempts
                )


def _record(context: StepContext, changes: Changes, visits: list[FetchResult], counts: Counts) -> None:
    AdUpdater(changes, visits, counts).record()
