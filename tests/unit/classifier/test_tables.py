import pytest

from crawler.classifier import check_tables, load_classifier
from tests.support.classifying import noon, region

SHIFTS = "id,name,parent,aliases\nN,Night,,夜班|graveyard\nNL,Late night,N,通宵\nD,Day,,日班\n"


@pytest.fixture
def conf(tmp_path):
    (tmp_path / "conf").mkdir()
    return tmp_path / "conf"


def classify(conf, code="hk", **fields):
    classifier = load_classifier(region(code, conf.parent))
    assert [problem for problem in classifier.problems if not problem.warning] == []
    return classifier.classify(fields, noon(code))


def test_a_table_replaces_the_builtin_one(conf):
    (conf / "location.xml").write_text(
        '<codes><code id="A" name="All"/><code id="Z 1" name="Zone" parent="A"><alias>中環</alias></code></codes>',
        "utf-8",
    )
    found = classify(conf, location="香港中环").fields
    assert [found[f"location_{part}"] for part in ("code", "path", "names")] == ["Z 1", ["A", "Z 1"], ["All", "Zone"]]
    assert classify(conf, location="Mong Kok").unmatched == (("location", "Mong Kok"),)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("location.xml", '<codes extends="builtin"><code id="HK-TP"><alias>Science Park</alias></code></codes>'),
        ("location.csv", "# extends=builtin\nid,aliases\nHK-TP,Science Park\n"),
    ],
)
def test_an_extension_wins_and_keeps_the_rest(conf, name, text):
    (conf / name).write_text(text)
    result = classify(conf, location="Science Park")
    assert result.fields["location_names"] == ["New Territories", "Tai Po"]
    assert name in result.reasons["location"]
    assert classify(conf, location="Mong Kok").fields["location_code"] == "HK-YTM"


def test_an_extension_settles_a_namesake_but_context_still_counts(conf):
    (conf / "location.csv").write_text("extends=builtin\nid,aliases\nAU-VIC-RICHMOND,Richmond\n")
    assert classify(conf, "au", location="Richmond").fields["location_code"] == "AU-VIC-RICHMOND"
    assert classify(conf, "au", location="Richmond NSW").fields["location_code"] == "AU-NSW-RICHMOND"


def test_a_category_table_reads_the_category_then_the_title(conf):
    (conf / "category.csv").write_text("id,name,aliases\nIT,Computing,C++\nMUS,Music,C#\n")
    assert classify(conf, title="C# tutor", category="Computing").fields["category_code"] == "IT"
    assert classify(conf, title="C# tutor").fields["category_code"] == "MUS"
    assert classify(conf, title="Plumber").fields == {}


def test_an_extended_category_table_falls_back_on_isco(conf):
    (conf / "category.xml").write_text('<codes extends="builtin"><code id="2512"><alias>ninja</alias></code></codes>')
    assert classify(conf, title="Code Ninja").fields["category_path"] == ["2", "25", "251", "2512"]
    assert classify(conf, title="Plumber").fields["category_code"] == "7126"


def test_any_field_can_have_a_table(conf):
    (conf / "shift.csv").write_text(SHIFTS, "utf-8")
    codes = [classify(conf, shift=text).fields.get("shift_code") for text in ("Night", "夜班，通宵", "d", "Nightly")]
    assert codes == ["N", "NL", "D", None]


@pytest.mark.parametrize(
    "saved",
    [
        SHIFTS.encode("utf-8-sig"),
        SHIFTS.encode("gbk"),
        SHIFTS.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        SHIFTS.replace(",", ";").encode(),
        ("sep=;\n" + SHIFTS.replace(",", " ; ")).encode(),
        ("Our shifts,,,\n\n" + SHIFTS.replace("id,name,parent,aliases", "ID,Name,Parent,ALIASES") + ",,,\n").encode(),
        "aliases,note,id\n通宵,new,NL\n".encode(),
    ],
)
def test_a_csv_reads_however_it_was_saved(conf, saved):
    (conf / "shift.csv").write_bytes(saved)
    assert classify(conf, shift="通宵").fields == {"shift_code": "NL"}


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-8-sig"])
def test_xml_reads_whatever_it_declares(conf, encoding):
    text = '\n<?xml version="1.0" encoding="GB2312"?>\n<codes><code id="N"><alias>\n 夜班\n</alias></code></codes>'
    (conf / "shift.xml").write_text(text, encoding)
    assert classify(conf, shift="夜班").fields == {"shift_code": "N"}


@pytest.mark.parametrize(
    ("name", "text", "line", "words"),
    [
        ("x.csv", "id,name,parent\nTOP,,\nB,,TPO\n", 3, 'unknown parent "TPO" of "B". Did you mean "TOP"?'),
        ("x.csv", "id,name,parent\nA,,B\nB,,A\n", 2, "cycle: A > B > A"),
        ("x.csv", "id,name,parent\nA,,A\n", 2, "cycle: A > A"),
        ("x.csv", "id,aliases\nA,中環\n\nB,中环\n", 4, 'clashes with "A" on line 2'),
        ("x.csv", "id,name\nA,a\nA,b\n", 3, "already on line 2"),
        ("x.csv", "id,name\n,a\n", 2, "no id"),
        ("x.csv", "A,a\nB,b\n", 1, "no header row"),
        ("x.csv", "id,name,aliasses\nA,a,b\n", 1, 'Did you mean "aliases"?'),
        ("x.csv", "id,aliases\nA,one,two\n", 2, "more cells than columns"),
        ("x.csv", 'id,name\nA,"open\nB,b\n', 2, "quote is left open"),
        ("x.xml", '<codes>\n<code id="A" name="R & D"/></codes>', 2, "&amp;"),
        ("x.xml", '<codes>\n<code id="A" parnet="B"/></codes>', 2, 'Did you mean "parent"?'),
        ("x.xml", '<codes><code id="A">\n<alais>a</alais></code></codes>', 2, "<alais>"),
        ("x.xml", '<!DOCTYPE codes [<!ENTITY a "b">]><codes/>', 1, "entities are not allowed"),
        ("x.xml", "<codes>" + '<code id="A">' * 100, 1, "nest more than"),
        ("x.xml", '<codes extends="builtin"><code id="A"/></codes>', 1, "no built-in table"),
        ("location.xml", '<codes extends="builtin">\n<code id="hk-cw"/></codes>', 2, 'Did you mean "HK-CW"?'),
        ("location.csv", "extends=builtin\nid,parent\nHK-HKI,HK-CW\n", 3, "cycle"),
    ],
)
def test_a_fault_is_reported_once_at_its_line(conf, name, text, line, words):
    (conf / name).write_text(text, "utf-8")
    (problem,) = check_tables(region("hk", conf.parent))
    assert (problem.file.name, problem.line, problem.warning) == (name, line, False)
    assert words in problem.message


def test_namesakes_under_different_parents_only_warn(conf):
    (conf / "location.csv").write_text("id,name,parent,aliases\nN,North,,\nS,South,,\nA,,N,Bay\nB,,S,Bay\n")
    assert [problem.warning for problem in check_tables(region("hk", conf.parent))] == [True]
    assert classify(conf, location="Bay, South").fields["location_code"] == "B"
    assert classify(conf, location="Bay").fields == {}


def test_a_broken_table_leaves_the_builtin_one_working(conf):
    (conf / "location.xml").write_text("<codes>")
    classifier = load_classifier(region("hk", conf.parent))
    assert len(classifier.problems) == 1
    assert classifier.classify({"location": "Central"}, noon("hk")).fields["location_code"] == "HK-CW"


def test_two_tables_for_one_field_are_a_fault_and_lock_files_are_not(conf):
    for name in ("shift.csv", "shift.xml", "~$shift.csv", "regex-urlfilter.txt"):
        (conf / name).write_text(SHIFTS, "utf-8")
    assert [problem.file.name for problem in check_tables(region("hk", conf.parent))] == ["shift.xml"]


def test_a_table_saved_in_a_format_that_is_not_read_warns(conf):
    for name in ("location.xlsx", "category.csv.txt", "shift.xlsx", "shift.csv", "~$location.xlsx", "stopwords.txt"):
        (conf / name).write_text(SHIFTS, "utf-8")
    problems = check_tables(region("hk", conf.parent))
    assert [(problem.file.name, problem.warning) for problem in problems] == [
        ("category.csv.txt", True),
        ("location.xlsx", True),
    ]
