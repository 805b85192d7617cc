import math

import pytest

from crawler.classifier import ANYWHERE, load_classifier
from crawler.classifier.gazetteer import load_gazetteer
from crawler.config.countries import countries
from tests.support.classifying import builtin, classify, noon, region


@pytest.mark.parametrize(
    ("code", "text", "place"),
    [
        ("sg", "1 Raffles Place, Singapore 048616", "SG-DOWNTOWN-CORE"),
        ("sg", "one-north", "SG-QUEENSTOWN"),
        ("sg", "Ang Mo Kio Avenue 5", "SG-ANG-MO-KIO"),
        ("sg", "Jurong East", "SG-JURONG-EAST"),
        ("tw", "台北市信義區", "TW-TPE-XINYI"),
        ("tw", "Neihu District, Taipei City", "TW-TPE-NEIHU"),
        ("mo", "氹仔", "MO-TAIPA"),
        ("nz", "Ponsonby, Auckland", "NZ-AUK-PONSONBY"),
        ("nz", "Whangārei", "NZ-NTL-WHANGAREI"),
        ("gb", "Reading, Berkshire", "GB-ENG-READING"),
        ("us", "Portland, OR", "US-OR-PORTLAND"),
        ("us", "Paris, TX", "US-TX-PARIS"),
        ("de", "Köln", "DE-NW-KOLN"),
        ("de", "Cologne", "DE-NW-KOLN"),
        ("de", "Bayern", "DE-BY"),
        ("jp", "大阪", "JP-27-OSAKA"),
        ("th", "กรุงเทพมหานคร", "TH-10-BANGKOK"),
    ],
)
def test_any_country_has_places_by_local_and_english_name(code, text, place):
    fields = classify(code, location=text).fields
    assert (fields["location_code"], fields["country_code"]) == (place, code.upper())


@pytest.mark.parametrize(
    ("code", "text", "found"),
    [
        ("au", "Austin, TX, United States", ["US"]),
        ("au", "London", ["GB"]),
        ("au", "London, ON", ["CA"]),
        ("au", "Perth, WA", ["AU"]),
        ("au", "Seattle, WA", ["US"]),
        ("au", "Melbourne, FL", ["US"]),
        ("au", "Napier, Hawkes Bay", ["NZ"]),
        ("au", "Liverpool, Merseyside", ["GB"]),
        ("au", "Liverpool", ["AU"]),
        ("au", "Berlin, DE", ["DE"]),
        ("au", "Wilmington, DE", ["US"]),
        ("au", "Tbilisi, Georgia", ["GE"]),
        ("au", "Atlanta, Georgia", ["US"]),
        ("au", "US-CA-San Francisco", ["US"]),
        ("au", "Palo Alto", ["US"]),
        ("au", "London, UK | Sydney, AU", ["AU", "GB"]),
        ("au", "Remote (United States or Canada)", ["US", "CA"]),
        ("au", "Remote - APAC", ["AU"]),
        ("hk", "Central, Singapore", ["SG"]),
        ("hk", "Hong Kong, China", ["HK"]),
        ("cn", "Macau, China", ["MO"]),
        ("cn", "朝阳区", ["CN"]),
        ("nowhere", "Toronto", ["CA"]),
        ("au", "Remote", None),
        ("au", "Georgia", None),
        ("au", "Bombay, MH", None),
        ("au", "Mountain View", None),
        ("au", "Head Office", None),
    ],
)
def test_an_ad_knows_its_countries(code, text, found):
    fields = classify(code, location=text).fields
    assert (fields.get("country_codes"), fields.get("country_code")) == (found, found and found[0])


@pytest.mark.parametrize(
    ("text", "stated"),
    [
        ("London; Austin, TX", {"GB", "US"}),
        ("Sydney; London", {"AU", "GB"}),
        ("Remote: Worldwide", {ANYWHERE}),
        ("Remote - Benelux", {"BE", "NL", "LU"}),
        ("Anywhere in the world (US business hours)", {ANYWHERE}),
        ("Barcelona", {"ES", "VE"}),
        ("Newcastle", set()),
        ("London; Newcastle", {"GB"}),
        ("Austin; Newcastle", set()),
        ("London; Hamilton", set()),
        ("London; Our Harbourside Studio", set()),
    ],
)
def test_a_place_that_may_be_at_home_is_no_proof_of_a_country(text, stated):
    assert builtin("au").countries({"location": text}) == stated


def test_a_metropolis_at_home_needs_no_context():
    assert builtin("es").countries({"location": "Barcelona"}) == {"ES"}


def test_a_country_field_settles_a_namesake():
    assert classify("au", location="Newcastle", country="GB").fields["country_code"] == "GB"


@pytest.mark.parametrize(
    ("code", "text", "near"),
    [
        ("au", "Parramatta", (-33.82, 151.0)),
        ("au", "Austin, TX", (30.27, -97.74)),
        ("hk", "沙田", (22.38, 114.19)),
        ("cn", "深圳·南山区", (22.53, 113.93)),
        ("sg", "Tampines", (1.35, 103.94)),
    ],
)
def test_a_place_has_a_point(code, text, near):
    point = classify(code, location=text).fields["location_point"]
    assert math.dist(map(float, point.split(",")), near) < 0.15


def test_a_state_has_no_point_and_each_of_several_places_has_one():
    assert "location_point" not in classify("au", location="Queensland").fields
    assert len(classify("au", location="Sydney or Melbourne").fields["location_points"]) == 2


def test_the_point_of_the_page_beats_that_of_the_town():
    assert classify("au", location="Sydney", location_point="-33.9, 151.1").fields["location_points"] == ["-33.9,151.1"]


@pytest.mark.parametrize(
    ("code", "place", "currency"),
    [
        ("au", "Austin, TX, United States", "USD"),
        ("au", "Auckland", "NZD"),
        ("au", "Sydney", "AUD"),
        ("au", "", "AUD"),
        ("sg", "Tampines", "SGD"),
        ("au", "Remote - EMEA", None),
    ],
)
def test_the_country_of_the_ad_settles_a_bare_dollar(code, place, currency):
    fields = classify(code, location=place, salary="$150,000 per year").fields
    assert (fields["salary_min"], fields.get("salary_currency")) == (150_000, currency)


def test_a_table_named_country_keeps_its_own_codes(tmp_path):
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf" / "country.csv").write_text("id,name\n61,Australia\n")
    classifier = load_classifier(region("au", tmp_path))
    fields = classifier.classify({"location": "Sydney", "country": "Australia"}, noon("au")).fields
    assert (fields["country_code"], fields["country_codes"]) == ("61", ["AU"])


@pytest.mark.parametrize("name", ["location_point", "country_codes", "salary_source", "employment_types"])
def test_an_extra_field_by_a_computed_name_is_left_alone(name):
    ad = {"location": "Sydney", "salary": "$90,000", "employment_type": "Full time"}
    assert name in classify("au", **ad).fields
    assert name not in classify("au", **ad, **{name: "ours"}).fields


def test_every_country_has_a_table_whose_parents_exist():
    for country in countries():
        parents = load_gazetteer(country).tree.parents
        assert set(parents.values()) - {""} <= parents.keys(), country
    assert len(countries()) >= 249
