"""What a list's pages were last time. One that is unchanged is not parsed, stored or recorded again."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta

from crawler.config import clock
from crawler.config.request import Request
from crawler.config.site import Site
from crawler.cycle.context import StepContext
from crawler.sources.source import KNOWN_PAGES, ScannedPage, Source
from crawler.sources.versions import Version, reading_rules
from crawler.storage import list_pages
from crawler.storage.db import Database
from crawler.storage.keys import digest, request_key
from crawler.storage.list_pages import KnownPage, PageSeen
from crawler.storage.lists import ListRow, Scan, dump_cursor, load_cursor

TRUSTED_FOR = timedelta(days=1)
"""Then a page is downloaded again, in case its server says "not modified" of a list that has changed."""


def reader_of(context: StepContext, site_id: int) -> int:
    """A digest of the settings that the site's lists are read with."""
    return digest(ascii((context.rows[site_id].definition, reading_rules(context.sites[site_id]))).encode())


class PageMemory:
    def __init__(
        self,
        db: Database,
        site: Site,
        reader: int,
        start: Request,
        row: ListRow,
        first: Mapping[tuple[int, int], KnownPage],
    ) -> None:
        """`first` holds the first pages of many lists, which spares most lists a query."""
        self._db = db
        self._site = site
        self._start = start
        self._row = row
        self._first = first
        self._reader = reader
        self._known: KnownPage | None = None

    def _key(self, scan: Scan) -> int:
        return request_key(self._site, scan.cursor.request) ^ bool(scan.pages)

    def prepare(self, source: Source, scan: Scan, *, usable: bool) -> None:
        """Call this before each read."""
        known, key = None, (self._row.id, self._key(scan))
        if usable:
            known = self._first.get(key) if scan.pages < KNOWN_PAGES else list_pages.get(self._db, *key)
        self._known = known = known if known and known.reader == self._reader else None
        source.last_version = Version(**known.version) if known else None
        source.may_ask = bool(known and not self._site.render and clock.now() - known.checked_at < TRUSTED_FOR)

    def recall(self, page: ScannedPage) -> ScannedPage:
        """Fills in an unchanged page."""
        assert self._known
        facts = dict(self._known.facts)
        following = facts.pop("next")
        return replace(page, **facts, next=following and load_cursor(following, self._start, self._site.secrets))

    def seen(self, scan: Scan, page: ScannedPage) -> PageSeen | None:
        """Call this before the scan advances."""
        if page.version is None or page.trouble or page.skipped:
            return None
        checked_at = self._known.checked_at if self._known and page.not_modified else clock.now()
        facts = {} if page.unchanged else self._facts(scan, page)
        keys = None if page.unchanged else list(page.keys)
        which = self._row.id, self._key(scan), self._reader
        return PageSeen(*which, vars(page.version), checked_at, facts, scan.pages, self._row.site_sweep_no, keys)

    def _facts(self, scan: Scan, page: ScannedPage) -> dict[str, object]:
        """The way on from a page that came with a queue is left to `Source.resume`."""
        return {
            "next": dump_cursor(page.next, self._site.secrets) if page.next and not scan.cursor.queued else None,
            "end": page.end,
            "total": page.total,
            "rows": max(page.rows - len(page.ads), 0),
            "known_ads": len(page.ads),
            "known_signature": page.signature,
        }
