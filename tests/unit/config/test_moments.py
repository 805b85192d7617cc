from zoneinfo import ZoneInfo

import pytest

from crawler.config.clock import iso
from crawler.config.moments import read_moment

SYDNEY = ZoneInfo("Australia/Sydney")


@pytest.mark.parametrize("text", ["2026-04-05", " 2026/4/5", "2026.04.05", "20260405"])
def test_a_day_runs_from_midnight_to_midnight_when_the_clocks_change(text):
    assert iso(read_moment(text, SYDNEY)) == "2026-04-04T13:00:00Z"
    assert iso(read_moment(text, SYDNEY, days_on=1)) == "2026-04-05T14:00:00Z"


def test_a_time_is_taken_as_written():
    assert iso(read_moment("2026-04-05T12:00+08:00", SYDNEY, days_on=1)) == "2026-04-05T04:00:00Z"


@pytest.mark.parametrize("text", ["2026-12", "202611", "2026111", "03/04/2026", "2026-02-30", "0001-01-01", ""])
def test_what_names_no_single_day_is_not_guessed(text):
    assert read_moment(text, SYDNEY) is None
