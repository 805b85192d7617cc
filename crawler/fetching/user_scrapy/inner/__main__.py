"""Forks a process for each job that arrives on standard input, and kills it when its lifeline is cut."""

import gc
import os
import selectors
import signal
import socket
from contextlib import suppress

from crawler.fetching.user_scrapy.inner import job


def _kill(pid: int) -> None:
    for kill in (os.killpg, os.kill):
        with suppress(OSError):
            kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)


def serve() -> None:
    control = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    children: dict[int, int] = {}
    selector = selectors.PollSelector()
    selector.register(control, selectors.EVENT_READ)
    job.preload()
    gc.freeze()
    while True:
        for ready, _ in selector.select():
            if ready.fd in children:
                selector.unregister(ready.fd)
                os.close(ready.fd)
                _kill(children.pop(ready.fd))
                continue
            _, given, _, _ = socket.recv_fds(control, 1, 3)
            if not given:
                for pid in children.values():
                    _kill(pid)
                os._exit(0)
            connection, lifeline, log = given
            if not (pid := os.fork()):
                try:
                    os.setpgid(0, 0)  # a browser that a middleware starts is killed with it
                    for other in (control.detach(), lifeline, *children):
                        os.close(other)
                    os.dup2(log, 1)
                    os.dup2(log, 2)
                    job.run(socket.socket(fileno=connection))
                finally:
                    os._exit(1)
            os.close(connection)
            os.close(log)
            children[lifeline] = pid
            selector.register(lifeline, selectors.EVENT_READ)


if __name__ == "__main__":
    serve()
