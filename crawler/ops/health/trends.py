"""Notices a site that has changed for the worse, against its own history.

A history is the `counts` of some of the site's step runs, newest first.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import log

Run = Mapping[str, int]

FEWEST = 5
"""Ads or pages that a verdict needs."""
_SURE = 20.0
"""Of the G statistic. Chance gives this about once in 100,000 tries."""


@dataclass(frozen=True)
class Share:
    part: int = 0
    whole: int = 0

    @property
    def rate(self) -> float:
        return self.part / self.whole if self.whole else 0.0

    def __add__(self, other: "Share") -> "Share":
        return Share(self.part + other.part, self.whole + other.whole)

    def __sub__(self, other: "Share") -> "Share":
        return Share(self.part - other.part, self.whole - other.whole)

    @property
    def log_likelihood(self) -> float:
        return sum(count * log(count / self.whole) for count in (self.part, self.whole - self.part) if count > 0)


@dataclass(frozen=True)
class Change:
    recent: Share
    before: Share


def fill_rates(runs: Sequence[Run], ads: int = 200) -> dict[str, Share]:
    """Over the latest runs that hold so many ads. A field that only earlier runs filled is there too."""
    latest = _newest(runs, "extracted", ads)
    return {field: Share(latest[f"filled:{field}"], latest["extracted"]) for field in fields(runs)}


def fill_drops(runs: Sequence[Run]) -> Iterator[tuple[str, Change]]:
    """The fields that are now filled less than half as often as they were."""
    latest = _newest(runs, "extracted", FEWEST)
    for field in fields(runs):
        if latest[f"filled:{field}"] * 2 < latest["extracted"] and (change := fill_drop(runs, field)):
            yield field, change


def fill_drop(runs: Sequence[Run], field: str) -> Change | None:
    shares = [Share(run.get(f"filled:{field}", 0), run.get("extracted", 0)) for run in runs]
    latest = next((total for total in accumulate(shares) if total.whole >= FEWEST), Share())
    change = _likeliest_change(shares) if latest.rate < 0.5 else None
    return change if change and max(latest.rate, change.recent.rate) * 2 < change.before.rate else None


def failure_wave(runs: Sequence[Run]) -> Change | None:
    """Detail pages that fail now: most of them, or a fifth and far more than before."""
    shares = [Share(run.get("failed", 0), run.get("downloaded", 0) + run.get("fetched", 0)) for run in runs]
    shares = [Share(min(share.part, share.whole), share.whole) for share in shares if share.whole]
    if not shares or shares[0].rate < 0.2:
        return None
    change = _likeliest_change(shares)
    if change and change.recent.rate >= max(0.2, 2 * change.before.rate):
        return change
    recent = Share()
    for share in shares:
        if (recent := recent + share).whole >= FEWEST:
            return Change(recent, sum(shares, Share()) - recent) if recent.rate > 0.5 else None
    return None


def fields(runs: Sequence[Run]) -> list[str]:
    return sorted(name.removeprefix("filled:") for name in set[str]().union(*runs) if name.startswith("filled:"))


def _newest(runs: Sequence[Run], name: str, enough: int) -> Counter[str]:
    total = Counter[str]()
    for run in runs:
        if total[name] >= enough:
            break
        total.update(run)
    return total


def _likeliest_change(shares: Sequence[Share]) -> Change | None:
    """Splits the history where two rates explain it best, if they do so much better than one."""
    everything, recent = sum(shares, Share()), Share()
    best, found, unchanged = _SURE, None, everything.log_likelihood
    for share in shares:
        recent += share
        before = everything - recent
        if min(recent.whole, before.whole) >= FEWEST:
            evidence = 2 * (recent.log_likelihood + before.log_likelihood - unchanged)
            if evidence > best:
                best, found = evidence, Change(recent, before)
    return found
