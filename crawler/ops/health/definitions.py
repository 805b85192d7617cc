"""Reads the region files for a report, so that it covers what has never run and uses today's targets."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from crawler.config import clock
from crawler.config.errors import UsageError
from crawler.config.home import Home
from crawler.config.region import Region
from crawler.config.regions import load_region, region_folders
from crawler.cycle.definitions import notice, register, register_fault, register_missing
from crawler.storage import sites
from crawler.storage.db import Database

Definitions = Mapping[str, Region]
"""The regions whose region.yaml is sound, by code."""


@dataclass(frozen=True)
class Files:
    home: Home
    regions: Definitions
    faults: Mapping[str, str]
    """Why each of the other regions cannot run."""


def read_files(home: Home, db: Database | None = None) -> Files:
    """With `db`, a site whose file is as it was recorded is read only if it is asked for."""
    regions, faults = {}, {}
    # A folder whose name is no code is a fault too, if Postgres can store that name.
    for code in (folder.name for folder in region_folders(home) if folder.name.isprintable()):
        try:
            regions[code] = load_region(home, code, sites.stamps(db, code) if db else None)
        except UsageError as broken:
            faults[code] = str(broken)
    return Files(home, regions, faults)


def record(db: Database, files: Files, *, pace: bool = True) -> None:
    """Brings the rows of regions and sites in step with the files."""
    # A report that is asked for from the wrong folder must not raise an alarm for every region.
    if not files.home.regions.is_dir():
        return
    # In one order, since a report holds the locks of all the regions that it finds changed.
    for code in sorted({*files.regions, *files.faults, *(row.code for row in sites.regions(db))}):
        bare = Region(code, files.home.regions / code)
        if code in files.regions:
            register(db, files.regions[code], clock.now(), pace=pace)
        elif code in files.faults:
            register_fault(db, bare, files.faults[code], clock.now())
        else:
            register_missing(db, bare, clock.now())


@contextmanager
def looking(db: Database, files: Files) -> Iterator[None]:
    """Within this block, and for this connection alone, the rows say what the files say.

    The files may be somebody's draft, so nothing of them is kept but the moment when a new site was first seen.
    """
    for region in files.regions.values():
        notice(db, region, clock.now())
    with db.transaction(keep=False):
        record(db, files, pace=False)
        yield
