"""The search page's facets: their names, and the trees that open a level at a time."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from crawler.classifier.categories import isco_tree
from crawler.classifier.gazetteer import has_builtin, load_gazetteer
from crawler.classifier.tables import Tree
from crawler.config.errors import FreshcrawlError
from crawler.config.home import Home
from crawler.config.region import Region
from crawler.config.regions import load_settings
from crawler.ops.health.tables import classifier_of

FACETS = ("region", "location", "category", "company", "site")


@dataclass(frozen=True)
class Choice:
    value: str
    name: str
    count: int | None = None


@dataclass(frozen=True)
class Facet:
    path: list[Choice]
    """Down to the value that is chosen."""
    choices: list[Choice]


@cache
def _isco() -> Tree:
    """Two of ISCO's four levels are enough: the sub-major groups, and the occupations in them."""
    lines = Path(__file__).with_name("isco-names.tsv").read_text(encoding="utf-8").splitlines()
    names = dict(line.split("\t") for line in lines if not line.startswith("#"))
    return Tree(dict.fromkeys(isco_tree().names, "") | names, isco_tree().parents)


def _tree(region: Region, field: str) -> Tree | None:
    if table := classifier_of(region).tables.get(field):
        if field != "category" or not table.extends:
            return table.tree
        named = {
            code: _isco().names.get(code, name) if name == code else name for code, name in table.tree.names.items()
        }
        return Tree(named, table.tree.parents)
    if field == "category":
        return _isco()
    return load_gazetteer(region.country).tree if has_builtin(region.country) else None


def settings_of(home: Home, codes: Iterable[str]) -> dict[str, Region]:
    regions = {}
    for code in codes:
        with suppress(FreshcrawlError):
            regions[code] = load_settings(home, code)
    return regions


def _steps(trees: list[Tree], code: str) -> list[Choice]:
    """Its path, without levels that have no name. 上海 is a province and the city in it, and once is enough."""
    tree = next((tree for tree in trees if code in tree.names), Tree({code: code}, {}))
    names = ((one, tree.names[one], tree.names.get(tree.parents.get(one, ""))) for one in tree.path(code))
    return [Choice(one, name) for one, name, above in names if name and name != above]


def _opened(trees: list[Tree], chosen: str, counts: Mapping[str, int]) -> Facet:
    chosen = chosen if any(chosen in tree.names for tree in trees) or chosen in counts else chosen.upper()
    path = _steps(trees, chosen) if chosen else []
    below = (
        steps[-1]
        for code in counts
        if (steps := _steps(trees, code)) and steps[-1].value == code and steps[:-1] == path
    )
    choices = [Choice(one.value, one.name, counts[one.value]) for one in below]
    return Facet(path or ([Choice(chosen, chosen)] if chosen else []), choices)


def facets(
    regions: Mapping[str, Region], chosen: Mapping[str, str], counts: Mapping[str, Mapping[str, int]]
) -> dict[str, Facet]:
    found = {}
    for field in FACETS:
        if field in ("location", "category"):
            trees = [tree for region in regions.values() if (tree := _tree(region, field))]
            found[field] = _opened(trees, chosen[field], counts[field])
            continue
        names = {code: region.name for code, region in regions.items()} if field == "region" else {}
        every = [Choice(value, names.get(value) or value, count) for value, count in counts[field].items()]
        value = chosen[field]
        found[field] = Facet([Choice(value, names.get(value) or value)], []) if value else Facet([], every)
    return found
