"""Airflow on one machine: its settings, its schema and its processes."""

import base64
import configparser
import io
import json
import logging
import os
import secrets
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from crawler.config.bundled import bundled
from crawler.config.envfile import read_env
from crawler.config.home import Home
from crawler.stack import network, processes
from crawler.stack.files import METRICS_TOKEN, write_private
from crawler.stack.network import HOST
from crawler.stack.processes import Launch
from crawler.stack.state import State

log = logging.getLogger(__name__)

USER = "admin"
API = "airflow-api-server"
DAG_PROCESSOR = "airflow-dag-processor"
SCHEDULER = "airflow-scheduler"
HOUSEKEEPING = "housekeeping"
COMMAND = (sys.executable, "-P", "-m", "airflow")

_HEADER = "# `freshcrawl up` rewrites this file. Put AIRFLOW__SECTION__KEY=value lines in the home's file `env`.\n"


@dataclass(frozen=True)
class Airflow:
    home: Home
    port: int
    db_url: str
    password: str
    fernet_hex: str
    signing_secret: str

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}"

    @property
    def folder(self) -> Path:
        return self.home.path / "airflow"

    def configure(self) -> None:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        write_private(self.folder / "airflow.cfg", self._config)
        write_private(self.folder / "passwords.json", json.dumps({USER: self.password}))
        (self.folder / "config").mkdir(exist_ok=True)
        (self.folder / "config" / "airflow_local_settings.py").touch()  # see policy.py
        if not (token_file := self.home.path / METRICS_TOKEN).exists():
            write_private(token_file, secrets.token_urlsafe(32))

    def migrate(self, marker: Path) -> None:
        """Bring Airflow's tables up to its version. `marker` records that, since even asking takes seconds."""
        wanted = version("apache-airflow-core")
        if marker.exists() and marker.read_text() == wanted:
            return
        log.info("Creating Airflow's tables")
        launch = self._launch("airflow-migrate", "db", "migrate")
        launch.log.parent.mkdir(mode=0o700, exist_ok=True)
        with launch.log.open("wb") as output:
            done = subprocess.run(
                launch.command, env=launch.environment(), cwd=launch.cwd, stdout=output, stderr=output, check=False
            )
        if done.returncode:
            raise processes.failure("Airflow could not create its tables", launch.log)
        marker.write_text(wanted)

    def api_server(self) -> Launch:
        return self._launch(
            API, "api-server", "--proxy-headers", ready=lambda: self._health("metadatabase").get("status") == "healthy"
        )

    def dag_processor(self) -> Launch:
        return self._launch(DAG_PROCESSOR, "dag-processor", ready=self._beats("dag_processor", DAG_PROCESSOR))

    def scheduler(self) -> Launch:
        beats = self._beats("scheduler", SCHEDULER)

        def ready() -> bool:
            # The tasks' API takes seconds to build itself on its first request; this has it do so meanwhile.
            return network.get(self.port, "/execution/health") is not None and beats()

        # The log server would listen on every interface.
        command = [sys.executable, "-P", "-m", "crawler.dags.scheduler", "scheduler", "--skip-serve-logs"]
        return replace(self._launch(SCHEDULER, ready=ready), command=command)

    def housekeeping(self) -> Launch:
        command = [sys.executable, "-P", "-m", "crawler.stack.housekeeping", str(self.home.path)]
        return replace(self._launch(HOUSEKEEPING), command=command)

    def _launch(self, name: str, *arguments: str, ready: Callable[[], bool] = lambda: True) -> Launch:
        return Launch(
            name=name,
            command=[*COMMAND, *arguments],
            log=self.home.path / "logs" / f"{name}.log",
            cwd=self.home.path,
            ready=ready,
            env=self._environment(),
            # The shell's settings are meant for some other Airflow, whose database we must not touch.
            unset=("AIRFLOW",),
            reads=self._config + version("apache-airflow-core") + version("freshcrawl"),
            child_title="airflow",
            # The scheduler would wait for its tasks, which are safe to kill.
            stop_seconds=5,
        )

    def _environment(self) -> dict[str, str]:
        env = {name: value for name, value in os.environ.items() if name.startswith("FRESHCRAWL_")}
        if (segments := env.get("FRESHCRAWL_SEGMENTS")) and "://" not in segments:
            env["FRESHCRAWL_SEGMENTS"] = str(Path(segments).expanduser().absolute())
        if self.home.env_file.is_file():
            env |= {name: value for name, value in read_env(self.home.env_file)[0].items() if name[:9] == "AIRFLOW__"}
        direct = ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), HOST]))
        if direct != f"*,{HOST}":
            env |= {"no_proxy": direct, "NO_PROXY": direct}
        return env | {
            "AIRFLOW_HOME": str(self.folder),
            "FRESHCRAWL_HOME": str(self.home.path),
            "FRESHCRAWL_REGIONS": str(self.home.regions),
        }

    @cached_property
    def _config(self) -> str:
        sections: dict[str, dict[str, object]] = {
            "core": {
                "executor": "LocalExecutor",
                "parallelism": 8,
                "dags_folder": bundled("dags"),
                "plugins_folder": bundled("plugins"),
                "load_examples": False,
                "dags_are_paused_at_creation": False,
                "min_serialized_dag_update_interval": 10,
                "hostname_callable": "crawler.stack.network.own_name",
                "execution_api_server_url": f"{self.url}/execution/",
                "simple_auth_manager_users": f"{USER}:admin",
                "simple_auth_manager_passwords_file": self.folder / "passwords.json",
                "fernet_key": base64.urlsafe_b64encode(bytes.fromhex(self.fernet_hex)).decode(),
            },
            "database": {"sql_alchemy_conn": self.db_url.replace("postgresql:", "postgresql+psycopg2:", 1)},
            "api": {
                "host": HOST,
                "port": self.port,
                "base_url": self.url,
                "instance_name": "freshcrawl",
                "secret_key": self.signing_secret,
                "enable_swagger_ui": False,  # It loads from a CDN.
            },
            "api_auth": {"jwt_secret": self.signing_secret},
            "dag_processor": {"parsing_processes": 1, "min_file_process_interval": 20, "print_stats_interval": 0},
            # The tasks of a killed scheduler hold up their region until one of these notices.
            "scheduler": {"orphaned_tasks_check_interval": 15, "task_instance_heartbeat_timeout": 120},
            # A worker often notices the end of its task only at the next heartbeat, 5 s later by default.
            "workers": {"min_heartbeat_interval": 1, "max_failed_heartbeats": 15, "execution_api_timeout": 30},
            "logging": {"colored_console_log": False, "namespace_levels": "http.access=WARNING httpx=WARNING"},
        }
        parser = configparser.ConfigParser()
        for section, values in sections.items():
            parser[section] = {key: str(value).replace("%", "%%") for key, value in values.items()}
        text = io.StringIO()
        parser.write(text)
        return _HEADER + text.getvalue()

    def _health(self, part: str) -> dict[str, str]:
        return json.loads(network.get(self.port, "/api/v2/monitor/health") or "{}").get(part) or {}

    def _beats(self, job: str, name: str) -> Callable[[], bool]:
        """Airflow calls a job healthy for 30 s after its death, so the heartbeat must be the new process's own."""

        def ready() -> bool:
            health, part = self._health(job), State(self.home).parts.get(name)
            if not part or health.get("status") != "healthy":
                return False
            return datetime.fromisoformat(health[f"latest_{job}_heartbeat"]).timestamp() > part.at

        return ready
