"""Finds the commands, and turns known errors into messages and exit codes."""

import atexit
import gc
import importlib
import io
import logging
import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from crawler.config.errors import FreshcrawlError

GROUPS = {
    "Start and stop": ("init", "demo", "up", "down", "status", "path"),
    "Set up sites": ("add", "check", "suggest", "preview", "repair", "classify", "plan"),
    "Crawl": ("run", "backfill", "recheck", "reindex", "serving-index"),
    "Read the ads": ("search", "export", "changes"),
    "Find out what is wrong": ("freshness", "why", "doctor"),
    "Take ads out": ("block", "unblock", "release", "forget"),
    "From Nutch and Web-Harvest": ("import-nutch", "crawl", "inject", "readdb", "readlinkdb", "readseg", "harvest"),
}
"""Each command is a module of crawler.cli.commands."""


class _Grouped(TyperGroup):
    """Typer itself groups commands only in Rich's boxes."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for title, names in GROUPS.items():
            shown = [(name.ljust(width), self.commands[name]) for name in names if name in self.commands]
            with formatter.section(title):
                formatter.write_dl([(name, command.get_short_help_str(200)) for name, command in shown])


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"freshcrawl {version('freshcrawl')}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", help="Print the version.", callback=_show_version)] = False,
) -> None:
    """Keep a Solr index of job ads fresh."""


def build_app(wanted: str | None = None) -> typer.Typer:
    """The application. Where `wanted` is a command, only that one is imported, which keeps start-up short."""
    plain: dict[str, Any] = {"add_completion": False, "pretty_exceptions_enable": False, "rich_markup_mode": None}
    app = typer.Typer(cls=_Grouped, no_args_is_help=True, **plain)
    app.callback()(_root)
    names = [name for group in GROUPS.values() for name in group]
    for name in [wanted] if wanted in names else names:
        app.command(name)(importlib.import_module(f"crawler.cli.commands.{name.replace('-', '_')}").command)
    return app


def main() -> None:
    # A step holds a thousand rows at a time. By default, Python would search them for cycles after every 700 objects.
    gc.set_threshold(30_000)
    atexit.register(gc.freeze)  # spares the last search, at exit
    for stream in (sys.stdout, sys.stderr):  # ads are in any script, whatever the locale says
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    logging.basicConfig(level=logging.WARNING, format="%(message)s", stream=sys.stderr)
    logging.getLogger("crawler").setLevel(logging.INFO)
    try:
        build_app(sys.argv[1] if len(sys.argv) > 1 else None)(prog_name="freshcrawl")
    except FreshcrawlError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_code)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
