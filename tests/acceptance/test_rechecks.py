"""Live ads are fetched again, and edits, closures, moves and returns reach search."""

from datetime import timedelta

from crawler.config import clock
from crawler.demo.server import Reply
from crawler.ops.why.lookup import explain
from tests.support.lifecycle import CRAWL, DAY, RECHECK, SWEEP, live_fields, live_urls, redirect
from tests.support.shared_data import SHARED_DATA, needs_shared_data


def identity(document):
    return document["id"], document["first_seen"]


def test_edits_closures_moves_and_returns_reach_search_in_one_cycle(project, board, region):
    _, edited, moved, *closing = board.post(7)
    (expiring,) = board.post(valid_through=clock.iso(clock.now() + timedelta(days=1, hours=12)))
    (extended,) = board.post(valid_through=clock.iso(clock.now() + timedelta(days=2, hours=12)))
    region.run_cycle()
    before, old_url = region.documents(), moved.url

    board.requests.clear()
    region.run_cycle(*CRAWL, after=timedelta(hours=23))
    assert board.requested("detail") == []
    report = region.run_cycle(after=timedelta(hours=2))
    rechecks = [hit for hit in board.requests if hit.kind == "detail"]
    assert [hit.status for hit in rechecks] == [304] * 9
    assert all(hit.headers["If-None-Match"] and hit.headers["If-Modified-Since"] for hit in rechecks)
    assert not report["merge_index"]

    board.validators = False  # so every page arrives whole, with another banner
    board.edit(edited, salary="HK$41,000 - HK$42,000 per month")
    board.edit(extended, valid_through=clock.iso(clock.now() + timedelta(days=30)))
    board.move(moved)
    for ad, how in zip(closing, ("404", "410", "text", "redirect"), strict=True):
        board.close(ad, how, keep_listed=how == "text")
    report = region.run_cycle(after=timedelta(days=2))
    after = region.documents()
    assert set(after) == board.live_urls() - {expiring.url}
    assert report["fetch"]["edited"] == 2
    assert (after[edited.url]["salary_min"], identity(after[edited.url])) == (41000, identity(before[edited.url]))
    assert identity(after[moved.url]) == identity(before[old_url])
    assert "duplicates" not in after[moved.url]

    for ad in closing:
        board.reopen(ad)
    board.edit(expiring, valid_through=None)
    region.run_cycle(after=SWEEP)
    after = region.documents()
    assert set(after) == board.live_urls()
    assert all(identity(after[ad.url]) == identity(before[ad.url]) for ad in [*closing, expiring])


def test_a_changed_list_entry_makes_an_ad_due_at_most_once_per_sweep(project, board, region):
    ad, other = board.post(2)
    region.run_cycle(*CRAWL)
    board.requests.clear()

    board.edit(other, posted="3 hours ago")
    board.edit(ad, title="Welder")
    region.run_cycle(*CRAWL)
    board.edit(ad, title="Senior Welder")
    region.run_cycle(*CRAWL)
    assert (board.requested("detail"), live_fields(project, "title")[ad.url]) == ([ad.path], "Welder")

    region.run_cycle(*CRAWL, after=SWEEP)
    assert (board.requested("detail"), live_fields(project, "title")[ad.url]) == ([ad.path] * 2, "Senior Welder")


def test_absence_closes_an_ad_only_if_its_page_cannot_speak_for_it(project, board, make_board, region):
    _, unlisted, deleted, failing = board.post(4)
    api = make_board(style="api")
    _, dropped = api.post(2)
    region.add_site("api", api.definition())
    region.configure(recheck="12h")
    region.run_cycle(*CRAWL)
    everything = live_urls(project)
    board.close(unlisted, "unlist")
    board.close(deleted, "404")
    board.close(failing, "unlist")
    board.route(failing.path, Reply(status=501))
    api.close(dropped, "unlist")
    board.requests.clear()

    region.run_cycle(*CRAWL, after=SWEEP)
    assert live_urls(project) == everything - {deleted.url}
    region.run_cycle(*CRAWL, after=SWEEP)
    assert live_urls(project) == everything - {deleted.url, dropped.url}
    region.run_cycle(*CRAWL, after=SWEEP)
    assert board.requested("detail").count(unlisted.path) == 1

    board.fail_with(501, "detail")
    region.run_cycle(*RECHECK, after=DAY)
    assert failing.url in live_urls(project), "the site's other pages fail too"
    board.recover()
    region.run_cycle(*RECHECK, after=DAY)
    assert live_urls(project) == everything - {deleted.url, dropped.url, failing.url}

    api.reopen(dropped)
    board.reopen(deleted)
    region.run_cycle(*CRAWL)
    assert live_urls(project) == everything - {failing.url}


def test_a_redirect_closes_moves_or_keeps_an_ad_by_where_it_leads(project, board, region):
    region.configure(recheck=0, sweep=0)
    ads = target, home, search, expired, similar, refreshed, login, outside, redesigned, renamed = board.post(10)
    region.run_cycle(*CRAWL)
    first_id = explain(project.home, renamed.url)[0].ad_id
    board.route("/", '<div id="root"></div><script src="/app.js"></script>')
    redirect(board, home, "/")
    redirect(board, search, board.route("/find", "<h1>Find your next job</h1><p>Thousands are waiting."))
    redirect(board, expired, board.route(f"{expired.path}/expired", "<p>Try another search."))
    redirect(board, similar, target.path)
    board.route(refreshed.path, f'<meta http-equiv="refresh" content="0; url={board.url}"><p>One second')
    redirect(board, login, board.route("/account/login", '<h1>Sign in</h1><input type="password">'))
    redirect(board, outside, "http://127.0.0.9:9/job")
    redirect(board, redesigned, board.route(f"{redesigned.path}-closed-circuit-tv", "<p>New markup"))
    board.edit(renamed, title="Chief Welder")
    board.move(renamed)
    board.move(renamed)

    for _ in range(2):
        region.run_cycle(*CRAWL)
        assert live_urls(project) == {ad.url for ad in (target, login, outside, redesigned, renamed)}
        assert explain(project.home, renamed.url)[0].ad_id == first_id
        assert live_fields(project, "title")[target.url] == target.title
    assert [event.what for event in explain(project.home, renamed.url)[0].events].count("moved") == 1
    assert len({explain(project.home, ad.url)[0].ad_id for ad in ads}) == len(ads)


def test_pages_in_the_template_of_an_ad_never_replace_it(project, board, region):
    region.configure(recheck=0)
    definition = board.definition()
    definition["linkpage"] = {"fields": {"title": "h1", "description": "body"}}
    region.add_site("jobs", definition)
    home, search, down, missing, expired = board.post(5)
    region.run_cycle(*CRAWL)
    titles = live_fields(project, "title")
    redirect(board, home, board.route("/", "<h1>Welcome</h1><p>Thousands are waiting."))
    redirect(board, search, board.route("/find", "<h1>Find your next job</h1><p>Start here."))
    redirect(board, down, board.route("/sorry", "<h1>Down for maintenance</h1>"))
    board.route(missing.path, "<h1>Page not found</h1>")
    board.route(expired.path, "<h1>This job has expired</h1>")

    region.run_cycle(*CRAWL)

    assert live_fields(project, "title") == {ad.url: titles[ad.url] for ad in (down, missing)}


def test_an_ad_that_is_listed_under_each_of_its_addresses_stays_one_ad(project, board, region):
    region.configure(sweep=0)
    (ad,) = board.post()
    urls = [ad.url]
    region.run_cycle(*CRAWL)
    for _ in range(2):
        board.move(ad)
        urls.append(ad.url)
        region.run_cycle("frontpage", "linkpage", "classify", "write_urls", "inject")
    board.route("/jobs", "".join(f'<li class="job"><a class="title" href="{url}">{ad.title}</a>' for url in urls[::-1]))

    for _ in range(2):
        region.run_cycle(*CRAWL, after=DAY)
        assert live_urls(project) == {ad.url}
    assert {story.ad_id for url in urls for story in explain(project.home, url)} == {1}


@needs_shared_data
def test_a_page_of_other_jobs_closes_the_ad_and_lends_it_nothing(project, board, make_board, region):
    gone = (SHARED_DATA / "pages" / "icims_detail_gone.html").read_bytes()
    bare = make_board(style="jsonld")
    region.add_site("bare", bare.definition(linkpage=None, frontpage={"fields": {"title": "h3"}}))
    region.add_site("jobs", board.definition(linkpage={"expired": '//*[contains(text(), "no longer open")]'}))
    ads = [*board.post(2), *bare.post(2)]
    region.run_cycle(*CRAWL)
    board.route(ads[0].path, gone)
    bare.route(ads[2].path, gone)

    for _ in range(2):
        region.run_cycle(*CRAWL, after=DAY)
        assert live_urls(project) == {ads[1].url, ads[3].url}
    assert [explain(project.home, ad.url)[0].title for ad in ads] == [ad.title for ad in ads]


def test_the_ads_of_a_site_that_gains_a_linkpage_are_rechecked(project, board, region):
    ads = board.post(2)
    region.add_site("jobs", board.definition(linkpage=False))
    region.run_cycle(*CRAWL)
    region.add_site("jobs", board.definition())
    region.run_cycle(*RECHECK, after=DAY)
    assert live_fields(project, "company") == {ad.url: ad.fields["company"] for ad in ads}


def test_an_expired_ad_that_no_complete_sweep_can_retire_is_rechecked_ever_less_and_then_deleted(project, make_board):
    board, region = make_board(per_page=1), project.region(retention="20d")
    ends = (clock.now() + timedelta(hours=1)).isoformat()
    (ad,) = board.post(company=ends)
    region.add_site("jobs", board.definition(depth=2, linkpage={"fields": {"valid_through": ".company"}}))
    region.run_cycle()
    board.post(3)
    board.validators = False
    region.run_cycle(after=DAY)
    assert ad.url not in live_urls(project)

    board.requests.clear()
    for _ in range(9):
        region.run_cycle("frontpage", *RECHECK, after=2 * DAY)
    assert 0 < board.requested("detail").count(ad.path) <= 5

    region.run_cycle("merge_segments", after=3 * DAY)
    assert (
        project.sql("SELECT 1 FROM ads WHERE url = %s UNION SELECT 2 FROM crawldb WHERE url = %s", ad.url, ad.url) == []
    )


def test_the_second_try_of_a_new_ad_goes_before_overdue_rechecks(project, board, region):
    board.post(5)
    region.run_cycle(*CRAWL)
    project.move_clock(3 * DAY)
    (late,) = board.post()
    board.close(late, keep_listed=True)
    region.run_cycle("frontpage", "linkpage", "write_urls", "inject")
    board.reopen(late)
    board.requests.clear()

    region.configure(connections=1)
    region.run_cycle(*RECHECK, after=timedelta(minutes=20))

    assert board.requested("detail")[0] == late.path and len(board.requested("detail")) == 6
