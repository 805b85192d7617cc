"""Runs steps: one at a time per region, recorded, and with one's failure stopping no other."""

import importlib
import logging
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from time import monotonic, sleep

from crawler.config import clock
from crawler.config.errors import BrokenFile, FreshcrawlError
from crawler.config.home import Home
from crawler.config.region import Region
from crawler.config.regions import load_region, region_codes
from crawler.cycle.context import StepContext, Worker
from crawler.cycle.counts import Counts
from crawler.lifecycle import on_site_change as sites
from crawler.steps.order import STEPS
from crawler.storage.db import Database, DatabaseUnavailable, as_ids, as_json
from crawler.storage.migrations import open_database

log = logging.getLogger(__name__)

ALL_STEPS = tuple(step.name for step in STEPS)
_NETWORK_STEPS = frozenset(step.name for step in STEPS if step.network)
_HOST_IS_DOWN = 8
_LONGEST_WAIT = timedelta(seconds=30)
_STALLED_CYCLES = 3


@dataclass(frozen=True)
class StepResult:
    name: str
    seconds: float
    counts: Counts
    error: str | None = None


def read_region(home: Home, code: str) -> Region:
    """A broken region.yaml is recorded for the dashboard before it is raised."""
    try:
        return load_region(home, code)
    except BrokenFile as broken:
        with suppress(FreshcrawlError), open_database(home.db_url) as db:
            sites.mark_broken(db, Region(code, home.regions / code), str(broken), clock.now())
        raise


@contextmanager
def open_context(home: Home, region: Region, purpose: str) -> Iterator[StepContext]:
    with open_database(home.db_url, f"freshcrawl {purpose}") as db:
        yield StepContext(home, region, db, sites.sync(db, region, clock.now()))


def step_lock(region: str, step: str, worker: Worker | None = None) -> str:
    share = f" {worker.index + 1}/{worker.count}" if worker and worker.count > 1 else ""
    return f"step {step}{share} of region {region}"


def run_cycle(
    home: Home,
    region: Region,
    steps: Iterable[str] = ALL_STEPS,
    *,
    name: str | None = None,
    worker: Worker | None = None,
    top_n: int | None = None,
) -> list[StepResult]:
    """`name` joins the steps that separate processes run into one cycle."""
    name = name or uuid.uuid4().hex
    results = []
    with open_context(home, region, f"cycle {name[:24]}") as context:
        _introduce_other_regions(home, context.db)
        row = context.db.row("runs.join_cycle", region=region.code, name=name, now=clock.now())
        for step in steps:
            # Each step gets a cycle of its own, since what that caches may have changed in the step before.
            share = worker if worker and step in _NETWORK_STEPS else Worker()
            fresh = replace(context, started_at=row.started_at, worker=share, top_n=top_n)
            results.append(_run_step(fresh, row.id, step))
    return results


def _introduce_other_regions(home: Home, db: Database) -> None:
    """A host's pace is the slowest that any site sets, also one of a region that has not run yet."""
    for code in set(region_codes(home)) - {row.code for row in db.rows("sites.regions")}:
        with suppress(FreshcrawlError):
            sites.sync(db, read_region(home, code), clock.now())


@contextmanager
def _turn(context: StepContext, step: str) -> Iterator[None]:
    """The workers of a step run side by side, but not beside a run of the whole step."""
    db, whole = context.db, step_lock(context.code, step)
    if context.worker.count == 1:
        with db.lock(whole):
            yield
        return
    if not db.value("runs.try_share_lock", name=whole):
        log.info("Waiting for %s, held by %s.", whole, db.value("session.lock_holder", name=whole) or "another process")
        db.run("runs.share_lock", name=whole)
    try:
        with db.lock(step_lock(context.code, step, context.worker)):
            yield
    finally:
        with suppress(DatabaseUnavailable):
            db.run("runs.unshare_lock", name=whole)


def _run_step(context: StepContext, cycle_id: int, name: str) -> StepResult:
    counts, error = Counts(), None
    with _turn(context, name):
        run_id = context.db.value("runs.start_step", cycle_id=cycle_id, step=name, now=clock.now())
        started = monotonic()
        try:
            counts = getattr(importlib.import_module(f"crawler.steps.{name}"), name)(context)
        except DatabaseUnavailable:
            raise
        except FreshcrawlError as failure:
            error = str(failure)
        except Exception as failure:
            log.exception("%s %s crashed", context.code, name)
            error = f"{type(failure).__name__}: {failure}"
        result = StepResult(name, round(monotonic() - started, 3), counts, error and error.replace("\0", ""))
        _record(context, run_id, result)
    summarise(context.code, result)
    return result


def _record(context: StepContext, run_id: int, result: StepResult) -> None:
    counts = result.counts
    context.db.run(
        "runs.finish_step", id=run_id, seconds=result.seconds, counts=as_json(counts.total), error=result.error
    )
    per_site = ({"site_id": context.site_ids[site], "counts": found} for site, found in counts.sites.items() if site)
    context.db.write("runs.add_site_counts", per_site, step=result.name, now=clock.now())


def summarise(region: str, result: StepResult) -> None:
    lines = list(result.counts.lines())
    if result.error:
        log.error("%s %s failed after %.1f s: %s", region, result.name, result.seconds, result.error)
    else:
        log.info("%s %s: %s in %.1f s", region, result.name, "done" if lines else "nothing to do", result.seconds)
    for line in lines:
        log.info("  %s", line)
    for (site, _), message in result.counts.problems.items():
        log.warning("  ! %s%s", f"{site}: " if site else "", "".join(c if c.isprintable() else " " for c in message))


def run_until_idle(home: Home, region: Region) -> list[StepResult]:
    """Cycles until no backlog is left, or what is left cannot be done now.

    Ads that arrive meanwhile get one more round. Without that limit, a busy board would keep this going for ever.
    """
    since = clock.now()
    results = latest = run_cycle(home, region)
    times = dict.fromkeys(("first_cycle_end", "arrived_by"), clock.now()) | {"since": since}
    earlier: set[object] = set()
    last_round, stalled = False, 0
    while True:
        with open_context(home, region, "run") as context:
            backlog, wait = _backlog(context, times)
            if backlog is None and not last_round:
                last_round, times["arrived_by"] = True, clock.now()
                backlog, wait = _backlog(context, times)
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


def _backlog(context: StepContext, times: dict[str, datetime]) -> tuple[object, timedelta]:
    """A value that changes as the backlog gets done, or None; and how long the hosts want to be left alone."""
    asked = {"site_ids": as_ids(context.fetchable), "longest_wait": _LONGEST_WAIT, "now": clock.now()}
    parts = context.db.row("runs.backlog", region=context.code, failures=_HOST_IS_DOWN, **asked, **times)
    if all(part is None for part in parts):
        return None, timedelta()
    wait = min(context.db.value("runs.longest_wait", **asked), _LONGEST_WAIT)
    return (*parts, context.db.value("runs.run_pages", **asked)), wait
