"""freshcrawl readlinkdb"""

from typing import Annotated

import typer

from crawler.config.errors import UsageError
from crawler.config.home import Home


def command(
    region: Annotated[str, typer.Argument(help="The region, such as hk.")],
    url: Annotated[str | None, typer.Option("--url", "-url", metavar="URL", help="Show the links to this URL.")] = None,
    dump: Annotated[bool, typer.Option("--dump", "-dump", help="Show the links to every URL.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON; for --dump, one URL on each line.")] = False,
) -> None:
    """Look inside the linkdb, as with Nutch's readlinkdb."""
    from crawler.nutch.readers import linkdb
    from crawler.nutch.readers.layout import print_json, print_lines
    from crawler.nutch.readers.store import open_store

    if (url is not None) == dump:
        raise UsageError("Give one of --url URL and --dump.")
    with open_store(Home.from_environment(), region) as store:
        if as_json:
            print_json(linkdb.all_inlinks(store) if url is None else [linkdb.inlinks(store, url)])
        elif url is None:
            print_lines(linkdb.dump_lines(linkdb.all_inlinks(store)))
        else:
            print_lines([str(inlink) for inlink in linkdb.inlinks(store, url).inlinks] or [" - no link information."])
