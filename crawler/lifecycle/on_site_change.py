"""Applies a site's new definition to its stored ads. Only a cycle does this, so that looking changes nothing."""

from crawler.config import clock
from crawler.config.site import Site
from crawler.config.urls import filter_reason
from crawler.cycle.context import StepContext
from crawler.cycle.definitions import definition_digest
from crawler.lifecycle import elsewhere, schedule, transitions
from crawler.lifecycle.transitions import BY_COUNTRY, KEPT_OUT, Cause
from crawler.storage import ads, sites, sweeps
from crawler.storage.ads import Ad, State
from crawler.storage.changes import Changes
from crawler.storage.downloads import Priority
from crawler.storage.keys import address, url_key
from crawler.storage.sites import SiteRow


def apply_definitions(context: StepContext) -> None:
    """Writes nothing while the definitions are unchanged."""
    for row in context.rows.values():
        if row.reranked:
            with context.db.writing(context.code) as tx:
                sites.regroup(tx, context.code, row.id)
        if row.renamed:
            with context.db.writing(context.code) as tx:
                sites.index_renamed(tx, context.code, row.id)
        if row.applied != row.definition and (site := context.region.sites.get(row.name)):
            _apply(context, site, row)


def _apply(context: StepContext, site: Site, row: SiteRow) -> None:
    """It is marked as applied last, so that a kill midway leads to another try."""
    with context.db.writing(context.code) as tx:
        schedule.apply_settings(tx, row.id, site, clock.now())
        if row.url_rules != site.urls.fingerprint:
            sweeps.forget_cut_lengths(tx, row.id)
    if not site.urls.broken:
        _reconsider_ads(context, site, row.id, rekey=row.url_rules != site.urls.fingerprint)
    elsewhere.judge_again(context, site, row.id)
    url_rules = row.url_rules if site.urls.broken else site.urls.fingerprint
    with context.db.writing(context.code) as tx:
        sites.mark_applied(tx, row.id, definition_digest(site), url_rules)


def _reconsider_ads(context: StepContext, site: Site, site_id: int, *, rekey: bool) -> None:
    """Applies new URL rules to the ads, and gives another chance to those that the old settings kept out."""
    for ids in ads.chunks_of_site(context.db, site_id, () if rekey else KEPT_OUT):
        with context.changes() as changes:
            chunk = [ad for ad in changes.ads.load(ids) if ad.state is not State.MERGED]
            if rekey:
                _apply_url_rules(changes, site, chunk)
            for ad in chunk:
                kept_out = ad.state in KEPT_OUT and ad.cause not in BY_COUNTRY
                if kept_out and not ad.backfill_id and not site.urls.rejects(ad.url):
                    _readmit(changes, site, ad)


def _apply_url_rules(changes: Changes, site: Site, chunk: list[Ad]) -> None:
    """Ads come oldest first, so the oldest gets a key that several now share."""
    spelt = [[address(site, site.secrets.reveal(url)) or url for url in (ad.url, ad.link)] for ad in chunk]
    changes.load_keys(url_key(changes.region, site, url) for urls in spelt for url in urls)
    for ad, urls in zip(chunk, spelt, strict=True):
        keys = {url_key(changes.region, site, url) for url in urls}
        for key in keys:
            if changes.by_key(key) is None:
                changes.add_key(key, ad)
        if _is_merged(ad):
            continue
        others = [other for other in map(changes.by_key, keys) if other and other is not ad and not _is_merged(other)]
        # Only equal content proves one page: a rule that strips too much must not merge different ads for good.
        if twin := next((other for other in others if _same_content(site, ad, other)), None):
            transitions.merge_ads(changes, *sorted((ad, twin), key=lambda one: one.id))
            others = []
        if not others and ad.url != urls[0] and not _is_merged(ad):
            ad.url = urls[0]
            if ad.is_live:
                changes.enqueue("index", ad)
        if ad.is_open and (rule := site.urls.rules_out(urls[0])):
            transitions.withdraw(changes, ad, Cause.URL_FILTER, filter_reason(rule))


def _is_merged(ad: Ad) -> bool:
    return ad.state is State.MERGED


def _same_content(site: Site, ad: Ad, other: Ad) -> bool:
    if site.urls.learned and ad.state is State.NEW and ad.content_hash is None:
        return ad.listed_hash == other.listed_hash  # its download is what the learning is to save
    return ad.content_hash is not None and (ad.content_hash, ad.board_id) == (other.content_hash, other.board_id)


def _readmit(changes: Changes, site: Site, ad: Ad) -> None:
    if not site.has_detail_pages:
        ad.listed_hash = None  # its list entry is read anew
    elif ad.state is State.FILTERED or ad.http_status is None:
        if ad.entry_id is not None:
            schedule.make_due(changes, ad)
        elif site.origins.allows(ad.request_url):
            transitions.download(changes, ad, Cause.READMITTED, Priority.BACKLOG)
