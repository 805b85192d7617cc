"""What a small cycle costs as users run it: through Airflow, with every process counted, beside the first release."""

import math
import time
from collections import Counter
from statistics import median

from benchmarks.speed import boards
from benchmarks.speed.corpus import Shape
from benchmarks.speed.rig import FIRST_RELEASE, Rig, first_release, spread
from crawler.stack.airflow_api import AirflowApi
from crawler.stack.network import free_ports

HOSTS, ADS, NEW_ADS = 5, 100, 5
PERIOD_S = 60
"""Of `serving_index`. Idle and busy times are measured in whole periods, so that they hold equally many of its runs."""
TARGET = 0.6


def _await_cycles(rig, count):
    """Asks Postgres, which costs far less than asking Airflow would."""
    ended = "SELECT count(*) FROM dag_run WHERE dag_id = 'crawl_hk' AND state IN ('success', 'failed')"
    while rig.query(ended, url=rig.airflow_db_url)[0] < count:
        time.sleep(0.5)


def _turn(rigs, busy, number):
    """One stack runs a cycle while the other has none. Returns the periods that it took, and both stacks' costs."""
    api = AirflowApi(*(busy.status[f"airflow_{key}"] for key in ("url", "user", "password")))
    before, began = [rig.seconds_by_part() for rig in rigs], time.monotonic()
    api.post("dags/crawl_hk/dagRuns", logical_date=None)
    _await_cycles(busy, number)
    periods = math.ceil((time.monotonic() - began + 8) / PERIOD_S)  # a cycle ends by waking `serving_index`
    time.sleep(began + periods * PERIOD_S - time.monotonic())
    return periods, [rig.seconds_by_part() - its for rig, its in zip(rigs, before, strict=True)]


def _round(rigs, number):
    """Each stack's CPU seconds by part, without what it spends when it has no cycle."""
    turns, costs = [_turn(rigs, rig, number) for rig in rigs], []
    for place in (0, 1):
        (busy_periods, busy), (idle_periods, idle) = turns[place], turns[1 - place]
        share = busy_periods / idle_periods
        costs.append(Counter({part: its - share * idle[place][part] for part, its in busy[place].items()}))
    return costs


def small_cycle(folder, rounds):
    shape = Shape(free_ports(1)[0], HOSTS, ADS)
    rigs = Rig(folder / "before", first_release(folder / FIRST_RELEASE)), Rig(folder / "now")
    for rig in rigs:
        sites = {f"board{host}": shape.site(host) for host in range(HOSTS)}
        rig.write_region("hk", sites, country="HK", delay=0, every="3h", freshness="24h")
    with boards.serving(shape) as control, rigs[0].running(), rigs[1].running():
        for rig in rigs:
            _await_cycles(rig, 1)
        time.sleep(PERIOD_S / 2)
        totals = []
        for number in range(rounds):
            live = control(end=ADS + NEW_ADS * (number + 1))
            costs = _round(rigs, number + 2)
            for rig, cost in zip(rigs, costs, strict=True):
                rig.expect("jobs_hk", shape, range(live["end"]))
                print(rig.home.path.parent.name, *(f"{part} {its:.1f}," for part, its in cost.items()), flush=True)
            totals.append([cost.total() for cost in costs])
    ratios = [now / before for before, now in totals]
    figures = f"{spread([now for _, now in totals], 1)} CPU s, {spread(ratios)} of {FIRST_RELEASE}'s"
    yield f"A cycle with {NEW_ADS} new ads, through Airflow", figures, f"<= {TARGET}", median(ratios) <= TARGET
