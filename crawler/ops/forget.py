"""Removes a site or a region for good. Its own row goes last, so that a killed run can be repeated."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta

from crawler.config import clock
from crawler.config.errors import FreshcrawlError, UsageError
from crawler.config.home import Home
from crawler.config.reader import suggestion
from crawler.config.region import Region
from crawler.config.regions import load_region, region_codes
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.lifecycle import transitions
from crawler.lifecycle.expiry import drop_pages
from crawler.lifecycle.transitions import Cause
from crawler.publishing.aliases import own_collections, sync_aliases
from crawler.publishing.publisher import Publisher, finished_batches, publishing
from crawler.steps.dedup import dedup
from crawler.steps.index import batch_changes
from crawler.steps.merge_segments import delete_retired, drop_waste
from crawler.steps.order import STEPS
from crawler.storage import ads, documents, feed, locks, segments, sites
from crawler.storage.db import Database
from crawler.storage.migrations import open_database
from crawler.storage.solr.collections import region_alias


@dataclass(frozen=True)
class ForgetScope:
    stored: bool
    defined: bool
    """Its files are still there."""
    documents: int


def look_up(home: Home, code: str, site: str | None) -> ForgetScope:
    """Raises UsageError for a name that neither Postgres nor the files know."""
    with open_database(home.db_url, "freshcrawl forget") as db:
        stored = {row.code for row in sites.regions(db)}
        searchable = {name: row.searchable for name, row in sites.of_region(db, code).items()}
    defined = set(region_codes(home))
    _must_know("region", code, stored | defined)
    if site is None:
        return ForgetScope(code in stored, code in defined, sum(searchable.values()))
    defined = set()
    with suppress(FreshcrawlError):
        region = load_region(home, code)
        defined = {*region.sites, *region.broken_sites}
    _must_know(f"site of region {code} named", site, searchable.keys() | defined)
    return ForgetScope(site in searchable, site in defined, searchable.get(site, 0))


def _must_know(kind: str, name: str, known: set[str]) -> None:
    if name not in known:
        raise UsageError(f'There is no {kind} "{name}". {suggestion(name, sorted(known)) if known else ""}'.strip())


def forget(home: Home, code: str, site: str | None = None) -> int:
    """Returns the number of ads. It needs none of the region's files."""
    with open_database(home.db_url, "freshcrawl forget") as db, all_steps(db, code):
        site_ids = sites.ids(db, code)
        if sites.region(db, code) is None or (site is not None and site not in site_ids):
            return 0
        context = StepContext(home, Region(code, home.regions / code), db, site_ids)
        with publishing(context, Counts()) as publisher:
            publisher.solr.aliases()  # with Solr out of reach, fail before anything changes
            return (
                _forget_region(context, publisher) if site is None else _forget_site(context, publisher, site_ids[site])
            )


@contextmanager
def all_steps(db: Database, code: str) -> Iterator[None]:
    """Waits for the region's running steps and any reindex, and keeps others from starting."""
    with ExitStack() as held:
        for name in (locks.reindex_lock(code), *(locks.step_lock(code, step.name) for step in STEPS)):
            held.enter_context(locks.holding(db, name))
        yield


def _forget_site(context: StepContext, publisher: Publisher, site_id: int) -> int:
    # Its ads close like any others, so that copies on other sites take over in the same commit.
    for ids in ads.chunks_of_site(context.db, site_id):
        with context.changes() as changes:
            for ad in changes.ads.load(ids):
                if not ad.is_closed:
                    transitions.withdraw(changes, ad, Cause.FORGOTTEN)
    batch_changes(context, Counts())
    dedup(context)
    if finished_batches(context):
        publisher.merge_batches()
    deleted = _delete_contents(context, site_id)
    drop_waste(context)
    _delete_files(context)
    _delete_site(context, site_id)
    return deleted


def _forget_region(context: StepContext, publisher: Publisher) -> int:
    db, solr, alias = context.db, publisher.solr, region_alias(context.code)
    documents.set_collection(db, context.code, None)
    sites.delete_batches(db, context.code)
    sync_aliases(db, solr)
    own = own_collections(db, solr, context.code)
    if set(solr.aliases().get(alias, ())) & set(own):
        solr.set_alias(alias, [])
    for name in own:
        solr.drop(name)
    deleted = 0
    for site_id in context.site_ids.values():
        deleted += _delete_contents(context, site_id)
        _delete_site(context, site_id)
    segments.retire_region(db, context.code, clock.now())
    _delete_files(context)
    with db.writing(context.code) as tx:
        sites.delete_region(tx, context.code)
    return deleted


def _delete_contents(context: StepContext, site_id: int) -> int:
    deleted = 0
    for ids in ads.chunks_of_site(context.db, site_id):
        with context.db.writing(context.code) as tx:
            drop_pages(tx, context.code, ids)
            ads.delete(tx, context.code, ids)
            feed.drop_documents(tx, ids)
            feed.append(tx, context.code, dict.fromkeys(ids), clock.now(), Cause.FORGOTTEN)
        deleted += len(ids)
    with context.db.writing(context.code) as tx:
        sites.clear(tx, site_id)
    return deleted


def _delete_site(context: StepContext, site_id: int) -> None:
    with context.db.writing(context.code) as tx:
        sites.delete(tx, context.code, site_id)


def _delete_files(context: StepContext) -> None:
    while delete_retired(context, timedelta(0), Counts()):
        pass
