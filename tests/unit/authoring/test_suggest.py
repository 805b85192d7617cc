import json

import pytest

from benchmarks.suggest_accuracy import html_lists, score
from crawler.authoring.suggest.definition import load, suggest
from crawler.authoring.suggest.presets import preset_at
from crawler.config.errors import FreshcrawlError
from crawler.extraction.ads import read_ad
from tests.support.extraction import BOARD, page
from tests.support.real_pages import real_pages
from tests.support.shared_data import needs_shared_data

TITLES = ["Barista", "Senior Data Engineer", "Florist", "Payroll Officer", "Lifeguard", "Night Porter"]
MENU = "".join(f"<li><a href=/{word}>{word}</a></li>" for word in ("about", "blog", "contact", "jobs", "login"))
SEARCHES = "".join(f"<a href=/jobs/search/{role}-jobs>{role} manager jobs</a>" for role in map(chr, range(97, 120)))
NEWS = "".join(f"<div class=post><a href=/news/{2000 + n}>Story {n}</a><p>2025-01-0{n}</p></div>" for n in range(1, 9))

LAYOUTS = {
    "cards": (
        "{}",
        "<div class='css-1x2y3z job-card'><a href=/company/{n}>Firm {n} Ltd</a>"
        "<h2><a href={url}>{title}</a></h2></div>",
    ),
    "generated names": ("{}", "<div class=sc-bdVaJa><a class=a1b2c3 href={url}><b>{title}</b><i>Perth</i></a></div>"),
    "row is the link": ("{}", "<a class='flex p-4' href={url}><h3>{title}</h3><span>Remote</span></a>"),
    "apply comes first": (
        "{}",
        "<div class=posting><a href={url}/apply>Apply</a><a class=posting-title href={url}><h5>{title}</h5></a></div>",
    ),
    "table": (
        "<table><tr><th>Role<th>Place<th>{}</table>",
        "<tr><td>{title}<td><a href=/in/{n}>Town {n}</a><td><a href={url}>View</a>",
    ),
    "plain links": ("<ul>{}</ul>", "<li><a href={url}>{title}</a></li>"),
    "prefixed tags": ("{}", "<o:p><a href={url}>{title}</a><i>Perth</i></o:p>"),
    "sections": ("{}", "<section><h2>Team {n}</h2><p class=opening><a href={url}>{title}</a><i>Perth</i></section>"),
    "no wrapper": ("<dl>{}</dl>", "<dt><a href={url}>{title}</a></dt><dd>Perth</dd>"),
}


def board(layout, url="/job/{n}", count=6, after=""):
    wrapper, row = LAYOUTS[layout]
    ads = {url.format(n=n + 1, slug=title.lower().replace(" ", "-")): title for n, title in enumerate(TITLES[:count])}
    rows = "".join(row.format(n=n, url=link, title=title) for n, (link, title) in enumerate(ads.items()))
    body = f"<ul>{MENU}</ul><div>{wrapper.format(rows)}</div>{after}<div>{NEWS}</div><div>{SEARCHES}</div>"
    return page(body), {BOARD + link: title for link, title in ads.items()}


@pytest.mark.parametrize("url", ["/job/{n}", "/careers/{slug}", "/show.php?id=770{n}"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_ads_are_found_among_menus_news_and_searches(layout, url):
    listing, ads = board(layout, url)
    found = suggest(listing)
    assert {ad.link: ad.fields["title"] for ad in found.ads} == ads
    assert not any(name in json.dumps(found.site) for name in ("css-1x2y3z", "sc-bdVaJa", "a1b2c3"))


@pytest.mark.parametrize("count", [1, 2])
def test_a_board_with_few_ads_is_understood(count):
    listing, ads = board("cards", count=count)
    assert [ad.link for ad in suggest(listing).ads] == list(ads)


@pytest.mark.parametrize(
    ("pager", "following"),
    [
        ("<a rel=next href=?p=2>more</a>", "a[rel~=next]"),
        ("<ul><li class=next><a href=/jobs/2>»</a></ul>", "li.next > a"),
        ("<a href=?page=2>2</a><a href=?page=3>3</a>", {"page": "page"}),
        ("<a href=?start=6>2</a>", {"offset": "start"}),
        ("<a href=?page=2>»</a>", {"page": "page"}),
        ("<a href=?page=9>»</a>", None),
        ("<a href=?type=2>2</a>", None),
    ],
)
def test_the_next_page_is_found(pager, following):
    assert suggest(board("cards", after=pager)[0]).site["frontpage"].get("next") == following


def test_detail_pages_give_the_linkpage():
    listing, ads = board("plain links")

    def get(request):
        title = ads[request.url]
        facts = "<dl><dt>Location</dt><dd>Perth</dd></dl><span class=employer>Acme</span>"
        text = f"<div class=copy><p>We need a {title} who is keen to learn.</p><p>Start soon.</p></div>"
        return page(f"<nav>{MENU}</nav><main><h1>{title}</h1>{facts}{text}</main><footer>{NEWS}</footer>", request.url)

    site = load(suggest(listing, get).site)
    unseen = type(site.starts[0])(f"{BOARD}/job/5")
    assert read_ad(site, get(unseen), {}).fields == {
        "title": "Lifeguard",
        "company": "Acme",
        "location": "Perth",
        "description": "We need a Lifeguard who is keen to learn.\nStart soon.",
    }


JOBS = [{"title": title, "url": f"{BOARD}/job/{n}", "city": "Perth"} for n, title in enumerate(TITLES)]


@pytest.mark.parametrize(
    ("body", "keys"),
    [
        (json.dumps({"data": {"job-list": JOBS}, "total": 9}),
         {"items": 'json:data."job-list"', "total": "json:total"}),
        (f'<script id="__NEXT_DATA__" type="application/json">{json.dumps({"jobs": JOBS})}</script>',
         {"script": "__NEXT_DATA__"}),
        ("<rss><channel>" + "".join(f"<item><link>{job['url']}</link></item>" for job in JOBS) + "</channel></rss>",
         {"kind": "feed"}),
        (f"<urlset><url><loc>{BOARD}/about</loc></url>" + "".join(f"<url><loc>{job['url']}</loc></url>" for job in JOBS)
         + "</urlset>", {"kind": "sitemap", "match": "/job/."}),
        ("<?xml version='1.0'?><all>" + "".join(f"<job><title>x</title><url>{job['url']}</url></job>" for job in JOBS)
         + "</all>", {"items": "//job"}),
    ],
)  # fmt: skip
def test_data_feeds_and_sitemaps_are_recognised(body, keys):
    found = suggest(page(body))
    assert keys.items() <= found.site["frontpage"].items()
    assert [ad.link for ad in found.ads] == [job["url"] for job in JOBS]


@pytest.mark.parametrize(
    ("url", "preset", "name"),
    [
        ("https://job-boards.greenhouse.io/acme", "greenhouse", "acme"),
        ("https://boards.greenhouse.io/embed/job_board?for=acme", "greenhouse", "acme"),
        ("https://jobs.lever.co/acme/1234?x", "lever", "acme"),
        ("https://jobs.ashbyhq.com/acme", "ashby", "acme"),
        ("https://careers.smartrecruiters.com/Acme", "smartrecruiters", "Acme"),
        ("https://apply.workable.com/acme/", "workable", "acme"),
        ("https://acme.wd5.myworkdayjobs.com/en-US/Ext/job/x", "workday", "acme.wd5.myworkdayjobs.com/en-US/Ext"),
        ("https://acme.wd5.myworkdayjobs.com/wday/cxs/acme/Ext/jobs", "workday", "acme/Ext"),
    ],
)
def test_a_preset_is_recognised_by_its_address(url, preset, name):
    definition = preset_at(url)
    assert (definition["preset"], definition["board"]) == (preset, name)
    assert load(definition).starts


def test_an_embedded_board_gives_its_preset():
    found = suggest(page("<iframe src='https://jobs.ashbyhq.com/acme?embed=js'></iframe>"))
    assert found.site == {"preset": "ashby", "board": "acme"}


@pytest.mark.parametrize(
    ("body", "said"),
    [(f"<ul>{MENU}</ul>{NEWS}", "no repeated links"), ("<title>Access denied</title>", "block"), ("{}", "no list")],
)
def test_a_page_without_ads_is_refused_with_the_reason(body, said):
    with pytest.raises(FreshcrawlError, match=said):
        suggest(page(body))


@needs_shared_data
def test_most_saved_lists_of_real_boards_need_no_help():
    scores = [score(saved) for saved in html_lists()]
    assert [one.file for one in scores if not one.passed] == ["zhaopin_list_rendered.html"]  # its rows have no links
    assert all(one.titles >= 0.9 for one in scores if one.passed)


@needs_shared_data
def test_every_saved_api_reply_and_feed_needs_no_help():
    saved = [one for one in real_pages() if one.kind in ("api", "feed")]
    assert {one.file: len(suggest(one.page()).ads) for one in saved} == {one.file: one.ads for one in saved}


@needs_shared_data
@pytest.mark.parametrize(
    "saved", [one for one in real_pages() if one.kind == "list" and not one.ads], ids=lambda one: one.file
)
def test_a_saved_page_without_ads_gets_no_definition(saved):
    with pytest.raises(FreshcrawlError, match="Cannot suggest"):
        suggest(saved.page())
