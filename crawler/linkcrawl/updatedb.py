"""Records what the pages of a link crawl said. This is Nutch's updatedb: statuses, intervals, scores and outlinks."""

from functools import partial

from crawler.cycle.counts import Counts
from crawler.lifecycle import schedule, transitions
from crawler.lifecycle.removals import RemovalGuard
from crawler.lifecycle.results import entry_answered, entry_failed, entry_tried, note_trouble, record_outlinks
from crawler.lifecycle.transitions import MAX_FAILURES, Cause
from crawler.linkcrawl.frontier import Frontier, Link, how_to_allow
from crawler.sources.verdicts import FetchResult
from crawler.storage import crawldb
from crawler.storage.ads import Ad, Event, State
from crawler.storage.changes import Changes
from crawler.storage.crawldb import CrawlEntry, Referral, Status
from crawler.storage.keys import fields_hash

MAX_REDIRECTS = 10

_REDIRECTS = "_redirects_"
"""In metadata: how many redirects in a row led to the entry."""
_FETCHED = (Status.db_fetched, Status.db_notmodified)
_KEPT_OUT = {"filtered": Cause.URL_FILTER, "robots": Cause.ROBOTS}


class CrawlDbUpdater:
    def __init__(self, changes: Changes, results: list[FetchResult], counts: Counts) -> None:
        self._changes = changes
        self._visits = results
        self._counts = counts
        self._guard = RemovalGuard(changes, results)
        self._frontier = Frontier(changes, counts)
        self._referrals: dict[int, int | None] = {}
        """The entry that each of these pages gave way to."""

    def record(self) -> None:
        changes = self._changes
        changes.entries.load(result.item.entry_id for result in self._visits)
        changes.ads.load(result.item.ad_id for result in self._visits)
        changes.load_keys(key for result in self._visits if not result.item.ad_id and (key := result.item.entry_id))
        self._frontier.load((result.item.site, url) for result in self._visits for url in _named(result))
        recorded = []
        for result in self._visits:
            if entry := changes.entries.get(result.item.entry_id):
                self._counts.add(result.item.site.name, "fetched")
                self._record(result, entry, changes.ads.get(entry.ad_id))
                recorded.append(entry)
        if barren := [entry.id for entry in recorded if not self._leads_to_document(entry)]:
            changes.after_save(partial(schedule.recall_referrers, changes.tx, barren))
        self._frontier.save()
        self._guard.save()

    def _record(self, result: FetchResult, entry: CrawlEntry, ad: Ad | None) -> None:
        site = result.item.site
        entry_tried(entry, result)
        if ad and ad.state is State.MERGED:
            schedule.thin_out(self._changes, entry, ad, result.at)
            return
        if ad:
            ad.http_status = result.status or ad.http_status
        if result.answered:
            self._answered(result, entry, ad)
            return
        self._changes.point("entry", entry.id, result.pointers)
        if result.verdict == "redirect":
            self._redirected(result, entry, ad)
        elif result.verdict in ("gone", "filtered", "robots"):
            schedule.adapt(entry, site, schedule.GROW_WHEN_GONE)
            entry_answered(entry, result, Status.db_gone)
            self._counts.add(site.name, "gone" if result.verdict == "gone" else "filtered")
            self._refer(entry, None)
            self._remove(result, entry, ad)
        elif result.verdict == "unreadable" and ad is None:  # an image or a PDF: fetched, and no document
            _fetched(entry, result, changed=result.signature != entry.signature)
            self._refer(entry, None)
            self._counts.add(site.name, "not_documents")
        else:
            note_trouble(self._changes, result, self._counts, ad)
            entry_failed(entry, result)
            if ad is None and entry.retries >= MAX_FAILURES:
                entry.status = Status.db_gone

    def _remove(self, result: FetchResult, entry: CrawlEntry, ad: Ad | None) -> None:
        if ad is None or ad.is_closed:
            return
        cause = _KEPT_OUT.get(result.verdict, Cause.GONE)
        if ad.is_live and cause is Cause.GONE:
            self._guard.gone(ad, entry.reason or "gone")
        else:
            transitions.withdraw(self._changes, ad, cause, entry.reason or "")

    def _redirected(self, result: FetchResult, entry: CrawlEntry, ad: Ad | None) -> None:
        """The target is the same number of hops from a seed, and unlike in Nutch it keeps the score."""
        site, onward = result.item.site, result.moved_to or ""
        first = entry.status == Status.db_unfetched
        status = Status.db_redir_temp if result.status in (302, 303, 307) else Status.db_redir_perm
        entry_answered(entry, result, status)
        entry.reason = f"redirects to {site.secrets.hide(onward)[:2000]}"
        self._counts.add(site.name, "redirects")
        before = (entry.metadata or {}).get(_REDIRECTS, "0")
        chain = (int(before[:3]) if before.isdecimal() else 0) + 1
        link, other = self._frontier.resolve(site, onward), None
        if link and chain > MAX_REDIRECTS:
            entry.reason += f": more than {MAX_REDIRECTS} redirects"
        elif link and link.key == entry.id:  # the same parameters in another order
            entry.url, entry.status = link.url, Status.db_unfetched
            schedule.start_at(entry)
            entry.metadata = {**(entry.metadata or {}), _REDIRECTS: str(chain)}
            if ad:
                ad.url = ad.link = link.url
            return
        elif link:
            other = self._hand_over(result, entry, link, first, {_REDIRECTS: str(chain)})
        elif not site.origins.allows(onward) and onward.startswith(("http://", "https://")):
            entry.reason += f": outside the site's origins. {how_to_allow(site, onward)}"
            self._counts.report(site.name, "origin", f"{entry.url} {entry.reason}")
        self._refer(entry, other)
        self._remove(result, entry, ad)

    def _hand_over(
        self, result: FetchResult, entry: CrawlEntry, link: Link, first: bool, marks: dict[str, str]
    ) -> CrawlEntry:
        """The entry that stands for this one. If it is new, it takes over what a seed list said of this one."""
        known = self._changes.entries.get(link.key)
        other = self._frontier.reach(result.item.site, entry, link, entry.hops, _score(result, entry), first)
        if known is None:
            kept = {key: value for key, value in (entry.metadata or {}).items() if not key.startswith("_")}
            other.metadata = kept | marks or None
            other.interval_s, other.fixed_interval = entry.interval_s, entry.fixed_interval
        return other

    def _answered(self, result: FetchResult, entry: CrawlEntry, ad: Ad | None) -> None:
        changes, site, found = self._changes, result.item.site, result.found
        first = entry.signature is None
        if ad is None:
            ad = changes.by_key(entry.id) or transitions.create(
                changes, entry.site_id, entry.id, entry.url, entry.url, result.at, backlog=True
            )
            ad.entry_id, ad.http_status, entry.ad_id = entry.id, result.status, ad.id
        self._guard.answered(ad)
        edited = found is not None and fields_hash(found.fields) != ad.content_hash
        # An imported entry has no fields to compare, but its signature is the same MD5 as ours.
        differs = result.signature != entry.signature if ad.content_hash is None else edited
        changed = found is not None and (differs or first or entry.status not in _FETCHED)
        _fetched(entry, result, changed=changed)
        self._counts.add(site.name, "unchanged", not changed)
        if found is None:
            return
        canonical = None if found.noindex else self._canonical(result, entry, first)
        self._refer(entry, canonical, canonical=True)
        if found.noindex or canonical:
            cause, url = (Cause.CANONICAL, canonical.url) if canonical else (Cause.NOINDEX, "")
            self._counts.add(site.name, "filtered", transitions.withdraw(changes, ad, cause, url))
            entry.reason = ad.reason
            ad.content_hash = fields_hash(found.fields)
        elif edited or not ad.is_live:
            if ad.is_live:
                changes.add_event(ad, Event.EDITED, f"HTTP {result.status}")
            transitions.store_fields(changes, ad, found.fields, result.at)
        changes.point("good", ad.id, result.pointers)
        changes.point("entry", entry.id, ())
        record_outlinks(changes, site, ad, found.links)
        self._frontier.follow(site, entry, found.links, _score(result, entry), first)

    def _canonical(self, result: FetchResult, entry: CrawlEntry, first: bool) -> CrawlEntry | None:
        """A page gives way to its canonical URL, unless that has no document to offer."""
        assert result.found
        link = self._frontier.resolve(result.item.site, result.found.canonical) if result.found.canonical else None
        if link is None or link.key == entry.id:
            return None
        other = self._hand_over(result, entry, link, first, {})
        return other if self._leads_to_document(other, passed=(entry.id,)) else None

    def _refer(self, entry: CrawlEntry, other: CrawlEntry | None, *, canonical: bool = False) -> None:
        self._referrals[entry.id] = target = other.id if other else None
        self._changes.queue_row(crawldb.save_referrals, Referral(entry.id, target, entry.site_id, canonical))

    def _leads_to_document(self, entry: CrawlEntry, passed: tuple[int, ...] = ()) -> bool:
        """Whether this entry, or one that it gives way to, is a document or has yet to be tried."""
        changes = self._changes
        if entry.id in passed or len(passed) > MAX_REDIRECTS:
            return False
        if entry.status == Status.db_unfetched:
            return not entry.retries
        if entry.status in _FETCHED and any(ad.is_open for ad in changes.ads.load([entry.ad_id])):
            return True
        if entry.id not in self._referrals:
            self._referrals[entry.id] = crawldb.referral(changes.tx, entry.id)
        onward = changes.entries.load([self._referrals[entry.id]])
        return any(self._leads_to_document(other, (*passed, entry.id)) for other in onward)


def _named(result: FetchResult) -> list[str]:
    found = result.found
    others = (result.moved_to, found.canonical if found else None)
    return [*(url for url, _ in (found.links if found else ())), *filter(None, others)]


def _score(result: FetchResult, entry: CrawlEntry) -> float:
    """As it was before the round, so that shares do not depend on which page answered first."""
    return float(result.item.datum.get("score", entry.score))


def _fetched(entry: CrawlEntry, result: FetchResult, *, changed: bool) -> None:
    if entry.signature is not None:
        schedule.adapt(entry, result.item.site, schedule.SHRINK if changed else schedule.GROW)
    entry_answered(entry, result, Status.db_fetched if changed else Status.db_notmodified)
    entry.signature = result.signature or entry.signature
    if changed:
        entry.modified_at = result.at
