"""Gives codes to the places of the region's own table, and lets them settle one another's namesakes."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from crawler.classifier.address import LISTED, QUALIFIED, TOUCHING, Address
from crawler.classifier.gazetteer import WEAK, Gazetteer
from crawler.classifier.tables import UserTable
from crawler.classifier.text import Hit, is_chinese

_DOMINANCE = 8
"""A namesake that outweighs every other by this much needs no context."""
_LARGE_CHINESE_CITY = 1000
_LARGE_TOWN = 40_000
_MAX_MENTIONS = 60


class Places(NamedTuple):
    codes: list[str]
    reason: str
    understood: bool
    """False if the text may name a place that the tables lack."""


@dataclass
class _Mention:
    """Neighbouring names that can all be true of one place."""

    start: int
    end: int
    keys: list[str]
    candidates: dict[str, int]
    """Code to weight."""
    weak: bool
    users: bool


class LocationReader:
    def __init__(self, places: Gazetteer, user: UserTable | None, *, addresses_run_on: bool) -> None:
        self._places = places
        self._user = user
        self._addresses_run_on = addresses_run_on
        self.tree = places.tree

    def read(self, address: Address, hits: list[Hit[str]]) -> Places | None:
        """None if no hit is believable."""
        mentions = self._mentions(address, hits)[:_MAX_MENTIONS]
        for distance in (TOUCHING, QUALIFIED, LISTED):
            mentions = self._join(mentions, address, distance)
        mentions = self._believable(mentions, address)
        settled = [(code, mention) for mention in mentions if (code := self._settle(mention, mentions))]
        above = {parent for code, _ in settled for parent in self.tree.path(code)[:-1]}
        codes = list(dict.fromkeys(code for code, _ in settled if code not in above))
        if codes:
            return Places(codes, "; ".join(self._reason(code, mention) for code, mention in settled), True)
        if mentions:
            options = ", ".join(list(mentions[0].candidates)[:6])
            return Places([], f'"{mentions[0].keys[0]}" may be any of {options}', False)
        return None

    def _reason(self, code: str, mention: _Mention) -> str:
        source = self._user.file_name if self._user and mention.users else "the built-in table"
        quoted = " + ".join(f'"{key}"' for key in mention.keys)
        return f"{code} by alias {quoted} in {source}"

    def _mentions(self, address: Address, hits: list[Hit[str]]) -> list[_Mention]:
        starts = {hit.start for hit in hits if hit.end - hit.start > 1}
        mentions: list[_Mention] = []
        for hit in hits:
            if hit.end not in starts and address.is_road(hit.key, hit.end):
                continue
            meanings = hit.value.split("\t")
            strong = any(meaning[0] != WEAK for meaning in meanings)
            weak = not strong and (address.touches(hit.start - 1, hit.key) or address.touches(hit.end, hit.key))
            if hit.key.isdigit():
                if not address.is_postcode(hit):
                    continue
                weak = any(map(address.is_unknown, range(len(address.words))))
            elif not strong and address.has_foreign_state(hit):
                weak = True
            codes = [meaning.removeprefix(WEAK) for meaning in meanings]
            candidates = {code: 0 if hit.key.isdigit() else self._places.weight(code) for code in codes}
            if replaced := self._places.namesakes.get(hit.key):
                candidates = self._with_namesakes(candidates, replaced)
            mentions.append(_Mention(hit.start, hit.end, [hit.key], candidates, weak, self._is_users(hit.key)))
        return mentions

    def _with_namesakes(self, users: dict[str, int], replaced: str) -> dict[str, int]:
        """The user's Richmond wins, but "Richmond NSW" still names the other. A lone built-in meaning is overruled."""
        codes = {meaning.removeprefix(WEAK) for meaning in replaced.split("\t")}
        return dict.fromkeys(sorted(codes), 0) | users if len(codes) > 1 else users

    def _is_users(self, key: str) -> bool:
        return self._user is not None and key in self._user.aliases

    def _join(self, mentions: list[_Mention], address: Address, distance: int) -> list[_Mention]:
        """A name is qualified by what follows it in English, and by what precedes it in Chinese."""
        if len(mentions) < 2:
            return mentions
        forward = is_chinese(mentions[0].keys[0])
        joined: list[_Mention] = []
        for mention in mentions if forward else reversed(mentions):
            if joined:
                first, second = (joined[-1], mention) if forward else (mention, joined[-1])
                if address.gap(first.end, second.start) <= distance and (both := self._both(first, second)):
                    weak = first.weak and second.weak and not second.keys[-1].isdigit()
                    users = first.users or second.users
                    joined[-1] = _Mention(first.start, second.end, first.keys + second.keys, both, weak, users)
                    continue
            joined.append(mention)
        return joined if forward else joined[::-1]

    def _both(self, first: _Mention, second: _Mention) -> dict[str, int]:
        """The candidates of either that lie within a candidate of the other."""
        both: dict[str, int] = {}
        for inner, outer in ((first, second), (second, first)):
            for code, weight in inner.candidates.items():
                if not outer.candidates.keys().isdisjoint(self.tree.path(code)):
                    both[code] = max(weight, both.get(code, 0))
        return both

    def _believable(self, mentions: list[_Mention], address: Address) -> list[_Mention]:
        mentions = [mention for mention in mentions if not mention.weak]
        if len(mentions) < 2:
            return mentions
        doubted = set()
        for first, second in pairwise(mentions):
            gap = address.gap(first.end, second.start)
            if second.keys[0].isdigit() and len(second.keys) == 1:
                doubted.add(second.start)
            elif self._addresses_run_on:
                # What follows a city is mostly a neighbourhood, and many share a far county's name: 深圳·宝安区·西乡.
                listed = gap == LISTED or (
                    "," in address.marks[first.end : second.start] and is_chinese(second.keys[0])
                )
                large = max(second.candidates.values()) >= _LARGE_CHINESE_CITY or len(second.keys) > 1
                named_in_full = len(second.keys[0]) > 2 and second.keys[0][-1] in "市区县"
                city = max(second.candidates.values()) > 10
                near = self._nearness(second.candidates, first.candidates) > 0
                if not (second.users or large or (listed and (city or near or named_in_full))):
                    latin_list = not is_chinese(second.keys[0]) and city
                    if not latin_list and not (near and self._is_sibling(first, second)):
                        doubted.add(second.start)
            elif gap < LISTED and not first.users and self._overrules(second, first):
                doubted.add(first.start)
        return [mention for mention in mentions if mention.start not in doubted]

    def _is_sibling(self, first: _Mention, second: _Mention) -> bool:
        parents = {self.tree.parents[code] for code in first.candidates}
        in_full = second.keys[0][-1] in "市区县" or max(second.candidates.values()) > 10
        return in_full and any(self.tree.parents[code] in parents for code in second.candidates)

    def _overrules(self, second: _Mention, first: _Mention) -> bool:
        """In "Minto, QLD" or "Mei Foo, Kwai Tsing District", the board's own filing beats a small name."""
        if len(first.keys) > 1 or max(first.candidates.values()) >= _LARGE_TOWN or first.keys[0].endswith("district"):
            return False
        return second.keys[0].endswith("district") or any(
            not self.tree.parents[code] and weight > _LARGE_TOWN for code, weight in second.candidates.items()
        )

    def _nearness(self, codes: dict[str, int], others: dict[str, int]) -> int:
        above = {parent for other in others for parent in self.tree.path(other)}
        return max(len(above.intersection(self.tree.path(code))) for code in codes)

    def _settle(self, mention: _Mention, mentions: list[_Mention]) -> str | None:
        candidates = mention.candidates
        if len(candidates) > 1:
            heaviest, runner_up = sorted(candidates, key=candidates.__getitem__, reverse=True)[:2]
            if candidates[heaviest] >= max(_DOMINANCE * candidates[runner_up], 1):
                return heaviest
            if sure := {code: 1 for other in mentions if len(other.candidates) == 1 for code in other.candidates}:
                nearness = {code: self._nearness({code: 1}, sure) for code in candidates}
                nearest = max(nearness.values())
                return self.tree.shared(code for code in candidates if nearness[code] == nearest)
        return self.tree.shared(candidates)
