"""Step 4: fetch the fetch list, and update the crawldb."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from crawler.config import clock
from crawler.cycle.child import in_child
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.cycle.recorder import Recorder
from crawler.lifecycle import removals
from crawler.lifecycle.evidence import weigh
from crawler.lifecycle.expiry import close_expired
from crawler.lifecycle.on_classify import classify_pending
from crawler.lifecycle.on_fetch import AdUpdater
from crawler.linkcrawl.updatedb import CrawlDbUpdater
from crawler.repair.attempts import attempt_repairs
from crawler.sources.host_queues import HostWork, Phase
from crawler.sources.verdicts import FetchItem, FetchResult
from crawler.storage import crawldb
from crawler.storage.changes import Changes
from crawler.storage.hosts import HostQueue

if TYPE_CHECKING:
    from crawler.fetching.fetcher import Fetcher


def fetch(context: StepContext) -> Counts:
    """Recheck live ads and fetch seeds and link crawls; classify what changed, and close what is gone."""
    counts = in_child(context, _fetch) if _queues(context) else Counts()
    removals.decide(context, counts)
    classify_pending(context, counts)
    close_expired(context, counts)
    attempt_repairs(context, counts)
    return counts


def _queues(context: StepContext) -> list[HostQueue]:
    return crawldb.host_queues(context.db, context.fetchable, context.worker)


async def _fetch(context: StepContext, fetcher: "Fetcher") -> Counts:
    recorder = Recorder(context, "fetch", partial(_record, context))
    phase = Phase(context.region.background.total_seconds(), _queues(context), partial(_items, context))
    return await recorder.run([HostWork(context, fetcher, recorder).run("fetch", [phase])])


def _items(context: StepContext, queue: HostQueue) -> Iterator[FetchItem]:
    site = context.sites[queue.site_id]
    for row in crawldb.generated(context.db, queue, clock.now()):
        interval_s = site.recheck.total_seconds() if row.interval_s is None else row.interval_s
        yield FetchItem(
            site,
            queue.site_id,
            row.url,
            row.shown_url,
            row.ad_id,
            row.id,
            row.listed,
            # "Not modified" helps only while we hold the page's fields.
            etag=row.etag if row.is_live else None,
            last_modified=row.last_modified if row.is_live else None,
            failures=row.retries,
            datum={"status": row.status, "score": row.score, "retries": row.retries, "interval_s": interval_s},
            unlisted=row.unlisted,
            priority=row.priority,
        )


def _record(context: StepContext, changes: Changes, results: list[FetchResult], counts: Counts) -> None:
    results = weigh(changes, context.blobs, results)
    AdUpdater(changes, [result for result in results if not result.item.site.is_link_crawl], counts).record()
    CrawlDbUpdater(changes, [result for result in results if result.item.site.is_link_crawl], counts).record()
    changes.after_save(partial(crawldb.strike_off, changes.tx, [result.item.entry_id or 0 for result in results]))
