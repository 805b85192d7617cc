"""An ad's row as the document that Solr holds, and Postgres's record of what Solr holds."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from crawler.classifier.companies import company_code
from crawler.config.clock import iso
from crawler.config.fields import NOT_AS_WRITTEN, PUBLISHED, YIELDING_LISTS
from crawler.config.synonyms import Synonyms
from crawler.extraction.markup import made_safe
from crawler.storage.ads import with_description
from crawler.storage.db import Database, as_ids, as_json
from crawler.storage.redaction import mask, redacted


@dataclass(frozen=True)
class Publishable:
    id: int
    url: str
    link: str
    board_id: str | None
    site: str
    first_seen: datetime
    fetched_at: datetime | None
    revision: int
    sent_revision: int | None
    wanted: bool
    """It should be searchable. Otherwise it may have no text."""
    fields: Mapping[str, str]
    description: str | None
    classified: Mapping[str, Any]
    anchors: list[str]
    copies: list[tuple[str, str, str | None]]
    """The url, link and board_id of each."""


@dataclass(frozen=True)
class Settings:
    """Those of a region that shape its documents."""

    redact: bool = False
    country: str | None = None
    """Whose phone numbers are masked though they have no country code."""
    synonyms: Synonyms | None = ()
    """The user's own. None switches off the built-in ones too."""


@dataclass(frozen=True)
class Tally:
    documents: int
    revisions: int
    """Their sum, by which drift is noticed."""


def ids_in_fragment(link: str) -> list[str]:
    """The words after `#` that could be a board's id for an ad, as in #/job/42 or #job-42."""
    fragment = link.partition("#")[2]
    return [*re.findall(r"[^/!?&=#]+", fragment), *re.findall(r"[^\W_]+", fragment)]


def public_url(url: str, link: str, board_id: str | None) -> str:
    """The URL that people open. A single-page board names the ad after `#`, which normalising drops."""
    if board_id is None or "#" not in link:
        return url
    fragment = link.partition("#")[2]
    return f"{url}#{fragment}" if fragment.startswith(("/", "!")) or board_id in ids_in_fragment(link) else url


def document(region: str, row: Publishable, settings: Settings) -> dict[str, Any]:
    raw = made_safe(with_description(row.fields, row.description), row.url)
    written = {name: value for name, value in raw.items() if name not in NOT_AS_WRITTEN}
    anchors = row.anchors
    if settings.redact:
        written, anchors = redacted(written, settings.country), [mask(one, settings.country) for one in anchors]
    url = public_url(row.url, row.link, row.board_id)
    lists = {"anchors": anchors, "duplicates": sorted({public_url(*copy) for copy in row.copies} - {url})}
    # Solr gives back a list for these names, so readers are told which of them were the site's own text.
    internal = {"_points_": row.classified.get("location_points"), "_texts_": " ".join(sorted(YIELDING_LISTS & {*raw}))}
    code = company_code(written.get("company", ""))  # for an ad that no replay has reached yet
    return {
        **({"company_code": code, "company_name": written["company"]} if code else {}),
        **written,
        **row.classified,
        **{name: values for name, values in (lists | internal).items() if values},
        "id": str(row.id),
        "url": url,
        "region": region,
        "site": row.site,
        "first_seen": iso(row.first_seen),
        "fetched_at": iso(row.fetched_at or row.first_seen),
        "_revision_": row.revision,
    }


def public(doc: Mapping[str, Any]) -> dict[str, Any]:
    """A document as its readers see it, in the order shown."""
    extra = sorted(name for name in doc.keys() - PUBLISHED if not name[0] == name[-1] == "_")
    names = [name for name in PUBLISHED if name in doc] + extra
    return {name: int(v) if isinstance(v := doc[name], float) and v.is_integer() else v for name in names}


def load(db: Database, ids: Iterable[int]) -> list[Publishable]:
    return db.rows(Publishable, "documents.load", ids=as_ids(ids))


def closed(db: Database, region: str, after: int, limit: int) -> dict[int, datetime]:
    """When each closed, for those that still have their text and may be shown."""
    return db.pairs("documents.closed", region=region, after=after, limit=limit)


def settings(db: Database, region: str) -> Settings:
    stored = db.value("documents.settings", region=region) or {}
    if stored.get("synonyms") is not None:
        stored["synonyms"] = tuple((tuple(asked), tuple(written)) for asked, written in stored["synonyms"])
    return Settings(**stored)


def change_settings(tx: Database, region: str, new: Settings) -> None:
    tx.run("documents.change_settings", region=region, settings=as_json(new))


def belonging(db: Database, ids: Iterable[int], site_ids: Iterable[int]) -> dict[int, int | None]:
    """Of these ads, those that Solr holds on record, with that revision; and with None, those that it ought to."""
    return db.pairs("documents.belonging", ids=as_ids(ids), site_ids=as_ids(site_ids))


def sent(db: Database, site_ids: Iterable[int], after: int, limit: int) -> dict[int, int]:
    """The revisions that Solr holds on record, in the order of their ads."""
    return db.pairs("documents.sent", site_ids=as_ids(site_ids), after=after, limit=limit)


def tally(db: Database, region: str) -> Tally:
    """From counters, so it costs the same for any number of ads."""
    return db.one(Tally, "documents.searchable", region=region)


def recount(tx: Database, region: str) -> None:
    """Sets those counters from the ads themselves."""
    tx.run("documents.recount", region=region)


def collections(db: Database) -> dict[str, str]:
    """By region."""
    return db.pairs("documents.collections")


def set_collection(db: Database, region: str, collection: str | None) -> None:
    """This ends any rebuild that is under way."""
    db.run("documents.set_collection", region=region, collection=collection)


def set_next_collection(db: Database, region: str, collection: str | None, filled_to: int = 0) -> None:
    db.run("documents.set_next_collection", region=region, collection=collection, filled_to=filled_to)


def installation(db: Database) -> str:
    return str(db.value("documents.installation"))
