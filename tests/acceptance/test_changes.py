"""The change feed. The model-based and fault tests have a reader too."""

import json
import threading
from datetime import timedelta

import pytest

from crawler.config import clock
from crawler.publishing import changes, publisher
from crawler.storage import feed
from crawler.storage.migrations import open_database
from tests.support.feed import FeedReader


def told(lines):
    return [(line["op"], line["doc"]["url"] if line["doc"] else line["cause"]) for line in lines]


def test_a_reader_hears_of_each_change_once(project, board, make_board, region, monkeypatch):
    region.configure(recheck=0, sweep=0)
    other = make_board()
    region.add_site("other", other.definition(priority=-1))
    edited, closed, *_ = board.post(5)
    copy = other.post_copy(closed)
    region.run_cycle()
    reader = FeedReader(project)
    assert [line["op"] for line in reader.check(region)] == ["new"] * 5
    ids = {url: doc["id"] for url, doc in region.documents().items()}

    region.run_cycle(after=timedelta(days=2))
    project.cli("reindex", "hk")
    assert reader.check(region) == []

    board.edit(edited, title="Head Welder")
    board.close(closed)
    region.run_cycle()
    lines = reader.check(region)
    assert sorted(told(lines[:2])) == [("new", copy.url), ("updated", edited.url)]
    assert told(lines[2:]) == [("closed", "gone")]
    assert (lines[2]["id"], lines[2]["replaced_by"]) == (ids[closed.url], region.documents()[copy.url]["id"])
    seen = project.sql("SELECT cursor, op, id, doc FROM changes ORDER BY cursor DESC LIMIT 3")[::-1]
    assert seen == [(line["cursor"], line["op"], line["id"], line["doc"]) for line in lines]
    [(cycle,)] = project.sql("SELECT name FROM cycles ORDER BY id DESC LIMIT 1")
    with open_database(project.home.db_url) as db:
        assert feed.of_cycle(db, "hk", cycle) == feed.CycleChanges(1, 1, 1, reader.cursor)

    # A second reader stops in the middle of the searchable ads, and some of those change.
    monkeypatch.setattr(changes, "ROWS_AT_A_TIME", 2)
    late = FeedReader(project, "hk")
    late.apply(json.loads(project.cli("changes").stdout.splitlines()[0]))
    board.reopen(closed)
    board.edit(edited, title="Chief Welder")
    region.run_cycle()
    assert ("closed", "duplicate") in told(late.check(region))

    project.cli("forget", "hk", "--yes")
    assert told(late.check()) == [("closed", "forgotten")] * 5
    assert project.sql("SELECT 1 FROM feed_documents") == []


def test_a_kill_after_the_commit_loses_no_line(project, board, region, monkeypatch):
    region.run_cycle()
    board.post(2)
    with monkeypatch.context() as killed:
        killed.setattr(publisher.Publisher, "record", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            region.run_cycle()
    reader = FeedReader(project)
    assert len(region.documents()) == 2 and reader.read() == []
    region.run_cycle()
    assert len(reader.check(region)) == 2


def test_a_region_that_commits_second_is_never_seen_first(project):
    def publish(db, region, ad_id):
        feed.stage(db, region, [version := feed.Version.of({"id": str(ad_id)})])
        feed.append(db, region, {ad_id: version.digest}, clock.now())

    def second():
        with open_database(project.home.db_url) as db, db.writing("au") as tx:
            publish(tx, "au", 2)

    reader, other = FeedReader(project), threading.Thread(target=second)
    with open_database(project.home.db_url) as db, db.writing("hk") as tx:
        publish(tx, "hk", 1)
        other.start()
        other.join(0.5)
        assert reader.read() == []
    other.join()
    assert [line["id"] for line in reader.read()] == ["1", "2"]


def test_old_changes_expire_and_a_cursor_that_missed_them_is_refused(project, board, region):
    region.configure(retention="10d", recheck=0)
    edited, closed, _ = board.post(3)
    region.run_cycle()
    behind, current = FeedReader(project), FeedReader(project)
    behind.read()
    board.edit(edited, title="Head Welder")
    board.close(closed)
    region.run_cycle()
    current.read()
    region.run_cycle(after=timedelta(days=11))

    assert "too old" in project.cli("changes", "--after", behind.cursor, exits=1).stderr
    assert "unknown" in project.cli("changes", "--after", "9" * 16, exits=1).stderr
    assert "not a cursor" in project.cli("changes", "--after", "", exits=2).stderr
    assert "no region" in project.cli("changes", "--region", "hq", exits=2).stderr
    assert current.check(region) == [] and len(FeedReader(project).check(region)) == 2
    assert len(project.sql("SELECT 1 FROM feed")) == len(project.sql("SELECT 1 FROM feed_documents")) == 2

    with project.start("changes", "--after", current.cursor, "--follow") as following:
        try:
            [new] = board.post(1)
            region.run_cycle()
            assert json.loads(following.stdout.readline())["doc"]["url"] == new.url
        finally:
            following.kill()
