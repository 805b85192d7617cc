"""Where the marks of the charts go. The templates draw them as SVG."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from math import ceil, log
from typing import Literal

from crawler.config import clock
from crawler.config.phrases import counted, span
from crawler.storage.dashboard import LagSlice, first_arrival
from crawler.storage.db import Database

_LAG_TICKS = (0.1, 1, 10, 60, 600, 3600, 6 * 3600, 86400, 7 * 86400, 60 * 86400)
_TIME_TICKS = (0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)


@dataclass(frozen=True)
class Period:
    label: str
    span: timedelta
    slice: timedelta
    tick: timedelta
    tick_format: str


PeriodKey = Literal["1h", "24h", "7d"]
PERIODS = {
    "1h": Period("1 hour", timedelta(hours=1), timedelta(minutes=2), timedelta(minutes=15), "%H:%M"),
    "24h": Period("24 hours", timedelta(hours=24), timedelta(minutes=30), timedelta(hours=6), "%H:%M"),
    "7d": Period("7 days", timedelta(days=7), timedelta(hours=3), timedelta(days=1), "%a"),
}


def chosen_period(db: Database, asked: PeriodKey | None) -> PeriodKey:
    if asked:
        return asked
    first = first_arrival(db)
    return "1h" if first and clock.now() - first < timedelta(hours=2) else "24h"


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


@dataclass(frozen=True)
class Column:
    series: str
    x: float
    width: float
    height: float
    label: str


@dataclass(frozen=True)
class BarChart:
    levels: list[Mark]
    times: list[Mark]
    columns: list[Column]
    totals: dict[str, int]


def _x(moment: datetime, period: Period, now: datetime) -> float:
    return round(min(100 + 100 * ((moment - now) / period.span), 100), 2)


def _times(period: Period, now: datetime, zone: tzinfo) -> list[Mark]:
    midnight = (now - period.span).astimezone(zone).replace(hour=0, minute=0, second=0, microsecond=0)
    ticks = (midnight + number * period.tick for number in range(ceil((period.span + timedelta(1)) / period.tick) + 1))
    placed = ((_x(tick.astimezone(UTC), period, now), tick) for tick in ticks)
    return [Mark(at, f"{tick:{period.tick_format}}") for at, tick in placed if 3 < at < 97]


def bar_chart(
    slices: Mapping[datetime, Mapping[str, int]], series: Sequence[str], period: Period, now: datetime, zone: tzinfo
) -> BarChart:
    """The series stand side by side in each slice of time."""
    highest = max((counts.get(name, 0) for counts in slices.values() for name in series), default=0)
    tick = next(tick for power in range(12) for first in (1, 2, 5) if highest <= 4 * (tick := first * 10**power))
    count = max(ceil(highest / tick), 1)
    width = 100 * (period.slice / period.span) / (len(series) + 0.5)
    columns = [
        Column(
            name,
            round(min(_x(starts, period, now), 100 - len(series) * width) + place * width, 2),
            round(width, 2),
            round(100 * counts[name] / (count * tick), 2),
            f"{starts.astimezone(zone):%a %H:%M}: {counts[name]:,} {name}",
        )
        for starts, counts in slices.items()
        for place, name in enumerate(series)
        if counts.get(name)
    ]
    levels = [Mark(100 - 100 * number / count, f"{number * tick:,}") for number in range(count + 1)]
    totals = {name: sum(counts.get(name, 0) for counts in slices.values()) for name in series}
    return BarChart(levels, _times(period, now, zone), columns, totals)


def lag_chart(rows: Sequence[LagSlice], target_s: float, period: Period, now: datetime, zone: tzinfo) -> LagChart:
    """The scale is logarithmic, since a healthy lag is a hundredth of its target."""
    target_s = max(target_s, 0.1)
    lowest = min([target_s / 10, 30, *(row.p50 for row in rows)])
    bottom = max((tick for tick in _LAG_TICKS if tick < lowest), default=_LAG_TICKS[0] / 2)
    top = 2.2 * max([target_s, *(row.p99 for row in rows)])

    def y(seconds: float) -> float:
        return round(100 * log(top / max(seconds, bottom)) / log(top / bottom), 2)

    runs: list[list[LagPoint]] = []
    for previous, row in zip([None, *rows], rows, strict=False):
        if previous is None or row.starts - previous.starts > 3 * period.slice:
            runs.append([])
        figures = f"p50 {span(row.p50)}, p99 {span(row.p99)}, {counted(row.ads, 'ad')}"
        label = f"{row.starts.astimezone(zone):%a %H:%M}: {figures}"
        runs[-1].append(LagPoint(_x(row.starts + period.slice / 2, period, now), y(row.p50), y(row.p99), label))
    # The target's own label takes the room just above it.
    levels = [Mark(y(tick), span(tick)) for tick in _LAG_TICKS if bottom <= tick < top and not 1 <= tick / target_s < 3]
    return LagChart(y(target_s), levels, _times(period, now, zone), runs)


def time_scale(longest_s: float) -> tuple[float, list[Mark]]:
    """The top of a linear scale of seconds, and its levels."""
    tick = next((tick for tick in _TIME_TICKS if longest_s <= 4 * tick), 3600 * ceil(longest_s / 4 / 3600))
    count = max(ceil(longest_s / tick), 1)
    return count * tick, [Mark(100 - 100 * number / count, span(number * tick)) for number in range(count + 1)]
