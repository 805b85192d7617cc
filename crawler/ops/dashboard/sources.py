"""What the pages read: Postgres, and the region files."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated

from fastapi import Depends, HTTPException, Path, Request

from crawler.config import clock
from crawler.config.home import Home
from crawler.config.region import Region
from crawler.ops.health.definitions import Definitions, read_files
from crawler.ops.health.report import RegionReport, Report, SiteReport, look
from crawler.storage import dashboard
from crawler.storage.db import Database
from crawler.storage.migrations import open_database

log = logging.getLogger(__name__)

MEASURED_EACH_TIME = 200
"""With more sites than this, a page does not wait for a new report."""
KEPT_FOR = timedelta(seconds=20)


@dataclass(frozen=True)
class Snapshot:
    home: Home
    definitions: Definitions
    report: Report
    systems: dict[int, str]
    """The hiring system of each site that has one."""

    def region(self, code: str) -> RegionReport:
        if found := next((region for region in self.report.regions if region.code == code), None):
            return found
        raise HTTPException(404, f'There is no region "{code}".')

    def site(self, code: str, name: str) -> SiteReport:
        if found := next((site for site in self.region(code).sites if site.name == name), None):
            return found
        raise HTTPException(404, f'The region {code} has no site "{name}".')

    def settings(self, code: str) -> Region:
        return self.definitions.get(code) or Region(code, self.home.regions / code)


class Sources:
    def __init__(self, home: Home) -> None:
        self.home = home
        self._kept: Snapshot | None = None
        self._measuring = threading.Lock()

    @contextmanager
    def database(self) -> Iterator[Database]:
        with open_database(self.home.db_url, "freshcrawl dashboard") as db:
            yield db

    def measure(self) -> Snapshot:
        with self.database() as db:
            files = read_files(self.home, db)
            snapshot = Snapshot(self.home, files.regions, look(db, files), dashboard.systems(db))
        is_large = sum(len(region.sites) for region in snapshot.report.regions) > MEASURED_EACH_TIME
        self._kept = snapshot if is_large else None
        return snapshot

    def snapshot(self) -> Snapshot:
        """Of many sites, the latest that there is. If that is old, another is made meanwhile."""
        if (kept := self._kept) is None:
            return self.measure()
        if clock.now() - kept.report.at > KEPT_FOR and self._measuring.acquire(blocking=False):
            threading.Thread(target=self._renew, daemon=True).start()
        return kept

    def _renew(self) -> None:
        try:
            self.measure()
        except Exception:
            log.exception("Cannot make the report")
            self._kept = None  # so that the next page meets the error, and shows it
        finally:
            self._measuring.release()


def _of_app(request: Request) -> Sources:
    sources: Sources = request.app.state.sources
    return sources


Given = Annotated[Sources, Depends(_of_app)]
Id = Annotated[int, Path(ge=0, lt=2**63)]
