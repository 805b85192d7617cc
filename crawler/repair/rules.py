"""Finds a known value on a new page, and makes a rule that selects it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain as chained
from itertools import islice, permutations
from typing import Any

from selectolax.lexbor import LexborNode

from crawler.authoring.suggest.columns import EACH, Path, json_selector
from crawler.authoring.suggest.naming import ancestors, literal_url, selectors, text_of
from crawler.authoring.trust import would_expand
from crawler.config.patches import as_value
from crawler.config.selectors import selector_fault
from crawler.config.site import Chain, Rule, Site
from crawler.extraction.finding.words import label_of, plain
from crawler.extraction.rules import plain_text
from crawler.extraction.text import flatten, line, looks_like_html
from crawler.repair.examples import FETCH, ID, LINK, Example, Score, address_key, read, score, teachers

_MAX_RULES = 600
_MAX_HOLDERS = 30
_MAX_LEAVES = 20_000
_NOT_SHOWN = frozenset({"script", "style", "template", "noscript", "select", "head", "svg"})
_NOT_THE_AD = frozenset({"nav", "footer"})
_CLASS = re.compile(r"[A-Za-z_][\w-]*", re.A)
_AGE = re.compile(r"ago|today|yesterday|前|今天|昨天")
_ADDRESSES = (LINK, FETCH, "apply_url", "logo")


def judge(site: Site, name: str, chain: Chain, examples: Sequence[Example], *, quick: bool = False) -> Score:
    return score(site, name, partial(read, name, chain), examples, quick=quick)


def derive(site: Site, name: str, old: Chain, examples: Sequence[Example]) -> tuple[Chain, Score] | None:
    """The best chain that is made from a few examples and holds for all. It keeps the old chain's constants."""
    constants = tuple(rule for rule in old if rule.const is not None)
    defaults = {rule.const for rule in constants}
    having = [example for example in examples if example.known.get(name) not in (None, *defaults)]
    if len(having) < 2:
        return None
    offered = (rule for example in teachers(having) for rule in islice(_rules(site, name, old, example), _MAX_RULES))
    rules = (rule for rule in sorted(dict.fromkeys(offered), key=_cost) if _is_safe(site, rule))
    best: tuple[Chain, Score] | None = None
    for rule in rules:
        if best and rule.format and name in _ADDRESSES:
            break  # an address that the page states beats one that is built, which may fit only the known ads
        result = judge(site, name, (rule, *constants), examples, quick=True)
        is_better = result.is_proof and (best is None or result.likeness > best[1].likeness + 0.001)
        if is_better and not _holds_by_luck(name, rule, having):
            best = (rule, *constants), result
            if result.likeness >= len(examples):
                break
    return best


def _holds_by_luck(name: str, rule: Rule, having: Sequence[Example]) -> bool:
    """Where every known ad has one value, the first of several tags fits them all. Another row may show that up."""
    known, scope = {plain(example.known[name]) for example in having}, having[0].scope
    if len(known) > 1 or name == "description":
        return False
    value, rows = known.pop(), (Example(replace(scope, row=row), "", {}) for row in scope.rows)
    return any(value in row.text and (found := read(name, (rule,), row)) and value not in plain(found) for row in rows)


def _cost(rule: Rule) -> int:
    """A name says more than a place does, and so is likelier to hold for ads that are laid out otherwise."""
    selector = " ".join(rule.select)
    is_bare = not selector.startswith("json:") and not re.search(r"[.#\[]", selector)
    return (
        2 * is_bare
        + 3 * (":nth-" in selector or selector.startswith("./*["))
        + 2 * (rule.re is not None)
        + 8 * (rule.format is not None)
    )


def _is_safe(site: Site, rule: Rule) -> bool:
    stated = str(as_value((rule,)))
    if would_expand({"select": rule.select, "format": rule.format}) or "${" in stated.replace("\\", ""):
        return False
    return site.secrets.hide(stated) == stated and not any(map(selector_fault, rule.select))


def _rules(site: Site, name: str, old: Chain, example: Example) -> Iterator[Rule]:
    value = example.known[name]
    shaped = [rule for rule in old if len(rule.select) == 1 and (rule.re or rule.format or rule.join or rule.html)]
    if name in _ADDRESSES:
        yield from _address_rules(site, value, shaped, example)
        return
    for selector, text in _holders(name, _needle(name, value, shaped), example):
        yield Rule((selector,))
        yield from (replace(rule, select=(selector,)) for rule in shaped)
        yield from (Rule((selector,), re=pattern) for pattern in _places_among_values(text, value))
        if name != "description":
            yield from (Rule((selector,), re=pattern) for pattern in _cuts(text, value))
            if name != ID and len(text) < len(value):
                yield from (Rule((selector,), join=glue) for glue in (", ", " ") if glue in value)
    for rule in old:
        if len(rule.select) > 1 and (parts := _parts(rule, value)):
            options = [[way for way, text in _holders(name, plain(part), example) if text == part] for part in parts]
            yield from (replace(rule, select=ways) for ways in zip(*options, strict=False))


def _parts(rule: Rule, value: str) -> Sequence[str]:
    """What each of a rule's selectors gave."""
    if rule.format and rule.format.count("{}") == len(rule.select):
        found = re.fullmatch("(.+?)".join(map(re.escape, rule.format.split("{}"))), value)
        return found.groups() if found else ()
    return value.split(rule.join) if rule.join else ()


def _needle(name: str, value: str, shaped: Sequence[Rule]) -> str:
    """The start of what was selected."""
    for rule in shaped:
        before, _, after = (rule.format or "{}").partition("{}")
        value = value.removeprefix(before).removesuffix(after)
        value = value.partition(rule.join)[0] if rule.join else value
    if name == "posted" and (age := _AGE.search(plain(value))):
        return age[0]
    return (
        plain(value.partition("\n")[0] if name == "description" else value.partition(", ")[0])[:40] or plain(value)[:40]
    )


def _places_among_values(text: str, value: str) -> Iterator[str]:
    """Patterns for one of several values with a mark between them, as in "Sydney · Full time · $40"."""
    for mark in (mark for mark in "|·•" if mark in text):
        parts = [plain(part) for part in text.split(mark)]
        if (letters := plain(value)) in parts:
            if parts[-1] == letters:
                yield f"[{mark}]([^{mark}]+)$"
            yield f"^{f'[^{mark}]*[{mark}]' * parts.index(letters)}([^{mark}]+)"


def _cuts(text: str, value: str) -> Iterator[str]:
    """Patterns for a value that now shares its element with a label or with other values."""
    before, found, after = text.partition(value)
    if not found or text == value or len(text) > 300 or re.search(r"[{}$]", before + after):
        return
    before, after = before.strip(), after.strip()
    # Words around it may be another field's, which the next ad need not share.
    if after[:1].isalnum() or (before[-1:].isalnum() and not label_of(before)):
        return
    starts = [f"{re.escape(mark)}\\s*" for mark in (before[-30:], before[-1:]) if before] or ["^"]
    end = f"\\s*{re.escape(after[0])}" if after else "$"
    yield from (f"{start}(.+?){end}".replace("\\ ", " ") for start in starts[: 1 if before[-1:].isalnum() else 2])


def _holders(name: str, needle: str, example: Example) -> Iterator[tuple[str, str]]:
    """Selectors of what holds the needle, each with its text."""
    if not needle:
        return
    for path, text in _leaves_of(example):
        if needle in plain(flatten(text) if looks_like_html(text) else text):
            yield json_selector(path), line(text)
            if (last := _last_index(path)) is not None:
                yield json_selector((*path[:last], EACH, *path[last + 1 :])), line(text)
    if (top := _top(example)) is None:
        return
    row = example.scope.row
    longest = 10**7 if name == "description" else 3 * len(example.known[name]) + 120
    nodes = [
        (node, text)
        for node in _around(needle, top, example)
        if len(text := text_of(node)) <= longest or _is_leaf(node)
    ]
    for node, text in sorted(nodes, key=lambda pair: len(pair[1]))[:_MAX_HOLDERS]:
        own = line(node.text(deep=False))
        for way in ways_to(node, row):
            yield way, text
            if own != text and needle in plain(own) and not way.startswith("."):
                yield f"{way}::text", own
    if name != "description":
        stated = (one for one in _attributes(top) if len(one[2]) <= longest and needle in plain(one[2]))
        for node, attribute, text in islice(stated, _MAX_HOLDERS):
            yield from ((way, text) for way in _ways_to_attribute(node, attribute, row))


def _is_leaf(node: LexborNode) -> bool:
    return next(node.iter(), None) is None


def _top(example: Example) -> LexborNode | None:
    row, document = example.scope.row, example.scope.document
    if row is None:
        return document.html.css_first("body") if document.is_html else None
    return row if isinstance(row, LexborNode) else None


def _around(needle: str, top: LexborNode, example: Example) -> list[LexborNode]:
    """The elements whose text holds the needle, the innermost first."""
    found, pending = [], [top]
    while pending:
        node = pending.pop()
        is_shown = node is top or (node.is_element_node and node.tag not in _NOT_SHOWN)
        if is_shown and not _is_site_wide(node, top) and needle in example.letters_of(node):
            found.append(node)
            pending += node.iter()
    return found[::-1]


def _is_site_wide(node: LexborNode, top: LexborNode) -> bool:
    """A footer's address may be the place of every known ad, and not of the next."""
    is_own = top.tag != "body" or (node.tag == "footer" and any(above.tag == "article" for above in ancestors(node)))
    return node.tag in _NOT_THE_AD and not is_own


def _attributes(top: LexborNode) -> Iterator[tuple[LexborNode, str, str]]:
    for node in islice(top.traverse(), _MAX_LEAVES):
        for name, text in node.attributes.items() if node.is_element_node else ():
            if text and name not in ("class", "style") and _CLASS.fullmatch(name):
                yield node, name, text


def _ways_to_attribute(node: LexborNode, attribute: str, row: LexborNode | None) -> list[str]:
    if row is not None and node.mem_id == row.mem_id:
        return [f"@{attribute}"]
    ways = [f"[{attribute}]"] * attribute.startswith("data-") + ways_to(node, row)
    return [f"{way}::attr({attribute})" for way in ways if not way.startswith(".")]


def ways_to(node: LexborNode, row: LexborNode | None = None) -> list[str]:
    """Selectors for an element. Generated class names come after written ones, but before its place."""
    if row is not None and node.mem_id == row.mem_id:
        return ["./self::*"]
    usual = selectors(node, row)
    if row is not None:
        # In CSS, a step by place could be met by the row itself, which would go wrong in one row of the list.
        usual = list(dict.fromkeys(_path_from(row, node) if f"{row.tag}:nth-" in way else way for way in usual))
    own, parent = by_class(node), node.parent
    inside = parent is not None and (row is None or parent.mem_id != row.mem_id)
    above = [f"{name} > {node.tag}" for name in by_class(parent)[:2]] if parent is not None and inside else []
    named = [way for way in usual if " " not in way and re.search(r"[.#\[]", way)]
    return list(dict.fromkeys([*named, *_by_label(node), *usual, *own, *above]))


def _path_from(row: LexborNode, node: LexborNode) -> str:
    steps = []
    while node.mem_id != row.mem_id and (parent := node.parent) is not None:
        elements = [child.mem_id for child in parent.iter() if child.is_element_node]
        steps.append(f"/*[{elements.index(node.mem_id) + 1}]")
        node = parent
    return "." + "".join(reversed(steps))


def by_class(node: LexborNode) -> list[str]:
    classes = (
        [name for name in node.attrs.sget("class").split() if _CLASS.fullmatch(name)] if node.is_element_node else []
    )
    singly = [f"{node.tag}.{name}" for name in classes[:6]]
    return singly + [f"{node.tag}.{'.'.join(classes[:8])}"] * (len(classes) > 1)


def _by_label(node: LexborNode) -> list[str]:
    """As in <dt>Location</dt><dd>Sydney</dd>."""
    before = node.prev
    while before is not None and not before.is_element_node:
        before = before.prev
    said = text_of(before) if before is not None else ""
    if before is None or not re.fullmatch(r"[^\W\d][\w ]{0,24}[:：]?", said):
        return []
    return [f'.//{before.tag}[normalize-space()="{said}"]/following-sibling::*[1]']


def leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, str]]:
    if isinstance(value, dict | list) and len(path) < 20:
        inner = value.items() if isinstance(value, dict) else ((f"[{n}]", one) for n, one in enumerate(value))
        yield from chained.from_iterable(leaves(part, (*path, str(key))) for key, part in inner)
    elif text := plain_text(value):
        yield path, text


def _leaves_of(example: Example) -> Iterator[tuple[Path, str]]:
    row = example.scope.row
    data = example.scope.document.data if row is None else row
    return islice(leaves(data), _MAX_LEAVES if isinstance(data, dict | list) else 0)


def is_index(key: str) -> bool:
    return bool(re.fullmatch(r"\[\d+\]", key))


def _last_index(path: Path) -> int | None:
    return max((place for place, key in enumerate(path) if is_index(key)), default=None)


def _address_rules(site: Site, url: str, shaped: Sequence[Rule], example: Example) -> Iterator[Rule]:
    """The address as it stands; or else built from the ids in it."""
    document, row, wanted = example.scope.document, example.scope.row, address_key(site, url)
    stated = [([json_selector(path)], text) for path, text in _leaves_of(example) if len(text) < 2000]
    top = _top(example)
    for node, attribute, text in _attributes(top) if top is not None else ():
        leads_there = address_key(site, document.resolve(text) or "") == wanted
        if attribute in ("href", "src") and leads_there:
            yield from (Rule((way,)) for way in ways_to(node, row))
        elif row is not None or leads_there:
            stated.append((_ways_to_attribute(node, attribute, row)[:6], text))
    pieces, tail = [], _past_origin(url)
    for ways, text in stated:
        if address_key(site, document.resolve(text) or "") == wanted:
            yield from (Rule((way,)) for way in ways)
        elif text in tail and text != "/" and "{}" in _template(url, [text]):
            pieces.append((ways, text))
        elif (quoted := re.search(r"""['"]([^'"]+)['"]""", text)) and quoted[1] in tail:
            yield from (Rule((way,), re="['\"]([^'\"]+)['\"]") for way in ways)
        yield from (replace(rule, select=(way,)) for rule in shaped for way in ways[:2])
    for ways, text in pieces:
        yield from (Rule((way,), format=_template(url, [text])) for way in ways)
    for (first, one), (second, other) in permutations(pieces[:6], 2):
        if first and second and (template := _template(url, [one, other])).count("{}") == 2:
            yield Rule((first[0], second[0]), format=template)


def _past_origin(url: str) -> str:
    return re.sub(r"^\w+://[^/]*", "", url)


def _template(url: str, pieces: Sequence[str]) -> str:
    rest = _past_origin(url)
    template = url.removesuffix(rest)
    for piece in pieces:
        if found := re.search(rf"(?<![A-Za-z0-9]){re.escape(piece)}(?![A-Za-z0-9])", rest):
            template, rest = f"{template}{literal_url(rest[: found.start()])}{{}}", rest[found.end() :]
    return template + literal_url(rest)
