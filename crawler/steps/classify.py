"""Step 1: turn raw fields into codes, numbers and dates."""

from crawler.backfill.records import finish_crawls
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.lifecycle import link_params
from crawler.lifecycle.on_classify import classify_pending
from crawler.storage import backfills


def classify(context: StepContext) -> Counts:
    """Classify what was extracted, then spend the background time on replays."""
    counts = Counts()
    classify_pending(context, counts)
    if ids := {key for site in counts.sites if site and (key := context.site_ids[site]) in context.sites}:
        link_params.learn(context, ids)
    finish_crawls(context)
    if replays := backfills.unfinished(context.db, context.code, "replay"):
        from crawler.backfill.replay import replay

        replay(context, replays, counts)
    return counts
