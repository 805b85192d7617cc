import os
import socket
import time
from datetime import UTC, datetime, timedelta

import pytest

from crawler.config.errors import FreshcrawlError
from crawler.config.home import Home
from crawler.stack import boards, housekeeping, programs
from crawler.stack.network import without_password
from crawler.stack.state import State


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path, tmp_path / "regions")


def write(path, content=b"", days_old=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    for each in (path, path.parent):
        os.utime(each, (time.time() - days_old * 86400,) * 2)
    return path


def test_a_port_is_kept_until_another_program_takes_it(home):
    port = State(home).port("solr_port", "solr")
    assert State(home).port("solr_port", "solr") == port
    with socket.create_server(("127.0.0.1", port)):
        other = State(home).port("solr_port", "solr")
    assert other != port
    assert State(home).port("solr_port", "solr") == other


@pytest.mark.parametrize("content", [b"", b"{", b"[1]", b'{"processes": {"solr": {}}}', b"\xff\x00"])
def test_a_damaged_stack_file_is_named_and_costs_no_password(home, content):
    password = State(home).secret("postgres_password")
    home.stack_file.write_bytes(content)
    with pytest.raises(FreshcrawlError, match=r"stack\.json is damaged"):
        State(home)
    home.stack_file.unlink()
    assert State(home).secret("postgres_password") == password


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "gbk"])
def test_boards_are_wanted_when_a_file_mentions_their_port(home, encoding):
    site = write(home.regions / "cn/crawl/website.a.yaml", "# 招聘\nstart: http://127.0.0.1:81/".encode(encoding))
    (home.regions / "cn/loop").symlink_to(home.regions)
    assert not boards.wanted(home)
    site.write_bytes("# 招聘\nstart: http://127.0.0.1:${FRESHCRAWL_DEMO_PORT}/".encode(encoding))
    assert boards.wanted(home)


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("postgresql://me:p@ss/w@127.0.0.1:5/db", "postgresql://me:***@127.0.0.1:5/db"),
        ("postgresql://me@127.0.0.1:5/db", "postgresql://me@127.0.0.1:5/db"),
        ("postgresql://127.0.0.1/db?password=x&user=me", "postgresql://127.0.0.1/db?password=***&user=me"),
        ("user=me password='a b' port=5", "user=me password=*** port=5"),
        ("http://127.0.0.1:8983/solr", "http://127.0.0.1:8983/solr"),
    ],
)
def test_addresses_are_shown_without_passwords(url, shown):
    assert without_password(url) == shown


def test_old_task_logs_go_with_their_folders(tmp_path):
    logs = tmp_path / "airflow/logs"
    write(logs / "dag/old/attempt=1.log", days_old=9)
    new = write(logs / "dag/new/attempt=1.log", days_old=1)
    about_to_be_used = logs / "dag/starting"
    about_to_be_used.mkdir()
    housekeeping.prune_task_logs(tmp_path, datetime.now(UTC) - timedelta(days=7))
    assert set(logs.rglob("*")) == {logs / "dag", new.parent, new, about_to_be_used}


def test_a_long_server_log_is_cut_while_its_server_writes(tmp_path):
    log = write(tmp_path / "logs/solr.log", b"0123456789")
    with log.open("ab") as server:
        housekeeping.trim_server_logs(tmp_path, limit=4)
        server.write(b"next")
    assert (log.read_bytes(), log.with_suffix(".log.1").read_bytes()) == (b"next", b"6789")


def test_an_interrupted_fetch_starts_again_from_nothing(tmp_path, monkeypatch):
    def fetch(name, prefix, cache, lock):
        attempts.append(prefix)
        write(prefix / f"attempt{len(attempts)}")
        if len(attempts) == 1:
            raise KeyboardInterrupt

    attempts = []
    monkeypatch.setattr(programs, "_fetch", fetch)
    with pytest.raises(KeyboardInterrupt):
        programs.provide("valkey", tmp_path)
    prefix = programs.provide("valkey", tmp_path)
    assert programs.provide("valkey", tmp_path) == prefix
    assert [file.name for file in prefix.glob("attempt*")] == ["attempt2"]
