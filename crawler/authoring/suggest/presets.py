"""Recognises the hiring systems that have a preset, by an address."""

from collections import Counter
from collections.abc import Iterable

from crawler.config.preset import board_at, systems


def preset_at(url: str) -> dict[str, str] | None:
    """The definition of the board at this address, be it the public page or the API."""
    boards = ((name, board_at(name, url, as_written=True)) for name in systems())
    return next(({"preset": name} | board for name, board in boards if board), None)


def preset_among(urls: Iterable[str], at_least: int = 1) -> dict[str, str] | None:
    """The board that most of these addresses belong to, if `at_least` that many do."""
    counts = Counter(tuple(found.items()) for found in map(preset_at, urls) if found)
    return next((dict(board) for board, count in counts.most_common(1) if count >= at_least), None)
