"""Step 9: merge finished batches into the region's Solr collection."""

from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.publishing.publisher import Publisher, Sent, publishing

BATCHES_PER_COMMIT = 10
"""After a long outage, a merge that is killed keeps what it has done."""


def merge_index(context: StepContext) -> Counts:
    """Send each ad's current document, adds before deletes, and make them visible with one commit."""
    counts = Counts()
    if finished_batches(context) or context.db.row("sites.region", region=context.code).collection is None:
        with publishing(context, counts) as publisher:
            merge_batches(context, publisher, counts)
            publisher.drop_old_collections()
    return counts


def finished_batches(context: StepContext) -> list[int]:
    return context.db.values("batches.in_state", region=context.code, state="finished", limit=BATCHES_PER_COMMIT)


def merge_batches(context: StepContext, publisher: Publisher, counts: Counts) -> str:
    """Returns the live collection."""
    collection = publisher.live_collection()
    while batch_ids := finished_batches(context):
        sent, done = Sent(), set[int]()
        for batch_id in batch_ids:
            ids = set(context.db.value("batches.ad_ids", id=batch_id)) - done
            publisher.send(collection, ids, sent)
            done |= ids
        publisher.commit(collection, sent)
        publisher.record(sent, batch_ids)
        counts.add("", "batches_merged", len(batch_ids))
    return collection
