"""Rows of data as columns, and which column holds which field. XML is read as the JSON that it could have been."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from statistics import mean
from typing import Any

from crawler.authoring.suggest import words
from crawler.authoring.suggest.words import share
from crawler.extraction.rules import plain_text
from crawler.extraction.text import looks_like_html

Path = tuple[str, ...]
Columns = dict[Path, list[str]]
Spelling = Callable[[Path], str]

EACH = "[]"
"""In a path: every item of an array. "[2]" is one item."""
NOT_THE_AD = re.compile(
    r"company|cust|employer|advertiser|logo|image|icon|photo|apply|share|organi[sz]ation|author|recruiter", re.I
)
_TITLE = re.compile(
    r"(?:published|external)?_?(?:(?:job|position|post(?:ing)?|vacancy|requisition|role|offer|recruit|advert|ad)_?"
    r"(?:opening|post|ad)?)?_?(?:title|name)|text|headline|position|role|job|vacancy|tit(?:re|el|ulo)|.*名[称稱]",
    re.I,
)
_WRAPPERS = ("rendered", "value", "#text", "en")
_NOT_A_VALUE = re.compile(
    r"(?:[a-z_]I[dD]s?|_ids?|\b[iI][dD]|[cC]ode(?:Value)?|No|[uU]r[li]|href|[lL]ink|[tT]ype_text|identifier|[kK]ey"
    r"|[qQ]uestion\w*|[sS]lug)$"
)
_PLACE_PARTS = (
    re.compile(r"(?:job|address)?_?(?:city|town|locality)(?:_?name)?", re.I),
    re.compile(r"(?:job|address)?_?(?:state|province|region)(?:_?name)?", re.I),
    re.compile(r"(?:job|address)?_?country(?:_?name)?", re.I),
)
_FURTHER_TEXT = re.compile(r"(?:job)?_?(?:requirements?|qualifications?|responsibilit(?:y|ies)|benefits)", re.I)


def json_selector(path: Path) -> str:
    keys = (
        key
        if re.fullmatch(r"\[\d*\]", key)
        else "." + (key if re.fullmatch(r"[A-Za-z_]\w*|\*", key, re.A) else json.dumps(key, ensure_ascii=False))
        for key in path
    )
    return f"json:{''.join(keys).removeprefix('.') or '@'}"


def xml_selector(path: Path) -> str:
    return "./" + "/".join("text()" if key == "#text" else key for key in path if key != EACH)


def xml_as_data(element: Any, depth: int = 4) -> Any:
    attributes = {f"@{name}": value for name, value in element.attrib.items() if "}" not in name}
    if not depth or not len(element) or any(child.tag in ("p", "br", "ul", "div", "b") for child in element):
        text = plain_text(element)
        return attributes | {"#text": text} if attributes else text
    children = defaultdict(list)
    for child in element:
        children[child.tag].append(xml_as_data(child, depth - 1))
    return attributes | {tag: values if len(values) > 1 else values[0] for tag, values in children.items()}


def leaves(value: Any, depth: int, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Of an array inside a row, the first item stands for all."""
    if isinstance(value, list) and not path:
        for place, inner in enumerate(value[:50]):
            yield from leaves(inner, depth, (f"[{place}]",))
    elif isinstance(value, list):
        yield from leaves(value[0], depth + 1, (*path, EACH)) if value and EACH not in path else ()
    elif not isinstance(value, dict):
        yield path, value
    elif len(path) < depth:
        for key, inner in value.items():
            yield from leaves(inner, depth, (*path, key))


def columns_of(rows: list[Any], depth: int = 3) -> Columns:
    columns: Columns = defaultdict(list)
    for row in rows:
        for path, value in leaves(row, depth):
            if path and (text := plain_text(value).strip()):
                columns[path].append(text)
    return dict(columns)


def key_of(path: Path) -> str:
    """The last key that says something."""
    return next((key.lstrip("@") for key in reversed(path) if key not in (EACH, *_WRAPPERS)), path[-1])


def title_column(columns: Columns, rows: int) -> Path | None:
    """By its key; or, where the keys are in another tongue, by what it holds."""

    def fitness(path: Path) -> float:
        telling = re.search("title|job|position", key_of(path), re.I)
        return share(words.ROLE, columns[path]) + len(set(columns[path])) / rows + bool(telling) - 0.5 * len(path)

    full = [
        path
        for path, values in columns.items()
        if len(values) >= 0.8 * rows and EACH not in path and not NOT_THE_AD.search(".".join(path))
        if mean(map(len, values)) < 150
        and not re.fullmatch(r"[\d.-]+|(?:https?:/)?/\S+|\S+(?:-\S+){2,}", values[0], re.A)
    ]
    named = [path for path in full if _TITLE.fullmatch(key_of(path))]
    return max(named or [path for path in full if share(words.ROLE, columns[path]) >= 0.5], key=fitness, default=None)


def fields_in(columns: Columns, title: Path | None, spell: Spelling) -> dict[str, Any]:
    fields: dict[str, Any] = {"title": _rule(title, columns, spell)} if title else {}
    for name, pattern in words.FIELD_NAMES.items():
        options = [path for path in columns if pattern.search(".".join(path)) or pattern.search(key_of(path))]
        options = [path for path in options if path != title and _could_be(name, path, columns[path])]
        if name == "title" or not options:
            continue
        path = max(options, key=lambda path: _fitness(name, path, columns[path]))
        fields[name] = _rule(path, columns, spell)
        beside = [other for other in columns if other[:-1] == path[:-1] and other != path]
        if name == "description" and (more := [other for other in beside if _FURTHER_TEXT.fullmatch(other[-1])]):
            fields[name] = {"select": list(map(spell, [path, *more])), "join": "\n", "html": True}
        elif name == "location" and EACH in path:
            fields[name] = {"select": spell(path), "join": "; "}
        elif name == "location" and any(part.fullmatch(path[-1]) for part in _PLACE_PARTS):
            parts = (next((one for one in (path, *beside) if part.fullmatch(one[-1])), None) for part in _PLACE_PARTS)
            known = [part for part in parts if part and not share(words.STATUS, columns[part])]
            fields[name] = {"select": list(map(spell, known)), "join": ", "} if len(known) > 1 else fields[name]
    return fields


def _rule(path: Path, columns: Columns, spell: Spelling) -> Any:
    markup = any(looks_like_html(value) or re.search(r"&#?\w+;", value) for value in columns[path])
    return {"select": spell(path), "html": True} if markup else spell(path)


def _could_be(name: str, path: Path, values: list[str]) -> bool:
    key = key_of(path)
    if _NOT_A_VALUE.search(key) or words.is_no_field(name, key.replace("label", "").replace("Label", "")):
        return False
    length = mean(map(len, values))
    if name == "description":
        return length > 40 and not NOT_THE_AD.search(".".join(path)) and EACH not in path
    if EACH in path and name not in ("location", "category", "employment_type"):
        return False
    numeric = all(re.fullmatch(r"[\d.-]+|true|false", value) for value in values)
    if name in ("posted", "valid_through"):
        return 8 <= length < 120 and any(map(str.isdigit, "".join(values)))
    return length < 120 and not numeric


def _fitness(name: str, path: Path, values: list[str]) -> float:
    if name == "description":
        return mean(map(len, values)) / len(path)
    key = key_of(path)
    readable = re.search(r"name|text|display|full|formatted|long|desc|summary", key, re.I)
    looks = share(words.FIELD_VALUES[name], values) if name in words.FIELD_VALUES else 0
    return math.log2(len(values)) + looks + bool(readable) + bool(words.FIELD_NAMES[name].search(key)) - 0.4 * len(path)
