from datetime import timedelta

import pytest

from crawler.config import clock
from crawler.config.request import Request
from crawler.extraction.records import Cursor, Entry
from crawler.scans import rules
from crawler.sources.source import KeyedEntry, ScannedPage, Trouble
from crawler.storage.downloads import Priority
from crawler.storage.lists import ListState, Scan

START, NEXT = Cursor(Request("http://a.hk/")), Cursor(Request("http://a.hk/?page=2"))
DOWN = ScannedPage(trouble=Trouble("http", "HTTP 503"))


def page(*keys, end=None, **more):
    ads = tuple(KeyedEntry(key, key, f"http://a.hk/{key}", Entry(f"http://a.hk/{key}")) for key in keys)
    return ScannedPage(ads, None if end else NEXT, end, **more)


def new_state(**values):
    return ListState(1, None, None, values.pop("swept_at", None), False, None, None, **values)


def new_scan(**values):
    return Scan(START, clock.now(), clock.now() - timedelta(minutes=5), **values)


def pages_read_by_quick_scan(pages, known, state=None, scan=None):
    state, scan = state or new_state(), scan or new_scan()
    for number, one in enumerate(pages, 1):
        rules.advance(scan, one)
        rules.quick_scan(state, scan, one, one.keys & known, cumulative=False)
        if scan not in state.gaps:
            return number
    return None


def end_of_sweep(pages, state):
    state.sweep = scan = new_scan()
    for one in pages:
        rules.advance(scan, one)
        rules.end_sweep_if_over(state, scan, one, timedelta(hours=2))
    return state.sweep_end


def test_a_quick_scan_stops_after_two_pages_of_known_ads():
    assert pages_read_by_quick_scan([page(9, 8), page(7, 6), page(5, 4), page(3, 2)], known={7, 6, 5, 4, 3, 2}) == 3


def test_a_new_pinned_ad_does_not_keep_a_scan_going():
    assert pages_read_by_quick_scan([page(99, key) for key in range(9)], known=set(range(9))) == 3


def test_a_scan_that_meets_trouble_stays_as_a_gap_at_its_page():
    state, scan = new_state(), new_scan()
    assert pages_read_by_quick_scan([page(9), DOWN], set(), state, scan) is None
    assert (state.gaps, scan.cursor, scan.pages) == ([scan], NEXT, 1)


def test_a_gap_that_keeps_failing_starts_again_from_the_top():
    gap = new_scan(pages=4, failures=3)
    gap.cursor = NEXT
    rules.start_over_if_lost(gap, START)
    assert (gap.cursor, gap.pages) == (START, 0)


def test_ads_below_the_first_load_boundary_are_backlog():
    found, new = rules.quick_scan(new_state(), new_scan(frontier=[5]), page(6, 5, 4), {5}, cumulative=False)
    assert (new, found[-1].priority) == ({6}, Priority.BACKLOG)


def test_a_repeated_page_ends_a_list_and_depth_only_cuts_it():
    scan = new_scan()
    rules.advance(scan, page(1, 2))
    assert rules.bounded(scan, page(2, 1), depth=50).end == "end"
    assert rules.bounded(scan, page(3, 4), depth=2).end == "depth"
    assert rules.bounded(scan, page(3, 4), depth=3).end is None


@pytest.mark.parametrize(
    ("pages", "swept_pages", "end"),
    [
        ([page(1), page(2, end="end")], 2, "complete"),
        ([page(1), page(2, end="depth")], 2, "partial"),
        ([page(1, end="unproven")], 1, "partial"),
        ([page(1), DOWN, page(2, end="end")], 2, "partial"),
        ([page(1), DOWN, DOWN, DOWN], 2, "failed"),
        ([page(1, end="end")], 12, "shrunk"),
        ([page(1, end="end", total=1)], 12, "complete"),
        ([page(end="end")], 12, "complete"),
    ],
)
def test_only_a_sweep_that_reached_a_believable_end_is_complete(pages, swept_pages, end):
    assert end_of_sweep(pages, new_state(swept_at=clock.now(), swept_pages=swept_pages)) == end


@pytest.mark.parametrize(("by_sweep", "unsorted"), [(1, False), (2, True)])
def test_a_list_is_unsorted_once_sweeps_find_a_tenth_of_its_new_ads(by_sweep, unsorted):
    state = new_state(found_by_scans=18, found_by_sweep=by_sweep)
    end_of_sweep([page(1, end="end")], state)
    assert state.unsorted is unsorted
