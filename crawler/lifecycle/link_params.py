"""Learns which parameters of a site's links do not change the ad that they lead to.

Such a parameter is left out of the ad's key, and stays in its address: the board may well insist on it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta
from itertools import groupby, pairwise

from crawler.cycle.context import StepContext
from crawler.storage import sites
from crawler.storage.sites import Sighting

LATEST = 500
"""So many of a site's ads are the evidence."""
OFTEN = 6
"""A lone ad with so many addresses in a day is not being reposted."""
SAME_VISIT = timedelta(minutes=1)


def learn(context: StepContext, site_ids: Iterable[int]) -> None:
    found = sites.sightings(context.db, site_ids, LATEST)
    for site_id, its in groupby(found, key=lambda one: one.site_id):
        known = context.sites[site_id].urls.learned
        if (learned := idle_params(list(its), known)) != known:
            with context.db.writing(context.code) as tx:
                sites.save_learned_params(tx, site_id, learned)


def idle_params(seen: Sequence[Sighting], known: tuple[str, ...] = ()) -> tuple[str, ...]:
    """A parameter is idle if one ad came back with another value, and no two ads differ in it alone."""
    same_content = defaultdict(list)
    for one in seen:
        same_content[_split(one.url)[0], one.content_hash].append(one)
    repeats = [group for group in same_content.values() if len({one.first_seen for one in group}) > 1]
    varying = [name for group in repeats for name in _varying(group)]
    idle = [] if _confuses(seen, set(known)) else list(known)
    for name in sorted(set(varying) - set(idle), key=lambda name: (-varying.count(name), name)):
        if not _confuses(seen, {*idle, name}):
            idle.append(name)
    if set(idle) - set(known) and not _identity_remains(seen, repeats, set(idle)):
        return tuple(name for name in known if name in idle)
    return tuple(sorted(idle))


def _split(url: str) -> tuple[str, dict[str, str]]:
    base, _, query = url.partition("?")
    return base, {pair.partition("=")[0]: pair for pair in query.split("&") if pair}


def _varying(group: list[Sighting]) -> set[str]:
    queries = [_split(one.url)[1] for one in group]
    return {name for query in queries for name in query if any(other.get(name) != query[name] for other in queries)}


def _without(url: str, names: set[str]) -> tuple[str, ...]:
    base, pairs = _split(url)
    return (base, *sorted(pair for name, pair in pairs.items() if name not in names))


def _confuses(seen: Sequence[Sighting], names: set[str]) -> bool:
    """Whether two ads would get one key. The same ad may have been edited between visits, but not during one."""
    by_key = defaultdict(list)
    for one in seen:
        by_key[_without(one.url, names)].append(one)
    for group in by_key.values():
        group.sort(key=lambda one: one.first_seen)
        for first, second in pairwise(group):
            at_once = second.first_seen - first.first_seen < SAME_VISIT
            differ = first.title != second.title or at_once
            if first.content_hash != second.content_hash and differ:
                return True
    return False


def _identity_remains(seen: Sequence[Sighting], repeats: list[list[Sighting]], idle: set[str]) -> bool:
    """An employer's only job, reposted as `job.php?id=6`, looks just like a link that changes."""
    rests = {_without(one.url, idle) for group in repeats for one in group}
    if len(rests) > 1 or any(len(rest) > 1 or re.search(r"\d{2}", rest[0].split("/", 3)[-1]) for rest in rests):
        return True
    latest = max(one.first_seen for one in seen)
    return any(
        len({one.first_seen for one in group if latest - one.first_seen < timedelta(1)}) >= OFTEN for group in repeats
    )
