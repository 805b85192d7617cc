"""Finds which of a page's links are its ads: the group of like links that looks most like a list of jobs."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from statistics import mean, median
from urllib.parse import parse_qsl, urlsplit

from selectolax.lexbor import LexborNode

from crawler.authoring.suggest import words
from crawler.authoring.suggest.naming import ancestors, label, names, text_of
from crawler.authoring.suggest.topics import OTHER, Topics, topics_of
from crawler.authoring.suggest.words import share
from crawler.extraction.document import Document
from crawler.extraction.limits import MAX_LINKS
from crawler.extraction.text import element_text, paragraphs

# Menus score about 2, a bare list of titles 4, and rows with their facts 6 or more.
_CONVINCING = 3.5
_VOUCHED = 6.5
_DATED = re.compile(r"/20\d\d/\d\d?/(?:\d\d?/)?")


@dataclass(frozen=True)
class Link:
    node: LexborNode
    url: str
    text: str
    above: tuple[LexborNode, ...]
    in_chrome: bool


@dataclass(frozen=True)
class AdLinks:
    links: list[Link]
    rows: list[LexborNode]
    """For each link, the largest element that holds no other ad."""
    score: float
    named: float = 0
    """The part of the rows that seem to name a job."""


def shape(url: str) -> str:
    """What the URLs of one kind of page share: the host, a fixed first segment, and the number of segments."""
    parts = urlsplit(url)
    segments = parts.path.strip("/").split("/")
    first = segments[0] if len(segments) > 1 or parts.query else ""
    return f"{parts.netloc}/{'' if re.search(r'[0-9%]', first) else first}/{len(segments)}"


@lru_cache(maxsize=4096)
def identity(url: str) -> str:
    """The URL without what differs between two links to one ad."""
    path, _, query = url.partition("#")[0].partition("?")
    if words.AN_ID.search(urlsplit(path).path):
        return path
    return f"{path}?{[pair for pair in parse_qsl(query) if not words.TRACKING.match(pair[0])]}"


def find_ad_links(document: Document, topics: Topics | None = None) -> AdLinks | None:
    topics = topics or topics_of(document)
    groups: dict[tuple[str, ...], list[Link]] = defaultdict(list)
    for link in _links(document):
        path = "/".join(node.tag or "" for node in link.above)
        dress = " ".join(names(link.node)[:1] + names(link.above[0])[:1])
        action = link.text if words.ACTION.match(link.text) else ""
        action = "pdf" if action and ".pdf" in link.url.lower() else action
        cell = next((str(_column(node)) for node in link.above[:3] if node.tag == "td"), "")
        for key in ((path, dress, cell), (path, shape(link.url), cell, action), (dress, shape(link.url), action)):
            groups[(*key, str(topics.of(link.node) == OTHER))].append(link)
    distinct = {tuple(link.node.mem_id for link in group): group for group in groups.values()}
    best = max((_judge(group, topics) for group in distinct.values()), key=lambda found: found.score, default=None)
    return best if best and best.score >= _CONVINCING else None


def in_chrome(node: LexborNode) -> bool:
    """Whether an element is part of a menu, footer or side bar. What html and body are called says nothing."""
    return any(above.tag == "aside" or _is_chrome(label(above)) for above in list(ancestors(node))[:-2])


@lru_cache(maxsize=4096)
def _is_chrome(called: str) -> bool:
    return bool(words.CHROME.search(called))


def _links(document: Document) -> list[Link]:
    found = []
    for node in document.tags("a")[:MAX_LINKS]:
        href = node.attrs.sget("href").strip()
        url = document.resolve(href) if href and not href.startswith("#") else None
        if url and url.partition("#")[0] != document.page.url:
            found.append(Link(node, url, text_of(node), tuple(ancestors(node)), in_chrome(node)))
    return found


def _text_before(node: LexborNode) -> str:
    """As in "Welder - <a>Details</a><br>"."""
    return (node.prev.text_content or "")[-80:] if node.prev else ""


def _column(cell: LexborNode) -> int:
    return [node.mem_id for node in cell.parent.iter()].index(cell.mem_id) if cell.parent else 0


def _rows(links: list[Link]) -> list[LexborNode]:
    ads_below: dict[int, set[str]] = defaultdict(set)
    for link in links:
        ad = identity(link.url)
        for node in link.above:
            ads_below[node.mem_id].add(ad)
    rows = []
    for link in links:
        alone = [link.node, *(node for node in link.above if len(ads_below[node.mem_id]) == 1)]
        if len(alone) > len(link.above):
            # The only ad on the page has no neighbour to bound it.
            rows.append(next((node for node in alone[:6] if node.tag in ("li", "tr", "article")), alone[1]))
        else:
            rows.append(alone[-1])
    return rows


def _judge(links: list[Link], topics: Topics) -> AdLinks:
    rows = _rows(links)
    ads = len({identity(link.url) for link in links})
    step = math.ceil(len(links) / 30)
    sample, sample_rows = links[::step], rows[::step]
    targets = [link.url.split("/", 3)[-1] for link in sample]
    paths = [f"/{target}".partition("?")[0] for target in targets]
    texts = [link.text for link in sample]
    row_texts = [text_of(row) for row in sample_rows]
    facts = median(
        sum(node.is_text_node and not node.is_empty_text_node for node in row.traverse(True)) for row in sample_rows
    )
    hosts = [urlsplit(link.url).netloc.partition(".")[0] + "/" for link in sample]
    dressing = [f"{label(link.node)} {label(link.above[0])}" for link in sample]
    openings = [" ".join(paragraphs(element_text(row)).split("\n")[:2])[:80] for row in sample_rows]
    openings = [
        _text_before(link.node) if text == link.text else text for link, text in zip(sample, openings, strict=True)
    ]
    titled = [row if words.ACTION.match(text) else text for text, row in zip(texts, openings, strict=True)]
    # With neither a job's name in their text nor an address each, links are filters or teasers.
    named = share(words.ROLE, (text[:150] for text in titled))
    topic = mean(topics.of(link.node) for link in sample)
    is_varied = len(set(titled)) == len({link.url for link in sample})
    named = max(named, 0.5 * topic * is_varied)
    numbered = share(words.AN_ID, (_DATED.sub("/", f"/{target}") for target in targets))
    addressed = max(
        numbered,
        share(words.JOB_URL, set(paths)) * (len(set(paths)) > 1),
    )
    score = (
        0.6 * math.log2(min(ads, 32))
        + 0.7 * math.log2(min(max(facts, 1), 8))
        + 2.0 * math.sqrt(named)
        - 1.5 * (named < 0.2 and addressed < 0.5)
        + 1.5 * numbered
        + (3.0 - 2.0 * named) * min(topic, 0)
        - 2.0 * share(words.FIELD_VALUES["posted"], (text for text in texts if len(text) < 20))
        + 1.2 * share(words.JOB_URL, (re.sub(r"=[^&]*", "", target)[:120] for target in targets))
        + 0.7 * share(re.compile(r"title|job|position|^a .*\bh[1-4]\b", re.I), dressing)
        + 0.7 * max(share(words.FIELD_VALUES[name], row_texts) for name in ("posted", "salary", "location"))
        - 2.5 * share(words.OTHER_URL, map(str.__add__, hosts, paths))
        - 1.5 * share(words.FIELD_VALUES["company"], (text for text in texts if len(text) < 50))
        - 1.5 * share(words.APPLY, (text for text in texts if words.ACTION.match(text)))
        + 1.2 * share(words.NUMBERED_JOB, paths)
        + 1.5 * named * share(re.compile(r"\.pdf$", re.I), paths)
        - 1.0 * (len(set(hosts)) - 1) / len(hosts)
        - 1.0 * (len(set(paths)) == 1 and not share(re.compile(r"=[\w-]*\d"), targets) and ads > 1)
        - 2.0 * share(words.SEARCH, texts)
        - 2.0 * share(words.DETOUR, targets)
        - (0.3 if named >= 0.25 else 1.0) * share(words.ACTION, texts)
        - 2.0 * sum(link.in_chrome for link in sample) / len(sample)
        - 3.0 * (1 - ads / len({row.mem_id for row in rows}))
        - 1.0 * (ads == 1 and not (topic > 0 and named > 0.5))
        - 3.0 * share(re.compile(r"^\d{1,4}$"), texts)
    )
    # A heading such as "Vacancies" vouches for bare links. It does not choose between two good lists.
    score = max(score, min(score + 1.5 * is_varied * topic, _VOUCHED)) if topic > 0 else score
    return AdLinks(links, rows, score, named)
