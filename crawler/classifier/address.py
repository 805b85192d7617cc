"""A location's words, and how its names stand to one another."""

import re

from crawler.classifier.text import BREAK, Hit, is_chinese, spelled, split

# How far apart two names stand.
TOUCHING, QUALIFIED, LISTED = range(3)
LIST_MARKS = frozenset([";", "|", "/", "、", "•", "\n", "&", "and", "or", "或", "及", "和", "与"])
_ROADS = frozenset(["road", "rd", "street", "st", "avenue", "ave", "highway", "hwy", "drive", "dr", "lane", "lu"])
_ROADS |= {"parade", "pde", "terrace", "tce", "boulevard", "blvd", "crescent", "way"}
_CHINESE_ROAD = re.compile(r"[东南西北中]?[一二三四五六七八九十]?(?:大?[道街](?!道)|公?路|巷|胡同)")


class Address:
    def __init__(self, folded: str) -> None:
        self.marks = split(folded)
        self.words = spelled(self.marks)
        self.known: set[int] = set()
        """The words that some table has."""
        self.own_roads: set[int] = set()
        """Where names end whose roads lie in the place itself, as Tampines Street does."""

    def gap(self, end: int, start: int) -> int:
        if end == start:
            return TOUCHING
        return QUALIFIED if LIST_MARKS.isdisjoint(self.marks[end:start]) else LISTED

    def is_unknown(self, index: int) -> bool:
        return 0 <= index < len(self.words) and index not in self.known and self.words[index] != BREAK

    def touches(self, index: int, key: str) -> bool:
        """An unknown word in the name's own script may make it part of a longer name."""
        return self.is_unknown(index) and is_chinese(self.words[index]) == is_chinese(key)

    def is_road(self, key: str, end: int) -> bool:
        """南京西路 is in Shanghai, and Sydney Road in Melbourne."""
        if end == len(self.words) or end in self.own_roads:
            return False
        if is_chinese(key):
            return key[-1] not in "省市区县" and bool(_CHINESE_ROAD.match("".join(self.words[end : end + 5])))
        after = self.words[end : end + 2]
        if after[0] in ("east", "west", "north", "south", "middle", "xi", "dong", "nan", "bei", "zhong"):
            after = after[1:]
        return bool(after) and after[0] in _ROADS

    def is_postcode(self, hit: Hit[str]) -> bool:
        """A postcode ends its part of an address, or nearly; a street number begins one."""
        rest = self.words[hit.end : hit.end + 4]
        return _ROADS.isdisjoint(rest[: rest.index(BREAK)] if BREAK in rest else rest)

    def has_foreign_state(self, hit: Hit[str]) -> bool:
        """As in "Bombay, XY": two letters that mean nothing here."""
        after = self.words[hit.end : hit.end + 3]
        if len(after) < 2 or after[0] != BREAK or after[2:] not in ([], [BREAK]):
            return False
        return len(after[1]) == 2 and after[1].isalpha() and hit.end + 1 not in self.known
