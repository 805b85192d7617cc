from dataclasses import replace

import pytest

from crawler.config.site import Frontpage
from crawler.extraction.ads import read_ad
from crawler.extraction.decoding import decode
from crawler.extraction.lists import read_list
from crawler.extraction.records import Cursor
from tests.support.real_pages import real_pages
from tests.support.shared_data import needs_shared_data

pytestmark = needs_shared_data

PAGES = {page.file: page for page in real_pages()}
LISTS = [file for file, page in PAGES.items() if page.kind != "detail"]
DETAILS = [file for file, page in PAGES.items() if page.kind == "detail"]


def as_list(file, site_of=None):
    site = PAGES[site_of or file].load_site()
    return read_list(site, Cursor(site.starts[0]), PAGES[file].page())


@pytest.mark.parametrize("file", LISTS)
def test_a_list_gives_its_count_or_its_kind_of_nothing(file):
    result = as_list(file)
    assert (result.outcome, len(result.entries)) == (PAGES[file].outcome, PAGES[file].ads), result.problem
    assert all(entry.fields["title"] and "\ufffd" not in entry.fields["title"] for entry in result.entries)


@pytest.mark.parametrize("file", DETAILS)
def test_a_detail_page_gives_its_fields_or_is_gone(file):
    saved = PAGES[file]
    site = saved.load_site()
    for reader in (site, replace(site, frontpage=Frontpage())):
        ad = read_ad(reader, saved.page(), {})
        assert ad.outcome == saved.outcome, ad.problem
        assert {name: ad.fields.get(name) for name in saved.fields} == saved.fields
        if saved.outcome == "ok":
            assert ad.stands_alone
            assert len(ad.fields["description"]) > 50
            assert "</" not in ad.fields["description"]


@pytest.mark.parametrize("file", ["icims_detail_gone.html", "asus_detail_gone.html", "successfactors_detail_gone.html"])
def test_a_gone_page_is_known_with_no_expired_selector(file):
    site = PAGES[file].load_site()
    site = replace(site, linkpage=replace(site.linkpage, expired=()))
    ad = read_ad(site, PAGES[file].page(), {"title": "Welder"})
    assert not ad.stands_alone
    assert ad.outcome == "expired"


@pytest.mark.parametrize("file", [file for file in LISTS if PAGES[file].ads and file.endswith(".html")])
def test_selectors_that_broke_on_a_real_list_are_not_taken_for_a_block(file):
    assert as_list(file, site_of="greenhouse_list.json").outcome == "broken"


def test_the_browser_upgrade_wall_blocks_a_detail_page_too():
    wall = PAGES["jobsdb_hk_browser_upgrade.html"]
    assert read_ad(wall.load_site(), wall.page(), {"title": "Clerk"}).outcome == "blocked"


def test_job_postings_give_pay_and_drop_placeholders():
    indeed, icims = PAGES["indeed_au_detail.html"], PAGES["icims_detail.html"]
    assert read_ad(indeed.load_site(), indeed.page(), {}).fields["salary"] == "AUD 130000 - 160000 per year"
    bare = replace(icims.load_site(), linkpage=None)
    assert "UNAVAILABLE" not in str(read_ad(bare, icims.page(), {}).fields)


@pytest.mark.parametrize("file", ["51job_company_mislabelled.html", "51job_list_gbk_a.html", "51job_list_gbk_c.html"])
def test_chinese_pages_decode_whatever_they_declare(file):
    text = decode(PAGES[file].page())
    assert "前程无忧" in text
    assert "\ufffd" not in text
