"""Mends the head of a response where browsers forgive what aiohttp's parser refuses."""

import re
from typing import Any

from aiohttp.client_proto import ResponseHandler

_LONGEST_HEAD = 2**18
_END = re.compile(rb"\n\r?\n")
_INTERIM = re.compile(rb"HTTP/\S+ +1\d\d")
_NAME = re.compile(rb"[\w!#$%&'*+.^`|~-]+")


def mended(head: bytes) -> bytes:
    """Takes the status line and the headers. Lengths that disagree stay, since nobody can tell where that body ends."""
    status, *lines = head.split(b"\n")
    kept, is_chunked, dropped = [status], False, True
    lengths: dict[bytes, bytes] = {}
    for line in lines:
        if line.startswith((b" ", b"\t")):
            kept += [] if dropped else [line]
            continue
        name, colon, value = line.partition(b":")
        name = name.rstrip()
        if dropped := not colon or not _NAME.fullmatch(name):
            continue
        if dropped := name.lower() == b"content-length":
            lengths |= {one.strip(): b"%s: %s\r" % (name, one.strip()) for one in value.split(b",")}
        else:
            is_chunked = is_chunked or (name.lower() == b"transfer-encoding" and b"chunked" in value.lower())
            kept.append(b"%s:%s" % (name, value))
    return b"\n".join([*kept, *(() if is_chunked else lengths.values()), b"\r\n"])


class ForgivingProtocol(ResponseHandler):
    _head: bytes | None = None
    """What has come of a head that is not yet whole. None while a body is read."""

    def set_response_params(self, **params: Any) -> None:
        self._head = b""
        super().set_response_params(**params)

    def data_received(self, data: bytes) -> None:
        while data and self._head is not None:
            data, self._head = self._head + data, None
            if not b"HTTP/".startswith(data[:5]):
                break
            if end := _END.search(data):
                self._head = b"" if _INTERIM.match(data) else None
                head, data = mended(data[: end.start()]), data[end.end() :]
                if self._head is None:
                    data = head + data
                else:
                    super().data_received(head)
            elif len(data) < _LONGEST_HEAD:
                self._head = data
                return
        super().data_received(data)
