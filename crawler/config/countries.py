"""What is known of each country, apart from its places."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

TABLE = Path(__file__).with_name("countries.tsv")


class Country(NamedTuple):
    timezone: str
    """That of its largest town."""
    currency: str
    writes_dollar_sign: bool
    date_order: str
    """dmy, mdy or ymd; empty if it has no one habit."""
    areas: frozenset[str]
    """The UN M49 codes of the parts of the world that hold it, and EU for a member."""


@cache
def countries() -> Mapping[str, Country]:
    """By ISO 3166 code."""
    rows = (line.split("\t") for line in TABLE.read_text("utf-8").splitlines() if not line.startswith("#"))
    return {
        code: Country(zone, currency, bool(sign), order, frozenset(areas.split()))
        for code, zone, currency, sign, order, areas in rows
    }
