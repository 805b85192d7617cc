"""What the DAGs need that is not Airflow: their ids, and running a command as a task."""

import hashlib
import os
import re
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from crawler.stack.launcher import Launched

FRESHCRAWL = (sys.executable, "-P", "-m", "crawler")


def crawl_dag_id(code: str) -> str:
    """crawl_<code>. A folder name that Airflow would refuse still gets an id of its own."""
    if re.fullmatch(r"[\w-]{1,100}", code, re.ASCII):
        return f"crawl_{code}"
    digest = hashlib.sha256(os.fsencode(code)).hexdigest()[:6]
    return f"crawl_{re.sub(r'[^A-Za-z0-9-]+', '_', code)[:60]}_{digest}"


def _start(command: Sequence[str], env: Mapping[str, str]) -> Launched | subprocess.Popen[str]:
    if tuple(command[: len(FRESHCRAWL)]) == FRESHCRAWL:
        with suppress(OSError):
            return Launched(command[len(FRESHCRAWL) :], env)
    return subprocess.Popen(
        command,
        env={**env, "PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8:backslashreplace"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        process_group=0,
    )


class Child:
    """A command in a process group of its own, so that a time-out or a stop ends all that it started."""

    def __init__(self, command: Sequence[str], env: Mapping[str, str]) -> None:
        self.last_lines: deque[str] = deque(maxlen=10)
        self._process = _start(command, {**os.environ, **env})

    def wait(self, report: Callable[[str], object]) -> int:
        """Report each line of output, and return the exit status. An exception, such as a timeout, kills it."""
        # In a thread: if the command dies, its children still hold the pipe open.
        reader = threading.Thread(target=self._read, args=[report], daemon=True)
        reader.start()
        try:
            return self._process.wait()
        finally:
            self.kill()
            self._process.wait()
            reader.join(5)

    def kill(self) -> None:
        """No warning is needed: every step is safe to kill."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)

    def _read(self, report: Callable[[str], object]) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in filter(None, map(str.rstrip, lines)):
                self.last_lines.append(line)
                report(line)
