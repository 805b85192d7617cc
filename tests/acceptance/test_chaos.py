"""Seeded faults against real servers. After each, Solr must equal the boards with no help but more cycles.

`make test` injects each kind once, and `make chaos` 300 faults.
"""

import gzip
import os
import re
import resource
import subprocess
import time
from collections import Counter
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path

import pytest

from crawler.stack import network
from crawler.stack.postgres import Postgres
from crawler.stack.solr import Solr
from crawler.steps.order import STEPS
from crawler.storage.db import Database
from crawler.storage.migrations import migrate, schema_version
from tests.support.chaos import Server, World
from tests.support.faulty_s3 import faulty_s3
from tests.support.feed import FeedReader
from tests.support.project import wipe_solr

FAULTS = int(os.environ.get("CHAOS_FAULTS") or 0)
FORMAT_1 = Path(__file__).parents[1] / "stored_homes/format-1/freshcrawl.sql"


def kill_step(world):
    world.kill(world.cycle_at_a_random_moment())


def kill_spider(world):
    run = world.project.start("run", "cn")
    world.await_request(run, world.boards["cn"][0], world.rng.randrange(1, 7))
    world.kill(run)


def kill_feed(world):
    run = world.project.start("run", "cn")
    world.await_request(run, world.boards["cn"][1])
    time.sleep(world.rng.uniform(0, 0.2))
    world.kill(run)


def kill_repair(world):
    """The ads' pages are redesigned. Once that is mended, the board gets its old design back."""
    board = world.boards["hk"][0]
    world.recover()  # an ad that is edited in the redesign would speak against the right selector
    board.redesign("detail")
    board.post(3)
    world.project.move_clock(timedelta(hours=2))
    run = world.project.start("run", "hk")
    for line in run.stderr:
        if line.startswith("hk frontpage"):
            break
    world.await_request(run, board, world.rng.randrange(3, 8))
    time.sleep(world.rng.uniform(0, 0.5))
    world.kill(run)
    world.project.move_clock(timedelta(hours=2))
    world.recover()
    board.recover()
    board.post(2)
    world.project.move_clock(timedelta(hours=2))


def kill_erasure(world):
    """The command is killed, and given again."""
    board, word = world.boards["hk"][0], f"quillfeather{world.rng.randrange(10**9)}"
    [ad] = board.post(description=f"Ask for {word}, who keeps the menagerie.")
    world.recover()

    def places():
        files = Path(world.segments["hk"]).glob("hk/*.warc.gz")
        rows = "SELECT (SELECT json_agg(c)::text FROM contents c) || (SELECT json_agg(d)::text FROM feed_documents d)"
        stored = {"segments": b"".join(gzip.decompress(file.read_bytes()) for file in files if file not in world.cut)}
        stored |= {"rows": world.project.sql(rows)[0][0].encode(), "solr": str(world.region.documents()).encode()}
        return {name for name, data in stored.items() if word.encode() in data}

    assert places() == {"segments", "rows", "solr"}
    asked = ("block", "--url", ad.url, "--region", "hk", "--reason", word[-9:], "--erase", "--yes")
    run = world.project.start(*asked)
    while run.poll() is None and not world.project.sql("SELECT FROM blocks WHERE reason = %s", word[-9:]):
        time.sleep(0.01)
    time.sleep(world.rng.uniform(0, 0.7))
    world.kill(run)
    world.project.cli(*asked)
    assert places() == set()
    board.forget(ad)


def kill_migration(world):
    """Of the first release's stored home, in a database beside the world's. It must end as an undisturbed one does."""
    server, dumps = world.project.home.db_url.rpartition("/")[0], []
    for name in ("undisturbed", "killed"):
        load = ["-c", f"DROP DATABASE IF EXISTS {name} WITH (FORCE)", "-c", f"CREATE DATABASE {name}", "-c"]
        load += [f"\\connect {name}", "-f", FORMAT_1]
        subprocess.run(
            ["psql", "-Xq", "-v", "ON_ERROR_STOP=1", *load, f"{server}/postgres"], check=True, capture_output=True
        )
        if name == "killed":
            run = world.project.start("changes", env=os.environ | {"FRESHCRAWL_DB_URL": f"{server}/{name}"})
            with Database(f"{server}/{name}") as db:
                reached = world.rng.randrange(4, 14)
                while run.poll() is None and schema_version(db) < reached:
                    time.sleep(0.002)
            world.kill(run)
        migrate(f"{server}/{name}")
        dump = subprocess.check_output(["pg_dump", "--restrict-key=same", f"{server}/{name}"], text=True)
        dumps.append(re.sub(r"\d{4}-\d\d-\d\d \d\d:[\d:.+]+|\b\d{16}\b", "TIME", dump))
    assert dumps[0] == dumps[1]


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
    world.cut.add(file)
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
    kill_step: 30,
    kill_spider: 7,
    kill_feed: 7,
    kill_repair: 5,
    kill_erasure: 5,
    kill_migration: 4,
    kill_postgres: 12,
    kill_solr: 5,
    two_cycles_at_once: 10,
    full_disk: 6,
    s3_errors: 5,
    truncated_segment: 8,
    wiped_solr: 4,
    rejected_document: 5,
}
ONLY_IN = dict.fromkeys((full_disk, truncated_segment, kill_repair, kill_erasure), "hk")
ONLY_IN |= {s3_errors: "au", kill_spider: "cn", kill_feed: "cn"}


@pytest.fixture
def world(tmp_path, monkeypatch, make_board, s3_endpoint, s3_url, postgres_programs):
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
        world.choose(ONLY_IN.get(fault) or world.rng.choice(list(world.regions)))
        steady = world.change_boards()
        with world.watching(set() if fault is wiped_solr else steady):
            fault(world)
            reader.read()
            world.recover()
        reader.check(*world.regions.values())
    print("survived:", dict(Counter(fault.__name__ for fault in faults)))
