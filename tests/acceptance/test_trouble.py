"""Trouble never deletes, and a site that says that everything is gone is not believed."""

import time
from datetime import timedelta

from crawler.demo.server import Reply
from crawler.ops.why.lookup import explain
from crawler.sources import paged_list, verdicts
from tests.support.lifecycle import CRAWL, DAY, RECHECK, SWEEP, live_fields, live_urls
from tests.support.shared_data import SHARED_DATA, needs_shared_data


def noted(project):
    return dict(project.sql("SELECT s.name, n.kind FROM site_notes n JOIN sites s ON s.id = n.site_id"))


def stall(hit):
    if hit.kind != "robots":
        time.sleep(1.5)


def test_each_kind_of_trouble_keeps_the_last_good_version_and_is_recorded(project, make_board):
    region = project.region()
    troubles = {
        "down": (lambda board: board.fail_with(503, "detail"), "trouble"),
        "limited": (lambda board: board.fail_with(429, "detail", {"Retry-After": "3600"}), "blocked"),
        "forbidden": (lambda board: board.fail_with(403, "detail"), "blocked"),
        "slow": (
            lambda board: setattr(board, "on_request", lambda hit: hit.kind == "detail" and stall(hit)),
            "trouble",
        ),
        "captcha": (lambda board: board.block("detail"), "blocked"),
        "redesigned": (lambda board: board.redesign("detail"), "unreadable"),
        "nameless": (lambda board: board.edit(board.ads[0], company=None), "unreadable"),
    }
    boards = {name: make_board() for name in troubles}
    for name, board in boards.items():
        board.post()
        region.add_site(name, board.definition(timeout="1s" if name == "slow" else None))
    region.run_cycle(*CRAWL)
    companies = live_fields(project, "company")
    assert len(companies) == len(boards)

    for name, (begin, _) in troubles.items():
        begin(boards[name])
    for _ in range(3):
        region.run_cycle(*RECHECK, after=DAY)
    assert live_fields(project, "company") == companies
    assert noted(project) == {name: kind for name, (_, kind) in troubles.items()}
    assert not region.run_cycle("generate")["generate"], "every one of them backs off"

    for board in boards.values():
        board.recover()
        board.on_request = None
        board.edit(board.ads[0], company="Recovered Ltd")
    region.run_cycle(*RECHECK, after=DAY)
    assert live_fields(project, "company") == dict.fromkeys(companies, "Recovered Ltd")


def test_a_field_may_go_while_other_ads_show_that_its_selector_works(project, board, make_board, region):
    region.configure(recheck=0)
    board.validators = False
    api = make_board(style="api")
    region.add_site("api", api.definition())
    (edited, _), listed = board.post(2), api.post(2)
    region.run_cycle(*CRAWL)
    companies = live_fields(project, "company")

    for ad in listed:
        api.edit(ad, company=None)
    board.edit(edited, company=None)
    region.run_cycle(*CRAWL)
    assert live_fields(project, "company") == companies
    assert noted(project) == {"api": "unreadable", "jobs": "unreadable"}

    api.edit(listed[1], company=companies[listed[1].url])
    region.run_cycle(*CRAWL)
    assert live_fields(project, "company") == companies | {edited.url: None, listed[0].url: None}


def test_a_new_ad_that_met_a_maintenance_page_arrives_within_the_target(project, board, region):
    (ad,) = board.post()
    board.route(ad.path, "<p>We will be back soon.")
    region.run_cycle(*CRAWL)
    board.route(ad.path, None)
    region.run_cycle(*CRAWL, after=timedelta(minutes=61))
    assert live_urls(project) == {ad.url}


def test_a_list_that_times_out_expires_nothing(project, make_board):
    region, api = project.region(sweep=0), make_board(style="api", per_page=25)
    api.post(50)
    region.add_site("api", api.definition())
    region.run_cycle()
    region.add_site("api", api.definition(timeout="200ms"))
    api.on_request = stall

    region.run_cycle("frontpage")
    region.run_cycle("frontpage")
    report = region.run_cycle()

    assert len(region.searchable_urls()) == 50
    assert report["frontpage"]["lists_failed"] == 1
    assert project.sql("SELECT problem_kind FROM lists") == [("network",)]


@needs_shared_data
def test_a_block_page_expires_nothing_and_an_empty_list_expires_all(project, make_board):
    region, board = project.region(sweep=0), make_board(per_page=2)
    board.post(4)
    region.add_site("jobs", board.definition(linkpage=False, frontpage={"empty": ".Search-Nothing"}))
    region.run_cycle(*CRAWL)
    board.post()
    board.route("/jobs?page=2", (SHARED_DATA / "pages" / "jobsdb_hk_browser_upgrade.html").read_bytes())

    for _ in range(3):
        report = region.run_cycle(*CRAWL, after=timedelta(minutes=20))
        assert any("blocked" in problem for problem in report.problems)
    assert live_urls(project) == board.live_urls()

    board.route("/jobs?page=2", None)
    board.route("/jobs", (SHARED_DATA / "pages" / "asus_list_empty.html").read_bytes())
    for _ in range(3):
        report = region.run_cycle(*CRAWL, after=timedelta(minutes=20))
    assert (live_urls(project), report.problems) == (set(), [])


def test_a_site_that_answers_404_for_everything_is_held_until_it_recovers_or_is_released(project, board, region):
    ads = board.post(14)
    region.run_cycle()
    everything = board.live_urls()

    board.fail_with(404, "detail")
    for wait in (DAY, SWEEP):
        report = region.run_cycle(after=wait)
        assert report["fetch"]["held"] == 14
        assert any("freshcrawl release hk jobs" in problem for problem in report.problems)
    assert region.searchable_urls() == everything
    assert "held" in explain(project.home, ads[0].url)[0].notes[0]

    board.recover()
    board.close(ads[0], keep_listed=True)
    assert not region.run_cycle(after=SWEEP).problems
    assert region.searchable_urls() == board.live_urls()

    for ad in ads[1:]:
        board.close(ad, keep_listed=True)
    region.run_cycle(*CRAWL, after=DAY)
    (new,) = board.post()
    region.run_cycle(*CRAWL, after=SWEEP)
    assert len(live_urls(project)) == 14
    assert "13 held removals applied" in project.cli("release", "hk", "jobs").stdout
    assert region.searchable_urls() == {new.url}
    assert not region.run_cycle(*CRAWL).problems


def test_the_guard_counts_across_cycles_and_only_ads_that_are_still_listed(project, board, make_board, region):
    clearing = make_board()
    region.add_site("clearing", clearing.definition())
    leaving = clearing.post(13)[1:]
    early = board.post(6)
    region.run_cycle(*CRAWL)
    late = board.post(6)
    region.run_cycle(*CRAWL, after=timedelta(hours=6))

    for ad in leaving:
        clearing.close(ad)
    for ad in [*early, *late]:
        board.route(ad.path, Reply(status=404))
    region.run_cycle(*CRAWL, after=timedelta(hours=19))
    assert live_urls(project) == clearing.live_urls() | {ad.url for ad in late}, "six are too few to doubt"
    assert region.run_cycle(*CRAWL, after=timedelta(hours=6))["fetch"]["held"] == 6
    assert live_urls(project) == clearing.live_urls() | {ad.url for ad in late}


def test_a_hold_brings_the_sweep_forward_that_settles_it(project, board, region):
    region.configure(recheck=0)
    board.per_page, ads = 2, board.post(17)  # too long for a quick scan to be a sweep
    region.run_cycle(*CRAWL)
    for ad in ads[:12]:
        board.close(ad)
    assert region.run_cycle(*CRAWL)["fetch"]["held"] == 12
    region.run_cycle(*CRAWL)
    assert live_urls(project) == board.live_urls()


def test_a_budget_shorter_than_the_delay_starves_no_new_ad(project, board, region):
    (ad,) = board.post()
    region.run_cycle("frontpage")
    second = board.route("/more", "<p>Weld pipes</p>")
    fetch = '<html-to-xml><http url="{}"/></html-to-xml>'.format
    part = '<var-def name="{}"><xpath expression="string({})">{}</xpath></var-def>'.format
    result = "<ad><title>${title}</title><description>${text}</description></ad>"
    config = part("title", "//h1", fetch("${url}")) + part("text", "//p", fetch(second))
    config += f'<var-def name="result"><template><![CDATA[{result}]]></template></var-def>'
    region.write("linkpage/jobs.xml", f"<config>{config}</config>")
    region.add_site("jobs", board.definition(delay="1s") | {"linkpage": {"harvest": "jobs.xml", "result": "result"}})
    region.configure(budget="1ms", background="2s")
    board.on_request = lambda hit: hit.kind == "detail" and time.sleep(2)

    region.run_cycle("linkpage", "classify")

    assert live_urls(project) == {ad.url}
    assert (board.requested("detail"), board.requested("other")) == ([ad.path], ["/more"])


def test_a_fault_of_ours_on_one_page_stops_no_other(project, board, make_board, region, monkeypatch):
    def failing(read, marker):
        return lambda site, *rest: 1 / 0 if marker in f"{site.name} {rest[-1]}" else read(site, *rest)

    other, (bad, *good) = make_board(), board.post(3)
    other.post()
    region.add_site("unlucky", other.definition())
    monkeypatch.setattr(verdicts.ads, "read_ad", failing(verdicts.ads.read_ad, bad.url))
    monkeypatch.setattr(paged_list, "read_list", failing(paged_list.read_list, "unlucky"))

    problems = region.run_cycle(*CRAWL).problems

    assert live_urls(project) == {ad.url for ad in good}
    assert len(problems) == 2 and all("ZeroDivisionError" in problem for problem in problems)


def test_a_filter_pattern_that_runs_out_of_time_takes_no_ad_out(project, board, region):
    board.post(number=int("1" * 80 + "2"))
    region.run_cycle(*CRAWL)

    region.write("conf/regex-urlfilter.txt", "-/(1|11)+$\n+.\n")
    problems = region.run_cycle(*RECHECK, after=DAY).problems

    assert "took more than" in problems[0]
    assert live_urls(project) == board.live_urls()
