"""One host, one pace. A request goes to Scrapy only once its host's gate has let it through."""

import asyncio
import math
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from time import monotonic
from typing import Literal, Protocol

from crawler.config import clock
from crawler.config.site import Site
from crawler.fetching.results import Postponed
from crawler.storage.hosts import HostState, Standing
from crawler.storage.logins import FailedLogin

TURN_S = 3.0
"""How long an owner keeps a host that another process is waiting for."""
POLL_S = 0.1
LONGEST_SLEPT_PAUSE_S = 30.0
"""A longer Retry-After is stored for a later cycle, so that it holds up no other site's ads."""
LONGEST_PAUSE_S = 24 * 3600.0
FAILURES_TO_LEAVE = 8
FAILURES_TO_PAUSE = 24
BLOCKS_TO_LEAVE = 3
PROBES = 3
"""So many sites of a shared host are tried in each step, however long it has failed."""
MAX_IN_FLIGHT = 400
"""Past this, each host gets one request at a time. Never none, so that slow hosts take no turn from another."""


class Hosts(Protocol):
    """Where host state outlives the process. See crawler.storage.hosts.SharedHosts."""

    def introduce(self, host: str, site: str) -> None: ...
    def standing(self, host: str, site: str) -> Standing: ...
    def take(self, host: str) -> HostState | None: ...
    def stop_asking(self, host: str) -> None: ...
    def asked_for(self) -> set[str]: ...
    def pause(self, host: str, until: datetime, failures: int) -> None: ...
    def give_back(self, host: str, state: HostState) -> None: ...
    def robots(self, origin: str) -> tuple[str, datetime] | None: ...
    def save_robots(self, origin: str, body: str, now: datetime) -> None: ...
    def failed_login(self, site: str) -> FailedLogin | None: ...
    def save_login(self, site: str, login: FailedLogin | None) -> None: ...


@dataclass
class Load:
    """Shared by a process's gates."""

    in_flight: int = 0


class Gate:
    def __init__(self, host: str, hosts: Hosts, load: Load) -> None:
        self.host = host
        self.failures = 0
        """Requests in a row that ended in trouble that is the host's, across steps."""
        self._hosts = hosts
        self._load = load
        self._sites: set[str] = set()
        self._delay = 0.0
        self._crawl_delays: dict[tuple[str, str], float] = {}
        self._stored_crawl_delay = 0.0
        self._connections = 1000
        self._turnstile = asyncio.Lock()
        self._changed = asyncio.Event()
        self._owned_since: float | None = None
        self._served = False
        self._handing_over = False
        self._retake_at = 0.0
        self._in_flight = 0
        self._unsent = False
        self._last_start = -math.inf
        self._paused_until: datetime | None = None
        self._left: str | None = None
        self._probes = 0
        self._standings: dict[str, Standing] = {}
        self._site_failures: Counter[str] = Counter()
        self._blocks: Counter[str] = Counter()
        self._sites_left: dict[str, str] = {}

    @property
    def crawl_delay(self) -> float:
        """What robots.txt asks for; until this process has read it, what it asked for last time."""
        return max(self._crawl_delays.values(), default=self._stored_crawl_delay)

    @property
    def delay(self) -> float:
        return max(self._delay, self.crawl_delay)

    def obey(self, site: Site, origin: str, crawl_delay: float) -> None:
        self._crawl_delays[site.name, origin] = crawl_delay

    async def enter(self, site: Site, deadline: float) -> None:
        """Waits until a request may start. Raises Postponed, without sleeping, if that is after the deadline."""
        if site.name not in self._sites:
            self._hosts.introduce(self.host, site.name)  # first, since it fails while Postgres is down
            self._sites.add(site.name)
            self._restrict(site.delay.total_seconds(), site.connections)
        async with self._turnstile:
            if site.name in self._sites_left:
                raise Postponed(self._sites_left[site.name], self.host, site_only=True)
            try:
                while (wait := self._wait(deadline)) > 0:
                    self._changed.clear()
                    with suppress(TimeoutError):
                        async with asyncio.timeout(wait):
                            await self._changed.wait()
            finally:
                self._hosts.stop_asking(self.host)
            self._in_flight += 1
            self._load.in_flight += 1
            self._served = True
            self._unsent = self.delay > 0
            self._last_start = monotonic()

    def _wait(self, deadline: float) -> float:
        now = monotonic()
        if self._left or now >= deadline:
            raise Postponed(self._left, self.host)
        if self._handing_over or (self._owned_since is None and not self._take(now)):
            return POLL_S
        pause = (self._paused_until - clock.now()).total_seconds() if self._paused_until else 0
        if self._paused_until and pause > min(deadline - now, LONGEST_SLEPT_PAUSE_S):
            raise Postponed(f"{self.host} is left alone until {clock.iso(self._paused_until)}", self.host)
        wait = max(pause, self._last_start + self.delay - now)
        if now + wait >= deadline:
            raise Postponed(None, self.host)
        connections = self._connections if self._load.in_flight < MAX_IN_FLIGHT else 1
        if wait <= 0 and (self._unsent or self._in_flight >= connections):
            return deadline - now
        return max(wait, 0.001) if wait > 0 else 0

    def _take(self, now: float) -> bool:
        state = self._hosts.take(self.host) if now >= self._retake_at else None
        if state is None:
            return False
        self._owned_since, self._served = now, False
        self._last_start = -math.inf if state.idle_s is None else monotonic() - state.idle_s
        self._paused_until, self.failures = state.paused_until, state.failures
        self._stored_crawl_delay = state.crawl_delay
        self._restrict(state.delay, state.connections or self._connections)
        return True

    def _restrict(self, delay: float, connections: int) -> None:
        self._delay = max(self._delay, delay)
        self._connections = min(self._connections, connections)

    def sent(self) -> None:
        """The delay counts from here, so that a slow connect cannot bring two requests closer at the server."""
        self._last_start = monotonic()
        if self._unsent:
            self._unsent = False
            self._changed.set()

    def leave(self, *, was_sent: bool) -> None:
        if not was_sent:
            self._unsent = False
        self._in_flight -= 1
        self._load.in_flight -= 1
        if self._handing_over:
            self.release()
        self._changed.set()

    def pause(self, seconds: float) -> None:
        until = clock.now() + timedelta(seconds=min(seconds, LONGEST_PAUSE_S))
        self._paused_until = max(until, self._paused_until or until)
        self._hosts.pause(self.host, self._paused_until, self.failures)

    def _standing(self, site: Site) -> Standing:
        if site.name not in self._standings:
            self._standings[site.name] = self._hosts.standing(self.host, site.name)
        return self._standings[site.name]

    def may_retry(self, site: Site) -> bool:
        """Call this after a failure."""
        return self.failures < 2 and self._site_failures[site.name] < 2 and self._standing(site) in ("alone", "healthy")

    def answered(self, site: Site) -> None:
        self.failures = self._probes = 0
        self._site_failures.pop(site.name, None)

    def failed(self, site: Site, cause: str, whose: Literal["host", "network", "site"]) -> None:
        """A site's failure counts against the host only as one of many, among sites that were healthy."""
        standing = self._standing(site)
        self._site_failures[site.name] += 1
        in_a_row = self._site_failures[site.name]
        if standing == "alone" or whose == "host":
            self._back_off(cause, 1)
        elif standing != "failing" if whose == "network" else (standing, in_a_row) == ("healthy", 1):
            self._back_off(cause, PROBES)
        if standing != "alone" and in_a_row >= (PROBES if standing == "failing" else FAILURES_TO_LEAVE):
            self._sites_left[site.name] = f"{site.name} failed {in_a_row} requests in a row, the last with {cause}"

    def _back_off(self, cause: str, probes: int) -> None:
        """First a slower pace, then a few requests per step, then pauses of up to 15 minutes."""
        self.failures += 1
        self._probes += 1
        if self.failures >= FAILURES_TO_LEAVE and self._probes >= probes:
            self._left = f"{self.host} failed {self.failures} requests in a row, the last with {cause}"
        if self.failures >= FAILURES_TO_PAUSE and self._left:
            self.pause(min(4.0 * 2 ** min(self.failures - FAILURES_TO_PAUSE, 8), 900))
        elif self.failures >= 3:
            self.pause(2 * max(self.delay, 0.05))

    def blocked(self, site: Site) -> None:
        """A block page came with status 200."""
        standing = self._standing(site)
        self._blocks[site.name] += 1
        if standing == "alone" or (standing, self._blocks[site.name]) == ("healthy", 1):
            self.pause(2 * max(self.delay, 0.5))
        if self._blocks[site.name] >= BLOCKS_TO_LEAVE:
            self._sites_left[site.name] = f"{self.host} answers with block pages"
        if sum(self._standings[name] == "healthy" for name in self._blocks) >= FAILURES_TO_LEAVE:
            self._left = f"{self.host} answers with block pages"

    def hand_over_if_due(self) -> None:
        """Another process is waiting."""
        if self._owned_since is None:
            return
        idle = not self._in_flight and not self._turnstile.locked()
        if idle or (self._served and monotonic() - self._owned_since >= TURN_S):
            self._handing_over = True
            self.release()

    def release(self) -> None:
        """Gives the host back, unless a request is in flight."""
        if self._owned_since is None or self._in_flight:
            return
        idle_s = None if self._last_start == -math.inf else monotonic() - self._last_start
        self._hosts.give_back(self.host, HostState(idle_s, self.crawl_delay, self._paused_until, self.failures))
        self._retake_at = monotonic() + 3 * POLL_S if self._handing_over else 0
        self._owned_since, self._handing_over = None, False
