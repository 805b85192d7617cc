"""Turns the company, place or type of work that a searcher names into what documents hold."""

from collections.abc import Iterator
from contextlib import suppress

from crawler.classifier.companies import company_code
from crawler.classifier.placing import PlaceReader, read_point
from crawler.classifier.readers import Readers
from crawler.classifier.terms import EMPLOYMENT_TYPES, employment_types
from crawler.config.errors import FreshcrawlError, UsageError
from crawler.config.home import Home
from crawler.config.regions import load_settings, region_codes

_SMALL = {"HK": "22.32,114.17", "MO": "22.19,113.55", "SG": "1.35,103.82"}
"""The centres of the countries that are one city."""


def company_codes(home: Home, region: str | None, name: str) -> tuple[str, ...]:
    """The name's own code, those that the regions' tables give it, and the name itself, which may be a code."""
    if not name.strip():
        raise UsageError("--company needs a name.")
    tables = (readers.tables.get("company") for readers in _readers(home, region))
    coded = (reading[0] for table in tables if table and (reading := table.read(name)))
    return tuple(dict.fromkeys(filter(None, (company_code(name), *coded, name.strip()))))


def points_of(home: Home, region: str | None, place: str) -> tuple[str, ...]:
    """Each region reads the name as it reads its ads. A place of its own wins over one abroad."""
    if point := read_point(place.strip()):
        return (point,)
    readers = [one.locations for one in _readers(home, region)] or [PlaceReader(None, None)]
    readings = [reader.read(place) for reader in readers]
    local = [one for one in readings if one.local.codes]
    if points := [one.points[0] for one in local or readings if one.points]:
        return tuple(dict.fromkeys(points))
    if points := [_SMALL[code] for one in readings for code in one.stated if code in _SMALL and not local]:
        return (points[0],)
    if local or any(one.stated for one in readings):
        raise UsageError(f"{place!r} is too wide to measure from. Name a town or district, or use --location.")
    raise UsageError(f'No one place is called {place[:80]!r}. Add its state or country, or give "LATITUDE,LONGITUDE".')


def types_of(text: str) -> tuple[str, ...]:
    if kinds := employment_types(text):
        return kinds
    raise UsageError(f"{text[:80]!r} is no type of work. Choose one of: {', '.join(sorted(EMPLOYMENT_TYPES))}.")


def _readers(home: Home, region: str | None) -> Iterator[Readers]:
    for code in region_codes(home):
        if region in (None, code):
            with suppress(FreshcrawlError):
                yield Readers(load_settings(home, code))
