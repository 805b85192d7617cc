"""Turns pages' outlinks into inlinks and anchor texts."""

from collections import defaultdict

import orjson

from crawler.config.site import Site
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.lifecycle.schedule import shorten_paths
from crawler.storage import crawldb, linkdb
from crawler.storage.ads import enqueue
from crawler.storage.keys import address, url_key
from crawler.storage.linkdb import Link, LinkingPage, LinkTarget

MAX_INLINKS_FROM_PAGES = 10_000
MAX_INLINKS_FROM_ADS = 20
"""Every ad of a board repeats its navigation, so without a low cap those links would outweigh the ads."""
MAX_ANCHORS_PER_LINK = 5
MAX_REMEMBERED_LINKS = 100_000

ELSEWHERE = Site("")
"""Stands for the site of a link that leaves the region's origins."""

Edges = dict[int, list[str]]
"""One page's anchor texts, by the key of their target."""


def pass_on_hops(context: StepContext, pages: list[LinkingPage]) -> None:
    """A page may have come closer to a seed while its links were not yet in the linkdb."""
    for site_id in {page.site_id for page in pages}:
        if (site := context.sites.get(site_id)) and site.is_link_crawl:
            entries = crawldb.entries_of_ads(context.db, (page.ad_id for page in pages if page.site_id == site_id))
            shorten_paths(context.db, site_id, site.depth, entries)


def owner_of(context: StepContext, url: str, first: Site | None = None) -> Site:
    if first and first.origins.allows(url):
        return first
    return next((site for _, site in context.owners(url)), ELSEWHERE)


class Inverter:
    def __init__(self, context: StepContext, counts: Counts) -> None:
        self._context = context
        self._counts = counts
        self._owners: dict[tuple[int, str], Site] = {}
        self._keys: defaultdict[int, dict[str, int | None]] = defaultdict(dict)
        self._urls: dict[int, str] = {}

    def _key(self, site_id: int, link: str) -> int | None:
        origin = (site_id, link[: link.find("/", 8)])
        if origin not in self._owners:
            self._owners[origin] = owner_of(self._context, link, self._context.sites.get(site_id))
        site = self._owners[origin]
        url = address(site, site.secrets.reveal(link))
        if url is None or site.urls.rejects(url):
            return None
        key = url_key(self._context.code, site, url)
        self._urls[key] = url
        return key

    def _edges(self, page: LinkingPage) -> Edges:
        edges: Edges = {}
        keys = self._keys[page.site_id]
        for link, anchor in orjson.loads(page.links):
            key = keys[link] if link in keys else keys.setdefault(link, self._key(page.site_id, link))
            if key is None:
                continue
            if key not in edges:
                edges[key] = [anchor] if anchor else []
            elif anchor and anchor not in edges[key] and len(edges[key]) < MAX_ANCHORS_PER_LINK:
                edges[key].append(anchor)
        edges.pop(self._key(page.site_id, page.url) or 0, None)
        return edges

    def invert(self, pages: list[LinkingPage]) -> None:
        context, tx = self._context, self._context.db
        if sum(map(len, self._keys.values())) > MAX_REMEMBERED_LINKS:
            self._keys.clear()
            self._urls.clear()
            self._owners.clear()
        old: defaultdict[int, Edges] = defaultdict(dict)
        for link in linkdb.of_sources(tx, (page.ad_id for page in pages)):
            old[link.source][link.target] = link.anchors
        changed = [(page, edges) for page in pages if (edges := self._edges(page)) != old.get(page.ad_id, {})]
        touched = set[int]().union(*(edges for _, edges in changed), *old.values())
        indexed = linkdb.indexed_targets(tx, touched)
        watched = [row.key for row in indexed]
        before = linkdb.anchors(tx, watched)
        linkdb.drop_sources(tx, (page.ad_id for page, _ in changed if page.ad_id in old))
        self._add(changed, linkdb.inlink_counts(tx, touched))
        after = linkdb.anchors(tx, watched)
        stale = [row for row in indexed if before[row.key] != after[row.key]]
        enqueue(tx, context.code, "index", {row.id for row in stale if row.kind == "links"})
        enqueue(tx, context.code, "anchors", {row.id for row in stale if row.kind != "links"})
        for page in pages:
            self._counts.add(context.site_names[page.site_id], "pages_inverted")

    def _add(self, changed: list[tuple[LinkingPage, Edges]], inlinks: dict[int, int]) -> None:
        links, grown = [], set()
        for page, edges in changed:
            site = self._context.sites.get(page.site_id)
            cap = MAX_INLINKS_FROM_PAGES if site and site.is_link_crawl else MAX_INLINKS_FROM_ADS
            for key, anchors in edges.items():
                if (count := inlinks.get(key, 0)) < cap:
                    inlinks[key] = count + 1
                    grown.add(key)
                    links.append(Link(page.ad_id, key, anchors))
        targets = (LinkTarget(key, inlinks[key], self._urls[key]) for key in sorted(grown))
        self._counts.add("", "links", linkdb.add(self._context.db, self._context.code, targets, links))
