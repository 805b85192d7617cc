"""The requests that a spider has yielded, and the order in which they are made."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from crawler.fetching.user_scrapy.messages import Scheduled
from crawler.storage.warc import Capture


@dataclass(eq=False, slots=True)
class Node:
    asked: Scheduled
    key: int
    parent: "Node | None"
    """None for a request that the spider starts with."""
    depth: int = 0
    via: int | None = None
    quiet: int = 0
    """Pages in a row, down to this one, that showed known ads and nothing new."""
    children: int = 0
    is_ad: bool = False
    is_probe: bool = False
    """It is made from a saved request, since no list led to it."""
    captures: tuple[Capture, ...] = ()

    @property
    def is_paging(self) -> bool:
        return not self.is_probe and (self.parent is None or self.parent.asked.callback == self.asked.callback)

    @property
    def url(self) -> str:
        """For messages."""
        return str(self.asked.saved["url"])[:300]

    def lineage(self) -> Iterator["Node"]:
        node: Node | None = self
        while node:
            yield node
            node = node.parent


class Frontier:
    """By Scrapy's priority. Within it, what the latest page led to comes first, and then each list's next page."""

    def __init__(self) -> None:
        self._heap: list[tuple[int, bool, int, int, Node]] = []
        self._numbers = count()
        self._taken = 0

    def __len__(self) -> int:
        return len(self._heap)

    def __iter__(self) -> Iterator[Node]:
        """The next one first, and the others in any order."""
        return (entry[-1] for entry in self._heap)

    def add(self, node: Node) -> None:
        order = node.depth if node.is_paging else -self._taken
        heapq.heappush(self._heap, (-node.asked.priority, node.is_paging, order, next(self._numbers), node))

    def take(self) -> Node:
        self._taken += 1
        return heapq.heappop(self._heap)[-1]
