"""Shows a site's file to anyone who can log in. A ${NAME} stays as it is written, and a written secret is hidden."""

import re
from collections.abc import Iterator
from pathlib import Path

import yaml

from crawler.config.errors import BrokenFile
from crawler.config.textfile import read_text

HIDDEN = "•••"
_SECRET_WORDS = "pass|pwd|secret|token|key|auth|cookie|credential|signature|session_?id|login|user(?!.?agent)"
_SECRET_NAME = rf"[\w.-]{{0,40}}(?:{_SECRET_WORDS})[\w.-]{{0,40}}"
_ALL_SECRET = ("headers", "cookies")
_HARMLESS_HEADERS = ("accept", "accept-language", "content-type", "user-agent", "referer", "origin", "x-requested-with")
_SELECTORS = ("fields", "take")
_REFERENCE = re.compile(r"(?:\w+ )?\$?\{\w+\}")
_IN_TEXT = re.compile(
    rf"""(?<=://)[^/\s@]+(?=@)|(?<![\w.-])(?P<name>{_SECRET_NAME}(?:=|\\?["']\s*:\s*\\?["']))[^&\s"'\\\]]+""", re.I
)
_IN_COMMENT = re.compile(rf"(?im)(#.*?\b{_SECRET_NAME}\s*:\s*)\S.*$")


def shown_definition(file: Path) -> str | None:
    """None for a file that is not YAML, since nothing tells its secrets from the rest."""
    try:
        text = read_text(file)
        return _hide(text, _secrets(text))
    except (BrokenFile, yaml.YAMLError, RecursionError):
        return None


def without_secrets(diff: str, file: Path) -> str:
    try:
        return _hide(diff, _secrets(read_text(file)))
    except (BrokenFile, yaml.YAMLError, RecursionError):
        return ""


def _secrets(text: str) -> set[str]:
    """As they are written, a line at a time."""
    nodes = _secret_nodes(yaml.compose(text, yaml.SafeLoader), "", False, set())
    lines = (line for node in nodes for line in text[node.start_mark.index : node.end_mark.index].splitlines())
    return {line.strip() for line in lines} - {"", "|", ">", "|-", ">-"}


def _secret_nodes(
    node: yaml.Node | None, name: str, is_secret: bool, seen: set[tuple[int, bool]]
) -> Iterator[yaml.Node]:
    if node is None or (id(node), is_secret) in seen or name in _SELECTORS:
        return
    seen.add((id(node), is_secret))
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            its = key.value.lower() if isinstance(key.value, str) else ""
            hides = is_secret or its in _ALL_SECRET or bool(re.fullmatch(_SECRET_NAME, its) and "keyword" not in its)
            yield from _secret_nodes(value, its, hides and its not in _HARMLESS_HEADERS, seen)
    elif isinstance(node, yaml.SequenceNode):
        for value in node.value:
            yield from _secret_nodes(value, name, is_secret, seen)
    elif is_secret and not _REFERENCE.fullmatch(node.value):
        yield node


def _hide(text: str, secrets: set[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        text = re.sub(rf"(?<![\w/.-]){re.escape(secret)}(?![\w/.:-])", HIDDEN, text)
    return _IN_TEXT.sub(_hide_value, _IN_COMMENT.sub(rf"\1{HIDDEN}", text))


def _hide_value(found: re.Match[str]) -> str:
    name = found["name"] or ""
    is_reference = all(map(_REFERENCE.fullmatch, found[0].removeprefix(name).split(":")))
    return found[0] if is_reference or "keyword" in name.lower() else name + HIDDEN
