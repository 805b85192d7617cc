"""The request that a browser would send after a click on a form's button, or on an ASP.NET postback link."""

import re
from collections.abc import Iterator
from urllib.parse import unquote, urlencode

from selectolax.lexbor import LexborNode

from crawler.config.request import FORM, Request
from crawler.extraction.document import Document
from crawler.extraction.paging import follow
from crawler.extraction.text import line

_POSTBACK = re.compile(
    r"""(?:__doPostBack|WebForm_PostBackOptions)\(\s*\\?(['"])(.*?)\\?\1\s*,\s*\\?(['"])(.*?)\\?\3"""
)
_NOT_DATA = ("submit", "image", "button", "reset", "file")


def click(document: Document, control: LexborNode, previous: Request) -> Request | None:
    """None if only a script knows what the click does."""
    attributes = control.attrs
    postback = _POSTBACK.search(f"{unquote(attributes.sget('href'))} {attributes.sget('onclick')}")
    kind = attributes.sget("type").lower() or ("submit" if control.tag == "button" else "")
    name = attributes.sget("name")
    if control.tag in ("button", "input") and kind == "submit":
        clicked = [(name, attributes.sget("value"))] if name else []
    elif control.tag == "input" and kind == "image":
        clicked = [(f"{name}.{axis}".lstrip("."), "0") for axis in "xy"]
    elif postback:
        clicked = [("__EVENTTARGET", postback[2]), ("__EVENTARGUMENT", postback[4])]
    elif control.tag == "form":
        clicked = []
    else:
        href = attributes.sget("href")
        url = document.resolve(href) if href and not href.startswith("#") else None
        return follow(previous, url) if url else None
    form = _form_of(document, control)
    if form is None and postback:
        form = document.html.css_first("form")
    if form is None:
        return None
    replaced = {name for name, _ in clicked}
    pairs = [pair for pair in _values(document, form) if pair[0] not in replaced] + clicked
    codec = "utf-8" if document.encoding.startswith("utf") else document.encoding
    data = urlencode(pairs, encoding=codec, errors="xmlcharrefreplace")
    action = attributes.sget("formaction") or form.attrs.sget("action")
    url = (document.resolve(action) if action else document.page.url) or ""
    if not url:
        return None
    if (attributes.sget("formmethod") or form.attrs.sget("method")).lower() != "post":
        return follow(previous, f"{re.split('[?#]', url)[0]}?{data}")
    return post(previous, url.partition("#")[0], data.encode())


def post(previous: Request, url: str, body: bytes) -> Request:
    return Request(url, "POST", (*follow(previous, url).headers, ("Content-Type", FORM)), body)


def _form_of(document: Document, control: LexborNode) -> LexborNode | None:
    if owner := control.attrs.sget("form"):
        return next((form for form in document.tags("form") if form.attrs.sget("id") == owner), None)
    node: LexborNode | None = control
    while node is not None and node.tag != "form":
        node = node.parent
    # A form that opens between a table's rows is parsed as empty, and still owns the controls after it.
    if node is None and len(forms := document.tags("form")) == 1 and forms[0].child is None:
        return forms[0]
    return node


def _values(document: Document, form: LexborNode) -> Iterator[tuple[str, str]]:
    for control in document.html.css("input[name], select[name], textarea[name]"):
        name, kind = control.attrs.sget("name"), control.attrs.sget("type").lower()
        owner = _form_of(document, control)
        if not name or owner is None or owner.mem_id != form.mem_id or "disabled" in control.attrs:
            continue
        if control.tag == "select":
            yield from ((name, value) for value in _chosen(control))
        elif control.tag == "textarea":
            yield name, control.text().replace("\n", "\r\n")
        elif kind in ("checkbox", "radio"):
            if "checked" in control.attrs:
                yield name, control.attrs.sget("value") if "value" in control.attrs else "on"
        elif kind not in _NOT_DATA:
            yield name, control.attrs.sget("value")


def _chosen(select: LexborNode) -> list[str]:
    options = [option for option in select.css("option") if "disabled" not in option.attrs]
    chosen = [option for option in options if "selected" in option.attrs]
    if "multiple" not in select.attrs:
        chosen = chosen[-1:] or options[:1]
    return [option.attrs.sget("value") if "value" in option.attrs else line(option.text()) for option in chosen]
