"""Step 9: merge finished batches into the region's Solr collection."""

from contextlib import suppress

from crawler.config import clock
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.publishing.publisher import finished_batches, live_collection_name, publishing
from crawler.storage import blocks, feed, locks
from crawler.storage.db import Busy


def merge_index(context: StepContext) -> Counts:
    """Send each ad's current document, adds before deletes, and make them visible with one commit."""
    counts = Counts()
    before = clock.now() - context.region.retention
    is_new = live_collection_name(context) is None
    if finished_batches(context) or is_new or feed.has_expired(context.db, context.code, before):
        with publishing(context, counts) as publisher:
            publisher.merge_batches()
            publisher.drop_old_collections()
            publisher.expire_changes(before)
    if erasing := [block for block in blocks.standing(context.db, context.code) if block.erase]:
        from crawler.publishing.erasure import erase

        # Last in the cycle, so that nothing which it brought in is left. If another cycle is merging, that one does it.
        with suppress(Busy), locks.holding(context.db, locks.step_lock(context.code, "merge_segments"), wait=False):
            erase(context, erasing, counts)
    return counts
