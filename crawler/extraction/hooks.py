"""Opens a page for a site, through the site's own Python function if it names one."""

import importlib.util
import json
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from crawler.config.site import Frontpage, Linkpage, Site
from crawler.extraction.document import Document
from crawler.extraction.inside import unwrap
from crawler.extraction.limits import Unreadable
from crawler.extraction.records import Page


def open_page(site: Site, section: Frontpage | Linkpage, page: Page) -> Document:
    document = _open(site, section, page)
    return unwrap(document, section.inside) if section.inside else document


def _open(site: Site, section: Frontpage | Linkpage, page: Page) -> Document:
    if section.harvest:
        return Document(page, script=section.script, harvested=True)
    if not site.hook:
        return Document(page, site.encoding, section.script)
    result = _call(site, page)
    headers = tuple(pair for pair in page.headers if pair[0].lower() != "content-type")
    if isinstance(result, bytes):
        unchanged = result == page.body
        return Document(
            page if unchanged else replace(page, body=result, headers=headers), site.encoding, section.script
        )
    return Document(replace(page, body=result.encode("utf-8", "ignore"), headers=headers), "utf-8", section.script)


def _call(site: Site, page: Page) -> str | bytes:
    try:
        result = load_hook(site.hook or "", site.file)(page)
        if isinstance(result, dict | list):
            return json.dumps(result, default=str)
    except (Exception, SystemExit) as error:
        raise Unreadable(f"the hook {site.hook} failed: {type(error).__name__}: {error}") from error
    if not isinstance(result, str | bytes):
        raise Unreadable(f"the hook {site.hook} returned {type(result).__name__}, not str, bytes, dict or list")
    return result


def hook_file(hook: str, definition: Path | None) -> Path | None:
    """The module is looked for beside the definition, and up to the project's folder."""
    folders = definition.absolute().parents[:4] if definition else ()
    files = (folder.joinpath(*hook.partition(":")[0].split(".")).with_suffix(".py") for folder in folders)
    return next((file for file in files if file.is_file()), None)


@cache
def load_hook(hook: str, definition: Path | None) -> Any:
    """With no such file near the definition, the module is taken from Python's path."""
    name, _, function = hook.partition(":")
    file = hook_file(hook, definition)
    # Named by its path, since two regions may each have a hooks.py.
    spec = importlib.util.spec_from_file_location(str(file), file) if file else None
    if spec and spec.loader:
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return getattr(module, function)
    return getattr(importlib.import_module(name), function)
