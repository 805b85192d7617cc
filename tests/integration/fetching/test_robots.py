from datetime import timedelta

import pytest

from crawler.config.site import Site
from crawler.demo.server import Reply
from crawler.fetching import addresses, fetcher
from crawler.fetching.robots import MAX_BYTES, Rules
from tests.support.web import fetch, fetch_all, redirect

ALL = "User-agent: *\n"
NO_PRIVATE = ALL + "Disallow: /private\n"


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    monkeypatch.setattr(fetcher, "RETRY_WAITS_S", (0, 0))


@pytest.mark.parametrize(
    ("text", "allowed", "barred"),
    [
        (ALL + "Disallow: /a\nAllow: /a/b\nDisallow: /a/b/c", "/a/b /b", "/a /ab /a/b/c"),
        (ALL + "Disallow: /a\nAllow: /a", "/a", ""),
        (ALL + "Disallow: /*.pdf$\nDisallow: /*?*sort=", "/a.pdf?x /a?b=1", "/a/b.pdf /a?b=1&sort=2"),
        (ALL + "Disallow: /\nAllow: /$", "/ /robots.txt", "/a /?a"),
        (ALL + "Disallow: /\nAllow: /jobs/index.html", "/jobs/index.html /jobs/index.html?a", "/jobs/ /jobs"),
        (ALL + "Disallow: /\nAllow: /index.html \nDisallow: /index.html?", "/index.html", "/ /index.html?a"),
        (ALL + "Disallow: /Jobs", "/jobs", "/Jobs"),
        (ALL + "Disallow: /職位\nDisallow: /%7Ea\nDisallow: /b%2Fc", "/b/c", "/%E8%81%B7%E4%BD%8D /~a /b%2fc"),
        (ALL + "Disallow:", "/a", ""),
        ("Disallow: /a\n" + ALL + "Disallow: /b # why\rdisallow : /c\r\nDissallow /d", "/a", "/b /c /d"),
        (ALL + "Disallow: /\n\nUser-agent: FreshCrawl\nDisallow: /a", "/b", "/a"),
        (ALL + "Disallow: /\n\nUser-agent: freshcrawl", "/a", ""),
        ("User-agent: freshcrawl/2.0\nDisallow: /a", "/b", "/a"),
        (
            "User-agent: freshcrawl\nDisallow: /a\n" + ALL + "Disallow: /b\nUser-agent: freshcrawl\nDisallow: /c",
            "/b",
            "/a /c",
        ),
        ("User-agent: freshcrawl\n\nSitemap: /s.xml\nOther: 1\nUser-agent: x\nDisallow: /a", "/b", "/a"),
        (ALL + "Crawl-delay: 1\n\nUser-agent: badbot\nDisallow: /", "/a", ""),
        *(
            (f"User-agent: {name}\nDisallow: /", "/a", "")
            for name in ("fresh", "crawl", "freshcrawler", "freshcrawl-x")
        ),
    ],
)
def test_rules_follow_the_rfc(text, allowed, barred):
    rules, site = Rules(text), Site("board")
    paths = allowed.split() + barred.split()
    assert [path for path in paths if rules.allow(site, f"http://127.0.0.1{path}")] == allowed.split()


def test_the_token_and_the_crawl_delay_follow_the_user_agent():
    rules = Rules(
        "User-agent: acmebot\nCrawl-delay: 2.5\nUser-agent: mozilla\nCrawl-delay: 9\n" + ALL + "Crawl-delay: x"
    )
    assert rules.crawl_delay(Site("a", user_agent="Mozilla/5.0 (compatible; AcmeBot/1.0)")) == 2.5
    assert rules.crawl_delay(Site("b")) == 0


def allowed_paths(web, *paths, **keys):
    results = fetch_all(web.site(**keys), [web.origin + path for path in paths])
    allowed = [path for path, result in zip(paths, results, strict=True) if not isinstance(result, Exception)]
    assert sorted(path for path in web.paths if path in paths) == sorted(allowed)
    return allowed


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_barred_page_is_not_requested_and_the_file_is_read_once(web, encoding):
    web.routes |= {"/robots.txt": NO_PRIVATE.encode(encoding), "/moved": redirect("/private/2")}
    open_page, barred, moved = fetch_all(web.site(), [web.origin + path for path in ("/job", "/private", "/moved")])
    assert (open_page.status, barred.kind, moved.kind) == (200, "robots", "robots")
    assert sorted(web.paths) == ["/job", "/moved", "/robots.txt"]


@pytest.mark.parametrize(
    "reply",
    [
        *(Reply(ALL + "Disallow: /", status) for status in (400, 401, 403, 404, 410)),
        "<!DOCTYPE html><html><body><h1>Jobs</h1><p>Disallow: /</p></body></html>",
        bytes(range(256)),
        redirect("/robots.txt"),
    ],
)
def test_a_missing_or_meaningless_file_allows_everything(web, reply):
    web.routes["/robots.txt"] = reply
    assert allowed_paths(web, "/job") == ["/job"]


@pytest.mark.parametrize("status", [500, 503, 429])
def test_a_failing_file_allows_nothing(web, status):
    web.routes["/robots.txt"] = Reply(status=status, headers={"Retry-After": "0"})
    for failure in fetch_all(web.site(), web.urls(3)):
        assert (failure.kind, str(failure)) == ("network", f"{web.origin}/robots.txt: HTTP {status}")
    assert web.paths == ["/robots.txt"] * 3


def test_five_redirects_are_followed(web):
    web.routes |= {f"/r{n}": redirect(f"/r{n + 1}") for n in range(1, 5)}
    web.routes |= {"/robots.txt": redirect("/r1"), "/r5": NO_PRIVATE}
    assert allowed_paths(web, "/job", "/private") == ["/job"]


def test_a_file_that_moved_to_a_private_address_needs_that_host_allowed(web, make_web):
    other = make_web({"/robots.txt": NO_PRIVATE})
    web.routes["/robots.txt"] = redirect(f"{other.origin}/robots.txt")
    assert f"hosts: [{other.host}]" in str(fetch(web.site(), f"{web.origin}/job"))
    assert other.hits == []
    assert allowed_paths(web, "/job", "/private", hosts=[other.host]) == ["/job"]


def test_a_file_that_moved_to_a_public_host_is_read_there_without_credentials(web, make_web, names, monkeypatch):
    other, names["cdn.example"] = make_web({"/robots.txt": NO_PRIVATE}), None
    elsewhere = f"http://cdn.example:{other.port}"
    web.routes["/robots.txt"] = redirect(f"{elsewhere}/robots.txt")
    assert "private address" in str(fetch(web.site(), f"{web.origin}/job"))
    assert other.hits == []

    monkeypatch.setattr(addresses, "is_public", lambda _: True)
    login = {"headers": {"X-Key": "a-secret"}, "cookies": {"id": "a-secret"}}
    assert allowed_paths(web, "/job", "/private", **login) == ["/job"]
    assert "a-secret" in str(web.hits[-1].headers) and "a-secret" not in str(other.hits[0].headers)
    assert fetch(web.site(), f"{elsewhere}/job").kind == "origin"


def test_the_first_500_kib_count_and_a_rule_that_the_limit_cuts_does_not(web):
    head = (ALL + "#\n" * (250 * 1024 - 30) + "Disallow: /private\n").ljust(MAX_BYTES - len("\nDisallow: /"))
    web.routes["/robots.txt"] = head + "\nDisallow: /cut\n" + "#" * 2**21
    assert allowed_paths(web, "/job", "/private") == ["/job"]


def test_the_stored_copy_serves_for_an_hour_and_then_while_the_file_is_unreachable(project, shared, web):
    def private_is_barred(robots, after):
        project.move_clock(after)
        web.routes["/robots.txt"] = robots
        web.hits.clear()
        with opened() as (site, hosts):
            job, private = fetch_all(site, [f"{web.origin}/job", f"{web.origin}/private"], hosts=hosts)
        assert job.status == 200
        return getattr(private, "kind", None) == "robots", "/robots.txt" in web.paths

    opened = shared(web)
    assert private_is_barred(NO_PRIVATE, timedelta(0)) == (True, True)
    assert private_is_barred("", timedelta(minutes=50)) == (True, False)
    assert private_is_barred(Reply(status=500), timedelta(days=2)) == (True, True)
    assert private_is_barred(Reply(b"x", headers={"Content-Encoding": "gzip"}), timedelta(0)) == (True, True)
    assert private_is_barred(Reply(status=404), timedelta(0)) == (False, True)


def test_a_host_that_is_down_is_named(web):
    web.stop()
    failure = fetch(web.site(), f"{web.origin}/job")
    assert str(failure) == f"{web.origin}/robots.txt: cannot connect to {web.host}: Connection refused"
