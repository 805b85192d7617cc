"""Pay, employment type and reference: what keeps two ads apart, however alike their texts are."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from crawler.classifier.terms import named_types
from crawler.duplicates.references import same_reference

_PER_YEAR = {"hour": 2080, "day": 260, "week": 52, "month": 12, "year": 1}
_ROUNDING = 0.01
_CONVERSION = 0.1
"""Boards assume other hours in a week, or a thirteenth month."""


@dataclass(frozen=True)
class Pay:
    low: float | None
    high: float | None
    currency: str | None
    period: str | None
    yearly: float | None

    @classmethod
    def of(cls, classified: Mapping[str, Any]) -> "Pay | None":
        low, high, yearly = (_amount(classified.get(f"salary_{name}")) for name in ("min", "max", "yearly"))
        if not low and not high:
            return None
        return cls(low, high, classified.get("salary_currency"), classified.get("salary_period"), yearly)

    @property
    def figures(self) -> list[float]:
        """Two for a range, else one."""
        return sorted({figure for figure in (self.low, self.high) if figure})

    def agrees(self, other: "Pay") -> bool:
        if self.currency and other.currency and self.currency != other.currency:
            return False
        own, theirs = self._times_a_year(), other._times_a_year()
        if self.period == other.period and len(own) == len(theirs) == 2 and own != theirs:
            return False  # 14薪 and 16薪
        if self.period == other.period or not (self.period and other.period):
            if self._fits(other, 1, _ROUNDING):
                return True
            if self.period == other.period:
                return False
        return any(self._fits(other, b / a, _CONVERSION) for a in own for b in theirs)

    def _times_a_year(self) -> set[float]:
        """As usual, and as the ad says: 14薪 is paid 14 times."""
        usual = _PER_YEAR.get(self.period or "month", 1)
        return {usual, round(self.yearly * len(self.figures) / sum(self.figures)) if self.yearly else usual}

    def _fits(self, other: "Pay", scale: float, slack: float) -> bool:
        """Two ranges have the same ends, and one figure lies within the other's range."""
        own, theirs = self.figures, [figure * scale for figure in other.figures]
        if (not self.high and not other.low and own <= theirs) or (not self.low and not other.high and theirs <= own):
            return True  # "from 20,000" and "up to 25,000"
        if len(own) == len(theirs):
            return all(_near(a, b, slack) for a, b in zip(own, theirs, strict=True))
        (figure,), (low, high) = sorted((own, theirs), key=len)
        return low <= figure <= high or _near(figure, low, slack) or _near(figure, high, slack)


@dataclass(frozen=True)
class Terms:
    """What an ad leaves out clashes with nothing."""

    pay: Pay | None = None
    types: frozenset[str] = frozenset()
    references: frozenset[str] = frozenset()

    def clash(self, other: "Terms") -> bool:
        alike = [same_reference(a, b) for a in self.references for b in other.references]
        if alike and not any(alike):
            return True
        if self.types and other.types and self.types.isdisjoint(other.types):
            return True
        return bool(self.pay and other.pay and self.pay != other.pay and not self.pay.agrees(other.pay))


def stated_types(raw: Mapping[str, str], classified: Mapping[str, Any]) -> frozenset[str]:
    """Those of the ad's own field. What the classifier took from the title is no evidence: copies share their title."""
    if not raw.get("employment_type"):
        return frozenset()
    in_title = named_types(raw.get("title") or "")
    computed = {classified.get("employment_type", "OTHER"), *classified.get("employment_types", ())}
    types = (named_types(raw["employment_type"]) | (computed - in_title)) - {"OTHER"}
    return frozenset({"INTERN"} if "INTERN" in types | in_title else types)


def _amount(value: object) -> float | None:
    return float(value) if isinstance(value, int | float) else None


def _near(a: float, b: float, slack: float) -> bool:
    """Also if one is the other in whole thousands, or without its cents."""
    unit = 1000 if min(a, b) >= 10_000 else 1
    return abs(a - b) < slack * min(a, b) or (abs(a - b) < unit / 2 and not (a % unit and b % unit))
