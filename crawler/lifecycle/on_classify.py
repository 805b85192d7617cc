"""Classifies the ads whose fields were read, and makes them live."""

import logging
from collections.abc import Mapping
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, Any

from crawler.config.errors import describe_faults
from crawler.config.fields import FROM_PROSE
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.lifecycle import transitions
from crawler.lifecycle.elsewhere import CountryFilter, note_if_foreign
from crawler.lifecycle.transitions import MAX_FAILURES, Cause
from crawler.storage import ads, backfills, sites
from crawler.storage.ads import Ad, Content
from crawler.storage.changes import Changes

if TYPE_CHECKING:
    from crawler.classifier import Classifier

log = logging.getLogger(__name__)


def classifier_of(context: StepContext, counts: Counts) -> "Classifier":
    from crawler.classifier import load_classifier

    classifier = load_classifier(context.region)
    if faults := describe_faults(classifier.problems):
        counts.report("", "tables", f"a code table is not applied; mend it, then replay: {faults}")
    return classifier


def classify_pending(context: StepContext, counts: Counts) -> None:
    classifier = cache(lambda: classifier_of(context, counts))

    def classify_chunk(ids: list[int]) -> None:
        with context.changes() as changes:
            contents = ads.contents(changes.tx, ids)
            for ad in changes.ads.load(contents):
                if ad.is_open:
                    _classify(context, changes, classifier(), ad, contents[ad.id], counts)

    ads.drain(context.db, context.code, "classify", classify_chunk)


def _classify(
    context: StepContext, changes: Changes, classifier: "Classifier", ad: Ad, content: Content, counts: Counts
) -> None:
    site, definition = context.site_names[ad.site_id], context.sites.get(ad.site_id)
    try:
        result = classifier.classify(content.raw, content.read_at)
    except Exception as error:
        log.exception("Cannot classify %s", ad.url)
        ad.failures += 1
        counts.report(site, "classify", f"{ad.url}: {error}")
        if ad.failures < MAX_FAILURES:
            changes.enqueue("classify", ad)
        elif not ad.is_live:
            counts.add(site, "set_aside", transitions.withdraw(changes, ad, Cause.CLASSIFIER_FAILED, str(error)))
        elif ad.sent_revision != ad.revision:  # its batch passed it over while it waited here
            transitions.send_on(changes, ad)
        return
    if definition and (refusal := CountryFilter(context.region, classifier).refusal(definition, content.fields)):
        refusal.apply(changes, definition, ad, counts)
        if refusal.cause is Cause.NO_COUNTRY and (place := content.fields.get("location")):
            changes.queue_row(sites.count_unmatched, sites.Unmatched(ad.site_id, "location", place, changes.now))
        return
    note_if_foreign(changes, definition, ad, result.fields)
    first_date = {"posted_at": content.classified["posted_at"]} if "posted_at" in content.classified else {}
    accept(changes, ad, result.fields | first_date)
    counts.add(site, "classified")
    for field, value in result.unmatched:
        counts.add(site, f"unmatched:{field}")
        changes.queue_row(sites.count_unmatched, sites.Unmatched(ad.site_id, field, value, changes.now))


def accept(changes: Changes, ad: Ad, classified: Mapping[str, Any]) -> None:
    """Stores the computed fields. The ad goes live, unless its dates say otherwise."""
    changes.queue_row(ads.save_classified, ads.Classified(ad.id, classified))
    ad.classified_at, ad.failures = changes.now, 0
    stated = "valid_through" in classified and classified.get("valid_through_source") != FROM_PROSE
    ends = datetime.fromisoformat(classified["valid_through"]) if stated else None
    if ad.backfill_id and not backfills.covers(changes.tx, ad.backfill_id, classified.get("posted_at")):
        transitions.withdraw(changes, ad, Cause.OUTSIDE_WINDOW)
        return
    ad.backfill_id = None
    if ends and ends <= changes.now:
        transitions.withdraw(changes, ad, Cause.VALID_THROUGH)
        transitions.send_on(changes, ad)
    else:
        transitions.go_live(changes, ad, ends)
