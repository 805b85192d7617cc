"""Reads a whole demo board through extraction alone, with no crawler."""

import requests

from crawler.extraction.records import Cursor, Page
from crawler.sources.harvest import HarvestList
from crawler.sources.kinds import source_of


def fetch(url):
    response = requests.get(url, timeout=10)
    return Page(response.url, response.content, response.status_code, tuple(response.headers.items()))


def get(request):
    return fetch(request.url)


def crawl(site):
    """Each listed ad's raw fields, by its URL less the query."""
    ads, cursor, source = {}, Cursor(site.starts[0]), source_of(site)
    while cursor:
        page = source.run(get, cursor, site.depth) if isinstance(source, HarvestList) else source.read_with(get, cursor)
        assert page.outcome in ("ok", "empty"), page.problem
        for entry in page.entries:
            ad = source.pages.read_with(get, entry.link, entry.fields)
            assert ad.outcome == "ok", ad.problem
            ads[entry.link.partition("?")[0]] = ad.fields
        cursor = page.next if page.entries else None
    return ads
