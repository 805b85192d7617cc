"""Says which fields a site's ads have lost, and whether a selector is to blame or a replay is needed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from crawler.config import marks
from crawler.config.phrases import counted
from crawler.config.site import Site
from crawler.ops.health import trends
from crawler.ops.health.trends import Change, Run, Share
from crawler.storage import replays
from crawler.storage.db import Database

_STORED_ADS = 200
_CHANCE = 0.1
"""By so much may the stored ads fall short of the earlier rate, and count as whole."""


@dataclass(frozen=True)
class LostField:
    kind: str
    field: str
    message: str


def marks_in(run: Run) -> str | None:
    """None for a run of an earlier release."""
    return next((name.removeprefix(marks.COUNTED_AS) for name in run if name.startswith(marks.COUNTED_AS)), None)


def _read_with(its: str, field: str, runs: Sequence[Run]) -> list[Run]:
    """The newest runs that read the field as these marks say."""
    wanted = marks.of_field(its, field)
    return list(takewhile(lambda run: marks.of_field(marks_in(run) or its, field) == wanted, runs))


def _suspects(runs: Sequence[Run]) -> dict[str, Change]:
    """Fields that are lost now, and those that were until their selectors changed."""
    drops = dict(trends.fill_drops(runs))
    newest = marks_in(runs[0]) if runs else None
    if newest and not all(marks.COUNTED_AS + newest in run for run in runs):
        for field in trends.fields(runs):
            if drop := trends.fill_drop(runs[len(_read_with(newest, field, runs)) :], field):
                drops.setdefault(field, drop)
    return drops


def lost_fields(
    db: Database, site_id: int, runs: Sequence[Run], load: Callable[[], Site | None]
) -> Iterator[LostField]:
    for field, drop in _suspects(runs).items():
        site = load()
        today = marks.marks_of(site) if site else ""
        current = _read_with(today, field, runs) if site else runs
        now = sum((Share(run.get(f"filled:{field}", 0), run.get("extracted", 0)) for run in current), Share())
        if len(current) == len(runs) or trends.fill_drop(current, field):
            yield _blame(site, field, drop)
        elif now.whole >= trends.FEWEST and now.rate * 2 < drop.before.rate:
            yield _blame(site, field, Change(now, drop.before))
        elif old := trends.fill_drop(older := runs[len(current) :], field):
            stored = replays.stored_fill(db, site_id, field, older[0]["at"], min(old.recent.whole, _STORED_ADS))
            if stored.ads - stored.without >= stored.ads * (old.before.rate - _CHANCE):
                continue
            was_tried = marks.of_field(stored.replayed_with or "", field) == marks.of_field(today, field)
            if was_tried and stored.newest_still_lack:
                yield _blame(site, field, Change(Share(stored.ads - stored.without, stored.ads), old.before))
            else:
                ads = counted(stored.without, "live ad", _STORED_ADS)
                message = f"`{field}` is missing from {ads}. Its selector has changed since, so a replay is needed"
                yield LostField("replay", field, message)


def _blame(site: Site | None, field: str, drop: Change) -> LostField:
    message = (
        f"`{field}` is filled in {drop.recent.rate:.0%} of the last {drop.recent.whole:,} ads, "
        f"against {drop.before.rate:.0%} before{_source(site, field)}"
    )
    return LostField("fill_rate", field, message)


def _source(site: Site | None, field: str) -> str:
    if site is None:
        return ""
    from crawler.extraction.rules import describe

    rules = site.detail_fields.get(field, ()) + site.list_fields.get(field, ())
    return f". Check the selector {describe(rules)}" if rules else ". It has no selector: check the page's JobPosting"
