"""The commands why and forget."""

from datetime import timedelta

import pytest

from crawler.config.errors import UsageError
from crawler.demo.server import Reply
from crawler.ops import forget
from crawler.ops.why.lookup import explain
from crawler.storage.solr.collections import Solr
from tests.support.stored import stored_pages


def told(project, url):
    (story,) = explain(project.home, url)
    return story


def test_why_tells_what_became_of_every_kind_of_ad(project, board, make_board, region):
    good, closing, moving, barred, filtered, failing = board.post(6)
    (blank,) = board.post(description=None)
    other = make_board()
    region.add_site("other", other.definition(priority=-1))
    copy = other.post_copy(good)
    board.robots = f"User-agent: *\nDisallow: {barred.path}\nDisallow: /private/\n"
    board.route(failing.path, Reply(status=501))
    region.write("conf/regex-urlfilter.txt", f"# not these\n-{filtered.path}$\n-\\.pdf$\n+.\n")
    assert told(project, board.url).notes == ("It has not been scanned yet.",)

    region.run_cycle("frontpage")
    assert "waiting for the step linkpage" in told(project, good.url).summary
    region.run_cycle("linkpage", "classify", "write_urls", "inject", "index")
    assert "waiting for the step dedup" in told(project, good.url).summary
    assert "HTTP 501" in told(project, failing.url).summary
    region.run_cycle()
    old_url = moving.url
    board.move(moving)
    board.close(closing, "410")
    region.run_cycle(after=timedelta(days=1, minutes=1))

    story = told(project, good.url)
    assert (story.status, story.site, story.title) == ("searchable", "jobs", good.title)
    assert str(story.ad_id) == region.documents()[good.url]["id"]
    assert [event.what for event in story.events if event.what != "merged"] == [
        "seen",
        "fetched",
        "classified",
        "rechecked",
    ]
    assert [event.detail for event in story.events if "HTTP" in (event.detail or "")] == ["HTTP 200", "HTTP 304"]
    bare = good.url.removeprefix("http://")
    for spelling in (f"HTTP://{board.host}/x/../%6Aob/1?utm_source=a#top", bare, f" https://{bare}/ "):
        assert told(project, spelling).ad_id == story.ad_id
    assert (told(project, copy.url).status, told(project, copy.url).copy_of) == ("copy", good.url)
    assert (told(project, old_url).url, told(project, old_url).status) == (moving.url, "searchable")
    for url, status, words in [
        (closing.url, "closed", "HTTP 410"),
        (barred.url, "filtered", "robots.txt"),
        (filtered.url, "filtered", "regex-urlfilter.txt:2"),
        (blank.url, "set_aside", "no description"),
        (failing.url, "set_aside", "HTTP 501"),
        (board.url, "list", "start URL"),
        (f"{board.origin}/private/9", "filtered", "robots.txt"),
        (f"{board.origin}/a.pdf", "filtered", "regex-urlfilter.txt:3"),
        (f"{board.origin}/job/999", "unknown", "no list page"),
        ("http://127.0.0.9:9/job/1", "unknown", "hosts: [127.0.0.9:9]"),
    ]:
        assert (told(project, url).status, words in told(project, url).summary) == (status, True), told(project, url)
    assert told(project, failing.url).next_fetch

    (region.folder / "crawl/website.jobs.yaml").unlink()
    assert "HTTP 410" in project.cli("why", closing.url).stdout
    (shown,) = project.json("why", good.url)["stories"]
    assert (shown["searchable"], shown["events"][0]["what"]) == (True, "seen")


def test_why_explains_the_urls_of_a_link_crawl(project, board):
    links = '<a href="/b">b</a> <a href="/gone">gone</a> <a href="http://127.0.0.9:9/far">far</a>'
    seed = board.route("/a", f"<title>A</title><p>First page {links}")
    board.route("/b", '<title>B</title><p>Second page <a href="/c">c</a>')
    region = project.region()
    region.add_site("docs", {"start": seed, "depth": 2})
    steps = ("inject", "generate", "fetch", "linkdb")

    region.run_cycle(*steps)
    assert "waiting until the next cycle" in told(project, f"{board.origin}/b").summary
    region.run_cycle(*steps)

    assert "HTTP 404" in told(project, f"{board.origin}/gone").summary
    assert "3 hops from a seed" in told(project, f"{board.origin}/c").summary
    far = told(project, "http://127.0.0.9:9/far")
    assert (far.region, far.site) == ("hk", None)
    assert seed in far.notes[0]
    for junk in ("", "welder", "javascript:alert(1)", "http://", "http://a/\0", "http://a/" + "x" * 5000):
        with pytest.raises(UsageError, match="not an http or https URL"):
            explain(project.home, junk)


def rows_left(project):
    tables = project.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'freshcrawl'")
    return {name for (name,) in tables if project.sql(f"SELECT 1 FROM {name} LIMIT 1")}


def test_forget_removes_a_site_then_a_region_and_can_be_repeated_after_a_crash(
    project, board, make_board, region, monkeypatch
):
    shared, *_ = board.post(3)
    other, abroad = make_board(), make_board()
    region.add_site("other", other.definition(priority=-1))
    copy = other.post_copy(shared)
    abroad.post(2)
    au = project.region("au")
    au.add_site("jobs", abroad.definition())
    region.run_cycle()
    au.run_cycle()
    (region.folder / "crawl/website.jobs.yaml").unlink()
    region.write("region.yaml", "every: [")

    assert "3 searchable ads" in project.cli("forget", "hk", "jobs", input="n\n", exits=1).stderr
    with pytest.raises(UsageError, match='Did you mean "jobs"'):
        forget.look_up(project.home, "hk", "job")
    assert region.searchable_urls() == board.live_urls()
    project.cli("forget", "hk", "jobs", input="y\n")
    assert region.searchable_urls() == {copy.url}
    assert not [url for url in stored_pages(project) if url.startswith(board.origin)]
    assert copy.url in stored_pages(project)

    with monkeypatch.context() as patch:
        patch.setattr(forget, "_delete_files", lambda cycle: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            forget.forget(project.home, "hk")
    project.cli("forget", "hk", "--yes")
    with Solr(project.home.solr_url) as solr:
        assert set(solr.aliases()) == {"jobs", "jobs_au"}
        assert (len(solr.collections()), solr.count("jobs")) == (1, 2)
        assert forget.forget(project.home, "au") == 2
        assert (solr.aliases(), solr.collections()) == ({}, [])
    assert stored_pages(project) == []
    left = {name for name in rows_left(project) if "migration" not in name}
    assert left == {"hosts", "installation", "robots", "feed"}  # ids alone, so that readers learn of the closings

    au.run_cycle()
    assert au.searchable_urls() == abroad.live_urls()
