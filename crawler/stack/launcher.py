"""Starts a task's command by forking a process that has imported freshcrawl. Imports are most of a small task's cost.

That process is a child of the scheduler, and holds nothing of Airflow. Tasks inherit the socket that leads to it. Where
there is none, as on a Celery worker, they start a new Python.
"""

import os
import signal
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection, Pipe

from crawler import forks

_server: forks.ForkServer | None = None


@contextmanager
def running(module: str) -> Iterator[None]:
    """The module imports what it likes, and then calls `serve`. Only Linux forks safely."""
    global _server
    _server = server = forks.ForkServer(module) if sys.platform == "linux" else None
    try:
        yield
    finally:
        _server = None
        if server:
            server.close()


class Launched:
    """As much of a Popen as a task needs. Raises OSError if nothing was started."""

    def __init__(self, arguments: Sequence[str], env: Mapping[str, str]) -> None:
        if _server is None:
            raise ConnectionError("there is no launcher")
        (ours, theirs), (output, into) = Pipe(), os.pipe()
        with ours, ExitStack() as undo:
            self.stdout = undo.enter_context(open(output, encoding="utf-8", errors="replace"))
            with theirs, open(into, "wb"):
                self._fork = forks.Fork(_server, [theirs.fileno(), into])
            undo.callback(self._fork.kill)
            if (pid := self._fork.hear()) is None:
                raise ConnectionError("the launcher did not start it")
            ours.send((list(arguments), dict(env)))
            undo.pop_all()
        self.pid = pid
        self._status: int | None = None

    def wait(self) -> int:
        if self._status is None:
            status = self._fork.hear()
            self._status = -signal.SIGKILL if status is None else status
            self._fork.kill()
        return self._status


def serve() -> None:
    """Returns in each new process, with its arguments, environment and output in place."""
    modules = (module for name, module in sys.modules.items() if name.startswith("crawler"))
    code = {path: _modified(path) for module in modules if (path := getattr(module, "__file__", None))}
    # After an upgrade, the code that was imported must not run beside the new files.
    asked, output = forks.serve(may_fork=lambda: all(_modified(path) == then for path, then in code.items()))
    with Connection(asked) as connection:
        arguments, env = connection.recv()
    for number, name in ((1, "stdout"), (2, "stderr")):
        os.dup2(output, number)
        setattr(sys, name, open(number, "w", buffering=1, closefd=False))  # noqa: SIM115
    os.close(output)
    os.environ.clear()
    os.environ.update(env)
    sys.argv[1:] = arguments


def _modified(path: str) -> float | None:
    with suppress(OSError):
        return os.path.getmtime(path)
    return None
