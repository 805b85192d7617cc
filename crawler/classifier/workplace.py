"""Remote and hybrid work."""

import re
from functools import lru_cache

from crawler.classifier.description import Description
from crawler.classifier.text import fold

REMOTE, HYBRID = "remote", "hybrid"

_REMOTE = re.compile(
    r"remote(?<![a-z]remote)(?<!not remote)(?<!no remote)(?<!non[- ]remote)(?:ly)?\b"
    r"(?! (?:area|communit|site|location|region|mine|and rural|& rural|sens|control|nt\b|wa\b|qld\b))"
    r"|work(?:ing)?[- ]from[- ](?:home|anywhere)\b|wfh\b|home[- ]based\b|telecommut|^virtual(?= ?[-,(]|$)"
    r"|远程(?<![不非]远程)(?<!不可远程)(?<!不支持远程)(?<!不接受远程)|遥距|居家办公|在家(?:工作|办公)"
)
_HYBRID = re.compile(r"hybrid\b|混合(?:办公|工作|模式|制)|partly remote|partially remote|部分远程")
_FAR_AWAY = re.compile(r"rural (?:and|&|/) ?remote|regional (?:and|&|/) ?remote|\bfifo\b")
_TITLE_PART = re.compile(r"[^-,|/()\[\]【】]+")
_PADDING = re.compile(r"100%|fully|full|first|only|role|position|job|work(?:ing)?|可|全职|兼职|办公|工作|\W")

_CUES = ("emote", "ybrid", "from home", "From Home", "WFH", "远程", "遠程", "遠端", "遙距", "居家", "在家", "混合")
_JOB = r"(?:role|position|job|opportunity|contract)\b"
_DAYS = r"(?:[1-4]|one|two|three|four) days?(?: (?:a|per|each) week|/week)?"
_HYBRID_PROSE = re.compile(
    rf"hybrid(?:[ /-]+(?:remote|flexible|office))?[ -](?:work(?!load|flow|er)|{_JOB}|arrangement|schedule|wfh)"
    r"|hybrid (?:model|environment|set-?up).{0,40}(?:office|home|remote)"
    rf"|(?:{_JOB} is|(?:location|arrangement|model|type|mode|workplace) ?:) ?hybrid\b|#li-hybrid"
    rf"|{_DAYS} (?:wfh|remote|(?:work(?:ing)? )?from home)|(?:from home|wfh|remotely) (?:up to |for )?{_DAYS}"
    r"|混合(?:办公|工作|式办公)|每周.{0,6}[1-4一两二三四][天日].{0,3}(?:居家|远程|在家)"
)
_REMOTE_PROSE = re.compile(
    rf"(?:fully|100%|completely|entirely)[ -]remote(?:ly)?\b(?! (?:area|site|location|team|compan|control|monitor))"
    rf"|(?:this is|as) an? (?:[\w-]+,? ){{0,2}}(?:remote|work[- ]from[- ]home)(?:-first)?,? (?:[\w-]+time )?{_JOB}"
    rf"|{_JOB} (?:is|will be|can be(?: done| performed)?) remote(?:ly)?\b(?! (?:area|site))"
    r"|(?:location|arrangement|type|mode|workplace) ?: ?remote\b(?! (?:area|site|[a-z]{2,3}\b))|#li-remote"
    r"|100% (?:wfh|work from home)|work (?:from home|remotely) (?:full[- ]time|permanently|100%)"
    r"|(?:全职?|完全|纯|长期)(?:远程|远端|遥距|居家|在家)(?:办公|工作)|(?:地点|方式|模式) ?: ?(?:远程|远端|遥距)"
)
_DENIED = re.compile(r"(?:\b(?:not?|cannot|never|unable|experience)\b|n't|[不非无])[^,]{0,30}$")
_DENIED_AFTER = re.compile(r"[^,]{0,25}(?:\bnot\b|n't|unavailable)")


@lru_cache(1024)
def in_field(text: str) -> str | None:
    """From a location or an employment type."""
    folded = fold(text)
    if _HYBRID.search(folded):
        return HYBRID
    return REMOTE if _REMOTE.search(folded) and not _FAR_AWAY.search(folded) else None


def in_title(title: str) -> str | None:
    """Only as a remark of its own: a Remote Area Nurse and a Hybrid Cloud Engineer go to work."""
    if not (kind := in_field(title)):
        return None
    word = _HYBRID if kind == HYBRID else _REMOTE
    parts = _TITLE_PART.findall(fold(title))
    return kind if any(word.search(part) and not _PADDING.sub("", word.sub("", part)) for part in parts) else None


def in_description(description: Description) -> tuple[str, str] | None:
    """The kind, and the words that say so. A perk such as "the option to work from home" is neither kind."""
    found = None
    for clause in description.clauses(description.find(_CUES)):
        for kind, pattern in ((HYBRID, _HYBRID_PROSE), (REMOTE, _REMOTE_PROSE)):
            match = pattern.search(clause)
            if match and not _DENIED.search(clause, 0, match.start()) and not _DENIED_AFTER.match(clause, match.end()):
                if kind == HYBRID:
                    return kind, match[0]
                found = found or (kind, match[0])
    return found
