"""One region's tables and readers, which the stages share. The large tables load at their first use."""

from functools import cached_property, lru_cache, partial

from crawler.classifier import terms
from crawler.classifier.categories import TitleReader, isco_tree
from crawler.classifier.countries import habits
from crawler.classifier.dates import DateReader
from crawler.classifier.gazetteer import has_builtin, load_gazetteer
from crawler.classifier.locations import LocationReader
from crawler.classifier.salaries import read_salary
from crawler.classifier.tablefiles import load_tables
from crawler.classifier.tables import Tree
from crawler.config.region import Region

_REMEMBERED = 4096
"""Boards repeat their places, pay and titles, so most values have been read before."""


class Readers:
    def __init__(self, region: Region) -> None:
        self.country = region.country
        self.tables, self.problems = load_tables(region.folder / "conf", self._builtin_tree)
        local = habits(region.country)
        self.dates = DateReader(region.timezone, local.date_order)
        self.read_salary = lru_cache(_REMEMBERED)(partial(read_salary, habits=local))
        self.read_title = lru_cache(_REMEMBERED)(lambda title, category: self._titles.read(title, category))
        self.read_places = lru_cache(_REMEMBERED)(lambda text: self.locations.read(text))

    def _builtin_tree(self, name: str) -> Tree | None:
        if name == "location" and has_builtin(self.country):
            return load_gazetteer(self.country).tree
        if name == "employment_type":
            return Tree({code: code for code in terms.EMPLOYMENT_TYPES}, {})
        return isco_tree() if name == "category" else None

    @cached_property
    def locations(self) -> LocationReader:
        return LocationReader(self.country, self.tables.get("location"))

    @cached_property
    def _titles(self) -> TitleReader:
        return TitleReader()
