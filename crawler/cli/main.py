"""Finds the commands, and turns known errors into messages and exit codes."""

import atexit
import gc
import importlib
import io
import logging
import os
import pkgutil
import sys
from typing import Annotated

import typer

from crawler.cli import commands
from crawler.config.errors import FreshcrawlError

# Help lists these first, in the order in which a new user meets them.
_FIRST = (
    "init",
    "demo",
    "up",
    "down",
    "status",
    "add",
    "check",
    "suggest",
    "preview",
    "run",
    "search",
    "export",
    "changes",
)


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
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_root)
    found = {module.name.replace("_", "-"): module.name for module in pkgutil.iter_modules(commands.__path__)}
    names = sorted(found, key=lambda name: (_FIRST.index(name) if name in _FIRST else len(_FIRST), name))
    for name in [wanted] if wanted in found else names:
        app.command(name)(importlib.import_module(f"{commands.__name__}.{found[name]}").command)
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
