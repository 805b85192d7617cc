"""The shipped definitions of hiring systems with public job APIs."""

import re
from dataclasses import replace
from pathlib import Path

from crawler.config import scalars
from crawler.config.normalise import normalise
from crawler.config.reader import Reader, mapping, proper_name
from crawler.config.yamlfile import Node, read_yaml

_FOLDER = Path(__file__).with_name("presets")
_MERGED = ("frontpage", "linkpage", "fields", "split", "vars", "headers")
_WORKDAY = re.compile(
    r"(?:https://)?(?P<host>(?P<tenant>[\w-]+)\.wd\d+\.myworkdayjobs\.com)/(?:[a-z]{2}-[A-Z]{2}/)?(?P<site>[\w-]+)(?:[/?].*)?"
)


def preset_names() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _FOLDER.glob("*.yaml")))


def with_preset(reader: Reader, entries: dict[str, Node], own: dict[str, Node]) -> dict[str, Node]:
    """The preset's keys, overridden by the site's `own`. `entries` are those of `own` that have a value."""
    name = scalars.Choice(preset_names)(reader, entries["preset"], "preset")
    if "board" not in entries:
        raise entries["preset"].error('a preset needs "board": the company\'s name in the address of its job board.')
    preset = dict(mapping(read_yaml(_FOLDER / f"{name}.yaml"), name))
    values = _board_vars(reader, name, entries["board"], "base_url" in entries)
    default_base = preset.pop("base_url", None)
    if base := entries.get("base_url") or default_base:
        values["base_url"] = scalars.text(reader, base, "base_url").rstrip("/")
        if normalise(values["base_url"]) is None or re.search("[@?#]", values["base_url"]):
            raise base.error("base_url must be an http:// or https:// address, with no login or query.")
    board = entries["board"]
    preset["vars"] = replace(board, value={key: Node(value, board.file, board.line) for key, value in values.items()})
    return _merged(preset, own)


def _board_vars(reader: Reader, preset: str, node: Node, has_base: bool) -> dict[str, str]:
    board = scalars.text(reader, node, "board").strip("/")
    if preset != "workday":
        name = re.sub(r"^https://[^/]+/([^/?#]+).*", r"\1", board)
        if not re.fullmatch(r"[\w%][\w.%& -]*", name):
            raise node.error("board is the company's name in the address of its job board, such as acme.")
        return {"board": name}
    if found := _WORKDAY.fullmatch(board):
        return {"base_url": f"https://{found['host']}", "tenant": found["tenant"], "board": found["site"]}
    if has_base and (found := re.fullmatch(r"(?:([\w-]+)/)?([\w-]+)", board)):
        return {"tenant": found[1] or found[2], "board": found[2]}
    raise node.error(
        "for Workday, board is the address of the careers site, such as acme.wd5.myworkdayjobs.com/External; "
        "or TENANT/SITE, with base_url."
    )


def _merged(base: dict[str, Node], over: dict[str, Node]) -> dict[str, Node]:
    merged = dict(base)
    for spelled, node in over.items():
        name = proper_name(spelled) if proper_name(spelled) in base else spelled
        under = base.get(name)
        if name in _MERGED and under and isinstance(under.value, dict) and isinstance(node.value, dict):
            node = replace(node, value=_merged(under.value, node.value))
        merged[name] = node
    return merged
