"""One board in regions/_shared, and several regions."""

from collections import Counter
from datetime import timedelta

import pytest
import yaml

PLACES = ("Sydney, NSW", "Singapore", "Sha Tin, Hong Kong", "London", "Melbourne or Singapore")


@pytest.fixture
def regions(project):
    return {code: project.region(code, country=code.upper(), shared=True) for code in ("au", "sg", "hk")}


def share(project, definition):
    folder = project.home.regions / "_shared" / "crawl"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "website.globe.yaml").write_text(yaml.safe_dump(definition))


def post(board, times=1):
    """The URLs that each region should show."""
    urls = {place: {ad.url for ad in board.post(times, location=place)} for place in PLACES}
    both = urls[PLACES[4]]
    return {"au": urls[PLACES[0]] | both, "sg": urls[PLACES[1]] | both, "hk": urls[PLACES[2]]}


def shown(regions):
    return {code: region.searchable_urls() for code, region in regions.items()}


def most_requests(board):
    most = max(Counter(board.requested("list") + board.requested("detail")).values())
    board.requests.clear()
    return most


def test_each_region_takes_its_own_ads_and_each_page_is_requested_once(project, board, regions):
    share(project, board.definition())
    wanted = post(board, times=7)
    (vague,) = board.post(location="Harbour Studio")
    reports = [region.run_cycle() for region in regions.values()]
    assert shown(regions) == wanted
    assert (len(board.requested("detail")), most_requests(board)) == (36, 1)
    assert [report["classify"]["no_country"] for report in reports] == [1, 1, 1]
    assert "its country is not known" in " ".join(project.cli("why", vague.url).stdout.split())
    (site,) = (one for one in project.json("freshness")["regions"][0]["sites"] if one["site"] == "globe")
    assert [found["kind"] for found in site["findings"]] == ["no_country"]

    # The region that came first stops, and the others go on.
    later = post(board)
    del regions["au"], wanted["au"]
    for region in regions.values():
        region.run_cycle()
    assert shown(regions) == {code: urls | later[code] for code, urls in wanted.items()}
    assert most_requests(board) == 1

    regions["hk"].write("conf/location.csv", "# extends=builtin\nid,aliases\nHK-CW,Harbour Studio\n")
    project.cli("backfill", "hk", "--mode", "replay", "--from", "2020-01-01", "--to", "2099-01-01")
    assert vague.url in regions["hk"].searchable_urls()


def test_regions_that_run_at_once_share_their_requests(project, board, regions):
    share(project, board.definition(delay="50ms"))
    post(board, times=6)
    del regions["hk"]
    for step in ("frontpage", "linkpage"):
        running = [project.start("run", code, "--step", step) for code in regions]
        assert [process.communicate(timeout=120) and process.returncode for process in running] == [0, 0]
    assert len(board.requested("list") + board.requested("detail")) <= 33 + 2
    assert project.sql("SELECT count(*) FROM contents")[0].count == 2 * 30


def test_regions_that_began_apart_come_to_scan_and_sweep_together(project, make_board, regions):
    board, first, second = make_board(style="api", per_page=2), regions["au"], regions["sg"]
    share(project, board.definition(scan="50m"))
    wanted = post(board, times=2)
    first.run_cycle()
    second.run_cycle(after=timedelta(minutes=30))
    closed = next(ad for ad in board.ads if ad.fields["location"] == PLACES[4])
    board.close(closed, "unlist")
    board.requests.clear()
    for minutes in (95, 35):
        first.run_cycle(after=timedelta(minutes=minutes))
        second.run_cycle(after=timedelta(minutes=3))
        assert len(board.requested("list")) >= 5 and most_requests(board) == 1
    assert second.searchable_urls() == wanted["sg"] - {closed.url}


def test_a_sweep_does_not_mix_a_new_first_page_with_old_later_ones(project, make_board, regions):
    board = make_board(style="api", per_page=2)
    share(project, board.definition())
    board.post(12, location="Singapore")
    regions["au"].run_cycle("frontpage")
    board.post(1, location="Singapore")
    regions["au"].run_cycle("frontpage")
    regions["sg"].run_cycle()
    assert regions["sg"].searchable_urls() == board.live_urls()

    # An erasure reaches the pages that wait for other regions too.
    ad = board.ads[-1]
    holding = "SELECT key FROM shared_pages WHERE position(%s::bytea IN body) > 0", ad.fields["company"]
    assert project.sql(*holding)
    project.cli("block", "--url", ad.url, "--reason", "asked", "--erase", "--yes")
    assert not project.sql(*holding)
