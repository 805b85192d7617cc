"""Checks the servers, the disk, and that Postgres, the segments and Solr agree. It mends nothing."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from hashlib import sha256
from pathlib import Path
from typing import Literal

from crawler.config import clock
from crawler.config.errors import FreshcrawlError
from crawler.config.home import Home
from crawler.config.region import Region
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.publishing.drift import has_drifted
from crawler.publishing.publisher import Publisher, live_collection_name, publishing
from crawler.stack.status import status
from crawler.storage import doctor, documents, locks, segments, sites, warc
from crawler.storage.blobs import Blobs, Damaged, open_blobs
from crawler.storage.db import Busy, Database
from crawler.storage.migrations import open_database, schema_version
from crawler.storage.segments import Stored
from crawler.storage.solr.collections import ALL_REGIONS, Solr, region_alias

MB = 2**20
DISK_FULL, DISK_LOW = 200 * MB, 2048 * MB
READ_PER_REGION = 256 * MB
BATCH_IS_LATE = timedelta(hours=1)

_SERVE = "Run `freshcrawl serving-index`."


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "warning", "fault"]
    subject: str
    message: str
    fix: str | None = None


def examine(home: Home, *, deep: bool = False) -> Iterator[Finding]:
    """`deep` reads every segment file. Otherwise the newest are read, and the others only measured."""
    yield from _stack(home)
    yield from _disks(home)
    yield (store := _segment_store(home))
    yield (solr := _solr(home))
    try:
        with open_database(home.db_url, "freshcrawl doctor") as db:
            yield _postgres(db)
            for row in sites.regions(db):
                context = StepContext(home, Region(row.code, home.regions / row.code), db, {})
                yield from _region(context, store.level == "ok", solr.level == "ok", deep)
    except FreshcrawlError as error:
        yield Finding("fault", "Postgres", str(error))


def _stack(home: Home) -> Iterator[Finding]:
    found = status(home)
    if found.dead:
        dead = ", ".join(found.dead)
        yield Finding("fault", "local stack", f"not running: {dead}", f"Run `freshcrawl up`. See {home.path / 'logs'}.")
    elif found.pids:
        yield Finding("ok", "local stack", f"running: {', '.join(found.pids)}")


def _disks(home: Home) -> Iterator[Finding]:
    folders = [home.path] if home.segments.startswith("s3://") else [Path(home.segments).expanduser(), home.path]
    existing = [next(path for path in (folder, *folder.parents) if path.exists()) for folder in folders]
    for folder in {folder.stat().st_dev: folder for folder in existing}.values():
        free = shutil.disk_usage(folder).free
        message = f"{_size(free)} free at {folder}"
        if free >= DISK_LOW:
            yield Finding("ok", "disk", message)
        else:
            fix = "Free some space, or shorten the regions' `retention`."
            yield Finding("fault" if free < DISK_FULL else "warning", "disk", f"only {message}", fix)


def _segment_store(home: Home) -> Finding:
    name = f"doctor-{secrets.token_hex(4)}"
    try:
        blobs = open_blobs(home.segments)
        blobs.put(name, b"?")
        blobs.delete(name)
    except FreshcrawlError as error:
        return Finding("fault", "segment store", str(error), "Check FRESHCRAWL_SEGMENTS, and the right to write there.")
    return Finding("ok", "segment store", f"{home.segments} takes writes")


def _solr(home: Home) -> Finding:
    try:
        with Solr(home.solr_url) as solr:
            return Finding("ok", "Solr", f"answers; collections: {len(solr.collections())}")
    except FreshcrawlError as error:
        return Finding("fault", "Solr", str(error))


def _postgres(db: Database) -> Finding:
    server = doctor.server(db)
    connections = f"{server.connections} of {server.max_connections} connections in use"
    if server.connections > 0.9 * server.max_connections:
        return Finding("warning", "Postgres", connections, "Raise max_connections.")
    schema = schema_version(db)
    return Finding("ok", "Postgres", f"version {server.version}, schema {schema}, {_size(server.bytes)}, {connections}")


def _region(context: StepContext, has_store: bool, has_solr: bool, deep: bool) -> Iterator[Finding]:
    subject = f"{context.code} segments"
    try:
        if has_store:
            yield from _segments(context, subject, deep)
    except FreshcrawlError as error:
        yield Finding("fault", subject, str(error), "Check the segment store.")
    subject = f"{context.code} index"
    try:
        if has_solr:
            with publishing(context, Counts()) as publisher:  # no merge is half done while this is held
                findings = list(_index(context, publisher, subject))
            yield from findings
    except FreshcrawlError as error:
        yield Finding(
            "fault", subject, str(error), f"If Solr is well otherwise, run `freshcrawl reindex {context.code}`."
        )


def _segments(context: StepContext, subject: str, deep: bool) -> Iterator[Finding]:
    rows, read, harmed, lost = doctor.segments(context.db, context.code), 0, [], 0
    for row in rows:
        whole = deep or read + row.bytes <= READ_PER_REGION
        read += row.bytes * whole
        if row.needed and not _is_intact(context.blobs, row, whole) and (captures := _unreadable(context, row)):
            harmed.append(row.name)
            lost += captures
    if harmed:
        names = ", ".join(harmed[:5]) + (f" and {len(harmed) - 5:,} more" if len(harmed) > 5 else "")
        fix = "Copy the files back from a backup. Until then their ads stay searchable, but a replay cannot read them."
        yield Finding("fault", subject, f"{lost:,} stored pages are missing or damaged, in {names}", fix)
    if unsealed := [row.name for row in rows if row.state != "sealed"]:
        message = f"pages that are needed are in files that are due for deletion: {', '.join(unsealed[:5])}"
        yield Finding("fault", subject, message, "Restore Postgres and the segments from one backup.")
    if not harmed and not unsealed:
        total = sum(row.bytes for row in rows)
        checked = "all checksums" if read == total else f"all sizes, and the checksums of the newest {_size(read)},"
        yield Finding("ok", subject, f"{len(rows):,} files, {_size(total)}; {checked} match Postgres")


def _is_intact(blobs: Blobs, segment: Stored, whole: bool) -> bool:
    try:
        if whole:
            return sha256(blobs.get(segment.name)).hexdigest() == segment.sha256
        return blobs.size(segment.name) == segment.bytes
    except Damaged:
        return False


def _unreadable(context: StepContext, segment: Stored) -> int:
    """Damage to a part of the file that nothing points to does no harm."""
    data, lost = b"", 0
    with suppress(Damaged):
        data = context.blobs.get(segment.name)
    for span in segments.needed(context.db, segment.id):
        try:
            warc.decode(data[span.start : span.start + span.length])
        except Damaged:
            lost += 1
    return lost


def _index(context: StepContext, publisher: Publisher, subject: str) -> Iterator[Finding]:
    db, solr, code = context.db, publisher.solr, context.code
    reindex = f"Run `freshcrawl reindex {code}`."
    waiting_since = doctor.oldest_batch(db, code)
    if waiting_since and clock.now() - waiting_since > BATCH_IS_LATE:
        message = f"a batch has waited since {clock.iso(waiting_since)}"
        yield Finding(
            "warning", subject, message, f"See whether crawl_{code} is paused, or run `freshcrawl run {code}`."
        )
    with suppress(Busy), locks.holding(db, locks.reindex_lock(code), wait=False):
        if old := publisher.old_collections():
            yield Finding("warning", subject, f"collections were left behind: {', '.join(old)}", _SERVE)
    collection, recorded = live_collection_name(context), doctor.count_documents(db, code)
    if collection is None:
        yield Finding("ok", subject, "nothing is published yet")
        return
    if collection not in solr.collections():
        yield Finding("fault", subject, f"Solr lacks the collection {collection}", reindex)
        return
    aliases, held = solr.aliases(), solr.count(collection)
    if aliases.get(region_alias(code)) != [collection] or collection not in aliases.get(ALL_REGIONS, ()):
        message = f"the alias {region_alias(code)} or {ALL_REGIONS} does not lead to {collection}"
        yield Finding("fault", subject, message, _SERVE)
    if recorded != documents.tally(db, code):
        yield Finding("fault", subject, "Postgres's count of documents does not match its own ads", reindex)
    elif has_drifted(context, publisher, collection):
        message = f"Solr holds {held:,} documents that differ from the {recorded.documents:,} on record in Postgres"
        yield Finding("fault", subject, message, _SERVE)
    else:
        yield Finding("ok", subject, f"Solr holds the {held:,} documents on record in Postgres")


def _size(count: int) -> str:
    return f"{count / 2**30:,.1f} GB" if count >= 2**30 else f"{count / MB:,.1f} MB"
