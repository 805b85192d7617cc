"""Finds an ad's company, place, pay, type and dates: by a label, by an element's name, or beside the title."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import count

from crawler.extraction.finding import words
from crawler.extraction.finding.outline import Block, Box, Outline
from crawler.extraction.finding.titles import Head

Fact = tuple[str, str, str]
"""A field's name, its value, and where that came from."""

_LONGEST = 160
_NEAR = 8
_MAX_LABELS = 50
_SHORT_TEXT = re.compile(r">\s*+([^<>:：]{2,40}+)(?:[:：]|<(?!/a>))")
_BETWEEN_FACTS = re.compile(r"\s[|·•｜]\s|\s?[·•｜]\s?")
_LABELLED = re.compile(r"(.{2,32}?)\s?[:：】]\s*(.+)")
_DATED = re.compile(r"((?:posted|published|closes|closing|apply by|applications close|expires)(?: on)?) (.+)", re.I)
_NAMES = {
    "company": re.compile(
        r"(?:company|employer|advertiser|org(?:ani[sz]ation)?)[-_]?name|(?:^|[ _-])(?:company|employer)(?: |$)"
    ),
    "location": re.compile(r"location|(?<![a-z])(?:city|map-marker|map-pin|geo-alt)"),
    "salary": re.compile(r"salary|compensation"),
    "employment_type": re.compile(r"(?:employment|job|work|contract)[-_]?type|commitment"),
    "posted": re.compile(r"posted|published"),
    "valid_through": re.compile(r"closing[-_]?date|deadline"),
}
_NOT_THE_AD = re.compile(r"search|filter|facet|select|logo|rating|review|about|footer|label|contact")
_NO_VALUE = re.compile(
    r"\W*(?:n/?a|none|all(?: \w+)?|any|tb[acd]|not specified|see below|(?:select|search|view) .*)?\W*", re.I
)
_MONEY = re.compile(
    r"(?:from |up to )?[A-Z]{0,3} ?[$€£¥] ?\d[\d,.]*k?"
    r"(?: ?(?:[-–]|to) ?[A-Z]{0,3}[$€£¥]? ?\d[\d,.]*k?"
    r"|(?= ?(?:/|per |an? )))[\w /+.]{0,25}"
    r"|\d[\d.]*[k千万]?-\d[\d.]*(?:k|[千万元]/[月年天])",
    re.I,
)
_COMPANY = re.compile(
    r"[^.:]{2,70}\b(?:Ltd|Limited|Inc|LLC|GmbH|PLC|Corp|Corporation)\.?|\S{2,30}(?:有限公司|株式会社)|株式会社\S{2,20}"
)
_STATES = (
    "AL AK AZ AR CA CO CT DC DE FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM NY NC ND OH OK "
    "OR PA RI SC SD TN TX UT VT VA WA WV WI WY ON BC AB QC NSW VIC QLD TAS SA NT ACT US USA UK UAE"
).replace(" ", "|")
_TOWN_AND_STATE = re.compile(rf"(?:[A-Z][\w.'’-]+,? ){{1,4}}(?:{_STATES})\b(?:,? [\w -]{{2,14}})?")
_CHINESE_PLACE = re.compile(
    r"(?:北京|上海|深圳|[广廣]州|杭州|成都|南京|武[汉漢]|西安|天津|重[庆慶]|[苏蘇]州|[台臺][北中南灣]|新[北竹界]|高雄"
    r"|香港|九[龙龍]|東京都)"
    r"(?:[ ·/-]?\w{0,6}[市区區县縣])?|\w{2,3}[省県府]\w{1,6}[市区]"
)
_WHOLE_PLACE = re.compile(r"\w, \w")
_BASED = re.compile(
    r"\b(?:role|position|job|you will|you['’]ll)\b[^.]{0,60}\b(?:based|located|on-?site|office|facility) "
    r"(?:in|at|out of) (?:our )?((?:[A-Z][\w'’-]+,? ?){1,5})"
)
_NAME = r"[A-Z][\w&'’-]*(?: [A-Z&][\w&'’-]*){0,3}"
_ACTOR = re.compile(rf"^About ({_NAME}):?$|^({_NAME}) is (?:seeking|looking for|hiring) ", re.M)
_NO_ACTOR = re.compile(r"(?i)\b(?:the|this|our|us|you|your|who|role|job|position|team|company|department|client)\b")
_BOARD = re.compile(r"(?i)jobs?\b|\bjob|転職|求人|人才|人力[银銀]行|直聘")
_WORK_MODE = re.compile(r"\s?\(?\b(?:fully |100% )?(?:remote|hybrid|on-?site)\b\)?\s?", re.I)


def has_label(markup: str, wanted: Sequence[str]) -> bool:
    """A quick look, which spares most pages their outline."""
    return any(words.label_of(text.replace("&nbsp;", " ")) in wanted for text in set(_SHORT_TEXT.findall(markup)))


def is_value(name: str, text: str) -> bool:
    if not 1 < len(text) <= _LONGEST or _NO_VALUE.fullmatch(text) or text.endswith((":", "：", "?")) or "{{" in text:
        return False
    if words.label_of(text) or words.SECTION.fullmatch(text) or words.CONTROL.fullmatch(text):
        return False
    if name in ("posted", "valid_through"):
        return len(text) < 70 and bool(words.DATE.search(text))
    if name == "reference":
        return len(text) < 40 and text.count(" ") < 2 and any(map(str.isdigit, text))
    if name == "salary":
        return bool(words.PAY.search(text))
    is_sentence = text.endswith(("。", "!")) or len(text.split()) > (14 if name == "location" else 8)
    return not is_sentence and any(map(str.isalpha, text)) and not text.startswith("http")


def in_lines(lines: Sequence[str]) -> Iterator[Fact]:
    """As in "Location: Perth"."""
    for text in lines:
        for piece in _BETWEEN_FACTS.split(text) if len(text) < 400 else ():
            found = _LABELLED.fullmatch(piece) or _DATED.fullmatch(piece)
            if found and (name := words.label_of(found[1])) and is_value(name, found[2]):
                yield name, found[2], f'the label "{found[1].strip()}"'


def labelled(page: Outline) -> Iterator[Fact]:
    labels = count()
    for block in page.blocks:
        if block.zone not in ("main", "side"):
            continue
        parts = block.parts[:_MAX_LABELS]
        for at, part in enumerate(parts if len(parts) > 1 else ()):
            # A label in an element of its own needs no colon.
            if (name := words.label_of(part)) and (at == 0 or part.endswith((":", "："))) and not block.linked:
                rest = parts[at + 1 :]
                end = next((n for n, one in enumerate(rest) if n and (words.label_of(one) or one[-1] in ":：")), None)
                value = _BETWEEN_FACTS.split(" ".join(rest[:end]).replace(" ,", ",").strip(" :：-–|"))[0]
                if is_value(name, value) and (not value[0].islower() or name in ("salary", "reference")):
                    yield name, value, f'the label "{part.strip(" :：")}"'
        yield from in_lines([block.text])
        if (name := words.label_of(block.text)) and not block.linked and block.box.tag not in ("label", "button"):
            if next(labels) > _MAX_LABELS:
                return
            value = next((text for text in _values_after(page, block) if is_value(name, text)), "")
            if value:
                yield name, value, f'the label "{block.text.strip(" :：")}"'


def _values_after(page: Outline, label: Block) -> Iterator[str]:
    cell: Box | None = label.box
    while cell and cell.tag not in ("th", "td") and cell.end - cell.start == 1:
        cell = cell.parent
    row = cell.parent if cell and cell.tag in ("th", "td") else None
    if cell and row and row.end - row.start > 1 and row.node.css_first("td") is None:
        # A row of headings, above a row of values.
        below = next(
            (box for box in page.boxes if box.tag == "tr" and box.start == row.end and box.end > box.start), None
        )
        cells = [[box for box in page.boxes if box.parent is one] for one in (row, below) if one]
        if below and len(cells[0]) == len(cells[1]):
            yield " ".join(page.parts_of(cells[1][cells[0].index(cell)]))
        return
    following = [block for block in page.blocks[label.at + 1 : label.at + 5] if block.zone == label.zone]
    if (
        not following
        or following[0].at != label.at + 1
        or (following[0].heading and following[0].heading <= label.heading)
    ):
        return
    first = following[0]
    # Badges may stand between a term and its definition.
    defined = next((block for block in following if block.box.tag == "dd"), None)
    if defined and not any(block.heading or block.bold for block in following[: defined.at - first.at]):
        first = defined
    holder = first.box
    while holder.parent and holder.parent.start == first.at:
        holder = holder.parent
    if holder.tag in ("dd", "td", "ul") and holder.end - holder.start > 1:
        yield ", ".join(block.text for block in page.inside(holder))
    if not _LABELLED.fullmatch(first.text) or words.DATE.search(first.text):
        yield first.text.lstrip(":： ")


def named(page: Outline, title: Block | None) -> Iterator[Fact]:
    """Those nearest to the title first."""
    found = []
    for box in page.boxes:
        name = _field_named(box.name) if box.name else None
        if name is None:
            continue
        # An icon names the text beside it.
        holder = box
        while holder.end == holder.start and holder.parent and holder.tag in ("i", "span", "img", "div"):
            holder = holder.parent
        blocks = page.inside(holder) if holder.end - holder.start <= 2 else []
        if not blocks or any(block.zone not in ("main", "side") or block is title for block in blocks):
            continue
        if holder is not box and (box.tag not in ("i", "img") and "icon" not in box.name):
            continue
        parts = [part for part in page.parts_of(holder) if not words.label_of(part)]
        value = " ".join(parts).replace(" ,", ",").strip(" :：-–|·•,")
        value = next((said for field, said, _ in in_lines([value]) if field == name), value)
        if is_value(name, value) and not words.NO_TITLE.fullmatch(value):
            distance = abs(box.start - title.at) if title else 0
            found.append((distance, box.last_part - box.first_part, (name, value, "an element that is named for it")))
    return (fact for _, _, fact in sorted(found))


@lru_cache(maxsize=4096)
def _field_named(name: str) -> str | None:
    return None if _NOT_THE_AD.search(name) else next((field for field, it in _NAMES.items() if it.search(name)), None)


def beside_title(page: Outline, title: Block) -> Iterator[Fact]:
    """Values that need no label, as they can be nothing else."""
    after = [block for block in page.blocks[title.at : title.at + 4 * _NEAR] if block.zone in ("main", "side")]
    for block in [*after[:_NEAR], *page.blocks[max(title.at - 2, 0) : title.at]]:
        if block.size > _LONGEST or block.zone not in ("main", "side"):
            continue
        texts = (
            block.parts[1:] if block is title else [*filter(_WHOLE_PLACE.search, block.parts), block.text, *block.parts]
        )
        for piece in (piece.strip(" -–|,") for text in texts for piece in _BETWEEN_FACTS.split(text)):
            shapes = {
                "location": is_place(piece),
                "employment_type": words.WORK_TYPE.fullmatch(piece),
                "salary": _MONEY.fullmatch(piece),
                "company": _COMPANY.fullmatch(piece) and not words.NO_TITLE.fullmatch(piece),
            }
            yield from ((name, piece, "the text beside the title") for name, fits in shapes.items() if fits)


def is_place(text: str) -> bool:
    if not 1 < len(text) < 70 or words.ROLE.search(text) or _COMPANY.fullmatch(text):
        return False
    place = _WORK_MODE.sub(" ", text).strip(" ,-–/()")
    if not place:
        return "remote" in text.lower()
    *towns, last = (part.strip() for part in place.split(","))
    are_names = all(town[:1].isupper() and len(town.split()) < 5 for town in towns)
    is_known = last.casefold() in _places() or (bool(towns) and towns[0].casefold() in _places() and len(last) < 25)
    return bool((are_names and is_known) or _TOWN_AND_STATE.fullmatch(place) or _CHINESE_PLACE.fullmatch(place))


@cache
def _places() -> frozenset[str]:
    """Countries, and the cities that time zones are named for."""
    folder = files("tzdata") / "zoneinfo"
    rows = [
        row.split("\t")
        for name in ("iso3166.tab", "zone.tab")
        for row in (folder / name).read_text("utf-8").split("\n")
    ]
    names = (
        row[1] if len(row) == 2 else row[2].rpartition("/")[2] for row in rows if len(row) > 1 and row[0][:1] != "#"
    )
    return frozenset(
        {name.replace("_", " ").casefold() for name in names} | {"united kingdom", "england", "south korea"}
    )


def in_head(head: Head, title: str, lines: Sequence[str], near: Sequence[str]) -> Iterator[Fact]:
    """A page's <title> may name a board as well as the employer, so the ad has to name the same company."""
    rests = Head(tuple(one.replace(title, " | ") for one in head.titles), "").pieces
    pieces = [piece.strip(" -–|:,") for piece in rests]
    yield from (("location", piece, "the page's <title>") for piece in pieces if is_place(piece))
    text = " ".join(lines)
    for piece in sorted([*pieces, head.site], key=lambda piece: not _COMPANY.fullmatch(piece)):
        name = re.sub(r"(?i)^(?:careers?|jobs?)(?: at| with)?\b|\b(?:careers?|jobs?)$|招聘.?$", "", piece).strip()
        short = re.sub(r",? (?:Pty |Co\.,? )?(?:Ltd|Limited|Inc|LLC|GmbH|Corp)\.?$", "", name)
        if not is_value("company", name) or is_place(name) or words.NO_TITLE.fullmatch(name) or short in title:
            continue
        is_named = re.search(rf"(?<![A-Za-z]){re.escape(short)}(?![A-Za-z])", text) or name in near
        if is_named and not _BOARD.search(name) and not words.ROLE.search(name) and not words.WORK_TYPE.fullmatch(name):
            yield "company", name, "the page's <title>"


def in_prose(lines: Sequence[str], near: Sequence[str]) -> Iterator[Fact]:
    """`near` are the texts beside the title. One that the ad speaks of as an actor is the employer."""
    text = "\n".join(lines)[:20_000]
    places = (found[1].strip(" ,") for found in _BASED.finditer(text))
    yield from (("location", place, "a sentence of the ad") for place in places if is_place(place))
    for name in near:
        if name[0].isupper() and is_value("company", name) and not is_place(name) and not words.ROLE.search(name):
            quoted = re.escape(name)
            if re.search(
                rf"\b(?:About|At|Join) {quoted}(?:$|[,:])|\b{quoted} is (?:an?|looking|seeking|hiring) ", text, re.M
            ):
                yield "company", name, "the text beside the title"
    for found in _ACTOR.finditer(text):
        name = found[1] or found[2]
        if is_value("company", name) and not _NO_ACTOR.search(name) and not is_place(name) and text.count(name) > 1:
            yield "company", name, "a sentence of the ad"
