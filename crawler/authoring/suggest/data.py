"""Finds the ads in a JSON or XML reply, or in the data that a page carries in a script or an attribute."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from crawler.authoring.suggest import words
from crawler.authoring.suggest.addresses import link_on_page, placeholder_link
from crawler.authoring.suggest.columns import (
    EACH,
    NOT_THE_AD,
    Columns,
    Path,
    Spelling,
    columns_of,
    fields_in,
    json_selector,
    key_of,
    leaves,
    title_column,
    xml_as_data,
    xml_selector,
)
from crawler.authoring.suggest.words import share
from crawler.extraction.document import Document
from crawler.extraction.rules import plain_text
from crawler.extraction.scripts import carried_values

_ID = re.compile(
    r"(?:job|position|post(?:ing)?|vacancy|req(?:uisition)?|item|offer|opening|ad)*_*"
    r"(?:u?u?id|guid|key|no|num(?:ber)?|code|ref(?:erence)?(?:_?number)?)|slug|shortcode|hash",
    re.I,
)
_ANY_ID = re.compile(r".*(?:[iI][dD]|[nN]o|[nN]umber|[cC]ode|[编編][号號])")
_ADDRESS = re.compile(r"^(?:https?:/)?/\S+$")
_ADDRESS_KEY = re.compile(r"url|link|href|path", re.I)
_MEDIA = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|mp4)(?:$|\?)", re.I)
_SIDE_LIST = re.compile(r"similar|recommend|facet|filter|suggest|menu|nav|categories|departments$|locations$", re.I)
_TOTAL = re.compile(
    r"total(?:_?(?:count|found|results|jobs|hits|elements|items))?|num_?found|nb_?hits|\w*job\w*count", re.I
)
_CONVINCING = 4.0
_MAX_LISTS = 500
_SAMPLE = 50


@dataclass(frozen=True)
class DataList:
    frontpage: dict[str, Any]
    score: float
    rows: int
    guessed_link: bool
    """The rows hold no address, so each `link` leads only to the list."""


def find_data_list(document: Document) -> DataList | None:
    if document.is_xml:
        lists = [_judge(document, items, rows, xml_selector) for items, rows in _xml_lists(document)]
    else:
        sources = [("", document.data)] if document.is_json else carried_values(document.text)
        found = ((marker, data, *listed) for marker, data in sources for listed in _arrays(data, ()))
        lists = [
            _judge(document, items, rows, json_selector, marker, data)
            for marker, data, items, rows in islice(found, _MAX_LISTS)
        ]
    best = max(filter(None, lists), key=lambda found: found.score, default=None)
    return best if best and best.score >= _CONVINCING - 1.5 * (not document.is_html) else None


def data_fields(rows: list[Any], depth: int = 3) -> dict[str, Any]:
    """Selectors for the fields that these objects hold."""
    columns = columns_of(rows, depth)
    return fields_in(columns, title_column(columns, len(rows)), json_selector)


def _xml_lists(document: Document) -> Iterator[tuple[str, list[Any]]]:
    by_tag = defaultdict(list)
    for element in islice(document.xml.iter("*"), 100_000):
        if len(element) + len(element.attrib) > 1:
            above = element.getparent()
            by_tag["" if above is None else f"/{above.tag}", element.tag].append(element)
    tags = [tag for _, tag in by_tag]
    for (above, tag), elements in islice(by_tag.items(), _MAX_LISTS):
        rows = [row for row in map(xml_as_data, elements[:_SAMPLE]) if isinstance(row, dict)]
        is_plain = tags.count(tag) == 1 and not any(element.find(f".//{tag}") is not None for element in elements[:5])
        yield f"//{tag}" if is_plain else f"/{above}/{tag}", rows


def _arrays(value: Any, path: Path) -> Iterator[tuple[str, list[Any]]]:
    """Arrays of rows, rows by their id, and rows that are grouped, as by department."""
    if len(path) > 12:
        return
    if isinstance(value, list):
        rows = [row for row in value if isinstance(row, dict | list)]
        if rows:
            yield json_selector(path), rows
        groups = [row for row in rows[:1000] if isinstance(row, dict)]
        for inner in dict.fromkeys(inner for group in groups[:20] for inner in _lists_in(group, ())):
            members = [row for group in groups for row in _at(group, inner)]
            yield from _arrays(members, (*path, *([] if path[-1:] == (EACH,) else [EACH]), *inner, EACH))
    elif isinstance(value, dict):
        parts = list(value.values())
        if parts and all(isinstance(part, dict) for part in parts) and all(any(map(str.isdigit, key)) for key in value):
            yield json_selector(path), parts
        elif len(parts) > 1 and all(isinstance(part, list) for part in parts) and _are_groups(value):
            yield json_selector((*path, "*", EACH)), [row for part in parts for row in part]
        for key, part in islice(value.items(), 200):
            yield from _arrays(part, (*path, key))


def _are_groups(lists: dict[str, list[Any]]) -> bool:
    """Like rows under names such as "Sales", and not under a programmer's, such as "top_ads"."""
    shapes = {frozenset(row) if isinstance(row, dict) else None for rows in lists.values() for row in rows[:1]}
    return len(shapes) == 1 and not any(re.match("[a-z]+[_A-Z]", key) for key in lists)


def _lists_in(group: dict[str, Any], path: Path) -> Iterator[Path]:
    for key, inner in group.items():
        if isinstance(inner, list) and inner and isinstance(inner[0], dict):
            yield (*path, key)
        elif isinstance(inner, dict) and len(path) < 3:
            yield from _lists_in(inner, (*path, key))


def _at(value: Any, path: Path) -> list[Any]:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, list) else []


def _address(columns: Columns, rows: int) -> Path | None:
    """A job may have a row for each of its places. The address at which to apply is the last resort."""

    def is_address(path: Path) -> bool:
        values, named = columns[path], _ADDRESS_KEY.search(key_of(path))
        is_relative = named and share(re.compile(r"^[\w.-]+[/?]\S+$"), values) == 1
        distinct = len(values) >= 0.8 * rows and len(set(values)) >= min(rows, max(2, (0.3 if named else 0.8) * rows))
        other = NOT_THE_AD.search(re.sub("(?i)apply", "", ".".join(path))) or share(_MEDIA, values) or EACH in path
        return bool((share(_ADDRESS, values) >= 0.9 or is_relative) and distinct and not other)

    def fitness(path: Path) -> float:
        values, name = columns[path], ".".join(path)
        aside = re.search(r"apply|\bapi|self|\bref\b", name, re.I) or share(re.compile(r"/api/|//api\."), values)
        return share(words.JOB_URL, values) + 2 * len(set(values)) / rows - 0.5 * len(path) - 2 * bool(aside)

    return max(filter(is_address, columns), key=fitness, default=None)


def _ids(columns: Columns, rows: int) -> list[Path]:
    """The likeliest first."""
    found = [
        path
        for path, values in columns.items()
        if len(values) == rows and EACH not in path and not NOT_THE_AD.search(".".join(path))
        if (_ID.fullmatch(key_of(path)) and len(set(values)) >= 0.5 * rows)
        or (_ANY_ID.fullmatch(key_of(path)) and len(set(values)) == rows > 1)
    ]
    return sorted(found, key=lambda path: (-len(set(columns[path])), not _ID.fullmatch(key_of(path)), len(path)))


def _judge(
    document: Document, items: str, rows: list[Any], spell: Spelling, marker: str = "", data: Any = None
) -> DataList | None:
    sample = rows[:_SAMPLE]
    columns = columns_of(sample)
    title = title_column(columns, len(sample))
    if not title:
        return None
    address, ids = _address(columns, len(sample)), _ids(columns, len(sample))
    fields = fields_in(columns, title, spell)
    named = share(words.ROLE, columns[title])
    about_jobs = bool(words.JOB_URL.search(f"{items.rpartition('[].')[2]} {' '.join(title)} {ids[:1]}"))
    if not (address or ids or (named >= 0.5 and (about_jobs or len(fields) > 2))):
        return None
    link = spell(address) if address else link_on_page(document, {spell(path): columns[path] for path in ids})
    score = (
        0.5 * math.log2(min(len(rows), 32))
        + 2 * named
        + 0.8 * min(len(fields) - 1, 4)
        + about_jobs
        + (0.5 + 0.5 * share(words.JOB_URL, columns[address]) if address else 0)
        - 2 * bool(_SIDE_LIST.search(f"{marker} {items.removesuffix(EACH)}"))
        - 0.3 * (len(title) - 1)
        + 0.7 * ("title" in key_of(title).lower())
        - 1.5 * max(0.7 - len(set(columns[title])) / len(sample), 0)
    )
    identity = spell(ids[0] if ids else title)
    how = {"link": link} if link else {"id": identity, "link": placeholder_link(document, identity)}
    frontpage = ({"script": marker} if marker else {}) | {"items": items} | how | _paging(document, data, len(rows))
    return DataList(frontpage | {"fields": fields}, score, len(rows), not link)


def _paging(document: Document, data: Any, rows: int) -> dict[str, Any]:
    found: dict[str, Any] = {}
    query = dict(parse_qsl(urlsplit(document.page.url).query))
    stated = sorted(leaves(data, 5), key=lambda leaf: len(leaf[0])) if isinstance(data, dict) else []
    stated = [leaf for leaf in stated if EACH not in leaf[0]]
    for path, value in stated:
        text = plain_text(value)
        if _TOTAL.fullmatch(path[-1]) and text.isdecimal() and int(text[:12]) >= rows:
            found.setdefault("total", json_selector(path))
        elif re.fullmatch(r"next(?:_?(?:page|url|link|page_?url))?", path[-1], re.I) and re.match(
            r"https?:|[/?]", text
        ):
            found.setdefault("next", json_selector(path))
        elif re.fullmatch(r"(?:next|end)_?(?:page_?)?(?:cursor|token)", path[-1], re.I) and text:
            name = next((name for name in query if re.search("cursor|token|after", name, re.I)), "cursor")
            found.setdefault("next", {"cursor": name, "from": json_selector(path)})
    for name in [*query, *(path[-1] for path, _ in stated if document.is_json)]:
        if re.fullmatch(r"p|pn|page(?:_?(?:no|num|number|index))?", name, re.I):
            found.setdefault("next", {"page": name})
        elif re.fullmatch(r"offset|start|skip", name, re.I):
            found.setdefault("next", {"offset": name})
    return {key: found[key] for key in ("next", "total") if key in found}
