"""freshcrawl freshness"""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from crawler.config.home import Home

if TYPE_CHECKING:
    from crawler.ops.health.report import Report, Standing

_STATES = {"ok": "ok", "at_risk": "AT RISK", "breached": "BREACHED", "disabled": "disabled"}
_COLOURS = {"AT RISK": "yellow", "BREACHED": "red"}
_HEADINGS = ("", "State", "Staleness", "Target", "Lag p50", "Lag p99", "Closing", "New in 24 h", "Live ads")


def command(as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False) -> None:
    """Show each region and site against its target, and the cause of each breach. Exits with 1 on a breach."""
    from crawler.config.regions import no_regions
    from crawler.ops.health.definitions import read_files
    from crawler.ops.health.report import look
    from crawler.storage.migrations import open_database

    home = Home.from_environment()
    with open_database(home.db_url, "freshcrawl freshness") as db:
        report = look(db, read_files(home))
    if not report.regions and not home.regions.is_dir():
        raise no_regions(home)
    if as_json:
        print(json.dumps(report.as_json(), indent=2))
    else:
        _show(report)
    if not report.ok:
        raise typer.Exit(1)


def _cells(name: str, one: "Standing") -> tuple[str, ...]:
    from crawler.ops.phrases import span

    spans = map(span, (one.staleness_s, one.target_s, one.lag_p50_s, one.lag_p99_s, one.closing_s))
    return (name, _STATES[one.state], *spans, f"{one.new_ads:,}", f"{one.live_ads:,}")


def _show(report: "Report") -> None:
    from crawler.ops.health.findings import COUNT_UP_TO
    from crawler.ops.phrases import counted

    rows: list[tuple[str, ...]] = [_HEADINGS]
    notes = [report.scheduler.problem] if report.scheduler.problem else []
    for region in report.regions:
        rows.append(_cells(region.code, region))
        notes += [f"{region.code}: {found.message}" for found in region.findings]
        for site in region.sites:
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
