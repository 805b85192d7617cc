"""Finds an ad in a JSON reply, or in the data that a page carries."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from crawler.extraction.finding import words
from crawler.extraction.finding.facts import is_value
from crawler.extraction.finding.titles import are_alike, could_be_title
from crawler.extraction.rules import plain_text
from crawler.extraction.text import flatten, line, paragraphs, unescape

_MAX_OBJECTS = 20_000
_JOB = "(?:job|position|posting|vacancy|requisition|opportunity|offer|jobopening)?"
# Keys are compared without case or underscores.
_TITLE = re.compile(rf"{_JOB}(?:title|name)|position")
_TEXT = re.compile(
    rf"(?:external|full)?{_JOB}(?:desc(?:ription)?|content|body|intro|responsibilit(?:y|ies)|duty|duties|tasks"
    r"|requirements?|qualifications?|benefits)(?:html|text|str)?"
)
_FACTS = {
    "company": re.compile(r"(?:company|employer|advertiser|(?:hiring)?organi[sz]ation)(?:name)?"),
    "location": re.compile(rf"(?:primary|work|formatted)?{_JOB}(?:locations?|city)(?:name|text|label|str)?"),
    "salary": re.compile(r"(?:salary|pay|compensation)(?:range|text|label|desc)?"),
    "employment_type": re.compile(r"(?:employment|job|work|contract)(?:type|statuslabel)"),
    "posted": re.compile(r"(?:date)?(?:posted|published|publish)(?:at|on|date|time)?"),
    "valid_through": re.compile(r"validthrough|(?:closing|close|expiry|expiration)date|expiresat|deadline"),
}
_NAME_KEYS = ("name", "label", "text", "displayname", "localizedname", "city", "cityname", "address")
_CLOSED_FLAG = re.compile(r"(?:is)?(?:expired|closed|archived|filled|deleted)")
_OPEN_FLAG = re.compile(r"(?:is)?(?:active|open|published|live)")
_CLOSED_STATE = re.compile(r"expired|closed|archived|filled|deleted|offline|inactive|unpublished", re.I)
_NOT_AN_AD = re.compile(r"company|employer|organi[sz]ation|similar|related|recommend|seo|meta|i18n|translat|messages")


@dataclass(frozen=True)
class Record:
    fields: dict[str, str]
    is_closed: bool
    in_list: bool
    texts: tuple[str, ...]
    """The parts of its description, as they are written."""


def find_record(values: list[Any], title: str) -> Record | None:
    """The job of that title; with no title, the only job that is not a row of a list."""
    records = [record for row, in_list in islice(_objects(values), _MAX_OBJECTS) if (record := _read(row, in_list))]
    if title:
        wanted = words.plain(title)
        exact = [record for record in records if words.plain(record.fields["title"]) == wanted]
        records = exact or [record for record in records if are_alike(words.plain(record.fields["title"]), wanted)]
    else:
        records = [record for record in records if words.ad_topics(record.fields["description"]) >= 3]
    records = [record for record in records if not record.in_list]
    if len({record.fields["title"] for record in records}) != 1:
        return None
    return max(records, key=lambda record: len(record.fields["description"]))


def _objects(values: list[Any]) -> Iterator[tuple[dict[str, Any], bool]]:
    pending = [(value, False) for value in values]
    while pending:
        value, in_list = pending.pop()
        if isinstance(value, dict):
            row = {key.lower().replace("_", ""): inner for key, inner in value.items() if isinstance(key, str)}
            yield row, in_list
            inside = (inner for key, inner in row.items() if not _NOT_AN_AD.search(key) or "(" in key)
            pending += [(inner, in_list) for inner in inside if isinstance(inner, dict | list)]
        elif isinstance(value, list):
            titled = sum(
                isinstance(row, dict) and any(_TITLE.fullmatch(str(key).lower()) for key in row) for row in value
            )
            pending += [(inner, in_list or titled > 1) for inner in value if isinstance(inner, dict | list)]


def _read(row: dict[str, Any], in_list: bool) -> Record | None:
    parts = [value for key, value in row.items() if isinstance(value, str | dict) and _TEXT.fullmatch(key)]
    texts = [text for part in parts for text in (part.values() if isinstance(part, dict) else [part])]
    texts = [text for text in texts if isinstance(text, str) and len(text) > 20]
    titles = sorted(
        (key for key, value in row.items() if isinstance(value, str) and _TITLE.fullmatch(key)), key="name".__eq__
    )
    if not texts or not titles or not re.search("job|^$", str(row.get("@type", "")), re.I):
        return None
    title = line(unescape(row[titles[0]]))
    lines = list(_distinct(texts).values())
    if not 0 < len(title) < 200 or not could_be_title(title) or words.size("".join(lines)) < 100:
        return None
    fields = {"title": title, "description": "\n".join(lines)}
    for name, pattern in _FACTS.items():
        said = (_words_of(value) for key, value in row.items() if pattern.fullmatch(key))
        if text := next((text for text in said if is_value(name, text)), None):
            fields[name] = text
    return Record(fields, any(map(_says_closed, row.items())), in_list, tuple(_distinct(texts)))


def _distinct(texts: list[str]) -> dict[str, str]:
    """Each text with its plain form, less those that repeat part of another, as a teaser does."""
    flat = {text: paragraphs(flatten(text)) for text in texts[:12]}
    kept: dict[str, str] = {}
    for text in sorted(flat, key=len, reverse=True):
        if not any(words.plain(flat[text])[:200] in other for other in kept.values()):
            kept[text] = words.plain(flat[text])
    return {text: plain for text, plain in flat.items() if text in kept}


def _words_of(value: Any, depth: int = 0) -> str:
    if depth > 3:
        return ""
    if isinstance(value, list):
        return "; ".join(dict.fromkeys(filter(None, (_words_of(inner, depth + 1) for inner in value[:5]))))
    if isinstance(value, dict):
        row = {str(key).lower().replace("_", ""): inner for key, inner in value.items()}
        keys = ("city", "state", "country") if row.get("city") else ()
        parts = [_words_of(row.get(key), depth + 1) for key in keys]
        names = (_words_of(row.get(key), depth + 1) for key in ("address", *_NAME_KEYS))
        return ", ".join(filter(None, parts)) or next(filter(None, names), "")
    return "" if isinstance(value, bool) else line(plain_text(value))


def _says_closed(item: tuple[str, Any]) -> bool:
    key, value = item
    if isinstance(value, bool):
        return bool((_CLOSED_FLAG if value else _OPEN_FLAG).fullmatch(key))
    return key in ("status", "state", "jobstatus") and isinstance(value, str) and bool(_CLOSED_STATE.fullmatch(value))
