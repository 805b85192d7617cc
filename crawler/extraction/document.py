"""One page, decoded once and parsed once, as whichever of HTML, XML and JSON the selectors ask for."""

import re
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from ada_url import join_url
from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler.extraction.decoding import decode_with_name
from crawler.extraction.limits import MAX_URL, Unreadable, parse_html
from crawler.extraction.records import Page
from crawler.extraction.scripts import parse_reply, value_after
from crawler.extraction.text import element_text, paragraphs

if TYPE_CHECKING:
    from crawler.extraction.trees import Mirror

_FIRST_TAG = re.compile(r"(?:\s++|<\?.*?>|<!--.*?-->|<!DOCTYPE[^>\[]*+(?:\[[^\]]*+\]\s*+)?>)*+<([\w:.-]+)", re.I | re.S)
_XML_ROOTS = frozenset({"rss", "feed", "rdf:rdf", "urlset", "sitemapindex"})
_HTML_ROOTS = frozenset({"html", "head", "body"})
_HIDDEN = (
    '[hidden], [style*="display:none" i], [style*="display: none" i], .ng-hide, dialog:not([open]), select,'
    '.hidden:not([class*=":"]), .hide, .d-none:not([class*="-block"], [class*="-flex"]), .modal:not(.show, .in)'
)
_TABLE_PARTS = frozenset({"tr", "td", "th", "tbody", "thead"})
# A URL of this form is already as a browser would write it.
_PLAIN_PATH = r"(?:/[\w~-][\w.~-]*+)++/?(?:\?[\w=&%.~+-]++)?"
_PLAIN_LINK = re.compile(_PLAIN_PATH, re.A)
_ORIGIN = re.compile(r"https?://[^/?#]+")
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")


class Document:
    def __init__(
        self, page: Page, encoding: str | None = None, script: tuple[str, ...] = (), harvested: bool = False
    ) -> None:
        self.page = page
        self.script = script
        self.harvested = harvested
        self.text, self.encoding = decode_with_name(page, encoding)
        self.media_type = (page.header("Content-Type") or "").partition(";")[0].strip().lower()
        first = _FIRST_TAG.match(self.text)
        self.first_tag = first[1].lower() if first else None

    @cached_property
    def is_xml(self) -> bool:
        if self.harvested or self.first_tag in _XML_ROOTS:
            return True
        if self.first_tag is None or self.first_tag in _HTML_ROOTS or "html" in self.media_type:
            return self.text.startswith("<?xml") and self.first_tag not in _HTML_ROOTS
        return self.media_type.endswith("xml") or self.text[:100].lstrip().startswith("<?xml")

    @cached_property
    def is_json(self) -> bool:
        return self.first_tag is None and self._reply is not None

    @cached_property
    def is_html(self) -> bool:
        return not self.is_xml and not self.is_json

    @cached_property
    def _tree(self) -> LexborHTMLParser:
        # Outside a table, a parser drops the tags of rows and cells.
        return parse_html(f"<table>{self.text}" if self.first_tag in _TABLE_PARTS else self.text)

    @cached_property
    def html(self) -> LexborNode:
        root = self._tree.root
        if root is None:
            raise Unreadable("the page is not HTML")
        return root

    def tags(self, name: str) -> list[LexborNode]:
        """The elements of one name, found several times faster than by a selector."""
        return self._tree.tags(name)

    @cached_property
    def mirror(self) -> "Mirror":
        from crawler.extraction.trees import Mirror

        return Mirror(self.html)

    @cached_property
    def xml(self) -> Any:
        from crawler.extraction.trees import parse_xml

        return parse_xml(self.text, lenient=self.harvested)

    @cached_property
    def _reply(self) -> Any:
        return parse_reply(self.text)

    @cached_property
    def data(self) -> Any:
        """What `json:` selectors read: the value after a `script` marker, or else the reply itself."""
        values = [value_after(self.text, marker) for marker in self.script]
        found = [value for value in values if value is not None]
        return next(filter(None, found), found[0]) if found else self._reply

    @cached_property
    def title(self) -> str:
        titles = self.html.css("head > title, body > title")
        return element_text(titles[0]) if titles else ""

    @cached_property
    def visible_text(self) -> str:
        return paragraphs(element_text(self.html))

    @cached_property
    def shown_text(self) -> str:
        """Without what the markup hides. Templates hold notices that a script shows when they apply."""
        hidden = {node.mem_id for node in self.html.css(_HIDDEN) if node.tag not in _HTML_ROOTS}
        return paragraphs(element_text(self.html, hidden)) if hidden else self.visible_text

    @cached_property
    def base(self) -> str:
        stated = [tag.attrs.sget("href") for tag in self.tags("base") if "href" in tag.attrs] if self.is_html else []
        return (stated and _join(self.page.url, stated[0])) or _join(self.page.url, "") or self.page.url

    @cached_property
    def _origin(self) -> str | None:
        found = _ORIGIN.match(self.base)
        return found[0] if found else None

    @cached_property
    def has_xml_base(self) -> bool:
        return self.is_xml and "xml:base" in self.text

    def base_of(self, element: Any) -> str:
        """With each xml:base that stands on or around an XML element."""
        base = self.base
        if hasattr(element, "iterancestors") and self.has_xml_base:
            for stated in element.xpath("ancestor-or-self::*/@xml:base"):
                base = _join(base, stated) or base
        return base

    def resolve(self, href: str, element: Any = None) -> str | None:
        """The http(s) URL that a browser would open for a link on this page, or in this element of it."""
        if len(href) > MAX_URL:
            return None
        if hasattr(element, "iterancestors") and self.has_xml_base:
            return _join(self.base_of(element), href)
        if self._origin and _PLAIN_LINK.fullmatch(href):
            return self._origin + href
        if not href.isascii() and not self.encoding.startswith("utf") and self.is_html:
            target, hash_sign, fragment = href.partition("#")
            path, question_mark, query = target.partition("?")
            query = _NON_ASCII.sub(lambda run: quote(run[0], encoding=self.encoding, errors="xmlcharrefreplace"), query)
            href = path + question_mark + query + hash_sign + fragment
        return _join(self.base, href)


def _join(base: str, href: str) -> str | None:
    try:
        url: str = join_url(base, href)
    except ValueError:
        return None
    return url if url.startswith(("http://", "https://")) and len(url) <= MAX_URL else None
