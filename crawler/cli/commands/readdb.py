"""freshcrawl readdb"""

from typing import Annotated

import typer

from crawler.config.errors import UsageError
from crawler.config.home import Home


def command(
    region: Annotated[str, typer.Argument(help="The region, such as hk.")],
    stats: Annotated[bool, typer.Option("--stats", "-stats", help="Count the entries by status.")] = False,
    url: Annotated[str | None, typer.Option("--url", "-url", metavar="URL", help="Show this URL's entry.")] = None,
    dump: Annotated[bool, typer.Option("--dump", "-dump", help="Show every entry, sorted by URL.")] = False,
    sort: Annotated[bool, typer.Option("--sort", "-sort", help="With --stats: count by host too.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON; for --dump, one entry on each line.")] = False,
) -> None:
    """Look inside the crawldb, as with Nutch's readdb."""
    from crawler.nutch.readers import crawldb
    from crawler.nutch.readers.layout import one_line, print_json, print_lines
    from crawler.nutch.readers.store import open_store

    if stats + (url is not None) + dump != 1:
        raise UsageError("Give one of --stats, --url URL and --dump.")
    if sort and not stats:
        raise UsageError("--sort goes with --stats. A dump is always sorted by URL.")
    with open_store(Home.from_environment(), region) as store:
        if url is not None:
            entry = crawldb.entry(store, url)
            if as_json:
                print_json([entry])
            else:
                print_lines(
                    [f"URL: {entry.url}", *entry.lines(), ""] if entry else [f"URL: {one_line(url)}", "not found"]
                )
        elif stats:
            counted = crawldb.stats(store, by_host=sort)
            print_json([counted]) if as_json else print_lines(crawldb.stats_lines(region, counted))
        else:
            entries = crawldb.entries(store)
            print_json(entries) if as_json else print_lines(crawldb.dump_lines(entries))
