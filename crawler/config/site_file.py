"""Reads a site definition."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from crawler.config import blocks, partner_feeds, scalars, scrapy_settings, session, spider, starts
from crawler.config.company import blocks_with_a_stand_in, with_company
from crawler.config.errors import Problem
from crawler.config.preset import preset_names, with_preset
from crawler.config.reader import Key, Reader, mapping, proper_name
from crawler.config.region_file import SHARED_KEYS, warn_of_no_country, warn_of_no_timeout
from crawler.config.request import Request
from crawler.config.scalars import Shaped, Whole
from crawler.config.secrets import Secrets
from crawler.config.site import Paging, Site
from crawler.config.urls import Origins, UrlRules
from crawler.config.yamlfile import Node

SEEDS = "seeds"
"""The site that takes the seeds whose origin no other site owns."""
LINK_CRAWL_DEPTH = 5


def hosts(reader: Reader, node: Node, key: str) -> tuple[str, ...]:
    names = scalars.words(reader, node, key)
    for name in names:
        if Origins.of((), [name]) == Origins() or not re.fullmatch(
            r"(\w+://)?(\*\.)?([\w.-]+|\[[\w:.]+\])(:\d+)?(/.*)?", name
        ):
            raise node.error("hosts takes names such as cdn.example.com, example.com:8080 or '*.example.com'.")
    return names


SITE_KEYS = {
    **SHARED_KEYS,
    "company": Key(scalars.text, "The employer, for the ads that name none."),
    "depth": Key(Whole(1, 1_000_000), "List pages per start URL at most; in a link crawl, hops from a seed."),
    "hosts": Key(hosts, "Hosts that may be fetched besides those of start."),
    "strip_params": Key(scalars.words, "Query parameters that are no part of an ad's identity."),
    "keep_params": Key(scalars.words, "The only query parameters that are part of an ad's identity."),
    "priority": Key(Whole(-1_000_000, 1_000_000), "Among copies of one job, the site with the highest wins."),
    "encoding": Key(scalars.encoding, "The encoding of pages and queries, whatever the board declares."),
    "headers": Key(starts.headers, "Headers for every request."),
    "cookies": Key(starts.cookies, "Cookies for every request."),
    "proxy": Key(starts.proxy, "An HTTP proxy for every request."),
    "render": Key(scalars.flag, "Load pages in headless Chromium."),
    "hook": Key(
        Shaped(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*:[A-Za-z_]\w*", "module:function"),
        "A Python function that turns each response into HTML or JSON first.",
    ),
    "was": Key(
        Shaped(r"[^\s/]{1,200}", "the name that the site had"), "The site's old name. It keeps its ads and ids."
    ),
    "allow_private": Key(scalars.flag, "Allow a host name that resolves to a private address."),
}
STRUCTURE_KEYS = {
    "start": "The first page of each list; in a link crawl, the seeds.",
    "vars": "Values for {name} in start. Lists give one request for each combination.",
    "frontpage": "How to read a list page. Without it, the site is a link crawl.",
    "linkpage": "How to read an ad's own page. false: the list holds everything.",
    "session": "Requests that are made before the site is read, and again when the session has lapsed.",
    "spider": "A Scrapy spider that reads the site: module.Class.",
    "fields": "For a spider: our names for the keys of its items.",
    "preset": "A shipped definition to start from.",
    "board": "The company's board on the preset's system.",
    "base_url": "Where the preset's API is, in place of the vendor's address.",
}
_KEYS = [*STRUCTURE_KEYS, *SITE_KEYS]
_BLOCKS = ("frontpage", "linkpage")


@dataclass(frozen=True)
class RegionDefaults:
    """What a site takes from its region and the environment."""

    variables: Mapping[str, str]
    folder: Path | None = None
    defaults: Mapping[str, Any] = field(default_factory=dict)
    urls: UrlRules = field(default_factory=UrlRules)


def implicit_seeds_site(around: RegionDefaults) -> Site:
    site = Site(SEEDS, depth=LINK_CRAWL_DEPTH, urls=around.urls, **around.defaults)
    return replace(site, secrets=site.scrapy.secrets) if site.scrapy else site


def read_site(name: str, file: Path | None, root: Node, around: RegionDefaults) -> tuple[Site, tuple[Problem, ...]]:
    """The site and its warnings. Raises BrokenFile with every fault found."""
    reader = Reader(around.variables)
    entries = _entries(reader, root, around.folder)
    if "vars" in entries:
        with reader.gathering():
            reader.vars = starts.read_vars(reader, entries["vars"], "vars")
        if entries["vars"].value and not reader.vars:
            reader.finish()  # every {name} would be reported too
    own_vars = set(reader.vars)
    if "session" in entries:
        with reader.gathering():
            reader.vars = {**reader.vars, **session.taken_vars(reader, entries["session"])}
    if slot := blocks.paging_slot(entries.get("frontpage"), entries.get("start")):
        reader.vars = {slot[0]: (replace(root, value=slot[1], plain=True),), **reader.vars}
    values = reader.values(entries, SITE_KEYS)
    warn_of_no_timeout(reader, entries, values)
    warn_of_no_country(reader, entries, {**around.defaults, **values})
    requests = _starts(reader, root, entries, values, optional=name == SEEDS or "spider" in entries)
    _read_blocks(reader, entries, values, requests, around.folder)
    _check_combination(reader, name, entries, values)
    partner_feeds.check_starts(reader, entries, requests, values)
    if around.defaults.get("shared"):
        _check_shared(reader, root, entries)
    warnings = reader.finish()

    if "frontpage" not in values:
        values.setdefault("depth", LINK_CRAWL_DEPTH)
    values |= partner_feeds.implied(values, around.defaults)
    values["headers"] = _with_common_login(values.get("headers", ()), requests)
    if slot and isinstance(paging := values["frontpage"].next, Paging):
        values["frontpage"] = replace(values["frontpage"], next=replace(paging, around=slot[2]))
    written = (*requests, *(step.request for step in values.get("session", ())))
    values["origins"] = Origins.of((request.url for request in written), values.pop("hosts", ()))
    values["urls"] = replace(
        around.urls, strip_params=values.pop("strip_params", ()), keep_params=values.pop("keep_params", None)
    )
    reader.vars = {key: nodes for key, nodes in reader.vars.items() if key in own_vars}
    values["vars"] = _var_values(reader, any(getattr(values.get(key), "harvest", None) for key in _BLOCKS))
    if "preset" in entries:
        values["preset"] = scalars.Choice(preset_names)(reader, entries["preset"], "preset")
    secrets = Secrets(tuple(reader.secrets))
    if settings := scrapy_settings.merged(around.defaults.get("scrapy"), values.get("scrapy")):
        values["scrapy"], secrets = settings, secrets | settings.secrets
    site = Site(name, file, requests, secrets=secrets, **{**around.defaults, **values})
    if site.spider:
        # A run is one list, whatever it starts with, and its sweeps are what rechecks its ads.
        start = requests[:1] or (Request(f"spider:{site.spider.path}"),)
        depth = values.get("depth", spider.DEPTH)
        site = replace(site, starts=start, linkpage=None, depth=depth, sweep=min(site.sweep, site.recheck))
    return with_company(site, blocks_with_a_stand_in(entries)), warnings


def _read_blocks(
    reader: Reader,
    entries: Mapping[str, Node],
    values: dict[str, Any],
    requests: tuple[Request, ...],
    folder: Path | None,
) -> None:
    codec = scalars.query_codec(values.get("encoding"))
    readers: dict[str, Callable[[Node], Any]] = {
        "frontpage": lambda node: blocks.frontpage(reader, node, folder, codec),
        "linkpage": lambda node: blocks.linkpage(reader, node, folder),
        "session": lambda node: session.read_session(reader, node, codec),
        "spider": lambda _: spider.read_spider(reader, entries, requests),
    }
    for key, read in readers.items():
        if key in entries:
            with reader.gathering():
                values["frontpage" if key == "spider" else key] = read(entries[key])


def _entries(reader: Reader, root: Node, folder: Path | None) -> dict[str, Node]:
    """The top-level keys, with shared blocks and any preset in place."""
    has_spider = "spider" in map(proper_name, mapping(root, "the site"))
    entries = reader.keys(root, "the site", [key for key in _KEYS if has_spider or key != "fields"])
    for key in _BLOCKS:
        if key in entries:
            with reader.gathering():
                entries[key] = blocks.shared_block(entries.pop(key), key, folder)
            if key not in entries:
                reader.finish()
    blank = {proper_name(key): node for key, node in mapping(root, "the site").items() if node.value is None}
    if "preset" in entries:
        with reader.gathering():
            merged = with_preset(reader, entries, blank | entries)
            return {key: node for key, node in merged.items() if node.value is not None}
        reader.finish()
    for key in {"board", "base_url"} & entries.keys():
        reader.problems += entries[key].key_error(f'"{key}" goes with a preset. Add "preset", or remove it.').problems
    # An empty frontpage is a definition half written, not a wish to crawl the whole site.
    return entries | {key: node for key, node in blank.items() if key == "frontpage"}


def _starts(
    reader: Reader, root: Node, entries: Mapping[str, Node], values: Mapping[str, Any], *, optional: bool
) -> tuple[Request, ...]:
    if "start" in entries and entries["start"].value != []:
        codec = scalars.query_codec(values.get("encoding"))
        return starts.read_starts(reader, entries["start"], entries.get("headers"), codec, values.get("render", False))
    if not optional and not any('"start"?' in problem.message for problem in reader.problems):
        reader.problems.append(root.problem('a site needs "start", the address of its list page; or a "preset".'))
    return ()


def _check_combination(reader: Reader, name: str, entries: Mapping[str, Node], values: Mapping[str, Any]) -> None:
    with reader.gathering():
        if name == SEEDS and "frontpage" in entries:
            raise entries["frontpage"].key_error(f'"{SEEDS}" is the link crawl of urls/. Give this site another name.')
        if name == SEEDS and "spider" in entries:
            raise entries["spider"].key_error(f'"{SEEDS}" is the link crawl of urls/. Give this site another name.')
        if not {"frontpage", "spider"} & entries.keys() and "company" in values:
            raise entries["company"].key_error('"company" is for the ads of a list. Add a frontpage, or remove it.')
        if "frontpage" not in entries and values.get("linkpage", True) is None:
            raise entries["linkpage"].key_error("linkpage: false says that the list holds everything. Add a frontpage.")


def _check_shared(reader: Reader, root: Node, entries: Mapping[str, Node]) -> None:
    if not entries.keys() & {"frontpage", "spider"}:
        reader.problems.append(root.problem("a shared site needs a frontpage. Put a link crawl in its own region."))
    if "elsewhere" in entries:
        reader.warn(
            entries["elsewhere"], "a shared site gives each region only its own country's ads. Remove this key."
        )


def _var_values(reader: Reader, harvested: bool) -> dict[str, tuple[str, ...]]:
    """A Web-Harvest config may send a var anywhere, so there any ${NAME} outside an address is a secret."""
    return {
        key: tuple(reader.text(node, key, secret=harvested and "://" not in reader.text(node, key)) for node in nodes)
        for key, nodes in reader.vars.items()
    }


def _with_common_login(headers: starts.Pairs, requests: tuple[Request, ...]) -> starts.Pairs:
    """A login that every start request has is needed for the ads' pages too."""
    logins = {dict(request.headers).get("Authorization", "") for request in requests}
    if len(logins) != 1 or any(name.lower() == "authorization" for name, _ in headers):
        return headers
    login = logins.pop()
    return (*headers, ("Authorization", login)) if login.startswith("Basic ") else headers
