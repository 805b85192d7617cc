"""Replays: applies today's definitions and code tables to stored ads, a chunk at a time."""

from contextlib import suppress
from operator import attrgetter
from time import monotonic

from crawler.backfill import unmatched
from crawler.backfill.compare import ReplayComparer, ReplayDiff
from crawler.backfill.records import measure, replayed_sites
from crawler.classifier import Classifier
from crawler.config import clock
from crawler.config.errors import describe_faults
from crawler.config.marks import marks_of
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.lifecycle import transitions
from crawler.lifecycle.elsewhere import note_if_foreign
from crawler.lifecycle.on_classify import accept, classifier_of
from crawler.lifecycle.results import record_outlinks
from crawler.lifecycle.transitions import BY_COUNTRY
from crawler.storage import backfills, locks, replays
from crawler.storage.ads import Ad, Content, Event
from crawler.storage.backfills import Backfill
from crawler.storage.changes import Changes
from crawler.storage.db import Busy
from crawler.storage.keys import fields_hash

ADS_AT_A_TIME = 200

_stamp = attrgetter("state", "content_hash", "fetched_at", "classified_at", "listed_hash", "listed_at")


def replay(context: StepContext, replays: list[Backfill], counts: Counts) -> None:
    """Works through them in order, for `background` and at least one chunk. One that a command drives is left to it."""
    deadline = monotonic() + context.region.background.total_seconds()
    classifier: Classifier | None = None
    if any(backfill.total is None for backfill in replays):
        measure(context)
    for backfill in replays:
        with suppress(Busy), locks.holding(context.db, locks.backfill_lock(backfill.id), wait=False):
            classifier = classifier or classifier_of(context, counts)
            if describe_faults(classifier.problems):  # every ad would lose the codes of that table
                counts.report("", "replay", "replays wait until the code tables are mended")
                return
            comparer = ReplayComparer(context, classifier)
            while _replay_chunk(context, backfill.id, comparer, counts):
                if monotonic() >= deadline:
                    return


def _replay_chunk(context: StepContext, backfill_id: int, comparer: ReplayComparer, counts: Counts) -> bool:
    """False if there was nothing left to do."""
    backfill = backfills.get(context.db, backfill_id)
    if backfill is None or backfill.finished_at or backfill.total is None:
        return False
    site_ids = replayed_sites(context, backfill.site_id)
    ids = backfills.next_ads(context.db, site_ids, backfill, backfill.cursor, backfill.last_ad_id, ADS_AT_A_TIME)
    diffs = comparer.of(ids)
    with context.changes() as changes:
        changes.ads.load(ids)
        cursor = ids[-1] if len(ids) == ADS_AT_A_TIME else backfill.last_ad_id
        done = []
        for diff in diffs:
            ad = changes.ads.get(diff.ad.id)
            if ad and _stamp(ad) != _stamp(diff.ad):
                cursor = ad.id - 1  # a live cycle was quicker, so the next chunk reads this ad afresh
                break
            if ad:
                _apply(context, changes, ad, diff, counts)
                done.append(diff)
        changed, failed = sum(bool(diff.differences) for diff in done), sum(bool(diff.problem) for diff in done)
        backfills.advance(changes.tx, backfill.id, cursor, done=len(done), changed=changed, failed=failed)
        _note_reach(context, changes, done)
        if cursor >= backfill.last_ad_id:
            changes.after_save(lambda: unmatched.drop_matched(changes.tx, comparer.classifier, backfill, site_ids))
            backfills.finish_replay(changes.tx, backfill.id, clock.now())
    return bool(ids)


def _note_reach(context: StepContext, changes: Changes, done: list[ReplayDiff]) -> None:
    newest = {diff.ad.site_id: diff.ad.id for diff in done}
    its = {site_id: site for site_id in newest if (site := context.sites.get(site_id))}
    replays.note(changes.tx, (replays.Reached(key, marks_of(site), newest[key]) for key, site in its.items()))


def _apply(context: StepContext, changes: Changes, ad: Ad, diff: ReplayDiff, counts: Counts) -> None:
    site, reread = context.site_names[ad.site_id], diff.reread
    counts.add(site, "replayed")
    if diff.problem:
        counts.add(site, "replay_failed")
        counts.report(site, "replay", f"{ad.url}: {diff.problem}")
        changes.add_event(ad, Event.REPLAY_FAILED, diff.problem)
    if entry := diff.entry:  # or the next sweep would take it for edited, and download it again
        ad.listed, ad.listed_hash = dict(entry.fields), fields_hash(entry.fields, entry.revision)
    if not diff.differences:
        return
    assert diff.read_at
    counts.add(site, "replay_changed")
    unmatched.follow_new_values(changes, diff)
    changes.add_event(ad, Event.REPLAYED, ", ".join(sorted(diff.differences)) if ad.is_live else "it reads now")
    if ad.cause in BY_COUNTRY:
        transitions.readmit(changes, ad)
    ad.content_hash = fields_hash(diff.fields)
    changes.save_content(Content.of(ad.id, diff.fields, diff.read_at))
    if reread and (reread.was_failed or not ad.is_live):
        ad.fetched_at = reread.at
        record_outlinks(changes, context.sites[ad.site_id], ad, reread.found.links)
    if reread and reread.was_failed:
        changes.queue_row(backfills.promote_captures, ad.id)
    if diff.refusal:
        diff.refusal.apply(changes, context.sites[ad.site_id], ad, counts)
    else:
        note_if_foreign(changes, context.sites.get(ad.site_id), ad, diff.classified)
        accept(changes, ad, diff.classified)
