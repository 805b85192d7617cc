"""What an earlier release stored becomes today's: the rows through a migration, the collections through a rebuild."""

import io
import json
import shutil
import subprocess
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from crawler.config import fields
from crawler.config.bundled import bundled
from crawler.config.errors import FreshcrawlError
from crawler.ops import serving
from crawler.publishing import publisher
from crawler.storage.db import Database
from crawler.storage.migrations import migrate, open_database
from crawler.storage.solr import configset
from crawler.storage.solr.collections import Solr, SolrError
from crawler.storage.solr.search import Query, export, search

TESTS = Path(__file__).parents[1]


def test_sentences_that_were_state_become_states_and_causes(project):
    with Database(project.home.db_url) as db:
        db.run("migrations.create_table")
        for version, file in enumerate(sorted(Path(bundled("sql"), "migrations").glob("000[1-3]*")), 1):
            db.script(file.read_text(encoding="utf-8"))
            db.run("migrations.record", version=version, name=file.stem)
    stored = [
        ("closed", "its valid_through has passed", True, None),
        ("closed", "it is the same page as the ad first seen at http://a.hk/", True, None),
        ("closed", "HTTP 404", False, None),
        ("closed", "HTTP 410", True, None),
        ("filtered", "a backfill found it, and it was not posted in that backfill's window", False, None),
        ("set_aside", "the classifier failed: boom", False, None),
        ("live", "Solr rejected it: too long", False, 1),
        ("live", "Solr rejected it: too long", False, 2),
    ]
    for number, (state, reason, closed, sent) in enumerate(stored):
        project.sql(
            "INSERT INTO ads (id, site_id, state, reason, url, link, first_seen, backlog, listed, absent, failures,"
            " closed_at, revision, sent_revision)"
            " VALUES (%s, 1, %s, %s, '', '', now(), false, '{}', false, 0, CASE WHEN %s THEN now() END, 2, %s)",
            *(number, state, reason, closed, sent),
        )

    migrate(project.home.db_url)

    assert project.sql("SELECT state, cause, reason IS NOT NULL AS told FROM ads ORDER BY id") == [
        ("closed", "valid_through", True),
        ("merged", "same_page", True),
        ("purged", None, True),
        ("closed", None, True),
        ("filtered", "outside_window", True),
        ("set_aside", "classifier_failed", True),
        ("live", "rejected", True),
        ("live", None, False),
    ]


@pytest.fixture
def outdated(board, region, monkeypatch):
    """A collection from a release that had no field `category_path`."""
    with monkeypatch.context() as earlier:
        earlier.setattr(configset, "FIELDS", [field for field in fields.FIELDS if field.name != "category_path"])
        configset.configset.cache_clear()
        board.post(5)
        region.run_cycle()
    configset.configset.cache_clear()


def test_an_outdated_collection_serves_until_serving_index_has_replaced_it(project, board, region, outdated):
    board.post(2)
    project.cli("run", "hk")
    before = region.documents()
    assert set(before) == board.live_urls() and project.json("search")["total"] == 7
    assert not any("category_path" in document for document in before.values())
    totals, over = set(), threading.Event()

    def search():
        with Solr(project.home.solr_url) as searcher:
            while not over.wait(0.05):
                try:
                    totals.add(searcher.count("jobs"))
                except SolrError:
                    totals.add(-1)

    searching = threading.Thread(target=search)
    searching.start()
    try:
        project.cli("serving-index")
    finally:
        over.set()
        searching.join()

    after = region.documents()
    assert totals == {7} and any("category_path" in document for document in after.values())
    assert all(after[url].items() >= document.items() for url, document in before.items())
    with Solr(project.home.solr_url) as solr:
        [collection] = solr.collections()
        project.cli("serving-index")
        assert solr.collections() == [collection] and not solr.is_outdated(collection)


def load_format_1(project, monkeypatch):
    """Its rows, and its documents in a collection with the first release's schema. Returns those documents."""
    stored = TESTS / "stored_homes/format-1"
    load = ["psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-f", stored / "freshcrawl.sql", project.home.db_url]
    subprocess.run(load, check=True, capture_output=True)
    shutil.copytree(stored / "segments", project.home.segments)
    shutil.copytree(stored / "regions", project.home.regions)
    archive, released = io.BytesIO(), TESTS / "data/released/configset"
    with zipfile.ZipFile(io.BytesIO(configset.configset().archive)) as new, zipfile.ZipFile(archive, "w") as old:
        for name in new.namelist():
            old.writestr(name, (released / name).read_bytes() if (released / name).exists() else new.read(name))
    [(name,)], revisions = (
        project.sql("SELECT collection FROM regions"),
        dict(project.sql("SELECT id, revision FROM ads")),
    )
    docs = json.loads((stored / "documents.json").read_bytes())
    with monkeypatch.context() as earlier, Solr(project.home.solr_url) as solr:
        earlier.setattr(configset, "configset", lambda: configset.Configset("released", archive.getvalue()))
        solr.create(name)
        assert solr.add(name, [doc | {"_revision_": revisions[int(doc["id"])]} for doc in docs]) == {}
        solr.commit(name)
        solr.set_alias("jobs_hk", [name]), solr.set_alias("jobs", [name])
    return docs


def test_a_home_of_format_1_gains_the_new_schema_while_searches_go_on(project, board, postgres_programs, monkeypatch):
    docs, solr_url = load_format_1(project, monkeypatch), project.home.solr_url
    # A second region has the new schema from the start, so the alias `jobs` spans both.
    other = project.region("au", country="AU")
    other.add_site("jobs", board.definition())
    board.post(2)
    other.run_cycle()
    queries = [
        Query(),
        Query("developer"),
        Query("Kowloon"),
        Query("Central", "hk"),
        Query(location="HK-HKI", sort="salary"),
    ]
    least = [search(solr_url, query).total for query in queries]
    assert least[0] == len(docs) + 2 and all(least)
    with pytest.raises(FreshcrawlError, match="new Solr schema"):
        search(solr_url, Query(near=("22.3,114.2",)))
    rounds, over = [], threading.Event()

    def keep_searching():
        while not over.wait(0.05):
            rounds.append([search(solr_url, query).total for query in queries])

    with ThreadPoolExecutor() as pool:
        searching = pool.submit(keep_searching)
        try:
            project.cli("serving-index")
        finally:
            over.set()
        searching.result()

    assert len(rounds) > 3 and all(
        total >= first for totals in rounds for total, first in zip(totals, least, strict=True)
    )
    assert search(solr_url, Query("香港", "hk")).total == sum("location_code" in doc for doc in docs)
    assert search(solr_url, Query(region="hk")).facets["company"]
    project.cli("backfill", "hk", "--mode", "replay", "--from", "2020-01-01", "--to", "2040-01-01")
    assert search(solr_url, Query(region="hk", near=("22.3,114.2",))).total > 0
    assert all("<p>" in doc["description_html"] for doc in export(solr_url, "hk"))


def test_a_rebuild_goes_on_where_its_time_ran_out_while_cycles_run(project, board, region, outdated, monkeypatch):
    monkeypatch.setattr(publisher, "DOCUMENTS_AT_A_TIME", 3)

    def serve():
        with open_database(project.home.db_url) as db:
            [context] = serving.stored_contexts(project.home, db)
            return serving.serve(context, deadline=0).total

    assert serve() == {"rebuilt": 3}
    board.post(1)
    region.run_cycle()
    assert serve() == {"rebuilt": 3}
    assert serve()["collections_upgraded"] == 1
    assert region.searchable_urls() == board.live_urls() and serve() == {}
