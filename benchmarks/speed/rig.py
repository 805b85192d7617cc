"""A home with its own Postgres and Solr, and the meters that say what a command cost."""

import configparser
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import psycopg2
import yaml

from crawler.config.home import Home
from crawler.storage.solr.collections import Solr

FIRST_RELEASE = "9fb0098"
_ROOT = Path(__file__).parents[2]

# A process counts its parent's memory as its own first peak, so the parent must be a small one.
_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass(frozen=True)
class Cost:
    """CPU seconds, user and system."""

    ours: float
    postgres: float = 0
    solr: float = 0
    wall: float = 0
    output: str = ""

    @property
    def total(self):
        return self.ours + self.postgres + self.solr

    def __str__(self):
        return f"{self.total:.1f} s (ours {self.ours:.1f}, Postgres {self.postgres:.1f}, Solr {self.solr:.1f})"


def _tree_seconds(pid):
    root, seconds = psutil.Process(pid), 0
    for process in (*root.children(recursive=True), root):
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:4])
    return seconds


def measure(command, env=None, exits=(0,)):
    """What a command and its children cost."""
    started = time.monotonic()
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, env=env, stdout=out, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        out.seek(0)
        log.seek(0)
        if os.waitstatus_to_exitcode(status) not in exits:
            raise SystemExit(f"{' '.join(command)} failed:\n{log.read()[-4000:]}")
        return Cost(usage.ru_utime + usage.ru_stime, wall=time.monotonic() - started, output=out.read())


def spread(values, digits=2):
    return f"{statistics.median(values):.{digits}f} ({min(values):.{digits}f} to {max(values):.{digits}f})"


def first_release(folder):
    """Installs the first release from this repository's history, and returns its Python."""
    python, uv = folder / ".venv" / "bin" / "python", [sys.executable, "-m", "uv"]
    if not python.exists():
        folder.mkdir(parents=True, exist_ok=True)
        files = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=_ROOT, check=True, capture_output=True).stdout
        subprocess.run(["tar", "-x"], input=files, cwd=folder, check=True)
        subprocess.run([*uv, "venv", "--quiet", "--python", sys.executable], cwd=folder, check=True)
        install = ["pip", "install", "--quiet", "--compile-bytecode", "--constraint", "constraints.txt", "."]
        subprocess.run([*uv, *install, "--python", python], cwd=folder, check=True)
    return python


class Rig:
    def __init__(self, folder: Path, python=sys.executable):
        """With another `python`, it runs the freshcrawl that is installed beside that one."""
        self.freshcrawl = [str(python), "-P", "-m", "crawler"]
        self.home = Home(folder / "home", folder / "regions")
        self.home.regions.mkdir(parents=True, exist_ok=True)
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("FRESHCRAWL_")}
        self.env |= {"FRESHCRAWL_HOME": str(self.home.path), "FRESHCRAWL_REGIONS": str(self.home.regions)}
        if python != sys.executable:
            self.env.pop("PYTHONPATH", None)

    @contextmanager
    def running(self, *options):
        try:
            self._up(*options)
            yield self
        finally:
            self.command("down")

    def restart(self, *options):
        self.command("down")
        self._up(*options)

    def _up(self, *options):
        self.command("up", *options)
        self.status = json.loads(self.command("status", "--json").output)

    def command(self, *arguments, exits=(0,), **variables):
        return measure([*self.freshcrawl, *map(str, arguments)], self.env | variables, exits)

    def peak_mb(self, *arguments):
        """Of the command's largest process."""
        peak = measure([sys.executable, "-c", _PEAK, *self.freshcrawl, *arguments], self.env).output
        return int(peak) / (2**20 if sys.platform == "darwin" else 1024)

    def settle(self):
        """Waits, for five minutes at most, until the servers have finished what earlier work left them."""
        os.sync()
        for _ in range(60):
            before = sum(self._server_seconds())
            time.sleep(5)
            if sum(self._server_seconds()) - before < 0.2:
                return

    def _server_seconds(self):
        return [_tree_seconds(self.status["pids"][name]) for name in ("postgres", "solr")]

    def seconds_by_part(self):
        """All that each of the stack's parts has spent so far."""
        return Counter({name: _tree_seconds(pid) for name, pid in self.status["pids"].items()})

    def cost(self, *commands, **variables):
        """Also counts what the servers spent meanwhile, their background work included."""
        before = self._server_seconds()
        runs = [self.command(*command, **variables) for command in commands]
        time.sleep(0.3)  # a backend's time counts once the postmaster has reaped it
        postgres, solr = (end - start for end, start in zip(self._server_seconds(), before, strict=True))
        ours, wall = sum(run.ours for run in runs), sum(run.wall for run in runs)
        return Cost(ours, postgres, solr, wall, runs[-1].output)

    def write_region(self, code, sites, **settings):
        folder = self.home.regions / code / "crawl"
        folder.mkdir(parents=True, exist_ok=True)
        (folder.parent / "region.yaml").write_text(yaml.safe_dump(settings))
        for name, site in sites.items():
            (folder / f"website.{name}.yaml").write_text(yaml.safe_dump(site))

    @property
    def airflow_db_url(self):
        settings = configparser.ConfigParser()
        settings.read(self.home.path / "airflow" / "airflow.cfg")
        return settings["database"]["sql_alchemy_conn"].replace("+psycopg2", "")

    def query(self, sql, *values, url=None):
        """The first row."""
        options = {} if url else {"options": "-c search_path=freshcrawl"}
        with closing(psycopg2.connect(url or self.status["db_url"], **options)) as connection:
            cursor = connection.cursor()
            cursor.execute(sql, values)
            return cursor.fetchone()

    def urls(self, alias):
        """Every URL that a searcher can reach, those of copies too."""
        with Solr(self.status["solr_url"]) as solr:
            return {
                url
                for doc in solr.scan(alias, "url,duplicates", 20_000)
                for url in (doc["url"], *doc.get("duplicates", ()))
            }

    def expect(self, alias, shape, numbers):
        found, wanted = self.urls(alias), set(map(shape.url, numbers))
        if found != wanted:
            raise SystemExit(f"{alias}: {len(wanted - found)} ads are missing and {len(found - wanted)} are too many.")

    def report_disk(self, ads):
        """Without Postgres's and Solr's logs, or the replaced segments that wait an hour, since those do not grow."""
        postgres, segments = self.query(
            "SELECT pg_database_size(current_database()), sum(bytes) FROM segments WHERE state = 'sealed'"
        )
        solr = sum(file.stat().st_size for file in self.home.path.glob("solr/cores/*/data/index/*"))
        sizes = {"Postgres": postgres, "segments": segments, "Solr": solr}
        print("GB per million ads:", ", ".join(f"{name} {size / ads / 1000:.1f}" for name, size in sizes.items()))
