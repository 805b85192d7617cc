"""What a site's pages have taught: where their descriptions are, and which lines they all have."""

import re
from dataclasses import replace

from xxhash import xxh32_intdigest

from crawler.config.site import Layout
from crawler.extraction.document import Document
from crawler.extraction.finding.descriptions import is_prose
from crawler.extraction.finding.outline import Block, Box, Outline, outline_of

_SELECTORS = 4
_COMMON_LINES = 100
# A name with a long number in it belongs to one ad.
_NAME = re.compile(r"(?!.*\d{3})[A-Za-z_][\w-]{0,60}", re.A)


def _mark(block: Block) -> int:
    return xxh32_intdigest(block.text.encode())


def common_blocks(layout: Layout, page: Outline) -> set[Block]:
    marks = set(layout.common)
    return {block for block in page.blocks if _mark(block) in marks} if marks else set()


def outline_for(layout: Layout, document: Document) -> tuple[Outline, Box | None]:
    """The page's outline, and the element of a learned selector, if one holds the ad's text."""
    matches = (document.html.css(selector) for selector in layout.selectors)
    for node in (nodes[0] for nodes in matches if len(nodes) == 1):
        page = outline_of(document.html, node)
        box = next((box for box in page.boxes if box.node.mem_id == node.mem_id), None)
        if box and box.end > box.start and _holds_the_text(page, box, common_blocks(layout, page)):
            return page, box
    return outline_of(document.html), None


def _holds_the_text(page: Outline, box: Box, common: set[Block]) -> bool:
    """The sections, and most of what only this page says."""

    def own(blocks: list[Block]) -> list[Block]:
        return [one for one in blocks if one not in common and one.zone == "main" and (one.section or is_prose(one))]

    outside = own(page.blocks[: box.start] + page.blocks[box.end :])
    lost = sum(block.size for block in outside)
    if any(block.section for block in outside):
        return False
    return not lost or lost <= 0.15 * (lost + sum(block.size for block in own(page.inside(box))))


def taught(layout: Layout, document: Document, page: Outline, body: Box) -> Layout:
    """The layout, with what a page on which the description was found adds to it."""
    selector = _selector(document, body)
    if selector is None or (selector not in layout.selectors and len(layout.selectors) >= _SELECTORS):
        # The oldest gives way, as after a redesign.
        layout = replace(layout, selectors=layout.selectors[: _SELECTORS - 1]) if selector else layout
    if selector is None or selector in layout.selectors:
        return layout
    around = [*page.blocks[: body.start], *page.blocks[body.end :]]
    marks = [_mark(block) for block in around if block.zone == "main" and (block.section or is_prose(block))]
    return Layout((selector, *layout.selectors), tuple(dict.fromkeys([*marks, *layout.common]))[:_COMMON_LINES])


def _selector(document: Document, body: Box) -> str | None:
    """The shortest path of names that leads to this element alone; else its path by position."""
    for by_position in (False, True):
        steps: list[str] = []
        box: Box | None = body
        while box and _NAME.fullmatch(box.tag) and len(steps) < 12:
            steps.insert(0, _step(box, by_position))
            selector = " > ".join(steps)
            is_named = "." in selector or "#" in selector or box.tag in ("main", "article", "body")
            if is_named and len(document.html.css(selector)) == 1:
                return selector
            box = box.parent
    return None


def _step(box: Box, by_position: bool) -> str:
    attributes = box.node.attrs
    if _NAME.fullmatch(attributes.sget("id")):
        return f"{box.tag}#{attributes.sget('id')}"
    classes = [name for name in attributes.sget("class").split() if _NAME.fullmatch(name)] if box.tag != "body" else []
    step = ".".join([box.tag, *classes[:2]])
    if not by_position or box.node.parent is None:
        return step
    like = [node.mem_id for node in box.node.parent.iter() if node.tag == box.tag]
    return f"{step}:nth-of-type({like.index(box.node.mem_id) + 1})"
