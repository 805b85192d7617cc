"""Follows the links of stored pages again once a link crawl's origins or URL rules have changed.

A recheck would not do it: a page that answers "not modified" shows no links.
"""

from contextlib import suppress
from time import monotonic

from crawler.config.site import Site
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.extraction.records import AdPage
from crawler.storage import segments
from crawler.storage.blobs import Damaged
from crawler.storage.db import as_ids, as_json
from crawler.storage.keys import digest

PAGES_AT_A_TIME = 200


def follow_changes(context: StepContext, counts: Counts) -> None:
    """Takes the background time at most, and goes on in the next cycle."""
    crawls = {site_id: site for site_id, site in context.fetchable.items() if site.frontpage is None}
    known = {row.site_id: row for row in context.db.rows("crawldb.scopes", site_ids=as_ids(crawls))}
    deadline = monotonic() + context.region.background.total_seconds()
    for site_id, site in crawls.items():
        # As its file has it: the origins that injected seeds add are no reason to read everything again.
        scope, row = _scope(context.region.sites[site.name]), known.get(site_id)
        after = row.reread_after if row else None
        if row is None or row.scope != scope:
            after = 0 if row else None
            with context.db.writing(context.code) as tx:
                tx.run("crawldb.save_scope", site_id=site_id, scope=scope, after=after)
                if row:
                    tx.run("crawldb.retry_out_of_scope", site_id=site_id)
        while after is not None and monotonic() < deadline:
            ids = context.db.values("ads.of_site", site_id=site_id, after=after, limit=PAGES_AT_A_TIME)
            _reread(context, site, ids, counts)
            after = ids[-1] if ids else None
            context.db.run("crawldb.save_scope", site_id=site_id, scope=scope, after=after)


def _scope(site: Site) -> int:
    return digest(as_json([sorted(site.origins.exact), sorted(site.origins.domains), site.urls.fingerprint]).encode())


def _reread(context: StepContext, site: Site, ids: list[int], counts: Counts) -> None:
    from crawler.extraction.ads import read_ad
    from crawler.lifecycle.on_fetch import record_outlinks
    from crawler.linkcrawl.frontier import Frontier

    pages: dict[int, AdPage] = {}
    for ad_id, places in segments.places(context.db, "good", ids).items():
        with suppress(Damaged):
            pages[ad_id] = read_ad(site, places[0].read(context.blobs).revealed(site.secrets).page, {})
    with context.editing() as changes:
        frontier, ads = Frontier(changes, counts), changes.ads.load(ids)
        changes.entries.load(ad.entry_id for ad in ads)
        frontier.load((site, url) for page in pages.values() for url, _ in page.links)
        for ad in ads:
            entry, page = changes.entries.get(ad.entry_id), pages.get(ad.id)
            if entry is None or ad.state == "closed":
                continue
            if site.urls.rejects(ad.url):
                changes.hurry(entry.id)  # which takes it out, with no request
            elif page and page.outcome == "ok":
                record_outlinks(changes, site, ad, page.links)
                frontier.follow(site, entry, page.links, entry.score, first=False)
                counts.add(site.name, "reread")
        frontier.save()
