"""The dashboard's pages, its JSON and its metrics."""

from collections import defaultdict
from datetime import timedelta
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Request, Response
from fastapi.responses import HTMLResponse
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4

from crawler.config.errors import UsageError
from crawler.config.region import Region
from crawler.ops.alerts import RETRIED_FOR
from crawler.ops.channels import channels
from crawler.ops.dashboard import stored
from crawler.ops.dashboard.charts import PERIODS, lag_chart
from crawler.ops.dashboard.region import CYCLES_SHOWN, region_page
from crawler.ops.dashboard.rendering import render
from crawler.ops.dashboard.sources import Snapshot, Sources
from crawler.ops.health import metrics
from crawler.storage import alerts, dashboard
from crawler.storage.freshness import stored_role
from crawler.storage.warc import Capture

router = APIRouter()

_RESULTS = 20
_ALERTS_SHOWN = 6


def _sources(request: Request) -> Sources:
    sources: Sources = request.app.state.sources
    return sources


Given = Annotated[Sources, Depends(_sources)]
Owner = Annotated[int, Path(ge=0, lt=2**63)]


def _settings(sources: Sources, snapshot: Snapshot, code: str) -> Region:
    return snapshot.definitions.get(code) or Region(code, sources.home.regions / code)


@router.get("/")
def overview(request: Request, sources: Given, period: Literal["1h", "24h", "7d"] | None = None) -> Response:
    with sources.snapshot() as snapshot:
        db, report = snapshot.db, snapshot.report
        if period is None:
            first = dashboard.first_arrival(db)
            period = "1h" if first and report.at - first < timedelta(hours=2) else "24h"
        shown, lags = PERIODS[period], defaultdict(list)
        for row in dashboard.lags(db, report.at, shown.span, shown.slice):
            lags[row.region].append(row)
        zones = {region.code: _settings(sources, snapshot, region.code).timezone for region in report.regions}
        return render(
            request,
            "overview.html",
            report=report,
            periods=PERIODS,
            period=period,
            zones=zones,
            charts={
                region.code: lag_chart(lags[region.code], region.target_s, shown, report.at, zones[region.code])
                for region in report.regions
            },
            alerts=alerts.latest(db, _ALERTS_SHOWN),
            undelivered=alerts.undelivered(db, report.at - RETRIED_FOR),
            channels=[name for name in channels(sources.home) if name != "log"],
        )


@router.get("/regions/{code}")
def region(request: Request, sources: Given, code: str) -> Response:
    with sources.snapshot() as snapshot:
        report = snapshot.report
        found = next((region for region in report.regions if region.code == code), None)
        if found is None:
            raise HTTPException(404, f'There is no region "{code}".')
        settings = _settings(sources, snapshot, code)
        page = region_page(snapshot.db, found, settings, report.at)
    return render(
        request, "region.html", report=report, region=found, page=page, zone=settings.timezone, slots=CYCLES_SHOWN
    )


@router.get("/search")
def search_page(
    request: Request,
    sources: Given,
    q: str = "",
    region: str = "",
    site: str = "",
    location: str = "",
    category: str = "",
    sort: Literal["relevance", "date", "salary"] = "relevance",
    page: Annotated[int, Query(ge=1)] = 1,
) -> Response:
    from crawler.ops.dashboard.facets import code_names
    from crawler.storage.solr import search

    home, offset = sources.home, (page - 1) * _RESULTS
    if region:
        search.require_region(home, region)
    query = search.Query(q, region or None, location, category, site, sort=sort, limit=_RESULTS, offset=offset)
    results = search.search(home.solr_url, query)
    filters = {"region": region, "site": site, "location": location, "category": category}

    def link(**changes: Any) -> str:
        asked = {"q": q, **filters, "sort": "" if sort == "relevance" else sort, **changes}
        return "?" + urlencode({name: value for name, value in asked.items() if value})

    return render(
        request,
        "search.html",
        query=query,
        filters=filters,
        results=results,
        names=code_names(home, results.facets["region"]),
        link=link,
        page=page,
        has_next=offset + _RESULTS < min(results.total, search.MAX_RESULTS),
    )


@router.get("/why")
def why(request: Request, sources: Given, url: str = "") -> Response:
    from crawler.ops.why.lookup import explain

    try:
        stories = explain(sources.home, url) if url.strip() else []
    except UsageError as error:
        return render(request, "why.html", 400, url=url, stories=[], pages={}, error=str(error))
    with sources.database() as db:
        ids = [story.ad_id for story in stories if story.ad_id]
        pages = {ad: stored_role(db, ad, ("failed", "good", "list")) for ad in ids}
    return render(request, "why.html", url=url, stories=stories, pages=pages, error=None)


def _capture(sources: Sources, role: str, owner: int) -> Capture:
    known = next((known for known in stored.ROLES if known == role), None)
    with sources.database() as db:
        if capture := known and stored.read_capture(sources.home, db, known, owner):
            return capture
    raise HTTPException(404, "That page is no longer stored.")


@router.get("/pages/{role}/{owner}")
def stored_page(request: Request, sources: Given, role: str, owner: Owner) -> Response:
    capture = _capture(sources, role, owner)
    shown = f"{role}/{owner}/shown" if stored.is_html(capture) else None
    return render(request, "stored.html", capture=capture, source=stored.source(capture), shown=shown)


@router.get("/pages/{role}/{owner}/shown")
def stored_page_shown(sources: Given, role: str, owner: Owner) -> Response:
    return HTMLResponse(
        stored.inert(_capture(sources, role, owner)), headers={"Content-Security-Policy": stored.POLICY}
    )


@router.get("/api/freshness")
def freshness(sources: Given) -> dict[str, Any]:
    with sources.snapshot() as snapshot:
        return snapshot.report.as_json()


@router.get("/metrics")
def prometheus(sources: Given) -> Response:
    with sources.snapshot() as snapshot:
        undelivered = sum(row.alerts for row in alerts.undelivered(snapshot.db, snapshot.report.at - RETRIED_FOR))
        return Response(metrics.exposition(snapshot.report, undelivered), media_type=CONTENT_TYPE_PLAIN_0_0_4)
