"""Quick scans, gaps, sweeps and first loads."""

from datetime import timedelta

import pytest

from crawler.demo.server import Reply
from tests.support.scans import backlog_urls, list_row, live_urls, repeats, seen_urls, until, urls_of

SWEEP = timedelta(hours=2, minutes=1)


@pytest.fixture
def scan(board, region):
    """Runs frontpage. Afterwards the board's record holds that step's requests alone."""

    def run(**options):
        board.requests.clear()
        return region.run_cycle("frontpage", **options)

    return run


def test_pinned_ads_neither_stop_a_scan_nor_keep_it_going(project, board, scan):
    board.post(80)
    board.post(25, pinned=True)
    scan()

    board.post(25)
    scan()
    assert seen_urls(project) == board.live_urls()
    assert len(board.requested("list")) == 5

    board.post(pinned=True)
    assert scan().problems == []
    assert seen_urls(project) == board.live_urls()
    assert len(board.requested("list")) == 3


def test_a_first_page_of_nothing_but_pinned_ads_does_not_stop_a_scan(project, board, scan):
    board.post(40)
    scan()
    board.post(15, position=10)
    scan()
    assert seen_urls(project) == board.live_urls()


def test_a_sweep_finds_what_an_unsorted_list_hides(project, board, scan):
    board.post(50)
    scan()
    first_sweep = list_row(project).swept_at
    [hidden] = board.post(position=35)

    scan(after=timedelta(minutes=5))
    assert hidden.url not in seen_urls(project)
    scan(after=SWEEP)

    assert hidden.url in seen_urls(project)
    assert repeats(board.requested("list")) == []
    assert list_row(project).unsorted
    assert [arrival.unseen_at for arrival in project.sql("SELECT * FROM arrivals")] == [first_sweep]


def test_a_sorted_list_is_not_called_unsorted_when_new_ads_move_under_a_slow_sweep(project, board, region, scan):
    board.post(60)
    scan()
    region.configure(background=0)
    scan(after=SWEEP)
    board.post(60)
    scan()
    region.configure(background="1m")
    assert scan()["frontpage"]["complete_sweeps"] == 1
    assert not list_row(project).unsorted


def test_reaching_depth_is_reported_only_while_ads_are_still_new(project, board, region, scan):
    region.add_site("jobs", board.definition(depth=2))
    board.post(50)
    assert scan()["frontpage"]["incomplete_sweeps"] == 1

    board.post(11)
    assert scan().problems == []
    board.post(25)
    [problem] = scan().problems
    assert "Raise `depth`" in problem
    assert len(board.requested("list")) == 2

    region.add_site("jobs", board.definition(depth=20))
    old = board.live_urls() - seen_urls(project)
    assert scan(after=SWEEP)["frontpage"]["complete_sweeps"] == 1
    assert seen_urls(project) == board.live_urls()
    assert urls_of(board.ads[:30]) <= old & backlog_urls(project)


def test_during_a_first_load_a_burst_is_read_whole_and_old_ads_stay_backlog(project, board, region, scan):
    old = board.post(100)
    board.post(30, pinned=True)
    region.configure(background=0)
    scan()
    burst = board.post(45)
    board.route("/jobs?page=3", Reply(status=404))
    scan()
    board.route("/jobs?page=3", None)

    scan()
    assert urls_of(burst) <= seen_urls(project) - backlog_urls(project)
    assert len(urls_of(old) & seen_urls(project)) < 30

    region.configure(background="1m")
    scan()
    assert seen_urls(project) == board.live_urls()
    assert seen_urls(project) - backlog_urls(project) == urls_of(burst)


def test_a_scan_succeeds_only_once_its_gap_is_closed(project, board, scan):
    board.post(20)
    scan()
    last_success = list_row(project).scanned_at
    board.post(50)
    board.route("/jobs?page=4", Reply(status=404))

    for _ in range(5):
        assert "HTTP 404" in scan().problems[0]
        assert board.requested("list").count("/jobs?page=4") == 1
        assert list_row(project).scanned_at == last_success
    board.route("/jobs?page=4", None)
    scan()

    row = list_row(project)
    assert (row.scanned_at, row.problem, row.progress["gaps"]) == (row.tried_at, None, [])
    assert seen_urls(project) == board.live_urls()


def test_one_page_a_cycle_still_loses_nothing_and_piles_up_no_gaps(project, board, region, scan):
    board.post(20)
    scan()
    region.configure(budget="400ms", background=0)
    board.latency = 0.41
    for _ in range(4):
        board.post(15)
        scan()
    assert 1 <= len(list_row(project).progress["gaps"]) <= 2

    region.configure(background="1m")
    board.latency = 0
    until(lambda: not list_row(project).progress["gaps"], scan, at_most=2)
    assert seen_urls(project) == board.live_urls()


def test_a_page_that_keeps_failing_does_not_hold_up_the_sweeps_of_other_lists(project, board, region, make_board):
    other = make_board()
    region.add_site("jobs", board.definition(start=[board.url, other.url]))
    board.post(30)
    board.route("/jobs?page=2", Reply(status=404))
    other.post(40)
    for _ in range(3):
        region.run_cycle("frontpage")
    [hidden] = other.post(position=35)

    region.run_cycle("frontpage", after=SWEEP)

    assert hidden.url in seen_urls(project)


def test_a_short_outage_does_not_cost_a_sweep(project, board, scan):
    board.post(30)
    scan()
    board.fail_with(404, "list")
    scan(after=SWEEP)
    board.recover()
    assert scan()["frontpage"]["complete_sweeps"] == 1


def test_with_sweep_0_each_cycle_reads_each_page_once_and_two_close_an_ad(project, make_board):
    board, region = make_board(style="api"), project.region(sweep=0)
    region.add_site("jobs", board.definition())
    ads = board.post(35)
    region.run_cycle("frontpage", "classify")
    board.close(ads[0])

    for expected in (urls_of(ads), board.live_urls()):
        board.requests.clear()
        region.run_cycle("frontpage", "classify", after=SWEEP)
        assert live_urls(project) == expected
        assert repeats(board.requested("list")) == []


def test_a_next_selector_that_broke_closes_nothing_but_a_list_that_shrank_does(project, board, region, scan):
    region.configure(sweep=0)
    region.add_site("jobs", board.definition(linkpage=False))
    ads = board.post(30)
    region.run_cycle("frontpage", "classify")

    region.add_site("jobs", board.definition(linkpage=False, frontpage={"next": "a.onward"}))
    for _ in range(3):
        assert "`next` selector matches nothing" in scan().problems[0]
    assert live_urls(project) == urls_of(ads)

    for ad in ads[:20]:
        board.close(ad)
    assert scan().problems == scan(after=timedelta(hours=25)).problems == []
    assert live_urls(project) == board.live_urls()


def test_paging_that_breaks_closes_nothing_until_the_shorter_list_is_released(project, make_board):
    board, region = make_board(style="api", per_page=2), project.region(sweep=0)
    region.add_site("jobs", board.definition(frontpage={"total": None}))
    ads = board.post(30)
    region.run_cycle("frontpage", "classify")

    for ad in ads[:28]:
        board.close(ad)
    for _ in range(3):
        assert "less than a quarter of its pages" in region.run_cycle("frontpage").problems[0]
    assert live_urls(project) == urls_of(ads)

    assert "shorter list is accepted" in project.cli("release", "hk", "jobs").stdout
    assert region.run_cycle("frontpage").problems == region.run_cycle("frontpage", after=SWEEP).problems == []
    assert live_urls(project) == board.live_urls()
