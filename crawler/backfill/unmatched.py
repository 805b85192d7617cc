"""Keeps the list of values that matched no code in step with a replay."""

from datetime import datetime

from crawler.backfill.compare import ReplayDiff
from crawler.classifier import Classifier
from crawler.storage import replays, sites
from crawler.storage.backfills import Backfill
from crawler.storage.changes import Changes
from crawler.storage.db import Database
from crawler.storage.sites import Unmatched


def matches_now(classifier: Classifier, field: str, value: str, at: datetime) -> bool:
    read = classifier.classify({field: value}, at)
    if field == "location":  # "Remote" is read, and still leaves an ad of a shared board with no country
        return "location_code" in read.fields or bool(classifier.countries({field: value}) and not read.unmatched)
    return field in read.reasons and all(name != field for name, _ in read.unmatched)


def follow_new_values(changes: Changes, diff: ReplayDiff) -> None:
    """For an ad whose selectors now give other values."""
    site_id = diff.ad.site_id
    for field, value in diff.old_values.items():
        if not field.startswith("description"):
            changes.queue_row(replays.drop_unmatched, Unmatched(site_id, field, value, changes.now))
    for field, value in diff.unmatched:
        if field in diff.differences:
            changes.queue_row(sites.count_unmatched, Unmatched(site_id, field, value, changes.now))


def drop_matched(tx: Database, classifier: Classifier, replay: Backfill, site_ids: list[int]) -> None:
    """At the end of a replay. A value stays while ads outside its window still lack the code."""
    if rows := [
        row for row in replays.unmatched(tx, site_ids) if matches_now(classifier, row.field, row.value, row.at)
    ]:
        replays.drop_unmatched(tx, list(set(rows) - set(replays.outside(tx, rows, replay))))
