"""Step 7: gather the ads whose document must be added, changed or deleted."""

from collections.abc import Collection

from crawler.config import clock
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.publishing.settings import apply_settings
from crawler.storage import batches, blocks
from crawler.storage.ads import Queue

BATCH = 5000
ANCHORS_PER_CYCLE = 200
"""Each new ad links to ten or so "similar jobs". Indexing them all again would cost ten times what the ad does."""
RESENT_PER_CYCLE = 20_000
"""After a change to `redact` or the synonyms. New ads must not wait for a million others."""


def index(context: StepContext) -> Counts:
    """Build batches of ad ids, new ads first. merge_index reads the documents when it sends them."""
    counts = Counts()
    apply_settings(context, counts)
    batch_changes(context, counts)
    _build(context, "anchors", ANCHORS_PER_CYCLE, counts)
    for _ in range(RESENT_PER_CYCLE // BATCH):
        if _build(context, "resend", BATCH, counts) < BATCH:
            break
    return counts


def batch_changes(context: StepContext, counts: Counts) -> None:
    """It needs none of the region's files."""
    while _build(context, "index", BATCH, counts) >= BATCH:
        pass


def _screen(context: StepContext, ids: Collection[int], counts: Counts) -> int:
    """Every ad passes here on its way to Solr, whether a scan, a recheck or a replay sent it."""
    standing = blocks.standing(context.db, context.code)
    if not standing or not ids:
        return 0
    from crawler.lifecycle.blocking import screen

    with context.changes() as changes:
        blocked = screen(changes, standing, ids)
    counts.add("", "blocked", blocked)
    return blocked


def _build(context: StepContext, queue: Queue, limit: int, counts: Counts) -> int:
    with context.db.writing(context.code) as tx:
        if taken := batches.take(tx, context.code, queue, limit):
            fresh = taken
            # Blocking queues an ad and its copies again, and no ad may be batched without being screened.
            while queue == "index" and _screen(context, fresh, counts):
                taken = taken | (fresh := batches.take(tx, context.code, queue, limit))
            # Anchor texts and settings play no part in telling copies, so dedup has nothing to do for those.
            batches.add(tx, context.code, "built" if queue == "index" else "finished", taken, clock.now())
            counts.add("", "batches")
    for site_id in taken.values():
        counts.add(context.site_names[site_id], "batched")
    return len(taken)
