"""Whose turn it is: among the hosts of a step, and among the sites of a host."""

import asyncio
import heapq
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass, field
from time import monotonic
from typing import TypeVar

from crawler.sources.verdicts import FetchItem

T = TypeVar("T")

HOSTS_AT_ONCE = 500
"""Each owned host takes a slot in Postgres's lock table."""
SHORTEST_TURN_S = 2.0


async def visit_hosts(hosts: Iterable[T], seconds: float, visit: Callable[[T, float], Awaitable[bool]]) -> None:
    """Calls `visit(host, deadline)`, which returns whether work is left, for so many seconds.

    With more hosts than places, each gets an equal slice of the time, and then waits for another.
    """
    waiting, deadline = deque(hosts), monotonic() + seconds
    slice_s = max(seconds * HOSTS_AT_ONCE / max(len(waiting), 1), SHORTEST_TURN_S)

    async def take_hosts() -> None:
        while waiting:
            until = min(monotonic() + slice_s, deadline) if len(waiting) > 1 else deadline
            if await visit(host := waiting.popleft(), until) and until < deadline:
                await asyncio.sleep(min(until, monotonic() + SHORTEST_TURN_S) - monotonic())
                waiting.append(host)

    async with asyncio.TaskGroup() as group:
        for _ in range(min(HOSTS_AT_ONCE, len(waiting))):
            group.create_task(take_hosts())


@dataclass(order=True)
class SiteQueue:
    """One site's work on one host."""

    priority: int
    turns: int
    place: int
    items: Iterator[FetchItem] = field(compare=False)
    connections: int = field(compare=False)
    busy: int = field(default=0, compare=False)
    held: deque[FetchItem] = field(default_factory=deque, compare=False)
    done: bool = field(default=False, compare=False)
    detours: int = field(default=0, compare=False)
    overruns: int = field(default=0, compare=False)


class Rotation:
    """The most urgent work of all sites goes first. Within it, the sites take turns."""

    def __init__(self, queues: Iterable[SiteQueue]) -> None:
        self._waiting = sorted(queues)

    def __len__(self) -> int:
        return len(self._waiting)

    def take(self) -> tuple[SiteQueue, FetchItem] | None:
        """No site has more items under way than its `connections`, so a slow one leaves room for the others."""
        while self._waiting:
            queue = heapq.heappop(self._waiting)
            item = None if queue.done else queue.held.popleft() if queue.held else next(queue.items, None)
            if item is None:
                queue.busy = -queue.connections  # so that `give_back` leaves it out
                continue
            if item.priority > queue.priority:
                queue.priority, queue.turns = item.priority, 0
                queue.held.append(item)
                heapq.heappush(self._waiting, queue)
                continue
            queue.turns, queue.busy = queue.turns + 1, queue.busy + 1
            if queue.busy < queue.connections:
                heapq.heappush(self._waiting, queue)
            return queue, item
        return None

    def give_back(self, queue: SiteQueue) -> None:
        if queue.busy == queue.connections:
            heapq.heappush(self._waiting, queue)
        queue.busy -= 1
