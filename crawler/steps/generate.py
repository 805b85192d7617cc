"""Step 4: pick the URLs that are due."""

from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.linkcrawl.rescope import follow_changes
from crawler.storage import crawldb
from crawler.storage.crawldb import DueHost, Quota

MAX_URLS = 50_000
LOOK_AHEAD = 4
"""A link crawl's best are picked from this many fetch lists' worth of overdue URLs, which bounds the cost."""


def generate(context: StepContext) -> Counts:
    """Replace the region's fetch list with its due URLs, best first, and no more per host than its pace allows.

    Due means due when the cycle began, so a page that linkpage has just stored never is.
    """
    counts, now = Counts(), context.started_at
    follow_changes(context, counts)
    with context.db.writing(context.code) as tx:
        crawldb.clear_fetch_list(tx, context.all_site_ids)
        due = crawldb.due_hosts(tx, (key for key in context.fetchable if context.rows[key].has_pages), now)
        quotas = [_quota(context, host, share=max(MAX_URLS // len(due), 10)) for host in due]
        picked = crawldb.generate(tx, quotas, now, context.top_n or MAX_URLS, by_score=context.top_n is not None)
    for site_id, count in picked.items():
        counts.add(context.site_names[site_id], "generated", count)
    return counts


def _quota(context: StepContext, host: DueHost, share: int) -> Quota:
    """A board's ads go longest overdue first, and a link crawl's pages highest score first."""
    row = context.rows[host.site_id]
    is_link_crawl = row.kind == "links"
    if context.top_n:
        return Quota(host.site_id, host.host_id, context.top_n, None, is_link_crawl)
    delay = max(row.delay_s, host.crawl_delay)
    # Twice what the pace allows, since filtered and barred URLs take no request.
    cap = min(share, 2 * int(context.region.background.total_seconds() / delay) + 10) if delay else share
    window = LOOK_AHEAD * share if is_link_crawl else cap
    return Quota(host.site_id, host.host_id, cap, window, is_link_crawl)
