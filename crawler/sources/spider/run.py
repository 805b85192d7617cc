"""One step's run of a spider: which of its requests are made, and what their results mean.

The run has two parts. The quick scan follows what is new. The rest, for a sweep, reads all other list pages, rechecks
the ads that are due, and asks after those that no list showed.
"""

from collections.abc import Container, Generator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import TypeVar

import orjson

from crawler.config import clock
from crawler.config.request import Request
from crawler.config.site import Site
from crawler.extraction.records import Entry, Page
from crawler.fetching.results import FetchFailed, SpiderRequest
from crawler.fetching.user_scrapy.messages import Scheduled, Turn
from crawler.fetching.user_scrapy.spider_process import SpiderLost
from crawler.sources.source import End, Trouble
from crawler.sources.spider import items, signs
from crawler.sources.spider.conversation import Conversation, Outcome
from crawler.sources.spider.frontier import Frontier, Node
from crawler.sources.spider.memory import Known, Memory
from crawler.sources.spider.signs import Doubt
from crawler.storage.keys import digest
from crawler.storage.warc import Capture

KNOWN_PAGES = 2
"""A quick scan leaves a list after this many pages with nothing new."""
FEW_PAGES = 20
"""With no more list pages than this, a quick scan reads all. With more, it reads this many that have nothing new."""
RETRIES = 5
"""Of pages that failed before, in one quick scan."""
MANY_GONE = 10
WITNESSES = 3
MAX_BLOCKS = 3
_LOGIN_PAGES = 5
_STEPS_TO_AN_AD = 4
_LONGEST_SAVED = 2000
_START = 0
"""The key for what the spider does before its first request, and when it is idle."""


@dataclass(frozen=True)
class Batch:
    entries: Sequence[Entry] = ()
    captures: tuple[Capture, ...] = ()
    caught_up: bool = False
    end: End | None = None
    trouble: Trouble | None = None
    """It ends the run, which has no ads to show."""
    skipped: Trouble | None = None


T = TypeVar("T")
Steps = Generator[SpiderRequest | Batch | None, Page | FetchFailed | None, T]
"""It yields a request to be sent the answer, a batch to hand it over, and None wherever it may be paused."""


@dataclass
class _Tally:
    """What this run has met."""

    pages: int = 0
    """That were no ad's own."""
    quiet_pages: int = 0
    retries: int = 0
    blocks: int = 0
    has_ads: bool = False
    is_sound: bool = False
    """Some ad's page has given an item, so the spider can still read them."""
    says_empty: bool = False
    lacks_lists: bool = False
    stopped: str | None = None
    is_too_deep: bool = False
    refusals: list[str] = field(default_factory=list)
    troubles: dict[int, tuple[Trouble, tuple[Capture, ...]]] = field(default_factory=dict)
    met: set[int] = field(default_factory=set)
    leads: set[int] = field(default_factory=set)
    inline: set[int] = field(default_factory=set)
    doubts: dict[int, Doubt] = field(default_factory=dict)


class Run:
    def __init__(self, site: Site, memory: Memory) -> None:
        self.talk = Conversation(site, "run")
        self.since = clock.now()
        """When the scan began that the run is read for. Pages that were stored since then are not asked for again."""
        self.notes: list[str] = []
        """For a finding that stops no sweep."""
        self.is_lost = False
        self._site = site
        self._memory = memory
        self._tally = _Tally()
        self._now, self._later = Frontier(), Frontier()
        self._last: list[Node] = []
        self._skipped: dict[int, Node] = {}
        self._read_before: set[int] = set()
        self._current: Node | None = None
        self._ad_callbacks = {one.callback for one in memory.pages.values() if one.kind == "ad"}
        self._list_callbacks = {one.callback for one in memory.pages.values() if one.kind == "list"}

    def steps(self) -> Steps[None]:
        try:
            outcome = yield from self.talk.open()
            self._memory.adopt(self.talk.opened.version)
            yield from self._digest(None, outcome)
            yield from self._quick_scan()
            if self._tally.has_ads or self._later:
                yield self._report(Batch(caught_up=True))
            yield from self._sweep()
            for error in self.talk.close(self._tally.stopped or "finished"):
                self._fail(None, Trouble("spider", error))
        except SpiderLost as lost:
            node = self._current
            self._fail(node, Trouble("spider", str(lost)))
            if node and node.parent and node.key not in self._memory.hung:
                self._memory.hung.add(node.key)  # the next cycle leaves it for last
                yield self._report(Batch())
                self.is_lost = True
                while True:
                    yield None
            self._tally.lacks_lists = True
        yield self._finish()

    @property
    def first_trouble(self) -> Trouble | None:
        return next((trouble for trouble, _ in self._tally.troubles.values()), None)

    def pause(self) -> None:
        """Notes where the run is, for the next cycle."""
        memory, node = self._memory, self._current
        unread = (*self._now, *self._later, *filter(None, [node]))
        memory.waiting |= {one.key for one in unread if one.key not in memory.pages}
        memory.began = memory.began or self.since.timestamp()
        memory.seen |= self._skipped.keys()
        if node:
            self._keep(node, self._captures(node, self.talk.pages))

    # The two parts.

    def _quick_scan(self) -> Steps[None]:
        memory, tally = self._memory, self._tally
        lists = sum(one.kind in ("list", "other") for one in memory.pages.values())
        is_small = lists <= FEW_PAGES and not memory.waiting and not memory.cache
        while self._may_go_on():
            if self._now:
                node = self._now.take()
                if self._has_failed_too_often(node) or (not is_small and self._can_wait(node)):
                    self._later.add(node)
                else:
                    yield from self._read(node)
                    tally.quiet_pages += bool(node.parent and node.quiet)
            elif self._later or not (yield from self._idle()):
                break

    def _has_failed_too_often(self, node: Node) -> bool:
        """A spider that fails on every ad must not download them all in every cycle."""
        if node.is_paging or node.key not in self._memory.problems:
            return False
        self._tally.retries += 1
        return self._tally.retries > RETRIES

    def _can_wait(self, node: Node) -> bool:
        known = self._memory.pages.get(node.key)
        if known is None or node.parent is None:
            return known is None and node.key in self._memory.waiting and bool(node.parent or self._tally.has_ads)
        is_aside = known.kind == "other" and node.asked.request.method == "GET"
        return is_aside or node.parent.quiet >= KNOWN_PAGES or self._tally.quiet_pages >= FEW_PAGES

    def _sweep(self) -> Steps[None]:
        tally = self._tally
        while self._later:
            self._now.add(self._later.take())
        while (yield from self._read_all()) or (yield from self._read_due()) or (yield from self._idle()):
            pass
        tally.lacks_lists |= any(not self._looks_like_an_ad(node) for node in self._last)
        if tally.has_ads or not tally.troubles:
            yield from self._ask_after_missing()
            yield from self._settle()
        while self._last and self._may_go_on():
            yield from self._read(self._last.pop())
            yield from self._read_all()

    def _may_go_on(self) -> bool:
        tally = self._tally
        tally.is_too_deep |= tally.pages >= self._site.depth and any(node.is_paging for node in islice(self._now, 1))
        tally.is_too_deep |= tally.pages >= 2 * self._site.depth + FEW_PAGES
        return not (tally.stopped or tally.is_too_deep or tally.blocks >= MAX_BLOCKS)

    def _read_all(self) -> Steps[bool]:
        """Like the next two, it returns whether it found anything to do."""
        any_read = False
        while self._now and self._may_go_on():
            yield from self._read(self._now.take())
            any_read = True
        return any_read

    def _read_due(self) -> Steps[bool]:
        """The known ads whose pages are due, and those through which alone a missing ad was found."""
        pages = self._memory.pages
        ways = {pages[key].via for key in self._missing()}
        due = [node for key, node in self._skipped.items() if key in ways or self._is_due(pages[key], node.asked)]
        for node in sorted(due, key=lambda node: pages[node.key].at):
            if self._tally.blocks < MAX_BLOCKS:
                yield from self._recheck(node)
        return bool(due) and self._tally.blocks < MAX_BLOCKS

    def _idle(self) -> Steps[bool]:
        if not self._may_go_on():
            return False
        yield None
        self._current = None
        outcome = yield from self.talk.take(Turn())
        self._tally.pages += bool(outcome.done.requests)
        yield from self._digest(None, outcome)
        return bool(outcome.done.requests or outcome.done.items)

    def _is_due(self, known: Known, asked: Scheduled | None = None) -> bool:
        is_old = clock.now().timestamp() - known.at >= self._site.recheck.total_seconds()
        has_changed = asked is not None and known.kind == "ad" and known.listed != items.listed_digest(asked)
        return known.at < self.since.timestamp() and (is_old or has_changed)

    def _recheck(self, node: Node) -> Steps[None]:
        self._skipped.pop(node.key, None)
        yield from self._read(node)
        while self._now and self._may_go_on() and any(one.parent is node for one in self._now):
            yield from self._read(self._now.take())

    # One request.

    def _read(self, node: Node) -> Steps[None]:
        yield None
        self._current = node
        answers = {} if node.key in self._read_before else self._memory.answers(node.key, self.since)
        self._read_before.add(node.key)
        turn = Turn(saved=node.asked.saved, answers=answers) if node.is_probe else Turn(node.asked.id, answers=answers)
        outcome = yield from self.talk.take(turn)
        self._current = None
        node.captures = self._captures(node, outcome.pages, answers)
        yield from self._digest(node, outcome, was_cached=bool(answers))

    def _captures(self, node: Node, pages: dict[int, Page], cached: Container[int] = ()) -> tuple[Capture, ...]:
        old = self._memory.cache.get(node.key, {})
        note = {"kind": "list", "turn": node.key, "saved": node.asked.saved}
        return tuple(
            Capture(
                page, old[number].at if number in cached else clock.now(), self._site.name, note | {"response": number}
            )
            for number, page in pages.items()
        )

    def _keep(self, node: Node, captures: tuple[Capture, ...]) -> None:
        """The first pages are always asked for anew, since they may be a login."""
        if self._tally.has_ads or self._tally.pages >= _LOGIN_PAGES:
            good = (one for one in captures if signs.by_status(one.page) is None)
            self._memory.cache[node.key] |= {one.note["response"]: one for one in good}

    def _digest(self, node: Node | None, outcome: Outcome, *, was_cached: bool = False) -> Steps[None]:
        memory, tally, done = self._memory, self._tally, outcome.done
        key = node.key if node else _START
        known = memory.pages.get(key)
        tally.stopped = tally.stopped or done.stopped
        entries, problem = items.entries_of(self._site, done.items, outcome.page)
        trouble = self._trouble(node, outcome, problem)
        if trouble:
            self._fail(node, trouble)
        elif memory.problems.pop(key, None) or key in memory.hung:
            memory.hung.discard(key)
            memory.is_dirty = True
        own = self._own_page(node, entries[0], outcome.page) if node and len(entries) == 1 else None
        if node and own:
            self._note_ad(own, node, entries[0])
            yield Batch(entries, _evidence(node, own))
        elif node and known and known.kind == "ad" and not entries:
            self._note_no_ad(node, known, outcome, is_trouble=bool(trouble))
        elif node and not trouble and outcome.pages:
            self._note_other(node, outcome, has_ads=bool(entries))
        if node and not own and not trouble:
            self._keep(node, node.captures)
        is_ads = node and (own or (known and known.kind == "ad") or self._looks_like_an_ad(node))
        tally.pages += bool(node and not is_ads)
        has_news, shows_known = self._admit(node, done.requests)
        if entries and not own:
            digests = [digest(f"{one.link} {one.id}".encode()) for one in entries]
            is_new = [one not in memory.inline for one in digests]
            has_news, shows_known = has_news or any(is_new), True
            tally.inline.update(digests)
            memory.inline.update(digests)
            memory.is_dirty |= any(is_new)
            if was_cached:  # its fields may be older than those that a quick scan has stored since
                entries = [
                    one if new else Entry(one.link, id=one.id, unchanged=True)
                    for one, new in zip(entries, is_new, strict=True)
                ]
            tally.has_ads = True
            yield Batch(entries, _evidence(node, node) if node else ())
        if node:
            node.quiet = 0 if has_news else (node.parent.quiet if node.parent else 0) + shows_known
            if shows_known:
                self._note_leads(node)

    def _trouble(self, node: Node | None, outcome: Outcome, problem: str | None) -> Trouble | None:
        known = self._memory.pages.get(node.key) if node else None
        is_needed = node is None or (node.parent is None and not node.is_probe) or bool(known and known.kind == "list")
        if (failure := outcome.failure) and failure.kind in ("origin", "robots") and not is_needed:
            if not (known and known.kind == "ad" and failure.redirected_to):
                self._refuse(
                    f"{node.asked.request.url[:200]}: {failure}" if node and failure.kind == "robots" else str(failure)
                )
            return None
        may_be_other = bool(
            node and not is_needed and not (known and known.kind == "ad") and not self._looks_like_an_ad(node)
        )
        found = signs.trouble(
            self._site,
            outcome,
            is_start=bool(node and not node.parent and not node.is_probe),
            may_be_other=may_be_other,
        )
        return found or (Trouble("spider", problem) if problem else None)

    def _fail(self, node: Node | None, trouble: Trouble) -> None:
        tally, memory = self._tally, self._memory
        if node:
            trouble = replace(
                trouble, message=f"{self._site.secrets.hide(node.asked.saved['url'])[:300]}: {trouble.message}"
            )
        key = node.key if node else _START
        tally.troubles[key] = trouble, node.captures if node else ()
        tally.blocks += trouble.kind == "blocked" and "HTTP" not in trouble.message
        lineage = list(islice(node.lineage(), _STEPS_TO_AN_AD)) if node else []
        rechecked = [one for one in lineage if one.key in tally.doubts or self._is_known_ad(one.key)]
        for one in rechecked:
            tally.doubts.pop(one.key, None)
        tally.lacks_lists |= not (rechecked or (node and self._looks_like_an_ad(node)))
        memory.problems[key], memory.is_dirty = (trouble.kind, trouble.message), True

    def _refuse(self, why: str) -> None:
        self._tally.refusals.append(self._site.secrets.hide(why))

    def _is_known_ad(self, key: int) -> bool:
        return key in self._memory.pages and self._memory.pages[key].kind == "ad"

    def _looks_like_an_ad(self, node: Node) -> bool:
        callback = node.asked.callback
        return callback in self._ad_callbacks and callback not in self._list_callbacks and not node.is_paging

    def _admit(self, parent: Node | None, requests: list[Scheduled]) -> tuple[bool, bool]:
        """Returns whether any request is new, and whether any is for a known ad."""
        memory, tally, has_news, shows_known = self._memory, self._tally, False, False
        if parent and parent.is_probe and parent.is_ad:
            return False, False  # a page that no list shows must not lead the run on
        via = (parent.key if parent.is_ad else parent.via) if parent else None
        for asked in requests:
            url = asked.request.url
            node = Node(
                asked, items.page_key(self._site, asked.request), parent, parent.depth + 1 if parent else 0, via
            )
            if not (url.startswith("data:") or self.talk.origins.allows(url)):
                self._note_outside(node)
                continue
            known = memory.pages.get(node.key)
            tally.met.add(node.key)
            if parent:
                parent.children += 1
            if node.key in memory.hung:
                self._last.append(node)
            elif parent and known and known.kind in ("ad", "dud") and node.key not in self._read_before:
                self._skipped[node.key] = node
                memory.is_dirty |= (known.via, known.missed_at) != (via, None)
                known.via, known.missed_at = via, None
            else:
                self._now.add(node)
            has_news |= known is None and node.key not in memory.waiting and node.key not in memory.problems
            shows_known |= self._is_known_ad(node.key)
        tally.has_ads |= shows_known
        return has_news, shows_known

    def _note_outside(self, node: Node) -> None:
        url = node.asked.request.url
        hint = self.talk.origins.hint(url)
        why = (
            f"outside the site's origins. To allow it, add `{hint}`" if url.startswith("http") else "not http or https"
        )
        known = self._memory.pages.get(node.key)
        if known and known.kind in ("list", "ad"):
            self._fail(node, Trouble("origin", why))
            self._tally.lacks_lists = True
        elif not self.talk.opened.allowed_domains or not url.startswith("http") or self.talk.is_in_domains(url):
            self._refuse(f"{url[:200]}: {why}")

    # What a page turned out to be.

    def _own_page(self, node: Node, entry: Entry, page: Page | None) -> Node | None:
        """The request that is this ad's alone, so that a later run can leave it out: `node`, or one that led to it."""
        found = None
        for one in islice(node.lineage(), _STEPS_TO_AN_AD):
            if one is not node and one.is_ad:
                break
            if one.is_probe:
                return one
            if one.parent is None:
                break
            urls = (one.asked.request.url, *(capture.page.url for capture in one.captures[:1]))
            is_alone = not one.is_paging and (one is node or one.children == 1)
            if (
                items.is_same_page(self._site, entry, *urls)
                or (is_alone and items.names_the_ad(entry, one.asked.request))
                or (one is node and is_alone and not one.asked.dont_filter and items.was_given(entry, one.asked))
            ):
                found = one
        return found

    def _note_ad(self, own: Node, node: Node, entry: Entry) -> None:
        memory, tally, asked = self._memory, self._tally, own.asked
        old = memory.pages.get(own.key)
        for one in node.lineage():
            memory.pages.pop(one.key, None)
            memory.cache.pop(one.key, None)
            tally.doubts.pop(one.key, None)
            self._ad_callbacks.add(one.asked.callback)
            one.is_ad = True
            if one is own:
                break
        saved = asked.saved if asked.request.method == "GET" else None
        if saved and len(orjson.dumps(saved)) > _LONGEST_SAVED:
            saved = {name: saved[name] for name in ("url", "method")}
        known = Known(
            "ad",
            asked.callback,
            clock.now().timestamp(),
            entry.link,
            entry.id,
            items.listed_digest(asked),
            saved,
            own.via,
        )
        memory.pages[own.key] = (
            replace(old, at=known.at, link=known.link, id=known.id) if own.is_probe and old else known
        )
        memory.is_dirty = True
        tally.is_sound |= "title" in entry.fields
        if own.parent:
            tally.has_ads = True
            self._note_leads(own.parent)

    def _note_no_ad(self, node: Node, known: Known, outcome: Outcome, *, is_trouble: bool) -> None:
        """A known ad's page gave no item. A later request of its own may yet do so."""
        if is_trouble:
            return
        doubt = signs.doubt(self._site, outcome, is_read="callback" in node.asked.saved or not node.is_probe)
        if doubt:
            self._tally.doubts[node.key] = replace(doubt, is_listed=not node.is_probe)
        else:
            known.at, self._memory.is_dirty = clock.now().timestamp(), True

    def _note_other(self, node: Node, outcome: Outcome, *, has_ads: bool) -> None:
        memory, page = self._memory, outcome.page
        old = memory.pages.get(node.key)
        is_barren = not has_ads and not outcome.done.requests
        is_dud = is_barren and (self._looks_like_an_ad(node) or (outcome.done.dropped == 1 and not node.is_paging))
        if is_dud and page and page.status < 300:
            memory.pages[node.key] = Known("dud", node.asked.callback, clock.now().timestamp())
            if not outcome.done.dropped and (doubt := signs.doubt(self._site, outcome, is_read=True)):
                self._tally.doubts[node.key] = doubt
        elif old is None or old.kind in ("ad", "dud"):
            memory.pages[node.key] = Known(
                "other" if is_barren else "list", node.asked.callback, clock.now().timestamp()
            )
        memory.is_dirty |= old is not memory.pages.get(node.key)
        if has_ads or len(outcome.done.requests) > 1:
            self._list_callbacks.add(node.asked.callback)
        if is_barren and page and not self._tally.has_ads:
            self._tally.says_empty |= signs.says_empty(self._site, page)

    def _note_leads(self, node: Node) -> None:
        for one in node.lineage():
            if one.key in self._tally.leads:
                break
            self._tally.leads.add(one.key)

    # The end of a run.

    def _missing(self) -> list[int]:
        met, since = self._tally.met | self._memory.seen, self.since.timestamp()
        return [
            key
            for key, known in self._memory.pages.items()
            if known.kind == "ad" and key not in met and (known.at < since or known.missed_at)
        ]

    @property
    def _is_whole(self) -> bool:
        """Whether the run has shown all that the board offers."""
        tally = self._tally
        is_cut = tally.stopped or tally.is_too_deep or tally.lacks_lists or tally.blocks >= MAX_BLOCKS
        return not is_cut and (tally.has_ads or tally.says_empty)

    def _ask_after_missing(self) -> Steps[None]:
        memory, missing, is_whole = self._memory, self._missing(), self._is_whole
        are_all_few = not self._tally.has_ads and len(missing) < MANY_GONE
        for key in missing:
            known = memory.pages[key]
            if known.saved is None:
                if not self._tally.lacks_lists:
                    del memory.pages[key]  # it closes as an ad with no page does
                continue
            is_news = known.missed_at is None and (is_whole or are_all_few)
            if (is_news or self._is_due(known)) and self._tally.blocks < MAX_BLOCKS:
                asked = Scheduled(-1, Request(known.saved["url"]), known.callback, 0, True, known.saved, ())
                yield from self._recheck(Node(asked, key, None, is_probe=True))
            if is_whole and key in memory.pages and key not in self._tally.doubts:
                memory.pages[key].missed_at = known.missed_at or clock.now().timestamp()

    def _settle(self) -> Steps[None]:
        """Closes the ads that are gone, and lists all others."""
        memory, tally = self._memory, self._tally
        is_wave = sum(doubt.is_listed for doubt in tally.doubts.values()) >= MANY_GONE
        if is_wave or not all(doubt.is_plain for doubt in tally.doubts.values()):
            for node in list(islice((one for one in self._skipped.values() if self._is_known_ad(one.key)), WITNESSES)):
                if not tally.is_sound:
                    yield from self._recheck(node)
        gone = self._gone(is_wave)
        ads = {key: known for key, known in memory.pages.items() if known.kind == "ad"}
        entries = [Entry(known.link, id=known.id, unchanged=True) for key, known in ads.items() if key not in gone]
        # Most of a site's ads together are left out instead, so that they are held as any list's would be.
        if len(gone) < MANY_GONE or 2 * len(gone) <= len(ads):
            entries += [Entry(ads[key].link, id=ads[key].id, gone=reason) for key, reason in gone.items()]
        elif not self._is_whole:
            gone = {}
        for key in gone:
            del memory.pages[key]
        for start in range(0, len(entries), 1000):
            yield Batch(entries[start : start + 1000])

    def _gone(self, is_wave: bool) -> dict[int, str]:
        memory, tally, site = self._memory, self._tally, self._site
        gone: dict[int, str] = {}
        is_alone = not any(known.kind == "ad" and key in tally.met for key, known in memory.pages.items())
        for key, doubt in tally.doubts.items():
            known = memory.pages[key]
            if (
                tally.is_sound
                or (doubt.is_plain and not (is_wave and doubt.is_listed))
                or (is_alone and self._is_whole)
            ):
                gone |= {key: doubt.reason} if known.kind == "ad" else {}
                continue
            message = f"{doubt.url}: {doubt.reason}, and no other ad's page gives one. Check {known.callback}"
            tally.troubles[key] = Trouble("spider", site.secrets.hide(message)), ()
            memory.problems[key] = "spider", site.secrets.hide(message)
            if known.kind == "dud":
                del memory.pages[key]
        unlisted = {key: one.missed_at for key, one in memory.pages.items() if one.missed_at and key not in gone}
        if site.unlisted is not None and self._is_whole:
            before = clock.now().timestamp() - site.unlisted.total_seconds()
            gone |= {
                key: "it has left its list, and `unlisted` has passed" for key, at in unlisted.items() if at <= before
            }
        elif unlisted and site.unlisted is None:
            count = f"{len(unlisted):,} ads have" if len(unlisted) > 1 else "1 ad has"
            self.notes.append(f"{count} left its lists, but not its pages, and can stay for ever. Set `unlisted: 3d`")
        return gone

    def _finish(self) -> Batch:
        memory, tally = self._memory, self._tally
        if self._is_whole:
            kept = tally.met | memory.seen
            memory.pages = {key: one for key, one in memory.pages.items() if one.kind == "ad" or key in kept}
            memory.inline = tally.inline
            for key, known in memory.pages.items():
                if known.kind in ("list", "other"):
                    known.kind = "list" if key in tally.leads else "other"
        memory.problems = {key: (one.kind, one.message) for key, (one, _) in tally.troubles.items()}
        memory.end_run()
        end: End = "depth" if tally.is_too_deep else "stopped" if tally.stopped else "end"
        batch = self._report(Batch(caught_up=True, end=end))
        if tally.has_ads or (tally.says_empty and not batch.skipped):
            return batch
        why = "".join(f": {refusal}" for refusal in tally.refusals[:1]) or ", and no page says that there are no jobs"
        why = f", and stopped: {tally.stopped}" if tally.stopped else why
        return Batch(captures=batch.captures, trouble=batch.skipped or Trouble("spider", f"it gave no items{why}"))

    def _report(self, batch: Batch) -> Batch:
        """With the run's troubles, and those of earlier runs on pages that this one has not read."""
        tally, problems = self._tally, self._memory.problems
        if tally.refusals and tally.has_ads:
            more = f" (and {len(tally.refusals) - 1:,} more)" if len(tally.refusals) > 1 else ""
            self.notes.append(f"a request was not made{more}: {tally.refusals[0]}")
        if not problems:
            return batch
        trouble, captures = next(iter(tally.troubles.values()), (Trouble(*next(iter(problems.values()))), ()))
        more = f" (and {len(problems) - 1:,} more)" if len(problems) > 1 else ""
        return replace(batch, captures=captures, skipped=replace(trouble, message=trouble.message + more))


def _evidence(node: Node, own: Node) -> tuple[Capture, ...]:
    """The pages from `own` down to `node`, and as many before as a replay needs to get there."""
    chain: list[Node] = []
    for one in islice(node.lineage(), 2 * _STEPS_TO_AN_AD):
        chain.append(one)
        if own in chain and "callback" in one.asked.saved:
            break
    return tuple(capture for one in reversed(chain) for capture in one.captures)
