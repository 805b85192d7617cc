import os
import re
import signal
import subprocess
import sys
import threading
from dataclasses import replace

import psutil
import pytest

from crawler.config.errors import FreshcrawlError
from crawler.stack import processes
from crawler.stack.tasks import Child, crawl_dag_id
from tests.support.stack import eventually

SLEEP = "import time; time.sleep(120)"


def parent_of(child, then=SLEEP, **options):
    """A program that starts `child` and prints its pid."""
    start = f"import subprocess, sys; print(subprocess.Popen([sys.executable, '-c', {child!r}], **{options}).pid)"
    return f"{start}; sys.stdout.flush(); {then}"


def launch(folder, program, **options):
    log = folder / "server.log"
    command = [sys.executable, "-c", program]
    return processes.Launch("server", command, log, folder, lambda: bool(log.read_text()), **options)


def ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_stop_finds_the_orphans_of_a_killed_server(tmp_path):
    server = launch(tmp_path, parent_of(SLEEP, start_new_session=True))
    started = processes.start(server)
    processes.wait_until_ready(server, started)
    orphan = int(server.log.read_text())
    os.kill(started.pid, signal.SIGKILL)
    eventually(lambda: not started.alive())
    assert not ended(orphan)
    started.stop()
    assert ended(orphan)


def test_a_server_that_ignores_its_signal_is_killed(tmp_path):
    deaf = f"import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN); print(1, flush=True); {SLEEP}"
    server = launch(tmp_path, deaf, stop_seconds=0.2)
    started = processes.start(server)
    processes.wait_until_ready(server, started)
    started.stop()
    assert ended(started.pid)


def test_a_recycled_pid_is_never_signalled(tmp_path):
    started = processes.start(launch(tmp_path, SLEEP))
    started.stop()
    stranger = subprocess.Popen([sys.executable, "-c", SLEEP], start_new_session=True)
    try:
        recycled = replace(started, pid=stranger.pid)
        assert not recycled.alive()
        recycled.stop()
        assert stranger.poll() is None
    finally:
        stranger.kill()
        stranger.wait()


def test_a_server_that_cannot_start_is_reported_with_its_log(tmp_path):
    server = replace(launch(tmp_path, "raise SystemExit('no space left')"), ready=lambda: False)
    with pytest.raises(FreshcrawlError, match=r"(?s)server stopped while starting.*server\.log.*no space left"):
        processes.wait_until_ready(server, processes.start(server))


def test_a_task_reports_both_streams_whatever_their_bytes():
    program = r"import os, sys; print('工程师 100%s'); os.write(2, b'bad \xff\n'); print(os.environ['X']); sys.exit(3)"
    lines = []
    assert Child([sys.executable, "-c", program], {"X": "set"}).wait(lines.append) == 3
    assert lines == ["工程师 100%s", "bad \ufffd", "set"]


def test_a_task_ends_with_its_command_and_leaves_no_child():
    lines = []
    assert Child([sys.executable, "-c", parent_of(SLEEP, then="sys.exit(1)")], {}).wait(lines.append) == 1
    eventually(lambda: ended(int(lines[0])), 10)


def test_a_timeout_kills_the_whole_group():
    def time_out(*_):
        raise TimeoutError

    def report(line):
        lines.append(line)
        signal.pthread_kill(main, signal.SIGUSR1)

    lines, main = [], threading.get_ident()
    before = signal.signal(signal.SIGUSR1, time_out)
    try:
        with pytest.raises(TimeoutError):
            Child([sys.executable, "-c", parent_of(SLEEP)], {}).wait(report)
    finally:
        signal.signal(signal.SIGUSR1, before)
    eventually(lambda: ended(int(lines[0])), 10)


def test_odd_folder_names_get_distinct_ids():
    odd = ["new zealand", "new_zealand", "new.zealand", "香港", "中国", "a..b", "x" * 255, os.fsdecode(b"\xcf\xe3")]
    ids = {crawl_dag_id(code) for code in odd}
    assert len(ids) == len(odd)
    assert all(re.fullmatch(r"crawl_[A-Za-z0-9_-]{1,100}", dag_id) for dag_id in ids)
    assert crawl_dag_id("hk") == "crawl_hk"
