"""Brings in what broken selectors missed."""

from datetime import timedelta

from crawler.backfill import records
from crawler.config import clock
from crawler.config.patches import Patch
from crawler.cycle.context import StepContext
from crawler.lifecycle import schedule
from crawler.storage import repairs
from crawler.storage.ads import chunks
from crawler.storage.backfills import BackfillScope


def bring_in_missed(context: StepContext, site_id: int, patch: Patch) -> BackfillScope | None:
    """Records a replay of the ads that came since the redesign. Older pages are left out: the new selectors are not
    for them. A list needs none, since its next scan reads it anew."""
    fields = [path.removeprefix("linkpage.fields.") for path in patch if path.startswith("linkpage.fields.")]
    if not any(path.startswith("linkpage.") for path in patch):
        return None
    missed = repairs.missed(context.db, site_id, fields)
    for ids in chunks(missed.rechecked):
        with context.changes() as changes:
            for ad in changes.ads.load(ids):
                schedule.make_due(changes, ad)
    if missed.since is None:
        return None
    row = records.record(context, BackfillScope("replay", missed.since, clock.now() + timedelta(seconds=1), site_id))
    return BackfillScope("replay", row.starts, row.ends, site_id)
