"""freshcrawl export"""

import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from itertools import chain
from typing import Annotated, Any, Literal

import typer

from crawler.config.errors import FreshcrawlError
from crawler.config.home import Home


def command(
    region: Annotated[str, typer.Argument(help="The region, such as hk.")],
    form: Annotated[
        Literal["jsonl", "csv", "jsonld"], typer.Option("--format", help="JSON lines, CSV, or a JobPosting a line.")
    ] = "jsonl",
    include_closed: Annotated[bool, typer.Option("--include-closed", help="Closed ads too, with closed_at.")] = False,
    to: Annotated[str | None, typer.Option(metavar="PATH", help="Write to this file, or to s3://BUCKET/NAME.")] = None,
) -> None:
    """Print every searchable document of a region."""
    from crawler.publishing import exports
    from crawler.storage.outputs import writing_to
    from crawler.storage.solr.search import export, require_region

    home = Home.from_environment()
    require_region(home, region)
    docs = chain(export(home.solr_url, region), exports.closed_documents(home.db_url, region) if include_closed else ())
    with nullcontext(sys.stdout.buffer) if to in (None, "-") else writing_to(to or "") as out:
        if form == "csv":
            exports.write_csv(out, docs, ["closed_at"] if include_closed else [])
        elif form == "jsonld":
            exports.write_script_lines(out, _postings(home, region, docs))
        else:
            exports.write_lines(out, docs)


def _postings(home: Home, region: str, docs: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    from crawler.config.regions import load_settings
    from crawler.publishing.job_postings import is_complete, job_posting

    country, incomplete = None, 0
    with suppress(FreshcrawlError):  # ads outlive their region's files
        country = load_settings(home, region).country
    for doc in docs:
        yield (posting := job_posting(doc, country))
        incomplete += not is_complete(posting)
    if incomplete:
        print(
            f"Google will pass over {incomplete:,} of these: they have no description or no country.", file=sys.stderr
        )
