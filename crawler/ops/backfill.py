"""Drives one backfill to its end, in rounds short enough for the live cycles to get their turn."""

import logging
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from crawler.backfill import records
from crawler.backfill.compare import ReplayComparer
from crawler.backfill.replay import ADS_AT_A_TIME, replay
from crawler.classifier import Classifier, load_classifier
from crawler.config import clock
from crawler.config.errors import FreshcrawlError, describe_faults
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.cycle.definitions import read_region
from crawler.lifecycle.on_classify import classify_pending
from crawler.lifecycle.on_site_change import apply_definitions
from crawler.steps.runner import run_cycle
from crawler.storage import backfills, locks
from crawler.storage.backfills import Backfill, BackfillProblem, BackfillScope, Downloads, ListProgress

log = logging.getLogger(__name__)

PUBLISH = ("write_urls", "inject", "linkdb", "index", "dedup", "merge_index")
CRAWL = ("frontpage", "linkpage", "classify", *PUBLISH)
REPLAY_ROUND = timedelta(seconds=5)
"""A live cycle that meets the backfill in a step waits for no more ads than this time yields."""
SHORTEST_CRAWL_ROUND = timedelta(seconds=10)
IDLE_ROUNDS = 3
LONGEST_PAUSE = timedelta(seconds=10)
PROBLEMS_SHOWN = 20

Progress = Callable[[int, int | None], None]
"""Takes the ads done, and their total once that is known."""


@dataclass
class Outcome:
    ads: int = 0
    changed: int = 0
    failed: int = 0
    problems: list[BackfillProblem] = field(default_factory=list)
    fields: Counter[str] = field(default_factory=Counter)
    """Of a dry run: how many ads would change in each field."""


def dry_run(context: StepContext, scope: BackfillScope, progress: Progress) -> Outcome:
    comparer, outcome, after = ReplayComparer(context, _classifier(context)), Outcome(), 0
    site_ids = records.replayed_sites(context, scope.site_id)
    problems: dict[tuple[str, str], BackfillProblem] = {}
    while ids := backfills.next_ads(context.db, site_ids, scope, after, None, ADS_AT_A_TIME):
        after = ids[-1]
        for diff in comparer.of(ids):
            outcome.ads += 1
            outcome.changed += bool(diff.differences)
            outcome.failed += bool(diff.problem)
            outcome.fields.update(diff.differences)
            if diff.problem:
                key = (context.site_names[diff.ad.site_id], diff.problem)
                if known := problems.get(key):
                    problems[key] = replace(known, ads=known.ads + 1)
                elif len(problems) < 50 * PROBLEMS_SHOWN:
                    problems[key] = BackfillProblem(*key, diff.ad.url, 1)
        progress(outcome.ads, None)
    outcome.problems = sorted(problems.values(), key=lambda problem: -problem.ads)[:PROBLEMS_SHOWN]
    return outcome


def run(context: StepContext, scope: BackfillScope, progress: Progress) -> Outcome:
    """Returns once the result is searchable. After an error the row stays, for another run or the live cycles."""
    apply_definitions(context)
    if scope.mode == "replay":
        _classifier(context)
        classify_pending(context, Counts())  # a replay passes over ads that are not classified yet
    backfill_id = records.begin(context, scope)
    with locks.holding(context.db, locks.backfill_lock(backfill_id)):
        problems = (_replay if scope.mode == "replay" else _crawl)(context, _current(context, backfill_id), progress)
    backfill = _current(context, backfill_id)
    return Outcome(backfill.done, backfill.changed, backfill.failed, problems)


def _classifier(context: StepContext) -> Classifier:
    classifier = load_classifier(context.region)
    if faults := describe_faults(classifier.problems):
        raise FreshcrawlError(f"{faults}\nMend this first: a replay would take the table's codes from every ad.")
    return classifier


def _current(context: StepContext, backfill_id: int) -> Backfill:
    if row := backfills.get(context.db, backfill_id):
        return row
    raise FreshcrawlError("The backfill is gone: its site or region was forgotten meanwhile.")


def _steps(context: StepContext, steps: Iterable[str], background: timedelta, site_id: int | None = None) -> None:
    # Read anew, as any cycle does: old definitions must not be written over those of the live cycles.
    region = replace(read_region(context.home, context.code), background=background)
    results = run_cycle(context.home, region, steps, name=f"backfill-{uuid.uuid4().hex}", only_site=site_id)
    if failed := next((result for result in results if result.error), None):
        raise FreshcrawlError(
            f"The step {failed.name} failed: {failed.error}\nRun the same command again to go on from here."
        )


def _replay(context: StepContext, backfill: Backfill, progress: Progress) -> list[BackfillProblem]:
    if backfill.done and not backfill.finished_at:
        if _edited_since(context, backfill.created_at):
            log.info("The region's files have changed since this backfill began, so it starts over.")
            records.start_over(context, backfill)
        else:
            log.info("Resuming after %s ads.", f"{backfill.done:,}")
    one_round = replace(context, region=replace(context.region, background=REPLAY_ROUND))
    while True:
        progress((backfill := _current(context, backfill.id)).done, backfill.total)
        _classifier(context)
        # Outside the step classify, so that a live cycle's own classify never waits for this.
        replay(one_round, [backfill], Counts())
        _steps(context, PUBLISH, REPLAY_ROUND)
        if (backfill := _current(context, backfill.id)).finished_at:
            break
    progress(backfill.done, backfill.total)
    if not backfill.failed:
        return []
    site_ids = records.replayed_sites(context, backfill.site_id)
    return backfills.replay_failures(context.db, backfill, site_ids, PROBLEMS_SHOWN)


def _edited_since(context: StepContext, moment: datetime) -> bool:
    then = time.time() - (clock.now() - moment).total_seconds()
    for file in context.region.folder.rglob("*"):
        with suppress(OSError):
            if file.stat().st_mtime > then:
                return True
    return False


def _crawl(context: StepContext, backfill: Backfill, progress: Progress) -> list[BackfillProblem]:
    site_ids = records.crawled_sites(context, backfill.site_id)
    read: dict[int, ListProgress] = {}
    """Each list as it was when its scan ended. A later scan clears the trouble that ended it."""
    before, idle = None, 0
    while True:
        hosts = backfills.host_waits(context.db, site_ids, clock.now())
        if idle:
            time.sleep(min(hosts.pause, LONGEST_PAUSE).total_seconds())
        delay = max([hosts.delay, *(context.sites[key].delay for key in site_ids)])
        _steps(context, CRAWL, max(context.region.background, SHORTEST_CRAWL_ROUND, 5 * delay), backfill.site_id)
        backfill = _current(context, backfill.id)
        lists, downloads = records.lists_of(context, backfill), records.downloads_of(context, backfill)
        read = {row.id: row for row in lists if row.done} | read
        progress(max(backfill.done - sum(row.ads for row in downloads), 0), backfill.total)
        if backfill.finished_at:
            _steps(context, ["classify", *PUBLISH], timedelta(0))  # a live cycle may have downloaded the last ads
            unfinished = []
            break
        state = ([(row.done, row.pages) for row in lists], backfill.done, downloads)
        before, idle = state, idle + 1 if state == before else 0
        if idle >= IDLE_ROUNDS:
            unfinished = _give_up(context, backfill, lists, downloads)
            break
    cut_short = [
        BackfillProblem(
            context.site_names[row.site_id], f"its list may not have been read to the end: {row.problem}", row.url
        )
        for row in read.values()
        if row.problem
    ]
    broken = [
        BackfillProblem(name, "its file is broken, so it was left out", str(problems[0]))
        for name, problems in context.region.broken_sites.items()
        if backfill.site_id is None
    ]
    return broken + unfinished + cut_short + backfills.crawl_failures(context.db, backfill, site_ids, PROBLEMS_SHOWN)


def _give_up(
    context: StepContext, backfill: Backfill, lists: list[ListProgress], downloads: list[Downloads]
) -> list[BackfillProblem]:
    """Closes the backfill without the sites that fail, unless that is all of them."""
    problems = [
        BackfillProblem(
            context.site_names[row.site_id], f"its list was not read: {row.problem or 'it got no turn'}", row.url
        )
        for row in lists
        if not row.done
    ]
    stuck = {row.site_id for row in lists if not row.done} | {row.site_id for row in downloads}
    if stuck >= {row.site_id for row in lists}:
        causes = [f"{problem.site}: {problem.message}" for problem in problems]
        causes += [f"{context.site_names[row.site_id]}: {row.ads:,} ads cannot be downloaded now" for row in downloads]
        raise FreshcrawlError(
            "\n".join(["The backfill gets no further.", *causes, "The live cycles keep trying, as would another run."])
        )
    records.finish_crawl(context, backfill)
    return problems
