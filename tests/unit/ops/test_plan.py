"""The arithmetic of `freshcrawl plan`, and that its advice works."""

import re
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from crawler.config.region import Region
from crawler.config.regions import site_from_mapping
from crawler.ops.plan import Planner, Size

HOST = "jobs.example.hk"


def region(code="hk", **site):
    definition = {"start": f"https://{HOST}/jobs", "frontpage": {"items": "li", "link": "a::attr(href)"}} | site
    return Region(code, Path(code), sites={"jobs": site_from_mapping("jobs", definition, variables={})})


def plan(planned, size, *others, crawl_delay=0):
    regions = {one.code: one for one in (planned, *others)}
    return Planner(regions, {(code, "jobs"): size for code in regions}, {HOST: crawl_delay}).plan(planned)


def load(result, work):
    return next(load for load in result.hosts[0].loads if load.work == work)


def test_the_defaults_allow_about_17000_rechecks_a_day():
    result = plan(region(), Size(17_000, 500))

    assert (load(result, "rechecks").needed, load(result, "rechecks").allowed) == (17_000, 17_280)
    assert (load(result, "new ads").needed, load(result, "new ads").allowed) == (500, 51_840)
    assert result.ok
    assert 300 < result.worst_lag_s < 600


def test_each_way_out_of_too_many_rechecks_works():
    size = Size(40_000, 500)
    [problem] = plan(region(), size).problems
    recheck, background, delay = re.findall(r"`(?:recheck|background|delay)` to (\w+)", problem)

    assert "rechecks need 40,000 requests a day, and get 17,280" in problem
    assert plan(region(recheck=recheck), size).ok
    assert plan(region(delay=delay), size).ok
    assert plan(replace(region(), background=timedelta(minutes=int(background.removesuffix("m")))), size).ok


def test_crawl_delay_bounds_the_pace_and_is_not_ours_to_lower():
    result = plan(region(recheck="30d"), Size(1000, 8000), crawl_delay=10)

    assert result.hosts[0].delay_s == 10
    assert "Crawl-delay" in load(result, "new ads").advice
    assert "`delay`" not in " ".join(result.problems)


def test_regions_that_share_a_host_share_its_slowest_pace():
    size = Size(4000, 9000)
    others = [region("cn", delay="4s"), region("au")]

    assert plan(region(delay="4s"), size).ok
    result = plan(region(), size, *others)
    assert result.hosts[0].delay_s == 4
    assert "all regions need" in load(result, "all regions").advice


def test_a_cycle_that_is_rarer_than_the_target_misses_it():
    result = plan(replace(region(), every=timedelta(hours=4)), Size(10, 1))

    assert "Lower `every`" in result.problems[0]


def test_an_unsorted_list_is_as_fresh_as_its_sweeps():
    size = Size(500, 50, unsorted=True)

    assert "Set `sweep` to 60m" in plan(region(sweep="4h"), size).problems[0]
    assert "not in date order" in plan(region(), size).notes[0]
    assert plan(region(sweep="60m"), size).notes == ()


def test_depth_must_hold_the_new_ads_of_one_cycle():
    assert "Raise `depth`" in plan(region(depth=2), Size(1000, 20_000)).problems[0]


def test_no_background_time_and_no_delay_divide_by_nothing():
    result = plan(replace(region(delay=0), background=timedelta(0), every=timedelta(0)), Size(1000, 10))

    assert load(result, "rechecks").allowed == 0
    assert "aise `background`" in load(result, "rechecks").advice
