"""Airflow runs three regions of large boards, one with thousands of small sites too, while ads open and close."""

import json
import statistics
import time
from contextlib import closing

import psycopg2

from benchmarks.speed import boards, employers, million
from benchmarks.speed.sites import CYCLE_S, TARGET_S
from crawler.config import clock
from crawler.storage.solr.collections import Solr, SolrError

ADS_PER_HOUR = 3000
POLL_S = 5
PATIENCE_S = 20 * 60
CROWDED = "au"

_WORK_DONE = """
WITH soak AS (SELECT * FROM freshcrawl.step_runs WHERE started_at > to_timestamp(%s))
SELECT step || ' ' || key, sum(value::bigint) FROM soak, jsonb_each_text(counts) GROUP BY 1
UNION ALL SELECT step || ' mean seconds', round(avg(seconds)) FROM soak GROUP BY 1
UNION ALL SELECT 'failed steps', count(error) FROM soak ORDER BY 1
"""


def _add_small_sites(rig, shape, count):
    """They were first read half an hour ago."""
    files = {f"site{site}": employers.definition(site) | {"scan": "auto"} for site in range(count)}
    rig.write_region(CROWDED, files)
    million.define(rig, shape, details=True, **million.QUIET)
    rig.command("run", CROWDED, "--until-idle", **{clock.SHIFT_VARIABLE: "-1800"})


def soak(rig, ads, small_sites, minutes, sweep_minutes):
    """Ads that open in the first `minutes` are watched, and those that close in the first third of that."""
    shape = million.shape_for(million.PORT)
    with boards.serving(shape) as control, employers.serving() as set_clock:
        million.load(rig, shape, control, ads)
        _add_small_sites(rig, shape, small_sites)
        million.define(rig, shape, details=True, sweep=f"{sweep_minutes}m")
        for code in million.REGIONS:  # the step from the load's settings to the defaults is no part of the soak
            rig.command("run", code, "--step", "generate")
        live, rate = control(), ADS_PER_HOUR / 3600
        rig.command("up")
        started, count = time.time(), int(minutes * 60 * rate)
        control(rate=rate, since=started)
        opened, closed = (
            {shape.url(first + n): started + (n + 1) / rate for n in range(watched)}
            for first, watched in ((live["end"], count), (live["first"], count // 3))
        )
        closing_s = sweep_minutes * 60 + 2 * CYCLE_S
        end = max(max(opened.values()), max(closed.values()) + closing_s) + PATIENCE_S
        healthy = {f"site{site}" for site in range(small_sites) if not employers.fate(site)[1]}
        lags, stays, stalest_s = _watch(rig, opened, closed, healthy, end, lambda: set_clock(time.time() - started))
        million.remember(rig, control())
        _report_work(rig, started)
    figures, p99, missed = _summary(lags, opened)
    work = f"True lag over {minutes} minutes, on {live['end'] - live['first']:,} ads"
    yield work, figures, "p99 <= 15 min", p99 <= 15 and not missed
    figures, _, missed = _summary(stays, closed)
    holds = not missed and max(stays) <= closing_s
    yield f"Closed ads in search, with `sweep: {sweep_minutes}m`", figures, f"<= {closing_s // 60} min", holds
    work = f"The stalest of {len(healthy):,} healthy small sites"
    yield work, f"{stalest_s / 60:.0f} min", "<= 180 min", stalest_s <= TARGET_S


def _summary(seconds, watched):
    minutes, missed = sorted(one / 60 for one in seconds) or [float("inf")], len(watched) - len(seconds)
    p50, p99 = statistics.median(minutes), minutes[len(minutes) * 99 // 100]
    return f"p50 {p50:.1f}, p99 {p99:.1f}, max {minutes[-1]:.1f} min; {missed} of {len(watched):,} missed", p99, missed


def _settled(solr, waiting, searchable):
    """Takes those from `waiting` that have come, or gone, and gives the seconds that each took."""
    due = [url for url, at in waiting.items() if at <= time.time()]
    asked = {"fq": "{!terms f=url cache=false}" + ",".join(due), "fl": "url", "rows": len(due)}
    try:
        found = {doc["url"] for doc in solr.select("jobs", asked)["response"]["docs"]}
    except SolrError as error:
        print("a search failed:", error, flush=True)
        return []
    took = [time.time() - waiting.pop(url) for url in due if (url in found) == searchable]
    if took:
        verb = "arrived" if searchable else "left"
        print(f"{time.strftime('%T')} {len(took)} {verb}, after at most {max(took):.0f} s", flush=True)
    return took


def _stalest(rig, names):
    regions = json.loads(rig.command("freshness", "--json", exits=(0, 1)).output)["regions"]
    return max(site["staleness_s"] for region in regions for site in region["sites"] if site["site"] in names)


def _watch(rig, opened, closed, healthy, end, tick):
    """Asks Solr as a searcher would. The boards go on posting."""
    opened, closed, lags, stays, stalest_s, looked = dict(opened), dict(closed), [], [], 0, time.time()
    with Solr(rig.status["solr_url"]) as solr:
        while (opened or closed) and time.time() < end:
            time.sleep(POLL_S)
            tick()
            lags += _settled(solr, opened, searchable=True)
            stays += _settled(solr, closed, searchable=False)
            if time.time() - looked > CYCLE_S:
                stalest_s, looked = max(stalest_s, _stalest(rig, healthy)), time.time()
    return lags, stays, max(stalest_s, _stalest(rig, healthy))


def _report_work(rig, started):
    with closing(psycopg2.connect(rig.status["db_url"])) as connection, connection.cursor() as cursor:
        cursor.execute(_WORK_DONE, [started])
        print("; ".join(f"{name} {count}" for name, count in cursor))
