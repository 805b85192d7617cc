"""`inside`: HTML that a JSON reply holds, or JSON that a page holds in an attribute."""

from dataclasses import replace
from typing import Any

from selectolax.lexbor import LexborNode

from crawler.config.site import Chain, Rule
from crawler.extraction.document import Document
from crawler.extraction.rules import plain_text, values
from crawler.extraction.scripts import parse_reply
from crawler.extraction.selectors import Scope, select


def unwrap(outer: Document, chain: Chain) -> Document:
    """A document whose JSON is for `json:` selectors and whose markup is for the others, whichever held which."""
    texts = next(filter(None, (_texts(rule, Scope(outer)) for rule in chain)), [])
    if not texts:
        return outer
    data = [value for text in texts if (value := parse_reply(text)) is not None]
    if data:
        outer.data = data[0] if len(data) == 1 else data
        return outer
    body = "".join(texts).encode(errors="replace")
    inner = Document(replace(outer.page, body=body, headers=(("Content-Type", "text/html"),)), "utf-8")
    inner.data = outer.data
    return inner


def _texts(rule: Rule, scope: Scope) -> list[str]:
    if rule.re is not None or rule.format is not None:
        return list(values((rule,), scope, "token"))
    found = (match for selector in rule.select for match in select(selector, scope))
    return [_text(one) for match in found for one in (match if isinstance(match, list) else [match])]


def _text(match: Any) -> str:
    if isinstance(match, LexborNode):
        return match.text() or match.attrs.sget("value") or match.attrs.sget("content")
    return plain_text(match)
