"""Whatever happens to the boards, once they are calm Solr holds exactly their live jobs."""

import os
from collections import defaultdict
from contextlib import ExitStack
from datetime import timedelta

import pytest
from hypothesis import HealthCheck, Phase, assume, given, settings
from hypothesis import strategies as st

from crawler.demo.board import Board
from crawler.demo.texts import write_ad
from crawler.ops.forget import forget
from tests.support import closing
from tests.support.feed import FeedReader

EXAMPLES = int(os.environ.get("MODEL_EXAMPLES", 1))
SITES = {"plain": 1, "tracking": 0, "api": 0}
"""The style and priority of each."""
JOB = ("title", "company", "location", "description")
ACTIONS = ("post", "copy", "edit", "rewrite", "close", "close_listed", "reopen", "move", "outage", "recover")
OUTAGES = (
    lambda board: board.fail_with(501),
    lambda board: board.fail_with(403, "detail"),
    lambda board: board.fail_with(501, "list"),
    lambda board: board.block("list"),
    lambda board: board.redesign(),
    lambda board: board.redesign("detail"),
)

actions = st.tuples(st.sampled_from(ACTIONS), st.integers(0, 59), st.integers(0, 59))
waits = st.sampled_from([timedelta(minutes=5), timedelta(hours=3), timedelta(hours=25)])
histories = st.lists(st.tuples(st.lists(actions, min_size=6, max_size=10), waits), min_size=6, max_size=8)


class World:
    """The boards, and what a searcher is entitled to."""

    def __init__(self, boards):
        self.boards = boards
        self.rewrites = 0
        self.owed = set()
        """Ads that were found in search, and have not closed since."""

    def ads(self, closed=False):
        return [(board, ad) for board in self.boards.values() for ad in board.ads if bool(ad.closed) == closed]

    def act(self, action, which, how):
        chosen = list(self.boards.values())[how % len(self.boards)]
        candidates = self.ads(closed=action == "reopen")
        if action == "outage":
            OUTAGES[which % len(OUTAGES)](chosen)
        elif action == "recover":
            chosen.recover()
        elif action == "post" or not candidates:
            chosen.post(1 + which % 3, position=which % 2 * which)
        else:
            self.change(action, *candidates[which % len(candidates)], how, chosen)

    def change(self, action, board, ad, how, chosen):
        has_pages = board.style.kind != "api"
        if action == "copy":
            chosen.post_copy(ad)
        elif action == "edit":
            # Copies whose pay differed would be two jobs.
            for its_board, one in self.ads() + self.ads(closed=True):
                if all(one.fields[name] == ad.fields[name] for name in JOB):
                    its_board.edit(one, salary=f"HK${20 + how},000 per month")
        elif action == "rewrite":
            self.rewrites += 1
            job = write_ad("hk", 9, 1000 + self.rewrites)
            board.edit(ad, **{name: job[name] for name in JOB})
        elif action == "reopen":
            board.reopen(ad)
        elif action == "move":
            board.move(ad)
        else:
            closing = ("404", "410", "text", "redirect")[how % 4] if has_pages else "unlist"
            board.close(ad, closing, keep_listed=has_pages and action == "close_listed")
        if action.startswith("close") or action == "move":
            self.owed.discard(ad)

    def check_that_nothing_was_lost(self, documents):
        found = {url for document in documents.values() for url in (document["url"], *document.get("duplicates", ()))}
        assert not [ad.url for ad in self.owed if ad.url not in found]
        self.owed |= {ad for _, ad in self.ads() if ad.url in found}

    def check_equal(self, documents):
        jobs = defaultdict(dict)
        for board, ad in self.ads():
            jobs[tuple(ad.fields[name] for name in JOB)][ad.url] = (board, ad)
        groups = {url: {url, *document.get("duplicates", ())} for url, document in documents.items()}
        assert sorted(map(sorted, groups.values())) == sorted(map(sorted, jobs.values()))
        priorities = {board: SITES[name] for name, board in self.boards.items()}
        for copies in jobs.values():
            (url,) = copies.keys() & documents.keys()
            board, ad = copies[url]
            assert priorities[board] == max(priorities[other] for other, _ in copies.values())
            for name in (*JOB, "salary"):
                assert documents[url][name].split() == ad.fields[name].split()


@pytest.mark.parametrize("eager", [False, True], ids=["default intervals", "recheck and sweep 0"])
@settings(
    max_examples=EXAMPLES,
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(history=histories)
def test_solr_equals_the_boards_once_they_are_calm(project, eager, history):
    assume({action for batch, _ in history for action, *_ in batch} == set(ACTIONS))
    region = project.region(**{"recheck": 0, "sweep": 0} if eager else {})
    with ExitStack() as stack:
        stack.callback(forget, project.home, region.code)
        world = World({style: stack.enter_context(Board(style, per_page=4, market="hk")) for style in SITES})
        for style, board in world.boards.items():
            board.post(5)
            region.add_site(style, board.definition(priority=SITES[style]))
        region.run_cycle()
        reader = FeedReader(project)
        for batch, wait in history:
            world.check_that_nothing_was_lost(region.documents())
            reader.check(region)
            for action in batch:
                world.act(*action)
            region.run_cycle(after=None if eager else wait)
        world.check_that_nothing_was_lost(region.documents())

        for board in world.boards.values():
            board.recover()
        # A host that failed for long is left alone for up to 15 minutes. Closing then takes up to two sweeps.
        for _ in range(3):
            region.run_cycle(after=timedelta(minutes=31) if eager else timedelta(hours=25))
        world.check_equal(region.documents())
        reader.check(region)


WAYS = {
    **{how: lambda board, ad, how=how: board.close(ad, how) for how in ("404", "410", "text", "redirect")},
    "banner": lambda board, ad: closing.close_with_banner(board, ad, closing.BANNERS[ad.number % 5]),
    "notice for text": closing.close_with_notice,
    "notice for title": lambda board, ad: closing.close_with_notice(board, ad, title="Job unavailable"),
    "sent away": closing.send_away,
    "no sign": lambda board, ad: board.close(ad, "unlist"),
    "no page": lambda board, ad: board.close(ad, "unlist"),
}
STEP, TARGET, UNLISTED = timedelta(minutes=20), timedelta(hours=3), timedelta(days=3)


@settings(
    max_examples=EXAMPLES,
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(moments=st.lists(st.integers(0, 7), min_size=len(WAYS), max_size=len(WAYS)))
def test_an_ad_that_left_its_list_is_out_within_the_target_and_no_live_ad_ever_is(project, moments):
    assume(len(set(moments)) > 3)
    region = project.region(unlisted="3d")
    with Board(per_page=4) as paged, Board("api", per_page=4, market="hk") as api, ExitStack() as stack:
        stack.callback(forget, project.home, region.code)
        region.add_site("paged", paged.definition(linkpage={"expired": None}))
        region.add_site("api", api.definition())
        paged.post(3, description="Apply early. This position has been filled quickly in other years.")
        api.post(3)
        boards = {way: api if way == "no page" else paged for way in WAYS}
        ads = {way: board.post()[0] for way, board in boards.items()}
        region.run_cycle()
        for step in range(max(moments) + TARGET // STEP):
            for way, moment in zip(WAYS, moments, strict=True):
                if moment == step:
                    WAYS[way](boards[way], ads[way])
            region.run_cycle(after=STEP)
            found = region.searchable_urls()
            overdue = {way for way, moment in zip(WAYS, moments, strict=True) if (step + 1 - moment) * STEP >= TARGET}
            assert paged.live_urls() | api.live_urls() <= found
            assert not [way for way in overdue - {"no sign"} if ads[way].url in found]
        region.run_cycle(after=UNLISTED)
        assert region.searchable_urls() == paged.live_urls() | api.live_urls()
