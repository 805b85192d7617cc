"""A site's `session`: logs in before its first request, and again when a reply shows that the session has lapsed.

What `take` found never leaves this module. Requests come with blanks, which are filled as they are sent, and replies go
back with blanks in place of the values. So nothing that is stored holds one, and a stored link outlives its token.
"""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import timedelta
from urllib.parse import quote, unquote

from crawler.config import clock
from crawler.config.request import Request, blank, filled, has_blank
from crawler.config.scalars import query_codec
from crawler.config.secrets import MIN_SECRET_LENGTH, UNMISTAKABLE_LENGTH, spellings
from crawler.config.site import SessionStep, Site, Take
from crawler.extraction import logins
from crawler.extraction.document import Document
from crawler.extraction.limits import Unreadable
from crawler.extraction.records import Page
from crawler.extraction.rules import describe, read_token
from crawler.extraction.selectors import Scope
from crawler.fetching.gate import Hosts
from crawler.fetching.results import USUAL, Fetched, FetchFailed, Manner, is_outage
from crawler.storage.keys import digest
from crawler.storage.logins import FailedLogin

Download = Callable[[Site, Request, float, Manner], Awaitable[Fetched]]

FIRST_WAIT = timedelta(minutes=1)
LONGEST_WAIT = timedelta(hours=6)
MAX_VAIN_LOGINS = 3
"""In a row, after which a page still showed a lapse."""
_ONCE = Manner(retry=False)


class _Refused(Exception):
    """The board does not let us in."""


class Session:
    """One site's, for one step."""

    def __init__(self, site: Site, hosts: Hosts, download: Download) -> None:
        self._site = site
        self._hosts = hosts
        self._download = download
        self._lock = asyncio.Lock()
        self._failed = hosts.failed_login(site.name)
        self._error: FetchFailed | None = None
        self._taken: dict[str, str] = {}
        self._known: dict[str, str] = {}
        """The blank for each spelling of every value that was ever taken."""
        self._steps_done = 0
        self._logins = 0
        self._worked = False
        self._vain_logins = 0
        self._forbidden_stays = False
        # Few bits, since it is stored: enough to notice a new password, and of no help in guessing one.
        self._settings = digest(repr((site.session, site.headers, site.cookies)).encode()) & 0xFFFF

    async def download(self, site: Site, request: Request, deadline: float, manner: Manner) -> Fetched:
        login = await self._open(deadline)
        answer, lapse = await self._try(site, request, deadline, manner)
        if lapse and not self._worked:
            await self._prove(site, request, lapse, deadline)
        elif lapse:
            if login == self._logins and self._steps_done == len(self._site.session):
                self._steps_done = 0
            await self._open(deadline)
            answer, lapse = await self._try(site, request, deadline, manner)
            self._forbidden_stays |= lapse == "HTTP 403"
            self._vain_logins += bool(lapse)
            if lapse and self._vain_logins >= MAX_VAIN_LOGINS:
                await self._prove(site, request, lapse, deadline)
        if isinstance(answer, FetchFailed):
            raise answer
        return Fetched(self._hidden(answer.page), tuple(map(self._hidden, answer.redirects)))

    async def _try(
        self, site: Site, request: Request, deadline: float, manner: Manner
    ) -> tuple[Fetched | FetchFailed, str | None]:
        """The answer, and what in it shows that we are not logged in."""
        try:
            fetched = await self._send(site, request, deadline, manner)
        except FetchFailed as failure:
            if failure.redirected_to and logins.is_login_url(site, failure.redirected_to):
                return failure, "a redirect to a login page"
            raise
        page = fetched.page
        if (page.status == 403 and self._forbidden_stays) or (manner.is_answer and manner.is_answer(page)):
            return fetched, None
        lapse = logins.lapse(site, request.url, page, bool(fetched.redirects))
        if lapse is None and page.status < 400:
            self._worked, self._vain_logins = True, 0
            if self._failed and not self._error:
                self._hosts.save_login(self._site.name, None)
                self._failed = None
        return fetched, lapse

    async def _prove(self, site: Site, request: Request, lapse: str | None, deadline: float) -> None:
        """One page may be closed to everybody. The login has failed if the site's first page is too."""
        first = next((start for start in site.starts if start.url.startswith("http")), request)
        if (first.url, first.body) != (request.url, request.body):
            lapse = (await self._try(site, first, deadline, USUAL))[1]
        if lapse:
            raise self._refuse(f"after its requests, {first.url[:200]} still answers with {lapse}")

    async def _open(self, deadline: float) -> int:
        """Returns the number of the login that holds. One that the deadline cuts goes on where it was."""
        async with self._lock:
            if self._error:
                raise FetchFailed(self._error.kind, str(self._error))
            if self._failed and self._failed.settings == self._settings and clock.now() < self._failed.next_try:
                raise self._failure(self._failed)
            for step in self._site.session[self._steps_done :]:
                try:
                    await self._make(step, deadline)
                except _Refused as refusal:
                    raise self._refuse(str(refusal)) from None
                except FetchFailed as failure:
                    self._error = FetchFailed("session", f"its session cannot be opened: {failure}")
                    raise self._error from None
                self._steps_done += 1
                self._logins += self._steps_done == len(self._site.session)
            return self._logins

    async def _make(self, step: SessionStep, deadline: float) -> None:
        site, request = self._site, step.request
        fetched = await self._send(site, request, deadline, _ONCE if request.body else USUAL)
        page, said = fetched.page, f"{request.method} {request.url[:200]}"
        if is_outage(page.status):
            raise FetchFailed("network", site.secrets.hide(f"{said} answers HTTP {page.status}"))
        if page.status >= 400:
            raise _Refused(f"{said} answers HTTP {page.status}")
        if logins.asks_again(site, request, page):
            raise _Refused(f"{said} answers with the login form again")
        for name, take in step.take.items():
            if not (value := self._take(take, fetched)):
                where = (
                    describe(take.rules) or f"the {'header' if take.header else 'cookie'} {take.header or take.cookie}"
                )
                raise _Refused(f"the reply to {said} has no {name}: {where} gives nothing")
            self._taken[blank("take", name)] = value
            self._known |= dict.fromkeys(spellings(value).values(), blank("take", name))

    def _take(self, take: Take, fetched: Fetched) -> str | None:
        pages = (fetched.page, *reversed(fetched.redirects))
        if take.header:
            return next(filter(None, (page.header(take.header) for page in pages)), None)
        if take.cookie:
            lines = (value for page in pages for name, value in page.headers if name.lower() == "set-cookie")
            pairs = (line.partition(";")[0].partition("=") for line in lines)
            values = (unquote(value.strip(' "')) for name, _, value in pairs if name.strip() == take.cookie)
            return next(values, None)
        try:
            document = Document(fetched.page, self._site.encoding)
            return read_token(take.rules, Scope(document), document.text)
        except Unreadable:
            return None

    async def _send(self, site: Site, request: Request, deadline: float, manner: Manner) -> Fetched:
        headers = filled(Request("", headers=site.headers), self._taken).headers
        site = replace(site, headers=tuple(pair for pair in headers if not has_blank(pair[1])))
        try:
            request = filled(request, self._taken, query_codec(site.encoding))
            return await self._download(site, request, deadline, manner)
        except FetchFailed as failure:
            hidden = FetchFailed(failure.kind, self._hide(str(failure)))
            hidden.redirected_to = failure.redirected_to and self._hide_url(failure.redirected_to)
            raise hidden from None

    def _refuse(self, problem: str) -> FetchFailed:
        if self._error is None or self._error.kind != "session":
            same = self._failed and self._failed.settings == self._settings
            failures = self._failed.failures + 1 if self._failed and same else 1
            wait = min(FIRST_WAIT * 4 ** min(failures - 1, 10), LONGEST_WAIT)
            self._failed = FailedLogin(self._settings, failures, clock.now() + wait, self._site.secrets.hide(problem))
            self._hosts.save_login(self._site.name, self._failed)
            self._error = self._failure(self._failed)
        return FetchFailed("session", str(self._error))

    @staticmethod
    def _failure(failed: FailedLogin) -> FetchFailed:
        advice = (
            f"Check `session` and its password. It is tried again when they change, or at {clock.iso(failed.next_try)}"
        )
        return FetchFailed("session", f"the login failed: {failed.problem}. {advice}")

    def _hide(self, text: str) -> str:
        for spelling, name in self._known.items():
            if len(spelling) >= UNMISTAKABLE_LENGTH:
                text = text.replace(spelling, name)
        return text

    def _hide_url(self, url: str) -> str:
        for name, value in self._taken.items():
            if len(value) >= MIN_SECRET_LENGTH:
                url = re.sub(rf"(?<==){re.escape(quote(value, safe=''))}(?=&|$)", name, url)
        return self._hide(url)

    def _hidden(self, page: Page) -> Page:
        body = page.body
        for spelling, name in self._known.items():
            if len(spelling) >= UNMISTAKABLE_LENGTH:
                body = body.replace(spelling.encode(errors="replace"), name.encode())
        headers = tuple((name, self._hide(value)) for name, value in page.headers)
        return Page(self._hide_url(page.url), body, page.status, headers)
