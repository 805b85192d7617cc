"""Files changed ads under their bands, and loads the ads that could be their copies."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import chain

from crawler.duplicates.crowds import CROWD, Crowd, seal
from crawler.duplicates.groups import ELDERS, Candidate
from crawler.duplicates.match import Fingerprint, PageFingerprint
from crawler.storage import dedup
from crawler.storage.ads import State, with_description
from crawler.storage.db import Database
from crawler.storage.dedup import Member, Sketch, Text
from crawler.storage.keys import digest

_NEWEST = 2
"""Of a crowded band. A repost that came while the ad before it was still listed is among them."""


class Neighbourhood:
    """Some changed ads and those that share a band with them, each with its whole group."""

    def __init__(self, tx: Database, region: str, ids: Collection[int]) -> None:
        self._tx = tx
        self._salt = digest(region.encode())  # regions share the table, and must not share bands
        self._changed = set(ids)
        self.members: dict[int, Member] = {}
        self.live: dict[int, Candidate] = {}
        self.crowded: set[int] = set()
        # The other members of a changed ad's group may now belong elsewhere, so they seek candidates too.
        self._load(ids, seeking=True)
        seekers = list(self.live.values())
        asked = {band for one in seekers for band in one.bands}
        self._look_up(asked)
        if self.crowded:
            self._mark_crowds()
            self._look_up({band for one in seekers for band in one.bands} - asked)

    def save_bands(self) -> None:
        wanted = {one.id: sorted(one.bands) for one in self.live.values()}
        stale = [one for one in self.members.values() if one.bands != wanted.get(one.id)]
        dedup.drop_sketches(self._tx, [one.id for one in stale if one.bands is not None])
        dedup.add_sketches(self._tx, (Sketch(one.id, wanted[one.id]) for one in stale if one.id in wanted))

    def _load(self, ids: Collection[int], *, seeking: bool) -> None:
        members = {key: one for key, one in dedup.members(self._tx, ids).items() if key not in self.members}
        self.members |= members
        # A group can hold a thousand identical ads, and one of them is enough to read.
        twins: dict[object, Member] = {}
        source = {
            one.id: one if one.id in self._changed else twins.setdefault((one.site_id, one.content_hash or one.id), one)
            for one in members.values()
            if one.state is State.LIVE
        }
        texts = dedup.texts(self._tx, {one.id for one in source.values()})
        read = {key: _fingerprint(members[key], text) for key, text in texts.items()}
        for key, twin in source.items():
            if ad := read.get(twin.id):
                one = members[key]
                bands = self._salted(ad.bands) if key in self._changed else set(one.bands or ())
                self.live[key] = Candidate(key, one.site_id, not one.absent, one.copy_of or key, seeking, bands, ad)

    def _look_up(self, bands: set[int]) -> None:
        stored = dedup.oldest(self._tx, bands, CROWD + 1)
        full = {band for band, ids in stored.items() if len(ids) > CROWD}
        ids = {key for band, keys in stored.items() for key in (keys[:ELDERS] if band in full else keys)}
        self._load(ids.union(dedup.newest(self._tx, full, _NEWEST)) - self.members.keys(), seeking=False)
        sizes = Counter(chain.from_iterable(one.bands for one in self.live.values()))
        self.crowded |= full | {band for band, size in sizes.items() if size > CROWD}

    def _mark_crowds(self) -> None:
        """When a band first overflows all its ads are loaded, so the earlier ones get their marks too."""
        crowds: defaultdict[bytes, list[Candidate]] = defaultdict(list)
        for one in self.live.values():
            if not self.crowded.isdisjoint(one.bands):
                crowds[one.ad.key].append(one)
        for ads in crowds.values():
            if unmarked := [one for one in ads if seal(one.ad) ^ self._salt not in one.bands]:
                crowd = Crowd((one.site_id, one.ad) for one in ads)
                for one in unmarked:
                    one.bands = self._salted(crowd.marks(one.ad)).union(one.bands)

    def _salted(self, bands: Iterable[int]) -> set[int]:
        return {band ^ self._salt for band in bands}


def _fingerprint(member: Member, text: Text) -> Fingerprint:
    kind = PageFingerprint if member.kind == "links" else Fingerprint
    addresses = (member.url, member.link, member.board_id or "")
    return kind(with_description(text.fields, text.description), text.classified, addresses)
