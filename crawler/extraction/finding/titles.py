"""Finds an ad's title among a page's headings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from crawler.extraction.document import Document
from crawler.extraction.finding import words
from crawler.extraction.finding.outline import Block, Box, Outline
from crawler.extraction.text import line

_LONGEST = 200
_SEPARATOR = re.compile(
    r"\s[-–—|·•»>/@]+\s|\s?[|｜_]\s?|:\s|\s(?:at|in|bei|chez|en|hiring|job in)\s|(?<=[^\x00-\x7f])-"
)
_NAMED = re.compile(r"(?:job|position|posting|vacancy|offer|role)[\w-]{0,12}(?:title|name|headline)")
_HOME = re.compile(r"(?:https?://[^/]+)?/?")
_PREFIX = re.compile(
    r"^(?:(?:job|position|role)(?: title| opening)?|vacancy|(?:we(?:['’]re| are) |now )?hiring|招聘"
    r"|[职職]位(?:名[称稱])?)\s?[:：]\s*",
    re.I,
)


@dataclass(frozen=True)
class Title:
    text: str
    block: Block | None
    """None if only the page's <title> has it."""
    score: float


@dataclass(frozen=True)
class Head:
    """What a page calls itself and its site."""

    titles: tuple[str, ...]
    site: str

    @property
    def pieces(self) -> list[str]:
        return [piece.strip() for title in self.titles for piece in _SEPARATOR.split(title) if piece.strip()]


def head_of(document: Document) -> Head:
    metas = {
        meta.attrs.sget("property") or meta.attrs.sget("name"): line(meta.attrs.sget("content"))
        for meta in document.tags("meta")
    }
    titles = (metas.get("og:title"), line(document.title), metas.get("twitter:title"))
    return Head(tuple(dict.fromkeys(title[:300] for title in titles if title)), metas.get("og:site_name", "")[:100])


def are_alike(one: str, other: str) -> bool:
    """Whether two plain texts are one title. A list may cut it short, or add the place."""
    short, long = sorted((one, other), key=len)
    if not short or words.size(long) > 3 * words.size(short) + 30:
        return False
    if short in long:
        return True
    return 2 * len(short) > 0.8 * (len(short) + len(long)) and SequenceMatcher(None, short, long).ratio() > 0.8


def find_title(page: Outline, head: Head, known: str, body: Box | None = None) -> Title | None:
    """The likeliest title. One that is `known`, from a list or a selector, only has to be found on the page."""
    wanted = words.plain(known)
    stated = [words.plain(title) for title in head.titles]
    pieces = [words.plain(piece) for piece in head.pieces]
    found = []
    for block, text, marked in _candidates(page):
        plain = words.plain(text)
        if not plain or (wanted and not (wanted in plain or plain in wanted or marked)):
            continue
        if wanted and not are_alike(plain, wanted):
            continue
        if plain != wanted and not could_be_title(text):
            continue
        in_head = any(plain in title for title in stated) and words.size(plain) > 3
        is_whole = in_head and any(map(plain.startswith, pieces)) and any(map(plain.endswith, pieces))
        opens_the_ad = body and -3 <= block.at - body.start <= 1 and len(text) < 60 and words.ROLE.search(text)
        if not (marked or is_whole or wanted or opens_the_ad):
            continue
        score = (
            marked
            + 1.5 * in_head
            + is_whole
            + 0.7 * (in_head and any(title.startswith(plain) for title in stated))
            + 2 * bool(words.ROLE.search(text))
            + 3 * (plain == wanted)
            - 4 * (plain == words.plain(head.site))
            - 3 * ("logo" in block.box.name or block.zone == "hidden")
            - 2 * block.linked
            - 3 * (block.linked and any(_HOME.fullmatch(href) for _, href, _ in block.run if href))
            - 1.5 * (text.endswith((".", "。", "?", "!")) or words.size(text) > 110)
            - (_distance(block, body) if body else 0)
        )
        found.append(Title(text, block, score))
    for title in head.titles:
        text = _without_site(title, head.site)
        if are_alike(words.plain(text), wanted) if wanted else words.ROLE.search(text) and could_be_title(text):
            found.append(Title(text, None, 3.4 * (not wanted)))
    return max(found, key=lambda title: title.score, default=None)


def could_be_title(text: str) -> bool:
    if words.label_of(text) or words.CONTROL.fullmatch(text) or words.NO_TITLE.fullmatch(text):
        return False
    return not words.SECTION.fullmatch(text) or bool(words.ROLE.search(text))


def _candidates(page: Outline) -> Iterator[tuple[Block, str, float]]:
    """Each short text, with how strongly the markup calls it a title."""
    labelled = False
    for block in page.blocks:
        if block.zone not in ("main", "side", "hidden") or len(block.text) > _LONGEST:
            continue
        names = f"{block.box.name} {block.box.parent.name if block.box.parent else ''}"
        text = _PREFIX.sub("", block.text)
        marked = max(
            {0: 0.5 * block.bold, 1: 2.5, 2: 1.5, 3: 1.0}.get(block.heading, 0.7),
            0.8 * ("title" in names),
            2.5 * (labelled or text != block.text),
        ) + 1.5 * bool(_NAMED.search(names) and block.box.end - block.box.start == 1)
        labelled = words.label_of(block.text) == "title"
        # A heading often holds a badge, the company or the place in an element of its own.
        several = block.heading and len(block.parts) > 1
        yield block, text, marked - (len(block.parts) > 2 and any(map(words.WORK_TYPE.search, block.parts[1:])))
        if several:
            yield from ((block, part.strip(" -–|"), marked - 0.3) for part in block.parts)


def _distance(block: Block, body: Box) -> float:
    if block.at < body.start:
        return min((body.start - block.at) / 40, 1.5)
    return min((block.at - body.start) / 10, 2.5) if block.at < body.end else 3


def _without_site(title: str, site: str) -> str:
    pieces = [piece for piece in re.split(r"\s[-–—|·»@]\s|\s?[|｜_]\s?|\sat\s", title) if piece and piece != site]
    return _PREFIX.sub("", next((piece for piece in pieces if words.ROLE.search(piece)), pieces[0] if pieces else ""))


def without_company(title: str, company: str) -> str:
    return (company and re.sub(rf"\s(?:[-–—|/@]|at)\s{re.escape(company)}$", "", title)) or title
