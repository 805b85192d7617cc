"""The 64-bit keys that Postgres stores. Changing any of them needs a migration."""

import re
from collections.abc import Mapping

import orjson
from xxhash import xxh3_64_intdigest

from crawler.config.request import Request
from crawler.config.site import Site

_TOKENS = {"description_html": re.compile(r'(<a href="[^"?#]*+)[^"]+'), "logo": re.compile(r"^([^?#]*+).+")}


def digest(data: bytes) -> int:
    return xxh3_64_intdigest(data) - 2**63


def address(site: Site, url: str) -> str | None:
    """The URL as it is stored and shown: normalised, and with no secret. None if it is not a usable http(s) URL."""
    cleaned = site.urls.clean(url)
    return cleaned and site.secrets.hide_url(cleaned)


def url_key(region: str, site: Site, stored_url: str) -> int:
    """Takes what `address` gave."""
    return named_url_key(region, site.key_name or site.name, site.urls.key(stored_url))


def named_url_key(region: str, key_name: str, identity: str) -> int:
    """Takes what `UrlRules.key` gave."""
    return digest(f"{region}\n{key_name}\nurl\n{identity}".encode())


def id_key(region: str, site: Site, board_id: str) -> int:
    return digest(f"{region}\n{site.key_name or site.name}\nid\n{board_id}".encode())


def request_key(site: Site, request: Request) -> int:
    """Leaves out headers and secrets, so that a new token does not make a new list."""
    return digest(site.secrets.hide_bytes(f"{request.method} {request.url}\n".encode() + request.body))


def fields_hash(fields: Mapping[str, str], *more: str | None) -> int:
    """What change is judged by. "3 hours ago" changes by itself, and so do the tokens in links and pictures."""
    steady = {name: value for name, value in fields.items() if name != "posted"}
    for name, token in _TOKENS.items():
        if name in steady:
            steady[name] = token.sub(r"\1", steady[name])
    return digest(orjson.dumps([sorted(steady.items()), more]))
