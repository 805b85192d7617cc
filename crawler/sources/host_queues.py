"""Works through what is pending for each host, side by side, so that no host takes a turn from another."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from time import monotonic
from typing import TYPE_CHECKING, Literal

from crawler.config import clock
from crawler.config.site import Layout
from crawler.cycle.context import StepContext
from crawler.cycle.recorder import Recorder
from crawler.extraction.containment import OVERRAN
from crawler.fetching.results import Postponed
from crawler.sources.kinds import pages_of
from crawler.sources.turns import Rotation, SiteQueue, visit_hosts
from crawler.sources.verdicts import FetchItem, FetchResult
from crawler.storage import layouts
from crawler.storage.hosts import HostQueue, Turn, note_turns

if TYPE_CHECKING:
    from crawler.fetching.fetcher import Fetcher

log = logging.getLogger(__name__)

MAX_DETOURS = 10
"""Requests that a site may waste in one step on redirects to a host that is closed for now."""
MAX_OVERRUNS = 3
"""A site whose own code has run out of time so often waits for the next cycle."""
SPARE_WORKERS = 8
"""Per shared host, beyond its connections: a worker that waits for a site's own code makes no request."""


@dataclass(frozen=True)
class Phase:
    """It begins when the one before it is over on all hosts."""

    seconds: float
    queues: list[HostQueue]
    """In the order of their turns."""
    items: Callable[[HostQueue], Iterator[FetchItem]]


class HostWork:
    def __init__(self, context: StepContext, fetcher: "Fetcher", recorder: Recorder[FetchResult]) -> None:
        self._context = context
        self._fetcher = fetcher
        self._recorder = recorder
        self._queues: list[HostQueue] = []
        self._turns: dict[HostQueue, Turn] = {}
        self._layouts: dict[int, Layout] = {}
        self._reasons: dict[str, None] = {}

    async def run(self, step: Literal["linkpage", "fetch"], phases: list[Phase]) -> None:
        context = self._context
        self._layouts = layouts.of_sites(context.db, {queue.site_id for queue in phases[-1].queues})
        for phase in phases:
            self._queues, by_host = phase.queues, defaultdict(list)
            for place, queue in enumerate(self._queues):
                connections = context.rows[queue.site_id].connections
                by_host[queue.host].append(SiteQueue(queue.priority, 0, place, self._items(phase, queue), connections))
            hosts = ((host, Rotation(its), max(one.connections for one in its)) for host, its in by_host.items())
            await visit_hosts(hosts, phase.seconds, self._visit)
        note_turns(context.db, step, self._turns.values())
        for reason in list(self._reasons)[:10]:
            log.warning("  ! %s. The rest waits for a later cycle.", reason)

    def _items(self, phase: Phase, queue: HostQueue) -> Iterator[FetchItem]:
        """The site's file is read only once it has a turn, and may have been broken since the step began."""
        if site := self._context.sites.get(queue.site_id):
            site.learned.layout = self._layouts.pop(queue.site_id, site.learned.layout)
            yield from phase.items(queue)

    async def _visit(self, visited: tuple[str, Rotation, int], deadline: float) -> bool:
        host, rotation, connections = visited
        async with asyncio.TaskGroup() as group:
            workers = range(connections + min(len(rotation) - 1, SPARE_WORKERS))
            tasks = [group.create_task(self._work(host, rotation, deadline)) for _ in workers]
        self._fetcher.gate(host).release()
        return bool(rotation) and all(task.result() for task in tasks)

    async def _work(self, host: str, rotation: Rotation, deadline: float) -> bool:
        """False if the host takes no more requests."""
        while monotonic() < deadline and (turn := rotation.take()):
            queue, item = turn
            try:
                await self._fetch(queue, item, deadline)
            except Postponed as postponed:
                if postponed.reason:
                    self._reasons[postponed.reason] = None
                if postponed.host in (host, None) and not postponed.site_only:
                    queue.held.appendleft(item)
                    return not postponed.reason
                queue.detours += 1
                queue.done = postponed.host == host or queue.detours >= MAX_DETOURS
            finally:
                rotation.give_back(queue)
        return True

    async def _fetch(self, queue: SiteQueue, item: FetchItem, deadline: float) -> None:
        result, captures = await pages_of(item.site).fetch(self._fetcher, item, deadline)
        stored = self._queues[queue.place]
        self._turns[stored] = Turn(stored.site_id, stored.host_id, clock.now())
        queue.overruns += OVERRAN in (result.reason or "")
        queue.done = queue.done or queue.overruns >= MAX_OVERRUNS
        await self._recorder.add(replace(result, pointers=self._recorder.keep(item.site, captures)))
