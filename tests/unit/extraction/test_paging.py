"""The less usual ways to page, to fetch an ad and to find rows."""

import json
from html import escape
from urllib.parse import parse_qsl

import pytest

from crawler.config.errors import BrokenFile
from crawler.config.regions import site_from_mapping
from crawler.config.secrets import Secrets
from crawler.extraction.lists import read_list
from crawler.extraction.records import Cursor
from crawler.extraction.row_requests import request_for
from crawler.storage.lists import dump_cursor, load_cursor
from tests.support.extraction import BOARD, detail, listing, page, site

ROWS = '<li><a href="/job/1">Cook</a></li><li><a href="/job/2">Welder</a></li>'


def requests(start, paging, count=2, **keys):
    board = site(start=start, frontpage={"items": "li", "next": paging}, **keys)
    cursor, found = Cursor(board.starts[0]), []
    for _ in range(count):
        cursor = read_list(board, cursor, page(ROWS)).next
        found.append(cursor.request)
    return found


@pytest.mark.parametrize(
    ("start", "paging", "third"),
    [
        (
            "/r?finder=find;site=CX_1,limit=2,offset=0&x=1",
            {"offset": "offset"},
            "/r?finder=find;site=CX_1,limit=2,offset=4&x=1",
        ),
        ("/r?finder=a%3Blimit%3D2%2Coffset%3D0", {"offset": "offset"}, "/r?finder=a%3Blimit%3D2%2Coffset%3D4"),
        ('/r?q={"size":2,"page":1}', {"page": "page"}, "/r?q=%7B%22size%22:2,%22page%22:3%7D"),
        ("/jobs/page/1/?sort=new", {"page": "page"}, "/jobs/page/3/?sort=new"),
        ("/jobs/page-0.html", {"page": "page"}, "/jobs/page-2.html"),
        ("/jobs;offset=0", {"offset": "offset"}, "/jobs;offset=4"),
        ("/2024/list_{n}.html", {"page": "n"}, "/2024/list_3.html"),
        ("/{n}", {"page": "n"}, "/3"),
        ("/7/jobs/{skip}/20", {"offset": "skip"}, "/7/jobs/4/20"),
        ("/jobs?range={skip}-20", {"offset": "skip"}, "/jobs?range=4-20"),
        ("/jobs?page={page}", {"page": "page"}, "/jobs?page=3"),
        ("/p/4711/jobs", {"page": "p"}, "/p/4711/jobs?p=3"),
        ("/page/1?page=1", {"page": "page"}, "/page/1?page=3"),
        ("/jobs?per_page=20", {"page": "page"}, "/jobs?per_page=20&page=3"),
    ],
)
def test_a_number_is_stepped_where_the_address_has_it(start, paging, third):
    assert requests(BOARD + start, paging)[1].url == BOARD + third


def test_a_number_is_stepped_inside_a_value_of_the_body():
    start = {"url": f"{BOARD}/q", "json": {"params": "hitsPerPage=2&page=0", "index": "jobs"}}
    assert json.loads(requests(start, {"page": "page"})[1].body) == {"params": "hitsPerPage=2&page=2", "index": "jobs"}


def form(controls, attributes='method="post" action="list.aspx?c=1"'):
    return f"""<form {attributes}><input type="hidden" name="__VIEWSTATE" value="a+b/=">
    <input type="hidden" name="__EVENTTARGET" value=""><input name="q" value="廚師"><input name="off" disabled>
    <input type="checkbox" name="no"><input type="checkbox" name="yes" checked><input type="submit" name="search">
    <select name="city"><option value="1">A<option selected>B</select><ul>{ROWS}</ul>{controls}</form>"""


DATA = {"__VIEWSTATE": "a+b/=", "__EVENTTARGET": "", "q": "廚師", "yes": "on", "city": "B"}
SUBMIT = {"items": "li", "next": {"submit": ".next"}}


@pytest.mark.parametrize(
    ("control", "sent"),
    [
        (
            """<a class="next" href="javascript:__doPostBack('ctl00$grid','Page$2')">2</a>""",
            {"__EVENTTARGET": "ctl00$grid", "__EVENTARGUMENT": "Page$2"},
        ),
        (
            '<span class="next"><a href="javascript:WebForm_DoPostBackWithOptions('
            'new WebForm_PostBackOptions(&quot;c$n&quot;, &quot;&quot;, true))">Next</a></span>',
            {"__EVENTTARGET": "c$n", "__EVENTARGUMENT": ""},
        ),
        ('<input class="next" type="submit" name="go" value="Next">', {"go": "Next"}),
        ('<button class="next" name="page" value="2">Next</button>', {"page": "2"}),
        ('<input class="next" type="image" name="go">', {"go.x": "0", "go.y": "0"}),
    ],
)
def test_submit_sends_the_form_as_a_click_would(control, sent):
    request = listing(form(control), SUBMIT).next.request
    assert (request.method, request.url) == ("POST", f"{BOARD}/list.aspx?c=1")
    assert sorted(parse_qsl(request.body.decode(), keep_blank_values=True)) == sorted((DATA | sent).items())


def test_a_get_form_goes_into_the_query_in_the_pages_encoding():
    body = form('<button class="next">Next</button>', "").encode("big5")
    request = listing(body, SUBMIT, "text/html; charset=big5").next.request
    assert (request.method, request.body) == ("GET", b"")
    assert dict(parse_qsl(request.url.partition("?")[2], keep_blank_values=True, encoding="big5")) == DATA


@pytest.mark.parametrize(
    ("control", "dead_end"),
    [
        ('<a class="next aspNetDisabled">Next</a>', None),
        ('<input class="next" type="submit" disabled>', None),
        ("", None),
        ('<a class="next" href="javascript:more(2)">Next</a>', "javascript:more(2)"),
    ],
)
def test_submit_ends_at_a_disabled_control_and_reports_one_that_needs_a_script(control, dead_end):
    found = listing(form(control), SUBMIT)
    assert (found.next, found.dead_end) == (None, dead_end)


def test_a_submitted_form_is_sent_again_in_a_later_cycle():
    cursor = listing(form('<button class="next">Next</button>'), SUBMIT).next
    assert load_cursor(dump_cursor(cursor, Secrets()), site().starts[0], Secrets()) == cursor


def fetched(fetch, **keys):
    front = {"items": "json:jobs", "id": "json:id", "fetch": fetch, "fields": {"title": "json:name"}}
    board = site_from_mapping(
        "board", {"start": f"{BOARD}/jobs", "frontpage": front, **keys}, None, {"KEY": "s3cret-key"}
    )
    rows = {"jobs": [{"id": 42, "name": 'Cook "A" & B', "url": "/job/42", "api": "/api/42", "ref": "007"}]}
    (entry,) = read_list(board, Cursor(board.starts[0]), page(json.dumps(rows))).entries
    assert "s3cret" not in entry.fetch
    return request_for(board, entry.fetch)


def test_fetch_may_be_a_whole_request_with_the_rows_values():
    body = {"id": "{id}", "number": "json:id", "ref": {"select": "json:ref"}, "about": "{title}!", "org": "{org}"}
    request = fetched({"url": f"{BOARD}/ad/{{id}}", "json": body, "headers": {"X-Key": "${KEY}"}}, vars={"org": "acme"})
    assert (request.method, request.url, request.header("X-Key")) == ("POST", f"{BOARD}/ad/42", "s3cret-key")
    assert json.loads(request.body) == {"id": "42", "number": 42, "ref": "007", "about": 'Cook "A" & B!', "org": "acme"}


@pytest.mark.parametrize(
    ("url", "path"), [({}, "/job/42"), ({"url": "{link}"}, "/job/42"), ({"url": "json:api"}, "/api/42")]
)
def test_a_whole_request_goes_to_the_link_or_to_what_a_rule_gives(url, path):
    request = fetched({"form": {"title": "{title}"}, **url})
    assert (request.url, parse_qsl(request.body.decode())) == (BOARD + path, [("title", 'Cook "A" & B')])


def test_a_name_that_no_row_has_is_refused():
    with pytest.raises(BrokenFile, match=r'\{titel\}, which is no field of the row.*Did you mean "title"'):
        fetched({"json": {"a": "{titel}"}})


def test_rows_may_be_html_inside_json():
    front = {
        "inside": "json:results",
        "items": "li",
        "total": "json:count",
        "next": "json:more",
        "fields": {"title": "a"},
    }
    found = listing(json.dumps({"results": ROWS, "count": 9, "more": "/jobs?p=2"}), front)
    assert [(entry.link, entry.fields["title"]) for entry in found.entries] == [
        (f"{BOARD}/job/1", "Cook"),
        (f"{BOARD}/job/2", "Welder"),
    ]
    assert (found.total, found.next.request.url) == (9, f"{BOARD}/jobs?p=2")
    assert listing('{"results": ""}', front).rowless


@pytest.mark.parametrize(
    ("markup", "inside", "items"),
    [
        ('<div id="app" data-page="{whole}"></div>', "#app::attr(data-page)", "json:jobs"),
        ('<input type="hidden" id="jobs" value="{whole}">', "#jobs", "json:jobs"),
        ('<p data-job="{0}"></p><p data-job="{1}"></p>', "p::attr(data-job)", "json:@"),
    ],
)
def test_rows_may_be_json_in_attributes(markup, inside, items):
    jobs = [{"url": "/job/1", "title": "Cook & <Chef>"}, {"url": "/job/2", "title": "Welder"}]
    body = markup.format(*(escape(json.dumps(job)) for job in jobs), whole=escape(json.dumps({"jobs": jobs})))
    front = {"inside": inside, "items": items, "next": "a", "fields": {"title": "json:title"}}
    found = listing(f'{body}<a href="?p=2">Next</a>', front)
    assert [entry.fields["title"] for entry in found.entries] == ["Cook & <Chef>", "Welder"]
    assert found.next.request.url == f"{BOARD}/jobs?p=2"


def test_an_ads_page_may_be_html_inside_json():
    body = json.dumps({"html": "<h1>Cook</h1><p>Makes lunch.</p>", "city": "Perth"})
    found = detail(
        body, {"inside": "json:html", "fields": {"title": "h1", "description": "p", "location": "json:city"}}
    )
    assert (found.fields["title"], found.fields["location"]) == ("Cook", "Perth")
