"""Makes an entry of a row of a partner's feed, by the names of its columns, keys or elements."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import lru_cache

from crawler.config.site import Chain, Frontpage, Rule
from crawler.extraction.limits import MAX_FIELD
from crawler.extraction.postings import posting_fields
from crawler.extraction.records import Entry
from crawler.extraction.row_requests import address_for
from crawler.extraction.rules import read_fields, read_link, read_token
from crawler.extraction.selectors import Scope
from crawler.extraction.text import unescape

_LINK = (
    "url joburl link joblink adurl detailurl applyurl applylink applicationurl 链接 职位链接 网址 連結 職位連結 網址"
)
_ID = "referencenumber id jobid guid partnerjobid"
_FIELDS = {
    "title": "title jobtitle positiontitle position jobname role 职位 职位名称 岗位名称 職位 職位名稱",
    "company": "company companyname employer employername organisation organization 公司 公司名称 公司名稱",
    "description": "encoded description jobdescription descriptionhtml body 描述 职位描述 工作内容 職位描述 工作內容",
    "location": "location joblocation locations 地点 工作地点 地點 工作地點",
    "country": "country countrycode",
    "salary": "salary pay salaryrange compensation 薪资 薪酬 待遇 薪資 薪金",
    "employment_type": "employmenttype jobtype worktype contracttype 工作性质 工作性質",
    "workplace_type": "workplacetype remotetype",
    "category": "category jobcategory categories 类别 职位类别 類別 職位類別",
    "posted": "posted dateposted posteddate postedat postedon date pubdate published publishedat 发布日期 發佈日期",
    "valid_through": "validthrough expirationdate expirydate closingdate closedate expires expiresat 截止日期",
    "education": "education 学历 學歷",
    "experience": "experience 经验 工作经验 經驗 工作經驗",
    "reference": "reference requisitionid ref jobref jobreference referencenumber 职位编号 職位編號",
    "apply_url": "applyurl applylink applicationurl",
    "logo": "logo logourl companylogo",
}
_PLACE = ("city town 城市", "state region province", _FIELDS["country"])
_PAY = ("salarycurrency currency", "salarymin minsalary salaryfrom", "salarymax maxsalary salaryto", "salaryperiod")
_ADDRESS = r"(?i)^(?:https?://|/|\./).+|^[\w./-]+[/?].*\d.*"
"""Not "n/a" or "TBC", which would pass for links beside the feed."""
_SERIAL_DATE = re.compile(r"([4-7]\d{4})(?:[.,]\d+)?")
_DAY_ZERO = date(1899, 12, 30)
"""Of the numbers as which spreadsheets save dates."""
_WORKPLACES = (("hybrid", "hybrid"), ("remote", r"^(?:fully |100% )?remote"))
_INNER = {"company": ("name",), "location": ("name", "city", "state", "region", "country")}


@lru_cache(4096)
def column_key(name: str) -> str:
    """What "Job Title", job_title and jobTitle share."""
    return re.sub(r"[\W_]+", "", name[:200].casefold())


def _chains(front: Frontpage) -> list[Chain]:
    return [front.link, front.id, *front.fields.values()]


def known_columns(front: Frontpage) -> set[str]:
    named = (one.removeprefix("json:") for chain in _chains(front) for rule in chain for one in rule.select)
    return {*" ".join([_LINK, _ID, *_FIELDS.values(), *_PLACE, *_PAY]).split(), *map(column_key, named)} - {""}


@dataclass(frozen=True)
class _Plan:
    """The selectors for rows that have certain columns. A site's own come first."""

    link: Chain
    id: Chain
    fetch: Chain
    fields: Mapping[str, Chain]
    pay: tuple[Chain, ...]


class Columns:
    def __init__(self, front: Frontpage) -> None:
        self._front = front
        self._plan = lru_cache(256)(self._make_plan)

    def entry(self, scope: Scope) -> Entry | None:
        """None if the row has no link."""
        row, is_xml = scope.row, not isinstance(scope.row, dict)
        plan = self._plan(tuple(dict.fromkeys(child.tag for child in row) if is_xml else row), is_xml)
        if not (link := read_link(plan.link, scope)):
            return None
        fields = read_fields(plan.fields, scope, link)
        if is_xml:  # CDATA keeps the entities of the HTML that it was cut from
            link = link.replace("&amp;", "&")
            fields = {name: value if "description" in name else unescape(value) for name, value in fields.items()}
        elif row.get("@type") == "JobPosting":
            fields |= {name: one for name, one in posting_fields(row).items() if name not in self._front.fields}
        if "salary" not in fields and (pay := _pay(*(read_token(chain, scope) for chain in plan.pay))):
            fields["salary"] = pay
        for name in ("posted", "valid_through"):
            if days := _SERIAL_DATE.fullmatch(fields.get(name, "")):
                fields[name] = str(_DAY_ZERO + timedelta(int(days[1])))
        if "workplace_type" not in self._front.fields and (said := fields.pop("workplace_type", "").lower()):
            # It is published as given, so it must be one of the values that searches ask for.
            fields |= next(({"workplace_type": kind} for kind, words in _WORKPLACES if re.search(words, said)), {})
        identity = read_token(plan.id, scope, link)
        fetch = read_link(plan.fetch, scope, link)
        if wanted := self._front.request:
            fetch = address_for(wanted, scope, {**fields, "id": identity, "link": link}, fetch or link)
        return Entry(link, fields, identity and identity[:MAX_FIELD], fetch)

    def _make_plan(self, columns: tuple[str, ...], is_xml: bool) -> _Plan:
        front = self._front
        paths = {
            column_key(name): f"./{name}" if is_xml else f"json:{json.dumps(name)}"
            for name in reversed(columns)
            if name
        }

        def path(selector: str) -> str:
            name = selector.removeprefix("json:")
            if not is_xml and not selector.startswith("json:"):
                return paths.get(column_key(name), "json:`null`")
            return paths.get(column_key(name), selector) if re.fullmatch(r'[\w-]+|"[^"]*"', name) else selector

        def own(chain: Chain) -> Chain:
            return tuple(replace(rule, select=tuple(map(path, rule.select))) for rule in chain)

        def usual(names: str) -> Chain:
            return tuple(Rule((paths[name],)) for name in names.split() if name in paths)

        fields = {name: usual(names) for name, names in _FIELDS.items()}
        if is_xml:
            fields["description"] = tuple(replace(rule, html=True) for rule in fields["description"])
            fields["category"] = tuple(replace(rule, join=", ") for rule in fields["category"])
        elif front.kind == "jsonl":
            for name, keys in _INNER.items():
                inner = (tuple(f"{rule.select[0]}.{key}" for key in keys) for rule in fields[name])
                fields[name] += tuple(Rule(select, join=", ") for select in inner)
        if parts := tuple(chain[0].select[0] for chain in map(usual, _PLACE) if chain):
            fields["location"] += (Rule(parts, join=", "),)
        fields |= {name: own(chain) + fields.get(name, ()) for name, chain in front.fields.items()}
        links = usual(_LINK)
        bare = tuple(replace(rule, re=r"(?i)^www\..+", format="https://{}") for rule in links)
        return _Plan(
            own(front.link) or bare + tuple(replace(rule, re=_ADDRESS) for rule in links),
            own(front.id) or usual(_ID),
            own(front.fetch),
            {name: chain for name, chain in fields.items() if chain},
            tuple(map(usual, _PAY)),
        )


def _pay(currency: str | None, low: str | None, high: str | None, period: str | None) -> str:
    if not low and not high:
        return ""
    words = (
        "" if low and high else "from" if low else "up to",
        currency,
        " - ".join(filter(None, (low, high))),
        period,
    )
    return " ".join(filter(None, words))[:MAX_FIELD]
