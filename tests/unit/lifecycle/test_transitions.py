from dataclasses import replace

import pytest

from crawler.lifecycle import transitions
from crawler.lifecycle.transitions import Cause, IllegalTransition
from crawler.storage.ads import Event, State
from crawler.storage.downloads import Priority
from tests.support.unsaved import NOW, Unsaved

WITHDRAWALS = [cause for cause in Cause if cause.rule.to not in (State.NEW, State.LIVE, State.PURGED)]
TROUBLES = [Cause.DOWNLOAD_FAILED, Cause.UNREADABLE, Cause.ORIGIN, Cause.CLASSIFIER_FAILED]


@pytest.fixture
def changes():
    return Unsaved()


def test_each_step_of_a_new_ad_queues_the_next(changes):
    ad = changes.ad()
    transitions.download(changes, ad, Cause.LISTED, Priority.NEW)
    assert changes.steps_of(ad) == {"linkpage"}
    transitions.store_fields(changes, ad, {"title": "Welder"}, NOW)
    assert ad.state is State.NEW and "classify" in changes.steps_of(ad)
    transitions.go_live(changes, ad, None)
    assert ad.state is State.LIVE and "write_urls" in changes.steps_of(ad)


def test_an_edit_leaves_a_live_ad_in_search(changes):
    ad = changes.ad(State.LIVE, entry_id=7)
    transitions.store_fields(changes, ad, {"title": "Senior Welder"}, NOW)
    assert ad.state is State.LIVE
    transitions.go_live(changes, ad, None)
    assert changes.steps_of(ad) == {"classify", "index"}


def test_closing_writes_the_event_and_sends_the_ad_out_of_the_index(changes):
    ad = changes.ad(State.LIVE, valid_through=NOW)
    changes.enqueue("classify", ad)
    assert transitions.withdraw(changes, ad, Cause.GONE, "HTTP 410")
    assert (ad.state, ad.cause, ad.closed_at, ad.valid_through) == (State.CLOSED, Cause.GONE, NOW, None)
    assert changes.events == [(Event.CLOSED, "HTTP 410")]
    assert changes.steps_of(ad) == {"index"}


def test_closing_twice_keeps_the_first_time_and_adds_no_event(changes):
    ad = changes.ad(State.CLOSED, closed_at=NOW.replace(day=1))
    assert not transitions.withdraw(changes, ad, Cause.GONE, "HTTP 404")
    assert (ad.closed_at.day, changes.events, changes.steps_of(ad)) == (1, [], set())


def test_evidence_is_text_and_no_template(changes):
    ad = changes.ad()
    transitions.withdraw(changes, ad, Cause.CLASSIFIER_FAILED, "{0} {x}")
    assert ad.reason == "the classifier failed: {0} {x}"


@pytest.mark.parametrize("cause", TROUBLES)
def test_trouble_cannot_take_a_live_ad_out(changes, cause):
    ad = changes.ad(State.LIVE)
    before = replace(ad)
    with pytest.raises(IllegalTransition, match=f"is live.*{cause}"):
        transitions.withdraw(changes, ad, cause)
    assert (ad, changes.events, changes.steps_of(ad)) == (before, [], set())


@pytest.mark.parametrize(
    "move",
    [
        *(lambda changes, ad, cause=cause: transitions.withdraw(changes, ad, cause) for cause in WITHDRAWALS),
        lambda changes, ad: transitions.download(changes, ad, Cause.LISTED, Priority.NEW),
        lambda changes, ad: transitions.store_fields(changes, ad, {}, NOW),
        lambda changes, ad: transitions.go_live(changes, ad, None),
        lambda changes, ad: transitions.purge(ad),
    ],
)
def test_a_merged_ad_never_changes_again(changes, move):
    with pytest.raises(IllegalTransition):
        move(changes, changes.ad(State.MERGED))


@pytest.mark.parametrize("state", [State.CLOSED, State.PURGED, State.FILTERED])
def test_an_ad_that_is_out_goes_live_only_by_being_read_again(changes, state):
    ad = changes.ad(state, cause=Cause.GONE, reason="HTTP 404")
    with pytest.raises(IllegalTransition):
        transitions.go_live(changes, ad, None)
    transitions.store_fields(changes, ad, {"title": "Welder"}, NOW)
    transitions.go_live(changes, ad, None)
    assert (ad.state, ad.cause, ad.reason, ad.closed_at) == (State.LIVE, None, None, None)


def test_a_cause_that_opens_an_ad_cannot_withdraw_one(changes):
    with pytest.raises(IllegalTransition):
        transitions.withdraw(changes, changes.ad(), Cause.LISTED)


def test_a_purged_ad_stays_purged_when_its_page_is_still_gone(changes):
    ad = changes.ad(State.CLOSED, closed_at=NOW, listed={"title": "Welder", "description": "Text"})
    transitions.purge(ad)
    assert not transitions.withdraw(changes, ad, Cause.GONE, "HTTP 404")
    assert (ad.state, ad.closed_at, ad.listed) == (State.PURGED, None, {"title": "Welder"})


def test_a_closed_ad_is_retired_only_once_its_lists_have_dropped_it(changes):
    ad = changes.ad(State.LIVE, entry_id=7)
    transitions.withdraw(changes, ad, Cause.GONE, "HTTP 404")
    assert changes.retired == set()
    transitions.mark_absent(changes, ad, changes.now, None)
    assert changes.retired == {7}


def test_merging_closes_the_younger_ad_and_has_a_closed_older_one_fetched(changes):
    kept, dropped = changes.ad(State.CLOSED, entry_id=7, absent=True), changes.ad(State.LIVE, 2, entry_id=8)
    transitions.merge_ads(changes, kept, dropped)
    assert (dropped.state, kept.absent, set(changes.due), changes.retired) == (State.MERGED, False, {7}, {8})
    assert dropped.reason.endswith(kept.url)
