"""freshcrawl search"""

import re
import sys
from dataclasses import replace
from datetime import datetime, tzinfo
from functools import cache, partial
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from crawler.config.errors import UsageError
from crawler.config.home import Home
from crawler.config.moments import read_since, timezone_of

if TYPE_CHECKING:
    from crawler.storage.solr.search import Query, Results

# Terminal escapes start with a control character; the rest reverse the direction of a line.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def command(
    query: Annotated[list[str] | None, typer.Argument(help="Words that must all occur. None lists every ad.")] = None,
    region: Annotated[str | None, typer.Option(help="Only this region.")] = None,
    location: Annotated[str | None, typer.Option(metavar="CODE", help="Only this place and those in it.")] = None,
    category: Annotated[str | None, typer.Option(metavar="CODE", help="Only this category and those in it.")] = None,
    site: Annotated[str | None, typer.Option(help="Only this site.")] = None,
    company: Annotated[str | None, typer.Option(metavar="NAME", help="Only this employer, in any spelling.")] = None,
    near: Annotated[str | None, typer.Option(metavar="PLACE", help="Only around this place, or LAT,LON.")] = None,
    km: Annotated[float | None, typer.Option(help="How far from --near.  [default: 25]")] = None,
    kind: Annotated[str | None, typer.Option("--type", help="Only this type of work, such as part-time.")] = None,
    remote: Annotated[bool, typer.Option("--remote", help="Only remote work.")] = False,
    min_salary: Annotated[float | None, typer.Option(min=0, help="Pay a year, in the ad's own currency.")] = None,
    since: Annotated[str | None, typer.Option(metavar="WHEN", help="Posted since: 2026-03-08, 12h or 7d.")] = None,
    sort: Annotated[Literal["relevance", "date", "salary"], typer.Option(help="Highest first.")] = "relevance",
    limit: Annotated[int, typer.Option(min=0, help="How many ads to show.")] = 10,
    no_synonyms: Annotated[bool, typer.Option("--no-synonyms", help="Only the words as typed.")] = False,
    completing: Annotated[bool, typer.Option("--complete", help="List titles and companies that start so.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print total, docs and facets as JSON.")] = False,
) -> None:
    """Search the ads."""
    import orjson

    from crawler.storage.solr.search import Query, complete, require_region, search

    home = Home.from_environment()
    if region is not None:
        require_region(home, region)
    start = None if since is None else _since(since, timezone_of(home, region))
    asked = Query(" ".join(query or ()), region, location, category, site, min_salary, start, sort, limit)
    asked = replace(asked, remote=remote, synonyms=not no_synonyms, km=asked.km if km is None else km)
    if km is not None and near is None:
        raise UsageError("--km needs --near PLACE.")
    if (company, near, kind) != (None, None, None):
        asked = _with_names(home, asked, company, near, kind)
    results = complete(home.solr_url, asked) if completing else search(home.solr_url, asked)
    if as_json:
        sys.stdout.buffer.write(orjson.dumps(results, option=orjson.OPT_APPEND_NEWLINE))
    elif isinstance(results, dict):
        for heading, counts in results.items():
            print(f"{heading.title()}:", *(f"  {_line(name)} ({count:,})" for name, count in counts.items()), sep="\n")
    else:
        show(results)
        if (sort == "salary" or min_salary) and (len(results.facets["region"]) > 1 or _currencies(results) > 1):
            print("Pay is compared as plain numbers, each in its ad's own currency.", file=sys.stderr)


def _currencies(results: "Results") -> int:
    return len({doc["salary_currency"] for doc in results.docs if "salary_currency" in doc})


def _with_names(home: Home, asked: "Query", company: str | None, near: str | None, kind: str | None) -> "Query":
    from crawler.publishing import asking

    return replace(
        asked,
        companies=() if company is None else asking.company_codes(home, asked.region, company),
        near=() if near is None else asking.points_of(home, asked.region, near),
        types=() if kind is None else asking.types_of(kind),
    )


def show(results: "Results") -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console(highlight=False, soft_wrap=True)
    zone = cache(partial(timezone_of, Home.from_environment()))
    for doc in results.docs:
        console.print(Text(_line(doc.get("title")), style="bold"))
        day = (posted := doc.get("posted_at")) and datetime.fromisoformat(posted).astimezone(zone(doc["region"])).date()
        console.print(Text("  " + _line(doc.get("company"), doc.get("location"), doc.get("salary"), day)))
        copies = f"also at {len(doc['duplicates'])} more" if doc.get("duplicates") else None
        source = f"{doc.get('region')}/{doc.get('site')}"
        console.print(Text("  " + _line(doc.get("url"), source, copies), style="dim"), end="\n\n")
    regions = ", ".join(f"{name} {count:,}" for name, count in results.facets["region"].items())
    summary = f"{len(results.docs):,} of {results.total:,} ads ({regions})" if results.total else "No ads match."
    console.print(Text(_line(summary)))


def _line(*parts: Any) -> str:
    return _UNSAFE.sub(" ", " · ".join(str(part) for part in parts if part))


def _since(text: str, zone: tzinfo) -> datetime:
    if moment := read_since(text, zone):
        return moment
    raise UsageError(f"--since takes a date such as 2026-03-08, or a span such as 7d, not {text!r}.")
