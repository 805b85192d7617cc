"""freshcrawl readseg"""

from typing import Annotated, Any

import typer

from crawler.config.errors import FreshcrawlError, UsageError
from crawler.config.home import Home


def _without(switch: str, part: str) -> Any:
    return typer.Option(f"--{switch}", f"-{switch}", help=f"Leave out {part}.")


def command(
    region: Annotated[str, typer.Argument(help="The region, such as hk.")],
    listing: Annotated[bool, typer.Option("--list", "-list", help="Show one row for each segment.")] = False,
    url: Annotated[str | None, typer.Option("--get", "-get", metavar="URL", help="Show this URL's captures.")] = None,
    dump: Annotated[bool, typer.Option("--dump", "-dump", help="Show every capture.")] = False,
    nocontent: Annotated[bool, _without("nocontent", "content")] = False,
    nogenerate: Annotated[bool, _without("nogenerate", "crawl_generate")] = False,
    nofetch: Annotated[bool, _without("nofetch", "crawl_fetch")] = False,
    noparse: Annotated[bool, _without("noparse", "crawl_parse")] = False,
    noparsedata: Annotated[bool, _without("noparsedata", "parse_data")] = False,
    noparsetext: Annotated[bool, _without("noparsetext", "parse_text")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON; for --dump, one capture on each line.")] = False,
) -> None:
    """Look inside the segments, as with Nutch's readseg."""
    from crawler.nutch.readers import sections, segments
    from crawler.nutch.readers.layout import print_json, print_lines
    from crawler.nutch.readers.store import open_store

    if listing + (url is not None) + dump != 1:
        raise UsageError("Give one of --list, --get URL and --dump.")
    left_out = (nocontent, nogenerate, nofetch, noparse, noparsedata, noparsetext)
    with open_store(Home.from_environment(), region) as store:
        reader = segments.Segments(store, [part for part, out in zip(segments.PARTS, left_out, strict=True) if not out])
        if url is not None:
            records = reader.get(url)
            print_json([records]) if as_json else print_lines(sections.get_lines(url, records))
        elif listing:
            print_json([list(reader.summaries())]) if as_json else print_lines(segments.list_lines(reader.summaries()))
        else:
            print_json(reader.dump()) if as_json else print_lines(sections.dump_lines(reader.dump()))
    if reader.damaged:
        raise FreshcrawlError(f"Segments that could not be read: {reader.damaged:,}. The others are shown.")
