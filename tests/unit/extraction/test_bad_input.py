import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler.extraction.ads import read_ad
from crawler.extraction.lists import read_list
from crawler.extraction.markup import safe_html
from crawler.extraction.masking import Masker, Words
from crawler.extraction.partner_feeds import read_feed
from crawler.extraction.records import Cursor
from tests.support.employer import DUTIES, ad_page
from tests.support.extraction import BOARD, detail, listing, page, site
from tests.support.fuzz import damaged, fuzzing, is_clean
from tests.support.partner import KINDS, job, written
from tests.support.pdfs import pdf_of

TITLE = {"fields": {"title": ["h1", "json:title"]}}
REOPENED = "<p>" + "".join(f"<b id={n}>" for n in range(1500)) + "</p>" + "<p>x</p>" * 5000


@pytest.mark.parametrize(
    "body",
    ["<div>" * 200_000, "<ul><li>" * 100_000, "<span><div></span>" * 50_000, "[" * 200_000, REOPENED],
    ids=["div", "list", "misnested", "json", "reopened"],
)
def test_a_nesting_bomb_is_refused(body):
    assert "nested too deeply" in detail(body, TITLE).problem


@pytest.mark.parametrize("row", ["<tr><td><font>a<td><a href=x>b", "<li><p>a", "<p><font size=2>a</p>", "<g/><path/>"])
def test_a_long_page_with_unclosed_tags_is_no_bomb(row):
    wrapper = "<table>" if "tr" in row else "<svg>" if "path" in row else ""
    assert detail(f"<h1>Cook</h1>{wrapper}{row * 5000}", TITLE).outcome == "ok"


def test_a_tag_with_endless_attributes_is_refused_and_one_long_value_is_not():
    assert "attributes" in detail(f"<h1 {' '.join(f'a{n}' for n in range(50_000))}>Cook", TITLE).problem
    assert detail(f"<h1 title='{'a b ' * 50_000}'>Cook", TITLE).outcome == "ok"


def test_xml_entities_are_refused():
    body = '<!DOCTYPE rss [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><rss><channel><item>&b;</item></channel></rss>'
    assert "declares entities" in listing(body, {"kind": "feed"}, "application/xml").problem


def test_a_runaway_pattern_is_stopped_and_named():
    ad = detail(f"<h1>{'a' * 60}!</h1>", {"fields": {"title": {"select": "h1", "re": "^(a|aa)+$"}}})
    assert (ad.outcome, "(a|aa)+" in ad.problem) == ("broken", True)


PIECES = [
    *("<h1>", "</h1>", "<li>", "<a href=", ">", "/x", "<tr>", "<a:b c@=\x01>", "<base href=", "<meta charset=utf-16>"),
    *("<script type=application/ld+json>", '{"@type":"JobPosting","title":', '"baseSalary":', "</script>", "S="),
    *("{", "}", "[", "]", '"', "'", ",", "\\", "\\ud800", "\x00", "\x1b", "&#0;", "&#xd800;", "&", "undefined", "会"),
    *("<rss><channel><item>", "</item></channel></rss>", "<urlset>", "<![CDATA[", "<p itemtype=JobPosting>", " "),
]
FIELDS = {"title": ["h1", "//a", "json:title"], "company": "json:@"}
SITES = [
    site(
        frontpage={"items": ["li", "json:@"], "link": "a", "script": "S", "fields": FIELDS}, linkpage={"fields": FIELDS}
    ),
    site(frontpage={"kind": "feed"}),
    site(frontpage={"kind": "sitemap"}),
    site(),
]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.binary(max_size=40))
def test_any_page_gives_an_outcome_with_clean_text(body):
    for board in SITES:
        ad = read_ad(board, page(body), {})
        texts = [*ad.fields.values(), *(text for link in ad.links for text in link), ad.problem or ""]
        if board.frontpage:
            listed = read_list(board, Cursor(board.starts[0]), page(body))
            texts += [listed.problem or "", *(text for entry in listed.entries for text in entry.fields.values())]
        assert not any(letter in text for text in texts for letter in "\x00\x01\x1b\ud800")
        assert not any("could not be read" in text for text in texts)


FEEDS = [written(kind, [job(number, description="<p>Cook & clean</p>") for number in range(3)]) for kind in KINDS]
TEXT = DUTIES.format(title="Welder")
IN_A_SCRIPT = f"<script>window.S = {json.dumps({'job': {'title': 'Welder', 'description': TEXT}})}</script>"
FACTS = "<table><tr><th>Location<th>Salary<tr><td>Perth, WA<td>$40 an hour</table><dl><dt>Posted<dd>2 May 2026</dl>"
FORM = """<form action=/jobs method=post><input name=a value=1><select name=b><option selected>2</select>
<li><a href=/job/1>Cook</a><a class=next href="javascript:__doPostBack('grid','Page$2')">Next</a></form>"""


def texts_of(listed):
    return [listed.problem or "", *(text for entry in listed.entries for text in (entry.link, *entry.fields.values()))]


@fuzzing
@given(damaged(*FEEDS, gzip.compress(FEEDS[0].encode(), mtime=0)))
def test_a_damaged_feed_gives_clean_rows_or_a_cause(body):
    for kind in KINDS:
        listed = read_feed(site(frontpage={"kind": kind}), page(body))
        assert is_clean(*texts_of(listed))
        assert listed.outcome in ("ok", "empty") or listed.problem


@fuzzing
@given(damaged(ad_page(after=FACTS), IN_A_SCRIPT, pdf_of("Welder", "Location: Perth", *TEXT.split("<li>"))))
def test_a_damaged_ad_gives_clean_fields_or_a_cause_with_no_selectors(body):
    board = site(frontpage={"items": "li"})
    for listed in ({}, {"title": "Welder"}):
        ad = read_ad(board, page(body), listed)
        assert is_clean(ad.problem or "", *ad.fields.values())
        assert ad.outcome == "ok" or ad.problem


@fuzzing
@given(damaged(FORM))
def test_a_damaged_form_gives_a_clean_list_or_a_cause(body):
    assert is_clean(*texts_of(listing(body, {"items": "li", "link": "a", "next": {"submit": ".next"}})))


@fuzzing
@given(damaged(ad_page(), IN_A_SCRIPT))
def test_damaged_markup_is_made_safe_and_can_be_erased_from(body):
    text, words = body.decode(errors="replace"), Words(str.casefold)
    assert "<script" not in safe_html(text, BOARD)
    runs = words.covering(["Quillfeather"])
    masked = Masker(f"<p>Quillfeather</p>{text}", words).masked(runs, runs, (), in_tags=True)
    assert "Quillfeather" not in masked
