"""Stores what a network step brings in: first the segment, then, in one transaction, the rows that point into it."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from contextlib import suppress
from typing import Any, Generic, TypeVar

from crawler.config import clock
from crawler.config.site import Site
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.storage import segments, warc
from crawler.storage.changes import Changes
from crawler.storage.db import Database

T = TypeVar("T")

SEAL_EVERY_S = 5.0
MAX_WEIGHT = 1500
"""Ads that wait in memory for a seal."""


class Recorder(Generic[T]):
    def __init__(self, context: StepContext, step: str, apply: Callable[[Changes, list[T], Counts], None]) -> None:
        self._context = context
        self._step = step
        self._apply = apply
        self._applied = Counts()
        self._segment = segments.Segment()
        self._items: list[T] = []
        self._weight = 0
        self._full = asyncio.Event()
        self._room = asyncio.Event()
        self._finished = False

    async def run(self, workers: Iterable[Coroutine[Any, Any, None]]) -> Counts:
        """Runs the workers that feed this recorder. If storing fails they are stopped, and the step fails."""
        async with asyncio.TaskGroup() as group:
            group.create_task(self._keep_sealing())
            if tasks := [group.create_task(worker) for worker in workers]:
                await asyncio.wait(tasks)
            self._finished = True
            self._full.set()
        return self._applied

    def keep(self, site: Site, captures: Iterable[warc.Capture]) -> tuple[segments.Pointer, ...]:
        """Pass the pointers to `add` with no await in between, so that they commit with their segment."""
        return tuple(self._segment.add(warc.encode(capture, site.secrets)) for capture in captures)

    async def add(self, item: T, weight: int = 1) -> None:
        self._items.append(item)
        self._weight += weight
        if self._weight >= MAX_WEIGHT or self._segment.size >= segments.MAX_BYTES:
            self._room.clear()
            self._full.set()
            await self._room.wait()

    async def _keep_sealing(self) -> None:
        with Database(self._context.home.db_url, "freshcrawl recorder") as db:
            while self._items or not self._finished:
                with suppress(TimeoutError):
                    async with asyncio.timeout(0 if self._finished else SEAL_EVERY_S):
                        await self._full.wait()
                segment, items = self._segment, self._items
                self._segment, self._items, self._weight = segments.Segment(), [], 0
                self._full.clear()
                self._room.set()
                if items:
                    await asyncio.to_thread(self._commit, db, segment, items)

    def _commit(self, db: Database, segment: segments.Segment, items: list[T]) -> None:
        context = self._context
        segment.store(db, context.blobs, context.code, self._step, clock.now())
        with db.writing(context.code) as tx, Changes(tx, context.code, clock.now()) as changes:
            segment.seal(tx, changes.now)
            self._apply(changes, items, self._applied)
