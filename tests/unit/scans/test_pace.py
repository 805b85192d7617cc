from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from crawler.config.region import Region
from crawler.scans.pace import next_scan
from crawler.storage.scans import Outcome

NOW, MINUTE, HOUR = datetime(2026, 3, 8, tzinfo=UTC), timedelta(minutes=1), timedelta(hours=1)
REGION = Region("hk", Path())
AUTO = Outcome(1, None, NOW, HOUR, 0, None, failed=False, unfinished=False, short=True)


def wait(outcome, new_ads=0):
    due = next_scan(REGION, outcome, NOW, new_ads).due
    return due and due - NOW


def test_auto_follows_the_new_ads_between_every_and_a_third_of_freshness():
    assert 55 * MINUTE < wait(AUTO) <= HOUR
    assert 25 * MINUTE < wait(AUTO, new_ads=1) <= 30 * MINUTE
    assert 4 * MINUTE < wait(AUTO, new_ads=100) <= 5 * MINUTE
    assert 25 * MINUTE < wait(replace(AUTO, wait=20 * MINUTE)) <= 30 * MINUTE


def test_sites_that_begin_together_are_spread_evenly():
    waits = (wait(replace(AUTO, site_id=number, due=None)) for number in range(1, 1201))
    assert max(Counter(one // (5 * MINUTE) for one in waits).values()) < 160


def test_a_failing_site_is_tried_again_at_once_and_then_less_often():
    failing = replace(AUTO, scan=timedelta(0), failed=True, trouble_since=NOW - 9 * HOUR)
    waits = [wait(replace(failing, failures=failures)) for failures in (0, 2, 3, 500)]
    assert waits == [None, None, 9 * MINUTE, 13.5 * MINUTE]
