"""Finds the names in a location, each with every place in the world that it may mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from crawler.classifier.address import LIST_MARKS, Address
from crawler.classifier.atlas import Kind, Place, longest_name
from crawler.classifier.gazetteer import FILLER, HOME, NOWHERE, WEAK, Gazetteer
from crawler.classifier.text import BREAK, Hit

LARGE = 500_000
_MAX_NAMES = 60
_SHORT_FORMS = (Kind.LETTERS, Kind.HINT)


@dataclass(slots=True)
class Name:
    """One name, or neighbouring ones that can all be true of one place."""

    start: int
    end: int
    key: str
    places: Sequence[Place]
    at_home: bool
    """The region's own table has it, and not merely as a small place's name."""
    part: int
    """Which item of a list of places it is in."""
    joined: bool = False

    @property
    def is_large(self) -> bool:
        return any(place.size >= LARGE or place.kind in (Kind.COUNTRY, Kind.AREA) for place in self.places)

    def may_be(self, *kinds: Kind) -> bool:
        return any(place.kind in kinds for place in self.places)


class NameFinder:
    def __init__(self, home: str | None, places: Gazetteer) -> None:
        self._home = home or ""
        self._places = places
        self._own = lru_cache(4096)(self._own_places)

    def find(self, address: Address, hits: list[Hit[str]]) -> tuple[list[Name], list[int]]:
        """The names, and for each word the item of the list that it is in. `hits` are from the region's table."""
        words, local = address.words, {hit.start: hit for hit in hits}
        names: list[Name] = []
        parts: list[int] = []
        part = 0
        while (start := len(parts)) < len(words):
            hit = local.get(start)
            end, places = (start, ()) if words[start].isdigit() else longest_name(words, start)
            at_home = False
            if hit and hit.end >= end and not hit.key.isdigit():
                places = places if hit.end == end else ()
                end = hit.end
                if hit.value in (FILLER, NOWHERE):
                    # "Portland, OR" ends in a state, and "Sydney or Perth" has none.
                    last = start > 0 and (end == len(words) or words[end] == BREAK or words[end].isdigit())
                    kinds = (Kind.AREA, *_SHORT_FORMS) if last and len(hit.key) == 2 else (Kind.AREA,)
                    places = tuple(place for place in places if place.kind in kinds)
                else:
                    own, at_home = self._own(hit.value)
                    places += own
            if places and len(names) < _MAX_NAMES:
                names.append(Name(start, end, "".join(words[start:end]), places, at_home, part))
            elif end <= start + 1 and address.marks[start] in LIST_MARKS:
                part += 1
            parts += [part] * max(end - start, 1)
        starts = {name.start for name in names if name.end - name.start > 1}
        return [name for name in names if name.end in starts or not address.is_road(name.key, name.end)], parts

    def _own_places(self, meanings: str) -> tuple[tuple[Place, ...], bool]:
        if meanings == HOME:
            return (Place(Kind.COUNTRY, 0, "", (self._home,)),), True
        table, found, strong = self._places, [], False
        for meaning in meanings.split("\t"):
            path = table.tree.path(meaning.removeprefix(WEAK))
            if table.is_inside(path[-1]):
                kind = Kind.DIVISION if table.is_division(path[-1]) else Kind.TOWN
                found.append(Place(kind, min(table.weight(path[-1]), 3000), "", (self._home, *path)))
                strong |= meaning[0] != WEAK
        return tuple(found), strong
