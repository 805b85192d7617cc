"""Records what list pages showed: new ads, changed entries, ads that came back."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple

from crawler.config.site import Site
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.extraction.ads import read_ad
from crawler.sources.lists import KeyedEntry
from crawler.storage.ads import Ad, Priority
from crawler.storage.changes import Changes
from crawler.storage.db import as_ids
from crawler.storage.keys import address, fields_hash
from crawler.storage.reasons import OUTSIDE_WINDOW
from crawler.storage.segments import Pointer, Role

KEPT_FIELDS = ("company", "location", "description")
"""An edit may drop a salary or a date. When one of these goes, it is far likelier that a selector broke."""
NEWLY_CLOSED = timedelta(days=1)


class FoundAd(NamedTuple):
    """An entry, and what becomes of it if its ad is new."""

    listed: KeyedEntry
    priority: Priority
    unseen_at: datetime | None = None
    backfill_id: int | None = None
    dated: bool = True


@dataclass(frozen=True)
class ScanResult:
    site: Site
    site_id: int
    list_id: int
    sweep_no: int
    at: datetime
    finds: list[FoundAd]
    page: tuple[Pointer, ...]
    pointers: dict[tuple[Role, int], tuple[Pointer, ...]]
    progress: dict[str, Any]


def record_sightings(context: StepContext, changes: Changes, sightings: list[ScanResult], counts: Counts) -> None:
    keys = [find.listed.key for sighting in sightings for find in sighting.finds]
    changes.load_keys(keys)
    changes.load_keys(
        find.listed.url_key for sighting in sightings for find in sighting.finds if not changes.by_key(find.listed.key)
    )
    closed = [ad.id for ad in map(changes.by_key, keys) if ad and ad.state == "closed"]
    returned = set(changes.tx.values("lists.missed_by_last_sweep", ids=as_ids(closed))) if closed else set()
    for sighting in sightings:
        recorder = _PageRecorder(changes, sighting, counts, returned)
        for find in sighting.finds:
            recorder.record(find)
        for (role, owner), pointers in sighting.pointers.items():
            changes.point(role, owner, pointers)
    changes.tx.write("lists.save", {sighting.list_id: sighting.progress for sighting in sightings}.values())


def is_purged(ad: Ad) -> bool:
    """It has been closed for longer than `retention`, and no page of it may be kept."""
    return ad.state == "closed" and ad.closed_at is None


def read_from_list(changes: Changes, site: Site, ad: Ad, at: datetime, counts: Counts) -> None:
    """For `linkpage: false`, where the entry is the ad."""
    found = read_ad(site, None, ad.listed, ad.url)
    if found.outcome == "ok":
        if ad.state in ("live", "closed"):
            changes.note(ad, "edited" if ad.state == "live" else "reopened")
        changes.store_fields(ad, found.fields, at)
        count_fields(counts, site, found.fields)
        return
    problem = found.problem or "its list entry cannot be read"
    _note_unreadable(changes, site, ad, problem, counts)
    if ad.state != "live" and changes.end(ad, "set_aside", problem):
        counts.add(site.name, "set_aside")


def _note_unreadable(changes: Changes, site: Site, ad: Ad, problem: str, counts: Counts) -> None:
    counts.add(site.name, "unreadable")
    counts.report(site.name, "unreadable", f"{ad.url}: {problem}")
    changes.later("sites.note", site_id=ad.site_id, kind="unreadable", message=problem, ad_id=ad.id)


def count_fields(counts: Counts, site: Site, fields: Mapping[str, str]) -> None:
    """Fill rates: `filled:NAME` out of `extracted`."""
    found = counts.sites[site.name]
    found["extracted"] += 1
    for name in fields:
        found[f"filled:{name}"] += 1


class _PageRecorder:
    def __init__(self, changes: Changes, sighting: ScanResult, counts: Counts, returned: set[int]) -> None:
        self._changes = changes
        self._sighting = sighting
        self._site = sighting.site
        self._counts = counts
        self._returned = returned

    def record(self, find: FoundAd) -> None:
        sighting = self._sighting
        ad = self._find_ad(find.listed)
        if ad is None:
            ad = self._create(find)
        else:
            self._see_again(ad, find)
        self._changes.later(
            "lists.save_listings",
            ad_id=ad.id,
            list_id=sighting.list_id,
            first_seen=sighting.at,
            sweep_no=sighting.sweep_no,
        )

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

    def _create(self, find: FoundAd) -> Ad:
        changes, sighting, listed = self._changes, self._sighting, find.listed
        ad = changes.create(sighting.site_id, listed.key, listed.url, "", sighting.at, backlog=find.unseen_at is None)
        if changes.by_key(listed.url_key) is None:
            changes.add_key(listed.url_key, ad)
        ad.board_id = listed.entry.id
        ad.backfill_id = None if find.dated else find.backfill_id
        self._take_links(ad, listed)
        self._take_entry(ad, listed)
        self._counts.add(self._site.name, "new")
        if find.unseen_at:
            changes.later("ads.add_arrivals", ad_id=ad.id, site_id=ad.site_id, unseen_at=find.unseen_at)
        if find.backfill_id:
            changes.later("backfills.count_found", id=find.backfill_id)
        self._admit(ad, find.priority)
        return ad

    def _admit(self, ad: Ad, priority: Priority) -> None:
        site, changes = self._site, self._changes
        if rule := site.urls.rejects(ad.url):
            self._counts.add(site.name, "filtered", changes.end(ad, "filtered", f"rejected by the URL filter: {rule}"))
        elif site.linkpage is None:
            read_from_list(changes, site, ad, self._sighting.at, self._counts)
        elif not site.origins.allows(ad.request_url):
            problem = f"outside the site's origins. To allow it, add `{site.origins.hint(ad.request_url)}`"
            self._counts.add(site.name, "set_aside", changes.end(ad, "set_aside", problem))
            self._counts.report(site.name, "origin", f"{ad.url}: {problem}")
            changes.later("sites.note", site_id=ad.site_id, kind="origin", message=problem, ad_id=ad.id)
        else:
            changes.download(ad, priority)

    def _take_links(self, ad: Ad, listed: KeyedEntry) -> None:
        hide = self._site.secrets.hide_url
        ad.link, ad.fetch_url = hide(listed.entry.link), listed.entry.fetch and hide(listed.entry.fetch)

    def _take_entry(self, ad: Ad, listed: KeyedEntry) -> None:
        ad.listed, ad.listed_at = dict(listed.entry.fields), self._sighting.at
        ad.listed_hash = fields_hash(listed.entry.fields, listed.entry.revision)
        if not is_purged(ad) or self._site.linkpage is None:
            self._changes.point("list", ad.id, self._sighting.page)

    def _see_again(self, ad: Ad, find: FoundAd) -> None:
        site, changes, listed, at = self._site, self._changes, find.listed, self._sighting.at
        old_link = ad.link
        self._take_links(ad, listed)
        if ad.link != old_link and ad.url != listed.url:
            self._readdress(ad, listed, old_link)
        came_back = ad.state == "closed" and (ad.absent or ad.id in self._returned)
        self._returned.discard(ad.id)
        ad.absent = False
        changed = ad.listed_hash != fields_hash(listed.entry.fields, listed.entry.revision)
        changed = changed and not self._selector_broke(ad)
        if ad.reason == OUTSIDE_WINDOW and (find.backfill_id is None or find.backfill_id != ad.backfill_id):
            ad.backfill_id = find.backfill_id  # another backfill, or a scan that now reaches it, judges it anew
            ad.state, ad.reason = "new", None
            changes.enqueue("classify", ad)
        elif site.linkpage is None or ad.entry_id is None:
            if changed or came_back:
                self._take_entry(ad, listed)
            if came_back or (changed and site.linkpage is None):
                self._admit(ad, Priority.NEW)
        elif came_back or ((changed or ad.state == "closed") and self._may_hurry(ad, changed)):
            self._take_entry(ad, listed)
            ad.hurried_at = at
            changes.hurry(ad.entry_id)
            self._counts.add(site.name, "made_due")

    def _readdress(self, ad: Ad, listed: KeyedEntry, old_link: str) -> None:
        """Of several URLs that redirect to one ad, the list may show any. A recheck tells which one is its own."""
        site, changes = self._site, self._changes
        if listed.key == listed.url_key and site.linkpage and not ad.fetch_url:
            return
        if address(site, site.secrets.reveal(old_link)) != listed.url:
            ad.url = listed.url
            if changes.by_key(listed.url_key) is None:
                changes.add_key(listed.url_key, ad)
            if ad.state == "live":
                changes.enqueue("index", ad)

    @cached_property
    def _unmatched(self) -> list[str]:
        """The selectors of the list that gave nothing for any entry on this page."""
        selected = self._site.frontpage.fields if self._site.frontpage else {}
        found = {name for find in self._sighting.finds for name, value in find.listed.entry.fields.items() if value}
        return [name for name in KEPT_FIELDS if name in selected and name not in found]

    def _selector_broke(self, ad: Ad) -> bool:
        lost = next((name for name in self._unmatched if ad.listed.get(name)), None)
        if lost is None or ad.state != "live":
            return False
        problem = f"no entry on its list page has a {lost} any more; the last good version stays"
        _note_unreadable(self._changes, self._site, ad, problem, self._counts)
        return True

    def _may_hurry(self, ad: Ad, changed: bool) -> bool:
        """At most once per sweep. A closed ad that its list still shows is tried too, in case it is back."""
        site, at = self._site, self._sighting.at
        if changed:
            return ad.hurried_at is None or ad.hurried_at + site.sweep <= at
        last = max(filter(None, (ad.hurried_at, ad.closed_at)), default=None)
        newly_closed = ad.closed_at is not None and at - ad.closed_at < NEWLY_CLOSED
        return last is None or last + (site.sweep if newly_closed else max(site.sweep, site.recheck)) <= at
