"""Follows an ad to its new address."""

import re
from dataclasses import replace
from urllib.parse import urlsplit

from crawler.sources.pages import FetchResult
from crawler.storage.ads import Ad
from crawler.storage.changes import Changes
from crawler.storage.db import as_ids
from crawler.storage.documents import raw_fields
from crawler.storage.identity import absorb, is_absorbed
from crawler.storage.keys import url_key


def follow(changes: Changes, visit: FetchResult, ad: Ad) -> FetchResult:
    """The page came from another URL than the ad's.

    Two rows for one ad become the older one. A redirect to another job's page means that this one is gone.
    """
    url = visit.moved_to
    if url is None or (ad.fetch_url and not visit.redirected):
        return visit
    key = url_key(changes.region, visit.target.site, url)
    other = changes.by_key(key)
    if visit.redirected and other is None and _leads_away(changes, visit, ad, url):
        return replace(visit, verdict="gone", reason=f"redirects to {url}, which is not this ad")
    if visit.redirected and other and other is not ad:
        if is_absorbed(other):  # just now: the next recheck finds the ad that took its keys
            return replace(visit, verdict="unchanged", found=None, pointers=())
        if not _same_job(changes, visit, ad, other):
            return replace(visit, verdict="gone", reason=f"redirects to another ad, {url}")
        if other.id < ad.id:
            absorb(changes, other, ad)
            return visit
        if not other.absent:
            ad.link = other.link
        absorb(changes, ad, other)
    if visit.redirected:
        changes.add_key(key, ad)
    if ad.fetch_url is None:
        changes.note(ad, "moved", f"from {ad.url} to {url}")
        ad.url = url
        if ad.state == "live":
            changes.enqueue("index", ad)
    return visit


def _leads_away(changes: Changes, visit: FetchResult, ad: Ad, url: str) -> bool:
    """Whether nothing ties the page to this ad: no number in its address, nor the listed title, nor what was stored."""
    if visit.found is None or _numbers(url) & (_numbers(ad.url) | _numbers(visit.target.url)):
        return False
    return visit.found.fields.get("title") != ad.listed.get("title") and not _same_job(changes, visit, ad, ad)


def _numbers(url: str) -> set[str]:
    parts = urlsplit(url)
    return set(re.findall(r"\d+", f"{parts.path}?{parts.query}"))


def _same_job(changes: Changes, visit: FetchResult, ad: Ad, other: Ad) -> bool:
    """A board that puts the title in the URL moves an ad whose title is edited, so the same text counts too."""
    assert visit.found
    stored = changes.tx.row("ads.contents", ids=as_ids([ad.id]))
    if stored is None:
        titles = {listed["title"] for listed in (ad.listed, other.listed) if "title" in listed}
        return len(titles) < 2
    mine, found = raw_fields(stored), visit.found.fields
    return any(name in mine and mine[name] == found.get(name) for name in ("title", "description"))
