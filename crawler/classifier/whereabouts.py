"""Which countries a location is in. The names in it settle one another's namesakes, and size settles the rest."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from crawler.classifier.address import TOUCHING, Address
from crawler.classifier.atlas import Kind, Place
from crawler.classifier.names import LARGE, Name
from crawler.classifier.text import is_chinese

_DOMINANCE = 4
"""A namesake that is this many times the size of any other needs no context."""
_FAR_LARGER = 100
"""A large foreign place of this many times the size takes its name from a small one at home."""
_KNOWN_ABROAD = {Kind.COUNTRY: 0, Kind.TOWN: 100_000, Kind.DIVISION: 250_000, Kind.LETTERS: 250_000}
"""How large a foreign place must be for its name alone to be believed."""
_KNOWN_IN_WORDS = 50_000
_KNOWN_AT_HOME = 5000
_METROPOLIS = 1_000_000
"""A city at home of this size need only be the largest of its name: Barcelona, in Spain."""
# Alone, these are more often a department, a direction or a plain word than a country or state.
_NO_PLACE_ALONE = re.compile("a[mst]|b[ey]|do|h[ir]|i[nst]|m[et]|n[aeo]|o[knr]|pt|s[eot]|to")
_ADDRESSED_THROUGH = {"HK": "CN", "MO": "CN", "TW": "CN", "PR": "US", "GU": "US", "VI": "US"}


class Spot(NamedTuple):
    name: Name
    country: str
    """Empty if it may be in several, none of them the region's."""
    sure: bool
    """Stated or unambiguous, and not merely assumed because the region is there."""

    @property
    def point(self) -> str:
        places = sorted((one for one in self.name.places if one.country == self.country), key=lambda one: -one.size)
        towns = [one for one in places if one.point]
        if not towns or not places[0].holds(towns[0]) or towns[0].size * 10 < places[0].size:
            return ""
        rivals = (one for one in towns if not towns[0].holds(one) and not one.holds(towns[0]))
        return "" if any(one.size * _DOMINANCE > towns[0].size for one in rivals) else towns[0].point


@dataclass
class Whereabouts:
    spots: list[Spot] = field(default_factory=list)
    areas: list[Name] = field(default_factory=list)


def whereabouts(address: Address, names: list[Name], home: str | None) -> Whereabouts:
    found = Whereabouts()
    names = list(_believable(address, _joined(address, names)))
    for name in names:
        if name.places[0].kind is Kind.AREA:
            if not any(_narrows(address, other, name) for other in names):
                found.areas.append(name)
        elif spot := _decide(name, home):
            found.spots.append(spot)
    if len(found.spots) > 1:
        found.spots = _in_context(address, found.spots, home)
    return found


def _joined(address: Address, names: list[Name]) -> list[Name]:
    """Gives "Austin, Travis, TX" as one name, which means the Austins that are in Texas."""
    joined: list[Name] = []
    for name in names:
        if name.may_be(Kind.LETTERS, Kind.HINT) and len(name.key) <= 3 and _runs_on(address, name.end, name):
            continue
        for index in reversed(range(len(joined))):
            earlier = joined[index]
            if earlier.part != name.part:
                break
            if both := _both(earlier.places, name.places):
                distinct, at_home = earlier.joined or earlier.key != name.key, earlier.at_home and name.at_home
                name = Name(earlier.start, name.end, earlier.key, both, at_home, name.part, distinct)
                del joined[index:]
                break
            if earlier.is_large:
                break
        joined.append(name)
    return joined


def _both(first: Sequence[Place], second: Sequence[Place]) -> list[Place]:
    """The places of either that lie within a place of the other."""
    if Kind.AREA in (first[0].kind, second[0].kind):
        return []
    both = []
    for inner, outer in ((first, second), (second, first)):
        paths = {place.path for place in outer}
        both += [one for one in inner if any(one.path[:size] in paths for size in range(1, len(one.path) + 1))]
    return both


def _runs_on(address: Address, index: int, name: Name) -> bool:
    return address.touches(index, name.key) and not address.words[index].isdigit()


def _believable(address: Address, names: list[Name]) -> Iterator[Name]:
    """Not the China of "China Square", nor the US of "US business hours"."""
    for name in names:
        if name.joined or name.at_home:
            yield name
            continue
        unlikely = (Kind.HINT, Kind.LETTERS) if _NO_PLACE_ALONE.fullmatch(name.key) else (Kind.HINT,)
        if name.may_be(*unlikely):
            name = replace(name, places=[place for place in name.places if place.kind not in unlikely])
        before, after = _runs_on(address, name.start - 1, name), _runs_on(address, name.end, name)
        if not name.places:
            continue
        if not before and not after:
            yield name
        elif name.is_large and name.end - name.start > 1 and not any(other.at_home for other in names):
            # Chinese has no spaces, so its addresses always run on.
            inside_a_word = is_chinese(name.key) and (before or name.may_be(Kind.COUNTRY, Kind.AREA))
            if not inside_a_word:
                yield name


def _narrows(address: Address, name: Name, area: Name) -> bool:
    """One place is meant by "APAC - Singapore" or "London, EMEA", and a list by "Europe, UK"."""
    if name.part != area.part or name.places[0].kind is Kind.AREA or not (name.is_large or name.at_home):
        return False
    listed = name.may_be(Kind.COUNTRY) and "," in address.marks[min(name.end, area.end) : max(name.start, area.start)]
    largest = max(name.places, key=lambda place: place.size)
    return not listed and largest.kind is not Kind.HINT and largest.country in area.places[0].path


def _decide(name: Name, home: str | None) -> Spot | None:
    sizes: dict[str, int] = {}
    for place in name.places:
        sizes[place.country] = max(place.size, sizes.get(place.country, 1))
    own = sizes.pop(home or "", 0)
    largest, second, *_ = *sorted(sizes.values(), reverse=True), 0, 0
    if home and own and (name.at_home or largest < max(LARGE, own * _FAR_LARGER)):
        known = name.joined or name.at_home or own >= _KNOWN_AT_HOME
        return Spot(name, home, known and own >= largest * (1 if own >= _METROPOLIS else _DOMINANCE))
    # Palo Alto can be no ordinary word, as Reading can.
    several_words = name.end - name.start > 1 and name.key.isascii() and largest >= _KNOWN_IN_WORDS
    if not (name.joined or several_words) and all(place.size < _KNOWN_ABROAD[place.kind] for place in name.places):
        return None
    if largest < second * _DOMINANCE:
        return Spot(name, "", False)
    return Spot(name, max(sizes, key=sizes.__getitem__), True)


def _in_context(address: Address, spots: list[Spot], home: str | None) -> list[Spot]:
    """A doubtful name follows the sure ones, and a stated country or state disowns a small name before it."""
    sure = {spot.country for spot in spots if spot.sure}
    settled = []
    for spot in spots:
        largest = max(place.size for place in spot.name.places)
        likely = (one for one in spot.name.places if one.country == home or one.size * _DOMINANCE >= largest)
        shared = sure.intersection(place.country for place in likely)
        if not spot.sure and len(shared) == 1 and (not spot.country or home not in sure):
            spot = Spot(spot.name, shared.pop(), True)
        settled.append(spot)
    for index in reversed(range(len(settled) - 1)):
        first, second = settled[index : index + 2]
        if first.name.part != second.name.part or first.country == second.country:
            continue
        if _gives_way(address, second, first, home, follows=True):
            settled[index : index + 2] = [first._replace(name=replace(first.name, end=second.name.end))]
        elif _gives_way(address, first, second, home, follows=False):
            settled[index : index + 2] = [second._replace(name=replace(second.name, start=first.name.start))]
    return settled


def _gives_way(address: Address, spot: Spot, other: Spot, home: str | None, *, follows: bool) -> bool:
    """Whether `spot` is only a part of the address of `other`, which is in another country."""
    name = spot.name
    if name.joined:
        return False
    if name.may_be(Kind.COUNTRY, Kind.LETTERS) and _ADDRESSED_THROUGH.get(other.country) == spot.country:
        return other.sure
    if name.may_be(Kind.COUNTRY, Kind.LETTERS) and not name.may_be(Kind.TOWN):
        return False
    if not follows and other.name.may_be(Kind.COUNTRY, Kind.DIVISION, Kind.LETTERS):
        if other.country == home and not other.sure and not other.name.at_home:
            return False
        # "Sydney, Singapore" and "Sydney, New York" are lists, and "Brisbane, CA" is not.
        listed = any(one.kind in (Kind.COUNTRY, Kind.TOWN) and one.size >= LARGE for one in other.name.places)
        return not (spot.sure and name.is_large and (listed or name.may_be(Kind.DIVISION)))
    if not other.sure or (spot.sure and name.is_large):
        return False
    run_on = follows and is_chinese(name.key) and address.gap(other.name.end, name.start) == TOUCHING
    return run_on or not (spot.sure and name.at_home)
