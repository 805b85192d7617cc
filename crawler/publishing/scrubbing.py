"""Masks what erased ads left in pages that other ads need: their rows in lists, and links to them.

Each masked page is read again, and is kept only if it gives the other ads what it gave before.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache

from crawler.config.site import Site
from crawler.cycle.context import StepContext
from crawler.duplicates.names import plain
from crawler.extraction.decoding import decode_with_name
from crawler.extraction.document import Document
from crawler.extraction.limits import Unreadable
from crawler.extraction.lists import row_texts
from crawler.extraction.masking import RUN, Masker, Run, Words
from crawler.extraction.records import Page
from crawler.extraction.sitemaps import gunzip
from crawler.extraction.text import element_text
from crawler.fetching.results import FetchFailed
from crawler.sources.kinds import pages_of, source_of
from crawler.sources.source import KeyedEntry, Source
from crawler.storage import ads, blocks, erasure
from crawler.storage.blocks import Block
from crawler.storage.keys import address, url_key
from crawler.storage.warc import Capture

FEW_ADS = 200
"""The texts of so many are sought in all their site's lists, which finds them where today's selectors read nothing."""

_WORDS = Words(lru_cache(2**16)(plain))


@dataclass
class _Plan:
    """What to mask in the captures of one page."""

    erased: set[Run] = field(default_factory=set)
    needed: list[str] = field(default_factory=list)
    """The texts of other ads. What they share with an erased one stays."""
    beside: list[str] = field(default_factory=list)
    """Likewise, what no selector reads of their rows. It does not spare a block's own words."""
    links: list[str] = field(default_factory=list)


class Scrubber:
    def __init__(self, context: StepContext, standing: Sequence[Block], pending: Mapping[int, int]) -> None:
        self._context = context
        self._blocks = standing
        self._pending = pending
        self._sites = erasure.sites(context.db, standing, context.code)
        phrases = [_WORDS.of(block.value) for block in standing if block.kind != "url"]
        self._named = {words[at : at + RUN] for words in phrases for at in range(max(len(words) - RUN, 0) + 1)} - {()}
        self._of_site = lru_cache(16)(self._runs_of_site)
        self._last: Source | None = None
        self.emptied = 0
        """Pages that could not be masked."""

    def list_page(self, captures: Sequence[Capture], owners: Iterable[int]) -> list[Capture]:
        """`owners` are the other ads that point to it."""
        site_id, site = self._site(captures)
        if site_id not in self._sites and not self._may_name(captures, site):
            return list(captures)
        entries = self._entries(site, captures)
        erased = erasure.by_keys(self._context.db, self._blocks, (entry.key for entry in entries))
        if site and erased:
            source = self._source(site)
            captures = source.without(captures, lambda entry: any(one.key in erased for one in source.keyed([entry])))
        others = {one.key: one.entry for one in entries if one.key not in erased}
        plan = _Plan(self._of_site(site_id) | self._runs_of(erased.values()))
        if site and site_id in self._sites:
            plan.erased = plan.erased.union(*(self._linked(site, capture.page) for capture in captures))
        plan.needed += (text for ad in ads.load(self._context.db, owners) for text in ad.listed.values())
        rows = {link: texts for capture in captures if site for link, texts in row_texts(site, capture.page).items()}
        for one in entries:
            texts = rows.get(one.entry.link, [])
            plan.links += filter(None, (one.entry.link, one.entry.fetch))
            plan.needed.append(one.entry.id or "")
            if one.key in erased:
                plan.erased |= _runs_in(one.entry.fields) | _WORDS.covering(
                    t for t in texts if t.strip() not in one.entry.link
                )
            else:
                plan.needed += one.entry.fields.values()
                plan.beside += texts

        def is_sound(masked: Sequence[Capture], runs: set[Run]) -> bool:
            again = {one.key: one.entry for one in self._entries(site, masked)}
            left = (text for key in erased.keys() & again.keys() for text in again[key].fields.values())
            texts = (re.sub(r"https?://\S+", " ", text) for text in left)
            return again.items() >= others.items() and not _WORDS.within(texts, {run for run in runs if len(run) > 1})

        return self._masked(captures, site, plan, is_sound, is_shown=bool(erased))

    def checkpoint(self, captures: Sequence[Capture]) -> list[Capture | None]:
        """A run goes on from these, and would publish a mask. So a cached page goes instead, to be fetched again."""
        site_id, site = self._site(captures)
        if site and not site.is_link_crawl and site_id in self._sites:
            source, erased = self._source(site), erasure.keys_of_site(self._context.db, self._blocks, site_id)
            captures = source.without(captures, lambda entry: any(one.key in erased for one in source.keyed([entry])))
        return [None if self._shows_erased(capture) else capture for capture in captures]

    def _shows_erased(self, capture: Capture) -> bool:
        site_id, site = self._site([capture])
        if capture.page.url.startswith("urn:"):  # the source's own record, and no page
            return False
        runs = self._of_site(site_id) | (self._linked(site, capture.page) if site and site_id in self._sites else set())
        if not runs and not self._may_name([capture], site):
            return False
        text = _decoded(capture.page, site)[0]
        return Masker(text, _WORDS).masked(runs, self._named, (), in_tags=True) != text

    def ad_page(self, captures: Sequence[Capture], ad_id: int | None) -> list[Capture]:
        site_id, site = self._site(captures)
        plan = _Plan()
        if site and site_id in self._sites:
            for capture in captures:
                plan.erased |= self._linked(site, capture.page)
        if not plan.erased and not self._may_name(captures, site):
            return list(captures)
        ad = next(iter(blocks.suspects(self._context.db, filter(None, [ad_id]))), None)
        plan.needed += ad.raw.values() if ad else ()
        plan.links += (capture.page.url for capture in captures)

        def read(pages: Sequence[Capture]) -> object:
            with suppress(FetchFailed):
                if site and ad:
                    found = pages_of(site).replay([page.revealed(site.secrets) for page in pages], ad.link, {})
                    return found.outcome, found.fields
            return None

        return self._masked(captures, site, plan, lambda masked, _: read(masked) == read(captures), is_shown=False)

    def _masked(
        self,
        captures: Sequence[Capture],
        site: Site | None,
        plan: _Plan,
        is_sound: Callable[[Sequence[Capture], set[Run]], bool],
        *,
        is_shown: bool,
    ) -> list[Capture]:
        named = self._named - _WORDS.within(plan.needed, self._named)
        runs = plan.erased - _WORDS.within([*plan.needed, *plan.beside], plan.erased)
        if not named and not runs:
            return list(captures)
        decoded = [_decoded(capture.page, site) for capture in captures]
        maskers = [Masker(text, _WORDS) for text, _ in decoded]
        for in_tags in (True, False):
            masked = list(captures)
            for index, (text, encoding) in enumerate(decoded):
                if (new := maskers[index].masked(runs, named, plan.links, in_tags=in_tags)) != text:
                    masked[index] = _with_body(captures[index], new.encode(encoding, "xmlcharrefreplace"))
            if (masked == list(captures) and not is_shown) or is_sound(masked, runs | named):
                return masked
        self.emptied += 1
        return [_with_body(capture, b"") for capture in captures]

    def _site(self, captures: Sequence[Capture]) -> tuple[int, Site | None]:
        site_id = self._context.site_ids.get(captures[0].site)
        if site_id is None:  # stored under a name that `was` has since replaced
            renamed = (key for key in self._sites if (one := self._context.sites.get(key)) and one.key_name)
            site_id = next(renamed, 0)
        return site_id, self._context.sites.get(site_id)

    def _source(self, site: Site) -> Source:
        """The last one is kept, since a spider's starts a process."""
        if self._last is None or self._last.site is not site:
            self._last = source_of(site, self._context.code)
        return self._last

    def _entries(self, site: Site | None, captures: Sequence[Capture]) -> tuple[KeyedEntry, ...]:
        if site is None or site.is_link_crawl:
            return ()
        source = self._source(site)
        try:
            return source.keyed(source.replay([capture.revealed(site.secrets) for capture in captures]))
        except (FetchFailed, Unreadable):
            return ()

    def _linked(self, site: Site, page: Page) -> set[Run]:
        """What a page may show of the erased ads that it links to, as under "Similar jobs"."""
        anchors: dict[int, list[str]] = {}
        with suppress(Unreadable):
            document = Document(page, site.encoding)
            for link in document.tags("a") if document.is_html else ():
                if (url := document.resolve(link.attrs.sget("href"))) and (url := address(site, url)):
                    anchors.setdefault(url_key(self._context.code, site, url), []).append(element_text(link))
        erased = erasure.by_keys(self._context.db, self._blocks, anchors) if anchors else {}
        return self._runs_of(erased.values()) | _WORDS.covering(text for key in erased for text in anchors[key])

    def _runs_of_site(self, site_id: int) -> set[Run]:
        ids = [key for key in self._pending if self._pending[key] == site_id]
        return self._runs_of(ids) if len(ids) <= FEW_ADS else set()

    def _runs_of(self, ids: Iterable[int]) -> set[Run]:
        db, wanted = self._context.db, [key for key in ids if key in self._pending]
        if not wanted:
            return set()
        texts = [*(ad.raw for ad in blocks.suspects(db, wanted)), *(ad.listed for ad in ads.load(db, wanted))]
        return set().union(*map(_runs_in, texts))

    def _may_name(self, captures: Sequence[Capture], site: Site | None) -> bool:
        """Spares most pages the search for a block's words."""
        longest = [max(run, key=len) for run in self._named]
        for capture in captures if longest else ():
            text = _decoded(capture.page, site)[0]
            # An escape may spell any letter but an ASCII one, and `plain` drops accents.
            escaped, text = re.search(r"\\u(?!00[0-7])|&#|&[a-zA-Z][a-z]{3,5};", text), plain(text)
            if any(word in text for word in longest) or (escaped and self._is_beyond_ascii):
                return True
        return False

    @property
    def _is_beyond_ascii(self) -> bool:
        return not all(block.value.isascii() for block in self._blocks)


def _runs_in(fields: Mapping[str, str]) -> set[Run]:
    links = re.findall(r'href="(?:mailto:|tel:)?([^"]*)"', fields.get("description_html", ""))
    return _WORDS.covering([*(text for name, text in fields.items() if name != "description_html"), *links])


def _decoded(page: Page, site: Site | None) -> tuple[str, str]:
    """A PDF or a picture has no text to mask."""
    with suppress(Unreadable):
        page = gunzip(page)
    text, encoding = decode_with_name(page, site.encoding if site else None)
    if encoding.startswith(("utf-16", "utf-32")):
        return text, encoding[:6]  # which writes a byte order mark
    return "" if "\0" in text[:1024] or text.startswith("%PDF-") else text, encoding


def _with_body(capture: Capture, body: bytes) -> Capture:
    return replace(capture, page=replace(capture.page, body=body))
