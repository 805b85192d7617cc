"""Starts a process by forking one that has done its imports, and that has no threads and holds no locks."""

import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import wait

_MOST_FILES = 8
_NUMBER_BYTES = 4


class ForkServer:
    """Runs a module that calls `serve`. It serves this process's own forks too, and ends with the last of them."""

    def __init__(self, module: str) -> None:
        self.control, theirs = socket.socketpair()
        with theirs:
            # In a session of its own, so that it is still there to end its forks after a Ctrl-C or a kill of ours.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", module],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )

    def close(self) -> None:
        """Ends it and its forks."""
        with self.control, suppress(OSError):
            self.control.shutdown(socket.SHUT_RDWR)
        self._process.wait()


class Fork:
    """A process group, which is killed once its first process ends, or the one that asked for it."""

    def __init__(self, server: ForkServer, files: Sequence[int]) -> None:
        """Raises OSError if the server is gone."""
        self._owner = os.getpid()
        self._lifeline, theirs = socket.socketpair()
        try:
            with theirs:
                socket.send_fds(server.control, [b"."], [theirs.fileno(), *files])
        except OSError:
            self._lifeline.close()
            raise

    def hear(self) -> int | None:
        """Waits for its pid, and the next time for its exit status. None if the server refused it, or is gone."""
        with suppress(OSError):
            if number := self._lifeline.recv(_NUMBER_BYTES, socket.MSG_WAITALL):
                return int.from_bytes(number, signed=True)
        return None

    def kill(self) -> None:
        with self._lifeline, suppress(OSError):
            if os.getpid() == self._owner:  # a fork of ours may hold a copy, so closing is not enough
                self._lifeline.shutdown(socket.SHUT_RDWR)


def serve(may_fork: Callable[[], bool] = lambda: True) -> list[int]:
    """Returns in each new process, with the files that it was given."""
    control = socket.socket(fileno=os.dup(0))
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    woken, wake = socket.socketpair()
    wake.setblocking(False)
    signal.set_wakeup_fd(wake.fileno())
    signal.signal(signal.SIGCHLD, lambda *_: None)
    forks: dict[socket.socket, int] = {}
    while True:
        ready = wait([control, woken, *forks])
        if woken in ready:
            woken.recv(4096)
        forks = {line: pid for line, pid in forks.items() if not _reap(line, pid, kill=line in ready)}
        if control not in ready:
            continue
        if not (given := socket.recv_fds(control, 1, _MOST_FILES)[1]):
            for line, pid in forks.items():
                _reap(line, pid, kill=True)
            os._exit(0)
        lifeline, files = socket.socket(fileno=given[0]), given[1:]
        if not may_fork():
            lifeline.close()
        elif pid := os.fork():
            with suppress(OSError):
                os.setpgid(pid, pid)  # here too, or an early kill would find no group
            forks[lifeline] = pid
            _tell(lifeline, pid)
        else:
            os.setpgid(0, 0)
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            for other in (control, woken, wake, lifeline, *forks):
                other.close()
            return files
        for number in files:
            os.close(number)


def _reap(lifeline: socket.socket, pid: int, *, kill: bool) -> bool:
    """Returns whether the process has ended."""
    if kill:
        os.kill(pid, signal.SIGKILL)
    ended, status = os.waitpid(pid, 0 if kill else os.WNOHANG)
    if ended:
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
        _tell(lifeline, os.waitstatus_to_exitcode(status))
        lifeline.close()
    return bool(ended)


def _tell(lifeline: socket.socket, number: int) -> None:
    with suppress(OSError):
        lifeline.sendall(number.to_bytes(_NUMBER_BYTES, signed=True))
