from datetime import timedelta

import pytest

from crawler.config.errors import UsageError
from crawler.config.home import Home
from crawler.config.regions import load_region
from crawler.nutch.importer.region import plan_region, write_region

STOCK_FILTER = "-^(file|ftp|mailto):\n-[?*!@=]\n+.\n"


def site_xml(properties):
    lines = [f"<property><name>{name}</name><value>{value}</value></property>\n" for name, value in properties.items()]
    return f'<?xml version="1.0"?>\n<configuration>\n{"".join(lines)}</configuration>'


@pytest.fixture
def imported(tmp_path):
    """Returns the site `seeds` as it loads, and what the user was told."""

    def run(properties, files=(), start="."):
        for name, text in {"conf/nutch-site.xml": site_xml(properties), **dict(files)}.items():
            (tmp_path / "nutch" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "nutch" / name).write_text(text)
        home = Home(tmp_path / "home", tmp_path / "regions")
        plan = plan_region(tmp_path / "nutch" / start)
        told = [*write_region(plan, home.regions / "hk"), *plan.notes]
        region = load_region(home, "hk")
        assert not region.broken_sites
        return region.sites["seeds"], "\n".join(map(str, told))

    return run


def test_properties_become_settings(imported):
    site, told = imported(
        {
            "http.agent.name": "JobBot",
            "http.agent.version": "2",
            "http.agent.description": "${http.agent.name}: jobs #1",
            "http.agent.email": "bot@example.test",
            "fetcher.server.delay": "2.5",
            "fetcher.threads.per.queue": "3",
            "db.fetch.interval.default": "172800",
            "http.content.limit": "2097152",
            "http.timeout": "10000",
            "http.accept.language": "zh-HK",
            "http.proxy.host": "127.0.0.1",
            "http.proxy.port": "3128",
            "db.ignore.external.links": "true",
            "scoring.depth.max": "3",
        }
    )
    assert site.user_agent == "JobBot/2 (JobBot: jobs #1; bot@example.test)"
    assert (site.delay, site.recheck, site.timeout) == (
        timedelta(seconds=2.5),
        timedelta(days=2),
        timedelta(seconds=10),
    )
    assert (site.connections, site.max_size, site.depth) == (3, 2**21, 3)
    assert (site.headers, site.proxy.rstrip("/")) == ((("Accept-Language", "zh-HK"),), "http://127.0.0.1:3128")
    assert "not carried over" not in told


def test_nutchs_defaults_keep_the_old_pace(imported):
    site, _ = imported({})
    assert (site.delay, site.connections, site.recheck) == (timedelta(seconds=5), 1, timedelta(days=30))
    edited = {"conf/nutch-default.xml": site_xml({"fetcher.server.delay": "9", "io.sort.mb": "1"})}
    told = imported({}, edited)[1]
    assert "delay: 9s" in told
    assert "io.sort.mb" not in told


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("searcher.dir", "crawl", "there is no such setting"),
        ("db.ignore.external.links", "false", "hosts"),
        ("fetcher.server.delay", "slow", "not a number"),
        ("fetcher.threads.per.host", "0", "connections must be"),
        ("http.content.limit", "-1", "always a limit"),
        ("http.agent.name", "求职", "ASCII"),
        ("http.agent.name", "${user.name}", "not set"),
        ("http.agent.name", "${http.agent.name}${http.agent.name}", "not set"),
        ("http.proxy.password", "hunter2", "login"),
    ],
)
def test_each_property_that_is_left_out_is_named(imported, name, value, reason):
    line = imported({name: value})[1].splitlines()[-1]
    assert f"nutch-site.xml:3: {name} is not carried over" in line
    assert reason in line
    assert "hunter2" not in line


@pytest.mark.parametrize("start", [".", "conf"])
def test_rule_files_and_seeds_are_copied(imported, tmp_path, start):
    files = {
        "conf/regex-urlfilter.txt": STOCK_FILTER,
        "conf/crawl-urlfilter.txt": "+^http://MY.DOMAIN.NAME/\n-.",
        "conf/mine.xml": "<regex-normalize><regex><pattern>old</pattern><substitution>new</substitution></regex>"
        "</regex-normalize>",
        "urls/hk/seed.txt": "http://127.0.0.1/\tnutch.score=2\nnonsense\n",
    }
    site, told = imported({"urlnormalizer.regex.file": "mine.xml"}, files, start)
    assert site.urls.clean("http://127.0.0.1/old") == "http://127.0.0.1/new"
    assert site.urls.rejects("http://127.0.0.1/job?id=1")
    assert (tmp_path / "regions/hk/urls/hk/seed.txt").read_text() == files["urls/hk/seed.txt"]
    assert "regex-urlfilter.txt:2: warning: this rule rejects every URL with a query" in told
    assert "seed.txt:2: this is not a URL" in told


def test_the_filter_of_the_crawl_command_wins_where_only_it_was_edited(imported):
    site, told = imported({}, {"conf/regex-urlfilter.txt": STOCK_FILTER, "conf/crawl-urlfilter.txt": "+/jobs/\n-."})
    assert site.urls.rejects("http://127.0.0.1/about")
    assert "The URL filter is crawl-urlfilter.txt" in told


def test_a_filter_that_nutch_did_not_use_is_left(imported):
    site, told = imported({"plugin.includes": "protocol-http|urlfilter-(prefix)"}, {"conf/regex-urlfilter.txt": "-."})
    assert site.urls.filter is None
    assert "leaves out urlfilter-regex" in told


def test_existing_files_are_kept(imported):
    imported({"fetcher.server.delay": "1"})
    site, told = imported({"fetcher.server.delay": "7"})
    assert site.delay == timedelta(seconds=1)
    assert "Kept your" in told
    assert "  delay: 7s" in told
    assert "Unchanged" in told


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"conf/nutch-site.xml": "<configuration>\n<property>"}, r"nutch-site\.xml:2: not well-formed"),
        ({"conf/nutch-site.xml": "<html/>"}, "not <configuration>"),
        (
            {"conf/nutch-site.xml": '<!DOCTYPE c [<!ENTITY e SYSTEM "a.txt">]><configuration>&e;</configuration>'},
            "entities",
        ),
        ({"conf/regex-urlfilter.txt": "+("}, r"regex-urlfilter\.txt:1: "),
    ],
)
def test_a_broken_file_is_named_and_nothing_is_written(imported, tmp_path, files, message):
    with pytest.raises(UsageError, match=message):
        imported({}, files)
    assert not (tmp_path / "regions").exists()


def test_a_folder_that_is_not_nutchs_is_refused(tmp_path):
    with pytest.raises(UsageError, match=r"holds no conf/nutch-site\.xml"):
        plan_region(tmp_path)
