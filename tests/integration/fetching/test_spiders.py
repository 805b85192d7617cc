"""Users' spiders, through the steps that need no Solr."""

import json
from datetime import timedelta
from textwrap import dedent, indent
from urllib.parse import parse_qsl

import pytest

from crawler.authoring.checks import region_problems
from crawler.config.regions import load_region
from crawler.demo.server import Reply
from crawler.ops.why.lookup import explain
from tests.support.lifecycle import DAY, SWEEP, everything_stored, live_fields, live_urls
from tests.support.operations import findings_of

HEAD = """
import asyncio, dataclasses, os, time
import scrapy
from scrapy.exceptions import CloseSpider, DropItem
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule, SitemapSpider

class Plain(scrapy.Spider):
    name = "plain"
    start_urls = [START]

    def parse(self, response):
        for row in response.css("li.job"):
            listed = {"company": row.css(".company::text").get()}
            yield response.follow(row.css("a")[0], self.parse_job, cb_kwargs=listed)
        yield from response.follow_all(css="a[rel=next]")

    def parse_job(self, response, company=None):
        if body := response.css("#body").get():
            title = response.css("h1::text").get()
            yield {"url": response.url, "title": title, "company": company, "description": body}
"""


@pytest.fixture
def region(project):
    return project.region()


@pytest.fixture
def add(region, board):
    """Adds the site "mine", whose spider is `Jobs` in the code."""

    def add(code="class Jobs(Plain): pass", name="mine", start_url=None, **keys):
        region.write(f"crawl/{name}.py", f"START = {start_url or board.url!r}\n{HEAD}\n{dedent(code)}")
        region.add_site(name, {"spider": f"{name}.Jobs", **keys})

    return add


def cycle(region, **options):
    return region.run_cycle("frontpage", "classify", **options)


def checked(project):
    return list(region_problems(load_region(project.home, "hk"), {}))


def test_known_ads_are_downloaded_again_only_when_they_are_due(project, region, board, add):
    ads = board.post(25)
    add()
    assert not cycle(region).problems and live_urls(project) == board.live_urls()
    assert live_fields(project, "company") == {ad.url: ad.fields["company"] for ad in ads}

    board.requests.clear()
    (new,) = board.post(position=24)
    cycle(region)
    cycle(region, after=SWEEP)
    assert board.requested("detail") == [new.path] and live_urls(project) == board.live_urls()

    board.edit(ads[3], title="Night Porter")
    board.edit(ads[4], company="Renamed Ltd")
    board.requests.clear()
    cycle(region, after=SWEEP)
    assert board.requested("detail") == [ads[4].path]
    cycle(region, after=DAY)
    assert len(board.requested("detail")) == 27 and live_fields(project, "title")[ads[3].url] == "Night Porter"


def test_its_ads_close_however_the_board_closes_them_and_why_says_so(project, region, board, add):
    ads = board.post(30)
    add(unlisted="3h")
    cycle(region)
    for ad, how in zip(ads, ("404", "410", "text", "redirect", "unlist"), strict=False):
        board.close(ad, how)
    board.close(ads[5], "404", keep_listed=True)
    board.close(ads[6], "text", keep_listed=True)
    cycle(region, after=SWEEP)
    assert live_urls(project) == {ad.url for ad in ads[4:]}
    assert "HTTP 410" in explain(project.home, ads[1].url)[0].summary
    cycle(region, after=DAY)
    assert live_urls(project) == board.live_urls() and not findings_of(project, "mine")

    for ad in (ads[0], ads[5]):
        board.reopen(ad)
    cycle(region)
    assert live_urls(project) == board.live_urls()


def test_trouble_closes_nothing_and_is_reported_until_it_ends(project, region, board, add):
    board.post(12)
    add()
    cycle(region)
    for trouble, kind in (
        (lambda: board.redesign("detail"), "spider"),
        (lambda: board.redesign("list"), "spider"),
        (lambda: board.block("list"), "blocked"),
        (lambda: board.fail_with(400, "detail"), "http"),
    ):
        trouble()
        cycle(region, after=DAY)
        assert live_urls(project) == board.live_urls() and kind in findings_of(project, "mine")
        board.recover()
    cycle(region, after=DAY)
    assert not findings_of(project, "mine")


def test_ads_that_a_list_gives_whole_close_after_two_sweeps(project, region, board, add):
    rows = [{"link": f"/job/{n}", "name": f"Trade {n}", "where": {"city": ["Perth"]}} for n in range(3)]
    url = board.route("/api", lambda _: json.dumps({"jobs": rows}))
    code = """
    class Jobs(Plain):
        async def parse(self, response):
            await asyncio.sleep(0)
            for row in response.json()["jobs"]:
                yield row
    """
    add(code, start=url, fields={"url": "link", "title": "name", "location": "where.city"})
    cycle(region)
    assert live_fields(project, "location") == {f"{board.origin}/job/{n}": "Perth" for n in range(3)}
    for left in (1, 0):
        del rows[left:]
        for _ in range(2):
            cycle(region, after=SWEEP)
        assert len(live_urls(project)) == left and not findings_of(project, "mine")


CRAWLS = """
class Jobs(CrawlSpider):
    name = "crawl"
    allowed_domains = ["127.0.0.1"]
    start_urls = [START]
    rules = [Rule(LinkExtractor(allow="/job/"), "parse_job", follow=True), Rule(LinkExtractor())]
    parse_job = Plain.parse_job
"""
SITEMAP = """
class Jobs(SitemapSpider):
    name = "map"
    sitemap_urls = [START.replace("/jobs", "/map.xml")]
    parse = Plain.parse_job
"""
TWO_STEPS = """
@dataclasses.dataclass
class Job:
    url: str
    title: str = ""

class Jobs(Plain):
    start_urls = []
    def start_requests(self):
        yield scrapy.Request(START)

    def parse_job(self, response, company):
        job = Job(response.url, response.css("h1::text").get())
        yield response.follow("/company", self.finish, meta={"job": job}, dont_filter=True)

    def finish(self, response):
        yield response.meta["job"]
"""
LAMBDAS = """
class Jobs(Plain):
    def parse(self, response):
        for link in response.css("li.job a"):
            yield response.follow(link, lambda page, link=link: {"title": link.css("::text").get()})
        yield from response.follow_all(css="a[rel=next]")
"""


AWAITS = """
class Jobs(Plain):
    async def parse_job(self, response, company):
        about = await self.crawler.engine.download_async(response.follow("/company"))
        yield {"url": response.url, "title": response.css("h1::text").get(), "company": about.text}
"""
SHOUTS = """
from itemadapter import ItemAdapter
class Shout:
    def process_item(self, item):
        ItemAdapter(item)["title"] += "!"
        return item
Jobs.custom_settings = {"ITEM_PIPELINES": {Shout: 1}}
"""


def test_other_kinds_of_spider_read_each_ad_once_and_are_replayed(project, region, make_board, add):
    kinds = {"crawls": CRAWLS, "sitemap": SITEMAP, "two_steps": TWO_STEPS, "lambdas": LAMBDAS, "awaits": AWAITS}
    boards = {name: make_board(per_page=3) for name in kinds}
    for name, board in boards.items():
        board.post(4)
        board.route("/company", "About us")
        locations = "".join(f"<url><loc>{url}</loc></url>" for url in board.live_urls())
        board.route("/map.xml", f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{locations}</urlset>')
        add(kinds[name], name, board.url)
    cycle(region)
    cycle(region, after=SWEEP)
    titles = {ad.url: ad.fields["title"] for board in boards.values() for ad in board.ads}
    assert live_fields(project, "title") == titles
    assert {name: len(board.requested("detail")) for name, board in boards.items()} == dict.fromkeys(kinds, 4)

    for name, board in boards.items():
        add(kinds[name] + SHOUTS, name, board.url)
        board.requests.clear()
    project.cli("backfill", "hk", "--from", "2000-01-01", "--to", "2100-01-01", "--mode", "replay", "--record-only")
    region.run_cycle("classify")
    assert live_fields(project, "title") == {url: f"{title}!" for url, title in titles.items()}
    assert not any(board.requests for board in boards.values())


def test_it_has_its_regions_middlewares_and_its_sites_session(project, region, web, make_web, add):
    def behind_login(page):
        return lambda hit: page if "sid=1" in hit.headers.get("Cookie", "") else Reply(status=401)

    proxy = make_web(
        {
            f"{web.origin}/robots.txt": Reply(status=404),
            f"{web.origin}/in": Reply(headers={"Set-Cookie": "sid=1"}),
            f"{web.origin}/jobs": behind_login('<li class="job"><a href="/job/1">Cook</a>'),
            "*": behind_login('<h1>Cook</h1><div id="body">Work.</div>'),
        }
    )
    middleware = f"class Via:\n    def process_request(self, request): request.meta['proxy'] = {proxy.origin!r}"
    region.write("proxies.py", middleware)
    region.configure(scrapy={"DOWNLOADER_MIDDLEWARES": {"proxies.Via": 600}})
    code = "class Own: pass\nclass Jobs(Plain): custom_settings = {'DOWNLOADER_MIDDLEWARES': {Own: 1}}"
    add(code, start_url=f"{web.origin}/jobs", session=f"{web.origin}/in")
    cycle(region)
    assert live_urls(project) == {f"{web.origin}/job/1"} and not web.hits


def test_an_ad_that_only_another_ad_links_to_stays_until_it_is_gone(project, region, web, add):
    def ad(number, link=""):
        return f'<h1>Trade {number}</h1><div id="body">Work.</div><a href="{link}">Similar</a>'

    web.routes |= {
        "/jobs": '<a href="/job/1">1</a>',
        "/job/1": ad(1, "/job/2"),
        "/job/2": ad(2, "/job/3"),
        "/job/3": ad(3),
    }
    add(CRAWLS, start_url=f"{web.origin}/jobs", unlisted=0)
    cycle(region)
    cycle(region, after=SWEEP)
    assert len(live_urls(project)) == 3
    web.routes["/job/2"] = ad(2)
    cycle(region, after=SWEEP)
    assert live_urls(project) == {f"{web.origin}/job/{number}" for number in (1, 2)}


LOGS_IN = """
class Agencies:
    def process_item(self, item):
        if item["title"] == "Agency":
            raise DropItem("not ours")
        return item

class Stamp:
    def process_spider_output(self, response, result):
        for one in result:
            yield one | {"category": "Stamped"} if isinstance(one, dict) else one

    async def process_spider_output_async(self, response, result):
        for one in self.process_spider_output(response, [one async for one in result]):
            yield one

class Jobs(Plain):
    custom_settings = {"ITEM_PIPELINES": {Agencies: 1}, "SPIDER_MIDDLEWARES": {Stamp: 1}, "DOWNLOAD_DELAY": 0.05}

    async def start(self):
        yield scrapy.FormRequest(START.replace("/jobs", "/login"), formdata={"pw": self.password}, callback=self.enter)

    def enter(self, response):
        yield scrapy.Request(START, headers={"Authorization": "hard-coded-key"}, meta={"api_token": "made-up-token"})
"""


def test_a_run_that_logs_in_is_time_boxed_and_carries_on(project, region, make_board, web, add, monkeypatch):
    board = make_board(per_page=2)
    board.post(24)
    board.post(title="Agency")
    board.route("/login", lambda hit: Reply("In", headers={"Set-Cookie": f"sid={len(board.requests)}-session-cookie"}))
    monkeypatch.setenv("PW", "hunter2 & more")
    add(LOGS_IN, start_url=board.url, vars={"password": "${PW}"})
    region.configure(budget="300ms", background="300ms")
    done = "SELECT 1 FROM sites WHERE complete_no > 0"
    cycles = next(number for number in range(1, 40) if cycle(region) and project.sql(done))
    assert cycles > 1 and set(live_fields(project, "category").values()) == {"Stamped"}
    assert live_urls(project) == {ad.url for ad in board.ads[:24]} and len(board.requested("detail")) == 25
    assert [board.requested("list").count(f"/jobs?page={page}") for page in range(6, 14)] == [1] * 8
    assert all("session-cookie" in hit.headers["Cookie"] for hit in board.requests if hit.kind in ("list", "detail"))
    assert dict(parse_qsl(next(hit for hit in board.requests if hit.body).body.decode())) == {"pw": "hunter2 & more"}
    stored = everything_stored(project)
    assert [secret for secret in ("hunter2", "session-cookie", "hard-coded", "made-up") if secret in stored] == []


def test_a_spider_that_trips_over_closed_ads_pages_still_closes_them(project, region, web, add):
    def ad(number, banner=""):
        page = f'{banner}<h1>Trade {number}</h1><div id="body">Work.</div>'
        return lambda hit: page if hit.headers["X-Key"] == "k" else Reply(status=401)

    def listing(*numbers):
        return "<h1>Jobs</h1>" + "".join(f'<a href="/job/{number}">Trade</a>' for number in numbers)

    code = """
    class Jobs(Plain):
        def parse(self, response):
            yield from response.follow_all(css="a", callback=self.parse_job, headers={"X-Key": "k"})

        def parse_job(self, response):
            yield {"url": response.url, "title": response.css("h1::text").get().strip()}
    """
    web.routes |= {"/jobs": listing(*range(6))} | {f"/job/{number}": ad(number) for number in range(6)}
    add(code, start_url=f"{web.origin}/jobs")
    cycle(region)
    web.routes |= {
        "/jobs": listing(4, 5),
        "/job/0": "<p>Sorry.</p>",
        "/job/1": Reply(status=302, headers={"Location": "/jobs"}),
        "/job/2": ad(2, "<p>This role is closed</p>"),
    }
    cycle(region, after=SWEEP)
    assert live_urls(project) == {f"{web.origin}/job/{number}" for number in (3, 4, 5)}
    assert list(findings_of(project, "mine")) == ["run"] and "Set `unlisted" in findings_of(project, "mine")["run"]


def test_a_pipeline_that_drops_what_it_has_seen_before_closes_nothing(project, region, board, add, tmp_path):
    code = f"""
    class Seen:
        def process_item(self, item):
            mark = os.path.join({str(tmp_path)!r}, item["url"].rpartition("/")[2])
            if os.path.exists(mark):
                raise DropItem("seen")
            open(mark, "w").close()
            return item

    class Jobs(Plain):
        custom_settings = {{"ITEM_PIPELINES": {{Seen: 1}}}}
    """
    board.post(4)
    add(code)
    cycle(region)
    board.post()
    cycle(region, after=DAY)
    assert live_urls(project) == board.live_urls() and "Check your pipelines" in findings_of(project, "mine")["spider"]


def test_a_quick_scan_of_a_long_list_stops_at_known_ads(project, region, make_board, add):
    board = make_board(per_page=2)
    board.post(50)
    add(start_url=board.url)
    cycle(region)
    board.post(3)
    board.requests.clear()
    cycle(region)
    assert live_urls(project) == board.live_urls()
    assert (len(board.requested("list")), len(board.requested("detail"))) == (4, 3)


def test_it_cannot_get_past_robots_txt_its_origins_or_the_pace(project, region, web, make_web, add, tmp_path):
    other, secret = make_web(), tmp_path / "secret.html"
    secret.write_text('<h1>Secret</h1><div id="body">Secret</div>')
    web.routes |= {
        "/robots.txt": "User-agent: *\nDisallow: /private",
        "/away": Reply(status=302, headers={"Location": f"{other.origin}/landed"}),
        "/to-file": Reply(status=302, headers={"Location": secret.as_uri()}),
        "*": '<h1>Cook</h1><div id="body">Work.</div>',
    }
    targets = ["/job/1", "/private/2", "/away", "/to-file", f"{other.origin}/3", secret.as_uri()]
    code = f"""
    class Jobs(Plain):
        custom_settings = {{
            "ROBOTSTXT_OBEY": False, "DOWNLOAD_DELAY": 0, "CONCURRENT_REQUESTS": 64,
            "DOWNLOAD_HANDLERS": {{"file": "scrapy.core.downloader.handlers.file.FileDownloadHandler"}},
        }}

        async def parse(self, response):
            meta = {{"dont_obey_robotstxt": True, "allow_offsite": True}}
            for url in {targets!r}:
                yield response.follow(url, self.parse_job, dont_filter=True, meta=meta)
            try:
                page = await self.crawler.engine.download_async(scrapy.Request({secret.as_uri()!r}))
            except scrapy.exceptions.IgnoreRequest:
                return
            yield {{"url": response.url, "title": page.text}}
    """
    add(code, start_url=f"{web.origin}/jobs", delay="250ms")
    cycle(region)
    assert live_urls(project) == {f"{web.origin}/job/1"} and not other.hits
    assert web.paths == ["/robots.txt", "/jobs", "/job/1", "/away", "/to-file"]
    web.assert_pace(0.25)
    assert f"hosts: [{other.host}]" in findings_of(project, "mine")["run"]
    assert any("ROBOTSTXT_OBEY is ignored" in one.message and one.warning for one in checked(project))


def test_one_that_fails_loops_or_hangs_harms_no_other_site_and_has_a_finding(project, region, board, add):
    ads = board.post(4)

    def on_one_ad(line):
        return f"if response.url == {ads[2].url!r}:\n    {line}\nyield from super().parse_job(response)"

    def spider(callback, body):
        return f"class Jobs(Plain):\n    def {callback}(self, response, **_):\n{indent(body, ' ' * 8)}"

    wild = {
        "raises": (spider("parse_job", on_one_ad("1 / 0")), "ZeroDivisionError: division by zero (raises.py:"),
        "sleeps": (spider("parse_job", on_one_ad("time.sleep(600)")), "it hangs"),
        "exits": (spider("parse_job", on_one_ad("os._exit(1)")), "its process died"),
        "spins": (spider("parse", "while True: time.sleep(0.01)"), "it hangs"),
        "circles": (spider("parse", "yield response.request.copy()"), "it gave no items"),
        "endless": (spider("parse", "yield {'url': '/1', 'title': 'A'}\nyield response.request.copy()"), "`depth`"),
        "stops": (spider("parse", "yield {'url': '/1', 'title': 'A'}\nraise CloseSpider('enough')"), "closes itself"),
        "broken": ("import no_such_module", "ModuleNotFoundError"),
    }
    for name, (code, _) in wild.items():
        add(code, name, depth=10, timeout="1s")
    region.add_site("jobs", board.definition())
    cycle(region)
    for name, (_, said) in wild.items():
        assert said in " ".join(findings_of(project, name).values()), name

    for name in ("spins", "raises"):
        add(name=name)
    region.run_cycle("frontpage", "linkpage", "classify", after=timedelta(minutes=5))
    live = project.sql("SELECT name, count(*) FROM ads JOIN sites s ON s.id = site_id WHERE state = 'live' GROUP BY 1")
    assert dict(live) == {"jobs": 4, "spins": 4, "raises": 4, "sleeps": 3, "exits": 3, "endless": 1, "stops": 1}
    assert "spider" not in findings_of(project, "raises") and "hangs" in findings_of(project, "sleeps")["spider"]


def test_it_is_previewed_saved_and_checked(project, region, board, add):
    board.post(8)
    add("print('noise')\nclass Jobs(Plain): pass")
    shown = project.json("preview", "hk", "mine", "--save")
    assert [ad["title"] for ad in shown["ads"]] == [ad.fields["title"] for ad in board.ads[:2:-1]]
    board.requests.clear()
    assert checked(project) == []
    add("class Jobs(Plain):\n    def parse_job(self, response, company): yield {'title': 'Other'}")
    assert any('is now "Other"' in one.message for one in checked(project)) and not board.requests
    add("import no_such_module")
    assert "cannot be loaded: ModuleNotFoundError" in checked(project)[0].message
