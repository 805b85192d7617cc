"""Gets a partner's feed as a file: from a server, a bucket or this machine."""

import asyncio
import os
import stat
from dataclasses import dataclass, replace
from tempfile import TemporaryFile
from time import monotonic
from typing import TYPE_CHECKING, BinaryIO
from urllib.parse import unquote

from crawler.config.request import Request
from crawler.config.site import Site
from crawler.extraction.records import Page
from crawler.fetching.results import FetchFailed, Manner
from crawler.storage.blobs import StoreFailed, copy_object

if TYPE_CHECKING:
    from crawler.fetching.fetcher import Fetcher

Conditions = tuple[tuple[str, str], ...]
"""The headers that ask whether a feed has changed."""

_ASKED_AS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_LEAST_S = 10.0


@dataclass(frozen=True)
class FeedFile:
    page: Page
    """The file has its body. 304 means that the feed is as it was."""
    file: BinaryIO
    stamp: str | None = None
    """Of a file on this machine."""

    @property
    def conditions(self) -> Conditions:
        return tuple((asked, value) for name, asked in _ASKED_AS.items() if (value := self.page.header(name)))

    @property
    def has_changed(self) -> bool:
        return self.stamp is not None and self.stamp != _stamp(self.file)


def _stamp(file: BinaryIO) -> str:
    facts = os.fstat(file.fileno())
    return f"{facts.st_ino}-{facts.st_size}-{facts.st_mtime_ns}-{facts.st_ctime_ns}"


async def get_feed(
    fetcher: "Fetcher",
    site: Site,
    start: Request,
    deadline: float,
    conditions: Conditions = (),
    first: int | None = None,
) -> FeedFile:
    """Only this opens anything but http(s), and only for a start. With `first`, so many bytes are enough."""
    assert start in site.starts
    known, limit = dict(conditions).get("If-None-Match"), first or site.max_list_size or site.max_size
    if start.url.startswith("file://"):
        return _local(start.url, known)
    try:
        file = TemporaryFile(prefix="freshcrawl-feed-")  # noqa: SIM115
    except OSError as error:
        raise FetchFailed("refused", f"cannot write a temporary file: {error.strerror}. See TMPDIR") from None
    try:
        if start.url.startswith("s3://"):
            until = max(deadline, monotonic() + _LEAST_S)
            tag = await asyncio.to_thread(copy_object, start.url, file, known, limit, until, cut=bool(first))
            return FeedFile(Page(start.url, b"", 200 if tag else 304, (("ETag", tag or ""),)), file)
        asked = (("Accept-Encoding", "gzip"), *(conditions if start.method == "GET" else ()))
        manner = Manner(max_size=limit, cut=bool(first), spool=file)
        fetched = await fetcher.download(site, replace(start, headers=(*start.headers, *asked)), deadline, manner)
        if fetched.page.body:  # a middleware gave it
            file.seek(0)
            file.truncate()
            file.write(fetched.page.body)
        return FeedFile(fetched.page, file)
    except BaseException as error:
        file.close()
        if isinstance(error, StoreFailed):
            raise FetchFailed("network", str(error)) from None
        raise


def _local(url: str, known: str | None) -> FeedFile:
    path = unquote(url.removeprefix("file://"))
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise FetchFailed("refused", "it is not a plain file")
        file = open(path, "rb")  # noqa: SIM115
    except OSError as error:
        raise FetchFailed("refused", f"cannot read the file: {error.strerror}") from None
    stamp = _stamp(file)
    return FeedFile(Page(url, b"", 304 if stamp == known else 200, (("ETag", stamp),)), file, stamp)
