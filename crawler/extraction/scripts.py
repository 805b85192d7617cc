"""JSON replies, and the data that pages carry in scripts. Nothing is executed."""

import html
import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

_DECODER = json.JSONDecoder(strict=False)
_STRING = r""""(?:[^"\\]++|\\.)*+"?|'(?:[^'\\]++|\\.)*+'?"""
_REST_OF_STRING = re.compile(r'(?:[^"\\]++|\\.)*+', re.S)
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
    r"""|(\[["']\w{3,40}["']\])\s*=\s*[{\[]"""
    r"""|(?<!\w)((?:[a-z]{1,12})?(?:[jJ]obs|[pP]ositions|[vV]acancies|[oO]penings|[pP]ostings))\\?["']?\s*:\s*\[\s*\{"""
    r"""|\s([\w:-]{4,40}+)=["'][{\[]{1,2}(?:&quot;|&\#34;|")"""
    r"""|<script[^<>]{0,200}(application/(?:ld\+)?json)[^<>]{0,200}>\s*[{\[]"""
)
_LIKELY = re.compile(r"data|state|json|job|props|initial|opportunit|vacanc", re.I)
_MAX_MARKERS = 100
_MAX_READ = 15_000_000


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


def value_after(text: str, marker: str, tries: int = _MAX_TRIES) -> Any:
    """The first object or array that follows `marker` and holds something; else an empty one; else None."""
    if value := _escaped_value(text, marker):
        return value
    empty = None
    for gap in (_GAP, _LOOSE_GAP):
        starts = (found.end() for end in _ends(text, marker) if (found := gap.match(text, end)))
        for start in islice(starts, tries):
            value = _quoted_value(text, start) if text[start] in "\"'" else parse_literal(text, start)
            if value:
                return value
            empty = value if empty is None else empty
        if empty is not None:
            break
    return empty


def _escaped_value(text: str, marker: str) -> Any:
    """Under a key of JSON that is itself in a string, as Next.js streams it."""
    key = text.find(f'\\"{marker}\\":')
    rest = _REST_OF_STRING.match(text, key + len(marker) + 5) if key >= 0 else None
    return _quoted_value(f'"{rest[0]}"', 0) if rest else None


def carried_values(text: str) -> Iterator[tuple[str, Any]]:
    """The data in a page's scripts and attributes, each with the `script` marker that leads to it."""
    markers = dict.fromkeys(found[found.lastindex or 0] for found in _MARKER.finditer(text))
    # Each try may read to the end of the page.
    most = min(_MAX_MARKERS, 2 + _MAX_READ // (len(text) + 1))
    likely = sorted(markers, key=lambda marker: not _LIKELY.search(marker))[:most]
    values = ((marker, value_after(text, marker, tries=2)) for marker in likely)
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
