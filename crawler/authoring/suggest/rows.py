"""Turns the ad links of an HTML list into `items`, `link` and `next`."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import takewhile
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from selectolax.lexbor import LexborNode

from crawler.authoring.suggest import words
from crawler.authoring.suggest.adlinks import AdLinks, identity, in_chrome, shape
from crawler.authoring.suggest.naming import ancestors, label, names, selectors, text_of
from crawler.extraction.document import Document

_SAMPLE = 6
_PAGING_NAME = re.compile(r"p[gnr]?|seite|[\w.\[-]*(?:page|start|offset|from|skip)[\w\]]*", re.I)
_NEXT_NAME = re.compile(r"(?<![a-z])next", re.I)


def choose_selectors(document: Document, found: AdLinks) -> tuple[str, str]:
    """The `items` and `link` that give the ads and little else; among equals, whole rows and stable names."""
    wanted = {identity(link.url) for link in found.links}
    shapes = {shape(link.url) for link in found.links}
    step = max(len(found.links) // _SAMPLE, 1)
    sample = list(zip(found.links, found.rows, strict=True))[::step]
    items: list[tuple[str, int]] = []
    for link, row in sample:
        chain = [link.node, *link.above]
        for node in chain[: [node.mem_id for node in chain].index(row.mem_id) + 1]:
            # Wrappers aside, an item that lacks some of the row's text may lack a field.
            lost = 10 - 10 * (len(text_of(node)) + 1) // (len(text_of(row)) + 1)
            items += [(name, 4 * lost + _cost(name, rank)) for rank, name in enumerate(selectors(node))]
    links = [(name, _cost(name, rank)) for link, row in sample for rank, name in enumerate(selectors(link.node, row))]
    links += [(name, 3) for name in _by_address(link.node.attrs.sget("href") for link in found.links)]
    if all(link.node.mem_id == row.mem_id for link, row in sample):
        items += [(name, 3) for name in _by_address(link.node.attrs.sget("href") for link in found.links)] * 2
    dresses = {name for link in found.links for name in names(link.node)[:1]}
    known_rows = {row.mem_id for row in found.rows}

    def judge(node: LexborNode) -> tuple[int | None, float]:
        """The known row whose ad this link leads to; or else what the link is worth."""
        href = node.attrs.sget("href")
        url = document.resolve(href) if href else None
        if url is None:
            return None, -0.02
        row = next((above.mem_id for above in (node, *ancestors(node)) if above.mem_id in known_rows), None)
        if row is not None:
            return (row, 0) if identity(url) in wanted else (None, -1)
        if shape(url) not in shapes or in_chrome(node):
            return None, -1
        # A like link in the same dress is a promoted ad, which sits in a wrapper of its own.
        return None, 0.5 if dresses.intersection(names(node)[:1]) else -0.1

    judged: dict[int, tuple[int | None, float]] = {}
    best: tuple[float, str, str] = (float("-inf"), "a[href]", "a")
    for item, item_cost in _cheapest(items, 60):
        rows = document.html.css(item)
        if not len(wanted) / 2 <= len(rows) <= 5 * len(known_rows) + 30:
            continue
        for name, link_cost in _cheapest(links, 16):
            nodes = [first for row in rows if (first := row.css_first(name))]
            judged |= {node.mem_id: judge(node) for node in nodes if node.mem_id not in judged}
            once = [judged[key] for key in {node.mem_id for node in nodes}]
            hits = [row for row, _ in once if row is not None]
            doubled = len(nodes) - len(once) + len(hits) - len(set(hits))
            fit = len(set(hits)) + sum(value for _, value in once) - 0.5 * doubled - 0.02 * (len(rows) - len(nodes))
            best = max(
                best, (fit / len(known_rows) - 0.002 * (item_cost + link_cost), item, name), key=lambda it: it[0]
            )
    return best[1], best[2]


def _cost(selector: str, rank: int) -> int:
    """How likely a selector is to break or to stray."""
    bare = not re.search(r"[.#\[]", selector)
    return min(rank, 3) + 2 * selector.count(" ") + len(selector) // 20 + 6 * bare + 10 * selector.count(":nth-child")


def _cheapest(options: list[tuple[str, int]], most: int) -> list[tuple[str, int]]:
    """Those that most of the sample share, and among them the cheapest."""
    counts = Counter(name for name, _ in options)
    costs = dict(sorted(options, key=lambda option: -option[1]))
    return sorted(costs.items(), key=lambda option: (counts[option[0]] == 1, option[1]))[:most]


def _by_address(hrefs: Iterable[str]) -> list[str]:
    paths = [re.sub(r"^(?:https?:)?//[^/]*", "", href.strip()) for href in hrefs]
    alike = takewhile(lambda pair: pair[0] == pair[1], zip(min(paths), max(paths), strict=False))
    common = re.match(r"[A-Za-z_./?-]*[/?]", "".join(letter for letter, _ in alike))
    files = ['a[href*=".pdf" i]'] * all(".pdf" in path.lower() for path in paths)
    return files + ([f'a[href*="{common[0]}"]'] if common and len(common[0]) > 2 else [])


def find_next(document: Document, rows: int) -> Any:
    """The value for `next`: a link that says so, or the parameter that the link to page 2 changes."""
    links = [
        (node, url) for node in document.html.css("a[href], link[rel~=next]") if (url := _leads_on(document, node))
    ]
    for node, _ in links:
        if "next" in node.attrs.sget("rel").lower().split():
            return f"{node.tag}[rel~=next]"
    for node, url in links:
        text = text_of(node)
        marks = [label(node), *map(label, list(ancestors(node))[:2]), *map(node.attrs.sget, ("aria-label", "title"))]
        if len(text) > 20 or text.isdigit() or not any(_NEXT_NAME.search(m) or words.NEXT.match(m) for m in marks):
            continue
        for name in (name for name in selectors(node) if _NEXT_NAME.search(name) and ":nth" not in name):
            if {_leads_on(document, other) for other in document.html.css(name)} - {None} == {url}:
                return name
        for attribute in ("aria-label", "title"):
            if words.NEXT.match(value := node.attrs.sget(attribute)) and re.fullmatch(r"[\w ]+", value):
                return f'a[{attribute}="{value}"]'
    worded = [text for node, _ in links if words.NEXT.match(text := text_of(node)) and not re.search(r'["$]', text)]
    if worded:
        word = re.search(r"\w+(?: \w+)?|\S", max(worded, key=len).strip("<>«»›→ ") or worded[0])
        return f'//a[contains(., "{word[0] if word else ""}") and string-length(normalize-space()) < 16]'
    return next(filter(None, (_numbered(document, node, url, rows) for node, url in links)), None)


def _leads_on(document: Document, node: LexborNode) -> str | None:
    href = node.attrs.sget("href").strip()
    url = document.resolve(href) if href and not href.startswith("#") else None
    in_slides = any(re.search("carousel|slide", label(above)) for above in list(ancestors(node))[:3])
    return None if url == document.page.url or in_slides else url


def _numbered(document: Document, node: LexborNode, url: str, rows: int) -> Any:
    if text_of(node) not in ("2", "»", ">>"):
        return None
    here = parse_qsl(urlsplit(document.page.url).query)
    for name, value in parse_qsl(urlsplit(url).query):
        if (name, value) not in here and value in ("2", str(rows)) and _PAGING_NAME.fullmatch(name):
            return {"page" if value == "2" and not re.search("(?i)start|offset|from|skip", name) else "offset": name}
    for holder in list(ancestors(node))[:3]:
        for state in (".active", ".current", ".selected", "[aria-current]"):
            following = f"{state} + a, {state} + * > a"
            marked = document.html.css_first(following)
            if marked is not None and marked.mem_id == node.mem_id and holder.css_first(state) is not None:
                return following
    return None
