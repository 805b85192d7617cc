"""A board in GBK that Web-Harvest configs read, in the cycle."""

from datetime import timedelta

import pytest
import yaml

from crawler.config.bundled import bundled
from crawler.demo.pages import BLOCK_PAGE
from crawler.demo.server import Reply
from tests.support.scans import list_row, repeats, seen_urls, until, urls_of

EXAMPLE = bundled("regions") / "cn"


@pytest.fixture
def board(make_board):
    return make_board(style="legacy", per_page=2)


@pytest.fixture
def region(project, board):
    region = project.region("cn", country="CN")
    for path in ("frontpage/abacus.xml", "linkpage/abacus.xml"):
        region.write(path, (EXAMPLE / path).read_text(encoding="utf-8"))
    definition = yaml.safe_load((EXAMPLE / "crawl/website.abacus.yaml").read_text(encoding="utf-8"))
    region.add_site("jobs", definition | {"start": board.url})
    return region


def pages_read(board):
    """Since the last call."""
    pages = [int(path.partition("page=")[2] or 1) for path in board.requested("list")]
    board.requests.clear()
    return pages


def test_ads_arrive_after_one_request_each_and_are_rechecked(board, region):
    ads = board.post(9)

    assert region.run_cycle()["frontpage"]["complete_sweeps"] == 1

    documents = region.documents()
    assert set(documents) == board.live_urls()
    for ad in ads:
        for name in ("title", "company", "location", "salary"):
            assert documents[ad.url][name] == ad.fields[name]
    assert repeats(hit.path for hit in board.requests) == []

    board.edit(ads[0], title="高级焊工")
    board.close(ads[1], "404")
    board.close(ads[2], "text", keep_listed=True)
    board.close(ads[3], "redirect")
    region.run_cycle(after=timedelta(days=1, minutes=1))

    documents = region.documents()
    assert set(documents) == board.live_urls()
    assert documents[ads[0].url]["title"] == "高级焊工"


def test_a_quick_scan_doubles_its_depth_while_that_brings_new_ads(project, board, region):
    board.post(40)
    region.run_cycle("frontpage")
    assert pages_read(board) == list(range(1, 21))

    for new_ads, depth in ((0, 2), (1, 4), (7, 8)):
        board.post(new_ads)
        region.run_cycle("frontpage")
        assert pages_read(board) == list(range(1, depth + 1))
        assert seen_urls(project) == board.live_urls()


def test_a_run_cut_short_resumes_from_its_captures(project, board, region):
    board.post(24)
    region.configure(delay="150ms", budget="1m", background="400ms")
    read = []

    def cycle():
        region.run_cycle("frontpage")
        pages = pages_read(board)
        assert repeats(pages) == []
        read.extend(pages)

    assert until(lambda: read and list_row(project).swept_at, cycle) > 2

    assert [page for page in read if page > 2] == list(range(3, 13))
    assert seen_urls(project) == board.live_urls()
    assert project.sql("SELECT owner FROM captures WHERE role = 'walk'") == []


def test_a_budget_of_one_request_loses_no_ad_of_a_burst(project, board, region):
    board.post(30)
    region.run_cycle("frontpage")
    region.configure(budget="300ms", background=0)
    board.latency = 0.31
    burst = board.post(9)
    for _ in range(3):
        board.requests.clear()
        region.run_cycle("frontpage")
        assert len(board.requests) <= 1
        burst += board.post()

    region.configure(budget="1m")
    board.latency = 0
    for _ in range(2):
        region.run_cycle("frontpage")

    assert urls_of(burst) <= seen_urls(project)
    assert max(pages_read(board)) <= 16 < len(board.ads) // 2
    assert list_row(project).progress["gaps"] == []


def test_a_block_on_a_later_page_is_not_the_lists_end(project, board, region):
    board.post(10)
    board.route(f"{board.style.list_path}?page=3", Reply(BLOCK_PAGE))

    report = region.run_cycle("frontpage")

    assert "blocked" in report.problems[0]
    assert (report["frontpage"]["complete_sweeps"], len(seen_urls(project))) == (0, 4)
    board.route(f"{board.style.list_path}?page=3", None)
    region.run_cycle("frontpage")
    assert seen_urls(project) == board.live_urls()


def test_a_request_outside_the_site_is_reported_with_its_line(board, region, make_board):
    outside = make_board()
    region.write("frontpage/abacus.xml", f'<config>\n<http url="{outside.url}"/></config>')

    [problem] = region.run_cycle("frontpage").problems

    assert "outside the site's origins" in problem and "abacus.xml:2" in problem
    assert outside.requests == []


def test_lists_that_the_time_box_cannot_hold_wait_for_the_next_cycle(project, board, region):
    definition = yaml.safe_load((region.folder / "crawl/website.jobs.yaml").read_text(encoding="utf-8"))
    for number in range(59):
        region.add_site(f"jobs{number}", definition | {"start": f"{board.url}?site={number}", "connections": 60})
    region.configure(budget="1s", background="1s")
    board.post(1)
    board.latency = 0.3

    assert region.run_cycle("frontpage")["frontpage"]["lists_postponed"] > 30
    assert len(board.requested("list")) < 30
    assert project.sql("SELECT FROM segments WHERE state <> 'sealed'") == []
