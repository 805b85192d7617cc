"""The plugin and the alerts inside a real Airflow."""

from contextlib import suppress

import pytest
import requests
import yaml
from playwright.sync_api import Error as BrowserError

from crawler.demo.board import Board
from crawler.ops.dashboard.app import ROUTERS
from tests.support import operations
from tests.support.stack import eventually

TITLE = "<script>document.body.remove()</script> Welder"
SETTINGS = "name: Lookout\ncountry: HK\ndelay: 0\nevery: 1d\n"


@pytest.fixture(scope="module")
def crawled(airflow_stack):
    """The region `lookout` after one cycle, with its DAG paused. Yields the ad titled TITLE."""
    with Board() as board:
        board.post(22)
        [ad] = board.post(title=TITLE)
        files = {"region.yaml": SETTINGS, "crawl/website.pier.yaml": yaml.safe_dump(board.definition())}
        with airflow_stack.region("lookout", files) as dag_id:
            airflow_stack.cli("run", "lookout")
            api = airflow_stack.airflow()
            eventually(lambda: api.get(f"dags/{dag_id}"), what="the region's DAG")
            api.patch(f"dags/{dag_id}", is_paused=True)

            def busy():
                return {task["state"] for run in api.runs(dag_id) for task in api.tasks(run)} & {"queued", "running"}

            eventually(lambda: not busy(), what="the end of a task that began before the pause")
            yield ad


def test_no_route_answers_without_a_login(airflow_stack):
    status = airflow_stack.status()
    base = f"{status['airflow_url']}/freshcrawl"
    login = {"username": status["airflow_user"], "password": status["airflow_password"]}
    user = requests.post(f"{status['airflow_url']}/auth/token", json=login).json()["access_token"]
    scraper = (airflow_stack.home.path / "metrics-token").read_text().strip()
    values = {"code": "hk", "name": "pier", "what": "cycle", "role": "good", "owner": 1, "ad_id": 1}
    paths = [route.path.format(**values) for router in ROUTERS for route in router.routes]

    def answer(path, token):
        return requests.get(base + path, headers={"Authorization": f"Bearer {token}"}).status_code

    for path in [*paths, "/static/dashboard.css", "/docs", "/openapi.json"]:
        assert requests.get(base + path).status_code == 401, path
        assert requests.get(base + path, cookies={"_token": "stale"}).status_code == 401, path
        assert answer(path, scraper) == (200 if path == "/metrics" else 401), path
    assert {answer(path, user) for path in ("/", "/api/freshness", "/metrics")} == {200}


def log_in(page, status):
    page.locator("input[name=username]").fill(status["airflow_user"])
    page.locator("input[name=password]").fill(status["airflow_password"])
    page.locator("button[type=submit]").click()


@pytest.mark.timeout(900)
def test_a_link_survives_a_login_and_leads_to_a_replay_in_airflow(airflow_stack, crawled):
    status, api = airflow_stack.status(), airflow_stack.airflow()
    base, backwards = status["airflow_url"], {"region": "lookout", "from": "2026-12-27", "to": "2026-12-26"}
    eventually(lambda: "lookout" in str(api.get("dags/backfill_region/details")["params"]), what="the form's regions")
    api.post("dags/backfill_region/dagRuns", logical_date=None, conf=backwards)
    with operations.browser_page() as page:
        page.goto(f"{base}/freshcrawl/search?q=welder&region=lookout")
        page.get_by_role("link", name="Log in to Airflow").click()
        log_in(page, status)
        page.get_by_text(TITLE).first.wait_for()
        assert page.url == f"{base}/freshcrawl/search?q=welder&region=lookout"

        page.goto(f"{base}/plugin/freshcrawl/freshcrawl/regions/lookout/sites/pier")
        frame = page.frame_locator("iframe")
        frame.get_by_text("Latest ads").wait_for()
        page.context.clear_cookies()
        frame.get_by_role("link", name="Replay").first.click()
        with suppress(BrowserError):  # Airflow's own page may notice first, and go to the login by itself.
            frame.get_by_role("link", name="Log in to Airflow").click(timeout=20_000)
        log_in(page, status)
        today = frame.locator("[name=to]").input_value()
        frame.locator("[name=to]").fill("2001-01-01")
        frame.get_by_role("button", name="Start in Airflow").click()
        frame.get_by_text("From must come before To").wait_for()
        frame.locator("[name=to]").fill(today)
        frame.get_by_role("button", name="Start in Airflow").click()
        frame.get_by_role("link", name="Watch the run").click()
        page.wait_for_url("**/dags/backfill_region/runs/**")

        page.goto(f"{base}/freshcrawl/regions/lookout")
        page.get_by_text("must come before --to").wait_for(timeout=240_000)
        page.get_by_text("23 of 23 ads").wait_for(timeout=240_000)
    logged = api.get("eventLogs", dag_id="backfill_region", event="trigger_dag_run")["event_logs"]
    assert any("pier" in event["extra"] and event["owner"] == status["airflow_user"] for event in logged)


def test_a_user_logs_in_and_reads_each_page_inside_airflow(airflow_stack, crawled):
    status = airflow_stack.status()
    with operations.browser_page() as page:
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(status["airflow_url"])
        log_in(page, status)
        page.get_by_role("link", name="Freshness").click()
        frame = page.frame_locator("iframe")

        def read(words):
            frame.get_by_text(words).first.wait_for()
            assert frame.locator("html").evaluate("root => root.scrollWidth <= root.clientWidth")
            return frame.locator("main").inner_text()

        assert "Lag p99" in read("Lookout")
        assert "23" in frame.locator("#region-lookout dl").inner_text().split()
        light = frame.locator("body").evaluate("body => getComputedStyle(body).backgroundColor")
        page.emulate_media(color_scheme="dark")
        eventually(lambda: frame.locator("body").evaluate("body => getComputedStyle(body).backgroundColor") != light)

        frame.get_by_role("link", name="Lookout", exact=True).click()
        assert "merge_index" in read("Time per step")
        frame.get_by_role("link", name="pier", exact=True).click()
        frame.get_by_role("link", name="Search its ads").click()
        read("23 ads")
        frame.get_by_role("link", name="Next").click()
        read("Page 2")
        assert frame.locator("article").count() == 3
        page.wait_for_url("**page=2*")
        page.reload()
        read("Page 2")
        page.evaluate("history.back()")
        read("Page 1")
        facet = frame.locator("aside a[href*='location=']").last
        count = facet.locator("small").inner_text()
        facet.click()
        read(f"{count} ad" if count == "1" else f"{count} ads")
        frame.get_by_role("link", name="Search", exact=True).click()
        frame.locator("form:not(:has([name=site])) input[name=q]").fill("document.body.remove welder")
        frame.get_by_role("button", name="Search").click()
        frame.locator("input[name=q][value*=welder]").wait_for()
        assert TITLE in read(TITLE)
        assert all(url.startswith((status["airflow_url"], "data:", "blob:")) for url in asked)

        frame.get_by_role("link", name=TITLE).click()
        read("Copies")
        with page.context.expect_page() as opened:
            frame.get_by_role("link", name="Open it on its site").click()
        opened.value.wait_for_url(crawled.url)
        opened.value.close()
        frame.get_by_role("link", name="Its story").click()
        assert TITLE in read("See the stored page")
        frame.get_by_role("link", name="See the stored page").click()
        assert crawled.url in read("As it looked")


def test_serving_index_alerts_of_a_paused_dag_through_a_connection_kept_in_airflow(airflow_stack, crawled):
    api, env_file = airflow_stack.airflow(), airflow_stack.home.env_file
    before = env_file.read_text() if env_file.exists() else ""
    with operations.mailbox() as mailbox:
        api.post("connections", connection_id="mail", **operations.smtp_connection(mailbox))
        env_file.write_text(before + "".join(f"{key}='{value}'\n" for key, value in operations.smtp_notifier().items()))
        try:
            airflow_stack.write("lookout/region.yaml", f"{SETTINGS}freshness: 1s\n")
            api.post("dags/serving_index/dagRuns", logical_date=None)
            mail = eventually(lambda: dict(mailbox.received).get("lookout breached"), 240, "the alert")
        finally:
            env_file.write_text(before)
            airflow_stack.write("lookout/region.yaml", SETTINGS)
    assert "crawl_lookout is paused" in mail
    assert "/freshcrawl/regions/lookout" in mail
