"""Sites held in memory, seeded redesigns of their pages, and the judging of a repair against what the pages said."""

import json
import random
import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import product
from urllib.request import urlopen

import lxml.html
from selectolax.lexbor import LexborNode

from crawler.authoring.preview import try_ad, try_list
from crawler.config.patches import patched
from crawler.config.regions import site_from_mapping
from crawler.config.site import Learned, Site
from crawler.demo.board import Board
from crawler.extraction.document import Document
from crawler.extraction.records import Cursor, Page
from crawler.extraction.selectors import Scope, select
from crawler.repair.examples import Unproved, address_key
from crawler.repair.proof import Case, prove
from crawler.storage.repairs import KnownAd

WAYS = ("classes", "wrappers", "tags", "order", "script")
HTML = (("Content-Type", "text/html; charset=utf-8"),)
_WORDS = ["box", "tile", "unit", "pane", "cell", "line", "part", "slot", "wrap", "node", "zone", "band"]
_NAMING = re.compile(r"class|id|itemprop|data-(?:auto|test|qa|cy|ui).*")
_TAGS = {"div": "section", "span": "em", "ul": "div", "li": "div", "h1": "h2", "h2": "h3", "h3": "h4", "dl": "div"}
_TAGS |= {"dt": "b", "dd": "span", "article": "div", "strong": "b", "section": "div", "main": "div"}
_TAGS |= dict.fromkeys(("table", "tbody", "thead", "tr", "td", "th"), "div")
_KEYS = {"title": "headline", "company": "org", "location": "where", "description": "body", "salary": "pay"}


@dataclass(frozen=True)
class Saved:
    site: Site
    pages: dict[str, Page]

    def get(self, request):
        return self.pages.get(request.url) or Page(request.url, b"Not here", 404)

    @cached_property
    def as_read(self):
        return self.read()

    def read(self, site=None):
        """Each ad's entry and fields, by its id or link; and the list pages."""
        site = replace(site or self.site, learned=Learned())
        ads, lists, cursor = {}, [], Cursor(site.starts[0])
        while cursor and cursor.request.url in self.pages and cursor.request.url not in lists:
            lists.append(cursor.request.url)
            listed = try_list(site, cursor, self.get).result
            for entry in listed.entries:
                ad = try_ad(site, entry, self.get).result
                fields = ad.fields if ad.outcome == "ok" else {}
                ads.setdefault(
                    entry.id or address_key(site, entry.link),
                    (entry, {k: v for k, v in fields.items() if "html" not in k}),
                )
            cursor = listed.next
        return ads, lists


def saved(definition, pages):
    """`pages` are texts, by path."""
    site = site_from_mapping("jobs", {"start": "http://127.0.0.1/jobs"} | definition, variables={})
    urls = {f"http://127.0.0.1{path}": text for path, text in pages.items()}
    return Saved(site, {url: Page(url, text.encode(), headers=HTML) for url, text in urls.items()})


def demo_board(style, ads=14):
    pages = {}

    def get(request):
        with urlopen(request.url) as reply:
            pages[request.url] = Page(request.url, reply.read(), headers=tuple(reply.headers.items()))
        return pages[request.url]

    with Board(style, seed=1) as board:
        board.post(ads - 4)
        board.post(4, salary=None)
        site = site_from_mapping(style, board.definition(), variables={})
        cursor = Cursor(site.starts[0])
        while cursor and (listed := try_list(site, cursor, get).result).entries:
            for entry in listed.entries:
                try_ad(site, entry, get)
            cursor = listed.next
    return Saved(site, pages)


def redesigned(before, ways, seed):
    ads, lists = before.as_read
    site, pages = before.site, dict(before.pages)
    by_url = {entry.fetch or entry.link: fields for entry, fields in ads.values()}
    for url, page in before.pages.items():
        document = Document(page, site.encoding)
        if not document.is_html:
            continue
        if "script" in ways:
            listed = (
                try_list(site, Cursor(replace(site.starts[0], url=url)), before.get).result if url in lists else None
            )
            text = _as_script(listed, by_url.get(url), seed)
        else:
            text = _restyled(site, document, url in lists, ways, seed)
        pages[url] = Page(url, text.encode(site.encoding or "utf-8", "xmlcharrefreplace"), headers=HTML)
    return replace(before, pages=pages)


def _as_script(listed, fields, seed):
    def record(values):
        named = {_KEYS.get(name, name): value for name, value in values.items() if "html" not in name}
        return {"headline": named.pop("headline", None), "facts": named} if seed % 2 else named

    if listed:
        rows = [
            record(entry.fields) | {"href": entry.link, "ref": entry.id, "api": entry.fetch} for entry in listed.entries
        ]
        data = {"menu": [{"headline": "About us", "href": "/about"}], "page": {"results": rows}}
        data["page"]["more"] = listed.next and listed.next.request.url
    else:
        data = {"page": {"ad": record(fields or {}), "site": {"headline": "Careers", "where": "Head office"}}}
    value = json.dumps(data).replace("</", "<\\/")
    tag = f'<script id="__DATA__" type="application/json">{value}' if seed % 3 else f"<script>window.STATE = {value};"
    return f'<html><head><title>Careers</title></head><body><div id="app"></div>{tag}</script></body></html>'


def _restyled(site, document, is_list, ways, seed):
    """The same change on every page of a site. What a field's element holds is the employer's, and stays."""
    rows = [row for items in site.frontpage.items[:1] for row in select(items, Scope(document))] if is_list else [None]
    chains = site.list_fields if is_list else site.detail_fields
    ways_in = [(name, way) for name, chain in chains.items() for rule in chain for way in rule.select]
    for row, (name, way) in product(rows, ways_in):
        found = [] if way.startswith("json:") else select(re.sub(r"::.*", "", way) or "*", Scope(document, row, rows))
        for node in (node for node in found if isinstance(node, LexborNode)):
            node.attrs["was-field"] = name
    root = lxml.html.document_fromstring(re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", "", document.html.html))
    for meta in root.xpath("//meta[@charset or @http-equiv]"):
        meta.drop_tree()
    inside = {inner for node in root.xpath("//*[@was-field]") for inner in node.iterdescendants()}
    nodes = [node for node in root.body.iterdescendants("*") if node not in inside]
    holders = {node.getparent(): None for node in nodes if "was-field" in node.attrib}

    def chance(*about):
        return random.Random(repr((seed, *about)))

    for parent in holders if "order" in ways else ():
        names = [
            name for child in parent.iterchildren("*") for name in set(child.xpath("descendant-or-self::*/@was-field"))
        ]
        if len(names) > len(set(names)):
            continue  # these are the parts of one value
        groups = []
        for child in parent:
            is_value = groups and (child.tag == "dd" or groups[-1][-1].tag in ("dt", "th"))
            groups[-1].append(child) if is_value else groups.append([child])
        groups = groups[::-1] if seed % 2 else groups[1:] + groups[:1]
        parent[:] = [child for group in groups for child in group]
    for node in nodes:
        kind, is_field = (node.tag, node.get("class", "").split()[:1]), node.attrib.pop("was-field", None) is not None
        in_table = node.tag in ("tr", "td", "th", "tbody", "thead") and "tags" not in ways
        if "wrappers" in ways and not in_table and (is_field or node in holders) and chance(kind).random() < 0.7:
            wrapper = node.makeelement("span" if node.tag in ("a", "span", "b", "strong") else "div")
            wrapper.set("class", chance(kind).choice(_WORDS))
            node.addprevious(wrapper)
            wrapper.tail, node.tail = node.tail, None
            wrapper.append(node)
        if "tags" in ways and node.tag in _TAGS:
            node.tag = _TAGS[node.tag]
        for name in filter(_NAMING.fullmatch, node.attrib) if "classes" in ways else ():
            node.set(name, " ".join(_renamed(chance(word), seed) for word in node.get(name).split()))
    return lxml.html.tostring(root, encoding="unicode")


def _renamed(chance, seed):
    written = f"{chance.choice(_WORDS)}-{chance.choice(_WORDS)}-{chance.choice('abcdefghij')}"
    return written if seed % 2 else f"css-{chance.getrandbits(28):x}"


def case_for(before, unknown_every=3):
    """Some of the ads are kept from the repair, as if they had come since."""
    ads, lists = before.as_read
    pairs = [pair for number, pair in enumerate(ads.values(), 1) if len(ads) < 3 or number % unknown_every]
    then = datetime(2026, 1, 1, tzinfo=UTC)
    known = [
        KnownAd(entry.link, entry.fields, fields, then, entry.fetch, entry.id) for entry, fields in pairs if fields
    ]
    return Case(before.site, before.site.starts[0], known, lists[1] if len(lists) > 1 else None)


def judge_repair(before, after):
    """unbroken, repaired, partly (a value is missing), refused, or wrong (an ad or a value that was not there)."""

    def values(ads):
        return {key: {name: "".join(text.split()) for name, text in its.items()} for key, (_, its) in ads.items()}

    def compare(found):
        if found.keys() != right.keys():
            return "wrong", f"ads differ: {sorted(found.keys() ^ right.keys())[:3]}"
        pairs = [(name, its.get(name), found[key].get(name)) for key, its in right.items() for name in names]
        if bad := [pair for pair in pairs if pair[2] and pair[1] != pair[2]]:
            return "wrong", repr(bad[0])[:400]
        missing = {name for name, old, new in pairs if old and not new}
        return ("partly", f"lacks {sorted(missing)}") if missing else ("repaired", "")

    right = values(before.as_read[0])
    names = {"title", "description", *before.site.list_fields, *before.site.detail_fields}
    if compare(values(after.read()[0]))[0] == "repaired":
        return "unbroken", ""
    try:
        proved = prove(case_for(before), after.get)
    except Unproved as why:
        return "refused", str(why)
    if not proved.patch:
        return "refused", "it saw nothing to repair"
    verdict, detail = compare(values(after.read(patched(before.site, proved.patch))[0]))
    return verdict, f"{detail} {proved.patch}"
