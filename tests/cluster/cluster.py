"""Runs the services of docker-compose.yml as processes on loopback. A folder stands for each container."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace

import psutil

from crawler.stack import network, processes
from crawler.stack.airflow_api import AirflowApi
from crawler.stack.network import HOST
from crawler.stack.postgres import Postgres
from tests.cluster import servers
from tests.support.certificates import Authority
from tests.support.compose import ROOT, ComposeProject, copied, dockerfile

WORKERS = ("worker-1", "worker-2")
SOLR_NODES = ("solr-1", "solr-2")
METRICS_TOKEN = "for-prometheus"
_IMAGE_HOME = "/home/freshcrawl"
_IMAGE_VENV = "/opt/freshcrawl"
_START_SECONDS = 600
# Airflow names each container by an address, so that it asks no resolver.
_ADDRESSES = {"worker-1": "127.0.0.11", "worker-2": "127.0.0.12"}


class Cluster(ExitStack):
    def __init__(self, folder, regions, **variables):
        """`variables` are as in .env."""
        super().__init__()
        self.folder, self._regions = folder, regions
        self._spare_ports = network.free_ports(20)
        names = ("postgres", "valkey", "s3", "zookeeper", "solr", *SOLR_NODES, "api-server", "task-logs", "proxy")
        self.ports = {name: self._spare_ports.pop() for name in names}
        self.airflow_url = f"http://{HOST}:{self.ports['api-server']}"
        self.public_url = f"https://{HOST}:{self.ports['proxy']}/airflow"
        self.authority = Authority(self._folder("authority"))
        self.solr_url = f"http://{HOST}:{self.ports['solr']}/solr"
        project = ComposeProject(self._folder("compose"))
        project.make_env().check_returncode()
        (project.folder / "sites.env").write_text(f"FRESHCRAWL_METRICS_TOKEN={METRICS_TOKEN}\n")
        self.secrets = project.secrets()
        self.services = project.services(AIRFLOW_URL=self.public_url, **variables)
        self._launches, self._running = {}, {}

    def up(self):
        self.callback(self._stop_all)
        self._start_servers()
        self._install()
        self.run("init", *self.services["init"]["command"])
        self._wait(*SOLR_NODES)
        api = f"--host={HOST}", f"--port={self.ports['api-server']}"
        self._start(self._airflow("api-server", *api, ready=self._api_answers))
        self._start(servers.nginx(self._folder("proxy"), self.authority, self.ports["proxy"], self.ports["api-server"]))
        self._start(self._airflow("dag-processor"))
        for name in WORKERS:
            # The log server would listen on every interface.
            options = "--skip-serve-logs", "--concurrency=3", f"--celery-hostname={name}"
            self._start(self._airflow(name, *options, ready=lambda name=name: self._takes_tasks(name)))
        self._wait("api-server", *WORKERS)
        self._start(self._airflow("scheduler"))
        self.airflow = AirflowApi(self.airflow_url, "admin", self.secrets["AIRFLOW_ADMIN_PASSWORD"])

    def kill(self, name):
        """As when its machine dies: no process of it outlives another long enough to report."""
        started = self._running.pop(name)
        process = psutil.Process(started.pid)
        family = [process, *process.children(recursive=True)]
        process.send_signal(signal.SIGSTOP)
        processes.kill(family)
        started.stop()

    def restart(self, name):
        self._launches[name].log.rename(self._launches[name].log.with_name("log.1"))
        self._start(self._launches[name])
        self._wait(name)

    def run(self, name, *command):
        """Like `docker compose run`. Returns what the command printed."""
        launch = self._airflow(name)
        command = [self._local(word, name) for word in command]
        done = subprocess.run(command, env=launch.environment(), cwd=launch.cwd, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def check_health(self, name):
        kind, *command = self.services[name]["healthcheck"]["test"]
        self.run(name, *(["sh", "-c", *command] if kind == "CMD-SHELL" else command))

    def environment(self, name):
        (image,) = (words for instruction, words in dockerfile()[-1] if instruction == "ENV")
        settings = dict(word.replace("$PATH", os.defpath).split("=", 1) for word in image)
        return {key: self._local(value, name) for key, value in (settings | self.services[name]["environment"]).items()}

    @staticmethod
    def worker_of(task):
        return next((name for name, address in _ADDRESSES.items() if address == task["hostname"]), None)

    def _start_servers(self):
        services, ports = self.services, self.ports
        self._start(servers.zookeeper(self._folder("zookeeper"), ports["zookeeper"]))
        self._start(servers.valkey(self._folder("valkey"), services["valkey"], ports["valkey"]))
        self._start(servers.seaweedfs(self._folder("s3"), services["s3"], ports["s3"], self._spare_ports))
        postgres = Postgres(self._folder("postgres") / "data", ports["postgres"], self.secrets["POSTGRES_PASSWORD"])
        settings = (word.removeprefix("--") for word in services["postgres"]["command"][1:])
        self._start(postgres.prepare(self.folder / "postgres" / "log", *settings, "fsync=off"))
        self._wait("postgres", "zookeeper", "valkey", "s3")
        servers.set_up_postgres(postgres, services["postgres"])
        for name in SOLR_NODES:
            self._start(servers.solr_node(self._folder(name), services[name], ports[name], ports["zookeeper"]))
        self.solr_name = self.enter_context(servers.SharedName(ports["solr"], [ports[name] for name in SOLR_NODES]))
        self.callback(self.solr_name.shutdown)

    def _install(self):
        """The Dockerfile's first stage: a wheel from the files that it copies, with the extras that it names."""
        source, venv, build = self._folder("source"), self.folder / "venv", dockerfile()[0]
        for path in copied(build):
            (shutil.copytree if (ROOT / path).is_dir() else shutil.copy)(ROOT / path, source / path)
        (source / "regions").mkdir()
        (words,) = (words for instruction, words in build if instruction == "RUN")
        wanted = [word.strip("'") for word in words[words.index("--constraint") :]]
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "venv", "--python", sys.executable, venv], check=True)
        subprocess.run([*uv, "pip", "install", "--python", venv / "bin" / "python", *wanted], cwd=source, check=True)

    def _container(self, name):
        """The Dockerfile's second stage: each service has its own home, DAGs and region files."""
        home = self.folder / name
        if not home.exists():
            shutil.copytree(self._regions, home / "regions")
            shutil.copy(ROOT / "deploy" / "init.py", home)
            script = (
                "mkdir -p airflow/config && touch airflow/config/airflow_local_settings.py"
                ' && cp -r "$(freshcrawl path dags)" "$(freshcrawl path plugins)" airflow/'
            )
            assert ("RUN", script.split()) in dockerfile()[-1]
            subprocess.run(["sh", "-c", script], env=self.environment(name), cwd=home, check=True)
            (home / "airflow" / "config" / "container.py").write_text(f"name = lambda: {_ADDRESSES.get(name, HOST)!r}")
        return home

    def _airflow(self, name, *options, ready=lambda: True):
        home = self._container(name)
        own = {
            "HOME": str(home),
            "HOSTNAME": name,
            "no_proxy": "*",
            "AIRFLOW__CORE__HOSTNAME_CALLABLE": "container.name",
            "AIRFLOW__LOGGING__WORKER_LOG_SERVER_PORT": str(self.ports["task-logs"]),
        }
        return processes.Launch(
            name=name,
            command=[*self.services[name]["command"], *options],
            log=home / "log",
            cwd=home,
            ready=ready,
            env=self.environment(name) | own,
            unset=("PYTHON",),
            child_title="airflow",
            stop_seconds=0,
        )

    def _local(self, text, name):
        text = text.replace(_IMAGE_HOME, str(self.folder / name)).replace(_IMAGE_VENV, str(self.folder / "venv"))
        return re.sub(r"(?:(?<=@)|(?<=http://))([\w-]+):\d+", lambda found: f"{HOST}:{self.ports[found[1]]}", text)

    def _api_answers(self):
        return all(network.get(self.ports["api-server"], path) for path in ("/api/v2/version", "/execution/health"))

    def _takes_tasks(self, name):
        return f"celery@{name} ready" in self._launches[name].log.read_text()

    def _folder(self, name):
        (self.folder / name).mkdir(parents=True)
        return self.folder / name

    def _start(self, launch):
        self._launches[launch.name] = launch
        self._running[launch.name] = processes.start(launch)

    def _wait(self, *names):
        for name in names:
            processes.wait_until_ready(self._launches[name], self._running[name], _START_SECONDS)

    def _stop_all(self):
        for started in reversed(self._running.values()):
            replace(started, stop_seconds=min(started.stop_seconds, 5)).stop()
