"""serving_index: keeps the searchable index complete, and sends the alerts."""

import operator
from collections.abc import Sequence
from datetime import timedelta
from functools import reduce

from airflow.sdk import DAG, AssetOrTimeSchedule, Context, DeltaTriggerTimetable

from crawler.config.home import Home
from crawler.dags.command import Command
from crawler.dags.crawl import cycle_asset
from crawler.dags.defaults import DAG_DEFAULTS, TASK_DEFAULTS
from crawler.ops.channels import NOTIFIER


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
        home = Home.from_environment()
        if not home.setting(NOTIFIER):
            return None
        from crawler.ops.alerts import deliver_to_notifier

        return deliver_to_notifier(home)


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
