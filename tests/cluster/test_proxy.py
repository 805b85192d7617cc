"""The cluster as the manual sets it up for other people: behind nginx with TLS, under a path, with FAB's logins."""

import pytest
import requests

from tests.cluster.cluster import METRICS_TOKEN
from tests.support import operations
from tests.support.stack import eventually

pytestmark = pytest.mark.timeout(1800)


def log_in(page, user, password):
    page.get_by_role("link", name="Log in to Airflow").click()
    page.locator("input[name=username]").fill(user)
    page.locator("input[name=password]").fill(password)
    page.locator("[type=submit]").click()


def test_metrics_answer_through_the_proxy_and_beside_it(cluster):
    for base in (cluster.public_url, f"http://127.0.0.1:{cluster.ports['api-server']}"):
        token = {"Authorization": f"Bearer {METRICS_TOKEN}"}
        answer = requests.get(f"{base}/freshcrawl/metrics", headers=token, verify=cluster.authority.file)
        assert 'freshcrawl_region_ok{region="hk"}' in answer.text


def test_a_link_survives_the_login_and_only_a_role_that_may_starts_a_replay(cluster):
    viewer = ["--username=viewer", "--role=Viewer", "--firstname=V", "--lastname=V", "--email=v@localhost"]
    cluster.run("init", "airflow", "users", "create", *viewer, "--password=looks-only")
    eventually(lambda: cluster.airflow.get("dags/backfill_region"), 600)
    form = f"{cluster.public_url}/freshcrawl/regions/hk/start/replay?site=north"

    with operations.browser_page(ignore_https_errors=True) as page:
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(form)
        log_in(page, "viewer", "looks-only")
        page.get_by_role("button", name="Start in Airflow").click()
        page.get_by_text("Your role in Airflow may not do this").wait_for()
        assert page.url == form
        assert [cookie["secure"] for cookie in page.context.cookies() if cookie["name"] == "_token"] == [True]

        page.context.clear_cookies()
        page.goto(form)
        log_in(page, "admin", cluster.secrets["AIRFLOW_ADMIN_PASSWORD"])
        page.get_by_role("button", name="Start in Airflow").click()
        page.get_by_role("link", name="Watch the run").click()
        page.get_by_role("link", name="Freshness").click()
        page.frame_locator("iframe").locator("#region-hk").wait_for()
        assert all(url.startswith((cluster.public_url, "data:", "blob:")) for url in asked)

    def replays():
        return [run["state"] for run in cluster.airflow.runs("backfill_region") if run["conf"].get("site") == "north"]

    assert eventually(lambda: {*replays()} & {"success", "failed"}, 900) == {"success"}
