"""The address of an ad whose row holds only an id. It is taken from the page, or proved by a request, or left open."""

import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlsplit

from crawler.authoring.suggest.naming import literal_url
from crawler.extraction.document import Document

_JOB_PATH = re.compile(
    r"""["'`](/[\w/-]{0,60}(?:job|vacanc|position|career|detail)[\w/.-]{0,40}(?:/|\?\w+=))(?:["'`]\s*\+|\$?\{)""", re.I
)
_USUAL = ("/jobs/", "/job/", "/careers/")


def placeholder_link(document: Document, identity: str) -> dict[str, str]:
    """The list's own address, which at least is real."""
    return {"select": identity, "format": literal_url(document.page.url.partition("#")[0]) + "#{}"}


def link_on_page(document: Document, ids: Mapping[str, list[str]]) -> dict[str, Any] | None:
    """A rule that gives, letter for letter, the links that the page has to some of its rows."""
    hrefs = {node.attrs.sget("href").partition("#")[0] for node in document.tags("a")} if document.is_html else set()
    hrefs = {href for href in hrefs if not re.search(r"[{}$]", href)}
    rows = [dict(zip(ids, values, strict=True)) for values in zip(*ids.values(), strict=True)]
    linked = [(row, found) for row in rows if (found := {_form(href, row) for href in hrefs} - {None})]
    shared = set.intersection(*(found for _, found in linked)) if linked else set()
    # With one example, what follows the id may be that ad's own slug.
    forms = [form for form in shared if form and (len(linked) > 1 or form[0].rstrip("/").endswith("{}"))]
    if not forms:
        return None
    template, selectors = min(forms, key=lambda form: (len(form[0]), form))
    return {"select": selectors[0] if len(selectors) == 1 else list(selectors), "format": template}


def _form(href: str, row: Mapping[str, str]) -> tuple[str, tuple[str, ...]] | None:
    by_value = {value: selector for selector, value in reversed(list(row.items())) if len(value) > 3 and value in href}
    if not by_value:
        return None
    values = re.compile(
        rf"(?<![A-Za-z0-9])(?:{'|'.join(map(re.escape, sorted(by_value, key=len, reverse=True)))})(?![A-Za-z0-9])"
    )
    used = tuple(by_value[value] for value in values.findall(href))
    return (values.sub("{}", href), used) if used else None


def formats_to_try(document: Document) -> Iterator[str]:
    """Addresses on the list's own host: those that its scripts build, then the usual ones."""
    here = literal_url(urlsplit(document.page.url).path).rstrip("/")
    folder = re.sub(r"^/api(?:/v\d+)?|\.\w+$", "", here)
    paths = [*_JOB_PATH.findall(document.text)[:2], f"{folder}/", *_USUAL]
    return (f"{path}{{}}" for path in dict.fromkeys(paths) if not path.startswith("//") and path != "/")
