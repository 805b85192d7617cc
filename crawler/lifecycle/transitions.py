"""An ad's state machine. Nothing else writes `state`, `cause`, `reason` or `closed_at`.

To add a reason for closing an ad, add a Cause, and call `withdraw` with it where the evidence turns up.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import partial

from crawler.lifecycle import schedule
from crawler.storage import ads, list_pages
from crawler.storage.ads import Ad, Content, Event, State
from crawler.storage.changes import Changes
from crawler.storage.downloads import Priority
from crawler.storage.keys import fields_hash

MAX_FAILURES = 3
"""Of downloading, classifying or indexing. Then an ad that is not searchable is set aside."""
KEPT_OUT = (State.FILTERED, State.SET_ASIDE)
KEPT_FIELDS = ("company", "location", "description")
"""An edit may drop a salary or a date. When one of these goes, it is far likelier that a selector broke."""

_ANY = frozenset(State) - {State.MERGED}
_NOT_LIVE = _ANY - {State.LIVE}
"""Trouble never takes a live ad out of search."""
_CLASSIFIABLE = frozenset({State.NEW, State.LIVE, State.SET_ASIDE})


@dataclass(frozen=True)
class Rule:
    to: State
    allowed_from: frozenset[State]
    wording: str = "{}"
    """The ad's `reason`, with the evidence in place of {}."""


class Cause(StrEnum):
    """Why an ad is in its state. The values are stored, so they never change; the wordings may."""

    rule: Rule

    def __new__(cls, value: str, rule: Rule | None = None) -> "Cause":
        assert rule
        cause = str.__new__(cls, value)
        cause._value_, cause.rule = value, rule
        return cause

    LISTED = "listed", Rule(State.NEW, _NOT_LIVE)
    READ = "read", Rule(State.NEW, _NOT_LIVE)
    READMITTED = "readmitted", Rule(State.NEW, frozenset({State.FILTERED, State.SET_ASIDE}))

    CLASSIFIED = "classified", Rule(State.LIVE, _CLASSIFIABLE)

    GONE = "gone", Rule(State.CLOSED, _ANY)
    VALID_THROUGH = "valid_through", Rule(State.CLOSED, _CLASSIFIABLE, "its valid_through has passed")
    UNLISTED = "unlisted", Rule(State.CLOSED, _ANY, "two complete sweeps of its list missed it")
    UNLISTED_AND_FAILING = (
        "unlisted_and_failing",
        Rule(
            State.CLOSED,
            frozenset({State.LIVE}),
            "a complete sweep missed it, and its page has failed for a day: {}",
        ),
    )
    UNLISTED_FOR_LONG = (
        "unlisted_for_long",
        Rule(State.CLOSED, _CLASSIFIABLE, "complete sweeps of its list have missed it for longer than `unlisted`"),
    )
    MAX_AGE = "max_age", Rule(State.CLOSED, _ANY, "no list has shown it for longer than `max_age`")
    RELEASED = "released", Rule(State.CLOSED, _ANY, "it left its list with most others, and `release` was run")
    COPY_CLOSED = "copy_closed", Rule(State.CLOSED, frozenset({State.LIVE}), "its site's file is gone, and {}")
    BLOCKED = "blocked", Rule(State.CLOSED, _ANY, "it is kept out by {}")
    UNBLOCKED = (
        "unblocked",
        Rule(
            State.CLOSED, frozenset({State.CLOSED, State.PURGED}), "block {} was lifted, and it is yet to be read again"
        ),
    )
    FORGOTTEN = "forgotten", Rule(State.CLOSED, _ANY, "its site is being forgotten")

    RETENTION = "retention", Rule(State.PURGED, frozenset({State.CLOSED, State.PURGED}))
    SAME_PAGE = "same_page", Rule(State.MERGED, _ANY, "it is the same page as the ad first seen at {}")

    URL_FILTER = "url_filter", Rule(State.FILTERED, _ANY)
    ROBOTS = "robots", Rule(State.FILTERED, _ANY)
    NOINDEX = "noindex", Rule(State.FILTERED, _ANY, "it says noindex")
    CANONICAL = "canonical", Rule(State.FILTERED, _ANY, "its canonical URL is {}")
    OUTSIDE_WINDOW = (
        "outside_window",
        Rule(State.FILTERED, _CLASSIFIABLE, "a backfill found it, and it was not posted in that backfill's window"),
    )
    ELSEWHERE = "elsewhere", Rule(State.FILTERED, _ANY, "it is in another country: {}")
    NO_COUNTRY = "no_country", Rule(State.FILTERED, _ANY, "its board is shared, and its country is not known: {}")

    DOWNLOAD_FAILED = "download_failed", Rule(State.SET_ASIDE, _NOT_LIVE)
    UNREADABLE = "unreadable", Rule(State.SET_ASIDE, _NOT_LIVE)
    ORIGIN = "origin", Rule(State.SET_ASIDE, _NOT_LIVE, "outside the site's origins. To allow it, add `{}`")
    CLASSIFIER_FAILED = "classifier_failed", Rule(State.SET_ASIDE, _NOT_LIVE, "the classifier failed: {}")
    REJECTED = "rejected", Rule(State.SET_ASIDE, frozenset({State.LIVE}), "Solr rejected it: {}")

    def describe(self, evidence: str = "") -> str:
        return self.rule.wording.format(evidence)


BY_COUNTRY = (Cause.ELSEWHERE, Cause.NO_COUNTRY)

_EVENTS = {
    State.CLOSED: Event.CLOSED,
    State.MERGED: Event.CLOSED,
    State.FILTERED: Event.FILTERED,
    State.SET_ASIDE: Event.SET_ASIDE,
}


class IllegalTransition(Exception):
    """A fault in the caller. The ad is as it was."""


def _check(ad: Ad, cause: Cause, *targets: State) -> None:
    if cause.rule.to not in targets or ad.state not in cause.rule.allowed_from:
        raise IllegalTransition(f"Ad {ad.id} is {ad.state}, and cannot become {targets[0]} as {cause}.")


def _open(changes: Changes, ad: Ad, cause: Cause, to: State) -> None:
    _check(ad, cause, to)
    ad.state, ad.cause, ad.reason, ad.closed_at = to, None, None, None
    changes.restore(ad)


def is_blocked(ad: Ad) -> bool:
    """Then only `unblock` and `purge` change it. The other transitions pass it over."""
    return ad.cause == Cause.BLOCKED


def block(changes: Changes, ad: Ad, which: str) -> bool:
    """Returns whether it was not blocked before."""
    if ad.state is State.MERGED:
        return False
    is_news, ad.cause = not is_blocked(ad), None
    withdraw(changes, ad, Cause.BLOCKED, which)
    if is_news:
        changes.add_event(ad, Event.BLOCKED, which)
    return is_news


def unblock(changes: Changes, ad: Ad, block_id: str) -> None:
    """The next list that shows it takes it for one that came back."""
    _check(ad, Cause.UNBLOCKED, State.CLOSED)
    ad.cause, ad.reason = Cause.UNBLOCKED, Cause.UNBLOCKED.describe(block_id)
    ad.listed_hash, ad.missed_at = None, ad.missed_at or changes.now
    changes.add_event(ad, Event.UNBLOCKED, f"block {block_id}")


def create(changes: Changes, site_id: int, key: int, url: str, link: str, at: datetime, *, backlog: bool) -> Ad:
    ad = changes.ads.add(Ad(changes.new_id(), site_id, State.NEW, url, link, at, backlog))
    changes.add_key(key, ad)
    return ad


def download(changes: Changes, ad: Ad, cause: Cause, priority: Priority) -> None:
    """Sends the ad to the step linkpage."""
    if not is_blocked(ad):
        _open(changes, ad, cause, State.NEW)
        changes.queue_download(ad, priority)


def store_fields(
    changes: Changes, ad: Ad, raw: Mapping[str, str], at: datetime, read_at: datetime | None = None
) -> None:
    """Makes these the ad's fields, and sends it to be classified. A live ad stays in search meanwhile."""
    if is_blocked(ad):
        return
    if not ad.is_live:
        _open(changes, ad, Cause.READ, State.NEW)
    ad.content_hash, ad.fetched_at, ad.failures = fields_hash(raw), at, 0
    changes.save_content(Content.of(ad.id, raw, read_at or at))
    changes.enqueue("classify", ad)


def readmit(changes: Changes, ad: Ad) -> None:
    """For an ad that was kept out, and has its fields. The caller classifies it."""
    _open(changes, ad, Cause.READMITTED, State.NEW)


def classify_again(changes: Changes, ad: Ad) -> None:
    readmit(changes, ad)
    changes.enqueue("classify", ad)


def go_live(changes: Changes, ad: Ad, valid_through: datetime | None) -> None:
    _open(changes, ad, Cause.CLASSIFIED, State.LIVE)
    ad.valid_through = valid_through
    send_on(changes, ad)


def send_on(changes: Changes, ad: Ad) -> None:
    """To the crawldb if it has no entry yet, else to the index."""
    changes.enqueue("write_urls" if ad.entry_id is None else "index", ad)


def withdraw(changes: Changes, ad: Ad, cause: Cause, evidence: str = "") -> bool:
    """Takes the ad out of the flow, and out of the index. Returns whether its state changed."""
    if is_blocked(ad):
        return False
    _check(ad, cause, *_EVENTS)
    to = State.PURGED if (ad.state, cause.rule.to) == (State.PURGED, State.CLOSED) else cause.rule.to
    changed, was_indexed = ad.state is not to, ad.is_live or ad.sent_revision is not None
    ad.state, ad.cause, ad.reason, ad.valid_through = to, cause, cause.describe(evidence), None
    if changed:
        if cause is not Cause.BLOCKED:
            changes.add_event(ad, _EVENTS[to], ad.reason)
        ad.closed_at = changes.now if ad.is_closed else None
        if ad.is_closed and not ad.absent:  # its list may go on showing it, and it may come back
            changes.queue_row(list_pages.reread_by, list_pages.Reread(ad.site_id, changes.now, after_a_sweep=True))
    changes.withdraw(ad)
    schedule.retire_if_dead(changes, ad)
    if was_indexed:
        changes.enqueue("index", ad)
    return changed


def mark_listed(changes: Changes, ad: Ad) -> None:
    if ad.absent:
        _rank_again(changes, ad)
    ad.absent, ad.missed_at, ad.held_until = False, None, None


def _rank_again(changes: Changes, ad: Ad) -> None:
    """Among copies, a listed one wins."""
    if ad.is_live:
        changes.queue_row(ads.queue_if_grouped, ad.id)


def mark_absent(changes: Changes, ad: Ad, at: datetime, held_until: datetime | None) -> None:
    """A complete sweep has missed it. With nothing to show it, even the row of a purged ad can go in time."""
    ad.absent, ad.missed_at, ad.held_until = True, at, held_until
    _rank_again(changes, ad)
    if ad.state is State.PURGED:
        ad.closed_at = ad.closed_at or changes.now
    schedule.retire_if_dead(changes, ad)


def purge(ad: Ad) -> None:
    """The caller drops its pages. It keeps the cause for which it closed."""
    _check(ad, Cause.RETENTION, State.PURGED)
    ad.state, ad.closed_at = State.PURGED, None
    ad.listed = {name: value for name, value in ad.listed.items() if name not in ("description", "description_html")}


def merge_ads(changes: Changes, kept: Ad, dropped: Ad) -> None:
    """Makes one ad of two rows that turn out to be the same page."""
    # Pair by pair, since the kept one may be dropped in turn before the changes are saved.
    changes.after_save(partial(ads.hand_over, changes.tx, dropped.id, kept.id))
    if dropped.missed_at is None and not dropped.absent:
        mark_listed(changes, kept)
    dropped.absent = True
    withdraw(changes, dropped, Cause.SAME_PAGE, kept.url)
    if not kept.is_live:
        schedule.make_due(changes, kept)


def note_failure(changes: Changes, ad: Ad, cause: Cause, event: Event, evidence: str) -> str:
    """A try failed, and the ad stays as it is for another. Returns the reason."""
    ad.cause, ad.reason = cause, cause.describe(evidence)
    changes.add_event(ad, event, ad.reason)
    return ad.reason


def clear_failure(ad: Ad) -> None:
    if ad.is_open:
        ad.cause, ad.reason, ad.failures = None, None, 0
