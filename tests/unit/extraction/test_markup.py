"""description_html, apply_url, logo and reference."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from crawler.config.site import Rule
from crawler.extraction.document import Document
from crawler.extraction.markup import made_safe, safe_html
from crawler.extraction.postings import posting_fields
from crawler.extraction.records import Page
from crawler.extraction.rules import read_fields
from crawler.extraction.selectors import Scope
from crawler.storage.keys import fields_hash

URL = "http://127.0.0.1/jobs/1"
REL = 'rel="nofollow noopener noreferrer"'
ALLOWED = {"p", "br", "ul", "ol", "li", "h1", "h2", "h3", "h4", "h5", "h6", "b", "strong", "i", "em", "u", "a"}
PIECES = [
    *(f"<{slash}{tag}>" for slash in ("", "/") for tag in "script style svg math div p pre table td noscript".split()),  # noqa: SIM905
    *("<textarea>", "<xmp>", "<select>", "<form>", "<template>", "<mtext>", "<!--", "-->", "<![CDATA[", "]]>", "</a>"),
    *("<a href=", "<a ", "<img src=x ", "<p ", "<iframe src=", "<base href=", '"', "'", ">", "<", "/", " ", "\n", "\t"),
    *("onclick=", "onerror=", "style=", "href=", "javascript:", "JaVa", "script:", "&#106;avascript:", "data:", "f(1)"),
    *("<p></p>", "&lt;", "&gt;", "&quot;", "\x00", "\x01", "\u200b", "\xad", "http://127.0.0.1/", "text"),
]


def read(body, **rules):
    chains = {name: (rule if isinstance(rule, Rule) else Rule(select=(rule,)),) for name, rule in rules.items()}
    return read_fields(chains, Scope(Document(Page(URL, body.encode()))), URL)


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_script_handler_style_or_javascript_link_survives(markup):
    for wrapped in (markup, f'<a href="{markup}">x</a>'):
        published = made_safe({"description_html": wrapped}, URL).get("description_html", "")
        for node in LexborHTMLParser(f"<body>{published}").body.css("body *"):
            assert node.tag in ALLOWED
            assert node.attributes.keys() <= ({"href", "rel"} if node.tag == "a" else set())
            link = node.attributes.get("href", "http:")
            assert "".join(link.split()).lower().lstrip("\x01").startswith(("http:", "https:", "mailto:", "tel:"))


@pytest.mark.parametrize(
    ("markup", "safe"),
    [
        (
            '<h2 style="color:red">Pay</h2><ul><li onclick="f()"><b>Good</b></ul>',
            "<h2>Pay</h2><ul><li><b>Good</b></li></ul>",
        ),
        ("<div>One<div>Two</div>Three</div>", "<p>One</p><p>Two</p><p>Three</p>"),
        ("<table><tr><td>Pay<td>Good<tr><td>Hours</table>", "<p> Pay  Good </p><p> Hours </p>"),
        ("<pre>One\nTwo</pre>", "<p>One<br>Two</p>"),
        ('<a href="../apply">Apply</a>', f'<a href="http://127.0.0.1/apply" {REL}>Apply</a>'),
        ('<a href=" javascript:f()">Apply</a><script>f()</script>', f"<a {REL}>Apply</a>"),
        ("<p><img src=a.png></p><ul><li> </ul>", ""),
        ("<b>" * 50_000 + "deep", ""),
    ],
    ids=lambda value: value[:30],
)
def test_structure_is_kept_and_all_else_goes(markup, safe):
    assert safe_html(markup, URL) == safe


@pytest.mark.parametrize(
    ("body", "rule", "expected"),
    [
        ("<div id=a><p>We <em>weld</em></p></div><p>Other", "#a", "<p>We <em>weld</em></p>"),
        ("<ul><li>One<li>Two</ul>", "li", "<ul><li>One</li><li>Two</li></ul>"),
        ("<p>Ref 1. We <b>weld</b>", Rule(select=("p",), re=r"\. (.+)"), "<p>We weld</p>"),
        (json.dumps({"d": "a < b\nR&D"}), "json:d", "<p>a &lt; b</p><p>R&amp;D</p>"),
        (json.dumps({"d": "&lt;p&gt;We &lt;b&gt;weld&lt;/b&gt;&lt;/p&gt;"}), "json:d", "<p>We <b>weld</b></p>"),
        ('<?xml version="1.0"?><job><d><![CDATA[<p>We <b>weld</b></p>]]></d></job>', "//d", "<p>We <b>weld</b></p>"),
        ('<?xml version="1.0"?><job><d><p>We <b>weld</b></p></d></job>', "//d", "<p>We <b>weld</b></p>"),
    ],
)
def test_html_comes_from_what_description_selects(body, rule, expected):
    assert made_safe(read(body, description=rule), URL)["description_html"] == expected


def test_a_selector_of_its_own_wins_in_either_order():
    body = "<p id=a>Short</p><p id=b onclick=f()><b>Long</b></p>"
    for rules in ({"description": "#a", "description_html": "#b"}, {"description_html": "#b", "description": "#a"}):
        assert read(body, **rules) == {"description": "Short", "description_html": "<p><b>Long</b></p>"}


def test_addresses_are_absolute_and_http():
    body = '<a id=a href=apply>Go</a><a id=b href="mailto:a@b.test">Mail</a><a id=c href=/><img alt=A src=/l.png></a>'
    assert read(body, apply_url="#a", logo="#c") == {
        "apply_url": "http://127.0.0.1/jobs/apply",
        "logo": "http://127.0.0.1/l.png",
    }
    assert read(body, apply_url="#b", logo=Rule(const="data:image/png,x")) == {}
    assert made_safe({"logo": "/l.png", "apply_url": "javascript:f()"}, URL) == {"logo": "http://127.0.0.1/l.png"}


def test_stored_text_that_is_no_address_is_not_made_one():
    assert made_safe({"logo": "Acme Ltd.", "apply_url": "Apply"}, URL) == {}


def test_a_job_posting_gives_all_four():
    posting = {
        "description": "<p>We <b>weld</b><script>f()</script></p>",
        "identifier": {"@type": "PropertyValue", "name": "Acme", "value": 42},
        "hiringOrganization": {"logo": {"@type": "ImageObject", "url": "/l.png"}},
        "potentialAction": {"@type": "ApplyAction", "target": {"urlTemplate": "apply"}},
    }
    assert posting_fields(posting, base=URL) == {
        "description": "We weld",
        "description_html": "<p>We <b>weld</b></p>",
        "reference": "42",
        "logo": "http://127.0.0.1/l.png",
        "apply_url": "http://127.0.0.1/jobs/apply",
    }


def test_a_token_in_a_link_is_no_edit():
    def ad(path):
        return fields_hash({"description_html": f'<a href="{URL}{path}">Mail</a>', "logo": URL + path})

    assert ad("#a1") == ad("#b2") == ad("?sig=3") != ad("/other")
