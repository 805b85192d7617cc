"""The work of `block` and `unblock`. A command that was stopped can be run again."""

import getpass
import os
import socket
from contextlib import suppress
from dataclasses import dataclass, replace

from crawler.config import clock
from crawler.config.deferred import Deferred
from crawler.config.errors import FreshcrawlError, UsageError
from crawler.config.home import Home
from crawler.config.region import Region
from crawler.config.regions import load_region, no_such_region, region_codes
from crawler.config.urls import normalise
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.cycle.definitions import remembered
from crawler.lifecycle import blocking
from crawler.ops.forget import all_steps
from crawler.ops.why.lookup import explain
from crawler.publishing.asking import company_codes
from crawler.publishing.erasure import delete_files, erase
from crawler.publishing.publisher import Sent, live_collection_name, publishing
from crawler.publishing.reindex import reindex
from crawler.storage import blocks, erasure, shared_pages, sites
from crawler.storage.ads import chunks
from crawler.storage.blocks import Block, Kind, Request
from crawler.storage.db import Database
from crawler.storage.documents import public_url

MAX_CHARACTERS = 2000


@dataclass(frozen=True)
class BlockedAd:
    region: str
    url: str
    title: str | None
    searchable: bool


def request(
    home: Home, db: Database, kind: Kind, value: str, region: str | None, reason: str, *, erase: bool
) -> Request:
    """Raises UsageError for what cannot be meant."""
    value, reason = " ".join(value.split()), " ".join(reason.split())
    for flag, text in ((f"--{kind}", value), ("--reason", reason)):
        if not text or not text.isprintable() or (len(text) > MAX_CHARACTERS and flag != "--url"):
            raise UsageError(f"{flag} needs text, of up to {MAX_CHARACTERS:,} printable characters.")
    known = {*region_codes(home), *(row.code for row in sites.regions(db))}
    if region is not None and region not in known:
        raise no_such_region(region, known)
    if kind != "url" and sum(map(str.isalnum, value)) < 2:
        raise UsageError(f"--{kind} needs at least two letters or digits.")
    terms = _urls(home, value) if kind == "url" else company_codes(home, region, value) if kind == "company" else ()
    return Request(kind, value, sorted(terms), region, reason, erase, _who())


def _urls(home: Home, url: str) -> set[str]:
    """As each site spells it, and where its ad has moved to."""
    stories = explain(home, url)
    if all(story.status == "list" for story in stories):
        raise UsageError(f"{url} is a list of ads. Block one ad or a company, or remove the site with `forget`.")
    given = [url] if "#" in url else [url, normalise(url) or url]
    # Without its fragment, the URL of an ad on a single-page board is that of all its ads.
    spelt = (story.url for story in stories if story.status != "list" and (story.ad_id or "#" not in url))
    return set(map(blocking.bare_url, (*given, *spelt)))


def _who() -> str:
    with suppress(KeyError, OSError):
        return f"{os.environ.get('SUDO_USER') or getpass.getuser()}@{socket.gethostname()}"
    return f"uid {os.getuid()}@{socket.gethostname()}"


def try_out(db: Database, asked: Request) -> list[BlockedAd]:
    """The ads that it would take out. Nothing changes."""
    with db.transaction(keep=False):
        block = blocks.add(db, asked, clock.now(), trial=True)
        return _listed(db, _mark(db, block))


def block(home: Home, db: Database, asked: Request, counts: Counts) -> tuple[Block, list[BlockedAd]]:
    """Returns once Solr has committed the removals, and with `erase` once the text is gone."""
    added = blocks.add(db, asked, clock.now())
    marked = _mark(db, added, in_force=True)
    found = _listed(db, marked)
    for code, ids in marked.items():
        context = _context(home, db, code)
        for chunk in chunks(ids):
            with context.changes() as changes:
                blocking.keep_out(changes, blocks.standing(db, code), chunk)
    for code, ids in marked.items():
        if ids:
            _unpublish(_context(home, db, code), ids, counts)
    for code, ids in marked.items() if added.erase else ():
        if ids or added.kind != "url":
            _erase(_context(home, db, code, with_files=True), added, counts)
    if added.erase:
        shared_pages.expire(db, clock.now())
    blocks.finish(db, added.id)
    return added, found


def unblock(home: Home, db: Database, block_id: int) -> int:
    """Returns the number of ads that may come back."""
    lifted = next((one for one in blocks.every(db) if one.id == block_id), None)
    if lifted is None:
        raise UsageError(f"There is no block {block_id}. `freshcrawl block --list` shows them.")
    blocks.lift(db, block_id, _who(), clock.now())
    freed = 0
    for code in _regions(db, lifted):
        _wait_for_writers(db, code)
        context = _context(home, db, code)
        for ids in chunks(blocks.marked(db, block_id, code)):
            with context.changes() as changes:
                freed += blocking.let_in(changes, lifted, ids)
    return freed


def _regions(db: Database, block: Block) -> list[str]:
    return [row.code for row in sites.regions(db) if block.region in (None, row.code)]


def _wait_for_writers(db: Database, code: str) -> None:
    """Whatever begins after this sees the blocks as they now are."""
    with db.writing(code):
        pass


def _mark(db: Database, block: Block, *, in_force: bool = False) -> dict[str, list[int]]:
    """Marks the ads that match in every region, and then their copies. Returns all that are marked, by region."""
    codes = _regions(db, block)
    for code in codes:
        if in_force:
            _wait_for_writers(db, code)
        for chunk in blocks.names(db, code):
            if ids := [ad.id for ad in chunk if block.kind == "text" or blocking.has_name(block, ad)]:
                found = list(blocking.matching([block], blocks.suspects(db, ids)))
                blocks.mark(db, blocking.with_groups(db, found))
    for code in codes if any(blocks.marked(db, block.id, code) for code in codes) else ():
        for chunk in blocks.names(db, code):
            blocks.mark(db, blocking.with_groups(db, list(blocking.copies(db, [block], chunk))))
    return {code: blocks.marked(db, block.id, code) for code in codes}


def _listed(db: Database, marked: dict[str, list[int]]) -> list[BlockedAd]:
    return [
        BlockedAd(code, public_url(ad.url, ad.link, ad.board_id), ad.fields.get("title"), ad.searchable)
        for code, ids in marked.items()
        for chunk in chunks(ids)
        for ad in blocks.suspects(db, chunk)
    ]


def _context(home: Home, db: Database, code: str, *, with_files: bool = False) -> StepContext:
    region = Region(code, home.regions / code)
    if with_files:
        with suppress(FreshcrawlError):
            region = remembered(load_region(home, code), sites.of_region(db, code))
    ids = sites.ids(db, code)
    known = Deferred((name for name in region.sites if name in ids), region.sites.get)
    return StepContext(home, replace(region, sites=known), db, ids)


def _unpublish(context: StepContext, ids: list[int], counts: Counts) -> None:
    """Past the queue, which may be long. Whole groups are blocked, so no copy has to take over."""
    with publishing(context, counts) as publisher:
        if live_collection_name(context) is not None:
            collection, sent = publisher.live_collection(), Sent()
            publisher.send(collection, ids, sent, ready_only=False)
            sent.revisions |= dict.fromkeys(sent.ids)  # also an add whose record a crash lost
            publisher.commit(collection, sent)
            publisher.record(sent)


def _erase(context: StepContext, block: Block, counts: Counts) -> None:
    db, code = context.db, context.code
    with all_steps(db, code):
        erasure.doubt_all(db, code)
        erase(context, [one for one in blocks.standing(db, code) if one.erase], counts)
        delete_files(context, unsealed=True)
        if block.kind == "text":
            with db.writing(code) as tx:
                erasure.drop_mentions(tx, code, block.value)
    # Solr keeps a deleted document in its files and its log, and its words in facets, until their segment is merged.
    if live_collection_name(context) is not None:
        reindex(context, counts)
    if block.kind == "text":
        with publishing(context, counts), db.writing(code) as tx:
            erasure.drop_old_versions(tx, code, block.value)
