"""Reads the change feed from a cursor.

A cursor is a row's `seq`. While a new reader is given the searchable ads, it is `HEAD-SEQ`: the feed's newest row when
that reader began, and how far it has come.
"""

import re
import time
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from crawler.config.clock import iso
from crawler.config.errors import FreshcrawlError, UsageError
from crawler.config.home import Home
from crawler.config.regions import no_such_region, region_codes
from crawler.storage import documents, feed, sites
from crawler.storage.db import Database
from crawler.storage.feed import Change

ROWS_AT_A_TIME = 500
POLL_S = 1.0

_CURSOR = re.compile(r"([0-9]{16})(?:-([0-9]{16}))?")
_START_AGAIN = "Empty your copy, and start again without --after."

Line = dict[str, Any]


def read_changes(db: Database, cursor: str | None, region: str | None, *, follow: bool = False) -> Iterator[list[Line]]:
    """Yields lines in lots. With `follow` it never ends, and yields an empty lot whenever it waits."""
    seq, listed_to = _parse(cursor) if cursor is not None else (None, 0)
    while seq is None and (seq := feed.head(db)) is None:
        if not follow:
            return
        yield []
        time.sleep(POLL_S)
    if listed_to is not None:
        yield from _searchable(db, seq, listed_to, region)
    while (rows := _page(db, seq, seq, region)) or follow:
        yield [_line(row, row.op, str(row.seq), doc) for row, doc in _with_documents(db, rows)]
        if rows:
            seq = rows[-1].seq
        else:
            time.sleep(POLL_S)


def require_region(home: Home, db: Database, region: str) -> None:
    """A forgotten region still has its `closed` lines."""
    known = {*region_codes(home), *(row.code for row in sites.regions(db))}
    if region not in known and not feed.page(db, 0, region, 1):
        raise no_such_region(region, known)


def _parse(cursor: str) -> tuple[int, int | None]:
    found = _CURSOR.fullmatch(cursor.strip())
    if found is None:
        raise UsageError(f"{cursor[:80]!r} is not a cursor. Give the `cursor` of the last line that you have applied.")
    return int(found[1]), int(found[2]) if found[2] else None


def _searchable(db: Database, head: int, after: int, region: str | None) -> Iterator[list[Line]]:
    """One line is held back, because the last gets a plain cursor."""
    lines: list[Line] = []
    while rows := _page(db, head, after, region, as_of=head):
        after = rows[-1].seq
        lines += [_line(row, "new", f"{head}-{row.seq}", doc) for row, doc in _with_documents(db, rows)]
        yield lines[:-1]
        lines = lines[-1:]
    yield [line | {"cursor": str(head)} for line in lines]


def _page(db: Database, seq: int, after: int, region: str | None, as_of: int | None = None) -> list[Change]:
    rows = feed.page(db, after, region, ROWS_AT_A_TIME, as_of)
    standing = feed.standing(db, seq, region)  # asked second, so that rows which expire in between are noticed
    if standing.is_expired:
        raise FreshcrawlError(
            f"The cursor {seq} is too old: changes after it are past `retention`, and have expired. {_START_AGAIN}"
        )
    if not standing.is_known:
        raise FreshcrawlError(
            f"The cursor {seq} is unknown: it is another database's, or newer than a restored backup. {_START_AGAIN}"
        )
    return rows


def _with_documents(db: Database, rows: list[Change]) -> Iterator[tuple[Change, dict[str, Any] | None]]:
    """An ad that was published before the feed began gets the document that a rebuild will give it."""
    early = [row.ad_id for row in rows if row.digest is None and row.op != "closed"]
    loaded = {ad.id: ad for ad in documents.load(db, early) if ad.wanted} if early else {}
    settings = cache(partial(documents.settings, db))
    for row in rows:
        if row.digest is None and row.op != "closed" and row.ad_id in loaded:
            yield row, documents.public(documents.document(row.region, loaded[row.ad_id], settings(row.region)))
        elif row.doc or row.op == "closed":
            yield row, row.doc


def _line(row: Change, op: str, cursor: str, doc: dict[str, Any] | None) -> Line:
    line = {"cursor": cursor, "op": op, "id": str(row.ad_id), "region": row.region, "at": iso(row.at), "doc": doc}
    closing = {"cause": row.cause, "replaced_by": row.replaced_by and str(row.replaced_by)}
    return line | {name: value for name, value in closing.items() if value}
