"""Weighs closing words on a page that still reads as an ad. They count only if its last good page lacked them."""

from contextlib import suppress
from dataclasses import replace

from crawler.extraction.ads import closing_words
from crawler.sources.verdicts import FetchResult
from crawler.storage import ads, segments
from crawler.storage.ads import Ad
from crawler.storage.blobs import Blobs, Damaged
from crawler.storage.changes import Changes
from crawler.storage.keys import fields_hash
from crawler.storage.segments import Place


def weigh(changes: Changes, blobs: Blobs, results: list[FetchResult]) -> list[FetchResult]:
    suspects = changes.ads.load(result.item.ad_id for result in results if result.closing_words)
    places = segments.places(changes.tx, "good", [ad.id for ad in suspects]) if suspects else {}
    weighed = []
    for result in results:
        ad = changes.ads.get(result.item.ad_id)
        if ad and result.verdict == "ok" and (new := _new_words(blobs, result, places.get(ad.id, ()))):
            result = _with_new_words(changes, result, ad, new)
        weighed.append(result)
    return weighed


def _new_words(blobs: Blobs, result: FetchResult, places: tuple[Place, ...]) -> list[str]:
    """The longest first."""
    if places and result.closing_words:
        with suppress(Damaged):
            site = result.item.site
            old = closing_words(site, places[0].read(blobs).revealed(site.secrets).page)
            return sorted(result.closing_words - old, key=lambda words: (-len(words), words))
    return []


def _with_new_words(changes: Changes, result: FetchResult, ad: Ad, new: list[str]) -> FetchResult:
    assert result.found
    item, fields = result.item, result.found.fields
    own_text = "\n".join(fields.values())
    banners = [words for words in new if words not in own_text]
    if said := new if item.unlisted else banners if item.by_hand or ad.is_closed else []:
        return replace(result, verdict="gone", reason=f'its page now says "{said[0]}"')
    if fields_hash(fields) == ad.content_hash:
        # The page without these words stays the good one, so that they are still new once the ad leaves its list.
        return replace(result, pointers=(), etag=None, last_modified=None)
    old = ads.contents(changes.tx, [ad.id]).get(ad.id)
    if old and banners != new and 2 * len(fields.get("description", "")) < len(old.description or ""):
        reason = f'its text has given way to "{new[0]}"; the last good version stays'
        return replace(result, verdict="unreadable", reason=reason)
    return result
