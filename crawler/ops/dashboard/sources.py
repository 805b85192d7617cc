"""What the pages read: Postgres, and the region files."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from time import monotonic

from crawler.config.home import Home
from crawler.ops.health.definitions import Definitions, Files, read_files
from crawler.ops.health.report import Report, look
from crawler.storage.db import Database
from crawler.storage.migrations import open_database

_REREAD_S = 60.0
"""Files that a definition names may lie outside the folders that are watched."""


@dataclass(frozen=True)
class Snapshot:
    db: Database
    definitions: Definitions
    report: Report


class Sources:
    def __init__(self, home: Home) -> None:
        self.home = home
        self._lock = threading.Lock()
        self._read = Files(home, {}, {})
        self._stamp: object = None
        self._read_at = 0.0

    @contextmanager
    def database(self) -> Iterator[Database]:
        with open_database(self.home.db_url, "freshcrawl dashboard") as db:
            yield db

    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        with self.database() as db:
            files = self._current()
            yield Snapshot(db, files.regions, look(db, files))

    def _current(self) -> Files:
        """Parsing the files costs more than all the queries, so it waits for a change."""
        with self._lock:
            stamp = (self.home.variables(), sorted(self._files()))
            if stamp != self._stamp or monotonic() - self._read_at > _REREAD_S:
                self._read = read_files(self.home)
                self._stamp, self._read_at = stamp, monotonic()
            return self._read

    def _files(self) -> Iterator[tuple[str, int, int]]:
        for pattern in ("[!.]*", "[!.]*/*", "[!.]*/*/*"):
            for path in self.home.regions.glob(pattern):
                with suppress(OSError):
                    status = path.stat()
                    yield str(path), status.st_mtime_ns, status.st_size
