"""readseg. A segment stores responses, so the parse parts come from reading each one again."""

import logging
import re
from base64 import b64encode
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from hashlib import md5
from typing import Any

from crawler.config.site import Linkpage, Site
from crawler.extraction.ads import read_ad
from crawler.extraction.decoding import decode_with_name
from crawler.extraction.records import AdPage, Page
from crawler.nutch.readers.layout import Block, protocol_status
from crawler.nutch.readers.store import Store
from crawler.storage import readers, warc
from crawler.storage.blobs import Damaged, open_blobs
from crawler.storage.crawldb import Status
from crawler.storage.keys import address
from crawler.storage.readers import SegmentFile

log = logging.getLogger(__name__)

PARTS = ("content", "crawl_generate", "crawl_fetch", "crawl_parse", "parse_data", "parse_text")

_TEXT_TYPE = re.compile(r"^text/|[/+](?:xml|json|javascript)$|^$")
_FETCH_STATUSES = {
    "success(1)": ("fetch_success", 33),
    "temp_moved(13)": ("fetch_redir_temp", 35),
    "moved(12)": ("fetch_redir_perm", 36),
    "gone(11)": ("fetch_gone", 37),
    "notfound(14)": ("fetch_gone", 37),
    "notmodified(21)": ("fetch_notmodified", 38),
}

Record = dict[str, Any]
"""One capture: `url`, `segment`, `site`, `kind`, and the parts that were asked for. A part that it lacks is None."""


@dataclass(frozen=True)
class Summary:
    name: str
    generated: int
    fetcher_start: datetime
    fetcher_end: datetime
    fetched: int
    parsed: int
    step: str
    bytes: int


class Segments:
    def __init__(self, store: Store, parts: Collection[str] = PARTS) -> None:
        self.damaged = 0
        """How many files could not be read to their end. Each is logged, and the rest is still shown."""
        self._store = store
        self._parts = parts
        self._blobs = open_blobs(store.home.segments)
        self._sites = {name: site for site in store.sites.values() for name in (site.key_name, site.name)}

    def summaries(self) -> Iterator[Summary]:
        for row in readers.segments(self._store.db, self._store.region):
            facts = [(one.at, "status" in one.note, _is_parsed(one.page)) for _, one in self._captures(row)]
            if facts:
                times, generated, parsed = zip(*facts, strict=True)
                name = _short(row.name)
                yield Summary(
                    name, sum(generated), min(times), max(times), len(facts), sum(parsed), row.step, row.bytes
                )

    def dump(self) -> Iterator[Record]:
        """Oldest segment first, with one in memory at a time."""
        for row in readers.segments(self._store.db, self._store.region):
            listed = readers.listed_fields(self._store.db, row.id)
            yield from (self._record(row.name, one, listed.get(start)) for start, one in self._captures(row))

    def get(self, url: str) -> list[Record]:
        """The URL's last good capture and its newest failed one, oldest first."""
        store = self._store
        places = readers.captures(store.db, store.find(url), store.sites, [one for _, one in store.addresses(url)])
        captures = [(place.read(self._blobs), place) for place in places]
        return [self._record(row.name, one, row.listed) for one, row in sorted(captures, key=lambda pair: pair[0].at)]

    def _captures(self, segment: SegmentFile) -> Iterator[tuple[int, warc.Capture]]:
        try:
            yield from warc.decode_all(self._blobs.get(segment.name))
        except Damaged as error:
            self.damaged += 1
            log.warning("%s: %s", segment.name, error)

    def _record(self, segment: str, capture: warc.Capture, listed: Mapping[str, str] | None) -> Record:
        page, note = capture.page, capture.note
        site = self._sites.get(capture.site) or Site(capture.site)
        datum = _generated(capture, site)
        outcome = protocol_status(page.status)
        status, code = _FETCH_STATUSES.get(outcome, ("fetch_retry", 34))
        parts: dict[str, object] = {
            "content": _content(site, page) if "content" in self._parts else None,
            "crawl_generate": datum,
            "crawl_fetch": replace(datum, status=status, status_code=code, metadata={"_pst_": outcome}),
        }
        if _is_parsed(page) and any("parse" in part for part in self._parts):
            parts |= _parse_parts(site, capture, datum, _parse(site, capture, listed or {}))
        head = {"url": page.url, "segment": _short(segment), "site": site.name, "kind": note.get("kind")}
        return head | {part: parts.get(part) for part in PARTS if part in self._parts}


def _short(name: str) -> str:
    return name.rpartition("/")[2].removesuffix(".warc.gz")


def _media_type(page: Page) -> str:
    return (page.header("Content-Type") or "").partition(";")[0].strip().lower()


def _is_text(page: Page) -> bool:
    return bool(_TEXT_TYPE.search(_media_type(page))) and not page.body.startswith((b"%PDF-", b"\x1f\x8b", b"\x89PNG"))


def _is_parsed(page: Page) -> bool:
    return page.status in (200, 203) and _is_text(page)


def _generated(capture: warc.Capture, site: Site) -> Block:
    """A list page or an ad's first download had no entry yet, and shows as unfetched."""
    note = capture.note
    status = Status(note.get("status", Status.db_unfetched))
    return Block(
        *(capture.page.url, status.name, status.value, capture.at),
        retries=note.get("retries", 0),
        interval_s=note.get("interval_s", site.recheck.total_seconds()),
        score=note.get("score", 1.0),
    )


def _content(site: Site, page: Page) -> dict[str, object]:
    head = {"content_type": _media_type(page), "http_status": page.status, "headers": page.headers}
    if _is_text(page):
        return head | {"text": decode_with_name(page, site.encoding)[0]}
    return head | {"bytes": len(page.body), "base64": b64encode(page.body).decode()}


def _parse(site: Site, capture: warc.Capture, listed: Mapping[str, str]) -> AdPage:
    """A list page, or one of a Web-Harvest run, is no ad by itself. It is read as any web page is."""
    if capture.note.get("kind") in ("ad", "page") and site.linkpage and not site.linkpage.harvest:
        return read_ad(site, capture.page, listed)
    return read_ad(replace(site, frontpage=None, linkpage=Linkpage(), hook=None), capture.page, {})


def _parse_parts(site: Site, capture: warc.Capture, datum: Block, found: AdPage) -> dict[str, object]:
    page, fields = capture.page, dict(found.fields)
    title, text = fields.pop("title", ""), fields.pop("description", "")
    digest = md5(page.body, usedforsecurity=False).hexdigest()
    blocks = [Block(page.url, "signature", 65, capture.at, signature=digest)]
    if capture.note.get("kind") == "page":
        stored = dict.fromkeys(filter(None, (address(site, url) for url, _ in found.links)))
        followed = [
            url for url in stored if url != page.url and site.origins.allows(url) and not site.urls.rejects(url)
        ]
        interval_s = site.recheck.total_seconds()
        blocks += [
            Block(url, "linked", 67, capture.at, interval_s=interval_s, score=datum.score / len(followed))
            for url in followed
        ]
    notes = {"problem": found.problem, "canonical": found.canonical, "robots": "noindex" if found.noindex else None}
    return {
        "crawl_parse": blocks,
        "parse_data": {
            "status": "success(1,0)" if found.outcome == "ok" else "failed(2,0)",
            "title": title,
            "outlinks": [{"to_url": url, "anchor": anchor} for url, anchor in found.links],
            "content_metadata": (*page.headers, ("nutch.content.digest", digest)),
            "parse_metadata": {"OriginalCharEncoding": decode_with_name(page, site.encoding)[1]}
            | fields
            | {name: value for name, value in notes.items() if value},
        },
        "parse_text": " ".join(f"{title} {text}".split()),
    }


def list_lines(summaries: Iterable[Summary]) -> Iterator[str]:
    yield "NAME\t\t\tGENERATED\tFETCHER START\t\tFETCHER END\t\tFETCHED\tPARSED"
    for one in summaries:
        times = "\t".join(f"{moment:%Y-%m-%dT%H:%M:%S}" for moment in (one.fetcher_start, one.fetcher_end))
        yield f"{one.name}\t{one.generated}\t\t{times}\t{one.fetched}\t{one.parsed}"
