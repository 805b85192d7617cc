"""Dates as boards write them, read against the moment at which the page was fetched."""

import calendar
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache

from crawler.classifier.numbers import spell_out
from crawler.classifier.text import fold

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?<![a-z])(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])\.?"
)
_DAY = r"(?P<day>\d\d?)(?!\d|:\d)(?:st|nd|rd|th)?"
_NO_CLOCK = r"(?!\d|[:.]\d| ?[ap]\.?m\b)"
_DATES = [
    re.compile(pattern)
    for pattern in (
        r"(?<!\d)(?P<year>\d{4}) ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?(?P<day>\d\d?)(?!\d) ?[日号]?",
        r"(?<!\d)(?:(?P<year>\d\d|\d{4}) ?年 ?)?(?P<month>\d\d?) ?月 ?(?P<day>\d\d?)(?!\d) ?[日号]?",
        rf"(?<!\d)(?P<year>\d{{4}})[-/ ]{_MONTH}[-/ ]{_DAY}",
        rf"(?<![\d:]){_DAY}(?: of |[-/. ]{{0,2}}){_MONTH}(?:[-/, ']{{0,3}}(?P<year>\d{{4}}|\d\d){_NO_CLOCK})?",
        rf"{_MONTH}[-/ ]?{_DAY}(?:(?: [\d:]{{8}}(?: [a-z]{{3,4}})?)?[-/, ]{{1,3}}(?P<year>\d{{4}}){_NO_CLOCK})?",
        r"(?<![\d.:])(?P<a>\d\d?) ?(?P<mark>[-/.]) ?(?P<b>\d\d?) ?(?P=mark) ?(?P<c>\d{4}|\d\d)(?!\d)",
        r"(?<!\d)(?P<year>20\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)(?!\d)",
        r"(?<![\d.:$/-])(?P<a>\d\d?)[-/](?P<b>\d\d?)(?![\d/%-]|[.,:]\d| ?(?:[年万千天人个岁薪元小周]|[a-z]))",
    )
]
_CLOCK = re.compile(
    r"(?<![\d.:+])(?P<half>上午|下午|晚上|中午|凌晨|早上)? ?(?P<hour>\d\d?)"
    r"(?:(?:[:时点]|\.(?=\d\d ?[ap]))(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d{1,9})?)?|[时点]|(?= ?[ap]\.?m\b))"
    r" ?(?:(?P<noon>[ap])\.?m\b\.?)?"
    r" ?\(?(?:(?:gmt|utc)? ?(?P<sign>[-+])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?(?![\d:/-])"
    r"|(?P<zone>[a-z]{1,4})\b)?"
)
_ZONES = {"z": 0, "utc": 0, "ut": 0, "gmt": 0, "hkt": 8, "sgt": 8, "jst": 9, "awst": 8, "acst": 9.5, "acdt": 10.5}
_ZONES |= {"aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13, "pst": -8, "pdt": -7, "est": -5, "edt": -4, "cet": 1}
_EPOCH = re.compile(r"(?:/date\()?(\d{10})(?:\d{3}|\d{6}|\.\d{1,9})?(?:\.0)?(?:[-+]\d{4})?(?:\)/)?")
_UNITS = {
    "seconds": "seconds|second|secs|sec|s|秒钟|秒",
    "months": "months|month|mths|mth|mos|mo|个月|月",
    "minutes": "minutes|minute|mins|min|m|分钟|分",
    "hours": "hours|hour|hrs|hr|h|个小时|小时|个钟头|个钟|钟头",
    "days": "days|day|d|天|日",
    "weeks": "weeks|week|wks|wk|w|个星期|星期|个礼拜|礼拜|周",
    "years": "years|year|yrs|yr|y|年",
}
_UNIT_NAMES = {word: unit for unit, words in _UNITS.items() for word in words.split("|")}
_SPAN = re.compile(rf"(?<![\d.])(\d{{1,4}}(?:\.\d)?) ?[+多]? ?({'|'.join(_UNITS.values())})(?![a-z])(?:\(s\))?\+?")
_VAGUE = re.compile(
    r"(?=[afls半几数])(?:\b(?:an? few|few|a couple of|several|an?|last)(?= (?:sec|min|hour|day|week|month|year))"
    r"|半个?|[几数])"
)
_PAST = re.compile(r"\bago\b|前|\bold\b|\blast\b|内")
_FUTURE = re.compile(r"\b(?:in|left|remaining|to go)\b|后|剩|还有")
_LABEL = re.compile(r"posted|listed|updated|active|发布|更新|[ :]")
_CLOSING = re.compile(r"\b(?:clos(?:es|ing)|expir|deadline|apply by)|截止")
_NOW = re.compile(r"\bjust (?:now|posted|listed|added)\b|\bmoments? ago\b|^now$|刚刚|刚才|刚发布|刚更新")
_NAMED_DAY = re.compile(
    r"大前天|前天|前日|day before yesterday|yesterday|昨[天日晚]|today|tonight|今[天日晚]|本日|tomorrow|明[天日]"
)
_DAY_OFFSETS = {"大": -3, "前": -2, "day": -2, "yes": -1, "昨": -1, "tom": 1, "明": 1}
_RANGE = re.compile(r" ?(?:-{1,2}|~|to|until|至|到) ?")
_START = re.compile(r"\b(?:posted|listed|from|start\w*|open(?:s|ed)|commenc\w*|after)\b|发布|更新|开始|起")
_SWAPPED = {"dmy": "mdy", "mdy": "dmy", "ymd": "dmy"}
_END_OF_DAY = time(23, 59, 59)
_AHEAD = timedelta(hours=26)
_ERA_YEAR = re.compile(
    r"(?:中华)?民国 ?(?P<minguo>\d{2,3})(?!\d)|(?<![\d.])(?P<short>1[0-4]\d)(?= ?年 ?\d|[-/.]\d\d?[-/.]\d)"
    r"|令和 ?(?P<reiwa>\d\d?)(?= ?年)|(?<![\d:.+-])(?P<buddhist>25[5-9]\d)(?!\d)"
)
_ERAS = {"minguo": 1911, "short": 1911, "reiwa": 2018, "buddhist": -543}

Reading = tuple[datetime, str]


@dataclass(frozen=True)
class DateReader:
    zone: tzinfo
    order: str
    """Of the numbers in 08/03/26: dmy, mdy or ymd. Empty where the country is unknown."""
    minguo: bool = False
    """115/12/20 counts its year from 1911, as in Taiwan."""

    def posted(self, text: str, now: datetime) -> Reading | None:
        """A bare date gives the start of that local day; one with no year is the latest such day."""
        text = _CLOSING.split(_clean(text, self.minguo), 1)[0]
        with suppress(ValueError, OverflowError):
            now = now.astimezone(self.zone)
            reading = _epoch(text) or _ago(text, now) or self._stated(text, now, closing=False)
            # The board's clock or zone may be a day ahead of ours, and no more.
            if reading and reading[0].year >= 1990 and reading[0] <= now + _AHEAD:
                return reading
        return None

    def closing(self, text: str, now: datetime, grace: timedelta = timedelta(0)) -> Reading | None:
        """A bare date lasts through that local day; one with no year is the next such day, from `grace` ago."""
        text = _clean(text, self.minguo)
        with suppress(ValueError, OverflowError):
            now = now.astimezone(self.zone)
            since = now - grace if _find_dates(text) else now
            reading = _epoch(text) or self._stated(text, since, closing=True) or self._ahead(text, now)
            # Boards write 1970-01-01 and 9999-12-31 for "never".
            if reading and 2001 <= reading[0].year <= now.year + 50:
                return reading
        return None

    def _ahead(self, text: str, now: datetime) -> Reading | None:
        spans = _SPAN.findall(text)
        if len(spans) != 1 or not _FUTURE.search(text) or _PAST.search(text) or "+" in text or _START.search(text):
            return None
        count, unit = spans[0][0], _UNIT_NAMES[spans[0][1]]
        if unit not in ("hours", "days") or any(pattern.search(text) for pattern in _DATES):
            return None
        last = _shift(now, float(count), unit).date()
        return datetime.combine(last, _END_OF_DAY, self.zone), f"{count} {unit} after the fetch"

    def _stated(self, text: str, now: datetime, *, closing: bool) -> Reading | None:
        found = _find_dates(text, first_only=not closing)
        if closing and len(found) > 1:
            between = text[found[0].end() : found[1].start()]
            if len(found) > 2 or not (_RANGE.fullmatch(between) or _CLOSING.search(between)):
                return None
            text, found = text[found[1].start() :], _find_dates(text[found[1].start() :])
        elif closing and _START.search(text) and not _CLOSING.search(text):
            return None
        if found:
            day = self._day(found[0], now.date(), closing=closing)
            rule = f'the date "{found[0][0].strip()}"'
            rest = text[found[0].end() :] + " ; " + text[: found[0].start()]
            if ":" in found[0][0]:
                rest = found[0][0]
        elif named := _NAMED_DAY.search(text):
            offset = _DAY_OFFSETS.get(named[0][0], _DAY_OFFSETS.get(named[0][:3], 0))
            if (offset > 0 and not closing) or (closing and not _is_plain_deadline(text, named[0])):
                return None
            day, rule, rest = now.date() + timedelta(days=offset), f'"{named[0]}"', text
        elif not closing and re.fullmatch(
            r"\d\d?:\d\d(?::\d\d)?于?|于\d\d?:\d\d", re.sub(r"发布|更新|posted| ", "", text)
        ):
            moment = self._at(now.date(), text, closing=False)
            return moment - timedelta(days=moment > now), "a time of day"
        else:
            return None
        return (self._at(day, rest, closing=closing), rule) if day else None

    def _day(self, match: re.Match[str], today: date, *, closing: bool) -> date | None:
        parts = match.groupdict()
        if "a" not in parts:
            month = _MONTHS.index(parts["name"][:3]) + 1 if "name" in parts else int(parts["month"])
            return _complete(parts["year"], month, int(parts["day"]), today, closing=closing)
        readings = {
            order: day
            for order, year, month, number in _orders(parts["a"], parts["b"], parts.get("c"))
            if (day := _complete(year, int(month), int(number), today, closing=closing))
        }
        order = self.order
        if not parts.get("c") and (order == "ymd" or re.fullmatch(r"\d\d-\d\d", match[0])) and "mdy" in readings:
            # 03-08 is the tail of an ISO date, wherever the board is.
            order = "" if closing and order == "dmy" else "mdy"
        if order in readings:
            # Posted in the future one way and in the past the other: the board may not follow its country.
            tomorrow = today + timedelta(days=1)
            doubtful = not closing and readings[order] > tomorrow >= readings.get(_SWAPPED[order], date.max)
            return None if doubtful else readings[order]
        days = {day for name, day in readings.items() if name != "ymd"}
        return days.pop() if len(days) == 1 else None

    def _at(self, day: date, text: str, *, closing: bool) -> datetime:
        clock = _CLOCK.search(text)
        if not clock:
            return datetime.combine(day, _END_OF_DAY if closing else time(), self.zone)
        hour = int(clock["hour"])
        if clock["noon"] == "p" or clock["half"] in ("下午", "晚上"):
            hour = hour % 12 + 12
        elif clock["noon"] == "a":
            hour %= 12
        zone = self.zone
        if clock["sign"]:
            offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
            zone = timezone(offset if clock["sign"] == "+" else -offset)
        elif clock["zone"] in _ZONES:
            zone = timezone(timedelta(hours=_ZONES[clock["zone"]]))
        if hour == 24 or (closing and clock["hour"] == "12" and (clock["noon"] == "a" or clock["half"] == "晚上")):
            return datetime.combine(day, _END_OF_DAY, zone)
        return datetime.combine(day, time(hour, int(clock["minute"] or 0), min(int(clock["second"] or 0), 59)), zone)


@lru_cache(1024)
def _clean(text: str, minguo: bool) -> str:
    def western(year: re.Match[str]) -> str:
        era = year.lastgroup or ""
        if era == "short" and not minguo and "年" not in year.string:
            return year[0]
        return str(int(year[era]) + _ERAS[era])

    return _ERA_YEAR.sub(western, spell_out(" ".join(fold(text[:200]).split())))


def _ago(text: str, now: datetime) -> Reading | None:
    spans = _spans_back(text)
    for count, unit in spans:
        now = _shift(now, -count, unit)
    return (now, f"{spans[0][0]:g} {spans[0][1]} before the fetch") if spans else None


@lru_cache(1024)
def _spans_back(text: str) -> tuple[tuple[float, str], ...]:
    """How long ago the text says, as (count, unit)."""
    if _NOW.search(text):
        return ((0, "seconds"),)
    if _DATES[0].search(text):
        return ()
    counted = _VAGUE.sub(lambda vague: "0.5" if "半" in vague[0] else "1", text)
    spans = list(_SPAN.finditer(counted))
    if not spans or any(pattern.search(text) for pattern in _DATES[1:-1]):
        return ()
    while len(spans) > 1 and counted[spans[-2].end() : spans[-1].start()].strip(" ,") not in ("", "and"):
        spans.pop()
    if not _PAST.search(text) and (_LABEL.sub("", _SPAN.sub("", counted)) or spans[0][2] in "年月"):
        return ()
    return tuple((float(span[1]), _UNIT_NAMES[span[2]]) for span in spans)


def _is_plain_deadline(text: str, day: str) -> bool:
    """Tells "Closes today" from "Apply today"."""
    return text == day or bool(_CLOSING.search(text) or re.search(r"\bends?\b", text))


def _epoch(text: str) -> Reading | None:
    match = _EPOCH.fullmatch(text)
    return (datetime.fromtimestamp(int(match[1]), UTC), "time since 1970") if match else None


@lru_cache(1024)
def _find_dates(text: str, *, first_only: bool = False) -> tuple[re.Match[str], ...]:
    found: list[re.Match[str]] = []
    for pattern in _DATES:
        if found and first_only and found[0].start() == 0:
            break
        if found and pattern is _DATES[-1] and not _RANGE.match(text, found[-1].end()):
            break
        for match in pattern.finditer(text):
            if all(match.end() <= other.start() or match.start() >= other.end() for other in found):
                found.append(match)
    return tuple(sorted(found, key=lambda match: match.start()))


def _orders(a: str, b: str, c: str | None) -> Iterator[tuple[str, str | None, str, str]]:
    yield "dmy", c, b, a
    yield "mdy", c, a, b
    if c and len(a) == len(c) == 2:
        yield "ymd", a, b, c


def _complete(year: str | None, month: int, day: int, today: date, *, closing: bool) -> date | None:
    if year:
        years = [int(year) + (2000 if len(year) == 2 else 0)]
    else:
        years = [today.year + (step if closing else -step) for step in range(5)]
    for number in years:
        with suppress(ValueError):
            found = date(number, month, day)
            if year or (found >= today if closing else found <= today):
                return found
    return None


def _shift(moment: datetime, count: float, unit: str) -> datetime:
    if unit in ("days", "weeks"):
        return moment + timedelta(**{unit: count})
    if unit not in ("months", "years"):
        # Hours are elapsed time, which differs from the wall clock when summer time starts or ends.
        return (moment.astimezone(UTC) + timedelta(**{unit: count})).astimezone(moment.tzinfo)
    months = count * 12 if unit == "years" else count
    year, month = divmod(moment.year * 12 + moment.month - 1 + int(months), 12)
    day = min(moment.day, calendar.monthrange(year, month + 1)[1])
    return moment.replace(year=year, month=month + 1, day=day) + timedelta(days=30 * (months - int(months)))
