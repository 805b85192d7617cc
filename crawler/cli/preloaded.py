"""The `freshcrawl` command as the scheduler's launcher runs it, with all that a cycle needs already loaded."""

import gc
import importlib

from typer.main import get_command

from crawler.classifier.categories import isco_tree, title_reader
from crawler.cli.main import build_app, main
from crawler.stack import launcher
from crawler.steps.order import STEPS
from crawler.storage.documents import Settings
from crawler.storage.solr.configset import configset
from crawler.storage.solr.findable import findable

_MODULES = (
    *(f"steps.{step.name}" for step in STEPS),
    *("steps.runner", "config.site_file", "fetching.spider", "classifier.classifier"),
    *("cli.commands.run", "cli.commands.serving_index", "ops.serving", "ops.alerts"),
)

if __name__ == "__main__":
    for name in _MODULES:
        importlib.import_module(f"crawler.{name}")
    for load in (isco_tree, title_reader, configset, lambda: findable(Settings())):
        load()
    # Typer imports pydantic when it first reads an option.
    get_command(build_app("run")).commands["run"].make_context("run", ["--step", "index", "hk"])  # type: ignore[attr-defined]
    gc.freeze()
    launcher.serve()
    main()
