"""What the fetcher and a user's Scrapy tell each other."""

import asyncio
import pickle
import socket
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from crawler.config.request import Request
from crawler.config.secrets import Secrets
from crawler.config.site import Spider
from crawler.extraction.records import Page

Saved = dict[str, Any]
"""A spider's request as JSON: its URL, callback and arguments. It has no header, cookie or body."""

MAIN = 0
"""The key of the response to a turn's own request. Those that a callback awaits have a digest."""

_SIZE_BYTES = 8


@dataclass(frozen=True)
class Job:
    """The first message."""

    mode: Literal["check", "middlewares", "run", "replay"]
    settings: Mapping[str, Any]
    spider: Spider | None
    secrets: Secrets
    path: list[str]
    environment: dict[str, str]
    folder: str


@dataclass(frozen=True)
class Defaults:
    """What a site adds to requests and responses."""

    site: str
    user_agent: str
    headers: tuple[tuple[str, str], ...]
    encoding: str | None


@dataclass(frozen=True)
class Loaded:
    """The answer to `check`."""

    warnings: list[str]


@dataclass(frozen=True)
class Crashed:
    """The last message of a process that cannot go on."""

    problem: str


@dataclass(frozen=True)
class Download:
    id: int
    passage: int | None
    request: Request
    proxy: str | None


@dataclass(frozen=True)
class Downloaded:
    id: int
    page: Page | None
    failure: tuple[str, str] = ("", "")
    """A FetchFailed's kind and message."""


@dataclass(frozen=True)
class Pass:
    """Sends one request through the middlewares."""

    id: int
    request: Request
    defaults: Defaults


@dataclass(frozen=True)
class Passed:
    id: int
    page: Page | None = None
    failed: int | None = None
    """The Download whose failure no middleware made good."""
    problem: str = ""
    hung: bool = False


@dataclass(frozen=True)
class Opened:
    start_urls: list[str]
    allowed_domains: list[str]
    delay_s: float
    version: int
    """A digest of the spider's source, settings and arguments."""


@dataclass(frozen=True)
class Scheduled:
    """A request that the spider yielded, and that waits until a Turn names it."""

    id: int
    request: Request
    """Without its headers."""
    callback: str
    priority: int
    dont_filter: bool
    saved: Saved
    given: tuple[tuple[str, str], ...]
    """The texts among its `cb_kwargs` and `meta`, with their keys."""


@dataclass(frozen=True)
class Turn:
    """Lets the spider do one thing: make a request that it scheduled or that was saved, or else find itself idle."""

    scheduled: int | None = None
    saved: Saved | None = None
    answers: Mapping[int, Page] = field(default_factory=dict)
    """Responses that need no download."""


@dataclass(frozen=True)
class Received:
    """A response as the spider gets it: after redirects and middlewares."""

    key: int
    page: Page


@dataclass
class Done:
    """All that followed from a Turn, or from the spider's start."""

    requests: list[Scheduled] = field(default_factory=list)
    items: list[str] = field(default_factory=list)
    """As JSON, after the pipelines."""
    dropped: int = 0
    errors: list[str] = field(default_factory=list)
    stopped: str | None = None
    """The reason, once the spider has asked to be closed."""


@dataclass(frozen=True)
class Close:
    reason: str


def framed(message: object) -> bytes:
    data = pickle.dumps(message)
    return len(data).to_bytes(_SIZE_BYTES) + data


async def read(stream: asyncio.StreamReader) -> Any:
    """Raises EOFError if the other side is gone."""
    return pickle.loads(await stream.readexactly(int.from_bytes(await stream.readexactly(_SIZE_BYTES))))


def receive(connection: socket.socket) -> Any:
    """Likewise, and blocking."""

    def exactly(size: int) -> bytearray:
        data = bytearray()
        while len(data) < size:
            if not (part := connection.recv(min(size - len(data), 2**20))):
                raise EOFError
            data += part
        return data

    return pickle.loads(exactly(int.from_bytes(exactly(_SIZE_BYTES))))
