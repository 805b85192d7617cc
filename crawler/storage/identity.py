"""Makes one ad of two rows that turn out to be the same page."""

from functools import partial

from crawler.storage.ads import Ad
from crawler.storage.changes import Changes
from crawler.storage.reasons import SAME_PAGE


def absorb(changes: Changes, kept: Ad, dropped: Ad) -> None:
    """The dropped row closes for good, and its keys and listings lead to the kept one."""
    # Pair by pair, since the kept one may be dropped in turn before the changes is saved.
    changes.afterwards(partial(_hand_over, changes, kept, dropped))
    changes.end(dropped, "closed", SAME_PAGE + kept.url)
    kept.absent, dropped.absent = kept.absent and dropped.absent, True
    if kept.state != "live" and kept.entry_id is not None:
        changes.hurry(kept.entry_id)


def _hand_over(changes: Changes, kept: Ad, dropped: Ad) -> None:
    changes.tx.write("ads.absorb", [{"kept": kept.id, "dropped": dropped.id}])


def is_absorbed(ad: Ad) -> bool:
    return ad.state == "closed" and (ad.reason or "").startswith(SAME_PAGE)
