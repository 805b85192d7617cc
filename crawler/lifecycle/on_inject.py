"""Gives each ad its entry in the crawldb."""

from datetime import datetime

from crawler.config.site import Site
from crawler.config.urls import filter_reason, host_of
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.lifecycle import schedule, transitions
from crawler.lifecycle.transitions import Cause
from crawler.storage.ads import Ad, State
from crawler.storage.changes import Changes
from crawler.storage.crawldb import CrawlEntry, Status, UrlEntry
from crawler.storage.hosts import use_hosts
from crawler.storage.keys import address, id_key, url_key


def inject_ads(context: StepContext, changes: Changes, written: list[UrlEntry], counts: Counts) -> None:
    """An ad enters as fetched, so it is not due until `recheck`. An existing entry keeps its fetch state."""
    rows = {row.ad_id: row for row in written}
    ads = [ad for ad in changes.ads.load(rows) if ad.state is not State.MERGED]
    # A site whose file broke since the download goes by the defaults: its ads should still arrive.
    sites = {key: context.sites.get(key) or Site(context.site_names[key]) for key in {ad.site_id for ad in ads}}
    keys = {ad.id: ad.entry_id or _key(context.code, sites[ad.site_id], ad) for ad in ads}
    changes.entries.load(keys.values())
    hosts = use_hosts(changes.tx, ((ad.site_id, host_of(ad.request_url)) for ad in ads))
    for ad in ads:
        site, row = sites[ad.site_id], rows[ad.id]
        if ad.is_live and (rule := site.urls.rules_out(row.url)):
            counts.add(site.name, "filtered", transitions.withdraw(changes, ad, Cause.URL_FILTER, filter_reason(rule)))
        entry = changes.entries.get(keys[ad.id]) or changes.entries.add(
            CrawlEntry(keys[ad.id], ad.site_id, hosts[host_of(ad.request_url)], row.url)
        )
        if entry.status == Status.db_unfetched or entry.ad_id != ad.id:
            _take_fetch_state(entry, site, ad, row, changes.now)
        had_none = ad.entry_id is None
        entry.ad_id, ad.entry_id = ad.id, entry.id
        schedule.retire_if_dead(changes, ad)
        if ad.is_live and ad.absent and site.has_detail_pages and had_none:
            schedule.make_due(changes, ad, first=True)  # the sweep that missed it had no entry to make due
        if ad.is_live:
            transitions.send_on(changes, ad)
        counts.add(site.name, "injected")


def _key(region: str, site: Site, ad: Ad) -> int:
    """The key that it was listed under, which is the one that a seed for it has."""
    if ad.board_id:
        return id_key(region, site, ad.board_id)
    return url_key(region, site, address(site, site.secrets.reveal(ad.link)) or ad.url)


def _take_fetch_state(entry: CrawlEntry, site: Site, ad: Ad, row: UrlEntry, now: datetime) -> None:
    fetched_at = ad.fetched_at or now
    entry.fetched_at, entry.http_status, entry.reason = fetched_at, ad.http_status, ad.reason
    entry.etag, entry.last_modified, entry.barred = row.etag, row.last_modified, ad.cause == Cause.ROBOTS
    if ad.is_open:
        entry.status, entry.modified_at = Status.db_fetched, fetched_at
    elif ad.state is State.SET_ASIDE:
        entry.retries, entry.failing_since = ad.failures, fetched_at
        entry.status = Status.db_unfetched if ad.failures else Status.db_fetched
    else:
        entry.status = Status.db_gone
    schedule.after_first_download(entry, site, ad, fetched_at)
