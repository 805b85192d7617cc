"""Is every region inside its target, and if not, why? The command, the dashboard and the alerts share this report."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from crawler.config import clock
from crawler.config.errors import describe_faults
from crawler.config.phrases import finite, span
from crawler.config.region import Region
from crawler.ops.health import trends
from crawler.ops.health.definitions import Definitions, Files, looking
from crawler.ops.health.findings import Finding, SiteDiagnoser, finding
from crawler.ops.health.tables import table_faults
from crawler.storage import freshness
from crawler.storage.db import Database
from crawler.storage.freshness import Health, Measures, SiteMeasures, StepRun

SCHEDULER_SILENCE = timedelta(minutes=5)
"""serving_index runs every minute."""


@dataclass(frozen=True)
class Standing:
    state: Health
    target_s: float
    staleness_s: float | None
    """None for what is outside the target: link crawls and disabled sites."""
    lag_p50_s: float | None
    lag_p99_s: float | None
    new_ads: int
    """Like the lags and `late_ads`: of the last 24 hours."""
    late_ads: int
    live_ads: int
    closing_s: float | None
    """The longest that a closed ad can stay in search. It is infinite if nothing bounds that."""
    findings: tuple[Finding, ...]
    is_untried: bool
    """A site that was never scanned, or a region with nothing else. Nothing proves yet that it is well."""

    @property
    def label(self) -> str:
        """The state, as people are told it."""
        return "not yet scanned" if self.is_untried and self.state == "ok" else self.state.replace("_", " ")

    @property
    def ok(self) -> bool:
        return self.state != "breached"

    @property
    def closes_late(self) -> bool:
        return (self.closing_s or 0) > self.target_s

    @property
    def problem(self) -> str | None:
        return " ".join(found.message for found in self.findings) or None

    def as_json(self) -> dict[str, Any]:
        measures = {name: getattr(self, name) for name in _MEASURES}
        return {
            "ok": self.ok,
            **{name: round(value, 3) if isinstance(value, float) else value for name, value in measures.items()},
            "closing_s": finite(self.closing_s),
            "problem": self.problem,
            "findings": [{"kind": one.kind, "message": one.message, "page": one.page} for one in self.findings],
        }


_MEASURES = ("state", "target_s", "staleness_s", "lag_p50_s", "lag_p99_s", "new_ads", "late_ads", "live_ads")


@dataclass(frozen=True)
class SiteReport(Standing):
    id: int
    name: str
    overdue_urls: int | None
    """Only of a link crawl."""
    extractions: Sequence[trends.Run]

    @property
    def fill_rates(self) -> dict[str, trends.Share]:
        return trends.fill_rates(self.extractions)


@dataclass(frozen=True)
class RegionReport(Standing):
    code: str
    name: str
    last_cycle_at: datetime | None
    steps: tuple[StepRun, ...]
    """Each step's latest run."""
    sites: tuple[SiteReport, ...]

    @property
    def label(self) -> str:
        return "no sites" if not self.sites and self.state == "ok" else super().label


@dataclass(frozen=True)
class Scheduler:
    last_seen: datetime | None
    ok: bool | None
    """None if it has never run, as without Airflow."""
    problem: str | None


@dataclass(frozen=True)
class Report:
    at: datetime
    scheduler: Scheduler
    regions: tuple[RegionReport, ...]

    @property
    def ok(self) -> bool:
        return all(region.ok for region in self.regions)

    def as_json(self) -> dict[str, Any]:
        seen = self.scheduler.last_seen
        return {
            "ok": self.ok,
            "at": clock.iso(self.at),
            "scheduler": asdict(self.scheduler) | {"last_seen": seen and clock.iso(seen)},
            "regions": [
                {
                    "region": region.code,
                    **region.as_json(),
                    "last_cycle_at": region.last_cycle_at and clock.iso(region.last_cycle_at),
                    "sites": [
                        {"site": site.name, **site.as_json(), "overdue_urls": site.overdue_urls}
                        for site in region.sites
                    ],
                }
                for region in self.regions
            ],
        }


def look(db: Database, files: Files) -> Report:
    """The report as it would be under these files. It changes nothing."""
    with looking(db, files):
        return measure(db, files.regions)


def measure(db: Database, definitions: Definitions) -> Report:
    now = clock.now()
    of_regions, of_sites = freshness.measures(db, now)
    diagnoser = SiteDiagnoser(db, now, [row.site_id for row in of_sites])
    scheduler = _scheduler(freshness.heartbeat(db), now)
    steps = defaultdict(list)
    for run in freshness.latest_steps(db):
        steps[run.region].append(run)
    regions = []
    for row in of_regions:
        region, runs = definitions.get(row.region), steps[row.region]
        holdups = () if row.state == "disabled" else tuple(_holdups(row, region, runs, scheduler, now))
        sites = tuple(_site(site, region, diagnoser, holdups) for site in of_sites if site.region == row.region)
        regions.append(
            RegionReport(
                **_measures(row),
                closing_s=max((site.closing_s for site in sites if site.closing_s is not None), default=None),
                findings=(*holdups, *(_broken_files(region) if region else ())),
                is_untried=all(site.is_untried or site.state == "disabled" for site in sites),
                code=row.region,
                name=(region and region.name) or row.region,
                last_cycle_at=max((run.cycle_started_at for run in runs), default=None),
                steps=tuple(runs),
                sites=sites,
            )
        )
    return Report(now, scheduler, tuple(regions))


def _broken_files(region: Region) -> Iterator[Finding]:
    if faults := describe_faults(region.problems):
        yield finding("file", f"A file is broken: {faults}")
    if faults := table_faults(region):
        yield finding("table", f"A code table is broken, so it is not applied, and replays wait: {faults}")


def _measures(row: Measures) -> dict[str, Any]:
    return {name: getattr(row, name) for name in _MEASURES}


def _site(row: SiteMeasures, region: Region | None, diagnoser: SiteDiagnoser, holdups: Sequence[Finding]) -> SiteReport:
    closing = diagnoser.closing.get(row.site_id)
    return SiteReport(
        **_measures(row),
        closing_s=closing.closing_s if closing else None,
        findings=diagnoser.findings(row, lambda: region.sites.get(row.site) if region else None, holdups),
        id=row.site_id,
        name=row.site,
        overdue_urls=diagnoser.overdue(row) if row.kind == "links" else None,
        is_untried=diagnoser.is_unscanned(row),
        extractions=diagnoser.extractions.get(row.site_id, ()),
    )


def _scheduler(seen: datetime | None, now: datetime) -> Scheduler:
    if seen is None or now - seen <= SCHEDULER_SILENCE:
        return Scheduler(seen, None if seen is None else True, None)
    problem = (
        f"serving_index has not run for {span((now - seen).total_seconds())}, so no alert can go out. "
        "Airflow's scheduler is down, or that DAG is paused or stuck."
    )
    return Scheduler(seen, False, problem)


def _holdups(
    row: Measures, region: Region | None, runs: Sequence[StepRun], scheduler: Scheduler, now: datetime
) -> Iterator[Finding]:
    """What keeps all of a region's sites from being fresh."""
    if row.file_problem:
        yield finding("region", f"The region cannot run: {row.file_problem}")
        return
    region = region or Region(row.region, Path())
    suspect = f"the DAG crawl_{row.region} is paused"
    suspect += " or stuck" if scheduler.ok else ", or Airflow's scheduler is down"
    last = max(runs, key=lambda run: run.started_at, default=None)
    if last is None:
        if row.state != "ok":
            yield finding("stalled", f"No cycle has ever run: {suspect}")
        return
    silent_s = (now - last.started_at).total_seconds() - (last.seconds or 0)
    running = last.seconds is None
    patience_s = (2 * (region.budget + region.background) if running else 2 * region.every).total_seconds() + 60
    if silent_s > min(patience_s, row.target_s / 2):
        if running:
            yield finding("stalled", f"The step {last.step} began {span(silent_s)} ago and hangs, or was killed")
        else:
            yield finding("stalled", f"No cycle has run for {span(silent_s)}: {suspect}")
    for run in sorted(runs, key=lambda run: run.started_at):
        if run.error:
            yield finding("step", f"The step {run.step} fails: {run.error}")
