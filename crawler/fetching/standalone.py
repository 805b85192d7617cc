"""Fetching for commands that need no servers. The pace holds within this process alone."""

from collections.abc import Callable
from datetime import datetime
from time import monotonic
from typing import TypeVar

from crawler.config.request import Request
from crawler.config.site import Site
from crawler.extraction.records import Page
from crawler.fetching.fetcher import Fetch
from crawler.fetching.results import FetchFailed, Postponed
from crawler.fetching.spider import run_spider
from crawler.storage.hosts import HostState, Standing

T = TypeVar("T")

_NO_DEADLINE_S = 365 * 86400


class PrivateHosts:
    """Hosts that no other process knows of."""

    def introduce(self, host: str, site: str) -> None:
        pass

    def standing(self, host: str, site: str) -> Standing:
        return "alone"

    def take(self, host: str) -> HostState:
        return HostState()

    def stop_asking(self, host: str) -> None:
        pass

    def asked_for(self) -> set[str]:
        return set()

    def pause(self, host: str, until: datetime, failures: int) -> None:
        pass

    def give_back(self, host: str, state: HostState) -> None:
        pass

    def robots(self, origin: str) -> None:
        return None

    def save_robots(self, origin: str, body: str, now: datetime) -> None:
        pass

    def failed_login(self, site: str) -> None:
        return None

    def save_login(self, site: str, login: object) -> None:
        pass


def run_standalone(site: Site, work: Callable[[Callable[[Request], Page]], T], fetch: Fetch | None = None) -> T:
    """Calls `work(get)`. `get` follows redirects, returns any status, and otherwise raises FetchFailed."""

    def with_plain_failures(get: Callable[[Request], Page]) -> T:
        def get_or_fail(request: Request) -> Page:
            try:
                return get(request)
            except Postponed as postponed:
                raise FetchFailed("network", str(postponed)) from None

        return work(get_or_fail)

    deadline = monotonic() + _NO_DEADLINE_S
    return run_spider(PrivateHosts(), lambda fetcher: fetcher.blocking(site, deadline, with_plain_failures, fetch))
