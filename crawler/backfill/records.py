"""Recording a backfill, the sites in its scope, and when a crawl is over."""

from contextlib import AbstractContextManager
from datetime import timedelta

from crawler.config import clock
from crawler.cycle.context import StepContext
from crawler.storage import backfills, locks
from crawler.storage.backfills import Backfill, BackfillScope, Downloads, ListProgress

GIVE_UP_AFTER = timedelta(days=1)
"""From then on, a crawl no longer waits for a list that fails."""


def _turn(context: StepContext) -> AbstractContextManager[None]:
    return locks.holding(context.db, locks.backfills_lock(context.code))


def record(context: StepContext, scope: BackfillScope) -> Backfill:
    """Leaves the work to the live cycles. A replay merges with those that it touches and that have not begun."""
    with _turn(context):
        add = backfills.find_or_add if scope.mode == "crawl" else backfills.merge
        return add(context.db, context.code, scope, clock.now())


def begin(context: StepContext, scope: BackfillScope) -> int:
    """The id of the unfinished backfill of this very scope, or of a new one."""
    with _turn(context):
        backfill = backfills.find_or_add(context.db, context.code, scope, clock.now())
        if scope.mode == "replay" and backfill.total is None:
            measure(context)
    return backfill.id


def start_over(context: StepContext, backfill: Backfill) -> None:
    with _turn(context):
        backfills.start_over(context.db, backfill.id, clock.now())
        measure(context)


def measure(context: StepContext) -> None:
    """Begins the replays that were only recorded: gives each its range of ads, and its total."""
    with _turn(context):
        backfills.measure(context.db, context.code, context.all_site_ids)


def replayed_sites(context: StepContext, site_id: int | None) -> list[int]:
    return context.all_site_ids if site_id is None else [site_id]


def crawled_sites(context: StepContext, site_id: int | None) -> list[int]:
    return [key for key in context.fetchable if key not in context.link_crawls and site_id in (None, key)]


def lists_of(context: StepContext, backfill: Backfill) -> list[ListProgress]:
    return backfills.lists(context.db, backfill, crawled_sites(context, backfill.site_id))


def downloads_of(context: StepContext, backfill: Backfill) -> list[Downloads]:
    """Per site. Those that a scan queued count too, since the backfill passes over an ad that is known."""
    last = None if backfill.total is None else backfill.last_ad_id
    return backfills.downloads(context.db, crawled_sites(context, backfill.site_id), last)


def finish_crawls(context: StepContext) -> None:
    """A crawl is over once each list is read and the ads known by then are downloaded."""
    for crawl in backfills.unfinished(context.db, context.code, "crawl"):
        if crawl.total is None and not _has_read_lists(context, crawl):
            continue
        ended = backfills.end_scans(context.db, crawl.id) if crawl.total is None else crawl
        if ended and not downloads_of(context, ended):
            finish_crawl(context, ended)


def _has_read_lists(context: StepContext, crawl: Backfill) -> bool:
    is_old = clock.now() - crawl.created_at > GIVE_UP_AFTER
    if context.site_names.get(crawl.site_id or 0) in context.region.broken_sites and not is_old:
        return False
    return all(row.done or (is_old and row.problem) for row in lists_of(context, crawl))


def finish_crawl(context: StepContext, backfill: Backfill) -> None:
    backfills.finish_crawl(context.db, backfill.id, crawled_sites(context, backfill.site_id), clock.now())
