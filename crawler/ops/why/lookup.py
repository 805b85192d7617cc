"""Why a URL is searchable, or is not. It reads Postgres and the region files; it writes and requests nothing."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from crawler.config import clock
from crawler.config.errors import FreshcrawlError
from crawler.config.home import Home
from crawler.config.region import Region
from crawler.config.regions import load_region, region_codes
from crawler.config.site import Site
from crawler.config.urls import Origins, UrlRules, filter_reason, host_of, origin_of
from crawler.cycle.definitions import remembered
from crawler.lifecycle.blocking import bare_url
from crawler.linkcrawl.inversion import ELSEWHERE
from crawler.ops.why.ads import ad_story, answer, next_fetch, until
from crawler.ops.why.candidates import likely_sites, likenesses, spellings_of, with_fewer_params
from crawler.ops.why.story import Standing, Story
from crawler.storage import ads, blocks, crawldb, hosts, linkdb, sites, why
from crawler.storage.crawldb import CrawlEntry, Status
from crawler.storage.db import Database
from crawler.storage.documents import ids_in_fragment
from crawler.storage.keys import address, id_key, url_key
from crawler.storage.migrations import open_database
from crawler.storage.sites import SiteRow
from crawler.storage.why import Event, KnownList


@dataclass(frozen=True)
class _Asked:
    """The URL as one site spells it."""

    region: str
    site: Site
    row: SiteRow | None
    """The site's row, or None before its first cycle."""
    urls: dict[int, str]
    """By key: the URL as given, then its near spellings."""

    @property
    def url(self) -> str:
        return next(iter(self.urls.values()))


def explain(home: Home, url: str) -> list[Story]:
    """One story for each site that knows the URL, those with an ad first; or else the likeliest site's. Never empty."""
    spellings = spellings_of(url)
    with open_database(home.db_url, "freshcrawl why") as db:
        codes = sorted({*region_codes(home), *(row.code for row in sites.regions(db))})
        regions = [_Region.load(db, home, code) for code in codes]
        found = [pair for region in regions for pair in _of_region(db, region, spellings)]
        stories = [story for story, unseen in found if unseen is None]
        if not stories and (fewer := with_fewer_params(spellings[0])):
            near = (story for region in regions for story, _ in _of_region(db, region, fewer) if story.ad_id)
            note = f"{spellings[0]} itself was never seen. This ad matches it without some of its parameters."
            stories = [replace(story, notes=(note, *story.notes)) for story in near]
        stories = [story if story.ad_id else _with_blocks(db, story) for story in stories or _likeliest(found)]
    stories.sort(key=lambda story: (not story.searchable, story.ad_id is None, story.status == "unknown"))
    return stories or [_unowned(UrlRules().clean(spellings[0]) or spellings[0], None)]


def _likeliest(found: list[tuple[Story, float | None]]) -> list[Story]:
    """Of the sites that own the origin and never saw the URL."""
    best = max((unseen or 0 for _, unseen in found), default=0)
    tied = [story for story, unseen in found if unseen == best]
    tied.sort(key=lambda story: story.status == "unknown")
    if others := ", ".join(f"{story.region}/{story.site}" for story in tied[1:6] if story.site):
        return [
            replace(tied[0], notes=(*tied[0].notes, f"Other sites on this host have not seen it either: {others}."))
        ]
    return tied[:1]


def _with_blocks(db: Database, story: Story) -> Story:
    """An ad's own story names its block. This is for a URL that has no ad yet, or none any more."""
    found = (one for one in blocks.standing(db, story.region) if one.kind == "url" and bare_url(story.url) in one.terms)
    return replace(story, notes=(*(f"It is kept out by block {one.id}: {one.reason}" for one in found), *story.notes))


@dataclass(frozen=True)
class _Region:
    files: Region
    rows: dict[str, SiteRow]
    lists: dict[int, list[KnownList]]

    @classmethod
    def load(cls, db: Database, home: Home, code: str) -> "_Region":
        files, rows, lists = Region(code, home.regions / code), sites.of_region(db, code), defaultdict(list)
        with suppress(FreshcrawlError):
            files = remembered(load_region(home, code, sites.stamps(db, code)), rows)
        for row in why.lists(db, code):
            lists[row.site_id].append(row)
        return cls(files, rows, lists)

    def site(self, db: Database, name: str) -> Site:
        """A site whose file is broken or gone still has its ads, under the default URL rules."""
        site, row = self.files.sites.get(name), self.rows.get(name)
        if site is None:
            rules = seeds.urls if (seeds := self.files.sites.get("seeds")) else UrlRules()
            return Site(name, urls=rules, key_name=row.key_name if row else None)
        if name == "seeds" and row:
            return replace(site, origins=site.origins | Origins.of(crawldb.seed_origins(db, row.id)))
        return site


def _ask(code: str, site: Site, row: SiteRow | None, spellings: list[str]) -> _Asked:
    urls = filter(None, (address(site, site.secrets.reveal(spelling)) for spelling in spellings))
    return _Asked(code, site, row, {url_key(code, site, url): url for url in urls})


def _of_region(db: Database, region: _Region, spellings: list[str]) -> list[tuple[Story, float | None]]:
    """With each story of a URL that the site never saw, how much that looks like the site's own."""
    code, alike = region.files.code, likenesses(spellings[0], region.lists)
    names = likely_sites(db, region.files, region.rows, alike, spellings)
    asked = [one for name in names if (one := _ask(code, region.site(db, name), region.rows.get(name), spellings)).urls]
    elsewhere = _ask(code, ELSEWHERE, None, spellings)
    keys = [key for one in (*asked, elsewhere) for key in one.urls]
    ad_ids, entries, inlinks = ads.by_keys(db, keys), why.entries(db, keys), linkdb.inlink_counts(db, keys)
    stories = []
    for one in asked:
        lists, unseen = region.lists.get(one.row.id, []) if one.row else [], None
        story = _by_fragment(db, one, spellings[0]) or _known(db, one, ad_ids, entries) or _list_story(one, lists)
        if story is None and any(one.site.origins.allows(url) for url in one.urls.values()):
            story, unseen = _unseen(db, one, lists), alike.get(one.row.id, 0) if one.row else 0
        if story:
            links = () if story.ad_id else _links(db, one, inlinks)
            stories.append((replace(story, notes=(*story.notes, *links, *_hindrances(db, one, story))), unseen))
    if not stories and (notes := tuple(_links(db, elsewhere, inlinks))):
        stories.append((replace(_unowned(elsewhere.url, code), notes=notes), -1))
    return stories


def _by_fragment(db: Database, asked: _Asked, given: str) -> Story | None:
    """The ads of a single-page board share one URL, and differ by the id after `#`."""
    keys = (id_key(asked.region, asked.site, word) for word in ids_in_fragment(given))
    for ad_id in ads.by_keys(db, keys).values() if "#" in given else ():
        if (ad := ads.get(db, ad_id)) and ad.url in asked.urls.values():
            return ad_story(db, asked.region, asked.site, ad)
    return None


def _known(db: Database, asked: _Asked, ad_ids: dict[int, int], entries: set[int]) -> Story | None:
    for key, url in asked.urls.items():
        entry = crawldb.get(db, key) if key in entries else None
        if ad := ads.get(db, ad_ids.get(key) or (entry.ad_id if entry else None)):
            story = ad_story(db, asked.region, asked.site, ad)
            if asked.site.urls.key(ad.url) == asked.site.urls.key(url):
                return story
            return replace(story, notes=(f"{url} is another address of this ad.", *story.notes))
        if entry:
            return _entry_story(db, asked, entry)
    return None


def _entry_story(db: Database, asked: _Asked, entry: CrawlEntry) -> Story:
    """A seed, or a URL of a link crawl, that has given no document."""
    site, due, said = asked.site, next_fetch(entry), answer(entry.http_status, entry.reason)
    status: Standing
    if barrier := _barrier(db, site, entry.url):
        status, cause = "filtered", barrier
    elif entry.fetched_at is None and due is None:
        status, cause = "filtered", f"it is {entry.hops} hops from a seed, and the site's `depth` is {site.depth}"
    elif due and (entry.fetched_at is None or entry.retries):
        status, cause = "waiting", f"it is waiting until {until(due)}" + (f". The last try: {said}" if said else "")
    else:
        status, cause = "no_document", f"it gave no document: {said or Status(entry.status).name}"
    return Story(
        entry.url,
        asked.region,
        site.name,
        status,
        f"Not searchable: {cause}",
        next_fetch=due,
        notes=(
            f"The crawldb has it as {Status(entry.status).name}, with score {entry.score:g} and hops {entry.hops}.",
        ),
        events=(Event(entry.fetched_at, "fetched", said),) if entry.fetched_at else (),
    )


def _list_story(asked: _Asked, lists: list[KnownList]) -> Story | None:
    site = asked.site

    def is_asked(url: str) -> bool:
        return url_key(asked.region, site, address(site, site.secrets.reveal(url)) or url) in asked.urls

    row = next((row for row in lists if is_asked(row.url)), None)
    if row is None and (site.is_link_crawl or not any(is_asked(start.url) for start in site.starts)):
        return None
    story = Story(asked.url, asked.region, site.name, "list", "This is a start URL: a list of ads, and no document")
    if row is None or row.tried_at is None:
        return replace(story, notes=("It has not been scanned yet.",))
    times = ((row.swept_at, "swept"), (row.scanned_at, "scanned"))
    events = [Event(at, what) for at, what in times if at]
    events += [Event(row.tried_at, "failed", row.problem)] if row.problem else []
    return replace(story, events=tuple(sorted(events, key=lambda event: event.at)))


def _unseen(db: Database, asked: _Asked, lists: list[KnownList]) -> Story:
    site = asked.site
    story = Story(asked.url, asked.region, site.name, "unknown", "")
    if barrier := _barrier(db, site, asked.url):
        return replace(story, status="filtered", summary=f"Not searchable: {barrier}")
    if site.is_link_crawl:
        cause = f"no seed, and no page within {site.depth} hops of one, has led to it. `freshcrawl inject` adds it"
        return replace(story, summary=f"Not searchable: it was never seen: {cause}")
    scans = [row.scanned_at for row in lists if row.scanned_at]
    notes = [f"The lists were last scanned at {clock.iso(min(scans))}."] if scans and len(scans) == len(lists) else []
    notes += [f"A list is failing: {row.problem}" for row in lists if row.problem][:3]
    if not lists or not all(row.swept_at for row in lists):
        notes.append("The site's first load has not reached the end of its lists yet.")
    elif not all(row.reached_end for row in lists):
        notes.append(f"Its lists are read no further than `depth`, {site.depth} pages, and go on past that.")
    summary = "Not searchable: it was never seen: no list page of the site has shown it"
    return replace(story, summary=summary, notes=tuple(notes))


def _barrier(db: Database, site: Site, url: str) -> str | None:
    from crawler.fetching.robots import Rules

    if rule := site.urls.rejects(url):
        return filter_reason(rule)
    stored = hosts.stored_robots(db, origin_of(url)) if site.has_detail_pages else None
    if stored and not Rules(stored.body).allow(site, url):
        return f"barred by {origin_of(url)}/robots.txt, as read at {clock.iso(stored.fetched_at)}"
    return None


def _links(db: Database, asked: _Asked, inlinks: dict[int, int]) -> Iterator[str]:
    for key in asked.urls.keys() & inlinks.keys():
        pages = ", ".join(why.linking_pages(db, key))
        unfollowed = "" if asked.site.name and asked.site.is_link_crawl else " Such links are not followed."
        yield f"The linkdb has links to it from {inlinks[key]} page(s), such as {pages}.{unfollowed}"


def _hindrances(db: Database, asked: _Asked, story: Story) -> Iterator[str]:
    """What keeps the whole site, or its host, from being fetched."""
    if asked.row and asked.row.file_problem:
        yield f"The site is not being fetched: {asked.row.file_problem}"
    elif not asked.site.enabled:
        yield "The site is not being fetched: it has `enabled: false`."
    if paused := why.paused_until(db, host_of(story.url), clock.now()):
        yield f"{host_of(story.url)} is left alone until {clock.iso(paused)}, after trouble or a Retry-After."


def _unowned(url: str, region: str | None) -> Story:
    advice = f"Define a site for it, or add `{Origins().hint(url)}` to one"
    return Story(url, region, None, "unknown", f"Not searchable: no site has the origin {origin_of(url)}. {advice}")
