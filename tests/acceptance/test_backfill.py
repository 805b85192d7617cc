"""Replays and crawl backfills, against boards that say what was requested."""

import shutil
import signal
from collections import Counter
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
import yaml

from crawler.backfill import records, replay
from crawler.backfill.compare import ReplayComparer
from crawler.config import clock
from crawler.config.bundled import bundled
from crawler.ops import backfill
from crawler.steps import runner
from crawler.storage.backfills import BackfillScope
from tests.support.stack import eventually
from tests.support.stored import segment_files

EVER = ("--from", "2000-01-01", "--to", "2100-01-01")
ALL_TIME = BackfillScope("replay", datetime(2000, 1, 1, tzinfo=UTC), datetime(2100, 1, 1, tzinfo=UTC))
EXTRACT = ("frontpage", "linkpage", "classify", "write_urls", "inject")
HONG_KONG = ZoneInfo("Asia/Hong_Kong")


def drive(region, scope=ALL_TIME, how=backfill.run):
    with runner.open_context(region.project.home, region.load(), "test") as context:
        return how(context, scope, lambda *_: None)


def record(region, scope=ALL_TIME):
    with runner.open_context(region.project.home, region.load(), "test") as context:
        records.record(context, scope)


def stored(project):
    rows = project.sql("SELECT url, state, fields, classified FROM ads LEFT JOIN contents ON ad_id = id")
    return {row.url: row for row in rows}


def revisions(project):
    return dict(project.sql("SELECT url, sent_revision FROM ads"))


def day(days_ago):
    return (clock.now() - timedelta(days=days_ago)).astimezone(HONG_KONG).date()


def test_a_replay_applies_mended_selectors_and_tables_with_no_request(project, board, region):
    region.add_site("jobs", board.definition(linkpage={"fields": {"salary": None, "category": ".gone"}}))
    older = board.post(1)[0]
    region.run_cycle()
    project.move_clock(timedelta(days=3))
    closed, unread, *paid = board.post(5, location="Moon Base")
    unpaid = board.post(1, salary=None, category=None)[0]
    board.route(unread.path, "<h1>Welder</h1><div class='text'>Join steel beams on site.</div>")
    region.configure(recheck="1h")
    region.run_cycle(*EXTRACT)
    board.close(closed)
    region.run_cycle(after=timedelta(hours=2))
    assert region.searchable_urls() == board.live_urls() - {unread.url}
    mended = {"fields": {"description": ["#body", ".text"]}}
    region.add_site("jobs", board.definition(linkpage=mended, frontpage={"fields": {"agency": "span.company"}}))
    region.write("conf/location.csv", "id,name,parent,aliases\nMOON,The Moon,,Moon Base\n")
    board.requests.clear()
    before, window = region.documents(), ("--from", day(1), "--to", day(0), "--mode", "replay")

    preview = project.json("backfill", "hk", *window, "--dry-run")

    assert (preview["ads"], preview["changed"], preview["failed"]) == (5, 5, 0)
    assert (preview["fields"]["salary"], preview["fields"]["agency"]) == (3, 5)
    assert region.documents() == before and project.sql("SELECT 1 FROM backfills") == []

    assert "5 changed" in project.cli("backfill", "hk", *window).stdout

    after = region.documents()
    assert set(after) == board.live_urls() and board.requests == []
    assert after[older.url] == before[older.url]
    assert after[unread.url]["description"] == "Join steel beams on site."
    assert "salary" not in after[unpaid.url]
    for ad in paid:
        document = after[ad.url]
        assert (document["salary"], document["agency"]) == (ad.fields["salary"], ad.fields["company"])
        assert document["location_code"] == "MOON"
        for kept in ("id", "first_seen", "fetched_at", "posted_at"):
            assert document[kept] == before[ad.url][kept]
    assert project.sql("SELECT 1 FROM cycles WHERE name LIKE 'backfill-%'")

    sent = revisions(project)
    assert drive(region).changed == 1  # the older ad
    assert [url for url, revision in revisions(project).items() if revision != sent[url]] == [older.url]
    region.configure(recheck="1d")
    assert region.run_cycle("frontpage")["frontpage"]["made_due"] == 0


def test_every_kind_of_site_replays_unchanged_and_then_takes_a_new_field(project, make_board, monkeypatch):
    region, example = project.region("cn", country="CN", timezone="Asia/Shanghai"), bundled("regions") / "cn"
    for folder in ("frontpage", "linkpage"):
        shutil.copytree(example / folder, region.folder / folder)
    monkeypatch.setenv("BOARD_KEY", "sesame-1234")
    boards = {style: make_board(style=style, per_page=3) for style in ("gbk", "api", "sitemap", "legacy", "plain")}
    sites = {style: board.definition() for style, board in boards.items()}
    sites["legacy"] = yaml.safe_load((example / "crawl/website.abacus.yaml").read_text(encoding="utf-8"))
    sites["legacy"]["start"] = boards["legacy"].url + "?key=${BOARD_KEY}"
    sites["api"]["start"] += "&key=${BOARD_KEY}"
    sites["plain"] = {"start": boards["plain"].url, "depth": 2}
    for name, board in boards.items():
        board.post(3 if name == "plain" else 5, **({"title": "Keeper of sesame-1234"} if name == "api" else {}))
        region.add_site(name, sites[name])
    region.run_cycle(*EXTRACT, "generate", "fetch", "generate", "fetch", "classify")
    before = stored(project)
    assert all(before[url].state == "live" for board in boards.values() for url in board.live_urls())
    for board in boards.values():
        board.stop()
    project.move_clock(timedelta(days=2))

    unchanged = drive(region, how=backfill.dry_run)

    assert (unchanged.ads, unchanged.changed, unchanged.problems) == (len(before), 0, [])

    for name, site in sites.items():
        section = site.setdefault("linkpage" if name in ("sitemap", "plain") else "frontpage", {})
        section.setdefault("fields", {})["source"] = {"const": name}
        region.add_site(name, site)
    record(region)
    assert region.run_cycle("classify")["classify"]["replayed"] == len(before)
    after = stored(project)
    for name, board in boards.items():
        for url in board.live_urls():
            assert after[url].fields == before[url].fields | {"source": name}
            assert after[url].classified == before[url].classified


def test_what_no_longer_reads_keeps_its_last_good_version_and_is_reported(project, make_board, board, region):
    other = make_board()
    lost = board.post(2, location="Moon Base")
    region.run_cycle(*EXTRACT)
    for file in segment_files(project):
        file.write_bytes(b"")
    region.add_site("other", other.definition())
    unreadable, nameless = other.post(2), board.post(1)[0]
    region.run_cycle()
    before = region.documents()
    region.add_site("other", other.definition(linkpage={"fields": {"description": ".typo"}}))
    region.add_site("jobs", board.definition(linkpage={"fields": {"company": ".typo"}}))
    table = region.write("conf/location.xml", "<codes><code id='MOON'")
    assert "location.xml:1" in project.cli("backfill", "hk", *EVER, "--mode", "replay", exits=1).stderr
    record(region)
    assert region.run_cycle("classify")["classify"]["replayed"] == 0
    table.write_text('<codes><code id="MOON" name="The Moon"><alias>Moon Base</alias></code></codes>')

    outcome = drive(region)

    assert (outcome.ads, outcome.failed) == (5, 5)
    reasons = {(problem.site, problem.ads): problem.message for problem in outcome.problems}
    assert ".typo" in reasons["other", 2] and "capture" in reasons["jobs", 2] and "company" in reasons["jobs", 1]
    after = region.documents()
    assert [after[ad.url]["location_code"] for ad in lost] == ["MOON", "MOON"]
    for ad in [*unreadable, nameless]:
        assert all(after[ad.url][name] == before[ad.url][name] for name in ("title", "company", "description"))


def test_a_replay_takes_the_newest_page_and_keeps_a_first_date_unless_it_can_do_better(project, board, region):
    board.validators = False
    definition = board.definition(frontpage={"fields": {"posted": None}})
    region.add_site("jobs", definition)
    relative, dated, redesigned = (board.post(posted=text)[0] for text in ("2 days ago", "3 days ago", "today"))
    region.run_cycle(*EXTRACT)
    first = stored(project)
    board.edit(relative, posted="1 hour ago")
    board.edit(dated, posted="2024-03-08")
    board.route(redesigned.path, "<h2>Crane driver</h2><article>Lift things.</article>")
    region.run_cycle("generate", "fetch", "classify", after=timedelta(days=2))
    definition["linkpage"]["fields"] |= {"title": ["h1", "h2"], "description": ["#body", "article"]}
    region.add_site("jobs", definition)

    for _ in range(2):
        record(region)
        region.run_cycle("classify")
        now = stored(project)
        assert now[relative.url] == first[relative.url]
        assert now[dated.url].classified["posted_at"] == "2024-03-07T16:00:00Z"
        assert now[redesigned.url].fields["title"] == "Crane driver"
        assert project.sql("SELECT 1 FROM captures WHERE role = 'failed'") == []


def test_a_replay_is_time_boxed_and_never_overwrites_what_a_live_cycle_wrote(project, board, region, monkeypatch):
    monkeypatch.setattr(replay, "ADS_AT_A_TIME", 4)
    ads = board.post(10)[::-1]
    region.run_cycle(*EXTRACT)
    region.add_site("jobs", board.definition(linkpage={"fields": {"heading": "h1"}}))
    record(region)
    read = ReplayComparer.of

    def read_then_lose_the_race(self, ids):
        monkeypatch.setattr(ReplayComparer, "of", read)
        versions = read(self, ids)
        board.edit(ads[1], title="Edited meanwhile")
        board.close(ads[2])
        project.sql("UPDATE crawldb SET due = 'epoch' WHERE url IN %s", (ads[1].url, ads[2].url))
        region.configure(background="1m")
        region.run_cycle("generate", "fetch")
        region.configure(background=0)
        return versions

    monkeypatch.setattr(ReplayComparer, "of", read_then_lose_the_race)
    region.configure(background=0)

    assert [region.run_cycle("classify")["classify"]["replayed"] for _ in range(4)] == [1, 4, 4, 0]

    now = stored(project)
    assert now[ads[2].url].state == "closed"
    assert [now[ad.url].fields["heading"] for ad in board.live_ads()] == [ad.title for ad in board.live_ads()]
    assert project.sql("SELECT done, total, finished_at IS NOT NULL AS over FROM backfills") == [(9, 9, True)]


def test_a_killed_replay_resumes_and_starts_over_only_if_the_files_changed(project, board, region, monkeypatch):
    monkeypatch.setattr(replay, "ADS_AT_A_TIME", 2)
    monkeypatch.setattr(backfill, "REPLAY_ROUND", timedelta(0))
    board.post(6)
    region.run_cycle(*EXTRACT)

    def run(until=None):
        seen = []

        def progress(done, _total):
            seen.append(done)
            if until and done >= until:
                raise KeyboardInterrupt

        with runner.open_context(project.home, region.load(), "test") as context:
            try:
                backfill.run(context, ALL_TIME, progress)
            except KeyboardInterrupt:
                assert region.run_cycle("write_urls").errors == {}
        return seen[0]

    assert run(until=2) == 0
    region.add_site("jobs", board.definition(linkpage={"fields": {"heading": "h1"}}))
    assert run(until=2) == 0
    assert run() >= 2
    assert {document["heading"] for document in region.documents().values()} == {ad.title for ad in board.ads}
    assert project.sql("SELECT done, changed FROM backfills") == [(6, 6)]


def test_recorded_intervals_merge_in_any_order_until_their_replay_begins(project, region):
    def interval(number):
        start = datetime(2026, 3, 8, tzinfo=UTC) + number * timedelta(minutes=5)
        return BackfillScope("replay", start, start + timedelta(minutes=5))

    with runner.open_context(project.home, region.load(), "test") as context:
        for number in [*range(0, 288, 2), *range(285, 0, -2), 5, 400]:
            records.record(context, interval(number))
    last = interval(287)
    window = (f"--from={last.starts.isoformat()}", f"--to={last.ends.isoformat()}")
    project.cli("backfill", *window, "--mode=replay", "--record-only", "hk")

    rows = project.sql("SELECT starts, ends FROM backfills ORDER BY starts")
    assert rows == [(interval(0).starts, last.ends), (interval(400).starts, interval(400).ends)]
    region.run_cycle("classify")
    record(region, interval(288))
    assert project.sql("SELECT starts FROM backfills WHERE finished_at IS NULL") == [(last.ends,)]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("--from 2026-02-30 --to 2026-03-01 --mode replay", '"2026-02-30" is not a date'),
        ("--from 2026-03-02 --to 2026-03-01 --mode replay", "must come before"),
        ("--from 2026-03-01 --to 2026-03-01 --mode replay --site job", 'Did you mean "jobs"'),
        ("--from 2026-03-01 --to 2026-03-01 --mode crawl --dry-run", "--dry-run goes with"),
    ],
)
def test_bad_usage_is_refused(project, region, arguments, complaint):
    assert complaint in project.cli("backfill", "hk", *arguments.split(), exits=2).stderr


def month_of_ads(board):
    """One ad a day, by its age in days."""
    return {age: board.post(published=clock.now() - timedelta(days=age))[0] for age in range(29, -1, -1)}


def test_a_crawl_takes_the_window_past_depth_and_survives_a_kill(project, make_board):
    region = project.region()
    dated, undated, down = (make_board(per_page=2) for _ in range(3))
    region.add_site("dated", dated.definition(depth=1))
    region.add_site("undated", undated.definition(depth=1, frontpage={"fields": {"posted": None}}))
    region.add_site("down", down.definition())
    down.fail_with(404, "list")
    ads = [month_of_ads(board) for board in (dated, undated)]
    arguments = ("backfill", "hk", "--from", day(15), "--to", day(10), "--mode", "crawl")
    dated.latency = 0.3
    with project.start(*arguments) as killed:
        eventually(lambda: len(dated.requested("list")) > 2, what="paging past depth")
        killed.send_signal(signal.SIGKILL)
    dated.latency = 0

    result = project.json(*arguments)

    wanted = [0, 1, *range(10, 16)]
    assert region.searchable_urls() == {by_age[age].url for by_age in ads for age in wanted}
    assert Counter(dated.requested("detail")) == {ads[0][age].path: 1 for age in wanted}
    assert "/jobs?page=12" not in dated.requested("list")
    assert result["changed"] == 12
    assert [(problem["site"], "404" in problem["message"]) for problem in result["problems"]] == [("down", True)]
    assert project.sql("SELECT finished_at IS NOT NULL AS over FROM backfills") == [(True,)]
    assert project.sql("SELECT 1 FROM arrivals") == []


def test_live_cycles_alone_finish_a_crawl_once_its_ads_are_downloaded(project, make_board):
    region, board = project.region(), make_board(per_page=5)
    region.add_site("jobs", board.definition(depth=1))
    ads = month_of_ads(board)
    project.cli("backfill", "hk", "--from", day(21), "--to", day(20), "--mode", "crawl", "--record-only")

    region.run_cycle("frontpage", "classify")
    assert project.sql("SELECT done, finished_at FROM backfills") == [(2, None)]
    region.run_cycle("linkpage", "classify")

    assert project.sql("SELECT changed FROM backfills WHERE finished_at IS NOT NULL") == [(2,)]
    assert set(stored(project)) == {ads[age].url for age in (*range(5), 20, 21)}
