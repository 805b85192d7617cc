"""Keeps the regions in step on a shared board, so that they want its pages at the same time."""

from crawler.config import clock
from crawler.cycle.context import StepContext
from crawler.fetching.sharing import KEPT_FOR, longest_age
from crawler.storage import shared_pages


def join_other_regions(context: StepContext) -> None:
    now = clock.now()
    shared_pages.expire(context.db, now - KEPT_FOR)
    if context.region.shared:
        with context.db.writing(context.code) as tx:
            shared_pages.join_others(tx, context.code, now - longest_age(context.region), now)
