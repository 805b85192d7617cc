"""freshcrawl plan"""

import json
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated

import typer

from crawler.config.errors import BrokenFile
from crawler.config.home import Home

if TYPE_CHECKING:
    from crawler.ops.plan import Plan

_MOST = 10**9


def command(
    region: Annotated[str, typer.Argument(help="The region's code, such as hk.")],
    ads: Annotated[int | None, typer.Option(min=0, max=_MOST, help="Suppose this many live ads per site.")] = None,
    new_per_day: Annotated[int | None, typer.Option(min=0, max=_MOST, help="Suppose this many new ads a day.")] = None,
    site: Annotated[str | None, typer.Option(help="Suppose so only of this site.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the plan as JSON.")] = False,
) -> None:
    """Say whether a region's settings can meet its target, and what to change. Exits with 1 if they cannot."""
    from crawler.config.regions import load_region, named_site
    from crawler.ops.health.definitions import read_files
    from crawler.ops.phrases import finite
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
        _show(plan)
    if not plan.ok:
        raise typer.Exit(1)


def _show(plan: "Plan") -> None:
    from crawler.ops.phrases import span

    for host in plan.hosts:
        print(f"{host.host} ({', '.join(host.sites)}): a request every {span(host.delay_s)}")
        print(f"  {'Requests a day':<16}{'needed':>12}{'allowed':>12}")
        for load in host.loads:
            print(f"  {load.work:<16}{load.needed:>12,}{load.allowed:>12,}{'  TOO FEW' if load.advice else ''}")
        print()
    for note in plan.notes:
        print(f"Note: {note}")
    if plan.ok:
        print(
            f"{plan.region} can meet its target of {span(plan.target_s)}: a cycle takes about {span(plan.cycle_s)}, "
            f"and a new ad waits at most {span(plan.worst_lag_s)}."
        )
    else:
        print(f"{plan.region} cannot keep up with these settings (target {span(plan.target_s)}):")
        print(*(f"- {problem}" for problem in plan.problems), sep="\n")
    if plan.closing_s is not None:
        print(f"The longest that a closed ad can stay in search: {span(plan.closing_s)}.")
