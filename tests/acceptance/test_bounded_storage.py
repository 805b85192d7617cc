"""Segments and history keep what is needed, and no more."""

import subprocess
import sys
from collections import Counter
from datetime import timedelta

from crawler.config import clock
from crawler.steps import merge_segments, runner
from crawler.storage import segments, warc
from tests.support.lifecycle import CRAWL, DAY, RECHECK, SWEEP, live_urls
from tests.support.stored import segment_files, stored_pages


def tidy(region):
    """Merges, then deletes the files that the merge replaced."""
    region.run_cycle("merge_segments", after=timedelta(minutes=11))
    region.run_cycle("merge_segments", after=timedelta(minutes=61))


def test_merging_keeps_exactly_the_needed_captures_in_valid_files(project, board, region):
    board.validators = False
    edited, failing, same = board.post(3)
    region.run_cycle(*CRAWL)
    board.edit(edited, description="A new text, for the capture that must stay.")
    board.route(failing.path, "<p>Back soon")
    for _ in range(2):
        region.run_cycle(*CRAWL, after=DAY)
    files = segment_files(project)

    region.run_cycle("merge_segments", after=timedelta(minutes=11))
    assert set(files) < set(segment_files(project)), "a replaced file stays for an hour"
    region.run_cycle("merge_segments", after=timedelta(minutes=61))

    # The list twice: the page that the ads were read from, and its latest scan.
    assert Counter(stored_pages(project)) == {edited.url: 1, same.url: 1, failing.url: 2, board.url: 2}
    checked = subprocess.run(
        [sys.executable, "-m", "warcio.cli", "check", "-v", *segment_files(project)], capture_output=True
    )
    assert (checked.returncode, checked.stdout.count(b"digest pass")) == (0, 6)
    ids = dict(project.sql("SELECT url, id FROM ads"))
    with runner.open_context(project.home, region.load(), "test") as context:
        places = segments.places(context.db, "good", ids.values())
        pages = {url: places[ad_id][0].read(context.blobs).page for url, ad_id in ids.items()}
    assert all(page.url == url for url, page in pages.items())
    assert b"A new text" in pages[edited.url].body
    assert b"Back soon" not in pages[failing.url].body


def test_only_a_full_tier_is_merged_and_orphans_and_old_history_go(project, board, region):
    board.post()
    region.run_cycle(*CRAWL)
    with runner.open_context(project.home, region.load(), "test") as context:
        member = segments.places(context.db, "good", [1])[1][0]
        member = context.blobs.get(member.name, member.start, member.length)

        def store(first_owner, copies, sealed=True):
            segment = segments.Segment()
            pointers = {("entry", first_owner + n): (segment.add(member),) for n in range(copies)}
            segment.store(context.db, context.blobs, "hk", "fetch", clock.now())
            if sealed:
                segment.seal(context.db, clock.now())
                segments.point(context.db, pointers)

        before = set(segment_files(project))
        store(10_000, merge_segments.SMALLEST_TIER // len(member) + 1)
        (large,) = set(segment_files(project)) - before
        for owner in range(merge_segments.FAN_IN - len(before) - 1):
            store(100 + owner, 1)
        assert not region.run_cycle("merge_segments")["merge_segments"]
        store(200, 1)
        needed = len(stored_pages(project))
        store(300, 1, sealed=False)
    assert region.run_cycle("merge_segments")["merge_segments"]["segments_merged"] == merge_segments.FAN_IN

    region.run_cycle("merge_segments", after=timedelta(days=9))
    assert large in segment_files(project)
    assert len(segment_files(project)) == 2
    assert sum(1 for file in segment_files(project) for _ in warc.decode_all(file.read_bytes())) == needed
    assert project.sql("SELECT step FROM step_runs") == [("merge_segments",)]
    assert project.sql("SELECT * FROM site_counts") == []


def test_an_ad_that_is_closed_for_longer_than_retention_leaves_no_page(project, board, region):
    region.configure(retention="10d")
    kept, deleted, still_listed = board.post(3)
    region.run_cycle(*CRAWL)
    board.close(deleted)
    board.close(still_listed, "text", keep_listed=True)
    region.run_cycle(*CRAWL, after=DAY)
    region.run_cycle(*CRAWL, after=SWEEP)
    project.move_clock(timedelta(days=9))
    tidy(region)
    assert {deleted.url, still_listed.url} <= set(stored_pages(project))

    project.move_clock(timedelta(days=1))
    tidy(region)
    region.run_cycle(*CRAWL)
    board.requests.clear()
    region.run_cycle(*CRAWL, after=SWEEP)
    region.run_cycle(*RECHECK, after=timedelta(days=30))
    assert board.requested("detail") == [kept.path]
    tidy(region)
    assert set(stored_pages(project)) == {kept.url, board.url}
    assert {row.url for row in project.sql("SELECT url FROM ads")} == {kept.url, still_listed.url}

    board.reopen(still_listed)
    board.reopen(deleted)
    region.run_cycle(*CRAWL)
    assert live_urls(project) == board.live_urls()
