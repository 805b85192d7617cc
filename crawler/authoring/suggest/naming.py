"""Selectors for an element, those likeliest to survive a redesign first."""

import re
from collections.abc import Iterator
from functools import lru_cache

from selectolax.lexbor import LexborNode

from crawler.extraction.text import element_text, line

_HOOKS = ("data-automation", "data-automation-id", "data-testid", "data-test", "data-qa", "data-cy", "data-ui")
_NAMING = ("itemprop", *_HOOKS, "data-label", "data-field")
_WORD = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
# Build tools make names such as css-1x2y3z, sc-bdVaJa, sx2jih0 and Card_title__a8Xk2.
_GENERATED = re.compile(
    r"^(?:css|sc|jsx|jss|svelte|emotion|ng|astro)-|\d[a-zA-Z]|\d{3}|[a-zA-Z]{4}\d+$|[A-Z][a-z][A-Z][a-z]?[A-Z]"
    r"|[a-z][A-Z]{2}[a-z][A-Z]"
    r"|__(?=[\w-]{5}$)(?![a-z]+$)|^[^aeiouy_-]{5,}$|^(?=[a-zA-Z]{5,6}$)[a-z]+[A-Z][a-z]*[A-Z]"
)
_STYLING = re.compile(
    r"(?:col|[mp][trblxy]?|[wh]|d|w3|fn|text|bg|font|flex|grid|gap|space|items|justify|align|border|rounded|shadow|is"
    r"|has"
    r"|hidden|visible|pull|float|min|max|leading|overflow)(?:-.*)?|odd|even|active|selected|first.*|last.*|clearfix"
    r"|relative|absolute|block|inline.*|truncate|sr-only|left|right|bold|small"
)
_JOB_WORD = re.compile(r"job|vacanc|position|posting|opening|result|listing|card|item|title", re.I)
_ID_ATTRIBUTE = re.compile(r"data-(?:job|position|posting)[\w-]*id")
_TELLING_TAGS = frozenset({"article", "li", "tr", "time", "main", "h1", "h2", "h3", "h4", "h5"})


def text_of(node: LexborNode) -> str:
    return line(element_text(node))


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    above = node.parent
    while above is not None and above.is_element_node:
        yield above
        above = above.parent


def label(node: LexborNode) -> str:
    """All that the markup calls an element."""
    attributes = node.attributes
    return " ".join([node.tag or "", *(attributes.get(name) or "" for name in ("id", "class", *_NAMING))])


@lru_cache(maxsize=4096)
def _is_stable(name: str) -> bool:
    return bool(_WORD.fullmatch(name)) and not _GENERATED.search(name) and not _STYLING.fullmatch(name)


def names(node: LexborNode) -> list[str]:
    """Selectors made of the element's own stable attributes."""
    tag, attributes = node.tag or "", node.attributes
    if not _WORD.fullmatch(tag):
        return []
    found = []
    for name in _NAMING:
        if not (value := attributes.get(name)):
            continue
        if numbered := re.fullmatch(r"([A-Za-z_-]{3,}?[_-])\d+", value):
            found.append(f'{tag}[{name}^="{numbered[1]}"]')
        elif re.fullmatch(r"[\w -]+", value) and not re.search(r"\d{3}", value):
            found.append(f'{tag}[{name}="{value}"]')
    classes = filter(_is_stable, (attributes.get("class") or "").split())
    found += [f"{tag}.{name}" for name in sorted(classes, key=lambda name: not _JOB_WORD.search(name))[:4]]
    if _is_stable(attributes.get("id") or ""):
        found.append(f"{tag}#{attributes['id']}")
    found += [f"{tag}[{name}]" for name in attributes if _ID_ATTRIBUTE.fullmatch(name)]
    # CSS modules keep the written name in front of the generated part.
    modules = re.findall(r"(?<!\S)([A-Za-z]+_[A-Za-z]+__)[\w-]{5}(?!\S)", attributes.get("class") or "")
    return found + [f'{tag}[class*="{name}"]' for name in modules[:1]]


def selectors(node: LexborNode, within: LexborNode | None = None) -> list[str]:
    """Selectors that match the element: by its own names, then by those above it, then by its place."""
    tag = node.tag or ""
    if not _WORD.fullmatch(tag):
        return []
    own = names(node) + ([tag] if tag in _TELLING_TAGS else [])
    if within is not None and node.mem_id == within.mem_id:
        return [*own, tag]
    found, path, place, anchored = list(own), tag, [], 0
    exact = f"{tag}:nth-child({_position(node)})"
    for steps, above in enumerate(ancestors(node)):
        at_top = within is not None and above.mem_id == within.mem_id
        anchors = names(above)[:2] or ([above.tag or ""] if above.tag in _TELLING_TAGS or above.tag == "body" else [])
        if at_top and _WORD.fullmatch(above.tag or ""):
            place.append(f"{above.tag} > {exact}")
        for anchor in anchors if anchored < 3 and not at_top else ():
            found += [f"{anchor} {name}" for name in own[:2]]
            found += [f"{anchor} {tag}", f"{anchor} > {path}"] if steps else [f"{anchor} > {tag}"]
            place.append(f"{anchor} > {exact}")
        anchored += bool(anchors)
        if at_top or steps > 12 or not _WORD.fullmatch(above.tag or ""):
            break
        path, exact = f"{above.tag} > {path}", f"{above.tag}:nth-child({_position(above)}) > {exact}"
    return list(dict.fromkeys([*found, tag, *place]))


def _position(node: LexborNode) -> int:
    position, before = 1, node.prev
    while before is not None:
        position += before.is_element_node
        before = before.prev
    return position


def literal_url(url: str) -> str:
    """In a definition, braces would name a variable."""
    return url.replace("{", "%7B").replace("}", "%7D")
