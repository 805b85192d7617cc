"""Compares a feed's rows with what is stored, a batch at a time. Only those that differ are parsed."""

import asyncio
from collections import OrderedDict
from dataclasses import dataclass, field, replace

from crawler.config import clock
from crawler.extraction.partner_feeds import Batch
from crawler.sources.feed_rows import FeedRows
from crawler.sources.partner_feed import set_apart
from crawler.sources.source import KeyedEntry, Source
from crawler.storage import partner_feeds
from crawler.storage.db import Database
from crawler.storage.keys import fields_hash
from crawler.storage.partner_feeds import Holder
from crawler.storage.warc import Capture

LOOKED_UP_AT_A_TIME = 2000
READ_AT_A_TIME = 200
_CHARACTERS_AT_A_TIME = 2**19
_UNCOMMITTED = 20_000
"""More ads than the recorder ever holds."""


@dataclass
class Changed:
    """Rows that are stored together, each with its hash."""

    ads: list[tuple[KeyedEntry, int]] = field(default_factory=list)
    capture: Capture | None = None
    """Of those whose entry is not the stored one."""
    is_excerpt: bool = False
    """Other rows around them have not changed."""


@dataclass(frozen=True)
class Difference:
    end: int
    """The number of the first row after it."""
    unchanged: list[int]
    """Ids of ads."""
    changed: list[Changed]
    batch: Batch
    size: int


class FeedDiff:
    def __init__(self, db: Database, source: Source, list_id: int, rows: FeedRows) -> None:
        self.rows = rows
        self._db = db
        self._source = source
        self._list_id = list_id
        self._known: dict[int, int] = {}
        self._known_until = 0
        self._taken: OrderedDict[int, int] = OrderedDict()
        """The hash of the row that last took each key."""

    async def next(self, start: int, stop: int) -> Difference:
        """Raises Unreadable."""
        hashes = self.rows.hashes
        if start >= self._known_until:
            self._known_until = min(start + LOOKED_UP_AT_A_TIME, stop)
            # A closed ad's own page is asked again now and then, for as long as the ad is listed.
            closed_too = not self._source.site.has_detail_pages
            wanted = hashes[start : self._known_until]
            self._known = partner_feeds.unchanged(self._db, self._list_id, wanted, closed_too=closed_too)
        end, texts, batch = await asyncio.to_thread(self._read, start)
        unchanged = [self._known[value] for value in hashes[start:end] if value in self._known]
        changed = self._sort(batch, texts)
        for group in changed:
            group.is_excerpt = bool(unchanged)
        return Difference(end, unchanged, changed, batch, sum(map(len, texts.values())))

    def _read(self, start: int) -> tuple[int, dict[int, str], Batch]:
        texts: dict[int, str] = {}
        end, size = start, 0
        while end < self._known_until and len(texts) < READ_AT_A_TIME and size < _CHARACTERS_AT_A_TIME:
            if self.rows.hashes[end] not in self._known:
                texts[end] = self.rows.text(end)
                size += len(texts[end])
            end += 1
        return end, texts, self.rows.reader.read(texts.items())

    def _sort(self, batch: Batch, texts: dict[int, str]) -> list[Changed]:
        """Rows that share an id or a link are different jobs. The one that had it keeps it."""
        keyed = {
            number: (usual, replace(own, url_key=own.key))
            for number, entry in batch.entries.items()
            for usual, own in zip(self._source.keyed([entry]), self._source.keyed([set_apart(entry)]), strict=True)
        }
        keys = [ad.key for pair in keyed.values() for ad in pair]
        holders = partner_feeds.holders(self._db, self._list_id, keys) if keys else {}
        groups, stored = (Changed(), Changed()), (list[str](), list[str]())
        for number, (usual, own) in keyed.items():
            value, holder = self.rows.hashes[number], holders.get(usual.key)
            apart = own.key in holders or not self._is_free(usual.key, holder, value)
            ad = own if apart else usual
            if apart and not self._is_free(own.key, holders.get(own.key), value):
                if not self._is_free(usual.key, holder, value):
                    continue  # a third row with this link, title and place
                ad, apart = usual, False
            self._taken[ad.key] = value
            if len(self._taken) > _UNCOMMITTED:
                self._taken.popitem(last=False)
            groups[apart].ads.append((ad, value))
            holder = holders.get(ad.key)
            if not (holder and holder.is_listed and holder.listed_hash == fields_hash(ad.entry.fields, None)):
                stored[apart].append(texts[number])
        for apart, rows in zip((False, True), stored, strict=True):
            if rows:
                note = {"kind": "list", "apart": True} if apart else {"kind": "list"}
                groups[apart].capture = Capture(
                    self.rows.reader.as_page(rows), clock.now(), self._source.site.name, note
                )
        return [group for group in groups if group.ads]

    def _is_free(self, key: int, holder: Holder | None, value: int) -> bool:
        """Whether no other row of this version has the key."""
        owner = self._taken.get(key, holder.row_hash if holder else None)
        return owner is None or owner == value or not self.rows.has(owner)
