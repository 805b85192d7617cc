"""What one run may use. docs/reference/limits.md states these figures."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from crawler.webharvest.errors import Fatal

SECONDS = 30.0
SECONDS_PER_RESPONSE = 1.0
WHILE_PASSES = 10_000
SAME_REQUESTS = 100
CALL_DEPTH = 100
ELEMENT_DEPTH = 100
ITEMS = 1_000_000
CHARACTERS = 64 * 2**20
WRITTEN_BYTES = 2**30
CONFIG_BYTES = 4 * 2**20
QUERY_MEMORY = 2 * 2**30


def check_size(characters: int) -> None:
    if characters > CHARACTERS:
        raise Fatal(f"a value grew past {CHARACTERS // 2**20} MB. Look for a loop that appends a variable to itself.")


class Deadline:
    """The run's own working time, which leaves out the waits for responses."""

    def __init__(self) -> None:
        self._end = time.monotonic() + SECONDS

    def left(self) -> float:
        """The seconds that remain. Ends the run if there are none."""
        seconds = self._end - time.monotonic()
        if seconds <= 0:
            raise self.passed()
        return seconds

    @staticmethod
    def passed() -> Fatal:
        return Fatal(
            f"the run passed its time limit of {SECONDS:g} s, plus {SECONDS_PER_RESPONSE:g} s per response. "
            "Look here for an endless loop, query or pattern."
        )

    @contextmanager
    def waiting(self) -> Iterator[None]:
        start = time.monotonic()
        try:
            yield
        finally:
            self._end += time.monotonic() - start + SECONDS_PER_RESPONSE
