"""A redesign, from the cycle that meets it to the edited file."""

from datetime import timedelta

from crawler.demo.texts import write_ad
from tests.support.employers import Employer, employer, no_vacancies
from tests.support.operations import report, send_alerts, webhook
from tests.support.website import Website


def findings(project, site="jobs"):
    return {found["kind"]: found["message"] for found in report(project)["hk"]["sites"][site]["findings"]}


def test_a_redesign_alerts_at_once_with_an_offer_and_apply_brings_in_what_was_missed(
    project, region, board, monkeypatch
):
    file = region.folder / "crawl/website.jobs.yaml"
    file.write_text(f"# Ask Mei before you change this.\n{file.read_text()}priority: 3  # ours\n")
    written = file.read_text()
    board.post(6)
    region.run_cycle()
    assert "needs no repair" in project.cli("repair", "hk", "jobs").stdout
    board.redesign("detail")
    board.post(2)
    region.run_cycle(after=timedelta(minutes=5))
    board.redesign("list")
    board.post(1)
    region.run_cycle(after=timedelta(minutes=5))
    assert len(region.searchable_urls()) == 6
    assert "`freshcrawl repair hk jobs`" in findings(project)["broken"]
    [offer] = project.sql("SELECT in_use, diff FROM repairs")
    assert not offer.in_use
    assert "-  items: li.job" in offer.diff
    with webhook() as hook:
        monkeypatch.setenv("FRESHCRAWL_ALERT_WEBHOOK", hook.url)
        send_alerts(project)
        assert [(alert["state"], alert["sites"]) for alert in hook.received] == [("at_risk", ["jobs"])]

        shown = project.cli("repair", "hk", "jobs").stdout
        assert "-  items: li.job" in shown
        assert "linkpage.fields.description gives the known value of 6 of 6 ads" in shown
        assert file.read_text() == written
        assert project.json("repair", "hk", "jobs", "--apply")["replayed"] == 2
        assert len(region.searchable_urls()) == 8
        assert file.read_text().startswith("# Ask Mei before you change this.\n")
        assert file.read_text().endswith("priority: 3  # ours\n")
        region.run_cycle(after=timedelta(minutes=5))
        assert region.searchable_urls() == board.live_urls()
        assert findings(project) == {}
        send_alerts(project)
        assert hook.received[-1]["state"] == "recovered"


def test_auto_mends_within_the_cycle_and_says_so_until_the_file_is_updated(project, region, board):
    region.add_site("jobs", board.definition(repair="auto"))
    board.post(6)
    region.run_cycle()
    before = region.documents()
    board.redesign()
    [new] = board.post(1)
    assert region.run_cycle(after=timedelta(minutes=5))["frontpage"]["repaired"] == 1
    after = region.documents()
    assert after[new.url]["company"] == new.fields["company"]
    assert {url: (after[url]["id"], after[url]["salary"]) for url in before} == {
        url: (document["id"], document["salary"]) for url, document in before.items()
    }
    assert list(findings(project)) == ["repair"]

    board.recover()
    board.post(1)
    region.run_cycle(after=timedelta(minutes=5))
    assert region.searchable_urls() == board.live_urls()
    assert findings(project) == {}

    board.redesign("detail")
    board.post(1)
    region.run_cycle(after=timedelta(minutes=5))
    assert region.searchable_urls() == board.live_urls()
    project.cli("repair", "hk", "jobs", "--apply")
    assert findings(project) == {}


def test_a_repair_that_cannot_be_proved_is_not_used(project, region, board):
    file = region.add_site("jobs", board.definition(repair="auto"))
    written = file.read_text()
    board.post(5)
    region.run_cycle()
    board.route("/jobs", "".join(f'<p><a href="/job/90{n}">Senior engineer {n}</a> Kowloon</p>' for n in range(6)))
    region.run_cycle(after=timedelta(minutes=5))
    assert region.searchable_urls() == board.live_urls()
    assert "No repair could be proved: its list page shows fewer than two" in findings(project)["broken"]
    assert "Nothing was changed" in project.cli("repair", "hk", "jobs", "--apply", exits=1).stderr
    assert file.read_text() == written


def test_a_site_that_was_added_with_no_vacancies_gives_its_first_ad(project):
    region = project.region()
    with Website() as website:
        empty = employer(no_vacancies, seed=2)
        sheet = region.write("sheet.csv", f"url,company,name\n{empty.serve(website)},Kestrel Marine,kestrel\n")
        assert project.json("add", "hk", sheet)["sites"][0]["status"] == "ready"
        region.run_cycle()
        assert findings(project, "kestrel") == {}
        hiring = Employer(2)
        hiring.ads = hiring.ads[:1]
        hiring.list_at(hiring.careers, hiring.rows())
        hiring.serve(website)
        region.run_cycle(after=timedelta(hours=1))
    [ad] = region.documents().values()
    assert (ad["title"], ad["company"]) == (hiring.ads[0]["title"], "Kestrel Marine")
    assert "learnt from its first ads" in findings(project, "kestrel")["repair"]


def test_a_field_that_breaks_alone_is_offered_and_used_once_the_file_says_auto(project):
    region, made = project.region(), Employer(4)
    made.ads = [write_ad("hk", 1, number) for number in range(5)]

    def publish(ads, place, pay):
        posted = list(made.posted())[:ads]
        for path, ad in posted:
            made.pages[path] = made.pages[path].replace("</h1>", f'</h1><p class="{pay}">{ad["salary"]}</p>')
        row = '<li><a href="{}">{title}</a> <i class="{}">{company}</i></li>'
        made.list_at("/jobs", "".join(row.format(path, place, **ad) for path, ad in posted[::-1]))
        made.serve(website)
        region.run_cycle(after=timedelta(minutes=5))
        return {(ad.get("company"), ad.get("salary")) for ad in region.documents().values()}

    with Website() as website:
        site = {"start": f"{website.origin}/jobs", "linkpage": {"fields": {"description": ".text", "salary": ".pay"}}}
        site["frontpage"] = {"items": "main li", "fields": {"title": "a", "company": ".firm"}}
        region.add_site("jobs", site)
        publish(3, "firm", "pay")
        assert (made.ads[3]["company"], None) in publish(4, "firm", "wage")
        assert "`linkpage.fields.salary` has been proved" in findings(project)["repair"]
        region.add_site("jobs", site | {"repair": "auto"})
        assert publish(4, "firm", "wage") == {(ad["company"], ad["salary"]) for ad in made.ads[:4]}
        assert publish(5, "org", "wage") == {(ad["company"], ad["salary"]) for ad in made.ads}
