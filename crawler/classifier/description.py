"""An ad's description, which is too long for patterns: str.find locates cues, and only their clauses are read."""

import re
from collections.abc import Iterable, Iterator

from crawler.classifier.text import fold

_MAX_CHARS = 20_000
_MAX_CUES = 200
_MAX_CLAUSES = 5
_REACH = 80
_CLAUSE_END = re.compile(r"\n|;|；|。|\. ")
_AFTER_LABEL = re.compile(r"^([^\d\n]{0,25})\n\s*")


class Description:
    def __init__(self, text: str) -> None:
        self.text = text[:_MAX_CHARS]

    def find(self, cues: Iterable[str]) -> list[int]:
        """A cue that lacks its word's first letter finds it capitalised too, without a lower-case copy of the text."""
        text = self.text
        places: list[int] = []
        for cue in cues:
            # One character is found much faster than a word, and rules out most cues of the other language.
            at = text.find(cue) if cue[0] in text else -1
            while at >= 0 and len(places) < _MAX_CUES:
                places.append(at)
                at = text.find(cue, at + 1)
        return places

    def clauses(self, places: list[int], *, across_lines: bool = False) -> Iterator[str]:
        """The first few that hold one of these places, folded. `across_lines` joins a label to the line below it."""
        read, reached = 0, 0
        for at in sorted(places):
            if at < reached:
                continue
            before = _CLAUSE_END.split(self.text[max(at - _REACH, 0) : at])[-1]
            after = self.text[at : at + _REACH]
            after = _CLAUSE_END.split(_AFTER_LABEL.sub(r"\1 ", after) if across_lines else after, 1)[0]
            yield fold((before + after).replace("’", "'"))
            read, reached = read + 1, at + len(after)
            if read == _MAX_CLAUSES:
                return
