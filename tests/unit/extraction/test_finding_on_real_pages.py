import csv

from crawler.extraction.finding.words import plain
from tests.support.extraction import detail
from tests.support.shared_data import SHARED_DATA, needs_shared_data


def saved(keep):
    with (SHARED_DATA / "careers" / "index.tsv").open(encoding="utf-8") as index:
        rows = [row for row in csv.DictReader(index, delimiter="\t", quoting=csv.QUOTE_NONE) if keep(row)]
    assert rows
    return [(row, detail((SHARED_DATA / "careers" / row["file"]).read_bytes())) for row in rows]


@needs_shared_data
def test_ads_with_no_job_posting_are_read_with_no_selectors():
    for row, ad in saved(lambda row: row["kind"] == "detail" and row["shape"] == "markup"):
        title, text, place = (plain(ad.fields.get(name, "")) for name in ("title", "description", "location"))
        assert title in map(plain, row["title"].split(" || ")), row["file"]
        assert plain(row["early"]) in text and plain(row["late"]) in text, row["file"]
        assert not row["boilerplate"] or plain(row["boilerplate"]) not in text, row["file"]
        assert plain(row["location"]) in place, row["file"]


@needs_shared_data
def test_lists_and_pages_with_no_ad_give_none():
    others = saved(lambda row: row["file"].endswith(".html") and row["expect"] != "ad" and row["ads"] != "1")
    assert [row["file"] for row, ad in others if ad.outcome == "ok"] == []
