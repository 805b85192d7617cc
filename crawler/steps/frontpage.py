"""Step 1: read each site's list pages."""

from crawler.config.errors import describe_faults
from crawler.cycle.child import in_child
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.lifecycle.results import note
from crawler.scans.schedule import own_boards, scan_lists
from crawler.scans.sweeps import finish_sweeps, open_sweeps
from crawler.storage import sites

_KEPT_AS_FINDINGS = ("depth", "total", "hosts")


def frontpage(context: StepContext) -> Counts:
    """Scan the head of every list, then spend the background time on sweeps and backfills."""
    counts = _report_files(context)
    if boards := own_boards(context):
        open_sweeps(context, boards)
        counts.update(in_child(context, scan_lists))
    finish_sweeps(context, boards, counts)
    with context.changes() as changes:
        for (site, kind), message in counts.problems.items():
            if kind in _KEPT_AS_FINDINGS:
                note(changes, context.site_ids[site], kind, message)
    return counts


def _report_files(context: StepContext) -> Counts:
    counts = Counts()
    if faults := describe_faults(context.region.problems):
        counts.report("", "file", faults)
    for row in sites.of_region(context.db, context.code).values():
        if row.file_problem:
            counts.report(row.name, "file", row.file_problem)
    return counts
