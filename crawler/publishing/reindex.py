"""Builds a region's collection anew beside the live one, and swaps it in."""

import time
from collections.abc import Callable
from contextlib import suppress

from crawler.config.errors import FreshcrawlError
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.publishing.drift import recount
from crawler.publishing.publisher import Publisher, live_collection_name, publishing
from crawler.storage import documents, locks, sites
from crawler.storage.solr.collections import Solr, SolrError

GRACE_S = 2.0
"""For searches that began on the old collection, and for every node to learn of the new alias."""
FEW_REJECTED = 10


def reindex(context: StepContext, counts: Counts, progress: Callable[[int], None] = lambda _: None) -> int:
    """Returns the number of documents. `progress` hears of each lot that was sent."""
    with locks.holding(context.db, locks.reindex_lock(context.code)), Solr(context.home.solr_url) as solr:
        _drop_old_collections(context, counts)
        builder = Publisher(context, solr, counts)
        try:
            name = builder.start_collection()
            for ids in builder.fill(name):  # without the index lock, so new ads keep reaching the live collection
                progress(len(ids))
            solr.commit(name)
            _swap(context, name, counts)
        except (FreshcrawlError, KeyboardInterrupt):
            with suppress(FreshcrawlError):
                _drop_old_collections(context, counts)
            raise
        return solr.count(name)


def upgrade(context: StepContext, counts: Counts, deadline: float) -> None:
    """As `reindex`, but it stops at the deadline, and the next call goes on from there. Raises Busy if it must wait."""
    db, code = context.db, context.code
    with locks.holding(db, locks.reindex_lock(code), wait=False), Solr(context.home.solr_url) as solr:
        row, builder = sites.region(db, code), Publisher(context, solr, counts)
        if row is None or row.collection is None or not solr.is_outdated(row.collection):
            return
        name, after = row.next_collection, row.filled_to
        if name is None or name not in solr.collections() or solr.is_outdated(name):
            name, after = builder.start_collection(), 0
            documents.set_next_collection(db, code, name)
        is_full = True
        for ids in builder.fill(name, after):
            after = ids[-1]
            counts.add("", "rebuilt", len(ids))
            if time.monotonic() >= deadline:
                is_full = False
                break
        solr.commit(name)
        documents.set_next_collection(db, code, name, after)
        if is_full:
            _swap(context, name, counts)
            counts.add("", "collections_upgraded")


def _swap(context: StepContext, name: str, counts: Counts) -> None:
    with publishing(context, counts) as publisher:
        solr = publisher.solr
        has_live = live_collection_name(context) in solr.collections()
        if has_live:
            # A batch may replace an ad by its copy, and catching up would see only the first half of that.
            with suppress(SolrError):  # a live collection that takes no writes is a reason to reindex
                publisher.merge_batches()
        sent = publisher.catch_up(name)
        if has_live and len(sent.rejected) > max(FEW_REJECTED, solr.count(name) / 10):
            raise FreshcrawlError(
                f"The new collection rejected {len(sent.rejected):,} documents, so the old one stays. "
                f"The first reason: {next(iter(sent.rejected.values()))}"
            )
        publisher.swap_in(name, sent)
        publisher.merge_batches()
        recount(context)
        replaced = publisher.old_collections()
    if replaced:
        time.sleep(GRACE_S)
        _drop_old_collections(context, counts)


def _drop_old_collections(context: StepContext, counts: Counts) -> None:
    with publishing(context, counts) as publisher:
        publisher.drop_old_collections()
