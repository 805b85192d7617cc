"""Seeds, hops, scores, intervals and what pages tell a crawler, through the real steps."""

from datetime import timedelta

import pytest

from crawler.config import clock
from crawler.nutch.readers import crawldb, linkdb
from crawler.nutch.readers.store import open_store
from crawler.steps import runner
from crawler.storage.solr.search import Query, search
from tests.support.website import Website

ROUND = ("inject", "generate", "fetch", "linkdb")
PUBLISH = ("index", "dedup", "merge_index")
DAY = 86400


@pytest.fixture
def web():
    with Website() as website:
        yield website


@pytest.fixture
def hk(project):
    return project.region(connections=1)


def crawl(region, after=None):
    """Rounds until one fetches nothing. Returns what they reported."""
    problems = []
    for _ in range(20):
        report = region.run_cycle(*ROUND, after=after)
        problems, after = problems + report.problems, None
        if not report["fetch"]["fetched"]:
            return problems
    raise AssertionError("the crawl does not end")


def entries(region, web):
    with open_store(region.project.home, region.code) as source:
        return {one.url.removeprefix(web.origin): one for one in crawldb.entries(source)}


def live(region, web):
    return web.paths(row.url for row in region.project.sql("SELECT url FROM ads WHERE state = 'live'"))


def canonical(path):
    return f'<link rel="canonical" href="{path}">'


def test_seeds_keep_their_settings_and_the_old_entry_wins_unless_overwritten(project, hk, web, tmp_path):
    web.page("/", "/child")
    web.page("/child")
    url = f"${{UNSET_ORIGIN:-{web.origin}}}"
    hk.write("urls/a.txt", f"# a comment\n\n{url}/\tnutch.score=2.5\tnutch.fetchInterval=7200\tteam=a=b\n")
    crawl(hk)
    found = entries(hk, web)
    assert (found["/"].status, found["/"].score, found["/"].interval_s) == ("db_fetched", 2.5, 7200)
    assert (found["/"].site, found["/"].metadata["team"]) == ("seeds", "a=b")
    assert "team" not in found["/child"].metadata
    assert web.take_hits() == ["/", "/child"]

    seeds = tmp_path / "more" / "seeds.txt"
    seeds.parent.mkdir()
    seeds.write_text(f"{web.origin.upper()}/#top\tnutch.score=9\tnutch.fetchInterval=600\nno url\n{web.origin}/new\n")
    done = project.cli("inject", "hk", seeds.parent, exits=2)
    assert done.stdout == "hk: 1 new, 1 bad lines.\n"
    assert "seeds.txt:2: this is not a URL" in done.stderr
    assert entries(hk, web)["/"] == found["/"]

    assert project.json("inject", "hk", seeds, "-overwrite", exits=2)["overwritten"] == 2
    root = entries(hk, web)["/"]
    assert (root.status, root.score, root.signature, root.metadata) == ("db_unfetched", 9, None, {})
    crawl(hk)
    assert web.take_hits() == ["/", "/new"]
    root = entries(hk, web)["/"]
    assert (root.status, root.interval_s) == ("db_fetched", 600)


def test_a_seed_on_a_boards_origin_is_an_ad_and_its_links_are_not_followed(project, region, board):
    listed, unlisted = board.post(2)
    board.close(unlisted, "unlist")
    region.write("urls/seeds.txt", f"{listed.url}?utm_source=mail\n{unlisted.url}\n")
    region.run_until_idle()
    assert {url: doc["site"] for url, doc in region.documents().items()} == {listed.url: "jobs", unlisted.url: "jobs"}
    assert len(board.requested("detail")) == 2
    assert project.json("readdb", "hk", "--stats")["statuses"] == {"db_fetched": 2}

    spelling = f"{listed.url.replace('http', 'HTTP')}?gclid=1#apply"
    assert project.json("readdb", "hk", "--url", spelling)["url"] == listed.url
    [capture] = project.json("readseg", "hk", "--get", spelling)
    assert (capture["kind"], capture["parse_data"]["title"]) == ("ad", listed.fields["title"])
    assert capture["parse_data"]["parse_metadata"]["company"] == listed.fields["company"]
    assert f"toUrl: {listed.url}" in project.cli("readseg", "hk", "--get", board.url).stdout


def test_a_seed_of_a_broken_site_waits_for_it(hk, web):
    web.page("/")
    web.page("/extra")
    hk.add_site("docs", {"start": f"{web.origin}/"})
    crawl(hk)
    hk.add_site("docs", {"start": f"{web.origin}/", "dpeth": 2})
    hk.write("urls/seeds.txt", f"{web.origin}/extra\n")
    assert any("seeds.txt:1: this seed is of the site docs" in problem for problem in crawl(hk))
    assert web.take_hits() == ["/"]

    hk.add_site("docs", {"start": f"{web.origin}/"})
    crawl(hk)
    assert (web.take_hits(), entries(hk, web)["/extra"].site) == (["/extra"], "docs")


def test_nothing_past_the_depth_is_requested_and_the_fewest_hops_count(hk, web, project):
    for path, onward in {"/": "/a", "/a": "/b", "/b": "/moved", "/c": "/d", "/d": "/e", "/e": "/f"}.items():
        web.page(path, onward)
    web.redirect("/moved", "/c")
    hk.add_site("docs", {"start": f"{web.origin}/", "depth": 4})
    crawl(hk)
    assert web.take_hits() == ["/", "/a", "/b", "/moved", "/c"]
    found = entries(hk, web)
    assert (found["/c"].hops, found["/d"].hops) == (4, 5)
    assert (found["/d"].status, found["/d"].fetch_time) == ("db_unfetched", None)

    web.page("/shortcut", "/b")
    hk.write("urls/seeds.txt", f"{web.origin}/shortcut\n")
    crawl(hk)
    assert web.take_hits() == ["/shortcut", "/d"]
    assert [entries(hk, web)[path].hops for path in ("/b", "/moved", "/c", "/d", "/e")] == [2, 3, 3, 4, 5]

    hk.add_site("docs", {"start": f"{web.origin}/", "depth": 5})
    crawl(hk)
    assert web.take_hits() == ["/e"]


def test_a_shorter_path_counts_when_it_is_found_in_the_round_that_fetches_the_page(hk, web):
    for path, onward in {"/": "/a", "/a": "/b", "/b": "/c", "/c": "/d", "/late": "/b"}.items():
        web.page(path, onward)
    hk.add_site("docs", {"start": f"{web.origin}/", "depth": 3})
    hk.run_cycle(*ROUND)
    hk.run_cycle(*ROUND)
    hk.write("urls/seeds.txt", f"{web.origin}/late\tnutch.score=0.1\n")
    crawl(hk)
    assert web.take_hits() == ["/", "/a", "/b", "/late", "/c"]


def test_base_robots_meta_x_robots_tag_and_nofollow_are_obeyed(hk, web):
    robots = '<meta name="ROBOTS" content="{}">'.format
    pages = {
        "/noindex": {"head": robots("noindex")},
        "/nofollow": {"head": robots("NoFollow")},
        "/none": {"head": robots("none")},
        "/header-noindex": {"headers": {"X-Robots-Tag": "noindex"}},
        "/header-nofollow": {"headers": {"X-Robots-Tag": "freshcrawl: nofollow"}},
        "/header-other": {"headers": {"X-Robots-Tag": "otherbot: noindex, nofollow"}},
    }
    for path, options in pages.items():
        web.page(path, f"{path}/child", **options)
    web.page("/base", "child", head='<base href="/elsewhere/">')
    web.page("/", *pages, "/base", '<a rel="ugc nofollow" href="/advert">Advert</a>')
    hk.add_site("docs", {"start": f"{web.origin}/"})
    crawl(hk)
    children = {"/noindex/child", "/header-noindex/child", "/header-other/child", "/elsewhere/child"}
    assert sorted(web.take_hits()) == sorted({"/", "/base", *pages, *children})
    assert live(hk, web) == {"/", "/base", "/nofollow", "/header-nofollow", "/header-other"}

    web.page("/noindex")
    web.page("/header-other", "/header-other/child", headers={"X-Robots-Tag": "none"})
    crawl(hk, after=timedelta(days=2))
    assert live(hk, web) == {"/", "/base", "/nofollow", "/header-nofollow", "/noindex"}
    with open_store(hk.project.home, "hk") as source:
        assert linkdb.inlinks(source, f"{web.origin}/header-other/child").inlinks == []


def test_a_page_gives_way_to_its_canonical_url_only_if_that_has_a_document(hk, web):
    targets = {
        "/print": "/real",
        "/self": "/self?utm_source=x",
        "/chain": "/print",
        "/via-redirect": "/to-real",
        "/dead-1": "/missing",
        "/dead-2": "/missing",
        "/dead-later": "/to-missing",
        "/hidden-target": "/hidden",
        "/failing-target": "/failing",
        "/bounced": "/bounce",
        "/foreign": "http://127.0.0.2:9/copy",
        "/loop-1": "/loop-2",
        "/loop-2": "/loop-1",
    }
    for path, target in targets.items():
        web.page(path, head=canonical(target))
    web.page("/", *targets)
    web.page("/real")
    web.page("/hidden", head='<meta name="robots" content="noindex">')
    web.reply("/failing", status=400)
    for path, target in {"/to-real": "/real", "/to-missing": "/missing-too", "/bounce": "/bounced"}.items():
        web.redirect(path, target)
    hk.add_site("docs", {"start": f"{web.origin}/", "depth": 2})
    crawl(hk)
    kept = {"/", "/self", "/dead-1", "/dead-2", "/dead-later", "/hidden-target", "/failing-target", "/bounced"}
    loop = live(hk, web) & {"/loop-1", "/loop-2"}
    assert len(loop) == 1
    assert live(hk, web) == kept | loop | {"/foreign", "/real"}
    assert entries(hk, web)["/print"].reason == f"its canonical URL is {web.origin}/real"

    del web.replies["/real"]
    crawl(hk, after=timedelta(days=2))
    assert live(hk, web) - {"/chain"} == kept | loop | {"/foreign", "/print", "/via-redirect"}


def test_each_answer_gets_nutchs_status(hk, web):
    web.reply("/robots.txt", "User-agent: *\nDisallow: /private", headers={"Content-Type": "text/plain"})
    web.redirect("/seed", "/")
    for status in (301, 302, 303, 307, 308):
        web.redirect(f"/{status}", "/target", status)
    web.page("/refresh", head='<meta http-equiv="refresh" content="0; url=/target">')
    web.redirect("/ping", "/pong")
    web.redirect("/pong", "/ping")
    web.redirect("/q?b=1&a=2", "/q?a=2&b=1")
    web.reply("/410", status=410)
    web.reply("/403", status=403)
    web.reply("/logo.png", b"\x89PNG\r\n\x1a\n\0", headers={"Content-Type": "image/png"})
    web.page("/", *(set(web.replies) - {"/robots.txt", "/seed", "/pong"}), "/404", "/private")
    web.page("/target")
    web.page("/q?a=2&b=1")
    hk.write("urls/seeds.txt", f"{web.origin}/seed\tnutch.score=4\tnutch.fetchInterval=7200\tteam=a\n")
    crawl(hk)
    found = entries(hk, web)
    assert {path: entry.status for path, entry in found.items()} == {
        **dict.fromkeys(["/", "/target", "/logo.png", "/q?a=2&b=1"], "db_fetched"),
        **dict.fromkeys(["/seed", "/301", "/308", "/refresh", "/ping", "/pong"], "db_redir_perm"),
        **dict.fromkeys(["/302", "/303", "/307"], "db_redir_temp"),
        **dict.fromkeys(["/404", "/410", "/403", "/private"], "db_gone"),
    }
    hits = web.take_hits()
    assert (hits.count("/target"), hits.count("/403"), hits.count("/private")) == (1, 3, 0)
    assert (found["/403"].retries, found["/private"].metadata["_pst_"]) == (3, "robots_denied(18)")
    assert (found["/"].hops, found["/"].score, found["/"].interval_s, found["/"].metadata["team"]) == (1, 4, 7200, "a")
    assert live(hk, web) == {"/", "/target", "/q?a=2&b=1"}


def test_scores_are_shared_among_links_and_the_best_are_fetched_first(project, hk, web):
    web.page("/big", "/b1", "/b2", "/both", "/both#again", "/big")
    web.page("/small", "/s1", "/both")
    web.page("/tiny", "/t1", "/t2")
    for path in ("/b1", "/b2", "/both", "/s1"):
        web.page(path)
    seeds = {"/tiny": 1e-30, "/small": 1, "/big": 6}
    intervals = {"/tiny": 60, "/small": 120, "/big": 3600}
    lines = (f"{web.origin}{p}\tnutch.score={s}\tnutch.fetchInterval={intervals[p]}\n" for p, s in seeds.items())
    hk.write("urls/seeds.txt", "".join(lines))

    def best(top_n):
        assert not any(result.error for result in runner.run_cycle(project.home, hk.load(), ROUND, top_n=top_n))
        return web.take_hits()

    assert best(2) == ["/big", "/small"]
    scores = seeds | {"/b1": 2, "/b2": 2, "/both": 2.5, "/s1": 0.5}
    assert {path: entry.score for path, entry in entries(hk, web).items()} == scores
    assert best(1) == ["/both"]
    hk.run_cycle(*ROUND)
    assert web.take_hits()[2:] == ["/s1", "/tiny"]

    web.page("/big", "/b1", "/b2", "/both", text="Edited.")
    project.move_clock(timedelta(hours=2))
    assert best(1) == ["/big"]
    assert {path: entry.score for path, entry in entries(hk, web).items()} == scores | {"/t1": 0, "/t2": 0}


def test_intervals_adapt_unless_they_are_fixed(hk, web):
    for path in ("/calm", "/busy", "/fixed", "/going"):
        web.page(path)
    lines = [f"{web.origin}{path}" for path in ("/calm", "/busy", "/going", "/fixed\tnutch.fetchInterval.fixed=3600")]
    hk.write("urls/seeds.txt", "\n".join(lines))
    hk.run_cycle(*ROUND)
    going = web.replies.pop("/going")
    web.page("/busy", text="News.")
    hk.run_cycle(*ROUND, after=timedelta(hours=25))
    found = entries(hk, web)
    assert {path: (entry.status, round(entry.interval_s)) for path, entry in found.items()} == {
        "/calm": ("db_notmodified", round(1.4 * DAY)),
        "/busy": ("db_fetched", 0.8 * DAY),
        "/going": ("db_gone", 1.5 * DAY),
        "/fixed": ("db_notmodified", 3600),
    }
    assert abs((found["/calm"].fetch_time - clock.now()).total_seconds() - 1.4 * DAY) < 600
    web.take_hits()
    hk.run_cycle(*ROUND, after=timedelta(days=1))
    assert sorted(web.take_hits()) == ["/busy", "/fixed"]

    web.replies["/going"] = going
    hk.run_cycle(*ROUND, after=timedelta(days=1))
    assert entries(hk, web)["/going"].status == "db_fetched"
    assert "/going" in live(hk, web)


def test_anchor_texts_are_searchable_and_follow_the_linking_page(project, hk, web):
    web.page("/", '<a href="/a">Lighthouse keeper</a>', '<a href="/b">灯塔管理员</a>')
    web.page("/a")
    web.page("/b")
    hk.write("urls/seeds.txt", f"{web.origin}/\tnutch.fetchInterval=60\n")

    def found(words):
        return web.paths(doc["url"] for doc in search(project.home.solr_url, Query(words)).docs) - {"/"}

    crawl(hk)
    hk.run_cycle(*PUBLISH)
    assert (found("lighthouse"), found("灯塔")) == ({"/a"}, {"/b"})
    web.take_hits()
    web.page("/", '<a href="/a">Harbour pilot</a>', '<a href="/b">灯塔管理员</a>')
    report = hk.run_cycle(after=timedelta(minutes=2))
    assert web.take_hits() == ["/"]
    assert report["merge_index"]["added"] == 2
    assert (found("lighthouse"), found("pilot")) == (set(), {"/a"})
    assert hk.documents()[f"{web.origin}/a"]["anchors"] == ["Harbour pilot"]


def test_other_origins_wait_for_hosts_and_a_changed_scope_needs_no_second_download(hk, web):
    with Website() as other:
        web.page("/", f'<a href="{other.origin}/linked">Partner</a>', "/away", "/archive", "/old")
        web.redirect("/away", f"{other.origin}/landed")
        for site, path in ((other, "/linked"), (other, "/landed"), (web, "/archive"), (web, "/old")):
            site.page(path)
        hk.add_site("docs", {"start": f"{web.origin}/"})
        hk.write("conf/regex-urlfilter.txt", "-/archive\n+.\n")
        problems = crawl(hk)
        assert other.hits == []
        hints = [text for text in problems if f"`hosts: [{other.host}]` to crawl/website.docs.yaml" in text]
        assert {text.split()[0] for text in hints} == {"links", f"{web.origin}/away"}
        assert sorted(web.take_hits()) == ["/", "/away", "/old"]

        def anchors():
            with open_store(hk.project.home, "hk") as source:
                return [one.anchor for one in linkdb.inlinks(source, f"{other.origin}/linked").inlinks]

        assert anchors() == ["Partner"]
        hk.add_site("docs", {"start": f"{web.origin}/", "hosts": [other.host]})
        hk.write("conf/regex-urlfilter.txt", "-/old\n+.\n")
        crawl(hk)
        assert sorted(web.take_hits()) == ["/archive", "/away"]
        assert (live(hk, web), live(hk, other)) == ({"/", "/archive"}, {"/linked", "/landed"})
        assert anchors() == ["Partner"]
