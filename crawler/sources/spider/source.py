"""The `Source` for a spider. A run is one stream of pages, which a step's scans read one after another."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property, partial
from itertools import groupby
from time import monotonic
from typing import TYPE_CHECKING, TypeVar

from crawler.extraction.records import Cursor, Entry, ListPage, Page
from crawler.fetching.results import GRACE_S, FetchFailed, Postponed, SpiderRequest
from crawler.fetching.user_scrapy.messages import Turn
from crawler.fetching.user_scrapy.spider_process import SpiderLost
from crawler.sources.pages import Get
from crawler.sources.source import ScannedPage, Source
from crawler.sources.spider import items
from crawler.sources.spider.conversation import Asking, Conversation
from crawler.sources.spider.memory import Memory, without_requests
from crawler.sources.spider.run import Run
from crawler.sources.spider.tally import Batch
from crawler.storage.lists import Scan
from crawler.storage.warc import Capture

if TYPE_CHECKING:
    from crawler.fetching.fetcher import Fetcher

T = TypeVar("T")

PREVIEW_ADS = 5
PREVIEW_REQUESTS = 30
SAVE_EVERY_S = 20.0
_TO_FINISH_S = GRACE_S / 2
"""For the redirects of a request that was made in time, and for the login and lists before a run's first ad."""


class _Stream:
    """A run, and the request at which it stands."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.wanted: SpiderRequest | None = None
        self.last: Batch | None = None
        """Once it has ended."""
        self.is_caught_up = False
        self.has_given = False
        self._steps = run.steps()

    def step(self, answer: Page | FetchFailed | None) -> SpiderRequest | Batch | None:
        step = self._steps.send(answer)
        self.wanted = step if isinstance(step, SpiderRequest) else None
        if isinstance(step, Batch):
            self.has_given = True
            self.is_caught_up |= step.caught_up
            self.last = replace(step, captures=()) if step.end or step.trouble else None
        return step

    def close(self) -> None:
        self.run.talk.close("finished" if self.is_caught_up and not self.wanted else "shutdown")


class SpiderSource(Source):
    _stream: _Stream | None = None
    _replayer: Conversation | None = None
    _head: Scan | None = None
    """The quick scan, which asks for every page anew."""
    _save_at = 0.0
    _deadline = _extra_s = 0.0

    @cached_property
    def _memory(self) -> Memory:
        return Memory(self.site, self._checkpoint())

    async def read(self, fetcher: "Fetcher", scan: Scan, depth: int, deadline: float) -> ScannedPage:
        if depth != self.site.depth:
            return ScannedPage(end="end")  # a backfill, which can find nothing that a sweep does not
        if self._stream is None:
            if monotonic() >= deadline:
                raise Postponed
            self._stream, self._save_at = _Stream(Run(self.site, self._memory)), monotonic() + SAVE_EVERY_S
            fetcher.at_exit(self._stream.close)
        if deadline != self._deadline:
            self._deadline, self._extra_s = deadline, 0
        run = self._stream.run
        self._head = self._head or (None if scan.pages else scan)
        began = self._memory.began
        if began and scan is not self._head:
            run.since = datetime.fromtimestamp(began, UTC)
        try:
            batch = self._stream.last or await self._next_batch(fetcher, self._stream)
        except Postponed:
            run.pause()
            raise
        finally:
            if run.tally.notes:
                fetcher.notes[self.site.name] = "; ".join(run.tally.notes)
        if batch.caught_up or batch.trouble:
            self._save_at = 0
        return ScannedPage(
            self.keyed(batch.entries),
            None if batch.end else scan.cursor,
            batch.end,
            trouble=batch.trouble,
            captures=batch.captures,
            skipped=batch.skipped,
            may_repeat=True,
            caught_up=batch.caught_up,
        )

    async def _next_batch(self, fetcher: "Fetcher", stream: _Stream) -> Batch:
        step: SpiderRequest | Batch | None = stream.wanted
        while not isinstance(step, Batch):
            deadline = stream.run.talk.deadline = self._deadline + min(self._extra_s, GRACE_S)
            deadline += 0 if stream.has_given else _TO_FINISH_S
            answer: Page | FetchFailed | None = None
            if step:
                in_time = stream.has_given and stream.run.talk.downloads > 1 and not stream.run.talk.pages
                try:
                    answer = (await fetcher.get(self.site, step, deadline + _TO_FINISH_S * in_time)).page
                except FetchFailed as failure:
                    answer = failure
            elif stream.run.is_lost or monotonic() >= deadline:
                raise Postponed
            started = monotonic()
            step = await fetcher.in_thread(partial(stream.step, answer))
            # The time that it takes to start, and to get back to where it was, must not use up a short budget.
            self._extra_s += 0 if answer else monotonic() - started
        return step

    def checkpoint(self, scans: Sequence[datetime], *, postponed: bool) -> tuple[Capture, ...] | None:
        if self._stream is None or not (postponed or (self._memory.is_dirty and monotonic() >= self._save_at)):
            return None
        self._save_at = monotonic() + SAVE_EVERY_S
        return self._memory.dump(with_cache=bool(scans))

    def without(self, captures: Sequence[Capture], is_erased: Callable[[Entry], bool]) -> Sequence[Capture]:
        return [without_requests(capture, is_erased) for capture in captures]

    def read_with(self, get: Get, cursor: Cursor) -> ListPage:
        """Runs the spider until it has given a few ads."""
        stream, entries, requests = _Stream(Run(self.site, Memory(self.site, ()))), list[Entry](), 0
        answer: Page | FetchFailed | None = None
        try:
            while (
                not (stream.last or stream.run.is_lost) and requests < PREVIEW_REQUESTS and len(entries) < PREVIEW_ADS
            ):
                step, answer = stream.step(answer), None
                if isinstance(step, Batch):
                    entries += [entry for entry in step.entries if entry.fields or not entry.unchanged]
                elif step:
                    requests += 1
                    try:
                        answer = get(step)
                    except FetchFailed as failure:
                        answer = failure
        finally:
            stream.close()
        troubles = (trouble for trouble, _ in stream.run.tally.troubles.values())
        trouble = (stream.last and stream.last.trouble) or next(troubles, None)
        problem = trouble.message if trouble else None
        if entries or (stream.last and not trouble):
            return ListPage("ok" if entries else "empty", tuple(entries), problem=problem)
        problem = problem or f"it gave no items in its first {PREVIEW_REQUESTS} requests"
        return ListPage("blocked" if trouble and trouble.kind == "blocked" else "broken", problem=problem)

    def replay(self, captures: Sequence[Capture]) -> Iterator[Entry]:
        """Calls the callbacks that read these pages. One process serves all the replays of this object."""
        site, waiting = self.site, dict[int, int]()
        try:
            if self._replayer is None:
                self._replayer = Conversation(site, "replay")
                _offline(self._replayer.open())
            for key, group in groupby(captures, lambda capture: capture.note.get("turn")):
                pages = list(group)
                if key is None:
                    return  # from before the site had a spider
                answers = {page.note["response"]: page.page for page in pages}
                saved = json.loads(site.secrets.reveal(json.dumps(pages[0].note["saved"], ensure_ascii=False)))
                turn = Turn(waiting.pop(key), answers=answers) if key in waiting else Turn(None, saved, answers)
                waiting = {} if turn.saved else waiting
                outcome = _offline(self._replayer.take(turn))
                waiting |= {items.page_key(site, one.request): one.id for one in outcome.done.requests}
                if outcome.done.errors:
                    raise FetchFailed("refused", f"the spider fails: {outcome.done.errors[0]}")
                yield from items.entries_of(site, outcome.done.items, outcome.page)[0]
        except SpiderLost as lost:
            self._replayer = None
            raise FetchFailed("refused", f"the spider fails: {lost}") from None


def _offline(asking: Asking[T]) -> T:
    try:
        next(asking)
        while True:
            asking.send(FetchFailed("refused", "a replay makes no request"))
    except StopIteration as end:
        result: T = end.value
        return result
