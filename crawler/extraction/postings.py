"""schema.org JobPosting, from JSON-LD however sloppy, and from microdata."""

import re
from collections.abc import Callable, Container, Iterator
from typing import Any

from selectolax.lexbor import LexborNode

from crawler.extraction.document import Document
from crawler.extraction.markup import as_markup, beyond_text, safe_html, web_address
from crawler.extraction.rules import clean_field, plain_text
from crawler.extraction.scripts import parse_literal
from crawler.extraction.text import element_text, flatten, line, looks_like_html, unescape

Posting = dict[str, Any]

_PLACEHOLDERS = frozenset({"", "-", "--", "n/a", "null", "none", "undefined", "unavailable", "not specified"})
_START = re.compile(r"(?<!<!)(?<!CDATA)[{\[]")
_NEXT_VALUE = re.compile(r"\}\s*+[;,]?\s*+(?=\{\s*+\"@(?:context|type)\")")
# A string ends at the quote that a next key or a bracket follows.
_STRING_VALUE = re.compile(r'(":\s*+")(.*?)((?<!\\)"\s*+(?=,\s*+"[^"]{1,60}"\s*+:|,?\s*+[}\]])|\Z)', re.S)
_LOOSE_IN_STRING = re.compile(r'(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|["\\]')
_POINT = re.compile(r"-?\d\d?(?:\.\d+)?,-?(?:1[0-7]\d|\d\d?)(?:\.\d+)?", re.ASCII)
_MAX_VALUES = 50
_REFERRING = ("hiringOrganization", "jobLocation", "baseSalary", "applicantLocationRequirements")


def find_postings(document: Document) -> tuple[list[Posting], list[Posting]]:
    """The postings that the page offers as its own, and those that it lists as other jobs."""
    own: list[Posting] = []
    listed: list[Posting] = []
    if document.is_json:
        _collect(document.data, own, listed)
        own = _with_references(own, document.data) if any(map(_has_reference, own)) else own
    elif document.is_html:
        for script in document.tags("script"):
            source = script.text() if "ld+json" in script.attrs.sget("type").lower() else ""
            if "jobposting" in source.lower():
                for value in _values(source):
                    _collect(value, own, listed)
        if any(map(_has_reference, own)):
            scripts = (one.text() for one in document.tags("script") if "ld+json" in one.attrs.sget("type").lower())
            own = _with_references(own, [value for source in scripts for value in _values(source)])
        if not any(posting.get("title") and posting.get("description") for posting in own):
            own += map(_microdata, document.html.css('[itemtype*="JobPosting" i]'))
    return own, listed


def _has_reference(posting: Posting) -> bool:
    things = [one for key in _REFERRING for one in _each(posting.get(key))]
    return any(_is_reference(one) for one in things + _part(things, "address", "logo"))


def _is_reference(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("@id"), str) and value.keys() <= {"@id", "@type"}


def _with_references(postings: list[Posting], graph: Any) -> list[Posting]:
    """In a graph, a posting may name its employer and its place by `@id` alone."""
    nodes: dict[str, Posting] = {}
    pending = [graph]
    for value in pending:
        if isinstance(value, dict) and isinstance(value.get("@id"), str):
            nodes[value["@id"]] = nodes.get(value["@id"], {}) | value
        pending += value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()

    def resolved(value: Any, keys: tuple[str, ...]) -> Any:
        things = (nodes.get(one["@id"], one) if _is_reference(one) else one for one in _each(value)[:_MAX_VALUES])
        return [
            one | {key: resolved(one[key], ()) for key in keys if key in one} if isinstance(one, dict) else one
            for one in things
        ]

    return [
        posting | {key: resolved(posting[key], ("address", "logo", "geo")) for key in _REFERRING if key in posting}
        for posting in postings[:_MAX_VALUES]
    ] + postings[_MAX_VALUES:]


def choose(
    postings: list[Posting], others: list[Posting], urls: list[str], heading: str, listed_title: str
) -> list[Posting]:
    """The postings that are this page's ad, going by its URL or its title where there are several jobs."""
    if len(postings) == 1:
        return postings
    if found := _at(postings + others, urls):
        return found
    titles = [_title(posting).casefold() for posting in postings]
    if len(set(titles) - {""}) <= 1 and (heading.casefold() in titles or len(set(map(_address, postings)) - {""}) <= 1):
        return postings
    # A closed ad's page may offer a job of the same name, so the list's title does not outweigh another address.
    return [
        posting
        for posting, title in zip(postings, titles, strict=True)
        if title and (title == heading.casefold() or (title == listed_title.casefold() and not _address(posting)))
    ][:1]


def _at(postings: list[Posting], urls: list[str]) -> list[Posting]:
    here = {url.partition("://")[2].rstrip("/") for url in urls}
    found = [posting for posting in postings if _address(posting).partition("://")[2].rstrip("/") in here - {""}]
    return found if len({_title(posting) for posting in found}) == 1 else []


def _address(posting: Posting) -> str:
    return _text(posting.get("url"))


def posting_fields(posting: Posting, known: Container[str] = (), base: str = "") -> dict[str, str]:
    """The raw fields that a posting gives, apart from those already `known`. Its links start from `base`."""
    found = {name: clean_field(name, read(posting)) for name, read in _READERS.items() if name not in known}
    if found.get("description") and "description_html" not in known:
        parts = (as_markup(_unescaped_twice(part), is_html=True) for part in _each(posting.get("description")))
        markup = safe_html("".join(f"<div>{part}</div>" for part in parts), base)
        found |= beyond_text(markup, found["description"])
    for name, stated in _addresses(posting).items():
        if name not in known:
            found[name] = web_address(base or stated, stated) or ""
    return {name: value for name, value in found.items() if value}


def _addresses(posting: Posting) -> dict[str, str]:
    actions = [one for one in _each(posting.get("potentialAction")) if "ApplyAction" in str(_part(one, "@type"))]
    apply = [_part(actions, "target", "url"), _part(posting.get("applicationContact"), "url")]
    return {"apply_url": _url(apply), "logo": _url(_part(posting.get("hiringOrganization"), "logo"))}


def _part(things: Any, *keys: str) -> list[Any]:
    return [value for one in _each(things) if isinstance(one, dict) for key in keys for value in _each(one.get(key))]


def _url(value: Any) -> str:
    """The first address, be it a string, an ImageObject or an EntryPoint."""
    inner = (_part(one, "url", "contentUrl", "urlTemplate") if isinstance(one, dict) else one for one in _each(value))
    return next(filter(None, (_url(one) if isinstance(one, list) else _text(one) for one in inner)), "")


def _reference(posting: Posting) -> str:
    """The `name` of a PropertyValue is the employer's."""
    stated = _each(posting.get("identifier"))
    return _text([one.get("value", one.get("@value")) if isinstance(one, dict) else one for one in stated])


def _values(source: str) -> Iterator[Any]:
    """The values in a script, which may be wrapped in a comment or CDATA, escaped, or hold several in a row."""
    if '"' not in source:
        source = unescape(source)
    start = _START.search(source)
    if start:
        first = parse_literal(source, start.start()) or parse_literal(
            _STRING_VALUE.sub(_escaped, source), start.start()
        )
        yield first
        if isinstance(first, dict):
            for following in list(_NEXT_VALUE.finditer(source))[:_MAX_VALUES]:
                if source.count("{", 0, following.end()) == source.count("}", 0, following.end()):
                    yield parse_literal(source, following.end())


def _escaped(string: re.Match[str]) -> str:
    """Templates often paste HTML into a JSON string with its quotes unescaped."""
    return string[1] + _LOOSE_IN_STRING.sub(lambda found: found[1] or f"\\{found[0]}", string[2]) + string[3]


def _collect(value: Any, own: list[Posting], listed: list[Posting]) -> None:
    if isinstance(value, list):
        for item in value:
            _collect(item, own, listed)
    elif isinstance(value, dict):
        if "jobposting" in str(value.get("@type") or value.get("type")).lower():
            own.append(value)
        else:
            for key, item in value.items():
                _collect(item, listed if key == "itemListElement" else own, listed)


def _microdata(item: LexborNode) -> Posting:
    found: Posting = {}
    pending = list(item.iter())[::-1]
    while pending:
        node = pending.pop()
        attributes = node.attributes if node.is_element_node else {}
        scope = "itemscope" in attributes or "itemtype" in attributes
        for name in (attributes.get("itemprop") or "").split():
            # Nested properties each hold all that is inside them, so their number must be small.
            if len(found.get(name, ())) >= (3 if name == "description" else 30) or len(found) > 200:
                continue
            stated = attributes.get("content") or attributes.get("datetime")
            stated = stated or (attributes.get("href") or attributes.get("src") if name in ("url", "logo") else None)
            value = (
                (scope and _microdata(node)) or stated or (node.html if name == "description" else element_text(node))
            )
            found.setdefault(name, []).append(value)
        if not scope:
            pending += list(node.iter())[::-1]
    return found


def _each(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _text(value: Any) -> str:
    """The first real value, be it a string, a number or a thing with a name."""
    for item in _each(value):
        if isinstance(item, dict):
            text = _text(item.get("name") or item.get("@value") or item.get("legalName") or item.get("value"))
        else:
            text = plain_text(item)
            text = line(flatten(text) if "<" in text and looks_like_html(text) else unescape(unescape(text)))
        if text.casefold() not in _PLACEHOLDERS:
            return text
    return ""


def _all(values: list[Any], glue: str = ", ") -> str:
    return glue.join(dict.fromkeys(filter(None, map(_text, values))))


def _title(posting: Posting) -> str:
    return _text(posting.get("title")) or _text(posting.get("name"))


def _unescaped_twice(value: Any) -> str:
    text = plain_text(value)
    return unescape(unescape(text)) if "&amp;lt;br" in text or "&amp;lt;/p" in text else text


def _description(posting: Posting) -> str:
    texts = (flatten(_unescaped_twice(part)) for part in _each(posting.get("description")))
    return "\n".join(text for text in texts if text.strip().casefold() not in _PLACEHOLDERS)


def _place(place: Any) -> str:
    if not isinstance(place, dict):
        return _text(place)
    if address := _all([_place(item) for item in _each(place.get("address"))], "; "):
        return address
    parts = [place.get(key) for key in ("addressLocality", "addressRegion", "addressCountry")]
    if _text(parts[0]) or _text(parts[1]):
        return _all(parts)
    return _all([_text(place.get("streetAddress")) or place.get("name"), parts[2]])


def _location(posting: Posting) -> str:
    places = _all([_place(place) for place in _each(posting.get("jobLocation"))], "; ")
    if "TELECOMMUTE" not in _all(_each(posting.get("jobLocationType"))).upper():
        return places
    areas = filter(None, (_text(area) or _place(area) for area in _each(posting.get("applicantLocationRequirements"))))
    remote = [f"Remote ({area})" for area in areas] or ["Remote"] * ("remote" not in places.lower())
    return _all([places, *remote], "; ")


def _point(posting: Posting) -> str:
    """Of the first place that has one. Pages write 0,0 for "unknown"."""
    for place in _each(posting.get("jobLocation")):
        for geo in (*_each(place.get("geo")), place) if isinstance(place, dict) else ():
            degrees = [_text(geo.get(key)) for key in ("latitude", "longitude")] if isinstance(geo, dict) else []
            if _POINT.fullmatch(point := ",".join(degrees)) and 0 < abs(float(degrees[0])) <= 90:
                return point
    return ""


def _salary(posting: Posting) -> str:
    for salary in _each(posting.get("baseSalary")):
        outer = salary if isinstance(salary, dict) else {"value": salary}
        inner = next((value for value in _each(outer.get("value")) if isinstance(value, dict)), outer)
        low, high, exact = (_amount(inner.get(key) or outer.get(key)) for key in ("minValue", "maxValue", "value"))
        if low and high:
            amount = _all([low, high], " - ")
        else:
            amount = exact or (f"from {low}" if low else f"up to {high}" if high else "")
        if not any(map(str.isdigit, amount)):
            return amount
        currency = _text([outer.get("currency"), inner.get("currency"), posting.get("salaryCurrency")])
        if currency and currency not in amount:
            amount = re.sub(r"^(from |up to )?(?=\d)", r"\1{} ", amount).replace("{}", currency, 1)
        unit = _text([inner.get("unitText"), outer.get("unitText")]).lower().removeprefix("per ")
        unit = {"daily": "day", "annual": "year", "annually": "year"}.get(unit, unit.removesuffix("ly"))
        return f"{amount} per {unit}" if unit and unit not in amount.lower() else amount
    return ""


def _amount(value: Any) -> str:
    text = re.sub(r"(?<=\d)\.00?$", "", _text(value))
    return "" if text == "0" else text


_READERS: dict[str, Callable[[Posting], str]] = {
    "title": _title,
    "company": lambda posting: _text(posting.get("hiringOrganization")),
    "description": _description,
    "location": _location,
    "location_point": _point,
    "salary": _salary,
    "posted": lambda posting: _text(posting.get("datePosted")),
    "category": lambda posting: (
        _all(_each(posting.get("occupationalCategory"))) or _all(_each(posting.get("industry")))
    ),
    "employment_type": lambda posting: _all(_each(posting.get("employmentType"))),
    "valid_through": lambda posting: _text(posting.get("validThrough")),
    "reference": _reference,
}
