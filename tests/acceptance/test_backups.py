"""Upgrades, and the runbook of docs/guides/backups.md, whose own commands run here."""

import json
import os
import re
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import pytest

from crawler.config.bundled import bundled
from crawler.storage.migrations import migrate
from tests.support import servers
from tests.support.feed import FeedReader
from tests.support.project import wipe_solr
from tests.support.stack import eventually

ROOT = Path(__file__).parents[2]
STORED_HOMES = sorted((ROOT / "tests/stored_homes").glob("format-*"))
REPLAY = ("backfill", "hk", "--from", "2000-01-01", "--to", "2100-01-01", "--mode", "replay")


def follow(heading, project, backup):
    runbook = (ROOT / "docs/guides/backups.md").read_text(encoding="utf-8")
    script = re.search(rf"^## {heading}$.*?```sh\n(.*?)```", runbook, re.MULTILINE | re.DOTALL)[1]
    variables = {"DB": project.home.db_url, "SEGMENTS": project.home.segments, "BACKUP": str(backup)}
    done = subprocess.run(["sh", "-ec", script], env=os.environ | variables, capture_output=True, text=True)
    vanished = all(re.match("cp: .*No such file", line) for line in done.stderr.splitlines() or [""])
    assert done.returncode == 0 or vanished, done.stdout + done.stderr


def test_a_backup_taken_while_cycles_run_restores_in_a_new_home(
    project, board, region, tmp_path, postgres_server, postgres_programs, monkeypatch
):
    board.post(12)
    region.run_cycle()
    before, over = region.documents(), threading.Event()

    def keep_cycling():
        while not over.is_set():
            board.post(2)
            project.cli("run", "hk")

    project.move_clock(timedelta(minutes=20))  # from now on, cycles merge the first segments too
    with ThreadPoolExecutor() as pool:
        cycles = pool.submit(keep_cycling)
        try:
            eventually(lambda: len(board.requested("detail")) > 12, what="a cycle being under way")
            follow("Back up", project, tmp_path / "backup")
        finally:
            over.set()
        cycles.result()
    shutil.rmtree(project.home.segments)
    wipe_solr(project.home.solr_url)
    servers.administer(postgres_server, "CREATE DATABASE restored")
    monkeypatch.setenv("FRESHCRAWL_DB_URL", postgres_server.url("restored"))
    monkeypatch.setenv("FRESHCRAWL_SEGMENTS", str(tmp_path / "elsewhere"))
    migrate(project.home.db_url)
    board.requests.clear()

    follow("Restore", project, tmp_path / "backup")

    assert region.documents().items() >= before.items()
    replayed = project.json(*REPLAY, "--dry-run")
    assert replayed["ads"] >= 12 and replayed["failed"] == 0 and board.requests == []
    region.run_cycle()
    assert region.searchable_urls() == board.live_urls()
    assert {board.origin + path for path in board.requested("detail")}.isdisjoint(before)


@pytest.mark.parametrize("stored", STORED_HOMES, ids=lambda folder: folder.name)
def test_a_stored_home_migrates_reindexes_and_replays(stored, project, postgres_programs):
    load = ["psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-f", stored / "freshcrawl.sql", project.home.db_url]
    subprocess.run(load, check=True, capture_output=True)
    shutil.copytree(stored / "segments", project.home.segments)
    region = project.region()
    shutil.copytree(stored / "regions/hk", region.folder, dirs_exist_ok=True)
    expected = {document["url"]: document for document in json.loads((stored / "documents.json").read_bytes())}

    reader = FeedReader(project)
    assert len(reader.read()) == len(expected)

    project.cli("reindex", "hk")

    assert reader.check(region) == []
    assert project.sql("SELECT id FROM changes WHERE doc IS NULL AND op <> 'closed'") == []
    documents = region.documents()
    assert documents.keys() == expected.keys()
    assert all(documents[url].items() >= expected[url].items() for url in expected)
    assert [row.version for row in project.sql("SELECT version FROM migrations ORDER BY 1")] == known_versions()

    site = region.folder / "crawl/website.jobs.yaml"
    site.write_text(site.read_text().replace("    title: h1\n", "    title: h1\n    heading: h1\n"))
    replayed = project.json(*REPLAY)

    assert replayed["ads"] > len(expected) and replayed["failed"] == 0
    documents = region.documents()
    assert documents.keys() == expected.keys()
    for url, old in expected.items():
        for name in ("id", "title", "company", "description", "posted_at", "first_seen", "duplicates"):
            assert documents[url].get(name) == old.get(name)
        assert documents[url].get("heading") == (old["title"] if old["site"] == "jobs" else None)
    project.cli("doctor", "--deep")


def known_versions():
    return sorted(int(file.name[:4]) for file in (bundled("sql") / "migrations").glob("*.sql"))


def test_migrations_that_start_together_apply_once_and_a_newer_database_is_refused(project, region):
    together = threading.Barrier(6)

    def start(_):
        together.wait()
        migrate(project.home.db_url)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(start, range(6)))
    assert [row.version for row in project.sql("SELECT version FROM migrations ORDER BY 1")] == known_versions()
    assert STORED_HOMES

    project.sql("INSERT INTO migrations (version, name) VALUES (9999, 'from a later release')")

    assert "Upgrade freshcrawl" in project.cli("run", "hk", exits=1).stderr
    assert "Upgrade freshcrawl" in project.cli("doctor", exits=1).stdout
    assert project.sql("SELECT 1 FROM regions") == []
