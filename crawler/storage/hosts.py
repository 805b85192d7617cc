"""What all processes know about a host, and which of them owns it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from crawler.storage import logins
from crawler.storage.db import Database

Standing = Literal["alone", "healthy", "new", "failing"]
"""Of a site on a host: it is the only one, or else how its last scan went."""


@dataclass(frozen=True)
class HostState:
    idle_s: float | None = None
    """Seconds since the start of its last request, if there was one."""
    crawl_delay: float = 0
    paused_until: datetime | None = None
    failures: int = 0
    delay: float = 0
    """The largest that any site sets."""
    connections: int | None = None
    """The smallest that any site sets."""


@dataclass(frozen=True)
class HostQueue:
    """One site's pending work on one host."""

    site_id: int
    host_id: int
    host: str
    priority: int
    """Of its most urgent work. The lowest goes first."""


@dataclass(frozen=True)
class Turn:
    site_id: int
    host_id: int
    at: datetime


@dataclass(frozen=True)
class StoredRobots:
    body: str
    fetched_at: datetime


def stored_robots(db: Database, origin: str) -> StoredRobots | None:
    return db.row(StoredRobots, "hosts.robots", origin=origin)


def ids(db: Database, names: Iterable[str]) -> dict[str, int]:
    return db.pairs("hosts.ids", names=sorted(set(names)))


def use_hosts(db: Database, pairs: Iterable[tuple[int, str]]) -> dict[str, int]:
    """Records that each site uses its host, and returns the hosts' ids by name."""
    wanted = set(pairs)
    names = sorted({name for _, name in wanted})
    if not names:
        return {}
    known = ids(db, names)
    if len(known) < len(names):
        db.run("hosts.add", names=names)
        known = ids(db, names)
    db.write("hosts.use", ({"site_id": site_id, "host_id": known[name]} for site_id, name in wanted))
    return known


def note_turns(db: Database, step: Literal["linkpage", "fetch"], turns: Iterable[Turn]) -> None:
    db.write("hosts.note_turns", turns, step=step)


class SharedHosts:
    """Ownership is a session lock on `db`, so a process that dies frees its hosts."""

    def __init__(self, db: Database, site_ids: dict[str, int]) -> None:
        self._db = db
        self._site_ids = site_ids
        self._ids: dict[str, int] = {}
        self._asking: set[str] = set()
        self._users: dict[str, set[int]] = {}

    def introduce(self, host: str, site: str) -> None:
        site_id = self._site_ids[site]
        if host in self._ids and host not in self._users:  # it is shared, so one query spares many
            self._users[host] = set(self._db.values("hosts.users", id=self._ids[host]))
        if site_id not in self._users.get(host, ()):
            self._ids |= use_hosts(self._db, [(site_id, host)])

    def standing(self, host: str, site: str) -> Standing:
        standing: Standing = self._db.value("hosts.standing", id=self._ids[host], site_id=self._site_ids[site])
        return standing

    def take(self, host: str) -> HostState | None:
        """Becomes the owner, or else asks the owner to hand over and returns None."""
        if self._db.value("hosts.try_own", id=self._ids[host]):
            self.stop_asking(host)
            return self._db.one(HostState, "hosts.take", id=self._ids[host])
        if host not in self._asking:
            self._db.run("hosts.ask", id=self._ids[host])
            self._asking.add(host)
        return None

    def stop_asking(self, host: str) -> None:
        if host in self._asking:
            self._db.run("hosts.stop_asking", id=self._ids[host])
            self._asking.remove(host)

    def asked_for(self) -> set[str]:
        asked = set(self._db.values("hosts.asked_for"))
        return {host for host, host_id in self._ids.items() if host_id in asked}

    def pause(self, host: str, until: datetime, failures: int) -> None:
        self._db.run("hosts.pause", id=self._ids[host], paused_until=until, failures=failures)

    def give_back(self, host: str, state: HostState) -> None:
        self._db.run("hosts.give_back", id=self._ids[host], **vars(state))
        self._db.run("hosts.disown", id=self._ids[host])

    def robots(self, origin: str) -> tuple[str, datetime] | None:
        row = stored_robots(self._db, origin)
        return (row.body, row.fetched_at) if row else None

    def save_robots(self, origin: str, body: str, now: datetime) -> None:
        self._db.run("hosts.save_robots", origin=origin, body=body, now=now)

    def failed_login(self, site: str) -> logins.FailedLogin | None:
        return logins.failed(self._db, self._site_ids[site])

    def save_login(self, site: str, login: logins.FailedLogin | None) -> None:
        logins.save(self._db, self._site_ids[site], login)


class VisitedHosts(SharedHosts):
    """For sites that have no row yet."""

    def __init__(self, db: Database) -> None:
        super().__init__(db, {})

    def introduce(self, host: str, site: str) -> None:
        if host not in self._ids:
            self._db.run("hosts.add", names=[host])
            self._ids |= ids(self._db, [host])

    def standing(self, host: str, site: str) -> Standing:
        return "new"
