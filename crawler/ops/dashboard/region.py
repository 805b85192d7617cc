"""The figures of a region's page."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby, pairwise
from math import ceil
from statistics import mean, median

from crawler.config.region import Region
from crawler.ops.dashboard.charts import Mark, time_scale
from crawler.ops.health.report import RegionReport, SiteReport
from crawler.steps.order import STEPS
from crawler.storage import dashboard
from crawler.storage.dashboard import ShownBackfill, StepTime, UnmatchedValue
from crawler.storage.db import Database

CYCLES_SHOWN = 36
_UNMATCHED_SHOWN = 3


@dataclass(frozen=True)
class CycleBar:
    started_at: datetime
    steps: list[StepTime]

    @property
    def seconds(self) -> float:
        return sum(step.seconds or 0 for step in self.steps)


@dataclass(frozen=True)
class SiteRow:
    site: SiteReport
    counts: Counter[str]
    """Of the last 24 hours."""
    held: int
    unmatched: list[UnmatchedValue]
    downloads: int
    loading: bool
    """Its first sweep goes on, so more downloads will come."""
    downloads_s: float | None

    @property
    def errors(self) -> list[tuple[str, int]]:
        """The commonest first. 404 and 410 are how ads close."""
        names = {name: name.removeprefix("http_") for name in self.counts if name.startswith("http_")}
        names |= {"network_errors": "no answer"}
        failed = ((names[name], count) for name, count in self.counts.most_common() if name in names)
        return [(label, count) for label, count in failed if label not in ("404", "410")]


@dataclass(frozen=True)
class RegionPage:
    cycles: list[CycleBar]
    top_s: float
    levels: list[Mark]
    step_means: dict[str, float]
    sites: list[SiteRow]
    unindexed: int
    backfills: list[ShownBackfill]


def region_page(db: Database, report: RegionReport, region: Region, now: datetime) -> RegionPage:
    order = {step.name: place for place, step in enumerate(STEPS)}
    runs = dashboard.step_times(db, report.code, CYCLES_SHOWN)
    cycles = [
        CycleBar(started_at, sorted(steps, key=lambda run: order.get(run.step, 0)))
        for (_, started_at), steps in groupby(runs, key=lambda run: (run.id, run.started_at))
    ]
    times = {name: [run.seconds for run in runs if run.step == name and run.seconds is not None] for name in order}
    gaps = [(later.started_at - earlier.started_at).total_seconds() for earlier, later in pairwise(cycles[-6:])]
    return RegionPage(
        cycles,
        *time_scale(max((cycle.seconds for cycle in cycles), default=0)),
        {name: mean(seconds) for name, seconds in times.items() if seconds},
        _site_rows(db, report.sites, max(region.every.total_seconds(), median(gaps or [0])), now),
        dashboard.unindexed(db, report.code),
        dashboard.backfills(db, report.code, now),
    )


def _site_rows(db: Database, sites: Sequence[SiteReport], period_s: float, now: datetime) -> list[SiteRow]:
    ids = [site.id for site in sites]
    counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for count in dashboard.day_counts(db, ids, now):
        counts[count.site_id][count.name] = count.total
    unmatched = defaultdict(list)
    for row in dashboard.unmatched(db, ids, _UNMATCHED_SHOWN):
        unmatched[row.site_id].append(row)
    queues = dashboard.queues(db, ids)
    rows = []
    for site in sorted(sites, key=lambda site: (site.ok, site.state != "at_risk", not site.findings)):
        queue = queues[site.id]
        left_s = ceil(queue.downloads / queue.per_cycle) * period_s if queue.per_cycle else None
        rows.append(
            SiteRow(site, counts[site.id], queue.held, unmatched[site.id], queue.downloads, queue.loading, left_s)
        )
    return rows
