"""The crawldb: one entry per URL that may be fetched again."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from enum import IntEnum

from crawler.config.seeds import Seed
from crawler.storage.db import Database, as_ids, as_json
from crawler.storage.hosts import HostQueue
from crawler.storage.locks import Worker

AT_ONCE = datetime(1970, 1, 1, tzinfo=UTC)
"""One shared due time lets the index order these entries by score."""

_AT_A_TIME = 200
_COPY_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})
_PLAIN_SEED = "1\t\\N\tf\t\\N\n"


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
    """The columns of the table `crawldb`. An edit is stored only if `Changes` loaded the entry."""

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
    barred: bool = False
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


@dataclass(frozen=True)
class UrlEntry:
    ad_id: int
    url: str
    etag: str | None
    last_modified: str | None


@dataclass(frozen=True)
class DueHost:
    site_id: int
    host_id: int
    crawl_delay: float


@dataclass(frozen=True)
class Quota:
    """What one site may put on the fetch list for one host."""

    site_id: int
    host_id: int
    cap: int
    window: int | None
    """They are picked from so many of the longest overdue."""
    scored: bool


@dataclass(frozen=True)
class Generated:
    """An entry on the fetch list."""

    id: int
    rank: int
    ad_id: int | None
    url: str
    shown_url: str
    listed: Mapping[str, str]
    is_live: bool
    status: int
    score: float
    retries: int
    interval_s: float | None
    etag: str | None
    last_modified: str | None
    unlisted: bool
    priority: int
    wanted: bool


@dataclass(frozen=True)
class Referral:
    entry_id: int
    target: int | None
    site_id: int
    canonical: bool


@dataclass(frozen=True)
class LinkScope:
    site_id: int
    scope: int
    reread_after: int | None


def load(db: Database, ids: Iterable[int]) -> list[CrawlEntry]:
    return db.rows(CrawlEntry, "crawldb.load", ids=as_ids(ids))


def get(db: Database, entry_id: int | None) -> CrawlEntry | None:
    return None if entry_id is None else db.row(CrawlEntry, "crawldb.load", ids=as_ids([entry_id]))


def save(tx: Database, new: Sequence[CrawlEntry], changed: Sequence[CrawlEntry]) -> None:
    tx.write("crawldb.insert", new)
    tx.write("crawldb.update", changed)


def entries_of_ads(db: Database, ids: Iterable[int]) -> set[int]:
    return set(db.values("crawldb.entries_of_ads", ids=as_ids(ids)))


def count_unfetched(db: Database, site_ids: Iterable[int], now: datetime) -> int:
    return int(db.value("crawldb.waiting", site_ids=as_ids(site_ids), now=now))


# Due times, for lifecycle/schedule.py.


def make_due(tx: Database, times: Mapping[int, datetime]) -> None:
    tx.write("crawldb.hurry", ({"id": key, "due": due} for key, due in times.items()))


def retire(tx: Database, ids: Iterable[int]) -> None:
    tx.run("crawldb.retire", ids=as_ids(ids))


def apply_depth(tx: Database, site_id: int, depth: int) -> None:
    tx.run("crawldb.apply_depth", site_id=site_id, depth=depth)


def apply_recheck(tx: Database, site_id: int, recheck: timedelta) -> None:
    tx.run("crawldb.apply_recheck", site_id=site_id, recheck=recheck)


def shorten_paths(tx: Database, site_id: int, depth: int, ids: Iterable[int]) -> set[int]:
    """Passes these entries' hops on by one link, and returns the entries that came closer to a seed."""
    return set(tx.values("crawldb.shorten_paths", site_id=site_id, depth=depth, ids=as_ids(ids)))


def recall_referrers(tx: Database, ids: Iterable[int]) -> None:
    tx.run("crawldb.recall_referrers", ids=as_ids(ids))


def retry_out_of_scope(tx: Database, site_id: int) -> None:
    tx.run("crawldb.retry_out_of_scope", site_id=site_id)


# From write_urls to inject.


def write_urls(tx: Database, region: str, ids: Iterable[int]) -> list[int]:
    """Returns the site of each."""
    return tx.values("crawldb.write_urls", region=region, ids=as_ids(ids))


def has_url_entries(db: Database, region: str, after: int) -> bool:
    return bool(db.value("crawldb.has_url_entries", region=region, after=after))


def take_url_entries(tx: Database, region: str, after: int, limit: int) -> list[UrlEntry]:
    return tx.rows(UrlEntry, "crawldb.take_url_entries", region=region, after=after, limit=limit)


# The fetch list.


def due_hosts(db: Database, site_ids: Iterable[int], now: datetime) -> list[DueHost]:
    return db.rows(DueHost, "crawldb.due_hosts", site_ids=as_ids(site_ids), now=now)


def clear_fetch_list(tx: Database, site_ids: Iterable[int]) -> None:
    tx.run("crawldb.clear_fetch_list", site_ids=as_ids(site_ids))


def generate(tx: Database, quotas: Sequence[Quota], now: datetime, limit: int, *, by_score: bool) -> dict[int, int]:
    """Returns the number of URLs by site."""
    return tx.pairs("crawldb.generate", rows=as_json(quotas), now=now, limit=limit, by_score=by_score)


def host_queues(db: Database, site_ids: Iterable[int], worker: Worker) -> list[HostQueue]:
    share = {"workers": worker.count, "worker": worker.index}
    return db.rows(HostQueue, "crawldb.host_queues", site_ids=as_ids(site_ids), **share)


def generated(db: Database, queue: HostQueue, now: datetime) -> Iterator[Generated]:
    """Best first, and only those that are still due. They are read a few at a time."""
    after, where = 0, {"site_id": queue.site_id, "host_id": queue.host_id, "limit": _AT_A_TIME, "now": now}
    while rows := db.rows(Generated, "crawldb.next", **where, after=after):
        after = rows[-1].rank
        yield from (row for row in rows if row.wanted)


def strike_off(tx: Database, ids: Sequence[int]) -> None:
    tx.run("crawldb.fetched", ids=as_ids(ids))


# Seeds and link crawls.


def seed_digests(db: Database, region: str) -> dict[str, str]:
    return db.pairs("crawldb.seed_digests", region=region)


def save_seed_digest(db: Database, region: str, name: str, digest: str) -> None:
    db.run("crawldb.save_seed_digest", region=region, name=name, digest=digest)


def seed_origins(db: Database, site_id: int) -> list[str]:
    return db.values("crawldb.seed_origins", site_id=site_id)


def add_seed_origins(tx: Database, site_id: int, origins: Iterable[str]) -> None:
    tx.run("crawldb.add_seed_origins", site_id=site_id, origins=sorted(origins))


def hosts_of_sites(db: Database, region: str, names: Sequence[str]) -> dict[str, str]:
    """A site's name by each of its hosts."""
    return db.pairs("crawldb.hosts_of_broken_sites", region=region, names=list(names)) if names else {}


def seed_line(key: int, url: str, seed: Seed) -> str:
    """A seed as `stage_seeds` takes it. Lists run to millions of lines, so no object is made for one."""
    text = url.translate(_COPY_ESCAPES) if "\\" in url else url
    if seed.score is None and seed.interval is None and not seed.metadata:
        return f"{key}\t{text}\t{_PLAIN_SEED}"
    metadata = {name.replace("\0", ""): value.replace("\0", "") for name, value in seed.metadata.items()}
    cells = (
        1 if seed.score is None else round(seed.score, 30),
        "\\N" if seed.interval is None else seed.interval.total_seconds(),
        "t" if seed.fixed else "f",
        as_json(metadata).translate(_COPY_ESCAPES) if metadata else "\\N",
    )
    return "\t".join(map(str, (key, text, *cells))) + "\n"


def stage_seeds(tx: Database, groups: Iterable[tuple[int, int, list[str]]]) -> None:
    """Takes a site, a host and their lines. The three functions below read them, until the transaction ends."""
    data = io.BytesIO()
    for site_id, host_id, lines in groups:
        start = f"{site_id}\t{host_id}\t"
        data.write((start + start.join(lines)).encode())
    data.seek(0)
    tx.run("crawldb.start_seeds")
    tx.copy("crawldb.copy_seeds", data)


def overwrite_seeds(tx: Database) -> int:
    return tx.run("crawldb.overwrite_seeds")


def inject_seeds(tx: Database) -> dict[int, int]:
    """Returns the number of new entries by site."""
    return tx.pairs("crawldb.inject_seeds")


def promote_seeds(tx: Database) -> dict[int, int]:
    """Returns the site of each entry that came closer to a seed."""
    return tx.pairs("crawldb.promote_seeds")


def referral(db: Database, entry_id: int) -> int | None:
    target: int | None = db.value("crawldb.referral", id=entry_id)
    return target


def save_referrals(tx: Database, rows: Sequence[Referral]) -> None:
    tx.write("crawldb.save_referrals", rows)


def scopes(db: Database, site_ids: Iterable[int]) -> dict[int, LinkScope]:
    return {row.site_id: row for row in db.rows(LinkScope, "crawldb.scopes", site_ids=as_ids(site_ids))}


def save_scope(tx: Database, scope: LinkScope) -> None:
    tx.run("crawldb.save_scope", site_id=scope.site_id, scope=scope.scope, after=scope.reread_after)
