"""A task's command is forked from the launcher, or else started anew, and a task cannot tell which."""

import os
import sys

import psutil
import pytest

from crawler.stack import launcher
from crawler.stack.tasks import FRESHCRAWL, Child
from tests.support.stack import eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a launcher")

PROBE = """
import os, subprocess, sys
from crawler.stack import launcher

launcher.serve()
if sys.argv[1] == "wait":
    print(subprocess.Popen(["sleep", "600"]).pid)
    os.wait()
print("forked", os.environ["WORD"])
"""


@pytest.fixture
def probe(tmp_path, monkeypatch):
    (tmp_path / "crawler_probe.py").write_text("")
    (tmp_path / "probe.py").write_text(f"import crawler_probe{PROBE}")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with launcher.running("probe"):
        yield tmp_path / "crawler_probe.py"


def run(*arguments, **env):
    lines = []
    return Child([*FRESHCRAWL, *arguments], env).wait(lines.append), lines


def test_a_forked_command_says_and_ends_as_a_new_one_does(project, region, board):
    commands = [("--version",), ("run", "香港"), ("run", "--step", "nonsense", "hk")]
    anew = [run(*command) for command in commands]
    assert [status for status, _ in anew] == [0, 2, 2]
    board.post(2)
    with launcher.running("crawler.cli.preloaded"):
        assert [run(*command) for command in commands] == anew
        command = launcher.Launched(["run", "hk"], os.environ)
        with command.stdout as lines:
            assert "2 documents added" in lines.read() and command.wait() == 0
    assert region.searchable_urls() == board.live_urls()


def test_changed_code_is_not_run_from_memory(probe):
    assert run("--version", WORD="one") == (0, ["forked one"])
    os.utime(probe, (0, 0))
    for _ in range(2):
        assert run("--version")[1][0].startswith("freshcrawl ")


def test_a_command_and_its_children_end_with_their_task(probe):
    command = launcher.Launched(["wait"], os.environ)
    with command.stdout as lines:
        sleeper = psutil.Process(int(lines.readline()))
        command._fork._lifeline.close()  # as the death of the task would
        assert lines.read() == ""
    eventually(lambda: not sleeper.is_running() or sleeper.status() == psutil.STATUS_ZOMBIE, seconds=30)
