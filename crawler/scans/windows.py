"""The dates that a crawl backfill is after."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Literal

from crawler.config import clock
from crawler.cycle.context import StepContext
from crawler.storage import backfills

if TYPE_CHECKING:
    from crawler.classifier import Classifier


@dataclass(frozen=True)
class Window:
    id: int
    site_id: int | None
    starts: datetime
    ends: datetime
    classifier: "Classifier"

    def place(self, fields: Mapping[str, str]) -> Literal["before", "within", "after", "unknown"]:
        """Where a list entry's date lies. With none, the ad's own page has to tell."""
        posted = self.classifier.classify({"posted": fields.get("posted", "")}, clock.now()).fields.get("posted_at")
        if not isinstance(posted, str):
            return "unknown"
        moment = datetime.fromisoformat(posted)
        return "before" if moment < self.starts else "within" if moment < self.ends else "after"


def open_windows(context: StepContext) -> list[Window]:
    crawls = backfills.unfinished(context.db, context.code, "crawl")
    if not crawls:
        return []
    from crawler.classifier import load_classifier

    classifier = load_classifier(context.region)
    return [Window(crawl.id, crawl.site_id, crawl.starts, crawl.ends, classifier) for crawl in crawls]
