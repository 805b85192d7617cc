"""Starts a process for a user's Scrapy.

Importing Scrapy takes a second, and a fetching process cannot fork safely, since it has threads and holds locks in
Postgres. So one clean process imports it once, and forks for each job.
"""

import os
import socket
import sys
import threading
import weakref
from typing import Literal

from crawler.config.site import Site
from crawler.fetching.user_scrapy.messages import Defaults, Job, framed
from crawler.forks import Fork, ForkServer

START_S = 60.0
"""For the imports, ours and the user's."""
DIED = "its process died"

_PACKAGES_UP = 4

_servers: list[ForkServer] = []
"""The last one serves."""
_lock = threading.Lock()


def is_started() -> bool:
    return bool(_servers)


def start(*, again: bool = False) -> ForkServer:
    if again or not _servers:
        _servers.append(ForkServer(f"{__package__}.inner"))
    return _servers[-1]


def _fork(files: list[int]) -> Fork:
    with _lock:
        try:
            return Fork(start(), files)
        except OSError:  # somebody has killed it
            return Fork(start(again=True), files)


class Process:
    """It is killed once `kill` is called, or this object or this process is gone."""

    def __init__(self, site: Site, mode: Literal["check", "middlewares", "run", "replay"]) -> None:
        self.connection, theirs = socket.socketpair()
        with theirs:
            self.kill = weakref.finalize(self, _end, _fork([theirs.fileno(), 2]), self.connection)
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


def _end(fork: Fork, connection: socket.socket) -> None:
    fork.kill()
    connection.close()


def import_folders(site: Site) -> tuple[str, ...]:
    """From the region's crawl/ up to the project's folder."""
    file = site.file or (site.scrapy and site.scrapy.file.parent / "crawl" / "site")
    return tuple(map(str, file.absolute().parents[:_PACKAGES_UP])) if file else ()


def defaults_of(site: Site) -> Defaults:
    return Defaults(site.name, site.user_agent, site.headers, site.encoding)
