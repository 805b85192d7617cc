"""Turns an ad's raw fields into the codes, numbers and dates that searchers filter on."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from crawler.classifier.draft import Draft, Value
from crawler.classifier.readers import Readers
from crawler.classifier.stages import STAGES
from crawler.config.errors import Problem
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
        self.problems = tuple(self._readers.problems)
        """Faults in the user's tables. A broken table is not used."""

    def classify(self, fields: Mapping[str, str], now: datetime) -> Classified:
        """`now` is when the page was fetched, so that a replay gives the same dates."""
        ad = Draft(fields, now)
        for stage in STAGES:
            stage(ad, self._readers)
        return Classified(ad.fields, tuple(dict.fromkeys(ad.unmatched)), ad.reasons)


def load_classifier(region: Region) -> Classifier:
    return Classifier(region)


def check_tables(region: Region) -> list[Problem]:
    return list(Classifier(region).problems)
