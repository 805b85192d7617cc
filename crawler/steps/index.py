"""Step 7: gather the ads whose document must be added, changed or deleted."""

from crawler.config import clock
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.storage import batches
from crawler.storage.ads import Queue

BATCH = 5000
ANCHORS_PER_CYCLE = 200
"""Each new ad links to ten or so "similar jobs". Indexing them all again would cost ten times what the ad does."""


def index(context: StepContext) -> Counts:
    """Build batches of ad ids, new ads first. merge_index reads the documents when it sends them."""
    counts = Counts()
    while _build(context, "index", BATCH, counts) == BATCH:
        pass
    _build(context, "anchors", ANCHORS_PER_CYCLE, counts)
    return counts


def _build(context: StepContext, queue: Queue, limit: int, counts: Counts) -> int:
    with context.db.writing(context.code) as tx:
        if taken := batches.take(tx, context.code, queue, limit):
            # Anchor texts play no part in telling copies, so dedup has nothing to do for those.
            batches.add(tx, context.code, "built" if queue == "index" else "finished", taken, clock.now())
            counts.add("", "batches")
    for site_id in taken.values():
        counts.add(context.site_names[site_id], "batched")
    return len(taken)
