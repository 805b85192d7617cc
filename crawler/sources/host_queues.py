"""Works through what is pending for each host, side by side, so that no host takes a turn from another."""

import asyncio
import logging
import random
from collections import defaultdict
from collections.abc import Callable, Coroutine, Iterable, Iterator
from dataclasses import replace
from itertools import chain, zip_longest
from time import monotonic
from typing import TYPE_CHECKING, Any

from crawler.cycle.context import StepContext
from crawler.cycle.recorder import Recorder
from crawler.fetching.results import Postponed
from crawler.sources.pages import FetchItem, FetchResult, visit
from crawler.storage.db import Row, as_ids

if TYPE_CHECKING:
    from crawler.fetching.fetcher import Fetcher

log = logging.getLogger(__name__)

HOSTS_AT_ONCE = 500
"""Each owned host takes a slot in Postgres's lock table."""
TARGETS_AT_A_TIME = 200
MAX_DETOURS = 10
"""Requests that one connection may waste on redirects to a host that is closed for now."""

Phase = tuple[float, Callable[[Row], Iterator[FetchItem]]]
"""Seconds to spend on a host, and the targets of one of its lanes. A lane is one site's work on one host."""


def find_lanes(context: StepContext, query: str) -> list[Row]:
    share = context.worker
    return context.db.rows(query, site_ids=as_ids(context.fetchable), workers=share.count, worker=share.index)


def host_workers(
    context: StepContext, fetcher: "Fetcher", recorder: Recorder[FetchResult], lanes: list[Row], phases: list[Phase]
) -> Iterator[Coroutine[Any, Any, None]]:
    by_host = defaultdict(list)
    for lane in lanes:
        by_host[lane.host].append(lane)
    # With more hosts than places, a fixed order would leave the same ones out in every cycle.
    hosts = iter(random.sample(list(by_host.items()), len(by_host)))
    started = monotonic()

    async def take_hosts() -> None:
        for host, its_lanes in hosts:
            connections = max(context.sites[lane.site_id].connections for lane in its_lanes)
            latest = started
            visits = []
            for seconds, targets_of in phases:
                latest += seconds
                targets = _alternate(map(targets_of, its_lanes))
                deadline = min(monotonic() + seconds, latest)
                async with asyncio.TaskGroup() as group:
                    for _ in range(connections):
                        visits.append(group.create_task(_visit_all(fetcher, recorder, host, targets, deadline)))
            fetcher.gate(host).release()
            if reason := next(filter(None, (task.result() for task in visits)), None):
                log.warning("  ! %s. The rest waits for a later cycle.", reason)

    return (take_hosts() for _ in range(min(HOSTS_AT_ONCE, len(by_host))))


def _alternate(lanes: Iterable[Iterator[FetchItem]]) -> Iterator[FetchItem]:
    return filter(None, chain.from_iterable(zip_longest(*lanes)))


async def _visit_all(
    fetcher: "Fetcher", recorder: Recorder[FetchResult], host: str, targets: Iterator[FetchItem], deadline: float
) -> str | None:
    """Returns why it stopped early, if a host was the cause."""
    detours, reason = 0, None
    while monotonic() < deadline and (target := next(targets, None)):
        try:
            result, captures = await visit(fetcher, target, deadline)
        except Postponed as postponed:
            detours, reason = detours + 1, postponed.reason
            if postponed.host in (host, None) or detours >= MAX_DETOURS:
                break
        else:
            await recorder.add(replace(result, pointers=recorder.keep(target.site, captures)))
    return reason
