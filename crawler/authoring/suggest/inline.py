"""Finds ads that have no link of their own: whole ads on one page, and rows that open by a script."""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from cssselect import HTMLTranslator
from selectolax.lexbor import LexborNode

from crawler.authoring.suggest import words
from crawler.authoring.suggest.fields import row_fields
from crawler.authoring.suggest.naming import literal_url, names, selectors, text_of
from crawler.authoring.suggest.topics import JOBS, OTHER, Topics
from crawler.authoring.suggest.words import share
from crawler.extraction.document import Document
from crawler.extraction.finding import facts
from crawler.extraction.finding import words as ad_words
from crawler.extraction.finding.outline import Block, Box, Outline
from crawler.extraction.finding.titles import could_be_title
from crawler.extraction.selectors import Scope, select

_HIRING = re.compile(
    r"career|\bjobs?\b|vacanc|openings?\b|positions?\b|hiring|join (?:us|our|the)|work (?:with|for) us|recruit"
    r"|employment"
    r"|open roles|stellen|karriere|emploi|empleo|招聘|招募|[职職][位缺]|[诚誠]聘|加入我|採用|채용",
    re.I,
)
_PERSON = re.compile(r"\b(?:he|she|his|her|joined)\b", re.I)
_CLICK = r"""(?:location(?:\.href)?\s*=|(?:open|assign)\()\s*['"]([^'"]+)['"]"""
_NO_AD_LINK = re.compile(
    r"email-protection|shar(?:e|er|ing)\b|/intent/|/(?:tags?|categor\w+|team|people|author|in)/|maps\b"
)
_OPEN_CALL = re.compile(r"application|general|spontaneous|talent", re.I)
_WHOLE_AD = 150
_LONGEST_AD = 400


@dataclass(frozen=True)
class InlineList:
    frontpage: dict[str, Any]
    has_links: bool
    count: int
    is_announced: bool
    """It stands under a heading such as "Current vacancies"."""


@dataclass(frozen=True)
class _Ad:
    title: Block
    row: Box
    """The largest element that holds no other title of its group."""
    blocks: list[Block]
    """What is said about it."""
    topic: int


def find_inline_list(document: Document, topics: Topics) -> InlineList | None:
    page = topics.page
    headings = " ".join(
        block.text for block in page.blocks if block.zone in ("main", "side") and block.size < 80 and not block.linked
    )
    if not _HIRING.search(f"{document.title} {document.page.url.split('/', 3)[-1]} {headings}"):
        return None
    groups = defaultdict(list)
    for block in page.blocks:
        is_shown = block.zone in ("main", "hidden") or _line_of(block).tag in ("button", "header") or block.heading > 1
        if is_shown and block.zone not in ("chrome", "jobs") and not block.linked and 2 < block.size < 120:
            before = page.blocks[block.at - 1]
            label = ad_words.label_of(before.text) if _line_of(before).parent is _line_of(block).parent else None
            if label in (None, "title") or block.heading:
                groups[label == "title", *_dress(block)].append(block)
    judged = [(_score(ads), ads) for group in groups.values() if (ads := _ads(topics, group))]
    for score, ads in sorted(judged, key=lambda pair: -pair[0])[:3]:
        if score > 0 and (frontpage := _frontpage(document, ads)):
            return InlineList(frontpage, "id" not in frontpage, len(ads), ads[0].topic == JOBS)
    return None


def _line_of(block: Block) -> Box:
    """The outermost element that holds this block alone."""
    box = block.box
    while box.parent and box.parent.end - box.parent.start == 1:
        box = box.parent
    return box


def _dress(block: Block) -> tuple[Any, ...]:
    path, box = [], block.box
    while box.parent:
        path.append(box.tag)
        box = box.parent
    cell = _line_of(block)
    place = block.at - cell.parent.start if cell.tag in ("td", "span") and cell.parent else 0
    own = [tag for tag in path if tag not in ("span", "b", "strong", "u", "font", "em")]
    return (*own, block.bold and not block.heading, place, *names(block.box.node)[:1])


def _ads(topics: Topics, group: list[Block]) -> list[_Ad]:
    """The members that are job titles. The others are the page's own headings, or those within an ad."""
    page = topics.page
    bounds = [block for block in group if not _is_within_an_ad(block)]
    # An ad may repeat its title, as in "Job title: Welder".
    bounds = [
        one for before, one in pairwise(bounds[:1] + bounds) if re.split("[:：] ?", one.text)[1:] != [before.text]
    ]
    titles = [block for block in bounds if _could_be_title(block)]
    titles = [block for block in titles if topics.of_block(block) == JOBS] or titles
    is_announced = bool(titles) and topics.of_block(titles[0]) == JOBS
    named = share(
        words.ROLE, (block.text for block in [one for one in titles if topics.of_block(one) != OTHER] or titles)
    )
    is_varied = len({block.text for block in titles}) > 0.6 * len(titles)
    is_plain = not any(block.heading or block.bold for block in titles[:1])
    has_sections = any(block.section for block in page.blocks)
    if (
        not titles
        or len(titles) > 500
        or not (named >= 0.4 or (is_varied and (is_announced or (has_sections and not is_plain))))
    ):
        return []
    places = [block.at for block in bounds]
    ads = []
    for title in titles:
        row = _line_of(title)
        while (above := row.parent) and above.tag != "body":
            inside = bisect_left(places, above.end) - bisect_left(places, above.start)
            if inside > 1 or (len(titles) == 1 and not _goes_on(page, row, above)):
                break
            row = above
        limit = row.parent.end if row.parent and (len(titles) > 1 or row.end - row.start == 1) else row.end
        end = min([limit, *places[bisect_left(places, title.at) + 1 :][:1]])
        blocks = [block for block in page.blocks[row.start : max(end, row.end)][:_LONGEST_AD] if block is not title]
        ad = _Ad(title, row, blocks, topics.of_block(title))
        is_named = words.ROLE.search(title.text) or _OPEN_CALL.search(title.text) or is_announced
        if _evidence(ad) > (
            5 if named < 0.4 and not is_announced else 3 if ad.topic == OTHER else -1 if is_named else 1
        ):
            ads.append(ad)
    is_marked = bool(ads) and (not is_plain or len(ads[0].blocks) > 0 or (is_announced and named >= 0.5))
    return ads if is_marked and all(ad.row.end - ad.row.start <= _LONGEST_AD for ad in ads) else []


def _could_be_title(block: Block) -> bool:
    text = block.text
    is_a_fact = facts.is_place(text) or ad_words.WORK_TYPE.fullmatch(text) or ad_words.DATE.search(text)
    is_talk = (
        text.endswith(("?", ".", "。", "!", "；", ";")) or words.ACTION.match(text) or not any(map(str.isalpha, text))
    )
    return could_be_title(text) and not is_talk and not (is_a_fact and not words.ROLE.search(text))


def _goes_on(page: Outline, row: Box, above: Box) -> bool:
    """The only ad has no neighbour to bound it. It ends at the page's own headings."""
    before, after = page.blocks[above.start : row.start], page.blocks[row.end : above.end]
    return len(before) < 3 and not any(
        block.zone not in ("main", "hidden") or (block.heading and not _is_within_an_ad(block))
        for block in before + after
    )


def _is_within_an_ad(block: Block) -> bool:
    label = re.split("[:：]", block.text)[0]
    is_section = block.section and not words.ROLE.search(block.text)
    return bool(is_section or (ad_words.label_of(label) not in (None, "title")) or block.text.endswith((":", "：")))


def _evidence(ad: _Ad) -> int:
    """A page about the staff has job titles too."""
    text = " ".join(block.text for block in ad.blocks)
    parts = [part for block in ad.blocks[:8] for part in (block.text, *block.parts)]
    if len(_PERSON.findall(text)) > 1 and not any(block.section for block in ad.blocks):
        return 0
    return (
        min(ad_words.ad_topics(text), 4)
        + any(map(facts.is_place, parts))
        + any(ad_words.WORK_TYPE.fullmatch(part) or words.APPLY.search(part) for part in parts)
        + any(block.section for block in ad.blocks)
        + bool(_link_rule(ad.row.node))
        + any(_names_it(href, ad.title) for block in ad.blocks for _, href, _ in block.run if href)
    )


def _names_it(href: str, title: Block) -> bool:
    slug = re.findall(r"[a-z]{3,}", href.lower().rstrip("/").rpartition("/")[2])
    return any(word in slug for word in re.findall(r"[a-z]{3,}", title.text.lower()))


def _own_links(document: Document, ads: list[_Ad], rows: list[LexborNode], after: str) -> str | None:
    """The selector of a link that leads each ad somewhere else, whatever the link says."""
    here = document.page.url.partition("#")[0]

    def target(row: LexborNode, selector: str) -> str | None:
        href = next((node.attrs.sget("href") for node in select(selector, Scope(document, row))), "").partition("#")[0]
        url = document.resolve(href) if href and not _NO_AD_LINK.search(href) else None
        return None if url == here else url

    links = [(node, row) for row in rows[:4] for node in row.css("a[href]")[:10]]
    options = dict.fromkeys(way for node, row in links for way in selectors(node, row)[:4])
    scored = []
    for way in [*options, after]:
        found = [(ad, url) for ad, row in zip(ads, rows, strict=True) if (url := target(row, way))]
        named = sum(_names_it(url, ad.title) for ad, url in found)
        is_telling = len(found) > 1 or named or any(words.AN_ID.search(url) or ".pdf" in url for _, url in found)
        if len({url for _, url in found}) == len(found) >= 0.6 * len(ads) and is_telling:
            at_home = sum(url.split("/")[2] == here.split("/")[2] for _, url in found)
            scored.append(
                (len(found) + 0.3 * named + 0.4 * at_home - 0.1 * (":nth" in way) - 0.2 * (way == after), way)
            )
    return max(scored, key=lambda pair: pair[0], default=(0, None))[1]


def _score(ads: list[_Ad]) -> float:
    evidence = sum(map(_evidence, ads)) / len(ads)
    named = share(words.ROLE, (ad.title.text for ad in ads))
    first = ads[0]
    is_announced = first.topic == JOBS
    if evidence + is_announced * 3 * named < (0.8 if len(ads) > 1 else 3):
        return 0
    opens_its_row = first.title.at == first.row.start and first.title.box.tag != "li"
    if named < 0.4 and not (
        first.title.heading
        or first.title.bold
        or (opens_its_row and first.row.end > first.title.at + 1)
        or first.title.box.tag == "dt"
    ):
        return 0
    whole = sum(len(ad.blocks) for ad in ads) / len(ads)
    distinct = len({ad.title.text for ad in ads})
    marks = 2 * named + 0.5 * bool(first.title.heading) + 0.5 * opens_its_row + first.topic
    return math.sqrt(distinct) + min(evidence, 4) / 2 + marks + min(whole, 50) / 100


def _link_rule(row: LexborNode) -> Any:
    """An address in an attribute of the row, or of something in it."""
    for node in list(row.traverse())[:40]:
        for name, value in node.attributes.items() if node.is_element_node else ():
            if re.fullmatch(r"data-[\w-]*(?:href|url|link)", name) and re.match(
                r"https?://|/|\?|[\w-]+[/.]", value or ""
            ):
                return f"[{name}]::attr({name})"
            if name == "onclick" and re.search(_CLICK, value or ""):
                return {"select": "[onclick]::attr(onclick)", "re": _CLICK}
    return None


def _frontpage(document: Document, ads: list[_Ad]) -> dict[str, Any] | None:
    is_flat = sum(ad.row.end - ad.row.start == 1 for ad in ads) > len(ads) / 2
    rows = [(_line_of(ad.title) if is_flat else ad.row).node for ad in ads]
    like = _like(document, rows, is_flat)
    if like is None:
        return None
    others = [node for node in select(like, Scope(document)) if node.mem_id not in {row.mem_id for row in rows}]
    if (items := _without(like, others, rows)) is None:
        return None
    within = [node for node in others if ad_words.SECTION.fullmatch(text_of(node)) or text_of(node)[-1:] in ":："]
    last_step = like if like.startswith("/") else re.split(r"[ >]+(?![^\[]*\])", like)[-1]
    stop = _as_xpath(_without(last_step, within, rows) or last_step).removeprefix("//")
    following = f"(set:leading(following-sibling::*, following-sibling::{stop}[1]))"
    if is_flat:
        fields: dict[str, Any] = {"title": "./self::*"}
        description = following
    else:
        title = _within(document, [(ad.row.node, _title_node(ad.title)) for ad in ads])
        if title is None:
            return None
        fields = row_fields(document, rows, title) | {"title": title}
        description = _within(document, [(ad.row.node, _text_node(ad)) for ad in ads]) or "./self::*"
        if (rule := _link_rule(rows[0])) and _differ(rows, rule):
            return {"items": items, "link": rule, "fields": fields}
    own_link = _own_links(document, ads, rows, f"({following}/descendant-or-self::a[@href])[1]")
    # Beside a link, a teaser would stand in for the page's text.
    least = 3 * _WHOLE_AD if own_link else _WHOLE_AD
    if sum(sum(block.size for block in ad.blocks) >= least for ad in ads) >= len(ads) / 2:
        # One job with no text must not stop the others.
        fields["description"] = [description, fields["title"]]
    if own_link:
        return {"items": items, "link": own_link, "fields": fields}
    identity = {"select": [fields["title"], fields["location"]], "join": " "} if "location" in fields else None
    link = {"const": literal_url(document.page.url.partition("#")[0])}
    return {"items": items, "id": identity or fields["title"], "link": link, "fields": fields}


def _differ(rows: list[LexborNode], rule: Any) -> bool:
    holder, _, attribute = (rule if isinstance(rule, str) else rule["select"]).partition("::attr(")
    found = [node.attrs.sget(attribute[:-1]) for row in rows if (node := row.css_first(holder))]
    return len(set(found)) == len(rows)


def _title_node(title: Block) -> LexborNode:
    """A heading may hold a badge or a toggle beside the title."""
    box = title.box
    while box.parent and box.parent.end - box.parent.start == 1 and box.last_part - box.first_part < len(title.parts):
        is_apart = words.ROLE.search(title.parts[0]) or not title.heading
        if is_apart and box is title.box and box.tag in ("span", "div", "strong", "b"):
            break
        box = box.parent
    return box.node


def _text_node(ad: _Ad) -> LexborNode:
    """The child of the row that holds nearly all that is said."""
    size = len(text_of(ad.row.node)) - len(ad.title.text)
    return next((node for node in ad.row.node.iter() if len(text_of(node)) >= 0.9 * size > 0), ad.row.node)


def _within(document: Document, pairs: list[tuple[LexborNode, LexborNode]]) -> str | None:
    """A selector whose first match in each row is the given element."""
    row, node = pairs[0]
    for selector in selectors(node, row) if node.mem_id != row.mem_id else ():
        found = ((select(selector, Scope(document, row))[:1], node) for row, node in pairs)
        if all(first and first[0].mem_id == node.mem_id for first, node in found):
            return selector
    return None


def _like(document: Document, rows: list[LexborNode], is_flat: bool) -> str | None:
    """The selector that matches all the rows and the fewest other elements, and that will match new rows too."""
    wanted, tag = {row.mem_id for row in rows}, rows[0].tag
    if is_flat and tag in ("p", "div") and rows[0].css_first("b, strong") and not rows[0].css_first("h1, h2, h3, h4"):
        options = [
            f"//{tag}[normalize-space()][normalize-space() = normalize-space(descendant::*[self::b or self::strong])]"
        ]
    else:
        options = [way for way in selectors(rows[0]) if ":nth" not in way and not way.startswith(f"{tag}#")]
        inside = rows[0].css_first("h1, h2, h3, h4, h5, h6, td")
        options += [f"{way}:has({inside.tag})" for way in options if inside and inside.mem_id != rows[0].mem_id]
    found = [({node.mem_id for node in select(way, Scope(document))}, way) for way in options]
    return min(((len(ids), at, way) for at, (ids, way) in enumerate(found) if wanted <= ids), default=(0, 0, None))[2]


def _as_xpath(selector: str) -> str:
    return selector if selector.startswith("/") else HTMLTranslator().css_to_xpath(selector, prefix="//")


def _without(selector: str, others: list[LexborNode], rows: list[LexborNode]) -> str | None:
    """Less the elements that are no ads, which are told by how they start."""
    openings = dict.fromkeys(re.split(r"""["{}$\xa0\n]""", node.text().strip())[0][:30].strip() for node in others)
    tests = [f'[not(starts-with(normalize-space(), "{" ".join(opening.split())}"))]' for opening in openings if opening]
    hides_jobs = sum(bool(words.ROLE.search(opening)) for opening in openings) > 1
    if (
        hides_jobs
        or len(tests) > 12
        or any(text_of(row).startswith(opening) for row in rows for opening in openings if opening)
    ):
        return None
    return _as_xpath(selector) + "".join(tests) if tests else selector
