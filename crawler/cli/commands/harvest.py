"""freshcrawl harvest"""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crawler.config.errors import BrokenFile, FreshcrawlError, UsageError
from crawler.config.request import Request

if TYPE_CHECKING:
    from crawler.config.site import Site
    from crawler.extraction.records import Page
    from crawler.webharvest import Run

Texts = list[str] | None


def command(
    config: Annotated[Path, typer.Argument(metavar="CONFIG.xml", help="A Web-Harvest config.")],
    var: Annotated[Texts, typer.Option(metavar="NAME=VALUE", help="A variable. Repeat a name for a list.")] = None,
    workdir: Annotated[Path, typer.Option(metavar="DIR", help="Where <file> reads and writes.")] = Path(),
    printed: Annotated[Texts, typer.Option("--print", metavar="VAR", help="Print a variable after the run.")] = None,
    host: Annotated[Texts, typer.Option("--host", metavar="HOST", help="Another host that may be fetched.")] = None,
    delay: Annotated[str, typer.Option(metavar="DURATION", help="Time between requests to one host.")] = "1s",
    allow_private: Annotated[
        bool, typer.Option("--allow-private", help="Allow host names that resolve to private addresses.")
    ] = False,
) -> None:
    """Run a Web-Harvest config on its own."""
    from crawler.webharvest import check_config, run_config, written_urls

    variables = _variables(var or [])
    problems = check_config(config)
    if not all(problem.warning for problem in problems):
        raise BrokenFile(problems)
    for warning in problems:
        print(warning, file=sys.stderr)
    site = _site(written_urls(config, variables), host or [], delay, allow_private)
    try:
        workdir.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot use {workdir} as the working folder: {error.strerror}.") from None

    from crawler.fetching.results import FetchFailed
    from crawler.fetching.standalone import run_standalone

    def work(get: "Callable[[Request], Page]") -> "Run":
        try:
            return run_config(config, variables, workdir, get)
        except FetchFailed as failure:
            # The fetcher's advice names keys of a site file, which this command does not have.
            advice = re.sub(r"`hosts: \[(\S+)\]`", r"`--host \1`", failure.__notes__[-1])
            raise FreshcrawlError(advice.replace("allow_private: true", "--allow-private")) from None

    run = run_standalone(site, work)
    for text in [run.variable(name) for name in printed or []]:
        sys.stdout.buffer.write(f"{text}\n".encode(errors="replace"))


def _variables(assignments: list[str]) -> dict[str, list[str]]:
    variables: dict[str, list[str]] = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals or not name.strip():
            raise UsageError(f'--var takes NAME=VALUE, not "{assignment}".')
        variables.setdefault(name.strip(), []).append(value)
    return variables


def _site(urls: list[str], hosts: list[str], delay: str, allow_private: bool) -> "Site":
    from dataclasses import replace

    from crawler.config.regions import site_from_mapping
    from crawler.config.site_file import SEEDS
    from crawler.config.urls import Origins

    settings = {"delay": f"{delay}s" if re.fullmatch(r"[\d.]+", delay) else delay, "hosts": hosts or None}
    try:
        site = site_from_mapping(SEEDS, settings, variables={})
    except BrokenFile as error:
        messages = (f"--{problem.message}".replace("--hosts", "--host") for problem in error.problems)
        raise UsageError("\n".join(messages)) from None
    return replace(site, name="harvest", origins=site.origins | Origins.of(urls), allow_private=allow_private)
