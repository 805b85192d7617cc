"""Guards against a site that suddenly says that everything is gone.

A recheck's "gone" is only noted at first. `decide` applies the cycle's removals together, or holds them.
"""

from collections import defaultdict
from datetime import timedelta

from crawler.config.site import Site
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.sources.pages import FetchResult
from crawler.steps.runner import step_lock
from crawler.storage.ads import CHUNK, Ad
from crawler.storage.changes import Changes
from crawler.storage.db import as_ids

WINDOW = 50
AT_LEAST = 10


def _suspect(recent_gone: list[bool]) -> bool:
    return sum(recent_gone) >= AT_LEAST and sum(recent_gone) * 2 > len(recent_gone)


def _recent(site: Site) -> timedelta:
    """How old a complete sweep may be and still tell what the list shows."""
    return max(3 * site.sweep, timedelta(hours=6))


class RemovalGuard:
    """Notes what the rechecks of live ads said."""

    def __init__(self, changes: Changes, visits: list[FetchResult]) -> None:
        self._changes = changes
        self._sites = {visit.target.site_id: visit.target.site for visit in visits}
        self._said: defaultdict[int, list[tuple[int, str | None]]] = defaultdict(list)

    def answered(self, ad: Ad) -> None:
        if ad.state == "live":
            self._said[ad.site_id].append((ad.id, None))

    def gone(self, ad: Ad, reason: str) -> None:
        self._said[ad.site_id].append((ad.id, reason))

    def save(self) -> None:
        tx, now = self._changes.tx, self._changes.now
        for site_id, said in self._said.items():
            ids = as_ids(ad_id for ad_id, _ in said)
            ids_answered = as_ids(ad_id for ad_id, reason in said if reason is None)
            since = now - _recent(self._sites[site_id])
            counted = set(tx.values("removals.counted", site_id=site_id, ids=ids, since=since))
            were_held = tx.values("removals.drop", ids=ids_answered)
            gone = ({"ad_id": ad_id, "reason": reason} for ad_id, reason in said if reason)
            tx.write("removals.add", gone, site_id=site_id, now=now)
            window, tripped = tx.value("removals.window", site_id=site_id), False
            if any(were_held) and tx.value("removals.count", site_id=site_id, limit=AT_LEAST) < AT_LEAST:
                # The held ads answer again. What they said before must not keep the few that did close in search.
                window = []
            for ad_id, reason in said:
                if ad_id in counted:
                    window = [*window[1 - WINDOW :], reason is not None]
                    tripped = tripped or (window[-1] and len(window) == WINDOW and _suspect(window))
            tx.run("removals.save_window", site_id=site_id, window=window)
            if tripped:  # the site may recover before the step ends, and the window with it
                tx.run("removals.hold", site_id=site_id, now=now)


def decide(context: StepContext, counts: Counts) -> None:
    """Applies the removals that are not suspect, and those of ads that the list no longer shows."""
    share = {"workers": context.worker.count, "worker": context.worker.index}
    for row in context.db.rows("removals.pending", site_ids=as_ids(context.sites), **share):
        site = context.sites[row.id]
        with context.editing() as changes:
            # A site of under 26 ads could never fill half of a window that holds its earlier, good answers.
            all_gone = row.removals >= AT_LEAST and not changes.tx.value("ads.any_unchallenged", site_id=row.id)
            if all_gone or _suspect(changes.tx.value("removals.window", site_id=row.id)):
                changes.tx.run("removals.hold", site_id=row.id, now=changes.now)
        counts.add(site.name, "closed", apply_removals(context, row.id, site))
        if held := context.db.value("removals.held", site_id=row.id):
            counts.add(site.name, "held", held)
            counts.report(
                site.name,
                "held",
                f"{held} removals are held, because most rechecks say that their ads are gone. "
                f"If they really are, run `freshcrawl release {context.code} {site.name}`",
            )


def apply_removals(context: StepContext, site_id: int, site: Site | None) -> int:
    """With no site, held removals are applied too."""
    closed = after = 0
    while True:
        with context.editing() as changes:
            rows = changes.tx.rows("removals.of_site", site_id=site_id, after=after, limit=CHUNK)
            if not rows:
                return closed
            after, held = rows[-1].ad_id, as_ids(row.ad_id for row in rows if row.held)
            since = changes.now - _recent(site) if site else None
            kept = set(changes.tx.values("removals.counted", site_id=site_id, ids=held, since=since)) if site else set()
            reasons = {row.ad_id: row.reason for row in rows if row.ad_id not in kept}
            for ad in changes.ads.load(reasons):
                closed += changes.end(ad, "closed", reasons[ad.id])


def release(context: StepContext, site_id: int) -> int:
    """Closes the ads whose removals are held, and starts the count afresh."""
    closed = apply_removals(context, site_id, None)
    with context.db.writing(context.code) as tx:
        tx.run("removals.save_window", site_id=site_id, window=[])
    return closed


def accept_shrinking(context: StepContext, site_id: int) -> bool:
    """Lets the next sweep believe a list that ends much sooner than it did. False if no list does."""
    if not context.db.value("lists.any_shrunk", site_id=site_id):
        return False
    with context.db.lock(step_lock(context.code, "frontpage")):  # a running scan would write its own progress back
        return bool(context.db.run("lists.accept_shrinking", site_id=site_id))
