"""Tries a site definition on its first pages, and keeps what was read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from crawler.config.errors import FreshcrawlError
from crawler.config.request import Request
from crawler.config.site import Site
from crawler.extraction.records import AdPage, Cursor, Entry, ListPage, Page
from crawler.extraction.rules import describe
from crawler.fetching.results import GONE
from crawler.sources.kinds import pages_of, source_of
from crawler.sources.pages import Get

START_URLS = 3
_SITEMAPS = 10


@dataclass(frozen=True)
class ListTrial:
    request: Request
    result: ListPage
    pages: tuple[Page, ...]
    """The replies that the result was read from; none if the request failed."""


@dataclass(frozen=True)
class AdTrial:
    entry: Entry
    result: AdPage | None = None
    """None for an ad whose page was not opened."""
    pages: tuple[Page, ...] = ()

    @property
    def fields(self) -> Mapping[str, str]:
        return (self.result.fields if self.result else None) or self.entry.fields


@dataclass
class Preview:
    lists: list[ListTrial] = field(default_factory=list)
    ads: list[AdTrial] = field(default_factory=list)


def run_preview(site: Site, get: Get, detail_pages: int) -> Preview:
    preview = Preview()
    entries = [Entry(start.url) for start in site.starts] if site.is_link_crawl else []
    for start in () if site.is_link_crawl else site.starts[:START_URLS]:
        cursor = Cursor(start)
        for _ in range(_SITEMAPS):
            preview.lists.append(trial := try_list(site, cursor, get))
            entries += trial.result.entries
            if trial.result.entries or trial.result.next is None:
                break
            cursor = trial.result.next
    distinct: dict[str, Entry] = {}
    for entry in entries:
        distinct.setdefault(entry.id or site.urls.clean(entry.link) or entry.link, entry)
    for place, entry in enumerate(distinct.values()):
        opened = not site.has_detail_pages or place < detail_pages
        preview.ads.append(try_ad(site, entry, get) if opened else AdTrial(entry))
    return preview


def try_list(site: Site, cursor: Cursor, get: Get) -> ListTrial:
    pages: list[Page] = []
    try:
        result = source_of(site).read_with(_recording(get, pages), cursor)
    except FreshcrawlError as error:
        return ListTrial(cursor.request, ListPage("broken", problem=str(error)), ())
    if pages and pages[0].status >= 300 and not site.spider:
        refused = result.outcome == "blocked" or pages[0].status in (403, 429)
        return ListTrial(cursor.request, ListPage("blocked" if refused else "broken", problem=_status(pages[0])), ())
    return ListTrial(cursor.request, result, tuple(pages))


def try_ad(site: Site, entry: Entry, get: Get) -> AdTrial:
    pages: list[Page] = []
    try:
        result = pages_of(site).read_with(_recording(get, pages), entry.fetch or entry.link, entry.fields)
    except FreshcrawlError as error:
        return AdTrial(entry, AdPage("broken", problem=str(error)))
    if pages and (status := pages[0].status) >= 300:
        if status in GONE:
            return AdTrial(entry, AdPage("expired", problem=_status(pages[0])))
        return AdTrial(entry, AdPage("blocked" if status in (403, 429) else "broken", problem=_status(pages[0])))
    return AdTrial(entry, result, tuple(pages))


def _recording(get: Get, pages: list[Page]) -> Get:
    def record(request: Request) -> Page:
        pages.append(get(request))
        return pages[-1]

    return record


def _status(page: Page) -> str:
    return f"the board answers with status {page.status}"


def tried(site: Site, ad: AdTrial) -> dict[str, list[str]]:
    """For each empty field that the site asks for or that ads should have, where it was looked for, in order."""
    opened = ad.result is not None and site.has_detail_pages
    detail = site.detail_fields if opened else {}
    listed = site.list_fields
    usual = ("title", "company", "location", "description") if ad.result else ()
    return {
        name: [
            *([f"linkpage {describe(detail[name])}"] if name in detail else []),
            *(["the page's JobPosting"] if opened else []),
            *([_in_list(site, name)] if name in listed else []),
            *(["the page's text"] if opened and name not in detail and name not in listed else []),
        ]
        for name in (*usual, *detail, *(site.frontpage.fields if site.frontpage else ()))
        if name not in ad.fields
    }


def sources(site: Site, ad: AdTrial) -> dict[str, str]:
    """Where each value came from."""
    given = ad.result.sources if ad.result else {}

    def source(name: str) -> str:
        if name not in given:
            return _in_list(site, name) if name in site.list_fields else "the list"
        if given[name] == "selector":
            return f"linkpage {describe(site.detail_fields.get(name, ()))}".strip()
        return "the page's JobPosting" if given[name] == "JobPosting" else f"found: {given[name]}"

    return {name: source(name) if name in given or name in ad.entry.fields else "the page" for name in ad.fields}


def _in_list(site: Site, name: str) -> str:
    rules = describe(site.list_fields[name])
    return f"the item's {rules.replace('json:', '')}" if site.spider else f"frontpage {rules}"


def map_text(value: Any, change: Callable[[str], str]) -> Any:
    """A JSON value with each of its strings changed."""
    if isinstance(value, dict):
        return {key: map_text(inner, change) for key, inner in value.items()}
    if isinstance(value, list):
        return [map_text(inner, change) for inner in value]
    return change(value) if isinstance(value, str) else value
