"""One region's tables and readers, which the stages share. The large tables load at their first use."""

from collections.abc import Mapping
from functools import cached_property, lru_cache

from crawler.classifier import terms
from crawler.classifier.categories import isco_tree, title_reader
from crawler.classifier.dates import DateReader
from crawler.classifier.gazetteer import has_builtin, load_gazetteer
from crawler.classifier.placing import PlaceReader, Placing
from crawler.classifier.salaries import read_salary
from crawler.classifier.tablefiles import load_tables
from crawler.classifier.tables import Tree
from crawler.classifier.text import MAX_CHARS
from crawler.config.countries import countries
from crawler.config.region import Region

_REMEMBERED = 4096
"""Boards repeat their places, pay and titles, so most values have been read before."""


class Readers:
    def __init__(self, region: Region) -> None:
        self.country = region.country
        self.tables, self.problems = load_tables(region.folder / "conf", self._builtin_tree)
        known = countries().get(region.country or "")
        self.dates = DateReader(region.timezone, known.date_order if known else "", minguo=region.country == "TW")
        self.read_salary = lru_cache(_REMEMBERED)(read_salary)
        self.read_title = lru_cache(_REMEMBERED)(lambda title, category: title_reader().read(title, category))
        self._read_places = lru_cache(_REMEMBERED)(lambda text: self.locations.read(text))

    def place(self, raw: Mapping[str, str]) -> Placing | None:
        """An extra field `country` settles a location that is in doubt."""
        text, country = ((raw.get(name) or "").strip()[:MAX_CHARS] for name in ("location", "country"))
        found = self._read_places(text) if text else None
        if country and not (found and found.stated and found.countries):
            both = self._read_places(f"{text}, {country}")
            return both if both.stated else found
        return found

    def _builtin_tree(self, name: str) -> Tree | None:
        if name == "location" and has_builtin(self.country):
            return load_gazetteer(self.country).tree
        if name == "employment_type":
            return Tree({code: code for code in terms.EMPLOYMENT_TYPES}, {})
        return isco_tree() if name == "category" else None

    @cached_property
    def locations(self) -> PlaceReader:
        return PlaceReader(self.country, self.tables.get("location"))
