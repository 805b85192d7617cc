"""Puts a site's repair together, and proves it. It stores nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from crawler.authoring.preview import try_ad, try_list
from crawler.authoring.suggest.definition import suggest
from crawler.authoring.trial import reads_like_a_job, try_site
from crawler.authoring.trust import is_allowed, would_expand
from crawler.config.errors import FreshcrawlError
from crawler.config.patches import Patch, patched
from crawler.config.request import Request
from crawler.config.site import Frontpage, Learned, Site
from crawler.extraction import signs
from crawler.extraction.hooks import open_page
from crawler.extraction.limits import Unreadable, cause
from crawler.extraction.records import Cursor, Entry
from crawler.fetching.results import FetchFailed
from crawler.repair.details import repair_details
from crawler.repair.examples import Unproved
from crawler.repair.fields import Draft
from crawler.repair.lists import repair_list
from crawler.sources.pages import Get
from crawler.storage.repairs import KnownAd

STRANGERS = 3
"""So many of the entries that are not known are opened."""


@dataclass(frozen=True)
class Case:
    site: Site
    """As its file has it."""
    start: Request
    known: Sequence[KnownAd]
    page_two: str | None = None
    """Where the list's first page last led."""


@dataclass(frozen=True)
class Proved:
    patch: Patch
    """Empty if the file's selectors need no repair."""
    evidence: Sequence[str] = ()
    lost: Sequence[str] = ()
    """Fields that it does not bring back."""


def prove(case: Case, get: Get) -> Proved:
    """Raises Unproved."""
    site, get = replace(case.site, learned=Learned()), cache(get)
    if site.frontpage is None or site.harvest_configs or site.spider or site.frontpage.request:
        raise Unproved("it is read by a Web-Harvest config, a spider or a request for each row, which is not repaired")
    try:
        if site.is_waiting and len(case.known) < 2:
            return _first_selectors(site, case.start, get)
        return _from_known_ads(replace(case, site=site), get)
    except FetchFailed as failure:
        raise Unproved(str(failure)) from None
    except (Unreadable, RecursionError) as error:
        raise Unproved(cause(error)) from None


def _from_known_ads(case: Case, get: Get) -> Proved:
    site, known = case.site, case.known
    assert site.frontpage
    draft, strangers = Draft(), list[Entry]()
    listed = try_list(site, Cursor(case.start), get).result
    page = get(case.start)
    if page.status != 200:
        raise Unproved(f"its list answers with status {page.status}")
    if site.frontpage.kind == "list" and listed.outcome != "empty":
        document = open_page(site, site.frontpage, page)
        if listed.outcome == "blocked" and listed.problem != signs.SHELL:
            raise Unproved(listed.problem)
        try:
            found = repair_list(site, case.start, document, known, case.page_two, get)
        except Unproved:
            if listed.outcome != "ok":
                raise
        else:
            draft, strangers = found.draft, list(found.strangers)
            known = found.shown if found.draft.patch else known
    elif listed.outcome not in ("ok", "empty"):
        raise Unproved(f"a {site.frontpage.kind} has no selectors to repair: {listed.problem}")
    has_new_rows = bool(draft.patch)
    if site.has_detail_pages:
        draft.add(repair_details(patched(site, draft.patch), known, get))
    elif needed := {"title", "description"}.intersection(draft.lost):
        raise Unproved(f"no selector gives the known {min(needed)}")
    if has_new_rows and strangers:
        draft.evidence.append(_open_strangers(patched(site, draft.patch), strangers, get))
    if draft.lost and not draft.patch:
        raise Unproved(f"no selector gives the known {draft.lost[0]}")
    return Proved(draft.patch, draft.evidence, draft.lost)


def _open_strangers(site: Site, entries: Sequence[Entry], get: Get) -> str:
    """A selector that gives the known ads may give a menu's links too."""
    if hidden := next((entry for entry in entries if not is_allowed(entry.link, site.origins)), None):
        raise Unproved(f"the list would lead to {hidden.link}, which is not public")
    for entry in entries[:STRANGERS]:
        ad = try_ad(site, entry, get)
        assert ad.result
        if ad.result.outcome not in ("ok", "expired"):
            raise Unproved(f"the list would give {entry.link}, which does not read as an ad: {ad.result.problem}")
        is_selected = {"selector", "JobPosting"} & {ad.result.sources.get("description")}
        if ad.result.outcome == "ok" and site.has_detail_pages and not is_selected and not reads_like_a_job(ad.fields):
            raise Unproved(f"the list would give {entry.link}, which does not read like a job ad")
    return f"Of the {len(entries)} that are not known, {len(entries[:STRANGERS])} were tried, and read as ads."


def _first_selectors(site: Site, start: Request, get: Get) -> Proved:
    """For a site that was added while it had no vacancies. It has to pass the trial that `add` would have given it."""
    was_empty = try_list(site, Cursor(start), get).result.outcome == "empty"
    try:
        patch = _suggested(site, start, get)
        trial = try_site(patched(site, patch), get)
    except FreshcrawlError as error:
        if was_empty:
            return Proved({})
        raise Unproved(str(error).removeprefix("Cannot suggest a definition: ").rstrip(".")) from None
    if was_empty and not trial.jobs:
        return Proved({})
    if trial.doubt or not trial.ads or not all(is_allowed(ad.link, site.origins) for ad in trial.ads):
        raise Unproved(trial.doubt or "its list gives no ads at public addresses")
    return Proved(patch, [f"The list now gives {len(trial.ads)} ads; {trial.jobs} were opened, and read as job ads."])


def _suggested(site: Site, start: Request, get: Get) -> Patch:
    found = suggest(open_page(site, site.frontpage or Frontpage(), get(start)).page, get)
    front, detail = found.site.get("frontpage", {}), found.site.get("linkpage", {})
    if "items" not in front or found.links == "unknown" or would_expand([front, detail]):
        raise Unproved("its jobs are now listed in another way. Delete its file, and `add` it again")
    patch = {"linkpage": False} if detail is False else {}
    for name, block in (("frontpage", front), ("linkpage", detail or {})):
        patch |= {f"{name}.{key}": value for key, value in block.items() if key != "fields"}
        patch |= {f"{name}.fields.{key}": value for key, value in block.get("fields", {}).items()}
    return {path: value for path, value in patch.items() if not (site.company and path.endswith(".company"))}
