"""Puts a whole site definition together, and tries it before offering it."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal
from urllib.parse import parse_qsl, urlsplit

from crawler.authoring.suggest import words
from crawler.authoring.suggest.addresses import formats_to_try
from crawler.authoring.suggest.adlinks import AdLinks, find_ad_links
from crawler.authoring.suggest.data import DataList, data_fields, find_data_list
from crawler.authoring.suggest.fields import detail_fields, row_fields
from crawler.authoring.suggest.inline import InlineList, find_inline_list
from crawler.authoring.suggest.naming import literal_url as literal_url
from crawler.authoring.suggest.naming import text_of
from crawler.authoring.suggest.presets import preset_among, preset_at
from crawler.authoring.suggest.rows import choose_selectors, find_next
from crawler.authoring.suggest.topics import OTHER, Topics, topics_of
from crawler.authoring.suggest.words import share
from crawler.config.errors import FreshcrawlError
from crawler.config.fields import STANDARD
from crawler.config.preset import boards_on, system
from crawler.config.regions import site_from_mapping
from crawler.config.request import Request
from crawler.config.site import Frontpage, Learned, Site
from crawler.extraction import signs, sitemaps
from crawler.extraction.ads import read_ad
from crawler.extraction.document import Document
from crawler.extraction.finding.words import plain
from crawler.extraction.limits import Unreadable, cause
from crawler.extraction.lists import read_list
from crawler.extraction.notices import no_vacancies_notice
from crawler.extraction.records import Cursor, Entry, Page
from crawler.sources.kinds import source_of

Get = Callable[[Request], Page]

Links = Literal["real", "own", "page", "unknown"]
"""Each ad has its address; the page is the only ad; the ads are all on the page; or their addresses were not found."""

DETAIL_PAGES = 3
_SITEMAPS = 5
# Links that score less than this may be a side list, beside ads that a script holds.
_SURE = 8.0
_DOUBTFUL = 5.0
_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(\S+)")
_URL_LINES = re.compile(r"\s*+(?:https?://\S++\s*+)++")
_NO_ADDRESSES = (
    "The data holds ids and no addresses, so each link leads only to the list. Set the `format` of link to the address "
    "of an ad; then remove `linkpage: false` to read the ads' own pages."
)
_JOB_FOLDER = re.compile(
    r"/[a-z_-]*(?:job|vacanc|position|career|opening|posting|stelle|emploi)[a-z_-]*[/-](?=.)", re.I
)


@dataclass
class Suggestion:
    site: dict[str, Any]
    """What the site's file would hold."""
    ads: tuple[Entry, ...] = ()
    notes: list[str] = field(default_factory=list)
    """What a person should check."""
    links: Links = "real"


def load(definition: dict[str, Any]) -> Site:
    return site_from_mapping("suggested", definition, variables={})


def suggest(page: Page, get: Get | None = None) -> Suggestion:
    """A definition for this list page. With `get`, a few of its ads are looked at too."""
    try:
        document = Document(sitemaps.gunzip(page))
        found = _for_system_or_list(document, get)
        if "preset" not in found.site:
            _add_url_rules(found)
            _add_linkpage(found, get)
    except (Unreadable, RecursionError) as error:
        raise FreshcrawlError(f"Cannot suggest a definition: {cause(error)}.") from error
    return found


def for_preset(definition: dict[str, Any], get: Get) -> Suggestion:
    found = Suggestion(definition, notes=_warnings(definition))
    site = load(definition)
    try:
        listed = read_list(site, Cursor(site.starts[0]), get(site.starts[0]))
        found.ads, problem = listed.entries, listed.problem
    except FreshcrawlError as error:
        problem = str(error)
    if problem:
        found.notes.append(f"The board's list could not be read: {problem}")
    return found


def stated_address(page: Page) -> str | None:
    """Where a saved page says that it came from."""
    document = Document(page)
    try:
        if document.is_json:
            stated = [document.data.get("feed_url")] if isinstance(document.data, dict) else []
        elif document.is_xml:
            stated = document.xml.xpath("(/feed | /rss/channel)/link[@rel='self']/@href")
        else:
            tags = document.html.css('link[rel=canonical], meta[property="og:url"], base')
            stated = _SAVED_FROM.findall(document.text[:2000])
            stated += [tag.attrs.sget("href") or tag.attrs.sget("content") for tag in tags]
    except (Unreadable, RecursionError):
        return None
    return next(filter(None, (document.resolve(str(url)) for url in stated if str(url).startswith("http"))), None)


def _for_system_or_list(document: Document, get: Get | None) -> Suggestion:
    """A hiring system on the employer's own host is believed only once its list has been read."""
    if preset := preset_at(document.page.url):
        known = for_preset(preset, lambda _: document.page)
        if known.ads:
            return known
    # A preset would lose the filter that a query may be.
    is_whole = document.is_html and "?" not in document.page.url
    for hinted in boards_on(document.page.url, document.text) if is_whole else ():
        if get and (known := for_preset(hinted, get)).ads:
            return known
    found = _for_list(document, get)
    if "preset" in found.site:
        found.notes += _warnings(found.site)
    return found


def _warnings(definition: dict[str, Any]) -> list[str]:
    warning = system(definition["preset"]).warning
    return [warning[0].upper() + warning[1:]] if warning and "base_url" not in definition else []


def _for_list(document: Document, get: Get | None) -> Suggestion:
    is_text = document.first_tag is None and _URL_LINES.fullmatch(document.text)
    if is_text or (document.is_xml and document.xml.tag in ("urlset", "sitemapindex")):
        return _for_sitemap(document, get)
    is_json_feed = (
        document.is_json and isinstance(document.data, dict) and "jsonfeed" in str(document.data.get("version"))
    )
    if is_json_feed or (document.is_xml and document.xml.tag in ("rss", "feed", "RDF")):
        return _tried(document, {"kind": "feed"})
    if document.is_xml and document.xml.xpath("/source/job[title][starts-with(normalize-space(url), 'http')]"):
        return _tried(document, {"kind": "jobfeed"})
    found = _for_rows(document, get)
    if found is None:
        return _without_rows(document)
    preset = preset_among((entry.link for entry in found.ads), at_least=max(len(found.ads), 1))
    # An API that answered where it was asked is not swapped for the vendor's.
    if preset and (document.is_html or get is None):
        return Suggestion(preset, found.ads)
    if "next" not in found.site["frontpage"] and found.links not in ("own", "page"):
        found.notes.append("No next page was found. If the list has more, add `next` to frontpage.")
    return found


def _tried(document: Document, frontpage: dict[str, Any], *notes: str, links: Links = "real") -> Suggestion:
    definition = {"start": literal_url(document.page.url), "frontpage": frontpage}
    site = load(definition)
    listed = source_of(site).read_with(lambda _: document.page, Cursor(site.starts[0]))
    if listed.outcome not in ("ok", "empty"):
        raise Unreadable(listed.problem)
    return Suggestion(definition, listed.entries, list(notes), links)


def _for_rows(document: Document, get: Get | None) -> Suggestion | None:
    if not document.is_html:
        data = find_data_list(document)
        return _for_data(document, data, get) if data else None
    topics = topics_of(document)
    links = find_ad_links(document, topics)
    if links and links.score >= _SURE:
        return _for_links(document, links)
    named = links.named if links else 0
    is_weak = links and (named < 0.5 or len(links.links) <= 2) and links.score < _DOUBTFUL + (named < 0.5)
    if is_weak and no_vacancies_notice(document):
        links = None
    data = find_data_list(document)
    if data and data.guessed_link and links and named >= 0.5 and len(links.links) >= data.rows / 2:
        data = None
    if data and (links is None or data.score - 3 * data.guessed_link > links.score):
        return _for_data(document, data, get)
    if links is None and _embedded(document):
        return None
    # Where the links do not name their jobs, it is surer to start from the titles.
    links_name_jobs = links and named >= 0.5 and share(words.ACTION, (link.text for link in links.links)) < 0.5
    inline = find_inline_list(document, topics)
    if inline and (inline.count > 1 or inline.has_links):
        is_rival = inline.has_links and links and inline.count >= 0.8 * len(links.links)
        if links is None or (
            not links_name_jobs and (links.score < _DOUBTFUL or is_rival or (not inline.has_links and named < 0.5))
        ):
            return _for_inline(document, inline)
    if (not links_name_jobs or (links and len(links.links) > 1)) and (
        single := _for_single_ad(document, links, topics)
    ):
        is_vague = single.site["frontpage"]["items"] == "body" or (inline and inline.is_announced)
        return _for_inline(document, inline) if is_vague and inline and inline.count == 1 else single
    if inline and (links is None or (inline.is_announced and named < 0.5)):
        return _for_inline(document, inline)
    return _for_links(document, links) if links else None


def _for_links(document: Document, links: AdLinks) -> Suggestion:
    doubts = ["Little on the page marks these links as jobs. Check them with `preview`."] * (links.score < _DOUBTFUL)
    items, link = choose_selectors(document, links)
    rows = [row for row in document.html.css(items) if row.css_first(link)]
    fields = row_fields(document, rows, link) if rows else {}
    return _tried(document, {"items": items, "link": link} | _next(document, len(rows)) | {"fields": fields}, *doubts)


def _next(document: Document, rows: int) -> dict[str, Any]:
    following = find_next(document, rows) if document.is_html else None
    return {"next": following} if following else {}


def _for_data(document: Document, data: DataList, get: Get | None) -> Suggestion:
    frontpage = data.frontpage | _next(document, 0)
    if not data.guessed_link:
        return _tried(document, frontpage)
    for form in formats_to_try(document) if get else ():
        tried = _tried(document, frontpage | {"link": frontpage["link"] | {"format": form}})
        if all(_is_its_page(load(tried.site), ad, get) for ad in tried.ads[:2]):
            return tried
    return _tried(document, frontpage, _NO_ADDRESSES, links="unknown")


def _is_its_page(site: Site, ad: Entry, get: Get | None) -> bool:
    """The page has to name the job by itself: a site may answer every address with its list."""
    page = _fetch(get, ad.link, [])
    bare = replace(site, frontpage=Frontpage(), learned=Learned())
    title = ad.fields.get("title", "")
    read = read_ad(bare, page, {"title": title}) if page else None
    return bool(read and "description" in read.fields and plain(read.fields["title"]) == plain(title))


def _for_inline(document: Document, inline: InlineList) -> Suggestion:
    if inline.has_links:
        return _tried(document, inline.frontpage | _next(document, inline.count))
    bare = ["The rows have no link and no text. If they open by a script, try the API that it calls."]
    return _tried(document, inline.frontpage, *bare * ("description" not in inline.frontpage["fields"]), links="page")


def _for_single_ad(document: Document, links: AdLinks | None, topics: Topics) -> Suggestion | None:
    """The page is one ad. It is its own list, so that the ad closes when its title goes."""
    ad = read_ad(load({"start": literal_url(document.page.url), "frontpage": {"items": "a"}}), document.page, {})
    title = ad.fields.get("title", "")
    if not ad.stands_alone or (links and not words.ROLE.search(title) and ad.sources["title"] != "JobPosting"):
        return None
    if links and any(plain(title) in plain(link.text) and not words.APPLY.search(link.text) for link in links.links):
        return None
    if {topics.of_block(block) for block in topics.page.blocks if block.text == title} == {OTHER}:
        return None
    link = {"const": literal_url(document.page.url.partition("#")[0])}
    heading = detail_fields([document], [title], ["title"]).get("title")
    if heading and [text_of(node) for node in document.html.css(heading)] == [title]:
        frontpage = {"items": heading, "id": "./self::*", "link": link, "fields": {"title": "./self::*"}}
    else:
        frontpage = {"items": "body", "link": link}
    found = _tried(
        document, frontpage, "The page is a single ad. If the site has a list of its jobs, give that instead."
    )
    return replace(found, ads=tuple(replace(entry, fields={"title": title}) for entry in found.ads), links="own")


def _embedded(document: Document) -> dict[str, str] | None:
    tags = document.html.css("iframe[src], script[src], a[href]")
    return preset_among(document.resolve(tag.attrs.sget("src") or tag.attrs.sget("href")) or "" for tag in tags)


def _without_rows(document: Document) -> Suggestion:
    if not document.is_html:
        raise Unreadable("the reply holds no list of ads that can be recognised")
    if preset := _embedded(document):
        return Suggestion(preset, notes=["The page shows or links to this board. Run `preview` to see its ads."])
    if wall := signs.find_wall(document):
        raise Unreadable(wall[1])
    if said := no_vacancies_notice(document):
        raise Unreadable(f'the page has no ads to learn from: it says "{said}"')
    feed = document.html.css_first('link[rel=alternate][type*="rss"], link[rel=alternate][type*="atom"]')
    address = document.resolve(feed.attrs.sget("href")) if feed else None
    way_out = f"try its feed, {address}" if address else "give the page that lists the jobs, or the API that it calls"
    raise Unreadable(f"no repeated links to job ads were found; {way_out}")


def _for_sitemap(document: Document, get: Get | None) -> Suggestion:
    found, is_index = sitemaps.locations(document)
    notes: list[str] = []
    if is_index:
        parts = sorted((part.url for part in found), key=lambda url: not words.JOB_URL.search(urlsplit(url).path))
        pages = [page for url in parts[:_SITEMAPS] if (page := _fetch(get, url, notes))]
        read = [sitemaps.locations(Document(sitemaps.gunzip(page))) for page in pages]
        found = [location for listed, nested in read if not nested for location in listed]
    folders = Counter(folder[0] for place in found if (folder := _JOB_FOLDER.search(urlsplit(place.url).path)))
    frontpage = {"kind": "sitemap"}
    if folders:
        frontpage["match"] = folders.most_common(1)[0][0] + "."
    else:
        notes.append("Add `match`, a pattern that tells the URLs of ads from those of other pages.")
    ads = tuple(Entry(place.url) for place in found if re.search(frontpage.get("match", ""), place.url))
    return Suggestion({"start": literal_url(document.page.url), "frontpage": frontpage}, ads, notes)


def _fetch(get: Get | None, url: str, notes: list[str]) -> Page | None:
    try:
        page = get(Request(url)) if get else None
    except FreshcrawlError as error:
        notes.append(f"A page was not read: {error}")
        return None
    if page and page.status != 200:
        notes.append(f"A page was not read: {url} answers {page.status}.")
        return None
    return page


def _add_url_rules(found: Suggestion) -> None:
    """Allow the hosts that the ads are on, and ignore the parameters that only say how a link was found."""
    origins = load(found.site).origins
    links = [urlsplit(ad.link) for ad in found.ads]
    rules: dict[str, Any] = {
        "hosts": sorted({link.netloc.rpartition("@")[2] for link in links if not origins.allows(link.geturl())})
    }
    names = {name for link in links for name, _ in parse_qsl(link.query) if words.TRACKING.match(name)}
    if all(words.AN_ID.search(link.path) for link in links):
        rules["strip_params"] = sorted(names)
    found.site = {"start": found.site["start"]} | {key: value for key, value in rules.items() if value} | found.site


def _add_linkpage(found: Suggestion, get: Get | None) -> None:
    """Selectors for what neither the ads' JobPosting nor the list gives."""
    if found.links == "own":
        return
    if found.links != "real" or (found.ads and all(len(ad.fields.get("description", "")) > 400 for ad in found.ads)):
        found.site["linkpage"] = False
        found.site.pop("hosts", None)
        return
    ads = list({ad.link: ad for ad in found.ads}.values())[:DETAIL_PAGES]
    site = load(found.site)
    seen = [(ad, page) for ad in ads if (page := _fetch(get, ad.link, found.notes))]
    seen = [(ad, page) for ad, page in seen if read_ad(site, page, ad.fields).outcome not in ("blocked", "login")]
    if not seen:
        found.notes.append("No ad's page was seen. Check with `preview` that their descriptions are found.")
        return
    documents = [Document(page) for _, page in seen]
    posted = [read_ad(site, page, {}).fields for _, page in seen]
    wanted = [name for name in STANDARD if not all(name in fields for fields in posted)]
    wanted = [name for name in wanted if name in ("title", "description") or not any(name in ad.fields for ad in ads)]
    fields: dict[str, Any] = {}
    if all(document.is_json for document in documents):
        fields = data_fields([document.data for document in documents], depth=5)
    elif all(document.is_html for document in documents):
        fields = detail_fields(documents, [ad.fields.get("title", "") for ad, _ in seen], wanted)
    # Facts alone would make an ad whose page lacks them count as broken.
    if "title" in fields or "description" in fields or "description" not in wanted:
        tried = replace(found, site=found.site | ({"linkpage": {"fields": fields}} if fields else {}))
        if all(read_ad(load(tried.site), page, ad.fields).outcome == "ok" for ad, page in seen):
            found.site = tried.site
    if not all("description" in read_ad(load(found.site), page, ad.fields).fields for ad, page in seen):
        found.notes.append("No description was found on the ads' pages. Add linkpage.fields.description.")
