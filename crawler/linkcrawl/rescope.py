"""Follows the links of stored pages again once a link crawl's origins or URL rules have changed.

A recheck would not do it: a page that answers "not modified" shows no links.
"""

from contextlib import suppress
from time import monotonic

from crawler.config.site import Site
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.extraction.records import AdPage
from crawler.lifecycle import schedule
from crawler.storage import ads, crawldb, segments
from crawler.storage.blobs import Damaged
from crawler.storage.crawldb import LinkScope
from crawler.storage.db import as_json
from crawler.storage.keys import digest

PAGES_AT_A_TIME = 200


def follow_changes(context: StepContext, counts: Counts) -> None:
    """Takes the background time at most, and goes on in the next cycle."""
    crawls = {site_id: site for site_id, site in context.link_crawls.items() if site_id in context.fetchable}
    known = crawldb.scopes(context.db, crawls)
    deadline = monotonic() + context.region.background.total_seconds()
    for site_id, site in crawls.items():
        # As its file has it: the origins that injected seeds add are no reason to read everything again.
        scope, row = _scope(context.region.sites[site.name]), known.get(site_id)
        after = row.reread_after if row else None
        if row is None or row.scope != scope:
            after = 0 if row else None
            with context.db.writing(context.code) as tx:
                crawldb.save_scope(tx, LinkScope(site_id, scope, after))
                if row:
                    schedule.after_scope_change(tx, site_id)
        while after is not None and monotonic() < deadline:
            ids = ads.of_site(context.db, site_id, after, PAGES_AT_A_TIME)
            _reread(context, site, ids, counts)
            after = ids[-1] if ids else None
            crawldb.save_scope(context.db, LinkScope(site_id, scope, after))


def _scope(site: Site) -> int:
    return digest(as_json([sorted(site.origins.exact), sorted(site.origins.domains), site.urls.fingerprint]).encode())


def _reread(context: StepContext, site: Site, ids: list[int], counts: Counts) -> None:
    from crawler.extraction.ads import read_ad
    from crawler.lifecycle.results import record_outlinks
    from crawler.linkcrawl.frontier import Frontier

    pages: dict[int, AdPage] = {}
    for ad_id, places in segments.places(context.db, "good", ids).items():
        with suppress(Damaged):
            pages[ad_id] = read_ad(site, places[0].read(context.blobs).revealed(site.secrets).page, {})
    with context.changes() as changes:
        frontier, chunk = Frontier(changes, counts), changes.ads.load(ids)
        changes.entries.load(ad.entry_id for ad in chunk)
        frontier.load((site, url) for page in pages.values() for url, _ in page.links)
        for ad in chunk:
            entry, page = changes.entries.get(ad.entry_id), pages.get(ad.id)
            if entry is None or ad.is_closed:
                continue
            if site.urls.rejects(ad.url):
                schedule.make_due(changes, ad)  # which takes it out, with no request
            elif page and page.outcome == "ok":
                record_outlinks(changes, site, ad, page.links)
                frontier.follow(site, entry, page.links, entry.score, first=False)
                counts.add(site.name, "reread")
        frontier.save()
