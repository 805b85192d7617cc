"""Reads the facets of a search's reply, and chooses one by which to divide the search."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from crawler.config.request import Request
from crawler.config.site import Split
from crawler.extraction import paging
from crawler.extraction.document import Document
from crawler.extraction.rules import read_token
from crawler.extraction.selectors import Scope, select


@dataclass(frozen=True)
class Facet:
    name: str
    counts: dict[str, int]
    """By value."""

    @property
    def size(self) -> int:
        return sum(self.counts.values())


def read_facets(split: Split, document: Document, used: Collection[str]) -> list[Facet]:
    facets = []
    for row in list(_rows(split.facets, Scope(document))) if split.facets else [None]:
        scope, counts = Scope(document, row), {}
        for option in _rows(split.values, scope):
            value = read_token(split.value, Scope(document, option))
            count = re.sub(r"\D", "", read_token(split.count, Scope(document, option)) or "")[:12]
            if value and count and int(count):
                counts[value] = int(count)
        if counts and (name := read_token(split.name, scope)) and name not in used:
            facets.append(Facet(name, counts))
    return facets


def _rows(selectors: Sequence[str], scope: Scope) -> Iterator[Any]:
    for selector in selectors:
        for found in select(selector, scope):
            yield from filter(None, found) if isinstance(found, list) else [found]


def true_size(facets: Sequence[Facet]) -> int:
    """A facet counts an ad twice if it has two values, and not at all if it has none. Two that agree are believed."""
    sizes = Counter(facet.size for facet in facets)
    return max([size for size, times in sizes.items() if times > 1] or sizes, default=0)


def choose(facets: Sequence[Facet], size: int, cap: int) -> Facet | None:
    """One that leaves no ad out: if possible with no ad twice, no part over the cap, and few parts."""
    whole = [facet for facet in facets if facet.size >= size and len(facet.counts) > 1]
    return min(whole, key=lambda one: (one.size > size, max(one.counts.values()) >= cap, len(one.counts)), default=None)


def narrowed(request: Request, split: Split, choices: Sequence[Sequence[str]]) -> Request:
    """With each facet of `choices` set to its value."""
    for name, value in choices:
        request = _narrowed(request, split, name, value)
    return request


def _narrowed(request: Request, split: Split, name: str, value: str) -> Request:
    if split.into:
        return paging.changed(request, split.into, lambda old: {**(old or {}), name: [value]})
    return paging.changed(request, name, lambda old: [value] if isinstance(old, list) else value)


def already_chosen(request: Request, split: Split) -> dict[str, list[str]]:
    """The values to which the start request itself limits each facet."""
    found: list[Any] = []
    if split.into and request.body.startswith(b"{"):
        paging.changed(request, split.into, found.append)
    chosen = found[0] if found and isinstance(found[0], dict) else {}
    return {name: list(map(str, values)) for name, values in chosen.items() if values and isinstance(values, list)}
