"""What the pages read: Postgres, and the region files."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from crawler.config.home import Home
from crawler.ops.health.definitions import Definitions, read_files
from crawler.ops.health.report import Report, look
from crawler.storage.db import Database
from crawler.storage.migrations import open_database


@dataclass(frozen=True)
class Snapshot:
    db: Database
    definitions: Definitions
    report: Report


class Sources:
    def __init__(self, home: Home) -> None:
        self.home = home

    @contextmanager
    def database(self) -> Iterator[Database]:
        with open_database(self.home.db_url, "freshcrawl dashboard") as db:
            yield db

    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        with self.database() as db:
            files = read_files(self.home, db)
            yield Snapshot(db, files.regions, look(db, files))
