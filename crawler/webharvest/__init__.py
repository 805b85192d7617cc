"""Runs Web-Harvest configs. docs/guides/migrating.md says what is supported, and where we differ."""

from importlib import import_module
from typing import TYPE_CHECKING

from crawler.webharvest.errors import HarvestError

if TYPE_CHECKING:
    from crawler.webharvest.runner import Run, check_config, run_config, written_urls

__all__ = ["HarvestError", "Run", "check_config", "run_config", "written_urls"]


def __getattr__(name: str) -> object:
    """Most regions have no config, so the interpreter is imported at its first use."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.runner"), name)
