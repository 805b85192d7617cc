"""The DAGs as Airflow loads them. It runs in a child process: importing Airflow would take over our logging."""

import ast
import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from crawler.config.bundled import bundled
from crawler.stack.tasks import crawl_dag_id
from tests.support.stack import Stack

TWELVE = [
    *("frontpage", "linkpage", "classify", "write_urls", "inject", "generate", "fetch"),
    *("merge_segments", "linkdb", "index", "dedup", "merge_index"),
]
REGIONS = {
    "hk": "name: Hong Kong",
    "quick": "every: 30s",
    "seven": "every: 7m\nbudget: 1h\nbackground: 30m",
    "always": "every: 0",
    "wide": "workers: 3\nqueue: sydney",
    "broken": "name: Broken\nevery: soon",
    "new zealand": "",
}
RELEASED = Path(__file__).parents[1] / "data" / "released"
"""The files of 0.1.0, as users have copied them into their own Airflow. Never edit them."""
DESCRIBE = """
import json, sys
from airflow.dag_processing.dagbag import DagBag
from airflow.serialization.serialized_objects import DagSerialization

before = set(sys.modules)
bag = DagBag(sys.argv[1])
found = {"errors": bag.import_errors, "imported": sorted(set(sys.modules) - before), "dags": {}}
for dag in bag.dags.values():
    stored = DagSerialization.from_dict(DagSerialization.to_dict(dag))
    first = stored.next_dagrun_info(last_automated_run_info=None)
    found["dags"][dag.dag_id] = {
        **{name: getattr(dag, name) for name in ("doc_md", "max_active_runs", "catchup", "dagrun_timeout")},
        "file": dag.fileloc,
        "tags": sorted(dag.tags),
        "params": list(dag.params),
        "first_run": first and first.run_after.isoformat(),
        "interval": first and (first.data_interval.end - first.data_interval.start).total_seconds(),
        "wakes_on": type(getattr(dag.timetable, "asset_condition", None)).__name__,
        "assets": [asset.name for asset in getattr(getattr(dag.timetable, "asset_condition", None), "objects", [])],
        "top_level": [getattr(node, "task_display_name", None) or node.group_display_name
                      for node in dag.task_group.topological_sort()],
        "tasks": {
            task.task_id: {
                **{name: getattr(task, name) for name in ("retries", "queue", "doc_md", "priority_weight")},
                "rule": task.trigger_rule,
                "timeout": task.execution_timeout.total_seconds(),
                "after": sorted(task.upstream_task_ids),
                "outlets": [asset.name for asset in task.outlets],
                "workers": task.expand_input.value["worker"] if task.is_mapped else None,
            }
            for task in dag.tasks
        },
    }
open(sys.argv[2], "w").write(json.dumps(found, default=str))
"""


def load(folder, regions, dags_folder=None):
    stack = Stack(folder)
    for code, text in regions.items():
        stack.write(f"{code}/region.yaml", text)
    env = {
        "FRESHCRAWL_HOME": str(stack.home.path),
        "FRESHCRAWL_REGIONS": str(stack.home.regions),
        "AIRFLOW_HOME": str(folder / "airflow"),
    }
    result = folder / "dags.json"
    command = [sys.executable, "-c", DESCRIBE, dags_folder or bundled("dags"), result]
    subprocess.run(command, env=os.environ | env, check=True)
    found = json.loads(result.read_text())
    assert found["errors"] == {}
    return found


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    return load(tmp_path_factory.mktemp("dags"), REGIONS)


@pytest.fixture
def dags(loaded):
    return loaded["dags"]


def test_every_region_folder_has_a_dag(dags):
    assert set(dags) == {*map(crawl_dag_id, REGIONS), "serving_index", "backfill_region"}


def test_every_dag_belongs_to_the_dag_file_which_workers_parse(dags):
    assert {dag["file"] for dag in dags.values()} == {str(bundled("dags") / "freshcrawl_dags.py")}


def test_parsing_imports_no_crawling_or_storage(loaded):
    assert "crawler.steps.order" in loaded["imported"]
    assert [name for name in loaded["imported"] if name.startswith(("scrapy", "crawler.storage", "boto3"))] == []


def test_all_dags_are_documented_bounded_and_run_one_at_a_time(dags):
    for dag in dags.values():
        assert (dag["max_active_runs"], dag["catchup"]) == (1, False)
        assert dag["doc_md"] and dag["dagrun_timeout"] and "freshcrawl" in dag["tags"]
        assert all(task["doc_md"] and task["timeout"] and task["retries"] == 1 for task in dag["tasks"].values())


@pytest.mark.parametrize("code", ["hk", "wide", "broken"])
def test_the_twelve_tasks_run_in_order_whatever_fails(dags, code):
    tasks, order = dags[f"crawl_{code}"]["tasks"], [*TWELVE, "cycle_result"]
    assert {name: task["after"] for name, task in tasks.items()} == {
        name: order[max(place - 1, 0) : place] for place, name in enumerate(order)
    }
    assert {task["rule"] for task in tasks.values()} == {"all_done"}


def test_the_graph_shows_nine_numbered_steps(dags):
    labels = dags["crawl_hk"]["top_level"]
    assert [label.split(".")[0] for label in labels] == [*"123456789", "cycle_result"]


@pytest.mark.parametrize(("code", "seconds"), [("hk", 300), ("quick", 30), ("seven", 420), ("always", 1)])
def test_any_interval_is_kept_and_the_first_run_is_due_at_once(dags, code, seconds):
    dag = dags[f"crawl_{code}"]
    assert dag["interval"] == seconds
    assert timedelta(0) <= datetime.now(UTC) - datetime.fromisoformat(dag["first_run"]) < timedelta(hours=1)


def test_timeouts_leave_room_for_the_budgets(dags):
    assert dags["crawl_hk"]["tasks"]["fetch"]["timeout"] < 5400 < dags["crawl_seven"]["tasks"]["fetch"]["timeout"]


def test_workers_split_the_network_tasks_and_a_queue_pins_all(dags):
    tasks = dags["crawl_wide"]["tasks"]
    split = {name: task["workers"] for name, task in tasks.items() if task["workers"]}
    assert split == {name: ["1/3", "2/3", "3/3"] for name in ("frontpage", "linkpage", "fetch")}
    assert {task["queue"] for task in tasks.values()} == {"sydney"}


def test_a_broken_region_says_what_is_wrong(dags):
    assert "region.yaml:2:" in dags["crawl_broken"]["doc_md"]
    assert "Rename it" in dags[crawl_dag_id("new zealand")]["doc_md"]
    assert "broken" not in dags["crawl_hk"]["tags"]


def test_any_region_wakes_serving_index(dags):
    serving = dags["serving_index"]
    assert serving["wakes_on"] == "AssetAny"
    assert set(dags["crawl_hk"]["tasks"]["merge_index"]["outlets"]) < set(serving["assets"])
    assert serving["first_run"]


def test_a_pinned_region_has_a_backfill_task_on_its_queue(dags):
    tasks = dags["backfill_region"]["tasks"]
    assert {name: (task["queue"], task["after"]) for name, task in tasks.items()} == {
        "choose_queue": ("default", []),
        "backfill": ("default", ["choose_queue"]),
        "backfill_wide": ("sydney", ["choose_queue"]),
    }


def test_a_backfill_has_a_form_and_yields_to_live_cycles(dags):
    backfill = dags["backfill_region"]
    assert backfill["params"] == ["region", "from", "to", "mode", "site"]
    assert backfill["first_run"] is None
    assert backfill["tasks"]["backfill"]["priority_weight"] < dags["crawl_hk"]["tasks"]["fetch"]["priority_weight"]


def test_the_shared_dags_load_with_no_regions(tmp_path):
    assert set(load(tmp_path, {})["dags"]) == {"serving_index", "backfill_region"}


def test_a_copy_of_the_released_dag_file_gives_the_same_tasks(dags, tmp_path):
    released = load(tmp_path, REGIONS, RELEASED / "dags")["dags"]
    assert set(released) == {*map(crawl_dag_id, REGIONS), "serving_index", "backfill_region"}
    for name, dag in released.items():
        assert {task: about["after"] for task, about in dag["tasks"].items()} == {
            task: about["after"] for task, about in dags[name]["tasks"].items()
        }


def test_all_that_the_released_files_import_is_still_there(tmp_path):
    nodes = [node for file in RELEASED.glob("*/*.py") for node in ast.walk(ast.parse(file.read_bytes()))]
    imports = [ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    assert "from crawler.ops.alerts import deliver_to_notifier" in imports  # one from inside a function
    script = [
        *imports,
        "import inspect, runpy, sys",
        "inspect.signature(deliver_to_notifier).bind(Home.from_environment())",
        "plugin = runpy.run_path(sys.argv[1])['FreshcrawlPlugin']",
        "print(type(plugin.fastapi_apps[0]['app']._app).__name__)",
    ]
    command = [sys.executable, "-c", "\n".join(script), RELEASED / "plugins" / "freshcrawl_plugin.py"]
    env = {"FRESHCRAWL_HOME": str(tmp_path), "AIRFLOW_HOME": str(tmp_path / "airflow")}
    assert subprocess.check_output(command, env=os.environ | env, text=True).split()[-1] == "FastAPI"
