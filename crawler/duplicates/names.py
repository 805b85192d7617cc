"""One spelling for the titles, companies, places and texts that copies of a job share."""

import re
import unicodedata

from crawler.classifier.text import fold
from crawler.duplicates.references import without_references

_ASCII = bytes(range(128))
_FEW_BYTES = 600
_NOT_ALPHANUMERIC = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_TO_BREAKS = bytes.maketrans(_NOT_ALPHANUMERIC, b"\n" * len(_NOT_ALPHANUMERIC))

_WORD = re.compile(r"[a-z0-9]+|[^\x00-\x7f]+")
_TITLE_WORD = re.compile(r"\.net\b|\d+(?:\W+\d+)*|[a-z]+(?:\+\+|#(?!\d))?|[^\x00-\x7f]+")
_TITLE_SPELLINGS = {"sr": "senior", "snr": "senior", "jr": "junior", "jnr": "junior", "and": ""}
_TITLE_NOISE = re.compile(r"急聘|急招|诚聘|[(\[] ?urgent(?:ly)?(?: hiring)? ?[)\]]")

_LEGAL_WORDS = {
    *("co", "company", "corp", "corporation", "gmbh", "inc", "incorporated", "limited", "llc", "llp", "ltd"),
    *("plc", "proprietary", "pte", "pty"),
}
_LEGAL_ENDING = re.compile(r"(?<=.)(?:股份|有限|责任|公司){1,5}$")

_KINDS_OF_PLACE = re.compile(r"(?<=[^\x00-\x7f]{2})[省市区县]|\b(?:district|area|city)\b")
_WIDER_PLACES = re.compile(
    r"\b(?:hong ?kong(?: island| sar)?|hk|kowloon(?! ?(?:bay|tong))|new territories|china|australia|au|greater|cbd|all"
    r"|nsw|vic|qld|wa|sa|tas|act|nt|new south wales|victoria|queensland|tasmania|\d+)\b|中国|香港|九龙(?![湾塘])|新界"
)


class _Letters(dict[int, str]):
    """A table for str.translate that learns each character as it comes. Foreign punctuation becomes a space."""

    def __missing__(self, point: int) -> str:
        folded = " " if chr(point).isspace() else fold(chr(point))
        self[point] = "".join(one if one.isascii() or unicodedata.category(one)[0] in "LMN" else " " for one in folded)
        return self[point]


_LETTERS = _Letters({ord("\n"): "\n", ord("。"): "\n"})


def squeeze(text: str) -> bytes:
    """Only the letters and digits of a `plain` text, as UTF-8."""
    return text.encode().translate(None, _NOT_ALPHANUMERIC)


def words(text: str) -> list[bytes]:
    """Of a `plain` text."""
    return text.encode().translate(_TO_BREAKS).split()


def clauses(text: str) -> list[bytes]:
    """What stands between the punctuation and line ends of a `plain` text, squeezed."""
    return text.encode().translate(_TO_BREAKS, b" ").split()


def title_key(title: str) -> str:
    """Keeps what tells jobs apart: C++ and C#, levels, and numbers."""
    bare = _TITLE_NOISE.sub(" ", without_references(plain(title.replace("【", "[").replace("】", "]"))))
    parts = (_TITLE_SPELLINGS.get(word, word) for word in _TITLE_WORD.findall(bare))
    return "".join(re.sub(r"\W+", "-", word) if word[:1].isdigit() else word for word in parts)


def company_key(company: str) -> str:
    parts = [word for word in _WORD.findall(plain(company)) if word not in ("the", "and")]
    while len(parts) > 1 and parts[-1] in _LEGAL_WORDS:
        parts.pop()
    return _LEGAL_ENDING.sub("", "".join(parts))


def place_words(location: str, coded: bool) -> list[str]:
    """Where a code already says which state or city it is, only the words that could name a part of it."""
    bare = _KINDS_OF_PLACE.sub(" ", plain(location))
    return _WORD.findall(_WIDER_PLACES.sub(" ", bare) if coded else bare)


def plain(text: str) -> str:
    """In lower case, half width and Simplified Chinese, with no accents and only ASCII punctuation."""
    if text.isascii():
        return text.lower()
    foreign = text.encode(errors="surrogatepass").translate(None, _ASCII)
    if len(foreign) > min(_FEW_BYTES, len(text) // 4):
        return text.translate(_LETTERS)
    # Most English ads hold only a few curly quotes, and translating every character would be most of their cost.
    for character in set(foreign.decode(errors="surrogatepass")):
        text = text.replace(character, _LETTERS[ord(character)])
    return text.lower()
