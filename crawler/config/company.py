"""The site key `company`. It becomes the last rule of the list's field, so whatever an ad states comes first."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from crawler.config.site import Chain, Rule, Site
from crawler.config.yamlfile import Node


def blocks_with_a_stand_in(entries: Mapping[str, Node]) -> list[str]:
    """Those whose `company` is a preset's, which falls back on the board's name."""
    if "preset" not in entries:
        return []
    nodes = {name: _below(_below(entries.get(name), "fields"), "company") for name in ("frontpage", "linkpage")}
    return [name for name, node in nodes.items() if node and node.file.parent.name == "presets"]


def _below(node: Node | None, key: str) -> Node | None:
    return node.value.get(key) if node and isinstance(node.value, dict) else None


def with_company(site: Site, stand_ins: Collection[str] = ()) -> Site:
    front, detail = site.frontpage, site.linkpage
    if not site.company or front is None:
        return site
    if detail and "linkpage" in stand_ins:
        detail = replace(detail, fields=_without_constants(detail.fields))
    fields = _without_constants(front.fields) if "frontpage" in stand_ins else front.fields
    own = Rule(const=site.company)
    chain = (*(rule for rule in fields.get("company", ()) if rule != own), own)
    return replace(site, frontpage=replace(front, fields={**fields, "company": chain}), linkpage=detail)


def _without_constants(fields: Mapping[str, Chain]) -> dict[str, Chain]:
    selected = tuple(rule for rule in fields.get("company", ()) if rule.const is None)
    return {name: chain for name, chain in {**fields, "company": selected}.items() if chain}
