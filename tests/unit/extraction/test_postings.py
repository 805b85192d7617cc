import json

import pytest

from tests.support.extraction import detail

POSTING = {"@type": "JobPosting", "title": "Welder", "description": "Weld hulls."}
AUSTIN = {"address": {"addressLocality": "Austin", "addressRegion": "TX"}}


def fields(*values):
    return detail("".join(f"<script type='application/ld+json'>{json.dumps(one)}</script>" for one in values)).fields


@pytest.mark.parametrize("in_one_graph", [True, False])
def test_references_are_resolved(in_one_graph):
    nodes = [
        POSTING | {"hiringOrganization": {"@id": "#firm"}, "jobLocation": [{"@id": "#yard"}, {"@id": "#lost"}]},
        {"@id": "#firm", "@type": "Organization", "name": "Kestrel", "logo": {"@id": "#firm"}},
        {"@id": "#yard", "@type": "Place", "address": {"@id": "#street"}},
        {"@id": "#street", **AUSTIN["address"]},
    ]
    found = fields({"@graph": nodes}) if in_one_graph else fields(*nodes)
    assert (found["company"], found["location"]) == ("Kestrel", "Austin, TX")


@pytest.mark.parametrize(
    ("stated", "location"),
    [
        ({}, "Remote"),
        ({"jobLocation": AUSTIN}, "Austin, TX; Remote"),
        ({"applicantLocationRequirements": {"@type": "Country", "name": "US"}}, "Remote (US)"),
        ({"applicantLocationRequirements": [{"name": "US"}, "Canada"]}, "Remote (US); Remote (Canada)"),
    ],
)
def test_remote_work_is_kept_with_its_places(stated, location):
    assert fields(POSTING | {"jobLocationType": "TELECOMMUTE"} | stated)["location"] == location


def test_markup_that_was_escaped_twice_is_no_text():
    assert fields(POSTING | {"description": "Weld&amp;lt;br&amp;gt;Grind"})["description"] == "Weld\nGrind"
