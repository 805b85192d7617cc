"""An ad on its way through the stages."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from crawler.classifier.description import Description
from crawler.classifier.text import MAX_CHARS

Value = str | int | float | bool | list[str]


@dataclass
class Draft:
    raw: Mapping[str, str]
    now: datetime
    fields: dict[str, Value] = field(default_factory=dict)
    unmatched: list[tuple[str, str]] = field(default_factory=list)
    reasons: dict[str, str] = field(default_factory=dict)
    pay_country: str | None = None
    """The country whose currency the pay is in, unless it names another."""

    @cached_property
    def description(self) -> Description:
        return Description(self.raw.get("description") or "")

    def text(self, name: str) -> str:
        return (self.raw.get(name) or "").strip()[:MAX_CHARS]

    def found(self, name: str, reason: str, /, **values: Value | None) -> None:
        self.reasons[name] = reason
        self.fields.update({key: value for key, value in values.items() if value is not None})

    def missed(self, name: str, reason: str = "nothing matches", value: str = "") -> None:
        self.reasons[name] = reason
        self.unmatched.append((name, value or self.text(name)))
