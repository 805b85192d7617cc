"""The table of a region's sites: which of them it shows, in which order, and their day's counts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from math import ceil
from typing import Any, Literal

from pydantic import BaseModel, Field

from crawler.ops.dashboard.causes import NO_SYSTEM, SEVERITY, own_findings
from crawler.ops.health.report import RegionReport, SiteReport
from crawler.storage import dashboard
from crawler.storage.db import Database

PER_PAGE = 50


class View(BaseModel):
    """The query of a region page's address."""

    q: str = ""
    state: Literal["", "ok", "at_risk", "breached", "disabled", "findings", "closing"] = ""
    cause: str = ""
    system: str = ""
    sort: Literal["state", "site", "system", "staleness", "closing", "lag", "live", "new"] = "state"
    reverse: bool = False
    page: int = Field(1, ge=1)


@dataclass(frozen=True)
class Row:
    site: SiteReport
    system: str
    counts: Counter[str]
    """Of the last 24 hours."""

    @property
    def errors(self) -> list[tuple[str, int]]:
        return errors_in(self.counts)


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    matches: int
    page: int
    pages: int


def errors_in(counts: Counter[str]) -> list[tuple[str, int]]:
    """The commonest first. 404 and 410 are how ads close."""
    names = {name: name.removeprefix("http_") for name in counts if name.startswith("http_")}
    names |= {"network_errors": "no answer"}
    failed = ((names[name], count) for name, count in counts.most_common() if name in names)
    return [(label, count) for label, count in failed if label not in ("404", "410")]


def site_table(db: Database, region: RegionReport, systems: Mapping[int, str], view: View, now: datetime) -> Table:
    def system(site: SiteReport) -> str:
        return systems.get(site.id, NO_SYSTEM)

    def is_wanted(site: SiteReport) -> bool:
        states = {"findings": bool(site.findings), "closing": site.closes_late, site.state: True, "": True}
        return (
            states.get(view.state, False)
            and view.q.strip().casefold() in site.name.casefold()
            and view.system in ("", system(site))
            and (not view.cause or any(found.kind == view.cause for found in own_findings(region, site)))
        )

    orders: dict[str, Callable[[SiteReport], Any]] = {
        "state": lambda site: (SEVERITY.index(site.state), not site.findings, -site.live_ads),
        "site": lambda site: site.name.casefold(),
        "system": system,
        "staleness": lambda site: -(site.staleness_s or 0),
        "closing": lambda site: -(site.closing_s or 0),
        "lag": lambda site: -(site.lag_p99_s or 0),
        "live": lambda site: -site.live_ads,
        "new": lambda site: -site.new_ads,
    }
    wanted = sorted(filter(is_wanted, region.sites), key=orders[view.sort], reverse=view.reverse)
    pages = max(ceil(len(wanted) / PER_PAGE), 1)
    page = min(view.page, pages)
    shown = wanted[(page - 1) * PER_PAGE : page * PER_PAGE]
    counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for count in dashboard.day_counts(db, (site.id for site in shown), now):
        counts[count.site_id][count.name] = count.total
    return Table([Row(site, system(site), counts[site.id]) for site in shown], len(wanted), page, pages)
