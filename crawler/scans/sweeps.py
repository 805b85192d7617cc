"""A site's sweep begins and ends for all its lists together."""

from collections.abc import Mapping

from crawler.config import clock
from crawler.config.site import Site
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.lifecycle.absence import SECOND_LOOK, Absences
from crawler.storage import locks, sweeps
from crawler.storage.sweeps import EndedSweep, FinishedSweep


def open_sweeps(context: StepContext, boards: Mapping[int, Site]) -> None:
    with context.db.writing(context.code) as tx:
        sweeps.begin(tx, boards, clock.now())


def finish_sweeps(context: StepContext, boards: Mapping[int, Site], counts: Counts) -> None:
    with context.db.writing(context.code) as tx:
        sweeps.keep_time(tx, context.code, clock.now())
    ended = sweeps.ended(context.db, boards, clock.now())
    if finished := [_finish(context, boards[sweep.site_id], sweep, counts) for sweep in ended]:
        with context.db.writing(context.code) as tx:
            sweeps.finish(tx, finished, clock.now())


def _finish(context: StepContext, site: Site, sweep: EndedSweep, counts: Counts) -> FinishedSweep:
    if sweep.short:
        counts.report(site.name, "total", f"{sweep.short}: the sweep ended short of the list's `total`")
    if sweep.shrunk:
        advice = f"If it really is that short now, run `freshcrawl release {context.code} {site.name}`"
        message = f"{sweep.shrunk}: the list ends after less than a quarter of its pages. Check `next`. {advice}"
        counts.report(site.name, "total", message)
    counts.add(site.name, "complete_sweeps" if sweep.complete else "incomplete_sweeps")
    again_at = None
    if sweep.went_well and sweep.misses_any:
        absences = Absences(context, site, sweep, counts)
        absences.mark()
        absences.close_overdue()
        again_at = absences.next_look() if sweep.complete else None
    if not sweep.complete and not sweep.cut and 0 < sweep.complete_no == sweep.sweep_no - 1:
        again_at = clock.now() + SECOND_LOOK  # one slip should not double the time that closed ads stay
    cut, cut_url = sweep.cut or (("total", sweep.short) if sweep.short else (None, None))
    # An extra sweep asks for no other, or a busy list would be swept without a pause.
    again_at = None if sweep.extra else again_at
    return FinishedSweep(sweep.site_id, sweep.went_well, sweep.complete, sweep.started_at, cut, cut_url, again_at)


def accept_shrinking(context: StepContext, site_id: int) -> bool:
    """Lets the next sweep believe a list that ends much sooner than it did. False if no list does."""
    if not sweeps.any_shrunk(context.db, site_id):
        return False
    # A running scan would write its own state back.
    with locks.holding(context.db, locks.step_lock(context.code, "frontpage")):
        return sweeps.accept_shrinking(context.db, site_id)
