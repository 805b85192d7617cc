"""The one-shot crawl and the readers, against what Nutch 1.2 gave for the same site."""

import json
import re
from datetime import UTC
from pathlib import Path

import pytest

from crawler.nutch.importer.dump import Dump
from tests.support.website import Website

NUTCH = Path(__file__).parents[1] / "data" / "nutch"
SECTIONS = ["Content", "Crawl Generate", "Crawl Fetch", "Crawl Parse", "ParseData", "ParseText"]


@pytest.fixture
def web(tmp_path, monkeypatch):
    (tmp_path / "urls").mkdir()
    monkeypatch.chdir(tmp_path)
    with Website() as website:
        yield website


def only_the_home(monkeypatch, folder):
    for name in ("REGIONS", "DB_URL", "SOLR_URL"):
        monkeypatch.delenv(f"FRESHCRAWL_{name}")
    monkeypatch.setenv("FRESHCRAWL_HOME", str(folder))


def facts(text, tmp_path):
    (tmp_path / "dump").write_text(text, encoding="utf-8")
    return {one.url: one for one in Dump(tmp_path / "dump").entries(UTC)}


def links(dump):
    blocks = re.findall(r"(\S+)\tInlinks:\n((?: fromUrl: .*\n)+)", dump)
    return {(url.partition("#")[0], line) for url, lines in blocks for line in lines.splitlines()}


def labels(text):
    """Of the lines of Nutch's layout."""
    return set(re.findall(r"^ *([A-Za-z][A-Za-z ]*:+)(?: |$)", text, re.MULTILINE))


def test_the_crawl_finds_what_nutch_found_and_the_readers_show_it(project, web, tmp_path, monkeypatch, solr_url):
    def nutch(name):
        return (NUTCH / name).read_text(encoding="utf-8").replace("http://127.0.0.1:21081", web.origin)

    web.serve_folder(NUTCH / "site")
    (tmp_path / "urls/seeds.txt").write_text(nutch("seeds.txt"))
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf/regex-urlfilter.txt").write_text("-[?*!@=]\n+.\n")
    monkeypatch.delenv("FRESHCRAWL_SOLR_URL")
    flags = ("-dir", "out", "-depth", 4, "-topN", 50, "-threads", 1, "-delay", 0, "-solr", f"{solr_url}/nutch")
    assert "freshcrawl readdb crawl --stats" in project.cli("crawl", "urls", *flags).stdout
    monkeypatch.setenv("FRESHCRAWL_SOLR_URL", solr_url)
    only_the_home(monkeypatch, tmp_path / "out")
    hits = web.take_hits()
    assert len(hits) == len(set(hits)) == 9

    ours, theirs = (
        facts(project.cli("readdb", "crawl", "-dump").stdout, tmp_path),
        facts(nutch("readdb-dump.txt"), tmp_path),
    )
    assert list(ours) == list(theirs)
    assert [one.signature for one in ours.values()] == [one.signature for one in theirs.values()]
    [copy] = [url for url in ours if ours[url].status != theirs[url].status]
    twins = {f"{web.origin}/jobs/1.html", f"{web.origin}/jobs/1-copy.html"}
    assert (ours[copy].status, copy in twins) == ("db_duplicate", True)
    differing = web.paths(url for url in ours if ours[url].score != pytest.approx(theirs[url].score))
    assert differing == {"/", "/about/", "/about/contact.html"}
    assert links(project.cli("readlinkdb", "crawl", "-dump").stdout) == links(nutch("readlinkdb-dump.txt"))

    documents = {doc["url"]: doc for doc in map(json.loads, project.cli("export", "crawl").stdout.splitlines())}
    indexed = [line.split("\t") for line in nutch("index-after-dedup.tsv").splitlines()]
    assert sorted(doc["title"] for doc in documents.values()) == sorted(row[1] for row in indexed)
    assert documents.keys() - twins == {row[0] for row in indexed} - twins
    assert web.paths(doc["url"] for doc in project.json("search", "工程师")["docs"]) == {"/", "/jobs/3.html"}

    stats = project.cli("readdb", "crawl", "-stats").stdout
    assert labels(stats.replace("\t", " ")) == labels(nutch("readdb-stats.txt").replace("\t", " "))
    assert "TOTAL urls:\t10\n" in stats
    assert "status 7 (db_duplicate):\t1\n" in stats
    nurse = f"{web.origin}/jobs/2.html"
    assert project.cli("readlinkdb", "crawl", "-url", nurse).stdout.endswith(nutch("readlinkdb-url.txt"))

    got, expected = project.cli("readseg", "crawl", "-get", nurse).stdout, nutch("readseg-get.txt")
    assert re.findall(r"^(.+)::$", got, re.MULTILINE) == SECTIONS
    assert labels(got) == labels(expected)
    same = re.findall(r"^(?:<|url|Title|Outlinks|  outlink|Ward|Status: (?:1|33|success)|Score).*\n", expected, re.M)
    assert [line for line in same if line not in got] == []

    dump = project.cli("readseg", "crawl", "-dump", "-nofetch", "-noparsetext").stdout
    assert "<h1>软件工程师</h1>" in dump
    assert dump.count("Status: 67 (linked)") == 15
    assert "fetch_success" not in dump
    assert "ParseText::" not in dump
    rows = project.json("readseg", "crawl", "-list")
    assert [sum(row[column] for row in rows) for column in ("generated", "fetched", "parsed")] == [9, 9, 7]


def test_a_second_run_continues_and_a_second_home_keeps_apart(project, web, tmp_path):
    web.page("/", "/a", "/b", "/c")
    web.page("/a", "/deep")
    web.page("/b", text="\x1b[2J\x9b31m\u202e")
    web.reply("/c", b"\x89PNG\r\n\x1a\n\0\x1b", headers={"Content-Type": "image/png"})
    (tmp_path / "urls/seeds.txt").write_text(f"{web.origin}/\tnutch.fetchInterval=3600\tnote=\x1b[1m\n")
    assert (
        "URLs left within the depth: 1." in project.cli("crawl", "urls", "--depth", 2, "--topN", 2, "--delay", 0).stdout
    )
    first = web.take_hits()
    assert len(first) == 3
    assert "in the region crawl: 3." in project.cli("crawl", "urls").stdout
    assert sorted(first + web.take_hits()) == ["/", "/a", "/b", "/c"]

    (tmp_path / "urls/seeds.txt").write_text(f"{web.origin}/a\tnutch.fetchInterval=0\n")
    assert "in the region crawl2: 1." in project.cli("crawl", "urls", "--dir", "two", "--depth", 1, "--delay", 0).stdout
    assert web.take_hits() == ["/a"]

    with pytest.MonkeyPatch.context() as patch:
        only_the_home(patch, tmp_path / "crawl")
        shown = [
            ("readseg", "crawl", "--dump"),
            ("readseg", "crawl", "--dump", "--json"),
            ("readdb", "crawl", "--dump"),
        ]
        text, lines, entries = (project.cli(*args).stdout for args in shown)
        assert not re.search("[\x00\x1b\x9b\u202e]", text + lines + entries)
        assert "(10 bytes that are not text)" in text
        assert any("\x1b[2J\x9b31m" in json.loads(line)["content"].get("text", "") for line in lines.splitlines())

        newest = max((tmp_path / "crawl/segments").rglob("*.gz"))
        newest.write_bytes(newest.read_bytes()[:-30])
        done = project.cli("readseg", "crawl", "--dump", exits=1)
        assert newest.name in done.stderr
        assert f"URL:: {web.origin}/\n" in done.stdout


@pytest.mark.parametrize(
    ("seeds", "rules", "flags", "message"),
    [
        ("# none\n", "+.", (), "holds no seeds"),
        ("example\n", "+.", (), "seeds.txt:1: this is not a URL"),
        ("http://127.0.0.1:9/\n", "+(", (), "conf/regex-urlfilter.txt:1:"),
        ("http://127.0.0.1:9/\n", "+.", ("--delay", "soon"), "--delay takes a time"),
    ],
)
def test_bad_input_is_refused_before_anything_is_made(project, web, tmp_path, seeds, rules, flags, message):
    (tmp_path / "urls/seeds.txt").write_text(seeds)
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf/regex-urlfilter.txt").write_text(rules)
    assert message in project.cli("crawl", "urls", *flags, exits=2).stderr
    assert not (tmp_path / "crawl").exists()
