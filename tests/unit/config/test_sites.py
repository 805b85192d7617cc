import json
from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from crawler.config.blocks import FRONTPAGE_KEYS, LINKPAGE_KEYS
from crawler.config.errors import BrokenFile
from crawler.config.regions import site_from_mapping
from crawler.config.request import Request
from crawler.config.rules import RULE_KEYS
from crawler.config.site import Harvest, Paging, Rule
from crawler.config.site_file import SITE_KEYS

START = "start: http://a.hk/\n"
FIELDS = START + "linkpage:\n  fields:\n    "
HARBOUR = """\
start: https://jobs.example.hk/search?sort=date      # or a list
depth: 40
frontpage:
  items: li.job
  link: a.title::attr(href)
  next: a[rel=next]::attr(href)
  fields: {posted: span.date}
linkpage:
  fields:
    title: h1
    location: //dt[.="地點"]/following-sibling::dd[1]
    salary: {select: .pay, re: "薪金[:：](.+)"}
    description: "#body"
  expired: .job-closed
"""


def css(*selectors):
    return tuple(Rule((selector,)) for selector in selectors)


def test_a_definition_loads(project):
    site = project.site(HARBOUR)
    assert (site.starts, site.depth) == ((Request("https://jobs.example.hk/search?sort=date"),), 40)
    assert site.frontpage.items == ("li.job",)
    assert site.frontpage.next == css("a[rel=next]::attr(href)")
    assert site.linkpage.fields["salary"] == (Rule((".pay",), re="薪金[:：](.+)"),)
    assert site.linkpage.expired == css(".job-closed")


@pytest.mark.parametrize(
    "saved",
    [
        HARBOUR.replace("\n", "\r\n").encode("utf-16"),
        HARBOUR.encode("big5"),
        HARBOUR.encode("gbk"),
        HARBOUR.replace("  ", "\t").encode(),
        HARBOUR.replace("\n    ", "\n\t\t").encode(),
        HARBOUR.replace("\n  items: ", "\n\xa0\xa0items:\xa0").encode(),
        HARBOUR.replace('"#body"', "“#body”").replace('"地點"', "“地點”").encode(),
        HARBOUR.replace("frontpage", "FrontPage").replace(" title:", " Title:").encode(),
        f"---\n{HARBOUR}---\n".encode(),
        f"```yaml\n{HARBOUR}```\n".encode(),
    ],
    ids=range(10),
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(project, saved):
    assert project.site(saved) == project.site(HARBOUR)


def test_scalars_mean_what_they_say(project):
    site = project.site("""
        start: {url: "http://a.hk/?c={c}", json: {zip: 010, at: 1:30, land: NO, n: 20, all: true, s: "5", x: null}}
        vars: {c: [010, NO, 1.10]}
        depth: 010
        """)
    assert [start.url.partition("=")[2] for start in site.starts] == ["010", "NO", "1.10"]
    body = {"zip": "010", "at": "1:30", "land": "NO", "n": 20, "all": True, "s": "5", "x": None}
    assert (json.loads(site.starts[0].body), site.starts[0].method, site.depth) == (body, "POST", 10)


def test_vars_multiply_the_entries_that_use_them_in_the_sites_encoding(project):
    site = project.site("""
        encoding: gb2312
        vars: {city: [北京, a&b], kind: [1, 2]}
        headers: {X-Kind: "k{kind}", Accept: text/html}
        start:
          - http://a.hk/{city}?city={city}&w=镕
          - url: http://a.hk/form
            form: {city: "{city}", tag: [x, y], page: }
            headers: {accept: "*/*"}
          - url: http://a.hk/api
            json: {kind: {kind}, text: "{kind}", query: "{jobs{id}}"}
        """)
    assert len(site.starts) == 4 + 4 + 2
    assert site.starts[0].url == "http://a.hk/%E5%8C%97%E4%BA%AC?city=%B1%B1%BE%A9&w=%E9F"
    assert site.starts[2].url == "http://a.hk/a&b?city=a%26b&w=%E9F"
    assert site.starts[4].body == b"city=%B1%B1%BE%A9&tag=x&tag=y&page="
    form = {"Content-Type": "application/x-www-form-urlencoded", "X-Kind": "k1", "accept": "*/*"}
    assert dict(site.starts[4].headers) == form
    assert json.loads(site.starts[9].body) == {"kind": 2, "text": "2", "query": "{jobs{id}}"}
    assert site.headers == (("Accept", "text/html"),)


@pytest.mark.parametrize(
    ("written", "chain"),
    [
        ("[h1, h2]", css("h1", "h2")),
        ("[itemprop=title]", css("[itemprop=title]")),
        ("{select: [a, b], html: yes}", (Rule(("a",), html=True), Rule(("b",), html=True))),
        ("{select: [a, b], join: ' '}", (Rule(("a", "b"), join=" "),)),
        ("{select: [a, b], format: '{}, {}'}", (Rule(("a", "b"), format="{}, {}"),)),
        ("{select: [a, b], format: '/{}'}", (Rule(("a",), format="/{}"), Rule(("b",), format="/{}"))),
        ("[h1, {const: 007}]", (*css("h1"), Rule(const="007"))),
        ("{re: 'job/(\\d+)'}", (Rule(re=r"job/(\d+)"),)),
        *(
            (f"'{selector}'", css(selector))
            for selector in (
                *("::attr(id)", "p ::text, a::attr(title)", "> td", 'dt:contains("a::b") + dd', "li:has(> a)"),
                *("@data-id", "string(//h1)", '//a[contains(., "f(x)")]/text()', 'json:a."b-c"[0] || length(d)'),
            )
        ),
    ],
)
def test_forms_of_a_field(project, written, chain):
    assert project.site(f"{FIELDS}title: {written}").linkpage.fields == {"title": chain}


def test_list_keys(project):
    site = project.site(f"""
        {START}
        hosts: cdn.a.hk, b.hk:81
        keep_params: id
        cookies: a=1; b=x=y
        max_size: 2 MB
        delay: 1m 30s
        linkpage: false
        frontpage:
          script: window.DATA
          items: [json:a, json:b]
          next: {{cursor: token, from: "json:next"}}
          fields: {{id: "json:id", url: "json:href", title: "json:name"}}
        """)
    assert site.frontpage.next == Paging("cursor", "token", css("json:next"))
    assert (site.frontpage.id, site.frontpage.link) == (css("json:id"), css("json:href"))
    assert list(site.frontpage.fields) == ["title"]
    assert (site.linkpage, site.cookies) == (None, (("a", "1"), ("b", "x=y")))
    assert (site.max_size, site.delay) == (2 * 2**20, timedelta(seconds=90))
    assert site.origins.allows("https://cdn.a.hk/") and site.origins.allows("http://b.hk:81/")
    assert site.urls.clean("http://a.hk/?id=1&x=2") == "http://a.hk/?id=1"


def test_blocks_may_be_shared_or_harvested(project):
    project.write("frontpage/common.yaml", "items: li\nnext: {page: p}")
    config = project.write("linkpage/ad.xml", "<config/>")
    site = project.site(START + "frontpage: common.yaml\nlinkpage: {harvest: ad.xml, result: job}")
    assert (site.frontpage.next, site.linkpage.harvest) == (Paging("page", "p"), Harvest(config, "job"))
    shared = project.write("frontpage/common.yaml", "items: li\nnxet: a")
    assert [(fault.file, fault.line) for fault in project.region().broken_sites["a"]] == [(shared, 2)]


def test_a_mapping_gives_the_same_site_as_a_file(project):
    written = {"start": {"url": "http://a.hk/", "json": {"n": 1, "s": "1"}}, "delay": 0, "frontpage": {"items": "li"}}
    assert site_from_mapping("a", written) == replace(project.site(json.dumps(written)), file=None)


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}, *a{n}]\n" for n in range(30))
FAULTS = [
    ("", 1, 'needs "start"'),
    ("- a\n- b", 1, '"key: value" lines'),
    ("strat: http://a.hk/", 1, 'Did you mean "start"?'),
    ("start: www.a.hk/jobs", 1, "http:// or https://"),
    ("start:\n  http://a.hk/\n  http://b.hk/", 2, "or a list"),
    ("start: ${FC_UNSET}/jobs", 1, "${FC_UNSET} is not set"),
    ("start: http://a.hk/?c={cty}\nvars: {city: a}", 1, 'Did you mean "city"?'),
    ("start: http://a.hk/?q=한\nencoding: big5", 1, "cannot write"),
    ("start: {url: 'http://a.hk/', json: {}, form: {}}", 1, "one body"),
    (f"start: http://a.hk/{{a}}{{b}}\nvars: {{a: &n {list(range(101))}, b: *n}}", 1, "limit of 10,000"),
    ("start:\n  url: http://a.hk/\n  form: {q: 한}\nencoding: big5", 3, "form holds a character"),
    ("start:\n- http://a.hk/\n- [http://b.hk/]", 3, "an entry of start takes a single value"),
    ("start:\n  url: www.a.hk", 2, "url takes an http://"),
    (START + "proxy: [a, b]", 2, "proxy takes a single value"),
    (START + "proxy: http://{gate}:3128\nvars: {gate: a}", 2, "takes no {name} of vars"),
    (START + "frontpage:\n  items: li\n  fields:\n    url: a\n    link: b", 6, '"url" is also on line 5'),
    (START + "vars: [a]", 2, '"key: value" lines'),
    (START + "frontpage:\n  items: li\n  nxet: a", 4, 'unknown key "nxet" in frontpage. Did you mean "next"?'),
    (START + "frontpage:\n  itmes: li", 3, 'Did you mean "items"?'),
    (START + "frontpage:", 2, 'needs "items"'),
    (START + "frontpage:\n  items: li\nnext: a", 4, "indented under frontpage"),
    (START + "frontpage:\n  items: li\n  next: {cursor: c}", 4, "from: SELECTOR"),
    (START + "frontpage:\n  kind: rss", 3, "list, sitemap, feed"),
    (START + "frontpage:\n  items: json: jobs", 3, "'quotes'"),
    (START + "frontpage: {harvest: ../../x.xml, items: job}", 2, "inside the region's frontpage/"),
    (START + "frontpage: gone.yaml", 2, "does not exist"),
    (START + "linkpage: false", 2, "Add a frontpage"),
    (START + "depth: 1\ndepth: 2", 3, "also on line 2"),
    (START + "depth: 0", 2, "from 1 to"),
    (START + "delay: 5", 2, "with its unit"),
    (START + "delay: 1:30", 2, "with its unit"),
    (START + "delay：5s\ndepth: 1", 2, "full-width"),
    (START + "delay:5s\ndepth: 1", 2, "space after"),
    (START + "every: 5m", 2, "in region.yaml"),
    (START + "encoding: rot13", 2, "name of an encoding"),
    (START + "hosts: ['*']", 2, "hosts takes names"),
    (START + "hosts:\n  - *.a.hk", 3, "'quotes'"),
    (START + "hook: a.py", 2, "module:function"),
    (START + "board: acme", 2, "goes with a preset"),
    (START + 'headers: {A: "x\\r\\nB: y"}', 2, "line break"),
    (START + "hook: !!python/name:os.system", 2, "YAML tag"),
    (START + "---\n" + START, 3, "one definition"),
    (START + "a: \x1b", 2, "control character"),
    (FIELDS + "description: #body", 4, "'#body'"),
    (FIELDS + "title: h1[", 4, "not valid CSS"),
    (FIELDS + "title: a::href", 4, "::attr(NAME)"),
    (FIELDS + "title: div/h1", 4, "If it is XPath"),
    (FIELDS + "title: //h1[", 4, "not valid XPath"),
    (FIELDS + "title: //a[ends-with(., 'x')]", 4, "ends-with()"),
    (FIELDS + "title: json:$.a", 4, "JSONPath"),
    (FIELDS + "title: json:职位", 4, "needs quotes"),
    (FIELDS + "title: json:upper(a)", 4, "upper()"),
    (FIELDS + "title: {select: h1, re: '('}", 4, "not a valid pattern"),
    (FIELDS + 'title: {select: h1, re: "\\d+"}', 4, "single quotes"),
    (FIELDS + 'title: {select: h1, re: "\\bx"}', 4, "single quotes"),
    (FIELDS + "title: {select: h1, const: x}", 4, "const stands alone"),
    (FIELDS + "title: {select: h1, format: x}", 4, "needs {}"),
    (FIELDS + "salary_min: .pay", 4, 'Extract "salary"'),
    (FIELDS + "site: .x", 4, "works out itself"),
    (FIELDS + "_version_: .x", 4, "cannot name a field"),
    ("preset: greenhous\nboard: a", 1, 'Did you mean "greenhouse"?'),
    ("preset: lever", 1, 'needs "board"'),
    ("preset: workday\nboard: acme", 2, "myworkdayjobs.com"),
    (BOMB, 9, "passes the limit"),
    ("a: &a [*a]", 1, "alias"),
    ("a: " + "[" * 50, 1, "nested deeper"),
    ("a: " + "[" * 100_000, 1, "nest"),
    ("#" * 2**21, 1, "larger than the limit"),
]


@pytest.mark.parametrize(("text", "line", "words"), FAULTS, ids=[words for *_, words in FAULTS])
def test_a_fault_is_reported_once_with_its_line_and_fix(project, text, line, words):
    [fault] = project.faults(text)
    assert (fault.line, fault.warning) == (line, False), fault
    assert words in fault.message


PLACES = {
    "start: http://a.hk/\n%s": [*SITE_KEYS, "vars", "frontpage", "linkpage", "preset"],
    "preset: lever\n%s": ["board"],
    "preset: lever\nboard: a\n%s": ["base_url"],
    "start:\n  %s": ["url"],
    "start:\n  url: http://a.hk/\n  %s": ["method", "form", "headers"],
    START + "frontpage:\n  items: li\n  %s": [key for key in FRONTPAGE_KEYS if key != "items"],
    START + "frontpage:\n  %s": ["items"],
    START + "frontpage:\n  items: li\n  fields:\n    %s": ["url", "link", "title"],
    START + "frontpage:\n  items: li\n  next:\n    %s": ["page", "offset"],
    START + "linkpage:\n  %s": list(LINKPAGE_KEYS),
    FIELDS + "title:\n      %s": list(RULE_KEYS),
}


@pytest.mark.parametrize(("place", "key"), [(place, key) for place, keys in PLACES.items() for key in keys])
def test_a_value_of_the_wrong_shape_is_blamed_on_its_own_key(project, place, key):
    [fault] = project.faults(place % f"{key}: [null, null]")
    assert fault.message.startswith(f"{key} ")


def test_all_faults_of_a_file_are_reported_together(project):
    faults = project.faults(HARBOUR.replace("40", "x").replace("li.job", "li..job").replace("expired", "expird"))
    assert [fault.line for fault in faults] == [2, 4, 14]


@pytest.mark.parametrize(("field", "words"), [("title: div #main", "read as a comment"), ("compnay: b", '"company"?')])
def test_a_likely_slip_warns_and_still_loads(project, field, words):
    project.site(FIELDS + field)
    [warning] = project.region().problems
    assert warning.warning and words in warning.message


KEYS = "start url json form headers vars frontpage linkpage fields items next page from select format const harvest"
KEYS += " result preset board base_url hosts cookies proxy encoding delay kind id c"
WORDS = ["http://a.hk/?{c}", "lever", "workday", "{c}", "{}", "${FC_X}", "a.xml", "json:a", "", "\0", "http://[", "中"]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(WORDS) | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=250, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.dictionaries(st.sampled_from(KEYS.split()), VALUES, max_size=3))
def test_any_structure_gives_a_site_or_a_located_fault(keys):
    try:
        assert site_from_mapping("a", {"start": "http://a.hk/", **keys}, variables={}).starts
    except BrokenFile as broken:
        assert broken.problems
