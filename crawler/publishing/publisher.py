"""Writes a region's documents to Solr, and records what Solr holds. The caller holds the region's index lock."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import islice

from crawler.config import clock
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.publishing.aliases import new_collection_name, own_collections, refuse_if_taken, sync_aliases
from crawler.storage.ads import MAX_FAILURES
from crawler.storage.db import Busy, as_ids
from crawler.storage.documents import document
from crawler.storage.reasons import REJECTED
from crawler.storage.solr.collections import Solr, SolrError

DOCUMENTS_AT_A_TIME = 500
IDS_AT_A_TIME = 5000


def index_lock(region: str) -> str:
    return f"the index of region {region}"


def reindex_lock(region: str) -> str:
    return f"the reindex of region {region}"


@contextmanager
def publishing(context: StepContext, counts: Counts, *, wait: bool = True) -> Iterator["Publisher"]:
    with context.db.lock(index_lock(context.code), wait=wait), Solr(context.home.solr_url) as solr:
        # A site that was added during the wait has documents too, and they are no strays.
        site_ids = {site.name: site.id for site in context.db.rows("sites.of_region", region=context.code)}
        yield Publisher(replace(context, site_ids=site_ids), solr, counts)


@dataclass
class Sent:
    """What has gone to Solr since the last commit."""

    revisions: dict[int, int | None] = field(default_factory=dict)
    """None is a delete."""
    rejected: dict[int, str] = field(default_factory=dict)
    ids: list[int] = field(default_factory=list)


class Publisher:
    def __init__(self, context: StepContext, solr: Solr, counts: Counts) -> None:
        self.solr = solr
        self._context = context
        self._counts = counts

    def live_collection(self) -> str:
        """The collection that searchers see. If there is none yet, or it vanished, it is built from Postgres."""
        refuse_if_taken(self._context.db, self.solr, self._context.code)
        name = self._context.db.row("sites.region", region=self._context.code).collection
        if name not in self.solr.collections():
            return self._rebuild()
        sync_aliases(self._context.db, self.solr)
        return str(name)

    def send(self, collection: str, ids: Iterable[int], sent: Sent, *, ready_only: bool = True) -> None:
        """Sends the ads' documents as they are now. Deletes wait in `sent`, so that they follow all adds."""
        context, wanted = self._context, sorted(ids)
        for start in range(0, len(wanted), DOCUMENTS_AT_A_TIME):
            chunk = wanted[start : start + DOCUMENTS_AT_A_TIME]
            rows = context.db.rows("documents.load", ids=as_ids(chunk))
            # Asked after the rows were read, so that no change in between can slip through.
            unready = (
                set(context.db.values("batches.unready", region=context.code, ids=as_ids(chunk))) if ready_only else ()
            )
            rows = [row for row in rows if row.id not in unready]
            rejected = self.solr.add(collection, [document(context.code, row) for row in rows if row.wanted])
            for row in rows:
                sent.ids.append(row.id)
                if str(row.id) in rejected:
                    sent.rejected[row.id] = rejected[str(row.id)]
                elif row.wanted or row.sent_revision is not None or row.revision > 1:
                    # An add whose record a crash lost must be deleted too, so any ad that was batched before is.
                    sent.revisions[row.id] = row.revision if row.wanted else None
                    if row.wanted or row.sent_revision is not None:
                        self._counts.add(row.site, "added" if row.wanted else "deleted")

    def commit(self, collection: str, sent: Sent) -> None:
        self.solr.delete(collection, (ad_id for ad_id, revision in sent.revisions.items() if revision is None))
        self.solr.commit(collection)

    def record(self, sent: Sent, batch_ids: Iterable[int] = ()) -> None:
        """After the commit: only now do the ads count as searchable."""
        context, now = self._context, clock.now()
        with context.editing() as changes:
            tx = changes.tx
            tx.write(
                "batches.record_sent",
                ({"id": key, "revision": value} for key, value in sent.revisions.items()),
                now=now,
            )
            tx.run("batches.record_arrivals", ids=as_ids(sent.ids), site_ids=context.all_site_ids, now=now)
            tx.run("batches.delete", ids=as_ids(batch_ids))
            for ad in changes.ads.load(sent.rejected):
                site, reason = context.site_names[ad.site_id], f"{REJECTED}: {sent.rejected[ad.id][:500]}"
                ad.failures, ad.reason = ad.failures + 1, reason
                changes.note(ad, "rejected", reason)
                changes.later("sites.note", site_id=ad.site_id, kind="solr", message=reason, ad_id=ad.id)
                self._counts.add(site, "rejected")
                self._counts.report(site, f"rejected {ad.id % 20}", f"{ad.url}: {reason}")
                if ad.failures < MAX_FAILURES:
                    changes.enqueue("index", ad)
                elif ad.sent_revision is None:
                    changes.end(ad, "set_aside", reason)

    def start_collection(self) -> str:
        name = new_collection_name(self._context.db, self._context.code)
        self.solr.create(name)
        return name

    def fill(self, collection: str, progress: Callable[[int], None] = lambda _: None) -> None:
        """Sends a new collection the searchable ads, and commits. It needs no lock, and `catch_up` must follow.

        An ad that is in a batch is left to that: dedup may yet change its document without changing its revision.
        """
        for recorded in self._recorded(DOCUMENTS_AT_A_TIME):
            rows = self._context.db.rows("documents.load", ids=as_ids(recorded))
            settled = [row for row in rows if row.wanted and row.revision == row.sent_revision]
            self.solr.add(collection, [document(self._context.code, row) for row in settled])
            progress(len(rows))
        self.solr.commit(collection)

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
        context.db.run("documents.set_collection", region=context.code, collection=name)
        sync_aliases(context.db, self.solr, taking=context.code)
        self.record(sent)

    def old_collections(self) -> list[str]:
        """The region's collections that nobody searches: replaced ones, and those that are or were being built."""
        code = self._context.code
        names = own_collections(self._context.db, self.solr, code)
        names = [name for name in names if name != self._context.db.row("sites.region", region=code).collection]
        aliased = {name for targets in self.solr.aliases().values() for name in targets} if names else ()
        return [name for name in names if name not in aliased]

    def drop_old_collections(self) -> None:
        """While another process reindexes, they are that one's to drop."""
        with suppress(Busy), self._context.db.lock(reindex_lock(self._context.code), wait=False):
            for name in self.old_collections():
                with suppress(SolrError):  # the next merge tries again
                    self.solr.drop(name)
                    self._counts.add("", "collections_dropped")

    def _recorded(self, limit: int) -> Iterator[dict[int, int]]:
        """The revisions that Postgres says Solr holds, by ad."""
        for site_id in self._context.site_ids.values():
            after = 0
            while rows := self._context.db.rows("documents.sent_of_site", site_id=site_id, after=after, limit=limit):
                after = rows[-1].id
                yield dict(rows)

    def _revisions(self, collection: str, ids: Collection[int]) -> dict[int, int]:
        asked = {"fq": "{!terms f=id cache=false}" + ",".join(map(str, ids)), "fl": "id,_revision_", "rows": len(ids)}
        docs = self.solr.select(collection, asked)["response"]["docs"]
        return {int(doc["id"]): doc.get("_revision_", 0) for doc in docs}

    def _settle_unrecorded(self, collection: str, sent: Sent) -> None:
        """Deletes strays. An ad whose record a crash lost is sent again, so that it never vanishes."""
        context, held = self._context, self.solr.revisions(collection)
        while names := [name for name, _ in islice(held, IDS_AT_A_TIME)]:
            ids = as_ids(int(name) for name in names if _is_our_id(name))
            ours = context.db.rows("documents.belonging", ids=ids, site_ids=context.all_site_ids)
            self.send(collection, (row.id for row in ours if row.sent_revision is None), sent, ready_only=False)
            strays = set(names).difference(str(row.id) for row in ours)
            self.solr.delete(collection, strays)
            self._counts.add("", "strays_deleted", len(strays))

    def _rebuild(self) -> str:
        name = self.start_collection()
        self.fill(name)
        self.swap_in(name, self.catch_up(name))
        return name


def _is_our_id(name: str) -> bool:
    return name.isascii() and name.isdecimal() and len(name) < 19 and not name.startswith("0")
