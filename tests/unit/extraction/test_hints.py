"""A quick look for a few words spares most texts a long pattern. It must never hide a match."""

import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler.extraction import notices
from crawler.extraction.finding import words


def matches_of(pattern):
    own = {letter for letter in pattern.pattern if not letter.isascii()}
    return st.from_regex(pattern, alphabet="".join(sorted({*string.ascii_letters, *string.digits, *" .,'", *own})))


@pytest.mark.parametrize(
    ("pattern", "is_noticed"),
    [
        (notices._CLOSED, notices._may_say_closed),
        (notices._STAMP, notices._may_say_closed),
        (words._FURNITURE, words.is_furniture),
    ],
    ids=["closed", "stamp", "furniture"],
)
def test_all_that_a_pattern_matches_has_one_of_its_hints(pattern, is_noticed):
    @settings(max_examples=150, derandomize=True, deadline=None, database=None)
    @given(matches_of(pattern))
    def check(text):
        assert is_noticed(text)

    check()
