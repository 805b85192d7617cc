import json
import os
import subprocess
import sys

import pytest


@pytest.fixture
def run(tmp_path):
    (tmp_path / "regions" / "cn" / "conf").mkdir(parents=True)
    (tmp_path / "regions" / "cn" / "region.yaml").write_text("country: CN\ntimezone: Asia/Shanghai\n")
    places = {"FRESHCRAWL_HOME": str(tmp_path / "home"), "FRESHCRAWL_REGIONS": str(tmp_path / "regions")}

    def run(data, *options):
        command = [sys.executable, "-m", "crawler", "classify", "cn", *options]
        done = subprocess.run(command, input=data, capture_output=True, env=os.environ | places, check=False)
        return done.returncode, [json.loads(line) for line in done.stdout.splitlines()], done.stderr.decode()

    return run


def test_lines_come_back_with_their_fields_even_from_gbk(run):
    line = '{"id": 7, "location": "广东省深圳市", "posted": "昨天", "salary": 8000, "company": null}\r\n\r\n'
    status, (ad,), _ = run(line.encode("gbk"), "--now", "2026-03-10T01:00")
    assert status == 0
    assert (ad["id"], ad["location"], ad["company"]) == (7, "广东省深圳市", None)
    assert (ad["location_code"], ad["posted_at"], ad["salary_min"]) == ("440300", "2026-03-08T16:00:00Z", 8000)
    assert "explain" not in ad


def test_explain_names_the_alias_and_the_misses(run):
    _, (ad,), _ = run('{"location": "闸北", "posted": "置顶"}'.encode(), "--explain")
    assert ad["explain"]["location"] == '310106 by alias "闸北" in the built-in table'
    assert ad["unmatched"] == ["posted"]


def test_a_bad_line_is_named_and_the_others_are_classified(run):
    status, ads, errors = run(b'{"title": "cook"}\n{oops\n[1]\n{"title": "nurse"}\n')
    assert (status, [ad["category_code"] for ad in ads]) == (2, ["5120", "2221"])
    assert [line.split()[0] for line in errors.splitlines()] == ["<stdin>:2:", "<stdin>:3:"]


def test_an_indented_array_reads_like_lines(run):
    status, ads, _ = run(json.dumps([{"title": "cook"}, {"title": "nurse"}], indent=2).encode())
    assert (status, [ad["category_code"] for ad in ads]) == (0, ["5120", "2221"])


@pytest.mark.parametrize(
    "text",
    [
        '```json\n{"title": "cook"}\n{"title": "nurse"}\n```\n',
        '{"title": "cook",},\n{"title": "nurse", "salary": NaN},\n',
        '[\n  {"title": "cook"},\n  {"title": "nurse"},\n]\n',
        '{\n  "title": "cook"\n}\n{\n  "title": "nurse"\n}\n',
    ],
    ids=["fence", "commas and NaN", "comma in an array", "from jq"],
)
def test_json_reads_as_people_paste_and_pipe_it(run, text):
    status, ads, _ = run(text.encode())
    assert (status, [(ad["category_code"], ad.get("salary")) for ad in ads]) == (0, [("5120", None), ("2221", None)])


def test_a_comma_in_a_value_stays(run):
    _, (ad,), _ = run(rb'{"company": "a\",} b,]",}')
    assert ad["company"] == 'a",} b,]'


def test_a_broken_table_is_named(run, tmp_path):
    (tmp_path / "regions" / "cn" / "conf" / "shift.csv").write_text("id,parent\nA,B\n")
    status, _, errors = run(b"{}")
    assert status == 2
    assert 'shift.csv:2: unknown parent "B"' in errors


def test_a_bad_now_is_refused(run):
    status, ads, errors = run(b"{}", "--now", "soon")
    assert (status, ads) == (2, [])
    assert "ISO 8601" in errors
