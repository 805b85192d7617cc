"""A site's page, and the forms that start a fix in Airflow."""

from datetime import timedelta
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from crawler.config import clock
from crawler.ops.dashboard.charts import PERIODS, PeriodKey, chosen_period
from crawler.ops.dashboard.rendering import render
from crawler.ops.dashboard.site import site_page
from crawler.ops.dashboard.sources import Given
from crawler.stack.tasks import crawl_dag_id
from crawler.storage import dashboard

router = APIRouter()


@router.get("/regions/{code}/sites/{name}")
def site(
    request: Request,
    sources: Given,
    code: str,
    name: str,
    period: PeriodKey | None = None,
    page: Annotated[int, Query(ge=1)] = 1,
) -> Response:
    snapshot = sources.snapshot()
    its, settings = snapshot.region(code), snapshot.settings(code)
    found = snapshot.site(code, name)
    with sources.database() as db:
        period = chosen_period(db, period)
        figures = site_page(db, settings, found, PERIODS[period], page, clock.now())
    return render(
        request,
        "site.html",
        report=snapshot.report,
        region=its,
        site=found,
        system=snapshot.systems.get(found.id),
        period=period,
        page=figures,
        zone=settings.timezone,
    )


@router.get("/regions/{code}/start/{what}")
def start(
    request: Request, sources: Given, code: str, what: Literal["cycle", "replay", "crawl"], site: str = ""
) -> Response:
    """Only a form. The browser sends it to Airflow's API, which decides who may, and logs who did."""
    snapshot = sources.snapshot()
    its, zone, now = snapshot.region(code), snapshot.settings(code).timezone, clock.now()
    with sources.database() as db:
        first = (
            dashboard.first_ad(db, code, snapshot.site(code, site).id if site else None) if what == "replay" else None
        )
    return render(
        request,
        "start.html",
        region=its,
        site=site,
        what=what,
        dag_id=crawl_dag_id(code) if what == "cycle" else "backfill_region",
        starts=(first or now - timedelta(days=7)).astimezone(zone).date(),
        ends=now.astimezone(zone).date(),
    )
