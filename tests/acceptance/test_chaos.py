"""Seeded faults against real servers. After each, Solr must equal the boards with no help but more cycles.

`make test` injects each kind once, and `make chaos` a hundred faults.
"""

import os
import random
import resource
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from pathlib import Path

import psutil
import pytest

from crawler.config.errors import FreshcrawlError
from crawler.stack import network, processes
from crawler.stack.postgres import Postgres
from crawler.stack.solr import Solr
from crawler.steps.order import STEPS
from tests.support.faulty_s3 import faulty_s3
from tests.support.feed import FeedReader
from tests.support.project import Project, wipe_solr
from tests.support.stack import eventually

FAULTS = int(os.environ.get("CHAOS_FAULTS") or 0)
SEED = int(os.environ.get("CHAOS_SEED") or 1)
CYCLES_TO_RECOVER = 3


class Server:
    """A server of the test's own, which it may kill."""

    def __init__(self, prepare):
        self._prepare = prepare
        self.start()

    def start(self):
        launch = self._prepare()
        self._started = processes.start(launch)
        processes.wait_until_ready(launch, self._started)

    def kill(self):
        root = psutil.Process(self._started.pid)
        processes.kill([root, *root.children(recursive=True)])

    def stop(self):
        self._started.stop()


class World:
    """Region hk keeps its segments in a folder, and au in S3. Each has two boards that share some jobs."""

    def __init__(self, make_board, postgres, solr, s3, s3_url):
        self.rng = random.Random(SEED)
        self.project, self.postgres, self.solr, self.s3 = Project(), postgres, solr, s3
        self.segments = {"hk": str(self.project.home.path / "segments"), "au": s3_url}
        self.regions, self.boards, self.copy_of = {}, {}, {}
        for code in self.segments:
            self.regions[code] = region = self.project.region(code, recheck=0, sweep=0)
            self.boards[code] = make_board(per_page=5), make_board(per_page=5)
            for name, board, priority in zip(("first", "second"), self.boards[code], (1, 0), strict=True):
                region.add_site(name, board.definition(priority=priority))
                board.post(8)
                board.latency = 0.01
            self.choose(code)
            self.recover()

    def choose(self, code):
        self.code, self.region = code, self.regions[code]
        os.environ["FRESHCRAWL_SEGMENTS"] = self.segments[code]

    def change_boards(self):
        """Returns the URLs that were searchable and must stay so."""
        rng, (first, second), before = self.rng, self.boards[self.code], set(self.truth())
        original, *_ = first.post(3)
        self.copy_of[second.post_copy(original).url] = original.url
        second.post(2)
        linked = {*self.copy_of, *self.copy_of.values()}
        for board in (first, second):
            if single := [ad for ad in board.live_ads() if ad.url not in linked]:
                board.edit(rng.choice(single), title=f"Welder {rng.randrange(10**9)}")
            for ad in rng.sample(board.live_ads(), 3 if len(board.live_ads()) > 12 else 1):
                board.close(ad, how=rng.choice(["404", "410", "text"]))
        return before & set(self.truth())

    def truth(self):
        """Title and copies by URL. The first board outranks the second."""
        live = {ad.url: ad.fields["title"] for board in self.boards[self.code] for ad in board.live_ads()}
        hidden = {copy: original for copy, original in self.copy_of.items() if copy in live and original in live}
        return {
            url: (title, [copy for copy, original in hidden.items() if original == url])
            for url, title in live.items()
            if url not in hidden
        }

    def searchable(self):
        return {url: (found["title"], found.get("duplicates", [])) for url, found in self.region.documents().items()}

    def recover(self):
        for _ in range(CYCLES_TO_RECOVER):
            self.region.run_cycle()
            if self.searchable() == self.truth():
                break
        assert self.searchable() == self.truth()
        assert self.project.sql("SELECT url FROM ads GROUP BY url HAVING count(*) > 1") == []

    @contextmanager
    def watching(self, steady):
        """Searches all the while. Whenever Solr answers, the steady ads must be there."""
        stop, vanished = threading.Event(), set()

        def watch():
            while not stop.wait(0.2):
                with suppress(FreshcrawlError):
                    vanished.update(steady - self.region.searchable_urls())

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            yield
        finally:
            stop.set()
            watcher.join()
        assert not vanished

    def cycle_at_a_random_moment(self, first_step=0):
        """Starts `freshcrawl run`, and returns when it is somewhere in a random step."""
        run, step = self.project.start("run", self.code), self.rng.randrange(first_step, len(STEPS))
        if step == 0:
            board = self.boards[self.code][0]
            board.requests.clear()
            while not board.requests and run.poll() is None:
                time.sleep(0.01)
        for line in run.stderr if step else ():
            if line.startswith(f"{self.code} {STEPS[step - 1].name}"):
                break
        time.sleep(self.rng.uniform(0, 0.25 if STEPS[step].network or step == len(STEPS) - 1 else 0.02))
        return run

    @staticmethod
    def finish(run, exits=(0, 1)):
        _, log = run.communicate(timeout=200)
        assert run.returncode in exits and "Traceback" not in log, log
        return log


def kill_step(world):
    run = world.cycle_at_a_random_moment()
    with suppress(psutil.NoSuchProcess):
        world.rng.choice([psutil.Process(run.pid), *psutil.Process(run.pid).children()]).kill()
    world.finish(run, exits=(0, 1, -9))
    locks = "SELECT FROM pg_locks WHERE locktype = 'advisory'"
    eventually(lambda: not world.project.sql(locks), seconds=30, what="that a dead process frees its locks and hosts")


def kill_postgres(world):
    run = world.cycle_at_a_random_moment()
    world.postgres.kill()
    world.finish(run)
    world.postgres.start()


def kill_solr(world):
    run = world.cycle_at_a_random_moment(first_step=len(STEPS) - 2)
    world.solr.kill()
    world.finish(run)
    world.solr.start()


def two_cycles_at_once(world):
    for run in [world.project.start("run", world.code), world.project.start("run", world.code)]:
        world.finish(run, exits=(0,))


def full_disk(world):
    """Writes past a few hundred bytes fail, as they do on a disk that fills up in the middle of a file."""
    size = world.rng.randrange(100, 900)
    run = world.project.start("run", "hk", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)))
    assert "Cannot use the segment file" in world.finish(run, exits=(1,))


def s3_errors(world):
    world.s3.fault, world.s3.spoiled = world.rng.choice(["error", "lost reply"]), 0
    assert world.region.run_cycle(may_fail=True).errors
    assert world.s3.spoiled
    world.s3.fault = None


def truncated_segment(world):
    names = world.project.sql("SELECT name FROM segments WHERE region = 'hk' AND state = 'sealed' ORDER BY id")
    file = Path(world.segments["hk"], world.rng.choice(names).name)
    os.truncate(file, world.rng.randrange(file.stat().st_size + 1))
    world.region.run_cycle(after=timedelta(hours=2))


def wiped_solr(world):
    before = {code: region.searchable_urls() for code, region in world.regions.items()}
    wipe_solr(world.project.home.solr_url)
    world.project.cli("serving-index")
    assert {code: region.searchable_urls() for code, region in world.regions.items()} == before


def rejected_document(world):
    board = world.boards[world.code][0]
    bad, good = board.post(2)
    world.region.run_cycle(*(step.name for step in STEPS[:-1]))
    spoil = "UPDATE contents SET classified = classified || %s FROM ads WHERE id = ad_id AND url = %s"
    world.project.sql(spoil, '{"salary_min": "plenty"}', bad.url)
    assert world.region.run_cycle("merge_index")["merge_index"]["rejected"] == 1
    assert {bad.url, good.url} & world.region.searchable_urls() == {good.url}
    board.edit(bad, title=f"Mended {bad.number}")


# How often each comes up in the long run. Restarting Solr takes ten times as long as any other.
WEIGHTS = {
    kill_step: 45,
    kill_postgres: 12,
    kill_solr: 5,
    two_cycles_at_once: 10,
    full_disk: 6,
    s3_errors: 5,
    truncated_segment: 8,
    wiped_solr: 4,
    rejected_document: 5,
}
ONLY_IN = {full_disk: "hk", truncated_segment: "hk", s3_errors: "au"}


@pytest.fixture
def world(tmp_path, monkeypatch, make_board, s3_endpoint, s3_url):
    database = Postgres(tmp_path / "postgres", network.free_ports(1)[0], "test-password")
    index = Solr(tmp_path / "solr", *network.free_ports(2))
    with ExitStack() as stack:
        postgres = Server(lambda: database.prepare(tmp_path / "postgres.log", "shared_buffers=64MB"))
        stack.callback(postgres.stop)
        solr = Server(lambda: index.prepare(tmp_path / "solr.log", "-XX:TieredStopAtLevel=1"))
        stack.callback(solr.stop)
        s3 = stack.enter_context(faulty_s3(s3_endpoint))
        monkeypatch.setenv("AWS_ENDPOINT_URL", s3.endpoint)
        monkeypatch.setenv("FRESHCRAWL_HOME", str(tmp_path / "home"))
        monkeypatch.setenv("FRESHCRAWL_REGIONS", str(tmp_path / "regions"))
        monkeypatch.setenv("FRESHCRAWL_DB_URL", database.url("postgres"))
        monkeypatch.setenv("FRESHCRAWL_SOLR_URL", index.url)
        yield World(make_board, postgres, solr, s3, s3_url)


def test_nothing_is_lost_or_doubled_whatever_fails(world):
    faults = [*WEIGHTS, *world.rng.choices(list(WEIGHTS), list(WEIGHTS.values()), k=max(FAULTS - len(WEIGHTS), 0))]
    world.rng.shuffle(faults)
    reader = FeedReader(world.project)
    for number, fault in enumerate(faults, 1):
        print(f"fault {number} of {len(faults)}: {fault.__name__}", flush=True)
        world.choose(ONLY_IN.get(fault) or world.rng.choice(["hk", "au"]))
        steady = world.change_boards()
        with world.watching(set() if fault is wiped_solr else steady):
            fault(world)
            reader.read()
            world.recover()
        reader.check(*world.regions.values())
    print("survived:", dict(Counter(fault.__name__ for fault in faults)))
