"""Solr follows Postgres: through a reindex, and after harm that serving_index repairs and doctor names."""

import threading
from datetime import timedelta

import pytest

from crawler.cycle.counts import Counts
from crawler.ops import doctor, serving
from crawler.publishing.publisher import Publisher
from crawler.publishing.reindex import reindex
from crawler.steps import runner
from crawler.storage.migrations import open_database
from crawler.storage.solr.collections import Solr, SolrError
from tests.support.project import wipe_solr
from tests.support.stored import segment_files

UP_TO_THE_MERGE = runner.ALL_STEPS[:-1]


@pytest.fixture
def solr(project):
    with Solr(project.home.solr_url) as client:
        yield client


def serve(project):
    counts = Counts()
    with open_database(project.home.db_url) as db:
        for context in serving.stored_contexts(project.home, db):
            counts.update(serving.serve(context))
    return counts.total


def rebuild(region, progress=lambda _: None):
    with runner.open_context(region.project.home, region.load(), "test") as context:
        return reindex(context, Counts(), progress)


def troubles(project):
    """The machine's own disk is no part of the tests."""
    findings = doctor.examine(project.home)
    return [f"{one.level}: {one.message}" for one in findings if one.level != "ok" and one.subject != "disk"]


def test_serving_index_repairs_each_harm_that_doctor_names(project, board, region, solr):
    board.post(6)
    region.run_cycle(*UP_TO_THE_MERGE)
    assert serve(project)["batches_merged"] == 1
    documents = region.documents()
    assert set(documents) == board.live_urls() and troubles(project) == [] and serve(project) == {}
    (collection,), (deleted, altered, *_) = solr.collections(), documents.values()

    solr.delete(collection, [deleted["id"]])
    solr.add(collection, [{"id": altered["id"], "title": "Not ours"}, {"id": "stray"}, {"id": "987654"}])
    solr.commit(collection)
    solr.set_alias("jobs", [])
    assert [("alias" in text, "7 documents" in text) for text in troubles(project)] == [(True, False), (False, True)]
    assert serve(project) == {"added": 2, "repaired": 2, "strays_deleted": 2}
    assert region.documents() == documents and solr.count("jobs") == 6 and troubles(project) == []

    wipe_solr(project.home.solr_url)
    assert "freshcrawl reindex hk" in project.cli("doctor", exits=1).stdout
    region.folder.rename(region.folder.with_name(".away"))
    serve(project)
    assert region.documents() == documents and solr.count("jobs") == 6 and troubles(project) == []

    file = max(segment_files(project), key=lambda file: file.stat().st_size)
    data = file.read_bytes()
    file.write_bytes(data[:100] + bytes(20) + data[120:])
    (finding,) = troubles(project)
    assert finding.startswith("fault: 1 stored pages") and file.name in finding
    file.write_bytes(data)
    assert project.json("doctor")["ok"]


def test_an_ad_whose_record_a_crash_lost_stays_searchable(project, board, region, monkeypatch):
    board.post(2)
    region.run_cycle()
    board.post(2)
    with monkeypatch.context() as crash:
        crash.setattr(Publisher, "record", lambda *_: 1 / 0)
        assert region.run_cycle(may_fail=True).errors.keys() == {"merge_index"}
    project.sql("UPDATE batches SET state = 'built'")

    serve(project)

    assert region.searchable_urls() == board.live_urls() and troubles(project) == []


def test_a_reindex_lets_cycles_through_and_no_search_fails_or_shrinks(project, board, region, solr):
    edited, closed, *_ = board.post(8)
    region.run_cycle()
    (old,), totals, over = solr.collections(), [], threading.Event()

    def search():
        with Solr(project.home.solr_url) as searcher:
            while not over.wait(0.05):
                try:
                    totals.extend(searcher.count(alias) for alias in ("jobs", "jobs_hk"))
                except SolrError:
                    totals.append(-1)

    def while_filling(_):
        if closed.closed:
            return
        board.edit(edited, title="Edited during the reindex")
        board.close(closed)
        board.post(3)
        region.run_cycle(after=timedelta(days=2))
        assert region.searchable_urls() == board.live_urls()
        assert serve(project) == {} and len(solr.collections()) == 2
        board.post(1)
        region.run_cycle(*UP_TO_THE_MERGE)

    searching = threading.Thread(target=search)
    searching.start()
    try:
        assert rebuild(region, while_filling) == 11
    finally:
        over.set()
        searching.join()

    assert totals == sorted(totals) and (totals[0], totals[-1]) == (8, 11)
    assert region.searchable_urls() == board.live_urls()
    assert region.documents()[edited.url]["title"] == "Edited during the reindex"
    assert old not in solr.collections() and troubles(project) == [] and serve(project) == {}


def test_a_killed_reindex_leaves_nothing_for_long(project, board, region, solr):
    board.post(3)
    region.run_cycle()
    live = solr.collections()

    def die(_):
        raise SystemExit

    with pytest.raises(SystemExit):
        rebuild(region, die)

    assert region.searchable_urls() == board.live_urls()
    assert ["left behind" in text for text in troubles(project)] == [True]
    assert serve(project) == {"collections_dropped": 1} and solr.collections() == live


def test_after_a_restore_a_region_stays_searchable_while_another_is_reindexed(project, board, region, solr):
    other = project.region("au")
    other.add_site("jobs", board.definition())
    board.post(2)
    region.run_cycle()
    other.run_cycle()
    project.sql("UPDATE regions SET collection = 'jobs_' || code || '.dropped_since_the_backup'")

    assert "2 documents" in project.cli("reindex", "hk").stdout

    assert solr.count("jobs") == 4 and len(solr.collections()) == 2


def test_a_second_database_takes_an_alias_only_by_reindex_and_drops_nothing(project, board, region, solr):
    board.post(3)
    region.run_cycle()
    theirs = solr.aliases()
    project.sql("UPDATE installation SET id = 'another'; UPDATE regions SET collection = NULL")
    board.post()

    assert "another database made" in region.run_cycle(may_fail=True).errors["merge_index"]
    assert solr.aliases() == theirs and solr.collections() == theirs["jobs"]

    project.region("cn").run_cycle()
    assert set(solr.aliases()["jobs"]) == set(solr.collections()) and solr.count("jobs") == 3

    rebuild(region)
    assert region.searchable_urls() == board.live_urls() and solr.count("jobs") == 4
    project.cli("forget", "hk", "--yes")
    assert theirs["jobs"][0] in solr.collections()


def test_doctor_names_each_server_that_is_down_and_a_full_disk(project, monkeypatch):
    from crawler.stack.network import free_ports

    (port,) = free_ports(1)
    monkeypatch.setenv("FRESHCRAWL_SOLR_URL", f"http://user:hunter22@127.0.0.1:{port}/solr")
    monkeypatch.setenv("FRESHCRAWL_DB_URL", f"postgresql://user:hunter22@127.0.0.1:{port}/none")
    monkeypatch.setattr(doctor, "DISK_LOW", 2**70)
    monkeypatch.setattr(doctor, "DISK_FULL", 2**70)

    findings = list(doctor.examine(project.home))

    assert [one.subject for one in findings if one.level == "fault"] == ["disk", "Solr", "Postgres"]
    assert "hunter22" not in repr(findings)
