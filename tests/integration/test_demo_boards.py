import errno
import itertools
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from datetime import timedelta

import pytest
import requests

from crawler.config import clock
from crawler.config.bundled import bundled
from crawler.config.home import Home
from crawler.config.regions import load_region
from crawler.demo.__main__ import _open_boards
from crawler.demo.server import Server
from crawler.demo.timeline import LIVE, SITES, Timeline
from crawler.duplicates.match import Fingerprint
from crawler.stack.network import free_ports
from tests.support.demo_reader import crawl


@contextmanager
def demo(port, state):
    """Yields the boards' ground truth as it was at the start."""
    command = [sys.executable, "-m", "crawler.demo", "--port", str(port), "--state", str(state)]
    with subprocess.Popen(command, env=os.environ) as process:
        try:
            while process.poll() is None:
                try:
                    requests.get(f"http://127.0.0.1:{port}/healthz", timeout=10).raise_for_status()
                    break
                except requests.ConnectionError:
                    time.sleep(0.05)
            yield requests.get(f"http://127.0.0.1:{port}/truth.json", timeout=10).json()["boards"]
        finally:
            process.terminate()
    assert process.returncode == 0


def test_each_example_site_reads_its_board(tmp_path, monkeypatch):
    (port,) = free_ports(1)
    monkeypatch.setenv("FRESHCRAWL_DEMO_PORT", str(port))
    regions = {code: load_region(Home(tmp_path, bundled("regions")), code) for code in ("hk", "cn", "au", "sg")}
    assert [(region.problems, region.broken_sites) for region in regions.values()] == [((), {})] * 4
    sites = {
        (site.file.parents[1].name, site.name): site
        for one in regions.values()
        for site in one.sites.values()
        if site.file
    }
    assert all("meridian" in region.sites for region in regions.values())
    assert sites.keys() == {(site.region, site.name) for site in SITES}
    with demo(port, tmp_path) as boards:
        for board in boards:
            if sites[board["region"], board["site"]].spider:
                continue  # test_example_spider.py reads it
            found = crawl(sites[board["region"], board["site"]])
            live = [ad for ad in board["ads"] if not ad["closed"]]
            assert len(live) == LIVE
            # The two oldest may close while the board is read, and push one ad over a page's edge.
            read = [ad for ad in live if ad["url"] in found]
            assert len(read) >= LIVE - 2
            for ad in read:
                assert found[ad["url"]].items() >= ad["fields"].items()


def test_a_restart_changes_no_ad_and_the_copies_are_the_stated_ones(tmp_path):
    (port,) = free_ports(1)
    with demo(port, tmp_path) as before:
        pass
    with demo(port, tmp_path) as after:
        pass
    for old, new in zip(before, after, strict=True):
        assert [{**ad, "closed": None} for ad in new["ads"][:LIVE]] == [
            {**ad, "closed": None} for ad in old["ads"][:LIVE]
        ]
    ads = [(ad["job"], Fingerprint(ad["fields"])) for board in after for ad in board["ads"]]
    assert len({job for job, _ in ads}) < len(ads)
    for (job, ad), (other_job, other) in itertools.combinations(ads, 2):
        assert ad.matches(other) == (job == other_job)


@pytest.mark.parametrize("minutes", [5, 60 * 24 * 400])
def test_a_running_board_and_a_late_starter_agree(monkeypatch, minutes):
    start, (port,) = clock.now(), free_ports(1)
    running = Timeline(SITES[1], start, port)
    with running.board:
        first = running.board.live_ads()
        monkeypatch.setenv(clock.SHIFT_VARIABLE, str(timedelta(minutes=minutes).total_seconds()))
        truth = running.truth()
    assert [ad.number for ad in running.board.live_ads()] == [ad.number + minutes for ad in first]
    late = Timeline(SITES[1], start, port)
    with late.board:
        assert late.truth() == truth


def test_a_missing_loopback_address_costs_only_its_board(monkeypatch, capsys):
    bind = Server.server_bind

    def bind_all_but_one(server):
        if server.server_address[0] == SITES[0].host:
            raise OSError(errno.EADDRNOTAVAIL, "Cannot assign requested address")
        bind(server)

    monkeypatch.setattr(Server, "server_bind", bind_all_but_one)
    with ExitStack() as running:
        assert [timeline.site for timeline in _open_boards(clock.now(), 0, running)] == list(SITES[1:])
    assert f"ifconfig lo0 alias {SITES[0].host}" in capsys.readouterr().err
