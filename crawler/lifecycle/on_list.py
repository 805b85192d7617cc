"""Records what list pages showed: new ads, changed entries, and ads that came back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, partial
from typing import Any

from crawler.config.site import Site
from crawler.config.urls import filter_reason
from crawler.cycle.counts import Counts
from crawler.extraction.ads import read_ad
from crawler.lifecycle import schedule, transitions
from crawler.lifecycle.elsewhere import CountryFilter
from crawler.lifecycle.results import count_fields, note
from crawler.lifecycle.transitions import BY_COUNTRY, KEPT_FIELDS, Cause
from crawler.sources.source import KeyedEntry
from crawler.storage import ads, backfills, list_pages, lists, partner_feeds
from crawler.storage.ads import Ad, Event, State
from crawler.storage.changes import Changes
from crawler.storage.db import Database
from crawler.storage.downloads import Priority
from crawler.storage.keys import address, fields_hash
from crawler.storage.segments import Pointer, Role


@dataclass(frozen=True, slots=True)
class FoundAd:
    """An entry, and what becomes of it if its ad is new."""

    listed: KeyedEntry
    priority: Priority
    unseen_at: datetime | None = None
    backfill_id: int | None = None
    dated: bool = True
    row_hash: int | None = None
    """In a partner's feed."""


@dataclass(frozen=True)
class ScanResult:
    """One page of a list, and the list's state after it."""

    site: Site
    site_id: int
    list_id: int
    sweep_no: int
    at: datetime
    found: Sequence[FoundAd]
    page: tuple[Pointer, ...]
    pointers: Mapping[Role, tuple[Pointer, ...]]
    """The captures that the list itself keeps."""
    state: Mapping[str, Any]
    seen: list_pages.PageSeen | None = None
    also: Callable[[Database], None] | None = field(default=None, kw_only=True)
    """What else must be written with that state."""
    is_excerpt: bool = field(default=False, kw_only=True)
    """`found` are only the entries that changed, so a field that they all lack is no sign of a broken selector."""


def record_scans(country_filter: CountryFilter, changes: Changes, results: list[ScanResult], counts: Counts) -> None:
    entries = [found.listed for result in results for found in result.found]
    changes.load_keys(entry.key for entry in entries)
    changes.load_keys(entry.url_key for entry in entries if not changes.by_key(entry.key))
    for result in results:
        recorder = _PageRecorder(changes, result, counts, country_filter)
        for found in result.found:
            recorder.record(found)
        for role, pointers in result.pointers.items():
            changes.point(role, result.list_id, pointers)
        if result.also:
            changes.after_save(partial(result.also, changes.tx))
    changes.after_save(partial(list_pages.save, changes.tx, [result.seen for result in results if result.seen]))
    lists.save(changes.tx, {result.list_id: result.state for result in results}.values())


class _PageRecorder:
    def __init__(self, changes: Changes, result: ScanResult, counts: Counts, country_filter: CountryFilter) -> None:
        self._country_filter = country_filter
        self._changes = changes
        self._result = result
        self._site = result.site
        self._counts = counts

    def record(self, found: FoundAd) -> None:
        result = self._result
        ad = self._find_ad(found.listed)
        entry = found.listed.entry
        if ad is None and (entry.gone or entry.unchanged):
            return
        if ad is None:
            ad = self._create(found)
        elif entry.gone:
            return self._close(ad, entry.gone)
        elif entry.unchanged:
            self._see_again(ad, replace(found, listed=replace(found.listed, entry=replace(entry, fields=ad.listed))))
        else:
            self._see_again(ad, found)
        listing = ad.id, result.list_id, result.at, result.sweep_no
        if found.row_hash is None:
            self._changes.queue_row(lists.save_listings, lists.Listing(*listing))
        else:
            row_hash = found.row_hash if ad.listed_hash == fields_hash(found.listed.entry.fields, None) else None
            self._changes.queue_row(partner_feeds.save_rows, partner_feeds.RowRead(*listing, row_hash))

    def _close(self, ad: Ad, reason: str) -> None:
        if ad.is_open:
            self._counts.add(self._site.name, "closed", ad.is_live)
            transitions.withdraw(self._changes, ad, Cause.GONE, reason)
            ad.listed_hash = None  # so that its next entry opens it again

    def _find_ad(self, listed: KeyedEntry) -> Ad | None:
        if ad := self._changes.by_key(listed.key):
            return ad
        # The site's definition has gained an `id` since this ad was first seen.
        ad = self._changes.by_key(listed.url_key)
        if ad is None or ad.board_id is not None:
            return None
        ad.board_id = listed.entry.id
        self._changes.add_key(listed.key, ad)
        return ad

    def _create(self, found: FoundAd) -> Ad:
        changes, result, listed = self._changes, self._result, found.listed
        backlog = found.unseen_at is None
        ad = transitions.create(changes, result.site_id, listed.key, listed.url, "", result.at, backlog=backlog)
        if changes.by_key(listed.url_key) is None:
            changes.add_key(listed.url_key, ad)
        ad.board_id = listed.entry.id
        ad.backfill_id = None if found.dated else found.backfill_id
        self._take_links(ad, listed)
        self._take_entry(ad, listed)
        self._counts.add(self._site.name, "new")
        if found.unseen_at:
            self._counts.add(self._site.name, "new:arrived")
            changes.queue_row(ads.add_arrivals, ads.Arrival(ad.id, ad.site_id, found.unseen_at))
        if found.backfill_id:
            changes.queue_row(backfills.count_found, found.backfill_id)
        self._admit(ad, found.priority)
        return ad

    def _admit(self, ad: Ad, priority: Priority) -> None:
        site, changes = self._site, self._changes
        if rule := site.urls.rejects(ad.url):
            filtered = transitions.withdraw(changes, ad, Cause.URL_FILTER, filter_reason(rule))
            self._counts.add(site.name, "filtered", filtered)
        elif refusal := self._country_filter.refusal(site, ad.listed, listed=True):
            refusal.apply(changes, site, ad, self._counts)
        elif not site.has_detail_pages:
            self._read_entry(ad)
        elif not site.origins.allows(ad.request_url):
            hint = site.origins.hint(ad.request_url)
            self._counts.add(site.name, "set_aside", transitions.withdraw(changes, ad, Cause.ORIGIN, hint))
            self._report(ad, "origin", Cause.ORIGIN.describe(hint))
        else:
            transitions.download(changes, ad, Cause.LISTED, priority)

    def _read_entry(self, ad: Ad) -> None:
        """Without detail pages, the entry is the ad."""
        site, changes = self._site, self._changes
        found = read_ad(site, None, ad.listed, ad.url)
        if found.outcome == "ok":
            if ad.is_live or ad.is_closed:
                changes.add_event(ad, Event.EDITED if ad.is_live else Event.REOPENED)
            transitions.store_fields(changes, ad, found.fields, self._result.at)
            count_fields(self._counts, site, found.fields)
            return
        problem = found.problem or "its list entry cannot be read"
        if found.outcome == "expired":
            self._counts.add(site.name, "closed", ad.is_live)
            transitions.withdraw(changes, ad, Cause.GONE, problem)
            return
        self._counts.add(site.name, "unreadable")
        self._report(ad, "unreadable", problem)
        if not ad.is_live:
            self._counts.add(site.name, "set_aside", transitions.withdraw(changes, ad, Cause.UNREADABLE, problem))

    def _report(self, ad: Ad, kind: str, problem: str) -> None:
        self._counts.report(self._site.name, kind, f"{ad.url}: {problem}")
        note(self._changes, ad.site_id, kind, problem, ad)

    def _take_links(self, ad: Ad, listed: KeyedEntry) -> None:
        hide = self._site.secrets.hide_url
        ad.link, ad.fetch_url = hide(listed.entry.link), listed.entry.fetch and hide(listed.entry.fetch)

    def _take_entry(self, ad: Ad, listed: KeyedEntry) -> None:
        for name in ad.listed.keys() & self._site.list_fields.keys() - listed.entry.fields.keys():
            self._counts.add(self._site.name, f"lost:{name}")
        ad.listed, ad.listed_at = dict(listed.entry.fields), self._result.at
        ad.listed_hash = fields_hash(listed.entry.fields, listed.entry.revision)
        if (ad.state is not State.PURGED or not self._site.has_detail_pages) and not listed.entry.unchanged:
            self._changes.point("list", ad.id, self._result.page)

    def _see_again(self, ad: Ad, found: FoundAd) -> None:
        site, changes, listed, at = self._site, self._changes, found.listed, self._result.at
        old_link = ad.link
        self._take_links(ad, listed)
        if ad.link != old_link and ad.url != listed.url:
            self._readdress(ad, listed, old_link)
        came_back = ad.is_closed and (ad.absent or ad.missed_at is not None)
        transitions.mark_listed(changes, ad)
        if transitions.is_blocked(ad):
            return
        changed = ad.listed_hash != fields_hash(listed.entry.fields, listed.entry.revision)
        changed = changed and not self._selector_broke(ad)
        if ad.cause == Cause.OUTSIDE_WINDOW and (found.backfill_id is None or found.backfill_id != ad.backfill_id):
            ad.backfill_id = found.backfill_id  # another backfill, or a scan that now reaches it, judges it anew
            transitions.classify_again(changes, ad)
        elif not site.has_detail_pages or ad.entry_id is None:
            if changed or came_back:
                self._take_entry(ad, listed)
            if came_back or (changed and (not site.has_detail_pages or ad.cause in BY_COUNTRY)):
                self._admit(ad, Priority.NEW)
        elif changed or ad.is_closed:
            if came_back or schedule.next_hurry(site, ad, at, changed=changed) <= at:
                self._take_entry(ad, listed)
                ad.hurried_at, changed = at, False
                schedule.make_due(changes, ad)
                self._counts.add(site.name, "made_due")
            if changed or ad.is_closed:
                self._reread_by(schedule.next_hurry(site, ad, at, changed=changed))

    def _reread_by(self, at: datetime) -> None:
        self._changes.queue_row(list_pages.reread_by, list_pages.Reread(self._result.site_id, at))

    def _readdress(self, ad: Ad, listed: KeyedEntry, old_link: str) -> None:
        """Of several URLs that redirect to one ad, the list may show any. A recheck tells which one is its own."""
        site, changes = self._site, self._changes
        if listed.key == listed.url_key and site.has_detail_pages and not ad.fetch_url:
            return
        if address(site, site.secrets.reveal(old_link)) != listed.url:
            ad.url = listed.url
            if changes.by_key(listed.url_key) is None:
                changes.add_key(listed.url_key, ad)
            if ad.is_live:
                changes.enqueue("index", ad)

    @cached_property
    def _unmatched(self) -> list[str]:
        """The selectors of the list that gave nothing for any entry on this page."""
        given = {name for found in self._result.found for name, value in found.listed.entry.fields.items() if value}
        return [name for name in KEPT_FIELDS if name in self._site.list_fields and name not in given]

    def _selector_broke(self, ad: Ad) -> bool:
        lost = next((name for name in self._unmatched if ad.listed.get(name)), None)
        if lost is None or not ad.is_live or self._result.is_excerpt:
            return False
        self._counts.add(self._site.name, "unreadable")
        self._report(ad, "unreadable", f"no entry on its list page has a {lost} any more; the last good version stays")
        self._reread_by(self._result.at)
        return True
