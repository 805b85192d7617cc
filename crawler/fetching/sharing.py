"""One request to a shared board serves every region.

A region takes a recent reply that it has not had yet, and otherwise makes the request itself. So the host sees the
requests of the busiest region alone, and a region that stops holds up no other.
"""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import timedelta

from crawler.config import clock
from crawler.config.region import Region
from crawler.config.request import Request
from crawler.config.secrets import Secrets
from crawler.config.site import Site
from crawler.extraction.records import Page
from crawler.fetching.results import CONDITIONS, GONE, Fetched, Manner
from crawler.storage import shared_pages
from crawler.storage.db import Database
from crawler.storage.keys import digest, request_key
from crawler.storage.shared_pages import Reply

KEPT_FOR = timedelta(hours=1)
"""And so the oldest page that a new ad is read from."""


def longest_age(region: Region) -> timedelta:
    """Of another region's list page or recheck. Two cycles, so that regions need not run at the same moment."""
    return min(2 * region.every, region.freshness / 6, KEPT_FOR)


class _Answered(Exception):
    """Another region made the request while this one waited for the host."""

    def __init__(self, fetched: Fetched) -> None:
        self.fetched = fetched


class SharedPages:
    """One region's, for one step."""

    def __init__(self, db: Database, region: Region) -> None:
        self._db = db
        self._region = region
        self._began = clock.now()

    async def get(
        self, site: Site, request: Request, manner: Manner, fetch: Callable[[Manner], Awaitable[Fetched]]
    ) -> Fetched:
        asked = tuple(pair for pair in request.headers if pair[0].lower() in CONDITIONS)
        plain = replace(request, headers=tuple(pair for pair in request.headers if pair not in asked))
        key, conditions = request_key(site, plain) ^ digest(site.name.encode()), repr(asked)
        age = KEPT_FOR if manner.purpose == "new" else longest_age(self._region)

        def take() -> None:
            if reply := shared_pages.take(self._db, self._region.code, key, conditions, clock.now() - age):
                raise _Answered(_revealed(reply, site.secrets))

        try:
            take()
            fetched = await fetch(replace(manner, on_turn=take))
        except _Answered as answered:
            return answered.fetched
        status, is_list, now = fetched.page.status, manner.purpose == "list", clock.now()
        if status < 400 or status in GONE:
            reply = _hidden(fetched, site.secrets)
            if is_list and status != 304:
                # Ads have moved down the list. After this page, the old later ones would miss some of them.
                shared_pages.drop_overtaken(self._db, key, reply.body, now - age, self._began)
            only_for = conditions if status == 304 else None
            shared_pages.keep(self._db, self._region.code, site.name, key, only_for, reply, now, is_list=is_list)
        return fetched


def _hidden(fetched: Fetched, secrets: Secrets) -> Reply:
    heads = [
        (
            secrets.hide(page.url),
            page.status,
            [(name, secrets.hide(value)) for name, value in page.headers if name.lower() != "set-cookie"],
        )
        for page in (*fetched.redirects, fetched.page)
    ]
    return Reply(heads, secrets.hide_bytes(fetched.page.body))


def _revealed(reply: Reply, secrets: Secrets) -> Fetched:
    *redirects, page = (
        Page(secrets.reveal(url), b"", status, tuple((name, secrets.reveal(value)) for name, value in headers))
        for url, status, headers in reply.heads
    )
    return Fetched(replace(page, body=secrets.reveal_bytes(bytes(reply.body))), tuple(redirects))
