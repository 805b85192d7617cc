"""Step 1: read each site's list pages."""

from functools import partial

from crawler.config import clock
from crawler.config.errors import describe_faults
from crawler.cycle.child import in_child
from crawler.cycle.context import StepContext, reopened
from crawler.cycle.counts import Counts
from crawler.lifecycle.results import note
from crawler.repair.attempts import attempt_repairs, settle_repairs
from crawler.scans.pace import plan_scans
from crawler.scans.schedule import due_boards, scan_lists
from crawler.scans.shared import join_other_regions
from crawler.scans.sweeps import finish_sweeps, open_sweeps

_KEPT_AS_FINDINGS = ("depth", "total", "hosts", "rows", "run")


def frontpage(context: StepContext) -> Counts:
    """Scan the head of every list that is due, then spend the background time on sweeps and backfills."""
    counts = _report_files(context)
    join_other_regions(context)
    settle_repairs(context, counts)
    context = reopened(context) if counts.total.get("repaired") else context
    counts.update(_scan(context, due_boards(context)))
    if repaired := attempt_repairs(context, counts):
        counts.update(_scan(reopened(context), repaired))
    return counts


def _scan(context: StepContext, boards: list[int]) -> Counts:
    counts, since = Counts(), clock.now()
    if boards:
        open_sweeps(context, boards)
        counts.update(in_child(context, partial(scan_lists, boards)))
    finish_sweeps(context, boards, counts)
    plan_scans(context, boards, since, counts)
    with context.changes() as changes:
        for (site, kind), message in counts.problems.items():
            if kind in _KEPT_AS_FINDINGS:
                note(changes, context.site_ids[site], kind, message)
    return counts


def _report_files(context: StepContext) -> Counts:
    counts = Counts()
    if faults := describe_faults(context.region.problems):
        counts.report("", "file", faults)
    for row in context.rows.values():
        if row.file_problem:
            counts.report(row.name, "file", row.file_problem)
    return counts
