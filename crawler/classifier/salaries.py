"""Pay as boards write it: which figure is the pay, and its bounds and period."""

import json
import re
from dataclasses import dataclass
from typing import NamedTuple

from crawler.classifier.countries import PayHabits
from crawler.classifier.money import (
    GRADE,
    MEASURE,
    PER,
    PERIOD,
    Figure,
    bounds,
    currency_of,
    figures,
    value_of,
    with_plain_sums,
)
from crawler.classifier.text import fold

_MAX_CHARS = 300
_PER_YEAR = {"hour": 2080, "day": 260, "week": 52, "fortnight": 26, "month": 12, "year": 1}

_PERIOD_AFTER = re.compile(
    rf"[ +)(,.*]{{0,4}}(?:(?:base|gross|net|nett?os?|brut(?:t?os?)?|起|以上|以下|左右) ?)?"
    rf"(?:{PER}|(?=[a-z]{{2}}|[^ -~])){PERIOD}"
)
_PERIOD_NEARBY = re.compile(
    rf"(?:{PER}|(?<![a-z])(?=[a-z]+ly|annual|(?:day|hour) rate)|(?=[时日周月年][薪入收给])){PERIOD}"
)
_EXPLICIT = re.compile(rf" ?{PER}")
_OTHER_THING = re.compile(r" ?(?:bonus|leave|incentive|commission|allowance|rdo|review|度|终|假|奖)")
_COUNTED = re.compile(r"(?:hours?|hrs|days?|shifts?|nights?|[天日时]) ?$")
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
    r"(?:\b(?:up[- ]?to|to|max(?:imum)?|under|below|less than|bis(?: zu)?|hasta|jusqu'a)\b(?: of)?"
    r"|达|最高|最多|高至|不超过|低于|[<≤])[ .:]{0,2}$"
)
_AT_LEAST = re.compile(
    r"(?:\b(?:from|above|over|min(?:imum)?|at least|more than|(?:start|commenc)\w*(?: (?:at|salary|rate))?|upwards"
    r"|(?<![a-z,] )(?<!,)ab|vanaf|desde|a partir de)\b(?: of)?|起薪点?|最低|至少|不低于|保底|超过|[>≥])[ .:]{0,2}$"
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
_SIZES |= {"ETB": _Sizes(100, 1000, 100_000)}
_SIZES |= {"THB": _Sizes(250, 2500, 300_000), "PHP": _Sizes(300, 3000, 300_000), "JPY": _Sizes(6000, 50_000, 2_000_000)}


@dataclass(frozen=True)
class Salary:
    low: float | None
    high: float | None
    currency: str | None
    period: str | None
    yearly: int | None
    reason: str
    period_stated: bool


def is_undisclosed(text: str) -> bool:
    """The text says in words that there is no figure."""
    folded = fold(text)
    return bool(_UNDISCLOSED.search(folded)) and not re.search(r"\d{3}|\$\d", folded)


def read_salary(text: str, habits: PayHabits) -> Salary | None:
    text = " ".join(fold(_from_schema_org(text))[:_MAX_CHARS].split())
    text = with_plain_sums(text, habits)
    for figure in sorted(figures(text), key=lambda figure: not figure.is_money):
        before, after = text[max(figure.first.start() - 40, 0) : figure.first.start()], text[figure.last.end() :]
        if is_pay(figure, before, after) and (salary := salary_of(figure, before, after, text, habits)):
            return salary
    return None


def is_likely(salary: Salary) -> bool:
    """Whether it is of a size that a job could pay."""
    sizes = _SIZES.get(salary.currency or "")
    if salary.yearly is None:
        return sizes is None and (salary.high or salary.low or 0) >= 1000
    return sizes is None or sizes.year_from / 6 <= salary.yearly <= sizes.year_from * 40


def is_living(salary: Salary) -> bool:
    """Whether it is more than a perk could be, such as "$5,000 a year"."""
    sizes = _SIZES.get(salary.currency or "")
    # Where pay is monthly, `year_from` is far above the least that a job pays.
    return sizes is None or (salary.yearly or 0) >= sizes.year_from / (1 if sizes.year_from <= 20_000 else 4)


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


def is_pay(figure: Figure, before: str, after: str) -> bool:
    if _EXTRA_BEFORE.search(before) or _EXTRA_AFTER.match(after):
        return False
    if figure.is_money:
        return True
    numbers = [amount["number"] for amount in figure]
    if GRADE.search(before) or MEASURE.match(after) or any(re.match(r"0\d|\d{8}", number) for number in numbers):
        return False
    if _PERIOD_AFTER.match(after) or re.search(r",\d{3}|\d\d\.\d\d$", numbers[-1]):
        return True
    if all(re.fullmatch(r"20[1-3]\d", number) for number in numbers) or value_of(figure.last) < 10:
        return False
    rest = _BOUND_AFTER.sub("", after, 1) + _AT_LEAST.sub("", _AT_MOST.sub("", before))
    if not re.search(r"[^\W\d]", rest):
        return True
    nearby = before[-16:] + " " + after[:16]
    return bool(_PAY_WORD.search(nearby)) and (
        value_of(figure.last) >= 1000 or bool(_PERIOD_NEARBY.search(before[-16:]))
    )


def salary_of(figure: Figure, before: str, after: str, text: str, habits: PayHabits) -> Salary | None:
    low, high = bounds(figure)
    if figure.first is figure.last:
        period_after = _PERIOD_AFTER.match(after)
        bound = _BOUND_AFTER.match(after) or (period_after and _BOUND_AFTER.match(after, period_after.end()))
        if bound and period_after and bound[0] == "+" and bound.start():
            bound = None
        lead = _LABEL.sub("", before)
        # 達4萬元或以上 is "reaches 40,000 or more".
        or_more = bound and bound[0].endswith("以上")
        if not or_more and (_AT_MOST.search(lead) or (bound and bound["most"])):
            low = 0
        elif _AT_LEAST.search(before) or _AT_LEAST.search(lead) or bound:
            high = 0
    amounts = [amount for amount in (low, high) if amount]
    if not amounts or max(amounts) >= 10**9 or max(amounts) > 200 * min(amounts):
        return None
    currency = currency_of(figure, text, habits)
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
    written = figure.text
    reason = f'the figure "{written}"; ' + (f"per {period} {how}" if period else "no period is safe")
    return Salary(round(low, 2) or None, round(high, 2) or None, currency, period, yearly, reason, how == "as stated")


def _stated_period(figure: Figure, before: str, after: str, amount: float, currency: str | None) -> str | None:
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


def _usual_period(amounts: list[float], currency: str | None, habits: PayHabits) -> str | None:
    sizes = _SIZES.get(currency or "")
    if sizes is None:
        return None
    if amounts[-1] < sizes.hour_below:
        return "hour"
    if amounts[-1] < sizes.day_below and not (habits.monthly and currency != habits.currency):
        return "day"
    if habits.monthly:
        return "year" if amounts[0] >= sizes.year_from else "month"
    return "year" if amounts[-1] >= sizes.year_from else None
