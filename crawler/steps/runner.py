"""Runs steps: one at a time per region, recorded, and with one's failure stopping no other."""

import importlib
import logging
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from time import monotonic

from crawler.config import clock
from crawler.config.crowds import FEW, MOST_SHOWN, and_more
from crawler.config.errors import FreshcrawlError
from crawler.config.home import Home
from crawler.config.phrases import printable
from crawler.config.region import Region
from crawler.config.regions import region_codes
from crawler.cycle.context import StepContext, open_context, reopened
from crawler.cycle.counts import Counts, describe
from crawler.cycle.definitions import read_region, register
from crawler.extraction.containment import containing
from crawler.lifecycle.on_site_change import apply_definitions
from crawler.steps.order import STEPS
from crawler.storage import locks, runs, sites
from crawler.storage.db import Database, DatabaseUnavailable
from crawler.storage.locks import Worker, step_lock

log = logging.getLogger(__name__)

ALL_STEPS = tuple(step.name for step in STEPS)
_NETWORK_STEPS = frozenset(step.name for step in STEPS if step.network)


@dataclass(frozen=True)
class StepResult:
    name: str
    seconds: float
    counts: Counts
    error: str | None = None


def run_cycle(
    home: Home,
    region: Region,
    steps: Iterable[str] = ALL_STEPS,
    *,
    name: str | None = None,
    worker: Worker | None = None,
    top_n: int | None = None,
    only_site: int | None = None,
) -> list[StepResult]:
    """`name` joins the steps that separate processes run into one cycle."""
    name = name or uuid.uuid4().hex
    results = []
    with open_context(home, region, f"cycle {name[:24]}") as context:
        _introduce_other_regions(home, context.db)
        apply_definitions(context)
        row = runs.join_cycle(context.db, region.code, name, clock.now())
        for step in steps:
            # Each step gets a context of its own, since what that caches may have changed in the step before.
            share = worker if worker and step in _NETWORK_STEPS else Worker()
            fresh = replace(context, started_at=row.started_at, worker=share, top_n=top_n, only_site=only_site)
            results.append(_run_step(fresh, row.id, step))
            if results[-1].counts.total.get("repaired"):
                apply_definitions(context := reopened(context))
    return results


def _introduce_other_regions(home: Home, db: Database) -> None:
    """A host's pace is the slowest that any site sets, also one of a region that has not run yet."""
    for code in set(region_codes(home)) - sites.defined_regions(db):
        with suppress(FreshcrawlError):
            register(db, read_region(home, code), clock.now())


@contextmanager
def _turn(context: StepContext, step: str) -> Iterator[None]:
    """The workers of a step run side by side, but not beside a run of the whole step."""
    db, whole = context.db, step_lock(context.code, step)
    with (
        locks.sharing(db, whole) if context.worker.count > 1 else nullcontext(),
        locks.holding(db, step_lock(context.code, step, context.worker)),
    ):
        yield


def _run_step(context: StepContext, cycle_id: int, name: str) -> StepResult:
    counts, error = Counts(), None
    with _turn(context, name), containing():
        run_id = runs.start_step(context.db, cycle_id, name, clock.now())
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
    runs.finish_step(context.db, run_id, result.seconds, result.counts.total, result.error)
    by_site = {context.site_ids[site]: counts for site, counts in result.counts.eventful().items() if site}
    runs.add_site_counts(context.db, result.name, by_site, clock.now())


def summarise(region: str, result: StepResult) -> None:
    """What a crowd leaves out is logged at the level DEBUG."""
    counts, everything = result.counts, log.isEnabledFor(logging.DEBUG)
    is_crowd = len(counts.sites) > FEW
    lines = list(counts.lines()) if everything or not is_crowd else []
    if is_crowd:
        lines.insert(0, f"{len(counts.sites.keys() - {''}):,} sites: {describe(counts.total)}")
    if result.error:
        log.error("%s %s failed after %.1f s: %s", region, result.name, result.seconds, result.error)
    else:
        log.info("%s %s: %s in %.1f s", region, result.name, "done" if lines else "nothing to do", result.seconds)
    for line in lines:
        log.info("  %s", line)
    shown = list(counts.problems.items())[: None if everything else MOST_SHOWN]
    for (site, _), message in shown:
        log.warning("  ! %s%s", f"{site}: " if site else "", printable(message))
    if hidden := len(counts.problems) - len(shown):
        log.warning("  %s", and_more(hidden, "problems"))
