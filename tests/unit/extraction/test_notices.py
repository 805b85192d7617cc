import csv
import json

import pytest

from crawler.extraction import notices
from crawler.extraction.ads import read_ad
from tests.support.extraction import detail, listing, page, site
from tests.support.shared_data import SHARED_DATA, needs_shared_data

FIELDS = {"fields": {"title": "h1", "description": "#body"}}
ROWS = {"items": "li.job", "link": "a"}
CLOSED = [
    "This job is no longer available.",
    "Sorry, this position has been filled.",
    "The vacancy you are looking for has expired. Browse our other jobs.",
    "We are no longer accepting applications for this role.",
    "Applications have now closed",
    "JOB EXPIRED",
    "该职位已下线",
    "很抱歉，该岗位已停止招聘。",
    "此職缺已關閉",
    "職位已過期",
]
OPEN = [
    "We close this ad once the position has been filled.",
    "The role is open until filled.",
    "Closed Circuit TV Operator",
    "You chase invoices that have expired.",
    "招满即止",
    "如職位已關閉，我們將通知你。",
]


@pytest.mark.parametrize("words", CLOSED)
def test_a_notice_in_place_of_the_text_or_the_page_is_no_ad(words):
    assert detail(f"<h1>Welder</h1><p id=body>{words}", FIELDS, {"title": "Welder"}).outcome == "expired"
    assert detail(f"<div>{words}</div>", FIELDS, {"title": "Welder"}).outcome == "expired"


@pytest.mark.parametrize("words", OPEN)
def test_an_open_job_may_speak_of_closing(words):
    assert detail(f"<h1>Welder</h1><p id=body>{words}", FIELDS).outcome == "ok"
    assert not notices.closing_words(words)


@pytest.mark.parametrize(
    ("words", "outcome"),
    [
        ("There are no current vacancies.", "empty"),
        ("We don't have any open positions right now.", "empty"),
        ("We're not hiring at the moment.", "empty"),
        ("暂无职位", "empty"),
        ("目前沒有職位空缺", "empty"),
        ("If there are no vacancies that suit you, write to us.", "broken"),
        ("You have no saved jobs.", "broken"),
    ],
)
def test_a_list_with_no_rows_is_empty_only_if_it_says_so(words, outcome):
    assert listing(f"<h1>Careers</h1><p>{words}</p>", ROWS).outcome == outcome


def saved_pages(expected):
    folder = SHARED_DATA / "careers"
    with (folder / "index.tsv").open(encoding="utf-8") as index:
        rows = csv.DictReader(index, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [(folder / row["file"]).read_bytes() for row in rows if (row["kind"], row["expect"]) == expected]


@needs_shared_data
def test_a_real_empty_list_needs_no_selector():
    assert {listing(body, ROWS).outcome for body in saved_pages(("list", "empty"))} == {"empty"}


@needs_shared_data
def test_real_gone_pages_are_known_and_real_ads_are_not_taken_for_them():
    bare = site(frontpage=ROWS)
    outcomes = {
        expected: [read_ad(bare, page(body), {}).outcome for body in saved_pages(("detail", expected))]
        for expected in ("gone", "ad")
    }
    assert set(outcomes["gone"]) == {"expired"}
    assert outcomes["ad"] and "expired" not in outcomes["ad"]


@needs_shared_data
def test_no_real_title_or_text_is_taken_for_a_notice():
    with (SHARED_DATA / "labels" / "ads.jsonl").open(encoding="utf-8") as lines:
        values = [ad.get(name) or "" for ad in map(json.loads, lines) for name in ("title", "description")]
    assert values and not [value for value in values if notices.is_closing_notice(value)]
