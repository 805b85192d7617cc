"""freshcrawl serving-index"""

import logging
from time import monotonic
from typing import TYPE_CHECKING, Annotated

import typer

from crawler.config.errors import FreshcrawlError
from crawler.config.home import Home

if TYPE_CHECKING:
    from crawler.cycle.context import StepContext
    from crawler.steps.runner import StepResult

log = logging.getLogger(__name__)


def command(
    leave_notifier: Annotated[bool, typer.Option("--leave-notifier", hidden=True)] = False,
) -> None:
    """Send the alerts, merge batches left behind, and keep the collections sound and current.

    The DAG serving_index runs this.
    """
    from crawler.ops import alerts
    from crawler.ops.serving import UPGRADE_S, stored_contexts
    from crawler.storage.migrations import open_database

    home, leave = Home.from_environment(), ["notifier"] if leave_notifier else []
    with open_database(home.db_url, "freshcrawl serving-index") as db:
        # First, because a Solr that hangs or a long repair must not hold them up.
        failures = alerts.check(home, db, leave=leave)
        deadline = monotonic() + UPGRADE_S
        results = [_serve(context, deadline) for context in stored_contexts(home, db)]
        if not failures and any(result.counts.total for result in results):
            failures = alerts.check(home, db, leave=leave)
    for failure in failures:
        log.error("%s", failure)
    if failures or any(result.error for result in results):
        raise typer.Exit(1)


def _serve(context: "StepContext", deadline: float) -> "StepResult":
    from crawler.cycle.counts import Counts
    from crawler.ops.serving import serve
    from crawler.steps.runner import StepResult, summarise

    started, counts, error = monotonic(), Counts(), None
    try:
        counts = serve(context, deadline)
    except FreshcrawlError as failure:
        error = str(failure)
    summarise(context.code, result := StepResult("serving_index", monotonic() - started, counts, error))
    return result
