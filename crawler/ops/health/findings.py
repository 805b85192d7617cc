"""Says in plain words why a site is late, and what else is wrong with it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import starmap

from crawler.config.errors import BrokenFile
from crawler.config.marks import marks_of
from crawler.config.patches import patched, selectors_digest
from crawler.config.phrases import counted, one_line, span
from crawler.config.site import Site
from crawler.ops.health import trends
from crawler.ops.health.closing import closing_troubles
from crawler.ops.health.countries import country_troubles
from crawler.ops.health.fills import lost_fields, marks_in
from crawler.ops.health.repairs import SELECTOR_TROUBLES, about_repair, is_offered
from crawler.storage import freshness, repairs, replays
from crawler.storage.db import Database
from crawler.storage.freshness import ListTrouble, SiteMeasures
from crawler.storage.segments import Role
from crawler.storage.sites import Note

COUNT_UP_TO = 1000

Load = Callable[[], Site | None]
"""Gives a site's definition. That may cost a file, so it is called only for a site in trouble."""

_LIST_TROUBLES = {
    "blocked": "The list is blocked",
    "broken": "The list yields no items",
    "http": "The list answers with an error",
    "network": "The site cannot be reached",
    "robots": "robots.txt bars the list",
    "origin": "The list leads to another host",
    "refused": "The list is refused",
    "session": "The site cannot be entered",
    "middleware": "The list cannot be fetched",
    "spider": "The spider fails",
    "paused": "The host is being left alone",
}
_WITH_A_PAGE = ("blocked", "broken", "http", "spider")
_FETCH_TROUBLES = ("blocked", "trouble", "unreadable", "robots", "origin", "refused")
_REPLAY = "Its selectors have changed since, so a replay is needed"
_NOTES = {
    "depth": "Ads were missed",
    "total": "A sweep was incomplete",
    "run": "The spider's run has gaps",
    "hosts": "Rendering is incomplete",
    "rows": "Ads were missed",
    "origin": "Ads lie on another host",
}


@dataclass(frozen=True)
class Finding:
    kind: str
    message: str
    page: str | None = None
    """A stored page that shows it, as ROLE/OWNER."""
    has_repair: bool = False
    """One that mends it has been proved, and is not in use."""


def finding(kind: str, message: str, page: str | None = None) -> Finding:
    line = one_line(message)
    return Finding(kind, line if line.endswith((".", "?", "…")) else f"{line}.", page)


class SiteDiagnoser:
    """Loads what all sites need in a few queries, and asks further only about a site that is in trouble."""

    def __init__(self, db: Database, now: datetime, site_ids: Sequence[int]) -> None:
        self._db = db
        self._now = now
        self._lists: defaultdict[int, dict[str, ListTrouble]] = defaultdict(dict)
        for row in freshness.list_troubles(db):
            self._lists[row.site_id][row.trouble] = row
        self._notes: defaultdict[int, list[Note]] = defaultdict(list)
        for note in freshness.notes(db, now - timedelta(hours=24)):
            self._notes[note.site_id].append(note)
        self._repairs = repairs.of_sites(db, site_ids)
        self._held = freshness.held(db, COUNT_UP_TO)
        self._countries = country_troubles(db, site_ids)
        self.closing = freshness.closing(db, now)
        self.extractions = freshness.extractions(db, site_ids, now)
        self._fetches = freshness.fetches(db, self._notes, now)

    def is_unscanned(self, row: SiteMeasures) -> bool:
        return self._lists[row.site_id].keys() == {"unscanned"}

    def overdue(self, row: SiteMeasures) -> int:
        """A link crawl's URLs that have been due for longer than the target, or have never been fetched."""
        before = self._now - timedelta(seconds=row.target_s)
        return freshness.overdue(self._db, row.site_id, before, COUNT_UP_TO)

    def findings(self, row: SiteMeasures, site: Load, of_region: Sequence[Finding]) -> tuple[Finding, ...]:
        """The likeliest cause first. `row` is the site's measures, and `of_region` what holds up all its sites."""
        if row.state == "disabled":
            return ()
        if row.file_problem:
            return (finding("file", f"Its definition cannot be used: {row.file_problem}"),)
        late = row.staleness_s is not None and row.staleness_s * 3 >= row.target_s * 2
        found = [*(of_region if late else ()), *self._of_lists(row), *self._set_aside(row, site)]
        if late and not of_region:
            found += self._delays(row)
        found += self._unsorted(row, site)
        if late and not found:
            found.append(self._unexplained(row))
        stalled = bool(found or of_region)
        found += (*self._wave(row, site), *self._drops(row, site), *self._noted(row, site))
        found += starmap(finding, self._countries[row.site_id])
        if closing := self.closing.get(row.site_id):
            its = site() if closing.lingering or closing.learned_params else None
            found += starmap(finding, closing_troubles(closing, its, row.target_s, stalled=stalled))
        return tuple(self._with_repair(row, site, found))

    def _with_repair(self, row: SiteMeasures, site: Load, found: list[Finding]) -> list[Finding]:
        repair = self._repairs.get(row.site_id)
        trouble = next((one for one in found if one.kind in SELECTOR_TROUBLES), None)
        if not (repair and (trouble or repair.patch) and (its := site())):
            return found
        added, alone = about_repair(repair, its, row.region)
        if added and trouble:
            message = f"{trouble.message} {one_line(added)}"
            found[found.index(trouble)] = replace(trouble, message=message, has_repair=is_offered(repair, its))
        elif added and repair.patch and not alone:
            alone = added
        return [*found, finding("repair", alone)] if alone else found

    def _ago(self, moment: datetime) -> str:
        return span((self._now - moment).total_seconds())

    def _page(self, owner: int | None, *roles: Role) -> str | None:
        role = owner and freshness.stored_role(self._db, owner, roles)
        return f"{role}/{owner}" if role else None

    def _of_lists(self, row: SiteMeasures) -> Iterator[Finding]:
        for kind, first in self._lists[row.site_id].items():
            if first.problem and kind != "unsorted":
                others = f" (and {counted(first.lists - 1, 'other list')})" if first.lists > 1 else ""
                page = self._page(first.id, "trouble") if kind in _WITH_A_PAGE else None
                yield finding(kind, f"{_LIST_TROUBLES.get(kind, 'The list fails')}{others}: {first.problem}", page)

    def _set_aside(self, row: SiteMeasures, site: Load) -> Iterator[Finding]:
        if row.kind == "board" and row.recent_set_aside * 2 > row.recent_ads:
            message = f"{row.recent_set_aside} of its last {counted(row.recent_ads, 'new ad')} were set aside"
            ad = freshness.last_set_aside(self._db, row.site_id)
            page = self._page(ad.id, "failed", "list") if ad else None
            if (today := self._changed_since_unreadable(row, site)) and not self._was_replayed(row, today):
                yield finding("replay", f"{message}. {_REPLAY}", page)
            else:
                yield finding("set_aside", f"{message}: {ad.reason}" if ad else message, page)

    def _changed_since_unreadable(self, row: SiteMeasures, site: Load) -> str | None:
        """Today's marks, if the last page that failed could not be read, and was tried with other selectors."""
        note = next((note for note in self._notes[row.site_id] if note.kind in _FETCH_TROUBLES), None)
        then = next((marks_in(run) for run in self._fetches.get(row.site_id, ()) if run.get("failed")), None)
        today = (
            marks_of(its) if note and note.kind == "unreadable" and then and (its := self._as_read(row, site)) else then
        )
        return today if today != then else None

    def _as_read(self, row: SiteMeasures, load: Load) -> Site | None:
        """With the repair that is in use."""
        site, repair = load(), self._repairs.get(row.site_id)
        if site and repair and repair.in_use and repair.patch and repair.selectors == selectors_digest(site):
            with suppress(BrokenFile):
                return patched(site, repair.patch) if site.repair == "auto" else site
        return site

    def _was_replayed(self, row: SiteMeasures, marks: str) -> bool:
        return replays.replayed_with(self._db, row.site_id) == marks

    def _is_late(self, row: SiteMeasures, since: datetime | None) -> bool:
        return since is not None and (self._now - since).total_seconds() * 3 >= row.target_s * 2

    def _delays(self, row: SiteMeasures) -> Iterator[Finding]:
        advice = f"`freshcrawl plan {row.region}` says what to change"
        if row.waiting_since and self._is_late(row, row.waiting_since):
            waiting = freshness.waiting(self._db, row.site_id, COUNT_UP_TO)
            ads = f"{counted(waiting.ads, 'new ad', COUNT_UP_TO)} waited for up to {self._ago(row.waiting_since)}"
            if not waiting.downloads:
                yield finding("waiting", f"{ads} to be indexed. See the steps after linkpage")
            elif waiting.reason:
                yield finding("waiting", f"{ads} to be downloaded: {waiting.reason}")
            else:
                yield finding("waiting", f"{ads} to be downloaded. {advice}")
        lists = self._lists[row.site_id]
        if (gap := lists.get("gap")) and self._is_late(row, gap.scanned_at):
            yield finding("behind", f"The scans of {gap.url} run out of `budget` before they catch up. {advice}")
        if unscanned := lists.get("unscanned"):
            yield finding("behind", f"{counted(unscanned.lists, 'list')} never had a scan, such as {unscanned.url}")

    def _unexplained(self, row: SiteMeasures) -> Finding:
        stalest = self._lists[row.site_id].get("none")
        return finding(
            "behind",
            f"{stalest.url if stalest else 'The list'} was last scanned {span(row.staleness_s)} ago. Check that the "
            f"DAG crawl_{row.region} is not paused, and see `freshcrawl plan {row.region}`",
        )

    def _unsorted(self, row: SiteMeasures, site: Load) -> Iterator[Finding]:
        if first := self._lists[row.site_id].get("unsorted"):
            every = f", every {span(its.sweep.total_seconds())}" if (its := site()) else ""
            message = (
                f"The list is not in date order: {first.url}. Only sweeps find all its new ads{every}. "
                "Use a start URL that sorts by date, or shorten `sweep`"
            )
            yield finding("unsorted", message, self._page(first.id, "scan"))

    def _wave(self, row: SiteMeasures, site: Load) -> Iterator[Finding]:
        note = next((note for note in self._notes[row.site_id] if note.kind in _FETCH_TROUBLES), None)
        if note and (wave := trends.failure_wave(self._fetches.get(row.site_id, ()))):
            did = {"blocked": "were blocked", "unreadable": "could not be read"}.get(note.kind, "failed")
            usual = f", against {wave.before.rate:.0%} before" if wave.before.whole else ""
            message = f"{wave.recent.part:,} of the last {wave.recent.whole:,} detail pages {did}{usual}"
            if not (today := self._changed_since_unreadable(row, site)):
                yield finding("errors", f"{message}: {note.message}", self._page(note.ad_id, "failed"))
            elif not self._was_replayed(row, today):
                yield finding("replay", f"{message}. {_REPLAY}", self._page(note.ad_id, "failed"))

    def _drops(self, row: SiteMeasures, site: Load) -> Iterator[Finding]:
        for lost in lost_fields(
            self._db, row.site_id, self.extractions.get(row.site_id, ()), lambda: self._as_read(row, site)
        ):
            example = freshness.last_without(self._db, row.site_id, lost.field)
            yield finding(lost.kind, lost.message, self._page(example, "good", "list"))

    def _noted(self, row: SiteMeasures, site: Load) -> Iterator[Finding]:
        if held := self._held.get(row.site_id):
            yield finding(
                "held",
                f"Most rechecks say that their ads are gone, so it holds {counted(held, 'removal', COUNT_UP_TO)}. "
                f"If they really are gone, run `freshcrawl release {row.region} {row.site}`",
            )
        # A trouble that lasts is noted again by the next sweep at the latest.
        lasts = max(timedelta(hours=1), 2 * its.sweep if self._notes[row.site_id] and (its := site()) else timedelta())
        for note in self._notes[row.site_id]:
            if note.kind in _NOTES and note.at > self._now - lasts:
                yield finding(note.kind, f"{_NOTES[note.kind]} ({self._ago(note.at)} ago): {note.message}")
