import json

import pytest

from crawler.config.errors import BrokenFile
from crawler.config.regions import site_from_mapping
from crawler.extraction.ads import read_ad
from crawler.extraction.lists import read_list
from crawler.extraction.records import Cursor, Page
from tests.support.employer import ad_page, list_page

URL = "http://127.0.0.1/jobs"


def company_of(definition, listing, detail=None):
    site = site_from_mapping("acme", definition, variables={})
    [entry] = read_list(site, Cursor(site.starts[0]), Page(URL, listing.encode())).entries
    return read_ad(site, detail and Page(entry.link, detail.encode()), entry.fields).fields.get("company")


def test_the_key_names_the_employer_unless_the_ad_does():
    site = {"start": URL, "company": "Acme {HK} Ltd", "frontpage": {"items": "li", "fields": {"title": "a"}}}
    listing = list_page({"/jobs/1": "Welder"})
    posting = {"@type": "JobPosting", "title": "Welder", "hiringOrganization": {"name": "Acme Boats"}}
    stated = ad_page(after=f'<script type="application/ld+json">{json.dumps(posting)}</script>')
    assert company_of(site, listing, ad_page()) == "Acme {HK} Ltd"
    assert company_of(site, listing, stated) == "Acme Boats"


def test_the_key_replaces_the_name_of_a_board_but_not_a_constant_of_the_users():
    site = {"preset": "lever", "board": "acme", "base_url": "http://127.0.0.1", "company": "Acme Ltd"}
    listing = json.dumps([{"id": "1", "text": "Welder", "hostedUrl": f"{URL}/1", "description": "Welds."}])
    assert company_of(site, listing) == "Acme Ltd"
    assert company_of(site | {"frontpage": {"fields": {"company": {"const": "Mine"}}}}, listing) == "Mine"


def test_a_link_crawl_has_no_company():
    with pytest.raises(BrokenFile, match="Add a frontpage"):
        site_from_mapping("acme", {"start": URL, "company": "Acme"}, variables={})
