"""Loads three regions with up to a million ads, through the product's own steps.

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
QUIET = {"delay": 0, "budget": "30m", "background": "30m", "recheck": "30d", "sweep": "30d"}


def shape_for(port):
    return Shape(port, HOSTS, 0, small=True)


def define(rig, shape, details, **settings):
    for place, (code, (country, timezone)) in enumerate(REGIONS.items()):
        sites = {f"board{host}": shape.site(host, details) for host in range(place, HOSTS, len(REGIONS))}
        rig.write_region(code, sites, country=country, timezone=timezone, **settings)


def load(rig, shape, control, ads, slices=SLICES):
    """Run again, it goes on where it stopped."""
    notes = rig.home.path / "benchmark.json"
    done = json.loads(notes.read_text()) if notes.exists() else {"end": 0}
    for size in (ads * (number + 1) // slices for number in range(slices)):
        if size <= done["end"]:
            continue
        shift = -86_400 * (1 - size / ads)
        define(rig, shape, details=False, **QUIET)
        control(end=size)
        with ThreadPoolExecutor(len(REGIONS)) as pool:
            list(pool.map(partial(rig.command, "run", **{clock.SHIFT_VARIABLE: str(shift)}), REGIONS))
        done["end"] = size
        print(f"loaded {size:,} ads", flush=True)
        notes.write_text(json.dumps(done))
    control(first=done.get("first", 0), end=done["end"])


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


def cycle_cost(rig, shape, control, new_ads):
    """Of one cycle of each region."""
    define(rig, shape, details=True, **QUIET)
    remember(rig, control(end=control()["end"] + new_ads))
    return rig.cost(*(("run", code) for code in REGIONS))
