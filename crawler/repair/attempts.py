"""The cycle's part: after a network step, it tries to repair the sites that showed trouble in it."""

from datetime import timedelta
from functools import partial

from crawler.config import clock
from crawler.config.patches import selectors_digest
from crawler.cycle.child import in_child
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.repair.missed import bring_in_missed
from crawler.repair.suspects import suspects
from crawler.storage import repairs

AGAIN_AFTER = timedelta(hours=1)
OFFERED_FOR = timedelta(days=7)


def attempt_repairs(context: StepContext, counts: Counts) -> list[int]:
    """Returns the sites that are now read with other selectors, and counts each as `repaired`."""
    found = suspects(context, counts)
    tried = repairs.of_sites(context.db, found) if found else {}

    def is_due(site_id: int) -> bool:
        last = tried.get(site_id)
        return last is None or last.symptom != found[site_id].symptom or clock.now() - last.tried_at >= AGAIN_AFTER

    # A hook would run here with nothing to stop it, so its site is left to the command.
    order = sorted(filter(is_due, found), key=lambda key: tried[key].tried_at.timestamp() if key in tried else 0)
    if not (due := {key: found[key] for key in order if (site := context.sites.get(key)) and not site.hook}):
        return []
    from crawler.repair.cases import attempt_all  # most cycles have no use for all that it imports

    counts.update(done := in_child(context, partial(attempt_all, due)))
    return [context.site_ids[name] for name, its in done.sites.items() if its["repaired"]]


def settle_repairs(context: StepContext, counts: Counts) -> None:
    """A repair ends when its file's selectors are edited, and is in use only while the file says `repair: auto`."""
    repairs.drop_needless_offers(context.db, context.code, clock.now() - OFFERED_FOR)
    for repair in repairs.unsettled(context.db, context.code):
        if (site := context.sites.get(repair.site_id)) is None:
            continue
        is_over = repair.selectors != selectors_digest(site)
        in_use = site.repair == "auto" and not is_over
        with context.db.writing(context.code) as tx:
            if in_use != repair.in_use:
                repairs.use(tx, repair.site_id, in_use=in_use)
            if is_over:
                repairs.drop(tx, repair.site_id)
            repairs.mark_settled(tx, repair.site_id)
        if in_use and not repair.in_use and repair.patch:
            bring_in_missed(context, repair.site_id, repair.patch)
            counts.add(site.name, "repaired")
