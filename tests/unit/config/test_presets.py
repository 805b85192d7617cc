import json
from datetime import timedelta

import pytest

from crawler.config.errors import BrokenFile
from crawler.config.regions import site_from_mapping
from crawler.extraction.ads import read_ad
from crawler.extraction.lists import read_list
from crawler.extraction.records import Cursor, Page
from tests.support.shared_data import SHARED_DATA, needs_shared_data

BASE = "http://127.0.0.1:9"


def preset(name, **keys):
    return site_from_mapping("a", {"preset": name, "board": "acme", "base_url": BASE, **keys})


def saved(name):
    return (SHARED_DATA / "pages" / name).read_bytes()


def page(body):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    return Page(BASE, body, headers=(("Content-Type", "application/json"),))


def listed(site, body):
    return read_list(site, Cursor(site.starts[0]), page(body))


@pytest.mark.parametrize(
    ("name", "board", "url"),
    [
        *(
            (
                "greenhouse",
                board,
                "https://boards-api.greenhouse.io/v1/boards/acme/jobs?content=true&pay_transparency=true",
            )
            for board in ("acme", "https://boards.greenhouse.io/embed/job_board?for=acme&b=x", "https://x.example/acme")
        ),
        ("lever", "jobs.eu.lever.co/acme", "https://api.eu.lever.co/v0/postings/acme?mode=json"),
        (
            "workday",
            "https://a_b.wd1.myworkdayjobs.com/hr/job/x",
            "https://a_b.wd1.myworkdayjobs.com/wday/cxs/a_b/hr/jobs",
        ),
        (
            "workday",
            "wd3.myworkdaysite.com/es/recruiting/acme/Jobs",
            "https://wd3.myworkdaysite.com/wday/cxs/acme/Jobs/jobs",
        ),
        ("lever", "https://jobs.lever.co/acme/", "https://api.lever.co/v0/postings/acme?mode=json"),
        ("ashby", "Acme Co", "https://api.ashbyhq.com/posting-api/job-board/Acme%20Co?includeCompensation=true"),
        ("smartrecruiters", "Acme", "https://api.smartrecruiters.com/v1/companies/Acme/postings?limit=100&offset=0"),
        ("workable", "acme", "https://apply.workable.com/api/v3/accounts/acme/jobs"),
        *(
            ("workday", board, "https://acme.wd5.myworkdayjobs.com/wday/cxs/acme/Jobs/jobs")
            for board in (
                f"acme.wd5.myworkdayjobs.com/{path}"
                for path in ("Jobs", "en-US/Jobs?q=x", "zh-tw/Jobs", "es/Jobs/job/x")
            )
        ),
    ],
)
def test_two_lines_give_the_vendors_address(name, board, url):
    assert [start.url for start in site_from_mapping("a", {"preset": name, "board": board}).starts] == [url]


def test_any_key_can_be_overridden_or_removed():
    site = preset("workable", delay="3s", frontpage={"total": None, "fields": {"company": {"const": "Acme Ltd"}}})
    assert (site.delay, site.frontpage.total) == (timedelta(seconds=3), ())
    [entry] = listed(site, {"results": [{"shortcode": "A1", "title": "Welder", "type": "full"}]}).entries
    assert entry.fields == {"title": "Welder", "company": "Acme Ltd", "employment_type": "full-time"}
    assert (entry.link, entry.fetch) == (f"{BASE}/acme/j/A1/", f"{BASE}/api/v2/accounts/acme/jobs/A1")
    assert not site.origins.allows("https://apply.workable.com/")
    ad = read_ad(
        site, page({"description": "<p>Weld</p>", "requirements": None, "benefits": "<b>Tea</b>"}), entry.fields
    )
    assert ad.fields["description"] == "Weld\nTea"


@needs_shared_data
@pytest.mark.parametrize(
    ("name", "file", "ads", "total", "following"),
    [
        ("greenhouse", "greenhouse_list.json", 7, 7, None),
        ("lever", "lever_list.json", 3, None, None),
        ("ashby", "ashby_list.json", 5, None, None),
        ("workday", "workday_list.json", 20, 27, '"offset":20'),
        ("workday", "workday_bega_list.json", 20, 29, '"offset":20'),
        ("smartrecruiters", "smartrecruiters_list.json", 5, 662, "offset=5"),
        ("workable", "workable_list_p1.json", 10, 29, '"token":"WzE3'),
    ],
)
def test_real_lists(name, file, ads, total, following):
    site = preset(name)
    found = listed(site, saved(file))
    assert (found.outcome, len({entry.link for entry in found.entries}), found.total) == ("ok", ads, total)
    assert following in found.next.request.url + found.next.request.body.decode() if following else not found.next
    for entry in found.entries:
        assert entry.fields.keys() >= {"title", "posted"}
        assert site.origins.allows(entry.fetch) if site.linkpage else read_ad(site, None, entry.fields).outcome == "ok"


@needs_shared_data
@pytest.mark.parametrize(
    ("name", "company", "location"),
    [
        ("greenhouse", "Anthropic", "San Francisco, CA | New York City, NY"),
        ("lever", "acme", "Arlington, TX"),
        ("workday", "IL00 Mellanox Technologies, Ltd.", "Israel, Yokneam; Israel, Raanana; Israel, Tel Aviv"),
        ("smartrecruiters", "Equinox", "Houston, TX, United States"),
    ],
)
def test_real_ads(name, company, location):
    site, ad = preset(name), json.loads(saved(f"{name}_detail.json"))
    if site.linkpage:
        fields = read_ad(site, page(ad), {}).fields
    else:
        fields = listed(site, [ad] if name == "lever" else {"jobs": [ad]}).entries[0].fields
    assert (fields["company"], fields["location"]) == (company, location)
    assert fields["title"] and len(fields["description"]) > 500
    assert "<" not in fields["description"] and "&amp;" not in fields["description"]


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("greenhouse", {"jobs": [], "meta": {"total": 0}}),
        ("lever", []),
        ("ashby", {"jobs": [{"title": "Hidden", "jobUrl": BASE, "isListed": False}]}),
        ("workday", {"total": 0, "jobPostings": []}),
        ("smartrecruiters", {"totalFound": 0, "content": []}),
        ("workable", {"total": 0, "results": []}),
    ],
)
def test_no_jobs_is_told_from_an_error(name, reply):
    assert listed(preset(name), reply).outcome == "empty"
    assert listed(preset(name), {"ok": False, "error": "Document not found"}).outcome == "broken"


def test_pay_keeps_its_currency_and_period():
    lever = {"hostedUrl": BASE, "salaryRange": {"currency": "AUD", "min": 30, "max": 40, "interval": "per-hour-wage"}}
    part = {"compensationType": "Salary", "currencyCode": "HKD", "minValue": 2, "maxValue": 3, "interval": "1 MONTH"}
    ashby = {"jobUrl": BASE, "compensation": {"summaryComponents": [{"compensationType": "Bonus"}, part]}}
    assert listed(preset("lever"), [lever]).entries[0].fields["salary"] == "AUD 30 - 40 per hour"
    assert listed(preset("ashby"), {"jobs": [ashby]}).entries[0].fields["salary"] == "HKD 2 - 3 per MONTH"


@pytest.mark.parametrize(
    ("name", "board"),
    [
        ("greenhouse", "https://boards.greenhouse.io/embed/job_board"),
        ("workday", "https://acme.wd5.myworkdayjobs.com/en-US"),
        ("oracle", "CX_1"),
        ("personio", "https://acme.example/jobs"),
    ],
)
def test_a_board_that_names_no_list_is_refused(name, board):
    with pytest.raises(BrokenFile, match=f"for {name}, board is"):
        site_from_mapping("a", {"preset": name, "board": board})


def test_a_shared_workday_host_has_its_own_form_of_link():
    site = site_from_mapping("a", {"preset": "workday", "board": "wd3.myworkdaysite.com/recruiting/acme/Jobs"})
    [entry] = listed(site, {"jobPostings": [{"externalPath": "/job/1"}]}).entries
    assert entry.link == "https://wd3.myworkdaysite.com/recruiting/acme/Jobs/job/1"


def cents(low, high):
    return {"pay_input_ranges": [{"currency_type": "USD", "min_cents": low, "max_cents": high}]}


def paid(interval):
    return {"salaryRange": {"currency": "USD", "min": 2000, "max": 3000, "interval": interval}}


TWO_PLACES = [{"city": "Perth", "country": "Australia"}, {"country": "Fiji"}, {"city": "Secret", "hidden": True}]


@pytest.mark.parametrize(
    ("name", "row", "expected"),
    [
        ("greenhouse", cents(9500000, 11000000), {"salary": "USD 95000 - 110000"}),
        ("greenhouse", cents(2550, 3000), {"salary": "USD 25.50 - 30.00"}),
        ("lever", paid("bi-week-salary"), {"salary": "USD 2000 - 3000 per fortnight"}),
        ("lever", paid("semi-month-salary"), {"salary": "USD 4000 - 6000 per month"}),
        ("lever", paid("one-time") | {"workplaceType": "on-site"}, {"salary": None, "workplace_type": None}),
        ("lever", {"categories": {"allLocations": ["Perth, WA", "Suva"]}}, {"location": "Perth, WA; Suva"}),
        ("lever", {"workplaceType": "remote"}, {"workplace_type": "remote"}),
        ("ashby", {"location": "Perth", "secondaryLocations": [{"location": "Suva"}]}, {"location": "Perth; Suva"}),
        ("ashby", {"isRemote": True}, {"workplace_type": "remote"}),
        ("ashby", {"isRemote": True, "workplaceType": "Hybrid"}, {"workplace_type": "hybrid"}),
        ("ashby", {"isRemote": False}, {"workplace_type": None}),
        (
            "workable",
            {"locations": TWO_PLACES, "remote": True},
            {"location": "Perth, Australia; Fiji", "workplace_type": "remote"},
        ),
        ("smartrecruiters", {"location": {"remote": True}}, {"workplace_type": "remote"}),
    ],
)
def test_places_remote_work_and_pay(name, row, expected):
    rows = [{"id": 1, "shortcode": "A"} | dict.fromkeys(("absolute_url", "hostedUrl", "jobUrl"), BASE) | row]
    [entry] = listed(
        preset(name), rows if name == "lever" else dict.fromkeys(("jobs", "results", "content"), rows)
    ).entries
    assert {key: entry.fields.get(key) for key in expected} == expected


@pytest.mark.parametrize(
    ("said", "kind"), [("Fully Remote", "remote"), ("Hybrid Work", "hybrid"), ("Not Remote", None)]
)
def test_workday_s_remote_work(said, kind):
    ad = {"jobPostingInfo": {"title": "Welder", "jobDescription": "Weld.", "remoteType": said}}
    assert read_ad(preset("workday"), page(ad), {}).fields.get("workplace_type") == kind


def test_smartrecruiters_is_said_to_bar_crawlers(project):
    project.site("preset: smartrecruiters\nboard: Acme")
    assert [(problem.warning, "robots.txt" in problem.message) for problem in project.region().problems] == [
        (True, True)
    ]
