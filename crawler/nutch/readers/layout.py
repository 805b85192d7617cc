"""Nutch's text layout, and printing that is safe for a terminal."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime

import orjson

from crawler.storage.crawldb import AT_ONCE

NEVER = datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC)
"""Nutch has no word for it, and scripts expect a date."""

# Terminal escapes start with a control character; the rest reverse the direction of a line.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_LINE_BREAK = re.compile(r"\r\n|[\t\n\r\u2028\u2029]")


@dataclass(frozen=True)
class Block:
    """What Nutch calls a CrawlDatum."""

    url: str
    status: str
    status_code: int
    fetch_time: datetime | None
    modified_time: datetime | None = None
    retries: int = 0
    interval_s: float = 0
    score: float = 1.0
    signature: str | None = None
    metadata: Mapping[str, str] = field(default_factory=dict)

    def lines(self) -> Iterator[str]:
        """Metadata is laid out as by Nutch 1.22, since 1.2 runs its pairs together."""
        seconds = round(self.interval_s)
        yield "Version: 7"
        yield f"Status: {self.status_code} ({self.status})"
        yield f"Fetch time: {java_date(self.fetch_time or NEVER)}"
        yield f"Modified time: {java_date(self.modified_time or AT_ONCE)}"
        yield f"Retries since fetch: {self.retries}"
        yield f"Retry interval: {seconds} seconds ({seconds // 86400} days)"
        yield f"Score: {java_float(self.score)}"
        yield f"Signature: {one_line(self.signature or 'null')}"
        yield "Metadata: "
        for key, value in self.metadata.items():
            yield "\t" + one_line(f"{key}={value}")


def java_date(moment: datetime) -> str:
    # ctime is English in every locale.
    weekday, month, day, time, year = moment.astimezone(UTC).ctime().split()
    return f"{weekday} {month} {day:0>2} {time} UTC {year}"


def java_float(number: float) -> str:
    if number == 0 or 1e-3 <= abs(number) < 1e7:
        return repr(float(f"{number:.8g}"))
    digits, _, exponent = f"{number:.7e}".partition("e")
    return f"{float(digits)!r}E{int(exponent)}"


def protocol_status(http_status: int | None, *, barred: bool = False) -> str:
    """The value of Nutch's `_pst_`."""
    if http_status is None:
        return "robots_denied(18)" if barred else "exception(16)"
    named = {
        "success(1)": (200, 203),
        "gone(11)": (410,),
        "moved(12)": (300, 301, 305, 308),
        "temp_moved(13)": (302, 303, 307),
        "notfound(14)": (404,),
        "access_denied(17)": (401, 403),
        "notmodified(21)": (304,),
    }
    return next((name for name, statuses in named.items() if http_status in statuses), "exception(16)")


def one_line(text: str) -> str:
    """So that crawled text cannot pass for a line of the layout."""
    return _LINE_BREAK.sub(" ", text)


def without_escapes(text: str) -> str:
    return _UNSAFE.sub("\ufffd", text)


def print_lines(lines: Iterable[str]) -> None:
    sys.stdout.buffer.writelines(f"{without_escapes(line)}\n".encode(errors="replace") for line in lines)
    sys.stdout.buffer.flush()


def print_json(records: Iterable[object]) -> None:
    """One on each line."""
    texts = (orjson.dumps(record, option=orjson.OPT_UTC_Z).decode() for record in records)
    print_lines(_UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text) for text in texts)
