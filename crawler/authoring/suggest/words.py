"""The words and shapes by which a job's title, link and fields are told from the rest of a page."""

import re
from collections.abc import Iterable

from crawler.extraction.finding import words as ad_words
from crawler.extraction.finding.words import any_of

ROLE = ad_words.ROLE
JOB_URL = any_of(
    r"""job|vacanc|position|career|opening|posting|requisition|opportunit|/roles?/|stelle|emploi|offre|empleo|vaga
    |vacature|zhiwei|recruit|detail|/ads?/|/j/|/o/"""
)
NUMBERED_JOB = any_of(r"/(?:jobs?|vacanc(?:y|ies)|positions?|openings?)/\d")
OTHER_URL = any_of(
    r"""(?<![a-z])(?:compan(?:y|ies)|gongsi|cmp|employers?|organi[sz]ations?|log-?in|sign-?in|oauth|register|account
    |share
    |categor(?:y|ies)|tags?|blog|news|articles?|advice|salar(?:y|ies)|locations?|save|apply|alerts?|about|privacy|help
    |products?|events?|go)(?:[/.?=]|$)|jobs-(?:in|at)\b|-jobs/?$|[?&](?:page|p|startrow|offset|sort)=\d*$"""
)
AN_ID = re.compile(r"\d{4,}|(?=[a-zA-Z]*\d)[0-9a-zA-Z]{12,}|[0-9a-f]{8}-[0-9a-f]{4}|/\d+(?:[-/.]|$)|id=\d", re.A)
ACTION = any_of(
    r"""^\W*(?:(?:view|see|read|learn|show|find\ out)(?:\ (?:more|job|details?|role|position|opening))*|details?
    |(?:view|see|read|download)(?:\ \w+){1,3}|(?:full\ )?(?:job|position|role)\ (?:description|details|pack|spec\w*)|pdf
    |more(?:\ info\w*)?|(?:(?:info|details|view|learn\ more)\ (?:&|and)\ )?apply(?:\ now|\ here)?|save|share|open
    |download
    |(?:click\ )?here|apply\ (?:on|via|with|through)\ \w+
    |查[看閱阅].{0,3}|[详詳]情|更多|(?:立即|我要)?(?:申[请請]|應徵|应聘).{0,2})?\W*$"""
)
SEARCH = any_of(r"(?<!\w)jobs(?:\ in\ .*|\ ?\(\d+\))?$|招聘$")
DETOUR = any_of(r"[?&](?:return|redirect)\w*=|:~:text=")
APPLY = any_of(r"apply|save|share|申[请請]|應徵|应聘|收藏")
CHROME = any_of(
    r"(?<![a-z])(?:nav|navbar|navigation|menu|footer|sidebar|breadcrumbs?|pagination|pager|facets?|filters?)\b"
)
NEXT = any_of(r"^\W*(?:next(?:\ page)?|older|weiter|suivante?|siguiente|下一?[页頁]|次へ)\W*$|^[›>→]$")
TRACKING = any_of(
    r"^(?:ref\w*|\w*token|\w*rank|position|pos|page(?:num)?|source|src|from|origin"
    r"|\w*(?:search|track|security|session)\w*|tk|lid)$"
)

# By the name of a class, an attribute, a JSON key or a label.
FIELD_NAMES = {
    "title": any_of(r"title|(?:job|position|post)[-_\ ]?name|[职職][位缺务務]名[称稱]"),
    "company": any_of(
        r"company|employer|advertiser|organi[sz]ation|(?:cust|corp|brand)[-_]?name|gsmc|公司(?:名[称稱])?$|[雇僱]主"
    ),
    "location": any_of(r"location|(?<![a-z])(?:city|area|place|region)|workarea|addr|gzdd|地[点點区區址]|城市"),
    "salary": any_of(r"salary|(?<![a-z])(?:pay|wage|money)(?![a-z])|compensation|remuneration|zwyx|薪|待遇"),
    "valid_through": any_of(
        r"clos(?:e|es|ing)|expir|deadline|valid[-_\ ]?(?:through|until|to)|apply[-_\ ]?(?:by|before)|截止|有效期"
        r"|(?<![a-z])(?:due|end)(?:[-_\ ]?date|s?$)"
    ),
    "posted": any_of(
        r"posted|post[-_]?date|posting[-_]?(?:date|start)|publish|(?:list(?:ed|ing)|issue|appear|released?)[-_]?date"
        r"|created"
        r"|(?<![a-z])(?:date|time)(?![a-z])|日期|[发發][布佈]"
    ),
    "employment_type": any_of(r"(?:employment|job|work|contract)[-_\ ]?type|commitment|工作性[质質]"),
    "category": any_of(r"categor|department|classification|(?:[职職][位务務])[类類][别別]"),
    "description": any_of(r"description|job[-_]?(?:desc|body|text|ad|content|details?)|^(?:content|body)$"),
}
LABEL = any_of(
    r"""(?:(?:job\ |work\ )?(?:location|category)|city|company(?:\ name)?|employer|(?:salary|pay)(?:\ range)?|department
    |(?:date\ )?posted(?:\ on)?|date|published|(?:employment|job|work|contract)\ type|公司(?:名[称稱])?|[雇僱]主|城市
    |(?:工作)?地[点點区區]|薪[金资資酬水]|月薪|待遇|[发發][布佈](?:日期|[时時][间間])|工作性[质質])\ ?[:：]?"""
)
NOT_A_FIELD = any_of(r"logo|icon|image|rating|review|size|industry|label|tag-?list|website|badge|button")

STATUS = any_of(r"^(?:published|open|active|live|closed|draft)$")

# By what the value looks like.
FIELD_VALUES = {
    "company": any_of(r"\b(?:ltd|limited|inc|llc|gmbh|pty|corp|plc)\b|公司$|集[团團]"),
    "location": any_of(
        r"""\b(?:NSW|VIC|QLD|Sydney|Melbourne|Brisbane|Perth|Hong\ Kong|Kowloon|London|Singapore|Remote)\b
        |(?-i:,\ [A-Z]{2}\b)
        |^(?:北京|上海|深圳|广州|杭州|成都|南京|武汉|西安|[台臺][北中南灣]|香港|九龍).{0,8}$|^.{1,8}[市区區]$"""
    ),
    "salary": any_of(r"[$€£¥]\s?\d|\d\s?[k千万萬]?\s?[-–~]\s?[\d.]+\s?(?:k\b|[千万萬元]|/[月年天])|面[议議]"),
    "posted": any_of(
        r"""\d{4}[-/.年]\d\d?[-/.月]\d|^\d\d-\d\d$|\d\d?/\d\d?/\d{2,4}|\bago\b|^(?:today|yesterday)$|[天时時钟鐘]前
    |^[今昨]天
        |\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?,?\ \d"""
    ),
}
FIELD_VALUES["valid_through"] = FIELD_VALUES["posted"]


def is_no_field(name: str, called: str) -> bool:
    """Whether what is called so cannot be that field. Above all, a closing date is no posting date."""
    return bool(NOT_A_FIELD.search(called) or (name != "valid_through" and FIELD_NAMES["valid_through"].search(called)))


def share(pattern: re.Pattern[str], texts: Iterable[str]) -> float:
    """The part of the texts in which the pattern is found."""
    found = [bool(pattern.search(text)) for text in texts]
    return sum(found) / len(found) if found else 0.0
