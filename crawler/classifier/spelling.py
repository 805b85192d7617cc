"""Mends a slip of one letter in a long word: "techinician", "accouting", "recpetionist"."""

import re
from collections.abc import Collection, Iterable

_LONG_WORD = re.compile(r"[a-z]{7,20}")
_LEAST_LETTERS = 8
"""A shorter word is often one letter from another real one: batcher and butcher, planter and planner."""


class Spelling:
    def __init__(self, known: Collection[str], targets: Iterable[str]) -> None:
        """A word that is not `known` may be a slip for one of the `targets`."""
        self._known = known
        self._by_shortened: dict[str, str] = {}
        for word in targets:
            if len(word) >= _LEAST_LETTERS and word[-1] != "s" and _LONG_WORD.fullmatch(word):
                for form in _shortened(word):
                    self._by_shortened.setdefault(form, word)

    def mended(self, folded: str) -> str:
        return _LONG_WORD.sub(lambda word: self._mended(word[0]), folded)

    def _mended(self, word: str) -> str:
        if word in self._known:
            return word
        return next(filter(None, map(self._by_shortened.get, _shortened(word))), word)


def _shortened(word: str) -> list[str]:
    """The word, whole and less each letter but its first and last. Two words that share a form differ by one slip.

    Another ending makes another word: concrete and concreter, controlled and controller.
    """
    return [word, *(word[:at] + word[at + 1 :] for at in range(1, len(word) - 1))]
