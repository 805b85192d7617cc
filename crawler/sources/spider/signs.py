"""What the response to one of a spider's requests says, besides the items that it gave."""

import re
from dataclasses import dataclass

from crawler.config.site import Site
from crawler.extraction import notices
from crawler.extraction.document import Document
from crawler.extraction.limits import Unreadable
from crawler.extraction.lists import why_withheld
from crawler.extraction.records import Page
from crawler.sources.source import Trouble
from crawler.sources.spider.conversation import Outcome

_GONE = (404, 410)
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


def by_status(page: Page) -> Trouble | None:
    return Trouble.of_status(page.status) if page.status >= 400 and page.status not in _GONE else None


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
    if page and gave_nothing and is_start and page.status in _GONE:
        return Trouble.of_status(page.status)
    wall = why_withheld(site, page) if page and gave_nothing and page.status < 300 else None
    if wall and not (may_be_other and "login" in (wall.problem or "")):
        return Trouble(wall.outcome, wall.problem or "")
    return Trouble("spider", done.errors[0]) if done.errors else None


def doubt(site: Site, outcome: Outcome, *, is_read: bool) -> Doubt | None:
    """None if nothing was learnt. Without `is_read`, no callback saw the page."""
    page, failure = outcome.page, outcome.failure
    if failure and failure.redirected_to:
        return Doubt(failure.redirected_to, f"it redirects to {site.secrets.hide(failure.redirected_to)[:300]}", False)
    if page is None:
        return None
    if page.status in _GONE:
        return Doubt(page.url, f"HTTP {page.status}", True)
    if not is_read:
        return None
    if outcome.done.dropped:
        return Doubt(page.url, "a pipeline drops its item", False)
    try:
        said = notices.closing_notice(Document(page, site.encoding))
    except Unreadable:
        said = None
    return Doubt(
        page.url, f'its page gives no item, and says "{said}"' if said else "its page gives no item", bool(said)
    )


def says_empty(site: Site, page: Page) -> bool:
    try:
        document = Document(page, site.encoding)
        if document.is_json:
            return len(document.text) < _SHORT_REPLY and bool(_EMPTY_ARRAY.search(document.text))
        is_sitemap = document.first_tag == "urlset" and "<loc" not in document.text
        return is_sitemap or notices.no_vacancies_notice(document) is not None
    except Unreadable:
        return False
