"""Loads three regions up to a million ads, through the product's own steps, and times a small cycle on the way.

The bulk comes from the lists alone (`linkpage: false`), in slices under a moved clock, so that fetch times spread over
a day. The measured cycles, and the soak, download detail pages as usual.
"""

import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks.speed.corpus import Shape
from crawler.config import clock

REGIONS = {"hk": ("HK", "Asia/Hong_Kong"), "cn": ("CN", "Asia/Shanghai"), "au": ("AU", "Australia/Sydney")}
HOSTS = 150
PORT = 21090
"""Fixed, since the ads of a home that is kept have it in their URLs."""
SLICES = 24
NEW_ADS = 200
ROUNDS = 5
QUIET = {"delay": 0, "budget": "30m", "background": "30m", "recheck": "30d", "sweep": "30d"}


def shape_for(port):
    return Shape(port, HOSTS, 0, small=True)


def define(rig, shape, details, **settings):
    for place, (code, (country, timezone)) in enumerate(REGIONS.items()):
        sites = {f"board{host}": shape.site(host, details) for host in range(place, HOSTS, len(REGIONS))}
        rig.write_region(code, sites, country=country, timezone=timezone, **settings)


def load(rig, shape, control, ads, timed=True):
    """Returns the cost of 200 new ads by the number of ads below them. Run again, it goes on where it stopped."""
    notes = rig.home.path / "benchmark.json"
    done = json.loads(notes.read_text()) if notes.exists() else {"end": 0, "costs": {}}
    checkpoints = {size for size in (10_000, 100_000, 300_000) if size < ads} | {ads} if timed else set()
    for size in sorted(checkpoints | {ads * (slice_no + 1) // SLICES for slice_no in range(SLICES)}):
        if size <= done["end"]:
            continue
        shift = -86_400 * (1 - size / ads)
        define(rig, shape, details=False, **QUIET)
        control(end=size)
        with ThreadPoolExecutor(len(REGIONS)) as pool:
            list(pool.map(partial(rig.command, "run", **{clock.SHIFT_VARIABLE: str(shift)}), REGIONS))
        done["end"] = size
        print(f"loaded {size:,} ads", flush=True)
        if size in checkpoints:
            done["costs"][size], done["end"] = small_cycle(rig, shape, control, size, shift)
        notes.write_text(json.dumps(done))
    control(first=done.get("first", 0), end=done["end"])
    return {int(size): cost for size, cost in done["costs"].items()}


def remember(rig, live):
    """So that the next run on a kept home starts with the ads that the boards have now."""
    notes = rig.home.path / "benchmark.json"
    notes.write_text(json.dumps(json.loads(notes.read_text()) | {"first": live["first"], "end": live["end"]}))


def add_ads(rig, shape, control, count, steps):
    """Posts more ads, and runs these steps on them."""
    remember(rig, control(end=control()["end"] + count))
    define(rig, shape, details=False, **QUIET)
    for code in REGIONS:
        for step in steps:
            rig.command("run", code, "--step", step)


def small_cycle(rig, shape, control, end, shift=0):
    """The median round, once vacuum and Solr's merges of the bulk load are over."""
    define(rig, shape, details=True, **QUIET)
    cycles, moved = [("run", code) for code in REGIONS], {clock.SHIFT_VARIABLE: str(shift)}
    rig.cost(*cycles, **moved)
    rig.settle()
    costs = []
    for _ in range(ROUNDS):
        end += NEW_ADS
        control(end=end)
        costs.append(rig.cost(*cycles, **moved))
    middle = sorted(costs, key=lambda cost: cost.total)[ROUNDS // 2]
    print(
        f"{NEW_ADS} new ads on top of {end - ROUNDS * NEW_ADS:,}: {middle}, of",
        *(f"{one.total:.1f}" for one in costs),
        flush=True,
    )
    return middle.total, end
