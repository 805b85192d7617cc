"""Pay as boards write it: finds the figure or range that is the pay, then its currency and period."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from crawler.classifier.countries import CountryDefaults
from crawler.classifier.text import fold

_MAX_CHARS = 300
_PER_YEAR = {"hour": 2080, "day": 260, "week": 52, "fortnight": 26, "month": 12, "year": 1}

_SIGNS = {"hk$": "HKD", "$hk": "HKD", "au$": "AUD", "a$": "AUD", "$a": "AUD", "$au": "AUD", "us$": "USD", "nz$": "NZD"}
_SIGNS |= {"s$": "SGD", "sg$": "SGD", "nt$": "TWD", "ca$": "CAD", "£": "GBP", "€": "EUR", "rmb": "CNY", "rm": "MYR"}
_SIGNS |= {"港币": "HKD", "港元": "HKD", "人民币": "CNY", "美元": "USD", "美金": "USD", "澳元": "AUD", "澳币": "AUD"}
_SIGNS |= {"日元": "JPY", "欧元": "EUR", "英镑": "GBP", "新台币": "TWD", "台币": "TWD", "澳门币": "MOP"}
_ISO_CODES = "HKD AUD USD NZD SGD TWD CAD GBP EUR CNY JPY MOP MYR INR CHF AED KRW"
_SIGNS |= {code.lower(): code for code in _ISO_CODES.split()}
_NAMED = "|".join(map(re.escape, sorted(_SIGNS, key=len, reverse=True)))
_INITIALS = "".join(sorted({sign[0] for sign in _SIGNS}))
_CURRENCY = re.compile(rf"(?=[{_INITIALS}])(?<![a-z])(?:{_NAMED})(?![a-z])")
_DOLLARS = ("HKD", "AUD", "USD", "NZD", "SGD", "TWD", "CAD", "MOP")

_UNITS = {"k": 1000, "千": 1000, "万": 10_000, "w": 10_000, "百": 100, "百万": 10**6, "m": 10**6, "million": 10**6}
_AMOUNT = re.compile(
    rf"(?=[\d$¥{_INITIALS}])(?P<sign>(?:(?<![a-z])(?:{_NAMED}) ?)?[$¥] ?|(?<![a-z])(?:{_NAMED})[ :]{{0,2}})?"
    r"(?<!\d)(?P<number>\d{1,3}(?:(?:,| (?=\d00)|, (?=000)|\.(?=000))\d{3}(?![\d%]))+(?:\.\d+)?|\d+(?:\.\d+)?)"
    r"(?: ?(?P<unit>百万|[千万百]|(?:k(?!m|g|pi)|w(?![a-z])|million|m(?![a-z])))"
    r"(?:(?<=万)(?P<rest>\d)(?![\d薪])千?)?)?"
    rf"(?P<after> ?(?:[元蚊块]|dollars|(?:{_NAMED})(?![a-z]| ?\$?\d)))?"
)
_NOT_MONEY = re.compile(
    r"(?=[\d+])(?:20\d\d([-/.])\d\d?\1\d\d?|20\d\d年|(?<![\d.$])\d\d?[-/.]\d\d?[-/.]20\d\d(?!\d)|\d\d?:\d\d"
    r"|401\(k|\b24/7|(?<![\d$])(?:\+\d{2,3}[- ]\d[\d -]{6,12}\d|(?<![\d][,. ])0\d{1,3}[- )]{0,2}\d{3,4}[- ]?\d{3,4}"
    r"|1[38]00 \d{3} \d{3}|\d{4} \d{4}|\d{3}-\d{3,4}-\d{4})(?!\d))"
)
_PERIOD_WORDS = {
    "hour": r"hourly|hours?|hrs?|h|小时|钟头|钟|课时|时",
    "day": r"daily|days?|diem|d|天|日",
    "week": r"weekly|weeks?|wk|w|周|星期",
    "fortnight": r"fortnightly|fortnight|fn|f",
    "month": r"monthly|months?|mth|mon|mo|m|个?月",
    "year": r"annually|annual|annum|anum|yearly|years?|yr|y|a|年",
}
_PERIOD = "(?:" + "|".join(f"(?P<{name}>{words})" for name, words in _PERIOD_WORDS.items()) + ")(?![a-z])"
_PER = r"(?:(?<![a-z])(?:per[- /]?|an? (?=[a-z]{3})|p[./]? ?|each )|/ ?(?:per )?|[每一1])"
_PERIOD_AFTER = re.compile(
    rf"[ +)(,.*]{{0,4}}(?:(?:base|gross|net|起|以上|以下|左右) ?)?(?:{_PER}|(?=[a-z]{{2}}|[^ -~])){_PERIOD}"
)
_PERIOD_NEARBY = re.compile(
    rf"(?:{_PER}|(?<![a-z])(?=[a-z]+ly|annual|(?:day|hour) rate)|(?=[时日周月年][薪入收给])){_PERIOD}"
)
_EXPLICIT = re.compile(rf" ?{_PER}")
_OTHER_THING = re.compile(r" ?(?:bonus|leave|incentive|commission|allowance|rdo|review|度|终|假|奖)")
_COUNTED = re.compile(r"(?:hours?|hrs|days?|shifts?|nights?|[天日时]) ?$")
_CONNECTOR = re.compile(
    rf" ?(?:(?:{_PER}|(?=hr)){_PERIOD}\.? ?)?(?:(?:\+|plus) ?super ?|base ?|min ?)?"
    r"(?:-{1,2}|~|_|to|up to|- up to|至|到|(?P<and>and)) ?(?:max ?)?"
)
_GRADE = re.compile(
    r"(?:\b(?:grade|gr|level|lvl|band|class|classification|step|tier|point|year|hew|heo|aps|el|ao|vps|mps|schads|ref|no|id"
    r"|tel|call|phone|whatsapp|top)[ .:#]{0,2}|电话|编号|第|[#*×]|(?<![a-z])[a-z]{1,4}(?<!to)(?<!upto)(?<!from))$"
)
_MEASURE = re.compile(
    r" ?(?:%|percent|薪|个|[天日年月周人名岁点号级]|小时|x\b|(?:st|nd|rd|th|[ap]m|fte|km)\b"
    r"|[-+]? ?(?:hours?|hrs|days?|nights?|weeks?|months?|mths?|years?|yrs?|shifts?|positions?|staff)\b)"
)
_EXTRAS = (
    r"packaging|sacrific\w*|allowances?|bonus(?:es)?|commissions?|incentives?|relocation|sign[- ]?on|referral"
    r"|budget|lafha|turnover|revenue"
)
_EXTRAS_ZH = r"奖金|津贴|补贴|补助|佣金|提成|花红|[餐房车话]补|全勤奖?|勤工奖?|年终奖|迎新奖|新人奖"
_EXTRA_BEFORE = re.compile(
    rf"(?:{_EXTRAS}|{_EXTRAS_ZH})(?: ?(?:benefits?|of|up ?to|to|worth|[:(]|[可高]达|最高|每月)){{0,3}} ?$"
)
_EXTRA_AFTER = re.compile(
    r" ?(?:(?:in|of|car|vehicle|travel|tool|joining|signing|retention|salary|sal|tax free|training) ){0,2}"
    rf"(?:{_EXTRAS})(?! based| only)| ?(?:新人|入职|迎新)?(?:{_EXTRAS_ZH})| ?%| ?(?:per |/ ?)k(?:m|ilo)"
)
_PER_PIECE = re.compile(r" ?(?:per |/ ?)(?:[次件单节场篇]|job|visit|session|lesson|class|delivery|sale|piece|word)")
_PAY_WORD = re.compile(r"salary|pay|rate|wage|package|base|super|remuneration|earn|薪|工资|待遇|收入|月入|人工")
_AT_MOST = re.compile(
    r"(?:\b(?:up[- ]?to|to|max(?:imum)?|under|below|less than)\b(?: of)?|达|最高|最多|高至|不超过|低于|[<≤])[ .:]{0,2}$"
)
_AT_LEAST = re.compile(
    r"(?:\b(?:from|above|over|min(?:imum)?|at least|more than|(?:start|commenc)\w*(?: (?:at|salary|rate))?|upwards)"
    r"\b(?: of)?|起薪点?|最低|至少|不低于|保底|超过|[>≥])[ .:]{0,2}$"
)
_BOUND_AFTER = re.compile(
    r"(?:/?(?:小时|[时天日月年]))? ?(?:(?P<most>[及或]?以[下内]|封顶|(?:or less|or below|max)\b)"
    r"|[及或]?以上|起|(?:or|and|&) (?:above|more|up|over)|(?:\++|plus)$)"
    r"|\+(?= ?(?:[+,/()!*元]|p[./ ]?[ahdwm]|per\b|plus\b|an? |[a-z]+ly\b|ote|base|package|neg|doe|dep|inc))"
)
_LABEL = re.compile(r"(?:每?[时日月年][薪入]?|salary|circa) ?$")
_MONTHS_PAID = re.compile(r"(?<!\d)(1[2-9]|2[0-4]) ?薪|[x*×] ?(1[2-9]) ?(?:months|个月)")
_UNDISCLOSED = re.compile(
    r"neg|competitive|attractive|excellent|great|generous|market|commensurate|disclosed|provided|specified|doe\b|award|super"
    r"|commission|bonus|benefits|package|面议|面谈|另议|保密|优厚|可议"
)


class _Sizes(NamedTuple):
    """Where amounts in one currency change from one period to the next."""

    hour_below: int
    day_below: int
    year_from: int


_SIZES = {"HKD": _Sizes(400, 2500, 200_000), "CNY": _Sizes(60, 1000, 100_000), "MOP": _Sizes(400, 2500, 200_000)}
_SIZES |= {"TWD": _Sizes(800, 5000, 300_000), "SGD": _Sizes(80, 400, 36_000), "MYR": _Sizes(50, 400, 50_000)}
_SIZES |= dict.fromkeys(("AUD", "NZD", "USD", "CAD"), _Sizes(250, 1600, 20_000))
_SIZES |= dict.fromkeys(("GBP", "EUR"), _Sizes(80, 1000, 14_000))


@dataclass(frozen=True)
class Salary:
    low: float | None
    high: float | None
    currency: str | None
    period: str | None
    yearly: int | None
    reason: str


class _Figure(NamedTuple):
    """One amount, or a range."""

    first: re.Match[str]
    last: re.Match[str]

    @property
    def has_sign(self) -> bool:
        return any(amount["sign"] or amount["after"] for amount in self)

    @property
    def is_money(self) -> bool:
        return self.has_sign or any(amount["unit"] not in (None, "m") for amount in self)


def is_undisclosed(text: str) -> bool:
    """The text says in words that there is no figure."""
    folded = fold(text)
    return bool(_UNDISCLOSED.search(folded)) and not re.search(r"\d{3}|\$\d", folded)


def read_salary(text: str, habits: CountryDefaults) -> Salary | None:
    text = " ".join(fold(_from_schema_org(text))[:_MAX_CHARS].split())
    text = _NOT_MONEY.sub(" ; ", text)
    for figure in sorted(_figures(text), key=lambda figure: not figure.is_money):
        before, after = text[max(figure.first.start() - 40, 0) : figure.first.start()], text[figure.last.end() :]
        if _is_pay(figure, before, after) and (salary := _salary(figure, before, after, text, habits)):
            return salary
    return None


def _from_schema_org(text: str) -> str:
    """A selector that points at `baseSalary` itself gives the MonetaryAmount as JSON."""
    if not text.startswith("{") or len(text) > 1000:
        return text
    try:
        amount = json.loads(text)
    except (ValueError, RecursionError):
        return text
    if isinstance(amount.get("value"), dict):
        amount |= {"value": ""} | amount["value"]
    low, high = amount.get("minValue"), amount.get("maxValue")
    currency = amount.get("currency") or ""
    figure = f"{low} - {high}" if low and high else low or high or amount.get("value")
    bound = "" if bool(low) == bool(high) else "from" if low else "up to"
    return f"salary {bound} {currency} {figure} per {amount.get('unitText')}"


def _figures(text: str) -> Iterator[_Figure]:
    amounts = list(_AMOUNT.finditer(text))
    while amounts:
        first = last = amounts.pop(0)
        link = amounts and _CONNECTOR.fullmatch(text, first.end(), amounts[0].start())
        if link and (not link["and"] or "between" in text):
            second = amounts[0]
            # "Level 4 - $88,000" and "$90,000 - 12 month contract" are no ranges.
            graded = not first["sign"] and second["sign"] and _GRADE.search(text[: first.start()][-20:])
            measured = (
                first["sign"] and not second["sign"] and not second["unit"] and _MEASURE.match(text, second.end())
            )
            if not graded and not (measured and _value(second) < _value(first)):
                last = amounts.pop(0)
        yield _Figure(first, last)


def _is_pay(figure: _Figure, before: str, after: str) -> bool:
    if _EXTRA_BEFORE.search(before) or _EXTRA_AFTER.match(after):
        return False
    if figure.is_money:
        return True
    numbers = [amount["number"] for amount in figure]
    if _GRADE.search(before) or _MEASURE.match(after) or any(re.match(r"0\d|\d{8}", number) for number in numbers):
        return False
    if _PERIOD_AFTER.match(after) or re.search(r",\d{3}|\d\d\.\d\d$", numbers[-1]):
        return True
    if all(re.fullmatch(r"20[1-3]\d", number) for number in numbers) or _value(figure.last) < 10:
        return False
    rest = _BOUND_AFTER.sub("", after, 1) + _AT_LEAST.sub("", _AT_MOST.sub("", before))
    if not re.search(r"[^\W\d]", rest):
        return True
    nearby = before[-16:] + " " + after[:16]
    return bool(_PAY_WORD.search(nearby)) and (_value(figure.last) >= 1000 or bool(_PERIOD_NEARBY.search(before[-16:])))


def _number(amount: re.Match[str]) -> float:
    digits = amount["number"].replace(",", "").replace(" ", "")
    if digits.count(".") > 1 or (digits.endswith(".000") and not amount["unit"]):
        digits = digits.replace(".000", "000")
    return float(digits) + int(amount["rest"] or 0) / 10


def _scale(amount: re.Match[str]) -> int:
    # Boards that append "k" by themselves turn 113574 into "$113574.0k".
    return 1 if amount["unit"] == "k" and _number(amount) >= 5000 else _UNITS.get(amount["unit"], 1)


def _value(amount: re.Match[str]) -> float:
    return _number(amount) * _scale(amount)


def _range(figure: _Figure) -> tuple[float, float]:
    first, last = figure
    low, high = _value(first), _value(last)
    if not first["unit"] and low * 50 < high:
        low = next((low * scale for scale in (_scale(last), 1000) if high / 20 <= low * scale <= high), low)
    elif first["unit"] and not last["unit"] and high < low <= high * _scale(first):
        high *= _scale(first)
    return (high, low) if 0 < high < low else (low, high)


def _salary(figure: _Figure, before: str, after: str, text: str, habits: CountryDefaults) -> Salary | None:
    low, high = _range(figure)
    if figure.first is figure.last:
        period_after = _PERIOD_AFTER.match(after)
        bound = _BOUND_AFTER.match(after) or (period_after and _BOUND_AFTER.match(after, period_after.end()))
        if bound and period_after and bound[0] == "+" and bound.start():
            bound = None
        lead = _LABEL.sub("", before)
        if _AT_MOST.search(lead) or (bound and bound["most"]):
            low = 0
        elif _AT_LEAST.search(before) or _AT_LEAST.search(lead) or bound:
            high = 0
    amounts = [amount for amount in (low, high) if amount]
    if not amounts or max(amounts) >= 10**9 or max(amounts) > 200 * min(amounts):
        return None
    currency = _currency(figure, text, habits)
    middle = sum(amounts) / len(amounts)
    months = _MONTHS_PAID.search(after)
    period, how = _stated_period(figure, before, after, middle, currency), "as stated"
    if _PER_PIECE.match(after):
        period = None
    elif not period:
        monthly = bool(months) or (currency == "CNY" and figure.last["unit"] == "k" and amounts[0] < 200_000)
        period, how = "month" if monthly else _usual_period(amounts, currency, habits), "by its size"
    elif not _is_plausible(middle, period, currency, slack=10):
        return None
    yearly = None
    if period:
        yearly = round(middle * (int(months[1] or months[2]) if months and period == "month" else _PER_YEAR[period]))
    if period == "fortnight":
        low, high, period = low / 2, high / 2, "week"
    written = text[figure.first.start() : figure.last.end()]
    reason = f'the figure "{written}"; ' + (f"per {period} {how}" if period else "no period is safe")
    return Salary(round(low, 2) or None, round(high, 2) or None, currency, period, yearly, reason)


def _currency(figure: _Figure, text: str, habits: CountryDefaults) -> str | None:
    written = text[figure.first.start() : figure.last.end()]
    if named := _CURRENCY.search(written) or (len(_CURRENCY.findall(text)) == 1 and _CURRENCY.search(text)):
        return _SIGNS[named[0]]
    if "¥" in written:
        return "JPY" if habits.currency == "JPY" else "CNY"
    if "$" in written and habits.currency not in _DOLLARS:
        return "USD" if habits.currency else None
    return habits.currency


def _stated_period(figure: _Figure, before: str, after: str, amount: float, currency: str | None) -> str | None:
    """A period that touches the figure is believed; one further off only if the amount fits it."""
    for rest in (after, figure.first.string[figure.first.end() :]):
        touching = _PERIOD_AFTER.match(rest)
        if touching and not _OTHER_THING.match(rest, touching.end()):
            period = touching.lastgroup or ""
            if _EXPLICIT.match(touching[0]) or _is_plausible(amount, period, currency):
                return period
    for text, order in ((before, -1), (after.split("$")[0], 1)):
        for match in list(_PERIOD_NEARBY.finditer(text))[::order]:
            period = match.lastgroup or ""
            if _OTHER_THING.match(text, match.end()) or _COUNTED.search(text[: match.start()][-8:]):
                continue
            label = order < 0 and len(text) - match.end() <= 8 and text[match.end() :].startswith(("薪", "入", " rate"))
            if _is_plausible(amount, period, currency, slack=10 if label else 1):
                return period
    return None


def _is_plausible(amount: float, period: str, currency: str | None, slack: int = 1) -> bool:
    sizes = _SIZES.get(currency or "")
    if sizes is None:
        return True
    return sizes.year_from / 8 / slack <= amount * _PER_YEAR[period] <= sizes.year_from * 40 * slack


def _usual_period(amounts: list[float], currency: str | None, habits: CountryDefaults) -> str | None:
    sizes = _SIZES.get(currency or "")
    if sizes is None:
        return None
    if amounts[-1] < sizes.hour_below:
        return "hour"
    if amounts[-1] < sizes.day_below:
        return "day"
    if habits.period == "month":
        return "year" if amounts[0] >= sizes.year_from else "month"
    return "year" if amounts[-1] >= sizes.year_from else None
