"""Reads region.yaml."""

from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from crawler.config import scalars, scrapy_settings
from crawler.config.countries import countries
from crawler.config.errors import Problem
from crawler.config.reader import Key, Reader
from crawler.config.region import Region
from crawler.config.scalars import Choice, Shaped, Whole, duration
from crawler.config.yamlfile import Node, read_yaml

REGION_KEYS = {
    "name": Key(scalars.text, "The name that people see."),
    "country": Key(scalars.country, "Two-letter code. Picks the places, time zone, currency and date order."),
    "timezone": Key(scalars.timezone, "IANA time zone in which the boards write their dates."),
    "every": Key(duration, "How often the cycle runs."),
    "freshness": Key(duration, "The target: a new ad is searchable within this time."),
    "budget": Key(duration, "Network time per step for new ads."),
    "background": Key(duration, "Network time per step for sweeps, rechecks and backlog."),
    "retention": Key(duration, "How long changes, and the captures of a closed ad, are kept."),
    "synonyms": Key(scalars.flag, "false: a search finds only the words that an ad has."),
    "redact": Key(scalars.flag, "true: email addresses and phone numbers are masked in what is published."),
    "tolerate": Key(scalars.share, "The share of its sites that may be breached while the region is ok."),
    "shared": Key(scalars.flag, "Take this country's ads from the boards in regions/_shared."),
    "workers": Key(Whole(1, 256), "Airflow tasks among which each network step is split, by host."),
    "queue": Key(
        Shaped(r"[\w.-]{1,200}", "a name of letters, digits, _ . and -"), "Airflow queue of the region's tasks."
    ),
}
SHARED_KEYS = {
    "enabled": Key(scalars.flag, "false: no fetching and no alerts; the ads stay."),
    "delay": Key(duration, "Time between requests to one host."),
    "connections": Key(Whole(1, 1000), "Requests at once to one host."),
    "recheck": Key(duration, "A live ad is due at most this long after its last fetch."),
    "scan": Key(scalars.duration_or_auto, "How often a list is read. 0 is every cycle."),
    "sweep": Key(duration, "How often the whole list is read again."),
    "unlisted": Key(scalars.duration_or_never, "Closes an ad that complete sweeps have missed for this long."),
    "max_age": Key(scalars.duration_or_never, "Closes an ad with no page that no list has shown for this long."),
    "elsewhere": Key(Choice(lambda: ("keep", "drop")), "drop: ads that are only in other countries stay out."),
    "repair": Key(Choice(lambda: ("propose", "auto")), "auto: a cycle uses selectors that it proved after a redesign."),
    "timeout": Key(duration, "The longest that one request may take."),
    "max_size": Key(scalars.size, "The largest response, after decompression."),
    "user_agent": Key(Shaped(r"[ -~]{1,1000}", "one line of ASCII text"), "The User-Agent header."),
    "scrapy": Key(scrapy_settings.read_settings, "Scrapy settings, such as DOWNLOADER_MIDDLEWARES."),
}
"""Keys of region.yaml that a site may override."""


def read_settings(folder: Path, variables: Mapping[str, str]) -> tuple[Region, dict[str, Any]]:
    """The region without its sites, and the values that it gives them."""
    file = next((path for name in ("region.yaml", "region.yml") if (path := folder / name).exists()), None)
    reader = Reader(variables)
    entries = reader.keys(read_yaml(file), "region.yaml", REGION_KEYS | SHARED_KEYS) if file else {}
    own, shared = reader.values(entries, REGION_KEYS), reader.values(entries, SHARED_KEYS)
    own.setdefault("name", folder.name)
    if known := countries().get(own.get("country", "")):
        own.setdefault("timezone", ZoneInfo(known.timezone))
        shared["country"] = own["country"]
    elif "country" in own:
        unknown = f'no country has the code "{own["country"]}", so the region gets no places, currency or time zone.'
        reader.warn(entries["country"], f"{unknown} Use an ISO 3166 code, such as SG.")
    if own.get("shared") and "country" not in shared:
        reader.problems.append(entries["shared"].problem("shared needs a known `country`, whose ads the region takes."))
    _warn_of_odd_times(reader, entries, Region(folder.name, folder, **own))
    warn_of_no_timeout(reader, entries, shared)
    warn_of_no_country(reader, entries, shared)
    if file is None and (strays := sorted(folder.glob("[Rr][Ee][Gg][Ii][Oo][Nn]*.*"))):
        reader.problems.append(Problem(strays[0], 1, 'this file is not read. Name it "region.yaml".'))
    return Region(folder.name, folder, **own, problems=reader.finish()), shared


def warn_of_no_timeout(reader: Reader, entries: Mapping[str, Node], values: Mapping[str, Any]) -> None:
    if values.get("timeout") == timedelta(0):
        reader.warn(entries["timeout"], "a timeout of 0 leaves a request no time. Try 30s.")


def warn_of_no_country(reader: Reader, entries: Mapping[str, Node], values: Mapping[str, Any]) -> None:
    if "elsewhere" in entries and values.get("elsewhere") == "drop" and "country" not in values:
        reader.warn(entries["elsewhere"], "region.yaml names no country, so no ad is elsewhere. Add `country` there.")


def _warn_of_odd_times(reader: Reader, entries: Mapping[str, Node], region: Region) -> None:
    if region.every > region.freshness:
        node = entries.get("every") or entries["freshness"]
        reader.warn(node, "every is longer than freshness, so the target cannot be met.")
    if not region.budget:
        reader.warn(entries["budget"], "with a budget of 0, no new ad is fetched.")
    if not region.background:
        reader.warn(entries["background"], "with a background of 0, no sweep, recheck or first load makes progress.")
