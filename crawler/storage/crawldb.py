"""The crawldb: one entry per URL that may be fetched again."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from enum import IntEnum

AT_ONCE = datetime(1970, 1, 1, tzinfo=UTC)
"""One shared due time lets the index order these entries by score."""


class Status(IntEnum):
    """Nutch's names and codes."""

    db_unfetched = 1
    db_fetched = 2
    db_gone = 3
    db_redir_temp = 4
    db_redir_perm = 5
    db_notmodified = 6
    db_duplicate = 7
    db_orphan = 8


@dataclass(slots=True)
class CrawlEntry:
    """The columns of the table `crawldb`. Change one only through a Changes."""

    id: int
    site_id: int
    host_id: int
    url: str
    ad_id: int | None = None
    due: datetime | None = AT_ONCE
    fetched_at: datetime | None = None
    modified_at: datetime | None = None
    failing_since: datetime | None = None
    score: float = 1.0
    interval_s: float | None = None
    status: int = Status.db_unfetched
    hops: int = 1
    retries: int = 0
    http_status: int | None = None
    fixed_interval: bool = False
    reason: str | None = None
    signature: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    metadata: dict[str, str] | None = None

    def interval(self, default: timedelta) -> timedelta:
        return default if self.interval_s is None else timedelta(seconds=self.interval_s)


@dataclass(frozen=True)
class Datum:
    """An entry as Nutch dumps it."""

    url: str
    status: str
    due: datetime
    modified_at: datetime | None = None
    retries: int = 0
    interval: timedelta | None = None
    score: float = 1.0
    signature: str | None = None
    metadata: Mapping[str, str] = field(default_factory=dict)


def backoff(failures: int, recheck: timedelta) -> timedelta:
    """The wait after so many failures in a row: the next cycle twice, then 5 s, growing fourfold up to `recheck`."""
    if failures < 3:
        return timedelta(0)
    return min(timedelta(seconds=5 * 4 ** min(failures - 3, 10)), max(recheck, timedelta(hours=1)))
