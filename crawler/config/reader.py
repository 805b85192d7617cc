"""Turns YAML nodes into values, with variables filled in, and gathers every problem on the way."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from crawler.config.errors import BrokenFile, Problem
from crawler.config.yamlfile import Node

VARIABLE = re.compile(r"\$(?P<escaped>\$)?\{(?P<variable>[A-Za-z_][A-Za-z0-9_]*)(?::-(?P<default>[^}]*))?\}")


@dataclass(frozen=True)
class Key:
    """A key of a definition: how to read it, and what the JSON Schema says of it."""

    read: Callable[["Reader", Node, str], Any]
    about: str


@dataclass
class Reader:
    variables: Mapping[str, str]
    vars: Mapping[str, tuple[Node, ...]] = field(default_factory=dict)
    """The site's own {name} values."""
    secrets: set[tuple[str, str]] = field(default_factory=set)
    problems: list[Problem] = field(default_factory=list)
    in_columns: bool = False
    """A selector is the name of a column, unless it begins with json:."""

    @contextmanager
    def gathering(self) -> Iterator[None]:
        """Notes a fault and carries on, so that one `check` shows them all."""
        try:
            yield
        except BrokenFile as broken:
            self.problems += broken.problems

    def finish(self) -> tuple[Problem, ...]:
        """The warnings. Raises if there was a fault."""
        problems = sorted(dict.fromkeys(self.problems), key=lambda problem: (problem.file, problem.line))
        if any(not problem.warning for problem in problems):
            raise BrokenFile(problems)
        return tuple(problems)

    def warn(self, node: Node, message: str) -> None:
        self.problems.append(node.problem(message, warning=True))

    def variable(self, node: Node, found: re.Match[str], *, secret: bool = False) -> str:
        """The value of one match of VARIABLE."""
        name = found["variable"]
        if found["escaped"]:
            return found[0][1:]
        if not self.variables.get(name) and found["default"] is not None:
            return found["default"]
        if name not in self.variables:
            raise node.error(f'${{{name}}} is not set. Export it, or add "{name}=..." to the file "env" in the home.')
        if secret:
            self.secrets.add((name, self.variables[name]))
        return self.variables[name]

    def text(self, node: Node, key: str, *, secret: bool = False) -> str:
        return VARIABLE.sub(lambda found: self.variable(node, found, secret=secret), written(node, key))

    def keys(self, node: Node, where: str, known: Collection[str]) -> dict[str, Node]:
        """A mapping's entries under their proper names. Unknown keys are noted; empty ones are left out."""
        entries: dict[str, Node] = {}
        for spelled, value in mapping(node, where).items():
            name = proper_name(spelled)
            with self.gathering():
                if name not in known:
                    raise value.key_error(f'unknown key "{_shown(spelled)}" in {where}. {_way_out(spelled, known)}')
                if name in entries:
                    raise value.key_error(f'"{name}" is also on line {entries[name].key_line}. Keep one of them.')
                if not is_blank(value):
                    entries[name] = value
        return entries

    def values(self, entries: Mapping[str, Node], keys: Mapping[str, Key]) -> dict[str, Any]:
        """Reads those of the entries that `keys` has."""
        values = {}
        for name, node in entries.items():
            if name in keys:
                with self.gathering():
                    values[name] = keys[name].read(self, node, name)
        return values


def proper_name(key: str) -> str:
    return key.strip().lower().replace("-", "_").replace(" ", "_")


def is_blank(node: Node) -> bool:
    """Whether a key was left without a value. An unquoted #id reads as a comment, and is a fault."""
    if node.value is None and (lost := re.fullmatch(r"\s+(#[^\s#].*)", node.tail)):
        raise node.error(f"an unquoted # starts a comment. Put the value in quotes: '{lost[1].split(' # ')[0]}'")
    return node.value is None


def written(node: Node, key: str) -> str:
    """A scalar as the file has it. Messages quote this, never what a variable gave."""
    if isinstance(node.value, str):
        return node.value
    if is_blank(node):
        raise node.error(f"{key} has an empty entry. Fill it in or remove it.")
    way_out = " If the brackets are part of it, put it in 'quotes'." if node.plain else ""
    raise node.error(
        f"{key} takes a single value, not a {'list' if isinstance(node.value, list) else 'mapping'}.{way_out}"
    )


def mapping(node: Node, where: str) -> dict[str, Node]:
    if is_blank(node):
        return {}
    if not isinstance(node.value, dict):
        raise node.error(f'{where} takes "key: value" lines, with a plain colon and a space after it.')
    return node.value


def one_or_many(node: Node) -> list[Node]:
    return node.value if isinstance(node.value, list) else [node]


def closest(word: str, known: Collection[str], cutoff: float = 0.6) -> str | None:
    import difflib

    by_lower_case = {name.lower(): name for name in known}
    matches = difflib.get_close_matches(word.lower()[:100], by_lower_case, 1, cutoff)
    return by_lower_case[matches[0]] if matches else None


def suggestion(word: str, known: Collection[str]) -> str:
    match = closest(word, known)
    return f'Did you mean "{match}"?' if match else f"Choose from: {', '.join(known)}."


_OTHER_WORDS = {
    **dict.fromkeys(("url", "urls", "start_url", "start_urls", "seeds"), ("start", "link")),
    **dict.fromkeys(("selector", "css", "xpath"), ("select", "items")),
    **dict.fromkeys(("regex", "pattern"), ("re", "match")),
    **dict.fromkeys(("schedule", "interval"), ("every",)),
    "body": ("json",),
    "data": ("form",),
    "charset": ("encoding",),
    "concurrency": ("connections",),
}
_PLACES = {
    **dict.fromkeys(("items", "link", "next", "total", "empty", "kind", "match"), "indented under frontpage"),
    **dict.fromkeys(("fields", "blocked", "script", "harvest"), "indented under frontpage or linkpage"),
    **dict.fromkeys(("title", "company", "description", "location", "salary", "posted"), "indented under fields"),
    **dict.fromkeys(("every", "freshness", "budget", "background", "country", "timezone"), "in region.yaml"),
    **dict.fromkeys(("start", "depth", "hosts", "frontpage", "linkpage"), "at the top level of a site's file"),
    **dict.fromkeys(("method", "json", "form"), "in an entry of start, beside its url"),
    "expired": "indented under linkpage",
}


def _way_out(key: str, known: Collection[str]) -> str:
    name = proper_name(key)
    if name in _PLACES:
        return f"It belongs {_PLACES[name]}."
    if re.search("[:：]", key):
        return 'Write a plain ":" and a space after a key.'
    return suggestion(next((word for word in _OTHER_WORDS.get(name, ()) if word in known), name), known)


def _shown(key: str) -> str:
    return re.split("[:：]", key)[0][:60]
