"""A region of thousands of small sites: what a quiet cycle costs, and whether a bad day leaves healthy sites fresh."""

import logging
import os
import sys
import time
from bisect import bisect
from collections import Counter
from statistics import median
from unittest.mock import patch

from benchmarks.speed import employers
from benchmarks.speed.rig import measure
from crawler.config import clock
from crawler.config.bundled import bundled
from crawler.fetching.gate import Gate
from crawler.fetching.results import Postponed
from crawler.steps import runner

FEW = 50
CYCLE_S, TARGET_S = 300, 3 * 3600
STRETCH = 100
"""`budget` and `background` are so many times their defaults, so that this machine's speed does not count."""
OFF_NETWORK_S = 15


def _load(rig, code, sites):
    files = {f"site{site}": employers.definition(site) for site in range(sites)}
    rig.write_region(
        code, files, country="AU", scan="auto", delay=0, budget=f"{3 * STRETCH}m", background=f"{STRETCH}m"
    )
    rig.command("run", code, "--until-idle")


def _shift(seconds):
    return {clock.SHIFT_VARIABLE: str(seconds)}


def _parse_dags(rig, code):
    alone = rig.home.path / f"only-{code}"
    if not alone.exists():
        alone.mkdir()
        (alone / "au").symlink_to(rig.home.regions / code)
    env = rig.env | {"FRESHCRAWL_REGIONS": str(alone), "AIRFLOW_HOME": str(rig.home.path / "airflow")}
    return measure([sys.executable, str(bundled("dags") / "freshcrawl_dags.py")], env).ours


def quiet(rig, sites):
    costs = {"few": 0, "many": 0}
    with employers.serving() as set_clock:
        _load(rig, "few", FEW)
        _load(rig, "many", sites)
        rig.settle()
        began, before = time.monotonic(), set_clock(0)
        for cycle in range(1, 13):
            for code in costs:
                tasks = [("run", code, "--step", step) for step in runner.ALL_STEPS]
                shift = _shift(cycle * CYCLE_S - (time.monotonic() - began))
                cost = rig.cost(*tasks, FRESHCRAWL_CYCLE=f"{code}{cycle}", **shift)
                costs[code] += (cost.ours + cost.postgres) / 12
        scans = (set_clock(0) - before)["lists"]
        if scans < 0.9 * sites:
            raise SystemExit(f"Only {scans} lists were scanned in the hour.")
        rig.env |= _shift(3 * 3600)  # so that every site is due at once
        peak, step = max((rig.peak_mb("run", "many", "--step", step), step) for step in runner.ALL_STEPS)
    ratio = costs["many"] / costs["few"]
    figures = f"{costs['many']:.1f} and {costs['few']:.1f} CPU s: {ratio:.2f} times"
    yield f"The twelve tasks, for {sites:,} and {FEW} quiet sites", figures, "≤ 2 times", ratio <= 2
    yield "Peak memory of a task, with all sites due", f"{peak:.0f} MB ({step})", "≤ 400 MB", peak <= 400
    ratio = median(_parse_dags(rig, "many") / _parse_dags(rig, "few") for _ in range(5))
    yield "Parsing the DAG file, likewise", f"{ratio:.2f} times", "the same", ratio <= 1.1


def _pace_the_shared_host():
    """Each request to it takes from the time box what a second would by default, but nobody waits for that."""
    enter, spent = Gate.enter, Counter()

    async def paced(gate, site, deadline):
        if gate.host.startswith(employers.host(1)):
            spent[deadline] += STRETCH
            if time.monotonic() + spent[deadline] >= deadline:
                raise Postponed(None, gate.host)
        await enter(gate, site, deadline)

    return patch.object(Gate, "enter", paced)


def bad_day(rig, sites, hours):
    """A cycle lasts as long as its requests to the shared host would at one a second, and at least five minutes."""
    healthy = [site for site in range(sites) if not employers.fate(site)[1]]
    names, stalest_s, now_s, cycles = [f"site{site}" for site in healthy], 0, 0, 0
    logging.disable(logging.WARNING)
    with employers.serving() as set_clock, _pace_the_shared_host():
        _load(rig, "au", sites)
        first = last = set_clock(0)
        began = time.monotonic()
        while now_s < hours * 3600:
            os.environ |= _shift(now_s - (time.monotonic() - began))
            results = runner.run_cycle(rig.home, runner.read_region(rig.home, "au"))
            if errors := [result.error for result in results if result.error]:
                raise SystemExit(errors[0])
            now_s += max((set_clock(now_s) - last)["shared"] + OFF_NETWORK_S, CYCLE_S)
            last, cycles = set_clock(now_s), cycles + 1
            os.environ |= _shift(now_s - (time.monotonic() - began))
            stalest = "SELECT min(scanned_at) FROM lists l JOIN sites s ON s.id = l.site_id WHERE s.name = ANY(%s)"
            stalest_s = max(stalest_s, (clock.now() - rig.query(stalest, names)[0]).total_seconds())
    del os.environ[clock.SHIFT_VARIABLE]
    ads, lag_s = rig.query("SELECT count(*), max(lag_s) FROM ad_lags WHERE site = ANY(%s)", names)
    found = rig.urls("jobs_au")
    missed = sum(
        f"{employers.definition(site)['start']}/{employers.FIRST_ADS + number}" not in found
        for site in healthy
        for number in range(bisect(employers.fate(site)[0], now_s - TARGET_S))
    )
    figures = f"unscanned for {stalest_s / 60:.0f} min; lag {lag_s / 60:.0f} min of {ads:,} ads; {missed} missed"
    holds = max(stalest_s, lag_s) <= TARGET_S and not missed
    yield f"The worst healthy site of {sites:,}, over {hours} hours", figures, "≤ 180 min", holds
    share = (last - first)["lists"] / (sites * cycles)
    yield "List requests, against a scan in each cycle", f"{share:.3f}", "≤ 0.2", share <= 0.2
