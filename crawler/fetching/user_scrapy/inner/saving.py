"""A spider's requests and items as JSON."""

import json
import re
from collections.abc import Iterator, Mapping
from datetime import date, datetime
from decimal import Decimal
from typing import Any
from urllib.parse import urlsplit

from itemadapter import ItemAdapter, is_item
from scrapy import Request, Spider
from scrapy.utils.misc import load_object

from crawler.fetching.user_scrapy.messages import Saved

_CREDENTIAL = re.compile(
    r"passw|(?<![a-z])(?:pass|pwd?|auth)(?![a-z])|authoriz|token|secret|api_?key|cookie|proxy", re.I
)
_SCRAPYS = re.compile(r"_|download_|redirect_|retry_|is_start_request$")
_CLASS = "__class__"
_DEEPEST = 12


def callback_name(request: Request) -> str:
    """For a CrawlSpider, with the number of the rule."""
    callback = getattr(request.callback, "func", request.callback)
    name = getattr(callback, "__name__", "parse")
    return f"{name} of rule {request.meta.get('rule')}" if name == "_callback" else name


def save(request: Request, spider: Spider) -> Saved:
    """Without a `callback` if it cannot be called again from this alone."""
    url = urlsplit(request.url)
    saved: Saved = {"url": url._replace(netloc=url.netloc.rpartition("@")[2]).geturl(), "method": request.method}
    saved["like"] = callback_name(request)
    name = getattr(request.callback, "__name__", "") if request.callback else "_parse"
    if request.callback is None or getattr(spider, name, None) == request.callback:
        meta = {key: value for key, value in request.meta.items() if not _SCRAPYS.match(str(key))}
        try:
            return saved | {"callback": name, "cb_kwargs": _encoded(request.cb_kwargs), "meta": _encoded(meta)}
        except TypeError:
            pass
    return saved


def restore(saved: Saved, spider: Spider, like: Request | None) -> Request:
    """The credentials that were not saved come from `like`: a request of this run for the same callback."""
    callback = getattr(spider, saved["callback"]) if "callback" in saved else lambda _: None
    cb_kwargs, meta = (_decoded(saved.get(name, {})) for name in ("cb_kwargs", "meta"))
    meta = {key: value for key, value in meta.items() if not _CREDENTIAL.search(key)}
    request = Request(saved["url"], callback, saved["method"], meta=meta, cb_kwargs=cb_kwargs, dont_filter=True)
    if like is None or urlsplit(like.url).netloc != urlsplit(request.url).netloc:
        return request
    meta |= {key: value for key, value in like.meta.items() if _CREDENTIAL.search(str(key))}
    return request.replace(headers=like.headers, cookies=like.cookies, meta=meta)


def _encoded(value: Any, depth: int = 0) -> Any:
    if value is None or type(value) in (str, bool, float) or (type(value) is int and abs(value) < 2**63):
        return value
    if depth < _DEEPEST and isinstance(value, list | tuple):
        return [_encoded(one, depth + 1) for one in value]
    if type(value) in (date, datetime):
        return {_CLASS: f"datetime.{type(value).__name__}", "": value.isoformat()}
    if depth < _DEEPEST and is_item(value) and all(type(key) is str and key != _CLASS for key in ItemAdapter(value)):
        fields = {
            key: "" if _CREDENTIAL.search(key) else _encoded(one, depth + 1) for key, one in ItemAdapter(value).items()
        }
        kind = type(value)
        return fields if isinstance(value, dict) else {_CLASS: f"{kind.__module__}.{kind.__qualname__}", **fields}
    raise TypeError


def _decoded(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_decoded, value))
    if not isinstance(value, dict):
        return value
    fields = {key: _decoded(one) for key, one in value.items() if key != _CLASS}
    if _CLASS not in value:
        return fields
    kind = load_object(value[_CLASS])
    if kind in (date, datetime):
        return kind.fromisoformat(fields[""])
    if not ItemAdapter.is_item_class(kind):
        raise TypeError(f"{value[_CLASS]} is no item")
    return kind(**fields)


def texts_given(value: Any, key: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        if len(value) < 2000 and not _SCRAPYS.match(key):
            yield key, value
    elif depth < 3 and is_item(value):
        for name, inner in ItemAdapter(value).items():
            yield from texts_given(inner, str(name), depth + 1)


def item_json(item: Any) -> str:
    def plain(value: Any) -> Any:
        if isinstance(value, bytes):
            return value.decode(errors="replace")
        if isinstance(value, set | frozenset):
            return sorted(value, key=str)
        if isinstance(value, Mapping) or is_item(value):
            return dict(ItemAdapter(value) if is_item(value) else value)
        return value.isoformat() if isinstance(value, date) else str(value) if isinstance(value, Decimal) else None

    return json.dumps(dict(ItemAdapter(item)), default=plain, skipkeys=True)
