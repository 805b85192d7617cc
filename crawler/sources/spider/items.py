"""Turns a spider's items into entries, and tells whether a request is for one ad's own page."""

import json
import re
from collections.abc import Sequence
from urllib.parse import unquote, urlsplit

from crawler.config.request import Request
from crawler.config.site import Site
from crawler.extraction.document import Document
from crawler.extraction.limits import MAX_FIELD
from crawler.extraction.records import Entry, Page
from crawler.extraction.rules import read_fields, read_link, read_token
from crawler.extraction.selectors import Scope
from crawler.fetching.user_scrapy.messages import Scheduled
from crawler.storage.keys import address, digest, request_key

_SHOWN_BY_LISTS = ("title", "company", "location", "salary", "link_text")
_WORD = re.compile(r"[^/?&=;,:\"'\s{}\[\]]+")


def entries_of(site: Site, items: Sequence[str], page: Page | None) -> tuple[list[Entry], str | None]:
    """And what is wrong with those that cannot be ads. The only item of a page needs no `url`."""
    front, entries, problem = site.frontpage, [], None
    assert front
    document = Document(Page(page.url if page else "", b"{}"))
    titles: dict[str, str | None] = {}
    for row in map(json.loads, items):
        scope = Scope(document, row)
        link = read_link(front.link, scope)
        if link is None and len(items) == 1 and page and not row.get("url"):
            link = document.resolve(page.url)
        if link is None:
            problem = f"an item has no http(s) `url`. Its keys are: {', '.join(row)[:200]}. See `fields`"
            continue
        identity = read_token(front.id, scope, link)
        entry = Entry(link, read_fields(site.list_fields, scope, link), identity and identity[:MAX_FIELD])
        title = entry.fields.get("title")
        if not identity and titles.setdefault(link.partition("#")[0], title) != title:
            problem = "items with different titles have one `url`, so they count as one ad. Name an `id` in `fields`"
        entries.append(entry)
    return entries, problem


def page_key(site: Site, request: Request) -> int:
    return request_key(site, Request(_identity(site, request.url), request.method, body=request.body))


def _identity(site: Site, url: str) -> str:
    stored = address(site, url)
    return site.urls.key(stored) if stored else url


def is_same_page(site: Site, entry: Entry, *urls: str) -> bool:
    return _identity(site, entry.link) in (_identity(site, url) for url in urls)


def names_the_ad(entry: Entry, request: Request) -> bool:
    """As a request to /api/jobs/4711 does for the ad at /job/4711."""
    link, asked = urlsplit(entry.link), urlsplit(request.url)
    tail = _WORD.findall(unquote(link.path))[-1:] + re.findall(r"=([^&]+)", unquote(link.query)) + [entry.id or ""]
    ids = {part for word in tail for part in (word, *re.findall(r"\d{4,}", word)) if re.search(r"\d|-.*-", part)}
    text = unquote(f"{asked.path} {asked.query} {request.body.decode(errors='replace')}")
    words = set(_WORD.findall(text))
    return bool(ids & (words | {word.rpartition(".")[0] for word in words}))


def was_given(entry: Entry, asked: Scheduled) -> bool:
    """Whether the callback was told the ad's address."""
    return any(text == entry.link for _, text in asked.given)


def listed_digest(asked: Scheduled) -> int:
    """Of what the list said about the ad. A change is a reason to read its page again."""
    return digest(ascii(sorted(pair for pair in asked.given if pair[0] in _SHOWN_BY_LISTS)).encode()) >> 32
