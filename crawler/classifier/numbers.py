"""Numbers that are written as words, or with other marks than English has."""

import re

_SMALL = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_WORDS = {word: number for number, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split(), 1)}
_TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90}
_ENGLISH = re.compile(
    rf"\b(?=[efnost][eilnohw])(?:({'|'.join(_TENS)})(?:[- ]?({'|'.join(list(_WORDS)[:9])}))?|({'|'.join(_WORDS)}))\b"
)
_DIGITS = dict(zip("〇零一二两三四五六七八九", "001223456789", strict=True))
_CHINESE = re.compile(r"[〇零一二两三四五六七八九十]{1,4}(?= ?(?:[年月日号天周个小分秒星礼多]|[-至到]))")

# As spreadsheets and Java write large numbers: 6E+04, 1.2E7. A bare "3E5" is more likely a grade.
_EXPONENT = re.compile(r"[1-9](?<![\d.,a-z].)(?:\.\d+e\+?|e\+)0?[2-9](?!\d)")
_FIRST_DIGIT = r"[1-9](?<![\d.,].)"
_CENTS = r"(?!\d)(?:,(?:(?P<cents>\d\d?)(?!,?\d)|-+(?![\d-])))?"
# 7.500.000, 2.850,00, the Swiss 85'000, the Indian 4,50,000 and Quebec's 22,50 $ can mean nothing else.
_UNMISTAKABLE = re.compile(
    rf"(?P<whole>{_FIRST_DIGIT}\d{{0,2}}(?:(?:\.\d{{3}}){{2,3}}|\.\d{{3}}(?=,\d\d(?!\d))|(?:'\d{{3}})+"
    rf"|(?<!\d{{3}})(?:,\d\d)+,\d{{3}}|(?=,\d\d ?\$(?!\d)))){_CENTS}"
)
_CONTINENTAL = re.compile(
    rf"(?P<whole>{_FIRST_DIGIT}(?:\d{{0,2}}(?:[. ]\d{{3}})+(?! ?[km]\b)|\d*(?=,(?:\d\d?(?!,?\d)|-)))){_CENTS}"
)


def with_english_marks(folded: str, *, decimal_comma: bool) -> str:
    """Commas between thousands, and a point before cents. With `decimal_comma`, 3.500 is three and a half thousand."""

    def written(number: re.Match[str]) -> str:
        whole = int("".join(filter(str.isdigit, number["whole"]))[:20])
        return f"{whole:,}.{number['cents']}" if number["cents"] else f"{whole:,}"

    folded = _UNMISTAKABLE.sub(written, _EXPONENT.sub(lambda number: f"{float(number[0]):.0f}", folded))
    return _CONTINENTAL.sub(written, folded) if decimal_comma else folded


def spell_out(folded: str) -> str:
    """Turn "twenty three hours" and "三天" into "23 hours" and "3天"."""
    folded = _ENGLISH.sub(lambda match: str(_TENS.get(match[1], 0) + _WORDS.get(match[2] or match[3], 0)), folded)
    return folded if folded.isascii() else _CHINESE.sub(_chinese, folded)


def _chinese(match: re.Match[str]) -> str:
    tens, mark, units = "".join(_DIGITS.get(character, character) for character in match[0]).partition("十")
    return (tens or "1") + (units or "0") if mark else tens
