"""A unit of work that is never saved, for rules that need no server."""

from datetime import UTC, datetime

from crawler.storage.ads import Ad, State
from crawler.storage.changes import Changes

NOW = datetime(2026, 3, 8, 12, tzinfo=UTC)


class Unsaved(Changes):
    def __init__(self):
        super().__init__(None, "hk", NOW)

    def ad(self, state=State.NEW, number=1, **columns):
        url = f"http://a.hk/{number}"
        return self.ads.add(Ad(number, 1, state, url, url, NOW, False, **columns))

    def steps_of(self, ad):
        """The queues that it is on."""
        queues = {queue for queue, ids in self._queues.items() if ad.id in ids}
        return queues | ({"linkpage"} if ad.id in self._downloads else set())

    @property
    def events(self):
        return [(event.what, event.detail) for event in self._events]

    @property
    def due(self):
        return self._due

    @property
    def retired(self):
        return self._retired
