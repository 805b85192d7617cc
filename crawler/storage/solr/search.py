"""Reads the index on a user's behalf."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from datetime import datetime
from json import dumps
from math import isfinite
from typing import Any, Literal

from crawler.config.clock import iso
from crawler.config.errors import FreshcrawlError, UsageError
from crawler.config.fields import FACETS, FIELDS
from crawler.config.home import Home
from crawler.config.regions import no_such_region, region_codes
from crawler.storage.documents import public
from crawler.storage.solr.collections import ALL_REGIONS, Solr, SolrError, region_alias

Sort = Literal["relevance", "date", "salary"]

MAX_CHARACTERS = 1000
MAX_WORDS = 100
MAX_RESULTS = 10_000
DEFAULT_KM = 25

_ORDERS = {
    "relevance": "score desc, _date_ desc, id asc",
    "date": "_date_ desc, id asc",
    "salary": "salary_yearly desc, _date_ desc, id asc",
}
_FACET_VALUES = 100
_WITHOUT_SYNONYMS = " ".join(f"{one.name}^{one.boost}" for one in FIELDS if one.boost and "synonyms" not in one.name)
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
    companies: tuple[str, ...] = ()
    """Values of company_code. Here and in the next two, any one will do."""
    types: tuple[str, ...] = ()
    near: tuple[str, ...] = ()
    """Points, as "lat,lon"."""
    km: float = DEFAULT_KM
    remote: bool = False
    synonyms: bool = True
    currency: str | None = None
    id: int | None = None
    whole_trees: bool = False
    """Count every location and category, not only the commonest."""


@dataclass(frozen=True)
class Results:
    total: int = 0
    docs: list[dict[str, Any]] = field(default_factory=list)
    facets: dict[str, dict[str, int]] = field(default_factory=lambda: {name: {} for name in (*FACETS, "company")})
    """For region, site, location, category and company: value to count, largest first."""


def search(solr_url: str, query: Query) -> Results:
    reply = _ask(solr_url, query, _params(query), needs_rebuild=bool(query.near))
    if reply is None:
        return Results()
    counts = reply["facet_counts"]["facet_fields"]
    return Results(
        total=reply["response"]["numFound"],
        docs=[_public(doc) for doc in reply["response"]["docs"]],
        facets={name: counts[source] for name, source in FACETS.items()} | {"company": _companies(reply)},
    )


def complete(solr_url: str, query: Query) -> dict[str, dict[str, int]]:
    """The commonest titles and companies in which each word of the text starts a word, with their numbers of ads."""
    found: dict[str, dict[str, int]] = {}
    for kind, words, facet in (
        ("titles", "_title_starts_", {"titles": {"type": "terms", "field": "_title_", "limit": query.limit}}),
        ("companies", "_company_starts_", _company_facet(query.limit)),
    ):
        asked = _params(query) | {"qf": words, "pf": "", "rows": 0, "facet": "false", "json.facet": dumps(facet)}
        reply = _ask(solr_url, query, asked, needs_rebuild=True) or {}
        titles = reply.get("facets", {}).get("titles", {}).get("buckets", ())
        found[kind] = {bucket["val"]: bucket["count"] for bucket in titles} | _companies(reply)
    return found


def _ask(solr_url: str, query: Query, params: Mapping[str, Any], *, needs_rebuild: bool) -> dict[str, Any] | None:
    """None if there is no index yet. With `needs_rebuild`, a collection of the first release would find nothing."""
    alias = ALL_REGIONS if query.region is None else region_alias(query.region)
    with Solr(solr_url) as solr:
        names = solr.aliases().get(alias, ()) if needs_rebuild else ()
        if any("_title_starts_" not in solr.declared_fields(name) for name in names):
            raise FreshcrawlError(
                "This search needs the new Solr schema. It comes by itself, or now with `freshcrawl serving-index`."
            )
        try:
            return solr.select(alias, params)
        except SolrError as error:
            if error.status is None or alias in solr.aliases():
                raise
            return None


def _company_facet(limit: int) -> dict[str, Any]:
    # By default Solr would clear a counter for each name in the index, for each company.
    name = {"name": {"type": "terms", "field": "company_name", "limit": 1, "method": "dvhash"}}
    return {"companies": {"type": "terms", "field": "company_code", "limit": limit, "refine": True, "facet": name}}


def _companies(reply: Mapping[str, Any]) -> dict[str, int]:
    """Each under its commonest spelling."""
    counts: Counter[str] = Counter()
    for bucket in reply.get("facets", {}).get("companies", {}).get("buckets", ()):
        counts[next(iter(bucket.get("name", {}).get("buckets", ())), bucket)["val"]] += bucket["count"]
    return dict(counts.most_common())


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
        raise no_such_region(region, known)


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
        **{f"f.{name}_path.facet.limit": -1 for name in ("location", "category") if query.whole_trees},
        "facet.mincount": 1,
        "json.facet": dumps(_company_facet(_FACET_VALUES)),
        "json.nl": "map",
        **({} if query.synonyms else {"qf": _WITHOUT_SYNONYMS}),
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
            spellings = _any_of({code, code.upper()})
            yield f"{name}_path:{spellings} OR {name}_code:{spellings}"
    if query.companies:
        yield f"company_code:{_any_of(query.companies)}"
    if query.types:
        yield f"employment_types:{_any_of(query.types)} OR employment_type:{_any_of(query.types)}"
    if query.currency:
        yield f"salary_currency:{_any_of([query.currency.upper()])}"
    if query.id is not None:
        yield f"id:{query.id:d}"
    if query.remote:
        yield "remote:true"
    if query.near:
        if not 0 < query.km <= 20_000:
            raise UsageError("The distance must be above 0, and at most 20,000 km.")
        circles = (f"{{!geofilt sfield=_points_ pt={point} d={query.km:f}}}" for point in query.near)
        yield "{!bool " + " ".join(f"should='{circle}'" for circle in circles) + "}"
    if query.min_salary is not None:
        if not isfinite(query.min_salary):
            raise UsageError("The minimum salary must be a number.")
        yield f"salary_yearly:[{float(query.min_salary)} TO *]"
    if query.since:
        yield f"_date_:[{iso(query.since)} TO *]"


def _any_of(values: Iterable[str]) -> str:
    return "(" + " OR ".join(f'"{_escape(value)}"' for value in sorted(values)) + ")"


def _escape(text: str) -> str:
    return re.sub(r"\W", r"\\\g<0>", _UNPRINTABLE.sub(" ", text))


def _public(doc: Mapping[str, Any]) -> dict[str, Any]:
    doc = {**doc, **{name: doc[name][0] for name in doc.get("_texts_", "").split() if isinstance(doc.get(name), list)}}
    return public(doc)
