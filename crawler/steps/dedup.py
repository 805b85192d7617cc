"""Step 8: make the copies of one job a single document."""

from functools import partial
from time import monotonic

from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.lifecycle.copies import regroup
from crawler.storage import batches
from crawler.storage.ads import CHUNK, chunks
from crawler.storage.dedup import regroup_after, set_regroup_after, sketched


def dedup(context: StepContext) -> Counts:
    """Regroup each batch's ads with their candidates, and add to the batch every ad whose document that changes."""
    counts = Counts()
    for batch_id in batches.at_stage(context.db, context.code, "built"):
        ids = sorted(batches.ad_ids(context.db, batch_id))
        for chunk in chunks(ids):
            with context.changes() as changes:
                done = regroup(context, changes, chunk, counts)
                touched = (done.moved | done.winners).difference(ids)
                changes.after_save(partial(batches.extend, changes.tx, batch_id, touched))
        batches.finish(context.db, batch_id)
        counts.add("", "checked", len(ids))
    _judge_again(context, counts)
    return counts


def _judge_again(context: StepContext, counts: Counts) -> None:
    """Goes over the ads that older rules grouped, for `background` and at least one chunk."""
    deadline = monotonic() + context.region.background.total_seconds()
    after = regroup_after(context.db, context.code)
    while after is not None:
        with context.changes() as changes:
            ids = sketched(changes.tx, context.all_site_ids, after, CHUNK)
            if moved := regroup(context, changes, ids, counts).moved:
                batch_id = batches.add(changes.tx, context.code, "finished", (), changes.now)
                changes.after_save(partial(batches.extend, changes.tx, batch_id, moved))
            after = ids[-1] if len(ids) == CHUNK else None
            set_regroup_after(changes.tx, context.code, after)
        counts.add("", "judged_again", len(ids))
        if monotonic() >= deadline:
            return
