"""Works out what today's definitions and code tables make of stored ads, and how that differs. It writes nothing."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from crawler.backfill.reread import CannotReplay, Reread, Rereader, Stored, look_up
from crawler.classifier import Classifier
from crawler.config.site import Site
from crawler.cycle.context import StepContext
from crawler.extraction.records import Entry
from crawler.lifecycle.elsewhere import CountryFilter, Refusal
from crawler.lifecycle.transitions import BY_COUNTRY, KEPT_FIELDS, Cause
from crawler.storage import ads
from crawler.storage.ads import Ad, Content, State

log = logging.getLogger(__name__)

_ANOTHER_DAY = timedelta(days=1, seconds=1)


@dataclass
class ReplayDiff:
    ad: Ad
    """As it was before its pages were read."""
    entry: Entry | None = None
    reread: Reread | None = None
    problem: str | None = None
    fields: dict[str, str] = field(default_factory=dict)
    read_at: datetime | None = None
    classified: dict[str, Any] = field(default_factory=dict)
    unmatched: tuple[tuple[str, str], ...] = ()
    old_values: dict[str, str] = field(default_factory=dict)
    """The raw values that it no longer has."""
    refusal: Refusal | None = None
    """It turns out to be in another country."""
    differences: set[str] = field(default_factory=set)
    """The names of the raw and computed fields that are not as stored. With none, there is nothing to publish."""


class ReplayComparer:
    def __init__(self, context: StepContext, classifier: Classifier) -> None:
        self._context = context
        self.classifier = classifier
        self._country_filter = CountryFilter(context.region, classifier)
        self._rereader = Rereader(context)

    def of(self, ids: list[int]) -> list[ReplayDiff]:
        """In the order of their ids."""
        db = self._context.db
        # The ads come first, so that a change to anything read after them shows in their rows.
        chunk = sorted(ads.load(db, ids), key=lambda ad: ad.id)
        contents = ads.contents(db, ids)
        stored = look_up(self._context, ids)
        return [self._diff(ad, contents.get(ad.id), stored[ad.id]) for ad in chunk]

    def _diff(self, ad: Ad, content: Content | None, stored: Stored) -> ReplayDiff:
        diff, site = ReplayDiff(ad), self._context.sites.get(ad.site_id)
        if ad.state not in (State.LIVE, State.SET_ASIDE) and ad.cause not in BY_COUNTRY:
            return diff
        # An ad that closed, came back and failed to download still has the text of its earlier life.
        if ad.state is State.SET_ASIDE and ad.cause not in (Cause.CLASSIFIER_FAILED, Cause.REJECTED):
            content = None
        try:
            if site is None:
                raise CannotReplay("its site's file is broken or missing")
            diff.entry = self._rereader.entry(ad, stored)
            diff.reread = self._rereader.read(ad, stored, diff.entry, good_page=content is not None)
            diff.fields = dict(diff.reread.found.fields)
        except CannotReplay as problem:
            diff.problem, diff.entry = str(problem), None
            if content is None:
                return diff
            diff.fields = content.raw
        if site and content:
            _keep_lost_fields(site, diff, content.raw)
        try:
            self._classify(diff, content)
        except Exception as error:
            log.exception("Cannot classify %s", ad.url)
            return ReplayDiff(ad, problem=Cause.CLASSIFIER_FAILED.describe(str(error)))
        diff.refusal = self._country_filter.refusal(site, diff.fields)
        if ad.cause in BY_COUNTRY and (diff.refusal or site is None):
            return ReplayDiff(ad, problem=diff.problem)
        # The text of `posted` is not published, and "3 hours ago" differs between any two captures.
        old = (content.raw, content.classified) if content and ad.is_live else ({}, {})
        diff.differences = _differing(old[0], diff.fields) - {"posted"} | _differing(old[1], diff.classified)
        diff.old_values = {name: old[0][name] for name in diff.differences & old[0].keys()}
        diff.differences |= {"country_code"} if diff.refusal else set()
        return diff

    def _classify(self, diff: ReplayDiff, content: Content | None) -> None:
        ad, fields, reread = diff.ad, diff.fields, diff.reread
        moment, first = (reread.at, reread.first) if reread else (content.read_at if content else ad.first_seen, False)
        listed = diff.entry.fields if diff.entry else ad.listed
        if reread and ad.listed_at and "posted" in fields and fields["posted"] == listed.get("posted"):
            moment, first = ad.listed_at, ad.listed_at == ad.first_seen
        kept = content and content.classified.get("posted_at")
        if kept and (first or self._is_absolute(fields.get("posted", ""), moment)):
            kept = None
        if kept and content and "posted" in content.fields:
            fields["posted"] = content.fields["posted"]
        same_dates = content and all(fields.get(key) == content.fields.get(key) for key in ("posted", "valid_through"))
        diff.read_at = content.read_at if content and same_dates else moment
        computed = self.classifier.classify(fields, diff.read_at)
        diff.classified, diff.unmatched = computed.fields | ({"posted_at": kept} if kept else {}), computed.unmatched

    def _is_absolute(self, text: str, at: datetime) -> bool:
        first, second = (
            self.classifier.classify({"posted": text}, moment).fields.get("posted_at")
            for moment in (at, at + _ANOTHER_DAY)
        )
        return first is not None and first == second


def _keep_lost_fields(site: Site, diff: ReplayDiff, old: Mapping[str, str]) -> None:
    """A selector that gives nothing has probably broken, or is for a newer design. One that was removed was meant."""
    selected = {*site.list_fields, *site.detail_fields}
    for name in KEPT_FIELDS:
        if name in selected and name in old and name not in diff.fields:
            diff.fields[name] = old[name]
            diff.problem = f"the selector of `{name}` gives nothing, so that field keeps its value"


def _differing(old: Mapping[str, object], new: Mapping[str, object]) -> set[str]:
    return {name for name in old.keys() | new.keys() if old.get(name) != new.get(name)}
