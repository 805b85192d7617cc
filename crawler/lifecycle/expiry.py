"""What time alone does to an ad: it closes at its valid_through, and is purged after `retention`."""

from functools import partial

from crawler.config import clock
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.lifecycle import transitions
from crawler.lifecycle.transitions import Cause
from crawler.storage import ads, linkdb
from crawler.storage.db import Database

_CHUNKS_PER_CYCLE = 20


def close_expired(context: StepContext, counts: Counts) -> None:
    while ids := ads.expired(context.db, context.code, context.all_site_ids, clock.now()):
        with context.changes() as changes:
            for ad in changes.ads.load(ids):
                if ad.valid_through and ad.valid_through <= changes.now:
                    closed = transitions.withdraw(changes, ad, Cause.VALID_THROUGH)
                    counts.add(context.site_names[ad.site_id], "closed", closed)


def apply_retention(context: StepContext, counts: Counts) -> None:
    """An ad that its lists have dropped is deleted. The others keep their rows."""
    before = clock.now() - context.region.retention
    for _ in range(_CHUNKS_PER_CYCLE):
        with context.changes() as changes:
            unlisted = ads.closed_before(changes.tx, context.all_site_ids, before)
            if not unlisted:
                return
            for ad in changes.ads.load(key for key in unlisted if not unlisted[key]):
                transitions.purge(ad)
            drop_pages(changes.tx, context.code, list(unlisted))
            changes.after_save(partial(_delete, changes.tx, context.code, [key for key in unlisted if unlisted[key]]))
            counts.add("", "ads_past_retention", len(unlisted))


def drop_pages(tx: Database, region: str, ids: list[int]) -> None:
    """The ads' captures, text and links."""
    linkdb.drop_sources(tx, ids)
    ads.drop_pages(tx, region, ids)


def _delete(tx: Database, region: str, ids: list[int]) -> None:
    ads.delete_entries(tx, ids)
    ads.delete(tx, region, ids)
