"""The dashboard's reckoning that needs no server."""

from datetime import UTC, datetime, timedelta

import pytest

from crawler.classifier.categories import isco_tree
from crawler.ops.dashboard import cycles, facets
from crawler.ops.dashboard.definition import shown_definition
from crawler.ops.why.candidates import with_fewer_params
from crawler.storage.dashboard import StepTry

START = datetime(2026, 3, 8, tzinfo=UTC)


def tries(*runs, ended=None):
    """Each run is (step, second of its start, seconds, and perhaps an error)."""
    times = (START, START + timedelta(seconds=ended)) if ended else (None, None)
    return [
        StepTry(1, *times, step, START + timedelta(seconds=at), seconds, next(iter(error), None))
        for step, at, seconds, *error in runs
    ]


def test_a_cycle_lasts_as_long_as_its_run_in_airflow_and_the_rest_is_waiting():
    [bar] = cycles.bars(tries(("frontpage", 6, 4), ("linkpage", 20, 5), ("merge_index", 55, 1), ended=65))

    assert bar.seconds == 65
    assert cycles.means([bar]) == {"frontpage": 4, "linkpage": 5, "merge_index": 1, "waiting": 55}


@pytest.mark.parametrize("ended", [30, None])
def test_a_task_that_is_cleared_later_is_timed_alone(ended):
    first, again = cycles.bars(tries(("linkdb", 0, 0.08), ("index", 29, 1), ("linkdb", 240, 0.08), ended=ended))

    assert (first.seconds, again.seconds, again.is_rerun) == (pytest.approx(30), pytest.approx(0.08), True)
    assert cycles.means([first, again])["linkdb"] == pytest.approx(0.08)


def test_shares_of_a_step_count_once_and_a_retry_counts_apart():
    [bar] = cycles.bars(tries(("fetch", 0, 10), ("fetch", 2, 10), ("index", 15, 1, "Solr is down"), ("index", 25, 3)))

    assert [(one.step, one.seconds) for one in bar.slices] == [
        ("fetch", 12),
        ("index", 1),
        ("index", 3),
        ("waiting", 12),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "headers: {X-Partner: hunter22}",
        "headers:\n  Authorization: Bearer hunter22",
        "cookies: 'sid=hunter22; a=b'",
        "proxy: http://me:hunter22@proxy.example:3128",
        "start: https://jobs.example/?api_key=hunter22&page=1",
        "session:\n  - form: {Password: hunter22}",
        'start:\n  body: \'{"token": "hunter22"}\'',
        "vars:\n  secret: |\n    hunter22\n    more",
        "a: &one hunter22\npassword: *one",
        "# password: hunter22",
    ],
)
def test_a_secret_that_is_written_into_a_definition_is_hidden(tmp_path, text):
    (file := tmp_path / "site.yaml").write_text(f"{text}\ndepth: 3\n")

    assert "hunter22" not in shown_definition(file)
    assert shown_definition(file).endswith("depth: 3\n")


def test_references_selectors_and_comments_are_shown_as_written(tmp_path):
    text = (
        "start: https://jobs.example/?keywords=nurse&key=${KEY}  # newest first\n"
        "headers:\n  Authorization: Bearer ${TOKEN}\n  Accept: text/html\nlinkpage:\n  fields: {author: .by}\n"
    )
    (file := tmp_path / "site.yaml").write_text(text)
    assert shown_definition(file) == text

    file.write_text("password: [hunter22")
    assert shown_definition(file) is None


def test_every_occupation_has_a_name():
    assert all(facets._isco().names[code] for code in isco_tree().names if len(code) in (2, 4))


def test_why_tries_the_urls_that_keep_most_parameters_first():
    fewer = with_fewer_params("https://jobs.example/job?id=7&gad_campaignid=1&srsltid=x")

    assert fewer.index("https://jobs.example/job?id=7") < fewer.index("https://jobs.example/job")
    assert with_fewer_params("https://jobs.example/job") == []
