"""A user's project on real servers: region files, cycles, and what Solr then holds."""

import json
import os
import subprocess
import sys
from collections import Counter
from datetime import timedelta

import psycopg2
import psycopg2.extras
import yaml

from crawler.config import clock
from crawler.config.home import Home
from crawler.ops.until_idle import run_until_idle
from crawler.steps import runner
from crawler.storage.solr.collections import Solr
from crawler.storage.solr.search import export


class Project:
    def __init__(self):
        self.home = Home.from_environment()

    def region(self, code="hk", **settings):
        return RegionFolder(self, code, {"country": "HK", "timezone": "Asia/Hong_Kong", "delay": 0} | settings)

    def start(self, *args, **options):
        """The command, in the background."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([sys.executable, "-m", "crawler", *map(str, args)], **pipes | options)

    def cli(self, *args, exits=0, input=""):
        done = subprocess.run(
            [sys.executable, "-m", "crawler", *map(str, args)], capture_output=True, text=True, input=input
        )
        assert done.returncode == exits, done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *args, exits=0):
        return json.loads(self.cli(*args, "--json", exits=exits).stdout)

    def move_clock(self, by: timedelta):
        """Child processes and commands see the moved clock too."""
        os.environ[clock.SHIFT_VARIABLE] = str(float(os.environ.get(clock.SHIFT_VARIABLE, 0)) + by.total_seconds())

    def sql(self, query, *params):
        connection = psycopg2.connect(self.home.db_url, options="-c search_path=freshcrawl")
        try:
            with connection, connection.cursor(cursor_factory=psycopg2.extras.NamedTupleCursor) as cursor:
                cursor.execute(query, params or None)
                return cursor.fetchall() if cursor.description is not None else None
        finally:
            connection.close()


class Report:
    """The results of the steps that ran."""

    def __init__(self, results):
        self.results = results
        self.errors = {result.name: result.error for result in results if result.error}
        self.problems = [message for result in results for message in result.counts.problems.values()]

    def __getitem__(self, step):
        return sum((Counter(result.counts.total) for result in self.results if result.name == step), Counter())


class RegionFolder:
    def __init__(self, project, code, settings):
        self.project = project
        self.code = code
        self.folder = project.home.regions / code
        self._settings = {}
        self.configure(**settings)

    def write(self, path, content):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else yaml.safe_dump(content, allow_unicode=True), "utf-8")
        return file

    def configure(self, **settings):
        self._settings |= settings
        self.write("region.yaml", self._settings)

    def add_site(self, name, definition):
        return self.write(f"crawl/website.{name}.yaml", definition)

    def load(self):
        return runner.read_region(self.project.home, self.code)

    def run_cycle(self, *steps, after=None, may_fail=False):
        """All twelve steps unless some are named, in this process, which is much quicker than the command."""
        if after:
            self.project.move_clock(after)
        return self._checked(runner.run_cycle(self.project.home, self.load(), steps or runner.ALL_STEPS), may_fail)

    def run_until_idle(self):
        return self._checked(run_until_idle(self.project.home, self.load()), False)

    @staticmethod
    def _checked(results, may_fail):
        report = Report(results)
        assert may_fail or not report.errors, report.errors
        return report

    def documents(self):
        """By URL."""
        found = list(export(self.project.home.solr_url, self.code))
        by_url = {document["url"]: document for document in found}
        assert len(by_url) == len(found), "a URL is in the index twice"
        return by_url

    def searchable_urls(self):
        return set(self.documents())


def wipe_solr(url):
    with Solr(url) as solr:
        for alias in solr.aliases():
            solr.set_alias(alias, [])
        for collection in solr.collections():
            solr.drop(collection)
