"""Takes a spider through its turns. It makes no request itself: it yields each one, and is sent the answer."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from time import monotonic
from typing import Literal, TypeVar
from urllib.parse import urlsplit

from crawler.config.site import Site
from crawler.config.urls import Origins
from crawler.extraction.records import Page
from crawler.fetching.results import GRACE_S, FetchFailed, SpiderRequest
from crawler.fetching.user_scrapy.messages import MAIN, Done, Download, Downloaded, Opened, Received, Turn
from crawler.fetching.user_scrapy.spider_process import SpiderLost, SpiderProcess

T = TypeVar("T")
Asking = Generator[SpiderRequest, Page | FetchFailed, T]


@dataclass(frozen=True)
class Outcome:
    done: Done
    pages: dict[int, Page]
    failure: FetchFailed | None
    """Of a download that no other try made good."""

    @property
    def page(self) -> Page | None:
        return self.pages.get(MAIN)


class Conversation:
    def __init__(self, site: Site, mode: Literal["run", "replay"]) -> None:
        self.origins = site.origins
        self.opened = Opened([], [], 0, 0)
        self.deadline: float | None = None
        self.downloads = 0
        """In this turn."""
        self.pages: dict[int, Page] = {}
        """Likewise."""
        self.most_downloads = site.depth + 30
        self._site = site
        self._process = SpiderProcess(site, mode)

    def open(self) -> Asking[Outcome]:
        """What the spider starts with. Like `take`, it may raise SpiderLost."""
        site, opened = self._site, self._process.receive()
        self.opened, domains = opened, [name.strip(". ") for name in opened.allowed_domains]
        hosts = [*domains, *(f"*.{name}" for name in domains if "/" not in name)]
        self.origins = site.origins | Origins.of(opened.start_urls, hosts)
        outcome = yield from self._listen()
        if not opened.start_urls and (domains or site.origins == Origins()):
            urls = (one.request.url for one in outcome.done.requests)
            self.origins |= Origins.of(url for url in urls if not domains or self.is_in_domains(url))
        return outcome

    def is_in_domains(self, url: str) -> bool:
        """As Scrapy reads `allowed_domains`: on any port."""
        name = f".{urlsplit(url).hostname}"
        return any(name.endswith(f".{domain.lower()}") for domain in self.opened.allowed_domains)

    def take(self, turn: Turn) -> Asking[Outcome]:
        self._process.send(turn)
        return (yield from self._listen())

    def _listen(self) -> Asking[Outcome]:
        self.downloads, self.pages = 0, {}
        failures: dict[str, FetchFailed] = {}
        downloaded_at = monotonic()
        while not isinstance(message := self._process.receive(self._time_left()), Done):
            if isinstance(message, Received):
                self.pages[message.key] = message.page
                if monotonic() - downloaded_at > self._process.patience_s:  # a middleware may answer by itself
                    self._give_up(f"it has gone on for {self._process.patience_s:.0f} s with no download")
            elif isinstance(message, Download):
                answer = yield from self._download(message)
                downloaded_at = monotonic()
                if isinstance(answer, Page):
                    failures.pop(message.request.url, None)
                    self._process.send(Downloaded(message.id, answer))
                else:
                    answer.redirected_to = message.request.url if self.downloads > 1 and not self.pages else None
                    failures[message.request.url] = answer
                    self._process.send(Downloaded(message.id, None, (answer.kind, str(answer))))
        errors = list(map(self._site.secrets.hide, message.errors))
        return Outcome(replace(message, errors=errors), self.pages, next(iter(failures.values()), None))

    def _download(self, wanted: Download) -> Asking[Page | FetchFailed]:
        self.downloads += 1
        if self.downloads > self.most_downloads:
            self._give_up(f"one callback or middleware made more than {self.most_downloads:,} requests")
        given = wanted.request
        return (
            yield SpiderRequest(
                given.url, given.method, given.headers, given.body, self.origins, self.opened.delay_s, wanted.proxy
            )
        )

    def _give_up(self, why: str) -> None:
        self._process.kill()
        raise SpiderLost(f"it loops: {why}")

    def _time_left(self) -> float | None:
        return None if self.deadline is None else max(self.deadline - monotonic(), 0) + GRACE_S

    def close(self, reason: str) -> list[str]:
        return list(map(self._site.secrets.hide, self._process.close(reason)))
