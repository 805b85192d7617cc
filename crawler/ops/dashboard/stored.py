"""Shows a stored page, which a stranger wrote, so that it can neither run nor load anything."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser

from crawler.config.errors import FreshcrawlError
from crawler.config.home import Home
from crawler.config.regions import load_region
from crawler.extraction.decoding import decode
from crawler.storage import dashboard, segments, sites
from crawler.storage.blobs import open_blobs
from crawler.storage.db import Database
from crawler.storage.warc import Capture

ROLES: tuple[segments.Role, ...] = ("trouble", "scan", "failed", "good", "list")
POLICY = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'; frame-ancestors 'self'"
)
MAX_CHARACTERS = 500_000
_MAX_TAGS = 30_000
"""Parsing can cost the square of their number."""

# The policy stops scripts and loads. It does not stop the connections that a browser opens ahead of need.
_DROPPED = ["script", "link", "meta", "base", "iframe", "frame", "object", "embed", "template", "noembed", "noframes"]
_ADDRESSES = ("href", "xlink:href", "src", "srcset", "action", "formaction", "ping", "poster", "background")
# Pages hide themselves until a script has run, and here none will.
_HIDING = ("style", "hidden")


@dataclass(frozen=True)
class StoredPage:
    capture: Capture
    source: str

    @property
    def is_html(self) -> bool:
        return "html" in (self.capture.page.header("Content-Type") or "html").lower()

    @cached_property
    def _tree(self) -> LexborHTMLParser:
        tree = LexborHTMLParser("<".join(self.source.split("<", _MAX_TAGS)[:_MAX_TAGS]))
        tree.strip_tags([*_DROPPED, "style"])
        return tree

    @property
    def is_cut(self) -> bool:
        return self.source.count("<") >= _MAX_TAGS

    @property
    def has_text(self) -> bool:
        return bool(self._tree.body and self._tree.body.text(strip=True))

    def inert(self) -> str:
        for node in self._tree.css("*"):
            for name in [name for name in node.attributes if name in (*_ADDRESSES, *_HIDING) or name.startswith("on")]:
                del node.attrs[name]
        return self._tree.html or ""


def read_page(home: Home, db: Database, role: segments.Role, owner: int) -> StoredPage | None:
    """Of a Web-Harvest run's several pages, the last."""
    if not (places := segments.places(db, role, [owner]).get(owner)):
        return None
    capture, site = places[-1].read(open_blobs(home.segments)), None
    if its := dashboard.site_of(db, owner, is_list=role in ("trouble", "scan")):
        with suppress(FreshcrawlError):
            site = load_region(home, its.region, sites.stamps(db, its.region)).sites.get(its.name)
    return StoredPage(capture, decode(capture.page, site.encoding if site else None))
