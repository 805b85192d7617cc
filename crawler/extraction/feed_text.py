"""A partner's feed as a stream of text, however it was packed and encoded."""

import codecs
import io
from collections.abc import Iterator
from functools import cached_property
from typing import Any, BinaryIO

from isal import igzip, isal_zlib

from crawler.config.textfile import encoding_of
from crawler.extraction.decoding import decode_with_name
from crawler.extraction.limits import MAX_FEED_ROW, Unreadable
from crawler.extraction.records import Page

_PIECE = 2**18
_GZIP_LAYERS = 2
"""A server may compress a .gz file once more."""
_DAMAGED: tuple[Any, ...] = (OSError, isal_zlib.IsalError)
_unpacked: Any = igzip.open
_NOT_TEXT = {b"PK\x03\x04": "a zip or .xlsx", b"\xd0\xcf\x11\xe0": "an .xls", b"%PDF": "a PDF"}
_HIGH_BYTES = bytes(range(128, 256))


def too_long() -> Unreadable:
    return Unreadable(f"a row of the feed is longer than the limit of {MAX_FEED_ROW:,} characters")


class FeedText:
    """It can be read any number of times, one after the other."""

    def __init__(self, file: BinaryIO, page: Page, encoding: str | None, max_size: int) -> None:
        """`page` gives the feed's address and headers."""
        self.url = page.url
        self.is_cut = False
        """Known once it has been read to its end, as is `ends_line`."""
        self.ends_line = False
        self._file = file
        self._headers = page.headers
        self._override = encoding
        self._max_size = max_size

    def _bytes(self) -> Iterator[bytes]:
        stream: Any = self._file
        stream.seek(0)
        size = 0
        try:
            for _ in range(_GZIP_LAYERS):
                is_packed = stream.read(2) == b"\x1f\x8b"
                stream.seek(0)
                stream = _unpacked(stream) if is_packed else stream
            while piece := stream.read(_PIECE):
                if not size and (kind := _NOT_TEXT.get(piece[:4])):
                    raise Unreadable(f"the feed is {kind} file. Save it as text, gzipped or not")
                if (size := size + len(piece)) > self._max_size:
                    raise Unreadable(f"the feed is larger than max_size ({self._max_size:,} bytes)")
                yield piece
        except EOFError:
            self.is_cut = True
        except _DAMAGED as error:
            raise Unreadable(f"the feed's file is damaged: {error}") from None

    @cached_property
    def _encoding(self) -> str:
        """From its start, which may declare one, and its first stretch that is not ASCII."""
        pieces = self._bytes()
        sample = next(pieces, b"")
        if sample.isascii() and b"\0" not in sample[:2]:
            sample += next((piece for piece in pieces if not piece.isascii()), b"")
        if more := next(pieces, b""):
            sample = (sample + more).rstrip(_HIGH_BYTES)  # not half a character
        page = Page(self.url, sample, headers=self._headers)
        return decode_with_name(page, self._override, lambda body: encoding_of(io.BytesIO(body)))[1]

    def pieces(self) -> Iterator[str]:
        """With \\n line ends."""
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(self._encoding)("replace"), translate=True)
        for piece in self._bytes():
            if text := decoder.decode(piece).replace("\ufeff", ""):
                self.ends_line = text.endswith("\n")
                yield text
        if text := decoder.decode(b"", final=True):
            self.ends_line = text.endswith("\n")
            yield text

    def lines(self) -> Iterator[str]:
        """Without their ends."""
        rest = ""
        for piece in self.pieces():
            *lines, rest = (rest + piece).split("\n")
            yield from lines
            if len(rest) > MAX_FEED_ROW:
                raise too_long()
        if rest:
            yield rest
