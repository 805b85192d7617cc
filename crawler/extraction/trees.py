"""lxml trees: XML documents, and the copy of an HTML tree that XPath reads."""

import re
from html.entities import html5
from itertools import groupby
from typing import Any

from lxml import etree
from selectolax.lexbor import LexborNode

from crawler.extraction.limits import Unreadable
from crawler.extraction.text import flatten, looks_like_html

WRAPPER = "freshcrawl-roots"
"""The element that holds an XML document's several roots."""

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_DECLARATION = re.compile(r"<\?xml\s[^<>]*+>")
_DOCTYPE = re.compile(r"\A\s*+<!DOCTYPE[^<>\[]*+(?:\[[^\]]*+\])?\s*+>")
_AMPERSAND = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!(?:amp|lt|gt|quot|apos);)(#\d{1,7};|#x[\da-fA-F]{1,5};|\w{1,32};)?", re.S
)
_ENTITY_DECLARATION = re.compile(r"<!DOCTYPE[^<>\[]*+\[.*?<!ENTITY", re.S)
_NAME = re.compile(r"[^\w:.-]")


def parse_xml(text: str, lenient: bool = False) -> Any:
    """The root element, with every name reduced to its local part so that selectors need no namespaces."""
    if _ENTITY_DECLARATION.search(text, 0, 20_000):
        raise Unreadable("the XML declares entities, which are not expanded")
    text = _AMPERSAND.sub(_mend_reference, _DOCTYPE.sub("", _DECLARATION.sub("", _NOT_XML.sub("", text))))
    root, fault = _parse(text)
    if fault or root is None:
        root, still = _parse(f"<{WRAPPER}>{text}</{WRAPPER}>")
        if root is None or (still and not lenient):
            raise Unreadable(f"the XML is not well formed: {fault}")
    for element in root.iter(etree.Element):
        if "}" in element.tag or ":" in element.tag:
            element.tag = element.tag.rpartition("}")[2].rpartition(":")[2] or "_"
    return root


def _parse(text: str) -> tuple[Any, str | None]:
    # Recovery forgives an undeclared prefix. A fatal fault, such as a cut-off end, is still reported.
    parser: Any = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError as error:
        return None, str(error)
    return root, next((f"{fault.message} (line {fault.line})" for fault in parser.error_log.filter_from_fatals()), None)


def _mend_reference(found: re.Match[str]) -> str:
    """Feeds often hold HTML entities, bare ampersands and references to control characters."""
    if found[0].startswith("<"):
        return found[0]
    name = found[1] or ""
    if name.startswith("#"):
        code = int(name[2:-1], 16) if name[1] == "x" else int(name[1:-1])
        return "" if code > 0x10FFFF or _NOT_XML.match(chr(code)) else found[0]
    return "".join(f"&#{ord(letter)};" for letter in html5[name]) if name in html5 else f"&amp;{name}"


def xml_text(element: Any) -> str:
    """An XML element's text. Children that are HTML stay markup, and others stand apart."""
    if not len(element):
        return str(element.text or "")
    inner = xml_markup(element)
    return flatten(inner) if looks_like_html(inner) else " ".join(element.itertext())


def xml_markup(element: Any) -> str:
    """What is inside an XML element, as HTML."""
    markup: str = etree.tostring(element, encoding="unicode", method="html", with_tail=False)
    return markup[markup.find(">") + 1 : markup.rfind("<")]


class Mirror:
    """An lxml copy of the tree that lexbor built, and the way from each node to its twin."""

    def __init__(self, root: LexborNode) -> None:
        self.root: Any = etree.HTMLParser().makeelement("html")
        self.elements: dict[int, Any] = {}
        self.nodes: dict[Any, LexborNode] = {}
        pending = [(root, self.root)]
        while pending:
            node, element = pending.pop()
            self.elements[node.mem_id], self.nodes[element] = element, node
            for name, value in node.attributes.items():
                try:
                    element.set(name, value or "")
                except ValueError:
                    element.set(_NAME.sub("_", name), _NOT_XML.sub("", value or ""))
            last = None
            for is_element, run in groupby(node.iter(include_text=True), lambda child: child.is_element_node):
                if is_element:
                    for child in run:
                        last = etree.SubElement(element, _NAME.sub("_", child.tag or "_"))
                        pending.append((child, last))
                    continue
                text = _NOT_XML.sub("", "".join(child.text_content or "" for child in run))
                if last is None:
                    element.text = text
                else:
                    last.tail = text
