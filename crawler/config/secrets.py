"""Keeps the values of ${NAME} out of whatever is stored or shown."""

import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import AnyStr, Generic
from urllib.parse import quote, quote_plus

from crawler.config.normalise import settle_escapes

MIN_SECRET_LENGTH = 4
UNMISTAKABLE_LENGTH = 8

_URL_PART = re.compile(r"(?<==)[^&#]*")


class _Swap(Generic[AnyStr]):
    """Replaces the keys of a table with their values, in one pass, the longest first."""

    def __init__(self, table: dict[AnyStr, AnyStr], bar: AnyStr) -> None:
        self.table: dict[AnyStr, AnyStr] = table
        self._pattern: re.Pattern[AnyStr] = re.compile(bar.join(map(re.escape, sorted(table, key=len, reverse=True))))

    def __call__(self, text: AnyStr) -> AnyStr:
        return self._pattern.sub(lambda found: self.table[found[0]], text)


@dataclass(frozen=True)
class Secrets:
    """`reveal` undoes `hide` exactly, so hide a text once only."""

    values: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    """(name, value) pairs."""

    def __post_init__(self) -> None:
        kept = sorted({pair for pair in self.values if len(pair[1]) >= MIN_SECRET_LENGTH})
        object.__setattr__(self, "values", tuple(kept))

    def __bool__(self) -> bool:
        return bool(self.values)

    def __or__(self, other: "Secrets") -> "Secrets":
        return Secrets(self.values + other.values)

    def hide(self, text: str) -> str:
        return self._hide(text) if self.values else text

    def reveal(self, text: str) -> str:
        return self._reveal(text) if self.values else text

    def hide_bytes(self, data: bytes) -> bytes:
        return self._hide_bytes(data) if self.values else data

    def reveal_bytes(self, data: bytes) -> bytes:
        return self._reveal_bytes(data) if self.values else data

    def hide_url(self, url: str) -> str:
        """Hides in the query only, and a short secret only as a whole value: 2024 must leave ?id=120245 alone."""
        if not self.values:
            return url
        base, mark, query = url.replace("${", "$%7B").partition("?")
        return base + mark + _URL_PART.sub(lambda value: self._hide_value(value[0]), query)

    def _hide_value(self, value: str) -> str:
        return self._hide.table.get(value) or self._long.hide(value)

    @cached_property
    def _long(self) -> "Secrets":
        return Secrets(tuple(pair for pair in self.values if len(pair[1]) >= UNMISTAKABLE_LENGTH))

    @cached_property
    def _hide(self) -> _Swap[str]:
        table: dict[str, str] = {}
        for name, value in self.values:
            for suffix, spelling in spellings(value).items():
                table.setdefault(spelling, f"${{{name}{suffix}}}")
            # A page that holds a placeholder of its own must not be given the secret in its place.
            table.setdefault(f"${{{name}", f"${{{name}:literal}}")
        return _Swap(table, "|")

    @cached_property
    def _reveal(self) -> _Swap[str]:
        return _Swap({placeholder: text for text, placeholder in self._hide.table.items()}, "|")

    @cached_property
    def _hide_bytes(self) -> _Swap[bytes]:
        return _in_bytes(self._hide)

    @cached_property
    def _reveal_bytes(self) -> _Swap[bytes]:
        return _in_bytes(self._reveal)


def _in_bytes(swap: _Swap[str]) -> _Swap[bytes]:
    return _Swap({old.encode(): new.encode() for old, new in swap.table.items()}, b"|")


def spellings(value: str) -> dict[str, str]:
    in_json = json.dumps(value)[1:-1]
    return {
        "": value,
        ":url": quote(value, safe=""),
        ":form": quote_plus(value),
        ":path": quote(value),
        ":query": settle_escapes(value),
        ":json": in_json,
        ":json-utf8": json.dumps(value, ensure_ascii=False)[1:-1],
        ":json-slash": in_json.replace("/", "\\/"),
        ":html": value.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&quot;"),
    }
