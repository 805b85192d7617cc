"""One step's run of a spider: which of its requests are made, and in what order.

The quick scan follows what is new. The sweep then reads all other list pages, rechecks the ads that are due, and asks
after those that no list showed.
"""

from collections.abc import Container, Generator
from itertools import islice
from typing import TypeVar

from crawler.config import clock
from crawler.config.request import Request
from crawler.config.site import Site
from crawler.extraction.records import Page
from crawler.fetching.results import FetchFailed, SpiderRequest
from crawler.fetching.user_scrapy.messages import Scheduled, Turn
from crawler.fetching.user_scrapy.spider_process import SpiderLost
from crawler.sources.source import KNOWN_PAGES, Trouble
from crawler.sources.spider import items
from crawler.sources.spider.closing import MANY, Closer
from crawler.sources.spider.conversation import Conversation
from crawler.sources.spider.frontier import Frontier, Node
from crawler.sources.spider.memory import Known, Memory
from crawler.sources.spider.reading import Reader
from crawler.sources.spider.tally import Batch, Tally
from crawler.storage.warc import Capture

FEW_PAGES = 20
"""With no more list pages than this, a quick scan reads all. With more, it reads this many that have nothing new."""
RETRIES = 5
"""Of pages that failed before, in one quick scan. A spider that fails on all ads must not get all in every cycle."""
WITNESSES = 3

T = TypeVar("T")
Steps = Generator[SpiderRequest | Batch | None, Page | FetchFailed | None, T]
"""It yields a request to be sent the answer, a batch to hand it over, and None wherever it may be paused."""


class Run:
    def __init__(self, site: Site, memory: Memory) -> None:
        self.talk = Conversation(site, "run")
        self.tally = Tally()
        self.since = clock.now()
        """When it began: in an earlier step, if it carries on. What was read since then is not asked for again."""
        self.is_lost = False
        """Its process is gone, and the next cycle carries on."""
        self._site = site
        self._memory = memory
        self._reader = Reader(site, memory, self.tally, self.talk)
        self._closer = Closer(site, memory, self.tally)
        self._later = Frontier()
        self._current: Node | None = None

    def steps(self) -> Steps[None]:
        memory, tally = self._memory, self.tally
        try:
            outcome = yield from self.talk.open()
            memory.adopt(self.talk.opened.version)
            if batch := self._reader.read(None, outcome):
                yield batch
            yield from self._quick_scan()
            if tally.has_ads or self._later:
                yield self._closer.with_troubles(Batch(caught_up=True))
            yield from self._sweep()
            for error in self.talk.close(tally.stopped or "finished"):
                self._reader.fail(None, Trouble("spider", error))
        except SpiderLost as lost:
            node = self._current
            self._reader.fail(node, Trouble("spider", str(lost)))
            if node and (node.parent or node.is_probe) and node.key not in memory.hung:
                memory.hung.add(node.key)
                self.is_lost = True
                yield self._closer.with_troubles(Batch())
                return
            tally.lacks_lists = True
        yield self._closer.finish()

    def pause(self) -> None:
        """Notes where the run is, for the next cycle."""
        memory, node = self._memory, self._current
        unread = (*self.tally.queue, *self._later, *filter(None, [node]))
        memory.waiting |= {one.key for one in unread if one.key not in memory.pages}
        memory.began = memory.began or self.since.timestamp()
        memory.seen |= self.tally.known.keys()
        if node:
            self._reader.keep(node, self._captures(node, self.talk.pages))

    def _quick_scan(self) -> Steps[None]:
        memory, queue = self._memory, self.tally.queue
        lists = sum(one.kind in ("list", "other") for one in memory.pages.values())
        reads_all = lists <= FEW_PAGES and not memory.began
        quiet_pages = retries = 0
        while self._may_go_on() and (queue or (not self._later and (yield from self._idle()))):
            if not queue:
                continue
            node = queue.take()
            has_failed = node.key in memory.problems and not node.is_paging
            retries += has_failed
            if (has_failed and retries > RETRIES) or (not reads_all and self._can_wait(node, quiet_pages)):
                self._later.add(node)
            else:
                yield from self._read(node)
                quiet_pages += bool(node.parent and node.quiet)

    def _can_wait(self, node: Node, quiet_pages: int) -> bool:
        known = self._memory.pages.get(node.key)
        if known is None:
            return node.key in self._memory.waiting and bool(node.parent or self.tally.has_ads)
        if node.parent is None:
            return False
        is_aside = known.kind == "other" and node.asked.request.method == "GET"
        return is_aside or node.parent.quiet >= KNOWN_PAGES or quiet_pages >= FEW_PAGES

    def _sweep(self) -> Steps[None]:
        tally = self.tally
        while self._later:
            tally.queue.add(self._later.take())
        while (yield from self._read_all()) or (yield from self._read_due()) or (yield from self._idle()):
            pass
        tally.lacks_lists |= not all(map(self._reader.looks_like_an_ad, tally.hung))
        if tally.has_ads or not tally.troubles:
            yield from self._ask_after_missing()
            for node in list(islice((one for one in tally.known.values() if self._memory.is_ad(one.key)), WITNESSES)):
                if self._closer.unproven():
                    yield from self._recheck(node)
            yield from self._closer.settle()
        while tally.hung and self._may_go_on():
            yield from self._read(tally.hung.pop())
            yield from self._read_all()

    def _may_go_on(self) -> bool:
        """At `depth`, the last page's ads are still read."""
        tally, depth = self.tally, self._site.depth
        if tally.pages >= depth and (following := next(iter(tally.queue), None)):
            tally.is_too_deep |= following.is_paging
        tally.is_too_deep |= tally.pages >= 2 * depth + FEW_PAGES
        return not tally.is_cut

    def _read_all(self) -> Steps[bool]:
        """Like the next two, it returns whether it found anything to do."""
        any_read = False
        while self.tally.queue and self._may_go_on():
            yield from self._read(self.tally.queue.take())
            any_read = True
        return any_read

    def _read_due(self) -> Steps[bool]:
        """The known ads whose pages are due, and those through which alone a missing ad was found."""
        pages, tally = self._memory.pages, self.tally
        ways = {pages[key].via for key in self._closer.missing(self.since)}
        known = ((pages[key], node) for key, node in tally.known.items() if key in pages)
        due = [(one.at, node) for one, node in known if node.key in ways or self._is_due(one, node.asked)]
        for _, node in sorted(due, key=lambda pair: pair[0]):
            yield from self._recheck(node)
        return bool(due) and not tally.is_blocked

    def _idle(self) -> Steps[bool]:
        if not self._may_go_on():
            return False
        yield None
        outcome = yield from self.talk.take(Turn())
        has_more = bool(outcome.done.requests or outcome.done.items)
        self.tally.pages += has_more
        if batch := self._reader.read(None, outcome):
            yield batch
        return has_more

    def _is_due(self, known: Known, asked: Scheduled | None = None) -> bool:
        is_old = clock.now().timestamp() - known.at >= self._site.recheck.total_seconds()
        has_changed = asked is not None and known.kind == "ad" and known.listed != items.listed_digest(asked)
        return known.at < self.since.timestamp() and (is_old or has_changed)

    def _recheck(self, node: Node) -> Steps[None]:
        """With the further requests that its item may take, even in a run that is cut."""
        tally = self.tally
        if not tally.is_blocked:
            tally.known.pop(node.key, None)
            yield from self._read(node)
            while (one := next(iter(tally.queue), None)) and node in islice(one.lineage(), 4) and not node.is_ad:
                yield from self._read(tally.queue.take())

    def _ask_after_missing(self) -> Steps[None]:
        memory, tally, missing = self._memory, self.tally, self._closer.missing(self.since)
        is_whole, are_the_last = tally.is_whole, not tally.has_ads and len(missing) < MANY
        for key in missing:
            known = memory.pages[key]
            if known.saved is None:
                if not tally.lacks_lists and (tally.has_ads or is_whole):
                    del memory.pages[key]  # it closes as an ad with no page does
                continue
            is_news = known.missed_at is None and (is_whole or are_the_last)
            if (is_news or self._is_due(known)) and key not in memory.hung:
                asked = Scheduled(-1, Request(known.saved["url"]), known.callback, 0, True, known.saved, ())
                yield from self._recheck(Node(asked, key, None, is_probe=True))
            if is_whole and key not in tally.doubts:
                known.missed_at = known.missed_at or clock.now().timestamp()

    def _read(self, node: Node) -> Steps[None]:
        yield None
        self._current = node
        answers = {} if node.key in self.tally.read else self._memory.answers(node.key, self.since)
        self.tally.read.add(node.key)
        turn = Turn(None, node.asked.saved, answers) if node.is_probe else Turn(node.asked.id, None, answers)
        outcome = yield from self.talk.take(turn)
        self._current = None
        node.captures = self._captures(node, outcome.pages, answers)
        if batch := self._reader.read(node, outcome, was_cached=bool(answers)):
            yield batch

    def _captures(self, node: Node, pages: dict[int, Page], cached: Container[int] = ()) -> tuple[Capture, ...]:
        old, name = self._memory.cache.get(node.key, {}), self._site.name
        note = {"kind": "list", "turn": node.key, "saved": node.asked.saved}
        return tuple(
            Capture(page, old[number].at if number in cached else clock.now(), name, note | {"response": number})
            for number, page in pages.items()
        )
