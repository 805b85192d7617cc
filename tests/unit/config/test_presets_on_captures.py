"""Each hiring system's preset, on what that system really sent."""

import pytest

from crawler.authoring.suggest.definition import load, suggest
from crawler.authoring.suggest.presets import preset_at
from crawler.extraction.ads import read_ad
from crawler.extraction.lists import read_list
from crawler.extraction.records import Cursor, Page
from tests.support.shared_data import SHARED_DATA, needs_shared_data

GUID = "0a1b2c3d-0000-4000-8000-0123456789ab"
ADDRESSES = {
    "bamboohr": ("https://acme.bamboohr.com/careers/12", "https://acme.bamboohr.com/careers/list"),
    "eightfold": (
        "https://acme.eightfold.ai/careers?domain=acme.com",
        "https://acme.eightfold.ai/api/pcsx/search?domain=acme.com&",
    ),
    "icims": ("https://careers-acme.icims.com/jobs/intro", "https://careers-acme.icims.com/jobs/search?"),
    "jazzhr": ("http://acme.applytojob.com/apply/x", "https://acme.applytojob.com/apply"),
    "join": ("https://join.com/companies/acme/1-welder", "https://join.com/companies/acme?page=1"),
    "oracle": (
        "https://x.oraclecloud.com/hcmUI/CandidateExperience/en/sites/CX_2/jobs",
        "https://x.oraclecloud.com/hcmRestApi/",
    ),
    "paylocity": (
        f"https://recruiting.paylocity.com/recruiting/jobs/All/{GUID}/Acme",
        f"https://recruiting.paylocity.com/Recruiting/Jobs/All/{GUID}",
    ),
    "personio": ("https://acme.jobs.personio.com/job/1", "https://acme.jobs.personio.com/xml"),
    "recruitee": ("https://acme.recruitee.com/o/welder", "https://acme.recruitee.com/api/offers"),
    "rippling": (
        "https://ats.rippling.com/en-GB/acme/jobs",
        "https://api.rippling.com/platform/api/ats/v1/board/acme/jobs",
    ),
    "successfactors": ("https://jobs.acme.com/sitemal.xml", "https://jobs.acme.com/search/?"),
    "teamtailor": ("https://acme.teamtailor.com/jobs", "https://acme.teamtailor.com/jobs.json"),
    "ukg": (
        f"https://recruiting2.ultipro.com/ACM1000/JobBoard/{GUID}/?q=",
        f"https://recruiting2.ultipro.com/ACM1000/JobBoard/{GUID}/JobBoardView/LoadSearchResults",
    ),
}


def site_of(name):
    return load({"preset": name, "board": ADDRESSES[name][0]})


def saved(file, url):
    [path] = SHARED_DATA.glob(f"*/{file}")
    return Page(url, path.read_bytes())


def listed(name, page):
    site = site_of(name)
    return read_list(site, Cursor(site.starts[0]), page)


@pytest.mark.parametrize("name", ADDRESSES)
def test_an_address_gives_the_list_whether_it_is_suggested_or_pasted(name):
    address, start = ADDRESSES[name]
    assert preset_at(address)["preset"] == name
    assert load(preset_at(address)).starts == site_of(name).starts
    assert site_of(name).starts[0].url.startswith(start)


@pytest.mark.parametrize(
    "url",
    [
        "https://www.bamboohr.com/",
        "https://app.teamtailor.com/",
        "https://acme.recruitee.com.evil.example/",
        "https://join.com/",
    ],
)
def test_a_vendor_s_own_pages_and_their_lookalikes_are_no_boards(url):
    assert preset_at(url) is None


@pytest.mark.parametrize("name", ADDRESSES)
@pytest.mark.parametrize("body", [b'{"error": "no such board"}', b"<html><p>Something else</p></html>"])
def test_another_reply_is_no_empty_list(name, body):
    assert listed(name, Page(ADDRESSES[name][1], body)).outcome == "broken"


@needs_shared_data
@pytest.mark.parametrize(
    ("name", "file", "ads", "total", "link", "location"),
    [
        ("bamboohr", "bamboohr_api.json", 21, 21, "/careers/201", "Long Beach, California"),
        ("eightfold", "eightfold_api.json", 10, 1330, "/careers/job/549798858854", "Bengaluru, Karnataka, India"),
        ("icims", "icims_list.html", 3, None, "/senior-product-manager/job", None),
        (
            "jazzhr",
            "jazzhr_list.html",
            16,
            None,
            "/Contract-Technical-Production",
            "North Vancouver, British Columbia, Canada",
        ),
        ("join", "join_list.html", 3, 3, "/acme/16297684-founders-associate-intern-working-student", "Berlin, Germany"),
        ("oracle", "oracle_api.json", 3, 1330, "/sites/CX_2/job/361564", "Phoenix, AZ, United States"),
        ("paylocity", "paylocity_list.html", 18, None, "/Jobs/Details/4248451", "Dallas, TX, USA"),
        ("personio", "personio_feed.xml", 1, None, "/job/1834171", "Munich; Berlin"),
        (
            "recruitee",
            "recruitee_api.json",
            17,
            None,
            "/o/fraud-ops-expert",
            "Sofia, Bulgaria; Amsterdam, Netherlands; İstanbul, Türkiye",
        ),
        ("rippling", "rippling_api.json", 12, None, "-2c88a3f123da", None),
        ("successfactors", "successfactors_list.html", 25, 633, "/", None),
        ("teamtailor", "teamtailor_feed.json", 3, None, "", "Engis, BE"),
        ("ukg", "ultipro_api.json", 20, 90, "-1bd4646fd4d7", "Aleta Wondo, Aleta Wondo, Ethiopia"),
    ],
)
def test_real_lists(name, file, ads, total, link, location):
    found = listed(name, saved(file, site_of(name).starts[0].url))
    first = found.entries[0]
    assert (found.outcome, len({entry.id for entry in found.entries} - {None}), found.total) == ("ok", ads, total)
    assert (first.link.endswith(link), first.fields.get("location")) == (True, location)
    assert all(entry.fields["title"] for entry in found.entries)
    if not site_of(name).linkpage:
        assert all(read_ad(site_of(name), None, entry.fields).outcome == "ok" for entry in found.entries)


@needs_shared_data
@pytest.mark.parametrize(
    ("name", "file", "title", "location"),
    [
        ("bamboohr", "bamboohr_ad.json", "Vessel Chef", "Long Beach, California, United States"),
        ("eightfold", "eightfold_ad.json", "Vice President - Prin Software Eng", ""),
        ("icims", "icims_detail.html", "Senior Product Manager", "Austin"),
        ("jazzhr", "jazzhr_detail.html", "Contract Technical Production", ""),
        ("join", "join_detail.html", "Senior Software Engineer (Backend/LLM Infrastructure)", "Berlin"),
        ("oracle", "oracle_ad.json", "Senior Analyst - ATS", ""),
        ("paylocity", "paylocity_detail.html", "Corporate Tax Director", "Dallas"),
        ("rippling", "rippling_ad.json", "DevOps Engineer", "India; "),
        ("successfactors", "successfactors_detail_microdata.html", "Developer Associate", "Bangalore"),
        ("ukg", "ultipro_detail.html", "Conseiller Senior en Partenariat-BeniBiz", "Cotonou"),
    ],
)
def test_real_ads(name, file, title, location):
    """The list gives the place where none is named here."""
    ad = read_ad(site_of(name), saved(file, "http://127.0.0.1:9/"), {})
    assert (ad.outcome, ad.fields["title"]) == ("ok", title)
    assert ad.fields.get("location", "").startswith(location)
    assert len(ad.fields["description"]) > 1000 and "</" not in ad.fields["description"]
    assert "<p>" in ad.fields["description_html"]


@needs_shared_data
@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("icims", "icims_detail_gone.html"),
        ("join", "join_gone.html"),
        ("successfactors", "successfactors_detail_gone.html"),
        ("ukg", "ultipro_gone.html"),
    ],
)
def test_real_closed_ads(name, file):
    assert read_ad(site_of(name), saved(file, "http://127.0.0.1:9/"), {"title": "Welder"}).outcome == "expired"


@needs_shared_data
def test_real_empty_and_redesigned_lists():
    assert listed("bamboohr", saved("bamboohr_empty.json", "http://127.0.0.1:9/")).outcome == "empty"
    body = saved("successfactors_list.html", "").body.replace(b"data-row", b"row")
    assert listed("successfactors", Page("http://127.0.0.1:9/", body)).outcome == "broken"


@pytest.mark.parametrize(("name", "moved"), [("oracle", ",offset=1,"), ("ukg", '"Skip":1,'), ("eightfold", "&start=1")])
def test_the_next_page_is_asked_for_where_the_system_expects(name, moved):
    body = b'{"items": [{"requisitionList": [{"Id": 1}]}], '
    body += b'"opportunities": [{"Id": 1}], "data": {"positions": [{"id": 1}]}}'
    request = listed(name, Page(ADDRESSES[name][1], body)).next.request
    assert moved in request.url + request.body.decode()


@needs_shared_data
@pytest.mark.parametrize("answers", [True, False])
def test_a_system_on_the_employer_s_own_host_is_used_only_if_its_list_reads(answers):
    def get(request):
        return saved("successfactors_list.html", request.url) if answers else Page(request.url, b"", 404)

    home = Page(
        "http://127.0.0.1:9/", b"<script>j2w.init({})</script><p><a href=/job/1>Welder</a><p><a href=/job/2>Cook</a>"
    )
    assert suggest(home, get).site.get("preset") == ("successfactors" if answers else None)
