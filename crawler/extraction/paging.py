"""Builds the request for a list's next page."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any
from urllib.parse import quote, unquote_plus

from crawler.config.request import Request
from crawler.config.site import Paging
from crawler.extraction.limits import Unreadable

Change = Callable[[Any], Any]
"""From a parameter's value, or None where it is absent, to its next one."""

_QUOTES = r"""(?:\\?["']|%2[027]|[ +])*"""


def follow(request: Request, url: str) -> Request:
    """A GET of another page of the same list."""
    return Request(url, headers=tuple(pair for pair in request.headers if pair[0].lower() != "content-type"))


def advance(request: Request, paging: Paging, rows: int, cursor: str | None, first: bool = False) -> Request | None:
    """The request with its paging parameter moved on, wherever it is; None if there is nowhere to go."""
    if paging.kind == "cursor" and not cursor:
        return None

    def change(old: Any) -> Any:
        if paging.kind == "cursor":
            return int(cursor) if type(old) is int and cursor and cursor.isdecimal() else cursor
        try:
            current = int(old) if old not in (None, "") else int(paging.kind == "page")
        except (TypeError, ValueError):
            raise Unreadable(f'the paging parameter "{paging.param}" is {old!r}, not a number') from None
        new = current + (1 if paging.kind == "page" else rows)
        return str(new) if isinstance(old, str) else new

    within = None if paging.kind == "cursor" else _changed_within(request, paging, change, first)
    moved = within or changed(request, paging.param, change)
    return None if moved == request else moved


def _changed_within(request: Request, paging: Paging, change: Change, first: bool) -> Request | None:
    """For a number that is no parameter of its own: part of a value, or of the path."""

    def at(text: str, found: re.Match[str]) -> str:
        return text[: found.start(1)] + str(change(found[1])) + text[found.end(1) :]

    url, body, name = request.url, request.body.decode("latin-1"), re.escape(paging.param)
    after_host = url.find("/", 8)
    if paging.around:
        before, after = map(re.escape, paging.around)
        places = list(re.finditer(rf"{before}(?<!\d)(\d{{1,12}})(?!\d)(?={after})", url))
        if places and places[-1].start(1) > after_host:
            return replace(request, url=at(url, places[-1]))
    in_body = f'"{paging.param}"' in body if body.startswith(("{", "[")) else _has(body, paging.param)
    if in_body or _has(url.partition("?")[2], paging.param):
        return None
    in_value = re.compile(rf"(?:\W|%[0-9A-F]{{2}}){name}{_QUOTES}(?:[=:]|%3[AD]){_QUOTES}(\d{{1,12}})(?!\d)")
    if found := in_value.search(url, after_host):
        return replace(request, url=at(url, found))
    if found := in_value.search(body):
        return replace(request, body=at(body, found).encode("latin-1"))
    in_path = re.compile(rf"(?<![A-Za-z0-9]){name}[/_-]?(\d{{1,12}})(?![A-Za-z0-9])")
    places = list(in_path.finditer(url.partition("?")[0], after_host))
    # In /p/4711/jobs, the number is no page.
    return replace(request, url=at(url, places[-1])) if places and (not first or int(places[-1][1]) <= 1) else None


def changed(request: Request, name: str, change: Change) -> Request:
    """The request with one parameter changed or added: in the query, the form or the JSON."""
    path, _, query = request.url.partition("#")[0].partition("?")
    if not request.body or _has(query, name):
        return replace(request, url=f"{path}?{_set_pair(query, name, change)}")
    try:
        data = json.loads(request.body)
    except ValueError:
        return replace(request, body=_set_pair(request.body.decode("latin-1"), name, change).encode("latin-1"))
    holder, key = _holder(data, name)
    new = change(holder.get(key))
    if new == holder.get(key):
        return request
    holder[key] = new
    return replace(request, body=json.dumps(data, separators=(",", ":")).encode())


def _has(query: str, name: str) -> bool:
    return any(unquote_plus(pair.partition("=")[0]) == name for pair in query.split("&"))


def _set_pair(query: str, name: str, change: Change) -> str:
    """The other pairs keep their bytes, as they may be in any encoding."""
    pairs = query.split("&") if query else []
    for place, pair in enumerate(pairs):
        key, _, old = pair.partition("=")
        if unquote_plus(key) == name:
            pairs[place] = f"{key}={quote(str(change(unquote_plus(old))), safe='')}"
            return "&".join(pairs)
    return "&".join([*pairs, f"{quote(name, safe='')}={quote(str(change(None)), safe='')}"])


def _holder(data: Any, name: str) -> tuple[dict[str, Any], str]:
    """The shallowest object that has the parameter, or else the one to add it to."""
    pending = [data]
    for value in pending:
        if isinstance(value, dict) and name in value:
            return value, name
        pending += value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    if not isinstance(data, dict):
        raise Unreadable(f'the request\'s body has no place for the paging parameter "{name}"')
    parent, dot, rest = name.partition(".")
    if dot and isinstance(data.get(parent), dict):
        return _holder(data[parent], rest)
    graphql = "query" in data and isinstance(data.get("variables"), dict)
    return (data["variables"] if graphql else data), name
