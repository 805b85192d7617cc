"""What `why` tells about one URL at one site."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any, Literal

from crawler.config.clock import iso
from crawler.storage.why import Event

Standing = Literal["searchable", "copy", "waiting", "closed", "filtered", "set_aside", "list", "no_document", "unknown"]


@dataclass(frozen=True)
class Story:
    url: str
    """Normalised, and with no secret. For an ad, its present address."""
    region: str | None
    site: str | None
    """None where no site owns the URL's origin."""
    status: Standing
    summary: str
    """One sentence: that it is searchable, or exactly why not."""
    ad_id: int | None = None
    title: str | None = None
    copy_of: str | None = None
    """The URL of the ad that stands for it in search."""
    next_fetch: datetime | None = None
    notes: tuple[str, ...] = ()
    events: tuple[Event, ...] = ()
    """Oldest first."""

    @property
    def searchable(self) -> bool:
        return self.status == "searchable"

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {
            "searchable": self.searchable,
            "next_fetch": self.next_fetch and iso(self.next_fetch),
            "events": [asdict(event) | {"at": iso(event.at)} for event in self.events],
        }
