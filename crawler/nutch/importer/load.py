"""Loads a Nutch crawldb."""

from collections.abc import Iterable
from itertools import islice

from crawler.config.home import Home
from crawler.config.region import Region
from crawler.config.urls import host_of
from crawler.cycle.context import StepContext, open_context
from crawler.cycle.counts import Counts
from crawler.lifecycle import schedule
from crawler.linkcrawl.seeds import Owners
from crawler.storage.crawldb import CrawlEntry, Datum, Status
from crawler.storage.hosts import use_hosts
from crawler.storage.keys import address, url_key


def load_data(home: Home, region: Region, data: Iterable[Datum]) -> Counts:
    """Nothing is fetched before it is due. A known entry is left as it is."""
    counts, remaining = Counts(), iter(data)
    with open_context(home, region, "import") as context:
        owners = Owners(context)
        while chunk := list(islice(remaining, 5000)):
            _load_chunk(context, owners, chunk, counts)
    return counts


def _load_chunk(context: StepContext, owners: Owners, chunk: list[Datum], counts: Counts) -> None:
    wanted = []
    for datum in chunk:
        owner = owners.of(datum.url)
        url = owner and address(owner[1], datum.url)
        if owner and url:
            wanted.append((url_key(context.code, owner[1], url), owner[0], url, datum))
        else:
            counts.add("", "invalid_urls")
    with context.changes() as changes:
        owners.save()
        hosts = use_hosts(changes.tx, ((site_id, host_of(url)) for _, site_id, url, _ in wanted))
        changes.entries.load(key for key, *_ in wanted)
        for key, site_id, url, datum in wanted:
            known = changes.entries.get(key)
            if known and (known.fetched_at or known.status != Status.db_unfetched):
                counts.add(context.site_names[site_id], "already_known")
                continue
            entry = known or changes.entries.add(CrawlEntry(key, site_id, hosts[host_of(url)], url))
            entry.status = Status[datum.status]
            schedule.start_at(entry, datum.due)
            entry.modified_at, entry.retries, entry.score = datum.modified_at, min(datum.retries, 1000), datum.score
            entry.interval_s = None if datum.interval is None else datum.interval.total_seconds()
            entry.signature, entry.metadata = datum.signature, dict(datum.metadata) or None
            entry.fixed_interval = "fixedInterval" in datum.metadata
            counts.add(context.site_names[site_id], "imported")
