"""A site's sweep begins and ends for all its lists together."""

from collections.abc import Mapping

from crawler.config import clock
from crawler.config.site import Site
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.lifecycle.on_list import record_absence
from crawler.storage import lists, locks
from crawler.storage.ads import CHUNK
from crawler.storage.lists import EndedSweep


def open_sweeps(context: StepContext, boards: Mapping[int, Site]) -> None:
    with context.db.writing(context.code) as tx:
        lists.open_sweeps(tx, {site_id: site.sweep for site_id, site in boards.items()}, clock.now())


def finish_sweeps(context: StepContext, boards: Mapping[int, Site], counts: Counts) -> None:
    for sweep in lists.ended_sweeps(context.db, boards):
        _finish(context, boards[sweep.id], sweep, counts)


def _finish(context: StepContext, site: Site, sweep: EndedSweep, counts: Counts) -> None:
    complete = sweep.reached_ends and sweep.short is None
    if sweep.short:
        counts.report(site.name, "total", f"{sweep.short}: the sweep ended short of the list's `total`")
    if sweep.shrunk:
        advice = f"If it really is that short now, run `freshcrawl release {context.code} {site.name}`"
        message = f"{sweep.shrunk}: the list ends after less than a quarter of its pages. Check `next`. {advice}"
        counts.report(site.name, "total", message)
    while complete and _mark_absent(context, site, sweep, counts):
        pass
    with context.db.writing(context.code) as tx:
        lists.close_sweep(tx, sweep.id, clock.now(), complete=complete)
    counts.add(site.name, "complete_sweeps" if complete else "incomplete_sweeps")


def _mark_absent(context: StepContext, site: Site, sweep: EndedSweep, counts: Counts) -> bool:
    """Handles a chunk of the ads that this complete sweep and the one before both missed. False once none is left."""
    with context.changes() as changes:
        missed = lists.drop_missed(changes.tx, sweep.id, sweep.complete_no, CHUNK)
        for ad in changes.ads.load(missed - lists.still_listed(changes.tx, missed)):
            record_absence(changes, site, ad, counts)
    return bool(missed)


def accept_shrinking(context: StepContext, site_id: int) -> bool:
    """Lets the next sweep believe a list that ends much sooner than it did. False if no list does."""
    if not lists.any_shrunk(context.db, site_id):
        return False
    # A running scan would write its own state back.
    with locks.holding(context.db, locks.step_lock(context.code, "frontpage")):
        return lists.accept_shrinking(context.db, site_id)
