"""Says which sites fill a region with other countries' ads, and which shared boards have ads with no country."""

from collections import defaultdict
from collections.abc import Sequence

from crawler.config.phrases import counted
from crawler.storage import countries
from crawler.storage.db import Database

_LIVE_ADS = 100
_MANY, _MANY_SHARE = 3, 0.2
_ANY_ADS = 1000


def country_troubles(db: Database, site_ids: Sequence[int]) -> defaultdict[int, list[tuple[str, str]]]:
    """Kinds and messages, by site."""
    found = defaultdict(list)
    for row in countries.foreign(db, site_ids, _LIVE_ADS):
        if row.strays >= max(_MANY, _MANY_SHARE * row.ads):
            message = (
                f"{row.strays} of its latest {row.ads} live ads are in other countries than {row.country}, "
                f'such as "{row.example}". To keep them out, set `elsewhere: drop`'
            )
            found[row.site_id].append(("elsewhere", message))
    for one in countries.unplaced(db, site_ids, _ANY_ADS):
        evidence = one.reason.partition(": ")[2]
        message = (
            f"{counted(one.ads, 'ad')} stayed out for lack of a known country. For one, {evidence}. "
            "Give the site a `location` or `country` field, or add an alias in conf/location.xml, and replay"
        )
        found[one.site_id].append(("no_country", message))
    return found
