"""A known ad on a new page, and whether a rule gives its values back."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache
from typing import TypeVar

from selectolax.lexbor import LexborNode

from crawler.config.errors import FreshcrawlError
from crawler.config.site import Chain, Site
from crawler.extraction.finding.words import plain
from crawler.extraction.limits import Unreadable
from crawler.extraction.rules import read_fields, read_link, read_token
from crawler.extraction.selectors import Scope
from crawler.extraction.text import element_text

T = TypeVar("T")

LINK, FETCH, ID = "=link", "=fetch", "=id"
"""The keys of a row that are derived like fields. No field can have these names."""

_SLACK = 40
"""So many letters of a description may differ, as with a new heading; or one in fifty."""
_AGE = re.compile(
    r"\bago\b|\b(?:today|yesterday|just (?:now|posted))\b|[天时時钟鐘周週月]前|[今昨][天日]|刚刚|剛剛", re.I
)


class Unproved(FreshcrawlError):
    """The message says what is missing."""


@dataclass(frozen=True)
class Example:
    scope: Scope
    """The ad's row, or its page."""
    url: str
    known: Mapping[str, str]
    unsure: frozenset[str] = frozenset()
    """Fields that it may lack only because it was read after the redesign."""

    _letters: dict[int, str] = field(default_factory=dict, compare=False)

    def letters_of(self, node: LexborNode) -> str:
        if node.mem_id not in self._letters:
            self._letters[node.mem_id] = plain(element_text(node))
        return self._letters[node.mem_id]

    @cached_property
    def text(self) -> str:
        """All that the row or page holds, for telling an edited ad from a wrong selector."""
        row, document = self.scope.row, self.scope.document
        if row is None:
            return plain(f"{document.visible_text} {document.data or ''}")
        return plain(row.text() if isinstance(row, LexborNode) else str(row))


@dataclass
class Score:
    right: int = 0
    wrong: int = 0
    """Examples in which it gives something else."""
    missed: int = 0
    """Those in which it gives nothing, though the value is there."""
    swapped: int = 0
    """Those of `wrong` in which it gives the value of another field."""
    expected: int = 0
    likeness: float = 0.0
    sample: str = field(default="", repr=False)

    @property
    def holds(self) -> bool:
        """Nothing speaks against it. A selector that is newer than the known ads has no value to be held to."""
        if not self.expected:
            return not self.swapped
        return not self.wrong and not self.missed and 2 * self.right >= self.expected

    @property
    def is_broken(self) -> bool:
        """Beyond doubt. Other values than the known ones may be what the user edited the selector for."""
        return not self.holds and bool(self.missed or self.swapped or not (self.right or self.wrong))

    @property
    def is_proof(self) -> bool:
        return self.holds and self.right >= 2 and 3 * self.right >= 2 * self.expected


def teachers(items: Sequence[T]) -> Sequence[T]:
    """The few from which selectors are made. All the others test them."""
    return items[: min(len(items) // 2, 3)] or items[:1]


def unsure_fields(ads: Sequence[tuple[datetime, Mapping[str, str]]]) -> list[frozenset[str]]:
    """For each ad, by when it was read and what it had: the fields that no ad has had since before it."""
    last_had = {name: at for at, fields in sorted(ads, key=lambda ad: ad[0]) for name in fields}
    return [frozenset(name for name, last in last_had.items() if at > last) for at, _ in ads]


def address_key(site: Site, url: str) -> str:
    return site.urls.key(site.urls.clean(url) or url)


def read(name: str, chain: Chain, example: Example) -> str:
    try:
        if name in (LINK, FETCH):
            return read_link(chain, example.scope, example.url if name == FETCH else "") or ""
        if name == ID:
            return read_token(chain, example.scope, example.url) or ""
        return read_fields({name: chain}, example.scope, example.url).get(name, "")
    except Unreadable:
        return ""


def likeness(site: Site, name: str, known: str, found: str) -> float:
    """From 0 for another value to 1 for the same."""
    if known == found or not (known and found):
        return float(known == found)
    if name in (LINK, FETCH, "apply_url", "logo"):
        return float(address_key(site, known) == address_key(site, found))
    if name.startswith("description"):
        old, new = _shingles(known), _shingles(found)
        is_same = len(old ^ new) <= max(min(_SLACK, len(old) / 10), len(old) / 50)
        return len(old & new) / len(old | new) if is_same else 0.0
    if name == "posted" and _AGE.search(known) and _AGE.search(found) and len(found) <= len(known) + 8:
        return 0.5  # "2 days ago" has aged
    return 0.9 * (name != ID and "".join(known.casefold().split()) == "".join(found.casefold().split()))


@lru_cache(maxsize=256)
def _shingles(text: str) -> frozenset[str]:
    letters = plain(text)
    return frozenset(letters[start : start + 8] for start in range(max(len(letters) - 7, 1)))


def score(site: Site, name: str, give: Callable[[Example], str], examples: Sequence[Example], *, quick: bool) -> Score:
    """With `quick`, it stops at the first example that speaks against the rule."""
    result = Score(expected=sum(name in example.known for example in examples))
    for example in examples:
        known, found = example.known.get(name, ""), give(example)
        if alike := likeness(site, name, known, found):
            result.right += bool(known)
            result.likeness += alike
            result.sample = result.sample or found
        elif _is_at_fault(name, known, found, example):
            result.wrong += bool(found)
            result.missed += not found
            result.swapped += _is_another_field(name, found, example)
            if quick:
                break
    return result


def _is_at_fault(name: str, known: str, found: str, example: Example) -> bool:
    """A value that has left the page was edited, which says nothing about the rule, unless it gives another field."""
    if name in (LINK, FETCH, ID):
        return True
    if _is_another_field(name, found, example):
        return True
    if not known:
        return name not in example.unsure
    if name.startswith("description"):
        return _is_whole(plain(known), example)
    return all(plain(part) in example.text for part in known.split())


def _is_another_field(name: str, found: str, example: Example) -> bool:
    others = (value for other, value in example.known.items() if other != name and not other.startswith("="))
    return bool(found) and found in others


def _is_whole(letters: str, example: Example) -> bool:
    starts = range(0, len(letters), 30)
    return sum(letters[start : start + 15] in example.text for start in starts) >= 0.7 * len(starts)
