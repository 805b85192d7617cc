"""The rows of regions and sites: what their files said when they were last read, and their latest troubles."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from crawler.config.origins import Origins
from crawler.config.patches import Patch
from crawler.config.region import Region
from crawler.config.stamps import Stamp
from crawler.storage.db import Database, as_ids, as_json

Kind = Literal["board", "links"]


@dataclass(frozen=True)
class RegionRow:
    code: str
    freshness: timedelta
    every: timedelta
    file_problem: str | None
    collection: str | None
    next_collection: str | None
    filled_to: int
    tolerate: float


@dataclass(frozen=True)
class SiteRow:
    id: int
    name: str
    kind: Kind
    enabled: bool
    file_problem: str | None
    missing: bool
    definition: str | None
    """None until a sound file is recorded. Until then the site has no ads."""
    applied: str | None
    url_rules: str | None
    reranked: bool
    searchable: int
    recorded: str | None
    key_name: str | None
    renamed: bool
    learned_params: list[str] | None
    has_pages: bool
    delay_s: float
    connections: int
    repair: tuple[str, Patch] | None
    """The one in use: a digest of the selectors that it was made for, and its changes."""


@dataclass(frozen=True)
class Definition:
    name: str
    kind: Kind
    enabled: bool
    priority: int
    delay_s: float
    connections: int
    definition: str
    url_rules: str
    has_pages: bool
    sweep_s: float
    recheck_s: float
    unlisted_s: float | None
    max_age_s: float | None
    scan_s: float | None
    origins: list[str]
    domains: list[str]
    system: str | None
    stamp: list[str] | None
    recorded: str = ""
    """A digest of the above, but for the times of its stamp."""


@dataclass(frozen=True)
class Fault:
    name: str
    problem: str
    missing: bool


@dataclass(frozen=True)
class Start:
    site_id: int
    key: int
    url: str


@dataclass(frozen=True)
class Note:
    site_id: int
    kind: str
    at: datetime
    message: str
    ad_id: int | None = None


@dataclass(frozen=True)
class Unmatched:
    site_id: int
    field: str
    value: str
    at: datetime


@dataclass(frozen=True)
class Sighting:
    """An ad whose address has a query."""

    site_id: int
    url: str
    first_seen: datetime
    content_hash: int
    title: str | None


def regions(db: Database) -> list[RegionRow]:
    return db.rows(RegionRow, "sites.regions")


def defined_regions(db: Database) -> set[str]:
    """Those whose sites are on record."""
    return set(db.values("sites.defined_regions"))


def region(db: Database, code: str) -> RegionRow | None:
    return db.row(RegionRow, "sites.region", region=code)


def of_region(db: Database, code: str) -> dict[str, SiteRow]:
    """By name, and in that order."""
    return {row.name: row for row in db.rows(SiteRow, "sites.of_region", region=code)}


def ids(db: Database, code: str) -> dict[str, int]:
    return {name: row.id for name, row in of_region(db, code).items()}


def stamps(db: Database, code: str) -> dict[str, Stamp]:
    """Of the sites whose files were sound."""
    return {name: Stamp._make(text.split("|")) for name, text in db.pairs("sites.stamps", region=code).items()}


def save_times(tx: Database, code: str, by_name: Mapping[str, str]) -> None:
    tx.write("sites.save_times", ({"name": name, "times": times} for name, times in by_name.items()), region=code)


@dataclass(frozen=True)
class _Reach:
    id: int
    origins: list[str]
    domains: list[str]


def origins(db: Database, code: str) -> dict[int, Origins]:
    """In the order of the sites' names, with `seeds` last."""
    rows = db.rows(_Reach, "sites.origins", region=code)
    return {row.id: Origins(frozenset(row.origins), frozenset(row.domains)) for row in rows}


def _settings(of: Region) -> dict[str, object]:
    return {"region": of.code, "freshness": of.freshness, "every": of.every, "tolerate": of.tolerate}


def save_region(tx: Database, of: Region, now: datetime) -> None:
    tx.run("sites.save_region", **_settings(of), now=now)


def save_broken_region(tx: Database, of: Region, problem: str, now: datetime) -> None:
    """The settings count only for a region that never had a good file."""
    tx.run("sites.region_broken", **_settings(of), problem=problem, now=now)


def notice(tx: Database, of: Region, rows: Sequence[Definition], now: datetime) -> None:
    """Gives a bare row to the region and to each site that has none."""
    tx.run("sites.notice", **_settings(of), rows=as_json(rows), now=now)


def save(tx: Database, code: str, rows: Sequence[Definition], now: datetime) -> dict[str, int]:
    return tx.pairs("sites.save", region=code, rows=as_json(rows), now=now)


def save_faults(tx: Database, code: str, rows: Sequence[Fault], now: datetime) -> None:
    tx.write("sites.broken", rows, region=code, now=now)


def save_lists(tx: Database, site_ids: Iterable[int], rows: Sequence[Start]) -> None:
    """Those sites' other lists become inactive."""
    tx.run("sites.save_lists", ids=as_ids(site_ids), rows=as_json(rows))


def unpace(tx: Database, site_ids: Iterable[int]) -> None:
    """Their delays stop counting for the hosts that they used."""
    tx.run("sites.unpace", ids=as_ids(site_ids))


def drop_undefined(tx: Database, site_ids: Iterable[int]) -> None:
    tx.run("sites.drop_undefined", ids=as_ids(site_ids))


def drop_undefined_region(tx: Database, code: str) -> bool:
    return bool(tx.run("sites.drop_undefined_region", region=code))


def mark_applied(tx: Database, site_id: int, definition: str, url_rules: str | None) -> None:
    tx.run("sites.applied", id=site_id, definition=definition, url_rules=url_rules)


def regroup(tx: Database, code: str, site_id: int) -> None:
    """Sends the site's ads that have copies, or are copies, through dedup again."""
    tx.run("sites.regroup", region=code, id=site_id)


def rename(tx: Database, code: str, site_id: int, name: str) -> None:
    """A row of that name that was never defined gives way."""
    tx.run("sites.rename", region=code, id=site_id, name=name)


def separate_keys(tx: Database, site_ids: Iterable[int]) -> None:
    """For new sites that have the name with which another's keys are made."""
    tx.run("sites.separate_keys", ids=as_ids(site_ids))


def index_renamed(tx: Database, code: str, site_id: int) -> None:
    tx.run("sites.index_renamed", region=code, id=site_id)


def sightings(db: Database, site_ids: Iterable[int], latest: int) -> list[Sighting]:
    """By site, and only of sites that have two equal ads on one path, or learned parameters."""
    return db.rows(Sighting, "sites.sightings", site_ids=as_ids(site_ids), latest=latest)


def save_learned_params(tx: Database, site_id: int, names: Sequence[str]) -> None:
    tx.run("sites.save_learned_params", id=site_id, names=list(names))


def start_rechecks(tx: Database, site_id: int, recheck: timedelta, now: datetime) -> None:
    tx.run("sites.start_rechecks", site_id=site_id, recheck=recheck, now=now)


def add_notes(tx: Database, rows: Sequence[Note]) -> None:
    tx.write("sites.note", rows)


def count_unmatched(tx: Database, rows: Sequence[Unmatched]) -> None:
    tx.write("sites.count_unmatched", rows)


def filled_since(db: Database, site_id: int, field: str, since: datetime) -> bool:
    """Whether any new ad of the site has had this field."""
    return bool(db.value("sites.filled_since", site_id=site_id, since=since, count=f"filled:{field}"))


def clear(tx: Database, site_id: int) -> None:
    """Deletes the site's crawldb and its lists' captures. Call it once its ads are deleted."""
    tx.run("sites.clear", id=site_id)


def delete(tx: Database, code: str, site_id: int) -> None:
    tx.run("sites.delete", region=code, id=site_id)


def delete_batches(db: Database, code: str) -> None:
    db.run("sites.delete_batches", region=code)


def delete_region(tx: Database, code: str) -> None:
    tx.run("sites.delete_region", region=code)
