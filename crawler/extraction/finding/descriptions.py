"""Finds the element that holds an ad's text, and reads it without what is not the ad."""

import html
import warnings
from collections import Counter
from collections.abc import Container
from itertools import accumulate, groupby

from crawler.extraction.document import Document
from crawler.extraction.finding import words
from crawler.extraction.finding.outline import Block, Box, Outline

_PROSE = 60
_OPENING = 6
_MAX_MARKUP = 600_000
_NAMED = ("job-desc", "job_desc", "jobdesc", "description", "job-ad-details", "job-body", "job-content")


def is_prose(block: Block) -> bool:
    return block.zone == "main" and not block.linked and block.size >= _PROSE and not block.is_furniture


def find_body(document: Document, page: Outline, common: Container[Block]) -> Box | None:
    """The element whose blocks are worth most. `common` are those that other pages of the site have too."""
    if not any(block.zone == "main" and not block.linked and block.size > 25 for block in page.blocks):
        return None
    main_text = _main_text(document)
    worth = [_worth(block, block.plain in main_text, block in common) for block in page.blocks]
    sums = [0.0, *accumulate(worth)]

    def score(box: Box) -> float:
        total = sums[box.end] - sums[box.start]
        # Each further block has to earn its place.
        return total * (1.1 if any(name in box.name for name in _NAMED) else 1) - 2 * (box.end - box.start)

    whole = (box for box in reversed(page.boxes) if box.end > box.start and box.tag not in ("p", "li", "ul", "ol"))
    best = max(whole, key=score, default=None)
    if best is None or score(best) <= 0:
        return None
    best = _without_tail(page, best, sums)
    # Of the wrappers around one text, the one with a name is likeliest to hold the next ad's text too.
    wrappers = [best]
    while (above := wrappers[-1].parent) and (above.start, above.end) == (best.start, best.end):
        wrappers.append(above)
    return next((box for box in wrappers if box.name), wrappers[-1])


def _without_tail(page: Outline, body: Box, sums: list[float]) -> Box:
    """Steps into the child that is the ad, where all that follows it is in other boxes, and is not about a job."""
    for box in page.boxes:
        if box.parent is not body or box.tag in ("p", "ul", "ol"):
            continue
        if sums[box.end] - sums[box.start] < 0.7 * (sums[body.end] - sums[body.start]):
            continue
        before, after = page.blocks[body.start : box.start], page.blocks[box.end : body.end]
        goes_on = (
            block.box is body or (block.box.tag == "p" and block.box.parent is body) or words.AD_TALK.search(block.text)
            for block in after
            if is_prose(block) or (block.box.tag == "li" and block.zone == "main" and not block.linked)
        )
        if any(map(is_prose, before)) or any(goes_on) or any(block.section for block in before + after):
            break
        body = box
    return body


def _main_text(document: Document) -> str:
    """trafilatura's opinion, which is the costly part of finding."""
    with warnings.catch_warnings(action="ignore"):  # of a SOCKS proxy, which only its own downloader would use
        import trafilatura

    markup = document.text if len(document.text) < _MAX_MARKUP else _without_scripts(document)
    text = trafilatura.extract(markup, fast=True, favor_recall=True, include_comments=False) if markup else None
    return words.plain(text or "")


def _without_scripts(document: Document) -> str:
    tree = document.html.clone()
    tree.strip_tags(["script", "style", "svg"])
    markup = tree.html or ""
    return markup if len(markup) < _MAX_MARKUP else ""


def _worth(block: Block, in_main_text: bool, is_common: bool) -> float:
    if block.zone != "main":
        return -2
    if block.linked:
        return -15
    if block.is_furniture:
        return -150
    if block.section:
        return 120 + block.size
    if is_common:
        return -0.2 * block.size
    talks = block.size >= 25 and bool(words.AD_TALK.search(block.text))
    if in_main_text or talks or (block.box.tag == "li" and block.size >= 25):
        return block.size - 20 * (block.size < 25)
    return 0.3 * block.size - 25


def read_body(page: Outline, body: Box, title: Block | None) -> list[Block]:
    blocks = page.inside(body)
    if title and body.start <= title.at < body.end:
        before = blocks[: title.at - body.start]
        if not any(block.section for block in before) and sum(map(is_prose, before)) < 2:
            blocks = blocks[len(before) + 1 :]
    cards = _cards(blocks)
    if title and 0 < body.start - title.at <= _OPENING:
        # A banner may hold the first paragraph with the title.
        between = page.blocks[title.at + 1 : body.start]
        blocks = [block for block in between if is_prose(block) and block.text.endswith((".", "。"))] + blocks
    kept = [
        block
        for block in blocks
        if (block.zone == "main" or (block.zone == "side" and block.section))
        and block not in cards
        and not block.is_furniture
        and not (block.size < 100 and words.CONTROL.fullmatch(block.text))
    ]
    while kept and (_is_a_link(kept[-1]) or (kept[-1].heading and kept[-1].size < _PROSE)):
        kept.pop()
    return kept[next((at for at, block in enumerate(kept) if not _is_a_link(block)), 0) :]


def as_html(blocks: list[Block]) -> str:
    """With their headings, lists, emphasis and links. It is not yet safe."""
    groups = ((in_list, "".join(map(_element, its))) for in_list, its in groupby(blocks, _is_an_item))
    return "".join(f"<ul>{markup}</ul>" if in_list else markup for in_list, markup in groups)


def _is_an_item(block: Block) -> bool:
    box = block.box
    while box.parent and box.tag != "li" and box.start == block.at:
        box = box.parent
    return box.tag == "li" and box.end - box.start <= 3


def _element(block: Block) -> str:
    tag = "li" if _is_an_item(block) else f"h{block.heading}" if block.heading else "p"
    pieces = []
    for text, href, bold in block.run:
        piece = f"<strong>{html.escape(text)}</strong>" if bold and text.strip() else html.escape(text)
        pieces.append(f'<a href="{html.escape(href)}">{piece}</a>' if href else piece)
    return f"<{tag}>{''.join(pieces).strip()}</{tag}>"


def _is_a_link(block: Block) -> bool:
    return block.linked and "@" not in block.text


def _kind(block: Block) -> tuple[str, ...]:
    above = block.box.parent
    return (block.box.tag, block.box.name[:12], above.tag if above else "", str(block.heading))


def job_links(blocks: list[Block]) -> list[Block]:
    """Links to jobs that are dressed alike."""
    links = [block for block in blocks if block.linked and block.size < 150 and words.ROLE.search(block.text)]
    kinds = Counter(map(_kind, links))
    return [block for block in links if kinds[_kind(block)] > 1]


def _cards(blocks: list[Block]) -> set[Block]:
    """Each link to another job, with the few lines around it."""
    links = job_links(blocks)
    places = {link.at for link in links}
    first = blocks[0].at if blocks else 0
    cards: set[Block] = set()
    for link in links:
        box = link.box
        while (above := box.parent) and above.end - above.start <= 8 and above.start >= first:
            around = blocks[above.start - first : above.end - first]
            if any(block.section for block in around) or len(places.intersection(range(above.start, above.end))) > 1:
                break
            box = above
        cards.update(blocks[max(box.start - first, 0) : box.end - first])
    return cards


def rivals(page: Outline, title: Block) -> int:
    """How many other job titles are dressed as this one is."""
    alike = (block for block in page.blocks if block.zone == title.zone and _kind(block) == _kind(title))
    titles = {
        block.plain for block in alike if block.size < 120 and words.ROLE.search(block.text) and not block.section
    }
    return len(titles - {title.plain}) if title.heading or title.linked or title.box.name else 0


def has_rows(blocks: list[Block]) -> bool:
    """Whether many of the blocks are links that are dressed alike, as in a list in any language."""
    return any(count >= 5 for count in Counter(_kind(block) for block in blocks if block.linked).values())
