"""Masks email addresses and phone numbers, for a region with `redact: true`."""

import html
import re
from collections.abc import Mapping
from typing import Any

EMAIL, PHONE = "[email]", "[phone]"

_UNTOUCHED = frozenset({"apply_url", "logo", "reference", "valid_through", "location_point"})
_AT = r"(?:[@＠]|\s?[(\[{]at[)\]}]\s?)"
_DOT = r"(?:[.．]|\s?[(\[{]dot[)\]}]\s?)"
_LETTER = "a-z0-9\u00c0-\u024f"
_EMAIL = re.compile(rf"[{_LETTER}._%+'-]{{1,64}}+ ?{_AT} ?(?:[{_LETTER}-]{{1,63}}+{_DOT}){{1,8}}[a-z]{{2,24}}", re.I)
_HAS_AT = re.compile(r"[@＠]|[(\[{]at[)\]}]", re.I)
_DIGITS = re.compile(r"\d(?:\W{0,3}\d){6}")
_CUED = re.compile(
    r"((?:\b(?:tel|telephone|phone|ph|mob|mobile|cell|fax|whatsapp|wechat|call|sms)\b|[电電][话話]|致[电電]|手[机機]"
    r"|[传傳]真|微信|[热熱][线線])(?: (?:us|me|on|at|no|number))*+[ .:：号號码碼]{0,4})"
    r"[+(（]{0,2}\d(?:[ .()（）-]{0,2}\d){6,14}(?!\d)",
    re.I,
)
# In Hong Kong, 2024-2025 and 2500-3000 are valid numbers.
_NO_PHONE = re.compile(
    r"(?:19|20)\d\d ?[-–/] ?(?:19|20)\d\d|\d+00 ?[-–~] ?\d+00|(?:19|20)\d\d([-./]?)[01]\d\1[0-3]\d"
    r"|\d\d?([-./])\d\d?\2\d{4}|[0-2]\d[03]0 ?[-–~] ?[0-2]\d[03]0"
)
_AFTER_LABEL = re.compile(r"(?:[$¥￥€£#]|\b(?:hkd|aud|rmb|usd|abn|acn|ref|id)\b|[编編][号號])[ .:：]{0,2}$", re.I)
_TAG = re.compile(r"(<[^>]*>)")
_LINK = re.compile(r'<a href="([^"]*)"')
_CONTACT_LINK = re.compile(r"^(?:mailto|tel):|@|%40|email-protection|//(?:wa\.me|api\.whatsapp\.com)/", re.I)


def redacted(fields: Mapping[str, Any], country: str | None) -> dict[str, Any]:
    """`country` is the one whose numbers are written with no country code."""
    masked = {name: value if name in _UNTOUCHED else mask(value, country) for name, value in fields.items()}
    if "description_html" in fields:
        masked["description_html"] = _mask_html(fields["description_html"], country)
    if _CONTACT_LINK.search(fields.get("apply_url", "")):
        del masked["apply_url"]
    return masked


def mask(text: str, country: str | None) -> str:
    if _HAS_AT.search(text):
        text = _EMAIL.sub(EMAIL, text)
    if not _DIGITS.search(text):
        return text
    import phonenumbers

    for found in reversed(list(phonenumbers.PhoneNumberMatcher(text, country))):
        before = text[max(found.start - 8, 0) : found.start]
        if not _NO_PHONE.fullmatch(found.raw_string.strip("()（）")) and not _AFTER_LABEL.search(before):
            text = text[: found.start] + PHONE + text[found.end :]
    return _CUED.sub(rf"\1{PHONE}", text)


def _mask_html(markup: str, country: str | None) -> str:
    """For sanitised HTML. A block loses its emphasis if that splits an address or a number."""
    markup = _LINK.sub(lambda link: "<a" if _CONTACT_LINK.search(link[1]) else link[0], markup)
    blocks = re.split(r"(</?(?:p|br|ul|ol|li|h\d)>)", markup)
    for index in range(0, len(blocks), 2):
        parts = _TAG.split(blocks[index])
        parts[::2] = [_mask_escaped(text, country) for text in parts[::2]]
        joined = "".join(parts[::2])
        whole = _mask_escaped(joined, country) if len(parts) > 1 else joined
        blocks[index] = "".join(parts) if whole == joined else whole
    return "".join(blocks)


def _mask_escaped(text: str, country: str | None) -> str:
    plain = html.unescape(text).replace("\xa0", " ")
    masked = mask(plain, country)
    return text if masked == plain else html.escape(masked, quote=False)
