"""Tries a definition that nobody has looked at: does it give job ads, and nothing else?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from crawler.authoring.preview import AdTrial, run_preview, try_ad
from crawler.authoring.suggest import words
from crawler.config.site import WAITING, Site
from crawler.extraction.finding.words import NO_TITLE, ROLE, SECTION, ad_topics, plain
from crawler.extraction.records import Entry
from crawler.sources.pages import Get

OPENED = 3


@dataclass(frozen=True)
class Trial:
    ads: tuple[Entry, ...] = ()
    jobs: int = 0
    """How many of those that were opened read as job ads."""
    doubt: str | None = None
    """None if the definition can be used unseen. With no ads, the list then says that it is empty."""
    has_more: bool = False


def waiting_frontpage(empty_array: str | None = None) -> dict[str, Any]:
    return {"items": [empty_array, WAITING] if empty_array else WAITING}


def try_site(site: Site, get: Get, *, vouched: bool = False) -> Trial:
    """`vouched`: it is a hiring system's list, which holds nothing but jobs."""
    preview = run_preview(site, get, 0)
    listed = preview.lists[-1].result
    ads = tuple(ad.entry for ad in preview.ads)
    if not ads:
        return Trial(doubt=None if listed.outcome == "empty" else listed.problem or "the list gives no ads")
    opened = [try_ad(site, entry, get) for entry in _sample(ads)]
    # An ad may close while it is still listed.
    still_open = [ad for ad in opened if ad.result and ad.result.outcome != "expired"] or opened
    faults = [fault for ad in still_open if (fault := _fault(ad, vouched))]
    doubt = faults[0] if faults else _doubt_of_all(site, ads, still_open, vouched)
    return Trial(ads, len(still_open) - len(faults), doubt, listed.next is not None)


def _sample(ads: Sequence[Entry]) -> list[Entry]:
    """The first, and then those that look least like jobs."""
    rest = sorted(ads[:0:-1], key=lambda ad: bool(ROLE.search(ad.fields.get("title") or ad.link.replace("-", " "))))
    return [ads[0], *rest[: OPENED - 1]]


def _fault(ad: AdTrial, vouched: bool) -> str | None:
    assert ad.result
    title, where = ad.fields.get("title", ""), ad.entry.link
    if ad.result.outcome != "ok":
        return f"the ad at {where} cannot be read: {ad.result.problem}"
    if not ad.fields.get("description"):
        return f"no description was found for the ad at {where}"
    if vouched or ad.result.sources.get("description") == "JobPosting" or reads_like_a_job(ad.fields):
        return None
    return f'"{title[:80]}" does not read like a job ad'


def reads_like_a_job(fields: Mapping[str, str]) -> bool:
    """A job's name is not enough: staff pages and news have those too."""
    title, text = fields.get("title", ""), fields.get("description", "")
    if NO_TITLE.fullmatch(title) or words.ACTION.match(title):
        return False
    has_section = any(SECTION.fullmatch(line) for line in text.split("\n") if len(line) < 80)
    facts = sum(name in fields for name in ("location", "salary", "employment_type", "valid_through"))
    return min(ad_topics(text), 5) + 2 * bool(ROLE.search(title)) + 2 * has_section + min(facts, 2) >= 5


def _doubt_of_all(site: Site, ads: Sequence[Entry], opened: Sequence[AdTrial], vouched: bool) -> str | None:
    if barred := next((ad for ad in ads if site.urls.rejects(ad.link)), None):
        return f"the region's URL filter drops {barred.link}"
    if vouched:
        return None
    texts = {plain(ad.fields["description"]) for ad in opened}
    if len(texts) == 1 and len({plain(ad.fields["title"]) for ad in opened}) > 1:
        return "different ads give the same description"
    return None
