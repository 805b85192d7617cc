"""What a spider's earlier runs have learnt about its pages. It is stored as the list's checkpoint."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal

import orjson

from crawler.config import clock
from crawler.config.site import Site
from crawler.extraction.records import Entry, Page
from crawler.fetching.user_scrapy.messages import Saved
from crawler.storage.warc import Capture

_FORMAT = 1
_SETS = ("inline", "hung", "waiting", "seen")


@dataclass(slots=True)
class Known:
    kind: Literal["ad", "dud", "list", "other"]
    """`dud`: like an ad's page, but it gave none. `list`: it leads to ads. `other`: it does not."""
    callback: str
    at: float
    """When it was last read."""
    link: str = ""
    id: str | None = None
    listed: int = 0
    """items.listed_digest of its request."""
    closing_words: int = 0
    """signs.closing_digest of its page, while it was listed."""
    saved: Saved | None = None
    """How to ask for it once no list does."""
    via: int | None = None
    """The ad's page through which alone it was reached."""
    missed_at: float | None = None


class Memory:
    def __init__(self, site: Site, stored: Iterable[Capture]) -> None:
        self.pages: dict[int, Known] = {}
        self.inline: set[int] = set()
        """Digests of the ads that list pages gave whole."""
        self.problems: dict[int, tuple[str, str]] = {}
        """The kind and message for each page whose last reading failed."""
        self.hung: set[int] = set()
        self.version = 0
        self.is_dirty = False

        # These are about a run that is not finished.
        self.began: float | None = None
        self.waiting: set[int] = set()
        self.seen: set[int] = set()
        self.cache: defaultdict[int, dict[int, Capture]] = defaultdict(dict)
        """By request, the responses that gave no ad's page. The run goes on by reading them again."""

        self._site = site
        for capture in stored:
            if capture.note.get("memory") == _FORMAT:
                with suppress(ValueError):  # a secret that has changed since may have spoilt it
                    self._load(orjson.loads(capture.page.body))
            elif "turn" in capture.note:
                self.cache[capture.note["turn"]][capture.note["response"]] = capture

    def _load(self, data: dict[str, Any]) -> None:
        self.pages = {key: Known(**known) for key, known in data["pages"]}
        self.problems = {key: (kind, message) for key, (kind, message) in data["problems"]}
        self.version, self.began = data["version"], data["began"]
        self.inline, self.hung, self.waiting, self.seen = (set(data[name]) for name in _SETS)

    def adopt(self, version: int) -> None:
        """What failed, or gave nothing, gets another try once the spider has been edited."""
        if version != self.version:
            self.pages = {key: known for key, known in self.pages.items() if known.kind != "dud"}
            self.version, self.problems, self.hung, self.is_dirty = version, {}, set(), True

    def is_ad(self, key: int) -> bool:
        return key in self.pages and self.pages[key].kind == "ad"

    def touch(self, key: int) -> None:
        self.pages[key].at, self.is_dirty = clock.now().timestamp(), True

    def keep_only(self, met: set[int], leads: set[int], inline: set[int]) -> None:
        """After a run that saw the whole board."""
        self.inline = inline
        self.pages = {key: one for key, one in self.pages.items() if one.kind == "ad" or key in met or key in self.seen}
        for key, known in self.pages.items():
            if known.kind in ("list", "other"):
                known.kind = "list" if key in leads else "other"

    def answers(self, key: int, since: datetime) -> dict[int, Page]:
        return {number: one.page for number, one in self.cache.get(key, {}).items() if one.at >= since}

    def end_run(self) -> None:
        self.waiting, self.seen, self.began, self.is_dirty = set(), set(), None, True
        self.cache.clear()

    def dump(self, *, with_cache: bool) -> tuple[Capture, ...]:
        data = {"pages": list(self.pages.items()), "problems": list(self.problems.items()), "version": self.version}
        body = orjson.dumps(data | {"began": self.began} | {name: list(getattr(self, name)) for name in _SETS})
        page = Page("urn:freshcrawl:spider-memory", body, headers=(("Content-Type", "application/json"),))
        cached = (one for responses in self.cache.values() for one in responses.values()) if with_cache else ()
        self.is_dirty = False
        return (
            Capture(page, clock.now(), self._site.name, {"kind": "list", "memory": _FORMAT}),
            *(replace(one, note={name: one.note[name] for name in ("kind", "turn", "response")}) for one in cached),
        )


def without_requests(capture: Capture, is_erased: Callable[[Entry], bool]) -> Capture:
    """A saved request holds what the list said of its ad."""
    if capture.note.get("memory") != _FORMAT:
        return capture
    with suppress(ValueError):
        data = orjson.loads(capture.page.body)
        ads = (known for _, known in data["pages"] if known["saved"] and known["link"])
        if erased := [known for known in ads if is_erased(Entry(known["link"], id=known["id"]))]:
            for known in erased:
                known["saved"] = None
            return replace(capture, page=replace(capture.page, body=orjson.dumps(data)))
    return capture
