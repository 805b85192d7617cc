"""The story of a URL that has an ad's row."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from crawler.config import clock
from crawler.config.site import Site
from crawler.ops.why.story import Standing, Story
from crawler.storage import ads, crawldb, why
from crawler.storage.ads import Ad, State
from crawler.storage.crawldb import CrawlEntry
from crawler.storage.db import Database
from crawler.storage.documents import public_url
from crawler.storage.downloads import Priority
from crawler.storage.why import AdProgress, Event


def next_fetch(entry: CrawlEntry | None) -> datetime | None:
    return max(entry.due, clock.now()) if entry and entry.due else None


def until(due: datetime) -> str:
    return "the next cycle" if due <= clock.now() else clock.iso(due)


def answer(status: int | None, reason: str | None) -> str | None:
    code = f"HTTP {status}" if status else None
    return ", ".join(dict.fromkeys(filter(None, (code, reason)))) or None


def replay_command(region: str, site: str, first_seen: datetime) -> str:
    """For an ad and those of its site that came after it, since a broken selector rarely costs only one."""
    ends = clock.now() + timedelta(seconds=1)  # --to is not included, and is cut to whole seconds
    window = f"--from {clock.iso(first_seen)} --to {clock.iso(ends)}"
    return f"freshcrawl backfill {region} --site {site} --mode replay {window}"


def ad_story(db: Database, region: str, site: Site, ad: Ad) -> Story:
    entry, winner = crawldb.get(db, ad.entry_id), ads.get(db, ad.copy_of) if ad.is_live else None
    progress = why.progress(db, region, ad.id)
    status, summary = _standing(db, ad, winner, progress)
    return Story(
        public_url(ad.url, ad.link, ad.board_id),
        region,
        site.name,
        status,
        summary,
        ad_id=ad.id,
        title=progress.title or ad.listed.get("title"),
        copy_of=public_url(winner.url, winner.link, winner.board_id) if winner else None,
        next_fetch=next_fetch(entry) if site.has_detail_pages else None,
        notes=tuple(_notes(db, region, site, ad, entry, progress)),
        events=tuple(sorted(_events(db, site, ad, entry, progress), key=lambda event: event.at)),
    )


def _standing(db: Database, ad: Ad, winner: Ad | None, progress: AdProgress) -> tuple[Standing, str]:
    if not ad.is_open:
        standing: Standing = "closed" if ad.is_closed else "filtered" if ad.state is State.FILTERED else "set_aside"
        return standing, f"Not searchable: {standing.replace('_', ' ')}: {ad.reason}"
    if winner:
        site = why.site_name(db, winner.site_id)
        return "copy", f"Not searchable by itself: it is a copy (duplicate) of {winner.url} on the site {site}"
    if ad.sent_revision is not None:
        return "searchable", f"Searchable, as document {ad.id}"
    step = progress.step or "linkpage"
    backlog = ", as backlog behind new ads" if (progress.download or 0) >= Priority.BACKLOG else ""
    failure = f". The last try failed: {ad.reason}" if ad.reason else ""
    return "waiting", f"Not searchable yet: it is waiting for the step {step}{backlog}{failure}"


def _notes(
    db: Database, region: str, site: Site, ad: Ad, entry: CrawlEntry | None, progress: AdProgress
) -> Iterator[str]:
    if removal := why.removal(db, ad.id):
        yield f"Its page says that it is gone ({removal.reason}). " + (
            "The removal is held, because most of the site's rechecks say so. "
            f"To apply it, run `freshcrawl release {region} {site.name}`."
            if removal.held
            else "The step fetch decides on its removal."
        )
    if ad.is_live and entry and entry.failing_since:
        yield f"Its rechecks have failed since {clock.iso(entry.failing_since)}: {entry.reason}"
    if ad.sent_revision is not None and progress.step:
        change = "A newer version" if ad.is_live and ad.copy_of is None else "Its removal from Solr"
        yield f"{change} is waiting for the step {progress.step}."
    if ad.is_live and ad.sent_revision is not None and ad.reason:
        yield f"An older version is shown. {ad.reason}"
    if ad.state is State.SET_ASIDE and ad.http_status == 200 and not ad.failures:
        yield f"Mend the selectors; then `{replay_command(region, site.name, ad.first_seen)}` reads its page again."
    if ad.is_live and site.spider:
        yield "The site's sweeps recheck it. Its events show only the readings that changed it."
    if ad.absent:
        yield "The site's lists no longer show it."
    if ad.valid_through:
        yield f"It closes at {clock.iso(ad.valid_through)}, its valid_through."
    if progress.copies:
        yield f"It also stands for its copies: {', '.join(progress.copies)}"


def _events(db: Database, site: Site, ad: Ad, entry: CrawlEntry | None, progress: AdProgress) -> Iterator[Event]:
    yield Event(ad.first_seen, "seen", progress.list_url and f"on the list {progress.list_url}")
    rechecked = entry.fetched_at if entry and entry.fetched_at != ad.fetched_at else None
    if ad.fetched_at and not site.has_detail_pages:
        yield Event(ad.fetched_at, "read", "by its spider" if site.spider else "from its list entry")
    elif ad.fetched_at:
        # The row holds the latest status only. Fields come from nothing but a good answer.
        status = 200 if ad.content_hash is not None else None if rechecked else ad.http_status
        yield Event(ad.fetched_at, "fetched", answer(status, None))
    if entry and rechecked:
        yield Event(rechecked, "rechecked", answer(entry.http_status, entry.reason))
    if ad.classified_at:
        yield Event(ad.classified_at, "classified")
    yield from why.events(db, ad.id)
    if progress.searchable_at and progress.searchable_at != ad.merged_at:
        yield Event(progress.searchable_at, "merged", "the job became searchable")
    if ad.merged_at:
        yield Event(ad.merged_at, "merged", "out of the index" if ad.sent_revision is None else "into the index")
