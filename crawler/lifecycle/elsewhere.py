"""Keeps the ads of other countries out of a region: for `elsewhere: drop`, and for shared boards."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from crawler.config.region import Region
from crawler.config.site import Site
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.lifecycle import transitions
from crawler.lifecycle.results import note
from crawler.lifecycle.transitions import BY_COUNTRY, Cause
from crawler.storage import ads
from crawler.storage.ads import Ad, State
from crawler.storage.changes import Changes
from crawler.storage.downloads import Priority

if TYPE_CHECKING:
    from crawler.classifier import Classifier

_COUNTRIES_SHOWN = 5


@dataclass(frozen=True)
class Refusal:
    cause: Cause
    evidence: str

    def apply(self, changes: Changes, site: Site, ad: Ad, counts: Counts) -> None:
        counts.add(site.name, self.cause.value, transitions.withdraw(changes, ad, self.cause, self.evidence))
        if self.cause is Cause.NO_COUNTRY:
            note(changes, ad.site_id, self.cause.value, self.evidence, ad)


class CountryFilter:
    """The classifier is loaded only once a site asks for it."""

    def __init__(self, region: Region, classifier: "Classifier | None" = None) -> None:
        self._region = region
        self._given = classifier

    @cached_property
    def _classifier(self) -> "Classifier":
        from crawler.classifier import load_classifier

        return self._given or load_classifier(self._region)

    def refusal(self, site: Site | None, fields: Mapping[str, str], *, listed: bool = False) -> Refusal | None:
        """With `listed`, the fields are a list entry's, and the ad's page may still tell its country."""
        if site is None or not site.only_in:
            return None
        from crawler.classifier import ANYWHERE

        countries = self._classifier.countries(fields)
        if not countries.isdisjoint((site.only_in, ANYWHERE)):
            return None
        place = " ".join(", ".join(filter(None, map(fields.get, ("location", "country")))).split())[:200]
        if countries:
            named = ", ".join(sorted(countries)) if len(countries) <= _COUNTRIES_SHOWN else "several countries"
            rule = "its board is shared" if site.shared else "`elsewhere` is `drop`"
            return Refusal(Cause.ELSEWHERE, f'"{place}" is in {named}, not in {site.only_in}, and {rule}')
        if site.shared and not listed:
            return Refusal(Cause.NO_COUNTRY, f'its location is "{place}"' if place else "it has no location")
        return None


def note_if_foreign(changes: Changes, site: Site | None, ad: Ad, classified: Mapping[str, object]) -> None:
    """Tells the findings which sites to look at, and for which country."""
    countries = classified.get("country_codes")
    if site and site.country and isinstance(countries, list) and site.country not in countries:
        note(changes, ad.site_id, "foreign", site.country, ad)


def judge_again(context: StepContext, site: Site, site_id: int) -> None:
    """After `elsewhere` or `country` has changed. Only an ad that was never downloaded costs a request."""
    country_filter = CountryFilter(context.region)
    states = (State.FILTERED, State.LIVE) if site.only_in else (State.FILTERED,)
    for ids in ads.chunks_of_site(context.db, site_id, states):
        with context.changes() as changes:
            chunk = [ad for ad in changes.ads.load(ids) if ad.is_live or ad.cause in BY_COUNTRY]
            contents = ads.contents(changes.tx, [ad.id for ad in chunk if site.has_detail_pages or ad.is_live])
            for ad in chunk:
                content = contents.get(ad.id)
                listed = content is None and site.has_detail_pages
                if refusal := country_filter.refusal(site, content.fields if content else ad.listed, listed=listed):
                    refusal.apply(changes, site, ad, Counts())
                elif not ad.is_live:
                    _let_in(changes, site, ad, has_fields=content is not None)


def _let_in(changes: Changes, site: Site, ad: Ad, *, has_fields: bool) -> None:
    if not site.has_detail_pages:
        ad.listed_hash = None  # its list entry is read anew
    elif has_fields:
        transitions.classify_again(changes, ad)
    else:
        transitions.download(changes, ad, Cause.READMITTED, Priority.BACKLOG)
