"""The rows of backfills: recording one, its scope, and when a crawl is over."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from crawler.config import clock
from crawler.cycle.context import StepContext
from crawler.storage.db import Row, as_ids

Mode = Literal["replay", "crawl"]

GIVE_UP_AFTER = timedelta(days=1)
"""From then on, a crawl no longer waits for a list that fails."""


@dataclass(frozen=True)
class Scope:
    mode: Mode
    starts: datetime
    ends: datetime
    """Not included."""
    site_id: int | None = None


def backfill_lock(backfill_id: int) -> str:
    """Whoever holds it moves the backfill's cursor."""
    return f"backfill {backfill_id}"


def _rows_lock(context: StepContext) -> str:
    return f"the backfills of region {context.code}"


def record(context: StepContext, scope: Scope) -> Row:
    """Leaves the work to the live cycles. A replay merges with those that it touches and that have not begun."""
    with context.db.lock(_rows_lock(context)):
        if scope.mode == "crawl":
            return _find_or_add(context, scope)
        return context.db.row("backfills.merge", region=context.code, now=clock.now(), **vars(scope))


def begin(context: StepContext, scope: Scope) -> Row:
    """The unfinished backfill of this very scope, or a new one."""
    with context.db.lock(_rows_lock(context)):
        backfill = _find_or_add(context, scope)
        if scope.mode == "replay" and backfill.total is None:
            measure(context)
    return context.db.row("backfills.get", id=backfill.id)


def start_over(context: StepContext, backfill: Row) -> None:
    with context.db.lock(_rows_lock(context)):
        context.db.run("backfills.start_over", id=backfill.id, now=clock.now())
        measure(context)


def measure(context: StepContext) -> None:
    """Begins the replays that were only recorded: gives each its range of ads, and its total."""
    with context.db.lock(_rows_lock(context)):
        context.db.run("backfills.measure", region=context.code, site_ids=context.all_site_ids)


def _find_or_add(context: StepContext, scope: Scope) -> Row:
    given = {"region": context.code, "now": clock.now(), **vars(scope)}
    return context.db.row("backfills.same", **given) or context.db.row("backfills.add", **given)


def replayed_sites(context: StepContext, site_id: int | None) -> str:
    return context.all_site_ids if site_id is None else as_ids([site_id])


def crawled_sites(context: StepContext, site_id: int | None) -> list[int]:
    return [key for key, site in context.fetchable.items() if site.frontpage and site_id in (None, key)]


def lists_of(context: StepContext, backfill: Row) -> list[Row]:
    site_ids = as_ids(crawled_sites(context, backfill.site_id))
    return context.db.rows("backfills.lists", key=str(backfill.id), site_ids=site_ids)


def downloads_of(context: StepContext, backfill: Row) -> list[Row]:
    """Per site. Those that a scan queued count too, since the backfill passes over an ad that is known."""
    site_ids = as_ids(crawled_sites(context, backfill.site_id))
    last = None if backfill.total is None else backfill.last_ad_id
    return context.db.rows("backfills.downloads", site_ids=site_ids, last=last)


def finish_crawls(context: StepContext) -> None:
    """A crawl is over once each list is walked and the ads known by then are downloaded."""
    for backfill in context.db.rows("backfills.unfinished", region=context.code, mode="crawl"):
        is_old = clock.now() - backfill.created_at > GIVE_UP_AFTER
        if backfill.total is None:
            broken = [key for name, key in context.site_ids.items() if name in context.region.broken_sites]
            if backfill.site_id in broken and not is_old:
                continue
            if not all(row.done or (is_old and row.problem) for row in lists_of(context, backfill)):
                continue
            backfill = context.db.row("backfills.end_walks", id=backfill.id)
        if backfill and not downloads_of(context, backfill):
            finish_crawl(context, backfill)


def finish_crawl(context: StepContext, backfill: Row) -> None:
    site_ids = as_ids(crawled_sites(context, backfill.site_id))
    context.db.run("backfills.finish_crawl", id=backfill.id, site_ids=site_ids, now=clock.now())
