"""Classifiers with the built-in tables, at a fixed moment."""

from datetime import datetime
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo

from crawler.classifier import load_classifier
from crawler.config.countries import countries
from crawler.config.region import Region


def region(code, folder=Path(__file__).parent):
    """The region is in the country that its code names, if there is one."""
    if known := countries().get(code.upper()):
        return Region(code, folder, country=code.upper(), timezone=ZoneInfo(known.timezone))
    return Region(code, folder)


def noon(code):
    return datetime(2026, 3, 10, 12, tzinfo=region(code).timezone)


@cache
def builtin(code):
    return load_classifier(region(code))


def classify(code, **fields):
    return builtin(code).classify(fields, noon(code))
