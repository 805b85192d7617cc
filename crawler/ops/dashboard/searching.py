"""The search page, and the page of one ad."""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from math import ceil
from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Query, Request, Response
from markupsafe import Markup
from pydantic import BaseModel, Field

from crawler.classifier.terms import EMPLOYMENT_TYPES
from crawler.config.countries import countries
from crawler.config.errors import UsageError
from crawler.config.home import Home
from crawler.config.moments import read_since, timezone_of
from crawler.config.regions import region_codes
from crawler.extraction.markup import safe_html, text_as_html
from crawler.ops.dashboard.facets import facets, settings_of
from crawler.ops.dashboard.rendering import linker, render
from crawler.ops.dashboard.sources import Given, Id
from crawler.publishing import asking
from crawler.storage.solr import search

router = APIRouter()

_PER_PAGE = 20


class Asked(BaseModel):
    """The query of the page's address. A form sends its empty fields too, so numbers come as text."""

    q: str = ""
    region: str = ""
    site: str = ""
    location: str = ""
    category: str = ""
    company: str = ""
    type: str = ""
    near: str = ""
    km: str = ""
    since: str = ""
    min_salary: str = ""
    currency: str = ""
    remote: bool = False
    no_synonyms: bool = False
    sort: Literal["relevance", "date", "salary"] = "relevance"
    page: int = Field(1, ge=1)


def _number(label: str, text: str) -> float | None:
    try:
        return float(text.replace(",", "")) if text.strip() else None
    except ValueError:
        raise UsageError(f"{label} must be a number, not {text[:50]!r}.") from None


def _query(home: Home, asked: Asked) -> search.Query:
    if region := asked.region or None:
        search.require_region(home, region)
    since = read_since(asked.since, timezone_of(home, region)) if asked.since.strip() else None
    if asked.since.strip() and since is None:
        raise UsageError(f"Since takes a date such as 2026-03-08, or a span such as 7d, not {asked.since[:50]!r}.")
    km = _number("The distance", asked.km)
    if km is not None and not asked.near.strip():
        raise UsageError("A distance needs a place to measure from.")
    return search.Query(
        asked.q,
        region,
        asked.location,
        asked.category,
        asked.site,
        _number("Pay", asked.min_salary),
        since,
        asked.sort,
        _PER_PAGE,
        (asked.page - 1) * _PER_PAGE,
        companies=asking.company_codes(home, region, asked.company) if asked.company.strip() else (),
        types=asking.types_of(asked.type) if asked.type else (),
        near=asking.points_of(home, region, asked.near) if asked.near.strip() else (),
        km=search.DEFAULT_KM if km is None else km,
        remote=asked.remote,
        synonyms=not asked.no_synonyms,
        currency=asked.currency.strip(),
        whole_trees=True,
    )


def _local_day(home: Home) -> Callable[[dict[str, Any], str], str]:
    zones = {code: region.timezone for code, region in settings_of(home, region_codes(home)).items()}
    return lambda doc, field: f"{datetime.fromisoformat(doc[field]).astimezone(zones.get(doc['region'], UTC)):%Y-%m-%d}"


@router.get("/search")
def search_page(request: Request, sources: Given, asked: Annotated[Asked, Query()]) -> Response:
    home, results, error, page = sources.home, search.Results(), None, asked.page
    try:
        query = _query(home, asked)
        results = search.search(home.solr_url, query)
        if results.total and not results.docs:
            page = ceil(results.total / _PER_PAGE)
            results = search.search(home.solr_url, replace(query, offset=(page - 1) * _PER_PAGE))
    except UsageError as refused:
        error = str(refused)
    regions = settings_of(home, {*results.facets["region"], asked.region} & {*region_codes(home)})
    currencies = {its.currency for one in regions.values() if (its := countries().get(one.country or ""))}
    currencies |= {doc["salary_currency"] for doc in results.docs if "salary_currency" in doc}
    return render(
        request,
        "search.html",
        400 if error else 200,
        asked=asked,
        error=error,
        results=results,
        facets=facets(dict(sorted(regions.items())), asked.model_dump(), results.facets),
        types={kind: kind.replace("_", " ").capitalize() for kind in sorted(EMPLOYMENT_TYPES)},
        currencies={code: code for code in sorted(currencies)},
        day=_local_day(home),
        link=linker(asked),
        page=page,
        pages=ceil(min(results.total, search.MAX_RESULTS) / _PER_PAGE),
    )


@router.get("/api/complete")
def complete(sources: Given, asked: Annotated[Asked, Query()]) -> dict[str, dict[str, int]]:
    return search.complete(sources.home.solr_url, replace(_query(sources.home, asked), limit=5))


@router.get("/ads/{ad_id}")
def ad_page(request: Request, sources: Given, ad_id: Id) -> Response:
    docs = search.search(sources.home.solr_url, search.Query(id=ad_id, limit=1)).docs
    if not docs:
        raise HTTPException(404, "That ad is not in the index. It may have closed, or become a copy of another.")
    [doc] = docs
    # Cleaned again, since a document of an earlier release may hold anything under that name.
    markup = safe_html(doc.get("description_html") or text_as_html(doc.get("description", "")), doc["url"])
    return render(
        request,
        "ad.html",
        doc=doc,
        body=Markup(markup.replace("<a href=", '<a target="_blank" href=')),
        day=_local_day(sources.home),
    )
