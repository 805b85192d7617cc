"""The dashboard's application: who may ask, and what a failure looks like."""

import secrets
from collections.abc import Awaitable, Callable
from pathlib import Path
from urllib.parse import quote

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from crawler.config.errors import FreshcrawlError, UsageError
from crawler.config.home import Home
from crawler.ops.dashboard import routes, searching, site_routes
from crawler.ops.dashboard.rendering import render
from crawler.ops.dashboard.sources import Sources
from crawler.ops.health import metrics

ROUTERS = (routes.router, site_routes.router, searching.router)

Login = Callable[[Request], Awaitable[bool]]

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; connect-src 'self'; "
    "img-src 'self' data:; frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'self'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_TITLES = {400: "That cannot be asked", 404: "There is no such page", 503: "This cannot be shown now"}


def create_app(home: Home, login: Login) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.sources = Sources(home)
    for router in ROUTERS:
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in (FreshcrawlError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _failure)

    # Not a dependency of the routes, which would leave the static files and the error pages open.
    @app.middleware("http")
    async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        response = await answer(request) if _is_scraper(home, request) or await login(request) else _refusal(request)
        if _route(request).startswith("/static/") and response.status_code in (200, 304):
            response.headers["Cache-Control"] = "private, no-cache"
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    return app


def _route(request: Request) -> str:
    return str(request.scope["path"]).removeprefix(request.scope.get("root_path", ""))


def _is_scraper(home: Home, request: Request) -> bool:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return _route(request) == "/metrics" and scheme.lower() == "bearer" and metrics.accepts(home, token.strip())


def _refusal(request: Request) -> Response:
    response: Response = JSONResponse({"detail": "Log in to Airflow first."}, 401)
    if "text/html" in request.headers.get("Accept", ""):
        nonce = secrets.token_urlsafe()
        query = request.scope["query_string"].decode("latin-1")
        wanted = quote(request.scope["path"]) + (f"?{query}" if query else "")
        response = render(request, "login.html", 401, nonce=nonce, wanted=wanted)
        response.headers["Content-Security-Policy"] = _POLICY.replace(
            "script-src 'self'", f"script-src 'nonce-{nonce}'"
        )
    response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _failure(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        status, message = 400, " ".join(f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors())
    else:
        status, message = 400 if isinstance(error, UsageError) else 503, str(error)
    if _route(request).startswith(("/api/", "/metrics")):
        return JSONResponse({"detail": message}, status)
    return render(
        request, "error.html", status, title=_TITLES.get(status, "Error"), message=message, live=status == 503
    )
