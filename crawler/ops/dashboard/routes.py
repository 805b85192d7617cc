"""The dashboard's pages, its JSON and its metrics."""

from collections import Counter, defaultdict
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import HTMLResponse
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4

from crawler.config import clock
from crawler.config.crowds import FEW
from crawler.config.errors import UsageError
from crawler.ops.alerts import RETRIED_FOR
from crawler.ops.channels import channels
from crawler.ops.dashboard import causes, stored
from crawler.ops.dashboard.charts import PERIODS, PeriodKey, chosen_period, lag_chart
from crawler.ops.dashboard.region import CYCLES_SHOWN, region_page
from crawler.ops.dashboard.rendering import linker, render
from crawler.ops.dashboard.site_table import View, site_table
from crawler.ops.dashboard.sources import Given, Id, Sources
from crawler.ops.health import metrics
from crawler.storage import alerts, dashboard
from crawler.storage.freshness import stored_role

router = APIRouter()

_ALERTS_SHOWN = 6


@router.get("/")
def overview(request: Request, sources: Given, period: PeriodKey | None = None) -> Response:
    snapshot = sources.snapshot()
    report, lags = snapshot.report, defaultdict(list)
    zones = {region.code: snapshot.settings(region.code).timezone for region in report.regions}
    with sources.database() as db:
        shown = PERIODS[period := chosen_period(db, period)]
        for row in dashboard.lags(db, report.at, shown.span, shown.slice):
            lags[row.region].append(row)
        return render(
            request,
            "overview.html",
            report=report,
            systems=snapshot.systems,
            groups=causes.by_cause(report.regions),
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
def region(request: Request, sources: Given, code: str, view: Annotated[View, Query()]) -> Response:
    snapshot = sources.snapshot()
    found, settings, now = snapshot.region(code), snapshot.settings(code), clock.now()
    with sources.database() as db:
        table, page = site_table(db, found, snapshot.systems, view, now), region_page(db, settings, now)
    return render(
        request,
        "region.html",
        report=snapshot.report,
        region=found,
        systems=snapshot.systems,
        system_sizes=Counter(snapshot.systems.get(site.id, causes.NO_SYSTEM) for site in found.sites),
        groups=causes.by_cause([found]),
        view=view,
        link=linker(view),
        table=table,
        is_crowd=len(found.sites) > FEW,
        page=page,
        zone=settings.timezone,
        slots=CYCLES_SHOWN,
    )


@router.get("/why")
def why(request: Request, sources: Given, url: str = "") -> Response:
    from crawler.config.moments import timezone_of
    from crawler.ops.why.lookup import explain

    try:
        stories = explain(sources.home, url) if url.strip() else []
    except UsageError as error:
        return render(request, "why.html", 400, url=url, stories=[], error=str(error))
    pages = {}
    with sources.database() as db:
        for ad in (story.ad_id for story in stories if story.ad_id):
            failed, good = stored_role(db, ad, ["failed"]), stored_role(db, ad, ["good", "list"])
            pages[ad] = [role for role in (good, failed) if role]
    zones = {story.region: timezone_of(sources.home, story.region) for story in stories}
    return render(request, "why.html", url=url, stories=stories, pages=pages, zones=zones, error=None)


def _stored(sources: Sources, role: str, owner: int) -> stored.StoredPage:
    known = next((known for known in stored.ROLES if known == role), None)
    with sources.database() as db:
        if page := known and stored.read_page(sources.home, db, known, owner):
            return page
    raise HTTPException(404, "That page is no longer stored.")


@router.get("/pages/{role}/{owner}")
def stored_page(request: Request, sources: Given, role: str, owner: Id) -> Response:
    page = _stored(sources, role, owner)
    return render(request, "stored.html", page=page, path=f"{role}/{owner}", limit=stored.MAX_CHARACTERS)


@router.get("/pages/{role}/{owner}/shown")
def stored_page_shown(sources: Given, role: str, owner: Id) -> Response:
    shown = _stored(sources, role, owner).inert().encode(errors="replace")
    return HTMLResponse(shown, headers={"Content-Security-Policy": stored.POLICY})


@router.get("/api/freshness")
def freshness(sources: Given) -> dict[str, Any]:
    return sources.measure().report.as_json()


@router.get("/metrics")
def prometheus(sources: Given) -> Response:
    report = sources.measure().report
    with sources.database() as db:
        undelivered = sum(row.alerts for row in alerts.undelivered(db, report.at - RETRIED_FOR))
    return Response(metrics.exposition(report, undelivered), media_type=CONTENT_TYPE_PLAIN_0_0_4)
