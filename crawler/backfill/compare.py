"""Works out what today's definitions and code tables make of stored ads, and how that differs. It writes nothing."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from crawler.backfill.reread import Reread, Rereader, Stored, Unreadable, look_up
from crawler.classifier import Classifier
from crawler.config.site import Site
from crawler.cycle.context import StepContext
from crawler.extraction.records import Entry
from crawler.lifecycle.on_list import KEPT_FIELDS
from crawler.storage.ads import Ad
from crawler.storage.db import Row, as_ids
from crawler.storage.documents import raw_fields
from crawler.storage.reasons import CLASSIFIER_FAILED, REJECTED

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
    differences: set[str] = field(default_factory=set)
    """The names of the raw and computed fields that are not as stored. With none, there is nothing to publish."""


class ReplayComparer:
    def __init__(self, context: StepContext, classifier: Classifier) -> None:
        self._context = context
        self._classifier = classifier
        self._rereader = Rereader(context)

    def of(self, ids: list[int]) -> list[ReplayDiff]:
        """In the order of their ids."""
        db = self._context.db
        # The ads come first, so that a change to anything read after them shows in their rows.
        ads = sorted((Ad(*row) for row in db.rows("ads.load", ids=as_ids(ids))), key=lambda ad: ad.id)
        contents = {row.ad_id: row for row in db.rows("ads.contents", ids=as_ids(ids))}
        stored = look_up(self._context, ids)
        return [self._version(ad, contents.get(ad.id), stored[ad.id]) for ad in ads]

    def _version(self, ad: Ad, content: Row, stored: Stored) -> ReplayDiff:
        version, site = ReplayDiff(ad), self._context.sites.get(ad.site_id)
        if ad.state not in ("live", "set_aside"):
            return version
        # An ad that closed, came back and failed to download still has the text of its earlier life.
        if ad.state == "set_aside" and not (ad.reason or "").startswith((CLASSIFIER_FAILED, REJECTED)):
            content = None
        try:
            if site is None:
                raise Unreadable("its site's file is broken or missing")
            version.entry = self._rereader.entry(ad, stored)
            version.reread = self._rereader.read(ad, stored, version.entry, good_page=content is not None)
            version.fields = dict(version.reread.found.fields)
        except Unreadable as problem:
            version.problem, version.entry = str(problem), None
            if content is None:
                return version
            version.fields = raw_fields(content)
        if site and content:
            _keep_lost_fields(site, version, raw_fields(content))
        try:
            self._classify(version, content)
        except Exception as error:
            log.exception("Cannot classify %s", ad.url)
            return ReplayDiff(ad, problem=f"{CLASSIFIER_FAILED}: {error}")
        # The text of `posted` is not published, and "3 hours ago" differs between any two captures.
        old = (raw_fields(content), content.classified) if content and ad.state == "live" else ({}, {})
        version.differences = _differing(old[0], version.fields) - {"posted"} | _differing(old[1], version.classified)
        return version

    def _classify(self, version: ReplayDiff, content: Row) -> None:
        ad, fields, reread = version.ad, version.fields, version.reread
        moment, first = (reread.at, reread.first) if reread else (content.read_at, False)
        listed = version.entry.fields if version.entry else ad.listed
        if reread and ad.listed_at and "posted" in fields and fields["posted"] == listed.get("posted"):
            moment, first = ad.listed_at, ad.listed_at == ad.first_seen
        kept = content and content.classified.get("posted_at")
        if kept and (first or self._is_absolute(fields.get("posted", ""), moment)):
            kept = None
        if kept and "posted" in content.fields:
            fields["posted"] = content.fields["posted"]
        same_dates = content and all(fields.get(key) == content.fields.get(key) for key in ("posted", "valid_through"))
        version.read_at = content.read_at if same_dates else moment
        computed = self._classifier.classify(fields, version.read_at).fields
        version.classified = computed | ({"posted_at": kept} if kept else {})

    def _is_absolute(self, text: str, at: datetime) -> bool:
        first, second = (
            self._classifier.classify({"posted": text}, moment).fields.get("posted_at")
            for moment in (at, at + _ANOTHER_DAY)
        )
        return first is not None and first == second


def _keep_lost_fields(site: Site, version: ReplayDiff, old: Mapping[str, str]) -> None:
    """A selector that gives nothing has probably broken, or is for a newer design. One that was removed was meant."""
    selected = {name for section in (site.frontpage, site.linkpage) if section for name in section.fields}
    for name in KEPT_FIELDS:
        if name in selected and name in old and name not in version.fields:
            version.fields[name] = old[name]
            version.problem = f"the selector of `{name}` gives nothing, so that field keeps its value"


def _differing(old: Mapping[str, object], new: Mapping[str, object]) -> set[str]:
    return {name for name in old.keys() | new.keys() if old.get(name) != new.get(name)}
