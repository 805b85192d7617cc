"""robots.txt, as RFC 9309 reads it."""

import asyncio
import math
import re
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import timedelta
from functools import cache
from urllib.parse import urlsplit

from protego import Protego
from w3lib.encoding import html_to_unicode

from crawler.config import clock
from crawler.config.site import Site
from crawler.config.urls import Origins
from crawler.extraction.records import Page
from crawler.fetching.addresses import is_public
from crawler.fetching.gate import LONGEST_PAUSE_S, Hosts
from crawler.fetching.proxies import as_address
from crawler.fetching.results import FetchFailed, is_outage

FRESH_FOR = timedelta(hours=1)
MAX_BYTES = 512 * 1024

# Common misspellings and a missing colon are forgiven, as the large crawlers do.
_LINE = re.compile(
    r"\s*+(?:(?P<agent>user[- ]?agent)|allow|d[is]{2,3}al+[ao]w|diasllow|crawl[- ]delay)(?:\s*+:|\s)\s*+(?P<value>.*)",
    re.IGNORECASE,
)
_NAME = re.compile(r"[\w-]+")
_ALLOWS_INDEX = re.compile(r"\s*+(?i:allow).*/index\.html\s*+")


@cache
def _token(user_agent: str) -> str:
    """The name that robots.txt knows us by: "Mozilla/5.0 (compatible; acmebot/1.0)" is acmebot."""
    found = re.search(r"compatible;\s*([\w-]+)", user_agent) or re.search(r"([\w-]+)", user_agent)
    return found[1].lower() if found else "*"


def _lines_for(text: str, token: str) -> list[str]:
    """The rules of the groups that name the token, or else of those for everyone.

    Protego would take "fresh" for our name, and copy each rule once per agent of its group, in quadratic memory.
    """
    groups: dict[str, list[str]] = {}
    agents: set[str] = set()
    in_rules = False
    for line in re.split(r"[\r\n]+", text):
        found = _LINE.match(line.partition("#")[0])
        if found and found["agent"]:
            if in_rules:
                agents, in_rules = set(), False
            name = _NAME.search(found["value"].lower())
            agent = "*" if found["value"].split()[:1] == ["*"] else name and name[0]
            if agent in (token, "*"):
                agents.add(agent)
                groups.setdefault(agent, [])
        elif found:
            in_rules = True
            for agent in agents:
                groups[agent].append(found[0])
    return groups.get(token, groups.get("*", []))


class Rules:
    def __init__(self, text: str) -> None:
        self._text = text
        self._by_agent: dict[tuple[str, bool], tuple[Protego | None, float]] = {}

    def _ours(self, site: Site, *, is_folder: bool = False) -> tuple[Protego | None, float]:
        key = site.user_agent, is_folder
        if key not in self._by_agent:
            lines = _lines_for(self._text, _token(site.user_agent))
            if is_folder:  # Protego takes "Allow: /jobs/index.html" to allow /jobs/ too
                lines = [line for line in lines if not _ALLOWS_INDEX.fullmatch(line)]
            parsed = Protego.parse("\n".join(["User-agent: *", *lines])) if lines else None
            delay = parsed.crawl_delay("*") if parsed else None
            usable = min(delay, LONGEST_PAUSE_S) if delay and math.isfinite(delay) and delay > 0 else 0
            self._by_agent[key] = parsed, usable
        return self._by_agent[key]

    def allow(self, site: Site, url: str) -> bool:
        parsed = self._ours(site, is_folder=url.endswith("/"))[0]
        return parsed is None or parsed.can_fetch(url, "*")

    def crawl_delay(self, site: Site) -> float:
        return self._ours(site)[1]


def _text(page: Page) -> str:
    if page.status >= 300:
        return ""
    # The RFC says UTF-8, whatever the header says. Only a byte order mark outranks that.
    text = html_to_unicode("charset=utf-8", page.body[:MAX_BYTES])[1].replace("\0", "")
    # Cut short, "Allow: /jobs" would become "Allow: /".
    return text[: max(text.rfind("\n"), text.rfind("\r")) + 1] if len(page.body) > MAX_BYTES else text


def _fresh_for(site: Site, rules: Rules) -> timedelta:
    """Under a very long Crawl-delay, robots.txt itself would take every turn."""
    return min(max(FRESH_FOR, timedelta(seconds=20 * rules.crawl_delay(site))), timedelta(hours=24))


def as_visitor(site: Site, url: str) -> Site:
    """The site as it follows a redirect of robots.txt: to any public host, and there without its credentials."""
    name = urlsplit(url).hostname or ""
    is_private = name == "localhost" or (as_address(name) is not None and not is_public(name))
    if site.origins.allows(url) or (is_private and not site.allow_private):
        return site
    return replace(site, origins=Origins.of([url]), headers=(), cookies=())


class Robots:
    def __init__(self, hosts: Hosts) -> None:
        self._hosts = hosts
        self._known: dict[str, Rules] = {}
        self._failed: dict[tuple[str, str], FetchFailed] = {}
        """By site too, since the cause may be one site's proxy or origins."""
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def known(self, origin: str) -> Rules | None:
        return self._known.get(origin)

    async def load(self, site: Site, origin: str, download: Callable[[str], Awaitable[Page]]) -> Rules:
        """Raises FetchFailed while the file is unreachable and was never seen: then nothing may be fetched."""
        async with self._locks[origin]:
            if origin not in self._known and (site.name, origin) not in self._failed:
                try:
                    self._known[origin] = await self._read(site, origin, download)
                except FetchFailed as error:
                    self._failed[site.name, origin] = error
        if origin in self._known:
            return self._known[origin]
        failure = self._failed[site.name, origin]
        raise FetchFailed("origin" if failure.kind == "origin" else "network", f"{origin}/robots.txt: {failure}")

    async def _read(self, site: Site, origin: str, download: Callable[[str], Awaitable[Page]]) -> Rules:
        stored = self._hosts.robots(origin)
        last = Rules(stored[0]) if stored else None
        if stored and last and clock.now() - stored[1] < _fresh_for(site, last):
            return last
        try:
            page = await download(f"{origin}/robots.txt")
            if is_outage(page.status):
                raise FetchFailed("network", f"HTTP {page.status}")
        except FetchFailed:
            if last:
                return last
            raise
        text = _text(page)
        self._hosts.save_robots(origin, text, clock.now())
        return Rules(text)
