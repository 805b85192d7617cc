"""A region's classifier for reports, which is loaded again only when a code table has changed."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from crawler.config.errors import describe_faults
from crawler.config.region import Region

if TYPE_CHECKING:
    from crawler.classifier import Classifier


def _tables(region: Region) -> tuple[tuple[Path, int, int], ...]:
    found = []
    for path in sorted((region.folder / "conf").glob("*")):
        with suppress(OSError):
            if path.suffix.lower() in (".xml", ".csv"):
                found.append((path, (status := path.stat()).st_size, status.st_ctime_ns))
    return tuple(found)


@lru_cache(64)
def _load(folder: Path, country: str | None, zone: ZoneInfo, state: object) -> "Classifier":
    from crawler.classifier import load_classifier

    return load_classifier(Region(folder.name, folder, country=country, timezone=zone))


def classifier_of(region: Region) -> "Classifier":
    return _load(region.folder, region.country, region.timezone, _tables(region))


def table_faults(region: Region) -> str:
    return describe_faults(classifier_of(region).problems) if _tables(region) else ""
