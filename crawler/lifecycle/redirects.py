"""Follows an ad to its new address."""

import re
from dataclasses import replace
from urllib.parse import urlsplit

from crawler.lifecycle.transitions import merge_ads
from crawler.sources.verdicts import FetchResult
from crawler.storage import ads
from crawler.storage.ads import Ad, Event, State
from crawler.storage.changes import Changes
from crawler.storage.keys import url_key


def follow(changes: Changes, result: FetchResult, ad: Ad) -> FetchResult:
    """The page came from another URL than the ad's.

    Two rows for one ad become the older one. A redirect to another job's page means that this one is gone.
    """
    url = result.moved_to
    if url is None or (ad.fetch_url and not result.redirected):
        return result
    key = url_key(changes.region, result.item.site, url)
    other = changes.by_key(key)
    if result.redirected and other is None and _leads_away(changes, result, ad, url):
        return replace(result, verdict="gone", reason=f"redirects to {url}, which is not this ad")
    if result.redirected and other and other is not ad:
        if other.state is State.MERGED:  # just now: the next recheck finds the ad that took its keys
            return replace(result, verdict="unchanged", found=None, pointers=())
        if not _same_job(changes, result, ad, other):
            return replace(result, verdict="gone", reason=f"redirects to another ad, {url}")
        if other.id < ad.id:
            merge_ads(changes, other, ad)
            return result
        if not other.absent:
            ad.link = other.link
        merge_ads(changes, ad, other)
    if result.redirected:
        changes.add_key(key, ad)
    if ad.fetch_url is None:
        changes.add_event(ad, Event.MOVED, f"from {ad.url} to {url}")
        ad.url = url
        if ad.is_live:
            changes.enqueue("index", ad)
    return result


def _leads_away(changes: Changes, result: FetchResult, ad: Ad, url: str) -> bool:
    """Whether nothing ties the page to this ad: no number in its address, nor the listed title, nor what was stored."""
    if result.found is None or _numbers(url) & (_numbers(ad.url) | _numbers(result.item.url)):
        return False
    return result.found.fields.get("title") != ad.listed.get("title") and not _same_job(changes, result, ad, ad)


def _numbers(url: str) -> set[str]:
    parts = urlsplit(url)
    return set(re.findall(r"\d+", f"{parts.path}?{parts.query}"))


def _same_job(changes: Changes, result: FetchResult, ad: Ad, other: Ad) -> bool:
    """A board that puts the title in the URL moves an ad whose title is edited, so the same text counts too."""
    assert result.found
    stored = ads.contents(changes.tx, [ad.id]).get(ad.id)
    if stored is None:
        titles = {listed["title"] for listed in (ad.listed, other.listed) if "title" in listed}
        return len(titles) < 2
    mine, found = stored.raw, result.found.fields
    return any(name in mine and mine[name] == found.get(name) for name in ("title", "description"))
