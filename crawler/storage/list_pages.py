"""The pages of each list as they were last read, so that one which comes again unchanged need not be."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from crawler.storage.db import Database, as_ids


@dataclass(frozen=True)
class KnownPage:
    list_id: int
    request: int
    reader: int
    version: Mapping[str, Any]
    checked_at: datetime
    facts: Mapping[str, Any]


@dataclass(frozen=True)
class PageSeen(KnownPage):
    page_no: int
    sweep_no: int
    keys: Sequence[int] | None
    """None if it came unchanged."""


@dataclass(frozen=True)
class Reread:
    """By then, the site's lists are to be read again even if they have not changed."""

    site_id: int
    at: datetime
    after_a_sweep: bool = False
    """The site's `sweep` is added to the time."""


def first_of_lists(db: Database, list_ids: Iterable[int], pages: int) -> dict[tuple[int, int], KnownPage]:
    """By list and request."""
    rows = db.rows(KnownPage, "list_pages.first_of_lists", list_ids=as_ids(list_ids), pages=pages)
    return {(row.list_id, row.request): row for row in rows}


def get(db: Database, list_id: int, request: int) -> KnownPage | None:
    return db.row(KnownPage, "list_pages.get", list_id=list_id, request=request)


def save(tx: Database, pages: Sequence[PageSeen]) -> None:
    """The ads of an unchanged page get their listings updated only when something depends on it."""
    again = {(page.list_id, page.request): page for page in pages if page.keys is None}
    tx.write("list_pages.seen_again", again.values())
    if changed := {(page.list_id, page.request): page for page in pages if page.keys is not None}:
        tx.run("list_pages.update_listings", list_ids=as_ids({list_id for list_id, _ in changed}))
        tx.write("list_pages.save", changed.values())


def update_listings(tx: Database, site_ids: Iterable[int]) -> None:
    list_ids = tx.values("list_pages.lists_of_sites", site_ids=as_ids(site_ids))
    tx.run("list_pages.update_listings", list_ids=as_ids(list_ids))


def drop_unseen(tx: Database, site_ids: Iterable[int]) -> None:
    """Those that the sites' latest sweep did not meet. Their ads may now count as absent."""
    tx.run("list_pages.drop_unseen", site_ids=as_ids(site_ids))


def reread_by(tx: Database, rows: Sequence[Reread]) -> None:
    tx.write("list_pages.reread_by", rows)


def outdate(tx: Database, site_ids: Iterable[int], now: datetime) -> None:
    """The pages of those sites that are due to be read again."""
    tx.run("list_pages.outdate", site_ids=as_ids(site_ids), now=now)
