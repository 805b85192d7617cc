"""Notices and repairs a collection that differs from Postgres's record of it."""

from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.publishing.publisher import Publisher
from crawler.storage import documents
from crawler.storage.documents import Tally


def has_drifted(context: StepContext, publisher: Publisher, collection: str) -> bool:
    """Compares the number of documents and the sum of their revisions, which Postgres keeps as counters."""
    stats = publisher.solr.select(collection, {"rows": 0, "json.facet": '{"revisions": "sum(_revision_)"}'})
    found = Tally(stats["response"]["numFound"], int(stats.get("facets", {}).get("revisions", 0)))
    return found != documents.tally(context.db, context.code)


def repair(context: StepContext, publisher: Publisher, collection: str, counts: Counts) -> None:
    publisher.solr.commit(collection)
    sent = publisher.catch_up(collection)
    publisher.record(sent)
    recount(context)
    counts.add("", "repaired", len(sent.revisions))


def recount(context: StepContext) -> None:
    with context.db.writing(context.code) as tx:
        documents.recount(tx, context.code)
