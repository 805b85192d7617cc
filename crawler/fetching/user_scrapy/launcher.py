"""Starts a process for a user's Scrapy.

Importing Scrapy takes a second, and a fetching process cannot fork safely, since it has threads and holds locks in
Postgres. So one clean process imports it once, and forks for each job.
"""

import os
import socket
import subprocess
import sys
import threading
import weakref
from contextlib import suppress
from typing import Literal

from crawler.config.site import Site
from crawler.fetching.user_scrapy.messages import Defaults, Job, framed

START_S = 60.0
"""For the imports, ours and the user's."""
DIED = "its process died"

_PACKAGES_UP = 4


_control: socket.socket | None = None
_servers: list[subprocess.Popen[bytes]] = []
_lock = threading.Lock()


def is_started() -> bool:
    return _control is not None


def start() -> socket.socket:
    """The line to the forking process, which serves this one's forks too, and ends with the last of them."""
    global _control
    if _control is None:
        _control, theirs = socket.socketpair()
        with theirs:
            command = [sys.executable, "-P", "-m", f"{__package__}.inner"]
            # In a session of its own, so that it is still there to end its children after a Ctrl-C or a kill of ours.
            server = subprocess.Popen(command, stdin=theirs.fileno(), stdout=subprocess.DEVNULL, start_new_session=True)
        _servers.append(server)
    return _control


def _ask_for_fork(given: list[int]) -> None:
    global _control
    with _lock:
        try:
            socket.send_fds(start(), [b"."], given)
        except OSError:  # somebody has killed it
            _control = None
            socket.send_fds(start(), [b"."], given)


class Process:
    """It is killed once `kill` is called, or this object or this process is gone."""

    def __init__(self, site: Site, mode: Literal["check", "middlewares", "run", "replay"]) -> None:
        self.connection, theirs = socket.socketpair()
        lifeline, their_lifeline = socket.socketpair()
        self.kill = weakref.finalize(self, _cut, lifeline, self.connection, os.getpid())
        with theirs, their_lifeline:
            _ask_for_fork([theirs.fileno(), their_lifeline.fileno(), 2])
        settings = site.scrapy.values if site.scrapy else {}
        path = [*import_folders(site), *sys.path]
        self.job = framed(
            Job(
                mode,
                settings,
                None if mode == "middlewares" else site.spider,
                site.secrets,
                path,
                dict(os.environ),
                os.getcwd(),
            )
        )
        """To be sent first."""


def _cut(lifeline: socket.socket, connection: socket.socket, owner: int) -> None:
    if os.getpid() == owner:  # a fork of ours may hold a copy, so closing is not enough
        with suppress(OSError):
            lifeline.shutdown(socket.SHUT_RDWR)
    lifeline.close()
    connection.close()


def import_folders(site: Site) -> tuple[str, ...]:
    """From the region's crawl/ up to the project's folder."""
    file = site.file or (site.scrapy and site.scrapy.file.parent / "crawl" / "site")
    return tuple(map(str, file.absolute().parents[:_PACKAGES_UP])) if file else ()


def defaults_of(site: Site) -> Defaults:
    return Defaults(site.name, site.user_agent, site.headers, site.encoding)
