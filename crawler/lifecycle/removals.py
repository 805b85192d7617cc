"""Guards against a site that suddenly says that everything is gone.

A recheck's "gone" is only noted at first. `decide` applies the cycle's removals together, or holds them.
"""

from collections import defaultdict
from datetime import timedelta

from crawler.config.site import Site
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.lifecycle import schedule, transitions
from crawler.lifecycle.transitions import Cause
from crawler.sources.verdicts import FetchResult
from crawler.storage import ads, removals
from crawler.storage.ads import CHUNK, Ad
from crawler.storage.changes import Changes

WINDOW = 50
AT_LEAST = 10


def _suspect(recent_gone: list[bool]) -> bool:
    return sum(recent_gone) >= AT_LEAST and sum(recent_gone) * 2 > len(recent_gone)


def _recent(site: Site) -> timedelta:
    """How old a complete sweep may be and still tell what the list shows."""
    return max(3 * site.sweep, timedelta(hours=6))


class RemovalGuard:
    """Notes what the rechecks of live ads said."""

    def __init__(self, changes: Changes, results: list[FetchResult]) -> None:
        self._changes = changes
        self._sites = {result.item.site_id: result.item.site for result in results}
        self._said: defaultdict[int, list[tuple[int, str | None]]] = defaultdict(list)

    def answered(self, ad: Ad) -> None:
        if ad.is_live:
            self._said[ad.site_id].append((ad.id, None))

    def gone(self, ad: Ad, reason: str) -> None:
        self._said[ad.site_id].append((ad.id, reason))

    def save(self) -> None:
        tx, now = self._changes.tx, self._changes.now
        for site_id, said in self._said.items():
            since = now - _recent(self._sites[site_id])
            counted = removals.still_listed(tx, site_id, (ad_id for ad_id, _ in said), since)
            were_held = removals.drop(tx, (ad_id for ad_id, reason in said if reason is None))
            removals.add(tx, site_id, {ad_id: reason for ad_id, reason in said if reason}, now)
            window, tripped = removals.window(tx, site_id), False
            if were_held and removals.count(tx, site_id, up_to=AT_LEAST) < AT_LEAST:
                # The held ads answer again. What they said before must not keep the few that did close in search.
                window = []
            for ad_id, reason in said:
                if ad_id in counted:
                    window = [*window[1 - WINDOW :], reason is not None]
                    tripped = tripped or (window[-1] and len(window) == WINDOW and _suspect(window))
            removals.save_window(tx, site_id, window)
            if tripped:  # the site may recover before the step ends, and the window with it
                schedule.hold_removals(tx, site_id, now)


def decide(context: StepContext, counts: Counts) -> None:
    """Applies the removals that are not suspect, and those of ads that the list no longer shows."""
    for site_id, pending in removals.pending(context.db, context.sites, context.worker).items():
        site = context.sites[site_id]
        with context.changes() as changes:
            # A site of under 26 ads could never fill half of a window that holds its earlier, good answers.
            all_gone = pending >= AT_LEAST and not ads.any_unchallenged(changes.tx, site_id)
            if all_gone or _suspect(removals.window(changes.tx, site_id)):
                schedule.hold_removals(changes.tx, site_id, changes.now)
        counts.add(site.name, "closed", _apply(context, site_id, site))
        if held := removals.count_held(context.db, site_id):
            counts.add(site.name, "held", held)
            counts.report(
                site.name,
                "held",
                f"{held} removals are held, because most rechecks say that their ads are gone. "
                f"If they really are, run `freshcrawl release {context.code} {site.name}`",
            )


def _apply(context: StepContext, site_id: int, site: Site | None) -> int:
    """With no site, held removals are applied too."""
    closed = after = 0
    while True:
        with context.changes() as changes:
            rows = removals.of_site(changes.tx, site_id, after, CHUNK)
            if not rows:
                return closed
            after, held = rows[-1].ad_id, [row.ad_id for row in rows if row.held]
            kept = removals.still_listed(changes.tx, site_id, held, changes.now - _recent(site)) if site else set()
            reasons = {row.ad_id: row.reason for row in rows if row.ad_id not in kept}
            for ad in changes.ads.load(reasons):
                closed += transitions.withdraw(changes, ad, Cause.GONE, reasons[ad.id])


def release(context: StepContext, site_id: int) -> int:
    """Closes the ads whose removals are held, and starts the count afresh."""
    closed = _apply(context, site_id, None)
    with context.db.writing(context.code) as tx:
        removals.save_window(tx, site_id, [])
    return closed
