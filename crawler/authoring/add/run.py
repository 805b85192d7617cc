"""Adds many employers: their hosts side by side, and each host at its own pace."""

import asyncio
import csv
import signal
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent import futures
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import astuple, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from threading import Event
from time import monotonic

from crawler.authoring.add.files import Outcome, SiteFiles
from crawler.authoring.add.search import Definition, Found, Search, Web
from crawler.authoring.add.sheet import Row
from crawler.config.cells import inert
from crawler.config.errors import FreshcrawlError
from crawler.config.home import Home
from crawler.config.normalise import host_of
from crawler.config.phrases import one_line
from crawler.config.region import Region
from crawler.config.regions import site_defaults
from crawler.config.request import Request
from crawler.config.site import Site
from crawler.config.site_file import RegionDefaults, read_site
from crawler.config.yamlfile import from_python
from crawler.extraction.records import Page
from crawler.fetching.fetcher import Fetcher
from crawler.fetching.gate import Hosts
from crawler.fetching.results import FetchFailed, Postponed
from crawler.fetching.spider import run_spider
from crawler.fetching.standalone import PrivateHosts
from crawler.sources.pages import log_crash
from crawler.storage.hosts import VisitedHosts
from crawler.storage.migrations import open_database

HOSTS_AT_ONCE = 64
LONGEST_WAIT_S = 300
"""For a request's turn."""

Progress = Callable[[int, int | None], None]


class _Interrupted(BaseException):
    """Ends a search's thread after Ctrl-C."""


class _Web:
    """The fetcher, for a search that runs in a thread."""

    def __init__(self, fetcher: Fetcher, stopped: Event) -> None:
        self._stopped = stopped
        self.can_render = find_spec("playwright") is not None
        self._fetcher = fetcher
        self._hosts: set[str] = set()
        self._loop = asyncio.get_running_loop()

    def get(self, site: Site, request: Request) -> Page:
        self._hosts.add(host_of(request.url))
        if self._stopped.is_set():
            raise _Interrupted
        fetching = self._fetcher.get(site, request, monotonic() + LONGEST_WAIT_S)
        reply = asyncio.run_coroutine_threadsafe(fetching, self._loop)
        while not (reply.done() or self._stopped.is_set()):
            futures.wait([reply], timeout=0.5)
        if self._stopped.is_set():
            raise _Interrupted
        try:
            return reply.result().page
        except Postponed as postponed:
            raise FetchFailed("network", str(postponed)) from None

    def give_back_hosts(self) -> None:
        """Each one holds a lock in Postgres."""
        for host in self._hosts:
            self._fetcher.gate(host).release()

    def hosts_refused(self, site: Site) -> Collection[str]:
        return [hint.partition("[")[2][:-1].strip('"') for hint in self._fetcher.outside.pop(site.name, ())]


def add_rows(home: Home, region: Region, rows: Sequence[Row], progress: Progress) -> list[Outcome]:
    """Each file is written as soon as its row is done, so an interrupted run loses nothing."""
    files, around = SiteFiles(region), replace(site_defaults(home, region.code), variables={})
    outcomes: dict[int, Outcome] = {}
    firsts: dict[str, int] = {}
    by_host: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
    for place, row in enumerate(rows):
        try:
            if done := files.done_before(row):
                outcomes[place] = done
            elif firsts.setdefault(row.address(), place) == place:
                by_host[host_of(row.address())].append((place, files.reserve(row)))
        except FreshcrawlError as error:
            outcomes[place] = Outcome(row.url, None, "failed", str(error))
    total = len(outcomes) + sum(map(len, by_host.values()))
    stopped = Event()
    queues = iter(sorted(by_host.values(), key=len, reverse=True))

    async def take_turns(fetcher: Fetcher) -> None:
        for queue in queues:
            for place, name in queue:
                row, web, load = rows[place], _Web(fetcher, stopped), partial(_load, name, around)
                found = await fetcher.in_thread(partial(find_jobs, row, web, load))
                web.give_back_hosts()
                outcomes[place] = _keep(files, row, name, found, load)
                progress(len(outcomes), total)

    async def work(fetcher: Fetcher) -> None:
        turns = asyncio.gather(*(take_turns(fetcher) for _ in range(HOSTS_AT_ONCE)))
        asyncio.get_running_loop().add_signal_handler(signal.SIGINT, turns.cancel)
        try:
            await turns
        except asyncio.CancelledError:
            raise FreshcrawlError("Interrupted. Run the same command again to do the rows that are left.") from None
        finally:
            stopped.set()

    if by_host:
        with _hosts(home) as hosts:
            run_spider(hosts, work)
    return [
        outcomes.get(place) or replace(outcomes[firsts[row.address()]], url=row.url) for place, row in enumerate(rows)
    ]


def find_jobs(row: Row, web: Web, load: Callable[[Definition], Site]) -> Found:
    """An address with no scheme is tried with https, and then with http."""
    url = row.address()
    try:
        found = (search := Search(url, row.company, web, load)).run()
        if row.has_scheme or search.was_reached:
            return found
        return Search(url.replace("https", "http", 1), row.company, web, load).run()
    except Exception as error:
        return Found("failed", log_crash(Site(url), error))


def _load(name: str, around: RegionDefaults, definition: Definition) -> Site:
    return read_site(name, None, from_python(definition, Path(f"website.{name}.yaml")), around)[0]


def _keep(files: SiteFiles, row: Row, name: str, found: Found, load: Callable[[Definition], Site]) -> Outcome:
    if found.definition is None:
        return Outcome(row.url, None, "failed", one_line(found.reason))
    try:
        return files.write(row, name, found, load(found.definition))
    except FreshcrawlError as error:
        return Outcome(row.url, None, "failed", str(error))


@contextmanager
def _hosts(home: Home) -> Iterator[Hosts]:
    """With Postgres up, a host's pace is shared with the cycles. Without it, no cycle is running."""
    with ExitStack() as stack:
        hosts: Hosts = PrivateHosts()
        with suppress(FreshcrawlError):
            hosts = VisitedHosts(stack.enter_context(open_database(home.db_url, "freshcrawl add")))
        yield hosts


def write_report(file: Path, outcomes: Sequence[Outcome]) -> None:
    try:
        with file.open("w", encoding="utf-8-sig", newline="") as text:
            writer = csv.writer(text)
            writer.writerow(("url", "name", "status", "reason"))
            writer.writerows([inert(cell or "") for cell in astuple(outcome)] for outcome in outcomes)
    except OSError as error:
        raise FreshcrawlError(f"Cannot write {file}: {error.strerror}.") from None
