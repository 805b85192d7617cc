"""What a definition means by a partner's feed, and by a start that is no web address."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from crawler.config.reader import Reader
from crawler.config.request import Request
from crawler.config.site import PARTNER_FEEDS, Site
from crawler.config.yamlfile import Node

_LIST_SIZES = {"sitemap": 50 * 2**20} | dict.fromkeys(PARTNER_FEEDS, 4 * 2**30)
_FOR_PAGES = ("next", "total", "empty", "blocked", "script", "harvest", "result", "split", "inside")
_ELEMENT = re.compile(r"(?:[\w./-]*[/> ])?([^\W\d][\w.-]*)")


@contextmanager
def reading(reader: Reader, entries: dict[str, Node]) -> Iterator[None]:
    """For the keys of a frontpage."""
    kind = str(entries["kind"].value).strip().lower() if "kind" in entries else None
    if kind in PARTNER_FEEDS:
        for key in entries.keys() & {*_FOR_PAGES, *(() if kind == "jobfeed" else ("items",))}:
            raise entries[key].key_error(f'a feed of kind {kind} is read whole, row by row. Remove "{key}".')
        if items := entries.get("items"):
            if not (name := _ELEMENT.fullmatch(str(items.value).strip())):
                raise items.error("in a jobfeed, items is the name of each ad's element, such as vacancy.")
            entries["items"] = replace(items, value=name[1])
    reader.in_columns = kind in ("csv", "jsonl")
    try:
        yield
    finally:
        reader.in_columns = False


def place(node: Node, url: str) -> str | None:
    """The start as it is stored, if it names a file or an object."""
    scheme, _, rest = url.strip().partition(":")
    if scheme.lower() == "file":
        if not (path := re.fullmatch(r"(?://(?:localhost)?|(?!//))(/.*[^/])", rest)) or not rest.isprintable():
            raise node.error("a file is named by its whole path, after three slashes: file:///srv/feeds/jobs.xml")
        return f"file://{path[1]}"
    if scheme.lower() == "s3":
        if not re.fullmatch(r"//[\w.-]+/.*[^/]", rest) or not rest.isprintable():
            raise node.error("an object is named as s3://BUCKET/KEY. Credentials come from the AWS_* variables.")
        return f"s3:{rest}"
    return None


def check_starts(
    reader: Reader, entries: Mapping[str, Node], starts: Iterable[Request], values: Mapping[str, Any]
) -> None:
    front = values.get("frontpage")
    is_other_kind = front.kind not in PARTNER_FEEDS if front else "frontpage" not in entries
    if is_other_kind and any(not start.url.startswith("http") for start in starts):
        message = "start takes an http:// or https:// address. file:// and s3:// are for kind: jobfeed, csv or jsonl."
        reader.problems.append(entries["start"].problem(message))


def implied(values: Mapping[str, Any], of_region: Mapping[str, Any]) -> dict[str, Any]:
    """A feed holds whole ads. It and a sitemap may be larger than a page, unless the site itself sets `max_size`."""
    kind = values["frontpage"].kind if values.get("frontpage") else ""
    found: dict[str, Any] = {"linkpage": None} if kind in PARTNER_FEEDS and "linkpage" not in values else {}
    if kind in _LIST_SIZES and "max_size" not in values:
        found["max_list_size"] = max(_LIST_SIZES[kind], of_region.get("max_size", Site.max_size))
    return found
