"""Closed ads leave search in time, however a board closes them, and live ones never do."""

import itertools
import json
from datetime import timedelta

import pytest

from crawler.config import clock
from crawler.demo.server import Reply
from crawler.ops.health.definitions import read_files
from crawler.ops.health.metrics import exposition
from crawler.ops.health.report import look
from crawler.storage.migrations import open_database
from tests.support import closing

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
SWEEP = 2 * HOUR
JSON = {"Content-Type": "application/json"}
ROWS = {"items": "li", "link": "a::attr(href)", "fields": {"title": "a"}}


def report(project):
    with open_database(project.home.db_url) as db:
        return look(db, read_files(project.home))


def standing(project, name="jobs"):
    return next(site for site in report(project).regions[0].sites if site.name == name)


def said(project, name="jobs"):
    return {found.kind: found.message for found in standing(project, name).findings}


def test_every_kind_of_notice_closes_its_ad_at_the_first_sweep_with_no_selector(project, board):
    region = project.region()
    region.add_site("jobs", board.definition(linkpage={"expired": None}))
    ads = board.post(20)
    board.edit(ads[10], description="Apply early. We close this ad once the position has been filled.")
    region.run_cycle()
    for ad, words in zip(ads, closing.BANNERS, strict=False):
        closing.close_with_banner(board, ad, words)
    closing.close_with_notice(board, ads[5])
    closing.close_with_notice(board, ads[6], title="Job unavailable")
    closing.send_away(board, ads[7])
    board.close(ads[8], "text")
    board.edit(ads[11], description=ads[11].fields["description"] + " The senior position has been filled.")
    region.run_cycle(after=SWEEP)
    assert region.searchable_urls() == board.live_urls()
    region.run_cycle(after=DAY)
    assert region.searchable_urls() == board.live_urls()


def test_an_ad_that_closes_while_its_cycle_is_interrupted_does_not_wait_for_its_recheck(project, region, board):
    board.post(3)
    region.run_cycle()
    ad, _ = board.post(2)
    region.run_cycle("frontpage", "linkpage", "classify", after=MINUTE)
    board.close(ad, "404")
    region.run_cycle(after=SWEEP)
    assert region.searchable_urls() == board.live_urls()
    assert "closing" not in said(project)


def test_a_banner_on_a_listed_ad_closes_it_only_once_it_leaves_its_list(region, board):
    ad, _ = board.post(2)
    region.run_cycle()
    closing.serve(board, ad, closing.with_banner(closing.page_of(ad), "This role is closed"))
    region.run_cycle(after=DAY)
    assert ad.url in region.searchable_urls()
    board.close(ad, "unlist")
    region.run_cycle(after=SWEEP)
    assert region.searchable_urls() == board.live_urls()


def test_an_unlisted_ad_whose_page_answers_is_reported_then_closed_after_unlisted_and_returns(project, region, board):
    ad, dated, _ = board.post(3)
    region.add_site("jobs", board.definition(linkpage={"fields": {"valid_through": ".until"}}))
    until = f"<body><p class=until>{clock.now() + 30 * DAY:%Y-%m-%d}</p>"
    closing.serve(board, dated, closing.page_of(dated).replace("<body>", until))
    region.run_cycle()
    assert standing(project).closing_s < 3 * 3600 and not said(project)
    board.close(ad, "unlist")
    board.close(dated, "unlist")
    region.run_cycle(after=SWEEP)
    region.run_cycle(after=2 * DAY)
    assert "`unlisted: 3d`" in said(project)["closing"] and standing(project).state == "ok"
    assert standing(project).as_json()["closing_s"] is None
    assert b'freshcrawl_site_closing_seconds{region="hk",site="jobs"} +Inf' in exposition(report(project), 0)
    region.configure(unlisted="3d")
    region.run_cycle(after=SWEEP)
    assert ad.url in region.searchable_urls()
    region.run_cycle(after=DAY)
    assert region.searchable_urls() == board.live_urls() | {dated.url}
    board.reopen(ad)
    region.run_cycle(after=5 * MINUTE)
    assert ad.url in region.searchable_urls()


def test_the_unlisted_clock_stands_still_while_the_list_fails(region, board):
    region.configure(unlisted="1d")
    ad, _ = board.post(2)
    region.run_cycle()
    board.close(ad, "unlist")
    region.run_cycle(after=SWEEP)
    board.fail_with(501, "list")
    region.run_cycle(after=HOUR)
    region.run_cycle(after=5 * DAY)
    board.recover()
    region.run_cycle(after=HOUR)
    region.run_cycle(after=SWEEP)
    assert ad.url in region.searchable_urls()
    region.run_cycle(after=DAY)
    assert ad.url not in region.searchable_urls()


def test_ads_of_a_feed_close_after_max_age(project, board):
    shown = [1, 2, 3]

    def items(_):
        item = "<item><title>Welder {0}</title><link>{1}/w/{0}</link><description>Weld {0}.</description></item>"
        return f"<rss><channel>{''.join(item.format(number, board.origin) for number in shown)}</channel></rss>"

    feed = board.route("/feed", items)
    region = project.region()
    region.add_site("jobs", {"start": feed, "frontpage": {"kind": "feed"}, "linkpage": False})
    region.run_cycle()
    assert "for ever" in said(project)["closing"] and "`max_age`" in said(project)["closing"]
    region.configure(max_age="60d")
    shown.remove(1)
    region.run_cycle(after=SWEEP)
    region.run_cycle(after=59 * DAY)
    assert len(region.documents()) == 3 and "60 d" in said(project)["closing"]
    region.run_cycle(after=2 * DAY)
    assert {document["title"] for document in region.documents().values()} == {"Welder 2", "Welder 3"}


def test_with_no_pages_a_second_look_after_half_an_hour_closes_the_ad(project, make_board):
    board, region = make_board(style="api", market="hk"), project.region()
    region.add_site("jobs", board.definition())
    ad, *_ = board.post(3)
    region.run_cycle()
    board.close(ad, "unlist")
    region.run_cycle(after=SWEEP)
    region.run_cycle(after=25 * MINUTE)
    assert ad.url in region.searchable_urls()
    region.run_cycle(after=6 * MINUTE)
    assert region.searchable_urls() == board.live_urls()
    (view,) = project.sql("SELECT closing_s FROM site_freshness")
    assert 2.5 * 3600 < view.closing_s < 3 * 3600
    assert 2.5 * 3600 < project.json("plan", "hk")["closing_s"] < 3 * 3600


@pytest.mark.parametrize("ended_by", ["a day", "release"])
def test_ads_that_vanish_together_are_held(project, make_board, ended_by):
    board, region = make_board(style="api", market="hk"), project.region()
    region.add_site("jobs", board.definition())
    ads = board.post(15)
    region.run_cycle()
    for ad in ads[:12]:
        board.close(ad, "unlist")
    region.run_cycle(after=SWEEP)
    region.run_cycle(after=22 * HOUR)
    assert len(region.documents()) == 15 and "12 ads vanished" in said(project)["held"]
    if ended_by == "release":
        project.cli("release", "hk", "jobs")
    else:
        region.run_cycle(after=SWEEP + MINUTE)
    assert region.searchable_urls() == board.live_urls() and not said(project)


def test_a_list_that_depth_cuts_has_a_finding_until_depth_is_raised(project, region, board):
    board.post(35)
    region.add_site("jobs", board.definition(depth=3))
    region.run_cycle()
    assert "`depth`" in said(project)["depth"] and standing(project).state == "ok"
    region.add_site("jobs", board.definition(depth=9))
    region.run_cycle(after=5 * MINUTE)
    assert region.searchable_urls() == board.live_urls() and not said(project)


def test_the_last_ad_closes_when_the_page_says_that_there_are_no_vacancies(project, board):
    region = project.region()
    region.add_site("jobs", board.definition(frontpage={"empty": None}))
    (ad,) = board.post()
    region.run_cycle()
    board.close(ad)
    board.route(board.style.list_path, "<h1>Careers</h1><p>There are no current vacancies.</p>")
    region.run_cycle(after=SWEEP)
    assert not region.documents() and not said(project)


def test_rows_that_give_no_ad_count_toward_the_total(project, board):
    jobs = [{"url": f"/j/{n}", "title": f"Welder {n}", "team": "ab"[n % 2]} for n in range(6)] + [{"team": "a"}]
    start = board.route("/api", lambda _: Reply(json.dumps({"total": len(jobs), "jobs": jobs}), headers=JSON))
    rows = {"items": "json:jobs[?team=='a']", "link": "json:url", "total": "json:total"}
    region = project.region()
    region.add_site(
        "jobs", {"start": start, "frontpage": rows | {"fields": {"title": "json:title"}}, "linkpage": False}
    )
    region.run_cycle()
    del jobs[0]
    region.run_cycle(after=SWEEP)
    region.run_cycle(after=31 * MINUTE)
    assert {document["title"] for document in region.documents().values()} == {"Welder 2", "Welder 4"}


def test_workday_ads_that_leave_the_list_and_answer_403_close_at_once(project, board):
    listed = list(range(100))

    def jobs(hit):
        offset = json.loads(hit.body)["offset"]
        rows = [{"title": f"Welder {n}", "externalPath": f"/job/R{n}"} for n in listed[offset : offset + 20]]
        return Reply(json.dumps({"total": 0 if offset else len(listed), "jobPostings": rows}), headers=JSON)

    def job(hit):
        if (number := int(hit.path.rpartition("R")[2])) not in listed:
            return Reply('{"errorCode": "S22"}', 403, JSON)
        info = {"title": f"Welder {number}", "jobDescription": f"Weld part {number}.", "posted": True}
        return Reply(json.dumps({"jobPostingInfo": info}), headers=JSON)

    board.route("/wday/cxs/acme/ext/jobs", jobs)
    for number in listed:
        board.route(f"/wday/cxs/acme/ext/job/R{number}", job)
    region = project.region()
    region.add_site("jobs", {"preset": "workday", "base_url": board.origin, "board": "ext", "vars": {"tenant": "acme"}})
    region.run_cycle()
    del listed[:30]
    region.run_cycle(after=SWEEP)
    assert len(region.documents()) == 70
    assert project.sql("SELECT failures, paused_until FROM hosts") == [(0, None)]


def test_a_next_link_that_needs_a_script_is_no_end(project, board):
    page = "<ul><li><a href=/j/1>Welder</a></ul><a class=next href=\"javascript:__doPostBack('p','2')\">2</a>"
    region = project.region()
    rows = ROWS | {"next": "a.next::attr(href)"}
    region.add_site("jobs", {"start": board.route("/asp", page), "frontpage": rows, "linkpage": False})
    assert region.run_cycle()["frontpage"]["incomplete_sweeps"] == 1
    assert "needs a script" in said(project)["closing"]


def test_links_that_change_at_each_visit_are_learnt_and_named(project, region, board):
    ads, visits = board.post(5), itertools.count()

    def listing(_):
        visit = next(visits)
        rows = (
            f"<li><a href='{ad.path}?position={visit * 5 + place}&refId=r{visit}'>{ad.fields['title']}</a>"
            for place, ad in enumerate(ads)
        )
        return f"<ul>{''.join(rows)}</ul>"

    definition = board.definition(start=board.route("/moving", listing))
    region.add_site("jobs", definition | {"frontpage": ROWS | {"next": {"page": "page"}}})
    for _ in range(3):
        region.run_cycle(after=5 * MINUTE)
    board.requests.clear()
    region.run_cycle(after=5 * MINUTE)
    assert not board.requested("detail") and len(board.requested("other")) <= 2
    assert len(region.documents()) == 5
    assert "strip_params: [position, refId]" in said(project)["params"]
    region.add_site("jobs", definition | {"frontpage": ROWS, "strip_params": ["position", "refid"]})
    region.run_cycle(after=5 * MINUTE)
    assert region.searchable_urls() == board.live_urls() and not said(project)


def test_was_keeps_the_ids_of_a_renamed_site(project, region, board):
    ad, *_ = board.post(3)
    region.run_cycle()
    before = {url: document["id"] for url, document in region.documents().items()}
    (region.folder / "crawl/website.jobs.yaml").unlink()
    region.add_site("harbour", board.definition(was="jobs"))
    assert [site.name for site in report(project).regions[0].sites] == ["harbour"]
    board.requests.clear()
    region.run_cycle()
    assert {url: document["id"] for url, document in region.documents().items()} == before
    assert {document["site"] for document in region.documents().values()} == {"harbour"}
    assert not board.requested("detail")
    region.add_site("harbour", board.definition())
    board.close(ad)
    region.run_cycle(after=SWEEP)
    assert region.searchable_urls() == board.live_urls()
    (story,) = project.json("why", ad.url)["stories"]
    assert (story["site"], story["status"], story["events"][0]["what"]) == ("harbour", "closed", "seen")


def test_recheck_fetches_one_ad_at_once(project, region, board):
    gone, bannered, edited, down = board.post(4)
    region.run_cycle()
    board.close(gone, keep_listed=True)
    closing.serve(board, bannered, closing.with_banner(closing.page_of(bannered), "JOB EXPIRED"))
    board.edit(edited, title="Harbour Pilot")
    closing.serve(board, down, Reply("", 501))
    board.requests.clear()
    assert "closed: HTTP 404" in project.cli("recheck", gone.url).stdout
    assert [hit.path for hit in board.requests] == [gone.path]
    project.cli("recheck", bannered.url)
    project.cli("recheck", edited.url)
    assert "HTTP 501" in project.cli("recheck", down.url, exits=1).stdout
    assert "no known ad" in project.cli("recheck", board.origin + "/nothing", exits=2).stderr
    documents = region.documents()
    assert documents.keys() == {edited.url, down.url} and documents[edited.url]["title"] == "Harbour Pilot"
