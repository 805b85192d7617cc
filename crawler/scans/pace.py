"""How often a site's lists are read: by its `scan`, and less often while they fail."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from crawler.config.region import Region
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.storage import scans
from crawler.storage.scans import NextScan, Outcome

SLOWER = 1.5
"""With `scan: auto`, after a scan that found nothing new."""
FREE_FAILURES = 3
"""So many failed scans in a row are each followed by another in the next cycle."""
LONGEST_BACK_OFF = timedelta(minutes=15)
"""Or the site's usual wait, if that is longer."""
_GOLDEN = 0.6180339887498949
"""The fractions of its multiples lie evenly between 0 and 1, however many there are."""


def plan_scans(context: StepContext, site_ids: Iterable[int], since: datetime, counts: Counts) -> None:
    """`since` is when the step began."""
    arrived = {context.site_ids[name]: its["new:arrived"] for name, its in counts.sites.items() if name}
    outcomes = scans.outcomes(context.db, site_ids, since)
    plans = [next_scan(context.region, one, since, arrived.get(one.site_id, 0)) for one in outcomes]
    with context.db.writing(context.code) as tx:
        scans.plan(tx, plans)


def longest_wait(region: Region) -> timedelta:
    return max(region.freshness / 3, region.every)


def next_scan(region: Region, outcome: Outcome, now: datetime, new_ads: int) -> NextScan:
    scan = outcome.scan
    usual = _adapted(region, outcome, new_ads) if scan is None else scan
    failures = outcome.failures + 1 if outcome.failed else 0
    if outcome.failed:
        wait = _back_off(region, failures, usual, now - (outcome.trouble_since or now))
    elif outcome.unfinished:
        wait = timedelta(0)
    elif scan is None and (outcome.due is None or outcome.due < now - usual):
        wait = usual * (outcome.site_id * _GOLDEN % 1)  # sites that begin together must not stay together
    else:
        wait = usual
    # A cycle that comes a moment too early must not add a whole cycle to the wait.
    due = now + wait - min(region.every / 2, wait / 10) if wait else None
    if due and scan is None and outcome.due and now < outcome.due and not outcome.failed:
        due = min(due, outcome.due)  # it was read out of turn, and keeps its place
    return NextScan(outcome.site_id, due, usual.total_seconds() if scan is None else None, failures, outcome.short)


def _adapted(region: Region, outcome: Outcome, new_ads: int) -> timedelta:
    wait = outcome.wait or longest_wait(region)
    wait = wait / (1 + new_ads) if new_ads else wait * SLOWER
    return min(max(wait, region.every), longest_wait(region))


def _back_off(region: Region, failures: int, usual: timedelta, failed_for: timedelta) -> timedelta:
    if failures <= FREE_FAILURES:
        return timedelta(0)
    doubled: timedelta = region.every * 2 ** min(failures - FREE_FAILURES, 12)
    wait = min(doubled, failed_for, max(usual, min(LONGEST_BACK_OFF, longest_wait(region))))
    return wait if wait > region.every else timedelta(0)
