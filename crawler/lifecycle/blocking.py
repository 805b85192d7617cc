"""Which ads a block keeps out: those that match it, and their copies."""

import html
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache

from crawler.classifier.companies import company_code
from crawler.duplicates.match import Fingerprint
from crawler.duplicates.names import company_key, plain, squeeze, title_key
from crawler.extraction.text import flatten
from crawler.lifecycle import schedule, transitions
from crawler.storage import blocks, dedup, list_pages
from crawler.storage.blocks import Block, Mark, Names, Suspect
from crawler.storage.changes import Changes
from crawler.storage.db import Database
from crawler.storage.documents import public_url
from crawler.storage.keys import digest

_PIECE = re.compile(r"\d|[a-z]+|[^\x00-\x7f]")
_TELLING = 100
"""The bytes of a description that make an ad a copy by themselves, if title and company agree."""


def bare_url(url: str) -> str:
    """Without what people leave out or add when they copy one."""
    return re.sub(r"^https?://(?:www\.)?|/(?=$|\?)", "", url)


@lru_cache(1024)
def phrase(words: str) -> re.Pattern[str]:
    """For `plain` text: whole words in this order, whatever punctuation stands between them or inside a number."""
    pieces = _PIECE.findall(plain(words))
    if not pieces:
        raise ValueError(words)
    before, after = (end.isascii() for end in (pieces[0], pieces[-1]))
    return re.compile("(?<![a-z0-9])" * before + r"[\W_]*+".join(map(re.escape, pieces)) + "(?![a-z0-9])" * after)


def has_name(block: Block, ad: Names) -> bool:
    if block.kind == "url":
        return any(bare_url(url) in block.terms for url in (public_url(ad.url, ad.link, ad.board_id), ad.link))
    return block.kind == "company" and any(
        code in block.terms for code in (ad.company_code, company_code(ad.company or ""))
    )


def job_of(ad: Names) -> int | None:
    """Copies share it in every region, which they do not do with the codes of their places."""
    return _job(ad.title, ad.company or "") if ad.title else None


@lru_cache(4096)
def _job(title: str, company: str) -> int:
    return digest(f"{title_key(title) or title}\n{company_key(company)}".encode(errors="replace"))


def mark_of(block: Block, ad: Suspect) -> Mark:
    return Mark(block.id, ad.id, ad.site_id, job_of(ad.names), _text_hash(ad))


def matching(standing: Sequence[Block], ads: Iterable[Suspect]) -> Iterator[Mark]:
    for ad in ads:
        names, texts = ad.names, _texts(ad) if any(block.kind == "text" for block in standing) else []
        for block in standing:
            if any(map(phrase(block.value).search, texts)) if block.kind == "text" else has_name(block, names):
                yield mark_of(block, ad)


def copies(db: Database, standing: Sequence[Block], ads: Sequence[Names]) -> Iterator[Mark]:
    """Those of the ads that are copies of one that matched, on any site and in any region."""
    jobs, originals = {ad.id: job for ad in ads if (job := job_of(ad))}, defaultdict(list)
    for mark in blocks.of_jobs(db, (block.id for block in standing), set(jobs.values())):
        originals[mark.job].append(mark)
    marked = {(mark.block_id, mark.ad_id) for marks in originals.values() for mark in marks}
    asked = {
        key: marks
        for key, job in jobs.items()
        if (marks := [mark for mark in originals.get(job, ()) if (mark.block_id, key) not in marked])
    }
    ids = {*asked, *(mark.ad_id for marks in asked.values() for mark in marks)}
    read = {ad.id: _Compared(ad) for ad in blocks.suspects(db, ids)} if ids else {}
    for key in asked.keys() & read.keys():
        found = {mark.block_id for mark in asked[key] if read[key].is_copy_of(mark, read.get(mark.ad_id))}
        yield from (Mark(block_id, key, read[key].ad.site_id) for block_id in found)


def with_groups(db: Database, marks: Collection[Mark]) -> list[Mark]:
    """These, and the ads that dedup has grouped with them."""
    members = dedup.members(db, {mark.ad_id for mark in marks})
    blocks_of = defaultdict(set)
    for mark in marks:
        if member := members.get(mark.ad_id):
            blocks_of[member.copy_of or member.id].add(mark.block_id)
    known = {(mark.block_id, mark.ad_id) for mark in marks}
    others = ((key, one) for one in members.values() for key in blocks_of[one.copy_of or one.id])
    return [*marks, *(Mark(key, one.id, one.site_id) for key, one in others if (key, one.id) not in known)]


def screen(changes: Changes, standing: Sequence[Block], ids: Collection[int]) -> int:
    """Blocks those of the ads that must not be published. Returns how many."""
    tx = changes.tx
    ads = blocks.suspects(tx, ids)
    blocks.mark(tx, direct := list(matching(standing, ads)))
    marks = with_groups(tx, [*direct, *(mark for mark in copies(tx, standing, [ad.names for ad in ads]))])
    blocks.mark(tx, marks[len(direct) :])
    return keep_out(changes, standing, {*ids, *(mark.ad_id for mark in marks)})


def keep_out(changes: Changes, standing: Sequence[Block], ids: Iterable[int]) -> int:
    """Closes those that one of the blocks has marked. Returns how many were not blocked before."""
    by_id, marked = {block.id: block for block in standing}, blocks.of_ads(changes.tx, ids)
    named = ((ad, by_id[marked[ad.id]]) for ad in changes.ads.load(marked) if marked[ad.id] in by_id)
    return sum(transitions.block(changes, ad, f"block {block.id}: {block.reason}") for ad, block in named)


def let_in(changes: Changes, lifted: Block, ids: list[int]) -> int:
    """They stay closed until they are read again, since they may have ended meanwhile. Returns how many."""
    tx = changes.tx
    blocks.unmark(tx, lifted.id, ids)
    held, with_pages = blocks.of_ads(tx, ids), blocks.sites_with_pages(tx, changes.region)
    keep_out(changes, blocks.standing(tx, changes.region), held)
    free = [ad for ad in changes.ads.load(ids) if transitions.is_blocked(ad) and ad.id not in held]
    for ad in free:
        transitions.unblock(changes, ad, str(lifted.id))
        if ad.site_id in with_pages and not ad.absent:
            schedule.make_due(changes, ad)
        changes.queue_row(list_pages.reread_by, list_pages.Reread(ad.site_id, changes.now))
    blocks.reread_feeds(tx, {ad.site_id for ad in free})
    return len(free)


def _texts(ad: Suspect) -> list[str]:
    raw = ad.raw
    markup = raw.pop("description_html", "")
    links = (html.unescape(link) for link in re.findall(r'href="([^"]*)"', markup))
    return [plain(text) for text in (*raw.values(), *links, flatten(markup))]


def _text_hash(ad: Suspect) -> int | None:
    letters = squeeze(plain(ad.raw.get("description", "")))
    return digest(letters) if len(letters) >= _TELLING else None


class _Compared:
    def __init__(self, ad: Suspect) -> None:
        self.ad = ad
        addresses = (ad.url, ad.link, ad.board_id or "")
        # Two regions give one place different codes, and one pay different currencies.
        self._prints = [Fingerprint(ad.raw, classified, addresses) for classified in (ad.classified, {})]

    def is_copy_of(self, mark: Mark, original: "_Compared | None") -> bool:
        if original is None or "title" not in original.ad.fields:  # erased, or past `retention`
            return mark.text is not None and mark.text == _text_hash(self.ad)
        (mine, bare), (theirs, their_bare) = self._prints, original._prints
        if self.ad.site_id == original.ad.site_id:
            return mine.whole == theirs.whole and mine.matches(theirs)
        return mine.matches(theirs) or (mine.key != theirs.key and bare.matches(their_bare))
