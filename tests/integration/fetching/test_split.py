"""Capped searches, on a board that answers as Workday does."""

import json
from collections import Counter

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

    def add_to(self, region, name="wd", cap=CAP):
        own = {"frontpage": {"split": {"cap": cap}}} if cap else {}
        region.add_site(name, {"preset": "workday", "board": "a/b", "base_url": self.web.origin, **own})


def swept(project, name="wd"):
    """How many ads the site has, and whether a sweep was complete."""
    query = "SELECT complete_no, (SELECT count(*) FROM ads WHERE site_id = s.id) AS ads FROM sites s WHERE name = %s"
    (row,) = project.sql(query, name)
    return row.ads, bool(row.complete_no)


def by(divisor):
    return lambda job: [f"v{job % divisor}"]


def test_a_capped_search_is_divided_until_every_part_fits(project, make_web):
    region, twice = project.region(), {"family": by(2), "locations": by(3)}
    cases = {
        "twice": twice,
        "several_values": {"locations": lambda job: [f"a{job % 5}", f"b{job % 7}"]},
        "some_lack_one": {"remote": lambda job: [f"r{job % 4}"] * (job < 200), "family": by(5)},
    }
    for name, facets in cases.items():
        Workday(make_web(), 250, facets).add_to(region, name)
    Workday(make_web(), 250, twice).add_to(region, "unstated_cap", cap=None)
    (real := Workday(make_web(), 2100, {"family": by(7), "time": by(2)}, cap=2000)).add_to(region, cap=None)
    region.run_cycle("frontpage")
    assert [swept(project, name) for name in (*cases, "unstated_cap")] == [(250, True)] * 4
    assert swept(project) == (2100, True) and len(real.web.hits) < 220


def test_one_that_cannot_be_divided_is_no_complete_sweep_and_has_a_finding(project, make_web):
    region = project.region()
    cases = {"none": {}, "one": {"family": by(1)}, "uneven": {"family": lambda job: ["big" if job else "small"]}}
    for name, facets in cases.items():
        Workday(make_web(), 150, facets).add_to(region, name)
    region.run_cycle("frontpage")
    for name in cases:
        assert swept(project, name)[1] is False and "`split` finds no facet" in findings_of(project, name)["closing"]


def test_a_search_that_gives_all_its_jobs_is_not_divided(project, make_web):
    region, facets = project.region(), {"family": by(2), "time": by(3), "locations": lambda job: ["a", "b"]}
    boards = {count: Workday(make_web(), count, facets, cap) for count, cap in ((60, CAP), (CAP, CAP), (160, 1000))}
    for count, board in boards.items():
        board.add_to(region, f"has{count}")
    region.run_cycle("frontpage")
    for count, board in boards.items():
        assert swept(project, f"has{count}") == (count, True)
        assert not any(json.loads(hit.body)["appliedFacets"] for hit in board.web.hits[1:])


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
