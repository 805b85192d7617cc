"""An operator's jobs in a browser, from the first sign of trouble to a clear dashboard."""

from datetime import UTC, datetime, timedelta

import pytest

from crawler.config import clock
from crawler.cycle.context import open_context
from crawler.demo.server import Reply
from crawler.ops import backfill
from crawler.ops.dashboard import site_table, sources
from crawler.ops.why.lookup import explain
from crawler.storage import db as database
from crawler.storage.backfills import BackfillScope
from tests.support import operations
from tests.support.stack import eventually

A_CYCLE = timedelta(minutes=5)
PLACES = ("Zorblat Annexe", "Quuxim Yard", "Fnordle Depot", "Blivett Works", "Grommix Shed")


@pytest.fixture
def dashboard(project):
    with operations.dashboard(project.home) as served:
        yield served


@pytest.fixture(scope="module")
def browser():
    with operations.browser_page() as page:
        yield page


@pytest.fixture
def page(browser, dashboard):
    browser.set_viewport_size({"width": 1280, "height": 720})
    browser.context.add_cookies([{"name": "user", "value": "yes", "url": dashboard.url}])
    return browser


def click(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name).first.click()
    return read(page)


def read(page, url=None):
    if url:
        page.goto(url)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    return " ".join(page.locator("main").inner_text().split())


def run_backfill(project, region, mode="replay", site=None, starts=None):
    with open_context(project.home, region.load(), "test") as context:
        window = starts or clock.now() - timedelta(days=2), clock.now() + timedelta(days=1)
        return backfill.run(context, BackfillScope(mode, *window, context.site_ids.get(site)), lambda *_: None)


def with_field(board, **fields):
    return board.definition(linkpage={"fields": fields})


def test_a_broken_selector_is_mended_and_replayed(project, board, region, dashboard, page):
    board.post(15)
    region.run_cycle()
    region.add_site("jobs", with_field(board, company=".gone"))
    board.post(12)
    region.run_cycle(after=A_CYCLE)

    assert "A field has gone missing 1 site · 27 live ads at stake" in read(page, dashboard.url)
    shown = click(page, "hk/jobs")
    assert "Check the selector .gone" in shown
    assert "company: .gone" in shown
    assert "Next: Read its diff" in shown

    region.add_site("jobs", with_field(board, company=".still-wrong"))
    assert "a replay is needed" in read(page, page.url)
    run_backfill(project, region)
    assert "Check the selector .still-wrong" in read(page, page.url)

    region.add_site("jobs", board.definition())
    board.post(6)
    region.run_cycle(after=A_CYCLE)
    shown = read(page, page.url)
    assert "company is missing from 12 live ads" in shown
    assert "Check the selector" not in shown
    assert "Replay hk/jobs" in click(page, "Replay")
    starts = datetime.fromisoformat(page.locator("[name=from]").input_value() + "T00:00+08:00")
    assert run_backfill(project, region, site="jobs", starts=starts).changed == 12
    assert "What to fix" not in read(page, dashboard.url)


def test_ads_that_were_set_aside_need_a_replay_once_their_selectors_are_mended(project, board, region):
    definition = board.definition()
    region.add_site("jobs", definition | {"linkpage": {"fields": {"title": ".gone", "description": ".gone"}}})
    board.post(8)
    region.run_cycle()
    assert "set_aside" in operations.findings_of(project, "jobs")

    region.add_site("jobs", definition)
    assert set(operations.findings_of(project, "jobs")) == {"replay"}
    run_backfill(project, region)
    assert operations.findings_of(project, "jobs") == {}


def test_unmatched_values_get_aliases_in_a_table_that_is_broken_at_first(project, board, region, dashboard, page):
    def table(*aliases):
        listed = "".join(f"<alias>{alias}</alias>" for alias in aliases)
        region.write("conf/location.xml", f'<codes><code id="park" name="Park">{listed}</code></codes>')

    def unmatched():
        page.goto(f"{dashboard.url}regions/hk/sites/jobs")
        return page.locator("#unmatched").inner_text()

    for place in PLACES:
        board.post(2, location=place)
    region.run_cycle()
    assert all(place in unmatched() for place in PLACES)

    table(*PLACES[:3], "R&D Park")
    project.sql(
        "INSERT INTO backfills (region, mode, starts, ends, created_at, total)"
        " VALUES ('hk', 'replay', '2026-12-26T00:00+08', '2026-12-27T00:00+08', now(), 31)"
    )
    assert 'Write "&" as "&amp;"' in read(page, dashboard.url)
    page.goto(f"{dashboard.url}regions/hk")
    assert "Warning" in page.locator("h1").inner_text()
    assert "2026-12-26 00:00 HKT to 2026-12-26 23:59 HKT" in page.locator("#backfills").inner_text()
    assert "it waits. A code table is broken" in page.locator("#backfills").inner_text()

    table(*PLACES[:3])
    assert unmatched().count("Needs a replay") == 3
    run_backfill(project, region, starts=clock.now())
    assert unmatched().count("Needs a replay") == 3
    run_backfill(project, region)
    assert [place for place in PLACES if place in unmatched()] == list(PLACES[3:])
    assert "replay" not in unmatched()
    assert "What to fix" not in read(page, dashboard.url)


def test_a_redesign_shows_its_repair_and_clears_once_that_is_applied(project, board, region, dashboard, page):
    board.post(6)
    region.run_cycle()
    board.redesign()
    region.run_cycle(after=A_CYCLE)

    assert "The list yields no items" in read(page, dashboard.url)
    assert "A proposed repair" in click(page, "hk/jobs")
    assert "-  items: li.job" in page.locator(".diff .removed").all_inner_texts()
    assert "6 of 6" in page.locator(".evidence").inner_text()
    assert "--apply" in page.locator(".todo").first.inner_text()

    project.cli("repair", "hk", "jobs", "--apply")
    region.run_cycle(after=A_CYCLE)
    assert "repair" not in read(page, page.url)
    assert "What to fix" not in read(page, dashboard.url)


def test_backfills_in_a_paused_region_hide_no_pause_and_fetch_only_their_site(project, board, make_board, region):
    other = make_board()
    region.add_site("other", other.definition())
    board.post(2), other.post(2)
    region.run_cycle()
    project.move_clock(timedelta(minutes=30))
    board.post(1), other.post(1)
    other.requests.clear()

    run_backfill(project, region)
    run_backfill(project, region, "crawl", "jobs")

    assert other.requests == []
    assert board.live_urls() <= region.searchable_urls()
    assert "No cycle has run for 30 min" in operations.report(project)["hk"]["problem"]


def test_what_has_never_run_is_not_called_well(project, region, dashboard):
    project.region("empty")
    assert "No site has been scanned yet" in dashboard.text()
    project.region("new zealand")

    assert "Rename it" in dashboard.text("regions/new zealand")
    assert "empty No sites" in dashboard.text()
    assert "jobs Not yet scanned" in dashboard.text("regions/hk/sites/jobs")
    assert "not yet scanned" in project.cli("freshness", exits=1).stdout


def test_a_crowd_is_grouped_sorted_filtered_and_paged(project, board, dashboard, page, monkeypatch):
    monkeypatch.setattr(site_table, "PER_PAGE", 20)
    monkeypatch.setattr(sources, "MEASURED_EACH_TIME", 50)
    region = project.region()
    for number in range(60):
        preset = "lever" if number % 3 else "greenhouse"
        region.add_site(f"firm{number}", {"preset": preset, "board": f"firm{number}", "base_url": board.origin})
    region.run_cycle("classify")
    project.sql(
        "UPDATE sites SET searchable = substr(name, 5)::integer WHERE kind = 'board';"
        "UPDATE lists l SET scanned_at = now(), problem = CASE WHEN searchable < 12 OR searchable > 57 THEN 'No' END,"
        " problem_kind = CASE WHEN searchable < 12 THEN 'blocked' ELSE 'http' END FROM sites s WHERE s.id = l.site_id"
    )

    def names():
        return page.locator("tbody th").all_inner_texts()

    shown = read(page, dashboard.url)
    assert shown.index("2 sites · 117 live ads at stake") < shown.index("12 sites · 66 live ads at stake")
    assert "lever 10 sites, 165 ads" in shown
    click(page, "greenhouse 4")
    assert names() == ["firm9", "firm6", "firm3", "firm0"]
    page.select_option("[name=cause]", "")
    page.select_option("[name=system]", "lever")
    with page.expect_navigation():
        page.get_by_role("button", name="Filter").click()
    assert "Page 1 of 2" in click(page, "Live")
    assert names()[:2] == ["firm59", "firm58"]
    click(page, "Next")
    assert names()[-1] == "firm1"
    page.set_viewport_size({"width": 390, "height": 800})
    assert "Closed ads" in read(page, page.url)

    [story] = explain(project.home, f"{board.origin}/firm41/jobs/1")
    assert (story.site, story.status) == ("firm41", "unknown")

    project.sql("UPDATE lists SET problem = NULL")
    project.move_clock(timedelta(minutes=2))
    assert "These figures are from 2 min ago" in dashboard.text()
    eventually(lambda: "is blocked" not in dashboard.text())


def test_search_does_what_the_command_does_and_its_address_restores_it(project, board, make_board, dashboard, page):
    region = project.region("au", country="AU", timezone="Australia/Sydney")
    region.add_site("jobs", board.definition())
    region.add_site("mirror", (mirror := make_board()).definition(priority=-1))
    day = (clock.now() - timedelta(days=1)).date()
    job = {
        "title": "Registered Nurse",
        "company": "Wombat Care",
        "location": "Parramatta NSW",
        "salary": "$90,000 a year",
    }
    [ad] = board.post(published=datetime(day.year, day.month, day.day, tzinfo=UTC) - timedelta(hours=4), **job)
    copy = mirror.post_copy(ad)
    board.post(21, title="Welder", location="Perth WA", salary="$60,000 a year")
    region.run_cycle()

    page.goto(f"{dashboard.url}search")
    for name, value in {
        "since": "7d",
        "min_salary": "80,000",
        "company": "wombat care",
        "near": "Sydney",
        "km": "40",
    }.items():
        page.fill(f"[name={name}]", value)
    with page.expect_navigation():
        page.get_by_role("button", name="Search").click()
    shown = read(page, page.url)
    assert "1 ad " in shown
    assert page.input_value("[name=near]") == "Sydney"
    assert f"posted {day}" in shown
    assert region.documents()[ad.url]["posted_at"][:10] != str(day)
    assert "each in its ad's own currency" in shown
    assert "own currency" not in click(page, "AUD")
    assert "No ads match" in dashboard.text("search", currency="HKD")
    assert copy.url in click(page, "Registered Nurse")
    assert page.locator(".body p").count() > 0

    page.goto(f"{dashboard.url}search")
    assert page.get_by_role("link", name="Nurses").count() == 0
    for name in ("Health professionals", "Nurses", "New South Wales"):
        assert "1 ad " in click(page, name)
    assert "so this is the last one" in read(page, f"{dashboard.url}search?page=99")
    assert page.locator("article").count() > 0
    assert "too wide" in dashboard.text("search", 400, near="Australia")
    assert "Registered Nurse" in dashboard.get("api/complete", q="regis").json()["titles"]
    assert dashboard.get("search").headers["Cache-Control"] == "no-store"

    page.set_viewport_size({"width": 390, "height": 800})
    read(page, f"{dashboard.url}search")
    assert page.locator("#facet-site").bounding_box()["y"] < page.locator("article").first.bounding_box()["y"] < 500


def test_why_tells_the_true_story_alone_and_links_both_stored_pages(project, board, region, dashboard):
    region.add_site("neighbour", board.definition(start=f"{board.origin}/elsewhere"))
    [ad] = board.post()
    region.run_cycle()

    for suffix in ("", "?ref=linkedin", "?gad_campaignid=1&srsltid=x"):
        [story] = explain(project.home, ad.url + suffix)
        assert (story.site, story.status) == ("jobs", "searchable")
        assert any("without some of its parameters" in note for note in story.notes) == bool(suffix)

    board.fail_with(500, "detail")
    region.run_cycle(after=timedelta(days=2))
    links = dashboard.get("why", url=ad.url).text
    assert f"/pages/good/{story.ad_id}" in links
    assert f"/pages/failed/{story.ad_id}" in links


def test_a_stored_page_is_readable_or_says_why_not(project, board, region, dashboard):
    def stored(markup):
        board.route("/jobs", Reply(markup.encode("gbk"), 200, {"Content-Type": "text/html; charset=big5"}))
        region.run_cycle("frontpage", after=timedelta(hours=2))
        return f"pages/{operations.report(project)['hk']['sites']['jobs']['findings'][0]['page']}"

    region.add_site("jobs", board.definition(encoding="gbk"))
    path = stored(f"<style>body{{opacity:0}}</style><script>{'x' * 600_000}</script><p hidden>招聘信息</p>")
    assert "<p>招聘信息</p>" in dashboard.get(f"{path}/shown").text
    assert "opacity" not in dashboard.get(f"{path}/shown").text
    assert "the first 500,000 of its" in dashboard.text(path)
    assert "no text without its scripts" in dashboard.text(stored("<div id=app></div><script>start()</script>"))


def test_a_postgres_that_is_too_old_is_named(project, dashboard, monkeypatch):
    monkeypatch.setattr(database, "OLDEST_POSTGRES", 99)

    assert "needs Postgres 99 or later" in dashboard.text("", 503)
