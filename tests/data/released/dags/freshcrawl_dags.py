"""The DAGs: crawl_<region> for each region, serving_index and backfill_region.

Every task runs a `freshcrawl` command. This is one file, so that it can be copied into any Airflow's dags folder.
"""

import logging
import operator
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import reduce
from itertools import groupby
from textwrap import indent
from typing import Any

from airflow.sdk import (
    DAG,
    Asset,
    AssetOrTimeSchedule,
    BaseOperator,
    Context,
    DeltaDataIntervalTimetable,
    DeltaTriggerTimetable,
    Param,
    TaskGroup,
    chain,
)
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException, DownstreamTasksSkipped

from crawler.config.home import Home
from crawler.config.region import Region
from crawler.config.regions import load_settings, region_codes, region_folders
from crawler.ops.channels import NOTIFIER
from crawler.stack.tasks import FRESHCRAWL, Child, crawl_dag_id
from crawler.steps.order import STEPS, Step

log = logging.getLogger("airflow.task")

DAG_DEFAULTS: dict[str, Any] = {"start_date": datetime(2000, 1, 1, tzinfo=UTC), "catchup": False, "max_active_runs": 1}
TASK_DEFAULTS: dict[str, Any] = {
    "owner": "freshcrawl",
    "retries": 1,
    "retry_delay": timedelta(seconds=5),
    "weight_rule": "absolute",
    "do_xcom_push": False,
}

CYCLE_DOC = """\
Keeps the ads of region `{code}` fresh, with one cycle every {every}.

Each task does whatever is pending, so any of them is safe to clear or to run again. A failed task does not stop
the later ones; `cycle_result` then turns the run red. A task's log ends with its counts per site.

**Backfill** here records each run's interval for a replay from stored pages, which the live cycles then carry out.
Choose *All Runs*. For more than a day, use the DAG `backfill_region`.
"""


class Command(BaseOperator):
    """Runs `freshcrawl ARGUMENTS` and logs its output."""

    custom_operator_name = "freshcrawl"

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._child: Child | None = None

    def call(self, context: Context, *arguments: str) -> None:
        log.info("freshcrawl %s", " ".join(arguments))
        self._child = Child([*FRESHCRAWL, *arguments], {"FRESHCRAWL_CYCLE": context["run_id"]})
        if status := self._child.wait(lambda line: log.info("%s", line)):
            message = "\n".join([f"freshcrawl {arguments[0]} ended with status {status}:", *self._child.last_lines])
            # Status 2 is a broken file or bad usage, which a retry cannot mend.
            raise AirflowFailException(message) if status == 2 else RuntimeError(message)

    def on_kill(self) -> None:
        if self._child:
            self._child.kill()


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


class CycleResult(BaseOperator):
    """Fails if any task of the run did. Airflow judges a run by its last tasks alone."""

    custom_operator_name = "result"

    def execute(self, context: Context) -> None:
        run_id = context["run_id"]
        states = context["ti"].get_task_states(dag_id=self.dag_id, run_ids=[run_id])[run_id]
        if failed := sorted(name for name, state in states.items() if state in ("failed", "upstream_failed")):
            raise AirflowFailException(f"Failed in this cycle: {', '.join(failed)}. Their logs give the cause.")


class Backfill(Command):
    """Runs the backfill that the trigger form describes."""

    def execute(self, context: Context) -> None:
        form = context["params"]
        flags = [f"--{name}={form[name]}" for name in ("from", "to", "mode", "site") if form.get(name)]
        self.call(context, "backfill", *flags, "--", form["region"])


class ChooseQueue(BaseOperator):
    """Skips all but the task on the region's queue. A task's queue is fixed before the form is filled in."""

    custom_operator_name = "choice"

    def execute(self, context: Context) -> None:
        own = f"backfill_{context['params']['region']}"
        chosen = own if own in self.downstream_task_ids else "backfill"
        raise DownstreamTasksSkipped(tasks=sorted(self.downstream_task_ids - {chosen}))


class ServingIndex(Command):
    """Runs `freshcrawl serving-index`, but calls the notifier itself: only a task can read Airflow's connections."""

    def execute(self, context: Context) -> None:
        try:
            self.call(context, "serving-index", "--leave-notifier")
        finally:
            failure = self._notify()
        if failure:
            raise RuntimeError(failure)

    def _notify(self) -> str | None:
        if not HOME.setting(NOTIFIER):
            return None
        from crawler.ops.alerts import deliver_to_notifier

        return deliver_to_notifier(HOME)


def cycle_asset(code: str) -> Asset:
    return Asset(f"freshcrawl_{crawl_dag_id(code)}")


def step_timeout(region: Region, step: Step) -> timedelta:
    """Twice the budgets, since a task may first wait for another run of its step, and time for the rest."""
    return 2 * (region.budget + region.background) + timedelta(minutes=5 if step.network else 15)


def step_task(region: Region, step: Step, label: str) -> Any:
    options: dict[str, Any] = {
        "task_id": step.name,
        "task_display_name": label,
        "doc_md": f"{step.doc}\n\nBy hand: `freshcrawl run {printable(region.code)} --step {step.name}`",
        "region": region.code,
        "execution_timeout": step_timeout(region, step),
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
        description=printable(f"The crawl cycle of {region.name or code}")[:200],
        doc_md=printable(doc),
        tags={"freshcrawl", "crawl", printable(code)[:100], *(["broken"] if fault else [])},
        schedule=DeltaDataIntervalTimetable(every),
        dagrun_timeout=2 * sum((step_timeout(region, step) for step in STEPS), timedelta()),
        max_active_tasks=max(16, region.workers),
        default_args=TASK_DEFAULTS | {"trigger_rule": "all_done"} | ({"queue": region.queue} if region.queue else {}),
        **DAG_DEFAULTS,
    ) as dag:
        tasks = []
        for number, members in groupby(STEPS, key=lambda step: step.number):
            steps = list(members)
            title = f"{number}. {steps[0].title}"
            if len(steps) == 1:
                tasks.append(step_task(region, steps[0], title))
                continue
            with TaskGroup(f"step_{number}", group_display_name=title, prefix_group_id=False):
                tasks += [step_task(region, step, step.name) for step in steps]
        result = CycleResult(task_id="cycle_result", doc_md=CycleResult.__doc__, execution_timeout=timedelta(minutes=5))
        chain(*tasks, result)
    return dag


def printable(text: str) -> str:
    """Postgres stores neither NUL nor the surrogates of a folder name in another encoding."""
    return text.replace("\0", "").encode(errors="replace").decode()


def serving_index_dag(codes: Sequence[str]) -> DAG:
    timer = DeltaTriggerTimetable(timedelta(minutes=1))
    with DAG(
        "serving_index",
        description="Keeps the searchable index complete",
        doc_md="Runs when any region has merged, and every minute. It merges batches that were left behind, keeps the"
        " alias `jobs` complete, repairs drift from Postgres and sends the alerts.",
        tags={"freshcrawl", "index"},
        # `|` wakes on any region. A list would wait for all of them.
        schedule=AssetOrTimeSchedule(timetable=timer, assets=reduce(operator.or_, map(cycle_asset, codes)))
        if codes
        else timer,
        dagrun_timeout=timedelta(hours=5),
        default_args=TASK_DEFAULTS,
        **DAG_DEFAULTS,
    ) as dag:
        ServingIndex(
            task_id="serving_index",
            doc_md="Runs `freshcrawl serving-index`.",
            priority_weight=10,
            execution_timeout=timedelta(hours=2),
        )
    return dag


def backfill_dag(codes: Sequence[str], queues: Mapping[str, str]) -> DAG:
    choices: dict[str, Any] = {"enum": list(codes)} if codes else {}
    modes = {"replay": "replay: read the stored pages again", "crawl": "crawl: page back through the lists"}
    with DAG(
        "backfill_region",
        description="Repairs or fills a region's past",
        doc_md="Trigger this DAG and fill in the form. It ends when the result is searchable, and it yields to the"
        " live cycles. `replay` applies today's selectors and code tables to the ads first seen in the window, with no"
        " request. `crawl` fetches the ads posted in the window.",
        tags={"freshcrawl", "backfill"},
        schedule=None,
        params={
            "region": Param(type="string", title="Region", **choices),
            "from": Param(type="string", format="date", title="From", description="In the region's time zone."),
            "to": Param(type="string", format="date", title="To", description="This day is included."),
            "mode": Param("replay", type="string", enum=list(modes), values_display=modes, title="Mode"),
            "site": Param(None, type=["null", "string"], title="Site", description="Leave empty for all sites."),
        },
        dagrun_timeout=timedelta(days=15),
        default_args=TASK_DEFAULTS,
        **DAG_DEFAULTS,
    ) as dag:
        options: dict[str, Any] = {
            "doc_md": "Runs `freshcrawl backfill`. After a kill it resumes where it was.",
            "priority_weight": -100,
            # The broker's visibility timeout, in deploy/airflow.env, must be longer.
            "execution_timeout": timedelta(days=7),
        }
        tasks = [Backfill(task_id="backfill", **options)]
        tasks += [Backfill(task_id=f"backfill_{code}", queue=queue, **options) for code, queue in queues.items()]
        if queues:
            choice = ChooseQueue(
                task_id="choose_queue", doc_md=ChooseQueue.__doc__, execution_timeout=timedelta(minutes=5)
            )
            choice.set_downstream(tasks)
    return dag


def region_queues(home: Home, codes: Sequence[str]) -> dict[str, str]:
    queues = {}
    for code in codes:
        with suppress(Exception):  # The region's own DAG shows the fault.
            if queue := load_settings(home, code).queue:
                queues[code] = queue
    return queues


# Airflow registers each DAG as its `with` block ends.
HOME = Home.from_environment()
CODES = region_codes(HOME)
for folder in region_folders(HOME):
    crawl_dag(HOME, folder.name)
serving_index_dag(CODES)
backfill_dag(CODES, region_queues(HOME, CODES))
