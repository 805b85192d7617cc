"""freshcrawl check"""

import sys
from typing import Annotated

import typer

from crawler.config.crowds import MOST_SHOWN, and_more
from crawler.config.errors import BrokenFile, Problem, UsageError
from crawler.config.home import Home


def command(
    regions: Annotated[list[str] | None, typer.Argument(metavar="[REGION]...", help="By default, all.")] = None,
    show_all: Annotated[bool, typer.Option("--all", help="Show every fault, however many there are.")] = False,
) -> None:
    """Check the regions' files. Each fault is shown with its file, line and fix."""
    from crawler.config.envfile import read_env
    from crawler.config.regions import no_regions, region_folders

    home = Home.from_environment()
    codes = regions or [folder.name for folder in region_folders(home)]
    if not codes:
        raise no_regions(home)
    if home.env_file.is_file():
        _show(read_env(home.env_file)[1])
    if sum(_check(home, code, show_all) for code in codes):
        raise typer.Exit(UsageError.exit_code)


def _check(home: Home, code: str, show_all: bool) -> int:
    """Reports on one region, and returns its number of errors."""
    from crawler.authoring.checks import region_problems
    from crawler.config.regions import load_region

    try:
        region = load_region(home, code)
    except BrokenFile as broken:
        problems, sites = list(broken.problems), "sites not checked"
    else:
        problems = list(dict.fromkeys(region_problems(region, home.variables())))
        sites = _counted(
            sum(site.file is not None for site in region.sites.values()) + len(region.broken_sites), "site"
        )
    crowded = len(problems) > MOST_SHOWN and not show_all
    if not crowded:
        _show(problems)
    errors = sum(not problem.warning for problem in problems)
    warnings = f", {_counted(len(problems) - errors, 'warning')}" if len(problems) > errors else ""
    print(f"{code}: {_counted(errors, 'error') if errors else 'ok'}{warnings}, {sites}", flush=True)
    if crowded:
        _show(sorted(problems, key=lambda problem: problem.warning)[:MOST_SHOWN])
        print(and_more(len(problems) - MOST_SHOWN, "faults and warnings"), file=sys.stderr)
    return errors


def _show(problems: list[Problem]) -> None:
    for problem in problems:
        print(problem, file=sys.stderr)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
