"""Where an ad is: its countries, its points, and its codes in the region's own table."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from crawler.classifier.address import Address
from crawler.classifier.atlas import ANYWHERE, Kind
from crawler.classifier.gazetteer import CODED_BY_CHINA, FILLER, HOME, NOWHERE, WEAK, load_gazetteer
from crawler.classifier.locations import LocationReader, Places
from crawler.classifier.names import LARGE, Name, NameFinder
from crawler.classifier.tables import UserTable
from crawler.classifier.text import Hit, Phrases, fold
from crawler.classifier.whereabouts import Whereabouts, whereabouts
from crawler.config.countries import countries as all_countries

_COUNT_OF_PLACES = re.compile(r"\d+ locations")
_POINT = re.compile(r"\(?([-+]?\d{1,2}(?:\.\d+)?) ?[,; ] ?([-+]?\d{1,3}(?:\.\d+)?)\)?", re.ASCII)


@dataclass(frozen=True)
class Placing:
    local: Places
    countries: tuple[str, ...] = ()
    """The region's own comes first, even if it is only assumed."""
    points: tuple[str, ...] = ()
    stated: frozenset[str] = frozenset()
    """See Classifier.countries."""
    roaming: bool = False
    """It names an area, and no one country."""


def read_point(text: str) -> str | None:
    """Pages write 0,0 for "unknown"."""
    match = _POINT.fullmatch(text)
    if not match or abs(lat := float(match[1])) > 90 or abs(lon := float(match[2])) > 180 or lat == lon == 0:
        return None
    return ",".join(f"{degrees:.7f}".rstrip("0").rstrip(".") for degrees in (lat, lon))


class PlaceReader:
    def __init__(self, home: str | None, user: UserTable | None) -> None:
        self._home, self._user = home, user
        self._places = load_gazetteer(home, user)
        self._phrases = Phrases(self._places.words | self._places.meanings)
        self._names = NameFinder(home, self._places)
        self._local = LocationReader(self._places, user, addresses_run_on=home == "CN")
        self.tree = self._places.tree

    def read(self, text: str) -> Placing:
        folded = fold(text)
        address = Address(folded)
        if self._user and (code := self._user.by_id(folded)):
            return self._placing(Places([code], f"an id in {self._user.file_name}", True), Whereabouts(), False)
        hits = self._phrases.find(address.words)
        if self._home == "SG":
            address.own_roads.update(hit.end for hit in hits if hit.value[0] not in (WEAK, "@"))
        names, parts = self._names.find(address, hits)
        address.known.update(index for hit in hits for index in range(hit.start, hit.end))
        # Nearly any word is some small town's name, which must not pass for a known word beside another name.
        wide = [name for name in names if name.is_large and not name.may_be(Kind.HINT)]
        address.known.update(index for name in wide for index in range(name.start, name.end))
        found = whereabouts(address, names, self._home)
        address.known.update(index for spot in found.spots for index in range(spot.name.start, spot.name.end))
        local = self._local.read(address, self._own_hits(hits, names, found, parts))
        postcodes = {spot.name.end for spot in found.spots if "".join(address.words[spot.name.end :]).isdigit()}
        unknown = {parts[index] for index in range(len(parts)) if address.is_unknown(index) and index not in postcodes}
        if local is None:
            local = self._no_code(found, hits, bool(unknown) and not _COUNT_OF_PLACES.fullmatch(folded), folded)
        return self._placing(local, found, bool(unknown - {spot.name.part for spot in found.spots}))

    def _own_hits(
        self, hits: list[Hit[str]], names: list[Name], found: Whereabouts, parts: list[int]
    ) -> list[Hit[str]]:
        """Those that name a place inside the region's country. The user's aliases count wherever they are."""
        coded = (self._home, *CODED_BY_CHINA.values()) if self._home == "CN" else (self._home,)
        own = [spot.name for spot in found.spots if spot.country in coded]
        others = [spot.name for spot in found.spots if spot.country not in coded]
        foreign_parts = {name.part for name in others} - {name.part for name in own}
        others += found.areas
        # Mexico has a state called México.
        others += [name for name in names if any(place.path == (self._home,) for place in name.places)]
        kept = []
        for hit in hits:
            if hit.value == FILLER and len(hit.key) == 2:
                # The IN of "Columbus, IN".
                states = (place.path[-1] for name in own if name.end == hit.end for place in name.places)
                state = f"{self._home}-{hit.key.upper()}"
                if state in self.tree.names and any(code.startswith(state) for code in states):
                    kept.append(hit._replace(value=state))
            elif hit.value not in (FILLER, NOWHERE, HOME):
                abroad = parts[hit.start] in foreign_parts or any(one.start <= hit.start < one.end for one in others)
                if not abroad or (self._user and hit.key in self._user.aliases):
                    kept.append(hit)
        return kept

    def _no_code(self, found: Whereabouts, hits: list[Hit[str]], unknown: bool, folded: str) -> Places:
        if found.areas or any(spot.sure and spot.country != self._home for spot in found.spots):
            return Places([], "names no place inside the country", True)
        if doubtful := next((spot.name for spot in found.spots if not spot.country), None):
            options = ", ".join(sorted({place.country for place in doubtful.places}))
            return Places([], f'"{doubtful.key}" may be in any of {options}', False)
        whole = [spot.name.may_be(Kind.COUNTRY, Kind.LETTERS) for spot in found.spots]
        nowhere = any(whole) or any(hit.value == NOWHERE for hit in hits) or _COUNT_OF_PLACES.fullmatch(folded)
        if nowhere and all(whole) and not unknown:
            return Places([], "names no place inside the country", True)
        return Places([], "no alias matches", False)

    def _placing(self, local: Places, found: Whereabouts, has_unknown_item: bool) -> Placing:
        home, table = self._home, self._places
        own = [code for code in local.codes if table.is_inside(code)]
        spots = sorted((spot for spot in found.spots if spot.country), key=lambda spot: spot.country != home)
        # The region's country is assumed only for a name that leads to one of its codes.
        doubted = [spot for spot in spots if not spot.sure and not local.understood]
        spots = [spot for spot in spots if spot not in doubted]
        points = [table.point(code) for code in own]
        points += [spot.point for spot in spots if spot.country != home or (local.understood and not own)]
        countries = [home] if own else []
        countries += [spot.country for spot in spots]
        stated = {spot.country for spot in spots if spot.sure}
        # Valencia is in Spain or Venezuela, and either way abroad.
        undecided = (spot.name.places for spot in found.spots if not spot.country)
        stated.update(place.country for places in undecided for place in places if place.size >= LARGE)
        roaming = bool(found.areas) and not countries
        for area in (name.places[0] for name in found.areas):
            if home in area.path or len(area.path) == len(all_countries()):
                countries.insert(0, home)
                stated.add(ANYWHERE)
            else:
                stated.update(area.path)
        if home not in stated and ANYWHERE not in stated and (home in countries or doubted or has_unknown_item):
            stated.clear()
        return Placing(local, _distinct(countries), _distinct(points), frozenset(stated), roaming)


def _distinct(values: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, values)))
