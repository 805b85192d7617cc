"""Records what the detail pages of a board said: first downloads, rechecks and seeds."""

from dataclasses import replace
from datetime import timedelta

from crawler.cycle.counts import Counts
from crawler.extraction.records import AdPage
from crawler.lifecycle import redirects, schedule, transitions
from crawler.lifecycle.removals import RemovalGuard
from crawler.lifecycle.results import (
    count_fields,
    entry_answered,
    entry_failed,
    entry_tried,
    note_trouble,
    record_outlinks,
)
from crawler.lifecycle.transitions import BY_COUNTRY, KEPT_FIELDS, MAX_FAILURES, Cause
from crawler.sources.verdicts import FetchResult
from crawler.storage import ads, downloads, layouts, removals, sites
from crawler.storage.ads import Ad, Event, State
from crawler.storage.changes import Changes
from crawler.storage.crawldb import CrawlEntry, Status
from crawler.storage.keys import fields_hash

FAILING_FOR_TOO_LONG = timedelta(days=1)


class AdUpdater:
    def __init__(self, changes: Changes, results: list[FetchResult], counts: Counts) -> None:
        self._changes = changes
        self._results = results
        self._counts = counts
        self._guard = RemovalGuard(changes, results)
        changes.entries.load(result.item.entry_id for result in results)
        changes.ads.load(result.item.ad_id for result in results)
        edited = [
            ad.id
            for result in results
            if (ad := changes.ads.get(result.item.ad_id)) and (ad.is_live or ad.is_closed) and result.verdict == "ok"
            if result.found and fields_hash(result.found.fields) != ad.content_hash
        ]
        self._old = ads.contents(changes.tx, edited) if edited else {}

    def record(self) -> None:
        changes = self._changes
        if answered := {result.item.site_id for result in self._results if result.answered}:
            removals.mark_answered(changes.tx, answered, changes.now)
        taught = ((result.item.site_id, result.found.layout) for result in self._results if result.found)
        layouts.save(changes.tx, {site_id: layout for site_id, layout in taught if layout})
        for result in self._results:
            item = result.item
            entry, ad = changes.entries.get(item.entry_id), changes.ads.get(item.ad_id)
            if entry and ad is None:
                ad = self._ad_of_seed(entry, result)
            self._counts.add(item.site.name, "fetched" if entry else "downloaded")
            if ad:
                self._record(result, ad, entry)
        self._guard.save()

    def _ad_of_seed(self, entry: CrawlEntry, result: FetchResult) -> Ad:
        changes = self._changes
        ad = changes.by_key(entry.id) or transitions.create(
            changes, entry.site_id, entry.id, entry.url, entry.url, result.at, backlog=True
        )
        ad.entry_id, entry.ad_id = entry.id, ad.id
        return ad

    def _record(self, result: FetchResult, ad: Ad, entry: CrawlEntry | None) -> None:
        changes = self._changes
        if result.answered and ad.state is not State.MERGED:
            result = redirects.follow(changes, result, ad)
        if transitions.is_blocked(ad):
            schedule.retire_if_dead(changes, ad)
            return
        if ad.state is State.MERGED:
            if entry:
                entry.status = Status.db_redir_perm
                schedule.thin_out(changes, entry, ad, result.at)
            return
        result = self._doubt(result, ad, entry)
        ad.http_status = result.status or ad.http_status
        if entry:
            entry_tried(entry, result)
        if result.answered:
            self._answered(result, ad, entry)
        elif result.verdict == "gone":
            self._gone(result, ad, entry)
        elif result.verdict == "filtered" or (result.verdict == "robots" and not (ad.is_live or ad.is_closed)):
            self._filtered(result, ad, entry)
        else:
            self._failed(result, ad, entry)
        if entry and ad.is_closed:
            schedule.thin_out(changes, entry, ad, result.at)
        if result.pointers and ad.state is not State.PURGED:
            changes.point("good" if result.verdict == "ok" else "failed", ad.id, result.pointers)
        if ad.entry_id is None and ad.state is not State.NEW:
            ad.fetched_at = ad.fetched_at or result.at
            transitions.send_on(changes, ad)

    def _doubt(self, result: FetchResult, ad: Ad, entry: CrawlEntry | None) -> FetchResult:
        """A page that gives less than it did must not replace the last good version, or bring a closed ad back."""
        if result.verdict == "ok" and entry and (lost := self._lost_field(result, ad, entry)):
            reason = f"its {lost} is no longer found; the last good version stays"
            return replace(result, verdict="unreadable", reason=reason)
        return result

    def _lost_field(self, result: FetchResult, ad: Ad, entry: CrawlEntry) -> str | None:
        found = result.found
        assert found
        if ad.id not in self._old or (found.stands_alone and not ad.is_live):
            return None
        old = self._old[ad.id].raw
        lost = (name for name in old if name not in found.fields and (found.list_only or name in KEPT_FIELDS))
        return next((name for name in lost if not self._still_found(name, found, entry)), None)

    def _still_found(self, name: str, found: AdPage, entry: CrawlEntry) -> bool:
        """Whether like pages of the site have given this field since this one first lacked it. Then it was an edit."""
        if entry.failing_since is None:
            return False
        pages = (one.found for one in self._results if one.item.site_id == entry.site_id and one.verdict == "ok")
        if any(page and page.stands_alone == found.stands_alone and name in page.fields for page in pages):
            return True
        return found.stands_alone and sites.filled_since(self._changes.tx, entry.site_id, name, entry.failing_since)

    def _answered(self, result: FetchResult, ad: Ad, entry: CrawlEntry | None) -> None:
        changes = self._changes
        self._guard.answered(ad)
        changed = result.found is not None and self._take_fields(result, result.found, ad)
        if entry:
            if entry.retries or entry.status == Status.db_gone:
                changes.point("failed", ad.id, ())
            entry_answered(entry, result, Status.db_fetched if changed else Status.db_notmodified)
            entry.modified_at = result.at if changed else entry.modified_at
            self._counts.add(result.item.site.name, "unchanged", not changed)
        else:
            changes.queue_row(downloads.finish, ad.id)
            if result.item.failures:
                changes.point("failed", ad.id, ())
            if result.etag or result.last_modified:
                validators = downloads.Validators(ad.id, result.etag, result.last_modified)
                changes.queue_row(downloads.keep_validators, validators)

    def _take_fields(self, result: FetchResult, found: AdPage, ad: Ad) -> bool:
        """Returns whether they changed."""
        changes, site = self._changes, result.item.site
        count_fields(self._counts, site, found.fields)
        changed = fields_hash(found.fields) != ad.content_hash
        if changed or (not ad.is_live and ad.cause not in (Cause.VALID_THROUGH, *BY_COUNTRY) and not ad.backfill_id):
            if ad.state is not State.NEW:
                event = Event.EDITED if ad.is_live else Event.REOPENED if ad.is_closed else Event.RECOVERED
                changes.add_event(ad, event, f"HTTP {result.status}")
                self._counts.add(site.name, event.value)
            from_list = found.fields.get("posted") == ad.listed.get("posted")
            transitions.store_fields(changes, ad, found.fields, result.at, ad.listed_at if from_list else None)
            record_outlinks(changes, site, ad, found.links)
        return changed

    def _gone(self, result: FetchResult, ad: Ad, entry: CrawlEntry | None) -> None:
        reason = result.reason or "gone"
        if ad.is_live:
            self._guard.gone(ad, reason)
        elif transitions.withdraw(self._changes, ad, Cause.GONE, reason) and not entry:
            self._counts.add(result.item.site.name, "gone_at_first_sight")
        if entry:
            entry_answered(entry, result, Status.db_gone)

    def _filtered(self, result: FetchResult, ad: Ad, entry: CrawlEntry | None) -> None:
        cause = Cause.ROBOTS if result.verdict == "robots" else Cause.URL_FILTER
        if transitions.withdraw(self._changes, ad, cause, result.reason or ""):
            self._counts.add(result.item.site.name, "filtered")
        if entry:
            entry_answered(entry, result, Status.db_gone)

    def _failed(self, result: FetchResult, ad: Ad, entry: CrawlEntry | None) -> None:
        changes, site, reason = self._changes, result.item.site, result.reason or result.verdict
        note_trouble(changes, result, self._counts, ad)
        if entry:
            entry_failed(entry, result)
        if ad.is_live or ad.is_closed:
            if entry and entry.retries == 1:
                changes.add_event(ad, Event.RECHECK_FAILED, reason)
            if entry and ad.is_live and ad.absent and self._failing_alone(entry):
                self._counts.add(
                    site.name, "closed", transitions.withdraw(changes, ad, Cause.UNLISTED_AND_FAILING, reason)
                )
        elif entry or not result.may_pass or result.item.failures + 1 >= MAX_FAILURES:
            cause = Cause.UNREADABLE if result.verdict == "unreadable" else Cause.DOWNLOAD_FAILED
            self._counts.add(site.name, "set_aside", transitions.withdraw(changes, ad, cause, reason))
            ad.failures = MAX_FAILURES if result.may_pass else 0
            if entry and (result.may_pass or cause is Cause.UNREADABLE):
                schedule.give_second_chance(entry, result.at, may_pass=result.may_pass)
        else:
            transitions.note_failure(changes, ad, Cause.DOWNLOAD_FAILED, Event.DOWNLOAD_FAILED, reason)
            changes.queue_row(downloads.count_failure, ad.id)

    def _failing_alone(self, entry: CrawlEntry) -> bool:
        now = self._changes.now
        if entry.failing_since is None or now - entry.failing_since < FAILING_FOR_TOO_LONG:
            return False
        since = max(entry.failing_since, now - FAILING_FOR_TOO_LONG)
        return removals.answered_since(self._changes.tx, entry.site_id, since)
