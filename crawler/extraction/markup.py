"""HTML and addresses that a job site can put in its pages as they are."""

import html
import re
from collections.abc import Mapping
from functools import partial

import nh3
from ada_url import join_url

from crawler.extraction.limits import MAX_DESCRIPTION, MAX_FIELD, Unreadable, parse_html
from crawler.extraction.text import line, looks_like_html, paragraphs, unescape

ADDRESS_FIELDS = ("apply_url", "logo")

_KEPT = {"p", "br", "ul", "ol", "li", "h1", "h2", "h3", "h4", "h5", "h6", "b", "strong", "i", "em", "u", "a"}
_BLOCKS = """address article aside blockquote caption center dd details div dl dt fieldset figcaption figure footer form
    header hr legend main nav pre section summary table tr""".split()  # noqa: SIM905
_CELLS = ("td", "th", "option", "button", "label")
_UNSEEN = {"script", "style", "noscript", "template", "iframe", "noframes", "noembed", "title", "svg", "math"}
_MANY_TAGS = 1500

_BLOCK = re.compile(rf"</?(?:{'|'.join(_BLOCKS)})>")
_CELL = re.compile(rf"</?(?:{'|'.join(_CELLS)})>")
_PREFORMATTED = re.compile(r"<pre>.*?</pre>", re.S)
_WRAPPERS = re.compile(r"(?:<div> ?)+(?=<(?:p|ul|ol|h[1-6])>)")
_EMPTY = re.compile(r"<p>(?: |&nbsp;|</?(?:br|b|strong|i|em|u)>)*+</p> ?")
_ADDRESS_LIKE = re.compile(r"https?://|/|\S*[/.?]\S{2,}$", re.I)
_TAG = re.compile(r"<[a-zA-Z/!]")


def web_address(base: str, href: str) -> str | None:
    """Absolute, and http(s)."""
    try:
        url: str = join_url(base, href) if href.strip() not in ("", "#") else ""
    except ValueError:
        return None
    return url if url.startswith(("http://", "https://")) and len(url) <= MAX_FIELD else None


def safe_html(markup: str, base: str) -> str:
    """Only paragraphs, lists, headings, emphasis and links. Empty if no text is left, or if it is past the limits."""
    markup = markup.encode("utf-8", "ignore").decode()
    if markup.count("<") > _MANY_TAGS:
        try:
            parse_html(markup)
        except Unreadable:
            return ""
    clean = partial(
        nh3.clean,
        clean_content_tags=_UNSEEN,
        attributes={"a": {"href"}, "*": set()},
        url_schemes={"http", "https", "mailto", "tel"},
        url_relative=partial(web_address, base),
        link_rel="nofollow noopener noreferrer",
    )
    # Dropping a <div> would join its words to the next one's, so a first pass keeps blocks, to make them paragraphs.
    tidy = clean(markup, tags={*_KEPT, *_BLOCKS, *_CELLS})
    folded = line(_PREFORMATTED.sub(lambda block: block[0].replace("\n", "<br>"), tidy) if "<pre>" in tidy else tidy)
    folded = _without_wrappers(folded)
    plain = _BLOCK.sub("<p>", _CELL.sub(" ", folded))
    is_done = plain == folded and (folded == tidy or "<a " not in folded)  # folding may change an address
    safe = _EMPTY.sub("", plain if is_done else clean(plain, tags=_KEPT)).strip()
    return safe if len(safe) <= 2 * MAX_DESCRIPTION and re.search(r"(?:^|>)\s*+[^<\s]", safe) else ""


def _without_wrappers(tidy: str) -> str:
    """Most descriptions are paragraphs in a <div> or two, which would cost a second pass for nothing."""
    opening = _WRAPPERS.match(tidy)
    if opening is None or (count := tidy.count("<div>")) != opening[0].count("<div>"):
        return tidy
    inner, *closings = tidy[opening.end() :].split("</div>")
    return inner.rstrip() if len(closings) == count and not "".join(closings).strip() else tidy


def as_markup(text: str, *, is_html: bool = False) -> str:
    """A string that may be HTML, HTML that was escaped once more, or plain text. The result is not yet safe."""
    if _TAG.search(text) and (is_html or looks_like_html(text)):
        return text
    if looks_like_html(text):
        return unescape(text)
    return text_as_html(unescape(text) if is_html else text)


def text_as_html(text: str) -> str:
    lines = paragraphs(text)[:MAX_DESCRIPTION].splitlines()
    return "".join(f"<p>{html.escape(one, quote=False)}</p>" for one in lines)


def beyond_text(markup: str, text: str) -> dict[str, str]:
    """`description_html`, unless it is only the text's paragraphs. `made_safe` adds those, so they are not stored."""
    return (
        {"description_html": markup} if markup and markup.replace("</p> <p>", "</p><p>") != text_as_html(text) else {}
    )


def made_safe(fields: Mapping[str, str], url: str) -> dict[str, str]:
    """For fields from any source, also those that an earlier release stored as extra fields."""
    safe = dict(fields)
    for name in ("description_html", *ADDRESS_FIELDS):
        if name in safe:
            if name in ADDRESS_FIELDS:  # an extra field may have held a link's text, or a picture's alt
                value = web_address(url, safe[name]) if _ADDRESS_LIKE.match(safe[name]) else None
            else:
                value = safe_html(safe[name], url)
            if value:
                safe[name] = value
            else:
                del safe[name]
    if "description" in safe and "description_html" not in safe:
        safe["description_html"] = text_as_html(safe["description"])
    return safe
