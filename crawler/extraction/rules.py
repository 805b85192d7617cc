"""Turns a site's rules into values: select, flatten HTML, cut, join, then format."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import count, islice
from typing import Any, Literal

from selectolax.lexbor import LexborNode

from crawler.config.site import Chain, Rule
from crawler.extraction.limits import MAX_DESCRIPTION, MAX_FIELD
from crawler.extraction.matching import search
from crawler.extraction.selectors import Scope, attribute_of, is_element, select
from crawler.extraction.text import element_text, flatten, line, looks_like_html, paragraphs

Kind = Literal["line", "description", "link", "token"]
"""A `token` is a single value, such as an id or a cursor, where a `line` may be a JSON array of several."""

_PLACEHOLDER = re.compile(r"\{(\d?)\}")
_VALUE_ATTRIBUTES = {"meta": "content", "input": "value", "time": "datetime", "img": "alt", "link": "href"}
_URL_LIKE = re.compile(r"\s*(?:https?://|/)\S+\s*")


def clean_field(name: str, text: str) -> str:
    if name == "description":
        return paragraphs(text)[:MAX_DESCRIPTION].rstrip()
    return line(text)[:MAX_FIELD].rstrip()


def read_fields(chains: Mapping[str, Chain], scope: Scope, subject: str) -> dict[str, str]:
    found = {}
    for name, chain in chains.items():
        kind: Kind = "description" if name == "description" else "line"
        if value := next(values(chain, scope, kind, subject), None):
            found[name] = value[: MAX_DESCRIPTION if kind == "description" else MAX_FIELD].rstrip()
    return found


def read_token(chain: Chain, scope: Scope, subject: str = "") -> str | None:
    return next(values(chain, scope, "token", subject), None)


def read_link(chain: Chain, scope: Scope, subject: str = "") -> str | None:
    """The first value that leads somewhere, made absolute."""
    links = (scope.document.resolve(href) for href in values(chain, scope, "link", subject) if href != "#")
    return next(filter(None, links), None)


def holds(chain: Chain, scope: Scope) -> bool:
    """Whether a sign such as `expired` shows: an element is there, a value is true, or the pattern matches."""
    for rule in chain:
        if rule.status and scope.document.page.status not in rule.status:
            continue
        if rule.status and not rule.select and rule.re is None:
            return True
        if rule.re is not None:
            document = scope.document
            page_text = "" if rule.select else document.visible_text if document.is_html else document.text
            texts = (text for selector in rule.select for text in _texts(selector, rule, scope, "line"))
            if any(search(rule.re, text) for text in (texts if rule.select else [page_text])):
                return True
        elif any(
            is_element(value) or value or (value == "" and not selector.startswith("json:"))
            for selector in rule.select
            for value in select(selector, scope)
        ):
            return True
    return False


def describe(chain: Chain) -> str:
    """The selectors of a chain, for a message."""
    return " or ".join(
        " + ".join(f"`{selector}`" for selector in rule.select) + (f" with re `{rule.re}`" if rule.re else "")
        if rule.const is None
        else f"const `{rule.const}`"
        for rule in chain
    ).strip()


def values(chain: Chain, scope: Scope, kind: Kind, subject: str = "") -> Iterator[str]:
    """Every value that the chain gives, best first. A rule with no selector works on `subject`, the ad's URL."""
    tidy = paragraphs if kind == "description" else _tidy_link if kind == "link" else line
    for rule in chain:
        if rule.const is not None:
            yield from filter(None, [tidy(rule.const)])
        elif rule.re is None and rule.format is None and rule.join is None and len(rule.select) == 1:
            yield from _texts(rule.select[0], rule, scope, kind)
        else:
            yield from filter(None, map(tidy, _built(rule, scope, kind, subject)))


def _built(rule: Rule, scope: Scope, kind: Kind, subject: str) -> Iterator[str]:
    slots = len(_PLACEHOLDER.findall(rule.format or ""))
    sources: list[Iterable[str]] = [_texts(selector, rule, scope, kind) for selector in rule.select] or [[subject]]
    if len(sources) == 1 and rule.join is None:
        for text in sources[0]:
            if pieces := _cut(rule, text, slots > 1):
                yield _format(rule.format, pieces)
        return
    glue = rule.join if rule.join is not None else "\n" if kind == "description" else " "
    cut = ((piece for text in source for piece in _cut(rule, text, False)) for source in sources)
    parts = [glue.join(islice(pieces, 1 if rule.join is None else None)) for pieces in cut]
    if slots > 1 and len(parts) > 1:
        if all(parts):
            yield _format(rule.format, parts)
    elif any(parts):
        yield _format(rule.format, [glue.join(filter(None, parts))])


def _cut(rule: Rule, text: str, every_group: bool) -> list[str]:
    if rule.re is None:
        return [text] if text else []
    found = search(rule.re, text)
    if not found:
        return []
    groups = [(group or "").strip() for group in found.groups() or [found[0]]]
    return groups if every_group and any(groups) else [group for group in groups if group][:1]


def _format(template: str | None, pieces: list[str]) -> str:
    if template is None:
        return pieces[0]
    turns = count()
    return _PLACEHOLDER.sub(lambda slot: pieces[min(int(slot[1] or next(turns)), len(pieces) - 1)], template)


def _tidy_link(href: str) -> str:
    return href.strip() if href.isprintable() else line(re.sub(r"[\t\r\n]", "", href))


def _texts(selector: str, rule: Rule, scope: Scope, kind: Kind) -> Iterator[str]:
    """The clean text of each match. A description is all of its matches, and a line all of a JSON array."""
    matches = select(selector, scope)
    array = len(matches) == 1 and isinstance(matches[0], list)
    if array:
        matches = list(_leaves(matches[0]))
    if kind == "link":
        return filter(None, (_tidy_link(_href(match, rule)) for match in matches))
    if kind == "description":
        texts = filter(None, (paragraphs(_text(match, rule, kind)) for match in _outermost(matches)))
        return texts if rule.join is not None else filter(None, ["\n".join(dict.fromkeys(texts))])
    texts = filter(None, (line(_text(match, rule, kind)) for match in matches))
    if array and kind == "line" and rule.join is None and rule.re is None:
        return filter(None, [", ".join(dict.fromkeys(texts))])
    return texts


def _leaves(values: list[Any]) -> Iterator[Any]:
    for value in values:
        yield from _leaves(value) if isinstance(value, list) else [value]


def _outermost(matches: list[Any]) -> Iterator[Any]:
    """The matches that are not inside an earlier one."""
    last = None
    for match in matches:
        if isinstance(match, LexborNode):
            above = match.parent if last else None
            while above is not None and above.mem_id != last:
                above = above.parent
            if above is not None:
                continue
            last = match.mem_id
        yield match


def _text(match: Any, rule: Rule, kind: Kind) -> str:
    if isinstance(match, LexborNode):
        text = element_text(match)
        if (not text or text.isspace()) and match.tag in _VALUE_ATTRIBUTES:
            text = match.attrs.sget(_VALUE_ATTRIBUTES[match.tag])
        return flatten(text) if rule.html and looks_like_html(text) else text
    text = plain_text(match)
    return flatten(text) if rule.html or (kind == "description" and looks_like_html(text)) else text


def plain_text(value: Any) -> str:
    """An XML element or a JSON value as text. Objects, arrays and null have none."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return "" if not math.isfinite(value) else str(int(value) if value.is_integer() else value)
    if isinstance(value, int):
        return str(value)
    if is_element(value):
        from crawler.extraction.trees import xml_text

        return xml_text(value)
    return ""


def _href(match: Any, rule: Rule) -> str:
    """Where an element leads: its own href, or that of a link in or around it."""
    if not is_element(match):
        return "" if isinstance(match, bool) else plain_text(match)
    if (href := attribute_of(match, "href")) is not None:
        return href
    if not isinstance(match, LexborNode):
        return plain_text(match)
    text = _text(match, rule, "link")
    if rule.format is not None and rule.re is None:
        return text
    link = match.css_first("a[href]") or match.parent
    while link is not None and link.tag != "a":
        link = link.parent
    if link is not None:
        return link.attrs.sget("href")
    return text if rule.re is not None or _URL_LIKE.fullmatch(text) else ""
