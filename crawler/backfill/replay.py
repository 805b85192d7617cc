"""Replays: applies today's definitions and code tables to stored ads, a chunk at a time."""

from contextlib import suppress
from operator import attrgetter
from time import monotonic

from crawler.backfill.compare import ReplayComparer, ReplayDiff
from crawler.backfill.records import backfill_lock, measure, replayed_sites
from crawler.classifier import Classifier
from crawler.config import clock
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.lifecycle.on_fetch import record_outlinks
from crawler.lifecycle.on_site_change import describe
from crawler.steps.classify import accept, classifier_of
from crawler.storage.ads import Ad
from crawler.storage.changes import Changes
from crawler.storage.db import Busy, Row
from crawler.storage.keys import fields_hash

ADS_AT_A_TIME = 200

_stamp = attrgetter("state", "content_hash", "fetched_at", "classified_at", "listed_hash", "listed_at")


def replay(context: StepContext, backfills: list[Row], counts: Counts) -> None:
    """Works through them in order, for `background` and at least one chunk. One that a command drives is left to it."""
    deadline = monotonic() + context.region.background.total_seconds()
    classifier: Classifier | None = None
    if any(backfill.total is None for backfill in backfills):
        measure(context)
    for backfill in backfills:
        with suppress(Busy), context.db.lock(backfill_lock(backfill.id), wait=False):
            classifier = classifier or classifier_of(context, counts)
            if describe(classifier.problems):  # every ad would lose the codes of that table
                counts.report("", "replay", "replays wait until the code tables are mended")
                return
            versions = ReplayComparer(context, classifier)
            while _replay_chunk(context, backfill.id, versions, counts):
                if monotonic() >= deadline:
                    return


def _replay_chunk(context: StepContext, backfill_id: int, versions: ReplayComparer, counts: Counts) -> bool:
    """False if there was nothing left to do."""
    backfill = context.db.row("backfills.get", id=backfill_id)
    if backfill is None or backfill.finished_at or backfill.total is None:
        return False
    ids = context.db.values(
        "backfills.next_ads",
        site_ids=replayed_sites(context, backfill.site_id),
        starts=backfill.starts,
        ends=backfill.ends,
        after=backfill.cursor,
        last=backfill.last_ad_id,
        limit=ADS_AT_A_TIME,
    )
    found = versions.of(ids)
    with context.editing() as changes:
        changes.ads.load(ids)
        cursor = ids[-1] if len(ids) == ADS_AT_A_TIME else backfill.last_ad_id
        done = []
        for version in found:
            ad = changes.ads.get(version.ad.id)
            if ad and _stamp(ad) != _stamp(version.ad):
                cursor = ad.id - 1  # a live cycle was quicker, so the next chunk reads this ad afresh
                break
            if ad:
                _apply(context, changes, ad, version, counts)
                done.append(version)
        changes.tx.write("ads.save_contents", (_content(version) for version in done if version.differences))
        changes.tx.run(
            "backfills.advance",
            id=backfill.id,
            cursor=cursor,
            done=len(done),
            changed=sum(bool(version.differences) for version in done),
            failed=sum(bool(version.problem) for version in done),
        )
        if cursor >= backfill.last_ad_id:
            changes.tx.run("backfills.finish_replay", id=backfill.id, now=clock.now())
    return bool(ids)


def _apply(context: StepContext, changes: Changes, ad: Ad, version: ReplayDiff, counts: Counts) -> None:
    site, reread = context.site_names[ad.site_id], version.reread
    counts.add(site, "replayed")
    if version.problem:
        counts.add(site, "replay_failed")
        counts.report(site, "replay", f"{ad.url}: {version.problem}")
        changes.note(ad, "replay failed", version.problem)
    if entry := version.entry:  # or the next sweep would take it for edited, and download it again
        ad.listed, ad.listed_hash = dict(entry.fields), fields_hash(entry.fields, entry.revision)
    if not version.differences:
        return
    counts.add(site, "replay_changed")
    changes.note(ad, "replayed", ", ".join(sorted(version.differences)) if ad.state == "live" else "it reads now")
    ad.content_hash = fields_hash(version.fields)
    if reread and (reread.was_failed or ad.state != "live"):
        ad.fetched_at = reread.at
        record_outlinks(changes, context.sites[ad.site_id], ad, reread.found.links)
    if reread and reread.was_failed:
        changes.later("backfills.promote_captures", ad_id=ad.id)
    accept(changes, ad, version.classified)


def _content(version: ReplayDiff) -> dict[str, object]:
    fields = dict(version.fields)
    description = fields.pop("description", None)
    return {"ad_id": version.ad.id, "fields": fields, "description": description, "read_at": version.read_at}
