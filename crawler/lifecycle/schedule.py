"""When a URL is next due. Nothing else writes an entry's `due` or adapts its interval."""

from datetime import datetime, timedelta

from crawler.config.site import Site
from crawler.storage import crawldb, removals, sites, sweeps
from crawler.storage.ads import Ad, State
from crawler.storage.changes import Changes
from crawler.storage.crawldb import AT_ONCE, CrawlEntry
from crawler.storage.db import Database

SECOND_CHANCE = timedelta(hours=1)
"""A new ad that met an outage or a maintenance page should still arrive within the target."""
EARLY_RECHECK = timedelta(minutes=15)
"""A listed ad that is gone at first sight may simply not have reached the board's caches yet."""
HELD_RECHECK = timedelta(hours=1)
"""So that the alarm over held removals ends soon after the site recovers."""
NEWLY_CLOSED = timedelta(days=1)

# Nutch's adaptive schedule.
SHRINK, GROW, GROW_WHEN_GONE = 0.8, 1.4, 1.5
SHORTEST, LONGEST = timedelta(minutes=1), timedelta(days=90)


def backoff(failures: int, recheck: timedelta) -> timedelta:
    """The wait after so many failures in a row: the next cycle twice, then 5 s, growing fourfold up to `recheck`."""
    if failures < 3:
        return timedelta(0)
    return min(timedelta(seconds=5 * 4 ** min(failures - 3, 10)), max(recheck, timedelta(hours=1)))


def after_first_download(entry: CrawlEntry, site: Site, ad: Ad, at: datetime) -> None:
    wait = entry.interval(site.recheck)
    if ad.state is State.SET_ASIDE:
        wait = min(wait, backoff(ad.failures, wait) if ad.failures else SECOND_CHANCE)
    elif not ad.is_open and ad.http_status == 404:
        wait = min(wait, EARLY_RECHECK)
    entry.due = at + wait if site.has_detail_pages else None


def after_answer(entry: CrawlEntry, site: Site, at: datetime) -> None:
    entry.due = at + entry.interval(site.recheck)


def after_failure(entry: CrawlEntry, site: Site, at: datetime, *, may_pass: bool) -> None:
    """What another try soon would only meet again waits for the usual interval."""
    interval = entry.interval(site.recheck)
    wait = min(backoff(entry.retries, interval), 4 * interval)
    entry.due = at + (wait if may_pass else max(wait, interval))


def give_second_chance(entry: CrawlEntry, at: datetime, *, may_pass: bool) -> None:
    """An ad that was set aside is tried again within the hour, and then ever less often."""
    if entry.due and entry.failing_since:
        failed_for = at - entry.failing_since
        entry.due = min(entry.due, at + max(SECOND_CHANCE, failed_for / 24 if may_pass else failed_for * 3))


def thin_out(changes: Changes, entry: CrawlEntry, ad: Ad, at: datetime) -> None:
    """No sweep of a feed, or of a list that `depth` cuts, ever retires a closed ad, whatever its page answers."""
    if ad.state in (State.PURGED, State.MERGED):
        entry.due = None
    elif entry.due and ad.closed_at and (closed_for := at - ad.closed_at).days > 0:
        entry.due = max(entry.due, at + closed_for / 2)
    retire_if_dead(changes, ad)


def retire_if_dead(changes: Changes, ad: Ad) -> None:
    """A closed ad that its lists have dropped is not requested any more, nor is a blocked one."""
    if ad.is_closed and (ad.absent or ad.cause == "blocked") and ad.entry_id is not None:
        changes.retire(ad.entry_id)


def make_due(changes: Changes, ad: Ad, *, first: bool = False) -> None:
    """At once, and without conditions. `first` puts it ahead of the others that are."""
    if ad.entry_id is not None:
        changes.make_due(ad.entry_id, AT_ONCE if first else AT_ONCE + timedelta(seconds=1))


def next_hurry(site: Site, ad: Ad, at: datetime, *, changed: bool) -> datetime:
    """From when its list may make it due: once per sweep. A closed ad that is still listed may be back."""
    last = ad.hurried_at if changed else max(filter(None, (ad.hurried_at, ad.closed_at)), default=None)
    newly_closed = ad.closed_at is not None and at - ad.closed_at < NEWLY_CLOSED
    return at if last is None else last + (site.sweep if changed or newly_closed else max(site.sweep, site.recheck))


def hold_removals(tx: Database, site_id: int, now: datetime) -> None:
    removals.hold(tx, site_id, now + HELD_RECHECK)


def apply_settings(tx: Database, site_id: int, site: Site, now: datetime) -> None:
    """Brings the site's due times in line with its `recheck`, `linkpage` and `depth`."""
    crawldb.apply_recheck(tx, site_id, site.recheck)
    if site.is_link_crawl:
        crawldb.apply_depth(tx, site_id, site.depth)
    elif site.has_detail_pages:
        sites.start_rechecks(tx, site_id, site.recheck, now)
    sweeps.again_if_cut(tx, site_id, now)


# Link crawls.


def adapt(entry: CrawlEntry, site: Site, factor: float) -> None:
    interval = entry.interval(site.recheck)
    if not entry.fixed_interval and interval:
        interval = min(max(interval * factor, min(SHORTEST, interval)), max(LONGEST, interval))
        entry.interval_s = interval.total_seconds()


def after_link(entry: CrawlEntry, *, within_depth: bool) -> None:
    """A page past `depth` is recorded, and never due."""
    entry.due = entry.due or (AT_ONCE if within_depth else None)


def start_at(entry: CrawlEntry, due: datetime = AT_ONCE) -> None:
    entry.due = max(due, AT_ONCE)


def shorten_paths(tx: Database, site_id: int, depth: int, ids: set[int]) -> None:
    """Passes on, along the linkdb, that these entries came closer to a seed. What comes within `depth` is due."""
    while ids:
        ids = crawldb.shorten_paths(tx, site_id, depth, ids)


def recall_referrers(tx: Database, ids: list[int]) -> None:
    """These entries have no document to offer, so the pages that gave way to them are due."""
    crawldb.recall_referrers(tx, ids)


def after_scope_change(tx: Database, site_id: int) -> None:
    """Redirects that were not followed, and URLs that were not requested, are due."""
    crawldb.retry_out_of_scope(tx, site_id)
