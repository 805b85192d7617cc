"""Finds the employer's own reference for a job, and tells it from a board's id for the ad."""

import re
from collections.abc import Iterable, Iterator
from string import ascii_lowercase

_NUMBER = r"(?:no|num|number|code|id)"
_REFERENCE = rf"re(?:f(?:erence)?|q(?:uisition)?)(?:[ ._]{{0,2}}{_NUMBER})?"
_EMPLOYERS = (
    rf"(?:(?:job|our|vacancy|position|employer|client)[ _]?)?{_REFERENCE}"
    rf"|(?:vacancy|position)[ _]?{_NUMBER}|job[ _]?(?:no|number|code)"
    r"|(?:参考|职位|岗位|招聘|职缺|空缺|需求|档案|工作)(?:编号|编码|代码|代号|号码)|(?<![^\W\d])编号"
)
_BOARDS = (
    rf"(?:job ?|职位|岗位)id|(?:ad|advert|advertisement|listing|posting|board|site)[ _](?:{_NUMBER}|{_REFERENCE})"
    r"|(?:信息|广告)编号"
)
_CODE = r"[a-z0-9]{1,30}(?:(?:[-_]| ?/ ?|\.(?=\d))[a-z0-9]{1,30}){0,8}"
_LABELLED = re.compile(
    rf"(?<![a-z])(?:(?P<boards>{_BOARDS})|(?P<label>{_EMPLOYERS}))(?!(?<=[a-z])[a-z])\.?"
    rf"(?:(?:\s?[:#]){{1,2}}\s{{0,3}}(?P<stated>(?:[a-z]{{1,4}} (?=\d{{3}}))?{_CODE})"
    rf"|[ -]{{0,3}}(?=[-a-z/_]{{0,30}}\d)(?P<implied>{_CODE}))"
)
# Every label holds one of these. A pattern that begins with a literal is found many times faster than any other.
_CUES = [
    re.compile(cue)
    for cue in (
        *(r"re(?<![a-z]re)(?:f|q(?!uir))", r"job[ _]?[incr]", r" (?:id|no|number|code)\b"),
        *("编[号码]", "代[码号]", "号码", "位id"),
    )
]
_BEFORE_A_CUE = 14
_FIELD = re.compile(rf"(?!{_BOARDS})(?:\w+_)?(?:{_EMPLOYERS})")
_PLACEHOLDERS = {"", "na", "nil", "none", "null", "tba", "tbc", "tbd", "notapplicable", "notspecified", "无", "不适用"}
_RUN = re.compile(r"[^\W_]+")
_RUNS_IN_AN_ID = 5
_MOST_REFERENCES = 20


def is_reference_field(name: str) -> bool:
    return bool(_FIELD.fullmatch(name.lower()))


def without_references(text: str) -> str:
    """A `plain` text without labelled references and ids, which one copy may have and another lack."""
    kept, start = [], 0
    for match in _labelled(text):
        kept.append(text[start : match.start()])
        start = match.end()
    return " ".join([*kept, text[start:]])


def references(texts: Iterable[str], fields: Iterable[tuple[str, str]], addresses: Iterable[str]) -> frozenset[str]:
    """From `plain` texts and reference fields. One that is part of the ad's address or id is the board's own."""
    found = [pair for text in texts for pair in _stated(text)]
    for name, value in fields:
        if "://" not in value:
            found += _stated(value) if any(_labelled(value)) and " " in value else [(name, value)]
    own = {one for address in addresses for one in _ids_in(address)} if found else set()
    codes = ((label, "".join(_RUN.findall(value))) for label, value in found[:_MOST_REFERENCES])
    return frozenset(code for label, code in codes if "req" in label or code not in own) - _PLACEHOLDERS


def same_reference(a: str, b: str) -> bool:
    """A board may drop the letters of REQ-1042."""
    return a in (b, b.lstrip(ascii_lowercase)) or b == a.lstrip(ascii_lowercase)


def _stated(text: str) -> list[tuple[str, str]]:
    return [(match["label"], match["stated"] or match["implied"]) for match in _labelled(text) if match["label"]]


def _labelled(text: str) -> Iterator[re.Match[str]]:
    """Only codes count: "Reference: available on request" and "req 2 years" hold none."""
    reached = 0
    for cue in sorted(match.start() for pattern in _CUES for match in pattern.finditer(text)):
        starts = range(max(reached, cue - _BEFORE_A_CUE), cue + 1)
        if (match := next(filter(None, (_LABELLED.match(text, at) for at in starts)), None)) and _is_code(match):
            reached = match.end()
            yield match


def _is_code(match: re.Match[str]) -> bool:
    return not match["stated"].isalpha() if match["stated"] else len(match["implied"]) > 2


def _ids_in(address: str) -> set[str]:
    runs = _RUN.findall(re.sub(r"^\w+://[^/]*", "", address).lower())
    return {"".join(runs[at : at + length + 1]) for at in range(len(runs)) for length in range(_RUNS_IN_AN_ID)}
