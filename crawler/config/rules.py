"""Reads selectors, rules and fields."""

import re
from collections.abc import Mapping

from crawler.config import scalars
from crawler.config.fields import ONCE_EXTRA, RESERVED, STANDARD
from crawler.config.reader import VARIABLE, Key, Reader, closest, is_blank, mapping, one_or_many, proper_name, written
from crawler.config.selectors import selector_fault, straightened
from crawler.config.site import Chain, Rule
from crawler.config.yamlfile import Node

FIELD_NAME = r"[A-Za-z][A-Za-z0-9_]{0,63}"
_ATTRIBUTE_TEST = re.compile(r"data-[\w-]+|[\w-]+[~|^$*]?=[^=]*")


def selector(reader: Reader, node: Node, key: str) -> str:
    if reader.in_columns and not (name := scalars.text(reader, node, key)).startswith("json:"):
        return name
    value = straightened(scalars.text(reader, node, key))
    if fault := selector_fault(value):
        raise node.error(f'{key}: "{written(node, key)[:200]}" {fault}')
    if node.plain and (lost := re.match(r"\s+(#[\w-]+)", node.tail)):
        reader.warn(node, f'"{lost[1]}" is read as a comment. If it is part of the selector, put that in quotes.')
    return value


def selectors(reader: Reader, node: Node, key: str) -> tuple[str, ...]:
    return tuple(selector(reader, item, key) for item in _alternatives(node))


def _alternatives(node: Node) -> list[Node]:
    """YAML reads an unquoted [itemprop=title] as a list of one word; it can only be meant as a selector."""
    items = one_or_many(node)
    if isinstance(node.value, list) and node.plain and len(items) == 1:
        word = items[0].value
        if items[0].plain and isinstance(word, str) and _ATTRIBUTE_TEST.fullmatch(word):
            return [Node(f"[{word}]", node.file, node.line)]
    return items


def literal(reader: Reader, node: Node, key: str) -> str:
    """Text as written, with each {name} of `vars` that has one value filled in."""

    def fill(found: re.Match[str]) -> str:
        values = reader.vars.get(found[1], ())
        if len(values) > 1:
            raise node.error(f"{key} can use only vars that have one value, and {found[0]} has {len(values)}.")
        return reader.text(values[0], key, secret="?" in found.string[: found.start()]) if values else found[0]

    text = VARIABLE.sub(
        lambda found: reader.variable(node, found, secret="?" in found.string[: found.start()]), written(node, key)
    )
    return re.sub(r"\{([^\W\d]\w*)\}", fill, text)


def statuses(reader: Reader, node: Node, key: str) -> tuple[int, ...]:
    return tuple(scalars.Whole(200, 599)(reader, item, key) for item in one_or_many(node))


RULE_KEYS = {
    "select": Key(selectors, "A selector. A list is merged by join or format, and is otherwise a chain of fallbacks."),
    "re": Key(scalars.pattern, "Keeps the pattern's first group, or its whole match."),
    "format": Key(literal, "Builds the value: {} stands for what was selected."),
    "join": Key(literal, "Merges all matches, with this between them."),
    "html": Key(scalars.flag, "The value is HTML: flatten it to text."),
    "const": Key(literal, "A fixed value."),
    "status": Key(statuses, "In expired only: the HTTP status, or statuses, with which the board says it."),
}


def chain(reader: Reader, node: Node, key: str) -> Chain:
    rules: list[Rule] = []
    for item in _alternatives(node):
        if isinstance(item.value, dict):
            rules += _rules(reader, item, key)
        elif isinstance(item.value, list):
            rules += chain(reader, item, key)
        else:
            rules.append(Rule((selector(reader, item, key),)))
    return tuple(rules)


def _rules(reader: Reader, node: Node, key: str) -> list[Rule]:
    if list(mapping(node, key)) == ["json"]:
        raise node.error(f'{key}: write "json:" and its path with no space between them, as in json:data.jobs')
    noted = len(reader.problems)
    values = reader.values(reader.keys(node, key, RULE_KEYS), RULE_KEYS)
    if any(not problem.warning for problem in reader.problems[noted:]):
        return []
    select = values.pop("select", ())
    if "const" in values and (select or len(values) > 1):
        raise node.error(f"{key}: const stands alone. For a default, list it last: [SELECTOR, {{const: VALUE}}]")
    if "status" in values and key != "expired":
        raise node.error(f'{key}: "status" goes only in the `expired` of a linkpage.')
    if not select and not values.keys() & {"const", "re", "format", "status"}:
        raise node.error(f'{key} needs "select", or a "const".')
    places = _places(node, key, values["format"], len(select)) if "format" in values else 0
    if "join" in values or places > 1 or not select:
        return [Rule(select, **values)]
    return [Rule((one,), **values) for one in select]


def _places(node: Node, key: str, template: str, selected: int) -> int:
    """How many values a format takes."""
    if unknown := re.search(r"\{[^\W\d]\w*\}", template):
        raise node.error(f"{key}: format has {unknown[0]}, which is not in vars. Write {{}} for the selected value.")
    numbered = [int(number) + 1 for number in re.findall(r"\{(\d)\}", template)]
    places = max([template.count("{}"), *numbered])
    if not places:
        raise node.error(f"{key}: format needs {{}} where the value goes. For a fixed value, use const.")
    if selected > 1 and places not in (1, selected):
        raise node.error(f"{key}: format has {places} places for {selected} selectors. Give it one {{}} for each.")
    return places


def fields(reader: Reader, node: Node, key: str) -> Mapping[str, Chain]:
    chains: dict[str, Chain] = {}
    for spelled, value in mapping(node, key).items():
        with reader.gathering():
            name = _field_name(reader, spelled, value)
            if name in chains:
                raise value.key_error(f'the field "{name}" is given twice. Keep one of them.')
            if not is_blank(value):
                chains[name] = chain(reader, value, name)
    return chains


def _field_name(reader: Reader, spelled: str, node: Node) -> str:
    name = proper_name(spelled)
    if name in STANDARD and (name == spelled or name not in ONCE_EXTRA):
        return name
    if not re.fullmatch(FIELD_NAME, spelled):
        way_out = "Use English letters, digits and _, starting with a letter."
        raise node.key_error(f'"{spelled[:80]}" cannot name a field. {way_out}')
    if name in RESERVED or name.endswith("_code"):
        source = next((raw for raw in STANDARD if name.startswith(f"{raw}_")), None)
        other = name.removesuffix("_code") + "_ref" if name.endswith("_code") else f"board_{name}"
        way_out = (
            f'Extract "{source}", from which it is made.' if source else f'Choose another name, such as "{other}".'
        )
        raise node.key_error(f'"{spelled}" is a field that freshcrawl works out itself. {way_out}')
    usual = [raw for raw in STANDARD if raw not in ONCE_EXTRA]
    if not any(raw in name for raw in usual) and (match := closest(name, usual, 0.8)):
        reader.warn(node, f'"{spelled}" becomes an extra field. Did you mean "{match}"?')
    return spelled
