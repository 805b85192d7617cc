"""Sorts ads into groups of copies."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from operator import attrgetter

from crawler.duplicates.crowds import CROWD
from crawler.duplicates.match import Fingerprint

ELDERS = 4
"""How many of a crowded band's oldest ads speak for it."""
_TRIES_IN_A_CROWD = 2


@dataclass(eq=False, slots=True)
class Candidate:
    id: int
    site_id: int
    listed: bool
    group: int
    """The ad that stands for it so far, which may be itself."""
    seeking: bool
    """It or its group has changed. Two ads of different groups are compared only if one of them is seeking."""
    bands: Collection[int]
    ad: Fingerprint


def winners_of(ranked: Sequence[Candidate], crowded: Collection[int] = ()) -> dict[int, int]:
    """The winner of each copy: the first of its group in `ranked`.

    The closest pairs are joined first, so an ad that matches two different jobs goes to the one that it is most like.
    """
    rank = {one: place for place, one in enumerate(ranked)}
    pairs = {*_pairs_in_groups(ranked), *_pairs_in_bands(ranked, crowded)}
    choices = Counter(one for pair in pairs for one in pair)

    def order(pair: tuple[Candidate, Candidate]) -> tuple[object, ...]:
        a, b = pair
        closeness = a.ad.closeness(b.ad) if choices[a] + choices[b] > 2 and a.ad is not b.ad else 1
        return -closeness, a.group != b.group, sorted((rank[a], rank[b]))

    matches = cache(lambda a, b: a is b or a.matches(b))
    group_of = {one: _Group(one) for one in choices}
    for pair in sorted(pairs, key=order):
        best, other = sorted((group_of[one] for one in pair), key=lambda group: rank[group.winner])
        # Each must match the winner itself, so that a chain of small differences cannot tie two jobs together.
        if best is not other and best.admits(other) and all(matches(best.winner.ad, one.ad) for one in other.members):
            best.absorb(other)
            group_of.update(dict.fromkeys(other.members, best))
    return {one.id: group.winner.id for one, group in group_of.items() if one is not group.winner}


class _Group:
    def __init__(self, winner: Candidate) -> None:
        self.winner = winner
        self.members = [winner]
        self._listed = {winner.site_id: winner.ad.whole} if winner.listed else {}
        self._terms = {winner.ad.terms}

    def admits(self, other: "_Group") -> bool:
        """Two ads that must stay apart do so even if a third matches both."""
        if any(self._listed.get(site_id, whole) != whole for site_id, whole in other._listed.items()):
            return False
        return not any(own.clash(theirs) for theirs in other._terms - self._terms for own in self._terms)

    def absorb(self, other: "_Group") -> None:
        self.members += other.members
        self._listed |= other._listed
        self._terms |= other._terms


def _must_differ(a: Candidate, b: Candidate) -> bool:
    together = a.site_id == b.site_id and a.listed == b.listed  # two jobs stay two when both leave the list
    return (together and a.ad.whole != b.ad.whole) or a.ad.key != b.ad.key or a.ad.terms.clash(b.ad.terms)


def _pairs_in_groups(ranked: Sequence[Candidate]) -> Iterator[tuple[Candidate, Candidate]]:
    """So that a group stays together even where its bands would not find it again. The older ad comes first."""
    heads: dict[int, Candidate] = {}
    for one in ranked:
        if (head := heads.setdefault(one.group, one)) is not one:
            yield (head, one) if head.id < one.id else (one, head)


def _pairs_in_bands(ranked: Sequence[Candidate], crowded: Collection[int]) -> Iterator[tuple[Candidate, Candidate]]:
    """Each ad with the older ones in its bands. In a crowd, only with those that share the most."""
    by_age = sorted(ranked, key=attrgetter("id"))
    holders: defaultdict[int, list[Candidate]] = defaultdict(list)
    for one in by_age:
        for band in one.bands:
            holders[band].append(one)
    shared = {band: _elders(ads) if band in crowded else ads[:CROWD] for band, ads in holders.items() if len(ads) > 1}
    for one in by_age:
        weights: dict[Candidate, float] = {}
        for band in one.bands:
            for other in shared.get(band, ()):
                if other.id < one.id and (one.seeking or other.seeking or one.group == other.group):
                    weights[other] = weights.get(other, 0) + 1 / len(holders[band])
        if others := [other for other in weights if not _must_differ(one, other)]:
            if any(band in crowded for band in one.bands):
                others = sorted(others, key=lambda other: (-weights[other], other.id))[:_TRIES_IN_A_CROWD]
            yield from ((other, one) for other in others)


def _elders(ads: list[Candidate]) -> list[Candidate]:
    """A band is crowded by the copies of one job, or by many jobs. If one site has several there, it proves nothing."""
    oldest = ads[:ELDERS]
    return [
        one
        for one in oldest
        if not any(a.site_id == one.site_id and a.group != one.group and a.ad.whole != one.ad.whole for a in oldest)
    ]
