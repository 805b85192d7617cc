"""What becomes of an ad that its lists no longer show. Every time on an ad here is in the site's time."""

from datetime import datetime, timedelta

from crawler.config import clock
from crawler.config.site import Site
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.lifecycle import schedule, transitions
from crawler.lifecycle.removals import AT_LEAST
from crawler.lifecycle.transitions import KEPT_OUT, Cause
from crawler.storage import sweeps
from crawler.storage.ads import Ad, Event, State, chunks
from crawler.storage.changes import Changes
from crawler.storage.sweeps import EndedSweep, Overdue

SECOND_LOOK = timedelta(minutes=30)
"""An ad with no page to ask is closed by a complete sweep that begins this long after the one that missed it."""
HOLD = timedelta(days=1)
SHORT_LIST_PAGES = 10

_OPEN = (State.NEW, State.LIVE)


class Absences:
    """Acts on one sweep that went well. It can be repeated after a kill."""

    def __init__(self, context: StepContext, site: Site, sweep: EndedSweep, counts: Counts) -> None:
        self._context = context
        self._site = site
        self._sweep = sweep
        self._counts = counts
        self._now = clock.now() - sweep.lost
        self._started = sweep.started_at - sweep.lost

    def mark(self) -> None:
        context, sweep = self._context, self._sweep
        ids = sweeps.missed(context.db, sweep, 0 if sweep.complete else sweep.marked_no)
        held_until = self._now + HOLD if sweep.complete and self._vanished_together(ids) else None
        for chunk in chunks(ids):
            with context.changes() as changes:
                for ad in changes.ads.load(chunk):
                    if not sweep.complete:
                        ad.missed_at = ad.missed_at or sweep.shown_at
                    elif not ad.absent:
                        self._mark_absent(changes, ad, held_until)
        if sweep.complete:
            with context.db.writing(context.code) as tx:
                sweeps.drop_listings(tx, sweep)

    def _vanished_together(self, ids: list[int]) -> bool:
        if len(ids) < AT_LEAST or self._sweep.waive_hold:
            return False
        vanished = sweeps.count_vanished(self._context.db, self._sweep, ids)
        return vanished >= AT_LEAST and sweeps.count_shown(self._context.db, self._sweep, vanished) < vanished

    def _mark_absent(self, changes: Changes, ad: Ad, held_until: datetime | None) -> None:
        transitions.mark_absent(changes, ad, self._now, held_until)
        if ad.is_open:
            changes.add_event(ad, Event.UNLISTED, "a complete sweep of its list missed it")
        if ad.is_open and self._site.has_detail_pages and ad.entry_id is not None:
            schedule.make_due(changes, ad, first=True)
            self._counts.add(self._site.name, "made_due")

    def close_overdue(self) -> None:
        site, now = self._site, clock.now()
        if self._sweep.complete:
            unasked = KEPT_OUT if site.has_detail_pages else _OPEN + KEPT_OUT
            self._close(Overdue(unasked, self._started - SECOND_LOOK, absent=True), Cause.UNLISTED)
            if site.has_detail_pages and site.unlisted is not None:
                before = self._now - site.unlisted
                self._close(Overdue(_OPEN, before, absent=True, dated=now), Cause.UNLISTED_FOR_LONG)
        elif not site.has_detail_pages and site.max_age is not None:
            self._close(Overdue(_OPEN + KEPT_OUT, self._now - site.max_age, absent=False, dated=now), Cause.MAX_AGE)

    def _close(self, which: Overdue, cause: Cause) -> None:
        context = self._context
        while ids := sweeps.overdue(context.db, self._sweep.site_id, which, self._now):
            with context.changes() as changes:
                for ad in changes.ads.load(ids):
                    self._counts.add(self._site.name, "closed", ad.is_live)
                    transitions.withdraw(changes, ad, cause)

    def next_look(self) -> datetime | None:
        """When another sweep could close an ad, in real time. A long list is not read just to meet `unlisted`."""
        site, sweep = self._site, self._sweep
        if not site.has_detail_pages:
            wait, after = SECOND_LOOK, self._started
        elif site.unlisted is not None and sweep.pages <= SHORT_LIST_PAGES:
            wait, after = site.unlisted, self._now
        else:
            return None
        at = sweeps.next_overdue(self._context.db, sweep.site_id, wait, after)
        return at and at + sweep.lost


def release(context: StepContext, site_id: int) -> int:
    """Closes the ads that are held because they left their list together."""
    closed = 0
    while ids := sweeps.held(context.db, site_id, clock.now()):
        with context.changes() as changes:
            closed += sum(transitions.withdraw(changes, ad, Cause.RELEASED) for ad in changes.ads.load(ids))
    return closed
