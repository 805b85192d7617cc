import http.client
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from crawler.config.regions import site_from_mapping
from crawler.demo import Board, Reply
from crawler.demo.styles import STYLES
from crawler.demo.texts import write_ad
from crawler.extraction.ads import read_ad
from crawler.extraction.lists import read_list
from crawler.extraction.records import Cursor
from tests.support.demo_reader import crawl, fetch


@pytest.fixture
def board():
    with Board() as board:
        yield board


def site_of(board):
    return site_from_mapping("board", board.definition())


def first_page(board):
    site = site_of(board)
    return read_list(site, Cursor(site.starts[0]), fetch(board.url))


def get(url, **headers):
    return requests.get(url, headers=headers, allow_redirects=False, timeout=10)


@pytest.mark.parametrize("style", STYLES)
def test_a_boards_definition_reads_what_it_published(style):
    with Board(style, per_page=4) as board:
        assert first_page(board).outcome == "empty"
        board.post(9)
        board.post(pinned=True, title="R&D <script> 喆", company='"Q" </script>')
        found = crawl(site_of(board))
        assert found.keys() == board.live_urls()
        for ad in board.ads:
            assert found[ad.url].items() >= ad.fields.items()
            assert found[ad.url]["posted"]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(("fault", "outcome"), [(Board.block, "blocked"), (Board.redesign, "broken")])
def test_a_fault_is_recognised_until_the_board_recovers(style, fault, outcome):
    with Board(style) as board:
        (ad,) = board.post()
        fault(board)
        assert first_page(board).outcome == outcome
        if style != "api":
            assert read_ad(site_of(board), fetch(ad.url), {}).outcome == outcome
        board.recover()
        assert first_page(board).outcome == "ok"


@pytest.mark.parametrize("style", sorted(STYLES.keys() - {"api"}))
def test_a_closing_notice_is_recognised(style):
    with Board(style) as board:
        ad, _ = board.post(2)
        board.close(ad, "text")
        assert read_ad(site_of(board), fetch(ad.url), {}).outcome == "expired"


def test_the_list_is_newest_first_below_the_pinned_ads(board):
    (pinned,) = board.post(pinned=True)
    old, new = board.post(2)
    (deep,) = board.post(position=1)
    assert [entry.link for entry in first_page(board).entries] == [ad.url for ad in (pinned, new, deep, old)]


@pytest.mark.parametrize(("how", "status"), [("404", 404), ("410", 410), ("redirect", 302), ("unlist", 200)])
def test_an_ad_closes_and_reopens(board, how, status):
    ad, kept = board.post(2)
    board.close(ad, how)
    board.close(kept, how, keep_listed=True)
    assert (get(ad.url).status_code, board.live_ads()) == (status, [])
    assert [entry.link for entry in first_page(board).entries] == [kept.url]
    board.reopen(ad)
    board.reopen(kept)
    assert crawl(site_of(board)).keys() == {ad.url, kept.url}


def test_a_moved_ad_redirects(board):
    (ad,) = board.post()
    old = ad.url
    board.move(ad)
    assert fetch(old).url == ad.url != old


@pytest.mark.parametrize(("given", "asked"), [("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since")])
def test_only_an_edit_changes_the_validators(board, given, asked):
    (ad,) = board.post()
    first = get(ad.url)
    assert get(ad.url).text != first.text
    assert get(ad.url, **{asked: first.headers[given]}).status_code == 304
    board.edit(ad, title="Baker")
    assert "Baker" in get(ad.url, **{asked: first.headers[given]}).text


def test_requests_are_recorded_with_their_answers(board):
    (ad,) = board.post()
    board.fail_with(429, pages="detail", headers={"Retry-After": "7"})
    drip = board.route("/drip", lambda hit: Reply([b"a", b"b"], 201))
    assert get(ad.url).headers["Retry-After"] == "7"
    assert get(drip, Probe="1").text == "ab"
    assert board.requests[-1].headers["probe"] == "1"
    get(board.url)
    get(f"{board.origin}/robots.txt")
    seen = [(hit.kind, hit.status, hit.in_flight) for hit in board.requests]
    assert seen == [("detail", 429, 1), ("other", 201, 1), ("list", 200, 1), ("robots", 200, 1)]


def test_stopping_ends_slow_answers_and_idle_connections(board):
    idle = http.client.HTTPConnection(board.host, timeout=10)
    for _ in range(2):
        idle.request("GET", "/jobs")
        response = idle.getresponse()
        assert not response.will_close
        response.read()
    board.latency = 3600
    with ThreadPoolExecutor(2) as pool:
        for _ in range(2):
            pool.submit(get, board.url)
        while len(board.requests) < 4:
            time.sleep(0.01)
        board.stop()
    assert max(hit.in_flight for hit in board.requests) == 2
    assert idle.sock.recv(1) == b""


def test_overrides_merge_into_the_definition(board):
    definition = board.definition(delay=0, frontpage={"next": None}, linkpage=False)
    assert (definition["delay"], definition["linkpage"], definition["frontpage"]["items"]) == (0, False, "li.job")
    assert "next" not in definition["frontpage"]


def test_boards_open_together_write_different_ads(board):
    with Board() as other:
        assert board.post()[0].fields != other.post()[0].fields
        assert other.post_copy(board.ads[0]).fields == board.ads[0].fields


@pytest.mark.parametrize("market", ["hk", "hk-zh"])
def test_no_two_ads_share_a_company(market):
    numbers = [*range(700), *range(3000, 3700), *range(19_300, 20_000)]
    companies = [write_ad(market, seed, number)["company"] for seed in (0, 1, 255) for number in numbers]
    assert len(set(companies)) == len(companies)
