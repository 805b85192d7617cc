"""The rows of a feed: RSS, Atom or JSON Feed."""

from dataclasses import dataclass
from typing import Any

from crawler.config.site import Chain, Rule
from crawler.extraction.document import Document
from crawler.extraction.limits import Unreadable
from crawler.extraction.postings import posting_fields


@dataclass(frozen=True)
class Dialect:
    """The selectors that a feed's format implies. A site's own come first."""

    link: Chain
    next: Chain
    fields: dict[str, Chain]


def _any_of(*selectors: str, html: bool = False, join: str | None = None) -> Chain:
    return tuple(Rule(select=(selector,), html=html, join=join) for selector in selectors)


_XML = Dialect(
    link=_any_of(
        "./link[not(@href)]",
        "./link[not(@rel) or @rel='alternate']/@href",
        "./guid[not(@isPermaLink='false')][starts-with(normalize-space(), 'http')]",
        "./id[starts-with(normalize-space(), 'http')]",
    ),
    next=_any_of("/feed/link[@rel='next']/@href", "/rss/channel/link[@rel='next']/@href"),
    fields={
        "title": _any_of("./title[@type='html']", html=True) + _any_of("./title"),
        "description": _any_of("./encoded", "./content[@type='html']", "./content", "./description", html=True)
        + _any_of("./summary"),
        "posted": _any_of("./pubDate", "./published", "./date", "./updated"),
        "category": _any_of("./category", "./category/@term", join=", "),
        "company": _any_of("./company"),
        "location": _any_of("./location"),
        "apply_url": _any_of("./apply_url", "./applyurl", "./applyUrl"),
        "logo": _any_of("./logo", "./company_logo"),
        "reference": _any_of("./reference", "./referencenumber"),
    },
)
_JSON = Dialect(
    link=_any_of("json:url", "json:external_url"),
    next=_any_of("json:next_url"),
    fields={
        "title": _any_of("json:title"),
        "description": _any_of("json:content_html", html=True) + _any_of("json:content_text", "json:summary"),
        "posted": _any_of("json:date_published", "json:date_modified"),
        "category": _any_of("json:tags"),
    },
)


def feed_rows(document: Document) -> tuple[list[Any], Dialect]:
    if document.is_json and isinstance(document.data, dict) and isinstance(document.data.get("items"), list):
        return document.data["items"], _JSON
    if document.is_xml and document.xml.tag in ("rss", "RDF", "feed"):
        for link in document.xml.iter("link") if document.has_xml_base else ():  # it may have a base of its own
            if href := link.get("href"):
                link.set("href", document.resolve(href.strip(), link) or href)
        return document.xml.xpath("./channel/item | ./item | ./entry"), _XML
    raise Unreadable("the reply is not an RSS, Atom or JSON feed")


def extension_fields(row: Any) -> dict[str, str]:
    """The fields of the JobPosting that some JSON feeds attach to each item."""
    posting = row.get("_jobposting") if isinstance(row, dict) else None
    return posting_fields(posting) if isinstance(posting, dict) else {}
