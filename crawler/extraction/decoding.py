"""Bytes to text, in a browser's order: BOM, header, meta, then detection. A label that the bytes belie is skipped."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from w3lib.encoding import (
    html_body_declared_encoding,
    http_content_type_encoding,
    read_bom,
    resolve_encoding,
    to_unicode,
)

from crawler.extraction.records import Page

_WIDE = re.compile("[\u0800-\uffff]{2}")
_PASSAGE = re.compile(rb'[\x80-\xff][^<"\n]*')
_PASSAGES = 50
_NO_TEXT = (None, "replacement", "x-user-defined")


def decode(page: Page, override: str | None = None) -> str:
    """The page's text. `override` is the site's `encoding`, which only a BOM outranks."""
    return decode_with_name(page, override)[0]


def decode_with_name(
    page: Page, override: str | None = None, detect: Callable[[bytes], str] | None = None
) -> tuple[str, str]:
    """The page's text, and the Python name of the encoding that it was in."""
    name, mark = read_bom(page.body)
    body = page.body.removeprefix(mark or b"")
    if not (name := name or (override and resolve_encoding(override))):
        as_utf8 = body.decode("utf-8", "replace")
        if (name := _believable(page, as_utf8) or (detect or _detect)(body)) == "utf-8":
            return as_utf8, name
    # Links are encoded by this name, and Python's gbk cannot write all that a browser reads under that label.
    return to_unicode(body, name), "gb18030" if name == "gbk" else name


def _believable(page: Page, as_utf8: str) -> str | None:
    """The first label that the bytes bear out. Servers often add a default one, and templates keep an old one."""
    valid = "\ufffd" not in as_utf8 or as_utf8.count("\ufffd") == page.body.count("\ufffd".encode())
    for label in _labels(page):
        if label == "utf-8":
            if valid or _mostly_utf8(as_utf8):
                return label
        elif label not in _NO_TEXT:
            return "utf-8" if valid and _mislabelled(page.body, as_utf8, label) else label
    return None


def _labels(page: Page) -> Iterator[str | None]:
    yield http_content_type_encoding(page.header("Content-Type"))
    if not page.body[:64].lstrip().startswith((b"{", b"[")):  # a meta tag in JSON belongs to some ad's text
        yield html_body_declared_encoding(page.body)
    if b"\0" not in page.body[:2]:  # UTF-16 of Latin letters is valid UTF-8 too
        yield "utf-8"


def _mostly_utf8(text: str) -> bool:
    """True for UTF-8 with a few damaged bytes; text in another encoding fails in most places."""
    return text.count("\ufffd") * 3 <= len(text) - len(text.encode("ascii", "ignore"))


def _mislabelled(body: bytes, as_utf8: str, label: str) -> bool:
    """Whether valid UTF-8 is more than chance, which a few GBK or Big5 characters can be."""
    if as_utf8.isascii() or label.startswith("utf-16"):
        return False
    return label == "cp1252" or bool(_WIDE.search(as_utf8)) or "\ufffd" in to_unicode(body, label)


def _detect(body: bytes) -> str:
    import chardet

    # Markup would outvote the text, so it is left out, except in UTF-16, which chardet tells by the markup's NULs.
    passages = (found[0] for found in islice(_PASSAGE.finditer(body), _PASSAGES))
    sample = body if b"\0" in body[:2] else b" ".join(passages)
    found = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"]
    return resolve_encoding(found or "") or "cp1252"
