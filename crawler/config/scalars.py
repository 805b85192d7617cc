"""Readers of single values: durations, sizes, numbers and names."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from zoneinfo import ZoneInfo, available_timezones

from crawler.config.errors import BrokenFile
from crawler.config.patterns import compile_pattern
from crawler.config.reader import Reader, closest, one_or_many, suggestion, written
from crawler.config.yamlfile import Node

_SECONDS = {
    **dict.fromkeys(("ms", "msec", "millisecond", "milliseconds"), 0.001),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600),
    **dict.fromkeys(("d", "day", "days"), 86400),
    **dict.fromkeys(("w", "week", "weeks"), 7 * 86400),
}
_AMOUNT = r"(\d{1,12}(?:\.\d+)?|\.\d+) ?([a-z]+) ?"
_MAX_DURATION = timedelta(days=36500)
_BYTES = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30}


def text(reader: Reader, node: Node, key: str) -> str:
    value = reader.text(node, key).strip()
    if not value:
        raise node.error(f"{key} is empty. Fill it in or remove it.")
    return value


def texts(reader: Reader, node: Node, key: str) -> tuple[str, ...]:
    return tuple(text(reader, item, key) for item in one_or_many(node))


def words(reader: Reader, node: Node, key: str) -> tuple[str, ...]:
    """A list, or one line with commas or spaces."""
    return tuple(word for line in texts(reader, node, key) for word in re.split(r"[\s,，]+", line) if word)


def flag(reader: Reader, node: Node, key: str) -> bool:
    word = _folded(reader, node, key)
    if word not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise _wrong(node, key, "true or false")
    return word in ("true", "yes", "on", "1")


@dataclass(frozen=True)
class Whole:
    least: int
    most: int

    def __call__(self, reader: Reader, node: Node, key: str) -> int:
        found = re.fullmatch(r"([+-]?\d{1,12}(?:[,_]\d{3}){0,4})(?:\.0+)?", _folded(reader, node, key))
        if not found or not self.least <= (number := int(found[1].replace(",", ""))) <= self.most:
            raise _wrong(node, key, f"a whole number from {self.least:,} to {self.most:,}")
        return number


@dataclass(frozen=True)
class Choice:
    options: Callable[[], tuple[str, ...]]

    def __call__(self, reader: Reader, node: Node, key: str) -> str:
        for option in self.options():
            if option.lower() == _folded(reader, node, key):
                return option
        raise node.error(f'unknown {key} "{written(node, key)}". {suggestion(written(node, key), self.options())}')


def duration(reader: Reader, node: Node, key: str) -> timedelta:
    value = _folded(reader, node, key)
    if re.fullmatch(r"0+(\.0+)?", value):
        return timedelta(0)
    amounts = re.findall(_AMOUNT, value) if re.fullmatch(f"(?:{_AMOUNT})+", value) else []
    if not amounts or any(unit not in _SECONDS for _, unit in amounts):
        raise _wrong(node, key, "a duration with its unit, such as 500ms, 30s, 10m, 3h or 1d")
    seconds = sum(float(amount) * _SECONDS[unit] for amount, unit in amounts)
    if seconds > _MAX_DURATION.total_seconds():
        raise _wrong(node, key, f"at most {_MAX_DURATION.days}d")
    return timedelta(seconds=seconds)


def duration_or_never(reader: Reader, node: Node, key: str) -> timedelta | None:
    return None if _folded(reader, node, key) == "never" else duration(reader, node, key)


def duration_or_auto(reader: Reader, node: Node, key: str) -> timedelta | None:
    if (value := _folded(reader, node, key)) == "auto":
        return None
    if not value[:1].isdecimal():
        raise _wrong(node, key, "auto, or a duration with its unit, such as 30m")
    return duration(reader, node, key)


def share(reader: Reader, node: Node, key: str) -> float:
    found = re.fullmatch(r"(\d{1,3}(?:[.,]\d{1,9})?|\.\d{1,9}) ?(%?)", _folded(reader, node, key))
    if not found or (value := float(found[1].replace(",", ".")) / (100 if found[2] else 1)) > 1:
        raise _wrong(node, key, "a share from 0 to 1, such as 0.02 or 2%")
    return value


def size(reader: Reader, node: Node, key: str) -> int:
    found = re.fullmatch(r"(\d{1,12}(?:\.\d+)?) ?([kmg]?)(?:i?b|bytes)?", _folded(reader, node, key))
    if not found or not 1 <= (count := int(float(found[1]) * _BYTES[found[2]])) <= 2**31 - 1:
        raise _wrong(node, key, "a size under 2GB, such as 500KB or 10MB")
    return count


def pattern(reader: Reader, node: Node, key: str) -> str:
    source = reader.text(node, key)
    if re.search("[\a\b]", source):
        raise node.error(f"within double quotes, YAML takes the backslashes of {key}. Put it in 'single quotes'.")
    try:
        compile_pattern(source)
    except ValueError as error:
        raise node.error(f"{key} is not a valid pattern: {error}. A backslash makes ( [ * + ? plain.") from None
    return source


def timezone(reader: Reader, node: Node, key: str) -> ZoneInfo:
    name = text(reader, node, key).replace(" ", "_")
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        zones = sorted(available_timezones())
    if same := [zone for zone in zones if zone.lower() == name.lower()]:
        return ZoneInfo(same[0])
    match = closest(name, zones, 0.7)
    way_out = f'Did you mean "{match}"?' if match else "Use an IANA name, such as Asia/Shanghai."
    raise node.error(f'unknown time zone "{written(node, key)}". {way_out}')


def country(reader: Reader, node: Node, key: str) -> str:
    code = _folded(reader, node, key).upper()
    if not re.fullmatch("[A-Z]{2}", code):
        raise _wrong(node, key, "a two-letter ISO 3166 code, such as HK, CN or AU")
    return "GB" if code == "UK" else code


def encoding(reader: Reader, node: Node, key: str) -> str:
    """A label that browsers know, or Python's name for such an encoding."""
    from w3lib.encoding import resolve_encoding

    label = _folded(reader, node, key)
    if resolve_encoding(label) in (None, "replacement", "x-user-defined"):
        raise _wrong(node, key, "the name of an encoding, such as utf-8, gbk or big5")
    return label


def query_codec(label: str | None) -> str:
    """The Python codec in which a browser would send a query from a page with this encoding."""
    if label is None:
        return "utf-8"
    from w3lib.encoding import resolve_encoding

    name = resolve_encoding(label) or "utf-8"
    return "utf-8" if name.startswith("utf") else "gb18030" if name == "gbk" else name


@dataclass(frozen=True)
class Shaped:
    """Text that must match a pattern."""

    shape: str
    expected: str

    def __call__(self, reader: Reader, node: Node, key: str) -> str:
        value = text(reader, node, key)
        if not re.fullmatch(self.shape, value, re.ASCII):
            raise _wrong(node, key, self.expected)
        return value


def _folded(reader: Reader, node: Node, key: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", reader.text(node, key)).lower().split())


def _wrong(node: Node, key: str, expected: str) -> BrokenFile:
    return node.error(f'{key} must be {expected}, not "{written(node, key)[:80]}".')
