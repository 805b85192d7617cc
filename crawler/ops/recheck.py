"""Fetches one ad out of turn. The request keeps to robots.txt and the host's pace like any other."""

from dataclasses import dataclass, replace
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING

from crawler.config import clock
from crawler.config.errors import FreshcrawlError, UsageError
from crawler.config.home import Home
from crawler.config.regions import named_site
from crawler.cycle.child import in_child
from crawler.cycle.context import StepContext, open_context
from crawler.cycle.counts import Counts
from crawler.cycle.definitions import read_region
from crawler.cycle.recorder import Recorder
from crawler.fetching.results import Postponed
from crawler.lifecycle import removals
from crawler.lifecycle.evidence import weigh
from crawler.lifecycle.on_classify import classify_pending
from crawler.lifecycle.on_fetch import AdUpdater
from crawler.ops.why.lookup import explain
from crawler.ops.why.story import Story
from crawler.sources.kinds import pages_of
from crawler.sources.verdicts import FetchItem, FetchResult
from crawler.steps import runner
from crawler.storage import ads, sweeps
from crawler.storage.changes import Changes

if TYPE_CHECKING:
    from crawler.fetching.fetcher import Fetcher

PATIENCE_S = 90.0
"""For the host's turn, which a running cycle may hold."""


@dataclass(frozen=True)
class Outcome:
    story: Story
    answer: str
    learnt: bool


def recheck(home: Home, url: str) -> list[Outcome]:
    """One outcome for each site that has the ad."""
    stories = explain(home, url)
    if stories[0].ad_id is None:
        raise UsageError(f"{stories[0].url} is no known ad. {stories[0].summary}.")
    answers = {story.ad_id: _ask(home, story) for story in stories if story.ad_id}
    return [Outcome(story, *answers[story.ad_id]) for story in explain(home, url) if story.ad_id in answers]


def _ask(home: Home, story: Story) -> tuple[str, bool]:
    assert story.region and story.site
    region, counts = read_region(home, story.region), Counts()
    named_site(region, story.site)
    with open_context(home, region, "recheck") as context:
        ad = ads.get(context.db, story.ad_id)
        if ad is None or (site := context.fetchable.get(ad.site_id)) is None:
            return "its site is not being fetched", False
        if site.is_link_crawl:
            return "it is a page of a link crawl, and no ad", False
        if not site.has_detail_pages:
            with context.db.writing(context.code) as tx:
                sweeps.bring_forward(tx, ad.site_id, clock.now())
            if site.spider:
                return "a spider reads it, so the next cycle sweeps its site, and asks for it if it has left", True
            return "it has no page of its own, so the next cycle reads its whole list", True
        item = FetchItem(site, ad.site_id, ad.request_url, ad.url, ad.id, ad.entry_id, ad.listed)
        item = replace(item, unlisted=ad.missed_at is not None, by_hand=True)
        counts.update(in_child(context, partial(_fetch, item)))
        removals.decide(context, counts)
        classify_pending(context, counts)
    for result in runner.run_cycle(home, region, ("write_urls", "inject", "index", "dedup", "merge_index")):
        if result.error:
            raise FreshcrawlError(f"The ad was fetched, and the next cycle updates search. {result.error}")
    if problem := next((text for (name, _), text in counts.problems.items() if name == site.name), None):
        return problem, False
    return "fetched", True


async def _fetch(item: FetchItem, context: StepContext, fetcher: "Fetcher") -> Counts:
    recorder = Recorder(context, "fetch", partial(_record, context))

    async def once() -> None:
        try:
            result, captures = await pages_of(item.site).fetch(fetcher, item, monotonic() + PATIENCE_S)
        except Postponed as postponed:
            raise FreshcrawlError(f"Not fetched: {postponed.reason or 'its host is busy'}. Try again later.") from None
        await recorder.add(replace(result, pointers=recorder.keep(item.site, captures)))

    return await recorder.run([once()])


def _record(context: StepContext, changes: Changes, results: list[FetchResult], counts: Counts) -> None:
    AdUpdater(changes, weigh(changes, context.blobs, results), counts).record()
