"""What a small cycle, a search and the reports cost at a million ads."""

import random
import statistics
import tempfile
import threading
import time
from pathlib import Path

from benchmarks.speed import boards, million
from benchmarks.speed.corpus import CHINESE_ROLES, CHINESE_WORDS, LEVELS, ROLES, WORDS
from benchmarks.speed.rig import Rig, spread
from crawler.stack.network import free_ports
from crawler.steps.order import STEPS
from crawler.storage.solr.search import Query, search
from tests.support.operations import dashboard

FEW_ADS, NEW_ADS, ROUNDS = 10_000, 200, 5


def at_scale(rig, ads):
    shape = million.shape_for(million.PORT)
    with boards.serving(shape) as control:
        million.load(rig, shape, control, ads)
        yield from _against_few(rig, shape, control, ads)
        yield from _search_while_merging(rig, shape, control)
    yield from _operations(rig)
    rig.report_disk(ads)


def _against_few(rig, shape, control, ads):
    small_shape = million.shape_for(free_ports(1)[0])
    with (
        tempfile.TemporaryDirectory(prefix="freshcrawl-bench-") as folder,
        Rig(Path(folder)).running("--no-airflow") as small,
        boards.serving(small_shape) as small_control,
    ):
        million.load(small, small_shape, small_control, FEW_ADS, slices=1)
        sides = (small, small_shape, small_control), (rig, shape, control)
        for side in sides:
            side[0].settle()
            side[0].restart("--no-airflow")  # or the larger load would have warmed its Solr more
            million.cycle_cost(*side, NEW_ADS)
            side[0].settle()
        rounds = [[million.cycle_cost(*side, NEW_ADS).total for side in sides] for _ in range(ROUNDS)]
    ratios = [many / few for few, many in rounds]
    figures = f"{spread([many for _, many in rounds], 1)} CPU s, {spread(ratios)} times"
    yield f"{NEW_ADS} new ads on {ads:,} against {FEW_ADS:,}", figures, "<= 1.5", statistics.median(ratios) <= 1.5


def _search_while_merging(rig, shape, control):
    million.add_ads(rig, shape, control, 15_000, [step.name for step in STEPS[:-1]])
    rng, url = random.Random(1), rig.status["solr_url"]

    def ask():
        english = rng.choice([rng.choice(ROLES), f"{rng.choice(LEVELS)} {rng.choice(ROLES)}", rng.choice(WORDS[:2000])])
        chinese = rng.choice([rng.choice(CHINESE_ROLES), " ".join(rng.sample(CHINESE_WORDS, 2))])
        started = time.perf_counter()
        if not search(url, Query(rng.choice([english, chinese]))).total:
            raise SystemExit("A search found nothing.")
        return time.perf_counter() - started

    for _ in range(300):
        ask()
    merging = threading.Thread(
        target=lambda: [rig.command("run", code, "--step", "merge_index") for code in million.REGIONS]
    )
    merging.start()
    times = []
    while merging.is_alive() or len(times) < 100:
        times.append(ask())
    rig.expect("jobs", shape, range(control()["end"]))
    p50, p95 = statistics.median(times) * 1000, statistics.quantiles(times, n=20)[-1] * 1000
    yield "Search with facets while batches merge", f"p50 {p50:.0f} ms, p95 {p95:.0f} ms", "p95 <= 100 ms", p95 <= 100


def _operations(rig):
    seconds = statistics.median(rig.command("freshness", "--json", exits=(0, 1)).wall for _ in range(5))
    yield "`freshness`, start-up included", f"{seconds:.2f} s", "<= 1 s", seconds <= 1
    with dashboard(rig.home) as pages:
        seconds = statistics.median(pages.get().elapsed.total_seconds() for _ in range(5))
    yield "The dashboard's overview", f"{seconds:.2f} s", "<= 1 s", seconds <= 1
