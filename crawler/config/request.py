"""An HTTP request as a site definition states it."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from urllib.parse import quote, quote_plus

FORM = "application/x-www-form-urlencoded"

_BLANK = re.compile(r"__(?:take|row)_\w+?__", re.ASCII)
_BLANK_IN_JSON = re.compile(f'"({_BLANK.pattern})"|{_BLANK.pattern}', re.ASCII)


@dataclass(frozen=True)
class Request:
    url: str
    method: str = "GET"
    headers: tuple[tuple[str, str], ...] = ()
    """Content-Type is among them whenever there is a body."""
    body: bytes = b""

    def header(self, name: str) -> str | None:
        return next((value for key, value in self.headers if key.lower() == name.lower()), None)


def blank(kind: str, name: str) -> str:
    """Stands for a value that is known only later: a session's, or a row's. No kind of escaping changes it."""
    return f"__{kind}_{name}__"


def has_blank(text: str) -> bool:
    return bool(_BLANK.search(text))


def filled(request: Request, values: Mapping[str, str | int], codec: str = "utf-8") -> Request:
    """With each blank that `values` has replaced, and escaped for its place."""

    def fill(text: str, escape: Callable[[str], str] = str) -> str:
        return _BLANK.sub(lambda found: escape(str(values[found[0]])) if found[0] in values else found[0], text)

    def in_json(found: re.Match[str]) -> str:
        if found[1] in values:
            return json.dumps(values[found[1]])
        return fill(found[0], lambda value: json.dumps(value)[1:-1])

    path, mark, query = request.url.partition("?")
    url = fill(path, lambda value: quote(value, safe="/=+", errors="replace")) + mark
    url += fill(query, lambda value: quote(value, safe="", encoding=codec, errors="xmlcharrefreplace"))
    body = request.body.decode("latin-1")
    if (request.header("Content-Type") or "").startswith(FORM):
        body = fill(body, lambda value: quote_plus(value, encoding=codec, errors="xmlcharrefreplace"))
    else:
        body = _BLANK_IN_JSON.sub(in_json, body)
    headers = tuple((name, fill(value)) for name, value in request.headers)
    return replace(request, url=url, headers=headers, body=body.encode("latin-1"))
