"""What the response to one of a spider's requests says, besides the items that it gave."""

import re
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from crawler.config.site import Site
from crawler.extraction import notices
from crawler.extraction.ads import closing_words
from crawler.extraction.document import Document
from crawler.extraction.limits import Unreadable
from crawler.extraction.lists import why_withheld
from crawler.extraction.records import Page
from crawler.fetching.results import GONE
from crawler.sources.source import Trouble
from crawler.sources.spider.conversation import Outcome
from crawler.storage.keys import digest

_EMPTY_ARRAY = re.compile(r"\[\s*\]")
_SHORT_REPLY = 2000


@dataclass(frozen=True)
class Doubt:
    """An ad's page gave no item."""

    url: str
    reason: str
    is_plain: bool
    """The page itself says that the ad is gone. Otherwise the spider may be at fault."""
    is_listed: bool = True
    was_dropped: bool = False


def by_status(page: Page) -> Trouble | None:
    return Trouble.of_status(page.status) if page.status >= 400 and page.status not in GONE else None


def trouble(site: Site, outcome: Outcome, *, is_start: bool, may_be_other: bool) -> Trouble | None:
    """`may_be_other`: nothing says that the page is a list or an ad, so it may well be a login page."""
    done, page = outcome.done, outcome.page
    if outcome.failure:
        return Trouble(outcome.failure.kind, str(outcome.failure))
    gave_nothing = not (done.items or done.requests or done.dropped)
    for one in outcome.pages.values():
        is_handled = one is page and (done.items or (done.requests and one.status < 429))
        if (found := by_status(one)) and not is_handled:
            return found
    if page and gave_nothing and is_start and page.status in GONE:
        return Trouble.of_status(page.status)
    wall = why_withheld(site, page) if page and gave_nothing and page.status < 300 else None
    if wall and not (may_be_other and "login" in (wall.problem or "")):
        return Trouble(wall.outcome, wall.problem or "")
    return Trouble("spider", done.errors[0]) if done.errors else None


def is_block_page(trouble: Trouble) -> bool:
    """The host's gate backs off by itself after a status."""
    return trouble.kind == "blocked" and not trouble.message.startswith("HTTP")


def doubt(site: Site, outcome: Outcome) -> Doubt | None:
    """For an ad's page that gave no item. None if nothing was learnt."""
    page, failure = outcome.page, outcome.failure
    if failure and failure.redirected_to:
        return Doubt(failure.redirected_to, f"it redirects to {failure.redirected_to[:300]}", False)
    if page is None:
        return None
    if page.status in GONE:
        return Doubt(page.url, f"HTTP {page.status}", True)
    if outcome.done.dropped:
        return Doubt(page.url, "a pipeline drops its item", False, was_dropped=True)
    said = None
    with suppress(Unreadable):
        said = notices.closing_notice(Document(page, site.encoding))
    return Doubt(page.url, "its page gives no item" + (f', and says "{said}"' if said else ""), bool(said))


def is_sent_away(url: str, page: Page) -> bool:
    """An ad that has only moved keeps the last part of its path, or its number."""
    path = urlsplit(url).path.rstrip("/")
    marks = re.findall(r"\d{3,}", path) or [path.rpartition("/")[2]]
    return not any(mark in page.url for mark in marks)


def closing_digest(site: Site, page: Page) -> int:
    """Of all that the page says about any job being closed; 0 if it says nothing."""
    words = closing_words(site, page)
    return digest(ascii(sorted(words)).encode()) >> 32 if words else 0


def says_empty(site: Site, page: Page) -> bool:
    try:
        document = Document(page, site.encoding)
        if document.is_json:
            return len(document.text) < _SHORT_REPLY and bool(_EMPTY_ARRAY.search(document.text))
        is_sitemap = document.first_tag == "urlset" and "<loc" not in document.text
        return is_sitemap or notices.no_vacancies_notice(document) is not None
    except Unreadable:
        return False
