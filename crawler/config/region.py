"""A region, checked and with every default filled in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from crawler.config.errors import Problem
from crawler.config.stamps import Stamp

if TYPE_CHECKING:
    from crawler.config.site import Site


@dataclass(frozen=True)
class Region:
    code: str
    """The folder's name, such as hk."""
    folder: Path
    name: str = ""
    country: str | None = None
    timezone: ZoneInfo = field(default_factory=lambda: ZoneInfo("UTC"))
    every: timedelta = timedelta(minutes=5)
    freshness: timedelta = timedelta(hours=3)
    budget: timedelta = timedelta(minutes=3)
    background: timedelta = timedelta(minutes=1)
    retention: timedelta = timedelta(days=90)
    synonyms: bool = True
    redact: bool = False
    tolerate: float = 0
    shared: bool = False
    """It has the sites of regions/_shared too."""
    workers: int = 1
    queue: str | None = None
    sites: Mapping[str, "Site"] = field(default_factory=dict)
    """The sites that loaded, disabled ones and the implicit `seeds` included."""
    read: tuple[str, ...] = ()
    """Those of them whose files have been read. The others are as they were last recorded, and are read on demand."""
    stamps: Mapping[str, Stamp] = field(default_factory=dict)
    """Those that Postgres may lack."""
    broken_sites: Mapping[str, tuple[Problem, ...]] = field(default_factory=dict)
    problems: tuple[Problem, ...] = ()
    """Warnings, and faults in files that belong to no site."""
