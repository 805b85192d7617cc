"""Reads the keys of a site that a Scrapy spider reads. The spider's code is not imported here."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace

from crawler.config import blocks, scalars
from crawler.config.fields import STANDARD
from crawler.config.reader import Reader, mapping, proper_name
from crawler.config.request import Request
from crawler.config.site import Frontpage, Rule, Spider
from crawler.config.yamlfile import Node

DEPTH = 2000
_CLASS = scalars.Shaped(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*[.:][A-Za-z_]\w*", "module.Class")
_READS_PAGES = ("frontpage", "linkpage", "preset", "hook", "render")


def read_spider(reader: Reader, entries: Mapping[str, Node], starts: tuple[Request, ...]) -> Frontpage:
    path = _CLASS(reader, entries["spider"], "spider").replace(":", ".")
    for key in _READS_PAGES:
        if key in entries:
            way_out = 'To rename the keys of its items, write "fields" beside "spider".'
            raise entries[key].key_error(f'a spider reads its pages itself, so "{key}" has no use. {way_out}')
    if any(start.method != "GET" for start in starts):
        raise entries["start"].error("for a spider, start takes plain addresses, which replace its start_urls.")
    arguments: dict[str, str | list[str]] = {}
    for name, node in mapping(entries["vars"], "vars").items() if "vars" in entries else ():
        texts = [reader.text(value, name, secret=True) for value in reader.vars[name]]
        arguments[name] = texts if isinstance(node.value, list) else texts[0]
    spider = Spider(path, arguments, tuple(start.url for start in starts))
    return replace(_item_keys(reader, entries.get("fields") or replace(entries["spider"], value={})), spider=spider)


def _item_keys(reader: Reader, node: Node) -> Frontpage:
    """An item is read as a row of a JSON list is."""
    fields = {}
    for name, value in mapping(node, "fields").items():
        if proper_name(name) not in (*STANDARD, "url", "link", "id") and value.value in (*STANDARD, "url"):
            raise value.key_error(f'our name comes first, then the item\'s: write "{value.value}: {name}".')
        fields[name] = _as_selectors(value)
    block = {"items": replace(node, value="json:@"), "fields": replace(node, value=fields)}
    front = blocks.frontpage(reader, replace(node, value=block), None)
    return replace(front, link=(*front.link, Rule(("json:url",))))


def _as_selectors(node: Node) -> Node:
    if isinstance(node.value, list):
        return replace(node, value=[_as_selectors(item) for item in node.value])
    if isinstance(node.value, dict):
        inner = {key: _as_selectors(one) if proper_name(key) == "select" else one for key, one in node.value.items()}
        return replace(node, value=inner)
    if node.value is None or node.value.startswith("json:"):
        return node
    is_path = re.fullmatch(r"[A-Za-z_][\w.\[\]]*", node.value, re.ASCII)
    return replace(node, value=f"json:{node.value if is_path else json.dumps(node.value, ensure_ascii=False)}")
