"""Builds a region's collection anew beside the live one, and swaps it in."""

import time
from collections.abc import Callable
from contextlib import suppress

from crawler.config.errors import FreshcrawlError
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.publishing.drift import recount
from crawler.publishing.publisher import Publisher, publishing, reindex_lock
from crawler.steps.merge_index import merge_batches
from crawler.storage.solr.collections import Solr, SolrError

GRACE_S = 2.0
"""For searches that began on the old collection, and for every node to learn of the new alias."""
FEW_REJECTED = 10


def reindex(context: StepContext, counts: Counts, progress: Callable[[int], None] = lambda _: None) -> int:
    """Returns the number of documents. `progress` hears of each lot that was sent."""
    with context.db.lock(reindex_lock(context.code)), Solr(context.home.solr_url) as solr:
        _drop_old_collections(context, counts)
        builder = Publisher(context, solr, counts)
        try:
            name = builder.start_collection()
            builder.fill(name, progress)  # without the index lock, so new ads keep reaching the live collection
            replaced = _swap(context, name, counts)
        except (FreshcrawlError, KeyboardInterrupt):
            with suppress(FreshcrawlError):
                _drop_old_collections(context, counts)
            raise
        if replaced:
            time.sleep(GRACE_S)
        _drop_old_collections(context, counts)
        return solr.count(name)


def _swap(context: StepContext, name: str, counts: Counts) -> bool:
    """Returns whether another collection was there."""
    with publishing(context, counts) as publisher:
        solr = publisher.solr
        has_live = context.db.row("sites.region", region=context.code).collection in solr.collections()
        if has_live:
            # A batch may replace an ad by its copy, and catching up would see only the first half of that.
            with suppress(SolrError):  # a live collection that takes no writes is a reason to reindex
                merge_batches(context, publisher, counts)
        sent = publisher.catch_up(name)
        if has_live and len(sent.rejected) > max(FEW_REJECTED, solr.count(name) / 10):
            raise FreshcrawlError(
                f"The new collection rejected {len(sent.rejected):,} documents, so the old one stays. "
                f"The first reason: {next(iter(sent.rejected.values()))}"
            )
        publisher.swap_in(name, sent)
        merge_batches(context, publisher, counts)
        recount(context)
        return bool(publisher.old_collections())


def _drop_old_collections(context: StepContext, counts: Counts) -> None:
    with publishing(context, counts) as publisher:
        publisher.drop_old_collections()
