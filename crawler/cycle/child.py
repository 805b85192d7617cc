"""Runs the network part of a step in a child process, so that a crash or a leak there ends with it."""

import ctypes
import logging
import multiprocessing
import multiprocessing.connection
import os
import platform
import threading
import traceback
from collections.abc import Awaitable, Callable
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from crawler.config.errors import FreshcrawlError
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.extraction.containment import PROCESSES, containing
from crawler.fetching.sharing import SharedPages
from crawler.fetching.user_scrapy import launcher
from crawler.storage.db import Database
from crawler.storage.hosts import SharedHosts

if TYPE_CHECKING:
    from crawler.fetching.fetcher import Fetcher

Work = Callable[[StepContext, "Fetcher"], Awaitable[Counts]]

_needs_scrapy = False
"""Whether a step has run a user's Scrapy. Later steps of this process then share what starts it."""


def in_child(context: StepContext, work: Work) -> Counts:
    global _needs_scrapy
    import crawler.fetching.spider  # noqa: F401

    if _needs_scrapy:
        launcher.start()
    receiver, sender = PROCESSES.Pipe(duplex=False)
    given = {field.name: getattr(context, field.name) for field in fields(context) if field.name != "db"}
    child = PROCESSES.Process(target=_child, args=(given, work, sender))
    child.start()
    sender.close()
    try:
        result, _needs_scrapy = receiver.recv()
    except EOFError:
        result = None
    except BaseException:
        child.kill()
        raise
    finally:
        child.join()
        receiver.close()
    if not isinstance(result, Counts):
        raise FreshcrawlError(result or f"The fetching process died (exit code {child.exitcode}).")
    return result


def _child(given: dict[str, Any], work: Work, sender: multiprocessing.connection.Connection) -> None:
    from crawler.fetching.spider import run_spider

    threading.Thread(target=_die_with_parent, daemon=True).start()
    logging.basicConfig(format="%(message)s")
    _keep_freed_memory()
    result: Counts | str
    try:
        with Database(given["home"].db_url, "freshcrawl fetcher") as db, containing():
            context = StepContext(db=db, **given)
            result = run_spider(SharedHosts(db, context.site_ids), lambda fetcher: _counted(context, fetcher, work))
    except KeyboardInterrupt:
        result = "Interrupted."
    except Exception as error:
        result = _explain(error)
    sender.send((result, launcher.is_started()))
    os._exit(0)  # a thread that is stuck in a DNS look-up or a user's hook must not keep the step alive


def _keep_freed_memory() -> None:
    """The HTML parser takes and frees some megabytes per page. glibc would go to the kernel for them each time."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 32 * 2**20)
        libc.mallopt(mmap_threshold, 4 * 2**20)


def _explain(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, FreshcrawlError):
        return str(error)
    traceback.print_exception(error)
    return f"{type(error).__name__}: {error}"


async def _counted(context: StepContext, fetcher: "Fetcher", work: Work) -> Counts:
    fetcher.shared = SharedPages(context.db, context.region)
    counts = await work(context, fetcher)
    for site, found in fetcher.counts.items():
        counts.sites[site].update(found)
    for site, note in fetcher.notes.items():
        counts.report(site, "run", note)
    for site, hints in fetcher.outside.items():
        counts.report(site, "hosts", f"pages load scripts or data from elsewhere; see {', '.join(sorted(hints)[:5])}")
    return counts


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    multiprocessing.connection.wait([parent.sentinel])
    os._exit(1)
