"""A Web-Harvest site and a Nutch crawldb, in the real cycle."""

import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import yaml

from crawler.config.bundled import bundled
from crawler.demo.board import Board
from crawler.nutch.importer.dump import Dump
from tests.support.project import Project, wipe_solr

NUTCH = Path(__file__).parents[1] / "data" / "nutch"


@pytest.fixture
def migrated(tmp_path, monkeypatch, db_url, solr_url):
    monkeypatch.setenv("FRESHCRAWL_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("FRESHCRAWL_REGIONS", str(tmp_path / "regions"))
    monkeypatch.setenv("FRESHCRAWL_DB_URL", db_url)
    monkeypatch.setenv("FRESHCRAWL_SOLR_URL", solr_url)
    yield Project()
    wipe_solr(solr_url)


def test_the_example_configs_find_recheck_and_close_ads(migrated):
    example = bundled("regions") / "cn"
    region = migrated.region("cn", country="CN", timezone="Asia/Shanghai")
    for folder in ("frontpage", "linkpage"):
        shutil.copytree(example / folder, region.folder / folder)
    with Board("legacy", per_page=3) as board:
        definition = yaml.safe_load((example / "crawl/website.abacus.yaml").read_text(encoding="utf-8"))
        region.add_site("abacus", definition | {"start": board.url})
        edited, closed, *_ = board.post(10)
        region.run_until_idle()
        documents = region.documents()
        assert set(documents) == board.live_urls()
        for ad in board.ads:
            assert documents[ad.url].items() >= ad.fields.items()
        assert len(board.requested("detail")) == 10

        board.edit(edited, title="高级会计 & ${6*7}")
        board.close(closed, "text")
        board.post(8)
        region.run_cycle(after=timedelta(days=2))
        documents = region.documents()
        assert set(documents) == board.live_urls()
        assert documents[edited.url]["title"] == "高级会计 & ${6*7}"


def test_an_imported_crawldb_keeps_its_facts_and_its_due_times(migrated, tmp_path):
    with Board() as board:
        dump = tmp_path / "part-00000"
        dump.write_text((NUTCH / "readdb-dump.txt").read_text().replace("http://127.0.0.1:21081", board.origin))
        (tmp_path / "seeds.txt").write_text(f"{board.origin}/\tnutch.score=2.0\tregion=hk\n")
        migrated.move_clock(datetime(2026, 12, 25, 12, tzinfo=UTC) - datetime.now(UTC))
        region = migrated.region("hk")
        assert "crawldb: imported 10" in migrated.cli("import-nutch", tmp_path, "hk", "--crawldb-dump", dump).stdout

        region.run_cycle()
        assert board.requests == []
        (tmp_path / "ours").write_text(migrated.cli("readdb", "hk", "--dump").stdout)
        assert list(Dump(tmp_path / "ours").entries(UTC)) == list(Dump(dump).entries(UTC))

        region.run_cycle(after=timedelta(days=1))
        assert [hit.path for hit in board.requests] == ["/robots.txt", "/"]
