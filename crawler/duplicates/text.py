"""Samples a description, and judges from two samples whether they describe the same work.

Overlap alone cannot: one job under two boards' boilerplate can share less text than two jobs under one company's.
So a sample keeps its order, which shows *where* two texts differ.
"""

from binascii import crc_hqx
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

MAX_SHINGLES = 240
_EXPECTED_PIECES = 320
_SHORTEST_SHINGLE = 5
_HASHES = 0x10000

# A text is cut at each "e", and in other scripts at one in eight of UTF-8's continuation bytes. Cuts that follow the
# content fall in the same places in every copy, whatever its spacing, and cost one bytes.split.
_CUT = b"e"
_CUT_BYTES = bytes(range(0x85, 0xC0, 8))
_TO_CUTS = bytes.maketrans(_CUT_BYTES, _CUT * len(_CUT_BYTES))

_DUTY_HEADINGS = [
    heading.encode()
    for heading in ("responsibilities", "duties", "whatyouwill", "whatyoull", "职责", "工作内容", "abouttherole")
]
_NOTICE_WORDS = [
    word.encode()
    for word in (
        *("apply", "applicant", "applications", "job", "recruit", "career", "posted", "listed", "advert"),
        *("privacy", "personaldata", "equalopportunit", "confiden", "vacanc"),
        *("copyright", "rightsreserved", "agenc", "candidate", "resume", "righttowork", "click"),
        *("招聘", "求职", "简历", "履历", "申请", "应聘", "投递", "个人资料", "联系", "本信息", "版权", "人才"),
    )
]
_EDGE_BYTES = 200

_DUTY_SHINGLES = 12
_REPLACED_SHINGLES = 12  # about 170 letters, or 70 Chinese characters
_NOTICE_SHINGLES = 80


@dataclass(frozen=True)
class Sample:
    shingles: Sequence[int]
    """The 16-bit hashes, up to `ceiling`, of its longer pieces, in the order of the text."""
    ceiling: int
    duties: int
    """The index of the first shingle under a heading such as "Responsibilities"; -1 without one."""
    opens_with_notice: bool
    ends_with_notice: bool


def sample(text: bytes) -> Sample:
    """`text` comes from names.squeeze."""
    cut = text.translate(_TO_CUTS)
    heading = next((at for word in _DUTY_HEADINGS if (at := text.find(word)) >= 0), None)
    split = 0 if heading is None else cut.count(_CUT, 0, heading) + 1
    pieces = cut.split(_CUT)
    ceiling = min(_HASHES - 1, _HASHES * _EXPECTED_PIECES // len(pieces))
    before = _hashes(pieces[:split], ceiling)
    shingles = (before + _hashes(pieces[split:], ceiling))[:MAX_SHINGLES]
    duties = len(before) if heading is not None and len(before) < len(shingles) else -1
    edge = min(_EDGE_BYTES, len(text) // 3)
    return Sample(shingles, ceiling, duties, _is_notice(text[:edge]), _is_notice(text[-edge:]))


def same_work(a: Sample, b: Sample, *, one_employer: bool) -> bool:
    """Where no employer is named, "how to apply" may be all that tells two apart, so it is not excused."""
    ceiling = min(a.ceiling, b.ceiling)
    sides = _Overlap(a, b, ceiling), _Overlap(b, a, ceiling)
    if not sides[0].shared or all(side.duties_differ() for side in sides):
        return False
    if all(side.has_a_gap() for side in sides):
        return False
    return any(side.is_mostly_shared(excusing=one_employer) for side in sides)


def _hashes(pieces: list[bytes], ceiling: int) -> list[int]:
    return [one for piece in pieces if len(piece) >= _SHORTEST_SHINGLE and (one := crc_hqx(piece, 0xFFFF)) <= ceiling]


def _is_notice(edge: bytes) -> bool:
    return any(edge.find(word) >= 0 for word in _NOTICE_WORDS)


class _Overlap:
    """Which shingles of one text are in the other. Only runs of two or more count: single ones recur by chance."""

    def __init__(self, own: Sample, other: Sample, ceiling: int) -> None:
        theirs = set(pairwise(one for one in other.shingles if one <= ceiling))
        linked = [pair in theirs for pair in pairwise(one for one in own.shingles if one <= ceiling)]
        self._own = own
        self._found = [left or right for left, right in pairwise([False, *linked, False])]
        self._duties = sum(one <= ceiling for one in own.shingles[: max(0, own.duties)])
        self._stands_for = _HASHES / (ceiling + 1)
        self.shared = sum(self._found)
        self._head = self._found.index(True) if self.shared else 0
        self._tail = self._found[::-1].index(True) if self.shared else 0

    def duties_differ(self) -> bool:
        opening = self._found[self._duties : self._duties + _DUTY_SHINGLES]
        return self._own.duties >= 0 and sum(opening) < len(opening) / 2

    def has_a_gap(self) -> bool:
        """An unshared passage between shared ones that is long, or is a fifth of the text."""
        inner = self._found[self._head : len(self._found) - self._tail]
        longest = max((len(list(run)) for found, run in groupby(inner) if not found), default=0)
        # In a thin sample, one changed word can unlink a few shingles.
        return longest > 5 and longest >= min(_REPLACED_SHINGLES / self._stands_for, len(self._found) / 5)

    def is_mostly_shared(self, *, excusing: bool) -> bool:
        """An unshared opening or ending that reads like a board's notice does not count against it."""
        excused = excusing * (self._head * self._own.opens_with_notice + self._tail * self._own.ends_with_notice)
        unshared = len(self._found) - self.shared
        if unshared * self._stands_for > _NOTICE_SHINGLES and unshared > self.shared / 10:
            return False
        return self.shared >= 0.7 * (len(self._found) - excused) and self.shared >= 0.35 * len(self._found)
