"""Registers the dashboard with Airflow. This one file can be copied into any Airflow's plugins folder."""

from functools import cached_property
from typing import Any
from urllib.parse import quote, urlsplit

from airflow.configuration import conf
from airflow.plugins_manager import AirflowPlugin

_ROOT = urlsplit(conf.get("api", "base_url", fallback="") or "").path.rstrip("/")
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="none" stroke="#1fa374" stroke-width="2" '
    'stroke-linecap="round" stroke-linejoin="round"><path d="M2 13h5l3-8 4 14 3-6h5"/></svg>'
)


class Dashboard:
    """Built at its first request, because every task and the scheduler load the plugins too."""

    @cached_property
    def _app(self) -> Any:
        from crawler.config.home import Home
        from crawler.ops.dashboard.app import create_app
        from crawler.ops.dashboard.login import airflow_login

        return create_app(Home.from_environment(), airflow_login)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        await self._app(scope, receive, send)


class UnderPrefix:
    """With a path in `base_url`, Airflow serves /execution and plugins only to requests that have it. This adds it."""

    def __init__(self, app: Any) -> None:
        self._app = app

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] == "http" and not f"{scope['path']}/".startswith(f"{_ROOT}/"):
            scope = {**scope, "path": _ROOT + scope["path"], "raw_path": _ROOT.encode() + scope.get("raw_path", b"")}
        await self._app(scope, receive, send)


class FreshcrawlPlugin(AirflowPlugin):
    name = "freshcrawl"
    fastapi_apps = [{"app": Dashboard(), "url_prefix": "/freshcrawl", "name": "freshcrawl"}]  # noqa: RUF012
    fastapi_root_middlewares = [{"middleware": UnderPrefix, "name": "freshcrawl prefix"}] if _ROOT else []
    external_views = [  # noqa: RUF012
        {
            "name": "Freshness",
            "href": f"{_ROOT}/freshcrawl/",
            "destination": "nav",
            "nav_top_level": True,  # or a second plugin would fold both into a menu
            "url_route": "freshcrawl",
            "icon": "data:image/svg+xml," + quote(_ICON),
        }
    ]
