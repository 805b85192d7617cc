"""Reads an ad's stored pages again with today's definition. It makes no request and writes nothing."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache

from crawler.config.site import Site
from crawler.cycle.context import StepContext
from crawler.extraction.ads import read_ad
from crawler.extraction.records import AdPage, Entry
from crawler.fetching.results import FetchFailed
from crawler.sources.kinds import pages_of, source_of
from crawler.storage import backfills, segments
from crawler.storage.ads import Ad
from crawler.storage.blobs import Damaged
from crawler.storage.segments import Place, Role
from crawler.storage.warc import Capture

_ROLES: tuple[Role, ...] = ("good", "failed", "list")
_FIRST_DOWNLOAD_NOTE = {"kind", "request"}
"""The note of a recheck holds its crawldb entry as well."""


@dataclass(frozen=True)
class Stored:
    """Where an ad's pages are, and the keys that its list entry may have."""

    places: Mapping[Role, tuple[Place, ...]]
    keys: list[int]


@dataclass(frozen=True)
class Reread:
    found: AdPage
    at: datetime
    first: bool
    """It was read from the ad's first capture."""
    was_failed: bool = False


class CannotReplay(Exception):
    """The message says why."""


def look_up(context: StepContext, ids: list[int]) -> dict[int, Stored]:
    places = {role: segments.places(context.db, role, ids) for role in _ROLES}
    keys = backfills.keys_of_ads(context.db, ids)
    return {key: Stored({role: places[role].get(key, ()) for role in _ROLES}, keys.get(key, [])) for key in ids}


class Rereader:
    def __init__(self, context: StepContext) -> None:
        self._context = context
        self._list_page = lru_cache(8)(self._read_list_page)  # ads of one page have neighbouring ids
        self._source = lru_cache(8)(lambda site_id: source_of(context.sites[site_id], context.code))

    def entry(self, ad: Ad, stored: Stored) -> Entry | None:
        """None if its list page is lost, or no longer shows it, as after a redesign."""
        if self._context.sites[ad.site_id].is_link_crawl or not stored.places["list"]:
            return None
        for entries in self._list_page(ad.site_id, stored.places["list"]):
            if found := next((entries[key] for key in stored.keys if key in entries), None):
                return found
        return None

    def read(self, ad: Ad, stored: Stored, entry: Entry | None, *, good_page: bool) -> Reread:
        """The newest page that reads. Without `good_page`, only one that failed before will do."""
        site, listed = self._context.sites[ad.site_id], entry.fields if entry else ad.listed
        if not site.has_detail_pages:
            if entry is None:
                raise CannotReplay("its stored list page is lost, or does not show it to today's selectors")
            return Reread(_sound(read_ad(site, None, listed, ad.url)), ad.listed_at or ad.first_seen, first=False)
        problem = f"it has no stored page to read ({ad.reason})" if ad.reason else "it has no stored page"
        try:
            failed = self._captures(site, stored.places["failed"])
            if failed and (ad.content_hash is None or failed[-1].at > (ad.fetched_at or ad.first_seen)):
                return self._read_failed(site, ad, listed, failed, stored)
        except (Damaged, CannotReplay) as error:
            problem = str(error)
        if not good_page or not stored.places["good"]:
            raise CannotReplay(problem)
        try:
            return self._read_detail(site, ad, listed, self._captures(site, stored.places["good"]))
        except Damaged as error:
            raise CannotReplay(str(error)) from None

    def _read_failed(
        self, site: Site, ad: Ad, listed: Mapping[str, str], captures: list[Capture], stored: Stored
    ) -> Reread:
        """Such a capture may be an error page, or the page that a closed ad was sent to."""
        page = captures[0].page
        if page.status not in (200, 203):
            raise CannotReplay(f"its stored page is an HTTP {page.status}")
        if stored.places["good"]:
            with suppress(Damaged):
                if self._captures(site, stored.places["good"])[-1].at > captures[-1].at:
                    raise CannotReplay("its failed page is older than its last good one")
        again = self._read_detail(site, ad, listed, captures)
        redirected = pages_of(site).was_redirected(captures, (ad.url, ad.request_url))
        if redirected and (ad.is_live or not again.found.stands_alone):
            raise CannotReplay("its stored page is the target of a redirect, and may not be this ad")
        if again.found.list_only and ad.is_live:
            raise CannotReplay("its newest page gives no field")
        return replace(again, was_failed=True)

    def _read_detail(self, site: Site, ad: Ad, listed: Mapping[str, str], captures: list[Capture]) -> Reread:
        try:
            found = pages_of(site).replay(captures, site.secrets.reveal(ad.request_url), listed)
        except FetchFailed as failure:
            raise CannotReplay(str(failure)) from None
        return Reread(_sound(found), captures[-1].at, first=captures[0].note.keys() <= _FIRST_DOWNLOAD_NOTE)

    def _read_list_page(self, site_id: int, places: tuple[Place, ...]) -> tuple[dict[int, Entry], dict[int, Entry]]:
        """Its entries by their own keys, and by their URLs where those tell them apart."""
        site = self._context.sites[site_id]
        source = self._source(site_id)
        try:
            ads = source.keyed(source.replay(self._captures(site, places)))
        except (Damaged, FetchFailed):
            return {}, {}
        by_url = {ad.url_key: ad.entry for ad in ads}
        return {ad.key: ad.entry for ad in ads}, by_url if len(by_url) == len(ads) else {}

    def _captures(self, site: Site, places: tuple[Place, ...]) -> list[Capture]:
        return [place.read(self._context.blobs).revealed(site.secrets) for place in places]


def _sound(found: AdPage) -> AdPage:
    if found.outcome != "ok":
        raise CannotReplay(found.problem or found.outcome)
    return found
