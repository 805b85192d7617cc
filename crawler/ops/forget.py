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
from crawler.publishing.aliases import own_collections, sync_aliases
from crawler.publishing.publisher import Publisher, publishing, reindex_lock
from crawler.steps.dedup import dedup
from crawler.steps.index import index
from crawler.steps.merge_index import finished_batches, merge_batches
from crawler.steps.merge_segments import delete_retired, drop_waste
from crawler.steps.order import STEPS
from crawler.steps.runner import step_lock
from crawler.storage.ads import CHUNK
from crawler.storage.db import Database, as_ids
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
        stored = {row.code for row in db.rows("sites.regions")}
        documents = {row.name: row.searchable for row in db.rows("sites.of_region", region=code)}
    defined = set(region_codes(home))
    _must_know("region", code, stored | defined)
    if site is None:
        return ForgetScope(code in stored, code in defined, sum(documents.values()))
    defined = set()
    with suppress(FreshcrawlError):
        region = load_region(home, code)
        defined = {*region.sites, *region.broken_sites}
    _must_know(f"site of region {code} named", site, documents.keys() | defined)
    return ForgetScope(site in documents, site in defined, documents.get(site, 0))


def _must_know(kind: str, name: str, known: set[str]) -> None:
    if name not in known:
        raise UsageError(f'There is no {kind} "{name}". {suggestion(name, sorted(known)) if known else ""}'.strip())


def forget(home: Home, code: str, site: str | None = None) -> int:
    """Returns the number of ads. It needs none of the region's files."""
    with open_database(home.db_url, "freshcrawl forget") as db, _all_steps(db, code):
        site_ids = {row.name: row.id for row in db.rows("sites.of_region", region=code)}
        if db.row("sites.region", region=code) is None or (site is not None and site not in site_ids):
            return 0
        context = StepContext(home, Region(code, home.regions / code), db, site_ids)
        with publishing(context, Counts()) as publisher:
            publisher.solr.aliases()  # with Solr out of reach, fail before anything changes
            return (
                _forget_region(context, publisher) if site is None else _forget_site(context, publisher, site_ids[site])
            )


@contextmanager
def _all_steps(db: Database, code: str) -> Iterator[None]:
    """Waits for the region's running steps and any reindex, and keeps others from starting."""
    with ExitStack() as locks:
        for name in (reindex_lock(code), *(step_lock(code, step.name) for step in STEPS)):
            locks.enter_context(db.lock(name))
        yield


def _forget_site(context: StepContext, publisher: Publisher, site_id: int) -> int:
    # Its ads close like any others, so that copies on other sites take over in the same commit.
    for ids in _chunks(context, site_id):
        with context.editing() as changes:
            for ad in changes.ads.load(ids):
                changes.end(ad, "closed", "its site is being forgotten")
    index(context)
    dedup(context)
    if finished_batches(context):
        merge_batches(context, publisher, Counts())
    ads = _delete_contents(context, site_id)
    drop_waste(context)
    _delete_files(context)
    _delete_site(context, site_id)
    return ads


def _forget_region(context: StepContext, publisher: Publisher) -> int:
    db, solr, alias = context.db, publisher.solr, region_alias(context.code)
    db.run("documents.set_collection", region=context.code, collection=None)
    db.run("sites.delete_batches", region=context.code)
    sync_aliases(db, solr)
    own = own_collections(db, solr, context.code)
    if set(solr.aliases().get(alias, ())) & set(own):
        solr.set_alias(alias, [])
    for name in own:
        solr.drop(name)
    ads = 0
    for site_id in context.site_ids.values():
        ads += _delete_contents(context, site_id)
        _delete_site(context, site_id)
    db.run("segments.retire_region", region=context.code, now=clock.now())
    _delete_files(context)
    with db.writing(context.code) as tx:
        tx.run("sites.delete_region", region=context.code)
    return ads


def _chunks(context: StepContext, site_id: int) -> Iterator[list[int]]:
    after = 0
    while ids := context.db.values("ads.of_site", site_id=site_id, after=after, limit=CHUNK):
        after = ids[-1]
        yield ids


def _delete_contents(context: StepContext, site_id: int) -> int:
    ads = 0
    for ids in _chunks(context, site_id):
        with context.db.writing(context.code) as tx:
            for query in ("linkdb.drop_sources", "ads.purge", "ads.delete"):
                tx.run(query, region=context.code, ids=as_ids(ids))
        ads += len(ids)
    with context.db.writing(context.code) as tx:
        tx.run("sites.clear", id=site_id)
    return ads


def _delete_site(context: StepContext, site_id: int) -> None:
    with context.db.writing(context.code) as tx:
        tx.run("sites.delete", region=context.code, id=site_id)


def _delete_files(context: StepContext) -> None:
    while delete_retired(context, timedelta(0), Counts()):
        pass
