"""An ad's terms: the kind of employment, and the least education and experience that it asks for."""

import re
from collections.abc import Iterable
from functools import lru_cache

from crawler.classifier.description import Description
from crawler.classifier.numbers import spell_out
from crawler.classifier.text import Cues, fold

# schema.org's values.
_TYPES = Cues(
    {
        "intern": ("INTERN", r"(?:ship)?s?\b"),
        "volunteer": ("VOLUNTEER", r"\b(?! (?:co-?ordinator|manager|program|engagement|services))"),
        "per": ("PER_DIEM", r"[-_ ]?diem\b"),
        "contract": ("CONTRACTOR", r"(?:or)?\b(?! (?:admin|manage|specialist|officer|co-?ord|analyst|lawyer|logist))"),
        "freelance": ("CONTRACTOR", ""),
        "temp": ("TEMPORARY", r"(?:orary)?\b(?! works)"),
        "casual seasonal locum": ("TEMPORARY", r"\b"),
        "fixed": ("TEMPORARY", r"[-_ ]term\b"),
        "part": ("PART_TIME", r"[-_ ]?time\b"),
        "full": ("FULL_TIME", r"[-_ ]?time\b"),
        "p/t": ("PART_TIME", r"\b"),
        "f/t": ("FULL_TIME", r"\b"),
        "实习 见习生": ("INTERN", ""),
        "志愿者 义工": ("VOLUNTEER", "(?!统筹|服务)"),
        "日结": ("PER_DIEM", ""),
        "合约 合同工 外包 派遣 自由职业 自雇": ("CONTRACTOR", "(?!经理|管理|专员|主管)"),
        "临时 短期 暑期工 暑假工 寒假工 散工 替假": ("TEMPORARY", ""),
        "兼职 半职 非全日制 小时工": ("PART_TIME", ""),
        "全职": ("FULL_TIME", ""),
    }
)
_PLAIN_TYPES = {"ft": "FULL_TIME", "pt": "PART_TIME", "全日制": "FULL_TIME", "other": "OTHER", "其他": "OTHER"}
_PERMANENT = re.compile(r"\b(?:permanent|regular|ongoing)\b|长工|正式|正职")
EMPLOYMENT_TYPES = frozenset([*_TYPES.meanings, "OTHER"])

EDUCATION_LEVELS = ("none", "primary", "secondary", "diploma", "bachelor", "master", "doctorate")
_LEVELS = Cues(
    {
        "学历不限 不限学历 无学历要求": ("none", ""),
        "小学 小六": ("primary", "(?=学历|毕业|程度|文化|[及或]?以上|$)"),
        "初中 高中 中学": ("secondary", "(?=学历|毕业|程度|文[化凭]|[及或/、]|以上|$)"),
        "中专 中技 中职 职高 中三 中五 中六 中七": ("secondary", "(?!年|业|术|位)"),
        "大专 专科 高职 副学士": ("diploma", "(?!医|护|院校)"),
        "文凭": ("diploma", "(?<!中学文凭)(?<![科中]文凭)(?!试)"),
        "本科 学士": ("bachelor", ""),
        "大学": ("bachelor", "(?=毕业|学[历位]|程度|或?以上|$)"),
        "硕士 研究生": ("master", "(?<!博士研究生)"),
        "博士": ("doctorate", "(?!后)"),
        "high secondary": ("secondary", r" (?:school|education)(?! (?:teach|student))|(?<=secondary)$"),
        "hkdse dse hkcee": ("secondary", r"\b"),
        "form": ("secondary", r" [3-7]\b"),
        "year": ("secondary", r" 1[02]\b(?! (?:student|month))"),
        "diploma": ("diploma", r"(?<!graduate diploma)\b"),
        "associate": ("diploma", r"(?:'s)? degree"),
        "cert": ("diploma", r"(?:ificate|\.)? ?(?:iii|iv|[34])\b"),
        "bachelor": ("bachelor", ""),
        "degree": (
            "bachelor",
            r"(?<!master degree)(?<!master's degree)(?<!masters degree)(?<!postgraduate degree)(?<!doctoral degree)"
            r"(?<!phd degree)(?<!\d degree)(?<!\d-degree)(?<!non[- ]degree)(?<!sub[- ]degree)"
            r"(?<!above degree)(?<!higher degree)(?<!doctorate degree)(?<!post[- ]graduate degree)"
            r"\b(?! of| to which)",
        ),
        "master": ("master", r"(?:'?s\b| degree| of|$| (?:or|and) (?:above|higher|ph|doctor)| ?/ ?(?:ph|doctor))"),
        "mba": ("master", r"\b"),
        "postgraduate post-graduate": ("master", " degree"),
        "non sub": ("diploma", "[- ]degree tertiary|(?<=sub)[- ]degree"),
        "higher": ("master", " degree"),
        "phd ph.d doctorate doctoral": ("doctorate", r"\b"),
    }
)
# In a description, these words are too often about something else.
_FIELD_LEVELS = Cues(
    {
        "primary elementary psle 国小": ("primary", ""),
        "school": ("secondary", " (?:cert|leav)"),
        "matriculat 预科 国中 高中职": ("secondary", ""),
        "secondary hsc vce ncea gcse spm stpm ged hkale": ("secondary", r"(?<!post[- ]secondary)\b"),
        "a o n": ("secondary", r"'?[- ]levels?\b"),
        "f.": ("secondary", r" ?[3-7]\b"),
        "cert": ("secondary", r"(?:ificate|\.)? (?:ii?|[12])\b"),
        "non": ("diploma", "[- ]degree"),
        "post": ("diploma", "[- ]secondary"),
        "tafe nitec vocational polytechnic": ("diploma", r"\b"),
        "undergraduate": ("bachelor", r"\b"),
        "graduate": ("bachelor", "(?<!post[- ]graduate) (?:diploma|cert)"),
        "postgrad post-grad": ("master", ""),
    }
)
_WISHES = ("prefer", "advantage", "desirable", "a plus", "bonus", "regarded", "nice to have", "优先", "更佳", "加分")
_BOASTS = ("we have", "we've", "our team", "our company", "our client has", "with over", "with more than", "founded")
_BOASTS_ZH = ("我们", "成立", "公司拥有", "公司具有", "团队拥有")

_YEARS = re.compile(
    r"(\d\d?(?:\.5)?)(?<!\d{3})\)?(?: ?(?:-|~|to|至|到) ?\d\d?)? ?(?:\+|or more|plus)? ?"
    r"(?:(years?|yrs?|年)|(months?|个月))(?![a-z])"
)
_NO_EXPERIENCE = re.compile(
    r"经验不限|不限经验|无[需须]?(?:工作|相关)?经验|不[需要]要?经验"
    r"|no (?:\w+ ){0,2}experience (?:is )?(?:required|necessary|needed)"
    r"|experience (?:is )?not (?:required|necessary|essential)"
)
_BEGINNER = re.compile(
    r"不限|无要求|^无$|应届|在校|在读|(?<!\d)1年以[下内]|no experience|fresh grad|entry[- _]level|less than 1|^none$"
)
_EXPERIENCE_AFTER = re.compile(r"(?! ?(?:contract|fixed|old|of age|ago))[^,.:]{0,50}?(?:experience|经验|经历)")
_EXPERIENCE_BEFORE = re.compile(
    r"(?:experience|经验)(?: required| of|要求)?[ :]{0,3}(?:at least |minimum (?:of )?|至少)?$"
)
_MAX_YEARS = 15

_EDUCATION_CUES = ("egree", "achelor", "iploma", "DSE", "学历", "學歷", "本科", "大专", "程度", "畢業")
_EXPERIENCE_CUES = ("经验", "經驗")
_MEASURE = re.compile(r"years|year\(|1 year|one year|yr|months|no | not ")


@lru_cache(1024)
def employment_types(text: str, *, title: bool = False) -> tuple[str, ...]:
    """In the order named, but a full-time internship is first an internship."""
    folded = fold(text)
    found = sorted(dict.fromkeys(_TYPES.find(folded)), key=lambda kind: kind != "INTERN")
    if found or title:
        return tuple(found)
    plain = [_PLAIN_TYPES[part] for part in re.split(r" ?[,;/|、] ?", folded) if part in _PLAIN_TYPES]
    return tuple(dict.fromkeys(plain)) or (("FULL_TIME",) if _PERMANENT.search(folded) else ())


def named_types(text: str) -> set[str]:
    """Every kind of employment that the text names."""
    return set(_TYPES.find(fold(text)))


def education(text: str) -> str | None:
    """From a field that holds nothing else."""
    folded = fold(text)
    if folded in ("不限", "不拘", "无要求", "none", "no requirements"):
        return "none"
    return _least_level(folded, _FIELD_LEVELS.find(folded.replace("post grad", "postgrad")))


def experience(text: str) -> int | None:
    """From a field that holds nothing else."""
    folded = spell_out(fold(text))
    if _BEGINNER.search(folded) or _NO_EXPERIENCE.search(folded):
        return 0
    if re.fullmatch(r"\d\d?(?: ?- ?\d\d?|\+)?", folded):
        folded += " years"
    match = _YEARS.search(folded)
    return _years(match) if match else None


def education_in(description: Description) -> tuple[str, str] | None:
    """The level, and the clause that states it."""
    for clause in description.clauses(description.find(_EDUCATION_CUES)):
        required = ",".join(part for part in clause.split(",") if not _holds(part, _WISHES))
        if (level := _least_level(required)) and not _holds(required, _BOASTS + _BOASTS_ZH):
            return level, clause
    return None


def experience_in(description: Description) -> tuple[int, str] | None:
    text, places = description.text, description.find(("xperience",))
    places = [at for at in places if _MEASURE.search(text[max(at - 60, 0) : at + 40].lower())]
    for clause in description.clauses(places + description.find(_EXPERIENCE_CUES)):
        spelled = spell_out(clause)
        for match in _YEARS.finditer(spelled):
            before, after = spelled[: match.start()], spelled[match.end() :]
            stated = _EXPERIENCE_AFTER.match(after) or _EXPERIENCE_BEFORE.search(before)
            incidental = _holds(after.split(",")[0], _WISHES) or _holds(before, _BOASTS + _BOASTS_ZH)
            if stated and not incidental and not before[-1:].isdigit() and _years(match) <= _MAX_YEARS:
                return _years(match), clause
        if _NO_EXPERIENCE.search(clause):
            return 0, clause
    return None


def _holds(text: str, phrases: Iterable[str]) -> bool:
    return any(map(text.__contains__, phrases))


def _least_level(folded: str, others: Iterable[str] = ()) -> str | None:
    return min([*_LEVELS.find(folded), *others], key=EDUCATION_LEVELS.index, default=None)


def _years(match: re.Match[str]) -> int:
    """Whole years, rounded down."""
    return int(float(match[1]) / (12 if match[3] else 1))
