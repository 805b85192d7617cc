"""Sorts ads into groups of copies."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from crawler.duplicates.match import same_job

CANDIDATES_PER_BAND = 200


@dataclass(frozen=True)
class Candidate:
    id: int
    bands: Sequence[int]
    sketch: bytes


def winners_of(ranked: Sequence[Candidate]) -> dict[int, int]:
    """The winner of each copy. In order of rank, an ad joins the best winner that it matches, or becomes one.

    An ad is compared with winners only, so a chain of small differences cannot tie two jobs together.
    """
    winners_in_band: defaultdict[int, list[int]] = defaultdict(list)
    winner_of = {}
    for rank, ad in enumerate(ranked):
        candidates = sorted({other for band in ad.bands for other in winners_in_band.get(band, ())})
        if match := next((ranked[other] for other in candidates if same_job(ad.sketch, ranked[other].sketch)), None):
            winner_of[ad.id] = match.id
            continue
        for band in ad.bands:
            if len(winners_in_band[band]) < CANDIDATES_PER_BAND:
                winners_in_band[band].append(rank)
    return winner_of
