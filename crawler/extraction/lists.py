"""Reads one page of a list: request in; entries and the next request out."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, cast

from selectolax.lexbor import LexborNode

from crawler.config.request import Request
from crawler.config.site import Chain, Frontpage, Paging, Rule, Site
from crawler.extraction import feeds, forms, notices, paging, row_requests, signs, sitemaps
from crawler.extraction.containment import contained
from crawler.extraction.document import Document
from crawler.extraction.hooks import open_page
from crawler.extraction.limits import MAX_FIELD, Unreadable, cause
from crawler.extraction.matching import search
from crawler.extraction.records import Cursor, Entry, ListPage, Page
from crawler.extraction.rules import describe, holds, read_fields, read_link, read_token
from crawler.extraction.selectors import Scope, is_element, select
from crawler.extraction.text import flatten, line, unescape

FIRST_LINK = (Rule(select=("a[href]",)),)
_NUMBER = re.compile(r"\d{1,3}(?:[,. ]\d{3})+(?!\d)|\d{1,12}")
_TEMPLATE_CODE = re.compile(r"\{\{[^{}]*+\}\}|<%[^%]*+%>")
_OUTAGE = re.compile(
    r"""(?:under|for|scheduled)\ maintenance|(?:temporarily|service|currently)\ unavailable|try\ again
    |internal\ (?:server\ )?error|bad\ gateway|timed?\ ?out\b|went\ wrong
    |繁忙|(?:系统|系統|正在)(?:维护|維護)|稍[后後]再?[重再试試]""",
    re.I | re.X,
)
_SHORT = 500
_FILTERED_PATH = re.compile(r'json:(?:[\w."]|\[\d*\])+\[\?')
_SPOKEN = ("title", "alt", "aria-label", "data-", "content")
_CONTROLS = ("a", "button", "input")
_SCRIPT_CALL = re.compile(r"\s*javascript:\s*(?!void\b)[\w.$]+\s*\(", re.I)
_NO_ACTION = re.compile(r"\s*return\s+false\W*")
_TEMPLATES = 'script[type*="template" i], script[type="text/html" i]'
OUTAGE = "the page is an error page"


@contained(lambda cause: ListPage("broken", problem=cause))
def read_list(site: Site, cursor: Cursor, page: Page) -> ListPage:
    """The ads on a list page, and the way to the next one. A bad page is an outcome, never an exception."""
    front = site.frontpage
    if front is None:
        raise ValueError(f"{site.name} is a link crawl, which has no lists")
    document = None
    try:
        document = open_page(site, front, sitemaps.gunzip(page))
        if holds(front.blocked, Scope(document)):
            return ListPage("blocked", problem=f"the `blocked` selector {describe(front.blocked)} matches")
        if front.kind == "sitemap":
            return _read_sitemap(site, front, cursor, document)
        return _read_rows(site, front, cursor, document)
    except Exception as error:
        return _nothing(front, document, cause(error))


@contained(lambda _: dict[str, list[str]]())
def row_texts(site: Site, page: Page) -> dict[str, list[str]]:
    """By link, all that each ad's row holds, also what no selector reads."""
    front = site.frontpage
    if front is None:
        return {}
    try:
        document = open_page(site, front, sitemaps.gunzip(page))
        if front.kind == "feed":
            rows, dialect = feeds.feed_rows(document)
            front = replace(front, link=front.link + dialect.link)
        else:
            rows = _rows(front, document)[0]
        front, outside = replace(front, fields={}), dict[str, list[Any] | None]()
        entries = ((_entry(front, Scope(document, row, rows, outside)), row) for row in rows)
        return {entry.link: list(_texts_in(row)) for entry, row in entries if entry}
    except Exception:  # as in read_list, a hook may raise anything
        return {}


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(inner)
    elif isinstance(value, LexborNode):
        yield value.text(separator="\n")
        for node in value.traverse():
            yield from (text for name, text in node.attributes.items() if text and name.startswith(_SPOKEN))
    elif is_element(value):
        yield from map(flatten, value.itertext())
    elif isinstance(value, str):
        yield flatten(value)


@contained(lambda _: set[str]())
def links_on(site: Site, page: Page) -> set[str]:
    try:
        document = Document(page, site.encoding)
        return {url for link in document.tags("a") if (url := document.resolve(link.attrs.sget("href")))}
    except Unreadable:
        return set()


@contained(lambda cause: cast("ListPage | None", ListPage("broken", problem=cause)))
def why_withheld(site: Site, page: Page) -> ListPage | None:
    """The outcome for a wall or an outage notice. Call this only for a page that may have given nothing."""
    try:
        document = Document(page, site.encoding)
        if (wall := signs.find_wall(document)) and wall[1] != signs.SHELL:
            return ListPage("blocked", problem=wall[1])
        return ListPage("broken", problem=notice) if (notice := _outage(document)) else None
    except Unreadable:
        return None


def _outage(document: Document) -> str | None:
    """An error page that came with status 200."""
    text = document.visible_text if document.is_html else document.text
    said = _OUTAGE.search(text) if len(text) < _SHORT else None
    return said and f'{OUTAGE}: it says "{said[0]}"'


def next_in_queue(request: Request, queue: tuple[str, ...]) -> Cursor | None:
    return Cursor(paging.follow(request, queue[0]), queue[1:]) if queue else None


def _nothing(front: Frontpage, document: Document | None, problem: str, rowless: bool = False) -> ListPage:
    """Tell a wall from selectors that broke."""
    try:
        if document and (wall := signs.find_wall(document)):
            return ListPage("blocked", problem=wall[1])
        if document and _rows_are_a_template(front, document):
            return ListPage("blocked", problem=signs.SHELL)
        if document and rowless and (notice := _outage(document)):
            return ListPage("broken", problem=notice)
    except Exception:
        return ListPage("broken", problem=problem)
    return ListPage("broken", problem=problem, rowless=rowless)


def _rows_are_a_template(front: Frontpage, document: Document) -> bool:
    if not document.is_html or _rows(front, document)[0]:
        return False
    templates = unescape("".join(script.text() for script in document.html.css(_TEMPLATES)))
    templates = _TEMPLATE_CODE.sub(" ", templates)
    return bool(templates and _rows(front, Document(Page(document.page.url, templates.encode()), "utf-8"))[0])


def _rows(front: Frontpage, document: Document) -> tuple[list[Any], bool]:
    """The rows of the first `items` selector that has any, and whether one found an empty JSON array."""
    empty = False
    for selector in front.items:
        rows = select(selector, Scope(document))
        if rows and selector.startswith("json:"):
            value = rows[0]
            empty = empty or value == []
            if isinstance(value, dict):
                # Either ads by their id, or the only ad.
                rows = list(value.values()) if all(isinstance(row, dict) for row in value.values()) else [value]
            else:
                rows = [row for row in value if row is not None] if isinstance(value, list) else []
        elif not all(map(is_element, rows)):
            raise Unreadable(f"the `items` selector `{selector}` gives text; it must match the element of each ad")
        if rows:
            return rows, False
    return [], empty


def _read_rows(site: Site, front: Frontpage, cursor: Cursor, document: Document) -> ListPage:
    if front.kind == "feed":
        rows, dialect = feeds.feed_rows(document)
        fields = {name: front.fields.get(name, ()) + chain for name, chain in dialect.fields.items()}
        front = replace(
            front, link=front.link + dialect.link, next=front.next or dialect.next, fields={**front.fields, **fields}
        )
        rows, says_empty = _rows(front, document) if front.items and rows else (rows, not rows)
    else:
        rows, says_empty = _rows(front, document)
    whole = Scope(document)
    outside: dict[str, list[Any] | None] = {}
    entries = [entry for row in rows if (entry := _entry(front, Scope(document, row, rows, outside)))]
    received, total = max(len(rows), _rows_before_filter(front, whole)), _total(front, whole)
    # Rows that a filter left out, or stubs, may fill a page in the middle of a list.
    passes_over = (received > len(rows) and not rows) or (rows and document.is_json and _is_past_start(site, cursor))
    if not entries and not passes_over:
        if says_empty or holds(front.empty, whole) or (total == 0 and not rows):
            return ListPage("empty", total=total)
        rowless = not rows and (not _lacks_data(front, document) or not document.text.strip())
        found = _nothing(front, document, _why_no_entries(front, document, len(rows)), rowless)
        # The notice often stands where the first row would.
        may_be_empty = (found.rowless or (len(rows) == 1 and found.outcome == "broken")) and not total
        notice = notices.no_vacancies_notice(document) if may_be_empty else None
        return ListPage("empty", notice=notice) if notice else found
    wanted = tuple(entry for entry in entries if not front.match or search(front.match, entry.link))
    following = _next(front, cursor, whole, received, first=not _is_past_start(site, cursor))
    if not entries and not following:
        return ListPage("empty", total=total, rows=received)
    dead_end = None if following else _dead_end(_next_controls(front), whole)
    return ListPage("ok", wanted, following, total, rows=received, dead_end=dead_end)


def _is_past_start(site: Site, cursor: Cursor) -> bool:
    return cursor.request not in site.starts


def _rows_before_filter(front: Frontpage, scope: Scope) -> int:
    """`total` and an offset count all rows, also those that a JMESPath filter in `items` leaves out."""
    arrays = (select(one.partition("[?")[0], scope) for one in front.items if _FILTERED_PATH.match(one))
    return next((len(found[0]) for found in arrays if found and isinstance(found[0], list) and found[0]), 0)


def _next_controls(front: Frontpage) -> Chain:
    if isinstance(front.next, Paging):
        return front.next.source if front.next.kind == "submit" else ()
    return front.next


def _enabled_control(match: LexborNode) -> LexborNode | None:
    control = match if match.tag in _CONTROLS else match.css_first(", ".join(_CONTROLS)) or match
    return None if any(_is_disabled(node) for node in (match, control, control.parent) if node is not None) else control


def _submitted(chain: Chain, scope: Scope, previous: Request) -> Request | None:
    for match in (match for rule in chain for selector in rule.select for match in select(selector, scope)):
        if not isinstance(match, LexborNode):
            raise Unreadable(f"the `submit` selector {describe(chain)} gives text; it must match the element to click")
        control = match if match.tag == "form" else _enabled_control(match)
        if control is not None and (request := forms.click(scope.document, control, previous)):
            return request
    return None


def _dead_end(chain: Chain, scope: Scope) -> str | None:
    """A `next` that works by script. On a list's last page it is absent, or disabled."""
    for match in (match for rule in chain for selector in rule.select for match in select(selector, scope)):
        if not isinstance(match, LexborNode):
            if isinstance(match, str) and _SCRIPT_CALL.match(match):
                return line(match)[:100]
            continue
        if (control := _enabled_control(match)) is not None:
            href = control.attrs.sget("href")
            action = href if _SCRIPT_CALL.match(href) else control.attrs.sget("onclick")
            if (action and not _NO_ACTION.fullmatch(action)) or control.tag in ("button", "input"):
                return line(action)[:100] or "a button"
    return None


def _is_disabled(node: LexborNode) -> bool:
    marks = f"{node.attrs.sget('class')} {node.attrs.sget('style')}".lower().replace(": ", ":")
    if any(word in marks for word in ("disabled", "inactive", "hidden", "display:none")):
        return True
    return "disabled" in node.attrs or "hidden" in node.attrs or node.attrs.sget("aria-disabled") == "true"


def _lacks_data(front: Frontpage, document: Document) -> bool:
    return document.data is None and bool(front.script or all(each.startswith("json:") for each in front.items))


def _why_no_entries(front: Frontpage, document: Document, rows: int) -> str:
    items = " or ".join(f"`{selector}`" for selector in front.items)
    if rows:
        return f"the `link` selector {describe(front.link or FIRST_LINK)} gives no http(s) link in any of {rows} rows"
    if front.script and document.data is None:
        return f"no data follows the `script` marker {' or '.join(f'`{marker}`' for marker in front.script)}"
    if _lacks_data(front, document):
        return f"the reply is not valid JSON, so the `items` selector {items} matches nothing"
    return f"the `items` selector {items} matches nothing, and the page does not say that it is empty"


def _entry(front: Frontpage, scope: Scope, link: str | None = None) -> Entry | None:
    link = read_link(front.link or (FIRST_LINK if isinstance(scope.row, LexborNode) else ()), scope, link or "") or link
    if link is None:
        return None
    fields = read_fields(front.fields, scope, link)
    if front.kind == "feed":
        fields = feeds.extension_fields(scope.row) | fields
    identity = read_token(front.id, scope, link)
    fetch = read_link(front.fetch, scope, link)
    if front.request:
        fetch = row_requests.address_for(front.request, scope, {**fields, "id": identity, "link": link}, fetch or link)
    return Entry(link, fields, identity and identity[:MAX_FIELD], fetch)


def _total(front: Frontpage, scope: Scope) -> int | None:
    """In "1 - 20 of 1,234" the total is the largest number."""
    numbers = _NUMBER.findall(read_token(front.total, scope) or "")
    return max((int(re.sub(r"\D", "", number)[:12]) for number in numbers), default=None)


def _next(front: Frontpage, cursor: Cursor, scope: Scope, rows: int, *, first: bool) -> Cursor | None:
    if isinstance(front.next, Paging) and front.next.kind == "submit":
        request = _submitted(front.next.source, scope, cursor.request)
        return Cursor(request) if request else None
    if isinstance(front.next, Paging):
        token = read_token(front.next.source, scope)
        request = paging.advance(cursor.request, front.next, rows, None if token == "false" else token, first)
        return Cursor(request) if request else None
    url = (read_link(front.next, scope) or "").partition("#")[0]
    if not url or url in (cursor.request.url, scope.document.page.url):
        return None
    return Cursor(paging.follow(cursor.request, url))


def _read_sitemap(site: Site, front: Frontpage, cursor: Cursor, document: Document) -> ListPage:
    found, is_index = sitemaps.locations(document)
    queue, entries = list(cursor.queued), []
    if is_index:
        here = (cursor.request.url, document.page.url, *(start.url for start in site.starts))
        queue = list(dict.fromkeys([location.url for location in found if location.url not in here] + queue))
    else:
        for location in found:
            wanted = not front.match or search(front.match, location.url)
            if wanted and (entry := _entry(front, Scope(document, location.element), location.url)):
                entries.append(replace(entry, revision=location.lastmod))
    following = next_in_queue(cursor.request, tuple(queue))
    if entries or following:
        return ListPage("ok", tuple(entries), following)
    if found and not is_index and any(start.url == cursor.request.url for start in site.starts):
        raise Unreadable(f"the `match` pattern `{front.match}` fits none of the sitemap's {len(found)} URLs")
    return ListPage("ok" if found else "empty")
