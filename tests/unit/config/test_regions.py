import subprocess
import sys
from datetime import timedelta

import pytest

from crawler.config.errors import BrokenFile, UsageError
from crawler.config.regions import load_region, load_settings, named_site, region_codes

START = "start: http://a.hk/\n"


def test_a_folder_alone_is_a_region_with_defaults(project):
    region = project.region()
    assert (region.name, region.every, region.timezone.key) == ("hk", timedelta(minutes=5), "UTC")
    seeds = region.sites["seeds"]
    assert (seeds.starts, seeds.frontpage, seeds.depth, seeds.file) == ((), None, 5, None)


def test_a_site_overrides_its_region(project):
    project.write(
        "region.yaml", "country: NO\ntimezone: europe/oslo\ndelay: 500ms\nrecheck: 2d\nenabled: no\nworkers: 3"
    )
    site = project.site(START + "delay: 0\nenabled: true")
    assert (site.delay, site.recheck, site.enabled, site.depth) == (timedelta(0), timedelta(days=2), True, 5)
    region = project.region()
    assert (region.country, region.timezone.key, region.workers) == ("NO", "Europe/Oslo", 3)
    assert (region.sites["seeds"].delay, region.sites["seeds"].enabled) == (timedelta(seconds=0.5), False)


def test_a_broken_site_stops_no_other(project):
    project.write("crawl/website.bad.yaml", "start: [")
    project.write("crawl/website.good.yml", START)
    region = project.region()
    assert (sorted(region.sites), list(region.broken_sites)) == (["good", "seeds"], ["bad"])
    with pytest.raises(BrokenFile, match=r"^regions/hk/crawl/website.bad.yaml:\d+: "):
        named_site(region, "bad")
    with pytest.raises(UsageError, match='Did you mean "good"'):
        named_site(region, "godo")


def test_the_seeds_site_may_be_defined_and_rests_while_that_is_broken(project):
    project.write("crawl/website.seeds.yaml", "depth: 2")
    assert project.region().sites["seeds"].depth == 2
    project.write("crawl/website.seeds.yaml", "depth: two")
    assert not project.region().sites["seeds"].enabled


@pytest.mark.parametrize("load", [load_settings, load_region])
def test_a_broken_region_file_raises(project, load):
    project.write("region.yaml", "name: x\ntimezone: Asia/Hongkong")
    with pytest.raises(BrokenFile, match=r'region.yaml:2: .*Did you mean "Asia/Hong_Kong"'):
        load(project.home, "hk")


def test_a_country_gives_its_time_zone(project):
    project.write("region.yaml", "country: NZ")
    assert (project.region().timezone.key, project.region().problems) == ("Pacific/Auckland", ())


def test_an_unknown_country_warns(project):
    project.write("region.yaml", "country: ZZ")
    (problem,) = project.region().problems
    assert problem.warning and 'no country has the code "ZZ"' in problem.message


def test_odd_times_only_warn(project):
    project.write("region.yaml", "every: 4h\nbudget: 0")
    assert [(problem.line, problem.warning) for problem in project.region().problems] == [(1, True), (2, True)]


def test_only_safe_folder_names_are_regions(project):
    for name in ("au-nsw", "hk copy", ".git", "_drafts"):
        (project.home.regions / name).mkdir()
    assert region_codes(project.home) == ["au-nsw", "hk"]
    with pytest.raises(UsageError, match='Did you mean "hk"'):
        load_region(project.home, "HK")
    with pytest.raises(UsageError, match="no region"):
        load_region(project.home, "../regions/hk")
    with pytest.raises(BrokenFile, match="Rename it"):
        load_region(project.home, "hk copy")


def test_a_misnamed_site_file_is_pointed_out(project):
    for name in ("crawl/harbour.yaml", "crawl/website.b.yaml.txt", "website.c.yaml", "crawl/.website.d.yaml.swp"):
        project.write(name, START)
    assert [problem.file.name for problem in project.region().problems] == [
        "harbour.yaml",
        "website.b.yaml.txt",
        "website.c.yaml",
    ]


def test_reading_settings_imports_no_selector_engine(project):
    project.write("region.yaml", "country: HK")
    project.write("crawl/website.a.yaml", START + "frontpage: {items: //li}")
    code = (
        "import sys; from crawler.config.regions import Home, load_settings;"
        "print(load_settings(Home.from_environment(), 'hk').timezone,"
        " {'lxml', 'selectolax', 'regex', 'jmespath', 'ada_url'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "Asia/Hong_Kong set()\n"


BOARD = START + "frontpage: {items: li, link: 'a::attr(href)'}\n"


def test_a_region_has_the_shared_sites_only_if_it_asks_and_its_own_file_wins(project):
    for name in ("a", "b"):
        project.write(f"../_shared/crawl/website.{name}.yaml", BOARD)
    project.write("../_shared/crawl/website.links.yaml", START)
    project.write("crawl/website.b.yaml", BOARD)
    assert sorted(project.region().sites) == ["b", "seeds"]
    project.write("region.yaml", "country: HK\nshared: true\ndelay: 3s")
    region = project.region()
    assert [(region.sites[name].only_in, region.sites[name].delay.seconds) for name in "ab"] == [("HK", 3), (None, 3)]
    assert "a shared site needs a frontpage" in region.broken_sites["links"][0].message


def test_shared_and_elsewhere_need_a_country(project):
    project.write("region.yaml", "elsewhere: drop")
    assert ["names no country" in problem.message for problem in project.region().problems] == [True]
    project.write("region.yaml", "shared: true")
    with pytest.raises(BrokenFile, match="shared needs a known `country`"):
        project.region()
