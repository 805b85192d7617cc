"""The figures of a region's page, below its table of sites."""

from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from math import ceil
from statistics import mean, median

from crawler.config.region import Region
from crawler.ops.dashboard import cycles
from crawler.ops.dashboard.charts import Mark, time_scale
from crawler.ops.dashboard.site import Unmatched, unmatched_values
from crawler.storage import dashboard
from crawler.storage.dashboard import BackfillError, ShownBackfill, SiteQueue
from crawler.storage.db import Database

CYCLES_SHOWN = 36
_LISTED = 10


@dataclass(frozen=True)
class RegionPage:
    cycles: list[cycles.Bar]
    top_s: float
    levels: list[Mark]
    step_means: dict[str, float]
    mean_s: float | None
    queues: list[tuple[SiteQueue, float | None]]
    """The longest, each with the seconds that it will take."""
    unindexed: int
    unmatched: list[Unmatched]
    backfills: list[ShownBackfill]
    backfill_errors: list[BackfillError]


def region_page(db: Database, region: Region, now: datetime) -> RegionPage:
    bars = cycles.bars(dashboard.step_tries(db, region.code, CYCLES_SHOWN))[-CYCLES_SHOWN:]
    whole = [bar for bar in bars if not bar.is_rerun]
    gaps = [(later.started_at - earlier.started_at).total_seconds() for earlier, later in pairwise(whole[-6:])]
    period_s = max(region.every.total_seconds(), median(gaps or [0]))
    return RegionPage(
        bars,
        *time_scale(max((bar.seconds for bar in bars), default=0)),
        cycles.means(bars),
        mean(bar.seconds for bar in whole) if whole else None,
        [
            (queue, ceil(queue.downloads / queue.per_cycle) * period_s if queue.per_cycle else None)
            for queue in dashboard.queues(db, region.code, _LISTED)
        ],
        dashboard.unindexed(db, region.code),
        unmatched_values(region, dashboard.unmatched_in_region(db, region.code, _LISTED)),
        dashboard.backfills(db, region.code, now),
        dashboard.backfill_errors(db, region.code, now),
    )
