"""Ads are read with no selectors, and other pages never become ads."""

import json

import pytest

from crawler.extraction.ads import read_ad
from crawler.extraction.finding import descriptions
from tests.support.employer import DUTIES, ad_page, framed, list_page
from tests.support.extraction import BOARD, detail, page, site
from tests.support.pdfs import pdf_of

TEXT = DUTIES.format(title="Welder")
FIRST = "We are looking for a Welder to join our workshop, where you will work with a crew of twelve."
LAST = "A licence to drive a forklift"
OTHERS = {"/job/2": "Senior Electrician", "/job/3": "Yard Manager", "/job/4": "Crane Operator"}
CARDS = "".join(f'<div><h4><a href="{href}">{title}</a></h4><p>Albany</p></div>' for href, title in OTHERS.items())


@pytest.mark.parametrize("listed", [{}, {"title": "Welder"}])
@pytest.mark.parametrize(
    "body",
    [
        ad_page(),
        ad_page(after=f"<h3>Similar jobs</h3>{CARDS}"),
        ad_page(after=CARDS),
        ad_page(after="<div><h2>Apply here</h2><input><input><p>Applicants must agree to our terms.</p></div>"),
        "<title>Welder</title>" + f"<div><h1>Welder</h1>{TEXT}</div>" * 3,
        f"<header><h1>Welder</h1>{TEXT.replace('</p>', '</p></header>')}",
        f"<title>Kestrel</title><h1><a href=/>Kestrel</a></h1><div><div>Welder</div><div>{TEXT}</div></div>",
        ad_page(after="<h3>Apply now</h3><form><p>Tell us about yourself, and attach your papers below.</p></form>"),
        ad_page(after='<div class="share-bar">Know somebody? Tell them.</div><a href="/jobs">Back to jobs</a>'),
        f"<title>Kestrel</title><form><table><tr><td><h2>Welder</h2><div>{TEXT}</div></td></tr></table></form>",
        framed(f'<h1>Careers</h1><div class="job-title">Welder</div><div style="display:none">{TEXT}</div>'),
        framed(
            f"<header><h1><span>Kestrel Marine</span><br><span>Welder</span></h1></header><div>{TEXT}</div>", "Welder"
        ),
    ],
)
def test_the_title_and_the_whole_text_are_found_and_nothing_else(body, listed):
    ad = detail(body, listed=listed)
    lines = ad.fields["description"].split("\n")
    assert (ad.outcome, ad.stands_alone, ad.fields["title"]) == ("ok", True, "Welder")
    assert (lines[-7], lines[-1]) == (FIRST, LAST)
    assert lines[:-7] in ([], ["Location: Fremantle, WA"])


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        (
            "<dl><dt>Location</dt><dd>Albany</dd><dt>Salary</dt><dd>$40 an hour</dd></dl>",
            {"location": "Albany", "salary": "$40 an hour"},
        ),
        (
            "<p>Job type: Casual | Closing date: 3 March 2027</p>",
            {"employment_type": "Casual", "valid_through": "3 March 2027", "valid_through_source": "text"},
        ),
        ("<p><b>Employer</b> Tern Ltd<br>Posted on 2026-12-01</p>", {"company": "Tern Ltd", "posted": "2026-12-01"}),
        (
            "<table><tr><th>工作地點</th><th>性質</th></tr><tr><td>觀塘</td><td>全職</td></tr></table>",
            {"location": "觀塘", "employment_type": "全職"},
        ),
        ("<p>【薪资待遇】8-10K</p><p>公司名称：海鹰船厂</p>", {"salary": "8-10K", "company": "海鹰船厂"}),
        ('<p><i class="fa fa-map-marker"></i> Albany</p>', {"location": "Albany"}),
        (
            "<p>Tacoma, WA · Full time · $30 - $40 per hour</p>",
            {"location": "Tacoma, WA", "employment_type": "Full time", "salary": "$30 - $40 per hour"},
        ),
        ("<p>Location</p><p>Salary</p><p>Posted: by our team</p>", {}),
        ("<form><label>Location</label><p>Choose one</p></form>", {}),
    ],
)
def test_facts_are_found_by_label_name_or_shape(facts, expected):
    fields = detail(ad_page(facts=facts)).fields
    assert {name: value for name, value in fields.items() if not name.startswith(("title", "description"))} == expected


def test_a_found_ad_keeps_its_markup_its_reference_and_its_link_to_apply():
    more = (
        '<p>You must read <a href="/rules" onclick="x()">our <b>rules</b></a> &lt;first&gt;, as they apply to all.</p>'
    )
    fields = detail(ad_page(facts="<p>Ref: W-104</p>", after=f'{more}<a href="/form">Apply now</a>')).fields
    assert (fields["reference"], fields["apply_url"]) == ("W-104", f"{BOARD}/form")
    assert "<h3>Requirements</h3><ul><li>Three years" in fields["description_html"]
    assert f'href="{BOARD}/rules"' in fields["description_html"]
    assert "<strong>rules</strong></a> &lt;first&gt;" in fields["description_html"]


def test_a_chinese_ad_is_found():
    text = "<p>岗位职责：</p><p>1、负责船体结构的焊接与修补。</p>"
    text += "<p>任职要求：</p><p>1、三年以上经验，熟悉图纸，持证者优先。</p>"
    ad = detail(
        f"<title>焊接技工_海鹰船厂</title><h2>焊接技工</h2><p>工作地点：舟山</p><div>{text}</div><p>版权所有 海鹰</p>"
    )
    assert (ad.fields["title"], ad.fields["location"]) == ("焊接技工", "舟山")
    assert ad.fields["description"].endswith("持证者优先。")


def test_the_site_s_name_is_the_company_only_if_the_ad_names_it():
    assert "company" not in detail(ad_page()).fields
    assert (
        detail(ad_page(after="<p>Kestrel Marine pays for your tickets and your boots.</p>")).fields["company"]
        == "Kestrel Marine"
    )


@pytest.mark.parametrize("closed", [False, True])
def test_an_ad_in_a_script_is_found_unless_it_is_marked_closed(closed):
    job = {"title": "Welder", "descriptionHtml": TEXT, "location": {"name": "Albany"}, "isExpired": closed}
    data = json.dumps({"job": job, "similarJobs": [job | {"title": "Rigger"}]})
    ad = detail(f'<div id="root"></div><script>window.__STATE__ = {data}</script>')
    assert (ad.outcome == "ok", ad.fields.get("location")) == ((False, None) if closed else (True, "Albany"))


NO_ADS = [
    list_page({"/job/1": "Welder", **OTHERS}),
    framed(f"<h1>Work with us</h1>{TEXT}<h3><a href='/job/1'>Welder</a></h3>{CARDS}".replace("a Welder", "people")),
    framed("".join(f"<h2>{title}</h2>{TEXT}" for title in ["Welder", *OTHERS.values()])),
    framed("<h1>Welder</h1><p>Sorry, this job is no longer available. See our other roles.</p>", "Welder"),
    framed("<h1>Page not found</h1><p>You are looking for a page that has moved. We apologise for the experience.</p>"),
    framed("<h1>Our boats</h1><p>Each hull is the work of skill, and of experience of what the sea requires.</p>"),
    "<title>Just a moment...</title><h1>Verify you are human</h1><p>You must complete the security check to go on.</p>",
]


@pytest.mark.parametrize("body", NO_ADS)
def test_other_pages_never_become_ads(body):
    assert detail(body).outcome != "ok"
    listed = detail(body, listed={"title": "Welder"})
    assert "description" not in listed.fields


def test_another_job_s_page_gives_nothing_to_this_one():
    assert detail(ad_page("Yard Manager"), listed={"title": "Welder"}).fields == {"title": "Welder"}


def test_what_is_stated_wins_and_a_selector_that_fails_is_not_made_up_for():
    ad = detail(
        ad_page(facts="<p>Location: Albany</p><p>Pay: $40</p>"),
        {"fields": {"title": "h1", "salary": ".pay"}},
        {"location": "WA"},
    )
    assert (ad.fields["location"], ad.fields.get("salary")) == ("WA", None)
    assert ad.sources == {"title": "selector"} | dict.fromkeys(
        ("description", "description_html"), "the page's main text"
    )
    assert detail(ad_page(), {"fields": {"description": ".old"}}, {"title": "Welder"}).outcome == "broken"
    assert detail(ad_page(), {"fields": {"location": ".old"}}, {"title": "Welder"}).outcome == "broken"


def test_a_site_learns_once_and_again_after_a_redesign(monkeypatch):
    searches = []
    search = descriptions.find_body
    monkeypatch.setattr(descriptions, "find_body", lambda *given: searches.append(1) or search(*given))
    board = site(frontpage={"items": "li"})
    for box, expected in (("entry", 1), ("post", 2)):
        for title in ("Welder", *OTHERS.values()):
            ad = read_ad(board, page(ad_page(title, facts="", box=box)), {"title": title})
            assert ad.fields["description"].startswith(f"We are looking for a {title} ")
        assert len(searches) == expected
    assert "description" not in read_ad(board, page(framed("<h1>Welder</h1>")), {"title": "Welder"}).fields


LINES = ("Kestrel Marine", "Boat Welder", "Location: Albany", "You will weld hulls. Experience is required.")


@pytest.mark.parametrize(
    ("link", "title"),
    [
        ("Welder (PDF, 120KB)", "Welder"),
        ("Welder (Nights) [pdf 1.2 MB]", "Welder (Nights)"),
        ("Welder - PDF", "Welder"),
        ("Welder.pdf (88 kB)", "Welder"),
        ("Download", "Boat Welder"),
        ("", "Boat Welder"),
    ],
)
def test_a_pdf_is_read(link, title):
    ad = detail(pdf_of(*LINES), {"fields": {"description": ".text", "company": {"const": "Kestrel"}}}, {"title": link})
    assert ad.fields == {"title": title, "company": "Kestrel", "location": "Albany", "description": "\n".join(LINES)}


@pytest.mark.parametrize(
    ("make", "problem"),
    [
        (lambda: pdf_of(), "holds no text"),
        (lambda: pdf_of(*LINES, pages=31), "31 pages, and the limit is 30"),
        (lambda: pdf_of(*LINES, password="x"), "needs a password"),
        (lambda: pdf_of(*LINES, drawing=b"0 0 m " * 10**6), "than the limit allows"),
        (lambda: pdf_of(*LINES)[:200], "cannot be read"),
        (lambda: pdf_of("Tide tables for 2027"), "does not read like a job ad"),
    ],
)
def test_a_pdf_that_gives_no_ad_says_why(make, problem):
    ad = detail(make(), listed={"title": "Tides (PDF)"})
    assert ad.outcome == "broken"
    assert problem in ad.problem


def test_a_learned_place_gives_the_same_ad_and_does_not_hide_one_in_a_wrapper_named_like_a_menu():
    board = site(frontpage={"items": "li"})
    first = read_ad(board, page(ad_page()), {"title": "Welder"})
    assert read_ad(board, page(ad_page()), {"title": "Welder"}).fields == first.fields
    moved = ad_page().replace(TEXT, "<p>Kestrel Marine builds and mends boats.</p>")
    moved = moved.replace("<footer>", f'<div class="modal">{TEXT}</div><footer>')
    assert LAST in read_ad(board, page(moved), {"title": "Welder"}).fields["description"]
