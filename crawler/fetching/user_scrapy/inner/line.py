"""The process's connection to the fetcher."""

import asyncio
import os
import traceback
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any, NoReturn

from crawler.config.request import Request
from crawler.fetching.user_scrapy import messages
from crawler.fetching.user_scrapy.messages import Download, Downloaded

_NOT_THE_USERS = ("/scrapy/", "/twisted/", "/asyncio/", "/importlib", "<frozen ", "/user_scrapy/")


class Line:
    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, crash: Callable[[str], NoReturn]
    ) -> None:
        self.crash = crash
        self._reader = reader
        self._writer = writer
        self._ids = count()
        self._waiting: dict[int, asyncio.Future[Downloaded]] = {}

    def send(self, message: object) -> None:
        self._writer.write(messages.framed(message))

    async def flush(self) -> None:
        self._writer.close()
        await self._writer.wait_closed()

    async def receive(self) -> Any:
        try:
            return await messages.read(self._reader)
        except (EOFError, OSError):
            os._exit(0)

    async def listen(self, handle: Callable[[Any], None]) -> None:
        while True:
            message = await self.receive()
            if not isinstance(message, Downloaded):
                handle(message)
            elif not (waiting := self._waiting.pop(message.id)).done():
                waiting.set_result(message)

    async def download(self, passage: int | None, request: Request, proxy: str | None) -> Downloaded:
        download = Download(next(self._ids), passage, request, proxy)
        answer = self._waiting[download.id] = asyncio.Future[Downloaded]()
        self.send(download)
        return await answer

    def abandon_downloads(self) -> None:
        """The fetcher will answer none of them."""
        for number, waiting in self._waiting.items():
            if not waiting.done():
                waiting.set_result(Downloaded(number, None, ("refused", "the step is out of time")))


def describe(error: BaseException) -> str:
    """The error in one line, with the place in the user's code."""
    frames = traceback.extract_tb(error.__traceback__)
    frames[:] = [frame for frame in frames if not any(part in frame.filename for part in _NOT_THE_USERS)]
    own = [frame for frame in frames if "/site-packages/" not in frame.filename] or frames
    place = f" ({Path(own[-1].filename).name}:{own[-1].lineno}, in {own[-1].name})" if own else ""
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}{place}"


_tasks: set[asyncio.Task[Any]] = set()


def spawn(work: Any) -> None:
    """The loop holds a task only weakly, so it is kept here until it is done."""
    _tasks.add(task := asyncio.create_task(work))
    task.add_done_callback(_tasks.discard)
