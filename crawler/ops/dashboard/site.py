"""The figures of a site's page."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from math import ceil

from crawler.config.patches import selectors_digest
from crawler.config.region import Region
from crawler.config.regions import site_file
from crawler.ops.dashboard.charts import BarChart, LagChart, Period, bar_chart, lag_chart
from crawler.ops.dashboard.definition import shown_definition, without_secrets
from crawler.ops.dashboard.site_table import errors_in
from crawler.ops.health.report import SiteReport
from crawler.ops.health.tables import classifier_of
from crawler.storage import dashboard, repairs
from crawler.storage.dashboard import LatestAd, UnmatchedValue
from crawler.storage.db import Database
from crawler.storage.repairs import Repair

_LATEST_ADS = 15
_UNMATCHED_PER_PAGE = 200


@dataclass(frozen=True)
class Unmatched:
    field: str
    value: str
    ads: int
    needs_replay: bool
    """Today's tables give it a code."""


@dataclass(frozen=True)
class SitePage:
    lag: LagChart
    ads: BarChart
    requests: BarChart
    errors: list[tuple[str, int]]
    unmatched: list[Unmatched]
    unmatched_total: int
    unmatched_page: int
    unmatched_pages: int
    latest: list[LatestAd]
    file: str | None
    definition: str | None
    repair: Repair | None
    diff: list[str]


def unmatched_values(region: Region, rows: Iterable[UnmatchedValue]) -> list[Unmatched]:
    from crawler.backfill.unmatched import matches_now

    classifier = classifier_of(region)
    return [
        Unmatched(row.field, row.value, row.ads, matches_now(classifier, row.field, row.value, row.last_at))
        for row in rows
    ]


def site_page(db: Database, region: Region, site: SiteReport, period: Period, page: int, now: datetime) -> SitePage:
    slices: defaultdict[datetime, Counter[str]] = defaultdict(Counter)
    for row in dashboard.site_history(db, site.id, now, period.span, period.slice):
        slices[row.starts][row.name] = row.total
    for counts in slices.values():
        counts["errors"] = sum(count for _, count in errors_in(counts))
    total = dashboard.count_unmatched(db, site.id)
    pages = max(ceil(total / _UNMATCHED_PER_PAGE), 1)
    page = min(page, pages)
    values = dashboard.unmatched(db, site.id, _UNMATCHED_PER_PAGE, (page - 1) * _UNMATCHED_PER_PAGE)
    defined, file = region.sites.get(site.name), site_file(region, site.name)
    repair = repairs.of_sites(db, [site.id]).get(site.id)
    if not (repair and repair.patch and defined and repair.selectors == selectors_digest(defined)):
        repair = None
    lags = dashboard.lags(db, now, period.span, period.slice, site.id)
    return SitePage(
        lag_chart(lags, site.target_s, period, now, region.timezone),
        bar_chart(slices, ("new", "closed"), period, now, region.timezone),
        bar_chart(slices, ("requests", "errors"), period, now, region.timezone),
        errors_in(sum(slices.values(), Counter[str]())),
        unmatched_values(region, values),
        total,
        page,
        pages,
        dashboard.latest_ads(db, site.id, _LATEST_ADS),
        str(file.relative_to(region.folder.parent)) if file else None,
        shown_definition(file) if file else None,
        repair,
        without_secrets(repair.diff or "", file).splitlines() if repair and file else [],
    )
