"""`freshcrawl add`, against employers on loopback. It needs no servers."""

import csv
import json
import shutil
from base64 import b64encode
from contextlib import ExitStack

import pytest
import yaml

from crawler.config.regions import load_region
from tests.support.employers import Employer, employer, home_page, iframe
from tests.support.project import Project
from tests.support.website import Website


@pytest.fixture
def region(tmp_path, monkeypatch):
    monkeypatch.setenv("FRESHCRAWL_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("FRESHCRAWL_REGIONS", str(tmp_path / "regions"))
    return Project().region()


def test_a_sheet_becomes_sites_and_a_rerun_does_only_what_is_left(region, tmp_path):
    with ExitStack() as stack:
        first, second, third, barred = websites = [stack.enter_context(Website()) for _ in range(4)]
        employer(home_page).serve(first)
        employer(iframe).serve(second)
        employer(home_page).serve(barred)
        barred.reply("/robots.txt", "User-agent: *\nDisallow: /\n")
        mine = region.add_site("mine", "start: http://127.0.0.1:9/\n")
        lines = [f"{first.origin};Kestrel ${{HOME}} Ltd;", f"{second.host};;second", f"{third.origin};;third", "=1+1;;"]
        lines += [f"{first.origin}/;;", f"{first.origin}/news;;mine", f"{barred.origin};;"]
        sheet = region.write("employers.csv", "\n".join(["URL;Company;Name", *lines]))

        rows = region.project.json("add", "hk", sheet, "--report", tmp_path / "report.csv")["sites"]
        assert [row["url"] for row in rows] == [line.partition(";")[0] for line in lines]
        assert [(row["name"], row["status"]) for row in rows] == [
            ("kestrel-home-ltd", "ready"),
            ("second", "ready"),
            *[(None, "failed")] * 2,
            ("kestrel-home-ltd", "ready"),
            *[(None, "failed")] * 2,
        ]
        assert "robots.txt" in rows[-1]["reason"]
        assert barred.take_hits() == []
        assert mine.read_text() == "start: http://127.0.0.1:9/\n"
        with (tmp_path / "report.csv").open(encoding="utf-8-sig") as text:
            assert [row["url"] for row in csv.DictReader(text)][2:4] == [third.origin, "'=1+1"]
        site = load_region(region.project.home, "hk").sites["kestrel-home-ltd"]
        assert site.company == "Kestrel ${HOME} Ltd"
        assert (
            yaml.safe_load(site.file.read_text()).items()
            >= {"scan": "auto", "repair": "auto", "unlisted": "3d"}.items()
        )

        employer(home_page).serve(third)
        for website in websites:
            website.take_hits()
        assert "4 ready, 0 to review, 3 failed" in region.project.cli("add", "hk", sheet).stdout
        assert first.hits == second.hits == []


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_javascript_shell_is_tried_in_the_browser(region):
    made = Employer(1, path="/app")
    script = f"document.getElementById('root').innerHTML = atob({json.dumps(b64encode(made.rows().encode()).decode())})"
    made.pages["/app"] = f'<html><body><div id="root"></div><script>{script}</script></body></html>'
    with Website() as website:
        [row] = region.project.json("add", "hk", made.serve(website))["sites"]
    assert row["status"] == "ready", row["reason"]
    assert load_region(region.project.home, "hk").sites[row["name"]].render
