"""Step 8: make the copies of one job a single document."""

from collections import defaultdict

from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.duplicates.match import fingerprint, page_fingerprint, same_job
from crawler.storage.ads import CHUNK
from crawler.storage.changes import Changes
from crawler.storage.db import Row, as_ids
from crawler.storage.documents import raw_fields
from crawler.storage.keys import digest

CANDIDATES_PER_BAND = 200


def dedup(context: StepContext) -> Counts:
    """Regroup each batch's ads with their candidates, and add to the batch every ad whose document that changes."""
    counts = Counts()
    for batch_id in context.db.values("batches.in_state", region=context.code, state="built", limit=None):
        ids = sorted(set(context.db.value("batches.ad_ids", id=batch_id) or ()))
        for start in range(0, len(ids), CHUNK):
            with context.editing() as changes:
                touched = _regroup(context, changes, ids[start : start + CHUNK], counts)
                changes.tx.run("batches.extend", id=batch_id, ids=as_ids(touched.difference(ids)))
        context.db.run("batches.finish", id=batch_id)
        counts.add("", "checked", len(ids))
    return counts


def _regroup(context: StepContext, changes: Changes, ids: list[int], counts: Counts) -> set[int]:
    """Returns the ads whose group changed, or whose group holds a changed ad."""
    tx = changes.tx
    _refresh_sketches(context, ids)
    # The other members of a changed ad's group may now belong elsewhere, so they seek candidates too.
    moving = {row.id: row for row in tx.rows("dedup.members", ids=as_ids(ids))}
    bands = as_ids({band for row in moving.values() for band in row.bands or ()})
    others = set(tx.values("dedup.neighbours", bands=bands, limit=CANDIDATES_PER_BAND)) - moving.keys()
    ads = moving | {row.id: row for row in tx.rows("dedup.members", ids=as_ids(others))}
    winners = _group([row for row in ads.values() if row.state == "live" and row.sketch])
    changed = [row for row in ads.values() if winners.get(row.id) != row.copy_of]
    tx.write("dedup.save_winners", ({"id": row.id, "copy_of": winners.get(row.id)} for row in changed))
    touched = {winners[ad_id] for ad_id in ids if ad_id in winners}
    for ad in changes.ads.load(row.id for row in changed):
        was, now = ads[ad.id].copy_of, winners.get(ad.id)
        touched.update(filter(None, (ad.id, was, now)))
        if now:
            changes.note(ad, "copy", f"of {ads[now].url}")
            counts.add(context.site_names[ad.site_id], "copies")
        elif ad.state == "live":
            changes.note(ad, "no longer a copy")
    return touched


def _refresh_sketches(context: StepContext, ids: list[int]) -> None:
    tx, salt = context.db, digest(context.code.encode())  # regions share the table, and must not share bands
    stored = {row.ad_id: (row.bands, bytes(row.sketch)) for row in tx.rows("dedup.sketches", ids=as_ids(ids))}
    wanted = {}
    for row in tx.rows("dedup.texts", ids=as_ids(ids)):
        if row.state == "live" and row.fields is not None:
            found = (page_fingerprint if row.kind == "links" else fingerprint)(raw_fields(row) | row.classified)
            wanted[row.id] = (sorted({band ^ salt for band in found.bands}), found.sketch)
    tx.run("dedup.drop_sketches", ids=as_ids(ad_id for ad_id in stored if stored[ad_id] != wanted.get(ad_id)))
    tx.write(
        "dedup.add_sketches",
        (
            {"ad_id": ad_id, "bands": bands, "sketch": sketch.hex()}
            for ad_id, (bands, sketch) in wanted.items()
            if stored.get(ad_id) != (bands, sketch)
        ),
    )


def _group(ads: list[Row]) -> dict[int, int]:
    """The winner of each copy. In order of rank, an ad joins the best winner that it matches, or becomes one.

    An ad is compared with winners only, so a chain of small differences cannot tie two jobs together.
    Nothing would close the ad of a missing or disabled site, so it ranks last.
    """
    ranked = sorted(ads, key=lambda ad: (ad.unwatched, -ad.priority, ad.first_seen, ad.id))
    winners_in_band: defaultdict[int, list[int]] = defaultdict(list)
    winner_of = {}
    for rank, ad in enumerate(ranked):
        candidates = sorted({other for band in ad.bands for other in winners_in_band.get(band, ())})
        match = next(
            (ranked[other] for other in candidates if same_job(bytes(ad.sketch), bytes(ranked[other].sketch))), None
        )
        if match:
            winner_of[ad.id] = match.id
            continue
        for band in ad.bands:
            if len(winners_in_band[band]) < CANDIDATES_PER_BAND:
                winners_in_band[band].append(rank)
    return winner_of
