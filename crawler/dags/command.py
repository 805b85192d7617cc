"""The operator that runs a `freshcrawl` command."""

import logging
from typing import Any

from airflow.sdk import BaseOperator, Context
from airflow.sdk.exceptions import AirflowFailException

from crawler.stack.tasks import FRESHCRAWL, Child

log = logging.getLogger("airflow.task")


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
