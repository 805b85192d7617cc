"""Step 2: write the classified ads as URL entries."""

from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.storage import ads, crawldb


def write_urls(context: StepContext) -> Counts:
    """Write each new ad's URL with what a recheck needs. Ads that were set aside come too, to be tried again."""
    counts = Counts()

    def write(ids: list[int]) -> None:
        for site_id in crawldb.write_urls(context.db, context.code, ids):
            counts.add(context.site_names[site_id], "written")

    ads.drain(context.db, context.code, "write_urls", write)
    return counts
