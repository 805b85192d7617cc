import gzip
import io
import re

import pytest

from crawler.authoring.suggest.definition import suggest
from crawler.config.errors import BrokenFile
from crawler.config.regions import site_from_mapping
from crawler.extraction import feed_text
from crawler.extraction.limits import MAX_FEED_ROW
from crawler.extraction.lists import read_list
from crawler.extraction.partner_feeds import FeedReader, read_feed
from crawler.extraction.records import Cursor, Page
from crawler.extraction.row_requests import request_for
from tests.support.partner import KINDS, job, written

URL = "http://127.0.0.1/feeds/jobs"
JOBS = [job(1), job(2, description='Say "hi"; then, cook.\n</job> <job> | wash up.'), job(3)]
CHINESE = [
    job(n, title="高級會計師", company="青嵐有限公司", description="負責每月結賬，編製財務報表。") for n in (1, 2)
]


def site_of(kind, front=None, **keys):
    return site_from_mapping("partner", {"start": URL, "frontpage": {"kind": kind} | (front or {})} | keys)


def read(kind, body, front=None, **keys):
    return read_feed(site_of(kind, front, **keys), Page(URL, body if isinstance(body, bytes) else body.encode()))


def only(kind, body, front=None):
    found = read(kind, body, front)
    assert found.outcome == "ok", found.problem
    [entry] = found.entries
    return entry


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_gives_the_same_ad(kind):
    entry = only(kind, written(kind, JOBS[:1]))
    assert (entry.link, entry.id) == (JOBS[0]["url"], "J1")
    assert entry.fields == {
        **{name: JOBS[0][name] for name in ("title", "company", "description")},
        **{"location": "Perth, WA", "posted": "2026-03-02", "reference": "J1"},
    }


SAVED = {
    "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows": lambda text: text.encode("cp1252"),
    "no last line break": lambda text: text.rstrip().encode(),
    "blank lines": lambda text: f"\n\n{text}\n \n".encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip twice": lambda text: gzip.compress(gzip.compress(text.encode())),
    "gzip in parts": lambda text: gzip.compress(text[:99].encode()) + gzip.compress(text[99:].encode()),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("way", SAVED)
def test_a_feed_as_people_save_it_reads_like_a_clean_one(kind, way):
    clean = read(kind, written(kind, JOBS))
    assert clean.outcome == "ok" and len(clean.entries) == 3
    assert read(kind, SAVED[way](written(kind, JOBS))) == clean


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("encoding", ["gbk", "big5"])
def test_chinese_encodings_are_told_also_after_much_ascii(kind, encoding, monkeypatch):
    monkeypatch.setattr(feed_text, "_PIECE", 1000)
    text = written(kind, [*(job(n, company="Acme") for n in range(3, 9)), *CHINESE])
    assert read(kind, text.encode(encoding)) == read(kind, text)


@pytest.mark.parametrize("kind", KINDS)
def test_names_are_read_in_any_case_and_spacing(kind):
    spelt = {"title": "Job_Title" if kind == "jobfeed" else " Job Title ", "referencenumber": "referenceNumber"}
    jobs = [{spelt.get(name, name.upper()): value for name, value in one.items()} for one in JOBS]
    assert read(kind, written(kind, jobs)) == read(kind, written(kind, JOBS))


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("above", ["", "sep=;\n", 'Jobs, by title;;\n"Date:";2 March\n;;;\n\n', "Title\n"])
def test_a_table_has_any_delimiter_and_title_rows(delimiter, above):
    text = written("csv", JOBS, delimiter=delimiter)
    header = text.partition("\n")[0]
    found = read("csv", f"{above}{text}{delimiter * 7}\n{header}\nTotal: 3\n")
    assert (found.outcome, found.entries) == ("ok", read("csv", written("csv", JOBS)).entries)


def test_a_spreadsheets_serial_dates_and_hand_written_json_lines_are_read():
    assert read("csv", written("csv", [job(1, date="46083")])) == read("csv", written("csv", [job(1)]))
    text = written("jsonl", JOBS)
    assert read("jsonl", "// today's\n" + text.replace("}\n", "},\n")) == read("jsonl", text)


def test_fetch_names_a_column_or_a_whole_request():
    table = "Title,URL,API Link\nCook,/1,/api/1\n"
    assert only("csv", table, {"fetch": "api link"}).fetch == "http://127.0.0.1/api/1"
    front = {"fetch": {"url": "http://127.0.0.1/api", "form": {"ad": "{link}"}}}
    request = request_for(site_of("csv", front), only("csv", table, front).fetch)
    assert (request.url, request.body) == ("http://127.0.0.1/api", b"ad=http%3A%2F%2F127.0.0.1%2F1")


def test_rss_can_be_streamed():
    item = "<title>Cook</title><link>/1</link><description>In short.</description><c:encoded>In full.</c:encoded>"
    entry = only("jobfeed", f"<rss><channel><title>A</title><item>{item}</item></channel></rss>", {"items": "item"})
    assert (entry.link, entry.fields) == ("http://127.0.0.1/1", {"title": "Cook", "description": "In full."})


def test_untidy_xml_is_read():
    entry = only(
        "jobfeed",
        """<!-- <job> --><Source xmlns:a="x"><publisherurl>http://127.0.0.1/</publisherurl><job/>
        <Job id="1"><Title>R&D&nbsp;Cook \x0b</Title><a:company><![CDATA[A &amp; B]]></a:company>
        <jobtype>parttime</jobtype>
        <description><p>Cook.<br>Wash &amp; dry.</description><category>Food</category><category>Care</category>
        <url> http://127.0.0.1/j?a=1&b=2 </url><remotetype>Fully remote</remotetype></Job ></Source><!-- 3 ms -->""",
    )
    assert entry.link == "http://127.0.0.1/j?a=1&b=2"
    assert {name: value for name, value in entry.fields.items() if name != "description_html"} == {
        "title": "R&D Cook",
        "company": "A & B",
        "description": "Cook.\nWash & dry.",
        "category": "Food, Care",
        "employment_type": "parttime",
        "workplace_type": "remote",
    }


@pytest.mark.parametrize("kind", KINDS)
def test_rows_do_not_depend_on_where_the_pieces_end(kind, monkeypatch):
    def rows():
        reader = FeedReader(site_of(kind), Page(URL, b""), io.BytesIO(body))
        return list(reader.format.rows()), reader.format.cut

    text = written(kind, [one | {"description": one["description"][:50]} for one in JOBS])
    body = text.replace("</job>\n", "</job><!-- <job>x</job> -->\n").replace("\n", "\r\n").encode("utf-8-sig")
    whole = rows()
    assert (len(whole[0]), whole[1]) == (3, None)
    for size in range(4, 60):
        monkeypatch.setattr(feed_text, "_PIECE", size)
        assert rows() == whole, size


@pytest.mark.parametrize("kind", KINDS)
def test_a_cut_is_noticed_and_gives_no_part_of_an_ad(kind):
    text = written(kind, [one | {"description": "Cook, and\nwash."} for one in JOBS[:2]]).rstrip()
    whole = read(kind, text).entries
    for end in range(len(text)):
        found = read(kind, text[:end])
        # Between two rows of a table, and before the first letter of a last cell, nothing can tell.
        unseen = kind != "jobfeed" and re.search(r'(\}\n?|description\n|\."\n?|03-02,)\Z', text[:end])
        assert unseen or (found.outcome == "broken" and all(entry in whole for entry in found.entries)), text[:end]
    packed = gzip.compress(f"{text}\n".encode())
    assert {read(kind, packed[:end]).outcome for end in range(len(packed))} == {"broken"}


@pytest.mark.parametrize(
    ("kind", "row", "problem"),
    [
        ("jobfeed", "<job><title>Cook</titel></job>\n", "not well formed"),
        ("jobfeed", "<job><title>Cook</title>\n", "not well formed"),
        ("jsonl", '{"title": "Cook",\n', "not a JSON object"),
        ("csv", "Cook,J9,http://127.0.0.1/9,Acme, Inc,Perth,WA,today,Cook.\n", "9 cells, and the header has 8"),
    ],
)
def test_a_malformed_row_is_named_and_costs_no_other(kind, row, problem):
    text, second = written(kind, JOBS), written(kind, JOBS[:1]).removesuffix("</source>\n")
    found = read(kind, second + row + text[len(second) :])
    assert (found.outcome, len(found.entries)) == ("broken", 3)
    assert found.problem.startswith("row 2 (") and problem in found.problem


def test_a_stray_quote_that_swallows_rows_is_noticed():
    found = read("csv", 'title,url\n"Cook,/1\nBaker,/2\n"Big" Chef,/3\n"Head" Chef,/4\n')
    assert "a quote in it is not closed" in found.problem
    assert [entry.fields["title"] for entry in found.entries] == ["Head Chef"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "body", [b"", b"<html><title>Down</title></html>", b'[{"a": 1}]', b"PK\x03\x04", b"\x1f\x8b\x08" + b"x" * 99]
)
def test_what_is_no_feed_is_never_an_empty_one(kind, body):
    assert read(kind, body).outcome == "broken"


def test_an_empty_feed_is_told_from_one_whose_names_changed():
    for kind, body in (("jobfeed", written("jobfeed", [])), ("jobfeed", "<source/>"), ("csv", written("csv", []))):
        assert read(kind, body).outcome == "empty"
    renamed = written("jobfeed", JOBS[:1]).replace("job>", "vacancy>")
    assert "`items`" in read("jobfeed", renamed).problem
    assert only("jobfeed", renamed, {"items": "//vacancy"}).id == "J1"
    for inside in ('<job url="http://127.0.0.1/1"/>', "<error>Wrong key</error>"):
        assert read("jobfeed", f"<source>{inside}</source>").outcome == "broken"
    assert suggest(Page(URL, written("jobfeed", JOBS).encode())).site["frontpage"] == {"kind": "jobfeed"}
    assert "`link`" in read("csv", "title,address\nCook,http://127.0.0.1/1\n").problem


@pytest.mark.parametrize("kind", KINDS)
def test_limits(kind):
    assert "longer than the limit" in read(kind, written(kind, [job(1, description="a" * 2 * MAX_FEED_ROW)])).problem
    assert "max_size" in read(kind, gzip.compress(written(kind, JOBS * 9).encode()), max_size="5KB").problem


def test_other_names_are_mapped_and_the_usual_ones_still_count():
    front = {
        "link": {"select": "No.", "format": "http://127.0.0.1/{}"},
        "fields": {"title": "Post (EN)", "ward": "病房"},
    }
    entry = only("csv", "no.;post (en);病房;Salary Min;Salary Max;Currency\n7;Nurse;B;20000;25000;HKD\n", front)
    assert (entry.link, entry.fields) == (
        "http://127.0.0.1/7",
        {"title": "Nurse", "ward": "B", "salary": "HKD 20000 - 25000"},
    )
    line = '{"Link": "www.a.test/1", "company": {"name": "A"}, "location": {"city": "Perth"}, "x": {"t": "Cook"}}'
    entry = only("jsonl", line, {"fields": {"title": "json:x.t"}})
    assert (entry.link, entry.fields) == (
        "https://www.a.test/1",
        {"title": "Cook", "company": "A", "location": "Perth"},
    )


@pytest.mark.parametrize("link", ["n/a", "TBC", "file:///srv/1", "s3://bucket/1", "javascript:go(1)"])
def test_a_row_leads_only_to_a_web_address(link):
    assert [entry.id for entry in read("csv", written("csv", [job(1), job(2, url=link)])).entries] == ["J1"]


@pytest.mark.parametrize(
    ("definition", "problem"),
    [
        ({"start": "file:///srv/jobs.xml"}, "are for kind: jobfeed"),
        ({"start": "s3://bucket/jobs.xml", "frontpage": "sitemap"}, "are for kind: jobfeed"),
        ({"start": "file://jobs.csv", "frontpage": "csv"}, "whole path"),
        ({"start": "s3://key:secret@bucket/a", "frontpage": "csv"}, "s3://BUCKET/KEY"),
        ({"start": URL, "frontpage": {"kind": "csv", "next": "a"}}, 'Remove "next"'),
    ],
)
def test_a_definition_that_cannot_work_is_refused(definition, problem):
    with pytest.raises(BrokenFile, match=problem):
        site_from_mapping("partner", definition)


def test_atom_links_are_resolved_against_xml_base():
    atom = """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="http://127.0.0.2/a/"><link rel="next" href="p2"/>
    <entry><title>A</title><link href="1"/><content type="html" xml:base="c/">&lt;a href="d">Go&lt;/a></content></entry>
    <entry xml:base="b/"><title>B</title><link href="2"/></entry>
    <entry xml:base="b/"><title>C</title><link xml:base="../c/" href="3"/></entry></feed>"""
    site = site_of("feed")
    found = read_list(site, Cursor(site.starts[0]), Page(URL, atom.encode()))
    links = [*(entry.link for entry in found.entries), found.next.request.url]
    assert links == [f"http://127.0.0.2/a/{path}" for path in ("1", "b/2", "c/3", "p2")]
    assert 'href="http://127.0.0.2/a/c/d"' in found.entries[0].fields["description_html"]
