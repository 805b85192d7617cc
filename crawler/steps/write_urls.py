"""Step 2: write the classified ads as URL entries."""

from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.storage.ads import drain
from crawler.storage.db import as_ids


def write_urls(context: StepContext) -> Counts:
    """Write each new ad's URL with what a recheck needs. Ads that were set aside come too, to be tried again."""
    counts = Counts()
    for ids in drain(context.db, context.code, "write_urls"):
        for site_id in context.db.values("crawldb.write_urls", region=context.code, ids=as_ids(ids)):
            counts.add(context.site_names[site_id], "written")
    return counts
