"""Reads a site's frontpage and linkpage blocks."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, cast, get_args

from crawler.config import partner_feeds, row_request, rules, scalars
from crawler.config.reader import Key, Reader, mapping, one_or_many, proper_name, suggestion, written
from crawler.config.rules import chain
from crawler.config.site import Chain, Frontpage, Harvest, Kind, Linkpage, Paging, Rule, Split
from crawler.config.starts import names_in
from crawler.config.yamlfile import Node, read_yaml

PAGING_KEYS = {
    "page": Key(scalars.text, "The parameter that holds the page number."),
    "offset": Key(scalars.text, "The parameter that holds the number of rows to skip."),
    "cursor": Key(scalars.text, "The parameter that holds the cursor."),
    "from": Key(chain, "Where a page gives the next cursor."),
    "submit": Key(rules.selectors, "The button or link whose click would send the page's form."),
}
SPLIT_KEYS = {
    "facets": Key(rules.selectors, "One match per facet. The matches of several selectors add up."),
    "name": Key(chain, "The parameter that narrows the search by this facet."),
    "values": Key(rules.selectors, "One match per value of the facet."),
    "value": Key(chain, "What the parameter is set to."),
    "count": Key(chain, "How many ads have this value."),
    "into": Key(scalars.text, "The object of a JSON body that takes each parameter, with its value in a list."),
    "cap": Key(scalars.Whole(1, 10**9), "The most ads that one search gives."),
}


def split(reader: Reader, node: Node, key: str) -> Split | None:
    entries = reader.keys(node, key, SPLIT_KEYS)
    values = reader.values(entries, SPLIT_KEYS)
    if missing := [name for name in ("name", "values", "value", "count") if name not in entries]:
        raise node.key_error(f'split needs "{missing[0]}": {SPLIT_KEYS[missing[0]].about.lower()}')
    return Split(values.pop("facets", ()), **values) if values.keys() == entries.keys() else None


def paging_slot(block: Node | None, start: Node | None) -> tuple[str, str, tuple[str, str] | None] | None:
    """If `start` writes {PARAM} for the page or offset: its name, its first value, and the text around it in a URL."""

    def under(node: Node | None, key: str) -> Node | None:
        entries = node.value.items() if node and isinstance(node.value, dict) else ()
        return next((value for name, value in entries if proper_name(name) == key), None)

    for kind, first in (("page", "1"), ("offset", "0")):
        param = under(under(block, "next"), kind)
        if start and param and isinstance(name := param.value, str) and name in names_in(start):
            urls = " ".join(str((under(entry, "url") or entry).value) for entry in one_or_many(start))
            found = re.search(rf"([\w/=,;:.~-]{{0,40}})\{{{name}\}}([\w/=,;:.~-]{{0,40}})", urls, re.ASCII)
            is_whole_value = re.search(rf"[?&]{name}=\{{{name}\}}(&| |$)", urls)
            return name, first, (found[1].rpartition("//")[2], found[2]) if found and not is_whole_value else None
    return None


def next_page(reader: Reader, node: Node, key: str) -> Chain | Paging:
    if not isinstance(node.value, dict) or any(proper_name(name) in rules.RULE_KEYS for name in node.value):
        return chain(reader, node, key)
    entries = reader.keys(node, key, PAGING_KEYS)
    kinds = [kind for kind in entries if kind != "from"]
    if len(kinds) != 1 or (kinds == ["cursor"]) != ("from" in entries):
        ways = "{page: PARAM}, {offset: PARAM}, {cursor: PARAM, from: SELECTOR} or {submit: SELECTOR}"
        raise node.error(f"next is a selector, {ways}.")
    if kinds == ["submit"]:
        return Paging("submit", "", (Rule(rules.selectors(reader, entries["submit"], "submit")),))
    param = scalars.text(reader, entries[kinds[0]], kinds[0])
    source = chain(reader, entries["from"], "from") if "from" in entries else ()
    return Paging(cast(Literal["page", "offset", "cursor"], kinds[0]), param, source)


_COMMON_KEYS = {
    "fields": Key(rules.fields, "The ad's fields. A name that is not a standard one makes an extra field."),
    "blocked": Key(chain, "A match means that the board refuses us."),
    "script": Key(scalars.texts, "Text after which the page holds a JavaScript value, for json: selectors."),
    "inside": Key(chain, "Where a JSON reply holds HTML, or a page holds JSON, for the other selectors."),
    "harvest": Key(scalars.text, "A Web-Harvest config whose output the selectors read."),
    "result": Key(scalars.text, "The config's variable to read, in place of the file that it writes."),
}
FRONTPAGE_KEYS = {
    "kind": Key(scalars.Choice(lambda: get_args(Kind)), "What the start URLs give."),
    "items": Key(rules.selectors, "One match per ad."),
    "link": Key(chain, "The ad's address, relative to the item."),
    "fetch": Key(chain, "The URL to download, where it differs from link; or a whole request."),
    "id": Key(chain, "The ad's identity, where its URL is not stable."),
    "next": Key(next_page, "The link to the next page, or the parameter to step."),
    "total": Key(chain, "The number of ads that the list says it has."),
    "split": Key(split, "Divides a capped search by the facets that its reply offers."),
    "empty": Key(chain, "A match means that the list truly has no ads."),
    "match": Key(scalars.pattern, "Only links in which this pattern is found are ads."),
    **_COMMON_KEYS,
}
LINKPAGE_KEYS = {"expired": Key(chain, "A match means that the ad is closed."), **_COMMON_KEYS}
_ENTRY_KEYS = {"link": "link", "url": "link", "fetch": "fetch", "id": "id"}


def shared_block(node: Node, key: str, folder: Path | None) -> Node:
    """The block itself, or the contents of the file that it names."""
    if not isinstance(node.value, str) or not node.value.lower().endswith((".yaml", ".yml", ".xml")):
        return node
    if node.value.lower().endswith(".xml"):
        return replace(node, value={"harvest": node})
    block = read_yaml(_file_in(folder, key, node))
    return block.value[key] if isinstance(block.value, dict) and list(block.value) == [key] else block


def frontpage(reader: Reader, node: Node, folder: Path | None, codec: str = "utf-8") -> Frontpage:
    if isinstance(node.value, str) and node.value.lower() in set(get_args(Kind)) - {"list"}:
        node = replace(node, value={"kind": node})
    entries = reader.keys(node, "frontpage", FRONTPAGE_KEYS)
    _lift_entry_keys(entries)
    request = entries.pop("fetch") if "fetch" in entries and row_request.is_request(entries["fetch"]) else None
    # Read under its own name, so that errors say "url" where the file does.
    with partner_feeds.reading(reader, entries):
        values = _values(reader, entries, FRONTPAGE_KEYS | {"url": FRONTPAGE_KEYS["link"]}, "frontpage", folder)
    if "url" in values:
        values["link"] = values.pop("url")
    if request:
        names = ["link", *({"id"} & entries.keys()), *values.get("fields", ())]
        values["request"], values["fetch"] = row_request.read_row_request(reader, request, names, codec)
    is_list = values.get("kind", None if "kind" in entries else "list") == "list"
    if is_list and not values.get("items", "items" in entries):
        if not any('"items"?' in problem.message for problem in reader.problems):
            raise node.key_error('frontpage needs "items", a selector with one match per ad; or kind: sitemap or feed.')
    elif is_list and not values.get("link"):
        # An HTML row has a first link. Data and XML have none, but often name it.
        if all(selector.startswith("json:") for selector in values.get("items", [""])):
            values["link"] = (Rule(("json:url",)), Rule(("json:link",)), *values.get("fetch", ()))
        elif "harvest" in values:
            values["link"] = (Rule(("./url",)), Rule(("./link",)), *values.get("fetch", ()))
    return Frontpage(**values)


def linkpage(reader: Reader, node: Node, folder: Path | None) -> Linkpage | None:
    if isinstance(node.value, str) and node.value.lower() in ("true", "yes", "on", "false", "no", "off"):
        return Linkpage() if scalars.flag(reader, node, "linkpage") else None
    return Linkpage(**_values(reader, reader.keys(node, "linkpage", LINKPAGE_KEYS), LINKPAGE_KEYS, "linkpage", folder))


def _lift_entry_keys(entries: dict[str, Node]) -> None:
    """link, fetch and id may be written among the fields."""
    if "fields" not in entries or not isinstance(entries["fields"].value, dict):
        return
    rest = {}
    for name, value in mapping(entries["fields"], "fields").items():
        key = _ENTRY_KEYS.get(proper_name(name))
        if key is None:
            rest[name] = value
        elif twin := next((other for other in entries if _ENTRY_KEYS.get(other) == key), None):
            raise value.key_error(f'"{twin}" is also on line {entries[twin].key_line}. Keep one of them.')
        else:
            entries[proper_name(name)] = value
    entries["fields"] = replace(entries["fields"], value=rest)


def _values(
    reader: Reader, entries: Mapping[str, Node], keys: Mapping[str, Key], block: str, folder: Path | None
) -> dict[str, Any]:
    values = reader.values(entries, keys)
    result = values.pop("result", None)
    if "harvest" in values:
        values["harvest"] = Harvest(_file_in(folder, block, entries["harvest"]), result)
    elif result and "harvest" not in entries:
        raise entries["result"].key_error('"result" names a variable of a Web-Harvest config. Add "harvest: NAME.xml".')
    return values


def _file_in(region_folder: Path | None, block: str, node: Node) -> Path:
    name = written(node, block).replace("\\", "/").removeprefix("../").removeprefix(f"{block}/")
    if name.startswith("/") or ".." in name.split("/") or not name.isprintable() or len(name) > 200:
        raise node.error(f"the file must be inside the region's {block}/ folder.")
    folder = (region_folder or Path()) / block
    if not (folder / name).is_file():
        others = sorted(path.name for path in folder.glob("*.*"))
        raise node.error(f"{block}/{name} does not exist. {suggestion(name, others) if others else 'Create it.'}")
    return folder / name
