"""Each kind of board: its markup, its quirks, and the site definition that reads it.

The templates are for str.format. pages.py fills them in.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

_FIELDS = ("company", "location", "salary", "posted", "category", "employment_type", "valid_through")


@dataclass(frozen=True)
class Style:
    definition: Mapping[str, Any]
    market: str = "hk"
    kind: Literal["html", "api", "sitemap"] = "html"
    encoding: str = "utf-8"
    label: str = "utf-8"
    """The charset that its pages declare."""
    header_charset: bool = True
    list_path: str = "/jobs"
    detail_path: str = "/job/{}"
    link_query: str = ""
    rows: str = '<ul class="jobs">{}</ul>'
    row: str = (
        '<li class="job{pinned}"><a class="title" href="{link}">{title}</a> '
        '<span class="company">{company}</span> <span class="date">{posted}</span></li>'
    )
    next: str = '<a rel="next" href="{}">Next page</a>'
    empty: str = '<p class="no-jobs">There are no more jobs.</p>'
    detail: str = '<main><h1>{title}</h1>{facts}<div id="body">{description}</div></main>'
    closed: str = '<h1>Sorry</h1><p class="job-closed">This job is no longer open.</p>'
    date: str = "%Y-%m-%dT%H:%M:%SZ"
    utc_offset: int = 0


_PLAIN = Style(
    {
        "frontpage": {
            "items": "li.job",
            "link": "a.title::attr(href)",
            "next": "a[rel=next]::attr(href)",
            "empty": ".no-jobs",
            "fields": {"title": "a.title", "posted": "span.date"},
        },
        "linkpage": {
            "fields": {"title": "h1", **{name: f".{name}" for name in _FIELDS}, "description": "#body"},
            "expired": ".job-closed",
        },
    }
)

_BIG5 = Style(
    {
        "frontpage": {
            "items": "table.vacancies tr.vacancy",
            "link": "td.post a::attr(href)",
            "next": '//a[.="下一頁"]/@href',
            "empty": ".none",
        },
        "linkpage": {
            "fields": {
                "title": "h2.post",
                "company": '//dt[.="公司"]/following-sibling::dd[1]',
                "location": '//dt[.="地點"]/following-sibling::dd[1]',
                "posted": '//dt[.="刊登日期"]/following-sibling::dd[1]',
                "salary": {"select": ".pay", "re": "薪金[:：](.+)"},
                "description": "div.content",
            },
            "expired": ".filled",
        },
    },
    market="hk-zh",
    encoding="big5hkscs",
    label="big5",
    header_charset=False,
    list_path="/vacancy/list.asp",
    detail_path="/vacancy/{}.htm",
    rows='<table class="vacancies"><tr><th>職位<th>公司<th>日期{}</table>',
    row='<tr class="vacancy{pinned}"><td class="post"><a href="{link}">{title}</a><td>{company}<td>{age}',
    next='<a href="{}">下一頁</a>',
    empty='<p class="none">暫時沒有空缺</p>',
    detail=(
        '<h2 class="post">{title}</h2><dl><dt>公司<dd>{company}<dt>地點<dd>{location}<dt>刊登日期<dd>{posted}'
        '<dt>班次<dd>{shift}</dl><p class="pay">薪金：{salary}<div class="content">{description}</div>'
    ),
    closed='<p class="filled">此職位已停止招聘</p>',
    date="%d/%m/%Y",
    utc_offset=8,
)

_GBK = Style(
    {
        "frontpage": {
            "items": "#resultList div.el",
            "link": ".t1 a::attr(href)",
            "next": "a.next::attr(href)",
            "empty": ".nothing",
            "fields": {"posted": ".t5"},
        },
        "linkpage": {
            "fields": {
                "title": ".head h1",
                "company": ".cname",
                "location": ".area",
                "salary": ".head strong",
                "description": ".job_msg",
            },
            "expired": ".stopped",
        },
    },
    market="cn",
    encoding="gbk",
    label="gb2312",
    list_path="/zhaopin",
    detail_path="/zhiwei/{}.html",
    rows='<div id="resultList">{}</div>',
    row=(
        '<div class="el{pinned}"><p class="t1"><a href="{link}">{title}</a></p><span class="t2">{company}</span>'
        '<span class="t3">{location}</span><span class="t5">{age}</span></div>'
    ),
    next='<a class="next" href="{}">下一页</a>',
    empty='<p class="nothing">没有找到符合条件的职位</p>',
    detail=(
        '<div class="head"><h1>{title}</h1><strong>{salary}</strong><p class="cname">{company}</p>'
        '<span class="area">{location}</span></div><div class="job_msg">{description}</div>'
    ),
    closed='<p class="stopped">该职位已暂停招聘</p>',
    utc_offset=8,
)

_LEGACY = Style(
    {
        "frontpage": {
            "items": '//table[@id="list"]//tr[td/a]',
            "link": "./td[1]/a/@href",
            "next": '//a[.="下页"]/@href',
            "empty": "#none",
        },
        "linkpage": {
            "fields": {
                name: f'//td[.="{label}"]/following-sibling::td[1]'
                for name, label in zip(
                    ("title", "company", "location", "salary", "posted", "description"),
                    ("职位名称", "招聘单位", "工作地点", "月薪", "发布日期", "职位描述"),
                    strict=True,
                )
            },
            "expired": "#expired",
        },
    },
    market="cn",
    encoding="gbk",
    label="gbk",
    header_charset=False,
    list_path="/rencai/list.jsp",
    detail_path="/rencai/show_{}.shtml",
    rows="<TABLE id=list border=1><TR><TD>职位<TD>单位<TD>日期{}</TABLE>",
    row='<TR><TD><A href="{link}" target=_blank><FONT color=blue>{title}</FONT></A><TD>{company}<TD>{posted}',
    next='<A href="{}">下页</A>',
    empty="<P id=none>暂无记录",
    detail=(
        "<TABLE id=job><TR><TD>职位名称<TD><B>{title}</B><TR><TD>招聘单位<TD>{company}<TR><TD>工作地点<TD>{location}"
        "<TR><TD>月薪<TD>{salary}<TR><TD>发布日期<TD>{posted}<TR><TD>职位描述<TD>{description}</TABLE>"
    ),
    closed="<P id=expired>信息已过期",
    date="%Y年%m月%d日",
    utc_offset=8,
)

_CARDS = {
    "items": "article[data-job]",
    "link": "h3 a::attr(href)",
    "next": "nav a.more::attr(href)",
    "empty": ".no-jobs",
}

_JSONLD = Style(
    {"frontpage": _CARDS, "linkpage": {"expired": ".job-closed"}},
    market="au",
    list_path="/search",
    detail_path="/listing/{}",
    rows="<section>{}</section>",
    row='<article data-job="{number}" class="x7f2{pinned}"><h3><a href="{link}">{title}</a></h3>{company}</article>',
    next='<nav><a class="more" href="{}">More</a></nav>',
    detail='<script type="application/ld+json">{jsonld}</script><div class="x91c">Apply on the employer\'s site.</div>',
)

_TRACKING = replace(
    _JSONLD,
    definition={"strip_params": ["searchToken"], "frontpage": _CARDS, "linkpage": _PLAIN.definition["linkpage"]},
    market="cn",
    detail_path="/position/{}",
    link_query="?utm_source=list&searchToken={:x}",
    detail=_PLAIN.detail,
)

_API = Style(
    {
        "frontpage": {
            "items": "json:results",
            "link": "json:url",
            "next": {"offset": "offset"},
            "total": "json:total",
            "empty": "json:notice",
            "fields": {
                **{name: f"json:{name}" for name in ("title", "location", "salary", "posted")},
                "company": "json:employer.name",
                "description": {"select": "json:html", "html": True},
            },
        },
        "linkpage": False,
    },
    market="au",
    kind="api",
    list_path="/api/jobs",
)

_SITEMAP = Style(
    {"frontpage": {"kind": "sitemap", "match": "/careers/"}, "linkpage": {"expired": ".job-closed"}},
    market="au",
    kind="sitemap",
    list_path="/sitemap.xml",
    detail_path="/careers/{}",
    detail=(
        '<div itemscope itemtype="https://schema.org/JobPosting"><h1 itemprop="title">{title}</h1>'
        '<p itemprop="hiringOrganization" itemscope itemtype="https://schema.org/Organization">'
        '<span itemprop="name">{company}</span></p>'
        '<p itemprop="jobLocation" itemscope itemtype="https://schema.org/Place">'
        '<span itemprop="address">{location}</span></p><p itemprop="baseSalary">{salary}</p>'
        '<meta itemprop="datePosted" content="{posted}"><div itemprop="description">{description}</div></div>'
    ),
)

_GLOBAL = replace(
    _JSONLD,
    definition={"frontpage": {**_CARDS, "fields": {"location": ".place"}}, "linkpage": {"expired": ".job-closed"}},
    market="global",
    list_path="/careers",
    detail_path="/opening/{}",
    row='<article data-job="{number}"><h3><a href="{link}">{title}</a></h3><p class="place">{location}</p></article>',
)

STYLES = {
    "plain": _PLAIN,
    "big5": _BIG5,
    "gbk": _GBK,
    "legacy": _LEGACY,
    "jsonld": _JSONLD,
    "tracking": _TRACKING,
    "api": _API,
    "sitemap": _SITEMAP,
    "global": _GLOBAL,
}
