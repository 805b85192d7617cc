"""Finds the ads in a JSON reply, or in the data that a page carries in a script."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from statistics import mean
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from crawler.authoring.suggest import words
from crawler.authoring.suggest.words import share
from crawler.extraction.document import Document
from crawler.extraction.rules import plain_text
from crawler.extraction.scripts import value_after
from crawler.extraction.text import looks_like_html

Path = tuple[str, ...]
Columns = dict[Path, list[str]]

_MARKER = re.compile(
    r"""<script[^<>]{0,200}\bid=["']?([\w-]+)[^<>]{0,200}>\s*[{\[]"""
    r"""|(?<![\w.$])([\w.$]{4,80})\s*[=(]\s*(?:JSON\.parse\(|[{\[][\s{]*["'\w])"""
)
_TITLE = re.compile(r"(?:job|position|post(?:ing)?|vacancy)?_?(?:title|name)|text|headline|position|role", re.I)
_ID = re.compile(r"(?:job|position|post(?:ing)?)?_?(?:id|key|no|number)|slug|shortcode|uuid", re.I)
_NOT_THE_AD = re.compile(r"company|cust|employer|advertiser|logo|image|icon|photo|apply|share|organi[sz]ation", re.I)
_NOT_A_VALUE = re.compile(r"(?:[a-z_]Id|_id|\bid|[cC]ode|No|[uU]rl|href|[lL]ink|[tT]ype_text|identifier|[kK]ey)$")
_TOTAL = re.compile(
    r"total(?:_?(?:count|found|results|jobs|hits|elements|items))?|num_?found|nb_?hits|\w*job\w*count", re.I
)
_CONVINCING = 4.0


@dataclass(frozen=True)
class DataList:
    frontpage: dict[str, Any]
    score: float
    guessed_link: bool
    """The rows hold an id and no address, so the link's format is a guess."""


def find_data_list(document: Document) -> DataList | None:
    sources: list[tuple[str | None, Any]] = [(None, document.data)]
    if not document.is_json:
        markers = dict.fromkeys(found[1] or found[2] for found in _MARKER.finditer(document.text))
        sources = [(marker, value_after(document.text, marker)) for marker in islice(markers, 200)]
    lists = (_judge(document, marker, data, path, rows) for marker, data in sources for path, rows in _arrays(data, ()))
    best = max(filter(None, lists), key=lambda found: found.score, default=None)
    return best if best and best.score >= _CONVINCING - document.is_json else None


def data_fields(rows: list[Any], depth: int = 3) -> dict[str, Any]:
    """Selectors for the fields that these objects hold."""
    columns = _columns(rows, depth)
    title = _title(columns, len(rows))
    fields: dict[str, Any] = {"title": _selector(title)} if title else {}
    for name, pattern in words.FIELD_NAMES.items():
        options = [path for path in columns if pattern.search(".".join(path)) or pattern.search(path[-1])]
        options = [path for path in options if path != title and _could_be(name, path, columns[path])]
        if name != "title" and options:
            path = max(options, key=lambda path: _fitness(name, path, columns[path]))
            markup = any(map(looks_like_html, columns[path]))
            fields[name] = {"select": _selector(path), "html": True} if markup else _selector(path)
    return fields


def _could_be(name: str, path: Path, values: list[str]) -> bool:
    if _NOT_A_VALUE.search(path[-1]) or words.NOT_A_FIELD.search(path[-1].replace("label", "")):
        return False
    length = mean(map(len, values))
    if name == "description":
        return length > 40 and not _NOT_THE_AD.search(".".join(path))
    numeric = all(re.fullmatch(r"[\d.-]+|true|false", value) for value in values)
    return length < 120 and (length >= 8 if name == "posted" else not numeric)


def _fitness(name: str, path: Path, values: list[str]) -> float:
    if name == "description":
        return mean(map(len, values))
    readable = re.search(r"name|text|display|full|formatted|long|desc|summary", path[-1], re.I)
    looks = share(words.FIELD_VALUES[name], values) if name in words.FIELD_VALUES else 0
    return (
        math.log2(len(values))
        + looks
        + bool(readable)
        + bool(words.FIELD_NAMES[name].search(path[-1]))
        - 0.4 * len(path)
    )


def _selector(path: Path) -> str:
    keys = (key if re.fullmatch(r"[A-Za-z_]\w*", key, re.A) else json.dumps(key, ensure_ascii=False) for key in path)
    return f"json:{'.'.join(keys) or '@'}"


def _arrays(value: Any, path: Path) -> Iterator[tuple[str, list[Any]]]:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        yield _selector(path), value
        # Jobs grouped by department, or the single result of a batched query.
        for key in value[0]:
            inner = [group[key] for group in value if isinstance(group, dict) and isinstance(group.get(key), list)]
            if rows := [row for group in inner for row in group if isinstance(row, dict)]:
                yield f"{_selector(path)}[].{_selector((key,))[5:]}[]", rows
    elif isinstance(value, dict) and len(path) < 10:
        for key, inner in value.items():
            yield from _arrays(inner, (*path, key))


def _leaves(value: Any, depth: int, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if not isinstance(value, dict):
        yield path, value
    elif len(path) < depth:
        for key, inner in value.items():
            yield from _leaves(inner, depth, (*path, key))


def _columns(rows: list[Any], depth: int) -> Columns:
    columns: Columns = defaultdict(list)
    for row in rows:
        for path, value in _leaves(row, depth):
            if path and (text := plain_text(value).strip()):
                columns[path].append(text)
    return columns


def _title(columns: Columns, rows: int) -> Path | None:
    def fitness(path: Path) -> float:
        telling = re.search("title|job|position", path[-1], re.I)
        return share(words.ROLE, columns[path]) + len(set(columns[path])) / rows + bool(telling) - 0.5 * len(path)

    options = [path for path in columns if _TITLE.fullmatch(path[-1]) and len(columns[path]) >= 0.8 * rows]
    options = [path for path in options if not _NOT_THE_AD.search(".".join(path)) and not columns[path][0].isdigit()]
    return max(options, key=fitness, default=None)


def _judge(document: Document, marker: str | None, data: Any, items: str, rows: list[Any]) -> DataList | None:
    sample = rows[:50]
    columns = _columns(sample, 3)
    title = _title(columns, len(sample))
    unique = [
        path
        for path, values in columns.items()
        if len(set(values)) >= 0.8 * len(sample) and not _NOT_THE_AD.search(".".join(path))
    ]
    addresses = [path for path in unique if share(re.compile(r"^(?:https?:/)?/\S+$"), columns[path]) == 1]
    ids = [path for path in unique if _ID.fullmatch(path[-1])]
    if not title or not (addresses or ids):
        return None
    template = None
    if addresses:
        path = max(addresses, key=lambda path: share(words.JOB_URL, columns[path]) - len(path))
        link: Any = _selector(path)
    else:
        known = ((path, form) for path in ids if (form := _link_format(document, columns[path])))
        path, template = next(known, (min(ids, key=len), None))
        link = {"select": _selector(path), "format": template or "/job/{}"}
    fields = data_fields(sample)
    score = (
        0.5 * math.log2(min(len(rows), 32))
        + 2 * share(words.ROLE, columns[title])
        + 0.8 * min(len(fields) - 1, 4)
        + bool(words.JOB_URL.search(f"{items} {' '.join(title)}"))
        + (0.5 + 0.5 * share(words.JOB_URL, columns[path]) if addresses else 0)
        - 2 * bool(re.search("similar|recommend|facet|filter|suggest", items, re.I))
    )
    frontpage = (
        ({"script": marker} if marker else {}) | {"items": items, "link": link} | _paging(document, data, len(rows))
    )
    return DataList(frontpage | {"fields": fields}, score, not addresses and not template)


def _link_format(document: Document, ids: list[str]) -> str | None:
    """The form of a link on the page that holds one of the ids."""
    hrefs = [node.attrs.sget("href").partition("#")[0] for node in document.tags("a")] if document.is_html else []
    found = (href.partition(key)[0] for key in ids if len(key) > 3 for href in hrefs if key in href and "{" not in href)
    return next((f"{start}{{}}" for start in found), None)


def _paging(document: Document, data: Any, rows: int) -> dict[str, Any]:
    found: dict[str, Any] = {}
    query = dict(parse_qsl(urlsplit(document.page.url).query))
    leaves = sorted(_leaves(data, 5), key=lambda leaf: len(leaf[0])) if isinstance(data, dict) else []
    for path, value in leaves:
        text = plain_text(value)
        if _TOTAL.fullmatch(path[-1]) and text.isdecimal() and int(text[:12]) >= rows:
            found.setdefault("total", _selector(path))
        elif re.fullmatch(r"next(?:_?(?:page|url|link|page_?url))?", path[-1], re.I) and re.match(
            r"https?:|[/?]", text
        ):
            found.setdefault("next", _selector(path))
        elif re.fullmatch(r"(?:next|end)_?(?:page_?)?(?:cursor|token)", path[-1], re.I) and text:
            name = next((name for name in query if re.search("cursor|token|after", name, re.I)), "cursor")
            found.setdefault("next", {"cursor": name, "from": _selector(path)})
    for name in [*query, *(path[-1] for path, _ in leaves if document.is_json)]:
        if re.fullmatch(r"p|pn|page(?:_?(?:no|num|number|index))?", name, re.I):
            found.setdefault("next", {"page": name})
        elif re.fullmatch(r"offset|start|skip", name, re.I):
            found.setdefault("next", {"offset": name})
    return {key: found[key] for key in ("next", "total") if key in found}
