"""The places of one country, with the user's table laid over them."""

import zipfile
from collections.abc import Iterable
from dataclasses import dataclass, field

from crawler.classifier.tables import Tree, UserTable
from crawler.classifier.text import DATA, data_rows, keys
from crawler.config.countries import countries

WEAK = "?"
"""Marks a name that counts only where it stands alone or beside a related place."""

FILLER, NOWHERE, HOME = "@filler", "@nowhere", "@home"
CODED_BY_CHINA = {"710000": "TW", "810000": "HK", "820000": "MO"}
"""China's table has codes for these, which ISO 3166 lists on their own."""


@dataclass
class Gazetteer:
    tree: Tree
    meanings: dict[str, str] = field(default_factory=dict)
    """Key to tab-separated ids, each perhaps after WEAK. Strings load several times faster than tuples."""
    weights: dict[str, str] = field(default_factory=dict)
    """Roughly how many ads a place has, against its namesakes."""
    words: dict[str, str] = field(default_factory=dict)
    """Key to FILLER, NOWHERE or HOME."""
    points: dict[str, str] = field(default_factory=dict)
    """For every built-in code, "lat,lon" or nothing."""
    namesakes: dict[str, str] = field(default_factory=dict)
    """The built-in meanings that the user's aliases replaced."""

    def weight(self, code: str) -> int:
        return int(self.weights.get(code) or 1)

    def point(self, code: str) -> str | None:
        """Its own, or that of the nearest place above it. A state has none."""
        return next(filter(None, map(self.points.get, reversed(self.tree.path(code)))), None)

    def is_inside(self, code: str) -> bool:
        """Whether it is in the country. A code of the user's own, under no built-in one, may be anywhere."""
        top = self.tree.path(code)[0]
        return top in self.points and top not in CODED_BY_CHINA

    def is_division(self, code: str) -> bool:
        return not self.tree.parents.get(code) and not self.points.get(code)

    def add(self, code: str, filed: Iterable[str]) -> None:
        meanings = self.meanings
        for key in filed:
            meaning = code
            if key[0] == WEAK:
                key, meaning = key[1:], WEAK + code
            meanings[key] = f"{meanings[key]}\t{meaning}" if key in meanings else meaning


def has_builtin(country: str | None) -> bool:
    return country in countries()


def load_gazetteer(country: str | None, user: UserTable | None = None) -> Gazetteer:
    names: dict[str, str] = {}
    parents: dict[str, str] = {}
    places = Gazetteer(Tree(names, parents))
    for kind, phrases in data_rows("location-words.tsv"):
        places.words.update({key: f"@{kind}" for phrase in phrases.split("|") for key in keys(phrase)})
    if country and has_builtin(country) and (user is None or user.extends):
        _add_builtin(places, names, parents, country)
    if user:
        places.tree = user.tree
        places.namesakes = {key: places.meanings[key] for key in user.aliases if key in places.meanings}
        places.meanings.update({key: "\t".join(ids) for key, ids in user.aliases.items()})
    return places


def generated_rows(country: str) -> list[list[str]]:
    """Code, parent, name, weight, keys and point."""
    with zipfile.ZipFile(DATA / "generated" / "places.zip") as archive:
        return [line.split("\t") for line in archive.read(f"{country}.tsv").decode().splitlines()]


def _add_builtin(places: Gazetteer, names: dict[str, str], parents: dict[str, str], country: str) -> None:
    for row in generated_rows(country):
        code, parents[code], names[code], places.weights[code], filed, places.points[code] = row
        if filed:
            places.add(code, filed.split("|"))
    # Canberra has a suburb called City.
    for key in places.words:
        places.meanings.pop(key, None)
    file_name = f"location-{country}.tsv"
    for row in data_rows(file_name) if (DATA / file_name).is_file() else ():
        code, parent, name, weight, listed, point = [*row, "", ""][:6]
        aliases = [alias for alias in listed.split("|") if alias]
        if code.startswith("@"):
            places.words.update({key: code for alias in aliases for key in keys(alias)})
            continue
        if name:
            names[code], parents[code], places.points[code] = name, parent, ""
            aliases += [] if WEAK + name in aliases else [name]
        if point:
            places.points[code] = point
        if weight:
            places.weights[code] = weight
        for alias in aliases:
            mark = WEAK if alias[0] == WEAK else ""
            for key in keys(alias.removeprefix(WEAK)):
                # An abolished county leads to its city until this table names its heir.
                if places.meanings.get(key) == parents[code]:
                    del places.meanings[key]
                places.add(code, [mark + key])
