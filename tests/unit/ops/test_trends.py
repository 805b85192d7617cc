"""Changes against a site's own history. Runs are listed newest first."""

import random

import pytest

from crawler.config.phrases import one_line, span
from crawler.ops.health.trends import Share, failure_wave, fill_drops, fill_rates


def extracted(ads, with_salary):
    return {"extracted": ads, "filled:title": ads} | ({"filled:salary": with_salary} if with_salary else {})


def visited(pages, failed):
    return {"fetched": pages, "failed": failed}


def test_a_drop_is_dated_to_the_run_where_it_began():
    [(field, drop)] = fill_drops([extracted(2, 0)] * 4 + [extracted(2, 2)] * 20)

    assert (field, drop.recent, drop.before) == ("salary", Share(0, 8), Share(40, 40))


def test_a_drop_that_has_lasted_is_still_seen_and_ends_with_the_repair():
    broken = [extracted(10, 0)] * 30 + [extracted(10, 7)] * 6

    assert [field for field, _ in fill_drops(broken)] == ["salary"]
    assert list(fill_drops([extracted(6, 4), *broken])) == []
    assert fill_rates(broken) == {"salary": Share(0, 200), "title": Share(200, 200)}


def test_a_few_ads_or_a_field_that_was_always_rare_are_no_drop():
    assert list(fill_drops([extracted(3, 0), extracted(100, 100)])) == []
    assert list(fill_drops([extracted(10, 0), extracted(100, 10)])) == []
    assert list(fill_drops([])) == []


def test_chance_alone_raises_no_alarm():
    chance = random.Random(1)
    for rate in [0.1, 0.3, 0.5, 0.7, 0.9] * 100:
        runs = [extracted(3, sum(chance.random() < rate for _ in range(3))) for _ in range(54)]
        assert list(fill_drops(runs)) == []


@pytest.mark.parametrize(
    ("runs", "recent"),
    [
        ([visited(8, 8), visited(200, 1)], Share(8, 8)),
        ([visited(100, 30), visited(500, 5)], Share(30, 100)),
        ([visited(2, 2)] * 3, Share(6, 6)),
        ([visited(100, 30), visited(500, 140)], None),
        ([visited(2, 2), visited(200, 0)], None),
        ([visited(3, 0), visited(50, 50), visited(200, 0)], None),
        ([], None),
    ],
)
def test_a_wave_is_many_failures_that_go_on_now(runs, recent):
    wave = failure_wave(runs)

    assert (wave and wave.recent) == recent


@pytest.mark.parametrize(
    ("seconds", "words"),
    [
        (None, "–"),
        (0, "0 s"),
        (0.02, "20 ms"),
        (2.54, "2.5 s"),
        (59.7, "1 min"),
        (11100, "3 h 5 min"),
        (9e4, "1 d 1 h"),
    ],
)
def test_a_span_reads_as_its_two_largest_units(seconds, words):
    assert span(seconds) == words


def test_a_boards_text_cannot_steer_a_terminal():
    assert one_line("a\x1b[2J\n\u202eb") == "a [2J b"
