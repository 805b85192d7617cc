"""freshcrawl plan"""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated

import typer

from crawler.config.crowds import FEW, MOST_SHOWN, and_more
from crawler.config.errors import BrokenFile
from crawler.config.home import Home

if TYPE_CHECKING:
    from crawler.ops.plan import HostPlan, Plan

_MOST = 10**9


def command(
    region: Annotated[str, typer.Argument(help="The region's code, such as hk.")],
    ads: Annotated[int | None, typer.Option(min=0, max=_MOST, help="Suppose this many live ads per site.")] = None,
    new_per_day: Annotated[int | None, typer.Option(min=0, max=_MOST, help="Suppose this many new ads a day.")] = None,
    site: Annotated[str | None, typer.Option(help="Suppose so only of this site.")] = None,
    show_all: Annotated[bool, typer.Option("--all", help="Show every host and note, however many.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the plan as JSON.")] = False,
) -> None:
    """Say whether a region's settings can meet its target, and what to change. Exits with 1 if they cannot."""
    from crawler.config.phrases import finite
    from crawler.config.regions import load_region, named_site
    from crawler.ops.health.definitions import read_files
    from crawler.ops.plan import Planner, Size, observed_sizes
    from crawler.storage.migrations import open_database
    from crawler.storage.plan import crawl_delays

    home = Home.from_environment()
    planned = load_region(home, region)
    supposed = [named_site(planned, site).name] if site else list(planned.sites)
    with open_database(home.db_url, "freshcrawl plan") as db:
        definitions = {**read_files(home).regions, region: planned}
        sizes, delays = observed_sizes(db, definitions), crawl_delays(db)
    for name in supposed if (ads, new_per_day) != (None, None) else ():
        size = sizes.get((region, name), Size(0, 0))
        size = size if ads is None else replace(size, ads=ads)
        sizes[region, name] = size if new_per_day is None else replace(size, new_per_day=new_per_day)
    plan = Planner(definitions, sizes, delays).plan(planned)
    left_out = (f"{name} is left out: {BrokenFile(faults)}" for name, faults in planned.broken_sites.items())
    plan = replace(plan, notes=(*plan.notes, *left_out))
    if as_json:
        print(json.dumps({"ok": plan.ok, **asdict(plan), "closing_s": finite(plan.closing_s)}, indent=2))
    else:
        _show(plan, show_all)
    if not plan.ok:
        raise typer.Exit(1)


def _print(lines: Sequence[str], what: str, show_all: bool) -> None:
    for line in lines if show_all else lines[:MOST_SHOWN]:
        print(line)
    if len(lines) > MOST_SHOWN and not show_all:
        print(and_more(len(lines) - MOST_SHOWN, what))


def _show(plan: "Plan", show_all: bool) -> None:
    from crawler.config.phrases import span

    hosts: Sequence[HostPlan] = plan.hosts
    if len(hosts) > FEW and not show_all:
        tight = [host for host in hosts if host.slowdown > 1 or any(load.advice for load in host.loads)]
        sites = len({name for host in hosts for name in host.sites})
        print(f"{sites:,} sites on {len(hosts):,} hosts, of which {len(tight):,} allow too few requests.\n")
        hosts = tight[:FEW]
    for host in hosts:
        names = ", ".join(host.sites) if show_all or len(host.sites) <= FEW else f"{len(host.sites):,} sites"
        print(f"{host.host} ({names}): a request every {span(host.delay_s)}")
        print(f"  {'Requests a day':<16}{'needed':>12}{'allowed':>12}")
        for load in host.loads:
            print(f"  {load.work:<16}{load.needed:>12,}{load.allowed:>12,}{'  TOO FEW' if load.advice else ''}")
        print()
    _print([f"Note: {note}" for note in plan.notes], "notes", show_all)
    if plan.ok:
        print(
            f"{plan.region} can meet its target of {span(plan.target_s)}: a cycle takes about {span(plan.cycle_s)}, "
            f"and a new ad waits at most {span(plan.worst_lag_s)}."
        )
    else:
        print(f"{plan.region} cannot keep up with these settings (target {span(plan.target_s)}):")
        _print([f"- {problem}" for problem in plan.problems], "problems", show_all)
    if plan.closing_s is not None:
        print(f"The longest that a closed ad can stay in search: {span(plan.closing_s)}.")
