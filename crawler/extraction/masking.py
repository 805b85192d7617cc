"""Overwrites given words in a stored page, however it escapes them, and leaves its markup as it is."""

import html
import re
from array import array
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

Run = tuple[str, ...]
"""Up to RUN words in a row."""

RUN = 4

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_ESCAPE = re.compile(r"\\u[0-9a-fA-F]{4}|\\[nrt\"'/\\]|&#?\w{1,32};")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_URL = re.compile(r"""(?:https?:/|(?<=["'=>]))/[^\s"'<>]*|(?<=href=["'])(?!mailto:|tel:)[^\s"'<>]+""")
_VALUE_STARTS = re.compile(r"""(?:^|[>"',:;\[\n\t])\s*$""")
_VALUE_ENDS = re.compile(r"""\s*(?:$|[<,;}\]\n\r\t]|["'](?!\s*:))""")
_INLINE = re.compile(r"</?(?:a|b|strong|i|em|u|span|font|mark|small|sub|sup)\b[^<>]*>", re.I)
_BETWEEN_VALUES = re.compile(r"""=["']|["']\s*/?>|</\w+>|"\s*:\s*["\[{]|",\s*\"""")
_ESCAPED_TIMES = 3
"""Greenhouse gives HTML, escaped, in JSON."""


@dataclass(frozen=True)
class Words:
    """Turns texts into runs of words. `fold` makes the spellings of a word equal."""

    fold: Callable[[str], str]

    def of(self, text: str) -> Run:
        return tuple(map(self.fold, _WORD.findall(text)))

    def covering(self, texts: Iterable[str]) -> set[Run]:
        """Runs that together cover each line. A line as short as "1" or "en" tells nothing, and is left out."""
        runs = set()
        for words in (self.of(one) for text in _readings(texts, "\n") for one in text.splitlines()):
            if len(words) > 1 or (words and len(words[0]) > (5 if words[0].isdigit() else 2)):
                runs |= {words[start : start + RUN] for start in range(max(len(words) - RUN, 0) + 1)}
        return runs

    def within(self, texts: Iterable[str], among: Container[Run]) -> set[Run]:
        """The runs of `among` that occur in the texts."""
        found = (run for text in _readings(texts, " ") for _, run in _runs(self.of(text)))
        return {run for run in found if run in among}


def _readings(texts: Iterable[str], gap: str) -> set[str]:
    """What looks like a tag may be one, or may be text, as in Jo <jo@example.org>."""
    return {reading for text in texts for reading in (text, _TAG.sub(gap, text))}


def _runs(words: Run) -> Iterator[tuple[int, Run]]:
    for start in range(len(words)):
        for end in range(start + 1, min(start + RUN, len(words)) + 1):
            yield start, words[start:end]


class Masker:
    def __init__(self, source: str, words: Words) -> None:
        self._source = source
        self._words = words
        self._text, self._places = source, array("q", range(len(source) + 1))
        """The page with its escapes undone, and where in the source each character of that begins."""
        for _ in range(_ESCAPED_TIMES):
            self._unescape()

    def masked(self, runs: Container[Run], anywhere: Container[Run], links: Iterable[str], *, in_tags: bool) -> str:
        """A run of one word counts only as a whole value, unless it is among `anywhere`. The `links` stay."""
        tails = {_tail(link) for link in links}
        urls = [url for url in _URL.finditer(self._text) if not in_tags or _tail(url[0]) in tails]
        outside = self._without([*urls, *_TAG.finditer(self._text)])
        hits = set()
        for stream in [outside, *([self._without(urls)] if in_tags else [])]:
            for start, run in _runs(tuple(self._words.fold(word[0]) for word in stream)):
                if run in anywhere or (run in runs and self._is_one_text(stream[start : start + len(run)])):
                    hits |= {word.span() for word in stream[start : start + len(run)]}
        pieces, done = [], 0
        for start, end in sorted(hits):
            # A number stays one, since JSON may hold it without quotes.
            pieces += [self._source[done : self._places[start]], "1" if self._text[start:end].isdigit() else "x"]
            done = self._places[end]
        return "".join(pieces) + self._source[done:]

    @cached_property
    def _all(self) -> list[re.Match[str]]:
        return list(_WORD.finditer(self._text))

    def _without(self, stretches: list[re.Match[str]]) -> list[re.Match[str]]:
        covered = bytearray(len(self._text))
        for found in stretches:
            covered[found.start() : found.end()] = b"\1" * len(found[0])
        return [word for word in self._all if not covered[word.start()]]

    def _is_one_text(self, words: list[re.Match[str]]) -> bool:
        """The end of one value and the start of the next may spell a run by chance."""
        start, end = words[0].start(), words[-1].end()
        if len(words) > 1:
            return not _BETWEEN_VALUES.search(_INLINE.sub("", self._text[start:end]))
        return bool(
            _VALUE_STARTS.search(self._text[max(start - 200, 0) : start]) and _VALUE_ENDS.match(self._text, end)
        )

    def _unescape(self) -> None:
        pieces, places, done = [], array("q"), 0
        for escape in _ESCAPE.finditer(self._text):
            meant = _meaning(escape[0])
            pieces += [self._text[done : escape.start()], meant]
            places += self._places[done : escape.start()]
            places += array("q", [self._places[escape.start()]]) * len(meant)
            done = escape.end()
        self._text, self._places = "".join(pieces) + self._text[done:], places + self._places[done:]


def _meaning(escape: str) -> str:
    if escape[0] == "&":
        meant = html.unescape(escape)
        return meant if len(meant) == 1 else " "
    return chr(int(escape[2:], 16)) if escape[1] == "u" else "\n" if escape[1] in "nrt" else escape[1]


def _tail(url: str) -> str:
    return url.partition("#")[0].partition("?")[0].rstrip("/").rpartition("/")[2]
