"""Runs a site's own code in a process that can be killed, since no thread can be stopped inside a regex or an XPath."""

import gc
import importlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields, is_dataclass
from functools import cached_property, wraps
from multiprocessing.connection import Connection
from typing import Any, Concatenate, ParamSpec, TypeVar

from crawler.config.selectors import may_run_away
from crawler.config.site import Frontpage, Rule, Site

P = ParamSpec("P")
T = TypeVar("T")

OVERRAN = "was stopped after the site's `timeout`"

# A fork shares the imports and the loaded definitions. Only Linux forks safely.
PROCESSES: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")

_IMPORTED_LATE = ("crawler.extraction.trees", "cssselect", "jmespath", "regex", "chompjs")
_SLOW_TO_IMPORT = ("chardet", "pypdf", "trafilatura")

_idle: "list[_Worker] | None" = None
"""None outside a step, where the code runs in place."""
_verdicts: dict[int, tuple[Site, bool]] = {}


def may_hang(site: Site) -> bool:
    """Patterns have a time limit of their own, and plain selectors are bounded by the limits on a page."""
    if id(site) not in _verdicts:
        selectors = _selectors((site.frontpage, site.linkpage))
        _verdicts[id(site)] = site, bool(site.hook) or any(map(may_run_away, selectors))
    return _verdicts[id(site)][1]


def _selectors(part: object) -> Iterator[str]:
    if isinstance(part, Rule | Frontpage):
        yield from part.select if isinstance(part, Rule) else part.items
    if is_dataclass(part):
        part = tuple(getattr(part, each.name) for each in fields(part))
    for inner in part.values() if isinstance(part, dict) else part if isinstance(part, tuple) else ():
        yield from _selectors(inner)


@contextmanager
def containing() -> Iterator[None]:
    global _idle
    before, _idle = _idle, []
    try:
        yield
    finally:
        workers, _idle = _idle, before
        _verdicts.clear()
        for worker in workers:
            worker.stop()


def contained(
    failed: Callable[[str], T],
) -> Callable[[Callable[Concatenate[Site, P], T]], Callable[Concatenate[Site, P], T]]:
    """For a function that runs a site's hook or selectors. `failed` makes its result from the cause."""

    def decorate(read: Callable[Concatenate[Site, P], T]) -> Callable[Concatenate[Site, P], T]:
        @wraps(read)
        def call(site: Site, /, *args: P.args, **kwargs: P.kwargs) -> T:
            idle = _idle
            if idle is None or not may_hang(site):
                return read(site, *args, **kwargs)
            try:
                worker = idle.pop()
            except IndexError:
                worker = _Worker()
            seconds, what = site.timeout.total_seconds(), f"the hook {site.hook}" if site.hook else "a selector"
            try:
                result: T | Exception = worker.run(seconds, call, site, args, kwargs)
            except (TimeoutError, EOFError, OSError) as error:
                worker.stop()
                overran = isinstance(error, TimeoutError)
                return failed(f"{what} {OVERRAN} of {seconds:g} s" if overran else f"{what} ended its process")
            idle.append(worker)
            if isinstance(result, Exception):
                raise result
            return result

        return call

    return decorate


class _Worker:
    def __init__(self) -> None:
        # A module that another thread is importing at the fork stays locked in the child for ever.
        for name in (*_IMPORTED_LATE, *filter(sys.modules.__contains__, _SLOW_TO_IMPORT)):
            importlib.import_module(name)
        self._pipe, theirs = PROCESSES.Pipe()
        self._process = PROCESSES.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()
        self._site: Site | None = None

    def run(self, seconds: float, read: Callable[..., Any], site: Site, *arguments: object) -> Any:
        self._pipe.send((read, None if site is self._site else site, *arguments))
        self._site = site
        if not self._pipe.poll(seconds):
            raise TimeoutError
        return self._pipe.recv()

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()


def _renew_locks() -> None:
    """Before Python 3.12 each cached_property has a lock, which another thread may have held at the fork."""
    modules = [module for name, module in sys.modules.items() if name.startswith("crawler.")]
    classes = (value for module in modules for value in vars(module).values() if isinstance(value, type))
    for member in (member for kind in classes for member in vars(kind).values()):
        if isinstance(member, cached_property) and "lock" in vars(member):
            vars(member)["lock"] = threading.RLock()


def _serve(pipe: Connection) -> None:
    global _idle
    _idle = None
    gc.freeze()
    _renew_locks()
    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    # The step's sockets hold its locks in Postgres, which must end with it.
    with open(os.devnull) as nothing:
        for number in set(map(int, os.listdir("/dev/fd"))) - {0, 1, 2, pipe.fileno(), nothing.fileno()}:
            os.dup2(nothing.fileno(), number)
    site: Any = None
    with suppress(EOFError, OSError, KeyboardInterrupt):
        while True:
            read, given, args, kwargs = pipe.recv()
            site = given or site
            signal.alarm(int(site.timeout.total_seconds()) + 5)  # in case the step itself is killed meanwhile
            try:
                result = read(site, *args, **kwargs)
            except Exception as error:
                result = error
            signal.alarm(0)
            pipe.send(result)
    os._exit(0)
