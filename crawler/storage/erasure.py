"""Removes the text of blocked ads from the tables, and keeps track of which segments are free of it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from crawler.storage.blocks import Block
from crawler.storage.db import Database, as_ids, as_json
from crawler.storage.segments import Pointer, Role, Segment, Stored


@dataclass(frozen=True)
class Use:
    """A row that points to a capture."""

    owner: int
    role: Role
    start: int
    length: int
    ad_id: int | None
    erased: bool


def _ids(blocks: Sequence[Block]) -> str:
    return as_ids(block.id for block in blocks)


def pending(db: Database, blocks: Sequence[Block], region: str) -> dict[int, int]:
    """The site of each ad that still has its text."""
    return db.pairs("erasure.pending", block_ids=_ids(blocks), region=region)


def sites(db: Database, blocks: Sequence[Block], region: str) -> set[int]:
    return set(db.values("erasure.sites", block_ids=_ids(blocks), region=region))


def by_keys(db: Database, blocks: Sequence[Block], keys: Iterable[int]) -> dict[int, int]:
    """The ad of each key that leads to an erased one."""
    return db.pairs("erasure.by_keys", block_ids=_ids(blocks), keys=as_ids(keys))


def keys_of_site(db: Database, blocks: Sequence[Block], site_id: int) -> set[int]:
    return set(db.values("erasure.keys_of_site", block_ids=_ids(blocks), site_id=site_id))


def doubt_all(db: Database, region: str) -> None:
    db.run("erasure.doubt_all", region=region)


def doubt_those_of(db: Database, ad_ids: Iterable[int]) -> None:
    db.run("erasure.doubt_those_of", ids=as_ids(ad_ids))


def doubted(db: Database, region: str) -> list[Stored]:
    return db.rows(Stored, "erasure.doubted", region=region)


def uses(db: Database, blocks: Sequence[Block], segment_id: int) -> list[Use]:
    return db.rows(Use, "erasure.uses", block_ids=_ids(blocks), id=segment_id)


def vouch(db: Database, segment_id: int) -> None:
    db.run("erasure.vouch", id=segment_id)


def replace(tx: Database, old_id: int, new: Segment, moves: dict[int, Pointer], now: datetime) -> None:
    """`moves` is by the old start. The rows that point to any other capture go."""
    rows = [{"old_start": start, "start": to.start, "length": to.length} for start, to in moves.items()]
    tx.run("erasure.replace", old_id=old_id, new_id=new.id, rows=as_json(rows), now=now)


def retired(db: Database, region: str, *, unsealed: bool) -> dict[int, str]:
    return db.pairs("erasure.retired", region=region, unsealed=unsealed)


def wipe(tx: Database, ids: Iterable[int]) -> None:
    tx.run("erasure.wipe", ids=as_ids(ids))


def drop_anchors(tx: Database, blocks: Sequence[Block], region: str) -> None:
    """Those of links to erased ads, which are mostly their titles."""
    tx.run("erasure.drop_anchors", block_ids=_ids(blocks), region=region)


def drop_mentions(tx: Database, region: str, words: str) -> None:
    tx.run("erasure.drop_mentions", region=region, pattern=_pattern(words))


def drop_old_versions(tx: Database, region: str, words: str) -> None:
    """The feed's documents of ads that had these words, and have since been edited or deleted."""
    tx.run("erasure.drop_old_versions", region=region, pattern=_pattern(words))


def _pattern(words: str) -> str:
    pieces: list[str] = re.findall(r"\d|[A-Za-z]+|[^\W_]", words) or [re.escape(words)]
    before, after = (end.isascii() for end in (pieces[0], pieces[-1]))
    return "(?<![a-z0-9])" * before + "[^[:alnum:]]*".join(pieces) + "(?![a-z0-9])" * after
