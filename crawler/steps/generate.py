"""Step 4: pick the URLs that are due."""

from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.linkcrawl import rescope as link_scope
from crawler.storage.db import Row, as_ids, as_json

MAX_URLS = 50_000
LOOK_AHEAD = 4
"""A link crawl's best are picked from this many fetch lists' worth of overdue URLs, which bounds the cost."""


def generate(context: StepContext) -> Counts:
    """Replace the region's fetch list with its due URLs, best first, and no more per host than its pace allows.

    Due means due when the cycle began, so a page that linkpage has just stored never is.
    """
    counts = Counts()
    link_scope.follow_changes(context, counts)
    with context.db.writing(context.code) as tx:
        tx.run("crawldb.clear_fetch_list", site_ids=context.all_site_ids)
        fetching = as_ids(key for key, site in context.fetchable.items() if site.linkpage)
        due = tx.rows("crawldb.due_hosts", site_ids=fetching, now=context.started_at)
        lanes = [_lane(context, row, share=max(MAX_URLS // len(due), 10)) for row in due]
        limit, by_score = context.top_n or MAX_URLS, context.top_n is not None
        for site_id, count in tx.rows(
            "crawldb.generate", rows=as_json(lanes), now=context.started_at, limit=limit, by_score=by_score
        ):
            counts.add(context.site_names[site_id], "generated", count)
    return counts


def _lane(context: StepContext, row: Row, share: int) -> dict[str, object]:
    """A board's ads go longest overdue first, and a link crawl's pages highest score first."""
    site = context.sites[row.site_id]
    lane = {"site_id": row.site_id, "host_id": row.host_id, "scored": site.frontpage is None}
    if context.top_n:
        return lane | {"cap": context.top_n, "window": None}
    delay = max(site.delay.total_seconds(), row.crawl_delay)
    # Twice what the pace allows, since filtered and barred URLs take no request.
    cap = min(share, 2 * int(context.region.background.total_seconds() / delay) + 10) if delay else share
    return lane | {"cap": cap, "window": cap if site.frontpage else LOOK_AHEAD * share}
