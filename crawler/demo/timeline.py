"""The demo's boards, whose ads depend on nothing but the time since the demo first started."""

import threading
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from crawler.config import clock
from crawler.demo.ads import Ad, Closing
from crawler.demo.board import Board
from crawler.demo.styles import STYLES
from crawler.demo.texts import write_ad

INTERVAL = timedelta(minutes=1)
LIVE = 24
"""An ad closes when this many newer ones have been posted."""
_REMEMBERED = 240
_COPY_EVERY = 6
_PIN_EVERY = 11


@dataclass(frozen=True)
class DemoSite:
    region: str
    name: str
    address: int
    """The x of 127.0.0.x."""
    style: str
    closing: Closing
    footer: str
    pins: bool = False
    shifts: tuple[str, ...] = ()
    copies: "DemoSite | None" = None
    market: str | None = None
    """In place of its style's."""

    @property
    def host(self) -> str:
        return f"127.0.0.{self.address}"

    def text(self, number: int) -> dict[str, str]:
        return write_ad(self.market or STYLES[self.style].market, self.address, number)

    def source_of(self, number: int) -> tuple["DemoSite", int]:
        """Where an ad first appeared: here, or a little earlier on the board that this one copies."""
        return (self.copies, number - 1) if self.copies and number % _COPY_EVERY == 0 else (self, number)


_HARBOUR = DemoSite(
    "hk", "harbour", 11, "plain", "404", "Personal data is used for recruitment only.", shifts=("Day shift", "Nights")
)
_BAMBOO = DemoSite("cn", "bamboo", 21, "gbk", "redirect", "联系时请说明在青竹招聘看到本信息。", pins=True)
_WATTLE = DemoSite("au", "wattle", 31, "jsonld", "410", "You must have the right to work in Australia.", pins=True)
SITES = (
    _HARBOUR,
    DemoSite("hk", "lantern", 12, "big5", "text", "申請時請註明於燈籠搵工看到。", True, ("日班", "夜班"), _HARBOUR),
    _BAMBOO,
    DemoSite("cn", "lotus", 22, "tracking", "410", "莲花直聘提醒：求职无需缴纳任何费用。", copies=_BAMBOO),
    DemoSite("cn", "abacus", 23, "legacy", "text", "本信息由算盘人才网发布。"),
    _WATTLE,
    DemoSite("au", "reef", 32, "api", "unlist", "Listed by Reef Recruit. No agencies, please.", copies=_WATTLE),
    DemoSite("au", "outback", 33, "sitemap", "404", "We welcome applicants from every background."),
    DemoSite("sg", "orchid", 41, "jsonld", "404", "Only shortlisted candidates will be notified.", market="sg"),
    DemoSite("_shared", "meridian", 51, "global", "410", "We have offices on four continents."),
)


class Timeline:
    """Keeps a board as it should be at this moment."""

    def __init__(self, site: DemoSite, start: datetime, port: int) -> None:
        self.site = site
        # Boards post at different seconds of the minute.
        self._epoch = start - LIVE * INTERVAL - timedelta(seconds=site.address * 7 % 60)
        self._posted = 0
        self._lock = threading.Lock()
        self.board = Board(site.style, site.host, port=port, seed=site.address)
        self.board.on_request = lambda _: self.advance()
        self.advance()

    def advance(self) -> None:
        with self._lock:
            board = self.board
            board.requests.clear()
            newest = (clock.now() - self._epoch) // INTERVAL
            if newest <= self._posted:
                return
            for number in range(max(self._posted, newest - _REMEMBERED) + 1, newest + 1):
                self._post(number)
            self._posted = newest
            for ad in list(board.ads):
                if ad.number <= newest - _REMEMBERED:
                    board.forget(ad)
                elif ad.number <= newest - LIVE and not ad.closed:
                    board.close(ad, self.site.closing)

    def truth(self) -> dict[str, Any]:
        self.advance()
        ads = [self._truth_of(ad) for ad in list(self.board.ads)]
        return {"region": self.site.region, "site": self.site.name, "url": self.board.url, "ads": ads}

    def _truth_of(self, ad: Ad) -> dict[str, Any]:
        source, number = self.site.source_of(ad.number)
        return {
            "url": ad.url,
            "job": f"{source.name}-{number}",
            "published": clock.iso(ad.published),
            "closed": clock.iso(ad.published + LIVE * INTERVAL) if ad.closed else None,
            "fields": ad.fields,
        }

    def _post(self, number: int) -> None:
        site = self.site
        source, original = site.source_of(number)
        fields: dict[str, Any] = source.text(original)
        fields["description"] += f"\n{site.footer}"
        if source is not site:
            fields["company"] = fields["company"].replace(" Ltd", " Limited").removesuffix("有限公司")
        if site.shifts:
            fields["shift"] = site.shifts[number % len(site.shifts)]
        pinned = site.pins and number % _PIN_EVERY == 0
        self.board.post(number=number, published=self._epoch + number * INTERVAL, pinned=pinned, **fields)
