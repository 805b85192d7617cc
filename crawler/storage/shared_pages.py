"""The latest replies of shared boards, which each region may take once."""

from dataclasses import dataclass
from datetime import datetime

from crawler.storage.db import Database, as_json

Head = tuple[str, int, list[tuple[str, str]]]
"""A response's address, status and headers."""


@dataclass(frozen=True)
class Reply:
    heads: list[Head]
    """Of each redirect, then of the page."""
    body: bytes


def take(db: Database, region: str, key: int, conditions: str, since: datetime) -> Reply | None:
    """Unless the region has had it, or it is a 304 to other conditions."""
    return db.row(Reply, "shared_pages.take", region=region, key=key, conditions=conditions, since=since)


def keep(
    db: Database,
    region: str,
    site: str,
    key: int,
    conditions: str | None,
    reply: Reply,
    now: datetime,
    *,
    is_list: bool,
) -> None:
    what = {"conditions": conditions, "heads": as_json(reply.heads), "body": reply.body}
    db.run("shared_pages.keep", region=region, site=site, key=key, is_list=is_list, now=now, **what)


def drop_overtaken(db: Database, key: int, body: bytes, since: datetime, before: datetime) -> None:
    """If this page has changed, drops the site's list pages that were read after its last version and `before`."""
    db.run("shared_pages.drop_overtaken", key=key, body=body, since=since, before=before)


def expire(db: Database, before: datetime) -> None:
    db.run("shared_pages.expire", before=before)


def join_others(tx: Database, region: str, since: datetime, now: datetime) -> None:
    """Makes due the scans and sweeps for which another region has fetched the pages."""
    tx.run("shared_pages.join_scans", region=region, since=since, now=now)
    tx.run("shared_pages.join_sweeps", region=region, since=since, now=now)
