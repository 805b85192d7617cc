"""Writes a region's documents to Solr, and records what Solr holds. The caller holds the region's index lock."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import islice
from typing import Any

from crawler.config.fields import FIELDS
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.lifecycle import transitions
from crawler.lifecycle.results import note
from crawler.lifecycle.transitions import MAX_FAILURES, Cause
from crawler.publishing.aliases import new_collection_name, own_collections, refuse_if_taken, sync_aliases
from crawler.storage import ads, batches, documents, feed, locks, sites
from crawler.storage.ads import Ad, Event
from crawler.storage.changes import Changes
from crawler.storage.db import Busy
from crawler.storage.documents import Settings, document, public
from crawler.storage.feed import Version
from crawler.storage.solr.collections import Solr, SolrError
from crawler.storage.solr.findable import findable

DOCUMENTS_AT_A_TIME = 500
IDS_AT_A_TIME = 5000
EXPIRIES_PER_CYCLE = 10
BATCHES_PER_COMMIT = 10
"""After a long outage, a merge that is killed keeps what it has done."""


def live_collection_name(context: StepContext) -> str | None:
    row = sites.region(context.db, context.code)
    return row.collection if row else None


def finished_batches(context: StepContext) -> list[int]:
    return batches.at_stage(context.db, context.code, "finished", BATCHES_PER_COMMIT)


@contextmanager
def publishing(context: StepContext, counts: Counts, *, wait: bool = True) -> Iterator["Publisher"]:
    with locks.holding(context.db, locks.index_lock(context.code), wait=wait), Solr(context.home.solr_url) as solr:
        # A site that was added during the wait has documents too, and they are no strays.
        yield Publisher(replace(context, site_ids=sites.ids(context.db, context.code)), solr, counts)


@dataclass
class Sent:
    """What has gone to Solr since the last commit."""

    revisions: dict[int, int | None] = field(default_factory=dict)
    """None is a delete."""
    digests: dict[int, int] = field(default_factory=dict)
    """Of the documents that were added."""
    rejected: dict[int, str] = field(default_factory=dict)
    ids: list[int] = field(default_factory=list)


class Publisher:
    def __init__(self, context: StepContext, solr: Solr, counts: Counts) -> None:
        self.solr = solr
        self._context = context
        self._counts = counts
        self._undeclared: dict[str, set[str]] = {}

    def live_collection(self) -> str:
        """The collection that searchers see. If there is none yet, or it vanished, it is built from Postgres."""
        refuse_if_taken(self._context.db, self.solr, self._context.code)
        name = live_collection_name(self._context)
        if name is None or name not in self.solr.collections():
            return self._rebuild()
        sync_aliases(self._context.db, self.solr)
        return name

    def merge_batches(self) -> str:
        """Returns the live collection."""
        collection = self.live_collection()
        while batch_ids := finished_batches(self._context):
            sent, done = Sent(), set[int]()
            for batch_id in batch_ids:
                ids = batches.ad_ids(self._context.db, batch_id) - done
                self.send(collection, ids, sent)
                done |= ids
            self.commit(collection, sent)
            self.record(sent, batch_ids)
            self._counts.add("", "batches_merged", len(batch_ids))
        return collection

    def send(self, collection: str, ids: Iterable[int], sent: Sent, *, ready_only: bool = True) -> None:
        """Sends the ads' documents as they are now. Deletes wait in `sent`, so that they follow all adds."""
        context, wanted = self._context, sorted(ids)
        for start in range(0, len(wanted), DOCUMENTS_AT_A_TIME):
            chunk = wanted[start : start + DOCUMENTS_AT_A_TIME]
            rows = documents.load(context.db, chunk)
            # Asked after the rows were read, so that no change in between can slip through.
            unready = batches.unready(context.db, context.code, chunk) if ready_only else set()
            rows = [row for row in rows if row.id not in unready]
            settings = documents.settings(context.db, context.code)
            docs = [document(context.code, row, settings) for row in rows if row.wanted]
            versions = [Version.of(public(doc)) for doc in docs]
            rejected = self._add(collection, docs, settings)
            taken = [version for version in versions if str(version.ad_id) not in rejected]
            feed.stage(context.db, context.code, taken)
            sent.digests |= {version.ad_id: version.digest for version in taken}
            for row in rows:
                sent.ids.append(row.id)
                if str(row.id) in rejected:
                    sent.rejected[row.id] = rejected[str(row.id)]
                elif row.wanted or row.sent_revision is not None or row.revision > 1:
                    # An add whose record a crash lost must be deleted too, so any ad that was batched before is.
                    sent.revisions[row.id] = row.revision if row.wanted else None
                    if row.wanted or row.sent_revision is not None:
                        self._counts.add(row.site, "added" if row.wanted else "deleted")

    def _add(self, collection: str, docs: Sequence[dict[str, Any]], settings: Settings) -> dict[str, str]:
        """An outdated collection can take a field that it does not know only as one text. Its successor gets all."""
        if docs and collection not in self._undeclared:
            needed = {field.name for field in FIELDS if field.is_declared}
            self._undeclared[collection] = needed - self.solr.declared_fields(collection)
        for doc in docs:
            if "_also_" not in self._undeclared[collection]:
                doc |= findable(settings).fields(doc)
            for name in self._undeclared[collection]:
                if not isinstance(doc.get(name, ""), str):
                    del doc[name]
        return self.solr.add(collection, docs)

    def commit(self, collection: str, sent: Sent) -> None:
        self.solr.delete(collection, (ad_id for ad_id, revision in sent.revisions.items() if revision is None))
        self.solr.commit(collection)

    def record(self, sent: Sent, batch_ids: Iterable[int] = ()) -> None:
        """After the commit: only now do the ads count as searchable."""
        context = self._context
        with context.changes() as changes:
            mended = batches.record_sent(changes.tx, sent.revisions, changes.now)
            batches.record_arrivals(changes.tx, sent.ids, context.all_site_ids, changes.now)
            batches.delete(changes.tx, batch_ids)
            for ad in changes.ads.load(mended):
                transitions.clear_failure(ad)
            for ad in changes.ads.load(sent.rejected):
                if ad.is_live:
                    self._reject(changes, ad, sent.rejected[ad.id][:500])
            published = {key: None if sent.revisions[key] is None else sent.digests[key] for key in sent.revisions}
            changes.after_save(lambda: feed.append(changes.tx, context.code, published, changes.now))

    def _reject(self, changes: Changes, ad: Ad, answer: str) -> None:
        site = self._context.site_names[ad.site_id]
        reason = transitions.note_failure(changes, ad, Cause.REJECTED, Event.REJECTED, answer)
        note(changes, ad.site_id, "solr", reason, ad)
        self._counts.add(site, "rejected")
        self._counts.report(site, f"rejected {ad.id % 20}", f"{ad.url}: {reason}")
        ad.failures += 1
        if ad.failures < MAX_FAILURES:
            changes.enqueue("index", ad)
        elif ad.sent_revision is None:
            transitions.withdraw(changes, ad, Cause.REJECTED, answer)

    def start_collection(self) -> str:
        name = new_collection_name(self._context.db, self._context.code)
        self.solr.create(name)
        return name

    def fill(self, collection: str, after: int = 0) -> Iterator[list[int]]:
        """Sends a new collection the searchable ads, and yields the ids of each lot. It needs no lock.

        A commit and `catch_up` must follow. An ad that is in a batch is left to that: dedup may yet change its
        document without changing its revision.
        """
        for recorded in self._recorded(DOCUMENTS_AT_A_TIME, after):
            rows = documents.load(self._context.db, recorded)
            ready = (row for row in rows if row.wanted and row.revision == row.sent_revision)
            settings = documents.settings(self._context.db, self._context.code)
            docs = {row.id: document(self._context.code, row, settings) for row in ready}
            self._add(collection, self._as_in_feed(docs), settings)
            yield list(recorded)

    def _as_in_feed(self, docs: dict[int, dict[str, Any]]) -> list[dict[str, Any]]:
        """A document that is no longer what the feed told, as with newer anchor texts, is a change like any other."""
        context, versions = self._context, [Version.of(public(doc)) for doc in docs.values()]
        told = feed.digests(context.db, docs)
        early = [version for version in versions if told.get(version.ad_id, 0) is None]
        changed = {version.ad_id for version in versions if told.get(version.ad_id, 0) not in (None, version.digest)}
        if early or changed:
            with context.db.writing(context.code) as tx:
                feed.complete(tx, early)
                ads.enqueue(tx, context.code, "anchors", changed)  # in case the record of `catch_up` is lost
        return [doc for ad_id, doc in docs.items() if ad_id not in changed]

    def catch_up(self, collection: str) -> Sent:
        """Sends and deletes whatever differs from Postgres's record, and commits. The result is for `record`."""
        sent, held = Sent(), 0
        for recorded in self._recorded(IDS_AT_A_TIME):
            found = self._revisions(collection, recorded)
            held += len(found)
            self.send(collection, (key for key in recorded if found.get(key) != recorded[key]), sent, ready_only=False)
        if self.solr.count(collection) != held:
            self._settle_unrecorded(collection, sent)
        sent.revisions |= dict.fromkeys(sent.rejected)  # or the record would differ from Solr for ever
        self.commit(collection, sent)
        return sent

    def swap_in(self, name: str, sent: Sent) -> None:
        """Takes what `catch_up` gave for this collection."""
        context = self._context
        documents.set_collection(context.db, context.code, name)
        sync_aliases(context.db, self.solr, taking=context.code)
        self.record(sent)

    def old_collections(self) -> list[str]:
        """The region's collections that nobody searches: replaced ones, and those of a reindex."""
        db, code = self._context.db, self._context.code
        names, row = own_collections(db, self.solr, code), sites.region(db, code)
        names = [name for name in names if not row or name not in (row.collection, row.next_collection)]
        aliased = {name for targets in self.solr.aliases().values() for name in targets} if names else ()
        return [name for name in names if name not in aliased]

    def drop_old_collections(self) -> None:
        """While another process reindexes, they are that one's to drop."""
        with suppress(Busy), locks.holding(self._context.db, locks.reindex_lock(self._context.code), wait=False):
            for name in self.old_collections():
                with suppress(SolrError):  # the next merge tries again
                    self.solr.drop(name)
                    self._counts.add("", "collections_dropped")

    def expire_changes(self, before: datetime) -> None:
        context = self._context
        for _ in range(EXPIRIES_PER_CYCLE):
            if feed.has_expired(context.db, context.code, before):
                with context.db.transaction() as tx:
                    feed.expire(tx, context.code, before)

    def _recorded(self, limit: int, after: int = 0) -> Iterator[dict[int, int]]:
        """The revisions that Postgres says Solr holds, by ad."""
        while revisions := documents.sent(self._context.db, self._context.all_site_ids, after, limit):
            after = max(revisions)
            yield revisions

    def _revisions(self, collection: str, ids: Collection[int]) -> dict[int, int]:
        asked = {"fq": "{!terms f=id cache=false}" + ",".join(map(str, ids)), "fl": "id,_revision_", "rows": len(ids)}
        docs = self.solr.select(collection, asked)["response"]["docs"]
        return {int(doc["id"]): doc.get("_revision_", 0) for doc in docs}

    def _settle_unrecorded(self, collection: str, sent: Sent) -> None:
        """Deletes strays. An ad whose record a crash lost is sent again, so that it never vanishes."""
        context, held = self._context, self.solr.revisions(collection)
        while names := [name for name, _ in islice(held, IDS_AT_A_TIME)]:
            ours = documents.belonging(context.db, map(int, filter(_is_our_id, names)), context.all_site_ids)
            self.send(collection, (key for key, revision in ours.items() if revision is None), sent, ready_only=False)
            strays = set(names).difference(map(str, ours))
            self.solr.delete(collection, strays)
            self._counts.add("", "strays_deleted", len(strays))

    def _rebuild(self) -> str:
        name = self.start_collection()
        for _ in self.fill(name):
            pass
        self.solr.commit(name)
        self.swap_in(name, self.catch_up(name))
        return name


def _is_our_id(name: str) -> bool:
    return name.isascii() and name.isdecimal() and len(name) < 19 and not name.startswith("0")
