"""Which links a link crawl follows, how far from a seed they lead, and what score they carry."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from crawler.config.site import Site
from crawler.config.urls import host_of
from crawler.cycle.counts import Counts
from crawler.lifecycle import schedule
from crawler.storage.changes import Changes
from crawler.storage.crawldb import CrawlEntry
from crawler.storage.hosts import use_hosts
from crawler.storage.keys import address, url_key

# What the columns can hold. A score shrinks with each hop, and Postgres refuses one that is too close to zero.
_MOST_HOPS = 2**15 - 1
_LEAST_SCORE, _MOST_SCORE = 1e-30, 1e38


@dataclass(frozen=True, slots=True)
class Link:
    key: int
    url: str


def how_to_allow(site: Site, url: str) -> str:
    return f"To allow it, add `{site.origins.hint(url)}` to crawl/website.{site.name}.yaml"


def add_score(entry: CrawlEntry, share: float) -> None:
    score = entry.score + share
    entry.score = 0 if abs(score) < _LEAST_SCORE else max(min(score, _MOST_SCORE), -_MOST_SCORE)


class Frontier:
    def __init__(self, changes: Changes, counts: Counts) -> None:
        self._changes = changes
        self._counts = counts
        self._resolved: defaultdict[str, dict[str, Link | None]] = defaultdict(dict)
        self._outside: dict[str, tuple[Site, list[str]]] = {}
        self._discovered: list[CrawlEntry] = []
        self._closer: defaultdict[tuple[int, int], set[int]] = defaultdict(set)
        """By site and its depth, the fetched entries whose hops fell."""

    def load(self, links: Iterable[tuple[Site, str]]) -> None:
        """Call first, with every link that may be reached."""
        self._changes.entries.load({found.key for site, link in links if (found := self.resolve(site, link))})

    def resolve(self, site: Site, link: str) -> Link | None:
        """None for a link that the site may not follow."""
        resolved = self._resolved[site.name]
        if link not in resolved:
            url, resolved[link] = address(site, link), None
            if url and not site.urls.rejects(url):
                if site.origins.allows(url):
                    resolved[link] = Link(url_key(self._changes.region, site, url), url)
                else:
                    self._outside.setdefault(site.name, (site, []))[1].append(url)
        return resolved[link]

    def follow(
        self, site: Site, source: CrawlEntry, links: Iterable[tuple[str, str]], score: float, first: bool
    ) -> None:
        """OPIC: a page's score is shared among its links. It gives each only once, so refetches inflate nothing."""
        targets = {found.key: found for url, _ in links if (found := self.resolve(site, url))}
        targets.pop(source.id, None)
        for link in targets.values():
            self.reach(site, source, link, source.hops + 1, score / len(targets), first)

    def reach(self, site: Site, source: CrawlEntry, link: Link, hops: int, share: float, first: bool) -> CrawlEntry:
        """Adds the entry, or shortens its path."""
        within_depth = hops <= min(site.depth, _MOST_HOPS)
        entry = self._changes.entries.get(link.key)
        if entry is None:
            entry = CrawlEntry(link.key, source.site_id, 0, link.url, due=None, score=0, hops=min(hops, _MOST_HOPS))
            schedule.after_link(entry, within_depth=within_depth)
            self._discovered.append(self._changes.entries.add(entry))
            self._counts.add(site.name, "discovered")
            first = True
        elif hops < entry.hops:
            entry.hops = hops
            schedule.after_link(entry, within_depth=within_depth)
            if entry.fetched_at:
                self._closer[source.site_id, site.depth].add(link.key)
        if first:
            add_score(entry, share)
        return entry

    def save(self) -> None:
        hosts = use_hosts(self._changes.tx, ((entry.site_id, host_of(entry.url)) for entry in self._discovered))
        for entry in self._discovered:
            entry.host_id = hosts[host_of(entry.url)]
        for (site_id, depth), ids in self._closer.items():
            self._changes.after_save(partial(schedule.shorten_paths, self._changes.tx, site_id, depth, ids))
        for site, urls in self._outside.values():
            [(host, _)] = Counter(map(host_of, urls)).most_common(1)
            url = next(url for url in urls if host_of(url) == host)
            self._counts.add(site.name, "outside_links", len(urls))
            message = f"links that leave the site's origins are not followed. Most lead to {host}"
            self._counts.report(site.name, "outside links", f"{message}. {how_to_allow(site, url)}")
