"""Removes the text of the ads that a block erases, from the segments and then from Postgres.

The rows go last, because their text says what to mask. So a kill at any point leaves work that can be done again.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from crawler.config import clock
from crawler.config.secrets import Secrets
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.lifecycle.expiry import drop_pages
from crawler.publishing.scrubbing import Scrubber
from crawler.storage import blocks, erasure, feed, segments, warc
from crawler.storage.ads import chunks
from crawler.storage.blobs import Damaged
from crawler.storage.blocks import Block
from crawler.storage.erasure import Use
from crawler.storage.segments import Stored

_OF_AN_AD = ("good", "failed", "entry")


def erase(context: StepContext, standing: Sequence[Block], counts: Counts) -> None:
    """Goes over what was stored since it last ran. The caller keeps `merge_segments` from running meanwhile."""
    db, code = context.db, context.code
    marked = erasure.pending(db, standing, code)
    # An ad whose block was stopped before it had closed it is still searchable, and needs its text until then.
    pending = {
        ad.id: ad.site_id for chunk in chunks(list(marked)) for ad in blocks.suspects(db, chunk) if not ad.searchable
    }
    erasure.doubt_those_of(db, pending)
    if doubted := erasure.doubted(db, code):
        scrubber = Scrubber(context, standing, pending)
        for segment in doubted:
            counts.add("", "segments_scrubbed", _scrub(context, standing, scrubber, segment))
        counts.add("", "pages_emptied", scrubber.emptied)
    for ids in chunks(list(pending)):
        _wipe(context, ids)
        counts.add("", "erased", len(ids))
    if doubted or pending:
        with db.writing(code) as tx:
            erasure.drop_anchors(tx, standing, code)
    delete_files(context, unsealed=False)


def delete_files(context: StepContext, *, unsealed: bool) -> None:
    """Those that were replaced. `unsealed` ones are a crash's, if no step is running."""
    for segment_id, name in erasure.retired(context.db, context.code, unsealed=unsealed).items():
        context.blobs.delete(name)
        segments.delete(context.db, segment_id)


def _wipe(context: StepContext, ids: list[int]) -> None:
    with context.db.writing(context.code) as tx:
        erasure.wipe(tx, ids)
        drop_pages(tx, context.code, ids)
        feed.drop_documents(tx, ids)


def _scrub(context: StepContext, standing: Sequence[Block], scrubber: Scrubber, segment: Stored) -> bool:
    """Returns whether it was replaced. What no row points to goes too, since it may be an erased ad's older page."""
    uses, data = erasure.uses(context.db, standing, segment.id), b""
    with suppress(Damaged):
        data = context.blobs.get(segment.name)
    members = {use.start: data[use.start : use.start + use.length] for use in uses if not use.erased}
    rewritten, readers = False, defaultdict(set)
    for use in uses:  # a spider's list page is among the captures of each ad that it led to
        if use.ad_id and not use.erased:
            readers[use.start].add(use.ad_id)
    for starts, users in _pages(uses).items():
        try:
            before = [warc.decode(members[start]) for start in starts]
        except (Damaged, KeyError):
            members = {start: member for start, member in members.items() if start not in starts}
            continue
        after: Sequence[warc.Capture | None]
        if users[0].role == "walk":
            after = scrubber.checkpoint(before)
        elif users[0].role in _OF_AN_AD:
            after = scrubber.ad_page(before, users[0].ad_id)
        else:
            after = scrubber.list_page(before, set().union(*map(readers.__getitem__, starts)))
        for start, old, new in zip(starts, before, after, strict=True):
            if new is None:
                del members[start]
            elif new != old:
                members[start], rewritten = warc.encode(new, Secrets()), True
    if not rewritten and sum(map(len, members.values())) == segment.bytes and not any(use.erased for use in uses):
        erasure.vouch(context.db, segment.id)
        return False
    fresh, now = segments.Segment(), clock.now()
    moves = {start: fresh.add(member) for start, member in sorted(members.items())}
    fresh.store(context.db, context.blobs, context.code, "merge_segments", now)
    with context.db.writing(context.code) as tx:
        fresh.seal(tx, now)
        erasure.replace(tx, segment.id, fresh, moves, now)
    return True


def _pages(uses: list[Use]) -> dict[tuple[int, ...], list[Use]]:
    """The captures that are read together, with a row for each of their owners that is not erased."""
    owned: defaultdict[tuple[int, str], list[Use]] = defaultdict(list)
    for use in uses:
        if not use.erased:
            owned[use.owner, use.role].append(use)
    pages = defaultdict(list)
    for rows in owned.values():
        pages[tuple(use.start for use in rows)].append(rows[0])
    return pages
