"""Step 4: fetch the fetch list, and update the crawldb."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from crawler.config import clock
from crawler.cycle import child as network
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.cycle.recorder import Recorder
from crawler.lifecycle import removals
from crawler.lifecycle.on_fetch import AdUpdater
from crawler.linkcrawl.frontier import shorten_paths
from crawler.linkcrawl.updatedb import CrawlDbUpdater
from crawler.sources import host_queues as lanes
from crawler.sources.pages import FetchItem, FetchResult
from crawler.steps.classify import classify_pending
from crawler.storage.ads import CHUNK
from crawler.storage.changes import Changes
from crawler.storage.db import Row
from crawler.storage.reasons import PAST_VALID_THROUGH

if TYPE_CHECKING:
    from crawler.fetching.fetcher import Fetcher


def fetch(context: StepContext) -> Counts:
    """Recheck live ads and fetch seeds and link crawls; classify what changed, and close what is gone."""
    counts = network.in_child(context, _fetch) if lanes.find_lanes(context, "crawldb.lanes") else Counts()
    removals.decide(context, counts)
    classify_pending(context, counts)
    _close_expired(context, counts)
    return counts


async def _fetch(context: StepContext, fetcher: "Fetcher") -> Counts:
    recorder = Recorder(context, "fetch", _record)
    phases: list[lanes.Phase] = [(context.region.background.total_seconds(), partial(_targets, context))]
    found = lanes.find_lanes(context, "crawldb.lanes")
    return await recorder.run(lanes.host_workers(context, fetcher, recorder, found, phases))


def _targets(context: StepContext, lane: Row) -> Iterator[FetchItem]:
    site, after = context.sites[lane.site_id], 0
    where = {"site_id": lane.site_id, "host_id": lane.host_id, "limit": lanes.TARGETS_AT_A_TIME}
    while rows := context.db.rows("crawldb.next", **where, after=after, now=clock.now()):
        after = rows[-1].rank
        for row in rows:
            if row.wanted:
                # "Not modified" helps only while we hold the page's fields.
                etag, modified = (row.etag, row.last_modified) if row.state == "live" else (None, None)
                interval_s = site.recheck.total_seconds() if row.interval_s is None else row.interval_s
                datum = {"status": row.status, "score": row.score, "retries": row.retries, "interval_s": interval_s}
                yield FetchItem(
                    site,
                    lane.site_id,
                    row.url,
                    row.shown_url,
                    row.ad_id,
                    row.id,
                    row.listed or {},
                    etag,
                    modified,
                    row.retries,
                    datum,
                )


def _record(context: StepContext, changes: Changes, visits: list[FetchResult], counts: Counts) -> None:
    AdUpdater(changes, [visit for visit in visits if visit.target.site.frontpage], counts).record()
    pages = CrawlDbUpdater(changes, [visit for visit in visits if not visit.target.site.frontpage], counts)
    pages.record()
    for site_id, ids in pages.closer.items():
        changes.afterwards(partial(shorten_paths, changes.tx, site_id, context.sites[site_id].depth, ids))
    for visit in visits:
        changes.later("crawldb.fetched", id=visit.target.entry_id)


def _close_expired(context: StepContext, counts: Counts) -> None:
    where = {"region": context.code, "site_ids": context.all_site_ids, "limit": CHUNK}
    while ids := context.db.values("ads.expired", **where, now=clock.now()):
        with context.editing() as changes:
            for ad in changes.ads.load(ids):
                if ad.valid_through and ad.valid_through <= changes.now:
                    counts.add(context.site_names[ad.site_id], "closed", changes.end(ad, "closed", PAST_VALID_THROUGH))
