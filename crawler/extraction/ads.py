"""Reads one ad, or one page of a link crawl."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from crawler.config.fields import ONCE_EXTRA
from crawler.config.site import Chain, Linkpage, Rule, Site
from crawler.extraction import notices, pdf, postings, signs
from crawler.extraction.containment import contained
from crawler.extraction.document import Document
from crawler.extraction.finding.page import FINDABLE, Found, find_fields
from crawler.extraction.finding.plain import find_in_text
from crawler.extraction.hooks import open_page
from crawler.extraction.limits import Unreadable, cause
from crawler.extraction.links import Directions, read_directions
from crawler.extraction.records import AdPage, Page
from crawler.extraction.rules import clean_field, describe, holds, read_fields
from crawler.extraction.selectors import Scope
from crawler.extraction.text import element_text, line

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_SHORT_DOCUMENT = 600


@contained(lambda cause: AdPage("broken", problem=cause))
def read_ad(site: Site, page: Page | None, listed: Mapping[str, str], url: str = "") -> AdPage:
    """The ad's raw fields: from the detail selectors, else the page's JobPosting, else the list entry, else found.

    Only the content is judged, not the HTTP status. A bad page is an outcome, never an exception.
    """
    listed = {name: value for name, value in listed.items() if value}
    if page is None:
        if said := _notice_among(listed):
            return AdPage("expired", problem=f'its list entry is a notice: "{said}"')
        problem = _missing(site, listed)
        return AdPage("broken" if problem else "ok", listed, problem, list_only=True)
    section = site.linkpage or Linkpage()
    try:
        if site.frontpage and not site.hook and pdf.is_pdf(page.body):
            return _read_pdf(site, section, page, listed, url or page.url)
        document = open_page(site, section, page)
        if site.frontpage and pdf.is_pdf(document.page.body):
            return _read_pdf(site, section, document.page, listed, url or page.url)
        if holds(section.blocked, Scope(document)):
            return AdPage("blocked", problem=f"the `blocked` selector {describe(section.blocked)} matches")
        if holds(section.expired, Scope(document)):
            return AdPage("expired", problem=f"the `expired` selector {describe(section.expired)} matches")
        if site.frontpage is None:
            return _read_document(site, section, document, listed)
        return _read_detail(site, section, document, listed, url or page.url)
    except Exception as error:
        return AdPage("broken", problem=cause(error))


def _own_fields(
    section: Linkpage, document: Document, title: str, url: str
) -> tuple[dict[str, str], set[str], bool, dict[str, str]]:
    """The page's fields, which of them its content gave, whether it is about other jobs, and each one's source."""
    chains = section.fields or (_children_as_fields(document) if document.harvested else {})
    fields = read_fields(chains, Scope(document), url)
    # A constant, or a piece of the URL, would be there on any page.
    read = {
        name
        for name, value in fields.items()
        if name in chains
        and (
            all(rule.select for rule in chains[name])
            or read_fields({name: tuple(rule for rule in chains[name] if rule.select)}, Scope(document), url).get(name)
            == value
        )
    }
    offered, others = postings.find_postings(document)
    heading = fields.get("title", "")
    if not heading and len(offered) > 1 and document.is_html:
        heading = "".join(line(element_text(first)) for first in document.tags("h1")[:1])
    chosen = postings.choose(offered, others, [url, document.page.url], heading, title)
    sources = dict.fromkeys(fields, "selector")
    for posting in chosen:
        found = postings.posting_fields(posting, fields, document.base)
        fields |= found
        read |= found.keys() - ONCE_EXTRA
    return fields, read, bool(offered or others) and not chosen, dict.fromkeys(fields, "JobPosting") | sources


def _children_as_fields(document: Document) -> dict[str, Chain]:
    """A Web-Harvest result names its fields by its elements, below any that only wrap them."""
    record, path = document.xml, "./"
    while len(record) == 1 and len(record[0]) and record[0].tag != "description":
        record, path = record[0], f"{path}*/"
    return {child.tag: (Rule(select=(path + child.tag,)),) for child in record}


def _read_detail(site: Site, section: Linkpage, document: Document, listed: dict[str, str], url: str) -> AdPage:
    own, read, other_jobs, sources = _own_fields(section, document, listed.get("title", ""), url)
    selected = {name for name, chain in section.fields.items() if any(rule.select for rule in chain)}
    # A page on which every selector fails has changed, and that must show.
    may_find = not document.harvested and bool(read or not (selected or other_jobs))
    wanted = _wanted(site, listed | own) if may_find else []
    found = find_fields(document, listed | own, wanted, site.learned.layout) if wanted else Found()
    if "description_html" in site.detail_fields:
        found.fields.pop("description_html", None)
    read |= found.fields.keys() if "description" in found.fields else set()
    result = _judge_detail(site, section, document, listed, own | found.fields, read, selected, other_jobs)
    if result.outcome == "ok" and found.layout:
        site.learned.layout = found.layout
        result = replace(result, layout=found.layout)
    return replace(result, sources=sources | found.sources)


def _wanted(site: Site, known: Mapping[str, str]) -> list[str]:
    """The missing fields that have no selector."""
    return [name for name in FINDABLE if not (name in known or name in site.detail_fields or name in site.list_fields)]


def _read_pdf(site: Site, section: Linkpage, page: Page, listed: dict[str, str], url: str) -> AdPage:
    """The selectors are for the site's HTML pages, so only its constants apply."""
    empty = Document(replace(page, body=b""))
    constants = read_fields(section.fields, Scope(empty), url)
    known = {name: value for name, value in listed.items() if not name.startswith("description")} | constants
    title = pdf.without_file_note(known.pop("title", ""))
    found = find_in_text(pdf.pdf_text(page.body), title, [name for name in FINDABLE if name not in known])
    if not found.fields:
        return AdPage("broken", problem="the PDF does not read like a job ad")
    sources = dict.fromkeys(constants, "selector") | found.sources
    fields = {"title": title} | known | found.fields
    result = _result("ok", fields, read_directions(empty, site.user_agent, as_html=False), stands_alone=True)
    return replace(result, sources=sources)


def _judge_detail(
    site: Site,
    section: Linkpage,
    document: Document,
    listed: dict[str, str],
    own: dict[str, str],
    read: set[str],
    selected: set[str],
    other_jobs: bool,
) -> AdPage:
    # The list's HTML goes with the list's description.
    fields = {name: value for name, value in listed.items() if name != "description_html" or "description" not in own}
    fields |= own
    fields |= {name: listed[name] for name in ONCE_EXTRA.difference(section.fields) & {*site.list_fields} & {*listed}}
    directions = read_directions(document, site.user_agent, document.is_html)
    if signs.is_wall_title(own.get("title", ""), whole=True):
        return _result("blocked", {}, Directions(), f'the page is a block or captcha page: "{own["title"]}"')
    if said := _notice_among(fields):
        return AdPage("expired", problem=f'its page is a notice: "{said}"')
    problem = _missing(site, fields)
    heading = own.get("title", "")
    if heading != listed.get("title") and notices.is_error_heading(heading):
        problem = f'the page is a notice, not an ad: "{heading}"'
    if not read and (selected or document.harvested):
        tried = ", ".join(f"{name} {describe(section.fields[name])}" for name in section.fields if name in selected)
        problem = problem or f"no detail selector matches, and the page has no JobPosting: {tried or 'no fields'}"
    elif not read and other_jobs:
        problem = "the page lists other jobs, and none of them is this one"
    alone = not problem and _stands_alone(document, read, selected, listed.get("title", ""))
    wall = None if alone else signs.find_wall(document)
    if not alone and (not wall or wall[1] == signs.SHELL) and (gone := _gone(document, listed, bool(problem))):
        return gone
    # Some boards draw an ad's page with scripts, while their list or JobPosting says all that is needed.
    if wall and (problem or wall[1] != signs.SHELL):
        return _result(wall[0], {}, Directions(refresh=directions.refresh), wall[1])
    if not alone and (said := notices.outage_notice(document, heading)):
        return _result("blocked", {}, Directions(), f'the board is down: the page says "{said}"')
    if problem:
        if section.script and document.data is None:
            problem = f"no data follows the `script` marker `{section.script[0]}`; {problem}"
        return _result("broken", fields, directions, problem)
    return _result("ok", fields, directions, stands_alone=alone, list_only=not read)


def _notice_among(fields: Mapping[str, str]) -> str | None:
    values = (fields.get(name, "") for name in ("title", "description"))
    return next((line(value)[:200] for value in values if notices.is_closing_notice(value)), None)


def _gone(document: Document, listed: Mapping[str, str], is_broken: bool) -> AdPage | None:
    """For a page that is no whole ad. One that still shows the ad's title may only have been redesigned."""
    title = listed.get("title", "").casefold()
    shows_title = bool(title) and title in line(notices.page_text(document)).casefold()
    if (is_broken or not shows_title) and (said := notices.closing_notice(document)):
        return AdPage("expired", problem=f'its page is no ad any more, and says "{said}"', doubtful=shows_title)
    if not shows_title and (said := notices.not_found_notice(document)):
        return AdPage("expired", problem=f'the page is a notice, not an ad: "{said}"', doubtful=True)
    return None


def is_gone_reply(site: Site, page: Page) -> bool:
    """Whether an `expired` rule names this response's status, and the rest of that rule holds."""
    section = site.linkpage or Linkpage()
    rules = tuple(rule for rule in section.expired if page.status in rule.status)
    try:
        return bool(rules) and holds(rules, Scope(Document(page, site.encoding, section.script)))
    except Unreadable:
        return False


def closing_words(site: Site, page: Page) -> frozenset[str]:
    """All that the page says about any job being closed."""
    try:
        return frozenset(notices.closing_words(notices.page_text(Document(page, site.encoding))))
    except Unreadable:
        return frozenset()


def _stands_alone(document: Document, read: set[str], selected: set[str], listed_title: str) -> bool:
    """A heading alone proves nothing, as a home page has one too."""
    if not selected & {"title", "description"} <= read:
        return False
    if "description" in read or ("title" in read and len(read) > 1):
        return True
    if not listed_title or not document.is_html:
        return False
    headings = [document.title, *map(element_text, document.html.css("h1")[:3])]
    return any(listed_title.casefold() in line(heading).casefold() for heading in headings)


def _missing(site: Site, fields: Mapping[str, str]) -> str | None:
    """Every ad needs a title. It needs a description if the site has a selector for one."""
    for name in ("title", "description"):
        chains = [section.fields.get(name, ()) for section in (site.linkpage, site.frontpage) if section]
        tried = tuple(rule for chain in chains for rule in chain)
        if name not in fields and tried:
            return f"no {name}: {describe(tried)} gives nothing"
        if name not in fields and name == "title":
            where = "a page that reads as one ad, or " if site.linkpage else ""
            return f"no title: it needs {where}a `title` selector under `fields`"
    return None


def _read_document(site: Site, section: Linkpage, document: Document, listed: dict[str, str]) -> AdPage:
    url, media_type = document.page.url, document.media_type
    if not media_type:
        binary = "\x00" in document.text[:1024] or document.text.startswith("%PDF-")
        media_type = "application/octet-stream" if binary else "text/html" if document.first_tag else "text/plain"
    if media_type == "text/plain":
        fields = {"title": clean_field("title", url), "description": clean_field("description", document.text)}
        directions = read_directions(document, site.user_agent, as_html=False)
    elif media_type in _HTML_TYPES or document.harvested:
        heading = document.html.css_first("h1")
        title = line(document.title) or (line(element_text(heading)) if heading else "") or url
        own, read, *_ = _own_fields(section, document, title, url)
        text = document.visible_text
        if "description" not in read and len(text) < _SHORT_DOCUMENT and signs.is_wall_title(title):
            return AdPage("blocked", problem=f'the page is a block or captcha page: "{title[:300]}"')
        fields = {"title": clean_field("title", title), "description": clean_field("description", text)} | own
        directions = read_directions(document, site.user_agent, as_html=True)
    else:
        return AdPage("broken", problem=f"the content type {line(media_type)[:100]} is neither HTML nor plain text")
    return _result(
        "ok", listed | {name: value for name, value in fields.items() if value}, directions, stands_alone=True
    )


def _result(
    outcome: Literal["ok", "blocked", "login", "broken"],
    fields: Mapping[str, str],
    directions: Directions,
    problem: str | None = None,
    stands_alone: bool = False,
    list_only: bool = False,
) -> AdPage:
    return AdPage(outcome, fields, problem, stands_alone, list_only=list_only, **vars(directions))
