"""What a page may put into a site's definition. A page is anybody's, and a definition is obeyed."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ada_url import URL

from crawler.config.origins import Origins
from crawler.fetching.addresses import is_public

_LOCAL_NAME = re.compile(r"[^.]*|.*\.(?:localhost|local|internal|localdomain|home\.arpa)")
_SLOT = re.compile(r"(?<!\$)\{\d?\}")
_ADDRESS_KEYS = ("start", "base_url", "url")


def is_allowed(url: str, own: Origins) -> bool:
    """An http(s) address with no login, which is public or on these origins. The fetcher checks where a name leads."""
    try:
        parsed = URL(url)
    except ValueError:
        return False
    if parsed.protocol not in ("http:", "https:") or parsed.username or parsed.password:
        return False
    if own.allows(parsed.href):
        return True
    try:
        return is_public(parsed.hostname.strip("[]"))
    except ValueError:
        return not _LOCAL_NAME.fullmatch(parsed.hostname.rstrip("."))


def would_expand(value: Any) -> bool:
    """Whether a part of a definition holds braces other than the slots of a `format`."""
    return any(re.search("[{}]", _SLOT.sub("", text) if key == "format" else text) for key, text in _texts(value))


def distrust(definition: Mapping[str, Any], own: Origins) -> str | None:
    """Why a definition that came from a page must not be used."""
    if would_expand(definition):
        return "the page would put a variable into the definition"
    for key, text in _texts(definition):
        url = f"{'https' if own.allows(f'https://{text}') else 'http'}://{text}" if key == "hosts" else text
        if key in (*_ADDRESS_KEYS, "hosts") and ("*" in text.partition("?")[0] or not is_allowed(url, own)):
            return f"the page leads to {text[:200]}, which is not a public http(s) address"
    return None


def _texts(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, Mapping):
        for name, inner in value.items():
            yield from _texts(inner, name)
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _texts(inner, key)
    elif isinstance(value, str):
        yield key, value
