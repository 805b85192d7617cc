"""What a site's findings say of its repair."""

from crawler.config.patches import selectors_digest
from crawler.config.site import Site
from crawler.storage.repairs import Repair

SELECTOR_TROUBLES = ("broken", "blocked", "set_aside", "errors", "fill_rate")
"""The kinds of finding that a repair may answer."""


def _fits(repair: Repair, site: Site) -> bool:
    return bool(repair.patch) and repair.selectors == selectors_digest(site)


def is_offered(repair: Repair, site: Site) -> bool:
    """Proved, and waiting for the user to apply it."""
    return _fits(repair, site) and not (repair.in_use and site.repair == "auto")


def about_repair(repair: Repair, site: Site, region: str) -> tuple[str | None, str | None]:
    """A sentence to add to the finding of its trouble, and one that is a finding whether or not there is trouble."""
    command = f"`freshcrawl repair {region} {site.name}`"
    failed = f"No repair could be proved: {repair.problem}." if repair.problem and site.repair == "auto" else None
    if not repair.patch or not _fits(repair, site):
        return failed, None
    keys = ", ".join(f"`{path}`" for path in list(repair.patch)[:4]) + " and more" * (len(repair.patch) > 4)
    way = f"{command} shows it, and `--apply` writes it to the file."
    if is_offered(repair, site):
        return f"A repair of {keys} has been proved on its known ads. {way}", None
    if site.is_waiting:
        return failed, f"It is read with selectors that were learnt from its first ads, which its file lacks. {way}"
    return failed, f"Its pages have changed, and it is read with a repair of {keys}. {way}"
