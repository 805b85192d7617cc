"""The work of the DAG serving_index: whatever keeps Solr equal to Postgres between the regions' cycles."""

from collections.abc import Iterator
from contextlib import suppress

from crawler.config import clock
from crawler.config.errors import FreshcrawlError
from crawler.config.home import Home
from crawler.config.region import Region
from crawler.config.regions import region_codes
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.lifecycle import on_site_change as sites
from crawler.publishing.publisher import Publisher, publishing
from crawler.steps.merge_index import merge_batches
from crawler.steps.runner import read_region
from crawler.storage.db import Busy, Database


def stored_cycles(home: Home, db: Database) -> Iterator[StepContext]:
    """Every region that Postgres knows, after a look at the files. Its ads are served even if its files are gone."""
    codes = region_codes(home)
    for code in codes:
        with suppress(FreshcrawlError):
            sites.sync(db, read_region(home, code), clock.now())
    for row in db.rows("sites.regions"):
        bare = Region(row.code, home.regions / row.code, freshness=row.freshness, every=row.every)
        if row.code not in codes:
            sites.mark_broken(db, bare, f"the folder {bare.folder} is missing", clock.now())
        yield StepContext(home, bare, db, {site.name: site.id for site in db.rows("sites.of_region", region=row.code)})


def serve(context: StepContext) -> Counts:
    """Merges batches that were left behind, mends the aliases, and repairs drift. A busy region is passed over."""
    counts = Counts()
    if context.db.row("sites.region", region=context.code).collection is None and not context.db.value(
        "batches.in_state", region=context.code, state="finished", limit=1
    ):
        return counts
    with suppress(Busy), publishing(context, counts, wait=False) as publisher:
        collection = merge_batches(context, publisher, counts)
        if has_drifted(context, publisher, collection):
            _repair(context, publisher, collection, counts)
        publisher.drop_old_collections()
    return counts


def has_drifted(context: StepContext, publisher: Publisher, collection: str) -> bool:
    """Compares the number of documents and the sum of their revisions, which Postgres keeps as counters."""
    stats = publisher.solr.select(collection, {"rows": 0, "json.facet": '{"revisions": "sum(_revision_)"}'})
    found = (stats["response"]["numFound"], int(stats.get("facets", {}).get("revisions", 0)))
    return found != tuple(context.db.row("documents.searchable", region=context.code))


def _repair(context: StepContext, publisher: Publisher, collection: str, counts: Counts) -> None:
    publisher.solr.commit(collection)
    sent = publisher.catch_up(collection)
    publisher.record(sent)
    recount(context)
    counts.add("", "repaired", len(sent.revisions))


def recount(context: StepContext) -> None:
    """Sets the counters that `has_drifted` reads from the ads themselves."""
    with context.db.writing(context.code) as tx:
        tx.run("documents.recount", region=context.code)
