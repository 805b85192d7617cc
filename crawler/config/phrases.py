"""Numbers, spans of time and crawled text, as messages show them."""

from math import inf

_UNITS = (("d", 86400), ("h", 3600), ("min", 60), ("s", 1))


def span(seconds: float | None) -> str:
    """The two largest units, such as "3 h 5 min"."""
    if seconds is None:
        return "–"
    if seconds == inf:
        return "for ever"
    if 0 < seconds < 0.5:
        return f"{max(round(seconds * 1000), 1)} ms"
    if seconds < 9.95:
        return f"{round(max(seconds, 0), 1):g} s"
    whole = round(seconds)
    place = next(place for place, (_, size) in enumerate(_UNITS) if whole >= size)
    unit, size = _UNITS[place]
    words = f"{whole // size:,} {unit}"
    if size > 1 and (rest := whole % size // _UNITS[place + 1][1]):
        words += f" {rest} {_UNITS[place + 1][0]}"
    return words


def counted(number: int, noun: str, cap: int | None = None) -> str:
    """`cap` is where the counting stopped."""
    return f"{number:,}{' or more' if number == cap else ''} {noun}{'' if number == 1 else 's'}"


def printable(text: str) -> str:
    """Safe for a terminal, whatever a board put in it."""
    return "".join(char if char.isprintable() else " " for char in text)


def one_line(text: str, limit: int = 600) -> str:
    line = " ".join(printable(text).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def finite(seconds: float | None) -> float | None:
    """JSON has no infinity."""
    return None if seconds is None or seconds == inf else round(seconds, 3)
