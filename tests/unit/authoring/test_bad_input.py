"""Whatever a page or a sheet holds, `suggest` and `add` give a result or a clear error."""

import json
import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import given

from crawler.authoring.add.sheet import read_rows
from crawler.authoring.suggest.definition import load, suggest
from crawler.config.errors import FreshcrawlError
from tests.support.employer import ad_page, list_page
from tests.support.extraction import page
from tests.support.fuzz import damaged, fuzzing, is_clean
from tests.support.partner import job, written

JOBS = {"/job/1": "Senior Welder", "/job/2": "Yard Manager", "/job/3": "Crane Operator"}
DATA = json.dumps({"total": 3, "jobs": [{"id": href[-1], "url": href, "title": title} for href, title in JOBS.items()]})
PAGES = [list_page(JOBS), ad_page(), DATA, f"<script>window.S = {DATA}</script>", written("jobfeed", [job(1), job(2)])]


@fuzzing
@given(damaged(*PAGES))
def test_what_is_suggested_for_a_damaged_page_loads(body):
    try:
        definition = suggest(page(body)).site
    except FreshcrawlError as error:
        assert is_clean(str(error))
    else:
        assert load(definition).starts


@fuzzing
@given(damaged('Employers\nURL;Company;Name\nhttp://127.0.0.1:9/jobs;"Léon; Sons";leon\nkestrel.example;Kestrel;\n'))
def test_a_damaged_sheet_gives_web_addresses_or_a_cause(body):
    with tempfile.TemporaryDirectory() as folder, suppress(FreshcrawlError):
        (file := Path(folder, "employers.csv")).write_bytes(body)
        for row in read_rows(str(file)):
            assert row.address().startswith(("http://", "https://"))
