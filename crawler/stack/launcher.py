"""Starts a task's command by forking a process that has imported freshcrawl. Imports are most of a small task's cost.

That process is a child of the scheduler, and holds nothing of Airflow. Tasks inherit the socket that leads to it. Where
there is none, as on a Celery worker, they start a new Python.
"""

import os
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, Pipe

_channel: socket.socket | None = None


@contextmanager
def running(module: str) -> Iterator[None]:
    """The module imports what it likes, and then calls `serve`. Only Linux forks safely."""
    global _channel
    if sys.platform != "linux":
        yield
        return
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        process = subprocess.Popen([sys.executable, "-P", "-m", module], stdin=theirs.fileno())
    _channel = ours
    try:
        yield
    finally:
        _channel = None
        ours.close()
        process.kill()
        process.wait()


class Launched:
    """As much of a Popen as a task needs. Raises OSError or EOFError if nothing was started."""

    def __init__(self, arguments: Sequence[str], env: Mapping[str, str]) -> None:
        if _channel is None:
            raise ConnectionError("there is no launcher")
        (self._control, theirs), (output, into) = Pipe(), os.pipe()
        self.stdout = open(output, encoding="utf-8", errors="replace")  # noqa: SIM115
        try:
            with theirs, open(into, "wb"):
                socket.send_fds(_channel, [b"."], [theirs.fileno(), into])
            self._control.send((list(arguments), dict(env)))
            self.pid: int = self._control.recv()
        except (OSError, EOFError):
            self.stdout.close()
            self._control.close()
            raise
        self._status: int | None = None

    def wait(self) -> int:
        if self._status is None:
            try:
                self._status = self._control.recv()
            except (OSError, EOFError):
                self._status = -signal.SIGKILL
            self._control.close()
        return self._status


def serve() -> None:
    """Returns in each new process, with its arguments, environment and output in place."""
    channel, code = socket.socket(fileno=os.dup(0)), _modified()
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    signal.signal(signal.SIGCHLD, _reap)
    while (files := socket.recv_fds(channel, 1, 2)[1]) and _modified() == code:
        if not os.fork():
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            channel.close()
            return _become_command(Connection(files[0]), files[1])
        for number in files:
            os.close(number)
    sys.exit()


def _modified() -> list[float | None]:
    """After an upgrade, the code that was imported must not run beside the new files."""
    paths = (getattr(module, "__file__", None) for name, module in sys.modules.items() if name.startswith("crawler"))
    return [os.path.getmtime(path) if os.path.exists(path) else None for path in paths if path]


def _reap(*_: object) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _become_command(control: Connection, output: int) -> None:
    arguments, env = control.recv()
    if pid := os.fork():
        os.close(output)
        _watch(control, pid)
    os.setpgid(0, 0)
    control.close()
    for number, name in ((1, "stdout"), (2, "stderr")):
        os.dup2(output, number)
        setattr(sys, name, open(number, "w", buffering=1, closefd=False))  # noqa: SIM115
    os.close(output)
    os.environ.clear()
    os.environ.update(env)
    sys.argv[1:] = arguments


def _watch(control: Connection, pid: int) -> None:
    """Tells the task how the command ended, or ends the command if the task does first."""
    try:
        os.setpgid(pid, pid)
        control.send(pid)
        while not os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) and not control.poll(0.05):
            pass
    finally:
        os.killpg(pid, signal.SIGKILL)
        with suppress(OSError):
            control.send(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        os._exit(0)
