"""Each limit refuses its one page or file, in a process that may use little memory and little time."""

import gzip
import itertools
import sys
import time
import zlib

import brotli
import pytest

from crawler.classifier.tablefiles import load_tables
from crawler.config.errors import BrokenFile
from crawler.config.regions import site_from_mapping
from crawler.config.site import Site
from crawler.config.urlfiles import read_filter
from crawler.config.urls import MAX_URL_LENGTH, UrlRules
from crawler.config.yamlfile import read_yaml
from crawler.demo.server import Reply
from crawler.extraction.limits import MAX_LINKS
from crawler.fetching import fetcher
from crawler.fetching.compression import zstd
from crawler.fetching.robots import Rules
from tests.support.caps import BOMB_MB, MB, capped, gzip_bomb
from tests.support.extraction import detail, listing
from tests.support.web import fetch_all, redirect

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")

RUNAWAY, BAIT = "^(a|aa)+$", "a" * 60 + "!"
TITLE = {"fields": {"title": "h1"}}


def test_the_cap_itself_bites():
    with pytest.raises(AssertionError, match="MemoryError"):
        capped(lambda: len(bytes(BOMB_MB * MB)))


def brotli_bomb():
    packer, zeros = brotli.Compressor(quality=1, lgwin=24), bytes(16 * MB)
    return b"".join(packer.process(zeros) for _ in range(BOMB_MB // 16)) + packer.finish()


def zstd_bomb():
    packer, zeros = zstd.ZstdCompressor(1), bytes(MB)
    return b"".join(packer.compress(zeros) for _ in range(BOMB_MB)) + packer.flush()


def encoded(body, encoding):
    return Reply(body, headers={"Content-Encoding": encoding})


def drip():
    while True:
        yield b"x"
        time.sleep(0.05)


def fetched(web, paths, **keys):
    """What came of each, and of an ordinary page beside them."""
    site = web.site(connections=1, **keys)

    def work():
        fetcher.RETRY_WAITS_S = ()
        return [
            getattr(one, "body", str(one)) for one in fetch_all(site, [web.origin + path for path in [*paths, "/"]])
        ]

    *results, ordinary = capped(work)
    assert ordinary == b"ok"
    return dict(zip(paths, results, strict=True))


def test_a_body_past_max_size_is_refused_however_it_is_packed(web):
    bomb = gzip_bomb()
    routes = {
        "/stated": Reply(drip(), headers={"Content-Length": str(10**12)}),
        "/endless": Reply(itertools.repeat(bytes(2**16))),
        "/gzip": encoded(bomb, "gzip"),
        "/twice": encoded(gzip.compress(bomb), "gzip, gzip"),
        "/deflate": encoded(bomb[10:], "deflate"),
        "/br": encoded(brotli_bomb(), "br"),
        "/zstd": encoded(zstd_bomb(), "zstd"),
    }
    assert all(len(reply.body) < MB for reply in routes.values() if isinstance(reply.body, bytes))
    web.routes |= routes | {"/robots.txt": encoded(bomb, "gzip")}
    assert set(fetched(web, routes).values()) == {"the page is larger than max_size (10,485,760 bytes)"}


def test_a_packed_page_arrives_whole_or_not_at_all(web):
    body = bytes(range(256)) * 4
    packed = {
        "gzip": gzip.compress(body),
        "deflate": zlib.compress(body),
        "br": brotli.compress(body),
        "zstd": zstd.compress(body),
    }
    whole = {f"/{name}": encoded(data, name) for name, data in packed.items()} | {
        "/no-checksum": encoded(packed["gzip"][:-8], "GZIP"),
        "/padded": encoded(packed["gzip"] + b"\r\n", "x-gzip"),
        "/members": encoded(gzip.compress(body[:99]) + gzip.compress(body[99:]), "gzip"),
        "/raw": encoded(packed["deflate"][2:-4], "deflate"),
        "/charset": encoded(body, "UTF-8"),
    }
    cut = {f"/cut-{name}": encoded(data[:-20], name) for name, data in packed.items()}
    web.routes |= whole | cut | {"/one-more": encoded(gzip.compress(body + b"x"), "gzip")}
    results = fetched(web, [*whole, *cut, "/one-more"], max_size=len(body))
    assert [results[path] for path in whole] == [body] * len(whole)
    assert [results[path] for path in cut] == [f"the {name} body is cut short" for name in packed]
    assert "larger than max_size" in results["/one-more"]


def test_drips_loops_long_urls_and_long_headers_are_refused(web):
    long = "/" + "a" * MAX_URL_LENGTH
    web.routes |= {
        "/drip": Reply(drip()),
        "/loop": redirect("/loop"),
        "/to-long": redirect(long),
        "/header": Reply(headers={"X-Long": "a" * 2**17}),
    }
    results = fetched(web, ["/drip", "/loop", long, "/to-long", "/header"], timeout="1500ms")
    assert results["/drip"] == "no complete answer within 1.5 s"
    assert (results["/loop"], web.paths.count("/loop")) == ("more than 10 redirects", 11)
    assert results[long] == results["/to-long"] == "the URL is longer than 4096 characters"
    assert "more than 65536 bytes" in results["/header"]


def test_endless_paging_stops_at_depth(project, web):
    def page(hit):
        number = int(hit.path.partition("=")[2])
        return f'<li><a href="/job/{number}">Cook</a></li><a class=next href="?page={number + 1}">Next</a>'

    web.routes["*"] = page
    region = project.region()
    frontpage = {"items": "li", "link": "a", "next": "a.next"}
    region.add_site("jobs", {"start": f"{web.origin}/?page=1", "depth": 30, "frontpage": frontpage})
    capped(lambda: [region.run_cycle("frontpage") and None for _ in range(2)])
    assert set(web.paths) == {"/robots.txt", *(f"/?page={number}" for number in range(1, 31))}


DEEP = "<div>" * 100_000


@pytest.mark.parametrize(
    "start",
    ["", "<!-->", "<!-- --!>", '<a title="<!--">', "<textarea><!--</textarea>", "<script-x>", "<svg><script/></svg>"],
)
def test_deep_nesting_is_refused_whatever_comes_before_it(start):
    assert "nested too deeply" in capped(lambda: detail(start + DEEP, TITLE).problem)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: "<svg>" + "<div/>" * 100_000, "nested too deeply"),
        (lambda: '<div title="</div>">' * 100_000, "nested too deeply"),
        (lambda: "<a href=/1><table><td>" * 400 + "word " * 10**6, "nested too deeply"),
        (lambda: "[" * 10**6, "nested too deeply"),
        (lambda: "<br>" * 10**6, "more than 500,000 tags"),
        (lambda: f'<a x=">" {" ".join(f"a{n}" for n in range(10**5))}>', "more than 1,000 attributes"),
    ],
)
def test_a_page_of_a_runaway_shape_is_refused(make, cause):
    assert cause in capped(lambda: detail(make(), {"fields": {"title": ["h1", "json:title"]}}).problem)


def test_links_past_the_limit_are_left_out_and_the_page_is_kept():
    links = f'<a href="/{"a" * 9000}">x</a>' + "".join(f'<a href="/{n}">x</a>' for n in range(50_000))
    ad = capped(lambda: detail(f"<h1>Cook</h1>{links}", TITLE))
    assert (ad.outcome, len(ad.links), max(len(url) for url, _ in ad.links) < 99) == ("ok", MAX_LINKS, True)


def test_a_gzipped_sitemap_cannot_run_away():
    def problems():
        bodies = (gzip_bomb(), gzip.compress(b"") * 200_000)
        return [listing(body, {"kind": "sitemap"}).problem for body in bodies]

    assert capped(problems) == ["the gzip file holds more than 50 MB", "the reply is not a sitemap"]


def test_xml_entities_are_never_expanded(tmp_path):
    (tmp_path / "private.txt").write_text("private words")
    laughs = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    doctype = f'<!DOCTYPE rss [{laughs}<!ENTITY file SYSTEM "{tmp_path}/private.txt">]>'
    feed = "<rss><channel><item><link>/job</link><title>&e10; &file;</title></item></channel></rss>"
    (tmp_path / "location.xml").write_text(f'{doctype}<codes><code id="a" name="&e10;"/></codes>')

    def work():
        plain, late = (
            listing(start + doctype + feed, {"kind": "feed"}, "application/xml") for start in ("", f"<!--{' ' * MB}-->")
        )
        return plain.problem, late.entries[0].fields["title"], str(load_tables(tmp_path, lambda _: None)[1][0])

    refusal, title, table = capped(work)
    assert "declares entities" in refusal
    assert title == "&e10; &file;"
    assert "location.xml:1: XML entities are not allowed" in table


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(35)), "100,000 values"),
        (f"a: &a {'x' * 500_000}\nb: [{'*a, ' * 5000}]", "aliases"),
        ("a: &a [*a]", "alias"),
        ("a: " + "[" * 100_000, "limit of 40 levels"),
        ("#" * (MB + 1), "larger than the limit"),
    ],
    ids=["doubling", "long text", "circle", "deep", "large"],
)
def test_runaway_yaml_is_refused(tmp_path, text, cause):
    (tmp_path / "region.yaml").write_text(text)

    def work():
        with pytest.raises(BrokenFile) as broken:
            read_yaml(tmp_path / "region.yaml")
        return broken.value.problems[0].message

    assert cause in capped(work)


@pytest.mark.parametrize(
    "title",
    [
        {"select": "h1", "re": RUNAWAY},
        f'//h1[re:test(., "{RUNAWAY}")]',
        f'//h1[re:match(., "{RUNAWAY}", "g")]',
        f'//h1[re:replace(., "{RUNAWAY}", "", "")]',
    ],
)
def test_a_runaway_pattern_is_stopped_and_named(title):
    problem = capped(lambda: detail(f"<h1>{BAIT}</h1>", {"fields": {"title": title}}).problem)
    assert f"the pattern `{RUNAWAY}` ran for more than 0.5 s" in problem


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ('//p[re:test(., "^head", "i")]', "Head cook 12 of 34"),
        ('//p[re:test(@class, "^b$")]', "Head cook 12 of 34"),
        (r'(re:match(//p[2], "(\d+) of (\d+)"))[3]/text()', "34"),
        (r'(re:replace(//p[2], "\d+", "g", "N"))', "Head cook N of N"),
        (r'(re:replace(//p[2], "(\d+)", "", "[\1]"))', "Head cook [12] of 34"),
    ],
)
def test_xpath_patterns_keep_their_meaning(path, value):
    body = "<p class=a>Other</p><p class=b>Head <b>cook</b> 12 of 34</p>"
    assert detail(body, {"fields": {"title": path}}).fields["title"] == value


def test_a_runaway_url_filter_is_not_waited_for_on_every_link(tmp_path):
    (tmp_path / "filter.txt").write_text("-/(a|aa)+$\n+.")
    rules = UrlRules(filter=read_filter(tmp_path / "filter.txt"))
    *refusals, ordinary = capped(lambda: [rules.rejects(f"http://127.0.0.1/{end}") for end in [BAIT] * 200 + ["job"]])
    assert all("filter.txt:1: the pattern took more than" in refusal for refusal in refusals)
    assert ordinary is None


def test_a_pattern_that_would_fill_the_memory_is_refused():
    def work():
        fields = {"title": {"select": "h1", "re": "((a{999}){999}){999}"}}
        with pytest.raises(BrokenFile, match="repeat counts are too large"):
            site_from_mapping("board", {"start": "http://127.0.0.1/", "linkpage": {"fields": fields}})

    capped(work)


def test_a_robots_txt_of_many_agents_and_many_rules_is_read():
    text = "".join(f"User-agent: b{n}\n" for n in range(12_000)) + "User-agent: *\n"
    text += "".join(f"Disallow: /*/{n}$\n" for n in range(12_000))
    verdicts = capped(lambda: [Rules(text).allow(Site("a"), f"http://127.0.0.1/a/{end}") for end in ("7", "x")])
    assert verdicts == [False, True]
