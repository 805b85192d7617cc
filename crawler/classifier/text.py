"""One spelling for text that boards write in many ways, and a search for known phrases in it."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

DATA = Path(__file__).parent / "data"

MAX_CHARS = 1000
"""How much of a field is read. Real places, titles, dates and pay are far shorter."""

BREAK = ","
"""The token for any punctuation that parts two phrases."""

_TAG = re.compile(r"</?[a-z][a-z0-9]{0,9}\s?/?>")
_TOKEN = re.compile(
    r"[\u3400-\u9fff]|\d+|[^\W\d_\u3400-\u9fff]+(?:\+\+|#)?|&|[,;:/|\\()\[\]{}<>·•、。【】「」《》!?*\n]|(?<![a-z])-|-(?![a-z])"
)
_SPELLINGS = dict.fromkeys(",;:/|\\()[]{}<>·•、。【】「」《》!?*\n-", BREAK) | {"&": "and"}
_MAX_PHRASE_TOKENS = 24

Value = TypeVar("Value")


@cache
def _plain_characters() -> dict[int, int | str | None]:
    traditional, simplified = (DATA / "generated" / "simplified.txt").read_text("utf-8").split()
    table: dict[int, int | str | None] = dict(zip(map(ord, traditional), map(ord, simplified), strict=True))
    table.update(dict.fromkeys(map(ord, "‐‑‒–—―−─"), "-"))
    table.update(dict.fromkeys(map(ord, "‧・∙"), "·"))
    table.update(dict.fromkeys(map(ord, "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\u00ad")))
    table.update(dict.fromkeys(range(0x300, 0x370)))
    table.update({code: unicodedata.normalize("NFD", chr(code))[0] for code in range(0xE0, 0x1DD)})
    return table | {ord("’"): "'", ord("‘"): "'", ord("〜"): "~"}


def fold(text: str) -> str:
    """Lower case, half width, Simplified Chinese, no accents and no stray tags."""
    text = text[:MAX_CHARS]
    if text.isascii():
        text = text.lower()
    else:
        text = unicodedata.normalize("NFKC", text)[:MAX_CHARS].lower().translate(_plain_characters())
    return (_TAG.sub("", text) if "<" in text else text).replace("&amp;", "&").strip()


def split(folded: str) -> list[str]:
    """Words, numbers, single Chinese characters and punctuation."""
    return _TOKEN.findall(folded.replace("'", ""))


def tokens(folded: str) -> list[str]:
    """As `split`, with all punctuation as BREAK."""
    return spelled(split(folded))


def spelled(marks: list[str]) -> list[str]:
    return [_SPELLINGS.get(token, token) for token in marks]


def keys(phrase: str) -> set[str]:
    """What a phrase is filed under. Spaces do not count, so Wan Chai is Wanchai; its own punctuation is optional."""
    key = fold(phrase).replace(" ", "")
    if key.isalnum():
        return {key}
    key = re.sub(",+", BREAK, "".join(tokens(fold(phrase)))).strip(BREAK)
    return {key, key.replace(BREAK, "")} - {""}


def is_chinese(token: str) -> bool:
    return "\u3400" <= token[:1] <= "\u9fff"


def data_rows(name: str) -> Iterator[list[str]]:
    """The tab-separated rows of a built-in table."""
    for line in (DATA / name).read_text("utf-8").splitlines():
        if line and line[0] != "#":
            yield line.split("\t")


class Hit(NamedTuple, Generic[Value]):
    start: int
    end: int
    key: str
    value: Value


class Phrases(Generic[Value]):
    """Finds the keys of a mapping among tokens, in time linear in the number of tokens."""

    def __init__(self, values: Mapping[str, Value]) -> None:
        self.values = values
        self._reach = {key[:2]: len(key) for key in sorted(values, key=len)}

    def starting_at(self, words: Sequence[str], start: int) -> list[Hit[Value]]:
        """Every phrase that begins at one token, shortest first."""
        hits = []
        key = ""
        for end in range(start, min(start + _MAX_PHRASE_TOKENS, len(words))):
            if words[end] == BREAK and key[-1:] in ("", BREAK):
                if not key:
                    break
                continue
            key += words[end]
            if len(key) > 1 and len(key) > self._reach.get(key[:2], 0):
                break
            if key in self.values:
                hits.append(Hit(start, end + 1, key, self.values[key]))
        return hits

    def find(self, words: Sequence[str]) -> list[Hit[Value]]:
        """The longest phrases from left to right, with no overlap."""
        hits = []
        start = 0
        while start < len(words):
            here = self.starting_at(words, start)
            if here:
                hits.append(here[-1])
            start = here[-1].end if here else start + 1
        return hits


class Cues:
    """Words that mean something when a pattern follows them.

    Alternatives that each begin with a literal let the regex engine skip ahead, which named groups and a leading
    word boundary prevent. It is several times faster, so the meaning is looked up afterwards.
    """

    def __init__(self, rules: Mapping[str, tuple[str, str]]) -> None:
        """Space-separated words, to their meaning and the pattern that must follow."""
        by_word = {word: rule for words, rule in rules.items() for word in words.split()}
        self._words = {word: by_word[word][0] for word in sorted(by_word, key=len, reverse=True)}
        self._pattern = re.compile("|".join(f"{re.escape(word)}(?:{by_word[word][1]})" for word in self._words))
        self.meanings = frozenset(self._words.values())

    def find(self, folded: str) -> list[str]:
        return [
            self._words[next(filter(match[0].startswith, self._words))]
            for match in self._pattern.finditer(folded)
            if not (match[0].isascii() and "a" <= folded[match.start() - 1 : match.start()] <= "z")
        ]
