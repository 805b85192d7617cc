"""A small employer's ads become searchable with no detail selectors."""

from datetime import timedelta

from crawler.authoring.suggest.definition import suggest
from crawler.storage import layouts, sites
from crawler.storage.migrations import open_database
from tests.support.employer import DUTIES, ad_page, framed, list_page
from tests.support.extraction import page
from tests.support.pdfs import pdf_of
from tests.support.website import Website


def test_pages_and_pdfs_are_read_and_the_layout_outlasts_the_cycle(project):
    with Website() as website:
        links = {"/job/1": "Welder", "/files/rigger.pdf": "Rigger (PDF, 12KB)"}
        website.reply("/jobs", list_page(links))
        website.reply("/job/1", ad_page(facts=""))
        website.reply("/files/rigger.pdf", pdf_of("You will splice wire.", "Experience is required."))
        region = project.region()
        region.add_site(
            "kestrel", {"start": f"{website.origin}/jobs", "frontpage": {"items": "li", "fields": {"title": "a"}}}
        )
        region.run_cycle()
        # Found afresh, this page would teach a second selector.
        website.reply("/job/2", ad_page("Yard Manager", facts="", box="wide entry"))
        website.reply("/jobs", list_page({"/job/2": "Yard Manager"} | links))
        region.run_cycle(after=timedelta(minutes=5))
    texts = {document["title"]: document["description"][:25] for document in region.documents().values()}
    assert texts == {
        "Welder": "We are looking for a Weld",
        "Yard Manager": "We are looking for a Yard",
        "Rigger": "You will splice wire.\nExp",
    }
    with open_database(project.home.db_url) as db:
        learned = layouts.of_sites(db, sites.ids(db, region.code).values())
    assert [layout.selectors for layout in learned.values()] == [("div.entry",)]


def test_ads_on_one_page_open_and_close_one_by_one(project):
    def careers(*titles):
        return framed("".join(f"<h2>{title}</h2>{DUTIES.format(title=title)}" for title in titles))

    with Website() as website:
        region = project.region()
        region.add_site("kestrel", suggest(page(careers("Welder", "Baker"), f"{website.origin}/jobs")).site)
        for titles in (["Baker", "Welder"], ["Cleaner", "Welder"]):
            website.reply("/jobs", careers(*titles))
            for _ in range(2):
                region.run_cycle(after=timedelta(hours=3))
            found = project.json("search", "--region", region.code)["docs"]
            assert sorted((one["title"], one["url"]) for one in found) == [
                (one, f"{website.origin}/jobs") for one in titles
            ]
