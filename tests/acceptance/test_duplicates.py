"""In doubt two ads are two jobs, whatever their number, and also if older rules grouped them."""

import json
import shutil
import subprocess

import pytest

from benchmarks.dedup_crowd import SHAPES, agency_ad
from crawler.duplicates.match import Fingerprint
from crawler.steps import dedup as step
from crawler.storage import dedup
from tests.support.compose import ROOT
from tests.support.lifecycle import DAY, SWEEP

UP_TO_DEDUP = ("frontpage", "classify", "write_urls", "inject", "index", "dedup")


def groups(region):
    return {url: set(found.get("duplicates", ())) for url, found in region.documents().items()}


def stored_groups(project):
    return dict(project.sql("SELECT a.url, w.url AS winner FROM ads a JOIN ads w ON w.id = a.copy_of"))


def test_a_boards_like_ads_stay_apart_and_a_listed_repost_wins(project, board, make_board, region):
    other = make_board()
    region.add_site("jobs", board.definition(priority=5))
    region.add_site("other", other.definition())
    job, daily, weekly, shared = board.post(4)
    intern = board.post_copy(job, salary="$2,000 - $3,000 per month")
    nights = board.post_copy(job, description=job.fields["description"] + "\nNight shift.")
    copy = other.post_copy(nights, description=nights.fields["description"] + "\nApply now!")
    casual = other.post_copy(intern, salary="$90 per hour")
    elsewhere = other.post_copy(shared)
    region.run_cycle()
    repost = board.post_copy(daily)
    region.run_cycle()
    apart = {job.url: set(), intern.url: set(), casual.url: set(), nights.url: {copy.url}}
    assert groups(region) == apart | {daily.url: {repost.url}, weekly.url: set(), shared.url: {elsewhere.url}}

    edited = board.post_copy(weekly, description=weekly.fields["description"] + "\nInterviews start on Monday.")
    for ad in (job, daily, weekly, shared):
        board.close(ad, "unlist")
    region.run_cycle(after=SWEEP)

    assert groups(region) == apart | {repost.url: {daily.url}, edited.url: {weekly.url}, elsewhere.url: {shared.url}}


@pytest.mark.parametrize("style", ["plain", "api"])
def test_the_ad_of_a_missing_site_closes_with_its_copy_and_returns_with_its_file(project, make_board, style):
    region, board, other = project.region(), make_board(style=style, market="hk"), make_board()
    closed, edited, alone = board.post(3)
    file = region.add_site("jobs", board.definition(priority=5))
    region.add_site("other", other.definition())
    copies = [other.post_copy(ad) for ad in (closed, edited)]
    region.run_cycle()
    first = region.documents()
    file.unlink()
    region.run_cycle()
    assert groups(region) == {copies[0].url: {closed.url}, copies[1].url: {edited.url}, alone.url: set()}

    other.close(copies[0])
    other.edit(copies[1], salary="$99,000 per month")
    region.run_cycle(after=DAY)
    region.run_cycle()

    assert groups(region) == {copies[1].url: set(), alone.url: set()}
    assert dict(project.sql("SELECT url, cause FROM ads WHERE state = 'closed'")) == {
        closed.url: "copy_closed",
        edited.url: "copy_closed",
        copies[0].url: "gone",
    }

    region.add_site("jobs", board.definition(priority=5))
    region.run_cycle(after=SWEEP)
    region.run_cycle()
    documents = region.documents()
    assert {url: documents[url]["id"] for url in first} == {url: found["id"] for url, found in first.items()}


@pytest.fixture
def work(monkeypatch):
    """The ads that dedup read, and the pairs that it compared."""
    done = {"read": 0, "compared": 0}

    def texts(db, ids, real=dedup.texts):
        done["read"] += len(ids)
        return real(db, ids)

    def counted(real):
        def compare(one, other):
            done["compared"] += 1
            return real(one, other)

        return compare

    monkeypatch.setattr(dedup, "texts", texts)
    for name in ("matches", "closeness"):
        monkeypatch.setattr(Fingerprint, name, counted(getattr(Fingerprint, name)))
    return done


@pytest.mark.parametrize("shape", SHAPES)
def test_a_crowd_costs_what_changed_and_its_copies_are_found(project, make_board, work, shape):
    region, (agency, other) = project.region(sweep=0), (make_board(style="api", per_page=1000) for _ in range(2))
    region.add_site("agency", agency.definition())
    region.add_site("other", other.definition())

    def post(board, numbers, footer=""):
        ads = {n: board.post(**agency_ad(shape, n, footer))[0] for n in numbers}
        work.update(read=0, compared=0)
        region.run_cycle(*UP_TO_DEDUP)
        return ads

    early = post(other, [500], "Apply through Harbour Jobs.")
    ads = post(agency, range(5)) | post(agency, range(5, 600))
    assert work["read"] < 620 and work["compared"] < 620
    ads |= post(agency, range(600, 610))
    assert work["read"] < 80 and work["compared"] < 20

    copies = post(other, [2, 300, 605], "Apply through Harbour Jobs.\nNever pay a fee, or give bank details.")
    post(other, range(1000, 1010))
    assert work["read"] < 100 and work["compared"] < 40
    twin = post(agency, [400])[400]

    expected = {copy.url: ads[n].url for n, copy in copies.items()}
    assert stored_groups(project) == expected | {ads[500].url: early[500].url, twin.url: ads[400].url}


def test_many_copies_of_one_job_are_one_group(project, make_board):
    region, board = project.region(sweep=0), make_board(style="api", per_page=100)
    region.add_site("jobs", board.definition())
    (job,) = board.post()
    for _ in range(2):
        for _ in range(20):
            board.post_copy(job)
        region.run_cycle(*UP_TO_DEDUP)
        assert len(set(stored_groups(project).values())) == 1
        assert len(stored_groups(project)) == len(board.ads) - 1


@pytest.mark.usefixtures("postgres_programs")
def test_the_groups_of_an_earlier_release_are_judged_again_in_the_background(project, make_board, monkeypatch):
    stored = ROOT / "tests/stored_homes/format-1"
    subprocess.run(
        ["psql", "-Xq", "-f", stored / "freshcrawl.sql", project.home.db_url], check=True, capture_output=True
    )
    region = project.region()
    shutil.copytree(stored / "regions/hk", region.folder, dirs_exist_ok=True)
    right = {one["url"]: set(one.get("duplicates", ())) for one in json.loads((stored / "documents.json").read_bytes())}
    # The last ad of the site jobs becomes the night shift of the one before, merged as that release would have.
    night, day = project.sql(
        "SELECT a.id, url FROM ads a JOIN sites s ON s.id = site_id WHERE name = 'jobs' AND state = 'live'"
        " AND copy_of IS NULL AND NOT EXISTS (SELECT FROM ads WHERE copy_of = a.id) ORDER BY a.id DESC LIMIT 2"
    )
    project.sql(
        """UPDATE contents c SET (fields, description, classified) = (d.fields || '{"shift": "Night"}', d.description,
           d.classified) FROM contents d WHERE c.ad_id = %s AND d.ad_id = %s;
           UPDATE ads SET copy_of = %s, sent_revision = NULL WHERE id = %s""",
        *(night.id, day.id, day.id, night.id),
    )
    project.cli("reindex", "hk")
    assert groups(region)[day.url] == {night.url}
    before, events = region.documents(), project.sql("SELECT max(id) FROM ad_events")[0].max
    for site in (region.folder / "crawl").iterdir():
        site.write_text(site.read_text() + "enabled: false\n")
    other = make_board()
    [(url, original)] = [(url, one) for url, one in before.items() if one["title"].endswith("Senior Accountant")]
    (copy,) = other.post(**{name: original[name] for name in ("title", "company", "location", "salary", "description")})
    region.add_site("other", other.definition())
    monkeypatch.setattr(step, "CHUNK", 3)
    region.configure(background="0.001s")

    assert region.run_cycle()["dedup"]["judged_again"] == 3
    assert groups(region)[copy.url] == {url}
    region.configure(background="1m")
    region.run_until_idle()

    del right[url]
    assert groups(region) == right | {copy.url: {url}}
    moves = project.sql("SELECT url, what FROM ad_events e JOIN ads a ON a.id = ad_id WHERE e.id > %s", events)
    assert sorted(moves) == sorted([(night.url, "no longer a copy"), (url, "copy")])
    assert "judged_again" not in region.run_cycle()["dedup"]
