"""One URL is one ad however it is spelt, and one job is one document wherever it is posted."""

from collections import Counter
from datetime import timedelta

from crawler.config import clock
from crawler.ops.why.lookup import explain
from crawler.storage.solr.collections import Solr
from tests.support.lifecycle import CRAWL, DAY, SWEEP, live_urls

PUBLISH = ("index", "dedup", "merge_index")


def test_stamped_links_and_other_spellings_cause_no_second_download(project, board, make_board, region):
    stamping = make_board(style="tracking")
    stamping.post(3)
    region.add_site("stamping", stamping.definition())
    (ad,) = board.post()
    spellings = [f"HTTP://{board.host}/job/1#apply", "/a/../job/./1", "/job/%31?gclid=9", "/job/1;jsessionid=A1B2"]
    region.write("urls/seeds.txt", f"{ad.url}?utm_medium=mail\n")

    for spelling in [ad.path, *spellings]:
        board.route("/jobs", f'<li class="job"><a class="title" href="{spelling}">{ad.title}</a>')
        region.run_cycle(*CRAWL if spelling in (ad.path, spellings[-1]) else ("frontpage",), after=SWEEP)

    assert live_urls(project) == board.live_urls() | stamping.live_urls()
    assert board.requested("detail") == [ad.path]
    assert set(Counter(path.partition("?")[0] for path in stamping.requested("detail")).values()) == {1}
    assert all("searchToken=" in path for path in stamping.requested("detail")), "the link is requested as listed"


def test_the_ads_of_a_single_page_board_keep_their_fragments(project, board, region):
    links = {1: "#/job/1", 2: "#job-2", 3: "?job=3#search=9"}
    board.route("/jobs", "".join(f'<li id={n}><a href="{link}">Job {n}</a>' for n, link in links.items()))
    frontpage = {"items": "li", "id": "::attr(id)", "fields": {"title": "a"}}
    region.add_site("jobs", {"start": board.url, "frontpage": frontpage, "linkpage": False})

    region.run_cycle()

    titles = {url: found["title"] for url, found in region.documents().items()}
    assert titles == {f"{board.url}#/job/1": "Job 1", f"{board.url}#job-2": "Job 2", f"{board.url}?job=3": "Job 3"}
    assert {url: explain(project.home, url)[0].title for url in titles} == titles


def test_a_new_url_rule_joins_the_rows_of_one_ad_and_keeps_the_first(project, make_board):
    region, board = project.region(), make_board(style="tracking")
    board.post(2)
    region.add_site("jobs", board.definition(strip_params=None))
    region.run_cycle()
    first = {url.partition("?")[0]: (found["id"], found["first_seen"]) for url, found in region.documents().items()}
    region.run_cycle(after=timedelta(minutes=5))
    assert len(set(board.requested("detail"))) == 4
    board.requests.clear()

    region.add_site("jobs", board.definition())
    region.run_cycle()

    documents = region.documents()
    assert {url: (found["id"], found["first_seen"]) for url, found in documents.items()} == first
    assert not any("duplicates" in found for found in documents.values())
    assert not board.requested("detail")


def test_filter_and_normaliser_files_apply_at_once_and_can_be_taken_back(project, board, make_board, region):
    api = make_board(style="api")
    region.add_site("api", api.definition())
    board.post(3)
    api.post(3)
    everything = board.live_urls() | api.live_urls()
    region.write("conf/regex-urlfilter.txt", "-/job/1$\n+.\n")
    region.run_cycle(*CRAWL)
    assert live_urls(project) == {url for url in everything if not url.endswith("/1")}
    assert "/job/1" not in board.requested("detail")

    region.write("conf/regex-urlfilter.txt", "-/job/2$\n+.\n")
    region.run_cycle(*CRAWL)
    assert live_urls(project) == {url for url in everything if not url.endswith("/2")}
    region.write("conf/regex-urlfilter.txt", "-(\n")
    region.run_cycle(*CRAWL)
    assert live_urls(project) >= {url for url in everything if not url.endswith("/2")}

    region.write("conf/regex-urlfilter.txt", "+.\n")
    rule = "<regex><pattern>/vacancy/</pattern><substitution>/job/</substitution></regex>"
    region.write("conf/regex-normalize.xml", f"<regex-normalize>{rule}</regex-normalize>")
    region.run_cycle(*CRAWL)
    assert live_urls(project) == everything
    assert explain(project.home, f"{board.origin}/vacancy/3")[0].url == f"{board.origin}/job/3"


def test_copies_are_one_document_with_a_stable_winner_and_a_successor(project, board, make_board, region, monkeypatch):
    other, best = make_board(), make_board()
    region.add_site("other", other.definition())
    region.add_site("best", best.definition(priority=5))
    (job,) = board.post(company="Harbour Works Ltd", location="Kwun Tong")
    copy = other.post_copy(
        job, company="Harbour Works Limited", description=job.fields["description"] + "\n Apply now!"
    )
    elsewhere, promoted = other.post_copy(job, location="Tuen Mun"), other.post_copy(job, title=f"Senior {job.title}")
    (second,) = other.post()
    second_copy = board.post_copy(second)

    def groups():
        return {url: set(found.get("duplicates", ())) for url, found in region.documents().items()}

    region.run_cycle()
    first = groups()
    expected = [{job.url, copy.url}, {second.url, second_copy.url}, {elsewhere.url}, {promoted.url}]
    assert {frozenset({url, *copies}) for url, copies in first.items()} == set(map(frozenset, expected))
    (winner,) = {job.url, copy.url} & first.keys()

    repost = board.post_copy(job)
    region.run_cycle(after=DAY)
    assert groups() == first | {winner: first[winner] | {repost.url}}
    preferred = best.post_copy(job)
    region.run_cycle()
    assert groups()[preferred.url] == {job.url, copy.url, repost.url}
    assert winner not in groups()

    best.close(preferred)
    commit, seen = Solr.commit, []
    monkeypatch.setattr(Solr, "commit", lambda solr, name: (commit(solr, name), seen.append(groups())))
    region.run_cycle(after=DAY)
    assert seen == [first | {winner: first[winner] | {repost.url}}]


def test_odd_dates_local_pay_and_a_rejected_document_cost_only_themselves(project, make_board):
    board, australian = make_board(per_page=50), make_board(market="au")
    region = project.region()
    region.add_site("jobs", board.definition())
    dated = [board.post(posted=posted)[0] for posted in ("2d ago", "Just posted", "置顶")]
    (paid,) = board.post(salary="$25,000 – $35,000 per month")
    (escaped,) = board.post(description="Weld \x1bpipes all day.")
    rejected, *_ = board.post(95)
    report = region.run_cycle(*CRAWL)
    spoil = "UPDATE contents SET classified = classified || %s FROM ads WHERE id = ad_id AND url = %s"
    project.sql(spoil, '{"salary_min": "plenty"}', rejected.url)

    (problem,) = region.run_cycle(*PUBLISH).problems

    documents = region.documents()
    assert set(documents) == board.live_urls() - {rejected.url}
    assert rejected.url in problem
    assert "salary_min" in problem
    assert "Solr rejected it" in explain(project.home, rejected.url)[0].summary
    assert documents[escaped.url]["description"] == "Weld pipes all day."
    ages = [documents[ad.url].get("posted_at") for ad in dated]
    assert clock.iso(clock.now() - timedelta(days=3)) < ages[0] < clock.iso(clock.now() - timedelta(days=1)) < ages[1]
    assert ages[2] is None
    assert project.sql("SELECT value FROM unmatched WHERE field = 'posted'") == [("置顶",)]
    assert report["classify"]["classified"] == 100
    pay = [f"salary{part}" for part in ("", "_min", "_max", "_currency", "_period")]
    assert [documents[paid.url][name] for name in pay] == [paid.fields["salary"], 25000, 35000, "HKD", "month"]

    project.sql(spoil, '{"salary_min": 1}', rejected.url)
    region.run_cycle(*PUBLISH)
    assert region.searchable_urls() == board.live_urls()

    au = project.region("au", country="AU", timezone="Australia/Sydney")
    au.add_site("jobs", australian.definition())
    daily, unknown = (australian.post(salary=salary)[0] for salary in ("$700 - $900 p.d.", "Competitive"))
    au.run_cycle()
    assert [au.documents()[daily.url][name] for name in pay] == ["$700 - $900 p.d.", 700, 900, "AUD", "day"]
    assert [name for name in pay if name in au.documents()[unknown.url]] == ["salary"]


def test_the_ad_of_a_site_that_nobody_rechecks_gives_way_to_its_copy(project, board, make_board, region):
    other, (first,) = make_board(), board.post()
    file = region.add_site("jobs", board.definition())
    region.run_cycle()
    copy = other.post_copy(first)
    region.add_site("other", other.definition())

    for change, winner in (
        (lambda: None, first),
        (file.unlink, copy),
        (lambda: region.add_site("jobs", board.definition()), first),
        (lambda: region.add_site("jobs", board.definition(enabled=False)), copy),
    ):
        change()
        region.run_cycle()
        assert region.searchable_urls() == {winner.url}


def test_a_document_that_solr_takes_after_all_is_no_longer_called_an_older_version(project, board, region):
    [ad] = board.post()
    region.run_cycle()
    for salary, noted in (('"plenty"', True), ("1", False)):
        project.sql("UPDATE contents SET classified = classified || %s", f'{{"salary_min": {salary}}}')
        project.sql("INSERT INTO work SELECT 'hk', 'index', id FROM ads ON CONFLICT DO NOTHING")
        region.run_cycle("index", "dedup", "merge_index")
        [story] = explain(project.home, ad.url)
        assert story.searchable and any("An older version" in note for note in story.notes) == noted
