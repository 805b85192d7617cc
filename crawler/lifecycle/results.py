"""What a fetch result leaves behind, whether its page is an ad or part of a link crawl."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from crawler.config import marks
from crawler.config.site import Site
from crawler.cycle.counts import Counts
from crawler.lifecycle import schedule
from crawler.storage import linkdb, sites
from crawler.storage.ads import Ad
from crawler.storage.changes import Changes
from crawler.storage.crawldb import CrawlEntry, Status
from crawler.storage.db import as_json

if TYPE_CHECKING:
    from crawler.sources.verdicts import FetchResult  # it brings all of extraction, which most tasks never need


def entry_tried(entry: CrawlEntry, result: "FetchResult") -> None:
    entry.fetched_at, entry.http_status, entry.reason = result.at, result.status, result.reason
    entry.barred = result.verdict == "robots"


def entry_answered(entry: CrawlEntry, result: "FetchResult", status: Status) -> None:
    entry.status, entry.retries, entry.failing_since = status, 0, None
    if result.verdict == "ok":
        entry.etag, entry.last_modified = result.etag, result.last_modified
    elif result.verdict != "unchanged":
        entry.etag = entry.last_modified = None
    schedule.after_answer(entry, result.item.site, result.at)


def entry_failed(entry: CrawlEntry, result: "FetchResult") -> None:
    entry.retries = min(entry.retries + 1, 1000)
    entry.failing_since = entry.failing_since or result.at
    schedule.after_failure(entry, result.item.site, result.at, may_pass=result.may_pass)


def record_outlinks(changes: Changes, site: Site, ad: Ad, links: tuple[tuple[str, str], ...]) -> None:
    hidden = [(site.secrets.hide_url(url), anchor) for url, anchor in links] if site.secrets else links
    changes.queue_row(linkdb.add_outlinks, linkdb.Outlinks(changes.region, ad.id, as_json(hidden)))


def note(changes: Changes, site_id: int, kind: str, message: str, ad: Ad | None = None) -> None:
    """Keeps the site's latest trouble of this kind, for its findings."""
    changes.queue_row(sites.add_notes, sites.Note(site_id, kind, changes.now, message, ad.id if ad else None))


def note_trouble(changes: Changes, result: "FetchResult", counts: Counts, ad: Ad | None) -> None:
    item = result.item
    counts.add(item.site.name, f"verdict:{result.verdict}")
    counts.add(item.site.name, "failed")
    if result.verdict == "unreadable":
        counts.add(item.site.name, marks.COUNTED_AS + marks.marks_of(item.site))
    counts.report(item.site.name, result.verdict, f"{item.shown_url}: {result.reason}")
    note(changes, item.site_id, result.verdict, result.reason or result.verdict, ad)


def count_fields(counts: Counts, site: Site, fields: Mapping[str, str]) -> None:
    """Fill rates: `filled:NAME` out of `extracted`."""
    found = counts.sites[site.name]
    if not found["extracted"]:
        found[marks.COUNTED_AS + marks.marks_of(site)] += 1
    found["extracted"] += 1
    for name in fields:
        found[f"filled:{name}"] += 1
