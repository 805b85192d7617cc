"""Finds the amounts and ranges in a text, with the currency that is written beside them."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from crawler.classifier.countries import PayHabits
from crawler.classifier.numbers import with_english_marks
from crawler.config.countries import countries

_SIGNS = {"hk$": "HKD", "$hk": "HKD", "au$": "AUD", "a$": "AUD", "$a": "AUD", "$au": "AUD", "us$": "USD", "nz$": "NZD"}
_SIGNS |= {"s$": "SGD", "sg$": "SGD", "nt$": "TWD", "ca$": "CAD", "£": "GBP", "€": "EUR", "rmb": "CNY", "rm": "MYR"}
_SIGNS |= {"港币": "HKD", "港元": "HKD", "人民币": "CNY", "美元": "USD", "美金": "USD", "澳元": "AUD", "澳币": "AUD"}
_SIGNS |= {"日元": "JPY", "欧元": "EUR", "英镑": "GBP", "新台币": "TWD", "台币": "TWD", "澳门币": "MOP"}
_SIGNS |= {"฿": "THB", "baht": "THB", "บาท": "THB", "泰铢": "THB", "₱": "PHP", "₹": "INR", "₩": "KRW", "₫": "VND"}
_SIGNS |= {"₪": "ILS", "₦": "NGN", "₺": "TRY", "₽": "RUB", "zł": "PLN", "rp": "IDR", "birr": "ETB", "円": "JPY"}
_SIGNS |= {"c$": "CAD", "r$": "BRL", "mx$": "MXN", "mop$": "MOP", "ntd": "TWD", "新币": "SGD", "葡币": "MOP"}
_SIGNS |= {"马币": "MYR", "纽币": "NZD", "euro": "EUR", "euros": "EUR"}
# These codes are words too. In its own country, a figure with no sign is in that currency anyway.
_WORDS = "ALL AMD BAM BOB COP CUP GEL MAD PEN SOS TOP TRY"
_SIGNS |= {one.currency.lower(): one.currency for one in countries().values() if one.currency not in _WORDS}
# Grouped by first letter, so that the engine tries few of the alternatives at each place.
_NAMED = "|".join(
    f"{re.escape(first)}(?:{'|'.join(re.escape(sign[1:]) for sign in sorted(signs, key=len, reverse=True))})"
    for first, signs in groupby(sorted(_SIGNS), key=lambda sign: sign[0])
)
_CURRENCY = re.compile(rf"(?<![a-z])(?:{_NAMED})(?![a-z])")

_UNITS = {"k": 1000, "千": 1000, "万": 10_000, "w": 10_000, "百": 100, "百万": 10**6, "m": 10**6, "million": 10**6}
_UNITS |= dict.fromkeys(("l", "lac", "lacs", "lakh", "lakhs"), 100_000) | dict.fromkeys(("juta", "jt", "triệu"), 10**6)
_DECIMAL_COMMA = frozenset(
    "ARS BGN BRL CLP COP CZK DKK EUR HUF IDR ISK KZT NOK PLN PYG RON RSD RUB SEK TRY UAH UYU VND ZAR".split()  # noqa: SIM905
)
"""The currencies whose sums are often written as 2.850,00 or 2 850,00."""
_MARKED = re.compile(r"\d(?:[.,' ]\d|e\+|,-)")
_AMOUNT = re.compile(
    rf"(?P<sign>[$¥] ?|(?<![a-z])(?:{_NAMED})(?: ?[$¥] ?|[ :.]{{0,2}}))?"
    r"(?<!\d)(?P<number>\d{1,3}(?:(?:,| (?=\d00)|, (?=000)|\.(?=000))\d{3}(?![\d%]))+(?:\.\d+)?|\d+(?:\.\d+)?)"
    r"(?: ?(?P<unit>百万|[千万百]|(?:k(?!m|g|pi)|w(?![a-z])|million|m(?![a-z]))"
    r"|l(?=pa\b)|(?:la(?:kh|c)s?|juta|jt|triệu)\b)"
    r"(?:(?<=万)(?:(?P<units>\d,?\d{3}|\d{3})(?=[円元])|(?P<rest>\d)(?![\d薪])千?))?)?"
    rf"(?P<after> ?(?:[元蚊块]|dollars|(?:{_NAMED})(?![a-z]| ?\$?\d)))?"
)
_DIGIT = re.compile(r"\d")
_LONGEST_SIGN = 8
_NOT_MONEY = re.compile(
    r"(?=[\d+])(?:20\d\d([-/.])\d\d?\1\d\d?|20\d\d年|(?<![\d.$])\d\d?[-/.]\d\d?[-/.]20\d\d(?!\d)|\d\d?:\d\d"
    r"|401\(k|\b24/7|(?<![\d$])(?:\+\d{2,3}[- ]\d[\d -]{6,12}\d|(?<![\d][,. ])0\d{1,3}[- )]{0,2}\d{3,4}[- ]?\d{3,4}"
    r"|1[38]00 \d{3} \d{3}|\d{4} \d{4}|\d{3}-\d{3,4}-\d{4})(?!\d))"
)
_PERIOD_WORDS = {
    "hour": r"hourly|hours?|hrs?|stunde|std|heure|hora|uur|h|小时|钟头|钟|课时|时",
    "day": r"daily|days?|diem|d|天|日",
    "week": r"weekly|weeks?|wk|w|周|星期",
    "fortnight": r"fortnightly|fortnight|fn|f",
    "month": r"monthly|months?|monat(?:lich)?|mois|maand|mes|mensu[ae]l(?:e?s)?|bulan|thang|mth|mon|mo|m|个?月",
    "year": r"annually|annual|annum|anum|yearly|years?|jahr(?:lich)?|jaar|an+u[ae]l(?:e?s)?|ano|(?<=par )an|yr|y|a|年",
}
PERIOD = "(?:" + "|".join(f"(?P<{name}>{words})" for name, words in _PERIOD_WORDS.items()) + ")(?![a-z])"
PER = r"(?:(?<![a-z])(?:per[- /]?|(?:pro|par|por|al) |an? (?=[a-z]{3})|p[./]? ?|each )|/ ?(?:per )?|[每一1])"
_CONNECTOR = re.compile(
    rf" ?(?:(?:{PER}|(?=hr)){PERIOD}\.? ?)?(?:(?:\+|plus) ?super ?|base ?|min ?)?"
    r"(?:-{1,2}|~|_|to|up to|- up to|bis|tot|a|至|到|(?P<and>and|und|et|y)) ?(?:max ?)?"
)
_BETWEEN = re.compile("between|zwischen|entre")
GRADE = re.compile(
    r"(?:\b(?:grade|gr|level|lvl|band|class|classification|step|tier|point|year|hew|heo|aps|el|ao|vps|mps|schads|ref|no|id"
    r"|tel|call|phone|whatsapp|top)[ .:#]{0,2}|电话|编号|第|[#*×]|(?<![a-z])[a-z]{1,4}(?<!to)(?<!upto)(?<!from))$"
)
MEASURE = re.compile(
    r" ?(?:%|percent|薪|个|[天日年月周人名岁点号级]|小时|x\b|(?:st|nd|rd|th|[ap]m|fte|km)\b"
    r"|[-+]? ?(?:hours?|hrs|days?|nights?|weeks?|months?|mths?|years?|yrs?|shifts?|positions?|staff)\b)"
)


class Figure(NamedTuple):
    """One amount, or a range."""

    first: re.Match[str]
    last: re.Match[str]

    @property
    def has_sign(self) -> bool:
        return any(amount["sign"] or amount["after"] for amount in self)

    @property
    def is_money(self) -> bool:
        return self.has_sign or any(amount["unit"] not in (None, "m") for amount in self)

    @property
    def text(self) -> str:
        return self.first.string[self.first.start() : self.last.end()]


def with_plain_sums(folded: str, habits: PayHabits) -> str:
    """Without dates, times and phone numbers, and with the marks in a sum as English has them."""
    text = _NOT_MONEY.sub(" ; ", folded)
    if not _MARKED.search(text):
        return text
    named = {_SIGNS[sign] for sign in _CURRENCY.findall(text) if sign != "php"}  # mostly the language
    usual = habits.dollar if "$" in text else habits.currency
    return with_english_marks(text, decimal_comma=named <= _DECIMAL_COMMA if named else usual in _DECIMAL_COMMA)


def _amounts(text: str) -> Iterator[re.Match[str]]:
    """The pattern is slow to fail, so it is tried only just before a digit."""
    end = 0
    while digit := _DIGIT.search(text, end):
        amount = _AMOUNT.search(text, max(end, digit.start() - _LONGEST_SIGN))
        if amount is None:
            return
        yield amount
        end = amount.end()


def figures(text: str) -> Iterator[Figure]:
    amounts = list(_amounts(text))
    while amounts:
        first = last = amounts.pop(0)
        link = amounts and _CONNECTOR.fullmatch(text, first.end(), amounts[0].start())
        if link and (not link["and"] or _BETWEEN.search(text)):
            second = amounts[0]
            # "Level 4 - $88,000" and "$90,000 - 12 month contract" are no ranges.
            graded = not first["sign"] and second["sign"] and GRADE.search(text[: first.start()][-20:])
            measured = first["sign"] and not second["sign"] and not second["unit"] and MEASURE.match(text, second.end())
            if not graded and not (measured and value_of(second) < value_of(first)):
                last = amounts.pop(0)
        yield Figure(first, last)


def _number(amount: re.Match[str]) -> float:
    digits = amount["number"].replace(",", "").replace(" ", "")
    if digits.count(".") > 1 or (digits.endswith(".000") and not amount["unit"]):
        digits = digits.replace(".000", "000")
    # 1万5 is 15,000, and 21万6,260円 is 216,260.
    return float(digits) + int(amount["rest"] or 0) / 10 + int((amount["units"] or "0").replace(",", "")) / 10_000


def _scale(amount: re.Match[str]) -> int:
    # Boards that append "k" by themselves turn 113574 into "$113574.0k".
    return 1 if amount["unit"] == "k" and _number(amount) >= 5000 else _UNITS.get(amount["unit"], 1)


def value_of(amount: re.Match[str]) -> float:
    return _number(amount) * _scale(amount)


def bounds(figure: Figure) -> tuple[float, float]:
    first, last = figure
    low, high = value_of(first), value_of(last)
    if not first["unit"] and low * 50 < high:
        low = next((low * scale for scale in (_scale(last), 1000) if high / 20 <= low * scale <= high), low)
    elif first["unit"] and not last["unit"] and high < low <= high * _scale(first):
        high *= _scale(first)
    return (high, low) if 0 < high < low else (low, high)


def currency_of(figure: Figure, text: str, habits: PayHabits) -> str | None:
    written = figure.text
    named = _CURRENCY.findall(written)[:1] or _CURRENCY.findall(text)
    # Away from the figure, PHP is a language.
    if len(named) == 1 and (named[0] != "php" or "php" in written):
        return _SIGNS[named[0]]
    if "¥" in written:
        return "JPY" if habits.currency == "JPY" else "CNY"
    return habits.dollar if "$" in written else habits.currency
