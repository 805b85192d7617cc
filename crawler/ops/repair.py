"""`freshcrawl repair`: proves a site's repair on its pages as they are now, and writes it into its file."""

from dataclasses import dataclass
from functools import partial
from time import monotonic

from crawler.config.errors import FreshcrawlError
from crawler.config.patches import selectors_digest
from crawler.config.regions import site_defaults
from crawler.config.site import Site
from crawler.cycle.context import StepContext, open_context
from crawler.cycle.definitions import read_region
from crawler.fetching.results import Postponed
from crawler.fetching.spider import run_spider
from crawler.ops import backfill
from crawler.repair import editing
from crawler.repair.cases import attempt, case_of
from crawler.repair.examples import Unproved
from crawler.repair.missed import bring_in_missed
from crawler.repair.proof import Proved
from crawler.storage import repairs
from crawler.storage.hosts import SharedHosts

LONGEST_S = 1800


@dataclass(frozen=True)
class Offer:
    site: Site
    repair: Proved
    diff: str


def offer(context: StepContext, name: str) -> Offer:
    """It stores nothing. A repair that is in use has been proved, whatever the pages say today."""
    site_id = context.site_ids[name]
    case = case_of(context, site_id)
    work, deadline = partial(attempt, case, None), monotonic() + LONGEST_S
    try:
        found = run_spider(SharedHosts(context.db, context.site_ids), lambda it: it.blocking(case.site, deadline, work))
    except Postponed as postponed:
        found = Unproved(str(postponed))
    kept = repairs.of_sites(context.db, [site_id]).get(site_id)
    if kept and kept.in_use and kept.patch and kept.selectors == selectors_digest(case.site):
        is_idle = isinstance(found, Unproved) or not (found.patch or case.known)
        found = Proved(kept.patch, kept.evidence or ()) if is_idle else found
    if isinstance(found, Unproved):
        raise FreshcrawlError(f"No repair of {name} could be proved: {found}. Nothing was changed.")
    return Offer(case.site, found, editing.diff(case.site, found.patch) if found.patch else "")


def apply(context: StepContext, offered: Offer, progress: backfill.Progress) -> backfill.Outcome:
    """Returns once the ads that were missed are searchable, but for those that the list's next scan has yet to find."""
    home, site_id = context.home, context.site_ids[offered.site.name]
    editing.apply(offered.site, offered.repair.patch, site_defaults(home, context.code))
    with context.db.writing(context.code) as tx:
        repairs.drop(tx, site_id)
        repairs.use(tx, site_id, in_use=False)
    with open_context(home, read_region(home, context.code), "repair") as fresh:
        scope = bring_in_missed(fresh, site_id, offered.repair.patch)
        return backfill.run(fresh, scope, progress) if scope else backfill.Outcome()
