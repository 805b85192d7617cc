"""Follows an employer's pages to its jobs, and decides which of the lists on the way is the one."""

import heapq
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, Literal, Protocol
from urllib.parse import urljoin, urlsplit

from crawler.authoring.add.leads import Kind, Lead, is_about_jobs, leads_on
from crawler.authoring.add.named_links import named_links
from crawler.authoring.suggest.columns import json_selector
from crawler.authoring.suggest.definition import Links, suggest
from crawler.authoring.suggest.naming import literal_url
from crawler.authoring.suggest.presets import preset_at
from crawler.authoring.trial import Trial, try_site, waiting_frontpage
from crawler.authoring.trust import distrust, is_allowed
from crawler.config.errors import FreshcrawlError
from crawler.config.normalise import host_of
from crawler.config.origins import Origins
from crawler.config.request import Request
from crawler.config.site import Site
from crawler.extraction import signs
from crawler.extraction.document import Document
from crawler.extraction.finding.words import plain
from crawler.extraction.limits import Unreadable
from crawler.extraction.notices import no_vacancies_notice
from crawler.extraction.records import Page
from crawler.fetching.results import FetchFailed

Status = Literal["ready", "review", "failed"]
Definition = dict[str, Any]

MAX_PAGES = 12
"""Besides the ads that are opened."""
MAX_HOPS = 3
_MAX_HOSTS = 8
_COMMON_LABELS = frozenset({"www", "com", "org", "net", "gov", "edu", "co", "jobs", "careers"})


class Web(Protocol):
    can_render: bool

    def get(self, site: Site, request: Request) -> Page:
        """Raises FetchFailed."""

    def hosts_refused(self, site: Site) -> Collection[str]:
        """Those that the site's rendered pages asked for in vain."""


@dataclass(frozen=True)
class Found:
    status: Status
    reason: str
    definition: Definition | None = None
    trial: Trial = Trial()  # noqa: RUF009
    is_final: bool = False
    """It is on a page about jobs, so it is no teaser for a longer list."""

    @property
    def titles(self) -> set[str]:
        return {plain(ad.fields.get("title") or ad.link) for ad in self.trial.ads}


class Search:
    def __init__(self, url: str, company: str, web: Web, load: Callable[[Definition], Site]) -> None:
        self._url, self._company, self._web, self._load = url, company, web, load
        self._own = Origins.of([url])
        self._names = _labels(url) | ({plain(company.split()[0])} - {""} if company else set())
        self._leads = [Lead(Kind.GIVEN, 0, url)]
        self._seen: set[tuple[str, bool]] = set()
        self._pages: dict[tuple[Request, bool], Page] = {}
        self._found: list[Found] = []
        self._troubles: list[tuple[bool, str]] = []
        self.was_reached = False

    def run(self) -> Found:
        visits = 0
        while self._leads and visits < MAX_PAGES:
            lead = heapq.heappop(self._leads)
            if (mark := (lead.url, lead.kind is Kind.RENDERED)) in self._seen or not self._is_worth(lead):
                continue
            self._seen.add(mark)
            visits += 1
            try:
                self._visit(lead)
            except (FreshcrawlError, Unreadable) as error:
                if lead.kind <= Kind.CAREERS or lead.kind is Kind.RENDERED:
                    where = "" if lead.url == self._url else f"{lead.url}: "
                    self._troubles.append((lead.kind <= Kind.FRAME, f"{where}{error}"))
        return self._best()

    def _is_worth(self, lead: Lead) -> bool:
        ready = [found for found in self._found if found.status == "ready"]
        if any(found.is_final and found.trial.ads for found in ready):
            # A careers page may show only the latest few. An address with a query was narrowed on purpose.
            is_whole = any(found.trial.has_more or "preset" in (found.definition or {}) for found in ready)
            return lead.kind <= Kind.VACANCIES and len(ready) == 1 and not is_whole and "?" not in self._url
        return lead.kind <= (Kind.DATA if ready else Kind.RENDERED)

    def _best(self) -> Found:
        ready = [found for found in self._found if found.status == "ready"]
        if with_ads := [found for found in ready if found.trial.ads]:
            best = with_ads[0]
            for other in with_ads[1:]:
                is_wider = 2 * len(best.titles & other.titles) >= len(best.titles) <= len(other.titles)
                best = other if is_wider or (other.is_final and not best.is_final) else best
            return best
        if doubtful := [found for found in self._found if found.status == "review"]:
            return max(doubtful, key=lambda found: (found.trial.jobs, found.is_final))
        embedded = [why for is_embedded, why in self._troubles if is_embedded]
        if ready:
            return replace(ready[-1], status="review", reason=embedded[-1]) if embedded else ready[-1]
        reasons = embedded or [why for _, why in self._troubles]
        return Found("failed", reasons[-1] if reasons else "no jobs were found, nor a link to them")

    def _get(self, site: Site, request: Request) -> Page:
        key = (Request(request.url) if request.method == "GET" else request, site.render)
        if key not in self._pages:
            self._pages[key] = self._web.get(site, request)
        return self._pages[key]

    def _follow(self, lead: Lead) -> None:
        if is_allowed(lead.url, self._own):
            heapq.heappush(self._leads, lead)
        elif lead.kind <= Kind.CAREERS:
            self._troubles.append((lead.kind <= Kind.FRAME, f"the page leads to {lead.url}, which is not public"))

    def _visit(self, lead: Lead) -> None:
        if preset := preset_at(lead.url):
            try:
                return self._try(preset, lead, is_final=True)
            except FreshcrawlError:
                if "base_url" not in preset:  # or else the path only looks like that system's
                    raise
        keys = self._rendering(lead.url) if lead.kind is Kind.RENDERED else {}
        site = self._load({"start": lead.url} | keys)
        try:
            page = self._get(site, site.starts[0])
        except FetchFailed as failure:
            if failure.kind != "origin" or not failure.redirected_to:
                raise
            self.was_reached = True
            return self._follow(replace(lead, url=literal_url(failure.redirected_to)))
        self.was_reached = True
        if lead.kind is Kind.GIVEN:
            self._names |= _labels(page.url)
        if page.status != 200:
            raise FreshcrawlError(f"it answers with status {page.status}")
        if urlsplit(lead.url).path == "/robots.txt":
            for url in re.findall(r"(?im)^sitemap:\s*(\S+)", Document(page).text)[:3]:
                self._follow(replace(lead, url=literal_url(urljoin(page.url, url))))
            return None
        self._seen.add((page.url, site.render))
        return self._read(lead, site, Document(page), keys)

    def _rendering(self, url: str) -> Definition:
        """The keys with which the page gets its scripts and data. Each load may show further hosts."""
        hosts: list[str] = []
        for _ in range(3):
            site = self._load({"start": url, "render": True, "hosts": hosts})
            self._pages.pop((Request(url), True), None)
            document = Document(self._get(site, site.starts[0]))
            wanted = [host for host in self._web.hosts_refused(site) if not distrust({"hosts": host}, self._own)]
            more = sorted({*wanted} - {*hosts})[: _MAX_HOSTS - len(hosts)]
            if not more or _shows_ads(document):
                break
            hosts = hosts + more
        return {"render": True} | ({"hosts": hosts} if hosts else {})

    def _read(self, lead: Lead, site: Site, document: Document, keys: Definition) -> None:
        about_jobs = is_about_jobs(document) or Kind.FRAME <= lead.kind <= Kind.CAREERS or not document.is_html
        self._look_further(lead, document, about_jobs)
        # A home page's own links are tried once its careers page has had its turn.
        is_home = not about_jobs and any(Kind.EMBED <= other.kind <= Kind.CAREERS for other in self._leads)
        before = len(self._found)
        try:
            suggested = suggest(document.page, None if is_home else lambda request: self._get(site, request))
        except FreshcrawlError as error:
            problem = str(error).removeprefix("Cannot suggest a definition: ").partition("; give the page")[0]
        else:
            problem = "what it lists does not read like job ads"
            self._try_here(suggested.site, suggested.links, lead, document, keys, about_jobs)
        is_ready = any(found.status == "ready" for found in self._found[before:])
        if about_jobs and not is_ready and (bare := named_links(document)):
            self._try_here(bare, "real", lead, document, keys, about_jobs)
        if any(found.trial.jobs or found.status == "ready" for found in self._found[before:]):
            return
        wall = signs.find_wall(document)
        is_shell = bool(wall and wall[1] == signs.SHELL)
        if about_jobs and not wall and (empty := _as_empty(document)) and self._is_theirs(lead, document):
            del self._found[before:]
            return self._try({"start": literal_url(document.page.url), **keys, "frontpage": empty}, lead, is_final=True)
        if self._web.can_render and not keys and (is_shell or (about_jobs and not wall and document.tags("script"))):
            self._follow(Lead(Kind.RENDERED, lead.hops, literal_url(document.page.url)))
        if is_shell and not self._web.can_render:
            problem = "the page is a JavaScript shell. Install freshcrawl[render], and add it again"
        if wall or (about_jobs and document.is_html):
            raise FreshcrawlError(wall[1] if wall and not is_shell else problem.rstrip("."))

    def _try_here(
        self, definition: Definition, links: Links, lead: Lead, document: Document, keys: Definition, about_jobs: bool
    ) -> None:
        if "preset" in definition:
            return self._try(definition, lead, is_final=about_jobs)
        hosts = sorted({*keys.get("hosts", ()), *definition.get("hosts", ())})
        doubt = None
        if links == "unknown":
            doubt = "the list holds ids and no addresses. Set the `format` of link to the address of an ad"
        elif links == "own" and not about_jobs and lead.kind is not Kind.GIVEN:
            doubt = "the page is a single ad. Give the list of all jobs, if there is one"
        elif not self._is_theirs(lead, document):
            doubt = f"the list is on {host_of(document.page.url)}, and does not name the employer"
        return self._try(
            definition | keys | ({"hosts": hosts} if hosts else {}), lead, is_final=about_jobs, doubt=doubt
        )

    def _look_further(self, lead: Lead, document: Document, about_jobs: bool) -> None:
        for further in leads_on(document, lead.hops + 1) if lead.hops < MAX_HOPS else ():
            stays = host_of(further.url) == host_of(document.page.url)
            if further.kind is not Kind.ABOUT or (stays and not about_jobs and not lead.hops):
                self._follow(further)
        if lead.kind is Kind.GIVEN:
            for path in ("/robots.txt", "/sitemap.xml"):
                self._follow(Lead(Kind.SITEMAP, MAX_HOPS, urljoin(document.page.url, path)))

    def _is_theirs(self, lead: Lead, document: Document) -> bool:
        """A link called "Jobs" may lead to a job board, or to the careers page of the firm that made the site."""
        if lead.kind <= Kind.FRAME or self._own.allows(document.page.url):
            return True
        shown = plain(f"{document.page.url} {document.title if document.is_html else ''}")
        return any(name in shown for name in self._names if len(name) > 2)

    def _try(self, definition: Definition, lead: Lead, *, is_final: bool, doubt: str | None = None) -> None:
        if self._company:
            definition = _without_company(definition)
        if any(found.definition == definition for found in self._found):
            return
        if why := distrust(definition, self._own):
            if is_final:
                raise FreshcrawlError(why)
            return
        site = self._load(definition)
        if why := distrust({"start": [start.url for start in site.starts]}, self._own):
            raise FreshcrawlError(why)
        is_preset = "preset" in definition
        trial = try_site(site, lambda request: self._get(site, request), vouched=is_preset)
        self.was_reached = True
        if hidden := next((ad.link for ad in trial.ads if not is_allowed(ad.link, self._own)), None):
            raise FreshcrawlError(f"the list leads to {hidden[:200]}, which is not public")
        if is_preset and trial.doubt and not trial.ads:
            raise FreshcrawlError(trial.doubt)
        is_sure_place = is_final and lead.kind <= Kind.CAREERS
        if doubt := doubt or trial.doubt:
            if trial.jobs or (trial.ads and is_sure_place):
                self._found.append(Found("review", doubt, definition, trial, is_final))
        elif trial.ads or is_sure_place or lead.kind is Kind.RENDERED:
            self._found.append(Found("ready", _summary(trial), definition, trial, is_final))


def _summary(trial: Trial) -> str:
    if not trial.ads:
        return "no vacancies today"
    title = trial.ads[0].fields.get("title")
    count = f"{len(trial.ads):,} ad{'s' * (len(trial.ads) > 1)}{' on its first page' * trial.has_more}"
    return f'{count}, such as "{title[:80]}"' if title else count


def _labels(url: str) -> set[str]:
    """The parts of a host's name that may be its owner's."""
    labels = (urlsplit(url).hostname or "").split(".")[:-1]
    return {plain(label) for label in labels if label not in _COMMON_LABELS and not label.isdigit()}


def _shows_ads(document: Document) -> bool:
    try:
        return bool(suggest(document.page).ads)
    except FreshcrawlError:
        return False


def _as_empty(document: Document) -> Definition | None:
    """The frontpage for a page that says that it has no vacancies."""
    if not document.is_json:
        return waiting_frontpage() if no_vacancies_notice(document) else None
    parts = {(key,): part for key, part in document.data.items()} if isinstance(document.data, dict) else {}
    arrays = {path: part for path, part in {(): document.data, **parts}.items() if isinstance(part, list)}
    named = [path for path in arrays if not path or re.search("job|vacanc|position|result|item|data", path[0], re.I)]
    return waiting_frontpage(json_selector(named[0])) if named and not any(arrays.values()) else None


def _without_company(definition: Definition) -> Definition:
    """A selector that was guessed must not win over the name that the user gave."""
    found = dict(definition)
    for key in ("frontpage", "linkpage"):
        if isinstance(block := found.get(key), dict) and "company" in block.get("fields", ()):
            found[key] = block | {"fields": {name: rule for name, rule in block["fields"].items() if name != "company"}}
    return found
