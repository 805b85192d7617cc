"""Which spellings of a URL to look for, and at which of a region's sites."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from math import fsum

from crawler.config.errors import UsageError
from crawler.config.region import Region
from crawler.config.urls import MAX_URL_LENGTH, Origins, UrlRules, host_of, normalise, origin_of
from crawler.storage import sites, why
from crawler.storage.db import Database
from crawler.storage.keys import named_url_key
from crawler.storage.sites import SiteRow
from crawler.storage.why import KnownList

_ALL_ASKED = 50
"""Of more sites, only the files of the likely ones are read."""
_LIKELIEST = 5
_MOST_PARAMS = 8
_WORD = re.compile(r"[^/?&= ]+")


def spellings_of(url: str) -> list[str]:
    """People copy a URL without its scheme, or after a redirect to https, to www. or to a closing slash."""
    given = url.strip()
    if re.match(r"(localhost|[\w-]+(\.[\w-]+)+)(:\d+)?([/?#]|$)", given):
        given = f"https://{given}"
    if not given.isprintable() or normalise(given) is None:
        raise UsageError(f"{given[:200]!a} is not an http or https URL of at most {MAX_URL_LENGTH} characters.")
    normal = normalise(given) or given
    path, mark, query = normal.removeprefix(origin_of(normal)).partition("?")
    origins = [origin_of(normal), *sorted(Origins.of([f"http://{host_of(normal)}/"]).exact)]
    paths = (path, path.removesuffix("/") if path.endswith("/") else f"{path}/")
    return [given, *(origin + one + mark + query for one in paths for origin in origins)]


def with_fewer_params(url: str) -> list[str]:
    """Links that people share gain parameters. Those that keep the most come first."""
    base, _, query = url.partition("#")[0].partition("?")
    params = [param for param in query.split("&") if param]
    places = range(min(len(params), _MOST_PARAMS))
    kept = [one for n in places for one in (params[:n] + params[n + 1 :], params[:n], params[n : n + 1])]
    fewer = [f"{base}?{'&'.join(one)}" for one in sorted(kept, key=len, reverse=True) if one and one != params]
    return list(dict.fromkeys([*fewer, *spellings_of(base)])) if params else []


def likenesses(url: str, lists: Mapping[int, list[KnownList]]) -> dict[int, float]:
    """By site: the words that its lists share with the URL. A rare one counts most, as the employer's name does."""
    words = _words(url)
    shared = {key: words & _words(" ".join(row.url for row in its)) for key, its in lists.items()}
    sites_with = Counter(word for its in shared.values() for word in its)
    return {key: fsum(1 / sites_with[word] for word in its) for key, its in shared.items()}


def _words(url: str) -> set[str]:
    """Of its path and query."""
    return set(_WORD.findall(url.lower())[2:])


def likely_sites(
    db: Database, region: Region, rows: Mapping[str, SiteRow], alike: Mapping[int, float], urls: Sequence[str]
) -> list[str]:
    names = {*region.sites, *rows}
    if len(names) <= _ALL_ASKED:
        return sorted(names)
    rules = seeds.urls if (seeds := region.sites.get("seeds")) else UrlRules()
    cleaned = list(dict.fromkeys(filter(None, map(rules.clean, urls))))
    identities = set(map(rules.key, cleaned))
    by_key = {
        named_url_key(region.code, row.key_name or row.name, one): row.name
        for row in rows.values()
        for one in identities
    }
    origins, probes = sites.origins(db, region.code), {origin_of(url) + "/" for url in cleaned}
    owns = cache(lambda its: any(map(its.allows, probes)))
    owners = [row for row in rows.values() if row.id in origins and owns(origins[row.id])]
    owners.sort(key=lambda row: -alike.get(row.id, 0))
    known = (by_key[key] for key in why.known_keys(db, by_key))
    return sorted({*known, *(row.name for row in owners[:_LIKELIEST]), *region.read, "seeds"} & names)
