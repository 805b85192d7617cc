"""One capture as one gzip member of a WARC 1.1 file.

Written by hand because warcio's writer costs seven times as much per record. The tests read the result with warcio.
"""

import uuid
from base64 import b32encode
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from hashlib import sha1
from http.client import responses
from typing import Any

import orjson
from isal import isal_zlib

from crawler.config.secrets import Secrets
from crawler.extraction.records import Page
from crawler.storage.blobs import Damaged

_GZIP = 31
_BadGzip: Any = isal_zlib.IsalError  # its type stub calls the class an instance
# The body is stored decoded, so the first three would be untrue. A session cookie is a credential.
_DROPPED_HEADERS = frozenset({"content-encoding", "transfer-encoding", "content-length", "set-cookie"})


@dataclass(frozen=True)
class Capture:
    page: Page
    at: datetime
    site: str
    note: Mapping[str, Any] = field(default_factory=dict)
    """What the page was fetched as: `kind` (list, ad or page), and what a replay or readseg needs besides."""

    def revealed(self, secrets: Secrets) -> "Capture":
        """The capture as it was before `encode` hid the site's secrets."""
        page = replace(self.page, url=secrets.reveal(self.page.url), body=secrets.reveal_bytes(self.page.body))
        return replace(self, page=page)


def _one_line(text: str) -> str:
    return text.replace("\r", " ").replace("\n", " ")


def encode(capture: Capture, secrets: Secrets) -> bytes:
    page = capture.page
    body = secrets.hide_bytes(page.body)
    lines = [f"{name}: {_one_line(value)}\r\n" for name, value in page.headers if name.lower() not in _DROPPED_HEADERS]
    http_head = (
        f"HTTP/1.1 {page.status} {responses.get(page.status, 'Unknown')}\r\n"
        f"{secrets.hide(''.join(lines))}Content-Length: {len(body)}\r\n\r\n"
    ).encode(errors="replace")
    warc_head = (
        "WARC/1.1\r\nWARC-Type: response\r\n"
        f"WARC-Record-ID: <urn:uuid:{uuid.uuid4()}>\r\n"
        f"WARC-Date: {capture.at.isoformat().replace('+00:00', 'Z')}\r\n"
        f"WARC-Target-URI: {_one_line(secrets.hide(page.url))}\r\n"
        f"WARC-Payload-Digest: sha1:{b32encode(sha1(body, usedforsecurity=False).digest()).decode()}\r\n"
        f"Freshcrawl-Site: {_one_line(capture.site)}\r\n"
        f"Freshcrawl-Note: {secrets.hide(orjson.dumps(capture.note).decode())}\r\n"
        "Content-Type: application/http; msgtype=response\r\n"
        f"Content-Length: {len(http_head) + len(body)}\r\n\r\n"
    ).encode(errors="replace")
    return isal_zlib.compress(b"".join((warc_head, http_head, body, b"\r\n\r\n")), 1, _GZIP)


def _split_head(data: bytes) -> tuple[str, list[tuple[str, str]], bytes]:
    head, _, rest = data.partition(b"\r\n\r\n")
    first, *lines = head.decode(errors="replace").split("\r\n")
    return first, [(name, value) for name, _, value in (line.partition(": ") for line in lines)], rest


def _parse(record: bytes) -> Capture:
    _, warc_headers, block = _split_head(record)
    warc = dict(warc_headers)
    status_line, headers, body = _split_head(block[: int(warc["Content-Length"])])
    page = Page(warc["WARC-Target-URI"], body, int(status_line.split()[1]), tuple(headers))
    at = datetime.fromisoformat(warc["WARC-Date"])
    return Capture(page, at, warc["Freshcrawl-Site"], orjson.loads(warc["Freshcrawl-Note"]))


def decode(member: bytes) -> Capture:
    try:
        return _parse(isal_zlib.decompress(member, _GZIP))
    except (_BadGzip, KeyError, ValueError, IndexError) as error:
        raise Damaged(f"A stored capture cannot be read: {error}") from None


def decode_all(data: bytes) -> Iterator[tuple[int, Capture]]:
    """Each capture of a whole file, with its offset."""
    view, position = memoryview(data), 0
    while position < len(data):
        start, parts, reader = position, [], isal_zlib.decompressobj(_GZIP)
        try:
            while not reader.eof and position < len(data):
                piece = view[position : position + 2**14]
                parts.append(reader.decompress(piece))
                position += len(piece)
        except _BadGzip as error:
            raise Damaged(f"The capture at byte {start} cannot be read: {error}") from None
        if not reader.eof:
            raise Damaged(f"The capture at byte {start} is cut short.")
        position -= len(reader.unused_data)
        yield start, _parse(b"".join(parts))
