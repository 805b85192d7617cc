import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchmarks.classifier_accuracy import judge, report_accuracy
from crawler.classifier import check_tables
from crawler.classifier.categories import isco_tree
from tests.support.classifying import classify, region
from tests.support.shared_data import SHARED_DATA, needs_shared_data

FIELDS = ["title", "category", "location", "salary", "posted", "valid_through", "employment_type", "description"]
FIELDS += ["education", "experience"]
PIECES = [
    *"0123456789 ,.-/:+$%()~k万千年月日天前薪市区工十两٣²\n\x00\ud800",
    "000",
    "2026",
    "99999999999",
    " per ",
    "hour",
]
PIECES += [
    " ago",
    "Mar",
    "pm",
    "up to ",
    "北京",
    "朝阳",
    "Richmond",
    "VIC",
    "UK",
    "Central",
    " of ",
    "manager",
    "sales",
]
PIECES += ["chief ", " officer", " years", " experience", "degree", "today", "in ", '{"value":', "}", "[", "]"]
TEXT = st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=30)
quick = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))


@settings(quick, max_examples=400)
@given(st.sampled_from(["hk", "cn", "au", "nowhere"]), TEXT)
def test_any_text_gives_sound_fields(code, text):
    fields = classify(code, **dict.fromkeys(FIELDS, text)).fields
    json.dumps(fields, allow_nan=False)
    assert 0 < fields.get("salary_min", 0.001) <= fields.get("salary_max", 10**9)
    assert fields.get("category_code", "1") in isco_tree().names
    assert fields.get("location_code") in fields.get("location_path", [None])


@pytest.mark.timeout(60)
@settings(quick, max_examples=60)
@given(st.sampled_from(["cn", "au"]), st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join))
def test_endless_repetition_is_read_no_further_than_its_start(code, unit):
    long, longer = (dict.fromkeys(FIELDS, unit * times) for times in (30_000, 60_000))
    assert classify(code, **long).fields == classify(code, **longer).fields


@settings(quick, max_examples=150)
@given(st.integers(20, 300), st.integers(1, 100), st.sampled_from(["${}k - ${}k", "${},000 to ${},000 p.a.", "{}-{}K"]))
def test_a_range_survives_its_spelling(low, spread, spelling):
    fields = classify("au", salary=spelling.format(low, low + spread)).fields
    assert (fields["salary_min"], fields["salary_max"]) == (low * 1000, (low + spread) * 1000)


MARKUP = ["<codes>", "</codes>", '<code id="A"', ' parent="A"', "/>", ">", "</code>", "<alias>", "</alias>", "&", "A"]
CELLS = ["id,name,parent,aliases\n", "id;parent\n", "A", "B", ",", ";", "\n", '"', "|", "\x00", "extends=builtin\n"]


@settings(quick, max_examples=200)
@given(
    st.tuples(st.just("category.xml"), st.lists(st.sampled_from(MARKUP), max_size=12))
    | st.tuples(st.just("shift.csv"), st.lists(st.sampled_from(CELLS), max_size=16))
)
def test_any_table_file_gives_problems_inside_it(tmp_path, table):
    path = tmp_path / "conf" / table[0]
    path.parent.mkdir(exist_ok=True)
    text = "".join(table[1])
    path.write_text(text)
    problems = check_tables(region("hk", tmp_path))
    path.unlink()
    assert all(problem.file == path and 1 <= problem.line <= text.count("\n") + 1 for problem in problems)


@needs_shared_data
def test_real_strings_meet_the_accuracy_targets():
    assert report_accuracy(list(judge(SHARED_DATA / "strings")))
