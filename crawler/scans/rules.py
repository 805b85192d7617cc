"""What a page means for each kind of scan: which of its ads are new, and whether to read on. No I/O happens here."""

from dataclasses import replace
from datetime import timedelta

from crawler.config import clock
from crawler.extraction.records import Cursor
from crawler.lifecycle.on_list import FoundAd
from crawler.scans.windows import Window
from crawler.sources.source import KNOWN_PAGES, ScannedPage
from crawler.storage.downloads import Priority
from crawler.storage.lists import ListState, Scan, SweepEnd

MAX_FAILURES = 3
"""Of one page in a row."""
FIRST_SCAN_PAGES = 2
LONG_LIST_PAGES = 10
FRONTIER_ADS = 5
"""Several, since any one of them may close, or be bumped to the top."""


def bounded(scan: Scan, page: ScannedPage, depth: int) -> ScannedPage:
    """The page, made the last one if it is a repeat or at `depth`."""
    if page.trouble or page.caught_up is not None:
        return page
    if page.signature is not None and page.signature in scan.signatures:
        return replace(page, next=None, end="end")
    return replace(page, next=None, end="depth") if page.next and scan.pages + 1 >= depth else page


def advance(scan: Scan, page: ScannedPage) -> None:
    """A scan that met trouble stays where it is, for the next cycle."""
    if page.trouble:
        scan.errors += bool(scan.pages)
        scan.failures, scan.stuck = scan.failures + 1, True
        return
    if scan.pages == 0:
        scan.total = page.total
    scan.errors += bool(page.skipped and (page.caught_up is None or page.end))
    if page.signature is None or page.signature not in scan.signatures:
        scan.other_rows += max(page.rows - len(page.ads), 0)
    scan.pages, scan.failures, scan.last_page = scan.pages + 1, 0, page.signature
    scan.signatures.add(page.signature)
    scan.cursor = page.next or scan.cursor


def first_scan(state: ListState, scan: Scan, page: ScannedPage, *, cumulative: bool) -> tuple[list[FoundAd], bool]:
    if scan.pages:
        state.scanned_at = scan.since
    _move_frontier(state, page, scan.met)
    scan.met |= page.keys
    scan.known_pages += bool(page.ads)
    go_on = not page.end and not page.caught_up and not cumulative and scan.known_pages < FIRST_SCAN_PAGES
    return [FoundAd(ad, Priority.FIRST_SCAN) for ad in page.ads], go_on


def quick_scan(
    state: ListState, scan: Scan, page: ScannedPage, known: set[int], *, cumulative: bool
) -> tuple[list[FoundAd], set[int]]:
    """Returns the ads found, and the keys that are new on this page.

    A quick scan is a gap from its first page until it is done, so that a kill at any moment leaves the rest to be read.
    """
    at_frontier = 2 * len((scan.met | page.keys).intersection(scan.frontier)) > len(scan.frontier)
    unloaded = _below(page, scan.frontier) if at_frontier else set()
    unknown = page.keys - known - unloaded
    new = unknown - scan.met  # a new ad that is pinned to every page is new once
    scan.met |= page.keys
    if cumulative and not page.trouble:
        scan.known_pages = 0 if len(unknown) > scan.new_in_last_run else KNOWN_PAGES
        scan.new_in_last_run = len(unknown)
    elif new or known or page.known_ads:
        scan.known_pages = 0 if new else scan.known_pages + 1
    if not page.trouble and (page.end or _is_caught_up(scan, page, at_frontier)):
        state.gaps = [gap for gap in state.gaps if gap is not scan]
    elif scan.pages and scan not in state.gaps:
        state.gaps.append(scan)
    state.scanned_at = min((gap.previous_head or gap.since for gap in state.gaps), default=state.head_at)
    found = [
        FoundAd(ad, Priority.BACKLOG) if ad.key in unloaded else FoundAd(ad, Priority.NEW, scan.unseen_at)
        for ad in page.ads
    ]
    return found, new


def _is_caught_up(scan: Scan, page: ScannedPage, at_frontier: bool) -> bool:
    return at_frontier or scan.known_pages >= KNOWN_PAGES if page.caught_up is None else page.caught_up


def start_over_if_lost(gap: Scan, start: Cursor) -> None:
    """A saved request that keeps failing may hold a token that has expired."""
    if gap.failures >= MAX_FAILURES:
        gap.cursor = start
        gap.pages = gap.known_pages = gap.failures = gap.new_in_last_run = 0


def _below(page: ScannedPage, frontier: list[int]) -> set[int]:
    """Ads that are unknown only because the first load has yet to reach them."""
    last = max((place for place, ad in enumerate(page.ads) if ad.key in frontier), default=-1)
    return {ad.key for ad in page.ads[last + 1 :]}


def _move_frontier(state: ListState, page: ScannedPage, met: set[int]) -> None:
    state.frontier = [ad.key for ad in page.ads if ad.key not in met][-FRONTIER_ADS:] or state.frontier


def begin_sweep(state: ListState, head: Scan, number: int, *, due: bool) -> None:
    """A sweep starts with a quick scan and takes that one's pages, so that none is read twice."""
    if state.sweep and not state.sweep.pages:
        state.sweep.since = head.since
    elif not state.sweep and (due or (state.swept_at is None and state.load_failures < MAX_FAILURES)):
        state.sweep = Scan(head.cursor, head.since, state.swept_at)
        state.sweep_no, state.sweep_end, state.found_by_sweep = number, None, 0


def sweep(state: ListState, scan: Scan, page: ScannedPage, seen: set[int], *, cumulative: bool) -> list[FoundAd]:
    """`seen` are the keys on the page that any scan of this list has seen."""
    met, scan.met = scan.met | seen, set(page.keys)
    if scan.unseen_at is None:
        _move_frontier(state, page, met)
    # Where `depth` cut the last sweep, old ads move up into its last pages as others close.
    at_edge = not state.reached_end and scan.pages > state.swept_pages - (1 if cumulative else KNOWN_PAGES)
    if scan.unseen_at is None or at_edge:
        return [FoundAd(ad, Priority.BACKLOG) for ad in page.ads]
    if state.reached_end and not state.gaps:
        state.found_by_sweep += len(page.keys - met)
    return [FoundAd(ad, Priority.NEW, scan.unseen_at) for ad in page.ads]


def end_sweep_if_over(state: ListState, scan: Scan, page: ScannedPage, interval: timedelta) -> None:
    end: SweepEnd
    if page.trouble:
        loading = state.swept_at is None and scan.pages > 0
        if scan.failures < MAX_FAILURES and (loading or clock.now() < scan.since + interval):
            return
        end = "failed"
        state.load_failures += loading
    elif page.end == "end" and page.caught_up is None and _has_shrunk(state, scan, page):
        end, state.swept_at = "shrunk", scan.since
    elif page.end:
        end = "complete" if page.end == "end" and not scan.errors else "partial"
        state.swept_at, state.swept_pages, state.reached_end = scan.since, scan.pages, page.end != "depth"
        if state.found_by_sweep or state.found_by_scans:
            state.unsorted = state.found_by_sweep * 9 >= max(state.found_by_scans, 1)  # a tenth of its new ads
        state.found_by_scans, state.frontier = 0, []
    else:
        return
    state.sweep, state.sweep_end = None, end
    state.sweep_cut = page.end if end == "partial" and not scan.errors else None
    state.sweep_total = scan.total and scan.total - scan.other_rows


def _has_shrunk(state: ListState, scan: Scan, page: ScannedPage) -> bool:
    """Paging that breaks looks like an end. A list that states its total, or that it is empty, is believed."""
    says_so = scan.total is not None or (scan.pages == 1 and not page.ads and not page.known_ads)
    return not says_so and state.swept_pages >= LONG_LIST_PAGES and 4 * scan.pages < state.swept_pages


def backfill(window: Window, scan: Scan, page: ScannedPage) -> tuple[list[FoundAd], bool]:
    places = {ad.key: window.place(ad.entry.fields) for ad in page.ads}
    # A pinned ad comes with every page, and says nothing of how far back the page is.
    if here := {place for key, place in places.items() if key not in scan.met}:
        scan.known_pages = scan.known_pages + 1 if here == {"before"} else 0
    scan.met = set(page.keys)
    found = [
        FoundAd(ad, Priority.BACKFILL, backfill_id=window.id, dated=places[ad.key] == "within")
        for ad in page.ads
        if places[ad.key] in ("within", "unknown")
    ]
    return found, not page.end and scan.known_pages < KNOWN_PAGES and scan.failures < MAX_FAILURES
