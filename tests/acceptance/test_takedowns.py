"""block, --erase and unblock."""

import gzip
import json
import subprocess
from datetime import timedelta

import pytest
import requests
from typer.testing import CliRunner

from crawler.cli.main import build_app
from crawler.config.errors import UsageError
from crawler.publishing import reindex
from tests.support.feed import FeedReader
from tests.support.partner import KINDS, job, written
from tests.support.stored import segment_files
from tests.support.website import Website

REPLAY = ("backfill", "hk", "--mode", "replay", "--from", "2020-01-01", "--to", "2040-01-01", "--json")
SECRET = {
    "title": "Zorblax Wrangler 馴龍師",
    "description": "Ask for Renée Quillfeather on 9123 4567.\nShe tames the <vexing> & beasts of 鬱金香島.\n"
    + "The keeper of the menagerie feeds them at dawn and walks them at dusk.",
}
TRACES = [
    "wimblethorpe",
    "zorblax",
    "quillfeather",
    "vexing",
    "9123 4567",
    "menagerie",
    "馴龍",
    "金香",
    r"\u91d1\u9999",
]


@pytest.fixture(autouse=True)
def _no_grace(monkeypatch):
    monkeypatch.setattr(reindex, "GRACE_S", 0)


def run(*args, exits=0, input=""):
    done = CliRunner().invoke(build_app(args[0]), args, input=input, catch_exceptions=False)
    assert done.exit_code == exits, done.output
    return done.stdout


def test_an_ad_and_its_copies_leave_every_region_and_stay_out(project, board, make_board, region):
    region.configure(recheck=0, sweep=0)
    second, abroad, au = make_board(style="api"), make_board(), project.region("au", country="AU")
    region.add_site("second", second.definition(priority=-1))
    au.add_site("jobs", abroad.definition())
    blocked, kept = board.post(2)
    copies = [second.post_copy(blocked), abroad.post_copy(blocked)]
    region.run_cycle(), au.run_cycle()
    reader, asked = FeedReader(project), ("block", "--url", f"{blocked.url}?utm_source=mail", "--reason", "A letter")
    reader.read()

    assert "Would block 3 ads (2 searchable" in run(*asked, "--dry-run")
    assert run("block", "--list") == "There are no blocks.\n" and reader.check(region, au) == []
    assert "Block 1 keeps out 3 ads" in run(*asked)

    assert (region.searchable_urls(), au.searchable_urls()) == ({kept.url}, set())
    assert [(line["cause"], line.get("replaced_by")) for line in reader.check(region, au)] == [("blocked", None)] * 2
    assert "block 1: A letter" in project.cli("why", copies[0].url).stdout
    assert blocked.url not in run("export", "hk", "--include-closed")

    board.edit(blocked, salary="HK$99,000 per month")
    late = second.post_copy(copies[0])
    board.requests.clear()
    region.run_cycle(after=timedelta(days=2))
    run(*REPLAY), run("reindex", "hk")
    assert region.searchable_urls() == {kept.url} and reader.check(region, au) == []
    assert blocked.path not in board.requested("detail")

    run("unblock", "1")
    region.run_cycle(), au.run_cycle()
    documents = region.documents().values()
    shown = {url for doc in documents for url in (doc["url"], *doc.get("duplicates", ()))}
    assert shown == {kept.url, blocked.url, copies[0].url, late.url} and au.searchable_urls() == {copies[1].url}
    [listed] = json.loads(run("block", "--list", "--json"))
    assert listed["reason"] == "A letter" and "@" in listed["who"] and listed["lifted_at"] >= listed["at"]


def test_blocks_by_company_and_words_meet_ads_that_come_later(project, board, region):
    [first] = board.post(company="Acme Limited")
    [near] = board.post(company="Acme Foods", description="Call 91234568 or Ann Leeson.")
    region.run_cycle()
    for flag, value in (
        ("--company", "ACME Ltd."),
        ("--text", "9123-4567"),
        ("--text", "ann lee"),
        ("--company", "acme"),
    ):
        run("block", flag, value, "--reason", "Asked", "--region", "hk")
    board.post(company="acme"), board.post(description="Call 91234567."), board.post(description="Ask ANN\nLee.")
    assert region.run_cycle()["index"]["blocked"] == 3
    run("unblock", "1")
    region.run_cycle()
    assert region.searchable_urls() == {near.url}
    assert "block 4" in project.cli("why", first.url).stdout
    run("block", "--url", f"{board.origin}/job/999", "--reason", "Not yet posted")
    assert "block 5: Not yet posted" in run("why", f"{board.origin}/job/999")
    for args in (["--text", "!"], ["--url", board.url], ["--url", "nonsense"], ["--text", "ab", "--region", "x"], []):
        with pytest.raises(UsageError):
            run("block", *args, "--reason", "Asked")


@pytest.fixture
def web():
    with Website() as site:
        yield site


def everything_stored(project):
    dump = subprocess.run(
        ["pg_dump", "--exclude-table-data=freshcrawl.blocks", project.home.db_url], capture_output=True
    )
    assert b"COPY freshcrawl.contents" in dump.stdout
    facets = {"facet": "true", "facet.mincount": 0, "facet.limit": -1, "facet.field": "_title_"}
    answers = requests.get(f"{project.home.solr_url}/jobs/select", {"rows": 100, **facets}).content
    pages = [gzip.decompress(file.read_bytes()) for file in segment_files(project)]
    stored = {"dump": dump.stdout, "solr": answers, "segments": b"".join(pages)}
    return {
        name: (data.decode(errors="replace") + data.decode("gb18030", "replace")).lower()
        for name, data in stored.items()
    }


def traces(project):
    return {(name, word) for name, text in everything_stored(project).items() for word in TRACES if word in text}


SPIDER = """
import scrapy

class Jobs(scrapy.Spider):
    name = "jobs"
    start_urls = [{start!r}]

    def parse(self, response):
        for link in response.css("li.job a"):
            yield response.follow(link, self.parse_job, cb_kwargs={{"title": link.css("::text").get()}})

    def parse_job(self, response, title):
        yield {{"url": response.url, "title": title, "description": response.css("#body").get()}}
"""


def test_a_spiders_ad_is_erased_from_its_memory_too(project, board, postgres_programs):
    region = project.region(recheck=0, sweep=0)
    region.write("crawl/mine.py", SPIDER.format(start=board.url))
    region.add_site("mine", {"spider": "mine.Jobs"})
    kept, [erased] = board.post(2), board.post(**SECRET)
    region.run_cycle()
    assert {name for name, _ in traces(project)} == {"dump", "solr", "segments"}

    run("block", "--url", erased.url, "--reason", "Asked", "--erase", "--yes")

    assert traces(project) == set()
    region.run_cycle()
    assert traces(project) == set() and region.searchable_urls() == {ad.url for ad in kept}


def test_erased_text_is_nowhere_and_other_ads_still_replay(project, make_board, web, postgres_programs):
    region = project.region(recheck=0, sweep=0)
    boards = {style: make_board(style=style) for style in ("plain", "gbk", "jsonld", "api", "legacy")}
    for style, board in boards.items():
        region.add_site(style, board.definition())
        board.post(2), board.post(**SECRET), board.post(2)
    jobs = [job(number, contact="", **SECRET if number == 2 else {}) for number in range(5)]
    jobs[2]["contact"] = "Wimblethorpe"  # which no field holds
    for kind in KINDS:
        rows = [one | {"company": kind, "url": f"{one['url']}-{kind}"} for one in jobs]
        web.reply(f"/{kind}", written(kind, rows), headers={"Content-Type": "text/plain"})
        region.add_site(kind, {"start": f"{web.origin}/{kind}", "frontpage": {"kind": kind}, "linkpage": False})
    others = 4 * (len(boards) + len(KINDS))
    region.run_cycle()
    for board in boards.values():  # so that older versions are stored too
        board.edit(board.ads[2], salary="HK$99,000 per month")
    region.run_cycle()
    assert {name for name, _ in traces(project)} == {"dump", "solr", "segments"}
    reader, asked = FeedReader(project), ("block", "--text", "renee quillfeather", "--reason", "Asked", "--erase")
    run(*asked, input="n\n", exits=1)
    before = reader.read()

    run(*asked, input="y\n")

    assert traces(project) == set()
    assert len(reader.check(region)) == len(before) - others > 0
    replayed = json.loads(run(*REPLAY))
    assert (replayed["ads"], replayed["failed"], replayed["changed"]) == (others, 0, 0)

    # The boards still show it, and one posts it again.
    boards["plain"].post(**SECRET)
    for board in boards.values():
        board.post()
    report = region.run_cycle()
    assert traces(project) == set() and report["merge_index"]["pages_emptied"] == 0
    assert [line["op"] for line in reader.check(region)] == ["new"] * len(boards)
    assert json.loads(run(*REPLAY))["failed"] == 0
    project.cli("doctor", "--deep")

    run("unblock", "1")
    region.run_cycle()
    back = [doc for doc in region.documents().values() if doc["title"] == SECRET["title"]]
    assert sum(1 + len(doc.get("duplicates", ())) for doc in back) == len(boards) + len(KINDS) + 1
