"""JSON replies, and the data that pages carry in scripts. Nothing is executed."""

import html
import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

_DECODER = json.JSONDecoder(strict=False)
_STRING = r""""(?:[^"\\]++|\\.)*+"?|'(?:[^'\\]++|\\.)*+'?"""
_QUOTED = re.compile(_STRING, re.S)
_NOT_JSON = re.compile(_STRING + r"|(/\*.*?(?:\*/|\Z)|//[^\n]*|\bundefined\b|\bvoid 0|\bNaN\b|![01]\b)", re.S)
_LITERALS = {"undefined": "null", "void 0": "null", "NaN": "null", "!0": "true", "!1": "false"}
# What may stand between a marker and its value: an operator, the rest of a script tag, or a call.
_GAP = re.compile(
    r"""(?:[^<>{}\[\];]{0,200}+>|["'\]]*+\s*+[=:(,]?)\s*+(?:[\w.$]++\s*+(?:\|\||\()\s*+){0,3}(?=[{\["'])"""
)
_LOOSE_GAP = re.compile(r"[^{\[;<]{0,200}+(?=[{\[])")
_WRAPPER = re.compile(r"\s*+(?:\)\]\}',?|while\(1\);|for ?\(;;\);|(?:/\*\*/)?\s*+[\w.$]++\()?\s*+(?=[{\[])")
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))", re.S)
_MAX_TRIES = 20
_MARKER = re.compile(
    r"""<script[^<>]{0,200}\bid=["']?([\w-]+)[^<>]{0,200}>\s*[{\[]"""
    r"""|(?<![\w.$:-])([\w.$]{4,80}+)\s*[=(]\s*(?:JSON\.parse\(|[{\[][\s{]*["'\w])"""
    r"""|\s([\w:-]{4,40}+)=["'][{\[]{1,2}(?:&quot;|&\#34;|")"""
    r"""|<script[^<>]{0,200}(application/(?:ld\+)?json)[^<>]{0,200}>\s*[{\[]"""
)
_MAX_MARKERS = 200


def parse_reply(text: str) -> Any:
    """The value of a JSON or JSONP reply; None for anything else."""
    start = _WRAPPER.match(text)
    if not start:
        return None
    try:
        return _DECODER.raw_decode(text, start.end())[0]
    except ValueError:
        return None


def parse_literal(text: str, start: int = 0) -> Any:
    """The JavaScript object or array at `start`; None if there is none."""
    try:
        return _DECODER.raw_decode(text, start)[0]
    except ValueError:
        pass
    import chompjs

    end = text.find("</script", start)
    source = _NOT_JSON.sub(
        lambda found: _LITERALS.get(found[1], " ") if found[1] else found[0], text[start : end if end > 0 else None]
    )
    try:
        return _DECODER.raw_decode(source)[0]
    except ValueError:
        pass
    try:
        return chompjs.parse_js_object(source, loader=_DECODER.decode)
    except ValueError:
        return None


def value_after(text: str, marker: str) -> Any:
    """The first object or array that follows `marker` and holds something; else an empty one; else None."""
    empty = None
    for gap in (_GAP, _LOOSE_GAP):
        starts = (found.end() for end in _ends(text, marker) if (found := gap.match(text, end)))
        for start in islice(starts, _MAX_TRIES):
            value = _quoted_value(text, start) if text[start] in "\"'" else parse_literal(text, start)
            if value:
                return value
            empty = value if empty is None else empty
        if empty is not None:
            break
    return empty


def carried_values(text: str) -> Iterator[tuple[str, Any]]:
    """The data in a page's scripts and attributes, each with the `script` marker that leads to it."""
    markers = dict.fromkeys(found[found.lastindex or 0] for found in _MARKER.finditer(text))
    values = ((marker, value_after(text, marker)) for marker in islice(markers, _MAX_MARKERS))
    return ((marker, value) for marker, value in values if value)


def _ends(text: str, marker: str) -> Iterator[int]:
    # A marker may be written with the bracket that opens its value.
    for found in re.finditer(re.escape(marker.rstrip("{[ ") or marker), text):
        yield found.end()


def _quoted_value(text: str, start: int) -> Any:
    """JSON inside a string, as in JSON.parse("...") or an attribute."""
    quoted = _QUOTED.match(text, start)
    if not quoted:
        return None
    inner = quoted[0][1:-1]
    plain = _ESCAPE.sub(lambda found: _unescaped(*found.groups()), inner)
    return parse_reply(plain.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")) or parse_reply(
        html.unescape(inner)
    )


def _unescaped(byte: str | None, unit: str | None, letter: str) -> str:
    if code := byte or unit:
        return chr(int(code, 16))
    return {"n": "\n", "t": "\t", "r": "\r"}.get(letter, letter)
