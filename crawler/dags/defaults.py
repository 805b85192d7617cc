"""What all our DAGs and tasks have in common."""

from datetime import UTC, datetime, timedelta
from typing import Any

DAG_DEFAULTS: dict[str, Any] = {"start_date": datetime(2000, 1, 1, tzinfo=UTC), "catchup": False, "max_active_runs": 1}
TASK_DEFAULTS: dict[str, Any] = {
    "owner": "freshcrawl",
    "retries": 1,
    "retry_delay": timedelta(seconds=5),
    "weight_rule": "absolute",
    "do_xcom_push": False,
}
