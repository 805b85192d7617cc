"""Repairs of selectors: the ads that they are made from, each site's latest attempt, and what it proved."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from crawler.config.patches import Patch
from crawler.storage.db import Database, as_ids, as_json

Cause = Literal["list", "pages"]
"""Its list gave no ads, or its ads lost fields."""

KNOWN_ADS = 200


@dataclass(frozen=True)
class KnownAd:
    """A live ad, as it was last read."""

    link: str
    listed: Mapping[str, str]
    fields: Mapping[str, str]
    read_at: datetime
    fetch_url: str | None = None
    board_id: str | None = None
    is_listed: bool = True


@dataclass(frozen=True)
class Repair:
    """With no `patch`, it is only an attempt."""

    site_id: int
    tried_at: datetime
    symptom: str
    problem: str | None
    """Why the latest attempt proved nothing."""
    proved_at: datetime | None
    selectors: str | None
    """`selectors_digest` of the site that it was made for."""
    patch: Patch | None
    diff: str | None
    """Of the site's file, unified."""
    evidence: list[str] | None
    """Sentences, which quote crawled text."""
    in_use: bool


@dataclass(frozen=True)
class Missed:
    since: datetime | None
    """When the first new ad came that the broken selectors read badly, or not at all."""
    rechecked: list[int]
    """Older ads that lost a field to them."""


def of_sites(db: Database, site_ids: Collection[int]) -> dict[int, Repair]:
    return {row.site_id: row for row in db.rows(Repair, "repairs.of_sites", site_ids=as_ids(site_ids))}


def unsettled(db: Database, region: str) -> list[Repair]:
    """Those whose site's files have changed since `mark_settled`."""
    return db.rows(Repair, "repairs.unsettled", region=region)


def mark_settled(tx: Database, site_id: int) -> None:
    tx.run("repairs.mark_settled", site_id=site_id)


def note_attempt(tx: Database, site_id: int, symptom: str, problem: str | None, now: datetime) -> None:
    tx.run("repairs.note_attempt", site_id=site_id, symptom=symptom, problem=problem, now=now)


def save(
    tx: Database, site_id: int, cause: Cause, selectors: str, patch: Patch, diff: str, evidence: Sequence[str]
) -> None:
    """Call this after `note_attempt`."""
    values = {"cause": cause, "selectors": selectors, "patch": as_json(patch), "diff": diff, "evidence": list(evidence)}
    tx.run("repairs.save", site_id=site_id, **values)


def use(tx: Database, site_id: int, *, in_use: bool) -> None:
    """Either way, the site is scanned in the next cycle."""
    tx.run("repairs.use", site_id=site_id, in_use=in_use)


def drop(tx: Database, site_id: int) -> None:
    tx.run("repairs.drop", site_id=site_id)


def drop_needless_offers(db: Database, region: str, proved_before: datetime) -> None:
    """Those whose list reads again by itself, and those that no trouble has renewed."""
    db.run("repairs.drop_needless_offers", region=region, before=proved_before)


def missed(db: Database, site_id: int, fields: Collection[str]) -> Missed:
    """`fields` are those of the ads' own pages that were repaired."""
    return db.one(Missed, "repairs.missed", site_id=site_id, fields=sorted({*fields} - {"description"}))


def known_ads(db: Database, site_id: int, list_id: int) -> list[KnownAd]:
    """Newest first."""
    return db.rows(KnownAd, "repairs.known_ads", site_id=site_id, list_id=list_id, limit=KNOWN_ADS)


def usual_fields(db: Database, site_id: int) -> set[str]:
    """Those that all its latest ads have."""
    return set(db.values("repairs.usual_fields", site_id=site_id))
