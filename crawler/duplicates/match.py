"""Tells whether two ads are copies of one job. docs/design/duplicates.md gives the rules.

Bands and sketches are stored, so a change to how they are made needs a new format byte.
"""

import struct
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from xxhash import xxh3_64_digest, xxh3_128_digest

from crawler.duplicates.names import company_key, place_words, squeeze, title_key
from crawler.duplicates.text import Sample, same_work, sample

BANDS = 6

_AD_FORMAT = 1
_PAGE_FORMAT = 2
_HEADER = struct.Struct("<B8s8sHh??B")
_PLACE_CHARACTERS = 24
_NAME_CHARACTERS = 1000


@dataclass(frozen=True)
class Fingerprint:
    bands: tuple[int, ...]
    """Signed 64-bit, distinct. Copies share at least one. An ad that says too little to have a copy has none."""
    sketch: bytes
    """For `same_job`; at most 600 bytes."""


def fingerprint(fields: Mapping[str, Any]) -> Fingerprint:
    """From a document's title, company, location, location_code, location_path and description; any may be absent."""
    title, company, location = (
        str(fields.get(name) or "")[:_NAME_CHARACTERS] for name in ("title", "company", "location")
    )
    text = squeeze(fields.get("description") or "")
    employer = company_key(company)
    if not text and not employer:
        return Fingerprint((), b"")
    codes = sorted({*(fields.get("location_path") or ()), fields.get("location_code") or ""} - {""})
    words = place_words(location, coded=bool(codes))
    place = "|".join(codes) or "".join(words)
    key = _digest(title_key(title) or title, employer, place)
    digest, taken = xxh3_64_digest(text), sample(text)
    # Bottom-k MinHash: two texts that share much very likely share one of their smallest hashes.
    smallest = [one.to_bytes(2) for one in sorted(set(taken.shingles))[:BANDS]] or [digest]
    spot = " ".join(words)[:_PLACE_CHARACTERS].encode() if codes else b""
    notices = taken.opens_with_notice, taken.ends_with_notice
    header = _HEADER.pack(_AD_FORMAT, key, digest, taken.ceiling, taken.duties, *notices, len(spot))
    shingles = struct.pack(f"<{len(taken.shingles)}H", *taken.shingles)
    return Fingerprint(tuple(_band(key + one) for one in smallest), header + spot + shingles)


def page_fingerprint(fields: Mapping[str, Any]) -> Fingerprint:
    """For a page of a link crawl, whose only copies have the same title and text."""
    title, text = (" ".join((fields.get(name) or "").split()) for name in ("title", "description"))
    if not text:
        return Fingerprint((), b"")
    digest = xxh3_128_digest(f"{title}\n{text}".encode(errors="replace"))
    return Fingerprint((_band(digest),), bytes([_PAGE_FORMAT]) + digest)


def same_job(a: bytes, b: bytes) -> bool:
    """Symmetric. Takes two sketches."""
    a, b = bytes(a), bytes(b)  # Postgres hands back memoryviews
    if not a or a[:9] != b[:9]:
        return False
    if a == b or a[0] != _AD_FORMAT:
        return a == b
    (digest_a, spot_a, sample_a), (digest_b, spot_b, sample_b) = _unpack(a), _unpack(b)
    return _same_spot(spot_a, spot_b) and (digest_a == digest_b or same_work(sample_a, sample_b))


def _same_spot(a: str, b: str) -> bool:
    """Mong Kok and Tsim Sha Tsui share a code, yet are two places. Across scripts, only the code can tell."""
    if a.isascii() != b.isascii():
        return True
    return any(all(word in other.replace(" ", "") for word in own.split()) for own, other in ((a, b), (b, a)))


def _unpack(sketch: bytes) -> tuple[bytes, str, Sample]:
    _, _, digest, ceiling, duties, opens, ends, length = _HEADER.unpack_from(sketch)
    start = _HEADER.size + length
    shingles = struct.unpack_from(f"<{(len(sketch) - start) // 2}H", sketch, start)
    return digest, sketch[_HEADER.size : start].decode(), Sample(shingles, ceiling, duties, opens, ends)


def _digest(*parts: str) -> bytes:
    return xxh3_64_digest("\0".join(parts).encode(errors="replace"))


def _band(data: bytes) -> int:
    return int.from_bytes(xxh3_64_digest(data), signed=True)
