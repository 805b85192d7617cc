"""What a step reports."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

_ROUTINE = frozenset(
    {
        "requests",
        "list_pages",
        "sweep_pages",
        "pages_unchanged",
        "lists_postponed",
        "complete_sweeps",
        "incomplete_sweeps",
    }
)


class Counts:
    """Counts per site, and the troubles that the user should hear of. The site "" is the region as a whole."""

    def __init__(self, **counts: int) -> None:
        self.sites: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.problems: dict[tuple[str, str], str] = {}
        for name, count in counts.items():
            self.add("", name, count)

    def add(self, site: str, name: str, count: int = 1) -> None:
        if count:
            self.sites[site][name] += count

    def report(self, site: str, kind: str, message: str) -> None:
        """Keeps the first of each kind per site."""
        self.problems.setdefault((site, kind), message)

    def update(self, other: "Counts") -> None:
        for site, counts in other.sites.items():
            self.sites[site].update(counts)
        self.problems = other.problems | self.problems

    @property
    def total(self) -> dict[str, int]:
        total = Counter[str]()
        for counts in self.sites.values():
            total.update(counts)
        return _headline(+total)

    def eventful(self) -> dict[str, Counter[str]]:
        """The sites to which more happened than that their lists were read."""
        return {site: counts for site, counts in self.sites.items() if not _ROUTINE.issuperset(+counts)}

    def lines(self) -> Iterator[str]:
        for site, counts in sorted(self.sites.items()):
            if shown := _headline(counts):
                yield (f"{site}: " if site else "") + describe(shown)


def describe(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.items())


def _headline(counts: Counter[str]) -> dict[str, int]:
    """Names with a colon, such as filled:salary, are detail for the dashboard."""
    return {name: count for name, count in sorted(counts.items()) if ":" not in name}
