"""A page as a row of text blocks, each with what the markup says about it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal

from selectolax.lexbor import LexborNode

from crawler.extraction.finding import words
from crawler.extraction.text import line

Zone = Literal["main", "side", "form", "hidden", "jobs", "chrome"]
"""`jobs` holds other jobs. A `side` may hold the ad's title and facts, but not its description."""

Piece = tuple[str, str, bool]
"""A text node, where it links to, and whether it is bold."""

MAX_ELEMENTS = 20_000

_SKIPPED = frozenset(
    "script style noscript template iframe head svg select textarea video audio canvas object -comment".split()  # noqa: SIM905
)
_BLOCKS = frozenset(
    """address article aside blockquote body br button caption center dd details dialog div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol p pre section summary table tbody td th tr
    ul""".split()  # noqa: SIM905
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_ZONE_TAGS: dict[str, Zone] = {
    "nav": "chrome",
    "footer": "chrome",
    "dialog": "chrome",
    "aside": "side",
    "header": "side",
    "button": "side",
    "form": "form",
}
_ZONE_NAMES: dict[Zone, re.Pattern[str]] = {
    "jobs": re.compile(r"similar|related|recommend|(?:other|more|latest|recent|featured)[-_]?(?:jobs|vacanc|posi)"),
    "chrome": re.compile(
        r"cookie|consent|onetrust|gdpr|footer|contentinfo|breadcrumb|newsletter|navigation|navbar|tooltip"
        r"|(?<![a-z])(?:g?nav|menu|modal|popup|dialog|shar(?:e|ing)|social|subscribe|comments?|promo"
        r"|job-?alerts?)(?![a-z])"
    ),
    "side": re.compile(r"side-?bar|complementary"),
    "hidden": re.compile(r"(?<!\S)(?:hidden|hide|d-none|ng-hide|sr-only|visually-?hidden|screen-reader-text)(?!\S)"),
}
# Such names say what an element has, or how a wide screen shows it.
_NOT_A_NAME = re.compile(r"(?<!\S)\S*(?:\b(?:has|with|no|without)[-_]|[:\[])\S*")
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)")
_ICON_FONT = re.compile(r"material-(?:icons|symbols)")
_NAMING = (
    "class",
    "id",
    "role",
    "itemprop",
    "data-automation",
    "data-automation-id",
    "data-testid",
    "data-qa",
    "data-ui",
)
_FORM_HEADING = re.compile(r"(?i)apply\b|(?:job |online )?application\b|submit your|(?:立即|在[线線])?申[请請]")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")


@dataclass(eq=False)
class Box:
    """An element, and the blocks from `start` up to `end` that it has text in."""

    node: LexborNode
    tag: str
    name: str
    """Its classes, id and test hooks, in lower case."""
    parent: "Box | None"
    start: int
    first_part: int
    end: int = 0
    last_part: int = 0
    zone: Zone = "main"
    inputs: int = 0


@dataclass(eq=False)
class Block:
    """One line, as a browser would break the text."""

    at: int
    text: str
    parts: list[str]
    """Its text nodes."""
    box: Box
    """The innermost element around its first word."""
    heading: int
    linked: bool
    bold: bool
    run: list[Piece]
    zone: Zone = "main"
    size: int = field(init=False)
    section: str | None = field(init=False)
    """Its opening words, if they are a heading that ads have."""

    def __post_init__(self) -> None:
        self.size = words.size(self.text)
        opening = self.text.partition(":")[0].partition("：")[0]
        marked = self.heading or self.bold or opening != self.text or self.size < 28
        in_list = self.box.tag == "li" and not self.bold
        may_be = marked and not in_list and not self.linked and len(opening) < 70
        self.section = _section(opening) if may_be else None

    @cached_property
    def plain(self) -> str:
        return words.plain(self.text)

    @cached_property
    def is_furniture(self) -> bool:
        return self.size < 600 and words.is_furniture(self.text)


@lru_cache(maxsize=4096)
def _section(opening: str) -> str | None:
    return words.plain(opening) if words.SECTION.fullmatch(opening) else None


@dataclass
class Outline:
    blocks: list[Block] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    """In page order."""
    parts: list[str] = field(default_factory=list)

    def inside(self, box: Box) -> list[Block]:
        return self.blocks[box.start : box.end]

    def parts_of(self, box: Box) -> list[str]:
        return self.parts[box.first_part : box.last_part]


def outline_of(root: LexborNode, body: LexborNode | None = None) -> Outline:
    """Given the element that holds the ad's text, it leaves out the menus and footers that could not hold an ad."""
    page = _Walk(root, body).over(root)
    _mark_zones(page)
    return page


def _with_ancestors(node: LexborNode | None) -> Iterator[int]:
    while node is not None:
        yield node.mem_id
        node = node.parent


class _Walk:
    def __init__(self, root: LexborNode, body: LexborNode | None) -> None:
        self.page = Outline()
        self.needed = {one for node in (body, *root.css("h1")) for one in _with_ancestors(node)} if body else set()
        self.longest_left_out = 0.4 * len(body.text(strip=True)) if body else 0
        self.run: list[Piece] = []
        self.parts: list[str] = []
        self.first: Box | None = None
        self.heading = self.linked = self.bold = 0

    def over(self, root: LexborNode) -> Outline:
        page = self.page
        box = Box(root, "html", "", None, 0, 0)
        page.boxes.append(box)
        child = root.first_child
        # For each open element: its heading level, its link, and whether it is in bold or in <pre>.
        styles = [(0, "", False, False)]
        while True:
            while child is not None and len(page.boxes) < MAX_ELEMENTS:
                tag = child.tag or ""
                if tag == "-text":
                    self._add(child.text_content or "", box, *styles[-1])
                elif tag not in _SKIPPED and not _ICON_FONT.search(name := _name(attributes := child.attributes)):
                    if tag == "br" and styles[-1][0] and len("".join(self.parts)) < 80:
                        self.run.append((" ", "", False))  # a heading is one title on however many lines
                        child = child.next
                        continue
                    zone = _zone(tag, name, attributes)
                    if tag in _BLOCKS:
                        self._break()
                        if zone == "chrome" and self._leaves_out(child):
                            child = child.next
                            continue
                    box = Box(child, tag, name, box, len(page.blocks), len(page.parts), zone=zone)
                    page.boxes.append(box)
                    heading, href, bold, pre = styles[-1]
                    href = (attributes.get("href") or "").partition("#")[0] if tag == "a" else href
                    bold = bold or tag in ("b", "strong", "th", "dt")
                    styles.append((_HEADINGS.get(tag, heading), href, bold, pre or tag == "pre"))
                    child = child.first_child
                    continue
                child = child.next
            if box.tag in _BLOCKS or box.parent is None:
                self._break()
            box.last_part = len(page.parts)
            box.end = len(page.blocks) + bool(self.parts) if box.last_part > box.first_part else box.start
            if box.parent is None:
                return page
            box.parent.inputs += box.inputs + (box.tag == "input")
            child, box = box.node.next, box.parent
            styles.pop()

    def _leaves_out(self, node: LexborNode) -> bool:
        if not self.needed or node.mem_id in self.needed:
            return False
        return node.tag in ("nav", "footer") or len(node.text(strip=True)) < self.longest_left_out

    def _add(self, text: str, box: Box, heading: int, href: str, bold: bool, pre: bool) -> None:
        for number, piece in enumerate(text.split("\n") if pre else [text]):
            if number:
                self._break()
            self.run.append((piece, href, bold))
            if not piece.isspace() and (part := line(piece)):
                if not self.parts:
                    self.first, self.heading = box, heading
                self.parts.append(part)
                self.page.parts.append(part)
                self.linked += bool(href) * len(part)
                self.bold += bold * len(part)

    def _break(self) -> None:
        if self.parts and self.first:
            text = self.parts[0] if len(self.run) == 1 else line("".join(piece for piece, _, _ in self.run))
            most = 0.7 * sum(map(len, self.parts))
            blocks = self.page.blocks
            blocks.append(
                Block(
                    len(blocks),
                    text,
                    self.parts,
                    self.first,
                    self.heading,
                    self.linked > most,
                    self.bold > most,
                    self.run,
                )
            )
            self.parts, self.linked, self.bold = [], 0, 0
        self.run = []


def _name(attributes: dict[str, str | None]) -> str:
    return _lowered(" ".join(filter(None, map(attributes.get, _NAMING)))[:400]) if attributes else ""


@lru_cache(maxsize=4096)
def _lowered(name: str) -> str:
    return _CAMEL.sub("-", name).lower()


def _zone(tag: str, name: str, attributes: dict[str, str | None]) -> Zone:
    if tag in ("body", "main"):
        return "main"
    zone = _named_zone(name) or _ZONE_TAGS.get(tag, "main")
    if _ZONE_TAGS.get(tag) == "chrome":
        return "chrome"
    hidden = "hidden" in attributes or "display:none" in (attributes.get("style") or "").replace(" ", "")
    return "hidden" if hidden and zone == "main" else zone


@lru_cache(maxsize=4096)
def _named_zone(name: str) -> Zone | None:
    own = _NOT_A_NAME.sub("", name)
    zone = next((zone for zone, pattern in _ZONE_NAMES.items() if pattern.search(own)), None)
    return None if zone == "hidden" and _SHOWN_WHEN_WIDE.search(name) else zone


def _mark_zones(page: Outline) -> None:
    """The outermost zone decides, unless it is a side."""
    prose = sum(block.size for block in page.blocks if not block.linked)
    decided, weighed = 0, 0
    for box in page.boxes:
        if box.zone == "main" and box.inputs > 1 and _opens_a_form(page.inside(box)[:1]):
            box.zone = "form"
        if box.zone == "main" or box.end <= max(box.start, decided):
            continue
        # Zones within zones are each weighed whole.
        if (weighed := weighed + box.end - box.start) > 10 * MAX_ELEMENTS:
            break
        blocks = page.inside(box)
        is_a_few_words = box.tag not in _BLOCKS and sum(len(block.parts) for block in blocks) > len(page.parts_of(box))
        if is_a_few_words or _holds_the_ad(box, blocks, prose):
            box.zone = "main"
            continue
        for block in blocks:
            block.zone = box.zone
        decided = decided if box.zone == "side" else box.end
    _mark_other_jobs(page)
    _mark_copies(page)


def _mark_copies(page: Outline) -> None:
    """Some site builders write a part once for each width of screen."""
    last: dict[Box | None, Box] = {}
    for box in page.boxes:
        if box.end == box.start or box.tag not in _BLOCKS or box.tag in ("td", "th", "tr", "li"):
            continue
        before, last[box.parent] = last.get(box.parent), box
        if before and before.end <= box.start and page.parts_of(before) == page.parts_of(box):
            shown = any(block.zone == "main" for block in page.inside(before)) or before.zone == "chrome"
            for block in page.inside(box) if shown else ():
                block.zone = box.zone = "chrome"


def _opens_a_form(first: list[Block]) -> bool:
    return any(block.box.tag == "label" or (block.heading and _FORM_HEADING.match(block.text)) for block in first)


def _holds_the_ad(box: Box, blocks: list[Block], prose: int) -> bool:
    """A form may wrap a whole page, a tab may be hidden, and a wrapper may be named for its menu."""
    sections = len({block.section for block in blocks} - {None})
    own = sum(block.size for block in blocks if not block.linked)
    has_h1 = any(block.heading == 1 and not block.linked for block in blocks)
    if box.zone == "jobs" or box.tag in ("nav", "footer") or re.search("cookie|consent|onetrust", box.name):
        return has_h1 and own > 0.5 * prose
    if box.tag == "header" and box.zone == "side" and has_h1 and sum(block.linked for block in blocks) < 3:
        return True
    if box.zone == "hidden":
        return own > 0.8 * prose or (sections > 0 and own > 100)
    if box.zone == "chrome" and has_h1 and own <= 0.6 * prose:
        box.zone = "side"
    return own > 0.6 * prose or (sections > 1 and own > 0.3 * prose)


def _mark_other_jobs(page: Outline) -> None:
    """From a heading such as "Similar jobs" to the end of the element that holds it and what it announces."""
    for block in page.blocks:
        if block.zone in ("main", "side") and block.size < 90 and words.OTHER_JOBS.fullmatch(block.text):
            box = block.box
            while box.parent and box.end <= block.at + 1:
                box = box.parent
            for other in [block] if block.linked else page.blocks[block.at : box.end]:
                if other.heading == 1 or (other.section and box.start < block.at):
                    break
                other.zone = "jobs"
