"""Between a proof and Postgres: what is known of a site, and keeping what was proved."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING

from crawler.config import clock
from crawler.config.patches import selectors_digest
from crawler.config.phrases import one_line
from crawler.config.site import Site
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.extraction.records import Page
from crawler.fetching.results import Postponed
from crawler.repair import editing
from crawler.repair.examples import Unproved
from crawler.repair.missed import bring_in_missed
from crawler.repair.proof import Case, Proved, prove
from crawler.repair.suspects import Suspect, list_to_try
from crawler.sources.pages import Get, log_crash
from crawler.storage import lists, repairs
from crawler.storage.keys import request_key
from crawler.storage.repairs import KnownAd

if TYPE_CHECKING:
    from crawler.fetching.fetcher import Fetcher

SITES_AT_ONCE = 8
_GRACE_S = 30


async def attempt_all(due: Mapping[int, Suspect], context: StepContext, fetcher: "Fetcher") -> Counts:
    """Within the region's `budget`. A site that gets no turn has one when its trouble shows again."""
    counts, waiting, budget_s = Counts(), iter(due.items()), context.region.budget.total_seconds()
    deadline = monotonic() + budget_s

    async def take_turns() -> None:
        for site_id, suspect in waiting:
            if monotonic() >= deadline:
                return
            case = case_of(context, site_id)
            with suppress(Postponed):
                try:
                    async with asyncio.timeout(budget_s + _GRACE_S):
                        found = await fetcher.blocking(case.site, deadline, partial(attempt, case, suspect.page))
                except TimeoutError:
                    found = Unproved("working it out takes longer than the region's `budget`")
                counts.add(case.site.name, "repaired", _keep(context, site_id, case.site, suspect, found))

    await asyncio.gather(*(take_turns() for _ in range(SITES_AT_ONCE)))
    return counts


def attempt(case: Case, stored: Page | None, get: Get) -> Proved | Unproved:
    """`stored` is the list's first page, which spares a request. What it says is safe to show."""
    site = case.site
    try:
        found = prove(case, lambda request: stored if stored and request == case.start else get(request))
    except Unproved as why:
        return Unproved(_shown(site, str(why)))
    except Postponed:
        raise
    except Exception as error:
        return Unproved(_shown(site, log_crash(site, error)))
    return replace(found, evidence=[_shown(site, said) for said in found.evidence])


def case_of(context: StepContext, site_id: int) -> Case:
    site = context.sites[site_id]
    site, rows = site.as_written or site, lists.of_sites(context.db, [site_id])
    row, reveal = list_to_try(rows), site.secrets.reveal
    start = next((start for start in site.starts if request_key(site, start) == row.key), site.starts[0])

    def revealed(ad: KnownAd) -> KnownAd:
        return replace(ad, link=reveal(ad.link), fetch_url=ad.fetch_url and reveal(ad.fetch_url))

    two = row.progress.get("page_two")
    return Case(site, start, list(map(revealed, repairs.known_ads(context.db, site_id, row.id))), two and reveal(two))


def _shown(site: Site, text: str) -> str:
    return one_line(site.secrets.hide(text), 500)


def _keep(context: StepContext, site_id: int, site: Site, suspect: Suspect, found: Proved | Unproved) -> bool:
    """Returns whether the site is now read with other selectors. One in use stays until a better one is proved."""
    before = repairs.of_sites(context.db, [site_id]).get(site_id)
    was = before.patch if before and before.in_use else None
    now = was if isinstance(found, Unproved) else (found.patch or None) if site.repair == "auto" else None
    with context.db.writing(context.code) as tx:
        repairs.note_attempt(
            tx, site_id, suspect.symptom, str(found) if isinstance(found, Unproved) else None, clock.now()
        )
        if isinstance(found, Proved) and found.patch:
            diff = editing.diff(site, found.patch)
            repairs.save(tx, site_id, suspect.cause, selectors_digest(site), found.patch, diff, found.evidence)
        elif now is None:
            repairs.drop(tx, site_id)
        if now != was:
            repairs.use(tx, site_id, in_use=now is not None)
    if now and now != was:
        bring_in_missed(context, site_id, now)
    return now != was
