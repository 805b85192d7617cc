"""Runs a user's pattern under a time limit."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from crawler.config.patterns import TIMEOUT, compile_pattern
from crawler.extraction.limits import Unreadable

if TYPE_CHECKING:
    import regex

_EXSLT = "http://exslt.org/regular-expressions"


def _ran_away(pattern: str) -> Unreadable:
    return Unreadable(f"the pattern `{pattern}` ran for more than {TIMEOUT} s; simplify it")


def search(pattern: str, text: str) -> "regex.Match[str] | None":
    try:
        return compile_pattern(pattern).search(text, timeout=TIMEOUT)
    except TimeoutError:
        raise _ran_away(pattern) from None


def _string(value: Any) -> str:
    """An XPath argument as XPath's string() gives it."""
    if isinstance(value, list):
        value = value[0] if value else ""
    return "".join(value.itertext()) if hasattr(value, "itertext") else str(value)


@contextmanager
def _running(pattern: Any, flags: Any) -> Iterator["regex.Pattern[str]"]:
    source = _string(pattern)
    try:
        yield compile_pattern(f"(?i){source}" if "i" in _string(flags) else source)
    except TimeoutError:
        raise _ran_away(source) from None
    except ValueError as error:
        raise Unreadable(f"the pattern `{source}` is not valid: {error}") from None


def _test(_context: Any, text: Any, pattern: Any, flags: Any = "") -> bool:
    with _running(pattern, flags) as compiled:
        return compiled.search(_string(text), timeout=TIMEOUT) is not None


def _match(_context: Any, text: Any, pattern: Any, flags: Any = "") -> list[Any]:
    """With the flag g, every match; otherwise the first, and then its groups."""
    from lxml import etree

    with _running(pattern, flags) as compiled:
        if "g" in _string(flags):
            texts = ["".join(found) for found in compiled.findall(_string(text), timeout=TIMEOUT)]
        else:
            first = compiled.search(_string(text), timeout=TIMEOUT)
            texts = [first[0], *first.groups("")] if first else []
    matches = etree.Element("matches")
    for found in texts:
        etree.SubElement(matches, "match").text = found
    return list(matches)


def _replace(_context: Any, text: Any, pattern: Any, flags: Any, replacement: Any) -> str:
    with _running(pattern, flags) as compiled:
        return compiled.sub(_string(replacement), _string(text), int("g" not in _string(flags)), timeout=TIMEOUT)


def compile_xpath(path: str) -> Any:
    """lxml's own re:test, re:match and re:replace have no time limit, so these take their place."""
    from lxml import etree

    functions: dict[str, Callable[..., Any]] = {"test": _test, "match": _match, "replace": _replace}
    extensions: Any = {(_EXSLT, name): function for name, function in functions.items()}
    namespaces = {"re": _EXSLT, "set": "http://exslt.org/sets"}
    return etree.XPath(path, namespaces=namespaces, extensions=extensions, regexp=False, smart_strings=False)
