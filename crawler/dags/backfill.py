"""backfill_region: a backfill from Airflow's trigger form."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any

from airflow.sdk import DAG, BaseOperator, Context, Param
from airflow.sdk.exceptions import AirflowFailException, DownstreamTasksSkipped

from crawler.config import clock
from crawler.config.errors import FreshcrawlError
from crawler.config.home import Home
from crawler.config.regions import load_settings
from crawler.dags.command import Command
from crawler.dags.defaults import DAG_DEFAULTS, TASK_DEFAULTS


class Backfill(Command):
    """Runs the backfill that the trigger form describes."""

    def execute(self, context: Context) -> None:
        form = context["params"]
        flags = [f"--{name}={form[name]}" for name in ("from", "to", "mode", "site") if form.get(name)]
        try:
            self.call(context, "backfill", *flags, "--", form["region"])
        except (AirflowFailException, RuntimeError) as error:
            _show_on_dashboard(form["region"], str(error).partition("\n")[2])
            raise


def _show_on_dashboard(region: str, message: str) -> None:
    from crawler.storage import backfills
    from crawler.storage.migrations import open_database

    with suppress(FreshcrawlError), open_database(Home.from_environment().db_url) as db:
        backfills.add_error(db, region, message, clock.now())


class ChooseQueue(BaseOperator):
    """Skips all but the task on the region's queue. A task's queue is fixed before the form is filled in."""

    custom_operator_name = "choice"

    def execute(self, context: Context) -> None:
        own = f"backfill_{context['params']['region']}"
        chosen = own if own in self.downstream_task_ids else "backfill"
        raise DownstreamTasksSkipped(tasks=sorted(self.downstream_task_ids - {chosen}))


def backfill_dag(home: Home, codes: Sequence[str]) -> DAG:
    queues = _region_queues(home, codes)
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
            "to": Param(type="string", format="date", title="To", description="This day is included. Not before From."),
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


def _region_queues(home: Home, codes: Sequence[str]) -> dict[str, str]:
    queues = {}
    for code in codes:
        with suppress(Exception):  # The region's own DAG shows the fault.
            if queue := load_settings(home, code).queue:
                queues[code] = queue
    return queues
