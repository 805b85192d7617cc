"""Where a page says that its owner's jobs are."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from urllib.parse import unquote, urlsplit

from crawler.authoring.suggest.naming import literal_url, text_of
from crawler.authoring.suggest.presets import preset_at
from crawler.extraction.document import Document
from crawler.extraction.limits import MAX_LINKS


class Kind(IntEnum):
    """The likeliest first."""

    GIVEN = 0
    EMBED = 1
    FRAME = 2
    VACANCIES = 3
    CAREERS = 4
    DATA = 5
    FEED = 6
    ABOUT = 7
    SITEMAP = 8
    RENDERED = 9


@dataclass(frozen=True, order=True)
class Lead:
    kind: Kind
    hops: int
    url: str


_VACANCIES = re.compile(
    r"""vacanc|openings|(?:open|current|available|all|our|view|search|see|browse)\W+(?:\w+\W+)?
    (?:positions|roles|jobs|opportunities)|job\W*(?:search|board|list|opportunit|offers)|^\W*jobs\W*$
    |stellen(?:angebot|markt|b[oö]rse)|offene\ stellen|offres\ d.emploi|ofertas\ de\ (?:empleo|trabajo)|vacatures|vagas
    |[职職][位缺]|空缺|[岗崗]位|社[会會]招聘|募集|求人|채용\ ?공고""",
    re.I | re.X,
)
_CAREERS = re.compile(
    r"""career|(?<![a-z])jobs?(?![a-z])|employment(?!\W+law)|recruit|hiring|opportunities|positions
    |join\W*(?:us|our\W*team|the\W*team)|work(?:ing)?\W*(?:with|for|at|here)(?![a-z])|karriere|carri[eè]re|emploi
    |recrutement|rejoign|rejoindre|empleo|trabaj[ae]\W*con|lavora\W*con|werken\W*bij|trabalhe|zhaopin
    |招聘|招[贤賢募]|加入我[们們]|人才|[徵征诚誠][才聘]|就[业業]|採用|채용""",
    re.I | re.X,
)
_ABOUT = re.compile(r"^\W*(?:about(?: us)?|(?:our |the )?company|who we are|über uns|[关關][于於]我[们們])\W*$", re.I)
_ELSEWHERE = re.compile(
    r"(?:^|\.)(?:facebook|linkedin|twitter|x|instagram|youtube|youtube-nocookie|vimeo|tiktok|weibo|glassdoor|indeed"
    r"|seek|jobsdb|google|googletagmanager|doubleclick|recaptcha|hcaptcha)\.com?(?:\.\w\w)?$"
)
_NOT_A_PAGE = re.compile(r"\.(?:pdf|docx?|jpe?g|png|gif|svg|css|js|zip|mp4)$|log-?in|sign-?in|alerts?\b|privacy", re.I)
_QUOTED_ADDRESS = re.compile(r"""["'`]((?:https?:)?/[^\s"'`<>{}\\]{2,300})["'`]""")
_DATA_PATH = re.compile(r"\.(?:json|xml)$|/(?:api|wp-json)/", re.I)
_REFRESH = re.compile(r"""url\s*=\s*["']?([^"']+)""", re.I)
_OF_A_KIND = 3


def is_about_jobs(document: Document) -> bool:
    """By its address, or by a heading that is not a home page's."""
    parts = urlsplit(document.page.url)
    texts = [f"{parts.netloc.partition('.')[0]} {unquote(parts.path)} {parts.query}"]
    if document.is_html:
        texts += [document.title[:200], *(text_of(node)[:80] for node in document.tags("h1")[:2])]
    return any(_VACANCIES.search(text) or _CAREERS.search(text) for text in texts)


def leads_on(document: Document, hops: int) -> list[Lead]:
    """`hops` is how many links were followed to reach them."""
    found: dict[Kind, dict[str, None]] = {}
    for kind, href in _mentions(document) if document.is_html else ():
        url = document.resolve(href.strip()) if href.strip() and not href.startswith("#") else None
        if url and preset_at(url):
            kind = Kind.EMBED
        if url and kind is not None and not _ELSEWHERE.search(urlsplit(url).hostname or ""):
            found.setdefault(kind, {})[literal_url(url.partition("#")[0])] = None
    # A shorter address is likelier to be the list than one of its ads or stories.
    best = {
        kind: sorted(urls.keys() - {document.page.url}, key=lambda url: (len(url), url)) for kind, urls in found.items()
    }
    return [Lead(kind, hops, url) for kind, urls in best.items() for url in urls[:_OF_A_KIND]]


def _mentions(document: Document) -> Iterator[tuple[Kind | None, str]]:
    """One with no kind counts only if it is a hiring system's."""
    about_jobs = is_about_jobs(document)
    for node in document.html.css("iframe, frame"):
        src = node.attrs.sget("data-src") or node.attrs.sget("src")
        named = _link_kind(f"{node.attrs.sget('title')} {node.attrs.sget('id')}", src)
        yield Kind.FRAME if about_jobs or named or node.tag == "frame" else None, src
    for node in document.html.css('meta[http-equiv="refresh" i]'):
        yield from ((Kind.FRAME, target) for target in _REFRESH.findall(node.attrs.sget("content")))
    for node in document.html.css('link[rel=alternate][type*="rss"], link[rel=alternate][type*="atom"]'):
        named = _link_kind(node.attrs.sget("title"), node.attrs.sget("href"))
        yield Kind.FEED if about_jobs or named else None, node.attrs.sget("href")
    for node in document.html.css("a[href], area[href]")[:MAX_LINKS]:
        picture = node.css_first("img[alt]")
        text = text_of(node) or (picture and picture.attrs.sget("alt")) or node.attrs.sget("title")
        yield _link_kind(text, node.attrs.sget("href")), node.attrs.sget("href")
    for node in document.tags("script"):
        yield None, node.attrs.sget("src")
        for href in _QUOTED_ADDRESS.findall(node.text()[:100_000].replace("\\/", "/"))[:200]:
            yield Kind.DATA if _DATA_PATH.search(href.partition("?")[0]) and _link_kind("", href) else None, href


def _link_kind(text: str, href: str) -> Kind | None:
    path = unquote(re.split("[?#]", href)[0]).rstrip("/")
    if _NOT_A_PAGE.search(path):
        return None
    last, text = path.rpartition("/")[2], text if len(text) <= 50 else ""
    last = last if len(last) <= 30 else ""
    if _VACANCIES.search(text) or _VACANCIES.search(last.partition(".")[0]):
        return Kind.VACANCIES
    if _CAREERS.search(text) or _CAREERS.search(last):
        return Kind.CAREERS
    return Kind.ABOUT if _ABOUT.match(text) else None
