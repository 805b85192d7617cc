"""Reads `scrapy`, and says which of Scrapy's settings freshcrawl keeps for itself."""

import json
import re
from dataclasses import replace
from typing import Any

from crawler.config.reader import Reader, mapping, proper_name
from crawler.config.secrets import Secrets
from crawler.config.site import ScrapySettings
from crawler.config.yamlfile import Node

_ALWAYS = "robots.txt, the pace and the site's origins hold for every request"
_PACE = "a host has one pace. Use `delay` and `connections`"
_REFUSED = {
    r"DOWNLOAD_HANDLERS|DOWNLOADER|(DOWNLOAD_HANDLERS|\w+_MIDDLEWARES|EXTENSIONS)_BASE|ROBOTSTXT_(?!OBEY)\w+": _ALWAYS,
    r"(RANDOMIZE_)?DOWNLOAD_DELAY\w*|DOWNLOAD_SLOTS|CONCURRENT_REQUESTS\w*|AUTOTHROTTLE_\w+": _PACE,
    r"SCHEDULER\w*|JOBDIR": "freshcrawl schedules the requests, and keeps a run's place",
    r"TWISTED_\w+|DNS_RESOLVER|DOWNLOAD_BIND_ADDRESS|DOWNLOADER_CLIENT\w+": "freshcrawl makes the connections",
    r"DOWNLOAD_TIMEOUT|DOWNLOAD_MAXSIZE": "use `timeout` and `max_size`",
    r"FEEDS|FEED_URI": "a run skips the ads that are known, so its items are no export. Use `freshcrawl export`",
}
_FIXED = {
    "ROBOTSTXT_OBEY": (True, _ALWAYS),
    "DOWNLOAD_VERIFY_CERTIFICATES": (True, "certificates are always verified"),
    "AUTOTHROTTLE_ENABLED": (False, _PACE),
    "HTTPCACHE_ENABLED": (False, "cached pages would hide new and closed ads"),
    "TELNETCONSOLE_ENABLED": (False, "a fetching process opens no listener"),
    "REMOTE_CONTROL_ENABLED": (False, "a fetching process opens no listener"),
}
_GUARDS = re.compile(r"scrapy\..*\.(RobotsTxt|Offsite)Middleware")
_ORDER = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(?:\.[0-9]+)?")
_LITERAL = re.compile(f"true|false|{_ORDER.pattern}")


def refusal(name: str, value: Any) -> str | None:
    """Why the setting cannot have this value."""
    if name == "TWISTED_REACTOR" and str(value).endswith("AsyncioSelectorReactor"):
        return None
    if name in _FIXED:
        fixed, why = _FIXED[name]
        return None if (str(value).lower() in ("true", "1")) == fixed else why
    if name.endswith("_MIDDLEWARES") and isinstance(value, dict):
        return _ALWAYS if any(order is None and _GUARDS.fullmatch(str(path)) for path, order in value.items()) else None
    return next((why for pattern, why in _REFUSED.items() if re.fullmatch(pattern, name)), None)


def read_settings(reader: Reader, node: Node, key: str) -> ScrapySettings:
    own = replace(reader, secrets=set())
    values = {}
    for spelled, entry in mapping(node, key).items():
        name = proper_name(spelled).upper()
        with reader.gathering():
            value = values[name] = _value(own, entry)
            if why := refusal(name, value):
                raise entry.key_error(f"{name[:80]} is refused: {why}. Remove it.")
            if re.fullmatch(r"(DOWNLOADER|SPIDER)_MIDDLEWARES|ITEM_PIPELINES|EXTENSIONS|ADDONS", name):
                values[name] = _components(entry, name, value)
    return ScrapySettings(json.dumps(values), Secrets(tuple(own.secrets)), node.file)


def _components(node: Node, name: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict) or not all(
        order is None or _ORDER.fullmatch(str(order)) for order in value.values()
    ):
        raise node.error(f'{name} takes lines such as "myproject.module.Class: 500". null switches one off.')
    return {path: json.loads(order) if isinstance(order, str) else order for path, order in value.items()}


def _value(reader: Reader, node: Node) -> Any:
    if isinstance(node.value, dict):
        return {key: _value(reader, inner) for key, inner in node.value.items()}
    if isinstance(node.value, list):
        return [_value(reader, inner) for inner in node.value]
    if node.value is None or (node.plain and node.value == "None"):
        return None
    if node.plain and _LITERAL.fullmatch(word := {"yes": "true", "no": "false"}.get(node.value, node.value.lower())):
        return json.loads(word)
    return reader.text(node, "a setting", secret=True)


def merged(region: ScrapySettings | None, site: ScrapySettings | None) -> ScrapySettings | None:
    """The site's settings win. Those that are mappings are merged key by key."""
    if region is None or site is None:
        return site or region
    values = region.values
    for name, value in site.values.items():
        under = values.get(name)
        values[name] = under | value if isinstance(under, dict) and isinstance(value, dict) else value
    return ScrapySettings(json.dumps(values), region.secrets | site.secrets, site.file)
