"""Finds selectors for the fields of list rows and of detail pages, by their names, labels and values."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, timedelta
from itertools import islice
from statistics import mean
from typing import Any

from selectolax.lexbor import LexborNode

from crawler.authoring.suggest import words
from crawler.authoring.suggest.naming import ancestors, label, names, selectors, text_of
from crawler.authoring.suggest.words import share
from crawler.classifier.dates import DateReader
from crawler.config import clock
from crawler.extraction.document import Document
from crawler.extraction.finding.facts import is_place
from crawler.extraction.finding.words import DATE
from crawler.extraction.selectors import Scope, select
from crawler.extraction.text import line

_FACTS = ("company", "location", "salary", "valid_through", "posted", "employment_type", "category")
_OWN_TEXT, _TEXT_BEFORE = "./text()[normalize-space()]", "./preceding-sibling::text()[1]"
_LONGEST_FACT = 120
_MAX_ELEMENTS = 3_000
_DESCRIPTION = re.compile(r"description|job[-_]?(?:desc|body|text|ad(?!v))|\bdesc\b", re.I)
_PROSE = re.compile(r"content|body|text|detail|article", re.I)
_ELSEWHERE = re.compile(r"similar|related|recommend|other-?jobs|cookie|modal|aside-|dropdown|employers", re.I)


@dataclass(frozen=True)
class Column:
    """What one selector gives across the rows or pages."""

    selector: str
    called: str
    """The element's own name, or its label."""
    values: list[str]
    coverage: float
    is_heading: bool = False


def row_fields(document: Document, rows: Sequence[LexborNode], link: str) -> dict[str, Any]:
    rows = rows[:: max(len(rows) // 20, 1)]
    options: dict[str, str] = {link: ""}
    for row in rows[:8]:
        for node in list(row.traverse())[1:300]:
            if node.is_element_node and node.tag not in ("dt", "label") and 0 < len(text_of(node)) <= 2 * _LONGEST_FACT:
                ways = (way for way in selectors(node, row) if _same(_first(document, row, way), node))
                for way in islice(ways, 2):
                    options.setdefault(way, _hint(node) or _called(way))
    if all(line(row.text(deep=False)) for row in rows):
        options[_OWN_TEXT] = ""
    if all(row.tag == "a" and row.prev and line(row.prev.text_content or "") for row in rows):
        options[_TEXT_BEFORE] = ""
    columns = [_column(way, called, [(document, row) for row in rows]) for way, called in options.items()]
    title = max(columns, key=lambda column: _title_score(column, columns))
    fields: dict[str, Any] = {"title": title.selector} if title.values else {}
    whole = [found.attrs.sget("title") for row in rows if (found := _first(document, row, title.selector))]
    if whole and all(whole) and any(value.endswith(("...", "…")) for value in title.values):
        fields["title"] += "::attr(title)"
    elif title.selector in (_OWN_TEXT, _TEXT_BEFORE):
        fields["title"] = {"select": title.selector, "re": r"^[\s•*–—-]*(.*?)[\s:|(–—-]*$"}
    fields |= _facts([column for column in columns if column.values != title.values], _FACTS)
    for name in fields.keys() & {"posted", "valid_through"}:
        dates = [_first(document, row, fields[name]) for row in rows]
        if all(node is not None and node.attrs.sget("datetime") for node in dates):
            fields[name] += "::attr(datetime)"
    return fields


def detail_fields(documents: Sequence[Document], titles: Sequence[str], wanted: Sequence[str]) -> dict[str, str]:
    """Selectors that work on every one of these detail pages. `titles` are the list's, where it gave them."""
    first = documents[0]
    places = [(document, None) for document in documents]
    elements = _content(first)
    fields = {}
    if "title" in wanted:
        heads = [node for node in elements if node.tag == "h1"]
        heads += [node for node in elements if titles[0] and text_of(node) == titles[0]][::-1]
        heads += [node for node in elements if node.tag == "h2" or "title" in label(node).lower()]
        options = [_column(way, "", places) for node in heads[:30] for way in selectors(node)[:3]]
        fitting = [column for column in options if column.coverage == 1 and _are_titles(column, titles)]
        if fitting:
            fields["title"] = min(fitting, key=lambda column: not column.selector.startswith("h1")).selector
    if "description" in wanted and (description := _description(elements, places)):
        fields["description"] = description
    named = {
        way: _called(way) for node in elements if 0 < len(text_of(node)) <= _LONGEST_FACT for way in names(node)[:2]
    }
    columns = [_column(way, called, places) for way, called in (dict(_labelled(elements)) | named).items() if called]
    return fields | _facts(columns, [name for name in _FACTS if name in wanted], by_name_only=True)


def _first(document: Document, row: LexborNode | None, selector: str) -> LexborNode | None:
    return next((found for found in select(selector, Scope(document, row)) if not isinstance(found, str)), None)


def _same(found: LexborNode | None, node: LexborNode) -> bool:
    return found is not None and found.mem_id == node.mem_id


def _text(match: LexborNode | str) -> str:
    return line(match) if isinstance(match, str) else text_of(match)


def _column(selector: str, called: str, places: Sequence[tuple[Document, LexborNode | None]]) -> Column:
    texts = (next(filter(None, map(_text, select(selector, Scope(*place)))), "") for place in places)
    values = [text for text in texts if text]
    first = _first(*places[0], selector)
    is_heading = first is not None and first.tag in ("h1", "h2", "h3", "h4", "h5")
    return Column(selector, called, values, len(values) / len(places), is_heading)


def _called(selector: str) -> str:
    """The last name in a selector, with its words apart."""
    found = re.findall(r'[.#]([\w-]+)|="([^"]+)"|(?:^| )(time|h\d)$', selector)
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "-", "".join(found[-1])) if found and ":nth" not in selector else ""


def _hint(node: LexborNode) -> str:
    """What the page calls a value other than by its class: a column's heading, a label, or where it links to."""
    if node.tag == "a" and re.search(r"/(?:compan(?:y|ies)|employers?)/", node.attrs.sget("href")):
        return "company"
    if _is_closing_date(node):
        return "closing"
    before = node.prev
    while before is not None and not before.is_element_node:
        before = before.prev
    if before is not None and re.search(r"^dt|label|sr-only", label(before)) and len(said := text_of(before)) < 20:
        return said
    return _column_heading(node)


def _is_closing_date(node: LexborNode) -> bool:
    """By the words just before it, or by being in the future."""
    text = text_of(node)
    date = DATE.search(text)
    if date is None or len(text) > 60:
        return False
    around = text_of(node.parent) if node.parent else text
    before = around[: around.find(text) + date.start()][-25:]
    if re.search(rf"(?:{words.FIELD_NAMES['valid_through'].pattern})\D*\d{{0,2}}\D{{0,3}}$", before, re.I | re.X):
        return not words.FIELD_NAMES["posted"].search(re.sub("(?i)date|time|日期", "", before[-12:]))
    return _is_ahead(text)


def _is_ahead(text: str) -> bool:
    """However its day and month are read."""
    now = clock.now()
    readings = [DateReader(UTC, order).closing(text, now) for order in ("dmy", "mdy")]
    return bool(re.search(r"20\d\d", text)) and all(one and one[0] > now + timedelta(days=3) for one in readings)


def _column_heading(node: LexborNode) -> str:
    table = next((above for above in ancestors(node) if above.tag == "table"), None)
    top = table.css_first("tr") if table and node.tag == "td" else None
    if top is None or node.parent is None or top.mem_id == node.parent.mem_id or top.css_first("td a[href]"):
        return ""
    pairs = zip(top.iter(), node.parent.iter(), strict=False)
    return next((text_of(heading) for heading, cell in pairs if cell.mem_id == node.mem_id), "")


def _title_score(column: Column, columns: Sequence[Column]) -> float:
    if not column.values:
        return float("-inf")
    length = mean(map(len, column.values))
    in_link = mean(any(value in text for text in columns[0].values) for value in column.values)
    facts = [
        fact for fact in columns if fact.values and any(words.FIELD_NAMES[name].search(fact.called) for name in _FACTS)
    ]
    holds_a_fact = any(all(map(str.__contains__, column.values, fact.values)) for fact in facts)
    named = words.FIELD_NAMES["title"].search(column.called) or re.fullmatch(r"h[1-5]", column.called)
    other = "subtitle" in column.called or any(words.FIELD_NAMES[name].search(column.called) for name in _FACTS)
    return (
        4 * column.coverage
        + share(words.ROLE, column.values)
        + min(len(set(column.values)) / len(column.values), 0.5) * 2
        + 1.5 * in_link
        + bool(named)
        - 2 * other
        - 1.5 * holds_a_fact
        - 4 * share(words.ACTION, column.values)
        - 2 * max(share(pattern, column.values) for name, pattern in words.FIELD_VALUES.items() if name != "location")
        - 1.5 * mean(map(is_place, column.values))
        + 0.7 * column.is_heading
        - 4 * mean(not any(map(str.isalpha, value)) for value in column.values)
        - length / 100
    )


def _facts(columns: Sequence[Column], wanted: Sequence[str], by_name_only: bool = False) -> dict[str, str]:
    fields: dict[str, str] = {}
    taken: list[list[str]] = []
    for name in wanted:
        scored = []
        for column in columns:
            if column.coverage < 0.2 or column.values in taken or words.is_no_field(name, column.called):
                continue
            length = mean(map(len, column.values))
            named = bool(words.FIELD_NAMES[name].search(column.called))
            looks = share(words.FIELD_VALUES[name], column.values) if name in words.FIELD_VALUES else 0
            is_label = share(words.FIELD_NAMES[name], column.values) == 1 and len(set(column.values)) == 1
            is_label = is_label and len(column.values[0]) < 12
            plausible = named or (looks >= 0.5 and length < 40 and column.coverage >= 0.5 and not by_name_only)
            if name == "valid_through":
                plausible = named and looks >= 0.5
            if plausible and length <= _LONGEST_FACT and not is_label:
                scored.append((1.5 * named + looks + 2 * column.coverage - length / 60, column))
        if scored:
            best = max(scored, key=lambda pair: pair[0])[1]
            fields[name] = best.selector
            taken.append(best.values)
    return fields


def _content(document: Document) -> list[LexborNode]:
    """The page's elements in order, without its menus, footers and other jobs."""
    found: list[LexborNode] = []
    pending = document.html.css("body > *")[::-1]
    while pending and len(found) < _MAX_ELEMENTS:
        node = pending.pop()
        if not node.is_element_node or node.tag in ("aside", "nav", "footer", "script", "style", "select", "svg"):
            continue
        if (node.tag == "header" or _ELSEWHERE.search(label(node))) and not node.css_first("h1, main, article"):
            continue
        found.append(node)
        pending += list(node.iter())[::-1]
    return found


def _are_titles(column: Column, titles: Sequence[str]) -> bool:
    if all(titles):
        pairs = zip(titles, column.values, strict=True)
        return all(value.startswith(title.rstrip(".…")) and len(value) < len(title) + 60 for title, value in pairs)
    return len(column.values) == 1 or len(set(column.values)) > 1


def _labelled(elements: Sequence[LexborNode]) -> Iterator[tuple[str, str]]:
    """Values that follow a label, as in <dt>Location</dt><dd>Sydney</dd>."""
    for node in elements:
        text = text_of(node)
        if words.LABEL.fullmatch(text):
            value = {"th": "td", "dt": "dd"}.get(node.tag or "", "*")
            yield f'//{node.tag}[normalize-space()="{text}"]/following-sibling::{value}[1]', text.rstrip(":：")


def _description(elements: Sequence[LexborNode], places: Sequence[tuple[Document, None]]) -> str | None:
    """The smallest element that holds most of the page's prose, or one that is named as the description."""
    prose = dict.fromkeys((node.mem_id for node in elements), 0)
    for node in reversed(elements):
        prose[node.mem_id] += len(line(node.text(deep=False)))
        if node.tag not in ("a", "button", "noscript") and node.parent and node.parent.mem_id in prose:
            prose[node.parent.mem_id] += prose[node.mem_id]
    most = max(prose.values(), default=0)
    scored = []
    for node in elements:
        size = prose[node.mem_id]
        named = 2 * bool(_DESCRIPTION.search(label(node))) or 0.5 * bool(_PROSE.search(label(node)))
        if size >= max(20, most * (0.15 if named == 2 else 0.4)):
            depth = sum(1 for _ in ancestors(node))
            score = 1.5 * size / most + named + 0.08 * depth + 0.5 * bool(names(node))
            scored.append((score - bool(node.css_first("h1")) - (node.tag == "p" and not named), node))
    fitting: list[Column] = []
    for _, node in sorted(scored, key=lambda pair: -pair[0])[:10]:
        exact = (way for way in selectors(node) if [one.mem_id for one in places[0][0].html.css(way)] == [node.mem_id])
        columns = (_column(way, "", places) for way in exact)
        fitting += islice((column for column in columns if column.coverage == 1), 1)
    # Text that is the same on every page is more likely the site's than the ad's.
    return min(fitting, key=lambda column: len(set(column.values)) == 1).selector if fitting else None
