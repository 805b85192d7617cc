"""Only a cycle changes ads."""

import shutil
from datetime import timedelta

import pytest

from tests.support import operations
from tests.support.lifecycle import live_urls

TABLES = ("regions", "sites", "site_hosts", "lists", "ads", "ad_keys", "crawldb", "work", "downloads")
REPLAY = ("backfill", "hk", "--from", "2000-01-01", "--to", "2100-01-01", "--mode", "replay", "--dry-run")


def rows(project, tables=TABLES):
    return {table: project.sql(f"SELECT t::text FROM {table} t ORDER BY 1") for table in tables}


@pytest.fixture
def draft(project, board, make_board, region, tmp_path, monkeypatch):
    """A copy of the crawled region's files, in which commands now run."""
    other = make_board()
    other.post_copy(board.post(3)[0])
    region.add_site("other", other.definition(priority=-1))
    region.run_cycle()
    shutil.copytree(project.home.regions, tmp_path / "draft")
    monkeypatch.setenv("FRESHCRAWL_REGIONS", str(tmp_path / "draft"))
    (tmp_path / "draft/hk/conf").mkdir()
    (tmp_path / "draft/hk/conf/regex-urlfilter.txt").write_text("-.\n")
    return tmp_path / "draft"


def test_reports_on_draft_files_leave_production_as_it_is(project, draft):
    (draft / "hk/crawl/website.other.yaml").unlink()
    (draft / "hk/region.yaml").write_text("country: HK\nfreshness: 1h\nrecheck: 1s\ndelay: 9s\n")
    before = rows(project)

    [hk] = project.json("freshness", exits=1)["regions"]
    project.start("plan", "hk").communicate()
    with operations.dashboard(type(project)().home) as dashboard:
        assert "its file is missing" in dashboard.text("regions/hk")

    assert (hk["target_s"], [site["state"] for site in hk["sites"]]) == (3600, ["ok", "breached"])
    assert rows(project) == before


@pytest.mark.parametrize("command", [REPLAY, ("serving-index",), ("reindex", "hk")], ids=lambda command: command[0])
def test_no_other_command_applies_a_draft_filter(project, board, region, draft, command):
    live = live_urls(project)
    project.cli(*command)
    assert live_urls(project) == live
    region.run_cycle()
    assert region.searchable_urls() == board.live_urls()


def test_a_site_or_region_that_only_a_report_saw_leaves_no_trace(project, region, draft):
    shutil.copy(draft / "hk/crawl/website.jobs.yaml", draft / "hk/crawl/website.idea.yaml")
    shutil.copytree(draft / "hk", draft / "mo")
    assert len(project.json("freshness")["regions"]) == 2

    region.run_cycle(after=timedelta(minutes=5))
    operations.send_alerts(project)

    assert {code: set(found["sites"]) for code, found in operations.report(project).items()} == {
        "hk": {"jobs", "other"}
    }
    assert project.sql("SELECT 1 FROM alerts") == []
