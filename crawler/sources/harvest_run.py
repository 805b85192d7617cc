"""One run of a Web-Harvest config, and the pages that it asked for."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from crawler.config import clock
from crawler.config.errors import FreshcrawlError
from crawler.config.request import Request
from crawler.config.site import Harvest, Site
from crawler.extraction.records import Page
from crawler.fetching.results import FetchFailed, Postponed, is_trouble
from crawler.sources.pages import Get
from crawler.storage.db import DatabaseUnavailable
from crawler.storage.keys import request_key
from crawler.storage.warc import Capture


def run_config(site: Site, harvest: Harvest, url: str, depth: int, get: Get) -> Page | str:
    """The XML that the config gave, or why it gave none."""
    from crawler import webharvest

    given = {name: values[0] if len(values) == 1 else values for name, values in site.vars.items()}
    with TemporaryDirectory(prefix="freshcrawl-") as folder:
        try:
            run = webharvest.run_config(harvest.config, {**given, "url": url, "depth": str(depth)}, Path(folder), get)
            if harvest.result:
                body = run.variable(harvest.result).encode(errors="replace")
                return Page(url, body, headers=(("Content-Type", "application/xml; charset=utf-8"),))
        except (FetchFailed, Postponed, DatabaseUnavailable):
            raise
        except FreshcrawlError as error:
            return site.secrets.hide(str(error))
        except Exception as error:  # one config must not stop the other sites of its step
            return site.secrets.hide(f"{harvest.config.name} failed: {type(error).__name__}: {error}")
        written = [file for file in run.written if file.suffix.lower() == ".xml"] or run.written
        if not written:
            return f"{harvest.config.name} wrote no file. Name the variable that holds its XML with `result`"
        return Page(url, written[-1].read_bytes(), headers=(("Content-Type", "application/xml"),))


class RunPages:
    """A `get` that keeps the pages of one run, and answers a request that it knows from its capture."""

    def __init__(self, site: Site, note: Mapping[str, object], known: Iterable[Capture] = ()) -> None:
        self._used: dict[int, Capture] = {}
        self.failure: FetchFailed | None = None
        """The first failed request, even if the config caught it: then its result may lack ads."""
        self._site = site
        self._note = note
        self._known = {capture.note["request"]: capture for capture in known if not is_trouble(capture.page.status)}

    @property
    def captures(self) -> tuple[Capture, ...]:
        """In the order of the run's requests."""
        return tuple(self._used.values())

    def over(self, get: Get | None) -> Get:
        """With None, nothing is requested."""

        def answer(request: Request) -> Page:
            key = request_key(self._site, request)
            known = self._used.get(key) or self._known.get(key)
            if known is None:
                try:
                    if get is None:
                        raise FetchFailed("refused", "the config asks for a page that was never stored")
                    known = Capture(get(request), clock.now(), self._site.name)
                except FetchFailed as failure:
                    self.failure = self.failure or failure
                    raise
            self._used[key] = Capture(known.page, known.at, known.site, {**self._note, "request": key})
            return known.page

        return answer
