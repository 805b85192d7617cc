"""Step 3: bring URL entries and seed lists into the crawldb."""

from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.lifecycle.on_inject import inject_ads
from crawler.linkcrawl.seeds import inject_seeds
from crawler.storage import crawldb
from crawler.storage.ads import CHUNK


def inject(context: StepContext) -> Counts:
    """Give each written ad its entry, then add the seeds that are new."""
    counts, after = Counts(), 0
    while crawldb.has_url_entries(context.db, context.code, after):
        with context.changes() as changes:
            written = crawldb.take_url_entries(changes.tx, context.code, after, CHUNK)
            after = max((row.ad_id for row in written), default=after)
            inject_ads(context, changes, written, counts)
    inject_seeds(context, counts)
    return counts
