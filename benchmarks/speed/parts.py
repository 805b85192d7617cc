"""The rows of the table. Each part yields (work, measured, target, whether it holds)."""

import json
import os
import shutil
import statistics
import sys
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import psutil

from benchmarks.speed import boards
from benchmarks.speed.corpus import Shape
from benchmarks.speed.rig import Rig, measure, spread
from crawler.stack.network import free_ports
from crawler.steps.order import STEPS

UNHURRIED = {"country": "HK", "delay": 0, "budget": "60m", "background": "60m"}


def _define(rig, code, shape, **settings):
    rig.write_region(code, {f"board{host}": shape.site(host) for host in range(shape.hosts)}, **UNHURRIED | settings)


def _stock(shape):
    spider, out = Path(__file__).with_name("stock_spider.py"), "-:jsonlines"
    arguments = ["runspider", str(spider), "-a", f"port={shape.port}", "-a", f"hosts={shape.hosts}", "-o", out]
    cost = measure([sys.executable, "-m", "scrapy", *arguments])
    if cost.output.count("\n") != shape.base:
        raise SystemExit(f"The stock spider got {cost.output.count(chr(10))} of {shape.base} ads.")
    return cost.ours


def _first_cycle(folder, shape, control, selectors):
    """On a stack that has just started. Returns its cost, and that of 200 more ads."""
    sites = {f"board{host}": shape.site(host) for host in range(shape.hosts)}
    for site in () if selectors else sites.values():
        del site["linkpage"]
    control(end=shape.base)
    with Rig(folder).running("--no-airflow") as rig:
        rig.write_region("hk", sites, **UNHURRIED)
        first = rig.cost(("run", "hk", "--json"))
        rig.expect("jobs_hk", shape, range(shape.base))
        rig.settle()
        control(end=shape.base + 200)
        more = rig.cost(("run", "hk"))
        rig.expect("jobs_hk", shape, range(shape.base + 200))
    shutil.rmtree(folder)
    control(end=shape.base)
    walls = ", ".join(f"{step['name']} {step['seconds']:.1f}" for step in json.loads(first.output)["steps"])
    print(f"{'with' if selectors else 'no'} selectors: {first}; 200 more {more}\n  wall seconds: {walls}", flush=True)
    return first, more


def against_stock(folder, ads, rounds):
    shape, pairs = Shape(free_ports(1)[0], 50, ads), []
    with boards.serving(shape) as control:
        for _ in range(rounds):
            stock = _stock(shape)
            print(f"stock spider: {stock:.1f} s", flush=True)
            first, more = _first_cycle(folder / "stack", shape, control, selectors=True)
            found, _ = _first_cycle(folder / "stack", shape, control, selectors=False)
            costs = (first.ours + first.postgres, first.total, more.total)
            pairs.append([*((cost, stock) for cost in costs), (found.total, first.total)])
    rows = (
        (f"{ads:,} ads, twelve steps: ours + Postgres", "of stock", 0.33),
        ("The same with Solr", "of stock", 0.6),
        ("200 new ads on top, everything", "of stock", 0.05),
        (f"The {ads:,} with no `linkpage` selectors", "times", 1.3),
    )
    for (work, unit, target), its in zip(rows, zip(*pairs, strict=True), strict=True):
        ratios = [cost / other for cost, other in its]
        figures = f"{statistics.median(cost for cost, _ in its):.1f} s, {spread(ratios, 3)} {unit}"
        yield work, figures, f"<= {target}", statistics.median(ratios) <= target


def crawldb(rig, urls):
    """One host holds 30% of the URLs. None is ever requested: only inject and generate run."""
    rig.write_region("seeds", {}, delay="1s", background="5s")
    file = rig.home.regions / "seeds" / "urls" / "seeds.txt"
    file.parent.mkdir(exist_ok=True)
    with file.open("w") as out:
        for n in range(urls):
            host = 0 if n % 10 < 3 else n // 10 % 499 + 1
            out.write(f"http://127.0.{2 + host // 250}.{host % 250 + 1}:9/job/{n}.html\n")
    injected = rig.cost(("run", "seeds", "--step", "inject", "--json"))
    if json.loads(injected.output)["steps"][0]["counts"]["seeds"] != urls:
        raise SystemExit(f"Not every URL was injected: {injected.output}")
    rate = urls / (injected.ours + injected.postgres)
    yield f"Inject {urls:,} URLs", f"{rate:,.0f} per CPU second", ">= 50,000", rate >= 50_000
    step = json.loads(rig.command("run", "seeds", "--step", "generate", "--json").output)["steps"][0]
    seconds = step["seconds"]
    yield f"Generate {step['counts']['generated']:,} of them", f"{seconds:.2f} s", "<= 0.5 s", seconds <= 0.5


def memory(rig, sizes):
    peaks = []
    for ads in sizes:
        shape, code = Shape(free_ports(1)[0], 50, ads), f"memory{ads}"
        with boards.serving(shape):
            _define(rig, code, shape)
            by_step = {step.name: rig.peak_mb("run", code, "--step", step.name) for step in STEPS}
        rig.expect(f"jobs_{code}", shape, range(ads))
        print(f"peak MB at {ads:,}:", ", ".join(f"{name} {peak:.0f}" for name, peak in by_step.items()))
        peaks.append(max(by_step.values()))
    rig.report_disk(sum(sizes))
    work = f"Peak memory of a step at {sizes[0]:,} and {sizes[1]:,} new ads"
    holds = max(peaks) <= min(400, 1.25 * min(peaks))
    yield work, f"{peaks[0]:.0f} and {peaks[1]:.0f} MB", "<= 400 MB, within 25%", holds


def polite(rig, seconds):
    hosts, each = 200, 2 * seconds
    shape = Shape(free_ports(1)[0], hosts, hosts * hosts * each, small=True, latency=0.2)
    sites = {f"board{host}": shape.site(host) | {"depth": 1} for host in range(hosts)}
    rig.write_region("polite", sites, delay="1s", background=f"{seconds}s")
    numbers = [*range(hosts * each), *range(hosts * each, hosts * each * hosts, hosts)]
    (rig.home.regions / "polite" / "urls").mkdir(exist_ok=True)
    (rig.home.regions / "polite" / "urls" / "seeds.txt").write_text("\n".join(map(shape.url, numbers)))
    with boards.serving(shape) as control:
        for step in ("inject", "generate", "fetch"):
            rig.command("run", "polite", "--step", step)
        arrivals = control()["arrivals"]
    by_host = defaultdict(list)
    for host, at in arrivals:
        by_host[host].append(at)
    gaps = sorted(later - sooner for times in by_host.values() for sooner, later in pairwise(times))
    share = len(arrivals) / (hosts * seconds)
    print(f"gaps at the boards: least {gaps[0]:.3f} s, median {statistics.median(gaps):.3f} s")
    yield (
        f"A polite crawl of {hosts} hosts for {seconds} s",
        f"{share:.1%} of what the delays allow",
        ">= 90%",
        share >= 0.9,
    )


def machine():
    memory_gb = psutil.virtual_memory().total / 2**30
    return f"{os.cpu_count()} cores, {memory_gb:.0f} GB, load {os.getloadavg()[0]:.1f}, Python {sys.version.split()[0]}"
