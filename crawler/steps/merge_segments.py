"""Step 5: keep the segments few, and free of what nothing needs. Old history goes here too."""

from collections import defaultdict
from datetime import timedelta
from hashlib import sha256

from crawler.config import clock
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.steps.order import STEPS
from crawler.storage import segments, warc
from crawler.storage.ads import CHUNK
from crawler.storage.blobs import Damaged
from crawler.storage.db import Row, as_ids

FAN_IN = 8
"""So many segments of one size tier are merged. Each tier holds segments eight times as large as the one before."""
SMALLEST_TIER = 256 * 1024
FULL = segments.MAX_BYTES // 2
READ_PER_CYCLE = 4 * segments.MAX_BYTES
CHECKED_PER_CYCLE = 32
CHECK_AFTER = timedelta(minutes=10)
DELETE_AFTER = timedelta(hours=1)
"""A reader that looked up a pointer before a merge still finds its file."""


def merge_segments(context: StepContext) -> Counts:
    """Merge full tiers and wasteful segments, up to a fixed number of bytes: never everything."""
    counts = Counts()
    _apply_retention(context, counts)
    budget = READ_PER_CYCLE
    for group in _groups(_chosen(context)):
        if budget <= 0:
            break
        _merge(context, group, counts)
        budget -= sum(segment.bytes for segment in group)
    delete_retired(context, DELETE_AFTER, counts)
    steps = [step.name for step in STEPS]
    context.db.run("runs.prune", region=context.code, site_ids=context.all_site_ids, steps=steps, now=clock.now())
    return counts


def drop_waste(context: StepContext) -> None:
    """Rewrites at once, and with no cap, what a cycle would leave until enough of it is waste."""
    for group in _groups(context.db.rows("segments.with_waste", region=context.code, below=FULL)):
        _merge(context, group, Counts())


def _apply_retention(context: StepContext, counts: Counts) -> None:
    before = clock.now() - context.region.retention
    for _ in range(20):
        with context.db.writing(context.code) as tx:
            rows = tx.rows("ads.past_retention", site_ids=context.all_site_ids, before=before, limit=CHUNK)
            if not rows:
                return
            unlisted = as_ids(row.id for row in rows if row.unlisted)
            tx.run("linkdb.drop_sources", ids=as_ids(row.id for row in rows))
            tx.run("ads.purge", region=context.code, ids=as_ids(row.id for row in rows))
            tx.run("ads.delete_entries", ids=unlisted)
            tx.run("ads.delete", region=context.code, ids=unlisted)
            counts.add("", "ads_past_retention", len(rows))


def _chosen(context: StepContext) -> list[Row]:
    now = clock.now()
    checked = context.db.rows(
        "segments.unchecked", region=context.code, before=now - CHECK_AFTER, limit=CHECKED_PER_CYCLE
    )
    # A large segment is rewritten once half of it is waste; a small one costs little, so any waste will do.
    wasteful = {row.id: row for row in checked if row.needed < (row.bytes if row.bytes < 2**20 else row.bytes / 2)}
    sound = as_ids(row.id for row in checked if row.id not in wasteful)
    context.db.run("segments.mark_checked", ids=sound, now=now)
    tiers = defaultdict(list)
    for row in context.db.rows("segments.small", region=context.code, below=FULL):
        if row.id not in wasteful:
            tiers[((row.bytes // SMALLEST_TIER).bit_length() + 2) // 3].append(row)
    return [*wasteful.values(), *(row for tier in tiers.values() if len(tier) >= FAN_IN for row in tier)]


def _groups(chosen: list[Row]) -> list[list[Row]]:
    groups: list[list[Row]] = []
    size = 0
    for segment in chosen:
        if not groups or size + segment.bytes > segments.MAX_BYTES:
            groups.append([])
            size = 0
        groups[-1].append(segment)
        size += segment.bytes
    return groups


def _merge(context: StepContext, group: list[Row], counts: Counts) -> None:
    """Captures are copied as they are, still compressed. A sealed segment never gains a pointer, so none is missed."""
    merged, moves = segments.Segment(), []
    for old in group:
        needed = context.db.rows("segments.needed", id=old.id)
        for start, member in _members(context, old, needed, counts) if needed else ():
            moves.append({"old_id": old.id, "old_start": start, "new_start": merged.add(member).start})
    now, old_ids = clock.now(), as_ids(segment.id for segment in group)
    merged.store(context.db, context.blobs, context.code, "merge_segments", now)
    with context.db.writing(context.code) as tx:
        merged.seal(tx, now)
        tx.write("segments.repoint", moves, id=merged.id, old_ids=old_ids)
        counts.add("", "segments_merged", tx.run("segments.retire_unneeded", ids=old_ids, now=now))
        tx.run("segments.mark_checked", ids=old_ids, now=now)
    counts.add("", "captures_kept", len(moves))


def _members(context: StepContext, segment: Row, needed: list[Row], counts: Counts) -> list[tuple[int, bytes]]:
    """What can be saved from a damaged file is. The rest keeps its pointers until a recheck replaces them."""
    try:
        data = context.blobs.get(segment.name)
    except Damaged:
        data = b""
    members = [(row.start, data[row.start : row.start + row.length]) for row in needed]
    if sha256(data).hexdigest() == segment.sha256:
        return members
    sound = [(start, member) for start, member in members if _is_sound(member)]
    if len(sound) < len(members):
        problem = f"{segment.name} is damaged or missing: {len(members) - len(sound)} captures cannot be read"
        context.db.run("segments.mark_damaged", id=segment.id, problem=problem)
        counts.report("", f"damaged {segment.id}", problem)
    return sound


def _is_sound(member: bytes) -> bool:
    try:
        warc.decode(member)
    except Damaged:
        return False
    return True


def delete_retired(context: StepContext, after: timedelta, counts: Counts) -> int:
    """Deletes files that were replaced, or that a crash left unsealed. Returns how many, up to a thousand."""
    rows = context.db.rows("segments.deletable", region=context.code, before=clock.now() - after)
    for row in rows:
        context.blobs.delete(row.name)
        context.db.run("segments.delete", id=row.id)
    counts.add("", "files_deleted", len(rows))
    return len(rows)
