"""A partner's feed is read whole, only its changes are written, and only a whole one closes ads."""

import gzip
import zlib
from datetime import timedelta

import pytest

from crawler.demo.server import Reply
from crawler.scans import feed_diff
from crawler.storage import warc
from crawler.storage.blobs import open_blobs
from tests.support import servers
from tests.support.lifecycle import SWEEP
from tests.support.partner import KINDS, job, written
from tests.support.web import Web, redirect

LATER = timedelta(minutes=31)


@pytest.fixture
def web():
    web = Web()
    yield web
    web.stop()


@pytest.fixture
def region(project):
    return project.region()


def serve(web, body):
    tag = f'"{zlib.crc32(body)}"'
    reply = Reply(gzip.compress(body), headers={"ETag": tag, "Content-Encoding": "gzip"})
    web.routes["/feed"] = lambda hit: Reply(status=304) if hit.headers["If-None-Match"] == tag else reply


def urls(jobs):
    return {one["url"] for one in jobs}


def stored_rows(project, after=0):
    blobs, names = open_blobs(project.home.segments), project.sql("SELECT name FROM segments WHERE id > %s", after)
    return b"".join(capture.page.body for (name,) in names for _, capture in warc.decode_all(blobs.get(name)))


def problem(project):
    return project.sql("SELECT problem FROM lists")[0].problem


@pytest.mark.parametrize(("kind", "place"), list(zip(KINDS, ("http", "file", "s3"), strict=True)))
def test_only_changes_are_written_and_only_a_whole_feed_closes_ads(
    project, region, web, tmp_path, request, kind, place
):
    start = {"http": f"{web.origin}/feed", "file": (tmp_path / "the jobs.gz").as_uri()}.get(place)
    start = start or f"{request.getfixturevalue('s3_url')}/jobs.gz"

    def publish(jobs, cut=None):
        body = gzip.compress(written(kind, jobs).encode()[:cut], mtime=0)
        if place == "s3":
            client = servers.s3_client(request.getfixturevalue("s3_endpoint"))
            client.put_object(Bucket=servers.S3_BUCKET, Key=start.split("/", 3)[3], Body=body)
        (tmp_path / "the jobs.gz").write_bytes(body)
        serve(web, body)

    region.add_site("partner", {"start": start, "frontpage": {"kind": kind}, "delay": 0})
    jobs = [job(number) for number in range(30)]
    publish(jobs)
    assert len(project.json("preview", "hk", "partner")["ads"]) == 30
    region.run_cycle()
    first = region.documents()
    assert first.keys() == urls(jobs) and first[jobs[0]["url"]]["company"] == "Café Léon & Sons"
    assert region.run_cycle()["frontpage"]["pages_unchanged"] == 1

    [(segment,)] = project.sql("SELECT max(id) FROM segments")
    gone, jobs = jobs[0], [*jobs[1:], job(30)]
    jobs[4]["title"], jobs[5]["date"] = "Pastry Cook", "2026-03-03"
    publish(jobs)
    report = region.run_cycle("frontpage", "classify", "write_urls", "inject", "index", "dedup", "merge_index")
    assert (report["frontpage"]["rows_unchanged"], report["frontpage"]["new"]) == (27, 1)
    assert stored_rows(project, segment).count(b"/job/") == 2
    assert {url for url, one in region.documents().items() if one != first.get(url)} == urls([jobs[4], jobs[-1]])
    assert region.documents()[jobs[4]["url"]]["title"] == "Pastry Cook"

    publish(jobs[:25], cut=-200)
    for wait in (SWEEP, LATER, SWEEP, SWEEP):
        region.run_cycle("frontpage", after=wait)
    region.run_cycle()
    assert "cut short" in problem(project)
    assert region.searchable_urls() == urls([gone, *jobs])

    publish(jobs)
    region.run_cycle("frontpage", after=SWEEP)
    assert region.run_cycle(after=LATER)["frontpage"]["pages_unchanged"] == 1
    assert (region.searchable_urls(), problem(project)) == (urls(jobs), None)

    publish([gone, *jobs])
    region.run_cycle()
    assert region.documents()[gone["url"]]["id"] == first[gone["url"]]["id"]


def test_a_load_carries_on_in_later_cycles_also_if_the_feed_changes(project, tmp_path, monkeypatch):
    monkeypatch.setattr(feed_diff, "READ_AT_A_TIME", 5)
    region, file = project.region(background="0.000001s"), tmp_path / "jobs.xml"
    region.add_site("partner", {"start": file.as_uri(), "frontpage": "jobfeed", "depth": 1})
    file.write_text(written("jobfeed", [job(number) for number in range(23)]))
    assert [region.run_cycle("frontpage")["frontpage"]["new"] for _ in range(2)] == [5, 5]

    jobs = [job(number) for number in range(23, 0, -1)]
    file.write_text(written("jobfeed", jobs))
    region.run_until_idle()
    assert region.searchable_urls() == urls([job(0), *jobs])
    for wait in (SWEEP, LATER):
        region.run_cycle(after=wait)
    assert region.searchable_urls() == urls(jobs)


def test_rows_that_share_an_id_stay_apart_and_replay_and_why_work(project, region, tmp_path):
    file = tmp_path / "jobs.csv"
    jobs = [job(1, ward="A"), job(2, ward="B", referencenumber="J1"), job(3, ward="C"), job(4, ward="D", url="")]
    file.write_bytes(written("csv", jobs, delimiter=";").encode("cp1252"))
    definition = {"start": file.as_uri(), "frontpage": {"kind": "csv"}, "encoding": "cp1252"}
    region.add_site("partner", definition)
    region.run_cycle()
    ids = {url: one["id"] for url, one in region.documents().items()}
    assert ids.keys() == urls(jobs[:3])
    assert "rows with no link are left out: 1" in project.cli("freshness").stdout
    assert file.as_uri() in project.cli("why", jobs[0]["url"]).stdout
    project.cli("plan", "hk")
    project.cli("backfill", "hk", "--from", "2000-01-01", "--to", "2100-01-01", "--mode", "crawl")
    project.cli("preview", "hk", "partner", "--save")
    project.cli("check")

    jobs = [one | {"description": f"{one['description']}\nApply soon."} for one in reversed(jobs)]
    file.write_bytes(written("csv", jobs).encode("cp1252"))
    region.run_cycle()
    file.unlink()
    region.add_site("partner", definition | {"frontpage": {"kind": "csv", "fields": {"ward": "Ward"}}})
    project.cli("backfill", "hk", "--from", "2000-01-01", "--to", "2100-01-01", "--mode", "replay")
    found = {url: (one["id"], one["ward"], one["company"]) for url, one in region.documents().items()}
    assert found == {one["url"]: (ids[one["url"]], one["ward"], one["company"]) for one in jobs[1:]}
    region.run_cycle()
    assert "cannot read the file: No such file" in problem(project)


def test_a_table_that_is_cut_within_its_last_cell_closes_and_changes_nothing(project, region, tmp_path):
    file = tmp_path / "jobs.csv"
    region.add_site("partner", {"start": file.as_uri(), "frontpage": "csv"})
    text = written("csv", [job(number, description="Cook for the ward.") for number in range(4)])
    file.write_text(text)
    region.run_cycle()
    before = region.documents()
    file.write_text(text[: text.index("for the ward")])
    for wait in (SWEEP, LATER):
        region.run_cycle(after=wait)
    assert region.documents() == before and "cut short" in problem(project)


def test_text_that_means_something_to_postgres_stays_text(project, region, tmp_path):
    file, odd = tmp_path / "jobs.jsonl", r'Share C:\new\table, \N and "\." with \\host'
    region.add_site("partner", {"start": file.as_uri(), "frontpage": "jsonl"})
    for edit in ("first", "second"):
        file.write_text(written("jsonl", [job(0, title=f"{odd} {edit}", description=f"<p>{odd}</p>\t<p>\\.</p>")]))
        region.run_cycle()
        (document,) = region.documents().values()
        assert document["title"] == f"{odd} {edit}"
        assert document["description"].split() == [*odd.split(), "\\."]


def test_one_row_may_lose_a_field_and_a_renamed_column_blanks_none(project, region, tmp_path):
    file, jobs = tmp_path / "jobs.csv", [job(number, firm="Acme", company="") for number in range(3)]
    front = {"kind": "csv", "fields": {"company": "Firm"}}
    region.add_site("partner", {"start": file.as_uri(), "frontpage": front})
    edited = written("csv", [jobs[0] | {"firm": ""}, *jobs[1:]])
    for text in (written("csv", jobs), edited, edited.replace("firm", "house", 1)):
        file.write_text(text)
        region.run_cycle()
    assert [region.documents()[one["url"]].get("company") for one in jobs] == [None, "Acme", "Acme"]


def test_a_feeds_ads_are_rechecked_if_it_has_a_linkpage(region, board, web):
    closed, kept = ads = board.post(2)
    serve(web, written("jsonl", [{"url": ad.url, "title": ad.fields["title"]} for ad in ads]).encode())
    pages = {"linkpage": board.definition().get("linkpage", True), "hosts": [board.origin]}
    region.add_site("partner", {"start": f"{web.origin}/feed", "frontpage": "jsonl", "delay": 0} | pages)
    region.run_cycle()
    assert region.documents()[kept.url]["description"] == kept.fields["description"]
    board.close(closed)
    region.run_cycle(after=timedelta(days=2))
    assert region.searchable_urls() == {kept.url}


SIGNER = """
import scrapy

class Signer:
    def __init__(self, crawler):
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler):
        return cls(crawler)

    async def process_request(self, request):
        if request.url.endswith("/feed"):
            reply = await self.crawler.engine.download_async(scrapy.Request(request.url.replace("/feed", "/key")))
            request.headers["X-Key"] = reply.body
"""


def test_a_feed_may_lie_behind_a_session_and_a_middleware(region, web):
    region.write("feed_signer.py", SIGNER)
    feed, login = written("csv", [job(1)]), Reply("Welcome", headers={"Set-Cookie": "id=7"})
    web.routes |= {"/login": login, "/key": "open sesame"}
    web.routes["/feed"] = lambda hit: (
        feed if (hit.headers["Cookie"], hit.headers["X-Key"]) == ("id=7", "open sesame") else Reply(status=401)
    )
    keys = {"session": [f"{web.origin}/login"], "scrapy": {"DOWNLOADER_MIDDLEWARES": {"feed_signer.Signer": 543}}}
    region.add_site("partner", {"start": f"{web.origin}/feed", "frontpage": "csv", "delay": 0} | keys)
    assert region.run_cycle("frontpage")["frontpage"]["new"] == 1


def test_a_server_cannot_lead_to_a_file_or_pass_off_half_a_feed(project, region, web, tmp_path):
    (file := tmp_path / "jobs.jsonl").write_text(text := written("jsonl", [job(1)]))
    region.add_site("partner", {"start": f"{web.origin}/feed", "frontpage": "jsonl", "delay": 0})
    half = Reply(iter([text.encode()]), headers={"Content-Length": "99999"})
    for reply, said in ((redirect(file.as_uri()), "not an http or https URL"), (half, "Payload")):
        web.routes["/feed"] = reply
        region.run_cycle("frontpage")
        assert said in problem(project)
    assert project.sql("SELECT id FROM ads") == []


def test_a_sitemap_may_be_larger_than_a_page(project, region, web):
    entries = "".join(f"<url><loc>{web.origin}/job/{n}</loc><!--{' ' * 2**20}--></url>" for n in range(11))
    web.routes["/sitemap.xml"] = f"<urlset>{entries}</urlset>"
    region.add_site("jobs", {"start": f"{web.origin}/sitemap.xml", "frontpage": "sitemap", "delay": 0})
    assert region.run_cycle("frontpage")["frontpage"]["new"] == 11
    assert len(project.json("preview", "hk", "jobs", "--ads", "0")["ads"]) == 11
