"""Capped searches, on a board that answers as Workday does."""

import json
from collections import Counter

import pytest

from tests.support.lifecycle import SWEEP
from tests.support.operations import findings_of

CAP = 100


class Workday:
    """`facets` give each job's values by its number."""

    def __init__(self, web, count, facets, cap=CAP):
        self.jobs, self.facets, self.cap, self.web = list(range(count)), facets, cap, web
        web.routes["*"] = self._answer

    def _answer(self, hit):
        asked = json.loads(hit.body)

        def matching(skipped=None):
            applied = {name: set(ids) for name, ids in asked["appliedFacets"].items() if name != skipped}
            return [job for job in self.jobs if all(ids & set(self.facets[name](job)) for name, ids in applied.items())]

        def facet(name):
            counts = Counter(value for job in matching(name) for value in self.facets[name](job))
            own = {"facetParameter": name, "values": [{"id": value, "count": n} for value, n in counts.items()]}
            return {"facetParameter": "group", "values": [own]} if name == "locations" else own

        jobs = matching()[: self.cap]
        offset = asked["offset"] if asked["offset"] < self.cap else 0
        rows = [{"title": f"Trade {job}", "externalPath": f"/job/{job}"} for job in jobs[offset : offset + 20]]
        first = {"total": len(jobs), "facets": list(map(facet, self.facets))} if not asked["offset"] else {"total": 0}
        return json.dumps({"jobPostings": rows, **first})

    def add_to(self, region, cap=CAP, **keys):
        own = {"frontpage": {"split": {"cap": cap}}} if cap else {}
        region.add_site("wd", {"preset": "workday", "board": "a/b", "base_url": self.web.origin, **own, **keys})


def swept(project):
    (row,) = project.sql("SELECT complete_no, cut, (SELECT count(*) FROM ads) AS ads FROM sites WHERE name = 'wd'")
    return row.ads, bool(row.complete_no)


def by(divisor, prefix="v"):
    return lambda job: [f"{prefix}{job % divisor}"]


def test_the_preset_reads_all_of_2100_jobs(project, web):
    region = project.region()
    Workday(web, 2100, {"family": by(7), "time": by(2)}, cap=2000).add_to(region, cap=None)
    region.run_cycle("frontpage")
    assert swept(project) == (2100, True) and len(web.hits) < 220


@pytest.mark.parametrize(
    ("facets", "cap"),
    [
        ({"family": by(2), "locations": by(3)}, CAP),
        ({"family": by(2), "locations": by(3)}, None),
        ({"locations": lambda job: [f"a{job % 5}", f"b{job % 7}"]}, CAP),
        ({"remote": lambda job: [f"r{job % 4}"] * (job < 300), "family": by(5)}, CAP),
    ],
    ids=["twice", "unstated cap", "several values", "a facet that some lack"],
)
def test_a_capped_search_is_divided_until_every_part_fits(project, web, facets, cap):
    region = project.region()
    Workday(web, 350, facets).add_to(region, cap)
    region.run_cycle("frontpage")
    assert swept(project) == (350, True)


@pytest.mark.parametrize("facets", [{}, {"family": by(1)}, {"family": lambda job: ["big" if job else "small"]}])
def test_one_that_cannot_be_divided_is_no_complete_sweep_and_has_a_finding(project, web, facets):
    region = project.region()
    Workday(web, 150, facets).add_to(region)
    region.run_cycle("frontpage")
    assert swept(project)[1] is False and "`split` finds no facet" in findings_of(project, "wd")["closing"]


@pytest.mark.parametrize(("count", "cap"), [(60, CAP), (CAP, CAP), (160, 1000)])
def test_a_search_that_gives_all_its_jobs_is_not_divided(project, web, count, cap):
    region = project.region()
    Workday(web, count, {"family": by(2), "time": by(3), "locations": lambda job: ["a", "b"]}, cap).add_to(region)
    region.run_cycle("frontpage")
    assert swept(project) == (count, True) and not any(json.loads(hit.body)["appliedFacets"] for hit in web.hits[1:])


def test_the_parts_are_read_across_cycles_and_a_quick_scan_reads_none(project, web):
    region = project.region(delay="20ms", background="250ms")
    board = Workday(web, 250, {"family": by(5)})
    board.add_to(region)
    cycles = next(number for number in range(1, 30) if region.run_cycle("frontpage") and swept(project)[1])
    assert cycles > 1 and swept(project) == (250, True)
    web.hits.clear()
    region.configure(background="1m")
    region.run_cycle("frontpage")
    assert len(web.hits) == 2

    board.jobs.remove(249)
    region.run_cycle("frontpage", after=SWEEP)
    assert [row.url[-3:] for row in project.sql("SELECT url FROM ads WHERE absent")] == ["249"]
