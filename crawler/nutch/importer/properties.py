"""Reads Hadoop's property files, such as nutch-site.xml."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from lxml import etree

from crawler.config.errors import BrokenFile, Problem
from crawler.config.textfile import read_text

_REFERENCE = re.compile(r"\$\{([^}$\s]+)\}")
_MAX_EXPANSIONS = 20
_MAX_LENGTH = 100_000


@dataclass(frozen=True)
class Property:
    value: str
    file: Path
    line: int


def read_properties(file: Path) -> dict[str, Property]:
    """In file order. Of two with one name, the last wins."""
    text = read_text(file)
    skipped = text[: len(text) - len(text.lstrip())].count("\n")
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(text.lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise BrokenFile([Problem(file, (error.lineno or 1) + skipped, f"not well-formed XML: {error.msg}.")]) from None
    if _name(root) != "configuration":
        raise BrokenFile([Problem(file, skipped + 1, f"the root element is <{_name(root)}>, not <configuration>.")])
    properties = {}
    for element in root.iter():
        line = int(str(element.sourceline or 1)) + skipped
        if not isinstance(element.tag, str) or _name(element) == "include":
            raise BrokenFile([Problem(file, line, "entities and includes are not read. Paste their text in.")])
        if _name(element) == "property":
            parts = {str(key): str(value) for key, value in element.attrib.items()}
            parts |= {_name(child): (child.text or "").strip() for child in element}
            if not parts.get("name"):
                raise BrokenFile([Problem(file, line, "this <property> has no <name>.")])
            properties[parts["name"]] = Property(parts.get("value", ""), file, line)
    return properties


def expanded(properties: dict[str, Property]) -> dict[str, Property]:
    """With each ${other.name} filled in. One that names nothing, or itself, stays."""

    def expand(value: str) -> str:
        for _ in range(_MAX_EXPANSIONS):
            known = next((found for found in _REFERENCE.finditer(value) if found[1] in properties), None)
            if known is None or len(value) > _MAX_LENGTH:
                break
            value = value[: known.start()] + properties[known[1]].value + value[known.end() :]
        return value

    return {name: replace(one, value=expand(one.value)) for name, one in properties.items()}


def _name(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2].lower()
