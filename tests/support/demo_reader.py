"""Reads a whole demo board through extraction alone, with no crawler."""

import requests

from crawler.extraction.records import Cursor, Page
from crawler.sources.readers import ad_page, list_page


def fetch(url):
    response = requests.get(url, timeout=10)
    return Page(response.url, response.content, response.status_code, tuple(response.headers.items()))


def crawl(site):
    """Each listed ad's raw fields, by its URL less the query."""
    ads, cursor = {}, Cursor(site.starts[0])
    while cursor:
        page = list_page(site, cursor, lambda request: fetch(request.url), site.depth)
        assert page.outcome in ("ok", "empty"), page.problem
        for entry in page.entries:
            ad = ad_page(site, entry.link, entry.fields, lambda request: fetch(request.url))
            assert ad.outcome == "ok", ad.problem
            ads[entry.link.partition("?")[0]] = ad.fields
        cursor = page.next if page.entries else None
    return ads
