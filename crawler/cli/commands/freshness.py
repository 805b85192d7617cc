"""freshcrawl freshness"""

import json
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from crawler.config.crowds import FEW, MOST_SHOWN
from crawler.config.home import Home

if TYPE_CHECKING:
    from crawler.ops.health.report import RegionReport, Report, SiteReport, Standing

_COLOURS = {"AT RISK": "yellow", "BREACHED": "red"}
_HEADINGS = ("", "State", "Staleness", "Target", "Lag p50", "Lag p99", "Closing", "New in 24 h", "Live ads")


def command(
    show_all: Annotated[bool, typer.Option("--all", help="Show every site, however many there are.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Show each region and site against its target, and the cause of each breach. Exits with 1 on a breach."""
    from crawler.config.regions import no_regions
    from crawler.ops.health.definitions import read_files
    from crawler.ops.health.report import look
    from crawler.storage.migrations import open_database

    home = Home.from_environment()
    with open_database(home.db_url, "freshcrawl freshness") as db:
        report = look(db, read_files(home, db))
    if not report.regions and not home.regions.is_dir():
        raise no_regions(home)
    if as_json:
        print(json.dumps(report.as_json(), indent=2))
    else:
        _show(report, show_all)
    if not report.ok:
        raise typer.Exit(1)


def _cells(name: str, one: "Standing") -> tuple[str, ...]:
    from crawler.config.phrases import span

    spans = map(span, (one.staleness_s, one.target_s, one.lag_p50_s, one.lag_p99_s, one.closing_s))
    return (
        name,
        one.label.upper() if one.state in ("at_risk", "breached") else one.label,
        *spans,
        f"{one.new_ads:,}",
        f"{one.live_ads:,}",
    )


def _chosen(region: "RegionReport", show_all: bool) -> tuple[Sequence["SiteReport"], list[str]]:
    """The sites to show, and what to say of the rest. Of a crowd, the worst come first."""
    if show_all or len(region.sites) <= FEW:
        return region.sites, []
    order, states = ("breached", "at_risk", "ok", "disabled"), Counter[str](site.state for site in region.sites)
    troubled = [site for site in region.sites if site.findings or site.state in order[:2]]
    shown = sorted(troubled, key=lambda site: (order.index(site.state), -site.live_ads))[:MOST_SHOWN]
    totals = ", ".join(f"{states[state]:,} {state.replace('_', ' ')}" for state in order if states[state])
    summary = f"{region.code}: {len(region.sites):,} sites: {totals}."
    which = "Only those that need attention" if len(shown) == len(troubled) else f"The worst {len(shown)}"
    return shown, [f"{summary} {which} are shown; --all shows every site."]


def _show(report: "Report", show_all: bool) -> None:
    from crawler.config.phrases import counted
    from crawler.ops.health.findings import COUNT_UP_TO

    rows: list[tuple[str, ...]] = [_HEADINGS]
    notes = [report.scheduler.problem] if report.scheduler.problem else []
    for region in report.regions:
        rows.append(_cells(region.code, region))
        sites, totals = _chosen(region, show_all)
        notes += totals
        notes += [f"{region.code}: {found.message}" for found in region.findings]
        for site in sites:
            rows.append(_cells(f"  {site.name}", site))
            own = [found.message for found in site.findings if found not in region.findings]
            if site.overdue_urls:
                own.append(f"This link crawl has {counted(site.overdue_urls, 'overdue URL', COUNT_UP_TO)}.")
            notes += [f"{region.code}/{site.name}: {message}" for message in own]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, state, *numbers in rows:
        figures = (cell.rjust(width) for cell, width in zip(numbers, widths[2:], strict=True))
        typer.echo(
            "  ".join([name.ljust(widths[0]), typer.style(state.ljust(widths[1]), _COLOURS.get(state)), *figures])
        )
    if notes:
        print("", *notes, sep="\n")
