"""Reads `start` into requests, and the other keys that shape a request."""

import base64
import itertools
import json
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import parse_qsl, quote, unquote, urlencode

from crawler.config import partner_feeds, scalars
from crawler.config.normalise import MAX_URL_LENGTH, normalise
from crawler.config.reader import VARIABLE, Reader, is_blank, mapping, one_or_many, suggestion, written
from crawler.config.request import FORM, Request
from crawler.config.yamlfile import Node

MAX_STARTS = 10_000
MAX_START_BYTES = 32 * 2**20
REQUEST_KEYS = {
    "url": "The address.",
    "method": "GET by default; POST where there is a body.",
    "json": "A JSON body.",
    "form": "A form body.",
    "headers": "Headers for this request and the pages after it.",
}
METHODS = ("GET", "POST", "PUT")

Pairs = tuple[tuple[str, str], ...]

_NAME = r"[^\W\d]\w*"
_SLOT = re.compile(rf"{VARIABLE.pattern}|\{{(?P<var>{_NAME})\}}")
_TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_JSON_LITERAL = re.compile(r"true|false|-?(?:0|[1-9][0-9]{0,99})(?:\.[0-9]+)?")
_ESCAPED = re.compile(r"(?=.*%)(?:[\w.~+,-]|%[0-9A-Fa-f]{2})+", re.ASCII)
_LOGIN = re.compile(r"[^/]*//([^/?#]*)@")


def read_vars(reader: Reader, node: Node, key: str) -> dict[str, tuple[Node, ...]]:
    found = {}
    for name, values in mapping(node, key).items():
        if not re.fullmatch(_NAME, name):
            raise values.key_error(f'"{name[:80]}" cannot name a var. Use letters, digits and _.')
        if is_blank(values) or not one_or_many(values):
            raise values.key_error(f'the var "{name}" has no value. Give it one, or a list.')
        for value in one_or_many(values):
            reader.text(value, name)
        found[name] = tuple(one_or_many(values))
    return found


def headers(reader: Reader, node: Node, key: str) -> Pairs:
    """The headers that hold for every request: those without a {name} that varies."""
    steady = {name: values[0] for name, values in reader.vars.items() if len(values) == 1}
    return tuple(
        _Filler(reader, steady).header(name, value)
        for name, value in mapping(node, key).items()
        if not set(names_in(value)) & (reader.vars.keys() - steady.keys())
    )


def cookies(reader: Reader, node: Node, key: str) -> Pairs:
    """A mapping, or a Cookie header as a browser shows it."""
    if isinstance(node.value, str):
        parts = [part.strip().partition("=") for part in reader.text(node, key, secret=True).split(";") if part.strip()]
        if not all(equals for _, equals, _ in parts):
            raise node.error('cookies takes "name: value" lines, or one line such as "a=1; b=2".')
        pairs = [(name, value) for name, _, value in parts]
        if whole := VARIABLE.fullmatch(node.value.strip()):
            # Only values long enough to be tokens: "lang=en-US" is no secret.
            numbered = enumerate(pairs, 1)
            reader.secrets |= {(f"{whole['variable']}.{n}", value) for n, (_, value) in numbered if len(value) >= 12}
    else:
        pairs = [(name, reader.text(value, name, secret=True)) for name, value in mapping(node, key).items()]
    if any(
        not re.fullmatch(r"[^\s;=]+", name) or ";" in value or not (name + value).isprintable() for name, value in pairs
    ):
        raise node.error("a cookie cannot hold a semicolon or a line break, nor its name a space or =.")
    return tuple(pairs)


def proxy(reader: Reader, node: Node, key: str) -> str | None:
    if any(names_in(node)) and isinstance(node.value, str):
        raise node.error(f"{key} is the same for every request, so it takes no {{name}} of vars. ${{NAME}} will do.")
    url = _Filler(reader, {}).url(node, key, "utf-8").strip()
    if not url:
        return None
    url = url if "://" in url else f"http://{url}"
    if normalise(url) is None:
        raise node.error("proxy must be an http:// or https:// address, such as http://proxy.example:3128.")
    if found := VARIABLE.fullmatch(written(node, key).strip()):
        reader.variable(node, found, secret=True)
    _basic_login(reader, url, "proxy")
    return url


def read_starts(reader: Reader, node: Node, site_headers: Node | None, codec: str, render: bool) -> tuple[Request, ...]:
    requests: dict[Request, None] = {}
    size = 0
    for entry in one_or_many(node):
        with reader.gathering():
            parts = reader.keys(entry, "start", REQUEST_KEYS) if isinstance(entry.value, dict) else {"url": entry}
            url_key = "url" if isinstance(entry.value, dict) else "start" if entry is node else "an entry of start"
            _check_parts(entry, parts, "start")
            used = {name for part in (*parts.values(), site_headers) if part for name in names_in(part)}
            names = [name for name in reader.vars if name in used]
            if len(requests) + math.prod(len(reader.vars[name]) for name in names) > MAX_STARTS:
                reader.problems.append(entry.problem(f"start gives more than the limit of {MAX_STARTS:,} requests."))
                break
            for values in itertools.product(*(reader.vars[name] for name in names)):
                filler = _Filler(reader, dict(zip(names, values, strict=True)), in_start=True)
                requests[request := filler.request(parts, url_key, site_headers, codec, render)] = None
                size += len(request.body) + sum(len(value) for _, value in request.headers)
                if size > MAX_START_BYTES:
                    raise entry.error(f"the requests of start pass the limit of {MAX_START_BYTES:,} bytes in all.")
    return tuple(requests)


def read_request(reader: Reader, node: Node, parts: Mapping[str, Node], key: str, codec: str) -> Request:
    """One request, which may use the vars that have one value."""
    _check_parts(node, parts, key)
    for name in (name for part in parts.values() for name in names_in(part)):
        if (count := len(reader.vars.get(name, ()))) > 1:
            raise node.error(f"{key} can use only vars that have one value, and {{{name}}} has {count}.")
    return _Filler(reader, {name: values[0] for name, values in reader.vars.items()}).request(
        parts, "url", None, codec, False
    )


def _check_parts(node: Node, parts: Mapping[str, Node], key: str) -> None:
    if "url" not in parts:
        raise node.error(f'an entry of {key} needs "url".')
    if "json" in parts and "form" in parts:
        raise parts["form"].key_error('a request has one body: "json" or "form".')


def names_in(node: Node) -> Iterator[str]:
    if isinstance(node.value, str):
        yield from (found["var"] for found in _SLOT.finditer(node.value) if found["var"])
    elif name := bare_slot(node):
        yield name
    else:
        for child in node.value.values() if isinstance(node.value, dict) else node.value or ():
            yield from names_in(child)


def bare_slot(node: Node) -> str | None:
    """YAML reads an unquoted {city} as a mapping with one empty key."""
    if isinstance(node.value, dict) and node.plain and len(node.value) == 1:
        [(name, value)] = node.value.items()
        return name if value.value is None else None
    return None


def _basic_login(reader: Reader, url: str, label: str) -> str | None:
    """The login in a URL, as Basic credentials. It is a secret however it was given."""
    login = _LOGIN.match(url)
    if not login:
        return None
    user, _, password = map(unquote, login[1].partition(":"))
    credentials = base64.b64encode(f"{user}:{password}".encode()).decode()
    for value in (credentials, password):
        if all(value != known for _, known in reader.secrets):
            reader.secrets.add((f"{label}.{sum(name.startswith(f'{label}.') for name, _ in reader.secrets)}", value))
    return credentials


@contextmanager
def _writing(node: Node, key: str, codec: str) -> Iterator[None]:
    try:
        yield
    except UnicodeEncodeError:
        raise node.error(f"{key} holds a character that {codec} cannot write.") from None


@dataclass(frozen=True)
class _Filler:
    """Fills in ${NAME}, and {name} from one combination of vars."""

    reader: Reader
    vars: Mapping[str, Node]
    in_start: bool = False

    def request(
        self, parts: Mapping[str, Node], url_key: str, site_headers: Node | None, codec: str, render: bool
    ) -> Request:
        """`url_key` is what errors call the address."""
        found: list[tuple[str, str]] = []
        body = b""
        with _writing(parts["url"], url_key, codec):
            as_written = self.url(parts["url"], url_key, codec).strip()
        if "form" in parts:
            with _writing(parts["form"], "form", codec):
                body = urlencode(self._form(parts["form"], codec), encoding=codec).encode()
            found.append(("Content-Type", FORM))
        elif "json" in parts:
            with _writing(parts["json"], "json", "utf-8"):
                body = json.dumps(self._json_body(parts["json"]), ensure_ascii=False, separators=(",", ":")).encode()
            found.append(("Content-Type", "application/json"))
        if self.in_start and (
            place := partner_feeds.place(parts["url"], self._text(parts["url"], url_key, secret=False))
        ):
            return Request(place)
        url = normalise(as_written) if not re.search(r"\shttps?://", as_written) else None
        if url is None:
            or_list = ", or a list of them" if url_key == "start" else ""
            raise parts["url"].error(
                f"{url_key} takes an http:// or https:// address of up to {MAX_URL_LENGTH:,} characters{or_list}."
            )
        if render:
            url += "".join(as_written.partition("#")[1:])
        if credentials := _basic_login(self.reader, as_written, "login"):
            found.append(("Authorization", f"Basic {credentials}"))
        for block in filter(None, (site_headers, parts.get("headers"))):
            found += [self.header(name, value) for name, value in mapping(block, "headers").items()]
        method = "POST" if "form" in parts or "json" in parts else "GET"
        if "method" in parts:
            method = scalars.Choice(lambda: METHODS)(self.reader, parts["method"], "method")
        return Request(url, method, tuple({name.lower(): (name, value) for name, value in found}.values()), body)

    def url(self, node: Node, key: str, codec: str) -> str:
        template, url, done = written(node, key), "", 0
        for slot in _SLOT.finditer(template):
            url += template[done : slot.start()]
            done = slot.end()
            if slot["var"] and slot["var"] not in self.vars:
                way_out = suggestion(slot["var"], self.reader.vars) if self.reader.vars else "Add it there."
                raise node.error(f"{key} has {slot[0]}, which is not in vars. {way_out}")
            in_login = re.fullmatch(r"[^/]*//[^/?#]*", url) and re.match(r"[^/?#]*@", _SLOT.sub("", template[done:]))
            value = self._slot(node, slot, secret=bool(in_login or "?" in url))
            if in_login:
                value = quote(value, safe=":" if url.endswith("//") and template[done] == "@" else "")
            elif re.search(r"[?&][^&]*=[^&]*$", url) and "?" in url and not _ESCAPED.fullmatch(value):
                value = quote(value, safe="", encoding=codec)
            elif slot["var"] and re.match(r"[^/]*//[^/]*/", url):
                value = value.replace("#", "%23")
            url += value
        base, mark, query = (url + template[done:]).partition("?")
        return base + mark + re.sub(r"[^\0-\x7f]+", lambda text: quote(text[0], encoding=codec), query.strip())

    def header(self, name: str, node: Node) -> tuple[str, str]:
        if not _TOKEN.fullmatch(name):
            raise node.key_error("a header's name is one word of letters, digits and -, such as Accept-Language.")
        value = self._text(node, name).strip()
        if re.search(r"[\0-\x08\n-\x1f\x7f]", value):
            raise node.error(f"the header {name} holds a line break or control character. Remove it.")
        return name, value

    def _slot(self, node: Node, slot: re.Match[str], *, secret: bool) -> str:
        if not slot["var"]:
            return self.reader.variable(node, slot, secret=secret)
        value = self.vars.get(slot["var"])
        return slot[0] if value is None else self.reader.text(value, slot["var"], secret=secret)

    def _text(self, node: Node, key: str, *, secret: bool = True) -> str:
        template = f"{{{name}}}" if (name := bare_slot(node)) in self.vars else written(node, key)
        return _SLOT.sub(lambda slot: self._slot(node, slot, secret=secret), template)

    def _form(self, node: Node, codec: str) -> list[tuple[str, str]]:
        if isinstance(node.value, str):
            pairs = parse_qsl(node.value, keep_blank_values=True, encoding=codec)
            return [(name, self._text(Node(value, node.file, node.line), name)) for name, value in pairs]
        return [
            (name, "" if is_blank(value) else self._text(value, name))
            for name, values in mapping(node, "form").items()
            for value in one_or_many(values)
        ]

    def _json_body(self, node: Node) -> object:
        if not isinstance(node.value, str):
            return self._json(node)
        try:
            return json.loads(_SLOT.sub(lambda s: json.dumps(self._slot(node, s, secret=True))[1:-1], node.value))
        except (ValueError, RecursionError):
            raise node.error('json takes "key: value" lines, or text that is valid JSON.') from None

    def _json(self, node: Node) -> object:
        if (name := bare_slot(node)) and name in self.vars:
            return self._json(self.vars[name])
        if isinstance(node.value, dict):
            return {key: self._json(value) for key, value in node.value.items()}
        if isinstance(node.value, list):
            return [self._json(item) for item in node.value]
        if is_blank(node):
            return None
        as_written = written(node, "json")
        if node.plain and _JSON_LITERAL.fullmatch(as_written.lower()):
            return json.loads(as_written.lower())
        return self._text(node, "json")
