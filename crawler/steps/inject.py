"""Step 3: bring URL entries and seed lists into the crawldb."""

from datetime import datetime, timedelta

from crawler.config.site import Site
from crawler.config.urls import host_of
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.lifecycle.on_fetch import SECOND_CHANCE
from crawler.linkcrawl import seeds as seeding
from crawler.storage.ads import CHUNK, Ad
from crawler.storage.changes import Changes
from crawler.storage.crawldb import CrawlEntry, Status, backoff
from crawler.storage.db import Row
from crawler.storage.hosts import use_hosts
from crawler.storage.identity import is_absorbed
from crawler.storage.keys import address, id_key, url_key

EARLY_RECHECK = timedelta(minutes=15)
"""A listed ad that is gone at first sight may simply not have reached the board's caches yet."""


def inject(context: StepContext) -> Counts:
    """An ad enters as fetched, so it is not due until `recheck`. An existing entry keeps its fetch state."""
    counts, after = Counts(), 0
    while context.db.value("crawldb.has_url_entries", region=context.code, after=after):
        with context.editing() as changes:
            rows = {
                row.ad_id: row
                for row in changes.tx.rows("crawldb.take_url_entries", region=context.code, after=after, limit=CHUNK)
            }
            after = max(rows, default=after)
            _inject_ads(context, changes, rows, counts)
    seeding.inject_region(context, counts)
    return counts


def _inject_ads(context: StepContext, changes: Changes, rows: dict[int, Row], counts: Counts) -> None:
    # A site whose file broke since the download goes by the defaults: its ads should still arrive.
    sites = {key: context.sites.get(key) or Site(name) for key, name in context.site_names.items()}
    ads = [ad for ad in changes.ads.load(rows) if not is_absorbed(ad)]
    keys = {ad.id: ad.entry_id or _key(context.code, sites[ad.site_id], ad) for ad in ads}
    changes.entries.load(keys.values())
    hosts = use_hosts(changes.tx, ((ad.site_id, host_of(ad.request_url)) for ad in ads))
    for ad in ads:
        site, row = sites[ad.site_id], rows[ad.id]
        if ad.state == "live" and (rule := site.urls.rules_out(row.url)):
            counts.add(site.name, "filtered", changes.end(ad, "filtered", f"rejected by the URL filter: {rule}"))
        host_id = hosts[host_of(ad.request_url)]
        entry = changes.entries.get(keys[ad.id]) or changes.entries.add(
            CrawlEntry(keys[ad.id], ad.site_id, host_id, row.url)
        )
        if entry.status == Status.db_unfetched or entry.ad_id != ad.id:
            _take_fetch_state(entry, site, ad, row.metadata, changes.now)
        entry.ad_id, ad.entry_id = ad.id, entry.id
        if ad.state == "live":
            changes.enqueue("index", ad)
        counts.add(site.name, "injected")


def _key(region: str, site: Site, ad: Ad) -> int:
    """The key that it was listed under, which is the one that a seed for it has."""
    if ad.board_id:
        return id_key(region, site, ad.board_id)
    return url_key(region, site, address(site, site.secrets.reveal(ad.link)) or ad.url)


def _take_fetch_state(entry: CrawlEntry, site: Site, ad: Ad, metadata: dict[str, str], now: datetime) -> None:
    fetched_at, wait = ad.fetched_at or now, entry.interval(site.recheck)
    entry.fetched_at, entry.http_status, entry.reason = fetched_at, ad.http_status, ad.reason
    entry.etag, entry.last_modified = metadata.get("etag"), metadata.get("last_modified")
    if ad.state in ("new", "live"):
        entry.status, entry.modified_at = Status.db_fetched, fetched_at
    elif ad.state == "set_aside":
        entry.retries, entry.failing_since = ad.failures, fetched_at
        entry.status = Status.db_unfetched if ad.failures else Status.db_fetched
        wait = min(wait, backoff(ad.failures, wait) if ad.failures else SECOND_CHANCE)
    else:
        entry.status = Status.db_gone
        wait = min(wait, EARLY_RECHECK) if ad.http_status == 404 else wait
    entry.due = fetched_at + wait if site.linkpage else None
