"""Marks: more bands for the ads of a crowd, made from what sets each apart from the others.

An agency's ads can share title, company, place and most of their text, and with that their usual bands.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from crawler.duplicates.match import Fingerprint, band
from crawler.duplicates.names import squeeze

CROWD = 16
"""A band with more ads than this is crowded."""

_DETAILS = 3
_CLAUSES = 6
_HEADER_LINES, _FOOTER_LINES = 1, 2


def seal(ad: Fingerprint) -> int:
    """The mark that every marked ad has, and shares only with ads that are the same in every field."""
    return band(ad.key + ad.whole)


class Crowd:
    """Learns the boilerplate of ads that share a key."""

    def __init__(self, ads: Iterable[tuple[int, Fingerprint]]) -> None:
        """Each ad comes with its site. Counts are per site, or a job's copies would make boilerplate of its text."""
        by_site: defaultdict[int, dict[bytes, Fingerprint]] = defaultdict(dict)
        for site_id, ad in ads:
            by_site[site_id][ad.whole] = ad
        self._seen: Counter[bytes] = Counter()
        self._common: set[bytes] = set()
        for different in by_site.values():
            seen: Counter[bytes] = Counter()
            for ad in different.values():
                seen.update({*ad.details, *ad.clauses})
            most = min(CROWD, max(2, len(different) // CROWD))
            self._common.update(token for token, count in seen.items() if count > most)
            for token, count in seen.items():
                self._seen[token] = max(self._seen[token], count)

    def marks(self, ad: Fingerprint) -> set[int]:
        details = [one for one in ad.details if one not in self._common][:_DETAILS]
        return {seal(ad), *(band(ad.key + one) for one in (*details, *self._rarest_clauses(ad), *_bodies(ad)))}

    def _rarest_clauses(self, ad: Fingerprint) -> list[bytes]:
        """Among equals, those nearest to the boilerplate: a board puts its own words further out."""
        common = [at for at, clause in enumerate(ad.clauses) if clause in self._common] or [len(ad.clauses) // 2]
        rare = sorted(
            (self._seen[clause], max(common[0] - at, at - common[-1], 1), clause)
            for at, clause in enumerate(ad.clauses)
            if clause not in self._common
        )
        return [clause for *_, clause in rare[:_CLAUSES]]


def _bodies(ad: Fingerprint) -> list[bytes]:
    """The text without its first and last lines, for ads that only a combination of stock lines sets apart."""
    lines = [line for line in map(squeeze, ad.text.split("\n")) if line]
    spans = ((start, len(lines) - cut) for start in range(_HEADER_LINES + 1) for cut in range(_FOOTER_LINES + 1))
    return [b"".join(lines[start:end]) for start, end in spans if start < end]
