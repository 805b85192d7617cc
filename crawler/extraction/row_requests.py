"""A `fetch` that is a whole request.

An ad stores its URL, with its row's values after `#`. The rest comes from the definition when the request is sent, so
no ad holds a header or a password.
"""

import json
from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import quote, unquote

from crawler.config.request import Request, filled
from crawler.config.scalars import query_codec
from crawler.config.site import RowRequest, RowValue, Site
from crawler.extraction.limits import MAX_FIELD
from crawler.extraction.rules import read_token
from crawler.extraction.selectors import Scope, select

_MARK = "#fetch="


def address_for(wanted: RowRequest, scope: Scope, named: Mapping[str, str | None], url: str) -> str | None:
    """None if the row lacks a value. `url` serves where the request names none."""
    values = {}
    for name, source in wanted.values.items():
        if (value := _value(source, scope, named)) is None:
            return None
        values[name] = value
    url = filled(Request(wanted.template.url), values).url or url
    return f"{url.partition('#')[0]}{_MARK}{quote(json.dumps(list(values.values())), safe='')}"


def _value(source: RowValue, scope: Scope, named: Mapping[str, str | None]) -> str | int | None:
    text = named.get(source.name) if source.name else read_token(source.rules, scope, named["link"] or "")
    if text is None:
        return None
    is_whole = text.isascii() and text.isdecimal() and len(text) < 20 and str(int(text)) == text
    is_typed = source.typed or any(
        type(found) is int for rule in source.rules for selector in rule.select for found in select(selector, scope)
    )
    return int(text) if is_whole and is_typed else text[:MAX_FIELD]


def request_for(site: Site, address: str) -> Request:
    url, mark, stored = address.partition(_MARK)
    wanted = site.frontpage and site.frontpage.request
    if not mark or not wanted:
        return Request(address)
    values = dict(zip(wanted.values, json.loads(unquote(stored)), strict=False))
    return replace(filled(wanted.template, values, query_codec(site.encoding)), url=url)
