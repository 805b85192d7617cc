"""freshcrawl preview"""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crawler.config.errors import FreshcrawlError, UsageError
from crawler.config.home import Home

if TYPE_CHECKING:
    from crawler.authoring.preview import Preview
    from crawler.config.site import Site

_COLUMNS = ("title", "company", "location", "salary", "posted")
_SHOWN = 300


def command(
    region: Annotated[str, typer.Argument(metavar="REGION")],
    site: Annotated[str, typer.Argument(metavar="SITE")],
    file: Annotated[Path | None, typer.Option(metavar="PAGE", help="Read this saved detail page instead.")] = None,
    ads: Annotated[int, typer.Option(min=0, help="How many ads' own pages to open.")] = 5,
    save: Annotated[bool, typer.Option("--save", help="Keep the pages and results, for `check` to test.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show what a site definition extracts. Nothing is stored or indexed."""
    from crawler.authoring import saved
    from crawler.config.regions import load_region, named_site

    definition = named_site(load_region(Home.from_environment(), region), site)
    preview = _from_file(definition, file) if file else _from_board(definition, ads)
    report = _report(definition, preview)
    if as_json:
        print(json.dumps(report, ensure_ascii=False, indent=2))
    else:
        _show(report, has_detail_pages=definition.has_detail_pages)
    if not any(trial.pages for trial in preview.lists) and not any(ad.pages for ad in preview.ads):
        raise FreshcrawlError("No page could be fetched.")
    if save:
        print(f"Saved in {saved.save(definition, preview)}. `freshcrawl check` now tests it.", file=sys.stderr)


def _from_board(site: "Site", ads: int) -> "Preview":
    from crawler.authoring.preview import run_preview
    from crawler.fetching.standalone import run_standalone
    from crawler.sources.kinds import source_of

    if not site.starts:
        raise UsageError(f"The site {site.name} has no start URL. Give a saved page with --file.")
    fetch = None if site.is_link_crawl else source_of(site).fetch_for_preview
    return run_standalone(site, lambda get: run_preview(site, get, ads), fetch)


def _from_file(site: "Site", file: Path) -> "Preview":
    from crawler.authoring.preview import Preview, run_preview, try_ad
    from crawler.cli.pages import read_page
    from crawler.extraction.records import Entry

    page = read_page(file, site.starts[0].url if site.starts else None)
    if not site.has_detail_pages:
        return run_preview(replace(site, starts=site.starts[:1]), lambda _: page, 0)
    return Preview(ads=[try_ad(site, Entry(file.absolute().as_uri(), fetch=page.url), lambda _: page)])


def _report(site: "Site", preview: "Preview") -> Any:
    from crawler.authoring.preview import map_text, sources, tried

    lists = [
        {
            "url": trial.request.url,
            "outcome": trial.result.outcome,
            "problem": trial.result.problem,
            "rows": len(trial.result.entries),
            "total": trial.result.total,
            "next": trial.result.next and trial.result.next.request.url,
        }
        for trial in preview.lists
    ]
    ads = [
        {
            "url": ad.entry.link,
            "title": ad.fields.get("title"),
            "outcome": ad.result.outcome if ad.result else "listed",
            "problem": ad.result and ad.result.problem,
            "fields": {name: ad.fields[name] for name in (*_COLUMNS, *ad.fields) if name in ad.fields},
            "sources": sources(site, ad),
            "tried": tried(site, ad),
        }
        for ad in preview.ads
    ]
    return {"site": site.name} | map_text({"lists": lists, "ads": ads}, site.secrets.hide)


def _show(report: Any, has_detail_pages: bool) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    # Crawled text is never markup, and a pipe gets whole lines.
    console = Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 10_000)
    for page in report["lists"]:
        facts = f"{page['rows']} rows" + ("" if page["total"] is None else f" of {page['total']}")
        facts += f"; next page: {page['next']}" if page["next"] else "; no next page"
        console.print(f"{page['url']}\n  {page['outcome']}: {page['problem'] or facts}\n", soft_wrap=True)
    ads = report["ads"]
    if report["lists"] and ads:
        names = [name for name in _COLUMNS if any(name in ad["fields"] for ad in ads)]
        table = Table("#", *names, Column("url", overflow="fold"), box=None, pad_edge=False)
        for number, ad in enumerate(ads, 1):
            table.add_row(str(number), *(ad["fields"].get(name, "")[:100] for name in names), ad["url"])
        _print(console, table)
        unopened = [ad for ad in ads if ad["outcome"] == "listed"]
        for name, places in {name: places for ad in unopened for name, places in ad["tried"].items()}.items():
            count = sum(name in ad["tried"] for ad in unopened)
            console.print(f"{name} is empty in {count} of the unopened ads; tried {', '.join(places)}", soft_wrap=True)
    opened = [(number, ad) for number, ad in enumerate(ads, 1) if ad["outcome"] != "listed"]
    if not has_detail_pages:
        opened = opened[:3] + [(number, ad) for number, ad in opened[3:] if ad["problem"]][:10]
    for number, ad in opened:
        console.print(f"\n{number}. {ad['url']}", style="bold", soft_wrap=True)
        table = Table(Column(style="dim"), Column(overflow="fold"), box=None, show_header=False)
        if ad["outcome"] != "ok":
            table.add_row(ad["outcome"], ad["problem"], style="red")
        for name, value in ad["fields"].items():
            shown = " ".join(value[:_SHOWN].split()) + ("..." if len(value) > _SHOWN else "")
            table.add_row(name, Text.assemble(shown, (f"  ({ad['sources'][name]})", "dim")))
        for name, places in ad["tried"].items():
            why = f"tried {', '.join(places)}" if places else "no selector"
            table.add_row(name, f"(empty; {why})", style="yellow")
        _print(console, table)


def _print(console: Any, table: object) -> None:
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))
