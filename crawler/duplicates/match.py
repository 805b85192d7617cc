"""Tells whether two ads are copies of one job. docs/design/duplicates.md gives the rules.

Bands are stored. After a change to them or to the rules, a migration sets `regions.regroup_after` to 0.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from xxhash import xxh3_64_digest, xxh3_128_digest

from crawler.duplicates.names import clauses, company_key, place_words, plain, squeeze, title_key, words
from crawler.duplicates.references import is_reference_field, references, without_references
from crawler.duplicates.terms import Pay, Terms, stated_types
from crawler.duplicates.text import Sample, same_work, sample

BANDS = 6

_PLACE_CHARACTERS = 24
_NAME_CHARACTERS = 1000
_DETAIL_CHARACTERS = 200
_TELLING_BYTES = 200
_INCIDENTAL = ("posted", "description_html", "logo")
_NO_DETAILS = ("title", "company", "description", "salary", *_INCIDENTAL)
_LINK = re.compile(r"https?://[!-~]+")


@dataclass(eq=False)
class Fingerprint:
    """An ad as it is compared. Most ads share a band with no other, so all else is worked out when it is asked for."""

    raw: Mapping[str, str]
    classified: Mapping[str, Any] = field(default_factory=dict)
    addresses: Sequence[str] = ()
    """Its URLs, and its board's id for it."""

    @cached_property
    def key(self) -> bytes:
        """Of its title, company and place."""
        title, place = self._name("title"), "|".join(self._codes) or "".join(self._place_words)
        return _digest(title_key(title) or title, self._employer, place)

    @cached_property
    def bands(self) -> tuple[int, ...]:
        """Signed 64-bit, distinct. Copies share at least one. An ad that says too little to have a copy has none."""
        if not self._letters and not self._employer:
            return ()
        # Bottom-k MinHash: two texts that share much very likely share one of their smallest hashes.
        # In a very short text, a board's id could spoil them all.
        short = len(self._letters) < _TELLING_BYTES
        letters, taken = (self._work, self._work_sample) if short else (self._letters, self._sample)
        smallest = [one.to_bytes(2) for one in sorted(set(taken.shingles))[:BANDS]]
        return tuple(band(self.key + one) for one in smallest or [xxh3_64_digest(letters)])

    @cached_property
    def whole(self) -> bytes:
        """Of every field but the date, the markup, the logo, and any that only repeats the ad's address or id."""
        return _digest(
            *(
                f"{name}\0{(self.text if name == 'description' else plain(value)).replace(' ', '')}".replace("\n", "")
                for name, value in sorted(self.raw.items())
                if value and name not in _INCIDENTAL and (value not in self.addresses or is_reference_field(name))
            )
        )

    @cached_property
    def text(self) -> str:
        return plain(self.raw.get("description") or "")

    @cached_property
    def terms(self) -> Terms:
        fields = [(name, plain(self._name(name))) for name in self.raw if is_reference_field(name)]
        found = references((plain(self._name("title")), self.text), fields, self.addresses)
        return Terms(Pay.of(self.classified), stated_types(self.raw, self.classified), found)

    @cached_property
    def details(self) -> list[bytes]:
        """Its terms and short fields, without their names, which differ from site to site."""
        pay, types, found = self.terms.pay, self.terms.types, self.terms.references
        terms = [*sorted(found), *([f"pay {pay.yearly or pay.low}"] if pay else []), *sorted(types)]
        return [*(term.encode() for term in terms), *(b"=" + squeeze(value) for value in self._short_fields)]

    @cached_property
    def clauses(self) -> list[bytes]:
        return clauses(self.text)

    def matches(self, other: "Fingerprint") -> bool:
        """Symmetric. Two ads that one site lists together must have the same `whole` too."""
        if self.key != other.key or self.terms.clash(other.terms) or not _same_spot(self._spot, other._spot):
            return False
        if self._letters == other._letters:
            return bool(self._letters) or (bool(self._employer) and self._asks_the_same(other))
        short, long = sorted((self._letters, other._letters), key=len)
        if len(short) >= max(_TELLING_BYTES, len(long) / 2) and short in long:  # the usual copy, and needs no sample
            return True
        if self._work == other._work:
            return True
        return same_work(self._work_sample, other._work_sample, one_employer=bool(self._employer))

    def closeness(self, other: "Fingerprint") -> float:
        """From 0 to 1. Unlike `matches`, it notices a single word."""
        shared = len(self._tokens & other._tokens)
        return shared / (len(self._tokens) + len(other._tokens) - shared or 1)

    def _asks_the_same(self, other: "Fingerprint") -> bool:
        """With no description, this is all that tells an employer's junior and senior openings apart."""
        asked = ({self.classified.get(name), other.classified.get(name)} for name in ("experience_years", "education"))
        return all(len(values - {None}) < 2 for values in asked)

    def _name(self, name: str) -> str:
        return (self.raw.get(name) or "")[:_NAME_CHARACTERS]

    @cached_property
    def _employer(self) -> str:
        return company_key(self._name("company"))

    @cached_property
    def _codes(self) -> list[str]:
        return sorted({*self.classified.get("location_path", ()), self.classified.get("location_code", "")} - {""})

    @property
    def _place_words(self) -> list[str]:
        return place_words(self._name("location"), coded=bool(self._codes))

    @cached_property
    def _spot(self) -> str:
        return " ".join(self._place_words)[:_PLACE_CHARACTERS] if self._codes else ""

    @cached_property
    def _letters(self) -> bytes:
        return squeeze(self.text)

    @cached_property
    def _sample(self) -> Sample:
        return sample(self._letters)

    @cached_property
    def _work(self) -> bytes:
        """Its letters without links, references and ids, unless those are all that it says."""
        return squeeze(without_references(_LINK.sub(" ", self.text))) or self._letters

    @cached_property
    def _work_sample(self) -> Sample:
        return self._sample if self._work == self._letters else sample(self._work)

    @cached_property
    def _short_fields(self) -> list[str]:
        values = (value for name, value in sorted(self.raw.items()) if value and name not in _NO_DETAILS)
        return [plain(value) for value in values if len(value) <= _DETAIL_CHARACTERS and "://" not in value]

    @cached_property
    def _tokens(self) -> set[bytes]:
        return {*self.details, *self.clauses, *words(self.text), *words(" ".join(self._short_fields))}


class PageFingerprint(Fingerprint):
    """A page of a link crawl, whose only copies have the same title and text."""

    @cached_property
    def key(self) -> bytes:
        title, text = (" ".join((self.raw.get(name) or "").split()) for name in ("title", "description"))
        return xxh3_128_digest(f"{title}\n{text}".encode(errors="replace")) if text else b""

    @cached_property
    def bands(self) -> tuple[int, ...]:
        return (band(self.key),) if self.key else ()

    @cached_property
    def whole(self) -> bytes:
        return self.key

    @cached_property
    def terms(self) -> Terms:
        return Terms()

    def matches(self, other: Fingerprint) -> bool:
        return bool(self.key) and self.key == other.key


def band(data: bytes) -> int:
    return int.from_bytes(xxh3_64_digest(data), signed=True)


def _same_spot(a: str, b: str) -> bool:
    """Mong Kok and Tsim Sha Tsui share a code, yet are two places. Across scripts, only the code can tell."""
    if a.isascii() != b.isascii():
        return True
    return any(all(word in other.replace(" ", "") for word in own.split()) for own, other in ((a, b), (b, a)))


def _digest(*parts: str) -> bytes:
    return xxh3_64_digest("\0".join(parts).encode(errors="replace"))
