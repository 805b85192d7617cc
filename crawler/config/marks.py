"""Marks that tell which selectors a field was read with, so that a finding knows when they have changed."""

from contextlib import suppress

from xxhash import xxh32_hexdigest

from crawler.config.site import Site

COUNTED_AS = "selectors:"
"""A step's counts have the marks in a name that starts so."""


def marks_of(site: Site) -> str:
    """Such as "=1f3a09,title=9c04be". The first, with no name, stands for what all fields depend on."""
    front, detail = site.frontpage, site.linkpage
    common = [site.hook, site.encoding, *((block.script, block.inside) for block in (front, detail) if block)]
    configs = []
    for config in site.harvest_configs:
        with suppress(OSError):
            configs.append(config.read_bytes())
    listed, detailed = site.list_fields, site.detail_fields
    rules = {name: (listed.get(name), detailed.get(name)) for name in sorted({*listed, *detailed})}
    return ",".join(
        f"{name}={xxh32_hexdigest(ascii(facts).encode())[:6]}"
        for name, facts in {"": (common, configs), **rules}.items()
    )


def of_field(marks: str, field: str) -> list[str]:
    return [mark for mark in marks.split(",") if mark.partition("=")[0] in ("", field)]
