"""Keeps each ad in the group of its copies, with one of them standing for all."""

from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.duplicates.groups import CANDIDATES_PER_BAND, Candidate, winners_of
from crawler.duplicates.match import fingerprint, page_fingerprint
from crawler.storage import dedup
from crawler.storage.ads import Event, State, with_description
from crawler.storage.changes import Changes
from crawler.storage.dedup import Member, Sketch
from crawler.storage.keys import digest


def regroup(context: StepContext, changes: Changes, ids: list[int], counts: Counts) -> set[int]:
    """Returns the ads whose group changed, or whose group holds one of these."""
    tx = changes.tx
    _refresh_sketches(changes, ids)
    # The other members of a changed ad's group may now belong elsewhere, so they seek candidates too.
    moving = dedup.members(tx, ids)
    bands = {band for member in moving.values() for band in member.bands}
    members = moving | dedup.members(tx, dedup.neighbours(tx, bands, CANDIDATES_PER_BAND) - moving.keys())
    live = sorted((member for member in members.values() if member.state is State.LIVE), key=_rank)
    winners = winners_of([Candidate(one.id, one.bands, bytes.fromhex(one.sketch)) for one in live if one.sketch])
    touched = {winners[ad_id] for ad_id in ids if ad_id in winners}
    for ad in changes.ads.load(member.id for member in members.values() if winners.get(member.id) != member.copy_of):
        touched.update(filter(None, (ad.id, ad.copy_of, winners.get(ad.id))))
        ad.copy_of = winners.get(ad.id)
        if ad.copy_of:
            changes.add_event(ad, Event.COPY, f"of {members[ad.copy_of].url}")
            counts.add(context.site_names[ad.site_id], "copies")
        elif ad.is_live:
            changes.add_event(ad, Event.NO_LONGER_A_COPY)
    return touched


def _rank(member: Member) -> tuple[object, ...]:
    """Nothing would close the ad of a missing or disabled site, so it ranks last."""
    return member.unwatched, -member.priority, member.first_seen, member.id


def _refresh_sketches(changes: Changes, ids: list[int]) -> None:
    tx, salt = changes.tx, digest(changes.region.encode())  # regions share the table, and must not share bands
    stored, wanted = dedup.sketches(tx, ids), {}
    for text in dedup.live_texts(tx, ids):
        fields = {**with_description(text.fields, text.description), **text.classified}
        found = (page_fingerprint if text.kind == "links" else fingerprint)(fields)
        wanted[text.id] = Sketch(text.id, sorted({band ^ salt for band in found.bands}), found.sketch.hex())
    dedup.drop_sketches(tx, (ad_id for ad_id, sketch in stored.items() if sketch != wanted.get(ad_id)))
    dedup.add_sketches(tx, (sketch for ad_id, sketch in wanted.items() if sketch != stored.get(ad_id)))
