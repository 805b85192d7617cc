"""Takedowns, and the ads that each keeps out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from crawler.storage.ads import CHUNK, with_description
from crawler.storage.db import Database, as_ids

Kind = Literal["url", "company", "text"]


@dataclass(frozen=True)
class Request:
    """The table `blocks` explains these."""

    kind: Kind
    value: str
    terms: list[str]
    region: str | None
    reason: str
    erase: bool
    who: str


@dataclass(frozen=True)
class Block(Request):
    id: int
    at: datetime
    finished: bool
    lifted_by: str | None
    lifted_at: datetime | None


@dataclass(frozen=True)
class CountedBlock(Block):
    ads: int


@dataclass(frozen=True)
class Mark:
    """A row of `blocked_ads`."""

    block_id: int
    ad_id: int
    site_id: int
    job: int | None = None
    text: int | None = None


@dataclass(frozen=True)
class Names:
    """Enough of an ad to pass it over."""

    id: int
    title: str | None
    company: str | None
    company_code: str | None
    url: str
    link: str
    board_id: str | None


@dataclass(frozen=True)
class Suspect:
    """An ad with its text, or before that with its list entry."""

    id: int
    site_id: int
    url: str
    link: str
    board_id: str | None
    searchable: bool
    fields: Mapping[str, str]
    description: str | None
    classified: Mapping[str, Any]

    @property
    def raw(self) -> dict[str, str]:
        return with_description(self.fields, self.description)

    @property
    def names(self) -> Names:
        title, company, code = self.fields.get("title"), self.fields.get("company"), self.classified.get("company_code")
        return Names(self.id, title, company, code, self.url, self.link, self.board_id)


def every(db: Database) -> list[CountedBlock]:
    return db.rows(CountedBlock, "blocks.all")


def standing(db: Database, region: str | None) -> list[Block]:
    """Those that apply to the region, and are not lifted."""
    return db.rows(Block, "blocks.standing", region=region)


def add(db: Database, request: Request, now: datetime, *, trial: bool = False) -> Block:
    """A trial is to be rolled back, so it uses up no id."""
    return db.one(Block, "blocks.add", **vars(request), now=now, id=-db.value("blocks.trial_id") if trial else None)


def finish(db: Database, block_id: int) -> None:
    db.run("blocks.finish", id=block_id)


def lift(db: Database, block_id: int, who: str, now: datetime) -> None:
    db.run("blocks.lift", id=block_id, who=who, now=now)


def mark(db: Database, marks: Sequence[Mark]) -> None:
    db.write("blocks.mark", marks)


def unmark(tx: Database, block_id: int, ids: Iterable[int]) -> None:
    tx.run("blocks.unmark", id=block_id, ids=as_ids(ids))


def of_jobs(db: Database, block_ids: Iterable[int], jobs: Iterable[int]) -> list[Mark]:
    return db.rows(Mark, "blocks.of_jobs", block_ids=as_ids(block_ids), jobs=as_ids(jobs))


def of_ads(db: Database, ids: Iterable[int]) -> dict[int, int]:
    """The first standing block of each ad that has one."""
    return db.pairs("blocks.of_ads", ids=as_ids(ids))


def marked(db: Database, block_id: int, region: str) -> list[int]:
    return db.values("blocks.marked", id=block_id, region=region)


def suspects(db: Database, ids: Iterable[int]) -> list[Suspect]:
    return db.rows(Suspect, "blocks.suspects", ids=as_ids(ids))


def names(db: Database, region: str) -> Iterator[list[Names]]:
    """Of all its ads, in chunks."""
    after = 0
    while chunk := db.rows(Names, "blocks.names", region=region, after=after, limit=CHUNK):
        after = chunk[-1].id
        yield chunk


def sites_with_pages(db: Database, region: str) -> set[int]:
    return set(db.values("blocks.with_pages", region=region))


def reread_feeds(tx: Database, site_ids: Iterable[int]) -> None:
    """Partners' feeds, even if they have not changed."""
    tx.run("blocks.reread_feeds", site_ids=as_ids(site_ids))
