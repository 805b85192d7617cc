"""init and check."""

import sys

import pytest

from crawler.authoring.preview import run_preview
from crawler.authoring.saved import save
from crawler.cli.main import main
from crawler.extraction.records import Page

START = "start: http://a.hk/\n"


@pytest.fixture
def freshcrawl(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["freshcrawl", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def test_a_new_project_passes_check(freshcrawl, tmp_path, monkeypatch):
    code, _, errors = freshcrawl("check")
    assert code == 2 and "freshcrawl init" in errors
    assert freshcrawl("init", "my project")[0] == 0
    monkeypatch.chdir(tmp_path / "my project")
    code, out, errors = freshcrawl("check")
    assert (code, errors) == (0, "")
    assert [line.partition(",")[0] for line in out.splitlines()] == ["au: ok", "cn: ok", "hk: ok", "sg: ok"]


def test_init_leaves_an_existing_region_as_it_is(freshcrawl, project):
    mine = project.write("region.yaml", "name: Mine")
    assert "Wrote au, cn, sg, _shared to" in freshcrawl("init")[1]
    assert (list(project.folder.iterdir()), mine.read_text()) == ([mine], "name: Mine")
    assert "Nothing was changed" in freshcrawl("init")[1]
    assert freshcrawl("init", str(mine))[0] == 2


def test_check_reports_every_kind_of_file(freshcrawl, project):
    project.write("../au/region.yaml", "name: x\nevry: 5m")
    project.write("crawl/website.a.yaml", START + "depth: x")
    project.write("crawl/website.b.yaml", START + "\nhook: no_such_module:fix")
    project.write("crawl/website.c.yaml", START + "hook: json:loads")
    project.write("crawl/website.d.yaml", START + "frontpage: {harvest: list.xml, items: //job}")
    project.write("frontpage/list.xml", "<config>\n<database/></config>")
    project.write("conf/regex-urlfilter.txt", "+.\nx")
    project.write("conf/regex-normalize.xml", "<a>")
    project.write("conf/location.xml", "<codes>\n<code id=></codes>")
    project.write("urls/seeds.txt", "http://a.hk/\nwww.a.hk\n${FC_UNSET}/x\nhttp://a b/")
    code, out, errors = freshcrawl("check")
    assert code == 2
    faults = [line for line in errors.splitlines() if ": warning: " not in line]
    assert sorted(line.partition(": ")[0].removeprefix("regions/") for line in faults) == [
        "au/region.yaml:2",
        "hk/conf/location.xml:2",
        "hk/conf/regex-normalize.xml:1",
        "hk/conf/regex-urlfilter.txt:2",
        "hk/crawl/website.a.yaml:2",
        "hk/crawl/website.b.yaml:3",
        "hk/frontpage/list.xml:2",
        *(f"hk/urls/seeds.txt:{line}" for line in (2, 3, 4)),
    ]
    assert out.startswith("au: 1 error, sites not checked\nhk: 9 errors, ") and out.endswith(" 4 sites\n")


def test_check_tests_a_definition_against_its_saved_pages(freshcrawl, project):
    definition = START + "linkpage: false\nfrontpage:\n  items: li\n  fields: {title: a}"
    site = project.site(definition)
    save(site, run_preview(site, lambda request: Page(request.url, b"<li><a href=/1>Welder</a>"), 1))
    assert freshcrawl("check") == (0, "hk: ok, 1 site\n", "")
    project.site(definition.replace("title: a", "title: b"))
    code, _, errors = freshcrawl("check")
    assert code == 2 and errors.startswith("regions/hk/crawl/website.a.yaml:5: ")


def test_warnings_pass_and_long_runs_of_them_are_cut_short(freshcrawl, project):
    project.write("../au/region.yaml", "evry: 5m")
    project.write("conf/regex-urlfilter.txt", "-[?]\n+.")
    project.write("urls/seeds.txt", "".join(f"http://a.hk/?id={n}\n" for n in range(100)))
    code, _, errors = freshcrawl("check", "hk")
    assert (code, len(errors.splitlines())) == (0, 21)
    assert "regex-urlfilter.txt:1: -[?]" in errors and "80 more" in errors


def test_without_the_extra_init_leaves_out_the_example_that_needs_it(freshcrawl, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "saxonche", None)
    assert freshcrawl("init")[0] == 0
    assert not list(tmp_path.rglob("*abacus*")) and list(tmp_path.rglob("website.lotus.yaml"))
    assert freshcrawl("check")[0] == 0
