"""The ways in which boards want to be asked: paging forms, requests, sitemaps, feeds, presets, hooks and secrets."""

import gzip
import json
from base64 import b64decode, b64encode
from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest

from crawler.demo.pages import BLOCK_PAGE, json_reply
from crawler.demo.server import Reply
from tests.support.scans import READ, list_row, live_urls, repeats, seen_urls

ROWS = {"items": "json:jobs", "link": "json:url", "fields": {"title": "json:title"}}
XML = {"Content-Type": "application/xml"}


def asked(hit, encoding="utf-8"):
    """The parameters of the query and the body together."""
    body = json.loads(hit.body) if hit.body.startswith(b"{") else dict(parse_qsl(hit.body.decode(), encoding=encoding))
    return dict(parse_qsl(urlsplit(hit.path).query, encoding=encoding)) | body


def rows(ads, **more):
    return json_reply({"jobs": [{"url": ad.url, "title": ad.title} for ad in ads], **more})


def api(start, **frontpage):
    return {"start": start, "frontpage": ROWS | frontpage, "linkpage": False}


def hits(board, path="/api"):
    return [hit for hit in board.requests if hit.path.startswith(path)]


def test_each_paging_form_reads_the_whole_list(project, make_board):
    def paged(board, past_the_end):
        def answer(hit):
            given = asked(hit)
            given |= given.get("paging", {})
            first = int(given.get("offset", 0)) + 3 * (int(given.get("page", 1)) - 1) + len(given.get("after", ""))
            ads, more = board.ads[first : first + 3], first + 3 < len(board.ads)
            onward = {"token": "+" * (first + 3), "link": f"?offset={first + 3}"} if more else {}
            return rows(ads, **onward) if ads or not past_the_end else past_the_end

        return board.route("/api", answer)

    page, offset, cursor = {"page": "page"}, {"offset": "offset"}, {"cursor": "after", "from": "json:token"}
    forms = {
        "link": ("json:link", {}, None),
        "page-query": (page, {}, None),
        "page-form": (page, {"form": {"page": 1}}, None),
        "page-then-404": (page, {}, Reply(status=404)),
        "page-then-nothing": (page, {}, Reply(status=204)),
        "page-then-no-key": (page, {}, json_reply({})),
        "offset-query": (offset, {}, None),
        "offset-json": (offset, {"json": {"paging": {"offset": 0, "limit": 50}}}, None),
        "cursor-query": (cursor, {}, None),
        "cursor-json": (cursor, {"json": {"q": ""}}, None),
    }
    region, boards = project.region(), {name: make_board() for name in forms}
    for name, (onward, request, past_the_end) in forms.items():
        boards[name].post(11)
        region.add_site(name, api({"url": paged(boards[name], past_the_end), **request}, next=onward))

    report = region.run_cycle(*READ)

    assert (report.problems, report["frontpage"]["complete_sweeps"]) == ([], len(forms))
    for name, board in boards.items():
        assert live_urls(project, name) == board.live_urls(), name
        assert len(hits(board)) == (5 if name.startswith(("page", "offset")) else 4), name
        assert {hit.method for hit in hits(board)} == {"POST" if forms[name][1] else "GET"}, name


def test_totals_of_6_0_0_give_six_ads_and_a_sweep_short_of_its_total_closes_nothing(project, board, region):
    ads = board.post(6)
    pages = [ads[:2], ads[2:4], ads[4:], []]

    def answer(hit):
        page = int(asked(hit)["page"])
        return rows(pages[page - 1], total=total if page == 1 else 0)

    total = 6
    region.configure(sweep=0)
    region.add_site("jobs", api(board.route("/api", answer) + "?page=1", next={"page": "page"}, total="json:total"))
    assert region.run_cycle(*READ)["frontpage"]["complete_sweeps"] == 1
    assert live_urls(project) == board.live_urls()

    pages[2] = []
    for _ in range(3):
        assert "short of the list's `total`" in region.run_cycle("frontpage").problems[0]
    assert live_urls(project) == board.live_urls()

    total = 4
    for _ in range(2):
        region.run_cycle("frontpage", after=timedelta(hours=1))
    assert live_urls(project) == {ad.url for ad in ads[:4]}


@pytest.mark.parametrize("repeated", [slice(0, 10), slice(20, 30)], ids=["first page", "last page"])
def test_paging_steps_by_the_rows_received_and_stops_at_a_repeated_page(project, board, region, repeated):
    ads = board.post(30)
    url = board.route("/api", lambda hit: rows(ads[int(asked(hit)["offset"]) :][:10] or ads[repeated]))
    region.add_site("jobs", api(f"{url}?limit=50&offset=0", next={"offset": "offset"}))

    assert region.run_cycle(*READ)["frontpage"]["complete_sweeps"] == 1

    assert live_urls(project) == board.live_urls()
    assert [asked(hit)["offset"] for hit in hits(board)] == ["0", "10", "20", "30"]


def test_trouble_on_page_2_keeps_page_1_and_closes_nothing(project, make_board):
    troubles = {
        "captcha": (Reply(BLOCK_PAGE), "blocked"),
        "wall": (Reply(status=403), "blocked"),
        "notice": (Reply("<html><body><p>Down for maintenance.</p></body></html>"), "broken"),
    }
    region, boards = project.region(sweep=0), {name: make_board() for name in troubles}
    for name, board in boards.items():
        board.post(25)
        region.add_site(name, board.definition(linkpage=False, frontpage={"next": {"page": "page"}}))
    region.run_cycle(*READ)
    for name, board in boards.items():
        board.route("/jobs?page=2", troubles[name][0])
        board.post(2)
        board.requests.clear()

    for _ in range(3):
        assert region.run_cycle(*READ)["frontpage"]["complete_sweeps"] == 0

    for name, board in boards.items():
        assert live_urls(project, name) == board.live_urls()
        assert list_row(project, name).problem_kind == troubles[name][1]
        assert board.requested("list").count("/jobs?page=2") == 3
    *_, blocked, following = boards["captcha"].requests[:3]
    assert following.arrived - blocked.arrived > 0.9


def test_vars_give_a_list_for_each_combination_in_the_sites_encoding(project, board, region):
    lists = {(city, kind): board.post(2) for city in ("北京", "上海") for kind in ("1", "2")}

    def answer(hit):
        given = asked(hit, "gbk")
        ads = lists[given["city"], given["kind"]]
        return Reply("".join(f'<li><a href="{ad.path}">职位</a></li>' for ad in ads).encode("gbk"))

    start = {"url": board.route("/api", answer) + "?city={city}", "form": {"kind": "{kind}"}}
    frontpage = {"items": "li", "fields": {"title": "a"}}
    variables = {"city": ["北京", "上海"], "kind": [1, 2]}
    region.add_site(
        "jobs", {"start": start, "vars": variables, "encoding": "gbk", "frontpage": frontpage, "linkpage": False}
    )

    region.run_cycle(*READ)

    assert live_urls(project) == board.live_urls()
    assert {row.fields["title"] for row in project.sql("SELECT fields FROM contents")} == {"职位"}


def test_a_sites_cookies_are_sent_and_a_session_is_kept_while_paging(project, board, region):
    ads = board.post(4)

    def answer(hit):
        if asked(hit):
            return rows(ads[2:]) if "session=s1" in hit.headers["Cookie"] else Reply(status=400)
        return Reply(rows(ads[:2], link="?more=1").body, headers={"Set-Cookie": "session=s1; Path=/"})

    frontpage = ROWS | {"next": "json:link"}
    linkpage = board.definition()["linkpage"]
    start = board.route("/api", answer)
    region.add_site("jobs", {"start": start, "cookies": {"lang": "en"}, "frontpage": frontpage, "linkpage": linkpage})

    region.run_cycle(*READ)

    assert live_urls(project) == board.live_urls()
    assert all("lang=en" in hit.headers["Cookie"] for hit in board.requests)


def test_with_a_proxy_no_request_goes_to_the_board_itself(project, board, region, make_board):
    proxy = make_board()
    [ad] = board.post()
    proxy.route(board.url, f'<li class="job"><a class="title" href="{ad.path}">Welder</a></li>')
    proxy.route(ad.url, '<h1>Welder</h1><p id="body">Welds ships.</p>')
    region.add_site("jobs", board.definition(proxy=f"http://user:word@{proxy.host}"))

    region.run_cycle(*READ)

    assert (live_urls(project), board.requests) == ({ad.url}, [])
    assert [hit.path for hit in proxy.requests] == [f"{board.origin}/robots.txt", board.url, ad.url]
    assert {b64decode(hit.headers["Proxy-Authorization"].split()[1]) for hit in proxy.requests} == {b"user:word"}


def sitemap(root, tag, entries):
    listed = "".join(f"<{tag}><loc>{url}</loc><lastmod>{day}</lastmod></{tag}>" for url, day in entries)
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{listed}</{root}>'


def test_a_sitemap_index_is_read_whole_past_a_sitemap_that_is_missing(project, board, region):
    ads = board.post(8)
    days = dict.fromkeys(ads, "2026-01-01")

    def part(number):
        entries = [(ad.url, days[ad]) for ad in ads[2 * number : 2 * number + 2]] + [(f"{board.origin}/about", "2026")]
        return Reply(gzip.compress(sitemap("urlset", "url", entries).encode()))

    parts = [board.route(f"/map{number}.xml.gz", lambda hit, number=number: part(number)) for number in range(4)]
    parts.insert(2, f"{board.origin}/missing.xml")
    index = sitemap("sitemapindex", "sitemap", [(url, f"2026-01-0{9 - place}") for place, url in enumerate(parts)])
    definition = board.definition(start=board.route("/sitemap.xml", Reply(index, headers=XML)))
    region.add_site("jobs", definition | {"frontpage": {"kind": "sitemap", "match": "/job/"}})

    report = region.run_cycle(*READ, "write_urls", "inject")

    assert live_urls(project) == board.live_urls()
    assert "missing.xml: HTTP 404" in report.problems[0]
    assert report["frontpage"]["incomplete_sweeps"] == 1
    assert repeats(hit.path for hit in board.requests) == []

    board.requests.clear()
    board.edit(ads[0], title="Harbour Pilot")
    days[ads[0]] = "2026-02-01"
    assert region.run_cycle("frontpage", "generate", "fetch")["fetch"]["edited"] == 1
    assert board.requested("detail") == [ads[0].path]


def test_feeds_give_their_ads_and_prove_no_absence(project, board):
    ads, shown = board.post(3), slice(0, 2)
    item = "<item><title>Clerk {0.number}</title><link>{0.url}</link><description>Files.</description></item>"
    entry = '<entry><title>Clerk {0.number}</title><link href="{0.url}"/><summary>Files.</summary></entry>'

    def xml(frame, row):
        return lambda hit: Reply(frame.format("".join(map(row.format, ads[shown]))), headers=XML)

    def json_feed(hit):
        items = [{"id": ad.url, "url": ad.url, "title": ad.title, "content_text": "Files."} for ad in ads[shown]]
        return json_reply({"version": "https://jsonfeed.org/version/1.1", "items": items})

    feeds = {
        "rss": xml('<rss version="2.0"><channel>{}</channel></rss>', item),
        "atom": xml('<feed xmlns="http://www.w3.org/2005/Atom">{}</feed>', entry),
        "json": json_feed,
    }
    region = project.region(sweep=0)
    for name, feed in feeds.items():
        region.add_site(
            name, {"start": board.route(f"/{name}", feed), "frontpage": {"kind": "feed"}, "linkpage": False}
        )
    region.run_cycle(*READ)

    shown = slice(1, 3)
    for _ in range(3):
        assert region.run_cycle(*READ).problems == []

    assert [live_urls(project, name) for name in feeds] == [board.live_urls()] * 3


def vendor_apis(ads):
    """For each preset, its routes. Those that page give two ads at a time."""

    def text(ad):
        return f"<p>{ad.fields['description']}</p>"

    def offset(hit):
        return ads[int(asked(hit).get("offset", asked(hit).get("token", 0))) :][:2]

    def workable(hit):
        found = offset(hit)
        onward = {"nextPage": str(ads.index(found[-1]) + 1)} if found[-1] is not ads[-1] else {}
        return {"total": len(ads), "results": [{"shortcode": ad.number, "title": ad.title} for ad in found], **onward}

    return {
        "greenhouse": {
            "/v1/boards/acme/jobs": lambda hit: {
                "jobs": [{"id": a.number, "absolute_url": a.url, "title": a.title, "content": text(a)} for a in ads],
                "meta": {"total": len(ads)},
            }
        },
        "lever": {
            "/v0/postings/acme": lambda hit: [
                {"id": ad.number, "hostedUrl": ad.url, "text": ad.title, "description": text(ad)} for ad in ads
            ]
        },
        "ashby": {
            "/posting-api/job-board/acme": lambda hit: {
                "jobs": [{"id": a.number, "jobUrl": a.url, "title": a.title, "descriptionHtml": text(a)} for a in ads]
            }
        },
        "smartrecruiters": {
            "/v1/companies/acme/postings": lambda hit: {
                "totalFound": len(ads),
                "content": [{"id": ad.number, "name": ad.title} for ad in offset(hit)],
            },
            **{
                f"/v1/companies/acme/postings/{ad.number}": {
                    "name": ad.title,
                    "jobAd": {"sections": {"jobDescription": {"text": text(ad)}}},
                }
                for ad in ads
            },
        },
        "workable": {
            "/api/v3/accounts/acme/jobs": workable,
            **{f"/api/v2/accounts/acme/jobs/{ad.number}": {"title": ad.title, "description": text(ad)} for ad in ads},
        },
        "workday": {
            "/wday/cxs/acme/acme/jobs": lambda hit: {
                "total": 0 if asked(hit)["offset"] else len(ads),
                "jobPostings": [{"externalPath": ad.path, "title": ad.title} for ad in offset(hit)],
            },
            **{
                f"/wday/cxs/acme/acme{ad.path}": {"jobPostingInfo": {"title": ad.title, "jobDescription": text(ad)}}
                for ad in ads
            },
        },
    }


def test_each_preset_makes_its_vendors_ads_searchable(project, make_board):
    region, expected = project.region(), set()
    for preset in vendor_apis([]):
        board = make_board()
        ads = [board.post(title=f"Clerk {number} of {preset}")[0] for number in range(5)]
        for path, answer in vendor_apis(ads)[preset].items():
            board.route(path, lambda hit, answer=answer: json_reply(answer(hit) if callable(answer) else answer))
        region.add_site(preset, {"preset": preset, "board": "acme", "base_url": board.origin})
        expected |= {(preset, ad.title, tuple(ad.fields["description"].split())) for ad in ads}

    report = region.run_cycle()

    assert (report.problems, report["frontpage"]["complete_sweeps"]) == ([], 6)
    documents = region.documents().values()
    assert {(found["site"], found["title"], tuple(found["description"].split())) for found in documents} == expected


def test_a_hook_opens_lists_and_ads_and_one_that_fails_stops_only_its_site(project, board, region):
    ads = board.post(2)
    for ad in ads:
        board.route(ad.path, b64encode(json.dumps({"text": "Welds ships."}).encode()))
    definition = api(board.route("/api", b64encode(rows(ads).body.encode())))
    definition["linkpage"] = {"fields": {"description": "json:text"}}
    region.write("hooks.py", "import base64\nunwrap = lambda page: base64.b64decode(page.body)\nfail = lambda p: 1 / 0")
    region.add_site("jobs", definition | {"hook": "hooks:unwrap"})
    region.add_site("bad", definition | {"hook": "hooks:fail"})

    [problem] = region.run_cycle(*READ).problems

    assert "hooks:fail failed: ZeroDivisionError" in problem
    assert (live_urls(project), seen_urls(project, "bad")) == (board.live_urls(), set())
    assert {row.description for row in project.sql("SELECT * FROM contents")} == {"Welds ships."}


def test_secrets_reach_the_board_and_no_log_segment_row_or_document(project, board, region, monkeypatch):
    secrets = {name: f"hush-{name.lower()}-42" for name in ("KEY", "TOKEN", "COOKIE", "BODY", "PASSWORD")}
    for name, value in secrets.items():
        monkeypatch.setenv(name, value)
    login = b64encode(f"me:{secrets['PASSWORD']}".encode()).decode()
    ads = board.post(8)

    def answer(hit):
        page, key = asked(hit)["page"], asked(hit)["key"]
        if page == broken_page:
            return Reply(f"Bad request: {hit.path} {hit.body.decode()}", status=418)
        jobs = [{"url": f"{ad.url}?key={key}", "title": ad.title} for ad in ads[2 * page - 2 : 2 * page]]
        return json_reply({"jobs": jobs, "echo": [hit.path, hit.body.decode(), dict(hit.headers)]})

    board.route("/api", answer)
    board.route(ads[0].path, Reply(status=418))
    start = {"url": f"http://me:${{PASSWORD}}@{board.host}/api?key=${{KEY}}", "json": {"page": 1, "auth": "${BODY}"}}
    definition = api(start, next={"page": "page"}) | {"linkpage": board.definition()["linkpage"]}
    region.add_site("jobs", definition | {"headers": {"X-Token": "${TOKEN}"}, "cookies": {"id": "${COOKIE}"}})
    region.write("hooks.py", "def fail(page):\n    raise ValueError(page.url)")
    region.add_site("hooked", api(f"{board.url}?key=${{KEY}}") | {"hook": "hooks:fail"})

    def everything():
        tables = project.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'freshcrawl'")
        stored = [row.text for (table,) in tables for row in project.sql(f"SELECT t::text AS text FROM {table} t")]
        cursors = [row.progress["sweep"] for row in project.sql("SELECT progress FROM lists")]
        bodies = [b64decode(sweep["cursor"]["body"]).decode() for sweep in cursors if sweep]
        segments = [gzip.decompress(file.read_bytes()).decode() for file in project.home.path.rglob("*.warc.gz")]
        assert segments
        return "\n".join([*stored, *bodies, *segments, json.dumps(region.documents())])

    broken_page = 4
    done = project.cli("run", "hk", "--json")
    written = done.stdout + done.stderr + everything()
    assert "HTTP 418" in done.stderr and "ValueError" in done.stderr

    broken_page = None
    monkeypatch.setenv("TOKEN", "hush-renewed-42")
    region.run_cycle()
    written += everything()

    assert len(region.documents()) == 7
    resumed = next(hit for hit in reversed(hits(board)) if asked(hit)["page"] == 4)
    assert (asked(resumed)["key"], asked(resumed)["auth"]) == (secrets["KEY"], secrets["BODY"])
    assert (resumed.headers["X-Token"], resumed.headers["Authorization"]) == ("hush-renewed-42", f"Basic {login}")
    assert all(path.endswith(secrets["KEY"]) for path in board.requested("detail"))
    assert [line[:400] for line in written.splitlines() if "hush-" in line or login in line] == []
