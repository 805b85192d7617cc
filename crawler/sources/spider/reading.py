"""What each response of a run turns out to be: an ad's own page, a list, or trouble."""

from dataclasses import replace
from itertools import islice

import orjson

from crawler.config import clock
from crawler.config.site import Site
from crawler.extraction.records import Entry
from crawler.fetching.user_scrapy.messages import Scheduled
from crawler.sources.source import Trouble
from crawler.sources.spider import items, signs
from crawler.sources.spider.conversation import Conversation, Outcome
from crawler.sources.spider.frontier import Node
from crawler.sources.spider.memory import Known, Memory
from crawler.sources.spider.tally import Batch, Tally
from crawler.storage.keys import digest
from crawler.storage.warc import Capture

_LOGIN_PAGES = 5
_STEPS_TO_AN_AD = 4
_LONGEST_SAVED = 2000
_NO_REQUEST = 0
"""The key for what the spider does as it starts, idles and closes."""


class Reader:
    def __init__(self, site: Site, memory: Memory, tally: Tally, talk: Conversation) -> None:
        self._site = site
        self._memory = memory
        self._tally = tally
        self._talk = talk
        self._ad_callbacks = {one.callback for one in memory.pages.values() if one.kind == "ad"}
        self._list_callbacks = {one.callback for one in memory.pages.values() if one.kind == "list"}

    def read(self, node: Node | None, outcome: Outcome, *, was_cached: bool = False) -> Batch | None:
        """Notes the outcome, and queues the requests that it holds. Returns its ads."""
        tally = self._tally
        tally.stopped = tally.stopped or outcome.done.stopped
        entries, problem = items.entries_of(self._site, outcome.done.items, outcome.page)
        trouble = self._trouble(node, outcome, problem)
        if node and node.is_probe:
            return self._read_probe(node, outcome, entries, trouble)
        was_ad = bool(node and self._memory.is_ad(node.key))
        if was_ad and not any("title" in entry.fields for entry in entries):
            entries = []
        self._note_trouble(node, trouble)
        own = self._own_page(node, entries[0]) if node and len(entries) == 1 else None
        if node and own:
            self._note_ad(own, node, entries[0])
        elif node and not trouble:
            if was_ad and not entries:
                self._note_no_ad(node, outcome)
            elif outcome.pages:
                self._note_other(node, outcome, has_ads=bool(entries))
            self.keep(node, node.captures)
        tally.pages += bool(node and not (own or was_ad or self.looks_like_an_ad(node)))
        has_news, shows_known = self._queue(node, outcome.done.requests)
        if entries and not own:
            entries, has_new_ads = self._note_inline(entries, was_cached=was_cached)
            has_news, shows_known = has_news or has_new_ads, True
        if node:
            node.quiet = 0 if has_news else (node.parent.quiet if node.parent else 0) + shows_known
            self._note_leads(node if shows_known else None)
        return Batch(entries, _evidence(node, own or node) if node else ()) if entries else None

    def keep(self, node: Node, captures: tuple[Capture, ...]) -> None:
        """For a run that goes on in the next cycle. Its first pages are asked for anew, since they may be a login."""
        if self._tally.has_ads or self._tally.pages >= _LOGIN_PAGES:
            good = (one for one in captures if signs.by_status(one.page) is None)
            self._memory.cache[node.key] |= {one.note["response"]: one for one in good}

    def looks_like_an_ad(self, node: Node) -> bool:
        callback = node.asked.callback
        return callback in self._ad_callbacks and callback not in self._list_callbacks and not node.is_paging

    # Trouble.

    def _trouble(self, node: Node | None, outcome: Outcome, problem: str | None) -> Trouble | None:
        known, failure = self._memory.pages.get(node.key) if node else None, outcome.failure
        kind = known.kind if known else None
        is_start = node is None or (node.parent is None and not node.is_probe)
        if node and failure and failure.kind in ("origin", "robots") and not is_start and kind != "list":
            if not (kind == "ad" and failure.redirected_to):
                self._refuse(f"{node.url}: {failure}" if failure.kind == "robots" else str(failure))
            return None
        may_be_other = bool(node and not is_start and kind not in ("list", "ad") and not self.looks_like_an_ad(node))
        found = signs.trouble(self._site, outcome, is_start=is_start, may_be_other=may_be_other)
        return found or (Trouble("spider", problem) if problem else None)

    def _note_trouble(self, node: Node | None, trouble: Trouble | None) -> None:
        memory, key = self._memory, node.key if node else _NO_REQUEST
        if trouble:
            self.fail(node, trouble)
        elif key not in self._tally.troubles and (key in memory.problems or key in memory.hung):
            memory.problems.pop(key, None)
            memory.hung.discard(key)
            memory.is_dirty = True

    def fail(self, node: Node | None, trouble: Trouble) -> None:
        tally, memory, key = self._tally, self._memory, node.key if node else _NO_REQUEST
        tally.blocks += signs.is_block_page(trouble)
        if node:
            trouble = replace(trouble, message=self._site.secrets.hide(f"{node.url}: ") + trouble.message)
        tally.troubles[key] = trouble, node.captures if node else ()
        rechecked = [one for one in islice(node.lineage(), _STEPS_TO_AN_AD) if memory.is_ad(one.key)] if node else []
        for one in rechecked:
            tally.doubts.pop(one.key, None)
        tally.lacks_lists |= not (rechecked or (node and self.looks_like_an_ad(node)))
        memory.problems[key], memory.is_dirty = (trouble.kind, trouble.message), True

    def _refuse(self, why: str) -> None:
        self._tally.refusals.append(self._site.secrets.hide(why))

    # Requests.

    def _queue(self, parent: Node | None, requests: list[Scheduled]) -> tuple[bool, bool]:
        """Returns whether any request is new, and whether any is for a known ad."""
        memory, tally, has_news, shows_known = self._memory, self._tally, False, False
        via = (parent.key if parent.is_ad else parent.via) if parent else None
        for asked in requests:
            url, key = asked.request.url, items.page_key(self._site, asked.request)
            node, known = Node(asked, key, parent, parent.depth + 1 if parent else 0, via), memory.pages.get(key)
            if not (url.startswith("data:") or self._talk.origins.allows(url)):
                self._note_outside(node)
                continue
            tally.met.add(key)
            if parent:
                parent.children += 1
            if key in memory.hung:
                tally.hung.append(node)
            elif parent and known and known.kind in ("ad", "dud"):
                if key not in tally.read:
                    tally.known[key] = node
                memory.is_dirty |= (known.via, known.missed_at) != (via, None)
                known.via, known.missed_at = via, None
            else:
                tally.queue.add(node)
            has_news |= known is None and key not in memory.waiting and key not in memory.problems
            shows_known |= memory.is_ad(key)
        tally.has_ads |= shows_known
        return has_news, shows_known

    def _note_outside(self, node: Node) -> None:
        """What `allowed_domains` keeps out goes without a word, as in Scrapy."""
        talk, url, known = self._talk, node.asked.request.url, self._memory.pages.get(node.key)
        is_http = url.startswith("http")
        why = f"outside the site's origins. To allow it, add `{talk.origins.hint(url)}`"
        if known and known.kind in ("list", "ad"):
            self.fail(node, Trouble("origin", why))
            self._tally.lacks_lists = True
        elif not (is_http and talk.opened.allowed_domains) or talk.is_in_domains(url):
            self._refuse(f"{node.url}: {why if is_http else 'not an http or https URL'}")

    # Pages.

    def _own_page(self, node: Node, entry: Entry) -> Node | None:
        """The request that is this ad's alone, so that a later run can leave it out: `node`, or one that led to it."""
        found = None
        for one in islice(node.lineage(), _STEPS_TO_AN_AD):
            if one.parent is None or (one is not node and one.is_ad):
                break
            asked, is_alone = one.asked, not one.is_paging and (one is node or one.children == 1)
            urls = (asked.request.url, *(capture.page.url for capture in one.captures[:1]))
            is_named = is_alone and items.names_the_ad(entry, asked.request)
            is_told = is_alone and one is node and not asked.dont_filter and items.was_given(entry, asked)
            if is_named or is_told or items.is_same_page(self._site, entry, *urls):
                found = one
        return found

    def _note_ad(self, own: Node, node: Node, entry: Entry) -> None:
        memory, tally, asked = self._memory, self._tally, own.asked
        tally.reads_ads |= "title" in entry.fields
        tally.reads_ads_again |= memory.is_ad(own.key)
        for one in node.lineage():
            for by_key in (memory.pages, memory.cache, tally.doubts):
                by_key.pop(one.key, None)
            self._ad_callbacks.add(one.asked.callback)
            one.is_ad = True
            if one is own:
                break
        saved = asked.saved if asked.request.method == "GET" else None
        # One that takes more requests, or has long arguments, is later asked for its status alone.
        if saved and (own is not node or len(orjson.dumps(saved)) > _LONGEST_SAVED):
            saved = {name: saved[name] for name in ("url", "method", "like")}
        words = signs.closing_digest(self._site, own.captures[0].page) if own.captures else 0
        listed, now = items.listed_digest(asked), clock.now().timestamp()
        memory.pages[own.key] = Known("ad", asked.callback, now, entry.link, entry.id, listed, words, saved, own.via)
        memory.is_dirty = tally.has_ads = True
        self._note_leads(own.parent)

    def _note_no_ad(self, node: Node, outcome: Outcome) -> None:
        """A known ad's page gave no item. A request that it led to may yet do so."""
        if doubt := signs.doubt(self._site, outcome):
            self._tally.doubts[node.key] = doubt
        else:
            self._memory.touch(node.key)

    def _read_probe(self, node: Node, outcome: Outcome, entries: list[Entry], trouble: Trouble | None) -> Batch | None:
        """The spider would not have asked for this page, so what goes wrong on it is no fault of the site's."""
        tally, known, page = self._tally, self._memory.pages[node.key], outcome.page
        if trouble and trouble.kind != "spider":
            tally.blocks += signs.is_block_page(trouble)
            known.at = 0
            return None
        own = [one for one in entries if "title" in one.fields and items.is_same_page(self._site, one, known.link)]
        doubt = signs.doubt(self._site, outcome)
        has_notice = (
            page and page.status < 300 and signs.closing_digest(self._site, page) not in (0, known.closing_words)
        )
        # With no callback to read it, a page that is still there says nothing.
        is_gone = "callback" in node.asked.saved or not page or page.status >= 300 or signs.is_sent_away(node.url, page)
        if doubt and (has_notice or (is_gone and not own)):
            if has_notice and not doubt.is_plain:
                doubt = replace(
                    doubt, reason="it has left its list, and its page says that it is closed", is_plain=True
                )
            tally.doubts[node.key] = replace(doubt, is_listed=False)
            self.keep(node, node.captures)
            return None
        self._memory.touch(node.key)
        return Batch(own, node.captures) if own else None

    def _note_other(self, node: Node, outcome: Outcome, *, has_ads: bool) -> None:
        memory, tally, done, page = self._memory, self._tally, outcome.done, outcome.page
        old, callback, now = memory.pages.get(node.key), node.asked.callback, clock.now().timestamp()
        is_barren = not has_ads and not done.requests
        if page and is_barren and (self.looks_like_an_ad(node) or (done.dropped == 1 and not node.is_paging)):
            # A page that is not found may only be late, so the next sweep asks again.
            memory.pages[node.key] = Known("dud", callback, now if page.status < 300 else 0)
            if page.status < 300 and not done.dropped and (doubt := signs.doubt(self._site, outcome)):
                tally.doubts[node.key] = doubt
        elif old is None or old.kind in ("ad", "dud"):
            memory.pages[node.key] = Known("other" if is_barren else "list", callback, now)
        memory.is_dirty |= old is not memory.pages.get(node.key)
        if has_ads or len(done.requests) > 1:
            self._list_callbacks.add(callback)
        if page and is_barren and not tally.has_ads:
            tally.says_empty |= signs.says_empty(self._site, page)

    def _note_inline(self, entries: list[Entry], *, was_cached: bool) -> tuple[list[Entry], bool]:
        """For ads that a list gives whole. Returns their entries, and whether any is new."""
        memory, tally = self._memory, self._tally
        digests = [digest(f"{one.link} {one.id}".encode()) for one in entries]
        new = set(digests) - memory.inline
        tally.inline.update(digests)
        memory.inline |= new
        memory.is_dirty |= bool(new)
        tally.has_ads = True
        if was_cached:  # a quick scan may have stored newer fields since
            pairs = zip(entries, digests, strict=True)
            entries = [one if key in new else Entry(one.link, id=one.id, unchanged=True) for one, key in pairs]
        return entries, bool(new)

    def _note_leads(self, node: Node | None) -> None:
        for one in node.lineage() if node else ():
            if one.key in self._tally.leads:
                break
            self._tally.leads.add(one.key)


def _evidence(node: Node, own: Node) -> tuple[Capture, ...]:
    """The pages from `own` down to `node`, and as many before as a replay needs to get there."""
    chain: list[Node] = []
    for one in islice(node.lineage(), 2 * _STEPS_TO_AN_AD):
        chain.append(one)
        if own in chain and "callback" in one.asked.saved:
            break
    return tuple(capture for one in reversed(chain) for capture in one.captures)
