"""Finds, without running it, what a script may not do and where it now behaves differently."""

from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache

from crawler.webharvest.script import library
from crawler.webharvest.script.syntax import Char, Term, Unsupported, parse

_GIVE_STRINGS = frozenset(
    {"toString", "trim", "substring", "replace", "replaceAll", "replaceFirst", "toLowerCase", "toUpperCase", "concat"}
    | {"fullUrl", "escapeXml", "getHeader", "date", "time", "datetime"}
)


@lru_cache(maxsize=4096)
def checked(source: str, language: str) -> Term:
    """The parsed script. Raises Unsupported for the first thing in it that we do not run."""
    program = parse(source, language)
    for term in _walk(program):
        if message := _refusal(term):
            raise Unsupported(message, term.line)
    return program


def assigned_names(program: Term) -> set[str]:
    return {term.parts[0].path for term in _walk(program) if term.kind == "assign"}


def doubts(program: Term, script_names: set[str]) -> Iterator[tuple[int, str]]:
    """(line, warning) for each comparison that BeanShell made by identity."""
    for term in _walk(program):
        if term.kind == "binary" and term.value in ("==", "!="):
            with_null = any(side.kind == "constant" and side.value is None for side in term.parts)
            if any(map(_is_string, term.parts)) and not with_null:
                before = "true" if term.value == "!=" else "false"
                yield (
                    term.line,
                    f"{term.value} compares strings by value here. Web-Harvest compared identity, which was nearly "
                    f"always {before}, so another branch may run. Use .equals() once you have checked it.",
                )
        elif term.kind == "method" and term.value == "equals":
            names = {side.value for side in term.parts if side.kind == "name"}
            if names - script_names:
                yield (
                    term.line,
                    "equals() compares a variable by its text here. In Web-Harvest it was always false, so another "
                    "branch may run. Add .toString() once you have checked it.",
                )


def _walk(term: Term) -> Iterator[Term]:
    """Innermost first, leaving out what is never evaluated."""
    if library.is_ignored((term.parts[0] if term.kind == "assign" else term).path):
        return
    for part in term.parts:
        yield from _walk(part)
    yield term


def _refusal(term: Term) -> str | None:
    if term.kind == "assign" and term.parts[0].kind != "name":
        return "only a variable can be assigned to."
    if term.kind not in ("field", "method", "function") or term.path in (*library.FUNCTIONS, "SetContextVar"):
        return None
    known = {"field": library.FIELDS, "method": library.METHODS, "function": frozenset({"SetContextVar"})}[term.kind]
    if term.value in known:
        return None
    if term.kind != "function" and term.path[0].isupper():
        return f"{term.path} is part of a Java class, which is not supported. Use <regexp> or <xquery> instead."
    close = get_close_matches(term.value, sorted(known), 1, 0.75)
    advice = (
        f'Did you mean "{close[0]}"?'
        if close
        else "Use <regexp> or <xquery>; docs/guides/migrating.md lists what runs."
    )
    return f'the {term.kind} "{term.value}" is not supported. {advice}'


def _is_string(term: Term) -> bool:
    if term.kind == "constant":
        return isinstance(term.value, str) and not isinstance(term.value, Char)
    if term.kind == "binary" and term.value == "+":
        return any(map(_is_string, term.parts))
    return term.kind == "method" and term.value in _GIVE_STRINGS
