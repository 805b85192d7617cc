"""Turns an ad's raw fields into the codes, numbers and dates that searchers filter on."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from crawler.classifier.atlas import ANYWHERE as ANYWHERE
from crawler.classifier.draft import Draft, Value
from crawler.classifier.readers import Readers
from crawler.classifier.stages import STAGES
from crawler.config.errors import Problem
from crawler.config.fields import YIELDING
from crawler.config.region import Region


@dataclass(frozen=True)
class Classified:
    fields: dict[str, Value]
    """Computed fields only; an unknown one is left out."""
    unmatched: tuple[tuple[str, str], ...] = ()
    """(field, raw value) that nothing could read."""
    reasons: dict[str, str] = field(default_factory=dict)
    """By raw field: the alias or rule that decided."""


class Classifier:
    def __init__(self, region: Region) -> None:
        self._readers = Readers(region)
        self.tables = self._readers.tables
        self.problems = tuple(self._readers.problems)
        """Faults in the user's tables. A broken table is not used."""

    def classify(self, fields: Mapping[str, str], now: datetime) -> Classified:
        """`now` is when the page was fetched, so that a replay gives the same dates."""
        ad = Draft(fields, now)
        for stage in STAGES:
            stage(ad, self._readers)
        for name in YIELDING.intersection(ad.fields):
            if ad.text(name) not in ("", ad.fields[name]):
                del ad.fields[name]
        return Classified(ad.fields, tuple(dict.fromkeys(ad.unmatched)), ad.reasons)

    def countries(self, fields: Mapping[str, str]) -> frozenset[str]:
        """The ISO 3166 codes of the countries that an ad's location states, or names without doubt.

        ANYWHERE is among them if the ad is open to the world, or to an area that holds the region's country. Another
        area gives its countries, and so does a name that several large foreign places share. A set with neither
        ANYWHERE nor the region's country is proof that the ad is elsewhere, so the set is empty if any of several
        places may be here: "Austin; Newcastle" in Australia.
        """
        found = self._readers.place(fields)
        return found.stated if found else frozenset()


def load_classifier(region: Region) -> Classifier:
    return Classifier(region)


def check_tables(region: Region) -> list[Problem]:
    return list(Classifier(region).problems)
