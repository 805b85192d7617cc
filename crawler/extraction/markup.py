"""HTML and addresses that a job site can put in its pages as they are."""

import html
import re
from collections.abc import Mapping
from functools import lru_cache, partial

import nh3
from ada_url import join_url

from crawler.extraction.limits import MAX_DESCRIPTION, MAX_FIELD, Unreadable, parse_html
from crawler.extraction.text import TAG, line, looks_like_html, paragraphs, unescape

ADDRESS_FIELDS = ("apply_url", "logo")

_KEPT = frozenset("p br ul ol li h1 h2 h3 h4 h5 h6 b strong i em u a".split())  # noqa: SIM905
_BLOCKS = """address article aside blockquote caption center dd details div dl dt fieldset figcaption figure footer form
    header hr legend main nav pre section summary table tr""".split()  # noqa: SIM905
_CELLS = ("td", "th", "option", "button", "label")
_KEPT_AT_FIRST = _KEPT.union(_BLOCKS, _CELLS)
_UNSEEN = {"script", "style", "noscript", "template", "iframe", "noframes", "noembed", "title", "svg", "math"}
_MANY_TAGS = 1500

_BLOCK = re.compile(rf"</?(?:{'|'.join(_BLOCKS)})>")
_CELL = re.compile(rf"</?(?:{'|'.join(_CELLS)})>")
_PREFORMATTED = re.compile(r"<pre>.*?</pre>", re.S)
_WRAPPERS = re.compile(r"(?:<div> ?)+(?=<(?:p|ul|ol|h[1-6])>)")
_EMPTY = re.compile(r"<p>(?: |&nbsp;|</?(?:br|b|strong|i|em|u)>)*+</p> ?")
_ADDRESS_LIKE = re.compile(r"https?://|/|\S*[/.?]\S{2,}$", re.I)


def web_address(base: str, href: str) -> str | None:
    """Absolute, and http(s)."""
    try:
        url: str = join_url(base, href) if href.strip() not in ("", "#") else ""
    except ValueError:
        return None
    return url if url.startswith(("http://", "https://")) and len(url) <= MAX_FIELD else None


@lru_cache(8)
def _cleaner(tags: frozenset[str], base: str) -> nh3.Cleaner:
    return nh3.Cleaner(
        tags=set(tags),
        clean_content_tags=_UNSEEN,
        attributes={"a": {"href"}, "*": set()},
        url_schemes={"http", "https", "mailto", "tel"},
        url_relative=partial(web_address, base),
        link_rel="nofollow noopener noreferrer",
    )


def _clean(markup: str, base: str, tags: frozenset[str]) -> str:
    """Making a cleaner costs as much as using it, so markup with no link shares one."""
    return _cleaner(tags, base if "href" in markup.lower() else "").clean(markup)


def safe_html(markup: str, base: str) -> str:
    """Only paragraphs, lists, headings, emphasis and links. Empty if no text is left, or if it is past the limits."""
    markup = markup.encode("utf-8", "ignore").decode()
    if markup.count("<") > _MANY_TAGS:
        try:
            parse_html(markup)
        except Unreadable:
            return ""
    # Dropping a <div> would join its words to the next one's, so a first pass keeps blocks, to make them paragraphs.
    tidy = _clean(markup, base, _KEPT_AT_FIRST)
    folded = line(_PREFORMATTED.sub(lambda block: block[0].replace("\n", "<br>"), tidy) if "<pre>" in tidy else tidy)
    folded = _without_wrappers(folded)
    plain = _BLOCK.sub("<p>", _CELL.sub(" ", folded))
    is_done = plain == folded and (folded == tidy or "<a " not in folded)  # folding may change an address
    safe = _EMPTY.sub("", plain if is_done else _clean(plain, base, _KEPT)).strip()
    return safe if len(safe) <= 2 * MAX_DESCRIPTION and _has_text(safe) else ""


def _has_text(markup: str) -> bool:
    return bool(re.search(r"(?:^|>)\s*+[^<\s]", markup))


def _without_wrappers(tidy: str) -> str:
    """Most descriptions are paragraphs in a <div> or two, which would cost a second pass for nothing."""
    opening = _WRAPPERS.match(tidy)
    if opening is None or (count := tidy.count("<div>")) != opening[0].count("<div>"):
        return tidy
    inner, *closings = tidy[opening.end() :].split("</div>")
    return inner.rstrip() if len(closings) == count and not "".join(closings).strip() else tidy


def as_markup(text: str, *, is_html: bool = False) -> str:
    """A string that may be HTML, HTML that was escaped once more, or plain text. The result is not yet safe."""
    if TAG.search(text) and (is_html or looks_like_html(text)):
        return text
    if looks_like_html(text):
        return unescape(text)
    return text_as_html(unescape(text) if is_html else text)


def text_as_html(text: str) -> str:
    lines = paragraphs(text)[:MAX_DESCRIPTION].splitlines()
    return "".join(f"<p>{html.escape(one, quote=False)}</p>" for one in lines)


def beyond_text(markup: str, text: str) -> dict[str, str]:
    """`description_html`, unless it is only the text's paragraphs. `made_safe` adds those, so they are not stored."""
    is_plain = markup.count("<") == 2 * markup.count("<p>") and markup.replace("> <", "><") == text_as_html(text)
    return {"description_html": markup} if markup and not is_plain else {}


def _is_safe(markup: str, base: str) -> bool:
    return markup.count("<") <= _MANY_TAGS and _has_text(markup) and _clean(markup, base, _KEPT) == markup


def made_safe(fields: Mapping[str, str], url: str) -> dict[str, str]:
    """For fields from any source, also those that an earlier release stored as extra fields."""
    safe = dict(fields)
    for name in ("description_html", *ADDRESS_FIELDS):
        if name in safe:
            if name in ADDRESS_FIELDS:  # an extra field may have held a link's text, or a picture's alt
                value = web_address(url, safe[name]) if _ADDRESS_LIKE.match(safe[name]) else None
            else:
                value = safe[name] if _is_safe(safe[name], url) else safe_html(safe[name], url)
            if value:
                safe[name] = value
            else:
                del safe[name]
    if "description" in safe and "description_html" not in safe:
        safe["description_html"] = text_as_html(safe["description"])
    return safe
