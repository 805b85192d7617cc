"""Step 5: keep the segments few, and free of what nothing needs. Old history goes here too."""

from collections import defaultdict
from datetime import timedelta
from hashlib import sha256

from crawler.config import clock
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.lifecycle.expiry import apply_retention
from crawler.steps.order import STEPS
from crawler.storage import runs, segments, warc
from crawler.storage.blobs import Damaged
from crawler.storage.segments import Move, Span, Stored

FAN_IN = 8
"""So many segments of one size tier are merged. Each tier holds segments eight times as large as the one before."""
SMALLEST_TIER = 256 * 1024
FULL = segments.MAX_BYTES // 2
READ_PER_CYCLE = 4 * segments.MAX_BYTES
CHECKED_PER_CYCLE = 32
CHECK_AFTER = timedelta(minutes=10)
DELETE_AFTER = timedelta(hours=1)
"""A reader that looked up a pointer before a merge still finds its file."""
RUNS_KEPT, LAGS_KEPT = timedelta(days=8), timedelta(days=30)


def merge_segments(context: StepContext) -> Counts:
    """Merge full tiers and wasteful segments, up to a fixed number of bytes: never everything."""
    counts = Counts()
    apply_retention(context, counts)
    budget = READ_PER_CYCLE
    for group in _groups(_chosen(context)):
        if budget <= 0:
            break
        _merge(context, group, counts)
        budget -= sum(segment.bytes for segment in group)
    delete_retired(context, DELETE_AFTER, counts)
    steps, now = [step.name for step in STEPS], clock.now()
    runs.prune(context.db, context.code, context.all_site_ids, steps, now - RUNS_KEPT, now - LAGS_KEPT)
    return counts


def drop_waste(context: StepContext) -> None:
    """Rewrites at once, and with no cap, what a cycle would leave until enough of it is waste."""
    for group in _groups(segments.with_waste(context.db, context.code, FULL)):
        _merge(context, group, Counts())


def _chosen(context: StepContext) -> list[Stored]:
    now = clock.now()
    checked = segments.unchecked_since(context.db, context.code, now - CHECK_AFTER, CHECKED_PER_CYCLE)
    # A large segment is rewritten once half of it is waste; a small one costs little, so any waste will do.
    wasteful = {row.id: row for row in checked if row.needed < (row.bytes if row.bytes < 2**20 else row.bytes / 2)}
    segments.mark_checked(context.db, (row.id for row in checked if row.id not in wasteful), now)
    tiers = defaultdict(list)
    for row in segments.smaller_than(context.db, context.code, FULL):
        if row.id not in wasteful:
            tiers[((row.bytes // SMALLEST_TIER).bit_length() + 2) // 3].append(row)
    return [*wasteful.values(), *(row for tier in tiers.values() if len(tier) >= FAN_IN for row in tier)]


def _groups(chosen: list[Stored]) -> list[list[Stored]]:
    groups: list[list[Stored]] = []
    size = 0
    for segment in chosen:
        if not groups or size + segment.bytes > segments.MAX_BYTES:
            groups.append([])
            size = 0
        groups[-1].append(segment)
        size += segment.bytes
    return groups


def _merge(context: StepContext, group: list[Stored], counts: Counts) -> None:
    """Captures are copied as they are, still compressed. A sealed segment never gains a pointer, so none is missed."""
    merged, moves = segments.Segment(), []
    for old in group:
        needed = segments.needed(context.db, old.id)
        for start, member in _members(context, old, needed, counts) if needed else ():
            moves.append(Move(old.id, start, merged.add(member).start))
    now, old_ids = clock.now(), [segment.id for segment in group]
    merged.store(context.db, context.blobs, context.code, "merge_segments", now)
    with context.db.writing(context.code) as tx:
        merged.seal(tx, now)
        segments.repoint(tx, merged, moves)
        counts.add("", "segments_merged", segments.retire_unneeded(tx, old_ids, now))
        segments.mark_checked(tx, old_ids, now)
    counts.add("", "captures_kept", len(moves))


def _members(context: StepContext, segment: Stored, needed: list[Span], counts: Counts) -> list[tuple[int, bytes]]:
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
        segments.mark_damaged(context.db, segment.id, problem)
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
    names = segments.deletable(context.db, context.code, clock.now() - after)
    for segment_id, name in names.items():
        context.blobs.delete(name)
        segments.delete(context.db, segment_id)
    counts.add("", "files_deleted", len(names))
    return len(names)
