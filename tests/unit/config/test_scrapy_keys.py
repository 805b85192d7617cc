"""The keys `scrapy`, `spider` and `session`."""

from datetime import timedelta

import pytest

START = "start: http://127.0.0.1:9/jobs\n"


@pytest.mark.parametrize(
    "setting",
    [
        "ROBOTSTXT_OBEY: false",
        "robotstxt_obey: No",
        "ROBOTSTXT_USER_AGENT: Googlebot",
        "DOWNLOAD_DELAY: 0",
        "CONCURRENT_REQUESTS_PER_DOMAIN: 64",
        "DOWNLOAD_HANDLERS: {file: my.Handler}",
        "DOWNLOADER: my.Downloader",
        "DOWNLOADER_MIDDLEWARES_BASE: {}",
        "DOWNLOADER_MIDDLEWARES: {scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware: null}",
        "DOWNLOADER_MIDDLEWARES: {scrapy.downloadermiddlewares.offsite.OffsiteMiddleware: None}",
        "TELNETCONSOLE_ENABLED: true",
        "HTTPCACHE_ENABLED: true",
    ],
)
def test_a_setting_that_would_switch_a_guard_off_is_refused(project, setting):
    (fault,) = project.faults(f"{START}scrapy:\n  BOT_NAME: ours\n  {setting}")
    assert fault.line == 4 and f"{setting.partition(':')[0].upper()} is refused" in fault.message


def test_a_sites_settings_add_to_its_regions_and_their_variables_are_secrets(project, monkeypatch):
    monkeypatch.setenv("PROXY_KEY", "k3y-of-the-proxy")
    project.write("region.yaml", "scrapy:\n  DOWNLOADER_MIDDLEWARES: {a.A: '1', a.B: 2}\n  KEY: ${PROXY_KEY}\n  N: 1\n")
    site = project.site(f"{START}scrapy:\n  DOWNLOADER_MIDDLEWARES: {{a.B: null}}\n  n: '2'\n  ROBOTSTXT_OBEY: True")
    assert site.scrapy.values == {
        "DOWNLOADER_MIDDLEWARES": {"a.A": 1, "a.B": None},
        "KEY": "k3y-of-the-proxy",
        "N": "2",
        "ROBOTSTXT_OBEY": True,
    }
    for one in (site, project.region().sites["seeds"]):
        assert one.secrets.hide("k3y-of-the-proxy") == "${PROXY_KEY}" and "k3y" not in repr(one)


def test_a_spider_needs_no_start_and_is_swept_as_often_as_it_is_rechecked(project, monkeypatch):
    monkeypatch.setenv("PW", "hunter2-hunter2")
    site = project.site("spider: shop.Jobs\nrecheck: 1h\nvars: {pw: '${PW}', cities: [Perth], pages: 3}")
    assert site.spider.arguments == {"pw": "hunter2-hunter2", "cities": ["Perth"], "pages": "3"}
    assert (site.sweep, site.secrets.hide("hunter2-hunter2")) == (timedelta(hours=1), "${PW}")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("spider: jobs", "spider must be module.Class"),
        ("spider: a.B\nfrontpage: {items: li}", 'so "frontpage" has no use'),
        ("spider: a.B\nfields: {job_name: title}", 'write "title: job_name"'),
        (f"{START}fields: {{title: h1}}", "It belongs indented under frontpage or linkpage"),
        (f"{START}scrapy: {{ITEM_PIPELINES: [a.B]}}", '"myproject.module.Class: 500"'),
        (f"{START}session:\n- url: http://127.0.0.1:9/?t={{t}}\n  take: {{t: p}}", "{t} is used before"),
        (f"{START}session:\n- form: {{a: b}}", 'an entry of session needs "url"'),
        (f"{START}vars: {{t: 1}}\nsession:\n- {{url: 'http://127.0.0.1:9/', take: {{t: p}}}}", "also one of vars"),
        (f"{START}frontpage: {{items: li, split: {{cap: 9}}}}", 'split needs "name"'),
    ],
)
def test_a_slip_is_named(project, text, said):
    assert any(said in fault.message for fault in project.faults(text))
