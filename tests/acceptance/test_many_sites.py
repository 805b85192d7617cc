"""Many small sites: each gets its turn, a fault stays with its site, and what has not changed costs next to nothing."""

import json
import os
from collections import Counter
from datetime import timedelta

import pytest

from crawler.config import regions
from crawler.demo.server import Reply
from crawler.sources import turns
from crawler.steps import runner
from crawler.storage.locks import Worker
from tests.support import operations
from tests.support.scans import READ, live_urls

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
CYCLE = 5 * MINUTE
CRAWL = (*READ, "write_urls", "inject", "generate", "fetch")
ROWS = {"items": "li", "link": "a::attr(href)", "fields": {"title": "a"}}


class Employers:
    """Small sites on one host, as on a hiring system."""

    def __init__(self, board, region):
        self.board, self.region = board, region
        self.ads, self.status = {}, {}

    def add(self, prefix, count, ads=1, **keys):
        names = [f"{prefix}{number:02}" for number in range(count)]
        for name in names:
            self.ads[name] = []
            self.post(name, ads)
            start = self.board.route(f"/{name}", lambda _, name=name: self._list(name))
            site = {"start": start, "frontpage": ROWS, "linkpage": {"fields": {"description": "p"}}}
            self.region.add_site(name, site | keys)
        return names

    def post(self, name, count=1):
        for number in range(len(self.ads[name]), len(self.ads[name]) + count):
            self.ads[name].insert(0, path := f"/{name}/{number}")
            self.board.route(path, f"<p>Weld part {number} for {name}.</p>")

    def _list(self, name):
        return Reply(
            "".join(f"<li><a href={path}>Job {path}</a>" for path in self.ads[name]), self.status.get(name, 200)
        )

    def asked(self, detail=False):
        """By site, since the last call."""
        paths = [hit.path[1:] for hit in self.board.requests if hit.kind == "other"]
        self.board.requests.clear()
        return Counter(path.partition("/")[0] for path in paths if ("/" in path) == detail)


@pytest.fixture
def employers(project, board):
    return Employers(board, project.region())


def count(project, table):
    return project.sql(f"SELECT count(*) FROM {table}")[0][0]


def test_sites_with_a_bad_token_back_off_alone(project, employers):
    region, healthy = employers.region, employers.add("good", 20)
    region.run_cycle("frontpage")
    employers.status = dict.fromkeys(employers.add("bad", 40), 403)
    tries = Counter()
    for _ in range(9):
        employers.asked()
        region.run_cycle("frontpage", after=CYCLE)
        tries += (asked := employers.asked())
        assert asked.keys() >= set(healthy)
    assert 4 <= tries["bad00"] <= 6
    employers.status = {}
    region.run_cycle("frontpage", after=15 * MINUTE)
    assert len(employers.asked()) == 60


def test_failures_across_healthy_sites_back_off_the_host(project, employers):
    names = employers.add("site", 30)
    employers.region.run_cycle("frontpage")
    employers.asked()
    employers.status = dict.fromkeys(names, 501)
    employers.region.run_cycle("frontpage", after=CYCLE)
    assert 8 <= len(employers.asked()) <= 12


def test_sites_take_turns_at_rechecks_that_the_pace_cannot_serve(project, employers):
    region, names = employers.region, employers.add("site", 12, ads=5)
    region.run_cycle(*CRAWL)
    region.configure(delay="100ms", background="600ms")
    project.move_clock(DAY)
    employers.asked()
    served = Counter()
    while served.total() < 24:
        region.run_cycle("generate", "fetch")
        served += employers.asked(detail=True)
    assert max(served.values()) - min(served[name] for name in names) <= 1


def test_new_ads_of_all_hosts_come_before_any_backlog(project, make_board, monkeypatch):
    monkeypatch.setattr(turns, "HOSTS_AT_ONCE", 2)
    region, boards = project.region(), [make_board(per_page=2) for _ in range(5)]
    for number, board in enumerate(boards):
        board.post(10)
        region.add_site(f"site{number}", board.definition())
    region.run_cycle("frontpage")
    new = {board: board.post()[0] for board in boards}
    region.run_cycle("frontpage", "linkpage")
    hits = [(hit, board) for board in boards for hit in board.requests if hit.kind == "detail"]
    fresh = [hit.arrived for hit, board in hits if hit.path == new[board].path]
    backlog = [hit.arrived for hit, _ in hits if int(hit.path.rpartition("/")[2]) <= 6]
    assert (len(fresh), len(backlog)) == (5, 30) and max(fresh) < min(backlog)


def test_connections_bound_the_sockets_to_a_host_of_many_sites(employers, board):
    sockets = []
    board.on_request = lambda _: sockets.append(len(board._server.connections))
    employers.add("site", 40)
    employers.region.run_cycle("frontpage")
    assert len(sockets) > 40 and max(sockets) <= 2


HOOK = """
import re, time
def read(page):
    if page.url.endswith("/sleeps00/1"):
        time.sleep(600)
    if page.url.endswith("/spins00/1"):
        re.match("(a+)+$", "a" * 99 + "b")
    return page.body
"""
SLOW_XPATH = "//p[count(//b[count(//b[count(//b[count(//b) > 0]) > 0]) > 0]) >= 0]"


def test_a_page_on_which_a_sites_own_code_hangs_is_set_aside(project, employers, board):
    employers.region.write("hooks.py", HOOK)
    employers.region.configure(timeout="2s")
    for name in ("sleeps", "spins"):
        employers.add(name, 1, ads=3, hook="hooks:read")
    employers.add("slow", 1, ads=3, linkpage={"fields": {"description": SLOW_XPATH}})
    board.route("/slow00/1", "<p>Weld.</p>" + "<b>x</b>" * 3000)
    employers.add("plain", 1, ads=3)
    employers.region.run_cycle(*READ)
    expected = {"sleeps00": 2, "spins00": 2, "slow00": 2, "plain00": 3}
    assert {name: len(live_urls(project, name)) for name in employers.ads} == expected
    reasons = [row.reason for row in project.sql("SELECT reason FROM ads WHERE state = 'set_aside'")]
    assert len(reasons) == 3 and all("stopped after the site's `timeout` of 2 s" in reason for reason in reasons)


def test_scan_sets_how_often_a_list_is_read(project, employers):
    region = employers.region
    region.configure(scan="auto")
    quiet, (busy,), (fixed,) = employers.add("quiet", 24), employers.add("busy", 1), employers.add("fix", 1, scan="30m")
    region.run_cycle("frontpage")
    employers.asked()
    cycles = []
    for _ in range(24):
        employers.post(busy)
        region.run_cycle("frontpage", after=CYCLE)
        cycles.append(employers.asked())
    scans = sum(cycles, Counter())
    assert {scans[name] for name in quiet} <= {2, 3} and scans[fixed] == 4
    assert all(busy in asked for asked in cycles[-6:])
    assert max(len(asked) for asked in cycles) <= 7
    project.cli("run", "hk", "--step", "frontpage", "--scan-all")
    assert len(employers.asked()) == 26


def test_an_unchanged_list_leaves_no_rows_and_still_shows_its_ads(project, employers):
    region, (name, *_) = employers.region, employers.add("site", 3, ads=3, linkpage=False)
    region.run_cycle(*CRAWL)
    tables = ("segments", "site_counts", "ad_events", "listings")
    before = [count(project, table) for table in tables], project.sql("SELECT xmin::text FROM listings ORDER BY ad_id")
    for wait in (CYCLE, 3 * HOUR, 2 * DAY):
        assert region.run_cycle(*CRAWL, after=wait)["frontpage"]["pages_unchanged"] == 3
    assert [count(project, table) for table in tables] == before[0]
    assert project.sql("SELECT xmin::text FROM listings ORDER BY ad_id") == before[1]
    employers.ads[name].pop()
    region.run_cycle(*CRAWL, after=CYCLE)
    region.run_cycle(*CRAWL, after=31 * MINUTE)
    assert [len(live_urls(project, name)) for name in employers.ads] == [2, 3, 3]


def test_a_sweep_over_changed_and_unchanged_pages_misses_only_the_ad_that_left(project, make_board):
    board, region = make_board(style="api"), project.region()
    region.add_site("jobs", board.definition(frontpage={"total": None}))
    ads = board.post(35)
    region.run_cycle(*READ)
    board.edit(ads[0], title="Harbour Pilot")
    assert region.run_cycle(*READ, after=2 * HOUR)["frontpage"]["pages_unchanged"] >= 3
    board.close(ads[1])
    board.post(position=33)
    for _ in range(2):
        assert region.run_cycle(*READ, after=2 * HOUR)["frontpage"]["pages_unchanged"] >= 3
    assert live_urls(project) == board.live_urls()


def test_a_list_with_an_etag_answers_304_until_its_server_is_caught_lying(project, board):
    entries = ["a"]

    def sitemap(hit):
        if hit.headers["If-None-Match"] == '"1"':
            return Reply(status=304)
        urls = "".join(f"<url><loc>{board.origin}/job/{name}</loc></url>" for name in entries)
        return Reply(f"<urlset>{urls}</urlset>", headers={"ETag": '"1"', "Content-Type": "text/xml"})

    region = project.region()
    region.add_site("jobs", {"start": board.route("/map.xml", sitemap), "frontpage": {"kind": "sitemap"}})
    for wait, name in ((CYCLE, "b"), (CYCLE, "c"), (DAY, "d"), (CYCLE, "e")):
        region.run_cycle("frontpage", after=wait)
        entries.append(name)
    assert [hit.status for hit in board.requests if hit.kind == "other"] == [200, 304, 200, 200]
    assert count(project, "ads") == 4


def test_a_task_reads_only_the_files_that_changed_or_have_work(project, employers, monkeypatch):
    region = employers.region
    region.configure(scan="1h")
    monkeypatch.setenv("PAGE", "site02")
    employers.add("site", 20)
    region.add_site("site03", {"start": employers.board.origin + "/${PAGE}", "frontpage": ROWS})
    region.run_cycle()
    read, read_yaml = [], regions.read_yaml
    monkeypatch.setattr(regions, "read_yaml", lambda file: read.append(file.name.split(".")[1]) or read_yaml(file))
    os.utime(region.folder / "crawl/website.site05.yaml")
    region.run_cycle(after=CYCLE)
    assert read == []

    employers.asked()
    edited = region.folder / "crawl/website.site01.yaml"
    times = edited.stat()
    edited.write_text(edited.read_text().replace("site01", "site09"))
    os.utime(edited, ns=(times.st_atime_ns, times.st_mtime_ns))
    monkeypatch.setenv("PAGE", "site08")
    region.run_cycle(after=CYCLE)
    assert (sorted(read), employers.asked().keys()) == (["site01", "site03"], {"site08", "site09"})


def test_reports_of_a_crowd_give_totals_and_the_sites_that_need_attention(project, employers, monkeypatch):
    region = employers.region
    employers.add("good", 32, linkpage=False)
    bad = employers.add("bad", 8, linkpage=False)
    employers.status = {name: (403, 404)[place % 2] for place, name in enumerate(bad)}
    log = project.cli("run", "hk").stderr
    assert "40 sites: " in log and "bad03" in log and "good03" not in log
    assert "good03" in project.cli("run", "hk", "--all", "--step", "frontpage").stderr
    region.run_cycle("frontpage", after=4 * HOUR)

    shown = project.cli("freshness", exits=1).stdout
    assert "40 sites: 8 breached, 32 ok" in shown and "bad03" in shown and "good03" not in shown
    assert "good03" in project.cli("freshness", "--all", exits=1).stdout
    with operations.webhook() as hook:
        monkeypatch.setenv("FRESHCRAWL_ALERT_WEBHOOK", hook.url)
        operations.send_alerts(project)
    (digest,) = hook.received
    assert digest["sites"] == bad and "HTTP 403" in digest["text"] and "HTTP 404" in digest["text"]

    region.configure(tolerate="20%")
    (report,) = project.json("freshness")["regions"]
    assert (report["state"], len(report["sites"])) == ("ok", 40) and report["staleness_s"] < 3600
    region.configure(tolerate=0.19)
    assert project.json("freshness", exits=1)["regions"][0]["state"] == "breached"

    region.configure(delay="10s")
    (host,) = json.loads(project.cli("plan", "hk", "--json").stdout)["hosts"]
    assert host["slowdown"] > 2 and 600 < host["scan_s"] < 1200


def test_two_workers_read_the_lists_of_one_host_each(project, make_board):
    region = project.region(workers=2)
    for name in ("north", "south"):  # the site of the seeds gets the id between theirs
        region.add_site(name, make_board().definition())
    shares = [runner.run_cycle(project.home, region.load(), ["frontpage"], worker=Worker(index, 2)) for index in (0, 1)]
    assert sorted(sorted(result.counts.sites.keys() - {""}) for [result] in shares) == [["north"], ["south"]]
