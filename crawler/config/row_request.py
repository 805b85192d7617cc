"""Reads a `fetch` that is a whole request."""

import re
from collections.abc import Collection
from dataclasses import replace

from crawler.config import rules, starts
from crawler.config.reader import Reader, proper_name, suggestion
from crawler.config.request import blank
from crawler.config.site import Chain, RowRequest, RowValue
from crawler.config.yamlfile import Node

_NO_URL = "http://row.invalid/"


def is_request(node: Node) -> bool:
    return isinstance(node.value, dict) and any(proper_name(key) in starts.REQUEST_KEYS for key in node.value)


def read_row_request(reader: Reader, node: Node, names: Collection[str], codec: str) -> tuple[RowRequest, Chain]:
    """The request, and the rule for its URL if that is no template. `names` are what each row has."""
    parts = reader.keys(node, "fetch", starts.REQUEST_KEYS)
    values: dict[str, RowValue] = {}

    def leave_blank(value: RowValue) -> str:
        values[name := blank("row", str(len(values)))] = value
        return name

    def named(at: Node, name: str, *, typed: bool = False) -> str:
        if name in names:
            return leave_blank(RowValue(name, typed=typed))
        if name not in reader.vars:
            known = [*names, *reader.vars]
            raise at.error(f"fetch has {{{name}}}, which is no field of the row, and no var. {suggestion(name, known)}")
        return f"{{{name}}}"

    def with_blanks(at: Node, *, top: bool = False) -> Node:
        if (name := starts.bare_slot(at)) and name not in reader.vars:
            return replace(at, value=named(at, name, typed=True))
        is_rule = isinstance(at.value, dict) and not top and "select" in at.value
        if is_rule or (isinstance(at.value, str) and at.value.startswith("json:")):
            return replace(at, value=leave_blank(RowValue(rules=rules.chain(reader, at, "fetch"))))
        if isinstance(at.value, str):
            return replace(at, value=re.sub(r"(?<!\$)\{([^\W\d]\w*)\}", lambda slot: named(at, slot[1]), at.value))
        if isinstance(at.value, list):
            return replace(at, value=[with_blanks(item) for item in at.value])
        return replace(at, value=at.value and {key: with_blanks(item) for key, item in at.value.items()})

    url, chain = parts.get("url"), Chain()
    if url and (starts.bare_slot(url) or url.value) in ("link", "{link}", "{url}"):
        url = None
    elif url and isinstance(url.value, str) and re.fullmatch(r"/\w[^@\[(]*", url.value):
        raise url.error("the url of fetch is a whole address, starting with https://; or a selector.")
    elif url and not (isinstance(url.value, str) and re.match(r"https?://|\$?\{", url.value)):
        chain, url = rules.chain(reader, url, "url"), None
    parts["url"] = url or replace(node, value=_NO_URL)
    parts = {key: with_blanks(part, top=True) for key, part in parts.items()}
    request = starts.read_request(reader, node, parts, "fetch", codec)
    return RowRequest(request if url else replace(request, url=""), values), chain
