"""Records what the pages of a link crawl said. This is Nutch's updatedb: statuses, intervals, scores and outlinks."""

from datetime import timedelta
from functools import partial

from crawler.config.site import Site
from crawler.cycle.counts import Counts
from crawler.lifecycle.on_fetch import entry_answered, entry_failed, note_trouble, record_outlinks
from crawler.lifecycle.removals import RemovalGuard
from crawler.linkcrawl.frontier import Frontier, Link, how_to_allow
from crawler.sources.pages import FetchResult
from crawler.storage.ads import MAX_FAILURES, Ad
from crawler.storage.changes import Changes
from crawler.storage.crawldb import AT_ONCE, CrawlEntry, Status
from crawler.storage.db import Database, as_ids
from crawler.storage.keys import fields_hash

# Nutch's adaptive schedule.
SHRINK, GROW, GROW_WHEN_GONE = 0.8, 1.4, 1.5
SHORTEST, LONGEST = timedelta(minutes=1), timedelta(days=90)
MAX_REDIRECTS = 10

_REDIRECTS = "_redirects_"
"""In metadata: how many redirects in a row led to the entry."""
_FETCHED = (Status.db_fetched, Status.db_notmodified)


class CrawlDbUpdater:
    def __init__(self, changes: Changes, visits: list[FetchResult], counts: Counts) -> None:
        self._changes = changes
        self._visits = visits
        self._counts = counts
        self._guard = RemovalGuard(changes, visits)
        self._frontier = Frontier(changes, counts)
        self._referrals: dict[int, int | None] = {}
        """The entry that each of these visits gave way to."""
        self.closer = self._frontier.closer

    def record(self) -> None:
        changes = self._changes
        changes.entries.load(visit.target.entry_id for visit in self._visits)
        changes.ads.load(visit.target.ad_id for visit in self._visits)
        changes.load_keys(key for visit in self._visits if not visit.target.ad_id and (key := visit.target.entry_id))
        self._frontier.load((visit.target.site, url) for visit in self._visits for url in _named(visit))
        recorded = []
        for visit in self._visits:
            if entry := changes.entries.get(visit.target.entry_id):
                self._counts.add(visit.target.site.name, "fetched")
                self._record(visit, entry, changes.ads.get(entry.ad_id))
                recorded.append(entry)
        if barren := [entry.id for entry in recorded if not self._leads_to_document(entry)]:
            changes.afterwards(partial(_recall_referrers, changes.tx, barren))
        self._frontier.save()
        self._guard.save()

    def _record(self, visit: FetchResult, entry: CrawlEntry, ad: Ad | None) -> None:
        site = visit.target.site
        entry.fetched_at, entry.http_status, entry.reason = visit.at, visit.status, visit.reason
        if ad:
            ad.http_status = visit.status or ad.http_status
        if visit.verdict in ("ok", "unchanged"):
            self._answered(visit, entry, ad)
            return
        self._changes.point("entry", entry.id, visit.pointers)
        if visit.verdict == "redirect":
            self._redirected(visit, entry, ad)
        elif visit.verdict in ("gone", "filtered", "robots"):
            entry_answered(entry, visit, Status.db_gone, _adapt(entry, site, GROW_WHEN_GONE))
            self._counts.add(site.name, "gone" if visit.verdict == "gone" else "filtered")
            self._refer(entry, None)
            self._remove(visit, entry, ad)
        elif visit.verdict == "unreadable" and ad is None:  # an image or a PDF: fetched, and no document
            _fetched(entry, visit, changed=visit.signature != entry.signature)
            self._refer(entry, None)
            self._counts.add(site.name, "not_documents")
        else:
            note_trouble(self._changes, visit, self._counts, ad)
            entry_failed(entry, visit)
            if ad is None and entry.retries >= MAX_FAILURES:
                entry.status = Status.db_gone

    def _remove(self, visit: FetchResult, entry: CrawlEntry, ad: Ad | None) -> None:
        if ad and ad.state == "live" and visit.verdict in ("gone", "redirect"):
            self._guard.gone(ad, entry.reason or "gone")
        elif ad and ad.state != "closed":
            self._changes.end(
                ad, "filtered" if visit.verdict in ("filtered", "robots") else "closed", entry.reason or ""
            )

    def _redirected(self, visit: FetchResult, entry: CrawlEntry, ad: Ad | None) -> None:
        """The target is the same number of hops from a seed, and unlike in Nutch it keeps the score."""
        site, onward = visit.target.site, visit.moved_to or ""
        first = entry.status == Status.db_unfetched
        status = Status.db_redir_temp if visit.status in (302, 303, 307) else Status.db_redir_perm
        entry_answered(entry, visit, status, entry.interval(site.recheck))
        entry.reason = f"redirects to {site.secrets.hide(onward)[:2000]}"
        self._counts.add(site.name, "redirects")
        before = (entry.metadata or {}).get(_REDIRECTS, "0")
        chain = (int(before[:3]) if before.isdecimal() else 0) + 1
        link, other = self._frontier.resolve(site, onward), None
        if link and chain > MAX_REDIRECTS:
            entry.reason += f": more than {MAX_REDIRECTS} redirects"
        elif link and link.key == entry.id:  # the same parameters in another order
            entry.url, entry.status, entry.due = link.url, Status.db_unfetched, AT_ONCE
            entry.metadata = {**(entry.metadata or {}), _REDIRECTS: str(chain)}
            if ad:
                ad.url = ad.link = link.url
            return
        elif link:
            other = self._hand_over(visit, entry, link, first, {_REDIRECTS: str(chain)})
        elif not site.origins.allows(onward) and onward.startswith(("http://", "https://")):
            entry.reason += f": outside the site's origins. {how_to_allow(site, onward)}"
            self._counts.report(site.name, "origin", f"{entry.url} {entry.reason}")
        self._refer(entry, other)
        self._remove(visit, entry, ad)

    def _hand_over(
        self, visit: FetchResult, entry: CrawlEntry, link: Link, first: bool, marks: dict[str, str]
    ) -> CrawlEntry:
        """The entry that stands for this one. If it is new, it takes over what a seed list said of this one."""
        known = self._changes.entries.get(link.key)
        other = self._frontier.reach(visit.target.site, entry, link, entry.hops, _score(visit, entry), first)
        if known is None:
            kept = {key: value for key, value in (entry.metadata or {}).items() if not key.startswith("_")}
            other.metadata = kept | marks or None
            other.interval_s, other.fixed_interval = entry.interval_s, entry.fixed_interval
        return other

    def _answered(self, visit: FetchResult, entry: CrawlEntry, ad: Ad | None) -> None:
        changes, site, found = self._changes, visit.target.site, visit.found
        first = entry.signature is None
        if ad is None:
            ad = changes.by_key(entry.id) or changes.create(
                entry.site_id, entry.id, entry.url, entry.url, visit.at, backlog=True
            )
            ad.entry_id, ad.http_status, entry.ad_id = entry.id, visit.status, ad.id
        self._guard.answered(ad)
        edited = found is not None and fields_hash(found.fields) != ad.content_hash
        # An imported entry has no fields to compare, but its signature is the same MD5 as ours.
        differs = visit.signature != entry.signature if ad.content_hash is None else edited
        changed = found is not None and (differs or first or entry.status not in _FETCHED)
        _fetched(entry, visit, changed=changed)
        self._counts.add(site.name, "unchanged", not changed)
        if found is None:
            return
        canonical = None if found.noindex else self._canonical(visit, entry, first)
        self._refer(entry, canonical, canonical=True)
        if found.noindex or canonical:
            entry.reason = f"its canonical URL is {canonical.url}" if canonical else "it says noindex"
            self._counts.add(site.name, "filtered", changes.end(ad, "filtered", entry.reason))
            ad.content_hash = fields_hash(found.fields)
        elif edited or ad.state != "live":
            if ad.state == "live":
                changes.note(ad, "edited", f"HTTP {visit.status}")
            changes.store_fields(ad, found.fields, visit.at)
        changes.point("good", ad.id, visit.pointers)
        changes.point("entry", entry.id, ())
        record_outlinks(changes, site, ad, found.links)
        self._frontier.follow(site, entry, found.links, _score(visit, entry), first)

    def _canonical(self, visit: FetchResult, entry: CrawlEntry, first: bool) -> CrawlEntry | None:
        """A page gives way to its canonical URL, unless that has no document to offer."""
        assert visit.found
        link = self._frontier.resolve(visit.target.site, visit.found.canonical) if visit.found.canonical else None
        if link is None or link.key == entry.id:
            return None
        other = self._hand_over(visit, entry, link, first, {})
        return other if self._leads_to_document(other, passed=(entry.id,)) else None

    def _refer(self, entry: CrawlEntry, other: CrawlEntry | None, *, canonical: bool = False) -> None:
        self._referrals[entry.id] = target = other.id if other else None
        self._changes.later(
            "crawldb.save_referrals", entry_id=entry.id, target=target, site_id=entry.site_id, canonical=canonical
        )

    def _leads_to_document(self, entry: CrawlEntry, passed: tuple[int, ...] = ()) -> bool:
        """Whether this entry, or one that it gives way to, is a document or has yet to be tried."""
        changes = self._changes
        if entry.id in passed or len(passed) > MAX_REDIRECTS:
            return False
        if entry.status == Status.db_unfetched:
            return not entry.retries
        if entry.status in _FETCHED and any(ad.state in ("new", "live") for ad in changes.ads.load([entry.ad_id])):
            return True
        if entry.id not in self._referrals:
            self._referrals[entry.id] = changes.tx.value("crawldb.referral", id=entry.id)
        onward = changes.entries.load([self._referrals[entry.id]])
        return any(self._leads_to_document(other, (*passed, entry.id)) for other in onward)


def _recall_referrers(tx: Database, ids: list[int]) -> None:
    tx.run("crawldb.recall_referrers", ids=as_ids(ids))


def _named(visit: FetchResult) -> list[str]:
    found = visit.found
    others = (visit.moved_to, found.canonical if found else None)
    return [*(url for url, _ in (found.links if found else ())), *filter(None, others)]


def _score(visit: FetchResult, entry: CrawlEntry) -> float:
    """As it was before the round, so that shares do not depend on which page answered first."""
    return float(visit.target.datum.get("score", entry.score))


def _fetched(entry: CrawlEntry, visit: FetchResult, *, changed: bool) -> None:
    site = visit.target.site
    wait = entry.interval(site.recheck) if entry.signature is None else _adapt(entry, site, SHRINK if changed else GROW)
    entry_answered(entry, visit, Status.db_fetched if changed else Status.db_notmodified, wait)
    entry.signature = visit.signature or entry.signature
    if changed:
        entry.modified_at = visit.at


def _adapt(entry: CrawlEntry, site: Site, factor: float) -> timedelta:
    interval = entry.interval(site.recheck)
    if not entry.fixed_interval and interval:
        interval = min(max(interval * factor, min(SHORTEST, interval)), max(LONGEST, interval))
        entry.interval_s = interval.total_seconds()
    return interval
