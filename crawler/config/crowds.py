"""How much a report shows of many sites. `--all` lifts both limits."""

FEW = 10
"""So many sites are each shown. Of more, only those that need attention are."""
MOST_SHOWN = 50


def and_more(hidden: int, what: str) -> str:
    return f"… and {hidden:,} more {what}. --all shows them."
