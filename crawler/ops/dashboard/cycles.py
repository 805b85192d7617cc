"""Where a cycle's time went: into its steps, and into Airflow's start-up and waiting between them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby
from statistics import mean

from crawler.steps.order import STEPS
from crawler.storage.dashboard import StepTry

WAITING = "waiting"
_ORDER = {step.name: place for place, step in enumerate(STEPS)}
_SHARED = {step.name for step in STEPS if step.network}
_LONGEST_GAP = timedelta(minutes=10)
"""Between the steps of a cycle whose end is not on record."""


@dataclass(frozen=True)
class Slice:
    step: str
    seconds: float
    error: str | None = None


@dataclass(frozen=True)
class Bar:
    started_at: datetime
    slices: list[Slice]
    """One for each try, and the waiting last."""
    is_rerun: bool
    """Its tasks were cleared after their cycle had ended."""

    @property
    def seconds(self) -> float:
        return sum(one.seconds for one in self.slices)


def bars(tries: Sequence[StepTry]) -> list[Bar]:
    """`tries` are in the order of their cycles, and then of their starts."""
    found = [
        _bar(go, is_rerun=number > 0)
        for _, of_cycle in groupby(tries, key=lambda one: one.cycle_id)
        for number, go in enumerate(_goes(list(of_cycle)))
    ]
    return sorted(found, key=lambda bar: bar.started_at)


def means(shown: Sequence[Bar]) -> dict[str, float]:
    times = defaultdict(list)
    for bar in shown:
        for one in bar.slices:
            if not (bar.is_rerun and one.step == WAITING):
                times[one.step].append(one.seconds)
    return {name: mean(times[name]) for name in (*_ORDER, WAITING) if name in times}


def _end(one: StepTry) -> datetime:
    return one.started_at + timedelta(seconds=one.seconds or 0)


def _goes(tries: list[StepTry]) -> Iterator[list[StepTry]]:
    go = tries[:1]
    for one in tries[1:]:
        if _follows(go[-1], one):
            go.append(one)
        else:
            yield go
            go = [one]
    yield go


def _follows(last: StepTry, one: StepTry) -> bool:
    if one.run_ended and last.started_at <= one.run_ended:
        return one.started_at <= one.run_ended
    is_retry = last.error or last.seconds is None or one.step in _SHARED
    goes_on = _ORDER.get(one.step, 0) > _ORDER.get(last.step, 0) or (one.step == last.step and bool(is_retry))
    return goes_on and one.started_at - _end(last) < _LONGEST_GAP


def _bar(go: list[StepTry], *, is_rerun: bool) -> Bar:
    slices: list[Slice] = []
    began = busy_until = go[0].started_at
    for one in go:
        if slices and one.started_at < busy_until and slices[-1].step == one.step:  # shares run side by side
            more = max((_end(one) - busy_until).total_seconds(), 0)
            slices[-1] = Slice(one.step, slices[-1].seconds + more, slices[-1].error or one.error)
        elif one.seconds is not None:
            slices.append(Slice(one.step, one.seconds, one.error))
        busy_until = max(busy_until, _end(one))
    if not is_rerun:
        began, busy_until = min(began, go[0].run_began or began), max(busy_until, go[0].run_ended or began)
    waiting = (busy_until - began).total_seconds() - sum(one.seconds for one in slices)
    return Bar(began, [*slices, Slice(WAITING, max(waiting, 0))], is_rerun)
