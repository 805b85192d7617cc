"""Sets up the process for one job, and runs Scrapy in it."""

import asyncio
import importlib
import io
import logging
import os
import resource
import socket
import sys
import threading
import time
import warnings
from contextlib import suppress
from typing import Any, NoReturn, TextIO

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import cookies
from scrapy.settings import default_settings
from scrapy.utils.defer import deferred_from_coro
from scrapy.utils.misc import load_object
from scrapy.utils.reactor import install_reactor

from crawler.config.secrets import Secrets
from crawler.fetching.user_scrapy import messages
from crawler.fetching.user_scrapy.inner import settings
from crawler.fetching.user_scrapy.inner.line import Line, describe
from crawler.fetching.user_scrapy.inner.passages import Passages
from crawler.fetching.user_scrapy.inner.turns import Turns
from crawler.fetching.user_scrapy.messages import Crashed, Job, Loaded

MAX_MEMORY = 2 * 2**30


class _NoSpider(Spider):
    name = "freshcrawl"


class _Hiding(io.TextIOBase):
    def __init__(self, stream: TextIO, secrets: Secrets) -> None:
        self._stream = stream
        self._secrets = secrets

    def write(self, text: str) -> int:
        self._stream.write(self._secrets.hide(text))
        self._stream.flush()
        return len(text)

    def fileno(self) -> int:
        return self._stream.fileno()


def preload() -> None:
    """What every job would import."""
    warnings.simplefilter("ignore")
    for path in (*default_settings.DOWNLOADER_MIDDLEWARES_BASE, *default_settings.SPIDER_MIDDLEWARES_BASE):
        load_object(path)
    for module in ("scrapy.extensions.corestats", "scrapy.extensions.feedexport", "twisted.internet.asyncioreactor"):
        importlib.import_module(module)
    # At the first cookie, Scrapy would download the list of public suffixes. The installed one will do.
    cookies._split_domain = type(cookies._split_domain)(None, (), include_psl_private_domains=True)


def run(connection: socket.socket) -> None:
    def crash(problem: str) -> NoReturn:
        with suppress(OSError):
            connection.setblocking(True)
            connection.sendall(messages.framed(Crashed(problem)))
        os._exit(1)

    def watch_memory() -> None:
        unit = 1 if sys.platform == "darwin" else 1024
        while resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit < MAX_MEMORY:
            time.sleep(0.2)
        crash(f"it takes more than {MAX_MEMORY // 2**30} GB of memory")

    async def work(crawler: Crawler, asked: settings.Asked) -> None:
        try:
            line = Line(*await asyncio.open_connection(sock=connection.dup()), crash)
            await (Turns(crawler, line, job, asked) if job.spider else Passages(crawler, line)).run()
            await line.flush()
        except (Exception, SystemExit) as error:
            crash(describe(error))
        os._exit(0)

    job: Job = messages.receive(connection)
    try:
        threading.Thread(target=watch_memory, daemon=True).start()
        _adopt(job)
        install_reactor(default_settings.TWISTED_REACTOR)
        crawler, asked = settings.make_crawler(job, _spider_class(job.spider.path) if job.spider else _NoSpider)
        if job.mode == "check":
            settings.import_components(crawler)
            connection.sendall(messages.framed(Loaded(asked.warnings)))
            return
        reactor: Any = importlib.import_module("twisted.internet.reactor")
        reactor.callLater(0, lambda: deferred_from_coro(work(crawler, asked)))
        reactor.run(installSignalHandlers=False)
    except (Exception, SystemExit) as error:
        crash(describe(error))


def _adopt(job: Job) -> None:
    os.environ.clear()
    os.environ.update(job.environment)
    os.chdir(job.folder)
    sys.path[:] = job.path
    sys.dont_write_bytecode = True
    importlib.invalidate_caches()
    sys.stdout = sys.stderr = _Hiding(sys.stderr, job.secrets)
    # An error reaches the user as a finding, so Scrapy's own account of it is wanted only with a LOG_LEVEL.
    level = job.settings.get("LOG_LEVEL")
    handler = logging.StreamHandler()
    handler.setLevel(str(level or "WARNING").upper())
    handler.addFilter(lambda record: bool(level) or not record.name.startswith("scrapy."))
    logging.basicConfig(format="%(name)s: %(message)s", level=min(handler.level, logging.ERROR), handlers=[handler])


def _spider_class(path: str) -> type[Spider]:
    found = load_object(path)
    if not (isinstance(found, type) and issubclass(found, Spider)):
        raise TypeError(f"{path} is not a subclass of scrapy.Spider")
    return found
