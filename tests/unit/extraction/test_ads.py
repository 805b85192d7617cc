import json
from dataclasses import replace
from pathlib import Path

import pytest

from crawler.config.site import Harvest, Linkpage
from crawler.extraction.ads import read_ad
from crawler.extraction.limits import MAX_FIELD, MAX_LINKS
from tests.support.extraction import BOARD, detail, page, site

SELECTORS = {"fields": {"title": "h1", "description": "#body"}}
LISTED = {"title": "Listed", "company": "List Ltd"}


def posting(**keys):
    return {"@type": "JobPosting", "title": "Cook", "description": "<p>One</p><p>Two</p>"} | keys


def script(value):
    return f"<script type='application/ld+json'>{value if isinstance(value, str) else json.dumps(value)}</script>"


def test_a_field_comes_from_the_selector_then_the_posting_then_the_list():
    body = "<h1>Chef</h1>" + script(posting(hiringOrganization={"name": "A &amp; B"}, datePosted="UNAVAILABLE"))
    ad = detail(body, SELECTORS, LISTED | {"posted": "today"})
    assert ad.fields == {"title": "Chef", "company": "A & B", "description": "One\nTwo", "posted": "today"}
    assert ad.stands_alone


@pytest.mark.parametrize(
    "source",
    [
        json.dumps({"@graph": [{"@type": "WebSite", "name": "Board"}, posting(**{"@type": ["JobPosting"]})]}),
        json.dumps([posting(), posting()]),
        f"//<![CDATA[\n{json.dumps(posting())};\n//]]>",
        f"<!-- {json.dumps(posting())} -->",
        '{"@type": "WebSite"}\n' + json.dumps(posting()),
        json.dumps(posting()).replace('"', "&quot;"),
        '{"@type": "JobPosting", "title": "Cook", // the role\n "description": "One\nTwo",}',
        "{'@type': 'https://schema.org/JobPosting', 'name': 'Cook', 'description': 'One&lt;br&gt;Two'}",
    ],
)
def test_sloppy_json_ld_is_read(source):
    fields = dict(detail(script("{broken") + script(source)).fields)
    assert fields.pop("description_html", None) in (None, "<p>One<br>Two</p>")
    assert fields == {"title": "Cook", "description": "One\nTwo"}


def test_json_ld_with_unescaped_quotes_is_read():
    source = r'{"@type": "JobPosting", "title": "Cook", "description": "<p class="x">A 5" pan\d</p>", "x": 1}'
    assert detail(script(source)).fields == {"title": "Cook", "description": 'A 5" pan\\d'}


@pytest.mark.parametrize(
    ("salary", "text"),
    [
        ({"currency": "HKD", "value": {"minValue": 2e4, "maxValue": "25000.00", "unitText": "MONTH"}},
         "HKD 20000 - 25000 per month"),
        ({"currency": "AUD", "value": {"value": 32.5, "unitText": "HOUR"}}, "AUD 32.5 per hour"),
        ({"currency": "AUD", "value": {"minValue": 0, "maxValue": 900}, "unitText": "DAILY"}, "up to AUD 900 per day"),
        ({"currency": "AUD", "value": {"minValue": "", "value": 0, "unitText": "YEAR"}}, None),
        ({"currency": "AUD", "value": "Negotiable"}, "Negotiable"),
        (50000, "50000"),
    ],
)  # fmt: skip
def test_base_salary_becomes_plain_text(salary, text):
    assert detail(script(posting(baseSalary=salary))).fields.get("salary") == text


def test_microdata_is_read_with_its_nested_items():
    body = """<div itemscope itemtype="http://schema.org/JobPosting">
    <p itemprop=hiringOrganization itemscope><b itemprop=name>Acme</b></p><h1 itemprop=title>Cook</h1>
    <time itemprop=datePosted datetime=2025-01-02>Thursday</time><div itemprop=description>List&lt;T&gt;<br>Two</div>
    <p itemprop=jobLocation itemscope><span itemprop=address itemscope><i itemprop=addressLocality>Perth</i>
    <meta itemprop=addressRegion content=WA></span></p></div>"""
    assert detail(body).fields == {
        "title": "Cook",
        "company": "Acme",
        "description": "List<T>\nTwo",
        "description_html": "<p>List&lt;T&gt;<br>Two</p>",
        "location": "Perth, WA",
        "posted": "2025-01-02",
    }


def test_other_jobs_postings_are_not_this_ad():
    others = [posting(title="Driver"), posting(title="Nurse", url=f"{BOARD}/job/3")]
    in_a_list = {"@type": "ItemList", "itemListElement": others[:1]}
    assert detail(script(others), listed=LISTED).outcome == "broken"
    assert detail(script(in_a_list), listed=LISTED).outcome == "broken"
    assert detail(script([in_a_list, posting()])).fields["title"] == "Cook"
    assert detail(script([*others, posting(url=f"{BOARD}/job/1")])).fields["title"] == "Cook"
    assert detail(script([*others, posting()]), listed={"title": "Cook"}).stands_alone
    assert detail("<h1>Cook</h1>" + script([*others, posting(url="/cook")])).fields["title"] == "Cook"
    assert detail(script(others), listed={"title": "Nurse"}).outcome == "broken"


def test_a_description_keeps_its_paragraphs_and_all_text_is_clean():
    body = f"""<h1>A\x00\x1b\n  B{"x" * 9000}</h1><div id=body><p>One\n two<br>three</p><script>no()</script>
    <ul><li>a<li><b>b</b>c</ul><pre>x\ny</pre><table><tr><td>1<td>2</table></div>"""
    fields = detail(body, SELECTORS).fields
    assert (fields["title"][:4], len(fields["title"])) == ("A Bx", MAX_FIELD)
    assert fields["description"] == "One two\nthree\na\nbc\nx\ny\n1 2"


def test_a_description_is_all_of_its_matches_once():
    ad = detail("<h1>T</h1><div>a<div>b</div></div><div>c</div>", {"fields": {"title": "h1", "description": "div"}})
    assert ad.fields["description"] == "a\nb\nc"


@pytest.mark.parametrize(
    ("body", "linkpage", "outcome", "said"),
    [
        ("<h1>Cook</h1>", SELECTORS, "broken", "no description: `#body`"),
        ("<p>Welcome", {"fields": {"title": "h1", "company": {"const": "Acme"}}}, "broken", "no detail selector"),
        ("<p>Welcome", {"fields": {"title": ["h1", {"const": "Job"}]}}, "broken", "no detail selector"),
        ("<h1>Cook</h1><p id=body>x<i class=closed></i>", SELECTORS | {"expired": ".closed"}, "expired", ".closed"),
        ("<p>This job has closed", SELECTORS | {"expired": {"re": "has closed"}}, "expired", "has closed"),
        ("<h1>404 - Page not found</h1><p id=body>Sorry", SELECTORS, "expired", "a notice"),
        ("<h1>This job has expired</h1><p id=body>See others", SELECTORS, "expired", "a notice"),
        ("<h1>Site under maintenance</h1><p id=body>Back soon", SELECTORS, "blocked", "the board is down"),
        ("<p>系统维护中", None, "blocked", "the board is down"),
        ("<h1>Access denied</h1><p id=body>Ref 1", SELECTORS, "blocked", "Access denied"),
        ("<h1>Hello</h1><p>Please verify you are a human", {"fields": {"title": "h1"}}, "blocked", "human"),
        ("<div id=app></div><script src=a.js></script>", SELECTORS, "blocked", "JavaScript shell"),
        ("<h1>Log in</h1><form><input type=password></form>", SELECTORS, "login", "login"),
        ("<h1>Log in</h1><form><input type=password></form>", None, "login", "login"),
    ],
)
def test_a_page_that_is_no_ad_says_why(body, linkpage, outcome, said):
    ad = detail(body, linkpage, LISTED)
    assert (ad.outcome, ad.stands_alone) == (outcome, False)
    assert said in ad.problem


def test_an_ad_may_mention_captchas_and_logins():
    body = (
        "<title>Security check | Acme</title><h1>Captcha engineer</h1><p id=body>Are you a robot?<input type=password>"
    )
    assert detail(body, SELECTORS).outcome == "ok"


@pytest.mark.parametrize("title", ["Maintenance", "Scheduled Maintenance Planner", "Error Analyst", "系统维护工程师"])
def test_an_ad_may_be_about_errors_and_maintenance(title):
    assert detail(f"<h1>{title}</h1><p id=body>Look after ships under maintenance.", SELECTORS).outcome == "ok"


def test_a_short_ad_with_an_apply_form_is_no_captcha_page():
    body = "<h1>Listed</h1><p>Cooks meals.<form><div class=g-recaptcha></div></form>"
    assert detail(body, {"fields": {"title": "h1"}}, LISTED).outcome == "ok"


def test_a_description_is_expected_only_where_a_selector_asks_for_one():
    titled = detail("<h1>Welcome</h1>", {"fields": {"title": "h1"}}, LISTED)
    assert (titled.outcome, titled.stands_alone, titled.list_only) == ("ok", False, False)
    bare = detail("<h1>Listed</h1>", None, LISTED)
    assert (bare.outcome, bare.fields, bare.stands_alone, bare.list_only) == ("ok", LISTED, True, True)
    assert "no title" in detail("<h1>Cook</h1>").problem


def test_a_list_may_hold_everything():
    board = site(frontpage={"items": "li", "fields": {"title": "a", "description": "p"}}, linkpage=False)
    assert read_ad(board, None, {"title": "T", "description": "D"}).outcome == "ok"
    assert "no description: `p`" in read_ad(board, None, {"title": "T"}).problem


@pytest.mark.parametrize("wrapper", ["{}", "<job>{}</job>", "<jobs><job>{}</job></jobs>"])
def test_the_children_of_a_web_harvest_result_are_its_fields(wrapper):
    board = replace(site(frontpage={"items": "li"}), linkpage=Linkpage(harvest=Harvest(Path("ad.xml"))))
    body = wrapper.format("<title>Cook</title><refNo>7</refNo><description><p>One</p><p>Two</p></description>")
    ad = read_ad(board, page(body, content_type="application/xml"), {})
    assert ad.fields == {"title": "Cook", "refNo": "7", "description": "One\nTwo"}


def crawl(body, content_type="text/html", headers=()):
    return read_ad(site(), page(body, content_type=content_type, headers=headers), {})


def test_every_page_of_a_link_crawl_is_a_document():
    assert crawl("<title>T</title><h1>H</h1><p>text<script>x</script>").fields == {
        "title": "T",
        "description": "H\ntext",
    }
    assert crawl("<svg><title>icon</title></svg><h1>H</h1>").fields["title"] == "H"
    assert crawl("").fields == {"title": f"{BOARD}/jobs"}
    assert crawl("a <b>\nc", "text/plain").fields["description"] == "a <b>\nc"
    assert "application/pdf" in crawl("%PDF-1.4", "application/pdf").problem


def test_outlinks_are_absolute_distinct_and_followable():
    body = f"""<base href=/d/><link rel=Canonical href=c><meta http-equiv=Refresh content="0; URL='r'">
    <a href=a#x>A</a><a href=a#y>A</a><a href=a>{"w" * 200}</a><a href=n rel="ugc NoFollow">N</a><a href=#top>T</a>
    <a href=mailto:a@b>M</a><a href=/i><img alt=Logo></a><iframe src=f></iframe>"""
    ad = crawl(body)
    assert [(url.removeprefix(BOARD), anchor) for url, anchor in ad.links] == [
        ("/d/a", "A"),
        ("/d/a", "w" * 100),
        ("/i", "Logo"),
        ("/d/f", ""),
    ]
    assert (ad.canonical, ad.refresh) == (f"{BOARD}/d/c", f"{BOARD}/d/r")
    assert crawl("<frameset><frame src=/f></frameset>").links == ((f"{BOARD}/f", ""),)
    assert len(crawl("".join(f"<a href=/{n}>x</a>" for n in range(MAX_LINKS + 5))).links) == MAX_LINKS


@pytest.mark.parametrize(
    ("meta", "header", "noindex", "followed"),
    [
        ('name=ROBOTS content="NOINDEX,follow"', "", True, True),
        ("name=freshcrawl content=none", "", True, False),
        ("name=otherbot content=none", "", False, True),
        ("", "nofollow", False, False),
        ("", "otherbot: noindex, nofollow", False, True),
        ("", "max-image-preview: none, noindex", True, True),
    ],
)
def test_robots_directions_are_obeyed(meta, header, noindex, followed):
    ad = crawl(f"<meta {meta}><a href=/1>x</a>", headers=[("X-Robots-Tag", header)])
    assert (ad.noindex, bool(ad.links)) == (noindex, followed)
