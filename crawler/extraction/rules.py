"""Turns a site's rules into values: select, flatten HTML, cut, join, then format."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count, islice
from typing import Any, Literal

from selectolax.lexbor import LexborNode

from crawler.config.site import Chain, Rule
from crawler.extraction.limits import MAX_DESCRIPTION, MAX_FIELD
from crawler.extraction.markup import ADDRESS_FIELDS, as_markup, beyond_text, safe_html
from crawler.extraction.matching import search
from crawler.extraction.selectors import Scope, attribute_of, is_element, select
from crawler.extraction.text import element_text, flatten, line, looks_like_html, paragraphs

Kind = Literal["line", "description", "link", "image", "token"]
"""A `token` is a single value, such as an id or a cursor, where a `line` may be a JSON array of several."""

_PLACEHOLDER = re.compile(r"\{(\d?)\}")
_VALUE_ATTRIBUTES = {"meta": "content", "input": "value", "time": "datetime", "img": "alt", "link": "href"}
_URL_LIKE = re.compile(r"\s*(?:https?://|/)\S+\s*")


def clean_field(name: str, text: str) -> str:
    if name == "description":
        return paragraphs(text)[:MAX_DESCRIPTION].rstrip()
    if name == "description_html":  # publishing sanitises it, whoever made it
        return line(text)[: 2 * MAX_DESCRIPTION]
    return line(text)[:MAX_FIELD].rstrip()


def read_fields(chains: Mapping[str, Chain], scope: Scope, subject: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, chain in chains.items():
        if name == "description":
            found = _description(chain, scope, subject) | found
        elif name == "description_html":
            if value := next(filter(None, (_own_html(rule, scope, subject) for rule in chain)), None):
                found[name] = value
        elif name in ADDRESS_FIELDS:
            if value := _address(chain, scope, "image" if name == "logo" else "link", subject):
                found[name] = value
        elif value := next(values(chain, scope, "line", subject), None):
            found[name] = value[:MAX_FIELD].rstrip()
    return found


def _description(chain: Chain, scope: Scope, subject: str) -> dict[str, str]:
    """As text and as HTML, both from the first rule that gives any."""
    for rule in chain:
        if text := next(values((rule,), scope, "description", subject), None):
            markup = _selected_html(rule, scope) if _is_whole(rule) else ""
            return {"description": text[:MAX_DESCRIPTION].rstrip(), **beyond_text(markup, text)}
    return {}


def _is_whole(rule: Rule) -> bool:
    return bool(rule.select) and rule.re is None and rule.format is None


def _own_html(rule: Rule, scope: Scope, subject: str) -> str:
    if _is_whole(rule):
        return _selected_html(replace(rule, html=True), scope)
    text = next(values((rule,), scope, "line", subject), "")
    return safe_html(as_markup(text, is_html=True), scope.document.base_of(scope.row))


def _selected_html(rule: Rule, scope: Scope) -> str:
    matches = [match for selector in rule.select for match in _outermost(list(_leaves(select(selector, scope))))]
    pieces = dict.fromkeys(_markup(match, rule) for match in matches)
    # Items that were selected one by one get their list back.
    tag = "ul" if all(piece.startswith("<li") for piece in pieces) else "div"
    joined = "".join(pieces) if tag == "ul" else "</div><div>".join(pieces)
    return safe_html(f"<{tag}>{joined}</{tag}>", scope.document.base_of(next(iter(matches), None)))


def _markup(match: Any, rule: Rule) -> str:
    if isinstance(match, LexborNode):
        if match.tag in ("meta", "input", "textarea", "script") or (rule.html and looks_like_html(match.text())):
            return as_markup(match.text() or attribute_of(match, "content") or "", is_html=rule.html)
        return match.html or ""
    if is_element(match) and len(match):
        from crawler.extraction.trees import xml_markup

        if looks_like_html(inner := xml_markup(match)):
            return inner
    return as_markup(plain_text(match), is_html=rule.html)


def _address(chain: Chain, scope: Scope, kind: Kind, subject: str) -> str | None:
    links = (scope.document.resolve(href, scope.row) for href in values(chain, scope, kind, subject) if href != "#")
    return next((link for link in links if link and len(link) <= MAX_FIELD), None)


def _image(match: Any, rule: Rule) -> str:
    """Where an element's picture is. A page that loads pictures late keeps a placeholder in `src`."""
    if not is_element(match):
        return plain_text(match)
    image = match.css_first("img") or match if isinstance(match, LexborNode) else match
    stated = (attribute_of(image, name) for name in ("data-src", "src", "content", "url", "href"))
    return next(filter(None, stated), "") or _href(match, rule)


def read_token(chain: Chain, scope: Scope, subject: str = "") -> str | None:
    return next(values(chain, scope, "token", subject), None)


def read_link(chain: Chain, scope: Scope, subject: str = "") -> str | None:
    """The first value that leads somewhere, made absolute."""
    links = (
        scope.document.resolve(href, scope.row) for href in values(chain, scope, "link", subject) if _leads_away(href)
    )
    return next(filter(None, links), None)


def _leads_away(href: str) -> bool:
    """Cloudflare turns each mailto: into a link to a page of its own."""
    return href != "#" and "/cdn-cgi/l/email-protection" not in href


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
    tidy = paragraphs if kind == "description" else _tidy_link if kind in ("link", "image") else line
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
    if kind in ("link", "image"):
        return filter(None, (_tidy_link((_href if kind == "link" else _image)(match, rule)) for match in matches))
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
