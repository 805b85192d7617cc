"""Works through what is pending for each host, side by side, so that no host takes a turn from another."""

import asyncio
import logging
import random
from collections import defaultdict
from collections.abc import Callable, Coroutine, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from time import monotonic
from typing import TYPE_CHECKING, Any

from crawler.cycle.context import StepContext
from crawler.cycle.recorder import Recorder
from crawler.fetching.results import Postponed
from crawler.sources.kinds import pages_of
from crawler.sources.verdicts import FetchItem, FetchResult
from crawler.storage import layouts
from crawler.storage.hosts import HostQueue

if TYPE_CHECKING:
    from crawler.fetching.fetcher import Fetcher

log = logging.getLogger(__name__)

HOSTS_AT_ONCE = 500
"""Each owned host takes a slot in Postgres's lock table."""
MAX_DETOURS = 10
"""Requests that one connection may waste on redirects to a host that is closed for now."""


@dataclass(frozen=True)
class Phase:
    seconds: float
    """To spend on a host."""
    items: Callable[[HostQueue], Iterator[FetchItem]]


def host_workers(
    context: StepContext,
    fetcher: "Fetcher",
    recorder: Recorder[FetchResult],
    queues: list[HostQueue],
    phases: list[Phase],
) -> Iterator[Coroutine[Any, Any, None]]:
    for site_id, layout in layouts.of_sites(context.db, {queue.site_id for queue in queues}).items():
        context.sites[site_id].learned.layout = layout
    by_host = defaultdict(list)
    for queue in queues:
        by_host[queue.host].append(queue)
    # With more hosts than places, a fixed order would leave the same ones out in every cycle.
    hosts = iter(random.sample(list(by_host.items()), len(by_host)))
    started = monotonic()

    async def take_hosts() -> None:
        for host, its_queues in hosts:
            connections = max(context.sites[queue.site_id].connections for queue in its_queues)
            latest = started
            tasks = []
            for phase in phases:
                latest += phase.seconds
                items = _alternate(map(phase.items, its_queues))
                deadline = min(monotonic() + phase.seconds, latest)
                async with asyncio.TaskGroup() as group:
                    for _ in range(connections):
                        tasks.append(group.create_task(_fetch_all(fetcher, recorder, host, items, deadline)))
            fetcher.gate(host).release()
            if reason := next(filter(None, (task.result() for task in tasks)), None):
                log.warning("  ! %s. The rest waits for a later cycle.", reason)

    return (take_hosts() for _ in range(min(HOSTS_AT_ONCE, len(by_host))))


def _alternate(queues: Iterable[Iterator[FetchItem]]) -> Iterator[FetchItem]:
    return filter(None, chain.from_iterable(zip_longest(*queues)))


async def _fetch_all(
    fetcher: "Fetcher", recorder: Recorder[FetchResult], host: str, items: Iterator[FetchItem], deadline: float
) -> str | None:
    """Returns why it stopped early, if a host was the cause."""
    detours, reason = 0, None
    while monotonic() < deadline and (item := next(items, None)):
        try:
            result, captures = await pages_of(item.site).fetch(fetcher, item, deadline)
        except Postponed as postponed:
            detours, reason = detours + 1, postponed.reason
            if postponed.host in (host, None) or detours >= MAX_DETOURS:
                break
        else:
            await recorder.add(replace(result, pointers=recorder.keep(item.site, captures)))
    return reason
