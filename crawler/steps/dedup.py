"""Step 8: make the copies of one job a single document."""

from functools import partial

from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.lifecycle.copies import regroup
from crawler.storage import batches
from crawler.storage.ads import CHUNK


def dedup(context: StepContext) -> Counts:
    """Regroup each batch's ads with their candidates, and add to the batch every ad whose document that changes."""
    counts = Counts()
    for batch_id in batches.at_stage(context.db, context.code, "built"):
        ids = sorted(batches.ad_ids(context.db, batch_id))
        for start in range(0, len(ids), CHUNK):
            with context.changes() as changes:
                touched = regroup(context, changes, ids[start : start + CHUNK], counts)
                changes.after_save(partial(batches.extend, changes.tx, batch_id, touched.difference(ids)))
        batches.finish(context.db, batch_id)
        counts.add("", "checked", len(ids))
    return counts
