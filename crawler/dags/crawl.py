"""crawl_<region>: the cycle of one region."""

from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from itertools import groupby
from textwrap import indent
from typing import Any

from airflow.sdk import DAG, Asset, BaseOperator, Context, DeltaDataIntervalTimetable, TaskGroup, chain
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException, DownstreamTasksSkipped

from crawler.config import clock
from crawler.config.errors import FreshcrawlError
from crawler.config.home import Home
from crawler.config.region import Region
from crawler.config.regions import load_settings
from crawler.dags.command import Command
from crawler.dags.defaults import DAG_DEFAULTS, TASK_DEFAULTS
from crawler.stack.tasks import crawl_dag_id
from crawler.steps.order import STEPS, Step

CYCLE_DOC = """\
Keeps the ads of region `{code}` fresh, with one cycle every {every}.

Each task does whatever is pending, so any of them is safe to clear or to run again. A failed task does not stop
the later ones; `cycle_result` then turns the run red. A task's log ends with its counts per site.

**Backfill** here records each run's interval for a replay from stored pages, which the live cycles then carry out.
Choose *All Runs*. For more than a day, use the DAG `backfill_region`.
"""


class CycleStep(Command):
    """One task of a region's cycle, or with `worker` (I/N) a share of it."""

    def __init__(self, *, region: str, worker: str | None = None, **options: Any) -> None:
        super().__init__(**options)
        self.region = region
        self.worker = worker

    def execute(self, context: Context) -> None:
        if context["dag_run"].run_type != "backfill":
            share = ["--worker", self.worker] if self.worker else []
            self.call(context, "run", "--step", self.task_id, *share, "--", self.region)
            if self.outlets:
                context["outlet_events"][self.outlets[0]].extra = _changes_of(self.region, context["run_id"])
        elif self.task_id == STEPS[0].name and (self.worker or "1/").startswith("1/"):
            self._record_backfill(context)
        else:
            raise AirflowSkipException("The live cycles do a backfill's work.")

    def _record_backfill(self, context: Context) -> None:
        start, end = context["data_interval_start"], context["data_interval_end"]
        assert start and end
        window = f"--from={start.isoformat()}", f"--to={end.isoformat()}"
        self.call(context, "backfill", *window, "--mode=replay", "--record-only", "--", self.region)
        # All at once, where a day has hundreds of runs. Mapped tasks have no rows yet, and skip themselves.
        later = [task for task in self.dag.tasks if task.task_id != self.task_id and not task.is_mapped]
        raise DownstreamTasksSkipped(tasks=[task.task_id for task in later])


def _changes_of(region: str, cycle: str) -> dict[str, Any]:
    from crawler.storage import feed
    from crawler.storage.db import Database

    with Database(Home.from_environment().db_url) as db:
        return {"region": region, **asdict(feed.of_cycle(db, region, cycle))}


def _record_duration(region: str, cycle: str, took: timedelta) -> None:
    from crawler.storage import runs
    from crawler.storage.migrations import open_database

    with suppress(FreshcrawlError), open_database(Home.from_environment().db_url) as db:
        runs.end_run(db, _printable(region), cycle, took, clock.now())


class CycleResult(BaseOperator):
    """Fails if any task of the run did. Airflow judges a run by its last tasks alone."""

    custom_operator_name = "result"

    def __init__(self, *, region: str, **options: Any) -> None:
        super().__init__(**options)
        self.region = region

    def execute(self, context: Context) -> None:
        run_id = context["run_id"]
        if began := context["dag_run"].start_date:
            _record_duration(self.region, run_id, datetime.now(UTC) - began)
        states = context["ti"].get_task_states(dag_id=self.dag_id, run_ids=[run_id])[run_id]
        if failed := sorted(name for name, state in states.items() if state in ("failed", "upstream_failed")):
            raise AirflowFailException(f"Failed in this cycle: {', '.join(failed)}. Their logs give the cause.")


def cycle_asset(code: str) -> Asset:
    return Asset(f"freshcrawl_{crawl_dag_id(code)}")


def _step_timeout(region: Region, step: Step) -> timedelta:
    """Twice the budgets, since a task may first wait for another run of its step, and time for the rest."""
    return 2 * (region.budget + region.background) + timedelta(minutes=5 if step.network else 15)


def _step_task(region: Region, step: Step, label: str) -> Any:
    options: dict[str, Any] = {
        "task_id": step.name,
        "task_display_name": label,
        "doc_md": f"{step.doc}\n\nBy hand: `freshcrawl run {_printable(region.code)} --step {step.name}`",
        "region": region.code,
        "execution_timeout": _step_timeout(region, step),
    }
    if step is STEPS[-1]:
        options["outlets"] = [cycle_asset(region.code)]
    if step.network and region.workers > 1:
        shares = [f"{number}/{region.workers}" for number in range(1, region.workers + 1)]
        return CycleStep.partial(**options).expand(worker=shares)
    return CycleStep(**options)


def crawl_dag(home: Home, code: str) -> DAG:
    try:
        region, fault = load_settings(home, code), ""
    except Exception as error:  # Whatever is wrong here must not cost the other regions their DAGs.
        # The tasks read the file themselves, so they fail with this error until it is mended.
        region, fault = Region(code, home.regions / code), str(error)
    every = max(region.every, timedelta(seconds=1))
    doc = CYCLE_DOC.format(code=code, every=every)
    if fault:
        doc = f"**This region is broken.**\n\n{indent(fault, '    ')}\n\n{doc}"
    with DAG(
        crawl_dag_id(code),
        description=_printable(f"The crawl cycle of {region.name or code}")[:200],
        doc_md=_printable(doc),
        tags={"freshcrawl", "crawl", _printable(code)[:100], *(["broken"] if fault else [])},
        schedule=DeltaDataIntervalTimetable(every),
        dagrun_timeout=2 * sum((_step_timeout(region, step) for step in STEPS), timedelta()),
        max_active_tasks=max(16, region.workers),
        default_args=TASK_DEFAULTS | {"trigger_rule": "all_done"} | ({"queue": region.queue} if region.queue else {}),
        **DAG_DEFAULTS,
    ) as dag:
        tasks = []
        for number, members in groupby(STEPS, key=lambda step: step.number):
            steps = list(members)
            title = f"{number}. {steps[0].title}"
            if len(steps) == 1:
                tasks.append(_step_task(region, steps[0], title))
                continue
            with TaskGroup(f"step_{number}", group_display_name=title, prefix_group_id=False):
                tasks += [_step_task(region, step, step.name) for step in steps]
        result = CycleResult(
            task_id="cycle_result", region=code, doc_md=CycleResult.__doc__, execution_timeout=timedelta(minutes=5)
        )
        chain(*tasks, result)
    return dag


def _printable(text: str) -> str:
    """Postgres stores neither NUL nor the surrogates of a folder name in another encoding."""
    return text.replace("\0", "").encode(errors="replace").decode()
