"""Clean text from strings, elements and HTML."""

import html
import re
from collections.abc import Container, Iterable

from selectolax.lexbor import LexborNode

from crawler.extraction.limits import parse_html

# Control characters that are not white space, lone surrogates, non-characters and invisible break marks.
_UNWANTED = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\ud800-\udfff\ufeff\ufffe\uffff]")
_UNSEEN = frozenset({"script", "style", "noscript", "template", "iframe", "noframes", "head", "svg", "-comment"})
_GAPS = dict.fromkeys(("td", "th", "option", "button", "label"), " ") | dict.fromkeys(
    """address article aside blockquote br caption center dd details div dl dt fieldset figcaption figure footer form
    h1 h2 h3 h4 h5 h6 header hr legend li main nav ol p pre section summary table title tr ul""".split(),  # noqa: SIM905
    "\n",
)
_ASCII = bytes(range(128))
_MARKUP = re.compile(r"</(?:p|div|li|ul|ol|span|b|i|a|em|strong|font|h\d|td)>|<(?:br ?/?|p|li)>", re.I)
_ESCAPED_MARKUP = re.compile(r"&lt;(?:/[a-z]\w*|br ?/?|p)&gt;", re.I)
TAG = re.compile(r"<[a-zA-Z/!]")
_ENTITY = re.compile(r"&#?\w{1,32};")


def line(text: str) -> str:
    """The text on one line, with its white space folded."""
    if (text := text.replace("\n", " ")).isprintable():
        return " ".join(text.split()) if "  " in text else text.strip()
    text = " ".join(text.split())
    return text if text.isprintable() else " ".join(_UNWANTED.sub("", text).split())


def paragraphs(text: str) -> str:
    """The text with its line breaks kept, and no blank lines."""
    return "\n".join(filter(None, map(line, filter(None, text.splitlines()))))


def mentions(text: str, hints: Iterable[str]) -> bool:
    """Whether any of these lower-case strings is in the text. It spares most texts a long pattern."""
    return any(map(text.lower().__contains__, hints))


def beyond_ascii(text: str) -> str:
    """Only its other characters, among which a pattern for Chinese words is quick."""
    return text.encode(errors="ignore").translate(None, _ASCII).decode()


def element_text(node: LexborNode, without: Container[int] = ()) -> str:
    """What a reader sees of an element, with a line break wherever a block starts or ends. It is not yet folded.

    `without` holds the `mem_id` of elements to leave out.
    """
    child = node.first_child
    if child is None:
        return ""
    keeps_lines = node.tag in ("pre", "textarea", "script")
    if not keeps_lines and child.next is None and (only := child.text_content) is not None:
        return only.replace("\n", " ")
    parts: list[str] = []
    above: list[tuple[LexborNode | None, str, bool]] = []
    while True:
        while child is not None:
            tag = child.tag
            if tag == "-text":
                text = child.text_content or ""
                parts.append(text if keeps_lines else text.replace("\n", " "))
            elif tag not in _UNSEEN and not (without and child.mem_id in without):
                gap = _GAPS.get(tag or "", "")
                parts.append(gap)
                above.append((child.next, gap, keeps_lines))
                keeps_lines = keeps_lines or tag == "pre"
                child = child.first_child
                continue
            child = child.next
        if not above:
            return "".join(parts)
        child, gap, keeps_lines = above.pop()
        parts.append(gap)


def looks_like_html(text: str) -> bool:
    return bool(_MARKUP.search(text) or _ESCAPED_MARKUP.search(text))


def unescape(text: str) -> str:
    """Undo entities that have their semicolon, so that "R&D&copy" stays as it is."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def flatten(markup: str) -> str:
    """The text of a piece of HTML, also of one that was escaped once more. It is not yet folded."""
    if not TAG.search(markup):
        escaped = _ESCAPED_MARKUP.search(markup)
        markup = unescape(markup)
        if not escaped:
            return markup
    body = parse_html(markup.encode("utf-8", "ignore").decode()).body
    return element_text(body) if body else ""
