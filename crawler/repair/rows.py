"""Finds the known ads on a redesigned list page, and the `items` that may give a row for each."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

from selectolax.lexbor import LexborNode

from crawler.authoring.suggest.adlinks import in_chrome
from crawler.authoring.suggest.columns import EACH, json_selector
from crawler.authoring.suggest.naming import ancestors, names, text_of
from crawler.authoring.trust import would_expand
from crawler.config.selectors import selector_fault
from crawler.config.site import Site
from crawler.extraction.document import Document
from crawler.extraction.finding.words import plain
from crawler.extraction.limits import MAX_LINKS, Unreadable
from crawler.extraction.scripts import carried_values
from crawler.extraction.selectors import Scope, select
from crawler.repair.examples import address_key, teachers
from crawler.repair.rules import by_class, is_index, leaves, ways_to
from crawler.storage.repairs import KnownAd

_MAX_LEAVES = 200_000
_MAX_TEXTS = 50_000
_PLAIN = re.compile(r"[\w-]+", re.A)


@dataclass(frozen=True)
class Rows:
    document: Document
    """With the `script` that the rows need."""
    items: str
    rows: Sequence[Any]
    ads: Mapping[int, int]
    """For a row's place, that of its known ad."""

    @property
    def known(self) -> int:
        return len(set(self.ads.values()))


class Recogniser:
    """Tells a known ad by its address or its id, and failing that by a title that no other has."""

    def __init__(self, site: Site, known: Sequence[KnownAd]) -> None:
        self._site = site
        self._links = _unique([address_key(site, ad.link) for ad in known])
        self._plain_titles = [plain(title_of(ad)) for ad in known]
        self._titles = _unique(self._plain_titles)
        self._known = known
        self._tails = {re.split("[?#]", ad.link)[0].rstrip("/").rpartition("/")[2] for ad in known}

    def by_link(self, document: Document, href: str) -> int | None:
        tail = re.split("[?#]", href)[0].rstrip("/").rpartition("/")[2]
        # Most of a page's links and values can be ruled out without resolving them.
        is_possible = href and not href.startswith("#") and (tail in self._tails or not _PLAIN.fullmatch(tail))
        url = document.resolve(href) if is_possible else None
        return self._links.get(address_key(self._site, url)) if url else None

    def by_title(self, text: str) -> int | None:
        return self._titles.get(plain(text)) if len(text) < 300 else None

    def of_data(self, document: Document, rows: Sequence[Any]) -> dict[int, int]:
        """By the surest sign that the rows have: a new ad may have the title of a known one."""
        linked, numbered, named = (dict[int, int]() for _ in range(3))
        for number, row in enumerate(rows):
            texts = [text for _, text in islice(leaves(row), 300) if len(text) < 2000]
            links = {self.by_link(document, text) for text in texts if re.match(r"\S*[/?]\S+$", text)}
            titles = {plain(text) for text in texts if len(text) < 300}
            alike = [place for place, title in enumerate(self._plain_titles) if title in titles]
            with_id = [place for place in alike if _has_id(self._known[place], texts)]
            for found, places in (
                (linked, [one for one in links if one is not None]),
                (numbered, with_id),
                (named, alike),
            ):
                if len(places) == 1:
                    found[number] = places[0]
        return next((found for found in (linked, numbered) if len(found) > 1), named)


def _has_id(ad: KnownAd, texts: Sequence[str]) -> bool:
    return ad.board_id in texts or any(
        word in texts for word in re.findall(r"[\w-]*\d[\w-]*", ad.link.split("/", 3)[-1])
    )


def title_of(ad: KnownAd) -> str:
    return ad.listed.get("title") or ad.fields.get("title", "")


def _unique(keys: Sequence[str]) -> dict[str, int]:
    counts = Counter(keys)
    return {key: place for place, key in enumerate(keys) if key and counts[key] == 1}


def anchors(document: Document, recogniser: Recogniser) -> dict[int, list[LexborNode]]:
    """For each known ad on the page, the elements that show it."""
    found = defaultdict(list)
    for node in document.tags("a")[:MAX_LINKS] if document.is_html else ():
        if (place := recogniser.by_link(document, node.attrs.sget("href").strip())) is not None:
            found[place].append(node)
    return dict(found) if len(found) > 1 else titled(document, recogniser)


def titled(document: Document, recogniser: Recogniser) -> dict[int, list[LexborNode]]:
    found = defaultdict(list)
    body = document.html.css_first("body") if document.is_html else None
    for node in islice(body.traverse(include_text=True), _MAX_TEXTS) if body else ():
        holder = node.parent if node.is_text_node and not node.is_empty_text_node else None
        is_shown = holder is not None and holder.tag not in ("script", "option")
        if holder is not None and is_shown and (place := recogniser.by_title(node.text())) is not None:
            found[place].append(holder)
    return dict(found)


def in_markup(site: Site, document: Document, shown: Mapping[int, list[LexborNode]]) -> Iterator[Rows]:
    """The old `items` first. Then, around a few of the ads, each element that holds no other known ad."""
    below: defaultdict[int, set[int]] = defaultdict(set)
    for place, nodes in shown.items():
        for above in (one for node in nodes for one in (node, *ancestors(node))):
            below[above.mem_id].add(place)
    assert site.frontpage
    offered = [items for items in site.frontpage.items if not items.startswith("json:")]
    in_content = [[node for node in nodes if not in_chrome(node)] for nodes in shown.values()]
    # A promoted ad at the top is often dressed otherwise.
    for nodes in teachers([nodes for nodes in in_content if nodes][::-1] or list(shown.values())):
        for node in nodes[:2]:
            alone = [one for one in (node, *ancestors(node)) if len(below[one.mem_id]) == 1]
            offered += [way for one in alone[::-1] for way in ways_to(one) if not way.startswith(".")]
            offered += [way for inner, outer in pairwise(alone) for way in _by_child(outer, inner)]
    seen = set()
    for items in dict.fromkeys(offered):
        try:
            rows = [] if would_expand(items) or selector_fault(items) else select(items, Scope(document))
        except Unreadable:
            continue
        if not all(isinstance(row, LexborNode) for row in rows) or (ids := tuple(row.mem_id for row in rows)) in seen:
            continue
        seen.add(ids)
        held = {number: below[key] for number, key in enumerate(ids) if key in below}
        if all(len(places) == 1 for places in held.values()):
            yield Rows(document, items, rows, {number: min(places) for number, places in held.items()})


def _by_child(row: LexborNode, child: LexborNode) -> list[str]:
    """For rows that share their tag, and no name, with a heading's or a pager's."""
    return [f"{row.tag}:has(> {name})" for name in names(child)[:1] or by_class(child)[:1]]


def in_data(site: Site, document: Document, recogniser: Recogniser, known: Sequence[KnownAd]) -> Iterator[Rows]:
    assert site.frontpage
    titles = {plain(title_of(ad)) for ad in known}
    markers = (
        [()] if document.is_json else [site.frontpage.script, *((one,) for one, _ in carried_values(document.text))]
    )
    for script in dict.fromkeys(markers):
        carrier = Document(document.page, site.encoding, script)
        offered = Counter[str]()
        for path, text in islice(leaves(carrier.data), _MAX_LEAVES):
            if len(text) < 300 and (
                plain(text) in titles or ("/" in text and recogniser.by_link(carrier, text) is not None)
            ):
                offered.update(_arrays_on(path))
        for items in (items for items, count in offered.most_common(4) if count > 1 and not would_expand(items)):
            found = next(iter(select(items, Scope(carrier))), None)
            rows = [row for row in (found.values() if isinstance(found, dict) else found or ()) if row is not None]
            yield Rows(carrier, items, rows, recogniser.of_data(carrier, rows[:1000]))


def _arrays_on(path: Sequence[str]) -> Iterator[str]:
    """The arrays that a value lies in, and the objects that hold rows by their ids."""
    for place, key in enumerate(path):
        if is_index(key) or (re.search(r"\d", key) and place < len(path) - 1):
            above = tuple(EACH if is_index(one) else one for one in path[:place])
            yield json_selector((*above, EACH) if EACH in above else above)


def are_nested(rows: Rows) -> bool:
    nodes = {row.mem_id: row for row in rows.rows[:100] if isinstance(row, LexborNode)}
    return any(above.mem_id in nodes for row in nodes.values() for above in ancestors(row))


def size_of(rows: Rows) -> int:
    first = rows.rows[min(rows.ads)]
    return len(text_of(first)) if isinstance(first, LexborNode) else 0
