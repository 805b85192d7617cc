"""The limits on one page. They stand well above what real boards need."""

import re

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from crawler.config.phrases import printable

MAX_NESTING = 2_000
MAX_TAGS = 500_000
MAX_ATTRIBUTES = 1_000
MAX_SITEMAP_BYTES = 50 * 2**20
MAX_FEED_ROW = 4 * 2**20
MAX_FEED_ROWS = 10_000_000
MAX_LINKS = 5_000
MAX_URL = 8_192
MAX_ANCHOR = 100
MAX_FIELD = 2_000
MAX_DESCRIPTION = 200_000
MAX_PDF_PAGES = 30
MAX_PDF_CONTENT = 4 * 2**20
MAX_PDF_STEPS = 200_000

# A page below both of these parses quickly whatever its shape.
_FEW_TAGS = 1_500
_FEW_CHARACTERS = 60_000
_MAX_REOPENED = 1_000_000
_MAX_SEARCHED = 50_000_000
_MAX_NESTED_LINKS = 32

# Comments, quotes and raw text end where a browser ends them, or a page could hide its tags from the count.
_INSIDE = r"""(?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))*+"""
_TAG = re.compile(
    r"<(?:!--(?:-?>|.*?(?:--!?>|\Z))|[!?][^>]*+"
    r"|((script|style|textarea|title|xmp|iframe|noembed|noframes)(?=[\s/>]).*?(?:</\2|\Z))"
    rf"|(/?)([a-z][^\s/>]*+)({_INSIDE}))",
    re.I | re.S | re.A,
)
_ATTRIBUTE = re.compile(r"""[^\s/=]++(?:\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|\S*+))?""")
_VOID = frozenset(
    {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr"}
)
_SELF_ENDING = frozenset({"a", "p", "li", "dd", "dt", "td", "th", "tr", "option"})
_CONTAINERS = frozenset({"table", "ul", "ol", "dl", "select"})
_BLOCKS = _SELF_ENDING | _CONTAINERS | {"div", "section", "article", "form", "svg", "nav", "header", "footer", "tbody"}
_FORMATTING = frozenset({"b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"})
_FOREIGN = frozenset({"svg", "math"})
_ENDS_FOREIGN = (_BLOCKS | _FORMATTING | {"span", "foreignobject", "desc"}) - {"a", "svg"}


class Unreadable(Exception):
    """This page cannot be read. The message gives the cause."""


def parse_html(html: str) -> LexborHTMLParser:
    _refuse_runaway_markup(html)
    # With events on, each <option> costs time in the number of those before it.
    return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)


def _refuse_runaway_markup(html: str) -> None:
    """Estimate the shape of the tree before it is built, as parsing takes time in the square of the depth."""
    tags = html.count("<")
    if tags < _FEW_TAGS and len(html) < _FEW_CHARACTERS:
        return
    if tags > MAX_TAGS:
        raise Unreadable(f"the page has more than {MAX_TAGS:,} tags")
    names: list[str] = []
    # A parser opens each unclosed <b> or <font> again in every later block, which multiplies the nodes.
    unclosed: dict[str, dict[str, None]] = {name: {} for name in _FORMATTING}
    carried = reopened = searched = 0
    foreign = False  # in SVG or MathML, where <x/> is closed and no text is raw
    for raw, _, closing, name, rest in _TAG.findall(html):
        if raw and foreign and raw.count("<") > MAX_NESTING:
            raise _too_deep()
        if len(rest) > 2 * MAX_ATTRIBUTES and len(_ATTRIBUTE.findall(rest)) > MAX_ATTRIBUTES:
            raise Unreadable(f"a tag has more than {MAX_ATTRIBUTES:,} attributes")
        name = name.lower()
        if name in _FOREIGN:
            if rest.endswith("/"):
                continue
            foreign = not closing
        elif foreign and name in _ENDS_FOREIGN:
            foreign = False
        elif not name or name in _VOID or (foreign and rest.endswith("/")):
            continue
        if name in unclosed:
            if not closing:
                unclosed[name][rest] = None
            elif unclosed[name]:
                unclosed[name].popitem()
            carried = sum(map(len, unclosed.values()))
        if closing and names and names[-1] == name:
            names.pop()
        elif name in (_BLOCKS if closing else _SELF_ENDING) and name in names:
            for place in range(len(names) - 1, -1, -1):
                if names[place] == name:
                    del names[place:]
                    break
                if not closing and names[place] in _CONTAINERS:
                    # Each link's anchor is all the text inside it.
                    if name == "a" and names.count("a") > _MAX_NESTED_LINKS:
                        raise _too_deep()
                    break
        if not closing:
            names.append(name)
            reopened += carried
        searched += len(names)
        if len(names) > MAX_NESTING or reopened > _MAX_REOPENED or searched > _MAX_SEARCHED:
            raise _too_deep()


def _too_deep() -> Unreadable:
    return Unreadable(f"the page's markup is nested too deeply (the limit is {MAX_NESTING:,} levels)")


def cause(error: Exception) -> str:
    """Why a page could not be read, as one clean line."""
    if isinstance(error, RecursionError):
        return "the page's data is nested too deeply"
    text = (
        str(error) if isinstance(error, Unreadable) else f"the page could not be read: {type(error).__name__}: {error}"
    )
    return printable(text[:MAX_FIELD])
