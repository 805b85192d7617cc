from dataclasses import replace
from datetime import timedelta

import pytest

from crawler.config.site import Frontpage, Site
from crawler.lifecycle import schedule
from crawler.storage.ads import State
from crawler.storage.crawldb import AT_ONCE, CrawlEntry
from tests.support.unsaved import NOW, Unsaved

SITE = Site("jobs", frontpage=Frontpage())
HOUR, DAY = timedelta(hours=1), timedelta(days=1)


def entry(**columns):
    return CrawlEntry(7, 1, 1, "http://a.hk/1", **columns)


@pytest.mark.parametrize(
    ("state", "columns", "wait"),
    [
        (State.LIVE, {}, DAY),
        (State.CLOSED, {"http_status": 404}, timedelta(minutes=15)),
        (State.CLOSED, {"http_status": 410}, DAY),
        (State.SET_ASIDE, {"http_status": 200}, HOUR),
        (State.SET_ASIDE, {"failures": 3}, timedelta(seconds=5)),
    ],
)
def test_the_first_recheck_follows_how_the_download_went(state, columns, wait):
    schedule.after_first_download(one := entry(), SITE, Unsaved().ad(state, **columns), NOW)
    assert one.due == NOW + wait


def test_an_ad_without_a_page_is_never_due():
    schedule.after_first_download(one := entry(), replace(SITE, linkpage=None), Unsaved().ad(State.LIVE), NOW)
    assert one.due is None


@pytest.mark.parametrize(("retries", "seconds"), [(1, 0), (2, 0), (3, 5), (4, 20), (6, 320), (1000, 86400)])
def test_a_failure_that_may_pass_backs_off_up_to_recheck(retries, seconds):
    schedule.after_failure(one := entry(retries=retries), SITE, NOW, may_pass=True)
    assert one.due == NOW + timedelta(seconds=seconds)


def test_a_lasting_failure_waits_for_recheck_but_an_ad_that_was_set_aside_does_not():
    schedule.after_failure(one := entry(retries=1, failing_since=NOW), SITE, NOW, may_pass=False)
    assert one.due == NOW + DAY
    schedule.give_second_chance(one, NOW, may_pass=False)
    assert one.due == NOW + HOUR


@pytest.mark.parametrize(
    ("state", "closed_for", "wait"),
    [(State.CLOSED, HOUR, DAY), (State.CLOSED, 10 * DAY, 5 * DAY), (State.PURGED, None, None)],
)
def test_the_rechecks_of_a_closed_ad_grow_rarer_and_end(state, closed_for, wait):
    changes = Unsaved()
    schedule.thin_out(
        changes, one := entry(due=NOW + DAY), changes.ad(state, closed_at=closed_for and NOW - closed_for), NOW
    )
    assert one.due == (wait and NOW + wait)


def test_a_list_makes_an_edited_ad_due_once_per_sweep():
    ad = Unsaved().ad(State.LIVE, hurried_at=NOW)
    assert schedule.next_hurry(SITE, ad, NOW + HOUR, changed=True) == NOW + 2 * HOUR


def test_an_interval_adapts_within_its_bounds_unless_it_is_fixed():
    free, fixed = entry(), entry(interval_s=60, fixed_interval=True)
    for _ in range(30):
        for one in (free, fixed):
            schedule.adapt(one, SITE, schedule.GROW)
    assert (free.interval(DAY), fixed.interval_s) == (schedule.LONGEST, 60)


def test_a_link_makes_a_page_due_only_within_the_depth_and_never_sooner_than_planned():
    far, near, known = entry(due=None), entry(due=None), entry(due=NOW)
    for one in (far, near, known):
        schedule.after_link(one, within_depth=one is not far)
    assert (far.due, near.due, known.due) == (None, AT_ONCE, NOW)
