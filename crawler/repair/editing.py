"""Writes a repair into a site's file. Only the changed values are touched, so comments and layout stay."""

import difflib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import yaml

from crawler.config.errors import FreshcrawlError
from crawler.config.patches import Patch, patched
from crawler.config.reader import proper_name
from crawler.config.site import Site
from crawler.config.site_file import RegionDefaults, read_site
from crawler.config.textfile import read_text
from crawler.config.yamlfile import read_yaml, with_plain_spaces

_AMONG_FIELDS = {"link": ("link", "url"), "fetch": ("fetch",), "id": ("id",)}

Pair = tuple[yaml.Node, yaml.Node]


def edited(site: Site, patch: Patch) -> str:
    """The text of the site's file with the patch in it."""
    assert site.file
    text = with_plain_spaces(read_text(site.file)).rstrip("\n") + "\n"
    try:
        for block in dict.fromkeys(path.partition(".")[0] for path in patch):
            text = _with_own_block(text, block, site.file.parent.parent)
        for path, value in patch.items():
            text = _set(text, _where(text, path.split(".")), value)
    except yaml.YAMLError:
        raise FreshcrawlError(f"{site.file.name} is written in a way that cannot be edited safely") from None
    return text


def diff(site: Site, patch: Patch) -> str:
    """Where the file cannot be edited, the changes alone."""
    assert site.file
    try:
        before, after = with_plain_spaces(read_text(site.file)).splitlines(), edited(site, patch).splitlines()
    except FreshcrawlError:
        before, after = [], [f"{path}: {_inline(value)}" for path, value in patch.items()]
    # With no lines of context, since those may hold a password.
    lines = difflib.unified_diff(before, after, site.file.name, site.file.name, n=0, lineterm="")
    return site.secrets.hide("\n".join(lines))


def apply(site: Site, patch: Patch, around: RegionDefaults) -> None:
    """The file is replaced only by one that is known to mean the repaired site."""
    assert site.file
    file, wanted = site.file.resolve(), patched(site, patch)
    ending = "\r\n" if b"\r\n" in file.read_bytes() else "\n"
    try:
        with NamedTemporaryFile(
            "w", encoding="utf-8", newline=ending, dir=file.parent, prefix=".", delete=False
        ) as new:
            draft = Path(new.name)
            new.write(edited(site, patch))
    except OSError as error:
        raise FreshcrawlError(f"Cannot write in {file.parent}: {error.strerror}.") from None
    try:
        read = read_site(site.name, site.file, read_yaml(draft), around)[0]
        if (read.frontpage, read.linkpage, read.starts) != (wanted.frontpage, wanted.linkpage, wanted.starts):
            raise FreshcrawlError("the edited file would mean something else")
        draft.chmod(file.stat().st_mode)
        os.replace(draft, file)
    except (FreshcrawlError, OSError) as error:
        raise FreshcrawlError(f"{file.name} was left as it is: {error}. Make the changes yourself.") from None
    finally:
        draft.unlink(missing_ok=True)


def _root(text: str) -> yaml.MappingNode:
    root = yaml.compose(text, yaml.BaseLoader)
    if not isinstance(root, yaml.MappingNode):
        raise yaml.YAMLError
    return root


def _entry(node: yaml.Node | None, name: str) -> Pair | None:
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return next((pair for pair in pairs if name in (pair[0].value, proper_name(str(pair[0].value)))), None)


def _where(text: str, path: list[str]) -> list[str]:
    """`link`, `fetch` and `id` may be written among the fields."""
    block = _entry(_root(text), path[0])
    fields = _entry(block and block[1], "fields")
    spellings = _AMONG_FIELDS.get(path[-1], ()) if len(path) == 2 else ()
    return next(([path[0], "fields", name] for name in spellings if _entry(fields and fields[1], name)), path)


def _with_own_block(text: str, name: str, folder: Path) -> str:
    """A block that is shared with other sites is copied in, since they may not have changed."""
    pair = _entry(_root(text), name)
    if pair is None or not isinstance(pair[1].value, str) or not pair[1].value.lower().endswith((".yaml", ".yml")):
        return text
    shared = with_plain_spaces(read_text(folder / name / pair[1].value.removeprefix("../").removeprefix(f"{name}/")))
    indent = " " * (pair[0].start_mark.column + 2)
    lines = [line for line in shared.splitlines() if not re.fullmatch(rf"(?:---|{name}:)\s*(?:#.*)?", line)]
    end = text.index("\n", pair[1].end_mark.index)
    head = text[: pair[1].start_mark.index].rstrip() + text[pair[1].end_mark.index : end]
    return head + "".join(f"\n{indent}{line}".rstrip(" ") for line in lines) + text[end:]


def _set(text: str, path: list[str], value: Any) -> str:
    root = parent = _root(text)
    is_preset = _entry(root, "preset") is not None
    for depth, name in enumerate(path):
        pair, rest = _entry(parent, name), path[depth + 1 :]
        if pair and rest and isinstance(pair[1], yaml.MappingNode) and not _is_alias(pair):
            parent = pair[1]
            continue
        if pair and rest and isinstance(pair[1], yaml.MappingNode):
            raise yaml.YAMLError
        if value is None and not is_preset and (pair is None or rest):
            return text
        for key in reversed(rest):
            value = {key: value}
        if pair is None:
            return _added(text, parent, name, value)
        return _replaced(text, pair, value, remove=value is None and not (is_preset or parent.flow_style))
    return text


def _is_alias(pair: Pair) -> bool:
    return pair[1].start_mark.index < pair[0].end_mark.index


def _end(node: yaml.Node) -> int:
    """A block's own end lies past the comments that follow it."""
    if isinstance(node, yaml.ScalarNode) or getattr(node, "flow_style", False):
        return node.end_mark.index
    return max(map(_end, _children(node)))


def _children(node: yaml.Node) -> Iterator[yaml.Node]:
    for item in node.value:
        yield from item if isinstance(item, tuple) else [item]


def _replaced(text: str, pair: Pair, value: Any, *, remove: bool) -> str:
    key, old = pair
    colon = text.index(":", key.end_mark.index) + 1
    alias = re.compile(r"\s*\*[^\s,\]}]+").match(text, colon)
    end = alias.end() if alias else max(len(text[: _end(old)].rstrip()), colon)
    spans_lines = "\n" in text[colon:end]
    indent = " " * key.start_mark.column
    comments = re.findall(r"(?m)(?:^|\s)(# .*)$", text[colon:end]) if spans_lines else []
    if remove:
        start, stop = text.rfind("\n", 0, key.start_mark.index) + 1, text.index("\n", end)
        comments += filter(None, [text[end:stop].strip()])
        return text[:start] + "".join(f"{indent}{comment}\n" for comment in comments) + text[stop + 1 :]
    anchor = re.compile(r" +&\S+").match(text, colon)
    stated = f"{anchor[0] if anchor else ''} {_inline(value)}"
    stop = text.index("\n", end)
    return (
        text[:colon] + stated + text[end:stop] + "".join(f"\n{indent}{comment}" for comment in comments) + text[stop:]
    )


def _added(text: str, parent: yaml.MappingNode, name: str, value: Any) -> str:
    if parent.flow_style:
        place = _end(parent.value[-1][1]) if parent.value else parent.end_mark.index - 1
        return f"{text[:place]}{', ' * bool(parent.value)}{name}: {_inline(value)}{text[place:]}"
    place = text.index("\n", len(text[: _end(parent)].rstrip()))
    indent = " " * parent.value[0][0].start_mark.column
    return text[:place] + "".join(f"\n{indent}{line}" for line in _block(name, value)) + text[place:]


def _block(name: str, value: Any) -> list[str]:
    if isinstance(value, dict) and name in ("frontpage", "linkpage", "fields"):
        return [f"{name}:", *(f"  {line}" for key, inner in value.items() for line in _block(key, inner))]
    return [f"{name}: {_inline(value)}"]


def _inline(value: Any) -> str:
    """On one line, and valid within brackets too."""
    return yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, sort_keys=False, width=10**6)[1:-2]
