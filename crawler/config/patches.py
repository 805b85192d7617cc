"""Changes to a site's selectors, such as {"frontpage.fields.title": "h3", "frontpage.script": None}."""

from collections.abc import Mapping
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from crawler.config import blocks, rules
from crawler.config.company import with_company
from crawler.config.reader import Reader
from crawler.config.site import Chain, Rule, Site
from crawler.config.yamlfile import from_python

Patch = Mapping[str, Any]
"""Each value is what the file would hold. None removes the key."""


def patched(site: Site, patch: Patch) -> Site:
    """Raises BrokenFile if a value is not valid."""
    reader = Reader({})
    found: dict[str, Any] = {"frontpage": site.frontpage, "linkpage": site.linkpage}
    for path, value in patch.items():
        name, _, key = path.partition(".")
        node, block = from_python(value, site.file or Path(site.name)), found[name]
        if not key:
            found[name] = blocks.linkpage(reader, node, None)
        elif key.startswith("fields."):
            field = key.removeprefix("fields.")
            fields = {**block.fields, field: () if value is None else rules.chain(reader, node, field)}
            found[name] = replace(block, fields={its: chain for its, chain in fields.items() if chain})
        else:
            read = (blocks.FRONTPAGE_KEYS if name == "frontpage" else blocks.LINKPAGE_KEYS)[key].read
            found[name] = replace(block, **{key: () if value is None else read(reader, node, key)})
    reader.finish()
    return with_company(replace(site, **found, as_written=site.as_written or site))


def selectors_digest(site: Site) -> str:
    """Of its file's selectors. A repair holds only for those that it was made for."""
    site = site.as_written or site
    front, detail = site.frontpage, site.linkpage
    chains = {f"list {name}": chain for name, chain in site.list_fields.items()} | dict(site.detail_fields)
    chains |= {"link": front.link, "id": front.id, "fetch": front.fetch} if front else {}
    selected = [(name, as_value((rule,))) for name in sorted(chains) for rule in chains[name] if rule.select]
    rest = front and (front.kind, front.items, front.script, front.next), detail and detail.script
    return sha256(ascii((selected, rest)).encode()).hexdigest()[:16]


def as_value(chain: Chain) -> Any:
    """The chain as a file would state it."""
    values = [_rule_as_value(rule) for rule in chain]
    return values[0] if len(values) == 1 else values or None


def _rule_as_value(rule: Rule) -> Any:
    select = rule.select[0] if len(rule.select) == 1 else list(rule.select) or None
    keys = {"select": select, "html": rule.html or None, "re": rule.re, "join": rule.join, "format": rule.format}
    stated = {key: value for key, value in (keys | {"const": rule.const}).items() if value is not None}
    return select if list(stated) == ["select"] else stated
