"""One spelling for the titles, companies, places and texts that copies of a job share."""

import re
import string
import unicodedata

from crawler.classifier.text import fold

_ASCII = bytes(range(128))
_FEW_BYTES = 600
_NOT_ALPHANUMERIC = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_LOWER = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())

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


_LETTERS = _Letters()


def squeeze(text: str) -> bytes:
    """Only the letters and digits, in lower case and Simplified Chinese, as UTF-8."""
    return _plain(text).encode().translate(_LOWER, _NOT_ALPHANUMERIC)


def title_key(title: str) -> str:
    """Keeps what tells jobs apart: C++ and C#, levels, and numbers."""
    plain = _TITLE_NOISE.sub(" ", _plain(title.replace("【", "[").replace("】", "]")).lower())
    words = (_TITLE_SPELLINGS.get(word, word) for word in _TITLE_WORD.findall(plain))
    return "".join(re.sub(r"\W+", "-", word) if word[:1].isdigit() else word for word in words)


def company_key(company: str) -> str:
    words = [word for word in _WORD.findall(_plain(company).lower()) if word not in ("the", "and")]
    while len(words) > 1 and words[-1] in _LEGAL_WORDS:
        words.pop()
    return _LEGAL_ENDING.sub("", "".join(words))


def place_words(location: str, coded: bool) -> list[str]:
    """Where a code already says which state or city it is, only the words that could name a part of it."""
    plain = _KINDS_OF_PLACE.sub(" ", _plain(location).lower())
    return _WORD.findall(_WIDER_PLACES.sub(" ", plain) if coded else plain)


def _plain(text: str) -> str:
    if text.isascii():
        return text
    foreign = text.encode(errors="surrogatepass").translate(None, _ASCII)
    if len(foreign) > min(_FEW_BYTES, len(text) // 4):
        return text.translate(_LETTERS)
    # Most English ads hold only a few curly quotes, and translating every character would be most of their cost.
    for character in set(foreign.decode(errors="surrogatepass")):
        text = text.replace(character, _LETTERS[ord(character)])
    return text
