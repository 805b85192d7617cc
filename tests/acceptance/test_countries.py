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


def findings(project, code):
    (report,) = (one for one in project.json("freshness")["regions"] if one["region"] == code)
    return {found["kind"]: found["message"] for site in report["sites"] for found in site["findings"]}


def test_foreign_ads_are_reported_then_dropped_and_let_back_in(project, board, region):
    foreign = {ad.url for place in ("London", "Austin, TX", "Remote (US)") for ad in board.post(location=place)}
    ours = [board.post(location=place)[0] for place in ("Sha Tin", "London or Hong Kong", "Remote", None)]
    region.run_cycle()
    assert region.searchable_urls() == board.live_urls()
    assert "3 of its latest 7 live ads are in other countries than HK" in findings(project, "hk")["elsewhere"]

    region.configure(elsewhere="drop")
    (late,) = board.post(location="Tokyo")
    assert region.run_cycle()["classify"]["elsewhere"] == 1
    assert region.searchable_urls() == board.live_urls() - foreign - {late.url}
    assert findings(project, "hk") == {}
    assert '"Tokyo" is in JP, not in HK, and `elsewhere` is `drop`' in " ".join(
        project.cli("why", late.url).stdout.split()
    )

    board.edit(ours[0], location="Paris, France")
    board.validators = False
    region.configure(connections=1)
    region.run_cycle(after=timedelta(days=2))
    assert region.searchable_urls() == {ad.url for ad in ours[1:]}
    assert board.requested("detail").count(late.path) == 1

    region.configure(elsewhere="keep")
    region.run_cycle()
    assert region.searchable_urls() == board.live_urls()


def test_an_ad_that_the_list_shows_abroad_is_not_downloaded_until_it_moves(project, make_board):
    board, region = make_board(style="gbk"), project.region("cn", country="CN")
    definition = board.definition(frontpage={"fields": {"location": ".t3"}}, elsewhere="drop")
    region.add_site("jobs", definition)
    here, moving, abroad = (board.post(location=place)[0] for place in ("上海", "新加坡", "London"))
    assert region.run_cycle()["frontpage"]["elsewhere"] == 2
    assert (region.searchable_urls(), board.requested("detail")) == ({here.url}, [here.path])

    board.edit(moving, location="深圳")
    region.run_cycle()
    assert (region.searchable_urls(), board.requested("detail")) == ({here.url, moving.url}, [here.path, moving.path])

    region.add_site("jobs", definition | {"elsewhere": "keep"})
    region.run_cycle()
    assert abroad.url in region.searchable_urls()


def test_a_closing_date_that_extraction_found_by_itself_closes_no_ad(board, region):
    region.add_site("jobs", board.definition(linkpage=None))
    (ad,) = board.post()
    day = (clock.now() - timedelta(days=3)).strftime("%d %B %Y")
    facts = f"<dl><dt>Closing date</dt><dd>{day}</dd></dl>"
    text = "".join(f"<p>{line}</p>" for line in ad.fields["description"].splitlines())
    board.route(ad.path, f"<main><h1>{ad.title}</h1>{facts}<div>{text}</div></main>")
    region.run_cycle()
    assert region.documents()[ad.url]["valid_through_source"] == "text"
