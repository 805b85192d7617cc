"""Our end of the process that runs a user's spider. Every call blocks."""

from contextlib import suppress
from typing import Any, Literal

from crawler.config.site import Site
from crawler.fetching.user_scrapy import messages
from crawler.fetching.user_scrapy.launcher import DIED, START_S, Process, defaults_of
from crawler.fetching.user_scrapy.messages import Close, Crashed, Done

_AT_LEAST_S = 5.0
_CLOSE_S = 5.0


class SpiderLost(Exception):
    """Its process hung or crashed, and is gone."""


class SpiderProcess:
    def __init__(self, site: Site, mode: Literal["check", "run", "replay"]) -> None:
        self.patience_s = max(site.timeout.total_seconds(), _AT_LEAST_S)
        """How long the spider may work between two messages."""
        self._site = site
        self._process = Process(site, mode)
        self._process.connection.settimeout(START_S)
        self._has_spoken = False
        with suppress(OSError):
            self._process.connection.sendall(self._process.job + messages.framed(defaults_of(site)))

    def send(self, message: object) -> None:
        """If the process is gone, `receive` says so."""
        with suppress(OSError):
            self._process.connection.sendall(messages.framed(message))

    def receive(self, within_s: float | None = None) -> Any:
        most, least = (self.patience_s, _AT_LEAST_S) if self._has_spoken else (START_S, START_S / 3)
        return self._receive(max(min(most, within_s or most), least))

    def _receive(self, seconds: float) -> Any:
        try:
            self._process.connection.settimeout(seconds)
            message = messages.receive(self._process.connection)
        except TimeoutError:
            message = Crashed(f"it hangs: it made no progress for {seconds:.0f} s")
        except (EOFError, OSError):
            message = Crashed(DIED)
        self._has_spoken = True
        if isinstance(message, Crashed):
            self._process.kill()
            raise SpiderLost(self._site.secrets.hide(message.problem))
        return message

    def kill(self) -> None:
        self._process.kill()

    def close(self, reason: str) -> list[str]:
        """Lets its pipelines and extensions finish. Returns their errors."""
        if not self._process.kill.alive:
            return []
        self.send(Close(reason))
        try:
            message = self._receive(_CLOSE_S)
        except SpiderLost as lost:
            return [f"as it closes, {lost}"]
        finally:
            self._process.kill()
        return message.errors if isinstance(message, Done) else []


def check_code(site: Site) -> tuple[str | None, list[str]]:
    """Imports the site's spider and components, and runs none. Returns the fault, if any, and warnings."""
    process = SpiderProcess(site, "check")
    try:
        return None, list(map(site.secrets.hide, process.receive().warnings))
    except SpiderLost as lost:
        return str(lost), []
