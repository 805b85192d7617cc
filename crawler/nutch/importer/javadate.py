"""Reads the times that java.util.Date prints, such as "Sun Jan 24 08:19:07 HKT 2027"."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo

_DATE = re.compile(r"\w{3} (\w{3}) (\d\d?) (\d\d):(\d\d):(\d\d) (\S+) (\d{4})")
_OFFSET = re.compile(r"(?:GMT|UTC)?([+-])(\d\d?):?(\d\d)?")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_NAMES_BY_HOURS = {
    -10: "HST",
    -9: "AKST HDT",
    -8: "PST AKDT",
    -7: "MST PDT",
    -6: "CST MDT",
    -5: "EST CDT COT PET ECT",
    -4: "EDT AST CLT BOT VET",
    -3.5: "NST",
    -3: "ADT ART BRT CLST UYT",
    -2.5: "NDT",
    -2: "BRST",
    0: "UTC GMT WET Z",
    1: "CET MET BST WEST WAT",
    2: "CEST MEST EET SAST CAT",
    3: "EEST MSK IDT EAT TRT",
    3.5: "IRST",
    4: "GST MSD",
    5: "PKT UZT YEKT",
    5.5: "IST",
    5.75: "NPT",
    6: "BDT ALMT",
    6.5: "MMT",
    7: "ICT WIB",
    8: "HKT SGT MYT PHT AWST WST WITA BNT MOT ULAT",
    9: "JST KST HKST WIT",
    9.5: "ACST",
    10: "AEST ChST PGT",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST FJT",
    13: "NZDT",
}
_HOURS = {name: hours for hours, names in _NAMES_BY_HOURS.items() for name in names.split()}
# Before Java 8, Australia's zones were EST and CST too.
_AMBIGUOUS = {"CST": (-6, -5, 8, 9.5), "EST": (-5, 10), "IST": (1, 2, 5.5), "AST": (-4, 3), "PST": (-8, 8)}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Dates:
    """A name such as CST is told by an unset time, which prints 1970's first moment there, or by the region's zone."""

    def __init__(self, region_zone: tzinfo) -> None:
        self.guessed: dict[str, float] = {}
        """The ambiguous names that nothing settled, and the hours from UTC that were assumed."""
        self._region_zone = region_zone
        self._learnt: dict[str, float] = {}

    def learn(self, text: str) -> None:
        with suppress(ValueError):
            local, name = _split(text)
            if (hours := (local - _EPOCH) / timedelta(hours=1)) in _AMBIGUOUS.get(name, ()):
                self._learnt[name] = hours

    def read(self, text: str) -> datetime | None:
        """None for an unset time. Raises ValueError."""
        if text[:4].isdigit():
            moment = datetime.fromisoformat(text)
            moment = moment if moment.tzinfo else moment.replace(tzinfo=self._region_zone)
            return None if moment == _EPOCH else moment.astimezone(UTC)
        local, name = _split(text)
        if abs(local - _EPOCH) < timedelta(days=1):
            self.learn(text)
            return None
        return local.replace(tzinfo=self._zone(local, name)).astimezone(UTC)

    def _zone(self, local: datetime, name: str) -> tzinfo:
        if offset := _OFFSET.fullmatch(name):
            return timezone(timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)) * int(f"{offset[1]}1"))
        if name in self._learnt:
            return timezone(timedelta(hours=self._learnt[name]))
        if name in _AMBIGUOUS or name not in _HOURS:
            if local.replace(tzinfo=self._region_zone).tzname() == name:
                return self._region_zone
            if name not in _HOURS:
                raise ValueError(f'unknown time zone "{name}". Dump again with TZ=UTC in the environment')
            self.guessed[name] = _HOURS[name]
        return timezone(timedelta(hours=_HOURS[name]))


def _split(text: str) -> tuple[datetime, str]:
    """The time as if it were UTC, and its zone's name."""
    found = _DATE.fullmatch(" ".join(text.split()))
    if not found or found[1] not in _MONTHS:
        raise ValueError(f'"{text[:40]}" is not a time such as Sun Jan 24 08:19:07 UTC 2027')
    day, hour, minute, second = map(int, found.group(2, 3, 4, 5))
    return datetime(int(found[7]), _MONTHS.index(found[1]) + 1, day, hour, minute, second, tzinfo=UTC), found[6]
