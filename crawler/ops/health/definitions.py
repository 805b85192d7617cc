"""Reads the region files for a report, so that it covers what has never run and uses today's targets."""

from collections.abc import Mapping

from crawler.config import clock
from crawler.config.errors import UsageError
from crawler.config.home import Home
from crawler.config.region import Region
from crawler.config.regions import load_region, region_codes
from crawler.lifecycle import on_site_change as sites
from crawler.storage.db import Database

Definitions = Mapping[str, Region]
"""The regions whose region.yaml is sound, by code."""


def read_definitions(home: Home, db: Database) -> Definitions:
    """Also brings the rows of regions and sites in step with the files."""
    # A report that is asked for from the wrong folder must not raise an alarm for every region.
    if not home.regions.is_dir():
        return {}
    regions, codes = {}, region_codes(home)
    faults = {
        row.code: f"the folder {home.regions / row.code} is missing"
        for row in db.rows("sites.regions")
        if row.code not in codes
    }
    for code in codes:
        try:
            regions[code] = load_region(home, code)
        except UsageError as broken:
            faults[code] = str(broken)
        else:
            sites.sync(db, regions[code], clock.now())
    for code, fault in faults.items():
        sites.mark_broken(db, Region(code, home.regions / code), fault, clock.now())
    return regions
