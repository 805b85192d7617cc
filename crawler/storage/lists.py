"""The lists of each site, how far their scans have come, and which ads they show.

The fields of Scan and ListState are the keys of the stored JSON, so renaming one needs a migration.
"""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from typing import Any, Literal

from crawler.config.request import FORM, Request
from crawler.config.secrets import Secrets
from crawler.extraction.forms import post
from crawler.extraction.paging import follow
from crawler.extraction.records import Cursor
from crawler.storage.db import Database, as_ids

SweepEnd = Literal["complete", "partial", "shrunk", "failed"]
"""`partial` went as far as it may, without proving that the list ends there. `shrunk` ended too soon to be believed."""

_SCAN_TIMES = ("since", "unseen_at", "previous_head")
_COLUMNS = ("id", "tried_at", "scanned_at", "swept_at", "unsorted", "problem_kind", "problem")


@dataclass(eq=False)
class Scan:
    """One pass down a list: a quick scan, a sweep or a backfill. With Web-Harvest, each run counts as a page."""

    cursor: Cursor
    since: datetime
    """When it began. Ads that the list showed before are known."""
    unseen_at: datetime | None = None
    """The start of the last scan that would have shown its new ads. None makes them backlog."""
    previous_head: datetime | None = None
    frontier: list[int] = field(default_factory=list)
    """The list's first-load boundary when it began."""
    pages: int = 0
    known_pages: int = 0
    errors: int = 0
    failures: int = 0
    """Errors in a row."""
    total: int | None = None
    other_rows: int = 0
    """Received, and no ad: stubs, repeats, and those that a filter left out."""
    last_page: int | None = None
    new_in_last_run: int = 0

    # These last for one step.
    stuck: bool = field(default=False, init=False)
    met: set[int] = field(default_factory=set, init=False)
    """The keys of ads on its earlier pages."""
    signatures: set[int | None] = field(default_factory=set, init=False)

    def dump(self, secrets: Secrets) -> dict[str, Any]:
        values = {each.name: getattr(self, each.name) for each in fields(self) if each.init}
        return values | {"cursor": dump_cursor(self.cursor, secrets)}

    @classmethod
    def load(cls, data: dict[str, Any], start: Request, secrets: Secrets) -> "Scan":
        values: dict[str, Any] = {name: _time(data[name]) for name in _SCAN_TIMES}
        values["cursor"] = load_cursor(data["cursor"], start, secrets)
        return cls(**data | values)


def dump_cursor(cursor: Cursor, secrets: Secrets) -> dict[str, Any]:
    request = cursor.request
    return {
        "url": secrets.hide(request.url),
        "method": request.method,
        "body": b64encode(secrets.hide_bytes(request.body)).decode(),
        "form": request.method == "POST" and request.header("Content-Type") == FORM,
        "queued": [secrets.hide(url) for url in cursor.queued],
    }


def load_cursor(saved: Mapping[str, Any], start: Request, secrets: Secrets) -> Cursor:
    """Headers come from today's start request, so that a renewed token reaches a scan under way."""
    url, body = secrets.reveal(saved["url"]), secrets.reveal_bytes(b64decode(saved["body"]))
    if saved.get("form"):
        request = post(start, url, body)
    else:
        request = replace(start, url=url, body=body) if saved["method"] == start.method else follow(start, url)
    return Cursor(request, tuple(map(secrets.reveal, saved["queued"])))


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


@dataclass(frozen=True)
class ListRow:
    id: int
    site_id: int
    key: int
    url: str
    tried_at: datetime | None
    scanned_at: datetime | None
    swept_at: datetime | None
    unsorted: bool
    problem_kind: str | None
    problem: str | None
    progress: Mapping[str, Any]
    site_sweep_no: int
    sweep_open: bool


@dataclass
class ListState:
    """It is stored with every page, so any scan can be resumed. The fields from `head_at` on are `progress`."""

    id: int
    tried_at: datetime | None
    scanned_at: datetime | None
    swept_at: datetime | None
    unsorted: bool
    problem_kind: str | None
    problem: str | None
    head_at: datetime | None = None
    """The start of the last quick scan that read page 1."""
    unfinished_head: datetime | None = None
    """The start of a quick scan that is still in its first Web-Harvest run."""
    page_two: str | None = None
    """Where page 1 last led."""
    frontier: list[int] = field(default_factory=list)
    """The first-load boundary: the keys of the last few ads that the first load has reached."""
    gaps: list[Scan] = field(default_factory=list)
    sweep: Scan | None = None
    sweep_no: int = 0
    sweep_end: SweepEnd | None = None
    sweep_cut: str | None = None
    """The `End` at which a sweep with no errors stopped, if that does not prove that the list ends there."""
    sweep_total: int | None = None
    """How many ads the list's `total` promised."""
    swept_pages: int = 0
    reached_end: bool = False
    short: bool = False
    """The last quick scan that went well reached the list's end."""
    changed_no: int = 0
    """The first sweep that takes in all the pages that were not as before."""
    load_failures: int = 0
    found_by_scans: int = 0
    found_by_sweep: int = 0
    feed: dict[str, Any] | None = None
    """Of a partner's feed: what is known of the version that was read last."""
    backfills: dict[str, Scan | None] = field(default_factory=dict)
    """By the backfill's id; None once this list is done."""

    @property
    def open_scans(self) -> list[Scan]:
        return [scan for scan in (*self.gaps, self.sweep, *self.backfills.values()) if scan]

    def merge_gaps(self) -> None:
        """Two gaps at one page become one: the younger's request, and the older's idea of what is known."""
        by_page: dict[int, Scan] = {}
        for gap in sorted(self.gaps, key=lambda gap: gap.since):
            older = by_page.setdefault(gap.pages, gap)
            older.cursor, older.failures, older.stuck = gap.cursor, gap.failures, gap.stuck
            older.known_pages = min(older.known_pages, gap.known_pages)
        self.gaps = list(by_page.values())

    def dump(self, secrets: Secrets) -> dict[str, Any]:
        values = vars(self) | {
            "gaps": [scan.dump(secrets) for scan in self.gaps],
            "sweep": self.sweep and self.sweep.dump(secrets),
            "backfills": {key: scan and scan.dump(secrets) for key, scan in self.backfills.items()},
        }
        return {name: values.pop(name) for name in _COLUMNS} | {"progress": values}

    @classmethod
    def load(cls, row: ListRow, start: Request, secrets: Secrets) -> "ListState":
        def scan(data: dict[str, Any] | None) -> Scan | None:
            return Scan.load(data, start, secrets) if data else None

        saved = row.progress
        values: dict[str, Any] = dict(saved) | {
            "head_at": _time(saved.get("head_at")),
            "unfinished_head": _time(saved.get("unfinished_head")),
            "gaps": list(map(scan, saved.get("gaps", ()))),
            "sweep": scan(saved.get("sweep")),
            "backfills": {key: scan(data) for key, data in saved.get("backfills", {}).items()},
        }
        return cls(**{name: getattr(row, name) for name in _COLUMNS}, **values)


@dataclass(frozen=True)
class Listing:
    ad_id: int
    list_id: int
    first_seen: datetime
    sweep_no: int


def of_sites(db: Database, site_ids: Iterable[int]) -> list[ListRow]:
    """The nearest to its deadline first."""
    return db.rows(ListRow, "lists.of_sites", site_ids=as_ids(site_ids))


def save(tx: Database, dumps: Iterable[Mapping[str, Any]]) -> None:
    """Takes what `ListState.dump` gave."""
    tx.write("lists.save", dumps)


def known(db: Database, list_id: int, keys: Iterable[int], before: datetime) -> set[int]:
    return set(db.values("lists.known", list_id=list_id, since=before, keys=as_ids(keys)))


def save_listings(tx: Database, rows: Sequence[Listing]) -> None:
    tx.write("lists.save_listings", rows)
