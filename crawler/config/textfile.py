"""Reads text files as people save them: any common encoding, any line ending."""

import codecs
import io
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from crawler.config.errors import BrokenFile, Problem

DEFAULT_LIMIT = 16 * 2**20
MAX_LINE_LENGTH = 2**20

_CHUNK = 2**18
_ENCODINGS = ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5hkscs", "cp1252")


def read_text(path: Path, limit: int = DEFAULT_LIMIT) -> str:
    """The text of a file of at most `limit` bytes, with no byte order mark and with \\n line endings."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise _unreadable(path, error) from None
    if len(data) > limit:
        raise BrokenFile([Problem(path, 1, f"the file is larger than the limit of {limit:,} bytes. Split it up.")])
    return _decode(data, path)


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a file of any size, without their endings. A byte that cannot be read becomes U+FFFD."""
    try:
        with path.open("rb") as file:
            yield from lines_of(file, path)
    except OSError as error:
        raise _unreadable(path, error) from None


def lines_of(file: BinaryIO, path: Path) -> Iterator[str]:
    """As `read_lines`, for a seekable stream, which it closes. `path` names it in errors."""
    encoding = encoding_of(file)
    file.seek(0)
    with io.TextIOWrapper(file, encoding, "replace") as text:
        rest, count = "", 0
        while chunk := text.read(_CHUNK):
            _refuse_nul(chunk, path, count + 1)
            *lines, rest = (rest + chunk.replace("\ufeff", "")).split("\n")
            yield from lines
            count += len(lines)
            if len(rest) > MAX_LINE_LENGTH:
                message = f"the line is longer than the limit of {MAX_LINE_LENGTH:,} characters."
                raise BrokenFile([Problem(path, count + 1, message)])
        if rest:
            yield rest


def _decode(data: bytes, path: Path) -> str:
    encoding = encoding_of(io.BytesIO(data))
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        _refuse_nul(data.decode(encoding, "replace"), path)
        raise _undecodable(path, data[: error.start].decode(encoding, "replace").count("\n") + 1) from None
    _refuse_nul(text, path)
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(file: BinaryIO) -> str:
    sample = _beyond_ascii(file)
    # chardet would drop a file's own mark over one bad byte, and garble all the other lines.
    if not sample or sample.startswith(codecs.BOM_UTF8):
        return "utf-8"
    import chardet  # with its models it takes 0.1 s to load, which files of plain ASCII need not pay

    found = chardet.detect(sample, include_encodings=_ENCODINGS, no_match_encoding=None, compat_names=False)
    return found["encoding"] or "utf-8"


def _beyond_ascii(file: BinaryIO) -> bytearray:
    """The first lines that are not plain ASCII. Among many lines of ASCII, chardet takes GBK for Windows-1252."""
    sample = bytearray()
    while len(sample) < _CHUNK and (chunk := file.read(_CHUNK) + file.readline(_CHUNK)):
        if b"\0" in chunk:  # UTF-16 cannot be cut into lines byte by byte
            sample += chunk
        elif not chunk.isascii():
            sample += b"".join(line for line in chunk.splitlines(keepends=True) if not line.isascii())
    return sample


def _unreadable(path: Path, error: OSError) -> BrokenFile:
    return BrokenFile([Problem(path, 1, f"cannot read the file: {error.strerror or error}.")])


def _undecodable(path: Path, line: int) -> BrokenFile:
    return BrokenFile([Problem(path, line, "this line is in another encoding than the rest. Save the file as UTF-8.")])


def _refuse_nul(text: str, path: Path, first_line: int = 1) -> None:
    if (place := text.find("\0")) >= 0:
        message = "this line holds a NUL byte, so this is not a text file. Save it as plain text, in UTF-8."
        raise BrokenFile([Problem(path, first_line + text.count("\n", 0, place), message)])
