"""The world's countries, divisions and towns by name. Only the names that begin like a word of the text are loaded."""

import zipfile
from bisect import bisect_left
from collections.abc import Sequence
from enum import Enum
from functools import cache, lru_cache
from typing import NamedTuple

from crawler.classifier.text import BREAK, DATA, data_rows, keys
from crawler.config.countries import countries

ANYWHERE = "*"
"""Stands for a country, where an ad is open to the world or to an area that holds the region's country."""

_MEMBERS = 128
_MAX_NAME_TOKENS = 10


class Kind(Enum):
    AREA = "A"
    COUNTRY = "C"
    DIVISION = "D"
    TOWN = "T"
    LETTERS = "L"
    """The short form of a country or state: SG, TX."""
    HINT = "H"
    """A short form that counts only beside a place within it: the MH of "Mumbai, MH"."""


class Place(NamedTuple):
    kind: Kind
    size: int
    """Roughly its population."""
    point: str
    path: tuple[str, ...]
    """Its country, then its codes from the top down. An area's is its countries."""

    @property
    def country(self) -> str:
        return self.path[0]

    def holds(self, other: "Place") -> bool:
        return other.path[: len(self.path)] == self.path


def member_of(key: str) -> str:
    return f"{ord(key[0]) % _MEMBERS}.tsv"


def longest_name(words: Sequence[str], start: int) -> tuple[int, tuple[Place, ...]]:
    """Where the longest name that begins at this token ends, and the places that it may mean."""
    key = ""
    found: tuple[int, tuple[Place, ...]] = start, ()
    for end in range(start, min(start + _MAX_NAME_TOKENS, len(words))):
        if words[end] == BREAK:
            break
        key += words[end]
        places, continues = look_up(key)
        if places:
            found = end + 1, places
        if not continues:
            break
    return found


@lru_cache(16_384)
def look_up(key: str) -> tuple[tuple[Place, ...], bool]:
    """The places of this name, and whether a longer name begins with it."""
    lines, places = _lines(member_of(key)), []
    at = bisect_left(lines, key)
    if at < len(lines) and lines[at].startswith(f"{key}\t"):
        for meaning in lines[at][len(key) + 1 :].split("|"):
            kind, size, point, path = meaning.split(" ")
            places.append(Place(Kind(kind), int(size), point, tuple(path.split("/"))))
        at += 1
    continues = at < len(lines) and lines[at].startswith(key)
    areas, beginnings = _areas()
    return (areas[key],) if key in areas else tuple(places), continues or key in beginnings


@cache
def _lines(member: str) -> list[str]:
    """Sorted, and searched as they are: making a dict of them would take ten times as long."""
    with zipfile.ZipFile(DATA / "generated" / "atlas.zip") as archive:
        return archive.read(member).decode().split("\n")


@cache
def _areas() -> tuple[dict[str, Place], set[str]]:
    """By key, and the beginnings of those keys."""
    found: dict[str, Place] = {}
    for parts, names in data_rows("areas.tsv"):
        held = set(parts.split())
        members = (code for code, known in countries().items() if parts == ANYWHERE or held & {code, *known.areas})
        area = Place(Kind.AREA, 0, "", tuple(members))
        found |= {key: area for name in names.split("|") for key in keys(name)}
    return found, {key[:size] for key in found for size in range(1, len(key))}
