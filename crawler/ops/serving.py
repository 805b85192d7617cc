"""The work of the DAG serving_index: whatever keeps Solr equal to Postgres between the regions' cycles."""

from collections.abc import Iterator
from contextlib import suppress
from time import monotonic

from crawler.config.home import Home
from crawler.config.region import Region
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.publishing.drift import has_drifted, repair
from crawler.publishing.publisher import finished_batches, live_collection_name, publishing
from crawler.publishing.reindex import upgrade
from crawler.storage import sites
from crawler.storage.db import Busy, Database

UPGRADE_S = 120.0
"""For all regions in one run. The alerts wait meanwhile, so a large collection is rebuilt over many runs."""


def stored_contexts(home: Home, db: Database) -> Iterator[StepContext]:
    """Every region that Postgres knows. Its ads are served even if its files are gone."""
    for row in sites.regions(db):
        bare = Region(row.code, home.regions / row.code, freshness=row.freshness, every=row.every)
        yield StepContext(home, bare, db, sites.ids(db, row.code))


def serve(context: StepContext, deadline: float | None = None) -> Counts:
    """Merges batches that were left behind, mends aliases and drift, and replaces an outdated collection.

    A busy region is passed over.
    """
    counts = Counts()
    if live_collection_name(context) is None and not finished_batches(context):
        return counts
    with suppress(Busy):
        with publishing(context, counts, wait=False) as publisher:
            collection = publisher.merge_batches()
            if has_drifted(context, publisher, collection):
                repair(context, publisher, collection, counts)
            publisher.drop_old_collections()
            outdated = publisher.solr.is_outdated(collection)
        if outdated:
            upgrade(context, counts, monotonic() + UPGRADE_S if deadline is None else deadline)
    return counts
