"""What a crowd costs the step dedup: python -m benchmarks.dedup_crowd [--ads N]

An agency's ads share title, company, place and boilerplate. The same ads under distinct titles are the yardstick.
Costs are CPU seconds of this process and its Postgres backend, without start-up. It needs Linux.
"""

import argparse
import logging
import os
import random
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil

from benchmarks.speed.corpus import WORDS
from benchmarks.speed.rig import Rig
from crawler.config.home import Home
from crawler.cycle.context import open_context
from crawler.demo.board import Board
from crawler.steps import runner
from crawler.steps.dedup import dedup

TARGET = 3
BEFORE_DEDUP = ("frontpage", "classify", "write_urls", "inject", "index")


def sentences(seed, count):
    chance = random.Random(seed)
    return [" ".join(chance.choices(WORDS, k=12)).capitalize() + "." for _ in range(count)]


BOILERPLATE, STOCK_LINES = sentences(-1, 24), sentences(-2, 30)
SHAPES = {
    "own duties": lambda n: sentences(n, 6),
    "a street number": lambda n: [f"The site is at {n + 1} High Street."],
    "a mix of stock lines": lambda n: random.Random(n).sample(STOCK_LINES, 5),
}


def agency_ad(shape, number, footer=""):
    lines = [*BOILERPLATE[:12], *SHAPES[shape](number), *BOILERPLATE[12:], footer]
    same = {"title": "Cleaner", "company": "Brightside Staffing", "location": "Kwun Tong", "salary": None}
    return {**same, "description": "\n".join(lines).strip()}


def dedup_cost(home, code):
    region = runner.read_region(home, code)
    runner.run_cycle(home, region, BEFORE_DEDUP)
    with open_context(home, region, "benchmark") as context:
        backend = psutil.Process(context.db._connection.get_backend_pid())

        def seconds():  # psutil counts in ticks of 10 ms, which is as long as ten ads take
            return time.process_time() + int(Path(f"/proc/{backend.pid}/schedstat").read_text().split()[0]) / 1e9

        before = seconds()
        counts = dedup(context).total
        return seconds() - before, counts.get("copies", 0)


def measure(rig, code, shape, ads, *, crowd):
    """The first load, ten more (the median of five), and a copy of each on a second site."""

    def post(board, numbers, footer=""):
        for n in numbers:
            board.post(**agency_ad(shape, n, footer) | ({} if crowd else {"title": f"Cleaner {n}"}))
        return dedup_cost(Home.from_environment(), code)

    with Board("api", per_page=ads + 100) as agency, Board("api", per_page=ads + 100) as other:
        sites = {"agency": agency.definition(), "other": other.definition()}
        rig.write_region(code, sites, country="HK", delay=0, sweep=0)
        first, _ = post(agency, range(ads))
        more = median(post(agency, range(start, start + 10))[0] for start in range(ads, ads + 50, 10))
        mirrored, copies = post(other, range(ads), "Apply through Harbour Jobs, and never pay a fee.")
    return (first, more, mirrored), copies


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ads", type=int, default=1000)
    ads, worst = parser.parse_args().ads, 0
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch, Rig(Path(scratch)).running("--no-airflow") as rig:
        os.environ.clear()
        os.environ.update(rig.env)
        for number, shape in enumerate(SHAPES):
            distinct, _ = measure(rig, f"distinct{number}", shape, ads, crowd=False)
            crowd, copies = measure(rig, f"crowd{number}", shape, ads, crowd=True)
            print(f"Ads that differ in {shape}: {copies} of {ads} copies found")
            for work, own, yardstick in zip((f"{ads} ads", "ten more", "their copies"), crowd, distinct, strict=True):
                print(f"  {work:14}{own:7.3f} s against {yardstick:.3f} s: {own / yardstick:.1f} (target {TARGET})")
                worst = max(worst, own / yardstick)
    sys.exit(worst > TARGET)


if __name__ == "__main__":
    main()
