"""Step 1: turn raw fields into codes, numbers and dates."""

import logging
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, Any

from crawler.backfill.records import finish_crawls
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.lifecycle.on_site_change import describe
from crawler.storage.ads import MAX_FAILURES, Ad, drain
from crawler.storage.changes import Changes
from crawler.storage.db import Row, as_ids
from crawler.storage.documents import raw_fields
from crawler.storage.reasons import CLASSIFIER_FAILED, OUTSIDE_WINDOW, PAST_VALID_THROUGH

if TYPE_CHECKING:
    from crawler.classifier import Classifier

log = logging.getLogger(__name__)


def classify(context: StepContext) -> Counts:
    """Classify what was extracted, then spend the background time on replays."""
    counts = Counts()
    classify_pending(context, counts)
    finish_crawls(context)
    if backfills := context.db.rows("backfills.unfinished", region=context.code, mode="replay"):
        from crawler.backfill.replay import replay

        replay(context, backfills, counts)
    return counts


def classifier_of(context: StepContext, counts: Counts) -> "Classifier":
    from crawler.classifier import load_classifier

    classifier = load_classifier(context.region)
    if faults := describe(classifier.problems):
        counts.report("", "tables", f"a code table is not applied; mend it, then replay: {faults}")
    return classifier


def classify_pending(context: StepContext, counts: Counts) -> None:
    classifier = cache(lambda: classifier_of(context, counts))
    for ids in drain(context.db, context.code, "classify"):
        with context.ledger() as changes:
            contents = {row.ad_id: row for row in changes.tx.rows("ads.contents", ids=as_ids(ids))}
            for ad in changes.ads.load(contents):
                if ad.state in ("new", "live"):
                    _classify(context, changes, classifier(), ad, contents[ad.id], counts)


def _classify(
    context: StepContext, changes: Changes, classifier: "Classifier", ad: Ad, content: Row, counts: Counts
) -> None:
    site = context.site_names[ad.site_id]
    try:
        result = classifier.classify(raw_fields(content), content.read_at)
    except Exception as error:
        log.exception("Cannot classify %s", ad.url)
        ad.failures += 1
        counts.report(site, "classify", f"{ad.url}: {error}")
        if ad.failures < MAX_FAILURES:
            changes.enqueue("classify", ad)
        elif ad.state != "live":
            counts.add(site, "set_aside", changes.end(ad, "set_aside", f"{CLASSIFIER_FAILED}: {error}"))
        elif ad.sent_revision != ad.revision:  # its batch passed it over while it waited here
            changes.enqueue("write_urls" if ad.entry_id is None else "index", ad)
        return
    first_date = {"posted_at": content.classified["posted_at"]} if "posted_at" in content.classified else {}
    accept(changes, ad, result.fields | first_date)
    counts.add(site, "classified")
    for field, value in result.unmatched:
        counts.add(site, f"unmatched:{field}")
        changes.later("sites.count_unmatched", site_id=ad.site_id, field=field, value=value)


def accept(changes: Changes, ad: Ad, classified: dict[str, Any]) -> None:
    """Stores the computed fields, and sends the ad on: to the crawldb if it has no entry yet, else to the index."""
    changes.later("ads.save_classified", ad_id=ad.id, classified=classified)
    ad.classified_at, ad.failures = changes.now, 0
    ends = datetime.fromisoformat(classified["valid_through"]) if "valid_through" in classified else None
    if ad.backfill_id and not changes.tx.value("backfills.covers", id=ad.backfill_id, at=classified.get("posted_at")):
        changes.end(ad, "filtered", OUTSIDE_WINDOW)
        return
    ad.backfill_id = None
    if ends and ends <= changes.now:
        changes.end(ad, "closed", PAST_VALID_THROUGH)
    else:
        ad.state, ad.reason, ad.valid_through = "live", None, ends
    changes.enqueue("write_urls" if ad.entry_id is None else "index", ad)
