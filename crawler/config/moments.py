"""Reads the dates and times that people type."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo

from crawler.config import clock
from crawler.config.errors import FreshcrawlError
from crawler.config.home import Home

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_DAY = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)|(\d{4})(\d\d)(\d\d)")


def read_moment(text: str, zone: tzinfo, days_on: int = 0) -> datetime | None:
    """The start of a day, so many days on, or an ISO time as it is written. None for anything else."""
    try:
        if found := _DAY.fullmatch(text.strip()):
            year, month, day = (int(part) for part in found.groups() if part)
            moment = datetime(year, month, day, tzinfo=zone) + timedelta(days=days_on)
        else:
            moment = datetime.fromisoformat(text.strip())
        return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def read_since(text: str, zone: tzinfo) -> datetime | None:
    """A moment, or a span such as 7d before now."""
    if span := re.fullmatch(r"(\d+(?:\.\d+)?) *([smhdw])", text.strip().lower()):
        with suppress(OverflowError):
            return clock.now() - timedelta(**{_UNITS[span[2]]: float(span[1])})
        return None
    return read_moment(text, zone)


def timezone_of(home: Home, region: str | None) -> tzinfo:
    """UTC for a region that has no sound file."""
    from crawler.config.regions import load_settings

    with suppress(FreshcrawlError):
        return load_settings(home, region).timezone if region else UTC
    return UTC
