"""What a page means for each kind of walk: which of its ads are new, and whether to read on. No I/O happens here."""

from dataclasses import replace
from datetime import timedelta

from crawler.config import clock
from crawler.extraction.records import Cursor
from crawler.lifecycle.on_list import FoundAd
from crawler.scans.windows import Window
from crawler.sources.lists import ScannedPage
from crawler.storage.ads import MAX_FAILURES, Priority
from crawler.storage.lists import Progress, Scan, SweepEnd

KNOWN_PAGES = 2
"""A quick scan stops after this many pages with nothing new. One would not do: it may hold only pinned ads."""
FIRST_SCAN_PAGES = 2
LONG_LIST_PAGES = 10
FRONTIER_ADS = 5
"""Several, since any one of them may close, or be bumped to the top."""


def bounded(walk: Scan, leaf: ScannedPage, depth: int) -> ScannedPage:
    """The page, made the last one if it is a repeat or at `depth`."""
    if leaf.trouble:
        return leaf
    if leaf.signature is not None and leaf.signature in walk.signatures:
        return replace(leaf, next=None, end="end")
    return replace(leaf, next=None, end="depth") if leaf.next and walk.pages + 1 >= depth else leaf


def advance(walk: Scan, leaf: ScannedPage) -> None:
    """A walk that met trouble stays where it is, for the next cycle."""
    if leaf.trouble:
        walk.errors += bool(walk.pages)
        walk.failures, walk.stuck = walk.failures + 1, True
        return
    if walk.pages == 0:
        walk.total = leaf.total
    walk.errors += bool(leaf.skipped)
    walk.pages, walk.failures, walk.last_page = walk.pages + 1, 0, leaf.signature
    walk.signatures.add(leaf.signature)
    walk.cursor = leaf.next or walk.cursor


def first_scan(state: Progress, walk: Scan, leaf: ScannedPage, *, by_runs: bool) -> tuple[list[FoundAd], bool]:
    if walk.pages:
        state.scanned_at = walk.since
    _move_frontier(state, leaf, walk.met)
    walk.met |= leaf.keys
    walk.known_pages += bool(leaf.ads)
    go_on = not leaf.end and not by_runs and walk.known_pages < FIRST_SCAN_PAGES
    return [FoundAd(ad, Priority.FIRST_SCAN) for ad in leaf.ads], go_on


def quick_scan(
    state: Progress, walk: Scan, leaf: ScannedPage, known: set[int], *, by_runs: bool
) -> tuple[list[FoundAd], set[int]]:
    """Returns the finds, and the keys that are new on this page.

    A quick scan is a gap from its first page until it is done, so that a kill at any moment leaves the rest to be read.
    """
    at_frontier = 2 * len((walk.met | leaf.keys).intersection(walk.frontier)) > len(walk.frontier)
    unloaded = _below(leaf, walk.frontier) if at_frontier else set()
    unknown = leaf.keys - known - unloaded
    new = unknown - walk.met  # a new ad that is pinned to every page is new once
    walk.met |= leaf.keys
    if by_runs and not leaf.trouble:  # a run repeats the pages of the one before
        walk.known_pages = 0 if len(unknown) > walk.new_in_last_run else KNOWN_PAGES
        walk.new_in_last_run = len(unknown)
    elif new or known:
        walk.known_pages = 0 if new else walk.known_pages + 1
    if not leaf.trouble and (leaf.end or at_frontier or walk.known_pages >= KNOWN_PAGES):
        state.gaps = [gap for gap in state.gaps if gap is not walk]
    elif walk.pages and walk not in state.gaps:
        state.gaps.append(walk)
    state.scanned_at = min((gap.previous_head or gap.since for gap in state.gaps), default=state.head_at)
    finds = [
        FoundAd(ad, Priority.BACKLOG) if ad.key in unloaded else FoundAd(ad, Priority.NEW, walk.unseen_at)
        for ad in leaf.ads
    ]
    return finds, new


def start_over_if_lost(gap: Scan, start: Cursor) -> None:
    """A saved request that keeps failing may hold a token that has expired."""
    if gap.failures >= MAX_FAILURES:
        gap.cursor = start
        gap.pages = gap.known_pages = gap.failures = gap.new_in_last_run = 0


def _below(leaf: ScannedPage, frontier: list[int]) -> set[int]:
    """Ads that are unknown only because the first load has yet to reach them."""
    last = max((place for place, ad in enumerate(leaf.ads) if ad.key in frontier), default=-1)
    return {ad.key for ad in leaf.ads[last + 1 :]}


def _move_frontier(state: Progress, leaf: ScannedPage, met: set[int]) -> None:
    state.frontier = [ad.key for ad in leaf.ads if ad.key not in met][-FRONTIER_ADS:] or state.frontier


def begin_sweep(state: Progress, head: Scan, number: int, *, due: bool) -> None:
    """A sweep starts with a quick scan and takes that one's pages, so that none is read twice."""
    if state.sweep and not state.sweep.pages:
        state.sweep.since = head.since
    elif not state.sweep and (due or (state.swept_at is None and state.load_failures < MAX_FAILURES)):
        state.sweep = Scan(head.cursor, head.since, state.swept_at)
        state.sweep_no, state.sweep_end, state.found_by_sweep = number, None, 0


def sweep(state: Progress, walk: Scan, leaf: ScannedPage, seen: set[int], *, by_runs: bool) -> list[FoundAd]:
    """`seen` are the keys on the page that any scan of this list has seen."""
    met, walk.met = walk.met | seen, set(leaf.keys)
    if walk.unseen_at is None:
        _move_frontier(state, leaf, met)
    # Where `depth` cut the last sweep, old ads move up into its last pages as others close.
    at_edge = not state.reached_end and walk.pages > state.swept_pages - (1 if by_runs else KNOWN_PAGES)
    if walk.unseen_at is None or at_edge:
        return [FoundAd(ad, Priority.BACKLOG) for ad in leaf.ads]
    if state.reached_end and not state.gaps:
        state.found_by_sweep += len(leaf.keys - met)
    return [FoundAd(ad, Priority.NEW, walk.unseen_at) for ad in leaf.ads]


def end_sweep_if_over(state: Progress, walk: Scan, leaf: ScannedPage, interval: timedelta) -> None:
    end: SweepEnd
    if leaf.trouble:
        loading = state.swept_at is None and walk.pages > 0
        if walk.failures < MAX_FAILURES and (loading or clock.now() < walk.since + interval):
            return
        end = "failed"
        state.load_failures += loading
    elif leaf.end == "end" and _has_shrunk(state, walk, leaf):
        end, state.swept_at = "shrunk", walk.since
    elif leaf.end:
        end = "complete" if leaf.end == "end" and not walk.errors else "partial"
        state.swept_at, state.swept_pages, state.reached_end = walk.since, walk.pages, leaf.end != "depth"
        if state.found_by_sweep or state.found_by_scans:
            state.unsorted = state.found_by_sweep * 9 >= max(state.found_by_scans, 1)  # a tenth of its new ads
        state.found_by_scans, state.frontier = 0, []
    else:
        return
    state.sweep, state.sweep_end, state.sweep_total = None, end, walk.total


def _has_shrunk(state: Progress, walk: Scan, leaf: ScannedPage) -> bool:
    """Paging that breaks looks like an end. A list that states its total, or that it is empty, is believed."""
    says_so = walk.total is not None or (walk.pages == 1 and not leaf.ads)
    return not says_so and state.swept_pages >= LONG_LIST_PAGES and 4 * walk.pages < state.swept_pages


def backfill(window: Window, walk: Scan, leaf: ScannedPage) -> tuple[list[FoundAd], bool]:
    places = {ad.key: window.place(ad.entry.fields) for ad in leaf.ads}
    # A pinned ad comes with every page, and says nothing of how far back the page is.
    if here := {place for key, place in places.items() if key not in walk.met}:
        walk.known_pages = walk.known_pages + 1 if here == {"before"} else 0
    walk.met = set(leaf.keys)
    finds = [
        FoundAd(ad, Priority.BACKFILL, backfill_id=window.id, dated=places[ad.key] == "within")
        for ad in leaf.ads
        if places[ad.key] in ("within", "unknown")
    ]
    return finds, not leaf.end and walk.known_pages < KNOWN_PAGES and walk.failures < MAX_FAILURES
