"""Where an ad is, and what its prose says, in the index."""

import json
from datetime import timedelta

import requests

from crawler.config import clock


def test_documents_say_where_ads_are_and_a_date_in_prose_closes_none(project, board, region, make_board):
    yesterday, soon = ((clock.now() + timedelta(days=days)).strftime("%d %B %Y") for days in (-2, 2))
    (austin,) = board.post(location="Austin, TX", salary=None, description=f"We pay $40 per hour. Apply by {soon}.")
    (late,) = board.post(location="Sha Tin", description=f"Applications close {yesterday}.")
    (stated,) = board.post(valid_through=soon)
    (pinned,) = board.post()
    geo = {"address": "Sha Tin", "geo": {"latitude": 22.4251, "longitude": "114.2112"}}
    posting = {"@type": "JobPosting", "title": "Chemist", "description": "Test samples.", "jobLocation": geo}
    board.route(pinned.path, f'<h1>Chemist</h1><script type="application/ld+json">{json.dumps(posting)}</script>')
    other = make_board()
    (own,) = other.post(employment_type="Full time", category="Ours, as written")
    extra = dict.fromkeys(("employment_types", "location_point", "salary_source"), ".category")
    region.add_site("other", other.definition(linkpage={"fields": extra}))

    region.run_cycle()

    documents = region.documents()
    names = ("country_code", "location_point", "salary_currency", "salary_source", "valid_through_source")
    assert [documents[austin.url][name] for name in names] == ["US", "30.267,-97.743", "USD", "description", "text"]
    assert documents[pinned.url]["location_point"] == "22.4251,114.2112"
    assert {documents[own.url][name] for name in extra} == {"Ours, as written"}
    near = {"q": "*:*", "fq": "{!geofilt sfield=_points_ pt=30.3,-97.7 d=20}", "fl": "url"}
    answer = requests.get(f"{project.home.solr_url}/jobs/select", near).json()
    assert answer["response"]["docs"] == [{"url": austin.url}]

    region.run_cycle(after=timedelta(days=4))
    assert region.searchable_urls() == {ad.url for ad in (austin, late, pinned, own)}
    assert stated.url in documents
