"""The shipped definitions of hiring systems, and the addresses by which each is recognised."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import yaml

from crawler.config import scalars
from crawler.config.normalise import normalise
from crawler.config.reader import Reader, mapping, proper_name
from crawler.config.yamlfile import Node, read_yaml

_FOLDER = Path(__file__).with_name("presets")
_MERGED = ("frontpage", "linkpage", "fields", "split", "vars", "headers")
_ADDRESS = re.compile(r"(?P<origin>https?://(?P<host>[\w.:-]+))(?=[/?#]|$)", re.I)
_SHORTHANDS = {
    "BOARD": r"(?P<board>[\w%-][\w.%-]*)",
    "SUBDOMAIN": r"(?!(?:www|app|api|cdn|static|assets|help|support|blog|status|docs)\.)(?P<board>[\w-]+)",
}


@dataclass(frozen=True)
class Sign:
    """A pattern, and the `board` and `base_url` that it gives. Those take its groups, {origin} and {host}."""

    pattern: str
    board: str = "{board}"
    base_url: str | None = None
    whole: bool = False
    """People name such a board by its address, so `suggest` does too."""

    def definition(self, found: re.Match[str], address: re.Match[str]) -> dict[str, str]:
        values = address.groupdict() | found.groupdict("")
        base = {"base_url": self.base_url.format_map(values)} if self.base_url else {}
        return {"board": self.board.format_map(values)} | base


@dataclass(frozen=True)
class System:
    """What a preset's file says under `system`."""

    example: str
    name: str = r"(?P<board>[\w%][\w.%& -]*)"
    """What `board` may be, besides an address. Its groups are the preset's vars."""
    addresses: tuple[Sign, ...] = ()
    """Matched against the start of an address, after its scheme."""
    pages: tuple[Sign, ...] = ()
    """Looked for in a page on the employer's own host."""
    warning: str | None = None
    """For a site that uses the vendor's own address."""


def preset_names() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _FOLDER.glob("*.yaml")))


@cache
def systems() -> Mapping[str, System]:
    return {name: system(name) for name in preset_names()}


@cache
def system(name: str) -> System:
    keys = yaml.safe_load((_FOLDER / f"{name}.yaml").read_bytes())["system"]
    for kind in keys.keys() & {"addresses", "pages"}:
        signs = ({"re": one} if isinstance(one, str) else one for one in keys[kind])
        keys[kind] = tuple(Sign(_expanded(one.pop("re")), **one) for one in signs)
    return System(**keys)


def _expanded(pattern: str) -> str:
    return re.sub("|".join(_SHORTHANDS), lambda word: _SHORTHANDS[word[0]], pattern)


def board_at(name: str, url: str, as_written: bool = False) -> dict[str, str] | None:
    """The `board`, and any `base_url`, that an address of this system stands for."""
    if address := _ADDRESS.match(url):
        for sign in system(name).addresses:
            found = re.match(sign.pattern, url[address.start("host") :], re.I)
            if found and found.end() >= len(address["host"]):
                return {"board": found[0]} if as_written and sign.whole else sign.definition(found, address)
    return None


def boards_on(url: str, text: str) -> Iterator[dict[str, str]]:
    """The definitions that a page's markup hints at."""
    if address := _ADDRESS.match(url):
        for name, one in systems().items():
            found = ((sign, re.search(sign.pattern, text)) for sign in one.pages)
            yield from ({"preset": name} | sign.definition(match, address) for sign, match in found if match)


@cache
def _keys(name: str) -> dict[str, Node]:
    return {key: node for key, node in mapping(read_yaml(_FOLDER / f"{name}.yaml"), name).items() if key != "system"}


def with_preset(reader: Reader, entries: dict[str, Node], own: dict[str, Node]) -> dict[str, Node]:
    """The preset's keys, overridden by the site's `own`. `entries` are those of `own` that have a value."""
    name = scalars.Choice(preset_names)(reader, entries["preset"], "preset")
    if "board" not in entries:
        raise entries["preset"].error(f'a preset needs "board", such as {system(name).example}.')
    preset, board = dict(_keys(name)), entries["board"]
    default = preset.pop("base_url", None)
    values = _board_vars(name, scalars.text(reader, board, "board").strip("/"))
    if values and (base := entries.get("base_url")):
        values["base_url"] = scalars.text(reader, base, "base_url").rstrip("/")
    elif values and default:
        values.setdefault("base_url", str(default.value).format_map(values))
    if "base_url" not in values:
        raise board.error(f"for {name}, board is as in {system(name).example}; or the board's whole address.")
    if normalise(values["base_url"]) is None or re.search("[@?#]", values["base_url"]):
        fault = "base_url must be an http:// or https:// address, with no login or query."
        raise entries["base_url"].error(fault) if "base_url" in entries else board.error("board cannot name a host.")
    if (warning := system(name).warning) and default and values["base_url"] == default.value:
        reader.problems.append(entries["preset"].problem(warning, warning=True))
    preset["vars"] = replace(board, value={key: Node(value, board.file, board.line) for key, value in values.items()})
    return _merged(preset, own)


def _board_vars(name: str, board: str) -> dict[str, str]:
    """Empty for a board that is neither a name nor an address of this system."""
    values = ("." in board and board_at(name, board if "://" in board else f"https://{board}")) or {}
    if not values and system(name).name == System.name and "{board}" not in str(_keys(name)["base_url"].value):
        board = re.sub(r"^https://[^/]+/(?!(?:embed|api|j|v\d)\b)([^/?#]+).*", r"\1", board)
    short = re.fullmatch(system(name).name, values.get("board", board))
    return values | {key: value or short["board"] for key, value in short.groupdict().items()} if short else {}


def _merged(base: dict[str, Node], over: dict[str, Node]) -> dict[str, Node]:
    merged = dict(base)
    for spelled, node in over.items():
        name = proper_name(spelled) if proper_name(spelled) in base else spelled
        under = base.get(name)
        if name in _MERGED and under and isinstance(under.value, dict) and isinstance(node.value, dict):
            node = replace(node, value=_merged(under.value, node.value))
        merged[name] = node
    return merged
