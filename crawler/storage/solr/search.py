"""Reads the index on a user's behalf."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from datetime import datetime
from math import isfinite
from typing import Any, Literal

from crawler.config.clock import iso
from crawler.config.errors import FreshcrawlError, UsageError
from crawler.config.fields import FACETS
from crawler.config.home import Home
from crawler.config.regions import region_codes
from crawler.storage.documents import public
from crawler.storage.solr.collections import ALL_REGIONS, Solr, SolrError, region_alias

Sort = Literal["relevance", "date", "salary"]

MAX_CHARACTERS = 1000
MAX_WORDS = 100
MAX_RESULTS = 10_000

_ORDERS = {
    "relevance": "score desc, _date_ desc, id asc",
    "date": "_date_ desc, id asc",
    "salary": "salary_yearly desc, _date_ desc, id asc",
}
_FACET_VALUES = 100
# Chinese has no spaces, so "Java工程师" is two words.
_WORD = re.compile(r"[\u3400-\u9fff\U00020000-\U0003ffff]+|[^\s\u3400-\u9fff\U00020000-\U0003ffff]+")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass(frozen=True)
class Query:
    text: str = ""
    """Words that must all occur. None of it is syntax."""
    region: str | None = None
    location: str | None = None
    """A code; ads in the places below it match too. Likewise `category`."""
    category: str | None = None
    site: str | None = None
    min_salary: float | None = None
    """A year's pay, in each ad's own currency."""
    since: datetime | None = None
    """Compared with posted_at, or with first_seen where the board gives no date."""
    sort: Sort = "relevance"
    limit: int = 10
    offset: int = 0


@dataclass(frozen=True)
class Results:
    total: int = 0
    docs: list[dict[str, Any]] = field(default_factory=list)
    facets: dict[str, dict[str, int]] = field(default_factory=lambda: {name: {} for name in FACETS})
    """For region, site, location and category: value to count, largest first."""


def search(solr_url: str, query: Query) -> Results:
    params = _params(query)
    alias = ALL_REGIONS if query.region is None else region_alias(query.region)
    with Solr(solr_url) as solr:
        try:
            reply = solr.select(alias, params)
        except SolrError as error:
            if error.status is None or alias in solr.aliases():
                raise
            return Results()
    counts = reply["facet_counts"]["facet_fields"]
    return Results(
        total=reply["response"]["numFound"],
        docs=[_public(doc) for doc in reply["response"]["docs"]],
        facets={name: counts[source] for name, source in FACETS.items()},
    )


def export(solr_url: str, region: str) -> Iterator[dict[str, Any]]:
    """Every searchable document of a region."""
    with Solr(solr_url) as solr:
        if region_alias(region) in solr.aliases():
            yield from map(_public, solr.scan(region_alias(region), "*", rows=1000))


def require_region(home: Home, region: str) -> None:
    """Refuse a name with neither a folder nor an index. Either alone will do: ads outlive their region's files."""
    known = set(region_codes(home))
    if region in known:
        return
    prefix = region_alias("")
    with suppress(FreshcrawlError) if known else nullcontext(), Solr(home.solr_url) as solr:
        known |= {alias.removeprefix(prefix) for alias in solr.aliases() if alias.startswith(prefix)}
    if region not in known:
        raise UsageError(f"There is no region {region!r}. The regions are: {', '.join(sorted(known)) or 'none yet'}.")


def _params(query: Query) -> dict[str, Any]:
    if query.sort not in _ORDERS:
        raise UsageError(f'Cannot sort by "{query.sort}". Choose one of: {", ".join(_ORDERS)}.')
    if min(query.limit, query.offset) < 0 or query.limit + query.offset > MAX_RESULTS:
        raise UsageError(f"A search reaches results 1 to {MAX_RESULTS:,}. For more, use `freshcrawl export`.")
    words = _words(query.text)
    return {
        "q": " ".join(words) or "*:*",
        # Field names and ${macros} stay off even if a character should slip past the escaping.
        "uf": "-*",
        "expandMacros": "false",
        "fq": list(_filters(query)),
        "sort": _ORDERS["date" if query.sort == "relevance" and not words else query.sort],
        "rows": query.limit,
        "start": query.offset,
        # Each region then sends whole documents at once, which saves a round unless the page is a deep one.
        "distrib.singlePass": "true" if query.offset + query.limit <= 100 else "false",
        "facet": "true",
        "facet.field": list(FACETS.values()),
        "facet.limit": _FACET_VALUES,
        "facet.mincount": 1,
        "json.nl": "map",
    }


def _words(text: str) -> list[str]:
    # Lower case, because AND, OR and NOT are operators.
    plain = unicodedata.normalize("NFKC", _UNPRINTABLE.sub(" ", text[:MAX_CHARACTERS]))
    words = [word.lower() if word in ("AND", "OR", "NOT") else word for word in _WORD.findall(plain)]
    if len(text) > MAX_CHARACTERS or len(words) > MAX_WORDS:
        raise UsageError(f"A query may have up to {MAX_WORDS} words and {MAX_CHARACTERS:,} characters.")
    return [_escape(word) for word in words]


def _filters(query: Query) -> Iterator[str]:
    if query.site:
        yield f'site:"{_escape(query.site)}"'
    for name, code in (("location", query.location), ("category", query.category)):
        if code:
            spellings = " OR ".join(f'"{_escape(one)}"' for one in sorted({code, code.upper()}))
            yield f"{name}_path:({spellings}) OR {name}_code:({spellings})"
    if query.min_salary is not None:
        if not isfinite(query.min_salary):
            raise UsageError("The minimum salary must be a number.")
        yield f"salary_yearly:[{float(query.min_salary)} TO *]"
    if query.since:
        yield f"_date_:[{iso(query.since)} TO *]"


def _escape(text: str) -> str:
    return re.sub(r"\W", r"\\\g<0>", _UNPRINTABLE.sub(" ", text))


def _public(doc: Mapping[str, Any]) -> dict[str, Any]:
    doc = {**doc, **{name: doc[name][0] for name in doc.get("_texts_", "").split() if isinstance(doc.get(name), list)}}
    return public(doc)
