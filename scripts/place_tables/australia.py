"""Australia's states, cities and localities."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from crawler.classifier.text import keys
from place_tables.place import DIVISION_WEIGHT, WELL_KNOWN, Place, kilometres, postal_rows, slug, towns

STATES = {
    "ACT": ("Australian Capital Territory", "01"),
    "NSW": ("New South Wales", "02"),
    "NT": ("Northern Territory", "03"),
    "QLD": ("Queensland", "04"),
    "SA": ("South Australia", "05"),
    "TAS": ("Tasmania", "06"),
    "VIC": ("Victoria", "07"),
    "WA": ("Western Australia", "08"),
}
# A city holds the localities in its postcodes, up to so many kilometres from its centre.
METROS = {
    ("NSW", "Sydney"): (70, "1000-2234 2555-2574 2745-2770"),
    ("NSW", "Central Coast"): (45, "2250-2263"),
    ("NSW", "Blue Mountains"): (50, "2773-2774 2776-2786"),
    ("NSW", "Newcastle"): (40, "2264-2310 2318-2318 2322-2322"),
    ("NSW", "Wollongong"): (35, "2500-2530"),
    ("VIC", "Melbourne"): (
        75,
        "3000-3210 3335-3338 3427-3429 3750-3755 3759-3770 3781-3796 3800-3810 3910-3920 3926-3944 3975-3978 8000-8999",
    ),
    ("VIC", "Geelong"): (22, "3212-3221 3224-3224"),
    ("QLD", "Brisbane"): (55, "4000-4207 4300-4305 4500-4511 4520-4520 9000-9499"),
    ("QLD", "Gold Coast"): (40, "4208-4230 9726-9726"),
    ("QLD", "Sunshine Coast"): (45, "4517-4519 4550-4569 4571-4575"),
    ("QLD", "Townsville"): (25, "4810-4819"),
    ("QLD", "Cairns"): (28, "4865-4870 4878-4879"),
    ("WA", "Perth"): (60, "6000-6176 6800-6999"),
    ("SA", "Adelaide"): (45, "5000-5174 5800-5999"),
    ("TAS", "Hobart"): (25, "7000-7030 7050-7055 7170-7171"),
    ("NT", "Darwin"): (30, "0800-0820 0828-0839 0900-0909"),
    ("ACT", "Canberra"): (40, "0200-0299 2600-2620 2900-2914"),
}
# A regional city holds the localities within so many kilometres.
TOWNS = {
    "NSW": {"Albury": 9, "Bathurst": 6, "Coffs Harbour": 7, "Dubbo": 6, "Lismore": 6, "Maitland": 9, "Orange": 5}
    | {"Port Macquarie": 7, "Queanbeyan": 5, "Tamworth": 7, "Wagga Wagga": 8, "Tweed Heads": 6, "Nowra": 5},
    "VIC": {"Ballarat": 9, "Bendigo": 9, "Shepparton": 5, "Wodonga": 6, "Mildura": 4, "Warrnambool": 5},
    "QLD": {"Toowoomba": 11, "Mackay": 11, "Rockhampton": 9, "Bundaberg": 8, "Gladstone": 9, "Hervey Bay": 10}
    | {"Mount Isa": 6},
    "WA": {"Mandurah": 12, "Bunbury": 9, "Geraldton": 8, "Albany": 8, "Kalgoorlie": 7, "Busselton": 6, "Karratha": 7},
    "SA": {"Whyalla": 6, "Port Augusta": 5},
    "TAS": {"Launceston": 10, "Devonport": 5, "Burnie": 5},
    "NT": {"Alice Springs": 9},
}
MAIL_CENTRE = re.compile(r" (?:Dc|Bc|Mc|Msc|Lpo|Po|Gpo|Mail Centre|Delivery Centre|Post Office)$", re.IGNORECASE)
SHORT_FORMS = {"Mount": "Mt", "St": "Saint", "Port": "Pt", "North": "Nth", "South": "Sth"}


@dataclass
class Locality:
    state: str
    name: str
    at: tuple[float, float]
    postcodes: set[str] = field(default_factory=set)
    population: int = 0


def is_post_box(postcode: str) -> bool:
    return postcode[0] in "189" or postcode[:2] in ("02", "09", "58", "59", "68", "69")


def localities(sources: Path) -> dict[tuple[str, str], list[Locality]]:
    """By state and name. Rows of one name that lie close together are one locality."""
    found: dict[tuple[str, str], list[Locality]] = defaultdict(list)
    for row in sorted(postal_rows(sources, "AU"), key=lambda row: (is_post_box(row[1]), row[1])):
        postcode, name, state, at = row[1], row[2], row[4], (float(row[9]), float(row[10]))
        if state not in STATES or MAIL_CENTRE.search(name):
            continue
        namesakes = found[state, min(keys(name), key=len)]
        near = [other for other in namesakes if kilometres(other.at, at) < 60 or is_post_box(postcode)]
        if not near:
            near = [Locality(state, re.sub(r"\bMc([a-z])", lambda mc: "Mc" + mc[1].upper(), name), at)]
            namesakes += near
        near[0].postcodes.add(postcode)
    states = {number: state for state, (_, number) in STATES.items()}
    for town in sorted(towns(sources)["AU"], key=lambda town: town.id):
        if state := states.get(town.division, ""):
            namesakes = found[state, min(keys(town.name.replace("Saint ", "St ")), key=len)]
            if not namesakes and ((state, town.name) in METROS or town.name in TOWNS.get(state, ())):
                namesakes.append(Locality(state, town.name, town.at))
            nearest = min(namesakes, key=lambda other: kilometres(other.at, town.at), default=None)
            if nearest and (len(namesakes) == 1 or kilometres(nearest.at, town.at) < 60):
                nearest.population, nearest.at = max(nearest.population, town.population), town.at
    for namesakes in found.values():
        namesakes.sort(key=lambda locality: -locality.population)
    return found


def city_of(locality: Locality, centres: dict[tuple[str, str], Locality]) -> Locality | None:
    for (state, name), centre in centres.items():
        if state != locality.state:
            continue
        reach, ranges = METROS.get((state, name)) or (TOWNS[state][name], "0000-9999")
        listed = any(span[:4] <= postcode <= span[5:] for span in ranges.split() for postcode in locality.postcodes)
        if centre is locality or (listed and kilometres(centre.at, locality.at) <= reach):
            return None if centre is locality else centre
    return None


def spellings(name: str) -> Iterator[str]:
    yield name
    words = name.split()
    if len(words) > 1:
        yield " ".join(SHORT_FORMS.get(word, word) for word in words)


def australia(sources: Path) -> Iterator[Place]:
    def code(locality: Locality) -> str:
        return f"AU-{locality.state}-{slug(locality.name)}"

    for state, (name, _) in STATES.items():
        yield Place(f"AU-{state}", "", name, DIVISION_WEIGHT, keys(name), population=3_000_000)
    found = localities(sources)
    cities = [*METROS, *((state, name) for state, names in TOWNS.items() for name in names)]
    centres = {(state, name): found[state, min(keys(name))][0] for state, name in cities}
    for namesakes in found.values():
        for rank, locality in enumerate(namesakes):
            city = city_of(locality, centres)
            # GeoNames lacks the population of many suburbs, and a suburb has more people than a rural locality.
            weight = max(locality.population, 3000 if city and (city.state, city.name) in METROS else 200)
            suffix = f"-{min(locality.postcodes)}" if rank else ""
            place = Place(
                code(locality) + suffix, code(city) if city else f"AU-{locality.state}", locality.name, weight
            )
            place.population, place.at = weight, locality.at
            for spelling in spellings(locality.name):
                place.call(spelling, weak=weight < WELL_KNOWN or locality.name == "Orange")
            for postcode in locality.postcodes:
                place.call(postcode, weak=True)
            yield place
