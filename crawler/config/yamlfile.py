"""Reads YAML into nodes that know their line. Every scalar stays text, so NO, 010 and 1:30 mean what they say."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from crawler.config.errors import BrokenFile, Problem
from crawler.config.textfile import read_text

MAX_FILE_SIZE = 2**20
MAX_NESTING = 40
MAX_VALUES = 100_000
MAX_TEXT = 8 * 2**20
_TOO_DEEP = f"nested deeper than the limit of {MAX_NESTING} levels."

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = ("", "~", "null", "Null", "NULL")
_CODE_FENCE = re.compile(r"^```\w* *$", re.MULTILINE)
_INDENT = re.compile(r"^[ \t\xa0\u3000]+", re.MULTILINE)
_ODD_SPACE_AFTER_KEY = re.compile(r"^( *(?:- +)?[\w-]+:| *-)[\t\xa0\u3000][ \t\xa0\u3000]*", re.MULTILINE)
_SMART_QUOTED = re.compile(r"[“”„](.*)[“”]|[‘’](.*)[‘’]", re.DOTALL)
_HINTS = (
    (r"^\s*[\w-]+\s*：", 'Write a plain ":" and a space after the key, not the full-width "：".'),
    (r"^\s*[\w-]+:[^\s/:]", 'Put a space after the ":".'),
    (r"^\s*[\w-]+\s*=", 'Write "key: value", not "key = value".'),
    (r'"[^"]*\\', "Put a value that holds a backslash in 'single quotes'."),
    (r"[“”‘’]", "Use straight quotes, not curly ones."),
    (r"^(<<<<<<<|=======|>>>>>>>)", "Resolve the merge conflict."),
    (r": +[\[{].*[\[{]|: .*: |[:-] +[@*%`&!\[]", "Put a value that holds : , [ { or starts with @ * % in 'quotes'."),
)


@dataclass(frozen=True)
class Node:
    value: "str | list[Node] | dict[str, Node] | None"
    file: Path
    line: int
    """For a value in a mapping, `key_line` is that of its key."""
    key_line: int = 0
    plain: bool = False
    """Written without quotes; or, of a list or mapping, in brackets."""
    tail: str = field(default="", repr=False)
    """What follows a scalar on its line."""

    def problem(self, message: str, *, warning: bool = False) -> Problem:
        return Problem(self.file, self.line, message, warning)

    def error(self, message: str) -> BrokenFile:
        return BrokenFile([self.problem(message)])

    def key_error(self, message: str) -> BrokenFile:
        return BrokenFile([Problem(self.file, self.key_line or self.line, message)])


def from_python(value: object, file: Path) -> Node:
    """The node of data that was never a file."""
    if isinstance(value, list | tuple):
        return Node([from_python(item, file) for item in value], file, 1)
    if hasattr(value, "items"):
        return Node({str(key): from_python(item, file) for key, item in value.items()}, file, 1)
    if isinstance(value, bool):
        return Node(str(value).lower(), file, 1, plain=True)
    return Node(None if value is None else str(value), file, 1, plain=not isinstance(value, str))


def read_yaml(file: Path) -> Node:
    text = with_plain_spaces(_CODE_FENCE.sub("", read_text(file, MAX_FILE_SIZE)))
    # These are the line breaks that YAML counts.
    lines = re.split("[\n\x85\u2028\u2029]", text)
    loader = _LOADER(text)
    try:
        return _Builder(loader, file, lines).document()
    except yaml.MarkedYAMLError as error:
        raise BrokenFile([_syntax_problem(error, file, lines)]) from None
    except yaml.YAMLError:
        line = next((n for n, text in enumerate(lines, 1) if not text.replace("\t", "").isprintable()), 1)
        raise BrokenFile([Problem(file, line, "this line holds a control character. Remove it.")]) from None
    finally:
        loader.dispose()


def with_plain_spaces(text: str) -> str:
    """YAML indents with spaces only; editors and web pages put in tabs, and wide and no-break spaces."""
    indents = _INDENT.findall(text)
    tab = min((len(indent) for indent in indents if not indent.strip(" ")), default=2)
    text = _INDENT.sub(lambda indent: indent[0].replace("\xa0", " ").replace("\u3000", "  ").expandtabs(tab), text)
    return _ODD_SPACE_AFTER_KEY.sub(r"\1 ", text)


def _syntax_problem(error: yaml.MarkedYAMLError, file: Path, lines: list[str]) -> Problem:
    """Never quotes the line, which may hold a password."""
    marks = [mark.line for mark in (error.problem_mark, error.context_mark) if mark]
    unfinished = any(word in (error.context or "") for word in ("flow", "quoted", "simple key"))
    number = min(marks[-1 if unfinished else 0] if marks else 0, len(lines) - 1)
    if "nesting depth" in (error.problem or ""):  # the scanner reads ahead, and so may meet its own limit first
        return Problem(file, number + 1, _TOO_DEEP)
    reason = f"not valid YAML: {error.problem}."
    for candidate in (number, number - 1) if number and not unfinished else (number,):
        for sign, hint in _HINTS if candidate == number else _HINTS[:3]:
            if re.search(sign, lines[candidate][:500]):
                return Problem(file, candidate + 1, f"{reason} {hint}")
    hint = (
        "Close the quote or bracket, or add the missing colon." if unfinished else "Check the indentation and quotes."
    )
    return Problem(file, number + 1, f"{reason} {hint}")


class _Builder:
    """Builds from the parser's events, so that the limits apply before anything large exists."""

    def __init__(self, loader: Any, file: Path, lines: list[str]) -> None:
        self._loader, self._file, self._lines = loader, file, lines
        self._anchors: dict[str, tuple[Node, int, int, int]] = {}
        self._values = self._characters = self._deepest = 0

    def document(self) -> Node:
        found = []
        while not isinstance(event := self._loader.get_event(), yaml.StreamEndEvent):
            if isinstance(event, yaml.NodeEvent) and (node := self._node(event, 0)).value is not None:
                found.append(node)
        if len(found) > 1:
            raise found[1].error('a file holds one definition. Remove the "---", or move this one to its own file.')
        return found[0] if found else Node(None, self._file, 1)

    def _node(self, event: Any, depth: int) -> Node:
        here = Node(None, self._file, event.start_mark.line + 1)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise here.error("an unquoted * starts a YAML alias. Put the value in 'quotes'.")
            node, values, characters, height = self._anchors[event.anchor]
            self._count(here, values, characters, depth + height)
            return node
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise here.error("an unquoted ! starts a YAML tag. Put the value in 'quotes'.")
        values, characters, deepest = self._values, self._characters, self._deepest
        self._deepest = depth
        self._count(here, 1, len(getattr(event, "value", "")), depth)
        if isinstance(event, yaml.ScalarEvent):
            node = self._scalar(event, here)
        else:
            children = []
            while not isinstance(child := self._loader.get_event(), yaml.CollectionEndEvent):
                children.append(self._node(child, depth + 1))
            value = children if isinstance(event, yaml.SequenceStartEvent) else _mapping(children)
            node = Node(value, self._file, here.line, plain=bool(event.flow_style))
        if event.anchor:
            size = (self._values - values, self._characters - characters, self._deepest - depth)
            self._anchors[event.anchor] = (node, *size)
        self._deepest = max(self._deepest, deepest)
        return node

    def _scalar(self, event: Any, here: Node) -> Node:
        text, plain, end = event.value, not event.style and not event.tag, event.end_mark
        tail = self._lines[end.line][end.column : end.column + 80] if end.line < len(self._lines) else ""
        if plain and (quoted := _SMART_QUOTED.fullmatch(text)):
            text, plain = quoted[1] or quoted[2] or "", False
        return Node(None if plain and text in _NULLS else text, self._file, here.line, plain=plain, tail=tail)

    def _count(self, here: Node, values: int, characters: int, depth: int) -> None:
        self._values += values
        self._characters += characters
        self._deepest = max(self._deepest, depth)
        if depth > MAX_NESTING:
            raise here.error(_TOO_DEEP)
        if self._values > MAX_VALUES or self._characters > MAX_TEXT:
            limit = f"{MAX_VALUES:,} values or {MAX_TEXT:,} characters"
            raise here.error(f"with its aliases written out, the file passes the limit of {limit}.")


def _mapping(children: list[Node]) -> dict[str, Node]:
    merged: dict[str, Node] = {}
    own: dict[str, Node] = {}
    for key, value in zip(children[::2], children[1::2], strict=True):
        if not isinstance(key.value, str):
            raise key.error("a key must be text. Put a value that holds { or [ in 'quotes'.")
        if key.value == "<<" and key.plain:
            for source in value.value if isinstance(value.value, list) else [value]:
                if not isinstance(source.value, dict):
                    raise key.error('"<<" takes the alias of a mapping.')
                merged = source.value | merged
        elif key.value in own:
            raise key.error(f'"{key.value}" is also on line {own[key.value].key_line}. Keep one of them.')
        else:
            own[key.value] = replace(value, key_line=key.line)
    return merged | own
