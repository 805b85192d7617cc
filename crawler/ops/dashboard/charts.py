"""Where the marks of the charts go. The templates draw them as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from math import ceil, log

from crawler.ops.phrases import counted, span
from crawler.storage.dashboard import LagSlice

_LAG_TICKS = (0.1, 1, 10, 60, 600, 3600, 6 * 3600, 86400, 7 * 86400, 60 * 86400)
_TIME_TICKS = (0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)


@dataclass(frozen=True)
class Period:
    label: str
    span: timedelta
    slice: timedelta
    tick: timedelta
    tick_format: str


PERIODS = {
    "1h": Period("1 hour", timedelta(hours=1), timedelta(minutes=2), timedelta(minutes=15), "%H:%M"),
    "24h": Period("24 hours", timedelta(hours=24), timedelta(minutes=30), timedelta(hours=6), "%H:%M"),
    "7d": Period("7 days", timedelta(days=7), timedelta(hours=3), timedelta(days=1), "%a"),
}


@dataclass(frozen=True)
class Mark:
    """Positions are percentages of the plot, from its left and its top."""

    at: float
    label: str


@dataclass(frozen=True)
class LagPoint:
    x: float
    p50: float
    p99: float
    label: str


@dataclass(frozen=True)
class LagChart:
    target: float
    levels: list[Mark]
    times: list[Mark]
    runs: list[list[LagPoint]]
    """A line breaks where no ad arrived for a while."""


def lag_chart(rows: Sequence[LagSlice], target_s: float, period: Period, now: datetime, zone: tzinfo) -> LagChart:
    """The scale is logarithmic, since a healthy lag is a hundredth of its target."""
    target_s = max(target_s, 0.1)
    lowest = min([target_s / 10, 30, *(row.p50 for row in rows)])
    bottom = max((tick for tick in _LAG_TICKS if tick < lowest), default=_LAG_TICKS[0] / 2)
    top = 2.2 * max([target_s, *(row.p99 for row in rows)])

    def y(seconds: float) -> float:
        return round(100 * log(top / max(seconds, bottom)) / log(top / bottom), 2)

    def x(moment: datetime) -> float:
        return round(min(100 + 100 * ((moment - now) / period.span), 100), 2)

    runs: list[list[LagPoint]] = []
    for previous, row in zip([None, *rows], rows, strict=False):
        if previous is None or row.starts - previous.starts > 3 * period.slice:
            runs.append([])
        figures = f"p50 {span(row.p50)}, p99 {span(row.p99)}, {counted(row.ads, 'ad')}"
        label = f"{row.starts.astimezone(zone):%a %H:%M}: {figures}"
        runs[-1].append(LagPoint(x(row.starts + period.slice / 2), y(row.p50), y(row.p99), label))
    midnight = (now - period.span).astimezone(zone).replace(hour=0, minute=0, second=0, microsecond=0)
    ticks = (midnight + number * period.tick for number in range(ceil((period.span + timedelta(1)) / period.tick) + 1))
    times = [Mark(at, f"{tick:{period.tick_format}}") for tick in ticks if 3 < (at := x(tick.astimezone(UTC))) < 97]
    # The target's own label takes the room just above it.
    levels = [Mark(y(tick), span(tick)) for tick in _LAG_TICKS if bottom <= tick < top and not 1 <= tick / target_s < 3]
    return LagChart(y(target_s), levels, times, runs)


def time_scale(longest_s: float) -> tuple[float, list[Mark]]:
    """The top of a linear scale of seconds, and its levels."""
    tick = next((tick for tick in _TIME_TICKS if longest_s <= 4 * tick), 3600 * ceil(longest_s / 4 / 3600))
    count = max(ceil(longest_s / tick), 1)
    return count * tick, [Mark(100 - 100 * number / count, span(number * tick)) for number in range(count + 1)]
