"""readdb"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from crawler.nutch.readers.layout import Block, java_float, protocol_status
from crawler.nutch.readers.store import Store
from crawler.storage import readers
from crawler.storage.crawldb import Status
from crawler.storage.readers import ListedEntry, StatusGroup


@dataclass(frozen=True, kw_only=True)
class Entry(Block):
    site: str
    hops: int
    http_status: int | None
    reason: str | None


@dataclass(frozen=True)
class Stats:
    total: int
    retries: dict[str, int]
    min_score: float | None
    avg_score: float | None
    max_score: float | None
    statuses: dict[str, int]
    hosts: dict[str, dict[str, int]]
    """By status, then by host. Empty unless it was asked for."""


def entry(store: Store, url: str) -> Entry | None:
    row = readers.entry(store.db, store.find(url).entry_id)
    return _entry(store, row) if row else None


def entries(store: Store) -> Iterator[Entry]:
    """Sorted by URL."""
    return (_entry(store, row) for row in readers.entries(store.db, store.sites))


def _entry(store: Store, row: ListedEntry) -> Entry:
    site, status = store.sites[row.site_id], _status(row)
    metadata = row.metadata or {}
    if row.fetched_at:
        metadata = metadata | {"_pst_": protocol_status(row.http_status, barred=row.barred)}
    if row.reason:
        metadata = metadata | {"_reason_": row.reason}
    interval_s = site.recheck.total_seconds() if row.interval_s is None else row.interval_s
    if row.fixed_interval and "fixedInterval" not in metadata:
        metadata = metadata | {"fixedInterval": str(round(interval_s))}
    return Entry(
        *(row.url, status.name, status.value, row.due, row.modified_at, row.retries, interval_s),
        *(row.score, row.signature, metadata),
        site=site.name,
        hops=row.hops,
        http_status=row.http_status,
        reason=row.reason,
    )


def _status(row: ListedEntry | StatusGroup) -> Status:
    fetched = row.status in (Status.db_fetched, Status.db_notmodified)
    return Status.db_duplicate if row.is_copy and fetched else Status(row.status)


def stats(store: Store, *, by_host: bool) -> Stats:
    rows = readers.stats(store.db, store.sites, by_host=by_host)
    retries: Counter[int] = Counter()
    hosts: defaultdict[Status, Counter[str]] = defaultdict(Counter)
    for row in rows:
        retries[row.retries] += row.urls
        hosts[_status(row)][row.host] += row.urls
    total = retries.total()
    return Stats(
        total,
        {str(count): urls for count, urls in sorted(retries.items())},
        min(row.least for row in rows) / 1000 if rows else None,
        round(sum(row.summed for row in rows) / total / 1000, 7) if rows else None,
        max(row.most for row in rows) / 1000 if rows else None,
        {status.name: hosts[status].total() for status in sorted(hosts)},
        {status.name: dict(sorted(hosts[status].items())) for status in sorted(hosts) if by_host},
    )


def stats_lines(region: str, found: Stats) -> Iterator[str]:
    yield f"CrawlDb statistics start: {region}"
    yield f"Statistics for CrawlDb: {region}"
    yield f"TOTAL urls:\t{found.total}"
    yield from (f"retry {count}:\t{urls}" for count, urls in found.retries.items())
    scores = {"min": found.min_score, "avg": found.avg_score, "max": found.max_score}
    yield from (f"{name} score:\t{java_float(score)}" for name, score in scores.items() if score is not None)
    for name, urls in found.statuses.items():
        yield f"status {Status[name].value} ({name}):\t{urls}"
        yield from (f"   {host} :\t{count}" for host, count in found.hosts.get(name, {}).items())
    yield "CrawlDb statistics: done"


def dump_lines(found: Iterator[Entry]) -> Iterator[str]:
    return ("{}\t{}\n".format(one.url, "\n".join(one.lines())) for one in found)
