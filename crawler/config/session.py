"""Reads `session`: the requests that are made before a site is read."""

import re
from collections.abc import Iterator
from dataclasses import replace

from crawler.config import rules, scalars, starts
from crawler.config.reader import Reader, mapping, one_or_many, proper_name
from crawler.config.request import blank
from crawler.config.site import SessionStep, Take
from crawler.config.yamlfile import Node

MAX_STEPS = 20
SESSION_KEYS = {**starts.REQUEST_KEYS, "take": "Names for values in the reply. Later requests write {name}."}
TAKE_KEYS = {"header": "The value of this response header.", "cookie": "The value of this cookie, as it was set."}


def taken_vars(reader: Reader, node: Node) -> dict[str, tuple[Node, ...]]:
    """What `take` names, as vars whose values are blanks."""
    found: dict[str, tuple[Node, ...]] = {}
    for entry in one_or_many(node):
        for name, value in _takes(entry):
            if not re.fullmatch("[A-Za-z](_?[A-Za-z0-9])*", name):
                raise value.key_error(f'"{name[:80]}" cannot name a value. Use English letters, digits and _.')
            if name in reader.vars:
                raise value.key_error(f'"{name}" is also one of vars. Choose another name.')
            found[name] = (Node(blank("take", name), value.file, value.line),)
    return found


def _takes(entry: Node) -> Iterator[tuple[str, Node]]:
    for key, node in entry.value.items() if isinstance(entry.value, dict) else ():
        if proper_name(key) == "take":
            yield from mapping(node, "take").items()


def read_session(reader: Reader, node: Node, codec: str) -> tuple[SessionStep, ...]:
    entries = one_or_many(node)
    if len(entries) > MAX_STEPS:
        raise node.error(f"a session has at most {MAX_STEPS} requests.")
    untaken = {name for entry in entries for name, _ in _takes(entry)}
    steps = []
    for entry in entries:
        parts = reader.keys(entry, "session", SESSION_KEYS) if isinstance(entry.value, dict) else {"url": entry}
        parts.pop("take", None)
        if early := untaken.intersection(starts.names_in(replace(entry, value=parts, plain=False))):
            raise entry.error(f"{{{min(early)}}} is used before a request has taken it. Move this request down.")
        take = {name: _take(reader, value, name) for name, value in _takes(entry)}
        steps.append(SessionStep(starts.read_request(reader, entry, parts, "session", codec), take))
        untaken -= take.keys()
    return tuple(steps)


def _take(reader: Reader, node: Node, name: str) -> Take:
    if isinstance(node.value, dict) and len(node.value) == 1:
        [(key, value)] = node.value.items()
        if proper_name(key) == "header":
            return Take(header=scalars.text(reader, value, key))
        if proper_name(key) == "cookie":
            return Take(cookie=scalars.text(reader, value, key))
    return Take(rules.chain(reader, node, name))
