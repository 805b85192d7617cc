"""A site's sweep begins and ends for all its lists together."""

from crawler.config import clock
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.lifecycle.absence import SECOND_LOOK, Absences
from crawler.storage import list_pages, locks, sweeps
from crawler.storage.sweeps import EndedSweep, FinishedSweep


def open_sweeps(context: StepContext, boards: list[int]) -> None:
    with context.db.writing(context.code) as tx:
        sweeps.begin(tx, boards, clock.now())
        list_pages.outdate(tx, boards, clock.now())


def finish_sweeps(context: StepContext, boards: list[int], counts: Counts) -> None:
    with context.db.writing(context.code) as tx:
        sweeps.keep_time(tx, context.code, clock.now())
        ended = sweeps.ended(tx, boards, clock.now())
        if changed := [sweep.site_id for sweep in ended if sweep.went_well and not sweep.repeat]:
            list_pages.update_listings(tx, changed)
            list_pages.drop_unseen(tx, changed)
            ended = list({sweep.site_id: sweep for sweep in (*ended, *sweeps.ended(tx, changed, clock.now()))}.values())
    if finished := [_finish(context, sweep, counts) for sweep in ended]:
        with context.db.writing(context.code) as tx:
            sweeps.finish(tx, finished, clock.now())


def _finish(context: StepContext, sweep: EndedSweep, counts: Counts) -> FinishedSweep:
    name = context.site_names[sweep.site_id]
    if sweep.short:
        counts.report(name, "total", f"{sweep.short}: the sweep ended short of the list's `total`")
    if sweep.shrunk:
        advice = f"If it really is that short now, run `freshcrawl release {context.code} {name}`"
        message = f"{sweep.shrunk}: the list ends after less than a quarter of its pages. Check `next`. {advice}"
        counts.report(name, "total", message)
    counts.add(name, "complete_sweeps" if sweep.complete else "incomplete_sweeps")
    again_at = None
    if sweep.went_well and sweep.misses_any and (site := context.sites.get(sweep.site_id)):
        absences = Absences(context, site, sweep, counts)
        if not sweep.repeat:
            absences.mark()
        absences.close_overdue()
        again_at = absences.next_look() if sweep.complete else None
    if not sweep.complete and not sweep.cut and 0 < sweep.complete_no == sweep.swept_no and not sweep.repeat:
        again_at = clock.now() + SECOND_LOOK  # one slip should not double the time that closed ads stay
    cut, cut_url = sweep.cut or (("total", sweep.short) if sweep.short else (None, None))
    # An extra sweep asks for no other, or a busy list would be swept without a pause.
    again_at = None if sweep.extra else again_at
    return FinishedSweep(
        sweep.site_id, sweep.went_well, sweep.complete, sweep.repeat, sweep.started_at, cut, cut_url, again_at
    )


def accept_shrinking(context: StepContext, site_id: int) -> bool:
    """Lets the next sweep believe a list that ends much sooner than it did. False if no list does."""
    if not sweeps.any_shrunk(context.db, site_id):
        return False
    # A running scan would write its own state back.
    with locks.holding(context.db, locks.step_lock(context.code, "frontpage")):
        return sweeps.accept_shrinking(context.db, site_id)
