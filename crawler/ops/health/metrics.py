"""The report in Prometheus's text format, and the token that a scraper shows."""

import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.exposition import generate_latest
from prometheus_client.registry import Collector

from crawler.config.home import Home
from crawler.ops.health.report import Report, Standing
from crawler.stack.files import METRICS_TOKEN

TOKEN = "FRESHCRAWL_METRICS_TOKEN"

_MEASURES: dict[str, tuple[str, Callable[[Standing], float | None]]] = {
    "ok": ("1 unless it is breached", lambda one: one.ok),
    "target_seconds": ("The setting `freshness`", lambda one: one.target_s),
    "staleness_seconds": ("Age of the oldest ad that may be missing from the index", lambda one: one.staleness_s),
    "lag_p50_seconds": ("Median lag of the last 24 hours", lambda one: one.lag_p50_s),
    "lag_p99_seconds": ("99th percentile of the lag of the last 24 hours", lambda one: one.lag_p99_s),
    "closing_seconds": ("The longest that a closed ad can stay in the index", lambda one: one.closing_s),
    "new_ads": ("New ads of the last 24 hours", lambda one: one.new_ads),
    "late_ads": ("Those of them whose lag exceeded the target", lambda one: one.late_ads),
    "live_ads": ("Searchable ads", lambda one: one.live_ads),
}


def accepts(home: Home, token: str) -> bool:
    wanted = home.setting(TOKEN)
    if not wanted and (file := home.path / METRICS_TOKEN).is_file():
        wanted = file.read_text(encoding="utf-8").strip()
    return bool(wanted) and secrets.compare_digest(token.encode(), (wanted or "").encode())


def exposition(report: Report, undelivered: int) -> bytes:
    return generate_latest(_Metrics(report, undelivered))


def _gauge(name: str, doc: str, labels: Sequence[str], values: Mapping[Any, float | None]) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"freshcrawl_{name}", f"{doc}.", labels=labels)
    for key, value in values.items():
        if value is not None:
            family.add_metric(key, float(value))
    return family


@dataclass(frozen=True)
class _Metrics(Collector):
    report: Report
    undelivered: int

    def collect(self) -> Iterator[Metric]:
        regions, seen = self.report.regions, self.report.scheduler.last_seen
        sites = {(region.code, site.name): site for region in regions for site in region.sites}
        for name, (doc, read) in _MEASURES.items():
            yield _gauge(f"region_{name}", doc, ["region"], {(region.code,): read(region) for region in regions})
            yield _gauge(f"site_{name}", doc, ["region", "site"], {key: read(site) for key, site in sites.items()})
        yield _gauge(
            "site_finding",
            "1 for each kind of trouble that the site has",
            ["region", "site", "kind"],
            {(*key, found.kind): 1 for key, site in sites.items() for found in site.findings},
        )
        yield _gauge(
            "site_fill_ratio",
            "Share of the latest ads that have the field",
            ["region", "site", "field"],
            {(*key, field): share.rate for key, site in sites.items() for field, share in site.fill_rates.items()},
        )
        yield _gauge(
            "region_last_cycle_timestamp_seconds",
            "When the last cycle began",
            ["region"],
            {(region.code,): region.last_cycle_at.timestamp() for region in regions if region.last_cycle_at},
        )
        runs = {(region.code, run.step): run for region in regions for run in region.steps}
        seconds = {key: run.seconds for key, run in runs.items()}
        failed = {key: bool(run.error) for key, run in runs.items()}
        yield _gauge("step_duration_seconds", "How long the step's latest run took", ["region", "step"], seconds)
        yield _gauge("step_failed", "1 if the step's latest run failed", ["region", "step"], failed)
        yield _gauge(
            "scheduler_up",
            "1 if serving_index ran in the last five minutes",
            [],
            {(): bool(self.report.scheduler.ok)},
        )
        yield _gauge(
            "scheduler_last_seen_timestamp_seconds",
            "When serving_index last ran",
            [],
            {(): seen.timestamp() if seen else None},
        )
        yield _gauge("alerts_undelivered", "Alerts that wait for another try", [], {(): self.undelivered})
