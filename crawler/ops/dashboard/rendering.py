"""Turns a template into a response. Everything that a template shows is escaped."""

from collections.abc import Callable
from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from pydantic import BaseModel

from crawler.config import clock
from crawler.config.phrases import counted, span
from crawler.ops.dashboard import causes
from crawler.ops.dashboard.charts import PERIODS


def _ago(moment: datetime | None) -> str:
    if moment is None:
        return "never"
    seconds = max(round((clock.now() - moment).total_seconds()), 0)
    return f"{span(seconds if seconds < 60 else seconds - seconds % 60)} ago"


def _when(moment: datetime, zone: tzinfo = UTC) -> str:
    return f"{moment.astimezone(zone):%Y-%m-%d %H:%M %Z}"


def _window(starts: datetime, ends: datetime, zone: tzinfo) -> str:
    """As it was asked for: whole days include the last one."""
    is_midnight = ends.astimezone(zone).time() == time()
    return f"{_when(starts, zone)} to {_when(ends - timedelta(seconds=is_midnight), zone)}"


def _address(region: str, site: str | None = None) -> str:
    return f"/regions/{quote(region, safe='')}" + (f"/sites/{quote(site, safe='')}" if site else "")


def linker(asked: BaseModel) -> Callable[..., str]:
    """Makes links to the same page with some of its query changed. They lead to the first page, unless told."""

    def link(**changes: Any) -> str:
        return "?" + urlencode(asked.model_copy(update={"page": 1, **changes}).model_dump(exclude_defaults=True))

    return link


def _prose(message: str) -> Markup:
    """Messages put selectors and settings between backticks."""
    parts = message.split("`")
    if len(parts) % 2 == 0:
        parts[-2:] = ["`".join(parts[-2:])]
    return Markup().join(
        Markup("<code>{}</code>").format(part) if place % 2 else part for place, part in enumerate(parts)
    )


_templates = Environment(
    loader=PackageLoader("crawler.ops.dashboard"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(span=span, ago=_ago, when=_when, prose=_prose, counted=counted, number="{:,}".format)
_templates.globals.update(window=_window, address=_address, causes=causes, periods=PERIODS, now=clock.now)
_templates.tests["web_url"] = lambda url: isinstance(url, str) and url.lower().startswith(("http://", "https://"))


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    base = request.scope.get("root_path", "")
    page = _templates.get_template(template).render(base=base, airflow=base.rpartition("/")[0], **values)
    return HTMLResponse(page.encode(errors="replace"), status)
