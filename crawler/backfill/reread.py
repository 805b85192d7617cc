"""Reads an ad's stored pages again with today's definition. It makes no request and writes nothing."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache

from crawler.config.request import Request
from crawler.config.site import Site
from crawler.cycle.context import StepContext
from crawler.extraction.ads import read_ad
from crawler.extraction.lists import read_list
from crawler.extraction.records import AdPage, Cursor, Entry
from crawler.fetching.results import FetchFailed
from crawler.sources import readers as reading
from crawler.sources.lists import listed_ads
from crawler.storage import segments
from crawler.storage.ads import Ad
from crawler.storage.blobs import Damaged
from crawler.storage.db import as_ids
from crawler.storage.keys import address, request_key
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


class Unreadable(Exception):
    """The message says why."""


def look_up(context: StepContext, ids: list[int]) -> dict[int, Stored]:
    places = {role: segments.places(context.db, role, ids) for role in _ROLES}
    keys = dict(context.db.rows("backfills.keys", ids=as_ids(ids)))
    return {key: Stored({role: places[role].get(key, ()) for role in _ROLES}, keys.get(key, [])) for key in ids}


class Rereader:
    def __init__(self, context: StepContext) -> None:
        self._context = context
        self._list_page = lru_cache(8)(self._read_list_page)  # ads of one page have neighbouring ids

    def entry(self, ad: Ad, stored: Stored) -> Entry | None:
        """None if its list page is lost, or no longer shows it, as after a redesign."""
        if self._context.sites[ad.site_id].frontpage is None or not stored.places["list"]:
            return None
        for entries in self._list_page(ad.site_id, stored.places["list"]):
            if found := next((entries[key] for key in stored.keys if key in entries), None):
                return found
        return None

    def read(self, ad: Ad, stored: Stored, entry: Entry | None, *, good_page: bool) -> Reread:
        """The newest page that reads. Without `good_page`, only one that failed before will do."""
        site, listed = self._context.sites[ad.site_id], entry.fields if entry else ad.listed
        if site.linkpage is None:
            if entry is None:
                raise Unreadable("its stored list page is lost, or does not show it to today's selectors")
            return Reread(_sound(read_ad(site, None, listed, ad.url)), ad.listed_at or ad.first_seen, first=False)
        problem = f"it has no stored page to read ({ad.reason})" if ad.reason else "it has no stored page"
        try:
            failed = self._captures(site, stored.places["failed"])
            if failed and (ad.content_hash is None or failed[-1].at > (ad.fetched_at or ad.first_seen)):
                return self._read_failed(site, ad, listed, failed, stored)
        except (Damaged, Unreadable) as error:
            problem = str(error)
        if not good_page or not stored.places["good"]:
            raise Unreadable(problem)
        try:
            return self._read_detail(site, ad, listed, self._captures(site, stored.places["good"]))
        except Damaged as error:
            raise Unreadable(str(error)) from None

    def _read_failed(
        self, site: Site, ad: Ad, listed: Mapping[str, str], captures: list[Capture], stored: Stored
    ) -> Reread:
        """Such a capture may be an error page, or the page that a closed ad was sent to."""
        page = captures[0].page
        if page.status not in (200, 203):
            raise Unreadable(f"its stored page is an HTTP {page.status}")
        if stored.places["good"]:
            with suppress(Damaged):
                if self._captures(site, stored.places["good"])[-1].at > captures[-1].at:
                    raise Unreadable("its failed page is older than its last good one")
        again = self._read_detail(site, ad, listed, captures)
        own = [address(site, site.secrets.reveal(url)) for url in (ad.url, ad.request_url)]
        is_own = (site.linkpage and site.linkpage.harvest) or address(site, page.url) in own
        if not is_own and (ad.state == "live" or not again.found.stands_alone):
            raise Unreadable("its stored page is the target of a redirect, and may not be this ad")
        if again.found.list_only and ad.state == "live":
            raise Unreadable("its newest page gives no field")
        return replace(again, was_failed=True)

    def _read_detail(self, site: Site, ad: Ad, listed: Mapping[str, str], captures: list[Capture]) -> Reread:
        url = site.secrets.reveal(ad.request_url)
        if site.linkpage and site.linkpage.harvest:
            known = _with_requests(site, captures)
            if all(capture.note["request"] != request_key(site, Request(url)) for capture in known):
                url = captures[0].page.url  # its link has gained a new token since, or the config asks for another
                known += _with_requests(site, [replace(captures[0], note={})])
            try:
                found = reading.ad_page(site, url, listed, reading.Memo(site, {}, known).over(None))
            except FetchFailed as failure:
                raise Unreadable(str(failure)) from None
        else:
            found = read_ad(site, captures[0].page, listed, url)
        return Reread(_sound(found), captures[-1].at, first=captures[0].note.keys() <= _FIRST_DOWNLOAD_NOTE)

    def _read_list_page(self, site_id: int, places: tuple[Place, ...]) -> tuple[dict[int, Entry], dict[int, Entry]]:
        """Its entries by their own keys, and by their URLs where those tell them apart."""
        site = self._context.sites[site_id]
        try:
            ads = listed_ads(self._context.code, site, tuple(_entries(site, self._captures(site, places))))
        except (Damaged, FetchFailed):
            return {}, {}
        by_url = {ad.url_key: ad.entry for ad in ads}
        return {ad.key: ad.entry for ad in ads}, by_url if len(by_url) == len(ads) else {}

    def _captures(self, site: Site, places: tuple[Place, ...]) -> list[Capture]:
        return [place.read(self._context.blobs).revealed(site.secrets) for place in places]


def _entries(site: Site, captures: list[Capture]) -> Iterator[Entry]:
    assert site.frontpage
    site = replace(site, frontpage=replace(site.frontpage, next=()))  # paging needs the request, which is not stored
    if site.frontpage and site.frontpage.harvest:
        note = captures[-1].note
        start = site.secrets.reveal(note["start"]) if "start" in note else captures[0].page.url
        get = reading.Memo(site, {}, _with_requests(site, captures)).over(None)
        depth = note.get("depth", 1)
        yield from reading.list_page(replace(site, depth=depth), Cursor(Request(start)), get, depth).entries
    else:
        for capture in captures:
            yield from read_list(site, Cursor(Request(capture.page.url)), capture.page).entries


def _with_requests(site: Site, captures: list[Capture]) -> list[Capture]:
    """A page that was stored before the site had a Web-Harvest config answers a plain request for its URL."""
    return [
        replace(capture, note={"request": request_key(site, Request(capture.page.url)), **capture.note})
        for capture in captures
    ]


def _sound(found: AdPage) -> AdPage:
    if found.outcome != "ok":
        raise Unreadable(found.problem or found.outcome)
    return found
