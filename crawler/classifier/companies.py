"""One code for all spellings of an employer's name."""

import re
import unicodedata
from functools import lru_cache

from crawler.classifier.text import fold

_LEGAL_FORMS = frozenset(
    """ab ag berhad bhd bv co company corp corporation gmbh inc incorporated kg kk limited llc llp lp ltd ltda nv oy plc
    proprietary pte pty pvt sa sarl sas sdn spa srl""".split()  # noqa: SIM905
) - {"sa", "spa"}
"""Without their dots, SA is South Australia and Spa is a spa."""
_DOTTED_FORM = re.compile(r"[ ,](?:s\.a|s\.p\.a|p/l|private (?:limited|ltd)|public limited company)\W*$")
_CHINESE_FORM = re.compile(r"(?<=.)(?:股份|有限|责任|公司|株式会社){1,5}$|^株式会社(?=.)")
_SPELLINGS = {"the": "", "and": "", "hk": "hongkong", "intl": "international", "aust": "australia", "bros": "brothers"}
_UNNAMED = re.compile(
    r"(?:company)?(?:confidential|undisclosed|anonymous)(?:employer)?|private(?:advertiser|employer)"
    r"|na|none|null|unknown|notdisclosed|保密|公司保密|不公开|某.*"
)


@lru_cache(4096)
def company_code(name: str) -> str | None:
    """Case, script, punctuation, spaces and the legal form do not count. None for "Private Advertiser" and the like."""
    bare = re.sub(r"[.']", "", _DOTTED_FORM.sub("", fold(name)))
    letters = "".join(one if one == "+" or unicodedata.category(one)[0] in "LMN" else " " for one in bare)
    spelled = (_SPELLINGS.get(word, word) for word in re.findall(r"[a-z0-9]+|[^a-z0-9 ]+", letters))
    words = [word for word in spelled if word and word != "+"]
    while len(words) > 1 and words[-1] in _LEGAL_FORMS:
        words.pop()
    code = _CHINESE_FORM.sub("", "".join(words))
    return code if code and not _UNNAMED.fullmatch(code) else None
