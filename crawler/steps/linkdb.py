"""Step 6: invert outlinks into inlinks and anchor texts."""

from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.linkcrawl.inversion import Inverter, pass_on_hops
from crawler.storage.linkdb import has_outlinks, take_outlinks

PAGES_AT_A_TIME = 1000


def linkdb(context: StepContext) -> Counts:
    """Replace each new page's links, and have the pages whose anchor texts changed indexed again."""
    counts, after = Counts(), 0
    inverter = Inverter(context, counts)
    while has_outlinks(context.db, context.code, after):
        with context.db.writing(context.code) as tx:
            pages = take_outlinks(tx, context.code, after, PAGES_AT_A_TIME)
            after = max((page.ad_id for page in pages), default=after)
            inverter.invert([page for page in pages if page.site_id in context.site_names])
            pass_on_hops(context, pages)
    return counts
