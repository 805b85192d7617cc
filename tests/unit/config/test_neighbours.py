"""What lies beside and around the files that `check` reads."""

from crawler.authoring.checks import region_problems
from crawler.classifier.tablefiles import load_tables
from crawler.config.home import Home
from crawler.config.regions import load_region


def test_nutchs_files_in_conf_are_not_taken_for_code_tables(tmp_path):
    for name in ("regex-normalize.xml", "nutch-site.xml", "my table.xml"):
        (tmp_path / name).write_text("<regex-normalize/>")
    assert [problem.file.name for problem in load_tables(tmp_path, lambda _: None)[1]] == ["my table.xml"]


def test_a_table_pasted_with_its_code_fence_gains_no_code(tmp_path):
    (tmp_path / "shift.csv").write_text("```csv\nid,name\nDAY,Day shift\n```\n")
    assert [code.id for code in load_tables(tmp_path, lambda _: None)[0]["shift"].codes] == ["DAY"]


def test_check_finds_a_hook_beside_its_definition(tmp_path):
    crawl = tmp_path / "regions" / "hk" / "crawl"
    crawl.mkdir(parents=True)
    (crawl.parent / "region.yaml").write_text("country: HK")
    (crawl / "unwrapping.py").write_text("def unwrap(page):\n    return page.body\n")
    for name, function in (("sound", "unwrap"), ("misspelt", "unwarp")):
        (crawl / f"website.{name}.yaml").write_text(f"start: http://127.0.0.1:9/\nhook: unwrapping:{function}")
    problems = region_problems(load_region(Home(tmp_path / "home", tmp_path / "regions"), "hk"), {})
    assert [(problem.file.name, problem.line) for problem in problems] == [("website.misspelt.yaml", 2)]
