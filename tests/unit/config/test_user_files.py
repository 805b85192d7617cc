"""Text files, seed lists and the env file, as people save them."""

import subprocess
import sys
from datetime import timedelta

import pytest

from crawler.config.envfile import read_env
from crawler.config.errors import BrokenFile, Problem
from crawler.config.home import DEFAULT_DEMO_PORT
from crawler.config.seeds import Seed, read_seeds, seed_files
from crawler.config.textfile import MAX_LINE_LENGTH, read_lines, read_text

TRADITIONAL = ["香港", "中環", "地點", "薪金：", "九龍灣", "軟件工程師", "深水埗", "已截止申請", "職位"]
SIMPLIFIED = ["北京", "上海", "职位", "薪资", "浦东新区", "软件工程师", "该职位已下线", "成都", "闵行"]
# Alone in a file, these bytes of GBK pass for UTF-8 or Windows-1252.
TOO_SHORT_FOR_GBK = ["职位", "職位", "九龍灣"]
WESTERN = ["Café", "Zürich – €50", "it’s “new”", "£5 at 20°C", "Größe", "ação"]


@pytest.mark.parametrize(
    ("encoding", "samples"),
    [
        *((name, ["中環 é"]) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        ("utf-8", [*WESTERN, "Kāʻanapali", "Москва", "Αθήνα", "Łódź", "תל אביב"]),
        ("gbk", [word for word in SIMPLIFIED + TRADITIONAL if word not in TOO_SHORT_FOR_GBK]),
        ("gbk", [f"香港{word}" for word in TOO_SHORT_FOR_GBK]),
        ("big5hkscs", TRADITIONAL),
        ("cp1252", WESTERN),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_any_encoding_and_line_ending_reads_alike(project, encoding, samples, ending):
    for sample in samples:
        file = project.write("file", f"name: {sample}{ending}x: 1{ending}".encode(encoding))
        assert read_text(file) == f"name: {sample}\nx: 1\n"
        assert list(read_lines(file)) == [f"name: {sample}", "x: 1"]


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "big5hkscs", "utf-16"])
def test_the_first_chinese_line_may_come_megabytes_in(project, encoding):
    lines = [*(f"http://a.hk/jobs/{number}" for number in range(150_000)), "http://a.hk/軟件工程師"]
    file = project.write("file", "\n".join(lines).encode(encoding))
    assert list(read_lines(file)) == read_text(file).split("\n") == lines


def test_a_file_of_plain_ascii_does_not_load_the_detector(project):
    script = (
        "import pathlib, sys; from crawler.config.textfile import read_text;"
        "print(read_text(pathlib.Path(sys.argv[1])), 'chardet' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, project.write("file", "a")], text=True) == "a False\n"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"x" * 101, "larger than the limit"),
        (b"PK\3\4\0\0\0\0", "not a text file"),
        (b"id,name\nHK-CW,Central and Western\0\n", ":2: this line holds a NUL byte"),
        (b"PK\3\4\0\0\x81\x8d", "not a text file"),
        ("香港九龍新界\n".encode() + b"caf\xe9\n", ":2: this line is in another encoding"),
        ("Zürich\n".encode("utf-8-sig") + b"caf\xe9\n", ":2: this line is in another encoding"),
    ],
)
def test_an_unreadable_file_is_refused_with_the_cause(project, content, words):
    with pytest.raises(BrokenFile, match=words):
        read_text(project.write("file", content), limit=100)


@pytest.mark.parametrize("separator", ["\t", "  ", ",", ";", "\t\t"])
def test_seed_fields(project, separator):
    line = separator.join(["http://a.hk/a,b", "nutch.score=2.5", "nutch.fetchInterval=60", "k=a=b"])
    assert list(read_seeds(project.write("seeds", f"# ours\n\n {line}\n"))) == [
        Seed("http://a.hk/a,b", 2.5, timedelta(seconds=60), False, {"k": "a=b"}, 3)
    ]


def test_seed_lists_as_people_write_them(project):
    lines = [
        "URL",
        '"http://a.hk/1"',
        "http://a.hk/2  # main",
        "${BOARD}/3\tnutch.fetchInterval.fixed=5",
        "HTTP://a.hk/招聘",
    ]
    seeds = list(read_seeds(project.write("seeds", "\r\n".join(lines).encode("gbk"))))
    assert [seed.url for seed in seeds] == ["http://a.hk/1", "http://a.hk/2", "${BOARD}/3", "HTTP://a.hk/招聘"]
    assert (seeds[2].fixed, seeds[2].interval) == (True, timedelta(seconds=5))


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_a_spreadsheets_empty_cells_are_no_part_of_a_seed(project, separator, encoding):
    text = "url||\r\nhttp://a.hk/招聘||\r\n||\r\nhttp://b.hk/|nutch.score=2|\r\n".replace("|", separator)
    seeds = read_seeds(project.write("seeds", text.encode(encoding)))
    assert [seed[:2] for seed in seeds] == [("http://a.hk/招聘", None), ("http://b.hk/", 2)]


@pytest.mark.parametrize(
    ("line", "warnings"),
    [
        ("http://a.hk/ http://b.hk/", [False]),
        ("http://a.hk/,http://b.hk/", [False]),
        ("http://a.hk/jobs main board", [True]),
        ("http://a.hk/go?to=a,http://b.hk/", []),
    ],
)
def test_more_than_a_url_on_a_line_does_not_pass_in_silence(project, line, warnings):
    items = read_seeds(project.write("seeds", line))
    assert [item.warning for item in items if isinstance(item, Problem)] == warnings


def test_a_stray_nul_in_a_seed_list_is_named_at_its_line(project):
    (problem,) = read_seeds(project.write("seeds", "http://a.hk/\nhttp://b.hk/\0\n"))
    assert (problem.line, "NUL" in problem.message) == (2, True)


def test_a_comment_after_a_filter_rule_warns(project):
    project.write("conf/regex-urlfilter.txt", "-gif$  # images\n-[?#]\n+.\n")
    assert [(problem.line, problem.warning) for problem in project.region().problems] == [(1, True)]


def test_odd_spaces_in_a_selector_are_spaces_outside_its_quotes(project):
    site = project.site("start: http://a.hk/\nfrontpage:\n  items: ul\xa0li\u3000a[title='x\xa0y']\n")
    assert site.frontpage.items == ("ul li a[title='x\xa0y']",)


def test_a_bad_seed_line_costs_no_other(project):
    items = list(read_seeds(project.write("seeds", "www.a.hk\nhttp://a.hk/\tnutch.score=nan\nhttp://b.hk/")))
    assert [(item.line, item.warning) for item in items if isinstance(item, Problem)] == [(1, False), (2, True)]
    assert [item[:2] for item in items if isinstance(item, Seed)] == [("http://a.hk/", None), ("http://b.hk/", None)]


def test_an_endless_line_is_refused(project):
    seed, problem = read_seeds(project.write("seeds", "http://a.hk/\n" + "x" * 2 * MAX_LINE_LENGTH))
    assert (seed.url, problem.line) == ("http://a.hk/", 2)


def test_a_seed_folder_holds_more_than_seed_lists(project):
    for name in ("b.txt", "sub/a", ".DS_Store", "b.txt~", "README.md", "_SUCCESS"):
        project.write(f"urls/{name}", "")
    assert [file.name for file in seed_files(project.folder / "urls")] == ["b.txt", "a"]


def test_the_env_file_lies_under_the_environment(project, monkeypatch):
    lines = [
        "# keys",
        "export FC_A=1",
        "FC_B = 'x # y' # why",
        'FC_C="a\\"b"',
        "FC_D=p#q$r # why",
        "FC_E=file",
        "FC_F=file",
    ]
    project.home.env_file.write_bytes("\r\n".join(lines).encode("utf-16"))
    monkeypatch.setenv("FC_E", "shell")
    monkeypatch.setenv("FC_F", "")
    values = [project.home.variables()[f"FC_{letter}"] for letter in "ABCDEF"]
    assert values == ["1", "x # y", 'a"b', "p#q$r", "shell", "file"]


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("set A=1", "1"),
        ("A: http://a.hk/?q=1", "http://a.hk/?q=1"),
        ("A=", ""),
        ("A= # later", ""),
        ("A=#1", "#1"),
        ("A=${HOME}/$USER", "${HOME}/$USER"),
        ('A="${HOME}"', "${HOME}"),
        ("A=“it's # here” # why", "it's # here"),
        ("A=‘x’", "x"),
        (r"A=C:\new\table", r"C:\new\table"),
        (r'A="C:\new\table"', r"C:\new\table"),
        (r"A='\\server\new\'", "\\\\server\\new\\"),
        (r'A="p\$\"\\q"', r'p$"\q'),
        ('A="Job Search" <jobs@a.hk> # why', '"Job Search" <jobs@a.hk>'),
        ("A='tis", "'tis"),
    ],
)
def test_env_lines_as_people_write_them(project, line, value):
    assert read_env(project.write("env", f"{line}\nB='2'\n")) == ({"A": value, "B": "2"}, [])


def test_a_skipped_env_line_is_named_by_its_number(project):
    values, problems = read_env(project.write("env", "# keys\n\nTOKEN\n\n\nmy key=1\nA=1\n"))
    assert values == {"A": "1"}
    assert [(problem.line, problem.warning) for problem in problems] == [(3, True), (6, True)]


def test_the_demo_port_is_known_before_and_after_up(project):
    assert project.home.setting("FRESHCRAWL_DEMO_PORT") == str(DEFAULT_DEMO_PORT)
    project.home.stack_file.write_text('{"demo_port": 4321}')
    assert project.home.setting("FRESHCRAWL_DEMO_PORT") == "4321"
