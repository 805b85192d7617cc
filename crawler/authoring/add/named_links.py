"""A list too bare for `suggest` to be sure of: a few links that are named like jobs. Opening them settles it."""

from collections import defaultdict
from typing import Any

from crawler.authoring.suggest.adlinks import AdLinks, Link, in_chrome, shape
from crawler.authoring.suggest.naming import ancestors, literal_url, text_of
from crawler.authoring.suggest.rows import choose_selectors, find_next
from crawler.config.normalise import host_of
from crawler.extraction.document import Document
from crawler.extraction.finding.words import ROLE
from crawler.extraction.limits import MAX_LINKS


def named_links(document: Document) -> dict[str, Any] | None:
    alike: defaultdict[tuple[object, ...], list[Link]] = defaultdict(list)
    for node in document.tags("a")[:MAX_LINKS] if document.is_html else ():
        href, text = node.attrs.sget("href").strip(), text_of(node)
        url = document.resolve(href) if href and "#" not in href else None
        if url and 0 < len(text) < 100 and url != document.page.url and not in_chrome(node):
            above = tuple(ancestors(node))
            alike[shape(url), *(one.tag for one in above)].append(Link(node, url, text, above, in_chrome=False))

    def named(links: list[Link]) -> int:
        return sum(bool(ROLE.search(link.text)) for link in links)

    links = max((its for its in alike.values() if 2 * named(its) >= len(its)), key=named, default=None)
    if not links:
        return None
    items, link = choose_selectors(document, AdLinks(links, [one.node for one in links], 0))
    following = find_next(document, len(links))
    frontpage = {"items": items, "link": link, **({"next": following} if following else {}), "fields": {"title": link}}
    hosts = sorted({host_of(one.url) for one in links} - {host_of(document.page.url)})
    return {"start": literal_url(document.page.url), **({"hosts": hosts} if hosts else {}), "frontpage": frontpage}
