"""Step 9: merge finished batches into the region's Solr collection."""

from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.publishing.publisher import finished_batches, live_collection_name, publishing


def merge_index(context: StepContext) -> Counts:
    """Send each ad's current document, adds before deletes, and make them visible with one commit."""
    counts = Counts()
    if finished_batches(context) or live_collection_name(context) is None:
        with publishing(context, counts) as publisher:
            publisher.merge_batches()
            publisher.drop_old_collections()
    return counts
