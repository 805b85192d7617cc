"""Repairs the selectors of the ads' own pages."""

from collections.abc import Sequence
from dataclasses import replace

from crawler.config.patches import patched
from crawler.config.request import Request
from crawler.config.site import Chain, Learned, Site
from crawler.extraction.ads import read_ad
from crawler.extraction.hooks import open_page
from crawler.extraction.pdf import is_pdf
from crawler.extraction.records import AdPage, Page
from crawler.extraction.scripts import carried_values
from crawler.extraction.selectors import Scope
from crawler.fetching.results import FetchFailed
from crawler.repair.examples import Example, Unproved, score, unsure_fields
from crawler.repair.fields import Draft, any_is_broken, mend_rules
from crawler.sources.pages import Get
from crawler.storage.repairs import KnownAd

OPENED = 6
_MAX_SCRIPTS = 8
_NEEDED = ("title", "description")
_FINDABLE = (*_NEEDED, "company", "location", "salary", "employment_type", "category", "valid_through")

Opened = Sequence[tuple[KnownAd, Page]]


def repair_details(site: Site, known: Sequence[KnownAd], get: Get) -> Draft:
    """The draft is empty if the pages read as they did. Raises Unproved."""
    assert site.linkpage
    opened = _open(site, known, get)
    if not opened:
        return Draft()
    whole = _examples(site, opened, site.linkpage.script)
    faults = _faults(site, opened, whole, [*site.detail_fields, *_FINDABLE])
    selected = {name: chain for name, chain in site.detail_fields.items() if name in faults}
    if not (set(faults) - selected.keys() or any_is_broken(site, selected, whole)):
        return Draft()
    if len(opened) < 2:
        raise Unproved("only one known ad's page can be opened, which leaves none to prove a selector on")
    markers = [(marker,) for marker, _ in carried_values(whole[0].scope.document.text) if "ld+json" not in marker]
    best: tuple[Draft, list[str]] | None = None
    for script in dict.fromkeys([site.linkpage.script, *markers[:_MAX_SCRIPTS]]):
        draft = _with_script(site, opened, script)
        faults = _faults(patched(site, draft.patch), opened, whole, [*site.detail_fields, *_FINDABLE])
        best = (draft, faults) if best is None or len(faults) < len(best[1]) else best
        if not faults:
            break
    assert best
    draft, faults = best
    if needed := [name for name in faults if name in (*_NEEDED, "ad")]:
        raise Unproved(f"no selector gives the known {needed[-1]} on the {len(opened)} pages that were opened")
    # What the list or a JobPosting still gives is not lost.
    spared = [f"linkpage.fields.{name}:" for name in draft.lost if name not in faults]
    draft.evidence = [said for said in draft.evidence if not said.startswith(tuple(spared))]
    draft.lost = faults
    return draft


def _with_script(site: Site, opened: Opened, script: tuple[str, ...]) -> Draft:
    assert site.linkpage
    examples = _examples(site, opened, script)
    chains: dict[str, Chain] = {name: chain for name, chain in site.detail_fields.items() if name != "description_html"}
    draft = Draft({} if script == site.linkpage.script else {"linkpage.script": script[0]})
    draft.add(mend_rules(site, "linkpage", chains, examples))
    # A field with no selector came from a JobPosting, or was found. If that has ended, it gets one.
    unselected = [name for name in _FINDABLE if name not in chains]
    gone = _faults(patched(site, draft.patch), opened, examples, unselected)
    draft.add(mend_rules(site, "linkpage", {name: () for name in unselected if name in gone}, examples))
    return draft


def _open(site: Site, known: Sequence[KnownAd], get: Get) -> Opened:
    opened = []
    for ad in _varied(known, 2 * OPENED):
        try:
            page = get(Request(ad.fetch_url or ad.link))
        except FetchFailed as failure:
            raise Unproved(f"a known ad cannot be opened: {failure}") from None
        if page.status not in (200, 404, 410):
            raise Unproved(f"{ad.link} answers with status {page.status}")
        if page.status == 200 and not is_pdf(page.body) and _read(site, ad, page).outcome != "expired":
            opened.append((ad, page))
        if len(opened) == OPENED:
            break
    return opened


def _varied(known: Sequence[KnownAd], most: int) -> list[KnownAd]:
    """Ads that differ in which fields they have, and in their values, test a selector best."""
    names = {name for ad in known for name in ad.fields}
    left, chosen = list(known), list[KnownAd]()
    seen: dict[tuple[str, object], int] = {}

    def traits(ad: KnownAd) -> list[tuple[str, object]]:
        return [trait for name in names for trait in ((name, name in ad.fields), (name, ad.fields.get(name)))]

    while left and len(chosen) < most:
        ad = max(left, key=lambda one: sum(max(2 - seen.get(trait, 0), 0) for trait in traits(one)))
        left.remove(ad)
        chosen.append(ad)
        seen |= {trait: seen.get(trait, 0) + 1 for trait in traits(ad)}
    return chosen


def _examples(site: Site, opened: Opened, script: tuple[str, ...]) -> list[Example]:
    assert site.linkpage
    block, unsure = replace(site.linkpage, script=script), unsure_fields([(ad.read_at, ad.fields) for ad, _ in opened])
    return [
        Example(Scope(open_page(site, block, page)), ad.fetch_url or ad.link, ad.fields, its)
        for (ad, page), its in zip(opened, unsure, strict=True)
    ]


def _read(site: Site, ad: KnownAd, page: Page) -> AdPage:
    return read_ad(replace(site, learned=Learned()), page, ad.listed, ad.fetch_url or ad.link)


def _faults(site: Site, opened: Opened, examples: Sequence[Example], names: Sequence[str]) -> list[str]:
    """The fields that the site, as a whole, no longer gives. "ad" stands for a page that is not read at all."""
    read = {id(example): _read(site, *pair) for example, pair in zip(examples, opened, strict=True)}
    faults = ["ad"] * any(page.outcome != "ok" for page in read.values())
    for name in dict.fromkeys(names):
        result = score(site, name, lambda one: read[id(one)].fields.get(name, ""), examples, quick=False)  # noqa: B023
        is_gone = not any(name in page.fields for page in read.values()) and bool(result.expected)
        if name != "description_html" and (not result.holds if name in (*site.detail_fields, *_NEEDED) else is_gone):
            faults.append(name)
    return faults
