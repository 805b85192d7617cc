"""Feeds, PDFs, sheets and pages with no selectors are refused past their limits, with little memory and time."""

import sys

import pytest

from crawler.authoring.add.sheet import MAX_ROWS, read_rows
from crawler.config.errors import FreshcrawlError
from crawler.extraction.limits import MAX_FEED_ROW
from crawler.extraction.partner_feeds import read_feed
from tests.support.caps import MB, capped, gzip_bomb
from tests.support.employer import ad_page
from tests.support.extraction import detail, page, site
from tests.support.partner import KINDS, job, written
from tests.support.pdfs import pdf_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")


@pytest.mark.parametrize("kind", KINDS)
def test_a_feed_past_its_limits_is_refused(kind):
    partner = site(frontpage={"kind": kind}, max_size="20MB")
    bodies = gzip_bomb(), written(kind, [job(1, description="a" * 3 * MAX_FEED_ROW)])
    bomb, long_row = capped(lambda: [read_feed(partner, page(body)) for body in bodies])
    assert (bomb.outcome, bomb.entries) == ("broken", ())
    assert "longer than the limit" in long_row.problem


@pytest.mark.parametrize(
    ("pages", "drawing_mb", "cause"),
    [(500, 0, "the limit is 30"), (1, 100, "PDF")],
)
def test_a_pdf_past_its_limits_is_refused(pages, drawing_mb, cause):
    body = pdf_of("Welder", pages=pages, drawing=b" " * drawing_mb * MB)
    assert len(body) < MB and cause in capped(lambda: detail(body).problem)


def test_an_ad_is_found_in_a_page_of_more_elements_than_are_looked_at():
    detail(ad_page())  # so that the cap leaves out the imports
    body = ad_page() + "<p><b>Place:</b> <i>x</i></p>" * 30_000
    assert capped(lambda: detail(body, listed={"title": "Welder"}).fields["location"]) == "Fremantle, WA"


def test_a_sheet_past_its_limit_is_refused(tmp_path):
    (file := tmp_path / "employers.csv").write_text("url\n" + "http://127.0.0.1/\n" * (MAX_ROWS + 1))

    def problem():
        with pytest.raises(FreshcrawlError) as refused:
            read_rows(str(file))
        return str(refused.value)

    assert "the limit of 50,000 rows" in capped(problem)
