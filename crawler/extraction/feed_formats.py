"""Cuts a partner's feed into rows of text, and parses one row.

A row is parsed only if it has changed, and alone, so a malformed one costs no other. A streaming XML parser could do
neither, and would stop at the first bare ampersand.
"""

import csv
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from crawler.config.site import Frontpage
from crawler.extraction.document import Document
from crawler.extraction.feed_columns import column_key, known_columns
from crawler.extraction.feed_text import FeedText, too_long
from crawler.extraction.limits import MAX_FEED_ROW, Unreadable
from crawler.extraction.records import Page
from crawler.extraction.selectors import Scope
from crawler.extraction.text import line

_DELIMITERS = ",;\t|"
_TITLE_LINES = 50
_EDGE = 2**14
_CDATA = r"<!\[CDATA\[(?:[^\]]++|\](?!\]>))*+(?:\]\]>|\Z)"
_COMMENT = r"<!--(?:[^-]++|-(?!->))*+(?:-->|\Z)"
_ROOT = re.compile(r"<([^\W\d][\w:.-]*+)[^>]*?(/?)>")
_AN_ADS_ELEMENT = re.compile(
    r"<(?:\w+:)?(?:\w*title|url|referencenumber|error)[\s>]|<\w+\s[^<>]*?\b(?:title|url)=", re.I
)
_RAW_DESCRIPTION = re.compile(r"(<description(?:\s[^<>]*+)?>)(?!\s*+<!\[CDATA)(.*)(?=</description)", re.I | re.S)


class Format(ABC):
    may_end_anywhere = False
    """Whether a row that is cut off can look whole."""

    def __init__(self, front: Frontpage, text: FeedText) -> None:
        self.header = ""
        """What a row's meaning depends on, besides its own text. Known from the first row on."""
        self.cut: str | None = None
        """The sign that the feed is not whole. Known after the last row."""
        self._front = front
        self._text = text
        self._blank = Document(Page(text.url, b""), "utf-8")

    def rows(self) -> Iterator[str]:
        """Those that are not cut off. Raises Unreadable if this is no such feed."""
        try:
            yield from self._rows()
        except Unreadable:
            if not self._text.is_cut:
                raise
        if self._text.is_cut:
            self.cut = "its gzip stream has no end"

    @abstractmethod
    def _rows(self) -> Iterator[str]: ...

    @abstractmethod
    def parse(self, row: str) -> Scope:
        """Raises Unreadable."""

    def as_feed(self, rows: Sequence[str]) -> str:
        """A whole feed with only these rows."""
        return "\n".join([*filter(None, [self.header]), *rows, ""])


class JobXml(Format):
    def _rows(self) -> Iterator[str]:
        name = self._front.items[0] if self._front.items else "job"
        tag = rf"(?:[\w.-]++:)?(?i:{re.escape(name)})"
        inside = rf"(?:[^<]++|{_CDATA}|{_COMMENT}|<(?!/?{tag}[\s>]))*+"
        token = re.compile(rf"{_CDATA}|{_COMMENT}|(?P<row><{tag}(?:\s[^<>]*+)?(?<!/)>{inside}(?P<end></{tag}\s*+>)?)")
        rest, outside, root, count = "", "", None, 0
        for piece in self._text.pieces():
            text, done = rest + piece, 0
            keep = max(text.rfind("<"), text.rfind(">") + 1)  # a tag that the piece cuts
            for found in token.finditer(text):
                if not found["end"] and text.find(">", found.end()) < 0:  # it may go on in the next piece
                    keep = found.start()
                    break
                outside, done = outside + text[done : found.start()], found.end()
                if found["row"]:
                    root, outside, count = root or _ROOT.search(outside), "", count + 1
                    yield found["row"]
            outside += text[done:keep]
            if not count and len(outside) > 4 * _EDGE:
                break
            rest, outside = text[max(keep, done) :], outside[-4 * _EDGE :]
            if len(rest) > MAX_FEED_ROW:
                raise too_long()
        self._judge_end(name, root, outside, count)

    def _judge_end(self, name: str, root: re.Match[str] | None, outside: str, count: int) -> None:
        """`outside` is what follows the last row."""
        root = root if count else _ROOT.search(outside)
        if not count and (not root or root[1].lower() not in ("source", "jobs", f"{name.lower()}s")):
            seen = f"it begins with <{root[1][:50]}>" if root else "it is not XML"
            raise Unreadable(f"the feed has no <{name}>: {seen}. If its ads have another name, give that as `items`")
        if not count and (_AN_ADS_ELEMENT.search(outside) or len(outside) > _EDGE):
            raise Unreadable(f"the feed has no <{name}>. If its ads have another name, give that as `items`")
        if not root:
            self.cut = "it has no root element, whose end would show that it is whole"
        elif not root[2] and not re.search(rf"</{re.escape(root[1])}\s*>", outside, re.I):
            self.cut = f"it does not end with </{root[1][:50]}>"

    def parse(self, row: str) -> Scope:
        try:
            return self._parse(row)
        except Unreadable:
            return self._parse(_RAW_DESCRIPTION.sub(r"\1<![CDATA[\2]]>", row, count=1))  # HTML that nobody escaped

    def _parse(self, row: str) -> Scope:
        document = Document(Page(self._text.url, b'<?xml version="1.0"?>' + row.encode()), "utf-8")
        return Scope(document, document.xml)

    def as_feed(self, rows: Sequence[str]) -> str:
        return "\n".join(["<source>", *rows, "</source>\n"])


class JsonLines(Format):
    def _rows(self) -> Iterator[str]:
        lines = (text.strip().removesuffix(",") for text in self._text.lines())
        rows = (text for text in lines if text and not text.startswith(("#", "//")))
        last = next(rows, "")
        if not last or last.startswith(("<", "[")) or last == "{":
            seen = f'it begins with "{line(last[:50])}"' if last else "it is empty"
            raise Unreadable(f"the feed does not have one JSON object on each line: {seen}")
        for row in rows:
            yield last
            last = row
        try:
            self.parse(last)
        except Unreadable:
            self.cut = "its last line is not a whole JSON object"
        else:
            yield last

    def parse(self, row: str) -> Scope:
        with suppress(ValueError, RecursionError):
            if isinstance(data := json.loads(row, strict=False), dict):
                return Scope(self._blank, data)
        raise Unreadable("it is not a JSON object")


class Table(Format):
    may_end_anywhere = True
    _delimiter = ","
    _columns: Sequence[str] = ()

    def _find_header(self) -> int:
        """The line and the delimiter that give the most known names. Spreadsheets put titles and notes above it."""
        known, lines = known_columns(self._front), list(islice(self._text.lines(), _TITLE_LINES))
        best, place = 0, 0
        for number, text in enumerate(lines):
            for delimiter in _DELIMITERS:
                # A heading may have a line break in it.
                reader = csv.reader((f"{one[:_EDGE]}\n" for one in lines[number : number + 9]), **_dialect(delimiter))
                cells = next(reader, []) if text.strip() else []
                if (score := len(known.intersection(map(column_key, cells)))) > best:
                    best, place = score, number + reader.line_num
                    self.header, self._delimiter, self._columns = "\n".join(lines[number:place]), delimiter, cells
        if not best:
            seen = f'It begins with "{line(" ".join(lines)[:80])}"' if any(lines) else "It is empty"
            raise Unreadable(f"the feed has no header row with names such as title and url. {seen}")
        return place

    def _rows(self) -> Iterator[str]:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_FEED_ROW + 1))
        start, taken, size = self._find_header(), list[str](), 0

        def lines() -> Iterator[str]:
            nonlocal size
            for text in islice(self._text.lines(), start, None):
                taken.append(text)
                if (size := size + len(text) + 1) > MAX_FEED_ROW:
                    raise too_long()
                yield f"{text}\n"

        last, width, least, self.cut = "", 0, len(self._columns), None
        for cells in csv.reader(lines(), **_dialect(self._delimiter)):
            row, size = "\n".join(taken), 0
            taken.clear()
            if row != self.header and any(map(str.strip, cells)):
                if last:
                    least = min(least, width)
                    yield last
                last, width = row, len(cells)
        if last and len(list(csv.reader([f"{last}\n", "x"], **_dialect(self._delimiter)))) == 1:
            self.cut = "its last row has a quote that is not closed"
        elif last and width < least and not self._text.ends_line:
            self.cut = f"its last row has {width} of {len(self._columns)} cells"
        elif last and not self._text.is_cut:
            yield last
        elif not last and not self._text.ends_line:
            self.cut = "it ends within its header row"

    def parse(self, row: str) -> Scope:
        try:
            # Leniency is for one line. Over several, a stray quote may have swallowed other rows.
            [cells] = csv.reader([row], strict="\n" in row, **_dialect(self._delimiter))
        except csv.Error:
            raise Unreadable("a quote in it is not closed where its cell ends") from None
        if any(map(str.strip, cells[len(self._columns) :])):
            raise Unreadable(f"it has {len(cells)} cells, and the header has {len(self._columns)}")
        values = dict.fromkeys(self._columns, "")
        for name, cell in zip(self._columns, cells, strict=False):
            values[name] = values[name] or cell
        return Scope(self._blank, values)


def _dialect(delimiter: str) -> Any:
    return {"delimiter": delimiter, "skipinitialspace": True}


FORMATS: dict[str, type[Format]] = {"jobfeed": JobXml, "csv": Table, "jsonl": JsonLines}
