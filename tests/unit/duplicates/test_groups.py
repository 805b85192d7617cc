from itertools import permutations

import pytest

from benchmarks.dedup_accuracy import fingerprint
from benchmarks.dedup_crowd import sentences
from crawler.demo.texts import write_ad
from crawler.duplicates.groups import Candidate, winners_of

JOB = write_ad("hk", 0, 1)
LONG = "\n".join(sentences(1, 80))


def groups(ads, unlisted=""):
    """Takes (name, site, fields), best first."""
    prints = [fingerprint(JOB | fields) for *_, fields in ads]
    ranked = [Candidate(n, ads[n][1], ads[n][0] not in unlisted, n, True, ad.bands, ad) for n, ad in enumerate(prints)]
    winners = winners_of(ranked)
    return {
        "".join(sorted(ads[n][0] for n in range(len(ads)) if winners.get(n, n) == head)) for head in range(len(ads))
    } - {""}


@pytest.mark.parametrize(
    ("day", "night", "copy"),
    [
        ({"shift": "Day"}, {"shift": "Night"}, {"hours": "night"}),
        ({"salary": ""}, {"salary": "$20,000"}, {"salary": "20K"}),
        tuple({"description": f"{LONG}\n{end}"} for end in ("Ward 7.", "Ward 9.", "Ward 9.\nApply on Harbour Jobs.")),
    ],
)
def test_a_third_sites_ad_joins_the_one_that_it_is_most_like(day, night, copy):
    for ads in permutations([("a", 1, day), ("b", 1, night), ("c", 2, copy)]):
        assert groups(ads) == {"a", "bc"}


def test_an_ad_that_states_no_pay_does_not_tie_two_that_clash():
    for ads in permutations([("a", 1, {"salary": "10-20k"}), ("b", 2, {"salary": "2-3k"}), ("c", 3, {"salary": ""})]):
        assert groups(ads) in ({"ac", "b"}, {"a", "bc"})


@pytest.mark.parametrize(("unlisted", "expected"), [("", {"a", "b"}), ("b", {"ab"}), ("ab", {"a", "b"})])
def test_like_ads_of_one_site_are_copies_only_when_one_has_replaced_the_other(unlisted, expected):
    assert groups([("a", 1, {"shift": "Day"}), ("b", 1, {"shift": "Night"})], unlisted) == expected


@pytest.mark.parametrize(("company", "expected"), [("Acme", {"ab"}), ("", {"a", "b"})])
def test_how_to_apply_tells_unnamed_employers_apart(company, expected):
    stock = "\n".join(sentences(1, 6))
    texts = ("\n".join([stock, *sentences(seed, 4), "Apply by post."]) for seed in (2, 3))
    ads = [(name, name, {"company": company, "description": text}) for name, text in zip("ab", texts, strict=True)]
    assert groups(ads) == expected
