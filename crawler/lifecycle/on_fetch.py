"""Records what the detail pages of a board said: first downloads, rechecks and seeds."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime, timedelta

from crawler.config.site import Site
from crawler.cycle.counts import Counts
from crawler.extraction.records import AdPage
from crawler.lifecycle import redirects as moves
from crawler.lifecycle.on_list import KEPT_FIELDS, count_fields, is_purged
from crawler.lifecycle.removals import RemovalGuard
from crawler.sources.pages import FetchResult
from crawler.storage.ads import MAX_FAILURES, Ad
from crawler.storage.changes import Changes
from crawler.storage.crawldb import CrawlEntry, Status, backoff
from crawler.storage.db import as_ids, as_json
from crawler.storage.documents import raw_fields
from crawler.storage.identity import is_absorbed
from crawler.storage.keys import fields_hash
from crawler.storage.reasons import PAST_VALID_THROUGH

FAILING_FOR_TOO_LONG = timedelta(days=1)
SECOND_CHANCE = timedelta(hours=1)
"""A new ad that met an outage or a maintenance page should still arrive within the target."""


def record_outlinks(changes: Changes, site: Site, ad: Ad, links: tuple[tuple[str, str], ...]) -> None:
    hidden = [(site.secrets.hide_url(url), anchor) for url, anchor in links] if site.secrets else links
    changes.later("linkdb.add_outlinks", ad_id=ad.id, links=as_json(hidden))


def note_trouble(changes: Changes, visit: FetchResult, counts: Counts, ad: Ad | None) -> None:
    target = visit.target
    counts.add(target.site.name, f"verdict:{visit.verdict}")
    counts.add(target.site.name, "failed")
    counts.report(target.site.name, visit.verdict, f"{target.shown_url}: {visit.reason}")
    changes.later("sites.note", site_id=target.site_id, kind=visit.verdict, message=visit.reason, ad_id=ad and ad.id)


def entry_answered(entry: CrawlEntry, visit: FetchResult, status: Status, wait: timedelta) -> None:
    entry.status, entry.due, entry.retries, entry.failing_since = status, visit.at + wait, 0, None
    if visit.verdict != "unchanged":
        entry.etag, entry.last_modified = (visit.etag, visit.last_modified) if visit.verdict == "ok" else (None, None)


def entry_failed(entry: CrawlEntry, visit: FetchResult) -> None:
    """What another try soon would only meet again waits for the usual interval."""
    interval = entry.interval(visit.target.site.recheck)
    entry.retries = min(entry.retries + 1, 1000)
    entry.failing_since = entry.failing_since or visit.at
    lasting = visit.verdict in ("robots", "origin", "refused", "unreadable")
    wait = min(backoff(entry.retries, interval), 4 * interval)
    entry.due = visit.at + (max(wait, interval) if lasting else wait)


def _thin_out(entry: CrawlEntry, ad: Ad, now: datetime) -> None:
    """No sweep of a feed, or of a list that `depth` cuts, ever retires a closed ad, whatever its page answers."""
    if is_purged(ad):
        entry.due = None
    elif entry.due and ad.closed_at and (closed_for := now - ad.closed_at).days > 0:
        entry.due = max(entry.due, now + closed_for / 2)


class AdUpdater:
    def __init__(self, changes: Changes, visits: list[FetchResult], counts: Counts) -> None:
        self._changes = changes
        self._visits = visits
        self._counts = counts
        self._guard = RemovalGuard(changes, visits)
        changes.entries.load(visit.target.entry_id for visit in visits)
        changes.ads.load(visit.target.ad_id for visit in visits)
        edited = [
            ad.id
            for visit in visits
            if (ad := changes.ads.get(visit.target.ad_id)) and ad.state in ("live", "closed") and visit.verdict == "ok"
            if visit.found and fields_hash(visit.found.fields) != ad.content_hash
        ]
        self._old_fields: defaultdict[int, dict[str, str]] = defaultdict(dict)
        for row in changes.tx.rows("ads.contents", ids=as_ids(edited)) if edited else ():
            self._old_fields[row.ad_id] = raw_fields(row)

    def record(self) -> None:
        changes = self._changes
        answered = {visit.target.site_id for visit in self._visits if visit.verdict in ("ok", "unchanged")}
        if answered:
            changes.tx.run("removals.answered", site_ids=as_ids(answered), now=changes.now)
        for visit in self._visits:
            target = visit.target
            entry, ad = changes.entries.get(target.entry_id), changes.ads.get(target.ad_id)
            if entry and ad is None:
                ad = self._ad_of_seed(entry, visit)
            self._counts.add(target.site.name, "fetched" if entry else "downloaded")
            if ad:
                self._record(visit, ad, entry)
        self._guard.save()

    def _ad_of_seed(self, entry: CrawlEntry, visit: FetchResult) -> Ad:
        changes = self._changes
        ad = changes.by_key(entry.id) or changes.create(
            entry.site_id, entry.id, entry.url, entry.url, visit.at, backlog=True
        )
        ad.entry_id, entry.ad_id = entry.id, ad.id
        return ad

    def _record(self, visit: FetchResult, ad: Ad, entry: CrawlEntry | None) -> None:
        changes, site = self._changes, visit.target.site
        if visit.verdict in ("ok", "unchanged") and not is_absorbed(ad):
            visit = moves.follow(changes, visit, ad)
        if is_absorbed(ad):
            if entry:
                entry.status, entry.due = Status.db_redir_perm, None
            return
        visit = self._doubt(visit, ad, entry)
        ad.http_status = visit.status or ad.http_status
        if entry:
            entry.fetched_at, entry.http_status, entry.reason = visit.at, visit.status, visit.reason
        if visit.verdict in ("ok", "unchanged"):
            self._answered(visit, ad, entry)
        elif visit.verdict == "gone":
            self._gone(visit, ad, entry)
        elif visit.verdict == "filtered" or (visit.verdict == "robots" and ad.state not in ("live", "closed")):
            self._counts.add(site.name, "filtered", changes.end(ad, "filtered", visit.reason or ""))
            if entry:
                entry_answered(entry, visit, Status.db_gone, site.recheck)
        else:
            self._failed(visit, ad, entry)
        if entry and ad.state == "closed":
            _thin_out(entry, ad, visit.at)
        if visit.pointers and not is_purged(ad):
            changes.point("good" if visit.verdict == "ok" else "failed", ad.id, visit.pointers)
        if ad.entry_id is None and ad.state != "new":
            ad.fetched_at = ad.fetched_at or visit.at
            changes.enqueue("write_urls", ad)

    def _doubt(self, visit: FetchResult, ad: Ad, entry: CrawlEntry | None) -> FetchResult:
        """A page that gives less than it did must not replace the last good version, or bring a closed ad back."""
        if visit.verdict == "ok" and entry and (lost := self._lost_field(visit, ad, entry)):
            reason = f"its {lost} is no longer found; the last good version stays"
            visit = replace(visit, verdict="unreadable", reason=reason)
        if visit.notice and (visit.verdict == "unreadable" or ad.state == "closed"):
            return replace(visit, verdict="gone", reason=f'its page is no ad any more, and says "{visit.notice}"')
        return visit

    def _lost_field(self, visit: FetchResult, ad: Ad, entry: CrawlEntry) -> str | None:
        found = visit.found
        assert found
        if found.stands_alone and ad.state != "live":
            return None
        old = self._old_fields.get(ad.id, {})
        lost = (name for name in old if name not in found.fields and (found.list_only or name in KEPT_FIELDS))
        return next((name for name in lost if not self._still_found(name, found, entry)), None)

    def _still_found(self, name: str, found: AdPage, entry: CrawlEntry) -> bool:
        """Whether like pages of the site have given this field since this one first lacked it. Then it was an edit."""
        if entry.failing_since is None:
            return False
        pages = (one.found for one in self._visits if one.target.site_id == entry.site_id and one.verdict == "ok")
        if any(page and page.stands_alone == found.stands_alone and name in page.fields for page in pages):
            return True
        where = {"site_id": entry.site_id, "since": entry.failing_since, "count": f"filled:{name}"}
        return found.stands_alone and bool(self._changes.tx.value("sites.filled_since", **where))

    def _answered(self, visit: FetchResult, ad: Ad, entry: CrawlEntry | None) -> None:
        changes, site, found = self._changes, visit.target.site, visit.found
        self._guard.answered(ad)
        changed = False
        if found:
            count_fields(self._counts, site, found.fields)
            changed = fields_hash(found.fields) != ad.content_hash
            if changed or (ad.state != "live" and ad.reason != PAST_VALID_THROUGH and not ad.backfill_id):
                if ad.state != "new":
                    what = "edited" if ad.state == "live" else "reopened" if ad.state == "closed" else "recovered"
                    changes.note(ad, what, f"HTTP {visit.status}")
                    self._counts.add(site.name, what)
                from_list = found.fields.get("posted") == ad.listed.get("posted")
                changes.store_fields(ad, found.fields, visit.at, ad.listed_at if from_list else None)
                record_outlinks(changes, site, ad, found.links)
        if entry:
            if entry.retries or entry.status == Status.db_gone:
                changes.point("failed", ad.id, ())
            entry_answered(
                entry, visit, Status.db_fetched if changed else Status.db_notmodified, entry.interval(site.recheck)
            )
            entry.modified_at = visit.at if changed else entry.modified_at
            self._counts.add(site.name, "unchanged", not changed)
        else:
            changes.later("downloads.done", ad_id=ad.id)
            if visit.target.failures:
                changes.point("failed", ad.id, ())
            if visit.etag or visit.last_modified:
                changes.later(
                    "downloads.keep_validators", ad_id=ad.id, etag=visit.etag, last_modified=visit.last_modified
                )

    def _gone(self, visit: FetchResult, ad: Ad, entry: CrawlEntry | None) -> None:
        site, reason = visit.target.site, visit.reason or "gone"
        if ad.state == "live":
            self._guard.gone(ad, reason)
        else:
            self._counts.add(site.name, "gone_at_first_sight", self._changes.end(ad, "closed", reason) and not entry)
        if entry:
            entry_answered(entry, visit, Status.db_gone, entry.interval(site.recheck))

    def _failed(self, visit: FetchResult, ad: Ad, entry: CrawlEntry | None) -> None:
        changes, site, reason = self._changes, visit.target.site, visit.reason or visit.verdict
        note_trouble(changes, visit, self._counts, ad)
        if entry:
            entry_failed(entry, visit)
        if ad.state in ("live", "closed"):
            if entry and entry.retries == 1:
                changes.note(ad, "recheck failed", reason)
            if entry and ad.state == "live" and ad.absent and self._failing_alone(entry):
                changes.end(ad, "closed", f"two complete sweeps missed it, and its page has failed for a day: {reason}")
                self._counts.add(site.name, "closed")
        elif entry or visit.verdict not in ("trouble", "blocked") or visit.target.failures + 1 >= MAX_FAILURES:
            self._counts.add(site.name, "set_aside", changes.end(ad, "set_aside", reason))
            ad.failures = MAX_FAILURES if visit.verdict in ("trouble", "blocked") else 0
            if entry and entry.due and entry.failing_since and visit.verdict in ("trouble", "blocked", "unreadable"):
                failed_for = visit.at - entry.failing_since
                wait = max(SECOND_CHANCE, failed_for / 24 if ad.failures else failed_for * 3)
                entry.due = min(entry.due, visit.at + wait)
        else:
            ad.reason = reason
            changes.note(ad, "download failed", reason)
            changes.later("downloads.failed", ad_id=ad.id)

    def _failing_alone(self, entry: CrawlEntry) -> bool:
        if entry.failing_since is None or self._changes.now - entry.failing_since < FAILING_FOR_TOO_LONG:
            return False
        since = max(entry.failing_since, self._changes.now - FAILING_FOR_TOO_LONG)
        return bool(self._changes.tx.value("removals.answered_since", site_id=entry.site_id, since=since))
