"""The whole stack: Airflow schedules the cycles, and the demo boards say what should be found."""

import json
import os
import signal
from contextlib import closing
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import psutil
import psycopg2
import pytest
import requests

from crawler.config import clock
from crawler.config.bundled import bundled
from crawler.stack import housekeeping
from crawler.steps.order import STEPS
from tests.support.stack import eventually


@pytest.fixture(scope="module")
def demo(airflow_stack):
    """`demo` on the example region hk. Both regions here are added after Airflow has started."""
    source = bundled("regions") / "hk"
    files = {str(file.relative_to(source)): file.read_text() for file in source.rglob("*") if file.is_file()}
    files["region.yaml"] = "country: HK\ndelay: 20ms\nevery: 20s\n"
    with (
        airflow_stack.region("hk", files),
        airflow_stack.region("badly named", {"region.yaml": "every: 1d"}) as broken,
    ):
        began = clock.iso(clock.now())
        output = airflow_stack.cli("demo").stdout
        status = airflow_stack.status()
        yield SimpleNamespace(
            began=began, output=output, status=status, api=airflow_stack.airflow(), broken=broken, stack=airflow_stack
        )


def published(demo):
    truth = requests.get(f"{demo.status['demo_url']}truth.json", timeout=10).json()
    return [ad for board in truth["boards"] if board["region"] == "hk" for ad in board["ads"]]


def searchable(demo):
    query = {"q": "*:*", "rows": 1000, "fl": "url,duplicates"}
    docs = requests.get(f"{demo.status['solr_url']}/jobs_hk/select", query, timeout=30).json()["response"]["docs"]
    return {url for doc in docs for url in [doc["url"], *doc.get("duplicates", [])]}


def finished(demo, dag_id, run_type):
    def ended():
        return [run for run in demo.api.runs(dag_id) if run["run_type"] == run_type and run["end_date"]]

    return eventually(ended, what=f"a finished {run_type} run of {dag_id}")[-1]


def task_log(demo, run, task_id):
    path = f"dags/{run['dag_id']}/dagRuns/{run['dag_run_id']}/taskInstances/{task_id}/logs/1"
    return json.dumps(demo.api.get(path)["content"])


def test_demo_prints_a_search_the_link_and_the_login(demo):
    assert demo.status["airflow_url"] in demo.output and demo.status["airflow_password"] in demo.output
    assert any(ad["url"] in demo.output for ad in published(demo))
    assert {ad["url"] for ad in published(demo) if not ad["closed"] and ad["published"] < demo.began} <= searchable(
        demo
    )


def test_a_cycle_runs_every_task_and_logs_each_site(demo):
    run = finished(demo, "crawl_hk", "scheduled")
    assert {task["task_id"]: task["state"] for task in demo.api.tasks(run)} == dict.fromkeys(
        [*(step.name for step in STEPS), "cycle_result"], "success"
    )
    log = task_log(demo, run, "linkpage")
    assert "harbour" in log and "lantern" in log


def test_a_broken_region_fails_with_its_error_and_without_retries(demo):
    run = finished(demo, demo.broken, "scheduled")
    assert run["state"] == "failed"
    assert {task["try_number"] for task in demo.api.tasks(run)} == {1}
    assert "Rename it" in task_log(demo, run, "frontpage")


def test_a_finished_cycle_wakes_serving_index(demo):
    assert finished(demo, "serving_index", "asset_triggered")["state"] == "success"


def test_the_asset_carries_the_cycles_counts_and_cursor(demo):
    finished(demo, "crawl_hk", "scheduled")
    events = demo.api.get("assets/events?source_dag_id=crawl_hk&order_by=timestamp")["asset_events"]
    assert events[0]["extra"].keys() == {"region", "new", "updated", "closed", "cursor"}
    assert any(event["extra"]["new"] and event["extra"]["cursor"].isdigit() for event in events)


def test_an_ad_posted_later_arrives_by_schedule(demo):
    def later_ads():
        return {ad["url"] for ad in published(demo) if ad["published"] > first_scan_end}

    tasks = {task["task_id"]: task for task in demo.api.tasks(finished(demo, "crawl_hk", "scheduled"))}
    first_scan_end = clock.iso(datetime.fromisoformat(tasks["frontpage"]["end_date"]))
    eventually(lambda: later_ads() & searchable(demo), 240, "a later ad being searchable")


def test_airflow_listens_on_loopback_and_needs_the_login(demo):
    parts = [psutil.Process(pid) for name, pid in demo.status["pids"].items() if name.startswith("airflow")]
    addresses = {each.laddr for part in parts for each in part.net_connections() if each.status == "LISTEN"}
    assert [f"http://{ip}:{port}" for ip, port in addresses] == [demo.status["airflow_url"]]
    assert requests.get(f"{demo.status['airflow_url']}/api/v2/dags", timeout=30).status_code == 401


def test_housekeeping_deletes_old_runs_and_keeps_new_ones(demo):
    old, new = finished(demo, "serving_index", "asset_triggered"), finished(demo, "crawl_hk", "scheduled")
    url = demo.status["db_url"].removesuffix("freshcrawl") + "airflow"
    with closing(psycopg2.connect(url)) as db, db, db.cursor() as cursor:
        aged = "UPDATE dag_run SET start_date = start_date - interval '9 days' WHERE run_id = %s"
        cursor.execute(aged, [old["dag_run_id"]])
    housekeeping.prune_rows(demo.stack.home.path, datetime.now(UTC) - timedelta(days=7))
    assert old["dag_run_id"] not in [run["dag_run_id"] for run in demo.api.runs("serving_index")]
    assert len(demo.api.tasks(new)) == len(STEPS) + 1


def test_up_replaces_a_killed_scheduler_and_ends_its_workers(demo):
    before = demo.stack.status()["pids"]
    workers = psutil.Process(before["airflow-scheduler"]).children()
    os.kill(before["airflow-scheduler"], signal.SIGKILL)
    demo.stack.cli("up")
    after = demo.stack.status()["pids"]
    assert [name for name in before if after[name] != before[name]] == ["airflow-scheduler"]
    assert workers
    assert [each for each in workers if each.is_running() and each.status() != psutil.STATUS_ZOMBIE] == []
