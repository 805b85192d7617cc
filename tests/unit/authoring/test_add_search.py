"""The search for an employer's jobs, on pages held in memory."""

import json

import pytest

from crawler.authoring.add.run import find_jobs
from crawler.authoring.add.sheet import Row
from crawler.authoring.suggest.definition import load
from crawler.extraction.records import Page
from crawler.fetching.results import FetchFailed
from tests.support.employers import KINDS, Employer, employer, home_page

ORIGIN = "https://kestrel.example"


class Web:
    can_render = False
    origin = ORIGIN

    def __init__(self, made, elsewhere=None):
        self.pages, self.asked = dict(elsewhere or {}), []
        self.url = made.serve(self)

    def reply(self, path, body, headers):
        self.pages[ORIGIN + path] = Page(ORIGIN + path, body, headers=tuple(headers.items()))

    def get(self, site, request):
        if not site.origins.allows(request.url):
            raise FetchFailed("origin", "outside the site's origins")
        self.asked.append(request.url)
        page = self.pages.get(request.url, Page(request.url, b"", 404))
        return Page(request.url, page.encode()) if isinstance(page, str) else page

    def search(self, company=""):
        return find_jobs(Row(self.url, company), self, load)


def with_careers(main):
    made = Employer(1)
    made.list_at(made.careers, main)
    return made


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_each_kind_of_employer_is_ready_with_its_own_ads(kind):
    made = employer(kind)
    found = Web(made).search()
    assert found.status == "ready", found.reason
    assert len(found.trial.ads) == (5 if found.trial.has_more else len(made.ads))
    assert {ad.fields.get("title") for ad in found.trial.ads} <= made.titles | {None}


def test_news_about_staff_is_no_list_of_jobs():
    assert Web(Employer(1)).search().status == "failed"
    made = Employer(1)
    made.list_at(made.careers, made.news())
    assert Web(made).search().status != "ready"


def test_an_embedded_hiring_system_becomes_its_preset():
    jobs = json.dumps({"jobs": [{"id": 1, "title": "Welder", "absolute_url": "https://jobs.example/1"}]})
    made = with_careers('<script src="https://boards.greenhouse.io/embed/job_board/js?for=kestrel"></script>')
    found = Web(made, {load({"preset": "greenhouse", "board": "kestrel"}).starts[0].url: jobs}).search()
    assert (found.status, found.definition) == ("ready", {"preset": "greenhouse", "board": "kestrel"})


def test_a_job_board_that_the_page_links_to_is_not_taken_for_the_employers():
    theirs = Web(employer(home_page, 3)).pages
    careers = employer(home_page, 3).careers
    web = Web(with_careers(f'<a href="https://board.example{careers}">Search jobs</a>'))
    for url, page in theirs.items():
        web.pages[url.replace("kestrel", "board")] = page.body.decode()
    assert web.search().status == "review"


@pytest.mark.parametrize(
    "address", ["http://127.0.0.2/jobs", "http://localhost:9/jobs", "file:///jobs", "//intranet/j"]
)
def test_a_page_cannot_lead_to_a_private_address(address):
    rows = "".join(f'<li><a href="{address}/{n}">Senior welder {n}</a> Perth</li>' for n in range(1040, 1045))
    for main in (f'<iframe src="{address}"></iframe><a href="{address}">Vacancies</a>', f"<ul>{rows}</ul>"):
        web = Web(with_careers(main))
        assert web.search().definition is None
        assert all(url.startswith(ORIGIN) for url in web.asked)


def test_a_page_cannot_put_a_variable_into_the_definition():
    made = Employer(1)
    made.list_at(made.careers, '<a href="/list?key=${HOME}&b={x}">Vacancies</a>')
    made.list_at("/list?key=$%7BHOME%7D&b=%7Bx%7D", made.rows())
    assert Web(made).search().definition["start"] == f"{ORIGIN}/list?key=$%7BHOME%7D&b=%7Bx%7D"
    rows = [{"title": ad["title"], "url": path, "city": "Perth"} for path, ad in made.posted()]
    made.list_at(made.careers, f"<script>window.STATE = {json.dumps({'jobs${HOME:-}': rows})};</script>")
    assert Web(made).search().definition is None


def test_a_shell_says_what_to_install():
    made = Employer(1)
    made.pages[made.careers] = '<html><body><div id="root"></div><script src="/app.js"></script></body></html>'
    assert "Install freshcrawl[render]" in Web(made).search().reason
