"""A class behind `Source` is all that the cycle needs to read a new kind of list."""

import json
from dataclasses import replace

from crawler.config import clock
from crawler.extraction.records import Cursor, Entry, ListPage, Page
from crawler.sources import kinds
from crawler.sources.source import ScannedPage, Source
from crawler.storage.warc import Capture
from tests.support.lifecycle import SWEEP


class Lines(Source):
    """One download, handed on and stored three rows at a time, with its place in the cursor."""

    rows = None

    async def read(self, fetcher, scan, depth, deadline):
        request, done = scan.cursor.request, int(next(iter(scan.cursor.queued), 0))
        self.rows = self.rows or (await fetcher.get(self.site, request, deadline)).page.body.splitlines()
        captures = (Capture(Page(request.url, b"\n".join(self.rows[done : done + 3])), clock.now(), self.site.name),)
        page = ScannedPage(self.keyed(self.replay(captures)), captures=captures)
        more = done + 3 < len(self.rows)
        return replace(page, next=Cursor(request, (str(done + 3),))) if more else replace(page, end="end")

    def replay(self, captures):
        return (Entry(row.pop("url"), row) for row in map(json.loads, captures[0].page.body.splitlines()))

    def read_with(self, get, cursor):
        return ListPage("ok", tuple(self.replay([Capture(get(cursor.request), clock.now(), self.site.name)])))


def test_its_ads_are_indexed_replayed_and_closed(project, board, region, monkeypatch):
    monkeypatch.setitem(kinds.KINDS, "list", Lines)
    rows = [{"url": f"{board.origin}/{number}", "title": f"Trade {number}"} for number in range(10)]
    url = board.route("/lines", lambda _: "\n".join(map(json.dumps, rows)))
    region.add_site("jobs", {"start": url, "frontpage": {"items": "unused"}, "linkpage": False})

    region.run_cycle()
    assert region.searchable_urls() == {row["url"] for row in rows} and board.requested("other") == ["/lines"]

    project.cli("backfill", "hk", "--from", "2000-01-01", "--to", "2100-01-01", "--mode", "replay", "--record-only")
    replayed = region.run_cycle("classify")["classify"]
    assert (replayed["replayed"], replayed["replay_failed"]) == (10, 0)

    del rows[8]
    for _ in range(2):
        region.run_cycle(after=SWEEP)
    assert region.searchable_urls() == {row["url"] for row in rows}
