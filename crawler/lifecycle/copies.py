"""Keeps each ad in the group of its copies, with one of them standing for all."""

from collections.abc import Mapping
from dataclasses import dataclass

from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.duplicates.groups import winners_of
from crawler.lifecycle import transitions
from crawler.lifecycle.neighbours import Neighbourhood
from crawler.lifecycle.transitions import Cause
from crawler.storage.ads import Event, State
from crawler.storage.changes import Changes
from crawler.storage.dedup import Member


@dataclass(frozen=True)
class Regrouped:
    moved: set[int]
    """The ads that joined or left a group, and the winners of those groups."""
    winners: set[int]
    """Those that stand for one of the given ads."""


def regroup(context: StepContext, changes: Changes, ids: list[int], counts: Counts) -> Regrouped:
    near = Neighbourhood(changes.tx, changes.region, ids)
    members = near.members
    while True:
        winners = winners_of(sorted(near.live.values(), key=lambda one: _rank(members[one.id])), near.crowded)
        outlived = [members[key] for key in near.live if _is_outlived(members[key], members, winners)]
        if not outlived:
            break
        for member in outlived:
            _close(changes, member, members[member.copy_of or member.id])
            counts.add(context.site_names[member.site_id], "closed")
            del near.live[member.id]
    near.save_bands()
    moved: set[int] = set()
    for ad in changes.ads.load(member.id for member in members.values() if winners.get(member.id) != member.copy_of):
        moved.update(filter(None, (ad.id, ad.copy_of, winners.get(ad.id))))
        ad.copy_of = winners.get(ad.id)
        if ad.copy_of:
            changes.add_event(ad, Event.COPY, f"of {members[ad.copy_of].url}")
            counts.add(context.site_names[ad.site_id], "copies")
        elif ad.is_live:
            changes.add_event(ad, Event.NO_LONGER_A_COPY)
    return Regrouped(moved, {winners[ad_id] for ad_id in ids if ad_id in winners})


def _rank(member: Member) -> tuple[object, ...]:
    """Nothing would close the ad of a missing or disabled site, or notice that it left its list, so it ranks last."""
    return member.missing, not member.enabled, member.absent, -member.priority, member.first_seen, member.id


def _is_outlived(member: Member, members: Mapping[int, Member], winners: Mapping[int, int]) -> bool:
    """Whether an ad of a missing site would come back into search, though its copy says that it is out of date."""
    former = members.get(member.copy_of or 0)
    if former is None or not member.missing or not members[winners.get(member.id, member.id)].missing:
        return False
    if former.state is State.LIVE:
        return not former.missing
    return former.state in (State.CLOSED, State.PURGED) and former.cause != Cause.FORGOTTEN


def _close(changes: Changes, member: Member, former: Member) -> None:
    [ad] = changes.ads.load([member.id])
    evidence = f"its copy at {former.url} has {'changed' if former.state is State.LIVE else 'closed'}"
    transitions.withdraw(changes, ad, Cause.COPY_CLOSED, evidence)
    if member.kind == "board":
        transitions.mark_absent(changes, ad, changes.now, None)  # so that it returns as soon as a list shows it
