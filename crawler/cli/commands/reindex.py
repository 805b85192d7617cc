import sys
from typing import Annotated

import typer

from crawler.config.home import Home


def command(region: Annotated[str, typer.Argument(help="A folder under regions/, such as hk.")]) -> None:
    """Rebuild a region's Solr collection from Postgres, and swap it in."""
    from crawler.cli.progress import showing
    from crawler.cycle.context import open_context
    from crawler.cycle.counts import Counts
    from crawler.cycle.definitions import read_region
    from crawler.publishing.reindex import reindex
    from crawler.publishing.settings import apply_settings
    from crawler.storage.documents import tally

    home, counts, done = Home.from_environment(), Counts(), 0
    with open_context(home, read_region(home, region), "reindex") as context, showing("Reindex") as show:
        total = tally(context.db, context.code).documents

        def advance(ads: int) -> None:
            nonlocal done
            done += ads
            show(done, max(done, total))

        apply_settings(context, counts)
        documents = reindex(context, counts, advance)
    for (site, _), message in counts.problems.items():
        print(f"! {site or region}: {message}", file=sys.stderr)
    print(f"{context.code}: the new collection is live, with {documents:,} documents.")
