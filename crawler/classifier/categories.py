"""ISCO-08 from a job title: its head noun decides, and the subject beside it narrows a general one."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from crawler.classifier.spelling import Spelling
from crawler.classifier.tables import Tree
from crawler.classifier.text import BREAK, Hit, Phrases, data_rows, fold, is_chinese, keys, tokens

_NONE = "-"
_VAGUE = "?"
_NAMED = "!"
_MAX_TITLE_CHARS = 200
_REMARK = re.compile(r"[(\[【]([^()\[\]【】]*)[)\]】]?")
_PAUSE = re.compile(r"(?<=[\u3400-\u9fff]) +(?=[\u3400-\u9fff])|兼(?!职)|(?<![c+])\+|_")
_PREPOSITIONS = frozenset(["to", "for", "with", "at", "in", "of", "cum"])
_CHIEF = re.compile(r"\bchief\b(?: [a-z&,]+){1,4} officer\b")

Reading = tuple[str, str]


class _Subject(NamedTuple):
    alone: str
    by_role: dict[str, str]
    vague: bool


@dataclass
class _Term:
    """What a phrase can mean. Most mean one thing."""

    occupation: str = ""
    role: str = ""
    subject: _Subject | None = None


class _Part(NamedTuple):
    """A stretch of a title with at most one head noun."""

    head: Hit[_Term] | None
    before: Hit[_Term] | None
    """An occupation that stands before the head."""
    subjects: list[tuple[str, _Subject]]
    """Nearest the head first, and the vague ones last."""


@cache
def isco_tree() -> Tree:
    groups = [group.split(":") for (line,) in data_rows("isco-groups.tsv") for group in line.split()]
    codes = {(minor + digit)[:size] for minor, digits in groups for digit in digits for size in range(1, 5)}
    return Tree({code: code for code in codes}, {code: code[:-1] for code in codes})


def _keys(listed: str, *, plural: bool) -> Iterator[str]:
    for phrase in listed.split("|"):
        for key in keys(phrase):
            yield key
            if plural and key.isascii() and len(key) > 3:
                yield key[:-3] + "men" if key.endswith("man") else key + "s"


class TitleReader:
    def __init__(self) -> None:
        terms: dict[str, _Term] = defaultdict(_Term)
        self._defaults: dict[str, str] = {}
        for code, listed in data_rows("isco-occupations.tsv"):
            for key in _keys(listed, plural=True):
                terms[key].occupation = code
        for role, default, listed in data_rows("isco-roles.tsv"):
            self._defaults[role] = default.rstrip(_NAMED)
            for key in _keys(listed, plural=True):
                terms[key].role = role
                if default.endswith(_NAMED):
                    terms[key].occupation = self._defaults[role]
        for alone, pairs, listed in data_rows("isco-subjects.tsv"):
            by_role = dict(pair.split("=") for pair in pairs.split())
            for phrase in listed.split("|"):
                subject = _Subject(alone.strip(_NONE), by_role, phrase[0] == _VAGUE)
                for key in _keys(phrase.lstrip(_VAGUE), plural=True):
                    terms[key].subject = terms[key].subject or subject
                for key in keys(phrase.lstrip(_VAGUE)):
                    terms[key].subject = subject
        self._phrases = Phrases(dict(terms))
        self._spelling = Spelling(terms, [key for key, term in terms.items() if not term.subject or len(key) > 9])

    def read(self, title: str, category: str) -> Reading | None:
        """`category` is the board's own. It supplies a missing subject, or decides when the title says nothing."""
        folded = fold(title)[:_MAX_TITLE_CHARS]
        main = self._parts(_REMARK.sub(BREAK, folded))
        if main and main[0].head and main[0].head.key == "officer" and (chief := _CHIEF.search(folded)):
            return self._with_subject("manager", chief[0], main[0].subjects) or ("1", f'the title "{chief[0]}"')
        if reading := self._definite(main):
            return reading
        if (mended := self._spelling.mended(folded)) != folded:
            main = self._parts(_REMARK.sub(BREAK, mended))
            if reading := self._definite(main):
                return reading
        remarks = self._parts(BREAK.join(_REMARK.findall(folded)))
        board = self._parts(fold(category)[:_MAX_TITLE_CHARS])
        if (
            reading := self._general(main, remarks, board)
            or self._definite(remarks)
            or self._general(remarks, [], board)
        ):
            return reading
        # A board's category is wider than one job, so only its upper levels are safe.
        if reading := self._definite(board):
            return reading[0][:3], f"{reading[1]} in the board's category"
        if reading := self._general(board, [], []):
            return reading[0][:2], f"{reading[1]} in the board's category"
        return None

    def _definite(self, parts: list[_Part]) -> Reading | None:
        """The first part that names an occupation with no help from the others."""
        for head, before, subjects in parts:
            if head is None:
                continue
            role = head.value.role
            if head.value.occupation:
                narrowed = role and self._with_subject(role, head.key, [one for part in parts for one in part.subjects])
                return narrowed or (head.value.occupation, f'the occupation "{head.key}"')
            if before and (not self._defaults[role] or role in ("operator", "technician")):
                return before.value.occupation, f'the occupation "{before.key}"'
            if reading := self._with_subject(role, head.key, subjects):
                return reading
        return None

    def _general(self, parts: list[_Part], remarks: list[_Part], board: list[_Part]) -> Reading | None:
        for part in parts:
            if part.head and (role := part.head.value.role):
                subjects = [subject for other in (*parts, *remarks, *board) for subject in other.subjects]
                if reading := self._with_subject(role, part.head.key, subjects):
                    return reading
                if self._defaults[role]:
                    return self._definite(remarks) or (self._defaults[role], f'the role "{part.head.key}"')
        for part in parts:
            for word, subject in part.subjects:
                if subject.alone:
                    return subject.alone, f'the subject "{word}"'
        # A title that says nothing of its level is most often an officer's. In Chinese, 招聘 alone means "wanted".
        for part in parts:
            for word, subject in part.subjects:
                if (code := subject.by_role.get("officer")) and (part.head or (word.isascii() and not subject.vague)):
                    return code, f'the subject "{word}"'
        return None

    def _with_subject(self, role: str, head: str, subjects: list[tuple[str, _Subject]]) -> Reading | None:
        """The nearest subject decides, unless it says little: a Python技术工程师 is not just any engineer."""
        vague = None
        for word, subject in subjects:
            if code := subject.by_role.get(role) or (not self._defaults[role] and subject.alone):
                reading = code, f'the role "{head}" with the subject "{word}"'
                if len(code) > 1 and code != self._defaults[role]:
                    return reading
                vague = vague or reading
        return vague

    def _parts(self, folded: str) -> list[_Part]:
        words = tokens(_PAUSE.sub(BREAK, folded))
        parts = []
        start = 0
        for end in [*(index for index, word in enumerate(words) if word == BREAK), len(words)]:
            if end > start and (part := self._part(words[start:end])):
                parts.append(part)
            start = end + 1
        return parts

    def _part(self, words: list[str]) -> _Part | None:
        hits = self._backwards(words)
        if not hits:
            return None
        heads = [hit for hit in hits if (hit.value.occupation or hit.value.role) and not _is_fragment(hit, words)]
        if len(heads) > 1:
            # In "Assistant to the Director", the head comes before the preposition.
            limit = next((at for at in range(heads[-1].end, len(words)) if words[at] in _PREPOSITIONS), len(words))
            heads = [hit for hit in heads if hit.start < limit]
            if heads[-1].key == "headof":
                heads = heads[-1:]
        head = heads[0] if heads else None
        before = next((hit for hit in heads[1:] if hit.value.occupation), None)
        if head:
            hits.sort(key=lambda hit: (hit.start > head.start, abs(hit.start - head.start)))
        subjects = [(hit.key, hit.value.subject) for hit in hits if hit.value.subject]
        return _Part(head, before, sorted(subjects, key=lambda found: found[1].vague))

    def _backwards(self, words: list[str]) -> list[Hit[_Term]]:
        """The longest phrases from the right, where the head is: 光电工程师 holds 工程师, and no 电工."""
        longest: dict[int, Hit[_Term]] = {}
        for start in range(len(words)):
            for hit in self._phrases.starting_at(words, start):
                longest.setdefault(hit.end, hit)
        hits = []
        end = len(words)
        while end > 0:
            found = longest.get(end)
            if found and found.value.occupation != _NONE:
                hits.append(found)
            end = found.start if found else end - 1
        return hits


def _is_fragment(hit: Hit[_Term], words: list[str]) -> bool:
    """工, 员 and 师 name a person only at the end of a word."""
    return len(hit.key) == 1 and hit.end < len(words) and is_chinese(words[hit.end])


title_reader = cache(TitleReader)
