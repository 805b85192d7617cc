"""`run --until-idle`: cycles until no backlog is left, or what is left cannot be done now."""

import logging
from dataclasses import astuple, replace
from datetime import timedelta
from time import sleep

from crawler.config import clock
from crawler.config.home import Home
from crawler.config.region import Region
from crawler.cycle.context import StepContext, open_context
from crawler.steps.runner import StepResult, run_cycle
from crawler.storage import runs
from crawler.storage.runs import Horizon

log = logging.getLogger(__name__)

_HOST_IS_DOWN = 8
_LONGEST_WAIT = timedelta(seconds=30)
_STALLED_CYCLES = 3


def run_until_idle(home: Home, region: Region) -> list[StepResult]:
    """Ads that arrive meanwhile get one more round. Without that limit, a busy board would keep this going for ever."""
    since = clock.now()
    results = latest = run_cycle(home, region)
    horizon = Horizon(since, first_cycle_end=clock.now(), arrived_by=clock.now())
    earlier: set[object] = set()
    last_round, stalled = False, 0
    while True:
        with open_context(home, region, "run") as context:
            backlog, wait = _backlog(context, horizon)
            if backlog is None and not last_round:
                last_round, horizon = True, replace(horizon, arrived_by=clock.now())
                backlog, wait = _backlog(context, horizon)
        if backlog is None:
            return results
        stalled = stalled + 1 if backlog in earlier else 0
        earlier.add(backlog)
        if stalled and any(result.error for result in latest):
            return results
        if stalled >= _STALLED_CYCLES:
            log.warning("Work is left, but three cycles got no further. Are `budget` and `background` too short?")
            return results
        if stalled:
            sleep(wait.total_seconds())
        latest = run_cycle(home, region)
        results = results + latest


def _backlog(context: StepContext, horizon: Horizon) -> tuple[object, timedelta]:
    """A value that changes as the backlog gets done, or None; and how long the hosts want to be left alone."""
    db, site_ids, now = context.db, context.fetchable, clock.now()
    parts = astuple(runs.backlog(db, context.code, site_ids, horizon, now, _LONGEST_WAIT, _HOST_IS_DOWN))
    if all(part is None for part in parts):
        return None, timedelta()
    return (*parts, runs.count_checkpoints(db, site_ids)), runs.longest_wait(db, site_ids, now, _LONGEST_WAIT)
