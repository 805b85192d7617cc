"""freshcrawl changes"""

import sys
from contextlib import suppress
from typing import Annotated

import typer

from crawler.config.home import Home


def command(
    after: Annotated[
        str | None, typer.Option(metavar="CURSOR", help="Go on from this line. Without it, every searchable ad.")
    ] = None,
    region: Annotated[str | None, typer.Option(help="Only this region.")] = None,
    follow: Annotated[bool, typer.Option("--follow", help="Wait for more, until Ctrl-C.")] = False,
) -> None:
    """Print what changed in the index, as JSON lines."""
    import orjson

    from crawler.publishing.changes import read_changes, require_region
    from crawler.storage.migrations import open_database

    home = Home.from_environment()
    with open_database(home.db_url, "freshcrawl changes") as db, suppress(*[KeyboardInterrupt] if follow else []):
        if region is not None:
            require_region(home, db, region)
        for lines in read_changes(db, after, region, follow=follow):
            sys.stdout.buffer.writelines(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE) for line in lines)
            sys.stdout.buffer.flush()
